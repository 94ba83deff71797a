//! `mouse` and `keys`.

use super::Owner::Library;
use super::reference::MOUSE_FIELDS;
use super::{Args, api, names_of, no_such, with_name};
use crate::files::text::readable;
use crate::input::{Button, KeySet, Switches};
use crate::scene::Dimension;
use crate::script::host::{Answer, Call};
use crate::spelling::shortened;
use mlua::Value;

api! {
    Library("mouse"), "down" ("button?: Button") -> "boolean", "Whether the button, by default the left, is down.",
        One(|args| button(args, is_down));
    Library("mouse"), "pressed" ("button?: Button") -> "boolean", "Whether it went down in this tick.",
        One(|args| button(args, |switches| switches.pressed));
    Library("mouse"), "released" ("button?: Button") -> "boolean", "Whether it came up in this tick.",
        One(|args| button(args, |switches| switches.released));
    Library("keys"), "down" ("name: Key") -> "boolean", "Whether the key is down. A tap within one tick counts for that tick.",
        One(|args| key(args, is_down));
    Library("keys"), "pressed" ("name: Key") -> "boolean", "Whether it went down in this tick.",
        One(|args| key(args, |switches| switches.pressed));
    Library("keys"), "released" ("name: Key") -> "boolean", "Whether it came up in this tick.",
        One(|args| key(args, |switches| switches.released));
}

fn is_down(switches: Switches) -> u128 {
    switches.down | switches.pressed
}

fn word(args: &mut Args, name: &str) -> Answer<String> {
    Ok(shortened(&readable(&args.text(name)?), 40))
}

fn button(args: &mut Args, pick: fn(Switches) -> u128) -> Answer<Value> {
    let button = args.optional(|args| Ok(Button::named(&word(args, "button")?)?))?.unwrap_or(Button::Left);
    Ok(Value::Boolean(pick(args.call.host.input.get().buttons) & button.bit() != 0))
}

fn key(args: &mut Args, pick: fn(Switches) -> u128) -> Answer<Value> {
    let keys = KeySet::named(&word(args, "name")?)?;
    Ok(Value::Boolean(pick(args.call.host.input.get().keys) & keys.0 != 0))
}

pub(super) fn read_mouse(call: Call, key: &Value) -> Answer<Value> {
    let input = call.host.input.get();
    let pos = call.scene().under(input.pointer) / call.units().of(Dimension::Length);
    with_name(key, |name| match name {
        "x" => Ok(Value::Number(pos.x)),
        "y" => Ok(Value::Number(pos.y)),
        "pos" => call.vec(pos),
        "wheel" if input.wheel.fract() == 0.0 => Ok(Value::Integer(input.wheel as i64)),
        "wheel" => Ok(Value::Number(input.wheel)),
        _ => Err(no_such("mouse", key, MOUSE_FIELDS.iter().map(|(name, ..)| *name).chain(names_of(Library("mouse"))))),
    })
}
