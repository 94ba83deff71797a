//! Lands: large, upright and mostly either empty or opaque.

use super::Canvas;
use super::blend::{RUN, lay, load, mix, mix_pairs, over, scale, store};
use crate::frame::{LandLook, Projection};
use crate::geometry::Bounds;
use crate::picture::{self, TILE, Tile, Tiles};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use glam::DVec2;

/// A pixel at a time, since its rows are not the canvas's.
pub fn draw_turned(canvas: &mut Canvas, LandLook { tiles, corner, tint, is_crisp }: &LandLook, view: &Projection) {
    let size = DVec2::new(tiles.width as f64, tiles.height as f64);
    let (columns, rows) = canvas.cover(&view.around(&Bounds { min: *corner, max: corner + size }));
    for (x, y) in canvas.in_band(&rows).flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let place = view.undo(DVec2::new(x as f64, y as f64) + 0.5) - corner;
        let place = if *is_crisp { place.floor() } else { place - 0.5 };
        let (cell, weights) = (place.floor().as_i64vec2(), (place.fract_gl() * 256.0).as_uvec2());
        let row = |y| picture::mixed(tiles.get(cell.x, y), tiles.get(cell.x.wrapping_add(1), y), weights.x);
        let pixel = picture::mixed(row(cell.y), row(cell.y.wrapping_add(1)), weights.y);
        let pixel = if tint.is_visible() { picture::scaled(tint.pixel(), pixel >> 24) } else { pixel };
        canvas.row(y)[x] = picture::over(pixel, canvas.row(y)[x]);
    }
}

/// `corner` is on the canvas.
#[inline(always)]
pub fn draw<S: Simd>(simd: S, canvas: &mut Canvas, look: &LandLook, corner: DVec2, zoom: f64) {
    let (tiles, tint) = (&*look.tiles, look.tint);
    let size = DVec2::new(tiles.width as f64, tiles.height as f64);
    let (columns, rows) = canvas.cover(&Bounds { min: corner, max: corner + size * zoom });
    if columns.is_empty() {
        return;
    }
    // The first of the two cells that a pixel's centre lies between, and the weight of the second.
    let between = |pixel: usize, axis: usize| {
        let place = ((pixel as f64 + 0.5 - corner[axis]) / zoom - 0.5).clamp(-1.0, size[axis]);
        let place = if look.is_crisp { (place + 0.5).floor() } else { place };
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
