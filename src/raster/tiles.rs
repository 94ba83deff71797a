//! Pictures that lie edge to edge: a map's tiles, and the patches of a canvas.
//!
//! A pixel belongs to the one picture that has its centre, and is sampled from that picture alone. So no seam shows at any
//! zoom or angle.

use super::{Canvas, Pen};
use crate::frame::{Mosaic, Projection, TileGrid};
use crate::geometry::Bounds;
use crate::picture::{Picture, mixed, over, scaled};
use crate::tilemap::{cells_near, flips};
use glam::DVec2;

/// In canvas pixels. It keeps a centre that lies exactly on a border from going either way by rounding.
const BIAS: f64 = 1.0 / 4099.0;
/// A smaller cell is drawn as its tile's mean colour.
const TINY_CELL: f64 = 2.0;

/// Along one axis: the offsets of the two pixels of a picture that a place lies between, and the weight of the second.
#[derive(Clone, Copy)]
pub struct Tap([usize; 2], u32);

struct Patch<'a> {
    picture: &'a Picture,
    /// In the world.
    area: Bounds,
    flips: [bool; 3],
    is_crisp: bool,
    /// Out of 255.
    weight: u32,
}

impl Patch<'_> {
    /// `share` is how far across the area the place lies, along an axis of the world.
    #[inline]
    fn tap(&self, axis: usize, share: f64) -> Tap {
        let Picture { width, height, .. } = *self.picture;
        let (count, stride) = if (axis == 1) == self.flips[2] { (width, 1) } else { (height, width) };
        let place = if self.flips[axis] { 1.0 - share } else { share } * count as f64;
        let place = if self.is_crisp { place.floor() } else { place - 0.5 }.clamp(0.0, (count - 1) as f64);
        let first = place as usize;
        Tap([first, (first + 1).min(count - 1)].map(|cell| cell * stride), ((place - first as f64) * 256.0) as u32)
    }

    #[inline]
    fn lay(&self, Tap(across, right): Tap, Tap(down, lower): Tap, below: &mut u32) {
        let at = |x: usize, y: usize| self.picture.pixels[across[x] + down[y]];
        let row = |y: usize| mixed(at(0, y), at(1, y), right);
        let pixel = if right | lower == 0 { at(0, 0) } else { mixed(row(0), row(1), lower) };
        let pixel = if self.weight < 255 { scaled(pixel, self.weight) } else { pixel };
        *below = if pixel >> 24 == 255 { pixel } else { over(pixel, *below) };
    }
}

fn centre_of(x: usize, y: usize) -> DVec2 {
    DVec2::new(x as f64, y as f64) + (0.5 + BIAS)
}

impl Pen {
    fn draw_patch(&mut self, canvas: &mut Canvas, mut patch: Patch, view: &Projection) {
        let (shown, size) = (view.around(&patch.area), patch.area.size());
        let (columns, rows) = canvas.cover(&shown);
        let rows = canvas.in_band(&rows);
        let is_larger = |picture: &Picture| {
            picture.width.min(picture.height) as f64 > (1.6 * size.max_element() * view.scale).max(1.0)
        };
        while !patch.is_crisp && !rows.is_empty() && is_larger(patch.picture) {
            patch.picture = patch.picture.half();
        }
        let share = |x: usize, y: usize| (view.undo(centre_of(x, y)) - patch.area.min) / size;
        let is_within = |share: f64| (0.0..1.0).contains(&share);
        if view.is_turned() {
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let [across, down] = share(x, y).to_array();
                if is_within(across) && is_within(down) {
                    patch.lay(patch.tap(0, across), patch.tap(1, down), &mut canvas.row(y)[x]);
                }
            }
            return;
        }
        let Some(left) = columns.clone().find(|x| is_within(share(*x, 0).x)).filter(|_| !rows.is_empty()) else {
            return;
        };
        self.taps.clear();
        self.taps.extend(
            (left..columns.end).map(|x| share(x, 0).x).take_while(|it| is_within(*it)).map(|it| patch.tap(0, it)),
        );
        for (y, down) in rows.map(|y| (y, share(0, y).y)).filter(|(_, down)| is_within(*down)) {
            let down = patch.tap(1, down);
            canvas.row(y)[left..]
                .iter_mut()
                .zip(&self.taps)
                .for_each(|(below, across)| patch.lay(*across, down, below));
        }
    }

    pub(super) fn draw_grid(&mut self, canvas: &mut Canvas, grid: &TileGrid, view: &Projection) {
        let TileGrid { cells, tileset, corner, cell, time, is_crisp } = grid;
        if cell.max_element() * view.scale < TINY_CELL {
            return draw_tiny_cells(canvas, grid, view);
        }
        let seen = view.inverse().around(&canvas.band_bounds()).moved(-*corner);
        let [columns, rows] = cells_near(cells, *cell, &seen, tileset.drawn_reach);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let number = cells.get(x as i64, y as i64);
            let Some((tile, picture)) = tileset.shown(number, *time).and_then(|it| Some((it, it.picture.as_deref()?)))
            else {
                continue;
            };
            let area = tile.area(number, *corner + DVec2::new(x as f64, y as f64) * *cell, *cell);
            let is_crisp = *is_crisp || picture.pixels.len() == 1;
            self.draw_patch(canvas, Patch { picture, area, flips: flips(number), is_crisp, weight: 255 }, view);
        }
    }

    pub(super) fn draw_mosaic(&mut self, canvas: &mut Canvas, mosaic: &Mosaic, view: &Projection) {
        for (min, picture, weight) in &mosaic.patches {
            let area = Bounds { min: *min, max: *min + DVec2::new(picture.width as f64, picture.height as f64) };
            self.draw_patch(
                canvas,
                Patch { picture, area, flips: [false; 3], is_crisp: mosaic.is_crisp, weight: *weight },
                view,
            );
        }
    }
}

/// It goes by pixels, since there are more cells than those.
fn draw_tiny_cells(canvas: &mut Canvas, grid: &TileGrid, view: &Projection) {
    let size = DVec2::new(grid.cells.width as f64, grid.cells.height as f64) * grid.cell;
    let (columns, rows) = canvas.cover(&view.around(&Bounds { min: grid.corner, max: grid.corner + size }));
    let mut last = (0, 0);
    for (x, y) in canvas.in_band(&rows).flat_map(|y| columns.clone().map(move |x| (x, y))) {
        let cell = ((view.undo(centre_of(x, y)) - grid.corner) / grid.cell).floor().as_i64vec2();
        let number = grid.cells.get(cell.x, cell.y);
        if number != last.0 {
            let picture = grid.tileset.shown(number, grid.time).and_then(|tile| tile.picture.as_deref());
            let least = std::iter::successors(picture, |it| (it.pixels.len() > 1).then(|| it.half())).last();
            last = (number, least.map_or(0, |least| least.pixels[0]));
        }
        canvas.row(y)[x] = over(last.1, canvas.row(y)[x]);
    }
}
