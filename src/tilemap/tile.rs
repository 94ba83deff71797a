//! One kind of tile: how it looks, and what of it is solid.

use crate::geometry::{Bounds, polygon};
use crate::picture::Picture;
use glam::DVec2;
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::sync::Arc;

/// The high bits of a tile's number, as Tiled has them. The lowest is for hexagonal maps, and means nothing here.
pub const FLIPS: u32 = 0xf000_0000;

/// Whether a tile is mirrored along x, along y, and about its diagonal. The last is done first.
pub fn flips(number: u32) -> [bool; 3] {
    [31, 30, 29].map(|bit| number >> bit & 1 == 1)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Solidity {
    Open,
    #[default]
    Solid,
    /// Only from above.
    OneWay,
}

#[derive(Debug, Default)]
pub struct Tile {
    pub picture: Option<Arc<Picture>>,
    /// As it is drawn. Its bottom left corner is at that of its cell, moved by `offset`.
    pub size: DVec2,
    pub offset: DVec2,
    /// The number of each tile that it shows in turn, and for how many milliseconds.
    pub frames: Vec<(u32, f64)>,
    /// From its top left corner. With none, its cell is solid.
    pub shapes: Vec<Vec<DVec2>>,
    pub solidity: Solidity,
    /// Its `class` and `properties`, and its `image` if that is a file of its own.
    pub about: Json,
}

impl Tile {
    /// Where it is drawn, in a cell whose top left is at `corner`.
    pub fn area(&self, number: u32, corner: DVec2, cell: DVec2) -> Bounds {
        let size = if flips(number)[2] { DVec2::new(self.size.y, self.size.x) } else { self.size };
        let min = corner + self.offset + DVec2::Y * (cell.y - size.y);
        Bounds { min, max: min + size }
    }

    /// Each is clockwise on screen.
    pub fn outlines(&self, number: u32, corner: DVec2, cell: DVec2) -> Vec<Vec<DVec2>> {
        if self.shapes.is_empty() {
            return vec![Bounds { min: corner, max: corner + cell }.corners().to_vec()];
        }
        let (area, [across, down, diagonal]) = (self.area(number, corner, cell), flips(number));
        let place = |point: &DVec2| {
            let point = if diagonal { DVec2::new(point.y, point.x) } else { *point };
            DVec2::select([across, down].into(), area.max - point, area.min + point)
        };
        let outline = |shape: &Vec<DVec2>| {
            let mut outline: Vec<_> = shape.iter().map(place).collect();
            (polygon::signed_area(&outline) < 0.0).then(|| outline.reverse());
            outline
        };
        self.shapes.iter().map(outline).collect()
    }
}

/// All the tiles of a map, by number.
#[derive(Debug, Default)]
pub struct Tileset {
    tiles: BTreeMap<u32, Tile>,
    /// How far any tile is drawn beyond its cell, and how far any is solid.
    pub drawn_reach: f64,
    pub solid_reach: f64,
    pub has_one_way: bool,
}

impl Tileset {
    /// `is_used` tells the tiles that can be in a cell from those that are only a layer's picture.
    pub fn new(tiles: BTreeMap<u32, Tile>, cell: DVec2, is_used: impl Fn(u32) -> bool) -> Self {
        let beyond = |area: Bounds| (-area.min).max(area.max - cell).max_element();
        let mut set = Self::default();
        for (_, tile) in tiles.iter().filter(|(number, _)| is_used(**number)) {
            for number in (0..8).map(|flips| flips << 29) {
                set.drawn_reach = set.drawn_reach.max(beyond(tile.area(number, DVec2::ZERO, cell)));
                let corners = tile.outlines(number, DVec2::ZERO, cell).into_iter().flatten();
                set.solid_reach = set.solid_reach.max(beyond(Bounds::around(corners)));
            }
            set.has_one_way |= tile.solidity == Solidity::OneWay;
        }
        Self { tiles, ..set }
    }

    /// The number may have flips.
    #[inline]
    pub fn get(&self, number: u32) -> Option<&Tile> {
        if number == 0 { None } else { self.tiles.get(&(number & !FLIPS)) }
    }

    /// The tile that shows in its place after this many milliseconds.
    pub fn shown(&self, number: u32, time: f64) -> Option<&Tile> {
        let tile = self.get(number)?;
        if tile.frames.is_empty() {
            return Some(tile);
        }
        let mut left = time % tile.frames.iter().map(|(_, duration)| duration).sum::<f64>();
        let frame = tile.frames.iter().find(|(_, duration)| {
            left -= duration;
            left < 0.0
        });
        self.get(frame.unwrap_or(&tile.frames[0]).0)
    }
}
