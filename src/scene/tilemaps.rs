//! Tilemaps as objects. The live map is in the object's shape.
//!
//! A body is one-way as a whole, so a map's one-way tiles have a second body: its ledges. No script sees that one, since
//! `whole_of` gives the map for it.

use super::access::whole_if_possible;
use super::{Field, Id, Kind, Object, Props, Scene, Sheet, Value};
use crate::files::text::readable;
use crate::land::Land;
use crate::physics::{Body, Material, Shape};
use crate::picture::Color;
use crate::spelling::suggestion;
use crate::tilemap::{Layer, Map, Solidity, Tile, swatch};
use glam::{DVec2, I64Vec2};
use std::sync::Arc;

/// The fields that a map is made from.
const RECIPE: [Field; 7] =
    [Field::File, Field::Rows, Field::Tiles, Field::Size, Field::Image, Field::Cell, Field::Solid];
const PLAIN_TILE: Color = Color::rgb(0x7d8ba1);

fn recipe(props: &Props) -> Props {
    props.iter().filter(|(field, _)| RECIPE.contains(field)).cloned().collect()
}

/// Whether a list has the layer's name, or that of a group that it is in.
pub fn is_listed(list: &Value, layer: &Layer) -> bool {
    list.items()
        .iter()
        .filter_map(Value::as_text)
        .any(|name| layer.style.names.iter().any(|own| *own == readable(name)))
}

fn check_names(map: &Map, field: Field, list: Option<&Value>) -> Result<(), String> {
    let mut names = list.into_iter().flat_map(Value::items).filter(|name| name.as_text().is_some());
    let Some(name) = names.find(|name| !map.layers.iter().any(|layer| is_listed(name, layer))) else { return Ok(()) };
    let known = map.layers.iter().flat_map(|layer| &layer.style.names).map(String::as_str);
    let advice = suggestion(&name.as_text().map(|name| readable(name)).unwrap_or_default(), known);
    Err(format!("{} names the layer {name}, which the map doesn't have{advice}", field.name()))
}

fn make(props: &Props) -> Result<Map, String> {
    let mut map = match (props.get(Field::File), props.get(Field::Rows).and_then(Value::as_text)) {
        (Some(Value::Map(named)), None) => {
            let typed_only =
                [Field::Tiles, Field::Size, Field::Image, Field::Cell].into_iter().find(|it| props.get(*it).is_some());
            let refusal = |field: Field| format!("{} is for a map of rows; one from a file has its own", field.name());
            typed_only.map_or(Ok(Map::clone(&named.1)), |field| Err(refusal(field)))?
        }
        (None, Some(rows)) => typed(props, &readable(rows))?,
        _ => return Err("Tilemap needs either a file from Tiled, or rows and tiles".into()),
    };
    check_names(&map, Field::Solid, props.get(Field::Solid))?;
    if let Some(list) = props.get(Field::Solid).filter(|list| !list.is_true()) {
        map.layers.iter_mut().for_each(|layer| layer.is_solid = layer.cells.is_some() && is_listed(list, layer));
    }
    Ok(map)
}

fn typed(props: &Props, rows: &str) -> Result<Map, String> {
    let size =
        [Field::Size, Field::Cell].into_iter().find_map(|field| props.get(field)?.pair()).unwrap_or(DVec2::splat(32.0));
    if !(1.0..=1e4).contains(&size.min_element()) || size.max_element() > 1e4 {
        return Err("a tile's size must be from 1 to 10000 pixels".into());
    }
    let cell = props.get(Field::Cell).cloned().unwrap_or(Value::Vec(size));
    let sheet = props.get(Field::Image).map_or(Ok(None), |image| Sheet::new(image, Some(&cell)))?;
    let Some(Value::Table(legend)) = props.get(Field::Tiles) else {
        return Err("a map of rows needs tiles, such as { [\"#\"] = { color = \"peru\" } }".into());
    };
    let tile = |(symbol, keys): &(super::Text, Value)| {
        let is = |field, flag| keys.entry(field) == Some(Value::Bool(flag));
        let picture = match (keys.entry(Field::Frame), &sheet) {
            (Some(frame), Some(sheet)) => sheet.numbered(&frame)?,
            (Some(_), None) => return Err("a tile has a frame, so the map needs an image to take it from".into()),
            (None, _) => swatch(keys.entry(Field::Color).and_then(|it| it.color()).unwrap_or(PLAIN_TILE)),
        };
        let solidity = if is(Field::Solid, false) {
            Solidity::Open
        } else if is(Field::OneWay, true) {
            Solidity::OneWay
        } else {
            Solidity::Solid
        };
        let code = readable(symbol).chars().next().map_or(0, u32::from);
        Ok((code, Tile { picture: Some(picture), size, solidity, ..Tile::default() }))
    };
    Map::typed(rows, size, legend.iter().map(tile).collect::<Result<_, String>>()?)
        .map_err(|why| format!("the map is too large: {why}"))
}

