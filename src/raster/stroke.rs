//! Lines with round ends and joins. A pixel's coverage comes from its distance to the nearest segment.

use super::blend::{RUN, Solid, centres, clamp, load, store};
use super::fill::{larger, smaller};
use super::{Canvas, cells};
use crate::geometry::Bounds;
use crate::picture::Color;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::{DVec2, Vec2};
use std::ops::Range;

/// The part of a segment that can show.
struct Segment {
    from: DVec2,
    path: DVec2,
    /// The path over its squared length, which turns a dot product into a share of the way.
    measure: Vec2,
    /// How far from the segment a pixel's centre can be and still be touched.
    reach: f64,
    most: f32,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Segment {
    #[inline(always)]
    fn new(canvas: &Canvas, [mut from, mut to]: [DVec2; 2], width: f64) -> Option<Self> {
        let (reach, bounds) = (width / 2.0 + 0.5, Bounds::around([from, to]));
        let visible = canvas.bounds().grown(reach);
        if !visible.encloses(&bounds) {
            let (enter, leave) = visible.clip(from, to - from)?;
            (from, to) = (from.lerp(to, enter), from.lerp(to, leave));
        }
        let (columns, rows) = canvas.cover(&Bounds::around([from, to]).grown(reach - 0.5));
        let path = to - from;
        let measure = (path / larger(path.length_squared(), 1e-12)).as_vec2();
        Some(Self { from, path, measure, reach, most: smaller(width, 1.0) as f32, columns, rows })
    }

    /// The columns of row `y` that it can touch.
    #[inline(always)]
    fn columns_in(&self, y: usize) -> Range<usize> {
        if self.columns.len() <= 2 * RUN || self.path.y.abs() < 1.0 {
            return self.columns.clone();
        }
        let x_at = |y: f64| self.from.x + self.path.x * ((y - self.from.y) / self.path.y).clamp(0.0, 1.0);
        let (first, second) = (x_at(y as f64 + 0.5 - self.reach), x_at(y as f64 + 0.5 + self.reach));
        cells(smaller(first, second) - self.reach, larger(first, second) + self.reach, self.columns.end)
    }

    #[inline(always)]
    fn cover<S: Simd>(&self, simd: S, x: usize, y: usize) -> f32x8<S> {
        let (across, down) = (
            centres(simd) + (f64::from(x as i32) - self.from.x) as f32,
            (f64::from(y as i32) + 0.5 - self.from.y) as f32,
        );
        let along = clamp(across * self.measure.x + down * self.measure.y, 1.0);
        let (off_x, off_y) = (across - along * self.path.x as f32, along * self.path.y as f32 - down);
        clamp(f32x8::splat(simd, self.reach as f32) - (off_x * off_x + off_y * off_y).sqrt(), self.most)
    }
}

#[inline(always)]
pub fn line<S: Simd>(simd: S, canvas: &mut Canvas, ends: [DVec2; 2], color: Color, width: f64) {
    let Some(segment) = Segment::new(canvas, ends, width) else { return };
    let solid = Solid::new(simd, color);
    for y in segment.rows.clone() {
        let row = canvas.row(y);
        for x in segment.columns_in(y).step_by(RUN) {
            store(row, x, solid.on(load(simd, row, x), segment.cover(simd, x, y)));
        }
    }
}

/// Gathers a path's coverage first, so that a see-through path is no darker at its joins.
#[derive(Default)]
pub struct Stroker {
    /// For every pixel of the canvas, in runs. All zero between two paths.
    covers: Vec<[f32; RUN]>,
    /// For each row, the first run with any coverage and the one after the last.
    spans: Vec<(u32, u32)>,
    rows: Option<Range<usize>>,
}

const NO_SPAN: (u32, u32) = (u32::MAX, 0);

impl Stroker {
    #[inline(always)]
    pub fn add_path<S: Simd>(&mut self, simd: S, canvas: &Canvas, points: &[DVec2], closed: bool, width: f64) {
        let stride = canvas.width.div_ceil(RUN);
        self.covers.resize(self.covers.len().max(stride * canvas.height), [0.0; RUN]);
        self.spans.resize(self.spans.len().max(canvas.height), NO_SPAN);
        for (index, &to) in points.iter().enumerate().skip(usize::from(!closed && points.len() > 1)) {
            let from = points[index.checked_sub(1).unwrap_or(points.len() - 1)];
            let Some(segment) = Segment::new(canvas, [from, to], width) else { continue };
            let rows = self.rows.get_or_insert(segment.rows.clone());
            *rows = rows.start.min(segment.rows.start)..rows.end.max(segment.rows.end);
            for y in segment.rows.clone() {
                let columns = segment.columns_in(y);
                let (runs, span) = (columns.start / RUN..columns.end.div_ceil(RUN), &mut self.spans[y]);
                *span = (span.0.min(runs.start as u32), span.1.max(runs.end as u32));
                for run in runs {
                    let gathered = &mut self.covers[y * stride + run];
                    *gathered = segment.cover(simd, run * RUN, y).max(f32x8::load_array_ref(simd, gathered)).to_array();
                }
            }
        }
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, color: Color) {
        let (solid, stride) = (Solid::new(simd, color), canvas.width.div_ceil(RUN));
        for y in self.rows.take().unwrap_or_default() {
            let (row, (first, end)) = (canvas.row(y), std::mem::replace(&mut self.spans[y], NO_SPAN));
            for run in first as usize..end as usize {
                let cover = f32x8::load_array(simd, std::mem::take(&mut self.covers[y * stride + run]));
                store(row, run * RUN, solid.on(load(simd, row, run * RUN), cover));
            }
        }
    }
}
