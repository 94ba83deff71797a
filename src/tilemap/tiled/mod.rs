//! Reads Tiled's maps. XML is first put in the shape of Tiled's JSON, so that one reader serves both.

mod cells;
mod node;
mod objects;
mod tilesets;
mod xml;

use super::{FLIPS, Layer, LayerStyle, Map, MapObject, Plan, Stamp, Tile, Tileset, check_size};
use crate::geometry::Bounds;
use crate::limits;
use crate::picture::{Color, Picture, Tiles};
use crate::spelling::grouped;
use cells::Chunk;
use glam::{DVec2, I64Vec2};
use node::{Node, beside};
use serde_json::Value as Json;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

/// Where a map's files come from. A name is relative to the scene's assets.
pub trait Library {
    fn text(&self, name: &str) -> Result<String, String>;
    fn picture(&self, name: &str) -> Result<Arc<Picture>, String>;
}

struct Reader<'a> {
    library: &'a dyn Library,
    /// The map's name, and the size of its cells.
    name: &'a str,
    cell: DVec2,
    tiles: BTreeMap<u32, Tile>,
    /// The numbers of the tiles that stand for a layer's picture.
    backdrops: BTreeSet<u32>,
    /// The first number of each tileset that has a file, by that file's name.
    firsts: BTreeMap<String, u32>,
    /// For each tileset, by its first number: the share of an object's size that lies left of and above its origin.
    anchors: BTreeMap<u32, DVec2>,
    templates: BTreeMap<String, Rc<Json>>,
    layers: Vec<(LayerStyle, Option<Vec<Chunk>>, bool)>,
    /// How many cells the layers so far have.
    cell_count: u64,
    objects: Vec<MapObject>,
}

/// Reads a file of Tiled's as JSON. An error in its syntax has the line.
fn parse(text: &str) -> Result<Json, String> {
    match text.trim_start().chars().next() {
        Some('<') => xml::to_json(text.trim_start()),
        Some('{') => serde_json::from_str(text).map_err(|error| format!("its JSON is damaged: {error}")),
        Some(_) => Err("it is neither Tiled's XML nor its JSON".into()),
        None => Err("it is empty".into()),
    }
}

/// Whether the text is a map, a tileset or a template.
pub fn is_document(text: &str) -> bool {
    parse(text).is_ok_and(|json| Node(&json).get("tilewidth").is_some() || Node(&json).text("type") == Some("template"))
}

fn document(library: &dyn Library, name: &str, root: &str) -> Result<Json, String> {
    let json = parse(&library.text(name)?);
    let check = |json: Json| match Node(&json).text("type") {
        Some(other) if other != root => Err(format!("it is a {other}, and not a {root}")),
        _ => Ok(json),
    };
    json.and_then(check).map_err(|why| format!("can't load '{name}': {why}"))
}

pub fn read(library: &dyn Library, name: &str) -> Result<Map, String> {
    let json = document(library, name, "map")?;
    read_map(library, name, Node(&json)).map_err(|why| format!("can't load '{name}': {why}"))
}

fn read_map(library: &dyn Library, name: &str, map: Node) -> Result<Map, String> {
    match map.text("orientation") {
        Some("orthogonal") => {}
        Some(other) => return Err(format!("its orientation is {other}, and Carom reads only orthogonal maps")),
        None => return Err("it has no orientation, so it is no map of Tiled's".into()),
    }
    let cell = DVec2::new(map.count("tilewidth", 1)? as f64, map.count("tileheight", 1)? as f64);
    let (tiles, backdrops, firsts, anchors, templates, layers, objects) = Default::default();
    let mut reader =
        Reader { library, name, cell, tiles, backdrops, firsts, anchors, templates, layers, cell_count: 0, objects };
    for tileset in map.list("tilesets") {
        reader.add_tileset(tileset, name, tileset.count("firstgid", 1)? as u32)?;
    }
    map.list("layers").try_for_each(|layer| reader.add_layer(layer, &LayerStyle::default()))?;

    let chunks = || reader.layers.iter().flat_map(|(_, chunks, _)| chunks.iter().flatten());
    let (first, end) = match map.flag("infinite")? == Some(true) {
        true => chunks()
            .map(|it| (it.corner, it.corner + it.size))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or_default(),
        false => (I64Vec2::ZERO, I64Vec2::new(map.count("width", 0)? as i64, map.count("height", 0)? as i64)),
    };
    check_size(end - first, reader.layers.iter().filter(|(_, chunks, _)| chunks.is_some()).count())?;
    let tileset = Tileset::new(reader.tiles, cell, |number| !reader.backdrops.contains(&number));
    let layer = |(style, chunks, is_solid): (LayerStyle, Option<Vec<Chunk>>, bool)| {
        let cells = chunks.map(|chunks| grid(&chunks, first, end, &tileset)).transpose();
        let cells = cells.map_err(|why| format!("in the layer '{}', {why}", style.name))?;
        Ok(Layer { style: Arc::new(style), cells: cells.map(Arc::new), is_solid })
    };
    let layers = reader.layers.into_iter().map(layer).collect::<Result<_, String>>()?;
    let plan = Plan {
        cell,
        first,
        counts: end - first,
        tileset: Arc::new(tileset),
        objects: reader.objects,
        properties: map.properties(name)?.into(),
        background: map.color("backgroundcolor")?,
        parallax_origin: map.vector(["parallaxoriginx", "parallaxoriginy"], 0.0)?,
    };
    Ok(Map { plan: Arc::new(plan), layers })
}

