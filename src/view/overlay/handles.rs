//! The marks on a selected object. They are in world coordinates, and keep their size in the window.

use super::*;
use crate::scene::{Object, Scene};
use crate::view::debug::draw_outline;

const OUTLINE: Color = Color(0xd000_0000);

pub struct Marker<'a> {
    pub sketch: &'a mut Sketch,
    /// A pixel of the window, in the world.
    pub pixel: f64,
}

impl Marker<'_> {
    pub fn outline(&mut self, scene: &Scene, object: &Object) {
        draw_outline(scene, object, Ink::stroke(ACCENT, 2.0 * self.pixel), self.sketch);
    }

    pub fn joint(&mut self, line: &[DVec2]) {
        self.sketch.path(line, ACCENT.faded(0.7), 4.0 * self.pixel);
        line.iter().for_each(|point| self.sketch.disc(*point, 8.0 * self.pixel, Ink::stroke(ACCENT, 2.0 * self.pixel)));
    }

    /// Its label stands on the side away from `centre`.
    pub fn knob(&mut self, centre: DVec2, point: DVec2, label: &str) {
        let ink = Ink { fill: Color::WHITE, stroke: ACCENT, width: 2.0 * self.pixel as f32 };
        self.sketch.disc(point, 4.5 * self.pixel, ink);
        self.label(label, point, (point - centre).normalize_or(DVec2::X), 8.0, BRIGHT);
    }

    pub fn lever(&mut self, centre: DVec2, point: DVec2, label: &str) {
        self.sketch.line(centre, point, ACCENT.faded(0.6), self.pixel);
        self.knob(centre, point, label);
    }

    pub fn arrow(&mut self, centre: DVec2, point: DVec2, label: &str) {
        let tip = point - (point - centre).normalize_or_zero() * 4.0 * self.pixel;
        self.sketch.arrow(centre, tip, ACCENT, 2.0 * self.pixel);
        self.knob(centre, point, label);
    }

    pub fn target(&mut self, point: DVec2, label: &str) {
        self.sketch.disc(point, 8.0 * self.pixel, Ink::stroke(OUTLINE, 4.0 * self.pixel));
        self.sketch.disc(point, 8.0 * self.pixel, Ink::stroke(YELLOW, 2.0 * self.pixel));
        self.label(label, point, DVec2::NEG_Y, 12.0, YELLOW);
    }

    /// On a dark tag, so that it can be read on any scene.
    fn label(&mut self, text: &str, point: DVec2, way: DVec2, clearance: f64, color: Color) {
        let pen = Pen::new(11.0 * self.pixel, color).aligned(0.5);
        let half = at(pen.width(text) / 2.0 + 4.0 * self.pixel, 8.0 * self.pixel);
        let centre = point + way * clearance * self.pixel + (way * 1.5).clamp(-DVec2::ONE, DVec2::ONE) * half;
        if !text.is_empty() {
            rounded(self.sketch, Bounds { min: centre - half, max: centre + half }, 4.0 * self.pixel, Ink::fill(PANEL));
            pen.write(self.sketch, text, centre - at(0.0, 6.5 * self.pixel));
        }
    }
}
