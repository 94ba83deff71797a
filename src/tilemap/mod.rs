//! Maps of tiles, from Tiled or typed as text. Coordinates are pixels from the top left of column 1 and row 1.

mod tile;
pub mod tiled;
mod typed;

pub use tile::{FLIPS, Solidity, Tile, Tileset, flips};

use crate::geometry::{Bounds, polygon};
use crate::limits;
use crate::picture::{self, Color, TILE, Tiles};
use crate::spelling::grouped;
use glam::{DVec2, I64Vec2};
use serde_json::Value as Json;
use std::ops::Range;
use std::sync::Arc;

/// A copy shares all that neither has changed.
#[derive(Clone)]
pub struct Map {
    pub plan: Arc<Plan>,
    /// From the bottom up.
    pub layers: Vec<Layer>,
}

/// What `set` doesn't change.
#[derive(Default)]
pub struct Plan {
    /// The size of a cell.
    pub cell: DVec2,
    /// The first column and row, counted from 0, and how many there are. Only an infinite map starts elsewhere than at 0.
    pub first: I64Vec2,
    pub counts: I64Vec2,
    pub tileset: Arc<Tileset>,
    pub objects: Vec<MapObject>,
    pub properties: Json,
    pub background: Option<Color>,
    /// With the middle of the view here, parallax moves no layer.
    pub parallax_origin: DVec2,
}

#[derive(Clone)]
pub struct Layer {
    pub style: Arc<LayerStyle>,
    /// Each is 0 or a tile's number, with `FLIPS`. A layer of objects or of one picture has none.
    pub cells: Option<Arc<Tiles<u32>>>,
    pub is_solid: bool,
}

#[derive(Clone)]
pub struct LayerStyle {
    pub name: String,
    /// Its own name, and those of the groups that it is in.
    pub names: Vec<String>,
    pub offset: DVec2,
    pub parallax: DVec2,
    /// With its opacity.
    pub tint: Color,
    pub is_visible: bool,
    /// Its tile objects or its picture, and whether they repeat along x and y.
    pub stamps: Vec<Stamp>,
    pub repeats: [bool; 2],
}

/// A tile that is off the grid.
#[derive(Clone)]
pub struct Stamp {
    /// With `FLIPS`.
    pub tile: u32,
    /// Where it lies, relative to `origin` and before it is turned about that.
    pub area: Bounds,
    pub origin: DVec2,
    pub angle: f64,
}

pub struct MapObject {
    /// Its fields that are not measures, such as `name` and `properties`.
    pub about: Json,
    /// Its top left corner, about which it is turned.
    pub corner: DVec2,
    pub size: DVec2,
    pub angle: f64,
    pub points: Option<Vec<DVec2>>,
}

impl Default for LayerStyle {
    fn default() -> Self {
        let (name, names, offset, stamps, repeats) = Default::default();
        Self { name, names, offset, parallax: DVec2::ONE, tint: Color::WHITE, is_visible: true, stamps, repeats }
    }
}

/// The columns and rows of a grid whose cells lie within `reach` of an area that is measured from its corner.
pub fn cells_near(cells: &Tiles<u32>, cell: DVec2, area: &Bounds, reach: f64) -> [Range<usize>; 2] {
    // Casts saturate, so anything left of the grid or above it becomes 0.
    let span = |axis: usize, count: usize| {
        let (low, high) = ((area.min[axis] - reach) / cell[axis], (area.max[axis] + reach) / cell[axis]);
        (low as usize).min(count)..((high + 1.0) as usize).min(count)
    };
    [span(0, cells.width), span(1, cells.height)]
}

fn check_size(counts: I64Vec2, layers: usize) -> Result<(), String> {
    // The least that a layer takes is one block of cells each way.
    let cells = counts.max(I64Vec2::splat(TILE as i64)).as_dvec2().element_product() * layers.max(1) as f64;
    match cells > limits::MAP_CELLS as f64 {
        true => Err(format!(
            "its {} by {} cells are past the limit of {} in all layers",
            counts.x,
            counts.y,
            grouped(limits::MAP_CELLS)
        )),
        false => Ok(()),
    }
}

impl Map {
    /// Of its cells.
    pub fn bounds(&self) -> Bounds {
        let Plan { cell, first, counts, .. } = *self.plan;
        Bounds { min: first.as_dvec2() * cell, max: (first + counts).as_dvec2() * cell }
    }

    /// How far a layer's offset or a large tile may take anything solid from its cell.
    pub fn reach(&self) -> f64 {
        let offsets =
            self.layers.iter().filter(|layer| layer.is_solid).map(|layer| layer.style.offset.abs().max_element());
        offsets.fold(0.0, f64::max) + self.plan.tileset.solid_reach
    }

    pub fn bytes(&self) -> usize {
        self.layers.iter().flat_map(|layer| &layer.cells).map(|cells| cells.bytes_apart_from(None)).sum()
    }

