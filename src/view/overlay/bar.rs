//! A button for each of Carom's keys, since a laptop hides those and a tablet has none.

use super::*;

const PEN: Pen = Pen::new(12.0, BRIGHT);
/// It is thin and hugs the corner, since a scene has its score there.
const HEIGHT: f64 = 22.0;
const PADDING: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Pause,
    Play,
    Back,
    Step,
    Future,
    Restart,
    Replay,
    Sliders,
    Shapes,
    Photo,
    Gif,
    Help,
    Menu,
    Undo,
    Redo,
}

impl Tool {
    /// Its label, and what it does.
    pub fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Pause => ("Pause", "Pause, to look back or to edit by hand · F6"),
            Self::Play => ("Play", "Go on from this moment · F6"),
            Self::Back => ("Back", "A tick back; hold to scrub · F7"),
            Self::Step => ("Step", "A tick forward; hold to scrub · F8"),
            Self::Future => ("Paths", "Show where bodies have been and, while paused, where they will go · F9"),
            Self::Restart => ("Restart", "Start the scene again · F5"),
            Self::Replay => {
                ("Replay", "Play your input again from the start, under the script as it is now · Shift+F5")
            }
            Self::Sliders => ("Sliders", "Show the sliders and plots · F3"),
            Self::Shapes => ("Shapes", "Show shapes, contacts and timings · F2"),
            Self::Photo => ("Photo", "Save a screenshot · F12"),
            Self::Gif => ("GIF", "Start and stop a GIF · F10"),
            Self::Help => ("Help", "What this scene is, and the keys · F1"),
            Self::Menu => ("Menu", "The bundled scenes · F4"),
            Self::Undo => ("Undo", "Undo the last edit by hand · Ctrl+Z"),
            Self::Redo => ("Redo", "Redo it · Ctrl+Shift+Z"),
        }
    }
}

pub struct Bar {
    buttons: Vec<(Tool, Bounds)>,
    pub area: Bounds,
}

impl Bar {
    /// In as many rows as they need, from `corner` and no further right than `right`.
    pub fn new(tools: impl Iterator<Item = Tool>, corner: DVec2, right: f64) -> Self {
        let mut next = corner;
        let place = |tool: Tool| {
            // Pause and Play take turns in one place, and the others shouldn't move.
            let (label, _) = if tool == Tool::Play { Tool::Pause } else { tool }.words();
            let size = at((PEN.width(label) + 2.0 * PADDING).round(), HEIGHT);
            let min = if next.x + size.x > right && next.x > corner.x { at(corner.x, next.y + HEIGHT) } else { next };
            next = min + at(size.x, 0.0);
            (tool, Bounds { min, max: min + size })
        };
        let buttons: Vec<_> = tools.map(place).collect();
        Self { area: Bounds::around(buttons.iter().flat_map(|(_, area)| [area.min, area.max])), buttons }
    }

    pub fn under(&self, pointer: DVec2) -> Option<Tool> {
        self.buttons.iter().find(|(_, area)| area.distance_squared(pointer) == 0.0).map(|(tool, _)| *tool)
    }

    #[cfg(test)]
    pub fn place_of(&self, tool: Tool) -> Option<DVec2> {
        self.buttons.iter().find(|(own, _)| *own == tool).map(|(_, area)| area.centre())
    }

    pub fn draw(&self, sketch: &mut Sketch, hovered: Option<Tool>, is_on: impl Fn(Tool) -> bool) {
        panel(sketch, self.area.min, self.area.size());
        for (tool, area) in &self.buttons {
            let fill = if is_on(*tool) { ACCENT.faded(0.3) } else { TRACK };
            if is_on(*tool) || hovered == Some(*tool) {
                rounded(sketch, area.grown(-2.5), 4.0, Ink::fill(fill));
            }
            PEN.aligned(0.5).write(sketch, tool.words().0, at(area.centre().x, area.min.y + 4.0));
        }
    }
}
