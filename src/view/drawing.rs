//! What a script has drawn with `gfx`.

use crate::frame::{Command, Projection, Sketch};
use crate::limits;
use crate::raster::{Canvas, Painter};
use crate::scene::{Id, PATCH, Scene};
use crate::spelling::grouped;
use glam::DVec2;
use std::collections::BTreeMap;

/// Where a command goes.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Behind,
    InFront,
    /// Over the objects of this layer.
    Layer(f32),
    Canvas(Id),
}

#[derive(Clone, Default)]
pub struct Drawing {
    pub(super) behind: Stratum,
    pub(super) in_front: Stratum,
    /// In the order in which they were drawn.
    pub(super) layered: Vec<(f32, Stratum)>,
    for_canvases: BTreeMap<Id, Sketch>,
    /// In commands, of which a long path or text counts as several.
    cost: usize,
}

/// Commands that are drawn one after another.
#[derive(Clone, Default)]
pub(super) struct Stratum {
    sketch: Sketch,
    is_on_screen: bool,
}

impl Stratum {
    pub fn copy_to(&self, sketch: &mut Sketch) {
        sketch.commands.extend_from_slice(&self.sketch.commands);
        sketch.commands.extend(self.is_on_screen.then_some(Command::OnScreen(false)));
    }
}

impl Drawing {
    /// Where to add something that weighs as much as `cost` plain commands.
    pub fn sketch(&mut self, depth: Depth, on_screen: bool, cost: usize) -> Result<&mut Sketch, String> {
        self.cost += cost;
        if self.cost > limits::COMMANDS {
            return Err(format!("this tick is past the limit of {} drawing commands", grouped(limits::COMMANDS)));
        }
        let stratum = match depth {
            Depth::Behind => &mut self.behind,
            Depth::InFront => &mut self.in_front,
            Depth::Canvas(id) => return Ok(self.for_canvases.entry(id).or_default()),
            Depth::Layer(layer) => {
                if self.layered.last().is_none_or(|(last, _)| *last != layer) {
                    self.layered.push((layer, Stratum::default()));
                }
                &mut self.layered.last_mut().expect("one was just added").1
            }
        };
        if std::mem::replace(&mut stratum.is_on_screen, on_screen) != on_screen {
            stratum.sketch.on_screen(on_screen);
        }
        Ok(&mut stratum.sketch)
    }

    pub fn clear(&mut self) {
        self.cost = 0;
        self.layered.clear();
        for stratum in [&mut self.behind, &mut self.in_front] {
            stratum.sketch.commands.clear();
            stratum.is_on_screen = false;
        }
    }

    pub(super) fn len(&self) -> usize {
        let strata = self.layered.iter().map(|(_, stratum)| stratum).chain([&self.behind, &self.in_front]);
        strata.map(|stratum| stratum.sketch.commands.len()).sum()
    }

    /// About how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        2 * size_of::<Command>() * self.len()
    }

    pub fn forget_canvas(&mut self, id: Id) {
        self.for_canvases.remove(&id);
    }

    /// Paints what was drawn for canvases onto them, a patch at a time, for as long as `go_on` says.
    pub fn paint_canvases(&mut self, scene: &mut Scene, go_on: impl Fn() -> bool) {
        for (id, sketch) in std::mem::take(&mut self.for_canvases) {
            let Some(size) = scene.object(id).map(|canvas| scene.canvas_size(canvas)) else { continue };
            let (mut by_patch, mut painter) = (BTreeMap::<_, Vec<u32>>::new(), Painter::default());
            for (command, index) in sketch.commands.iter().zip(0..).take_while(|_| go_on()) {
                let area = command.bounds().map_or([DVec2::ZERO, size], |area| [area.min - 1.0, area.max + 1.0]);
                let [columns, rows] = [0, 1].map(|axis| {
                    let [low, high] = area.map(|corner| corner[axis].clamp(0.0, size[axis]) as usize);
                    if low < high { low / PATCH..high.div_ceil(PATCH) } else { 0..0 }
                });
                rows.for_each(|row| {
                    columns.clone().for_each(|column| by_patch.entry([column, row]).or_default().push(index))
                });
            }
            for (key, indices) in by_patch.into_iter().take_while(|_| go_on()) {
                let own =
                    Sketch { commands: indices.iter().map(|index| sketch.commands[*index as usize].clone()).collect() };
                let view = Projection::upright(1.0, -DVec2::from(key.map(|at| (at * PATCH) as f64)));
                scene.draw_on_patch(id, key, |patch| {
                    _ = painter.draw(&own, view, Projection::IDENTITY, &mut Canvas::new(patch), &|| true)
                });
            }
        }
    }
}
