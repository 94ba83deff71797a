use super::blend::{RUN, Solid, centres, clamp, load, store};
use super::{Canvas, cells};
use crate::frame::Ink;
use crate::geometry::Bounds;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use glam::DVec2;

/// Above this radius it pays to work out where each row starts, and where its inside does.
const LARGE: f64 = 14.0;
/// Above this an `f32` is too coarse for the distance from the centre, and the edge is as good as straight in a run.
const HUGE: f64 = 4096.0;

/// Room for one run of each row that a small disc touches.
pub type Depths = [[f32; RUN]; 2 * LARGE as usize + 2];

struct Brush<S: Simd> {
    fill: Solid<S>,
    stroke: Solid<S>,
    half_stroke: f32,
    /// A disc smaller than a pixel covers no more than its area.
    most: f32,
}

impl<S: Simd> Brush<S> {
    /// A pixel's coverage is its centre's depth within the edge, plus a half.
    #[inline(always)]
    fn on(&self, below: u32x8<S>, depth: f32x8<S>) -> u32x8<S> {
        let filled = self.fill.on(below, clamp(depth + 0.5, self.most));
        if self.half_stroke == 0.0 {
            return filled;
        }
        self.stroke.on(filled, clamp(-depth.abs() + (self.half_stroke + 0.5), (2.0 * self.half_stroke).min(1.0)))
    }
}

#[inline(always)]
pub fn draw<S: Simd>(simd: S, canvas: &mut Canvas, depths: &mut Depths, centre: DVec2, radius: f64, ink: Ink) {
    // Most discs have no stroke, and a copy of the code that knows so is a tenth faster.
    if ink.has_stroke() {
        draw_inked(simd, canvas, depths, (centre, radius), ink, ink.width / 2.0)
    } else {
        draw_inked(simd, canvas, depths, (centre, radius), ink, 0.0)
    }
}

#[inline(always)]
fn draw_inked<S: Simd>(
    simd: S,
    canvas: &mut Canvas,
    depths: &mut Depths,
    (centre, radius): (DVec2, f64),
    ink: Ink,
    half_stroke: f32,
) {
    let reach = radius + f64::from(half_stroke);
    let (columns, rows) = canvas.cover(&Bounds::of_circle(centre, reach));
    let (top, rows, edge) = (rows.start as i32, canvas.in_band(&rows), radius as f32);
    if rows.is_empty() {
        return;
    }
    let (fill, stroke) = (Solid::new(simd, ink.fill), Solid::new(simd, ink.stroke));
    let brush = Brush { fill, stroke, half_stroke, most: (3.0 * edge * edge).min(1.0) };
    if reach < LARGE {
        let first_down = (f64::from(top) + 0.5 - centre.y) as f32;
        for x in columns.step_by(RUN) {
            let across = centres(simd) + (x as f64 - centre.x) as f32;
            let mut from_top = f32x8::splat(simd, (rows.start as i32 - top) as f32);
            // Two short loops let the processor work on more rows at once than one long one does.
            for depth in &mut depths[..rows.len()] {
                let down = from_top + first_down;
                *depth = (f32x8::splat(simd, edge) - (across * across + down * down).sqrt()).to_array();
                from_top += 1.0;
            }
            for (row, depth) in canvas.rows(rows.clone()).zip(&*depths) {
                store(row, x, brush.on(load(simd, row, x), f32x8::load_array_ref(simd, depth)));
            }
        }
        return;
    }
    for y in rows {
        let down = y as f64 + 0.5 - centre.y;
        let half_width = |radius: f64| (radius.max(0.0).powi(2) - down * down).max(0.0).sqrt();
        let (outer, inner) = (half_width(reach + 0.5), half_width(radius - f64::from(half_stroke) - 0.5));
        let row = canvas.row(y);
        for x in cells(centre.x - outer, centre.x + outer, row.len()).step_by(RUN) {
            let left = x as f64 - centre.x;
            if left > -inner && left + (RUN as f64) < inner {
                if ink.fill.is_visible() {
                    store(row, x, fill.on(load(simd, row, x), f32x8::splat(simd, 1.0)));
                }
                continue;
            }
            let depth = if radius < HUGE {
                let across = centres(simd) + left as f32;
                f32x8::splat(simd, edge) - (across * across + (down * down) as f32).sqrt()
            } else {
                let distance = DVec2::new(left, down).length().max(1.0);
                centres(simd) * (-left / distance) as f32 + (radius - distance) as f32
            };
            store(row, x, brush.on(load(simd, row, x), depth));
        }
    }
}
