//! Turned and scaled pictures, sampled between their pixels.

use super::blend::{RUN, centres, clamp, load, mix, over, scale, store, weight};
use super::{Canvas, Painter, cells};
use crate::frame::{Image, Projection};
use crate::geometry::Bounds;
use crate::picture::Picture;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use glam::DVec2;

/// Maps canvas pixels to places in a picture.
struct Sampler<'a> {
    picture: &'a Picture,
    size: DVec2,
    /// The place at the canvas's top left, and its change for a pixel to the right and one down.
    origin: DVec2,
    right: DVec2,
    down: DVec2,
    /// Canvas pixels for one of the picture's, along each of its axes.
    zoom: DVec2,
    strength: f32,
}

impl<'a> Sampler<'a> {
    fn new(image: &'a Image, view: &Projection) -> Self {
        let (mut picture, shown) = (&*image.picture, image.area.size() * view.scale);
        while picture.width.min(picture.height) > 2
            && picture.width as f64 > 1.6 * shown.x.abs()
            && picture.height as f64 > 1.6 * shown.y.abs()
        {
            picture = picture.half();
        }
        let size = DVec2::new(picture.width as f64, picture.height as f64);
        let zoom = shown / size;
        let origin = (image.pose.localize(view.undo(DVec2::ZERO)) - image.area.min) * view.scale / zoom;
        let (right, down) = (image.pose.unturn(DVec2::X) / zoom, image.pose.unturn(DVec2::Y) / zoom);
        Self { picture, size, origin, right, down, zoom: zoom.abs(), strength: image.alpha * 256.5 }
    }

    /// The run that starts at `x` in row `y`, times `cover`.
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, x: usize, y: usize, cover: f32x8<S>) -> u32x8<S> {
        let start =
            (self.origin + self.right * f64::from(x as i32) + self.down * (f64::from(y as i32) + 0.5)).as_vec2();
        let (size, zoom) = (self.size.as_vec2(), self.zoom.as_vec2());
        let (u, v) = (centres(simd) * self.right.x as f32 + start.x, centres(simd) * self.right.y as f32 + start.y);
        let cover =
            cover * clamp(u.min(-u + size.x) * zoom.x + 0.5, 1.0) * clamp(v.min(-v + size.y) * zoom.y + 0.5, 1.0);
        let ((left, across), (top, down)) = (between(u, self.picture.width), between(v, self.picture.height));
        let indices = (top * self.picture.width as i32 + left).to_array();
        let (pixels, width) = (&self.picture.pixels[..], self.picture.width);
        // Two neighbours are read at once. A picture one pixel wide or high is its own neighbour.
        let (mut upper, mut lower) = ([[0; 2]; RUN], [[0; 2]; RUN]);
        if width > 1 && self.picture.height > 1 {
            for lane in 0..RUN {
                let square = &pixels[indices[lane] as usize..][..width + 2];
                (upper[lane], lower[lane]) = ([square[0], square[1]], [square[width], square[width + 1]]);
            }
        } else {
            upper = indices.map(|index| [pixels[index as usize]; 2]);
            lower = upper;
        }
        scale(
            mix(mix_pairs(simd, &upper, across), mix_pairs(simd, &lower, across), down),
            weight(cover * self.strength),
        )
    }
}

/// The first of the two cells that a place lies between, and the weight of the second.
#[inline(always)]
fn between<S: Simd>(place: f32x8<S>, count: usize) -> (i32x8<S>, u32x8<S>) {
    let place = clamp(place - 0.5, count as f32 - 1.0);
    let first = place.to_int::<i32x8<S>>().min(count.max(2) as i32 - 2);
    (first, weight((place - first.to_float::<f32x8<S>>()) * 256.0 + 0.5))
}

#[inline(always)]
pub fn mix_pairs<S: Simd>(simd: S, pairs: &[[u32; 2]; RUN], weight: u32x8<S>) -> u32x8<S> {
    let (low, high) = pairs.as_flattened().split_at(RUN);
    let (first, second) = u32x8::from_slice(simd, low).deinterleave(u32x8::from_slice(simd, high));
    mix(first, second, weight)
}

impl Painter {
    #[inline(always)]
    pub(super) fn draw_image<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, image: &Image, view: &Projection) {
        let on_canvas = |point: DVec2| view.apply(image.pose.place(point));
        let bounds = Bounds::around(image.area.corners().map(on_canvas));
        if !bounds.overlaps(&canvas.bounds()) || (image.area.size() * view.scale).abs().min_element() < 1e-3 {
            return;
        }
        let sampler = Sampler::new(image, view);
        if let Some(outline) = &image.clip {
            self.points.clear();
            self.points.extend(outline.iter().copied().map(on_canvas));
            self.filler.begin(canvas, &Bounds::around(self.points.iter().copied()));
            self.filler.add_ring(&self.points);
            for y in self.filler.rows.clone() {
                let (row, mut sum) = (canvas.row(y), 0);
                for x in self.filler.runs() {
                    let cover = self.filler.take(simd, y, x, &mut sum);
                    if x < row.len() {
                        store(row, x, over(sampler.run(simd, x, y, cover), load(simd, row, x)));
                    }
                }
            }
            return;
        }
        let (inside, width) =
            (Bounds { min: -0.5 / sampler.zoom, max: sampler.size + 0.5 / sampler.zoom }, canvas.width as f64);
        for y in canvas.cover(&bounds).1 {
            let Some((enter, leave)) =
                inside.clip(sampler.origin + sampler.down * (y as f64 + 0.5), sampler.right * width)
            else {
                continue;
            };
            let row = canvas.row(y);
            for x in cells(enter * width + 0.5, leave * width - 0.5, row.len()).step_by(RUN) {
                store(row, x, over(sampler.run(simd, x, y, f32x8::splat(simd, 1.0)), load(simd, row, x)));
            }
        }
    }
}
