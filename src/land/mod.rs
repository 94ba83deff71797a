//! Turns a picture into something solid that can be carved and filled, or a map into something solid.
//!
//! Coordinates are world pixels from the land's top left. The look has one cell a world pixel. The mask, which says
//! what is solid, keeps the picture's own resolution if that is finer, so that shrinking a picture loses no thin line.

mod blocks;
mod brush;
mod contour;
mod islands;
mod piece;
mod rings;
mod sky;

pub use brush::{Brush, Change, Stroke};
pub use piece::{Parted, Piece, Room};

use crate::geometry::{Bounds, Edge, Outline};
use crate::limits;
use crate::picture::{Color, Picture, TILE, Tiles, check_size, enlarged, resample};
use crate::tilemap::{Map, Solidity};
use glam::{DVec2, I64Vec2, IVec2};
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// What a land is made from.
pub struct Recipe<'a> {
    pub picture: Option<&'a Picture>,
    /// Decides what is solid, in place of the picture.
    pub mask: Option<&'a Picture>,
    pub sky: Option<Color>,
    pub threshold: f64,
    /// In world pixels.
    pub size: DVec2,
    /// Whether its pixels are blocks, to the eye and to what hits it.
    pub is_crisp: bool,
}

/// A map's edge is traced in squares of 16 cells a side, so that a change to one cell costs little.
const MASK_CELLS_A_TILE: f64 = 4.0;

#[derive(Clone, Debug)]
enum Form {
    Smooth,
    Pixels,
    /// The mask is empty, and only gives the grid in which the edge is traced.
    Map(Box<Map>, Solidity),
}

#[derive(Clone, Debug)]
pub struct Land {
    form: Form,
    /// Only a map's starts elsewhere than at 0, 0.
    bounds: Bounds,
    look: Arc<Tiles<u32>>,
    mask: Tiles<u8>,
    /// The mask's value at the edge of the solid.
    level: f64,
    /// The size of a mask cell in world pixels.
    cell: DVec2,
    /// The smoothed edge in each tile of the mask, traced when something first comes near.
    outlines: Vec<OnceLock<Arc<Traced>>>,
    sky: Option<Color>,
}

#[derive(Debug)]
struct Traced {
    outline: Outline,
    /// The blocks of the tile that the outline may pass through, as `blocks_under` numbers them.
    blocks: u64,
}

impl Land {
    pub fn new(recipe: &Recipe) -> Result<Self, String> {
        let size = recipe.size.round().max(DVec2::ONE);
        // A tile is the least that a sliver of land takes.
        check_size(size.x.max(TILE as f64), size.y.max(TILE as f64))?;
        let (width, height) = (size.x as usize, size.y as usize);
        let cut = |picture| sky::cut_out(picture, recipe.sky);
        let (shape, sky) = recipe.mask.or(recipe.picture).map(cut).unzip();
        let look = match (recipe.picture, recipe.mask, &shape) {
            (Some(picture), Some(_), _) => Some(resized(picture, width, height, recipe.is_crisp)),
            (_, _, shape) => shape.as_ref().map(|shape| resized(shape, width, height, recipe.is_crisp)),
        };
        let mask = shape.as_ref().map_or(Tiles::empty(width, height), |shape| {
            let (columns, rows) = (shape.width.max(width), shape.height.max(height));
            let fine = if columns * rows <= limits::PIXELS as usize { (columns, rows) } else { (width, height) };
            let shape = resized(shape, fine.0, fine.1, recipe.is_crisp);
            Tiles::from_fn(shape.width, shape.height, |x, y| (shape.pixels[y * shape.width + x] >> 24) as u8)
        });
        let look = look.map_or(Tiles::empty(width, height), |look| {
            Tiles::from_fn(width, height, |x, y| look.pixels[y * width + x])
        });
        Ok(Self {
            form: if recipe.is_crisp { Form::Pixels } else { Form::Smooth },
            bounds: Bounds { min: DVec2::ZERO, max: size },
            look: Arc::new(look),
            level: (recipe.threshold * 255.0).clamp(0.5, 254.9),
            cell: size / DVec2::new(mask.width as f64, mask.height as f64),
            outlines: vec![OnceLock::new(); mask.columns() * mask.rows()],
            mask,
            sky: sky.flatten(),
        })
    }

