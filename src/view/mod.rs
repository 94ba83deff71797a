//! From a scene to a frame, and the overlays that the window adds.

mod arrows;
mod debug;
mod joints;
mod objects;
pub mod overlay;
mod show;

pub use debug::debug_sketch;
pub use objects::draw_object;
pub use show::{Show, TOO_SLOW};

use crate::frame::{Command, Frame, Projection, Sketch};
use crate::scene::{Kinds, Scene, kinds};

pub const MAX_COMMANDS: usize = 2_000_000;

/// What a script has drawn.
#[derive(Clone, Default)]
pub struct Drawing {
    /// Under the objects, and over them.
    layers: [Layer; 2],
    /// In commands, of which a long path or text counts as several.
    cost: usize,
}

#[derive(Clone, Default)]
struct Layer {
    sketch: Sketch,
    is_on_screen: bool,
}

impl Drawing {
    /// Where to add something that weighs as much as `cost` plain commands.
    pub fn layer(&mut self, behind: bool, on_screen: bool, cost: usize) -> Result<&mut Sketch, String> {
        self.cost += cost;
        if self.cost > MAX_COMMANDS {
            return Err("this tick is past the limit of 2,000,000 drawing commands".into());
        }
        let layer = &mut self.layers[usize::from(!behind)];
        if std::mem::replace(&mut layer.is_on_screen, on_screen) != on_screen {
            layer.sketch.on_screen(on_screen);
        }
        Ok(&mut layer.sketch)
    }

    pub fn clear(&mut self) {
        self.cost = 0;
        for layer in &mut self.layers {
            layer.sketch.commands.clear();
            layer.is_on_screen = false;
        }
    }

    fn len(&self) -> usize {
        self.layers.iter().map(|layer| layer.sketch.commands.len()).sum()
    }

    /// About how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        2 * size_of::<Command>() * self.len()
    }
}

impl Layer {
    fn copy_to(&self, sketch: &mut Sketch) {
        sketch.commands.extend_from_slice(&self.sketch.commands);
        sketch.commands.extend(self.is_on_screen.then_some(Command::OnScreen(false)));
    }
}

/// The scene as it stands, between the two layers of each drawing.
pub fn frame(scene: &Scene, drawings: [&Drawing; 2]) -> Frame {
    let room = scene.count() + drawings.iter().map(|drawing| drawing.len()).sum::<usize>() + 4;
    let mut sketch = Sketch { commands: Vec::with_capacity(room) };
    drawings.iter().for_each(|drawing| drawing.layers[0].copy_to(&mut sketch));

    let present = scene.kinds_present();
    let pass = |of: Kinds, sketch: &mut Sketch| {
        if present & of != 0 {
            let shown = scene.objects().filter(|object| object.kind.is(of) && object.look.is_shown);
            // A compound draws its own parts.
            let shown = shown.filter(|object| scene.compound_of(object.id.slot).is_none());
            shown.for_each(|object| draw_object(scene, object, sketch));
        }
    };
    pass(kinds::LAND, &mut sketch);
    pass(kinds::WALL | kinds::SIDE, &mut sketch);
    objects::draw_trails(scene, &mut sketch);
    let under = kinds::FIELD | kinds::LINKS | kinds::SLIDER | kinds::PULLEY | kinds::GEAR;
    for of in [under, kinds::BODIES, (kinds::JOINTS & !under) | kinds::PROBE] {
        pass(of, &mut sketch);
    }
    arrows::draw_arrows(scene, &mut sketch);

    drawings.iter().for_each(|drawing| drawing.layers[1].copy_to(&mut sketch));
    let (centre, zoom) = scene.camera();
    let camera = Projection { scale: zoom, offset: scene.size() / 2.0 - centre * zoom };
    Frame { size: scene.size(), background: scene.background(), camera, sketch }
}
