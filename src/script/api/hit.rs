//! The third argument of `on_hit`.

use super::Owner;
use super::reference::HIT_FIELDS;
use super::{Args, Methods, api, no_such, with_name};
use crate::scene::{Hit, Scene};
use crate::script::handle::Handle;
use crate::script::host::{Answer, Call, Host, hosted};
use mlua::{AnyUserData, Lua, MetaMethod, MultiValue, UserDataFields, UserDataMethods, UserDataRef, Value};
use std::rc::Rc;

/// Its user values are the two handles, which outlast the objects.
pub struct HitRecord(Hit);

api! {
    Owner::Hit, "match" ("first: string, second?: string") -> "Object?, Object?, Vector?",
        "The two in that order, by tag, name or kind, and the normal toward the first; or nil. With no `second`, anything will do.",
        Many(match_pair);
}

/// `a, b, hit`, unless either is gone.
pub fn hit_arguments(call: Call, hit: &Hit) -> Answer<Option<(Value, Value, AnyUserData)>> {
    let (a, b) = (call.handle(hit.a)?, call.handle(hit.b)?);
    if a.is_nil() || b.is_nil() {
        return Ok(None);
    }
    let record = call.lua.create_any_userdata(HitRecord(*hit))?;
    record.set_user_value(call.lua.create_sequence_from([&a, &b])?)?;
    Ok(Some((a, b, record)))
}

fn is_called(call: Call, handle: &Handle, word: &[u8]) -> Answer<bool> {
    Ok(match handle.remains(call.lua)? {
        Some(remains) => Scene::is_called(handle.kind(), &remains.values, word),
        None => {
            call.scene().object(handle.id()).is_some_and(|object| Scene::is_called(object.kind, &object.props, word))
        }
    })
}

fn match_pair(args: &mut Args) -> Answer<MultiValue> {
    let (call, this) = (args.call, args.next());
    let this = this.as_userdata().filter(|this| this.is::<HitRecord>()).ok_or_else(|| args.lacks_colon("hit"))?;
    let (first, second) = (args.text("first")?, args.optional(|args| args.text("second"))?);
    let (normal, parties) = (this.borrow::<HitRecord>()?.0.normal, this.user_value::<mlua::Table>()?);
    for (one, other, normal) in [(1, 2, normal), (2, 1, -normal)] {
        let (one, other) = (parties.raw_get(one)?, parties.raw_get(other)?);
        if is_called(call, &one, &first)? && second.as_ref().map_or(Ok(true), |word| is_called(call, &other, word))? {
            return Ok([one.into(), other.into(), call.vec(normal)?].into_iter().collect());
        }
    }
    Ok([Value::Nil].into_iter().collect())
}

pub(super) fn register(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = Methods::new(lua, host, |owner| owner == Owner::Hit)?;
    let index = move |call: Call, (this, key): (UserDataRef<HitRecord>, Value)| {
        with_name(&key, |name| match name {
            "point" => call.vec(this.0.point),
            "normal" => call.vec(this.0.normal),
            "speed" => Ok(Value::Number(this.0.speed)),
            "impulse" => Ok(Value::Number(this.0.impulse)),
            _ => methods
                .get(call.lua, name, |_| true)
                .ok_or_else(|| no_such("a hit", &key, HIT_FIELDS.iter().map(|(name, ..)| *name).chain(["match"]))),
        })
    };
    lua.register_userdata_type::<HitRecord>(|class| {
        class.add_meta_field("__name", "hit");
        class.add_meta_function(MetaMethod::Index, hosted(host, index));
    })
}
