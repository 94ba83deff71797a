//! The embedded fonts, in units of the text's size, with y pointing down from the baseline.

use glam::DVec2;
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, MetadataProvider};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// From the top of a line to its baseline.
pub const ASCENT: f64 = 0.93;
pub const LINE_HEIGHT: f64 = 1.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Face {
    #[default]
    Sans,
    Mono,
}

#[derive(Default)]
pub struct Glyph {
    pub advance: f64,
    pub rings: Vec<Vec<DVec2>>,
    /// How many straight pieces stand for a curve.
    pieces: u32,
}

thread_local! {
    static GLYPHS: RefCell<HashMap<(Face, char, u32), Rc<Glyph>>> = RefCell::default();
}

impl Face {
    /// The glyph with curves that look smooth at `size` pixels.
    pub fn glyph(self, letter: char, size: f64) -> Rc<Glyph> {
        let pieces = (size.sqrt() as u32 / 2).clamp(2, 16).next_power_of_two();
        GLYPHS.with_borrow_mut(|glyphs| {
            if glyphs.len() > 20_000 {
                glyphs.clear();
            }
            glyphs
                .entry((self, letter, pieces))
                .or_insert_with(|| Rc::new(self.trace(letter, pieces).unwrap_or_default()))
                .clone()
        })
    }

    fn trace(self, letter: char, pieces: u32) -> Option<Glyph> {
        let font =
            FontRef::new(if self == Self::Sans { dejavu::sans::regular() } else { dejavu::sans_mono::regular() })
                .ok()?;
        let id = font.charmap().map(if letter.is_control() { ' ' } else { letter }).unwrap_or_default();
        let advance =
            f64::from(font.glyph_metrics(Size::new(Glyph::EM), LocationRef::default()).advance_width(id)? / Glyph::EM);
        let mut glyph = Glyph { advance: advance * if letter == '\t' { 4.0 } else { 1.0 }, rings: Vec::new(), pieces };
        font.outline_glyphs().get(id)?.draw(Size::new(Glyph::EM), &mut glyph).ok()?;
        Some(glyph)
    }

    /// The width of one line of text of size 1.
    pub fn width(self, line: &str) -> f64 {
        line.chars().map(|letter| self.glyph(letter, 0.0).advance).sum()
    }
}

impl Glyph {
    /// The size at which outlines are read, large enough that the reader's rounding is lost.
    const EM: f32 = 2048.0;

    fn point(x: f32, y: f32) -> DVec2 {
        DVec2::new(f64::from(x / Self::EM), f64::from(-y / Self::EM))
    }

    fn bend(&mut self, controls: &[DVec2]) {
        let Some(ring) = self.rings.last_mut() else { return };
        let all: Vec<_> = ring.last().into_iter().chain(controls).copied().collect();
        ring.extend((1..=self.pieces).map(|piece| {
            let mut points = all.clone();
            while points.len() > 1 {
                points = points
                    .windows(2)
                    .map(|pair| pair[0].lerp(pair[1], f64::from(piece) / f64::from(self.pieces)))
                    .collect();
            }
            points[0]
        }));
    }
}

impl OutlinePen for Glyph {
    fn move_to(&mut self, x: f32, y: f32) {
        self.rings.push(vec![Self::point(x, y)]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.rings.last_mut().into_iter().for_each(|ring| ring.push(Self::point(x, y)));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.bend(&[Self::point(cx, cy), Self::point(x, y)]);
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.bend(&[Self::point(cx0, cy0), Self::point(cx1, cy1), Self::point(x, y)]);
    }

    fn close(&mut self) {}
}
