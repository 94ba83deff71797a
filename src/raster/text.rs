//! Text: each glyph is an outline like any other, so it turns and scales freely.

use super::{Canvas, Pen};
use crate::frame::font::{ASCENT, LINE_HEIGHT};
use crate::frame::{Ink, Projection, Text};
use crate::geometry::{Bounds, Pose};
use fearless_simd::{Level, dispatch};
use glam::DVec2;

impl Pen {
    pub(super) fn draw_text(&mut self, level: Level, canvas: &mut Canvas, text: &Text, view: &Projection) {
        let size = text.size * view.scale;
        let pose = Pose { pos: view.apply(text.pose.pos), ..text.pose };
        // The edge goes behind the letters, so that it doesn't eat into them.
        let edge =
            Ink { fill: crate::picture::Color::NONE, width: text.ink.width * 2.0 * view.scale as f32, ..text.ink };
        let visible = canvas.bounds().grown(2.0 * size + f64::from(edge.width));
        let mut lengths = Vec::new();
        for ink in [edge, Ink::fill(text.ink.fill)]
            .into_iter()
            .filter(|ink| size > 0.5 && (ink.fill.is_visible() || ink.has_stroke()))
        {
            for (line, number) in text.text.lines().zip(0..) {
                let indent = if text.align == 0.0 { 0.0 } else { -text.align * text.face.width(line) };
                let mut cursor = pose.place(DVec2::new(indent, ASCENT + LINE_HEIGHT * f64::from(number)) * size);
                if pose.rot == DVec2::X {
                    // A baseline between two rows of pixels would blur every letter's foot.
                    cursor.y = cursor.y.round();
                }
                for letter in line.chars() {
                    let glyph = text.face.glyph(letter, size);
                    if visible.overlaps(&Bounds::of_circle(cursor, 0.0)) {
                        self.points.clear();
                        self.points.extend(glyph.rings.iter().flatten().map(|point| cursor + pose.turn(point * size)));
                        lengths.clear();
                        lengths.extend(glyph.rings.iter().map(Vec::len));
                        dispatch!(level, simd => self.draw_rings(simd, canvas, &lengths, true, ink));
                    }
                    cursor += pose.rot * glyph.advance * size;
                }
            }
        }
    }
}
