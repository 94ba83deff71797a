//! Tilesets: one sheet that is cut up, or a collection of pictures.

use super::node::{Node, beside};
use super::objects::Outline;
use super::{Reader, document};
use crate::geometry::Pose;
use crate::limits;
use crate::picture::Picture;
use crate::spelling::grouped;
use crate::tilemap::{FLIPS, Solidity, Tile};
use glam::DVec2;
use serde_json::{Value as Json, json};
use std::sync::Arc;

/// Of one tile's collision shapes together.
const MOST_CORNERS: usize = 256;
/// How far from its tile a collision shape may lie, in cells.
const FURTHEST_SHAPE: f64 = 16.0;

impl Reader<'_> {
    /// `entry` is in the file `from`. It is the tileset, or names its file.
    pub(super) fn add_tileset(&mut self, entry: Node, from: &str, first: u32) -> Result<(), String> {
        let Some(name) = entry.text("source").map(|source| beside(from, source)) else {
            let name = entry.text("name").unwrap_or_default();
            return self.read_tileset(entry, from, first).map_err(|why| format!("in the tileset '{name}', {why}"));
        };
        let tileset = document(self.library, &name, "tileset")?;
        self.read_tileset(Node(&tileset), &name, first).map_err(|why| format!("in '{name}', {why}"))?;
        self.firsts.insert(name, first);
        Ok(())
    }

    fn read_tileset(&mut self, tileset: Node, from: &str, first: u32) -> Result<(), String> {
        let number = |id: usize| {
            u32::try_from(id + first as usize).ok().filter(|it| it & FLIPS == 0).ok_or("a tile's number is too large")
        };
        let offset = tileset.get("tileoffset").map_or(Ok(DVec2::ZERO), |offset| offset.vector(["x", "y"], 0.0))?;
        let (is_fitted, cell) = (tileset.text("tilerendersize") == Some("grid"), self.cell);
        let keeps_shape = tileset.text("fillmode") == Some("preserve-aspect-fit");
        let tile_of = |picture: Arc<Picture>| {
            let own = DVec2::new(picture.width as f64, picture.height as f64);
            let size = if !is_fitted {
                own
            } else if keeps_shape {
                own * (cell / own).min_element()
            } else {
                cell
            };
            let centring = if is_fitted { (cell - size) * DVec2::new(0.5, -0.5) } else { DVec2::ZERO };
            Tile { picture: Some(picture), size, offset: offset + centring, ..Tile::default() }
        };
        self.anchors.insert(first, anchor(tileset.text("objectalignment").unwrap_or_default()));
        for (id, picture) in self.cut_sheet(tileset, from)?.into_iter().enumerate() {
            self.tiles.insert(number(id)?, tile_of(Arc::new(picture)));
        }
        if tileset.get("tiles").is_some_and(|tiles| !tiles.0.is_array()) {
            return Err("the tiles are in the JSON of Tiled 1.1 or earlier; save it again with a newer Tiled".into());
        }
        for entry in tileset.list("tiles") {
            let id = entry.count("id", 0)?;
            if let Some(picture) = self.picture_of(entry, from)? {
                self.tiles.insert(number(id)?, tile_of(own_part(entry, picture)?));
            }
            // Tiled keeps what was said of a tile that a smaller picture has since lost.
            let Some(tile) = self.tiles.get_mut(&number(id)?) else { continue };
            describe(tile, entry, from, cell).map_err(|why| format!("in tile {id}, {why}"))?;
            let frame =
                |frame: Node| Ok((number(frame.count("tileid", 0)?)?, frame.number("duration", 100.0)?.max(1.0)));
            tile.frames = entry.list("animation").map(frame).collect::<Result<_, String>>()?;
        }
        Ok(())
    }

    fn cut_sheet(&self, tileset: Node, from: &str) -> Result<Vec<Picture>, String> {
        let Some(sheet) = self.picture_of(tileset, from)? else { return Ok(Vec::new()) };
        let size = [tileset.count("tilewidth", 1)?, tileset.count("tileheight", 1)?];
        let (margin, spacing) = (tileset.count_or("margin", 0)?, tileset.count_or("spacing", 0)?);
        let fitting = |length: usize, axis: usize| (length + spacing).saturating_sub(margin) / (size[axis] + spacing);
        let (columns, rows) = (fitting(sheet.width, 0), fitting(sheet.height, 1));
        match tileset.count_or("columns", columns)? {
            _ if self.tiles.len() + columns * rows > limits::TILE_KINDS => {
                Err(format!("the map is past the limit of {} kinds of tile", grouped(limits::TILE_KINDS)))
            }
            // The tiles' numbers would now mean other tiles.
            saved if saved != columns && saved > 0 => Err(format!(
                "the picture has {columns} columns of tiles, and had {saved}; open the map in Tiled and save it"
            )),
            _ => {
                let corner = |id: usize| {
                    [(id % columns, 0), (id / columns, 1)].map(|(at, axis)| margin + at * (size[axis] + spacing))
                };
                Ok((0..columns * rows).map(|id| sheet.part(corner(id), size)).collect())
            }
        }
    }
}

/// A tile of a collection may be only a part of its picture.
fn own_part(entry: Node, picture: Arc<Picture>) -> Result<Arc<Picture>, String> {
    let corner = [entry.count_or("x", 0)?, entry.count_or("y", 0)?];
    let size = [entry.count_or("width", picture.width)?, entry.count_or("height", picture.height)?];
    if size.contains(&0) || corner[0] + size[0] > picture.width || corner[1] + size[1] > picture.height {
        return Err("a tile's rectangle is outside its picture".into());
    }
    Ok(if size == [picture.width, picture.height] { picture } else { Arc::new(picture.part(corner, size)) })
}

fn describe(tile: &mut Tile, entry: Node, from: &str, cell: DVec2) -> Result<(), String> {
    let properties = entry.properties(from)?;
    tile.solidity = match ["solid", "one_way"].map(|name| properties.get(name).and_then(Json::as_bool)) {
        [Some(false), _] => Solidity::Open,
        [_, Some(true)] => Solidity::OneWay,
        _ => Solidity::Solid,
    };
    let scale =
        tile.picture.as_ref().map_or(DVec2::ONE, |it| tile.size / DVec2::new(it.width as f64, it.height as f64));
    for object in entry.get("objectgroup").into_iter().flat_map(|group| group.list("objects")) {
        let pose = Pose::new(object.vector(["x", "y"], 0.0)?, object.number("rotation", 0.0)?.to_radians());
        for corners in Outline::of(object)?.solids(object.vector(["width", "height"], 0.0)?) {
            tile.shapes.push(corners.into_iter().map(|corner| pose.place(corner) * scale).collect());
        }
    }
    let (corners, furthest) = (tile.shapes.concat(), tile.size + FURTHEST_SHAPE * cell);
    if corners.len() > MOST_CORNERS || corners.iter().any(|corner| corner.abs().cmpgt(furthest).any()) {
        return Err(format!(
            "the collision shapes are past the limit of {MOST_CORNERS} corners, within {FURTHEST_SHAPE} cells"
        ));
    }
    let image = entry.text("image").map(|name| beside(from, name));
    tile.about = json!({ "class": entry.class(), "properties": properties, "image": image });
    Ok(())
}

fn anchor(alignment: &str) -> DVec2 {
    let has = |word| alignment.contains(word);
    match alignment {
        "" | "unspecified" => DVec2::Y,
        _ => DVec2::from(
            [["left", "right"], ["top", "bottom"]]
                .map(|[low, high]| 0.5 + 0.5 * (f64::from(has(high)) - f64::from(has(low)))),
        ),
    }
}