    /// Of those of its tiles that have this solidity.
    pub fn of_map(map: Map, solidity: Solidity) -> Self {
        let (own, cell) = (map.bounds(), map.plan.cell / MASK_CELLS_A_TILE);
        let margin = (map.reach().min(1e4) / map.plan.cell).ceil() * map.plan.cell;
        let bounds = Bounds { min: own.min - margin, max: own.max + margin };
        let [width, height] = (bounds.size() / cell).round().to_array().map(|count| count as usize);
        let (mask, look) = (Tiles::empty(width, height), Arc::new(Tiles::empty(0, 0)));
        let outlines = vec![OnceLock::new(); mask.columns() * mask.rows()];
        Self { form: Form::Map(Box::new(map), solidity), bounds, look, mask, level: 1.0, cell, outlines, sky: None }
    }

    pub fn map(&self) -> Option<&Map> {
        if let Form::Map(map, _) = &self.form { Some(map) } else { None }
    }

    /// Gives the area in which the solid may have changed.
    pub fn set_tile(&mut self, layer: usize, cell: I64Vec2, tile: u32) -> Option<Bounds> {
        let Form::Map(map, _) = &mut self.form else { return None };
        let area = Some(map.set(layer, cell, tile)).filter(|_| map.layers[layer].is_solid)?;
        let [min, max] = self.in_cells(&area).map(|cell| cell.as_dvec2());
        self.forget_edges(&Bounds { min, max }.grown(3.0));
        Some(area)
    }

    pub fn is_crisp(&self) -> bool {
        matches!(self.form, Form::Pixels)
    }

    pub fn look(&self) -> &Arc<Tiles<u32>> {
        &self.look
    }

