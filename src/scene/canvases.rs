//! What a canvas holds. It is kept in patches, so that the history has to keep only those that were drawn on.
//!
//! A patch is not rewritten as it fades. It remembers how far the canvas had faded when it was last drawn on.

use super::{Field, Id, Object, Scene};
use crate::picture::Picture;
use glam::DVec2;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The side of a patch, in pixels.
pub const PATCH: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Patches {
    /// By column and row, each with `fading` as it was when it was drawn on.
    drawn: BTreeMap<[usize; 2], (Arc<Picture>, f64)>,
    /// The logarithm of the share that is left of what was there at first.
    fading: f64,
}

impl Patches {
    pub fn looks_like(&self, other: &Self) -> bool {
        self.drawn
            .iter()
            .map(|(key, it)| (key, &it.0.pixels))
            .eq(other.drawn.iter().map(|(key, it)| (key, &it.0.pixels)))
    }
}

impl Scene {
    /// In whole pixels.
    pub fn canvas_size(&self, canvas: &Object) -> DVec2 {
        let [width, height] = [Field::Width, Field::Height].map(|field| canvas.props.number(field));
        DVec2::new(width.unwrap_or(self.size().x), height.unwrap_or(self.size().y)).round()
    }

    /// Each patch's top left corner on the canvas, its picture, and the share of that which is left.
    pub fn patches<'a>(&self, canvas: &'a Object) -> impl Iterator<Item = (DVec2, &'a Arc<Picture>, f64)> {
        canvas.contents.iter().flat_map(|contents| {
            let Patches { drawn, fading } = &contents.canvas;
            let corner = |key: &[usize; 2]| DVec2::from(key.map(|at| (at * PATCH) as f64));
            drawn.iter().map(move |(key, (picture, then))| (corner(key), picture, libm::exp(fading - then)))
        })
    }

    /// Has `draw` draw on a patch, which is within the canvas.
    pub fn draw_on_patch(&mut self, id: Id, key: [usize; 2], draw: impl FnOnce(&mut Picture)) {
        let (size, age) = (self.canvas_size(self.in_slot(id.slot)), self.age);
        let [width, height] = [0, 1].map(|axis| (size[axis] as usize - key[axis] * PATCH).min(PATCH));
        let Patches { drawn, fading } = &mut self.in_slot_mut(id.slot).contents.get_or_insert_default().canvas;
        let mut pixels = vec![0; width * height];
        if let Some((old, then)) = drawn.get(&key) {
            // Rounding the same way on every tick would stop a slow fade, or hurry it. This goes through all the ways in turn.
            let (weight, rounding) =
                ((libm::exp(*fading - then) * 65536.0) as u32, (age as u32).wrapping_mul(40503) & 0xffff);
            let faded = |pixel: &u32| {
                u32::from_le_bytes(pixel.to_le_bytes().map(|it| ((u32::from(it) * weight + rounding) >> 16) as u8))
            };
            for (row, old) in pixels.chunks_mut(width).zip(old.pixels.chunks(old.width)) {
                row.iter_mut().zip(old).for_each(|(pixel, old)| *pixel = faded(old));
            }
        }
        let mut picture = Picture::new(width, height, pixels.clone());
        draw(&mut picture);
        // A long line's bounds cover many patches that it doesn't touch.
        if picture.pixels != pixels {
            drawn.insert(key, (Arc::new(picture), *fading));
        }
    }

    pub fn clear_canvas(&mut self, id: Id) {
        self.in_slot_mut(id.slot).contents.get_or_insert_default().canvas.drawn.clear();
    }

    pub(super) fn fade_canvas(&mut self, id: Id) {
        let (object, faintest) = (self.in_slot(id.slot), libm::log(0.5 / 255.0));
        let (fade, size) = (self.number(object, Field::Fade), self.canvas_size(object));
        let Patches { drawn, fading } = &mut self.in_slot_mut(id.slot).contents.get_or_insert_default().canvas;
        *fading += libm::log1p(-fade).max(2.0 * faintest);
        let is_within = |key: &[usize; 2]| (0..2).all(|axis| ((key[axis] * PATCH) as f64) < size[axis]);
        drawn.retain(|key, (_, then)| *fading - *then > faintest && is_within(key));
    }
}
