//! The third argument of `on_hit`.
//!
//! Its user value lists the handles of `a`, `b` and their two parts, which outlast the objects.

use super::Owner;
use super::reference::HIT_FIELDS;
use super::{Args, Methods, api, no_such, with_name};
use crate::scene::{Dimension, Hit, Id, Scene, Text, Value as Typed};
use crate::script::host::{Answer, Call, Host, bind};
use crate::script::raw::handle::{Handle, user_value};
use crate::script::raw::hits::{self, hit_in};
use mlua::{AnyUserData, Lua, MultiValue, Table, Value};
use std::rc::Rc;

/// The name of the hits' metatable in the registry.
const METATABLE: &str = "carom.hit";

api! {
    Owner::Hit, "match" ("first: string, second?: string") -> "Object?, Object?, Vector?",
        "The two in that order, by tag, name or kind, and the normal toward the first; or nil. With no `second`, anything will do. A compound's part can match too.",
        Many(match_pair);
}

/// `a, b, hit`, unless either is gone.
pub fn hit_arguments(call: Call, hit: &Hit) -> Answer<Option<(Value, Value, AnyUserData)>> {
    let (a, b) = (call.handle(hit.a)?, call.handle(hit.b)?);
    if a.is_nil() || b.is_nil() {
        return Ok(None);
    }
    // A part that an earlier callback has removed is stood in for by its compound.
    let part = |id: Id, whole: Id, handle: &Value| match id == whole || call.scene().object(id).is_none() {
        true => Ok(handle.clone()),
        false => call.handle(id),
    };
    let (first, second) = (part(hit.parts[0], hit.a, &a)?, part(hit.parts[1], hit.b, &b)?);
    let parties = call.lua.create_sequence_from([&a, &b, &first, &second])?;
    let metatable: Table = call.lua.named_registry_value(METATABLE)?;
    Ok(Some((a, b, hits::create(call.lua, hit, metatable, parties)?)))
}

fn is_called(call: Call, handle: &Handle, word: &[u8]) -> Answer<bool> {
    Ok(match call.remains(handle)? {
        Some(remains) => Scene::is_called(handle.kind(), &remains.values, word),
        None => {
            call.scene().object(handle.id()).is_some_and(|object| Scene::is_called(object.kind, &object.props, word))
        }
    })
}

fn match_pair(args: &mut Args) -> Answer<MultiValue> {
    let (call, this) = (args.call, args.next());
    let this = this.as_userdata().and_then(|this| Some((this, hit_in(this)?.normal)));
    let (this, normal) = this.ok_or_else(|| args.lacks_colon("hit"))?;
    let (first, second) = (args.text("first")?, args.optional(|args| args.text("second"))?);
    let parties: Table = user_value(call.lua, this, 1)?;
    // Of a compound and its part, the one that has the word. `side` is 1 or 2.
    let party = |side: usize, word: Option<&Text>| -> Answer<Option<Handle>> {
        for index in [side, side + 2] {
            let handle = parties.raw_get(index)?;
            if word.map_or(Ok(true), |word| is_called(call, &handle, word))? {
                return Ok(Some(handle));
            }
        }
        Ok(None)
    };
    for (one, other, normal) in [(1, 2, normal), (2, 1, -normal)] {
        if let Some(one) = party(one, Some(&first))?
            && let Some(other) = party(other, second.as_ref())?
        {
            return Ok([one.into(), other.into(), call.vec(normal)?].into_iter().collect());
        }
    }
    Ok([Value::Nil].into_iter().collect())
}

pub(super) fn register(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = Methods::new(lua, host, |owner| owner == Owner::Hit)?;
    let index = move |call: Call, (this, key): (AnyUserData, Value)| {
        let hit = hit_in(&this).ok_or("this is no hit")?;
        with_name(&key, |name| match name {
            "point" => call.measure(Dimension::Length, Typed::Vec(hit.point)),
            "normal" => call.vec(hit.normal),
            "speed" => call.measure(Dimension::Velocity, Typed::Num(hit.speed)),
            "impulse" => call.measure(Dimension::Impulse, Typed::Num(hit.impulse)),
            "count" => Ok(Value::Integer(hit.count.into())),
            "part_a" | "part_b" => {
                Ok(user_value::<Table>(call.lua, &this, 1)?.raw_get(if name == "part_a" { 3 } else { 4 })?)
            }
            _ => methods
                .get(call.lua, name, |_| true)
                .ok_or_else(|| no_such("a hit", &key, HIT_FIELDS.iter().map(|(name, ..)| *name).chain(["match"]))),
        })
    };
    let metatable = lua.create_table()?;
    metatable.raw_set("__name", "hit")?;
    metatable.raw_set("__metatable", false)?;
    metatable.raw_set("__index", bind(lua, host, index)?)?;
    lua.set_named_registry_value(METATABLE, metatable)
}
