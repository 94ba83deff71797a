//! The methods of a `Tilemap`, and its lists of objects and properties.

use super::Owner::Objects;
use super::{Args, api};
use crate::files::text::readable;
use crate::geometry::Pose;
use crate::scene::field::Type;
use crate::scene::kinds::TILEMAP;
use crate::scene::{Dimension, Field, Id, Value as Typed};
use crate::script::host::{Answer, Call};
use crate::script::raw::handle::Handle;
use crate::spelling::suggestion;
use crate::tilemap::{FLIPS, Map, MapObject};
use glam::{DVec2, I64Vec2};
use mlua::{Lua, MultiValue, Table, Value};

api! {
    Objects(TILEMAP), "get" ("column: integer, row: integer, layer?: string|integer") -> "string|integer|nil, table?",
        "The tile's character, or Tiled's number for it and a table of its `class` and `properties`. By default it is the topmost.",
        Many(get);
    Objects(TILEMAP), "set" ("column: integer, row: integer, tile: string|integer|nil, layer?: string|integer"),
        "Changes a cell, in the topmost layer that has a tile there or else the first that is solid.", Nothing(set);
    Objects(TILEMAP), "cell_at" ("point: Point") -> "integer, integer", "The column and the row at a point, in the map or not.",
        Many(cell_at);
}

/// Whether it is typed, and its place. No Lua code runs while `read` does.
fn with_map<T>(call: Call, id: Option<Id>, read: impl FnOnce(&Map, bool, DVec2) -> Answer<T>) -> Answer<Option<T>> {
    let scene = call.scene();
    let found = id.and_then(|id| scene.object(id)).and_then(|object| Some((scene.map_of(object)?, object)));
    found.map(|(map, it)| read(map, it.props.get(Field::Rows).is_some(), scene.body(it).pos)).transpose()
}

/// Counted from 0.
fn cell(args: &mut Args) -> Answer<I64Vec2> {
    Ok(I64Vec2::new(args.whole("column", -1 << 53, 1 << 53)?, args.whole("row", -1 << 53, 1 << 53)?) - 1)
}

/// The layer of tiles with a name or a number, or else the one that counts for the cell.
fn layer(args: &Args, map: &Map, given: &Value, cell: I64Vec2) -> Answer<Option<usize>> {
    let grids = || (0..map.layers.len()).filter(|index| map.layers[*index].cells.is_some());
    let name_of = |index: usize| map.layers[index].style.name.as_str();
    match given {
        Value::Nil => {
            let topmost = grids().rfind(|index| map.get(*index, cell) != 0);
            Ok(topmost.or(grids().find(|index| map.layers[*index].is_solid)).or(grids().next()))
        }
        Value::String(name) => {
            let name = readable(&name.as_bytes()).into_owned();
            let unknown =
                || format!("the map has no layer of tiles called '{name}'{}", suggestion(&name, grids().map(name_of)));
            Ok(Some(grids().find(|index| name_of(*index) == name).ok_or_else(unknown)?))
        }
        other => {
            let whole = args.call.lua.coerce_integer(other.clone())?;
            let found = whole.and_then(|number| grids().nth(usize::try_from(number).ok()?.checked_sub(1)?));
            found.map(Some).ok_or_else(|| {
                args.refuse("layer", &format!("a name, or a number from 1 to {}", grids().count()), other)
            })
        }
    }
}

fn get(args: &mut Args) -> Answer<MultiValue> {
    let (call, this, cell, given) = (args.call, args.this()?, cell(args)?, args.next());
    let found = with_map(call, this.id, |map, is_typed, _| {
        let number = layer(args, map, &given, cell)?.map_or(0, |layer| map.get(layer, cell)) & !FLIPS;
        Ok(match (map.plan.tileset.get(number), char::from_u32(number)) {
            (None, _) => vec![Value::Nil],
            (_, Some(symbol)) if is_typed => vec![call.lua_value(&Typed::text(symbol.encode_utf8(&mut [0; 4])))?],
            (Some(tile), _) if tile.about.is_null() => vec![Value::Integer(number.into())],
            (Some(tile), _) => vec![Value::Integer(number.into()), call.lua_of_json(&tile.about)?],
        })
    });
    Ok(found?.unwrap_or(vec![Value::Nil]).into())
}