fn grid(chunks: &[Chunk], first: I64Vec2, end: I64Vec2, tileset: &Tileset) -> Result<Tiles<u32>, String> {
    let mut cells = Tiles::empty((end.x - first.x) as usize, (end.y - first.y) as usize);
    for chunk in chunks {
        for (&number, index) in chunk.numbers.iter().zip(0..).filter(|(number, _)| **number & !FLIPS != 0) {
            let cell = chunk.corner + I64Vec2::new(index % chunk.size.x, index / chunk.size.x);
            let place = || format!("column {}, row {}", cell.x + 1, cell.y + 1);
            if cell.cmplt(first).any() || cell.cmpge(end).any() {
                return Err(format!("{} is outside the map", place()));
            } else if tileset.get(number).is_none() {
                return Err(format!("{} has tile {}, which is in no tileset", place(), number & !FLIPS));
            }
            cells.set((cell.x - first.x) as usize, (cell.y - first.y) as usize, number);
        }
    }
    Ok(cells)
}

impl Reader<'_> {
    /// `group` is the style of the group that it is in, which its own adds to.
    fn add_layer(&mut self, layer: Node, group: &LayerStyle) -> Result<(), String> {
        let name = layer.text("name").unwrap_or_default();
        if self.layers.len() >= limits::MAP_LAYERS {
            return Err(format!("it is past the limit of {} layers", grouped(limits::MAP_LAYERS)));
        }
        let style = || {
            let tint = layer.color("tintcolor")?.unwrap_or(Color::WHITE).faded(layer.number("opacity", 1.0)?);
            Ok(LayerStyle {
                name: name.to_owned(),
                names: group.names.iter().cloned().chain([name.to_owned()]).collect(),
                offset: group.offset + layer.vector(["offsetx", "offsety"], 0.0)?,
                parallax: group.parallax * layer.vector(["parallaxx", "parallaxy"], 1.0)?,
                tint: group.tint.times(tint),
                is_visible: group.is_visible && layer.flag("visible")? != Some(false),
                ..LayerStyle::default()
            })
        };
        let added = style().and_then(|style| match layer.text("type") {
            Some("group") => layer.list("layers").try_for_each(|inner| self.add_layer(inner, &style)),
            _ => self.add_leaf(layer, style),
        });
        added.map_err(|why| format!("in the layer '{name}', {why}"))
    }

    fn add_leaf(&mut self, layer: Node, mut style: LayerStyle) -> Result<(), String> {
        let mut chunks = None;
        match (layer.text("type").unwrap_or_default(), layer.text("mode")) {
            (_, Some(mode)) if mode != "normal" => {
                return Err(format!("the blend mode is {mode}, and Carom has only normal"));
            }
            ("tilelayer", _) => chunks = Some(cells::chunks(layer, &mut self.cell_count)?),
            ("objectgroup", _) => self.add_objects(layer, &mut style)?,
            ("imagelayer", _) => self.add_backdrop(layer, &mut style)?,
            (other, _) => return Err(format!("the type is '{other}', which Carom doesn't know")),
        }
        // What parallax moves is scenery.
        let is_wanted = layer.properties(self.name)?.get("solid").and_then(Json::as_bool);
        let is_solid = chunks.is_some() && is_wanted.unwrap_or(style.parallax == DVec2::ONE);
        self.layers.push((style, chunks, is_solid));
        Ok(())
    }

    fn add_backdrop(&mut self, layer: Node, style: &mut LayerStyle) -> Result<(), String> {
        let Some(picture) = self.picture_of(layer, self.name)? else { return Ok(()) };
        let (size, tile) =
            (DVec2::new(picture.width as f64, picture.height as f64), !FLIPS - self.backdrops.len() as u32);
        self.backdrops.insert(tile);
        self.tiles.insert(tile, Tile { picture: Some(picture), size, ..Tile::default() });
        let (area, origin) = (Bounds { min: DVec2::ZERO, max: size }, layer.vector(["x", "y"], 0.0)?);
        style.stamps.push(Stamp { tile, area, origin, angle: 0.0 });
        style.repeats = [layer.flag("repeatx")?, layer.flag("repeaty")?].map(|flag| flag == Some(true));
        Ok(())
    }

    /// That of a tileset, a tile or a layer in the file `from`, without its transparent colour.
    fn picture_of(&self, owner: Node, from: &str) -> Result<Option<Arc<Picture>>, String> {
        let Some(name) = owner.text("image").filter(|name| !name.is_empty()) else {
            let is_embedded = owner.get("embedded").is_some();
            return if is_embedded {
                Err("a picture is embedded in the file; save it as a file of its own".into())
            } else {
                Ok(None)
            };
        };
        let picture = self.library.picture(&beside(from, name))?;
        let Some(clear) = owner.color("transparentcolor")? else { return Ok(Some(picture)) };
        let pixels = picture.pixels.iter().map(|pixel| if *pixel == clear.pixel() { 0 } else { *pixel });
        Ok(Some(Arc::new(Picture::new(picture.width, picture.height, pixels.collect()))))
    }
}

#[cfg(test)]
mod tests;
