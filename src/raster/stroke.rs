//! Lines with round ends and joins. A pixel's coverage comes from its distance to the nearest segment.

use super::blend::{RUN, Solid, centres, clamp, load, store};
use super::{Canvas, cells, larger, smaller};
use crate::geometry::Bounds;
use crate::picture::Color;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{DVec2, Vec2};
use std::ops::Range;

/// A path is gathered in blocks of one run by this many rows.
const BLOCK_ROWS: usize = 4;

/// The part of a segment that can show.
struct Segment {
    from: DVec2,
    path: DVec2,
    /// The path over its squared length, which turns a dot product into a share of the way.
    measure: Vec2,
    /// How far from the segment a pixel's centre can be and still be touched.
    reach: f64,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Segment {
    #[inline(always)]
    fn new(canvas: &Canvas, [mut from, mut to]: [DVec2; 2], width: f64) -> Option<Self> {
        let reach = width / 2.0 + 0.5;
        let visible = canvas.bounds().grown(reach);
        if !visible.encloses(&Bounds { min: from.min(to), max: from.max(to) }) {
            let (enter, leave) = visible.clip(from, to - from)?;
            (from, to) = (from.lerp(to, enter), from.lerp(to, leave));
        }
        let (columns, rows) = canvas.cover(&Bounds { min: from.min(to), max: from.max(to) }.grown(reach - 0.5));
        let (rows, path) = (canvas.in_band(&rows), to - from);
        let measure = (path / larger(path.length_squared(), 1e-12)).as_vec2();
        (!columns.is_empty() && !rows.is_empty()).then_some(Self { from, path, measure, reach, columns, rows })
    }

    /// The columns that it can touch in `height` rows from `y` down.
    #[inline(always)]
    fn columns_in(&self, y: usize, height: usize) -> Range<usize> {
        if self.columns.len() <= 2 * RUN || self.path.y.abs() < 1.0 {
            return self.columns.clone();
        }
        let x_at = |y: f64| self.from.x + self.path.x * ((y - self.from.y) / self.path.y).clamp(0.0, 1.0);
        let (first, second) = (x_at(y as f64 + 0.5 - self.reach), x_at((y + height) as f64 - 0.5 + self.reach));
        cells(smaller(first, second) - self.reach, larger(first, second) + self.reach, self.columns.end)
    }

    /// From the segment's start to the centres of a run's pixels.
    #[inline(always)]
    fn offset<S: Simd>(&self, simd: S, x: usize, y: usize) -> (f32x8<S>, f32x8<S>) {
        let corner = (DVec2::new(f64::from(x as i32), f64::from(y as i32) + 0.5) - self.from).as_vec2();
        (centres(simd) + corner.x, f32x8::splat(simd, corner.y))
    }

    #[inline(always)]
    fn distance_squared<S: Simd>(&self, across: f32x8<S>, down: f32x8<S>) -> f32x8<S> {
        let along = clamp(across * self.measure.x + down * self.measure.y, 1.0);
        let (off_x, off_y) = (across - along * self.path.x as f32, down - along * self.path.y as f32);
        off_x * off_x + off_y * off_y
    }
}

#[inline(always)]
fn cover<S: Simd>(distance_squared: f32x8<S>, width: f32) -> f32x8<S> {
    clamp(-distance_squared.sqrt() + (width / 2.0 + 0.5), width.min(1.0))
}

#[inline(always)]
pub fn line<S: Simd>(simd: S, canvas: &mut Canvas, ends: [DVec2; 2], color: Color, width: f64) {
    let Some(segment) = Segment::new(canvas, ends, width) else { return };
    let solid = Solid::new(simd, color);
    for y in segment.rows.clone() {
        let row = canvas.row(y);
        for x in segment.columns_in(y, 1).step_by(RUN) {
            let (across, down) = segment.offset(simd, x, y);
            store(row, x, solid.on(load(simd, row, x), cover(segment.distance_squared(across, down), width as f32)));
        }
    }
}

struct Block {
    x: usize,
    y: usize,
    /// From each pixel to the nearest segment so far, squared.
    distances: [[f32; RUN]; BLOCK_ROWS],
}

/// Gathers a whole path first, so that a see-through path is no darker at its joins.
#[derive(Default)]
pub struct Stroker {
    /// Only those that the path touches, so that the work follows its length and not its extent.
    blocks: Vec<Block>,
    /// For each block of the canvas from the `first` on, where it is in `blocks`. An entry is stale unless that block agrees.
    places: Vec<u32>,
    /// The block at the path's top left. So all small paths use the same few places, which stay in the cache.
    first: usize,
}

impl Stroker {
    /// Nothing that is then added may cover a pixel outside `reach`.
    #[inline(always)]
    pub fn begin(&mut self, canvas: &Canvas, reach: &Bounds) {
        let ((columns, rows), stride) = (canvas.cover(reach), canvas.width.div_ceil(RUN));
        self.first = rows.start / BLOCK_ROWS * stride + columns.start / RUN;
        self.places.resize(self.places.len().max(stride * canvas.height.div_ceil(BLOCK_ROWS)), 0);
    }

    #[inline(always)]
    pub fn add_path<S: Simd>(&mut self, simd: S, canvas: &Canvas, points: &[DVec2], closed: bool, width: f64) {
        let stride = canvas.width.div_ceil(RUN);
        for (index, &to) in points.iter().enumerate().skip(usize::from(!closed && points.len() > 1)) {
            let from = points[index.checked_sub(1).unwrap_or(points.len() - 1)];
            let Some(segment) = Segment::new(canvas, [from, to], width) else { continue };
            for tier in segment.rows.start / BLOCK_ROWS..segment.rows.end.div_ceil(BLOCK_ROWS) {
                let columns = segment.columns_in(tier * BLOCK_ROWS, BLOCK_ROWS);
                for run in columns.start / RUN..columns.end.div_ceil(RUN) {
                    let (x, y) = (run * RUN, tier * BLOCK_ROWS);
                    // Only a point that is not a number can lie before the first block.
                    let Some(place) = self.places.get_mut((tier * stride + run).wrapping_sub(self.first)) else {
                        continue;
                    };
                    if !self.blocks.get(*place as usize).is_some_and(|block| (block.x == x) & (block.y == y)) {
                        *place = self.blocks.len() as u32;
                        self.blocks.push(Block { x, y, distances: [[f32::MAX; RUN]; BLOCK_ROWS] });
                    }
                    let (across, mut down) = segment.offset(simd, x, y);
                    for nearest in &mut self.blocks[*place as usize].distances {
                        let distance = segment.distance_squared(across, down);
                        *nearest = distance.min(f32x8::load_array_ref(simd, nearest)).to_array();
                        down += 1.0;
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, color: Color, width: f32) {
        let solid = Solid::new(simd, color);
        for block in &self.blocks {
            for y in canvas.in_band(&(block.y..block.y + BLOCK_ROWS)) {
                let distances = &block.distances[(y - block.y) % BLOCK_ROWS];
                let (row, cover) = (canvas.row(y), cover(f32x8::load_array_ref(simd, distances), width));
                store(row, block.x, solid.on(load(simd, row, block.x), cover));
            }
        }
        self.blocks.clear();
    }
}
