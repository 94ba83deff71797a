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
    let taps: Vec<_> = (columns.start..columns.end + RUN).map(|x| between(x, 0)).collect();
    let first = taps[0].0;
    let length = ((taps[taps.len() - 1].0 - first) as usize + 2 + RUN).next_multiple_of(RUN);
    let (mut line, mut next_line) = (vec![0; length], vec![0; length]);
    for y in rows {
        let (top, down) = between(y, 1);
        let mut has_any = read_line(tiles, first, top, &mut line);
        if down > 0 {
            has_any |= read_line(tiles, first, top + 1, &mut next_line);
            for x in (0..length).step_by(RUN) {
                let mixed = mix(load(simd, &line, x), load(simd, &next_line, x), u32x8::splat(simd, down));
                store(&mut line, x, mixed);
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
        for x in (0..row.len()).step_by(RUN) {
            let mut pixels = load(simd, &line, (taps[x].0 - first) as usize);
            if !is_aligned {
                let (mut pairs, mut weights) = ([[0; 2]; RUN], [0; RUN]);
                for (lane, (cell, weight)) in taps[x..x + RUN].iter().enumerate() {
                    let pair = &line[(cell - first) as usize..][..2];
                    (pairs[lane], weights[lane]) = ([pair[0], pair[1]], *weight);
                }
                pixels = mix_pairs(simd, &pairs, u32x8::load_array(simd, weights));
            }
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
