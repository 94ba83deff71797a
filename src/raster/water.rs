//! Water as one surface: the drops are spread over a grid, and what is crowded enough is filled.

use super::blend::{RUN, Solid, centres, clamp, load, store};
use super::{Canvas, Pen};
use crate::frame::{Pool, Projection};
use crate::picture::Color;
use crate::simd::larger;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8};

/// A drop spreads over this many of the grid's steps each way, so that one row of it fits in a run.
const RADIUS: f32 = 3.75;
const STEPS_A_SPACING: f64 = 2.0;
/// The crowding at the surface. It is 1 within, and a lone drop reaches 0.36.
const SURFACE: f32 = 0.3;
/// How fast the crowding rises there, in a step.
const RISE: f32 = 0.24;

/// The crowding, and the same weighed by how white each drop is.
#[derive(Default)]
pub struct Splats {
    grids: [Vec<f32>; 2],
    /// Of each grid, the rows above and below the pixel, stretched to the canvas's width.
    lines: [[Vec<f32>; 2]; 2],
}

impl Pen {
    pub(super) fn draw_pool(&mut self, level: Level, canvas: &mut Canvas, pool: &Pool, view: &Projection) {
        dispatch!(level, simd => self.splat_and_fill(simd, canvas, pool, view));
    }

    /// The grid starts at the canvas's corner, so no pixel depends on the band.
    #[inline(always)]
    fn splat_and_fill<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, pool: &Pool, view: &Projection) {
        let (band, wanted) = (canvas.in_band(&(0..canvas.height)), pool.spacing * view.scale / STEPS_A_SPACING);
        let step = wanted.max(1.0);
        // The grid has a run's room round it.
        let (top, stride) =
            ((band.start as f64 / step) as i64 - RUN as i64, (canvas.width as f64 / step) as usize + 2 * RUN + 2);
        let rows = (band.len() as f64 / step) as usize + 2 * RUN + 3;
        let Splats { grids, lines } = &mut self.splats;
        for grid in grids.iter_mut() {
            grid.clear();
            grid.resize(stride * rows, 0.0);
        }
        // For each row, the first and the last place that has anything.
        let mut spans = vec![(usize::MAX, 0); rows];
        // The integral of (1 - r² / R²)³ is π R² / 4.
        let area = (STEPS_A_SPACING * wanted / step).powi(2) as f32;
        let (peak, zero) = (area * 4.0 / (std::f32::consts::PI * RADIUS * RADIUS), f32x8::splat(simd, 0.0));
        for (drop, foam) in pool.drops.iter().zip(&pool.foam) {
            let at = view.apply(pool.origin + drop.as_dvec2()) / step;
            let corner = at.floor() - 3.0;
            let (x, y) = (corner.x + RUN as f64, corner.y - top as f64);
            if !(x >= 0.0 && y >= 0.0 && x <= (stride - RUN) as f64 && y <= (rows - RUN) as f64) {
                continue;
            }
            let (x, y, offset) = (x as usize, y as usize, (at - corner).as_vec2());
            let across = (centres(simd) - (0.5 + offset.x)) * (1.0 / RADIUS);
            let room = f32x8::splat(simd, 1.0) - across * across;
            for row in 0..RUN {
                let down = (row as f32 - offset.y) * (1.0 / RADIUS);
                let left = larger(room - down * down, zero);
                let (weight, start) = (left * left * left * peak, (y + row) * stride + x);
                for (grid, share) in grids.iter_mut().zip([1.0, f32::from(*foam) * (1.0 / 255.0)]) {
                    let run = &mut grid[start..start + RUN];
                    (f32x8::from_slice(simd, run) + weight * share).store_slice(run);
                }
                spans[y + row] = (spans[y + row].0.min(x), spans[y + row].1.max(x + RUN));
            }
        }

        let place = |pixel: usize| (pixel as f64 + 0.5) / step;
        let taps: Vec<_> = (0..canvas.width).map(|x| (place(x) as usize + RUN, place(x).fract() as f32)).collect();
        let shine = pool.color.toward(Color::WHITE.faded(f64::from(pool.color.alpha()) / 255.0), 0.75);
        let (body, shine, mut stretched) = (Solid::new(simd, pool.color), Solid::new(simd, shine), usize::MAX);
        lines.iter_mut().flatten().for_each(|line| line.resize(canvas.width + RUN, 0.0));
        for y in band {
            let (row, down) = ((place(y) as i64 - top) as usize, place(y).fract() as f32);
            let (first, last) = (spans[row].0.min(spans[row + 1].0), spans[row].1.max(spans[row + 1].1));
            let columns = taps.partition_point(|tap| tap.0 + 1 < first)..taps.partition_point(|tap| tap.0 < last);
            let columns = columns.start..(columns.start + columns.len().next_multiple_of(RUN)).min(canvas.width);
            if std::mem::replace(&mut stretched, row) != row {
                for (grid, lines) in grids.iter().zip(lines.iter_mut()) {
                    for (line, values) in lines.iter_mut().zip(grid[row * stride..].chunks(stride)) {
                        for (value, (at, share)) in line[columns.clone()].iter_mut().zip(&taps[columns.clone()]) {
                            *value = values[*at] + (values[at + 1] - values[*at]) * share;
                        }
                    }
                }
            }
            let pixels = canvas.row(y);
            for x in columns.step_by(RUN) {
                let (crowding, foam) = (between(simd, &lines[0], x, down), between(simd, &lines[1], x, down));
                let depth = crowding - SURFACE;
                let cover = clamp(depth * (step as f32 / RISE) + 0.5, 1.0);
                let rim = clamp(depth * -2.6 + 0.9, 0.7);
                let wet = body.on(load(simd, pixels, x), cover);
                store(pixels, x, shine.on(wet, clamp(rim + foam, 1.0) * cover));
            }
        }
    }
}

#[inline(always)]
fn between<S: Simd>(simd: S, [upper, lower]: &[Vec<f32>; 2], x: usize, down: f32) -> f32x8<S> {
    let upper = f32x8::from_slice(simd, &upper[x..x + RUN]);
    upper + (f32x8::from_slice(simd, &lower[x..x + RUN]) - upper) * down
}
