//! Turned and scaled pictures, sampled between their pixels.
//!
//! Runs are drawn in batches, a stage at a time: locating, reading, mixing and laying down. Short loops let the
//! processor work on many runs at once, which one long loop doesn't.

use super::blend::{RUN, centres, clamp, lay, load, mix_squares, over, store, transposed, weight};
use super::{Canvas, Pen, cells, larger, seams, smaller};
use crate::frame::{Image, Projection};
use crate::geometry::Bounds;
use crate::picture::Picture;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use glam::{DVec2, Vec2};

/// In runs. A batch stays in the fastest cache.
const BATCH: usize = 48;

/// One run on its way through the stages.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Run {
    cover: [f32; RUN],
    /// Of the top left one of the four pixels that are mixed.
    index: [u32; RUN],
    /// The weight of the right one of each pair, and the weights of the upper and the lower pair.
    across: [u32; RUN],
    weights: [[u32; RUN]; 2],
    /// The upper pair and the lower, for each pixel.
    squares: [[u32; 4]; RUN],
    mixed: [u32; RUN],
    x: usize,
    y: usize,
    /// The place in the picture of its left end.
    start: Vec2,
}

impl Run {
    #[inline(always)]
    fn mix<S: Simd>(&mut self, rows: [[u32x8<S>; 2]; 2]) {
        let simd = rows[0][0].simd;
        let weights = [u32x8::load_array(simd, self.weights[0]), u32x8::load_array(simd, self.weights[1])];
        self.mixed = mix_squares(rows, u32x8::load_array(simd, self.across), weights).to_array();
    }
}

/// Maps canvas pixels to places in a picture.
struct Sampler<'a> {
    picture: &'a Picture,
    size: DVec2,
    /// The part that is drawn, which is all of it unless an edge has moved to close a seam.
    drawn: Bounds,
    /// The place at the canvas's top left, and its change for a pixel to the right and one down.
    origin: DVec2,
    right: DVec2,
    down: DVec2,
    /// Canvas pixels for one of the picture's, along each of its axes.
    zoom: DVec2,
    strength: f32,
    is_crisp: bool,
}

impl<'a> Sampler<'a> {
    /// `closed` is its rectangle on the canvas, if it is to be other than its own.
    fn new(image: &'a Image, view: &Projection, closed: Option<Bounds>) -> Self {
        let (mut picture, shown) = (&*image.picture, image.area.size() * view.scale);
        let (pose, view) = view.split(image.pose);
        while !image.is_crisp
            && picture.width.min(picture.height) > 2
            && picture.width as f64 > 1.6 * shown.x.abs()
            && picture.height as f64 > 1.6 * shown.y.abs()
        {
            picture = picture.half();
        }
        let size = DVec2::new(picture.width as f64, picture.height as f64);
        let zoom = shown / size;
        let origin = (pose.localize(view.undo(DVec2::ZERO)) - image.area.min) * view.scale / zoom;
        let (right, down) = (pose.unturn(DVec2::X) / zoom, pose.unturn(DVec2::Y) / zoom);
        // A crisp picture at half a pixel has the canvas's centres exactly on its borders.
        let origin = if image.is_crisp { origin + (right + down) / 64.0 } else { origin };
        let (zoom, strength) = (zoom.abs(), image.alpha.clamp(0.0, 1.0) * 256.5);
        let place = |point: DVec2| origin + right * point.x + down * point.y;
        let drawn =
            closed.map_or(Bounds { min: DVec2::ZERO, max: size }, |it| Bounds::around([it.min, it.max].map(place)));
        Self { picture, size, drawn, origin, right, down, zoom, strength, is_crisp: image.is_crisp }
    }

    /// Whether each of the picture's pixels falls on one of the canvas's, at full strength.
    fn is_aligned(&self) -> bool {
        (self.right, self.down, self.origin) == (DVec2::X, DVec2::Y, self.origin.round()) && self.strength >= 256.0
    }

