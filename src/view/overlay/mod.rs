//! What the window lays over a scene. Everything is in window pixels, except paths and handles.

pub mod bar;
mod figures;
pub mod handles;
pub mod inspector;
pub mod menu;
mod notices;
mod paths;
mod plots;
pub mod sliders;
pub mod timeline;

pub use figures::{measure, short_number, unit_name};
pub use notices::{
    BADGE, Banner, DEBUG_WIDTH, TOAST_ROOM, banner, debug_panel, help, notice, progress, recording_badge, toast,
};
pub use paths::{TRACER, Tense, paths, streaks};
pub use plots::{PLOT_TICKS, Series, plots};

use crate::frame::font::Face;
use crate::frame::{Ink, Sketch, Text};
use crate::geometry::{Bounds, Pose, unit};
use crate::picture::Color;
use glam::DVec2;
use std::f64::consts::FRAC_PI_2;

const PANEL: Color = Color(0xe010_141b);
const PANEL_EDGE: Color = Color(0x30ff_ffff);
const BRIGHT: Color = Color::rgb(0xeef2f8);
const DIM: Color = Color::rgb(0x9aa6b8);
const TRACK: Color = Color::rgb(0x39424f);
const ACCENT: Color = Color::rgb(0x4db5ff);
const YELLOW: Color = Color::rgb(0xffd166);
const RED: Color = Color::rgb(0xff6b6b);
/// Between a panel and the window's edge, and within a panel.
pub const GAP: f64 = 10.0;

fn at(x: f64, y: f64) -> DVec2 {
    DVec2::new(x, y)
}

fn rounded(sketch: &mut Sketch, area: Bounds, radius: f64, ink: Ink) {
    let inner = area.grown(-radius.min(area.size().min_element() / 2.0));
    let arc = |(corner, quarter): (DVec2, u8)| {
        (0..=4).map(move |step| {
            corner + unit((f64::from(quarter) + f64::from(step) / 4.0) * FRAC_PI_2) * (inner.min.x - area.min.x)
        })
    };
    sketch.polygon(inner.corners().into_iter().zip(2..).flat_map(arc).collect::<Vec<_>>(), ink);
}

fn panel(sketch: &mut Sketch, corner: DVec2, size: DVec2) {
    pane(sketch, corner, size, PANEL);
}

fn pane(sketch: &mut Sketch, corner: DVec2, size: DVec2, fill: Color) {
    let area = Bounds { min: corner.round() + 0.5, max: (corner + size).round() - 0.5 };
    rounded(sketch, area, 6.0, Ink { fill, stroke: PANEL_EDGE, width: 1.0 });
}

/// How a piece of text is set.
#[derive(Clone, Copy)]
struct Pen {
    size: f64,
    color: Color,
    align: f64,
    face: Face,
}

impl Pen {
    const fn new(size: f64, color: Color) -> Self {
        Self { size, color, align: 0.0, face: Face::Sans }
    }

    fn aligned(self, align: f64) -> Self {
        Self { align, ..self }
    }

    fn mono(self) -> Self {
        Self { face: Face::Mono, ..self }
    }

    fn width(&self, text: &str) -> f64 {
        self.face.font().width(text) * self.size
    }

    fn write(&self, sketch: &mut Sketch, text: impl Into<String>, top: DVec2) {
        let Self { size, align, face, color } = *self;
        sketch.text(Text {
            text: text.into(),
            pose: Pose::new(top, 0.0),
            size,
            align,
            font: face.font().clone(),
            ink: Ink::fill(color),
        });
    }

    /// Breaks text into lines no wider than `room`, between words where it can.
    fn wrap(&self, text: &str, room: f64) -> Vec<String> {
        self.face.font().wrap(text, room / self.size).into_iter().map(str::to_owned).collect()
    }

    /// One line, cut short if it must be.
    fn fit(&self, text: &str, room: f64) -> String {
        let mut lines = self.wrap(&crate::spelling::shortened(text, 200), room - self.size).into_iter();
        lines.next().unwrap_or_default() + if lines.next().is_some() { "…" } else { "" }
    }

    /// The same, cut short at its start, as suits a path.
    fn fit_end(&self, text: &str, room: f64) -> String {
        let mut width = self.size;
        let overflow = text.char_indices().rfind(|(_, letter)| {
            width += self.width(letter.encode_utf8(&mut [0; 4]));
            width > room
        });
        overflow.map_or(text.to_owned(), |(index, letter)| format!("…{}", &text[index + letter.len_utf8()..]))
    }
}
