//! Fills any outline by exact area.
//!
//! Each edge adds, to the cells that it crosses, how much more of every pixel to their right is covered. A running sum
//! along each row then gives the coverage.

use super::Canvas;
use super::blend::{RUN, Solid, centres, clamp, load, store};
use crate::geometry::Bounds;
use crate::picture::Color;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use glam::{DVec2, Vec2};
use std::ops::Range;

/// Full coverage. Whole numbers add up exactly, so a row ends where it began.
const FULL: f32 = 16384.0;

#[derive(Default)]
pub struct Filler {
    /// All zero between two shapes. A spare row takes the edges that run along the bottom.
    changes: Vec<i32>,
    stride: usize,
    pub columns: Range<usize>,
    rows: Range<usize>,
    /// Whether the shape reaches beyond the canvas.
    is_cut: bool,
}

impl Filler {
    #[inline(always)]
    pub fn begin(&mut self, canvas: &Canvas, bounds: &Bounds) {
        (self.columns, self.rows) = canvas.cover(bounds);
        self.is_cut = !canvas.bounds().encloses(bounds);
        self.stride = (self.columns.len() + 2).next_multiple_of(RUN);
        self.changes.resize(self.changes.len().max(self.stride * (self.rows.len() + 1)), 0);
    }

    #[inline(always)]
    pub fn add_ring<S: Simd>(&mut self, simd: S, ring: &[DVec2]) {
        let corner = DVec2::new(self.columns.start as f64, self.rows.start as f64);
        let size = DVec2::new(self.columns.len() as f64, self.rows.len() as f64);
        let Some(mut from) = ring.last().map(|last| last - corner) else { return };
        for to in ring {
            let to = to - corner;
            if self.is_cut {
                for ends in squeezed(from, to, size).windows(2) {
                    self.add_edge(simd, ends[0], ends[1], size.as_vec2());
                }
            } else {
                self.add_edge(simd, from.as_vec2(), to.as_vec2(), size.as_vec2());
            }
            from = to;
        }
    }

    /// Walks the edge's longer axis, eight cells at a time. Each step then lies in one cell or two, with no branch.
    #[inline(always)]
    fn add_edge<S: Simd>(&mut self, simd: S, from: Vec2, to: Vec2, size: Vec2) {
        let path = (to - from).abs();
        if path.y < 1e-6 || path.is_nan() {
            return;
        }
        let is_steep = path.y >= path.x;
        // From here on, x is along the longer axis.
        let [from, to, size] = [from, to, size].map(|point| if is_steep { Vec2::new(point.y, point.x) } else { point });
        let (from, to, sign) = if from.x < to.x { (from, to, 1) } else { (to, from, -1) };
        let slope = (to.y - from.y) / (to.x - from.x);
        let run_for_rise = if slope.abs() < 1e-9 { 0.0 } else { 1.0 / slope };
        let (mut first, end) = (from.x as i32, to.x.ceil() as i32);
        while first < end {
            let cell = centres(simd) + (first as f32 - 0.5);
            let (enter, leave) = (cell.max(from.x), (cell + 1.0).min(to.x));
            let enter_at = clamp((enter - from.x) * slope + from.y, size.y);
            let leave_at = clamp((leave - from.x) * slope + from.y, size.y);
            let (enter_cell, leave_cell) = (whole(enter_at), whole(leave_at));
            let cross_at = enter_cell.max(leave_cell).max(enter_at.min(leave_at));
            let cross = (enter + (cross_at - enter_at) * run_for_rise).max(enter).min(leave);
            let mut pieces = [
                [[cell, enter_cell], [enter, enter_at], [cross, cross_at]],
                [[cell, leave_cell], [cross, cross_at], [leave, leave_at]],
            ];
            if is_steep {
                pieces.as_flattened_mut().iter_mut().for_each(|point| point.reverse());
            }
            let pieces = [self.shares(pieces[0], sign), self.shares(pieces[1], sign)];
            let changes = &mut self.changes[..];
            for step in 0..((end - first) as usize).min(RUN) {
                for [index, share] in pieces.as_flattened() {
                    let change = &mut changes[index[step] as usize];
                    *change = change.wrapping_add(share[step]);
                }
            }
            first += RUN as i32;
        }
    }

