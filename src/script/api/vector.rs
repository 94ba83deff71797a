//! `vec`: an immutable pair of numbers.

use super::Owner::{self, Global, Library};
use super::{Args, Methods, api, key_text, names_of, no_such, with_name};
use crate::geometry::{angle_of, unit};
use crate::script::convert::{self, describe};
use crate::script::host::{Answer, Call, Host, bind, keep};
use crate::script::raw::shortcuts::Shortcut;
use crate::script::raw::vectors;
use glam::DVec2;
use mlua::{Lua, Value};
use std::rc::Rc;

pub struct Operation {
    method: &'static str,
    verb: &'static str,
    pub takes_number: bool,
    pub work: fn(DVec2, DVec2) -> DVec2,
    shortcut: Shortcut,
}

#[rustfmt::skip]
pub const OPERATIONS: [Operation; 4] = [
    Operation { method: "__add", verb: "add", takes_number: false, work: |a, b| a + b, shortcut: Shortcut::operation::<0>() },
    Operation { method: "__sub", verb: "subtract", takes_number: false, work: |a, b| a - b, shortcut: Shortcut::operation::<1>() },
    Operation { method: "__mul", verb: "multiply", takes_number: true, work: |a, b| a * b, shortcut: Shortcut::operation::<2>() },
    Operation { method: "__div", verb: "divide", takes_number: true, work: |a, b| a / b, shortcut: Shortcut::operation::<3>() },
];

api! {
    Global, "vec" ("x: number, y: number") -> "Vector",
        "An immutable vector, with `+ - * / ==`. Wherever one goes in, `{3, 4}` and `{x = 3, y = 4}` do as well.", One(make);
    Library("vec"), "polar" ("angle: number, length?: number") -> "Vector", "The vector with that direction and length.",
        One(|args| {
            let (angle, length) = (args.number("angle")?, args.optional(|args| args.number("length"))?);
            args.call.vec(unit(angle) * length.unwrap_or(1.0))
        });
    Owner::Vector, "length" ("") -> "number", "Its length.", One(|args| Ok(Value::Number(this(args)?.length())));
    Owner::Vector, "angle" ("") -> "number", "Its direction, in radians clockwise from +x.",
        One(|args| Ok(Value::Number(angle_of(this(args)?))));
    Owner::Vector, "normalized" ("") -> "Vector", "The same direction at length 1. Zero stays zero.",
        One(|args| turn(args, |vector, _| Ok(vector.normalize_or_zero())));
    Owner::Vector, "limited" ("length: number") -> "Vector", "The same, shortened to that length if it is longer.",
        One(|args| turn(args, |vector, args| Ok(vector.clamp_length_max(args.within("length", 0.0, 1e150)?))));
    Owner::Vector, "rotated" ("angle: number") -> "Vector", "Turned clockwise.",
        One(|args| turn(args, |vector, args| Ok(unit(args.number("angle")?).rotate(vector))));
    Owner::Vector, "dot" ("v: Point") -> "number", "The dot product.",
        One(|args| Ok(Value::Number(this(args)?.dot(args.vector("v")?))));
    Owner::Vector, "distance" ("v: Point") -> "number", "How far it is from `v`.",
        One(|args| Ok(Value::Number(this(args)?.distance(args.vector("v")?))));
    Owner::Vector, "lerp" ("v: Point, t: number") -> "Vector", "The share `t` of the way to `v`.",
        One(|args| turn(args, |vector, args| Ok(vector.lerp(args.vector("v")?, args.number("t")?))));
    Owner::Vector, "reflect" ("normal: Point") -> "Vector", "Mirrored, as by a bounce off a surface with that normal.",
        One(|args| turn(args, |vector, args| {
            let normal = args.vector("normal")?.normalize_or_zero();
            Ok(vector - 2.0 * vector.dot(normal) * normal)
        }));
}

fn make(args: &mut Args) -> Answer<Value> {
    let vector = args.optional(|args| args.vector("x, y"))?;
    args.call.vec(vector.unwrap_or_default())
}

fn this(args: &mut Args) -> Answer<DVec2> {
    let value = args.next();
    convert::vector(&value).ok_or_else(|| args.lacks_colon("v"))
}

fn turn(args: &mut Args, change: fn(DVec2, &mut Args) -> Answer<DVec2>) -> Answer<Value> {
    let vector = change(this(args)?, args)?;
    args.call.vec(vector)
}

/// As Lua prints a float, but with no ".0".
fn text(vector: DVec2) -> String {
    let short = |part: f64| format!("{part:.13e}").parse::<f64>().unwrap_or(part) + 0.0;
    format!("({}, {})", short(vector.x), short(vector.y))
}

pub fn register(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = Methods::new(lua, host, |owner| owner == Owner::Vector)?;
    let index = move |call: Call, (this, key): (Value, Value)| {
        let this = parts(&this);
        let found = with_name(&key, |name| match (name, key.as_integer()) {
            ("x", _) | (_, Some(1)) => Some(Value::Number(this.x)),
            ("y", _) | (_, Some(2)) => Some(Value::Number(this.y)),
            (_, Some(_)) => Some(Value::Nil),
            _ => methods.get(call.lua, name, |_| true),
        });
        found.ok_or_else(|| no_such("a vector", &key, ["x", "y"].into_iter().chain(names_of(Owner::Vector))))
    };
    let assign = |_: Call, (_, key): (Value, Value)| -> Answer<()> {
        let part = key_text(&key);
        let advice =
            format!("write ball.{part} = 5 for a position or ball.v{part} = 5 for a velocity, or make a new vec");
        Err(format!("a vector can't be changed: {advice}").into())
    };
    let metatable = lua.create_table()?;
    metatable.raw_set("__name", "vector")?;
    metatable.raw_set("__metatable", false)?;
    metatable.raw_set("__index", Shortcut::READ_PART.before(lua, host, bind(lua, host, index)?)?)?;
    metatable.raw_set("__newindex", bind(lua, host, assign)?)?;
    for Operation { method, verb, takes_number, work, shortcut } in OPERATIONS {
        let run = move |call: Call, (a, b): (Value, Value)| {
            let operand = |value| {
                convert::number(value).filter(|_| takes_number).map(DVec2::splat).or_else(|| convert::vector(value))
            };
            let operands = operand(&a).zip(operand(&b));
            let (a, b) = operands.ok_or_else(|| format!("can't {verb} {} and {}", describe(&a), describe(&b)))?;
            call.vec(work(a, b))
        };
        metatable.raw_set(method, shortcut.before(lua, host, bind(lua, host, run)?)?)?;
    }
    metatable.raw_set("__unm", bind(lua, host, |call, this: Value| call.vec(-parts(&this)))?)?;
    let are_equal = |_: &Lua, (a, b): (Value, Value)| Ok(convert::vector(&a) == convert::vector(&b));
    metatable.raw_set("__eq", keep(lua, are_equal)?)?;
    metatable.raw_set("__tostring", keep(lua, |_, this: Value| Ok(text(parts(&this))))?)?;
    metatable.raw_set("__concat", keep(lua, |_, (a, b): (Value, Value)| Ok(a.to_string()? + &b.to_string()?))?)?;
    vectors::set_metatable(lua, metatable)
}

/// Of the vector whose metamethod is running.
fn parts(this: &Value) -> DVec2 {
    convert::vector(this).unwrap_or_default()
}
