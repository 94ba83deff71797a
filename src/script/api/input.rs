//! `mouse`, `keys` and `Gamepad`.

use super::Owner::{self, Global, Library};
use super::classes::Class;
use super::reference::{KEYS_FIELDS, MOUSE_FIELDS};
use super::{Args, api, names_of, no_such, with_name};
use crate::files::text::readable;
use crate::input::{Button, KeySet, PAD_AXES, PAD_BUTTONS, PADS, Pad, Switches, pad_part};
use crate::scene::Dimension;
use crate::script::host::{Answer, Call};
use crate::spelling::shortened;
use mlua::{Table, Value};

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
    Global, "Gamepad" ("number?: integer") -> "Gamepad", "Gamepad 1 to 4, by default the first, plugged in or not.", One(|args| {
        let (number, pad) = (args.optional(|args| args.whole("number", 1, PADS as i64))?, GAMEPAD.instance(args.call)?);
        pad.raw_set(1, number.unwrap_or(1))?;
        Ok(Value::Table(pad))
    });
    Owner::Class("Gamepad"), "down" ("button: PadButton") -> "boolean", "Whether the button is down.", One(|args| pad_button(args, is_down));
    Owner::Class("Gamepad"), "pressed" ("button: PadButton") -> "boolean", "Whether it went down in this tick.",
        One(|args| pad_button(args, |switches| switches.pressed));
    Owner::Class("Gamepad"), "released" ("button: PadButton") -> "boolean", "Whether it came up in this tick.",
        One(|args| pad_button(args, |switches| switches.released));
    Owner::Class("Gamepad"), "axis" ("axis: PadAxis") -> "number", "From -1 to 1, to the right and down. A trigger goes from 0.", One(|args| {
        let pad = pad(args.call, &GAMEPAD.this(args)?);
        Ok(Value::Number(pad.axes[usize::from(pad_part(&PAD_AXES, "axis", &word(args, "axis")?)?)]))
    });
}

pub(super) static GAMEPAD: Class = Class {
    name: "Gamepad",
    fields: &[("connected", "boolean", "Whether it is plugged in.")],
    read: |call, this, _| Ok(Value::Boolean(pad(call, this).is_connected)),
    write: |_, _, name, _| Err(format!("a gamepad's {name} is read only").into()),
};

fn pad(call: Call, this: &Table) -> Pad {
    let index = this.raw_get::<usize>(1).ok().and_then(|number| number.checked_sub(1));
    index.and_then(|index| call.host.input.get().pads.get(index).copied()).unwrap_or_default()
}

fn pad_button(args: &mut Args, pick: fn(Switches) -> u128) -> Answer<Value> {
    let pad = pad(args.call, &GAMEPAD.this(args)?);
    Ok(Value::Boolean(pick(pad.buttons) >> pad_part(&PAD_BUTTONS, "button", &word(args, "button")?)? & 1 == 1))
}

pub(super) fn read_keys(call: Call, key: &Value) -> Answer<Value> {
    match with_name(key, |name| name == "text") {
        true => Ok(Value::String(call.lua.create_string(call.host.notes.borrow().typed.clone())?)),
        false => Err(no_such("keys", key, KEYS_FIELDS.iter().map(|(name, ..)| *name).chain(names_of(Library("keys"))))),
    }
}

fn is_down(switches: Switches) -> u128 {
    switches.down | switches.pressed
}

fn word(args: &mut Args, name: &str) -> Answer<String> {
    Ok(shortened(&readable(&args.text(name)?), 40))
}

fn button(args: &mut Args, pick: fn(Switches) -> u128) -> Answer<Value> {
    if let Some(number) = args.values.front().filter(|value| value.is_integer()) {
        return Err(args.refuse("button", "\"left\", \"right\" or \"middle\"", number));
    }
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