impl Scene {
    pub fn map_of(&self, object: &Object) -> Option<&Map> {
        if let Shape::Land(land) = &self.body(object).shape { land.map() } else { None }
    }

    /// Makes the map afresh if what it is made from has changed. Gives the memory that it takes.
    pub(super) fn rebuild_map(&mut self, slot: u32) -> Result<usize, String> {
        let object = self.in_slot(slot);
        let (recipe, made) =
            (recipe(&object.props), object.contents.as_ref().and_then(|contents| contents.map.clone()));
        let is_current = made.as_ref().is_some_and(|made| made.0 == recipe) && self.map_of(object).is_some();
        let map = if is_current { self.map_of(object).cloned().expect("it was just seen") } else { make(&recipe)? };
        check_names(&map, Field::Hidden, object.props.get(Field::Hidden))?;
        let bytes = map.bytes();
        self.check_room(slot, bytes)?;
        if !is_current {
            self.in_slot_mut(slot).contents.get_or_insert_default().map = Some(Arc::new((recipe, map.clone())));
            self.install_map(slot, map);
        } else if map.plan.tileset.has_one_way && self.ledges_of(slot).is_none() {
            // It was copied from another scene, without them.
            self.install_map(slot, map);
        }
        Ok(bytes)
    }

    fn install_map(&mut self, slot: u32, map: Map) {
        let shape = |map: Map, solidity| Shape::Land(Arc::new(Land::of_map(map, solidity)));
        self.drop_ledges(slot);
        if map.plan.tileset.has_one_way {
            let id = Id { slot: self.free_slot(), serial: self.next_serial() };
            self.objects[id.slot as usize] = Some(Object::new(id, Kind::Tilemap, Props::default()));
            self.physics.insert(
                id.slot,
                Body { serial: id.serial, shape: shape(map.clone(), Solidity::OneWay), ..Body::default() },
            );
            self.surface_slots.insert(id.slot);
            self.ledges.insert(id.slot, slot);
        }
        self.physics.place(slot).shape = shape(map, Solidity::Solid);
        self.match_ledges(slot);
    }

    pub fn ledges_of(&self, map: u32) -> Option<u32> {
        self.ledges.iter().find(|(_, owner)| **owner == map).map(|(ledges, _)| *ledges)
    }

    /// Gives a map's ledges its place, its material, and the names that a ray may ask for.
    pub(super) fn match_ledges(&mut self, map: u32) {
        let Some(slot) = self.ledges_of(map) else { return };
        let (pos, own) = (self.physics.body(map).pos, &self.physics.body(map).material);
        let material = Material { one_way: Some(DVec2::NEG_Y), ..Material::clone(own) };
        if (pos, &material) != (self.physics.body(slot).pos, &*self.physics.body(slot).material) {
            let body = self.physics.place(slot);
            (body.pos, body.material) = (pos, Arc::new(material));
        }
        let names = self.in_slot(map).props.iter().filter(|(field, _)| matches!(field, Field::Name | Field::Tag));
        self.in_slot_mut(slot).props = names.cloned().collect();
    }

    pub(super) fn drop_ledges(&mut self, map: u32) {
        let Some(slot) = self.ledges_of(map) else { return };
        self.objects[slot as usize] = None;
        self.physics.remove(slot);
        self.free_slots.push(slot);
        self.surface_slots.remove(&slot);
        self.ledges.remove(&slot);
    }

    /// The cell, which counts from 0, is in the map.
    pub fn set_tile(&mut self, id: Id, layer: usize, cell: I64Vec2, tile: u32) {
        if self.object(id).and_then(|object| self.map_of(object)).is_some_and(|map| map.get(layer, cell) != tile) {
            [id.slot]
                .into_iter()
                .chain(self.ledges_of(id.slot))
                .for_each(|slot| self.physics.set_tile(slot, layer, cell, tile));
        }
    }

    /// The map as it was made, before any `set`.
    pub(super) fn unplayed_map(&self, slot: u32) -> Option<Map> {
        Some(self.in_slot(slot).contents.as_ref()?.map.as_ref()?.1.clone())
    }

    /// After a save: puts in `new`, with the changes that play had made to `old`.
    pub(super) fn merge_map(&mut self, slot: u32, [old, played]: [&Map; 2], mut new: Map) {
        new.keep_changes(old, played);
        self.install_map(slot, new);
    }

    pub(super) fn map_field(&self, object: &Object, field: Field) -> Value {
        let Some(map) = self.map_of(object) else { return Value::Nil };
        match (field, map.plan.cell) {
            (Field::Size, cell) if cell.x == cell.y => whole_if_possible(cell.x),
            (Field::Size, cell) => Value::Vec(cell),
            (Field::Background, _) => map.plan.background.map_or(Value::Nil, Value::of_color),
            _ => whole_if_possible(map.bounds().size()[usize::from(field == Field::Height)]),
        }
    }
}