    /// The colour that was taken for sky, if the picture had no transparency.
    pub fn sky(&self) -> Option<Color> {
        self.sky
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// `Some(true)` if all of it is solid, and `Some(false)` if none is.
    pub fn is_all_solid(&self) -> Option<bool> {
        let solid = |x: usize, y: usize| f64::from(self.mask.get(x as i64, y as i64)) >= self.level;
        let first = solid(0, 0);
        (0..self.mask.height).rev().all(|y| (0..self.mask.width).all(|x| solid(x, y) == first)).then_some(first)
    }

    /// Whether the mask, interpolated between the centres of its cells, reaches the threshold at `point`.
    pub fn contains(&self, point: DVec2) -> bool {
        if self.bounds().distance_squared(point) > 0.0 {
            return false;
        }
        match &self.form {
            Form::Map(map, solidity) => return map.contains(*solidity, point),
            Form::Pixels => {
                return f64::from(self.mask.get((point.x / self.cell.x) as i64, (point.y / self.cell.y) as i64))
                    >= self.level;
            }
            Form::Smooth => {}
        }
        // Shifted by a whole cell, so that truncating is rounding down.
        let at = point / self.cell + 0.5;
        let (x, y) = (at.x as i64, at.y as i64);
        let (right, down) = (at.x - x as f64, at.y - y as f64);
        let row = |y| f64::from(self.mask.get(x - 1, y)) * (1.0 - right) + f64::from(self.mask.get(x, y)) * right;
        row(y - 1) * (1.0 - down) + row(y) * down >= self.level
    }

    /// Visits the pieces of the smoothed edge near `area`.
    #[inline]
    pub fn visit_edges(&self, area: &Bounds, mut visit: impl FnMut(&Edge)) {
        self.visit_outlines(area, |outline| outline.visit(area, &mut visit));
    }

    /// The closest point of the smoothed edge that is nearer than `reach`, and the edge's normal there.
    pub fn nearest(&self, point: DVec2, reach: f64) -> Option<(DVec2, DVec2)> {
        let reach = reach.min(self.bounds().distance_squared(point).sqrt() + self.bounds.size().length());
        let mut ring = reach.min(TILE as f64 / 2.0);
        loop {
            let mut found: Option<(DVec2, DVec2)> = None;
            self.visit_outlines(&Bounds::of_circle(point, ring), |outline| {
                found = outline.nearest(point, found.map_or(ring, |(closest, _)| closest.distance(point))).or(found);
            });
            if found.is_some() || ring >= reach {
                return found;
            }
            ring = reach.min(ring * 2.0);
        }
    }

    /// Whether `area` is all sky, and no edge is near. A quick answer, which may be a wrong no.
    #[inline]
    pub fn is_clear(&self, area: &Bounds) -> bool {
        if area.size().max_element() > TILE as f64 {
            return false;
        }
        let (mut is_near, [min, max]) = (false, self.in_cells(area));
        let at = (min + max) / 2;
        self.visit_outlines(area, |_| is_near = true);
        !is_near
            && if self.map().is_some() {
                !self.contains(area.centre())
            } else {
                f64::from(self.mask.get(at.x.into(), at.y.into())) < self.level
            }
    }

    #[inline]
    fn visit_outlines(&self, area: &Bounds, mut visit: impl FnMut(&Outline)) {
        let cells @ [min, max] = self.in_cells(area);
        // An edge can lie a little outside the tile that owns it.
        let [first, last] = [min - 2, max + 2].map(|cell| cell >> TILE.ilog2());
        for row in first.y.max(0)..(last.y + 1).min(self.mask.rows() as i32) {
            for column in first.x.max(0)..(last.x + 1).min(self.mask.columns() as i32) {
                let (tile, index) = (IVec2::new(column, row), row as usize * self.mask.columns() + column as usize);
                let traced = self.outlines[index].get_or_init(|| self.trace(tile));
                if traced.blocks != 0 && traced.blocks & blocks_under(cells, tile) != 0 {
                    visit(&traced.outline);
                }
            }
        }
    }

    #[cold]
    fn trace(&self, tile: IVec2) -> Arc<Traced> {
        let [column, row] = tile.to_array().map(|at| at as usize);
        let outline = match &self.form {
            Form::Smooth => contour::trace(&self.mask, self.level, self.cell, column, row),
            Form::Pixels => blocks::of_pixels(&self.mask, self.level, self.cell, [column, row]),
            Form::Map(map, solidity) => {
                let [min, max] =
                    [tile, tile + 1].map(|tile| self.bounds.min + tile.as_dvec2() * TILE as f64 * self.cell);
                let (own, margin) = (Bounds { min, max }, self.cell.min_element());
                blocks::of_polygons(&map.outlines(*solidity, &own.grown(2.0 * margin)), &own, margin)
            }
        };
        let blocks = |edge: &Edge| blocks_under(self.in_cells(&Bounds::around([edge.from, edge.to()])), tile);
        Arc::new(Traced { blocks: outline.edges().iter().fold(0, |all, edge| all | blocks(edge)), outline })
    }

    /// The cells of the mask at the least and the greatest corner of `area`.
    #[inline]
    fn in_cells(&self, area: &Bounds) -> [IVec2; 2] {
        // Shifted into the positive numbers, so that truncating is rounding down.
        const SHIFT: i32 = 1 << 29;
        let cell = |at: f64| ((at + f64::from(SHIFT)).clamp(0.0, f64::from(2 * SHIFT))) as i32 - SHIFT;
        [area.min, area.max]
            .map(|corner| IVec2::from_array(((corner - self.bounds.min) / self.cell).to_array().map(cell)))
    }
}

/// A bit for each of a tile's 8 × 8 blocks that has some of the cells, row by row. The outer blocks reach out for ever.
#[inline]
fn blocks_under(cells: [IVec2; 2], tile: IVec2) -> u64 {
    let block = |cell: IVec2| ((cell >> (TILE.ilog2() - 3)) - tile * 8).clamp(IVec2::ZERO, IVec2::splat(7));
    let [min, max] = cells.map(block);
    let across = (0xff << min.x) & (0xff >> (7 - max.x));
    let down = (u64::MAX << (8 * min.y)) & (u64::MAX >> (56 - 8 * max.y));
    (across * 0x0101_0101_0101_0101) & down
}

fn resized(picture: &Picture, width: usize, height: usize, is_crisp: bool) -> Cow<'_, Picture> {
    match (picture.width, picture.height) == (width, height) {
        true => Cow::Borrowed(picture),
        false if is_crisp && width >= picture.width && height >= picture.height => {
            Cow::Owned(enlarged(picture, width, height))
        }
        false => Cow::Owned(resample(picture, width, height)),
    }
}
