//! Text: each glyph is an outline like any other, so it turns and scales freely.

use super::{Canvas, Pen};
use crate::frame::{Ink, Projection, Text};
use crate::geometry::{Bounds, Pose};
use fearless_simd::{Level, dispatch};
use glam::DVec2;

impl Pen {
    pub(super) fn draw_text(&mut self, level: Level, canvas: &mut Canvas, text: &Text, view: &Projection) {
        let size = text.size * view.scale;
        let pose = Pose { pos: view.apply(text.pose.pos), rot: view.rot.rotate(text.pose.rot) };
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
                let (font, depth) = (&text.font, text.font.ascent() + text.font.line_height() * f64::from(number));
                let indent = if text.align == 0.0 { 0.0 } else { -text.align * font.width(line) };
                let mut cursor = pose.place(DVec2::new(indent, depth) * size);
                if pose.rot == DVec2::X {
                    // A line that started between pixels would blur every letter's foot, and all of a pixel font.
                    cursor = cursor.round();
                }
                for word in font.words(line) {
                    for (glyph, place) in &word.glyphs {
                        let origin = cursor + pose.turn(place * size);
                        if visible.overlaps(&Bounds::of_circle(origin, 0.0)) {
                            let rings = font.outline(*glyph, size);
                            self.points.clear();
                            self.points.extend(rings.iter().flatten().map(|point| origin + pose.turn(point * size)));
                            lengths.clear();
                            lengths.extend(rings.iter().map(Vec::len));
                            dispatch!(level, simd => self.draw_rings(simd, canvas, &lengths, true, ink));
                        }
                    }
                    cursor += pose.rot * word.width * size;
                }
            }
        }
    }
}