fn set(args: &mut Args) -> Answer<()> {
    let (call, this, cell, tile, given) = (args.call, args.this()?, cell(args)?, args.next(), args.next());
    let change = with_map(call, this.id, |map, is_typed, _| {
        let (first, last) = (map.plan.first + 1, map.plan.first + map.plan.counts);
        if !map.has_cell(cell) {
            let span = format!("columns {} to {} and rows {} to {}", first.x, last.x, first.y, last.y);
            return Err(
                format!("column {}, row {} is outside the map, which has {span}", cell.x + 1, cell.y + 1).into()
            );
        }
        let is_known = |number: &u32| map.plan.tileset.get(*number).is_some();
        let number = match &tile {
            Value::Nil | Value::Boolean(false) | Value::Integer(0) => Some(0),
            Value::String(text) if is_typed => match readable(&text.as_bytes()).chars().collect::<Vec<_>>()[..] {
                [symbol] => Some(Some(u32::from(symbol)).filter(is_known).unwrap_or(0)),
                _ => None,
            },
            _ if is_typed => None,
            other => call
                .typed("", Type::Whole(1, u32::MAX.into()), other)
                .ok()
                .and_then(|it| it.number())
                .map(|it| it as u32)
                .filter(is_known),
        };
        let takes =
            if is_typed { "one character, or nil" } else { "the number of a tile in the map's tilesets, or nil" };
        let number = number.ok_or_else(|| args.refuse("tile", takes, &tile))?;
        Ok((layer(args, map, &given, cell)?.ok_or("the map has no layer of tiles")?, number))
    });
    this.id
        .zip(change?)
        .into_iter()
        .for_each(|(id, (layer, number))| call.scene_mut().set_tile(id, layer, cell, number));
    Ok(())
}

fn cell_at(args: &mut Args) -> Answer<MultiValue> {
    let (this, point) = (args.this()?, args.place("point")?);
    let cell =
        with_map(args.call, this.id, |map, _, pos| Ok(((point - pos) / map.plan.cell).floor().as_i64vec2() + 1))?;
    Ok(cell.iter().flat_map(|cell| cell.to_array().map(Value::Integer)).collect())
}

/// `objects` or `properties`. The table is kept until the map moves or gets another file, so that a loop may index it.
pub(super) fn read(call: Call, this: &Handle, field: Field) -> Answer<Value> {
    let version = call.scene().object(this.id()).map(|map| {
        format!("{} {}", call.scene().body(map).pos, map.props.get(Field::File).cloned().unwrap_or_default())
    });
    let Some(version) = version else { return Ok(Value::Nil) };
    let kept = kept_tables(call.lua, field)?;
    if let Some(entry) = kept.raw_get::<Option<Table>>(this.clone())?
        && entry.raw_get::<String>(1)? == version
    {
        return Ok(entry.raw_get(2)?);
    }
    let made = with_map(call, Some(this.id()), |map, _, pos| match field {
        Field::Objects => call.list(map.plan.objects.iter().map(|object| describe(call, object, pos))),
        _ if map.plan.properties.is_null() => Ok(Value::Table(call.lua.create_table()?)),
        _ => call.lua_of_json(&map.plan.properties),
    });
    let (made, entry) = (made?.unwrap_or_default(), call.lua.create_sequence_from([version])?);
    entry.raw_push(&made)?;
    kept.raw_set(this.clone(), entry)?;
    Ok(made)
}

/// For each map's handle, which it doesn't keep alive: the version that was read, and the table.
fn kept_tables(lua: &Lua, field: Field) -> mlua::Result<Table> {
    let name = format!("carom.map_{}", field.name());
    if let Some(kept) = lua.named_registry_value(&name)? {
        return Ok(kept);
    }
    let kept = lua.create_table()?;
    kept.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    lua.set_named_registry_value(&name, &kept)?;
    Ok(kept)
}

fn describe(call: Call, MapObject { about, corner, size, angle, points }: &MapObject, origin: DVec2) -> Answer<Value> {
    let (table, pose) = (call.lua_of_json(about)?, Pose::new(origin + *corner, *angle));
    let numbers = [("x", pose.pos.x), ("y", pose.pos.y), ("width", size.x), ("height", size.y)];
    let numbers = numbers.map(|(name, number)| (name, crate::scene::whole_if_possible(number)));
    let points = points
        .as_ref()
        .map_or(Typed::Nil, |points| Typed::Points(points.iter().map(|point| origin + *point).collect()));
    if let Value::Table(table) = &table {
        for (name, value) in
            numbers.into_iter().chain([("pos", Typed::Vec(pose.place(*size / 2.0))), ("points", points)])
        {
            table.raw_set(name, call.measure(Dimension::Length, value)?)?;
        }
        table.raw_set("angle", *angle)?;
    }
    Ok(table)
}
