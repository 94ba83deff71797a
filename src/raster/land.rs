//! Lands: large, upright and mostly either empty or opaque.

use super::Canvas;
use super::blend::{RUN, lay, load, mix, mix_pairs, over, scale, store};
use crate::geometry::Bounds;
use crate::picture::{Color, TILE, Tile, Tiles};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::DVec2;

/// A visible `tint` replaces the land's colours and keeps its shape.
#[inline(always)]
pub fn draw<S: Simd>(simd: S, canvas: &mut Canvas, tiles: &Tiles<u32>, corner: DVec2, zoom: f64, tint: Color) {
    let size = DVec2::new(tiles.width as f64, tiles.height as f64);
    let (columns, rows) = canvas.cover(&Bounds { min: corner, max: corner + size * zoom });
    if columns.is_empty() {
        return;
    }
    // The first of the two cells that a pixel's centre lies between, and the weight of the second.
    let between = |pixel: usize, axis: usize| {
        let place = ((pixel as f64 + 0.5 - corner[axis]) / zoom - 0.5).clamp(-1.0, size[axis]);
        (place.floor() as i64, ((place - place.floor()) * 256.0) as u32)
    };
    let is_aligned = zoom == 1.0 && corner == corner.round();
    let first = between(columns.start, 0).0;
    // For each run: where in a line its pixels' pairs start, and their weights.
    let taps: Vec<([u32; RUN], [u32; RUN])> = (columns.clone().step_by(RUN))
        .map(|x| std::array::from_fn(|lane| between(x + lane, 0)))
        .map(|run| (run.map(|(cell, _)| (cell - first) as u32), run.map(|(_, weight)| weight)))
        .collect();
    let length = (taps[taps.len() - 1].0[RUN - 1] as usize + 2 + RUN).next_multiple_of(RUN);
    let (mut line, mut next_line) = (vec![0; length], vec![0; length]);
    for y in canvas.in_band(&rows) {
        let (top, down) = between(y, 1);
        let mut has_any = read_line(tiles, first, top, &mut line);
        if down > 0 {
            has_any |= read_line(tiles, first, top + 1, &mut next_line);
            for (run, below) in line.as_chunks_mut::<RUN>().0.iter_mut().zip(next_line.as_chunks::<RUN>().0) {
                let (upper, lower) = (u32x8::load_array_ref(simd, run), u32x8::load_array_ref(simd, below));
                *run = mix(upper, lower, u32x8::splat(simd, down)).to_array();
            }
        }
        if !has_any {
            continue;
        }
        let row = &mut canvas.row(y)[columns.clone()];
        if is_aligned && !tint.is_visible() {
            lay(simd, &line, row);
            continue;
        }
        for (x, (cells, weights)) in (0..).step_by(RUN).zip(&taps) {
            let mut pairs = [[0; 2]; RUN];
            for (pair, &cell) in pairs.iter_mut().zip(cells) {
                pair.copy_from_slice(&line[cell as usize..cell as usize + 2]);
            }
            let mut pixels = mix_pairs(simd, &pairs, u32x8::load_array_ref(simd, weights));
            if tint.is_visible() {
                pixels = scale(u32x8::splat(simd, tint.pixel()), (pixels >> 24) + (pixels >> 31));
            }
            store(row, x, over(pixels, load(simd, row, x)));
        }
    }
}

/// Copies row `y` from column `first` on, with zeros outside the land. Says whether there may be anything in it.
fn read_line(tiles: &Tiles<u32>, first: i64, y: i64, line: &mut [u32]) -> bool {
    line.fill(0);
    let (mut x, end) = (first.max(0) as usize, ((first + line.len() as i64).max(0) as usize).min(tiles.width));
    let (y, mut has_any) = (y as usize, false);
    while x < end && y < tiles.height {
        let count = (TILE - x % TILE).min(end - x);
        let part = &mut line[(x as i64 - first) as usize..][..count];
        let tile = tiles.tile(x / TILE, y / TILE);
        match tile {
            Tile::Uniform(pixel) => part.fill(*pixel),
            Tile::Detailed(pixels) => part.copy_from_slice(&pixels[y % TILE * TILE + x % TILE..][..count]),
        }
        has_any |= !matches!(tile, Tile::Uniform(0));
        x += count;
    }
    has_any
}