    /// The two lines between which a row meets the picture along one of its axes: their x at y = 0, and their slant.
    fn rails(&self, axis: usize) -> (f64, f64, f64) {
        let (margin, step) = (0.5 / self.zoom[axis], self.right[axis]);
        if step.abs() < 1e-12 {
            return (f64::NEG_INFINITY, f64::INFINITY, 0.0);
        }
        let [first, second] = [self.drawn.min[axis] - margin, self.drawn.max[axis] + margin]
            .map(|edge| (edge - self.origin[axis]) / step);
        (smaller(first, second), larger(first, second), -self.down[axis] / step)
    }

    #[inline(always)]
    fn draw<S: Simd>(&self, simd: S, canvas: &mut Canvas, runs: &mut [Run]) {
        self.locate(simd, runs);
        if let Some(stacked) = self.picture.stacked() {
            for run in &mut *runs {
                let square = |lane: usize| &stacked[2 * run.index[lane] as usize..2 * run.index[lane] as usize + 4];
                let [upper_left, lower_left, upper_right, lower_right] = transposed(simd, square);
                run.mix([[upper_left, upper_right], [lower_left, lower_right]]);
            }
        } else {
            read(self.picture, runs);
            for run in &mut *runs {
                let [upper_left, upper_right, lower_left, lower_right] = transposed(simd, |lane| &run.squares[lane]);
                run.mix([[upper_left, upper_right], [lower_left, lower_right]]);
            }
        }
        for run in runs {
            let row = canvas.row(run.y);
            store(row, run.x, over(u32x8::load_array(simd, run.mixed), load(simd, row, run.x)));
        }
    }

    #[inline(always)]
    fn locate<S: Simd>(&self, simd: S, runs: &mut [Run]) {
        // With an edge this steep, a pixel is either inside or outside.
        let zoom = if self.is_crisp { self.zoom * 4096.0 } else { self.zoom };
        let (size, zoom, right) = (self.size.as_vec2(), zoom.as_vec2(), self.right.as_vec2());
        let (steps_u, steps_v) = (centres(simd) * right.x - 0.5, centres(simd) * right.y - 0.5);
        // Places are counted from the first pixel's centre.
        let (middle, rim) = (self.drawn.centre().as_vec2() - 0.5, self.drawn.size().as_vec2() / 2.0 * zoom + 0.5);
        let (last, width) = ((size - 1.0).max(Vec2::ZERO), self.picture.width as i32);
        let last_pair = ((width - 2).max(0), (self.picture.height as i32 - 2).max(0));
        for run in runs {
            let (u, v) = (steps_u + run.start.x, steps_v + run.start.y);
            let inside =
                clamp((u - middle.x).abs() * -zoom.x + rim.x, 1.0) * clamp((v - middle.y).abs() * -zoom.y + rim.y, 1.0);
            let (u, v) = if self.is_crisp { ((u + 0.5).floor(), (v + 0.5).floor()) } else { (u, v) };
            let ((left, across), (top, down)) = (between(u, last.x, last_pair.0), between(v, last.y, last_pair.1));
            let cover = f32x8::load_array(simd, run.cover) * self.strength * inside;
            let lower = weight(cover * down);
            run.index = (top * width + left).bitcast::<u32x8<S>>().to_array();
            run.across = weight(across * 256.5).to_array();
            run.weights = [(weight(cover) - lower).to_array(), lower.to_array()];
        }
    }
}

/// The first of the two cells that a place lies between, and the share of the second.
#[inline(always)]
fn between<S: Simd>(place: f32x8<S>, last: f32, last_pair: i32) -> (i32x8<S>, f32x8<S>) {
    let place = clamp(place, last);
    let first = place.to_int::<i32x8<S>>().min(last_pair);
    (first, place - first.to_float::<f32x8<S>>())
}

