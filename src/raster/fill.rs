//! Fills any outline by exact area.
//!
//! Each edge adds, to the cells that it crosses, how much more of every pixel to their right is covered. A running sum
//! along each row then gives the coverage.

use super::blend::{RUN, Solid, load, store};
use super::{Canvas, cells};
use crate::geometry::{Bounds, polygon};
use crate::picture::Color;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8};
use glam::DVec2;
use std::ops::Range;

/// Full coverage. Whole numbers add up faster than floats.
const FULL: f64 = 65536.0;

#[derive(Default)]
pub struct Filler {
    /// All zero between two shapes.
    changes: Vec<i32>,
    stride: usize,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl Filler {
    #[inline(always)]
    pub fn begin(&mut self, canvas: &Canvas, bounds: &Bounds) {
        (self.columns, self.rows) = canvas.cover(bounds);
        self.stride = (self.columns.len() + 2).next_multiple_of(RUN);
        self.changes.resize(self.changes.len().max(self.stride * self.rows.len()), 0);
    }

    #[inline(always)]
    pub fn add_ring(&mut self, ring: &[DVec2]) {
        let corner = DVec2::new(self.columns.start as f64, self.rows.start as f64);
        for [from, to] in polygon::sides(ring).filter(|[from, to]| (from.y - to.y).abs() > 1e-9) {
            let (top, bottom, sign) =
                if from.y < to.y { (from - corner, to - corner, FULL) } else { (to - corner, from - corner, -FULL) };
            let slope = (bottom.x - top.x) / (bottom.y - top.y);
            for y in cells(top.y, bottom.y, self.rows.len()) {
                let (upper, lower) = (larger(top.y, y as f64), smaller(bottom.y, y as f64 + 1.0));
                let (first, second) = (top.x + (upper - top.y) * slope, top.x + (lower - top.y) * slope);
                let line = &mut self.changes[y * self.stride..][..self.columns.len() + 2];
                add_stretch(line, smaller(first, second), larger(first, second), (lower - upper) * sign);
            }
        }
    }

    /// The coverage of one run of a row. A row's runs must all be taken, from the left, with `sum` starting at 0.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, y: usize, x: usize, sum: &mut i32) -> f32x8<S> {
        let run = &mut self.changes[(y - self.rows.start) * self.stride + x - self.columns.start..][..RUN];
        let mut sums = i32x8::from_slice(simd, run);
        run.fill(0);
        sums += sums.shift_elements_right::<1>(0);
        sums += sums.shift_elements_right::<2>(0);
        sums += sums.shift_elements_right::<4>(0);
        sums += *sum;
        *sum = sums[RUN - 1];
        // A little over, so that rounding leaves the inside fully covered.
        (sums.abs().to_float::<f32x8<S>>() * (1.001 / FULL) as f32).min(1.0)
    }

    /// Where each run of a row starts. The last may lie beyond the canvas.
    #[inline(always)]
    pub fn runs(&self) -> impl Iterator<Item = usize> + use<> {
        (self.columns.start..self.columns.start + self.stride).step_by(RUN)
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, color: Color) {
        let solid = Solid::new(simd, color);
        for y in self.rows.clone() {
            let (row, mut sum) = (canvas.row(y), 0);
            for x in self.runs() {
                let cover = self.take(simd, y, x, &mut sum);
                if x < self.columns.end {
                    store(row, x, solid.on(load(simd, row, x), cover));
                }
            }
        }
    }
}

/// `f64::max` also looks for NaN, which takes longer.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Adds the part of an edge that crosses one row, from `left` to `right`, and covers `height` of it.
#[inline(always)]
fn add_stretch(line: &mut [i32], left: f64, right: f64, height: f64) {
    let end = (line.len() - 2) as f64;
    let mut add = |left: f64, right: f64, height: f64| {
        let cell = left as i32;
        let beyond = (height * ((left + right) / 2.0 - f64::from(cell))) as i32;
        let pair = &mut line[cell as usize..][..2];
        (pair[0], pair[1]) = (pair[0].wrapping_add(height as i32 - beyond), pair[1].wrapping_add(beyond));
    };
    if right <= 0.0 {
        return add(0.0, 0.0, height);
    } else if left >= end {
        return;
    } else if left >= 0.0 && right <= f64::from(left as i32 + 1) {
        return add(left, right, height);
    }
    let (rate, mut at) = (height / (right - left), larger(left, 0.0));
    if left < 0.0 {
        add(0.0, 0.0, -left * rate);
    }
    while at < smaller(right, end) {
        let next = smaller(f64::from(at as i32 + 1), right);
        add(at, next, (next - at) * rate);
        at = next;
    }
}