    /// For pieces of edge that each lie in one cell: the index of that cell and what to add to it, and the same for the
    /// next. Adding to both with one wide write would stall the next read that straddles it.
    #[inline(always)]
    fn shares<S: Simd>(&self, [[column, row], from, to]: [[f32x8<S>; 2]; 3], sign: i32) -> [[[i32; RUN]; 2]; 2] {
        let height = ((to[1] * FULL).to_int::<i32x8<S>>() - (from[1] * FULL).to_int::<i32x8<S>>()) * sign;
        let beyond = (height.to_float::<f32x8<S>>() * ((from[0] + to[0]) * 0.5 - column)).to_int::<i32x8<S>>();
        let index = row.to_int::<i32x8<S>>() * self.stride as i32 + column.to_int::<i32x8<S>>();
        [[index.to_array(), (height - beyond).to_array()], [(index + 1).to_array(), beyond.to_array()]]
    }

    /// Clears the rows outside the canvas's band, and gives the others.
    #[inline(always)]
    pub fn keep_band(&mut self, canvas: &Canvas) -> Range<usize> {
        let rows = canvas.in_band(&self.rows);
        let rows = if rows.is_empty() { self.rows.start..self.rows.start } else { rows };
        if rows != self.rows {
            let [start, end, last] = [rows.start, rows.end, self.rows.end].map(|y| (y - self.rows.start) * self.stride);
            self.changes[..start].fill(0);
            self.changes[end..last].fill(0);
        }
        rows
    }

    /// The coverage of one run of a row. A row's runs must all be taken, from the left, with `sum` starting at 0.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, y: usize, x: usize, sum: &mut i32) -> f32x8<S> {
        let start = (y - self.rows.start) * self.stride + x - self.columns.start;
        running_sum(simd, &mut self.changes[start..][..RUN], sum)
    }

    /// Where each run of a row starts. The last may lie beyond the canvas.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = usize> + use<> {
        (self.columns.start..self.columns.start + self.stride).step_by(RUN)
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, color: Color) {
        let (solid, columns) = (Solid::new(simd, color), self.columns.clone());
        let rows = self.keep_band(canvas);
        let lines = self.changes[(rows.start - self.rows.start) * self.stride..].chunks_exact_mut(self.stride);
        for (y, line) in rows.zip(lines) {
            let (row, mut sum, mut x) = (canvas.row(y), 0, columns.start);
            for run in line.as_chunks_mut::<RUN>().0 {
                let cover = running_sum(simd, run, &mut sum);
                if x < columns.end {
                    store(row, x, solid.on(load(simd, row, x), cover));
                }
                x += RUN;
            }
        }
    }
}

#[inline(always)]
fn whole<S: Simd>(positive: f32x8<S>) -> f32x8<S> {
    positive.to_int::<i32x8<S>>().to_float()
}

/// Turns a run's changes into coverage, and clears them.
#[inline(always)]
fn running_sum<S: Simd>(simd: S, run: &mut [i32], sum: &mut i32) -> f32x8<S> {
    let mut sums = i32x8::from_slice(simd, run);
    run.fill(0);
    sums += sums.shift_elements_right::<1>(0);
    sums += sums.shift_elements_right::<2>(0);
    sums += sums.shift_elements_right::<4>(0);
    let before = *sum;
    *sum = before.wrapping_add(sums[RUN - 1]);
    // A little over, so that rounding leaves the inside fully covered.
    ((sums + before).abs().to_float::<f32x8<S>>() * (1.001 / FULL)).max(0.0).min(1.0)
}

/// The edge with its parts outside a box of `size` pressed onto the border, where they cover the same pixels.
fn squeezed(from: DVec2, to: DVec2, size: DVec2) -> [Vec2; 6] {
    let path = to - from;
    let (low, high) = (-from / path, (size - from) / path);
    let mut shares = [low.x, low.y, high.x, high.y].map(|share| if share > 0.0 { share.min(1.0) } else { 0.0 });
    shares.sort_unstable_by(f64::total_cmp);
    let [a, b, c, d] = shares.map(|share| if share < 1.0 { from + path * share } else { to });
    [from, a, b, c, d, to].map(|point| point.max(DVec2::ZERO).min(size).as_vec2())
}