/// Fetches two neighbours at once. A picture one pixel wide or high is its own neighbour.
#[inline(always)]
fn read(picture: &Picture, runs: &mut [Run]) {
    let (pixels, below) = (&picture.pixels[..], if picture.height > 1 { picture.width } else { 0 });
    if picture.width == 1 {
        for run in runs {
            run.squares = run.index.map(|index| [0, 0, below, below].map(|offset| pixels[index as usize + offset]));
        }
        return;
    }
    // With one length for both, one check of bounds serves all four pixels.
    let (upper, lower) = (&pixels[..pixels.len() - below], &pixels[below..]);
    for run in runs {
        for lane in 0..RUN {
            let index = run.index[lane] as usize;
            run.squares[lane][..2].copy_from_slice(&upper[index..index + 2]);
            run.squares[lane][2..].copy_from_slice(&lower[index..index + 2]);
        }
    }
}

impl Pen {
    #[inline(always)]
    pub(super) fn draw_image<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, image: &Image, view: &Projection) {
        let on_canvas = |point: DVec2| view.apply(image.pose.place(point));
        let bounds = Bounds::around(image.area.corners().map(on_canvas));
        let is_sliver = (image.area.size() * view.scale).abs().min_element() < 1e-3 || image.picture.pixels.is_empty();
        if !bounds.overlaps(&canvas.bounds()) || !canvas.shows(&bounds.grown(1.0)) || is_sliver {
            return;
        }
        let sampler = Sampler::new(image, view, seams::of_image(image, view).and_then(|it| self.seams.close(it)));
        let mut rows = canvas.in_band(&canvas.cover(&bounds).1);
        if let Some(outline) = &image.clip {
            self.points.clear();
            self.points.extend(outline.iter().copied().map(on_canvas));
            self.seams.close_outline(&mut self.points);
            self.filler.begin(canvas, &Bounds::around(self.points.iter().copied()));
            self.filler.add_ring(simd, &self.points);
            rows = self.filler.keep_band(canvas);
        } else if sampler.is_aligned() {
            return copy(simd, canvas, sampler.picture, -sampler.origin);
        }
        // A batch ends with a whole row.
        self.runs.resize(self.runs.len().max(BATCH + canvas.width / RUN + 1), Run::default());
        let (rails, mut count) = ([sampler.rails(0), sampler.rails(1)], 0);
        for y in rows.clone() {
            let middle = f64::from(y as i32) + 0.5;
            let origin = sampler.origin + sampler.down * middle;
            let mut add = |x: usize, cover: [f32; RUN]| {
                let run = &mut self.runs[count];
                (run.x, run.y, run.cover) = (x, y, cover);
                run.start = (origin + sampler.right * f64::from(x as i32)).as_vec2();
                count += 1;
                canvas.prefetch_pixel(x, y);
                canvas.prefetch_pixel(x + RUN - 1, y);
            };
            if image.clip.is_some() {
                let mut sum = 0;
                for x in self.filler.runs() {
                    let cover = self.filler.take(simd, y, x, &mut sum).to_array();
                    if x < self.filler.columns.end {
                        add(x, cover);
                    }
                }
            } else {
                let [first, second] = rails.map(|(left, right, slant)| (left + slant * middle, right + slant * middle));
                let columns = cells(larger(first.0, second.0) + 0.5, smaller(first.1, second.1) - 0.5, canvas.width);
                columns.step_by(RUN).for_each(|x| add(x, [1.0; RUN]));
            }
            if count >= BATCH || y + 1 == rows.end {
                sampler.draw(simd, canvas, &mut self.runs[..std::mem::take(&mut count)]);
            }
        }
    }
}

/// Lays the picture down with its top left at a whole pixel.
#[inline(always)]
fn copy<S: Simd>(simd: S, canvas: &mut Canvas, picture: &Picture, corner: DVec2) {
    let last = DVec2::new(picture.width as f64, picture.height as f64) - 1.0;
    let (columns, rows) = canvas.cover(&Bounds { min: corner, max: corner + last });
    let left = (columns.start as f64 - corner.x) as usize;
    for y in canvas.in_band(&rows).filter(|_| !columns.is_empty()) {
        let line = &picture.pixels[(y as f64 - corner.y) as usize * picture.width + left..];
        lay(simd, line, &mut canvas.row(y)[columns.clone()]);
    }
}
