//! `vec`: an immutable pair of numbers.

use super::Owner::{self, Global, Library};
use super::{Args, Methods, api, key_text, names_of, no_such, with_name};
use crate::geometry::{angle_of, unit};
use crate::script::convert::{self, describe};
use crate::script::host::{Answer, Call, Host, hosted};
use glam::DVec2;
use mlua::{Lua, MetaMethod, UserDataFields, UserDataMethods, UserDataRef, Value};
use std::rc::Rc;

#[derive(Clone, Copy)]
pub struct Vector(pub DVec2);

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

pub(super) fn register(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = Methods::new(lua, host, |owner| owner == Owner::Vector)?;
    let index = move |call: Call, (this, key): (UserDataRef<Vector>, Value)| {
        let found = with_name(&key, |name| match (name, key.as_integer()) {
            ("x", _) | (_, Some(1)) => Some(Value::Number(this.0.x)),
            ("y", _) | (_, Some(2)) => Some(Value::Number(this.0.y)),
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
    type Operation = (MetaMethod, &'static str, bool, fn(DVec2, DVec2) -> DVec2);
    let operations: [Operation; 4] = [
        (MetaMethod::Add, "add", false, |a, b| a + b),
        (MetaMethod::Sub, "subtract", false, |a, b| a - b),
        (MetaMethod::Mul, "multiply", true, |a, b| a * b),
        (MetaMethod::Div, "divide", true, |a, b| a / b),
    ];
    lua.register_userdata_type::<Vector>(|class| {
        class.add_meta_field("__name", "vector");
        class.add_meta_function(MetaMethod::Index, hosted(host, index));
        class.add_meta_function(MetaMethod::NewIndex, hosted(host, assign));
        for (method, verb, takes_number, operate) in operations {
            let run = move |call: Call, (a, b): (Value, Value)| {
                let operand = |value| {
                    convert::number(value).filter(|_| takes_number).map(DVec2::splat).or_else(|| convert::vector(value))
                };
                let operands = operand(&a).zip(operand(&b));
                let (a, b) = operands.ok_or_else(|| format!("can't {verb} {} and {}", describe(&a), describe(&b)))?;
                call.vec(operate(a, b))
            };
            class.add_meta_function(method, hosted(host, run));
        }
        class.add_meta_function(MetaMethod::Unm, hosted(host, |call, this: UserDataRef<Vector>| call.vec(-this.0)));
        class.add_meta_function(MetaMethod::Eq, |_, (a, b): (Value, Value)| {
            Ok(convert::vector(&a) == convert::vector(&b))
        });
        class.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(text(this.0)));
        class.add_meta_function(MetaMethod::Concat, |_, (a, b): (Value, Value)| Ok(a.to_string()? + &b.to_string()?));
    })
}
