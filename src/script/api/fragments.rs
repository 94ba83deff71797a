//! Shattering, carving and filling, and the pieces that come off.

use super::Owner::Objects;
use super::args::Given;
use super::{Args, api};
use crate::land::Brush;
use crate::picture::Color;
use crate::scene::field::{FURTHEST, Type};
use crate::scene::kinds::{CUTOUT, LAND, OUTLINES};
use crate::scene::{Dimension, Id, Scene};
use crate::script::convert;
use crate::script::host::{Answer, Call};
use crate::script::raw::handle::Handle;
use crate::script::raw::order;
use mlua::{Table, Value};

const EARTH: Color = Color::rgb(0x8d6e4c);

api! {
    Objects(OUTLINES), "shatter" ("pieces: integer") -> "Polygon[]",
        "Replaces it with fragments that tile it, keep its momentum, and have its look, material, tag and a copy of its `data`.",
        One(shatter);
    Objects(CUTOUT), "shatter" ("pieces: integer") -> "Cutout[]", "The same as a polygon's, and each joint goes to a fragment.", One(shatter);
    Objects(LAND | CUTOUT), "carve" ("x: number, y: number, radius: number") -> "Cutout[]",
        "Removes a circle of it, and gives the pieces that come off. A list of corners may stand in for the circle.",
        One(|args| paint(args, false));
    Objects(LAND | CUTOUT), "fill" ("x: number, y: number, radius: number, color?: Color"),
        "Adds a circle to it. A list of corners may stand in for the circle.", Nothing(|args| paint(args, true).map(drop));
    Objects(LAND), "loosen" ("") -> "Cutout[]", "Frees each part that doesn't reach its border.", One(|args| {
        let this = args.this()?;
        fragments(args.call, &this, Scene::loosen)
    });
}

fn shatter(args: &mut Args) -> Answer<Value> {
    let (this, count) = (args.this()?, args.whole("pieces", 1, 10_000)?);
    fragments(args.call, &this, |scene, id| scene.shatter(id, count as usize))
}

/// The pieces that an action takes off an object. Each gets a copy of its `data`.
fn fragments(
    call: Call,
    this: &Given,
    action: impl FnOnce(&mut Scene, Id) -> Result<Vec<Id>, String>,
) -> Answer<Value> {
    let pieces = this.id.map(|id| call.change(|scene| action(scene, id))).transpose()?.unwrap_or_default();
    if let Some(data) = this.handle.data(call.lua)? {
        for piece in &pieces {
            let Some(handle) = Handle::of(&call.handle(*piece)?) else { continue };
            handle.set_data(call.lua, deep_copy(call, &data)?)?;
        }
    }
    call.handle_list(&pieces)
}

/// Copies plain tables at every depth, with their cycles. One with a metatable, such as a class, is shared.
fn deep_copy(call: Call, data: &Table) -> mlua::Result<Table> {
    let (copies, pending) = (call.lua.create_table()?, call.lua.create_sequence_from([data])?);
    let root = call.lua.create_table()?;
    root.set_metatable(order::own_metatable(data)?)?;
    copies.raw_set(data, &root)?;
    while let Some(original) = pending.raw_pop::<Option<Table>>()? {
        let copy: Table = copies.raw_get(&original)?;
        original.for_each(|key: Value, value: Value| {
            let Some(inner) = value.as_table().filter(|inner| matches!(order::own_metatable(inner), Ok(None))) else {
                return copy.raw_set(key, value);
            };
            if copies.raw_get::<Value>(inner)?.is_nil() {
                copies.raw_set(inner, call.lua.create_table()?)?;
                pending.raw_push(inner)?;
            }
            copy.raw_set(key, copies.raw_get::<Value>(inner)?)
        })?;
    }
    Ok(root)
}

fn paint(args: &mut Args, fills: bool) -> Answer<Value> {
    let this = args.this()?;
    let brush = match args.values.front() {
        Some(list @ Value::Table(_)) if convert::vector(list).is_none() => {
            let corners = args.call.units().inward(Dimension::Length, args.typed("corners", Type::Points)?);
            let corners = corners.points().filter(|corners| corners.len() >= 3);
            Brush::Polygon(corners.ok_or(format!("{} takes at least 3 corners", args.entry.name))?.clone())
        }
        _ => Brush::Circle {
            centre: args.place("x, y")?,
            radius: args.number_of("radius", Dimension::Length, [0.0, FURTHEST])?,
        },
    };
    let color = if fills { args.optional(|args| args.typed("color", Type::Color))? } else { None };
    args.call.note_origin(this.handle.id())?;
    let paint = fills.then(|| color.and_then(|color| color.color()).unwrap_or(EARTH));
    fragments(args.call, &this, |scene, id| scene.paint(id, &brush, paint))
}