    /// Whether a cell, counted from 0, is in the map.
    pub fn has_cell(&self, cell: I64Vec2) -> bool {
        cell.cmpge(self.plan.first).all() && cell.cmplt(self.plan.first + self.plan.counts).all()
    }

    /// 0 for none.
    pub fn get(&self, layer: usize, cell: I64Vec2) -> u32 {
        let at = cell.wrapping_sub(self.plan.first);
        self.layers[layer].cells.as_ref().map_or(0, |cells| cells.get(at.x, at.y))
    }

    /// The cell is in the map. Gives the area in which what is solid may have changed.
    pub fn set(&mut self, layer: usize, cell: I64Vec2, tile: u32) -> Bounds {
        let at = cell - self.plan.first;
        self.layers[layer]
            .cells
            .iter_mut()
            .for_each(|cells| Arc::make_mut(cells).set(at.x as usize, at.y as usize, tile));
        let min = cell.as_dvec2() * self.plan.cell;
        Bounds { min, max: min + self.plan.cell }.grown(self.reach())
    }

    pub fn has_cells_of(&self, other: &Self) -> bool {
        let is_same = |(own, theirs): (&Layer, &Layer)| {
            own.cells
                .as_ref()
                .zip(theirs.cells.as_ref())
                .is_none_or(|(own, theirs)| own.differences(theirs).next().is_none())
        };
        self.bounds() == other.bounds() && self.layers.iter().zip(&other.layers).all(is_same)
    }

    /// The layer of tiles that has this name, and the same rank among those that do, as one of `other`'s.
    fn counterpart(&self, other: &Self, layer: usize) -> Option<usize> {
        let is_like = |it: &Layer| it.cells.is_some() && it.style.name == other.layers[layer].style.name;
        let rank = other.layers[..layer].iter().filter(|it| is_like(it)).count();
        (0..self.layers.len()).filter(|index| is_like(&self.layers[*index])).nth(rank)
    }

    /// Takes on the changes that turned `before` into `played`, in the cells where this map is still as `before` was.
    pub fn keep_changes(&mut self, before: &Self, played: &Self) {
        if (before.plan.first, before.plan.counts) != (played.plan.first, played.plan.counts) {
            return;
        }
        for (layer, (old, live)) in before.layers.iter().zip(&played.layers).enumerate() {
            let (Some(own), Some(old), Some(live)) = (self.counterpart(before, layer), &old.cells, &live.cells) else {
                continue;
            };
            for (x, y) in live.differences(old) {
                let (cell, tile) = (before.plan.first + I64Vec2::new(x as i64, y as i64), live.get(x as i64, y as i64));
                let is_known = tile == 0 || self.plan.tileset.get(tile).is_some();
                if is_known && self.has_cell(cell) && self.get(own, cell) == before.get(layer, cell) {
                    self.set(own, cell, tile);
                }
            }
        }
    }

    /// Calls `visit` with each solid tile near `area`, its flips, and its cell's top left corner, until that says yes.
    fn any_solid(&self, solidity: Solidity, area: &Bounds, mut visit: impl FnMut(&Tile, u32, DVec2) -> bool) -> bool {
        let Plan { cell, tileset, .. } = &*self.plan;
        for layer in self.layers.iter().filter(|layer| layer.is_solid) {
            let (Some(cells), corner) = (&layer.cells, self.bounds().min + layer.style.offset) else { continue };
            let [columns, rows] = cells_near(cells, *cell, &area.moved(-corner), tileset.solid_reach);
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let number = cells.get(x as i64, y as i64);
                let tile = tileset.get(number).filter(|tile| tile.solidity == solidity);
                if tile.is_some_and(|tile| visit(tile, number, corner + DVec2::new(x as f64, y as f64) * *cell)) {
                    return true;
                }
            }
        }
        false
    }

    /// The outlines of the solid tiles near `area`, each clockwise on screen.
    pub fn outlines(&self, solidity: Solidity, area: &Bounds) -> Vec<Vec<DVec2>> {
        let mut all = Vec::new();
        self.any_solid(solidity, area, |tile, number, corner| {
            all.extend(tile.outlines(number, corner, self.plan.cell));
            false
        });
        all
    }

    pub fn contains(&self, solidity: Solidity, point: DVec2) -> bool {
        self.any_solid(solidity, &Bounds::of_circle(point, 0.0), |tile, number, corner| match tile.shapes.is_empty() {
            true => point.cmpge(corner).all() && point.cmplt(corner + self.plan.cell).all(),
            false => tile.outlines(number, corner, self.plan.cell).iter().any(|it| polygon::encloses(it, point)),
        })
    }
}

impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Map({})", self.plan.counts)
    }
}

/// A picture of one colour.
pub fn swatch(color: Color) -> Arc<picture::Picture> {
    Arc::new(picture::Picture::new(1, 1, vec![color.pixel()]))
}
