//! The methods of a `Water`.

use super::Owner::Objects;
use super::{Args, api};
use crate::limits;
use crate::physics::Fluid;
use crate::scene::field::FURTHEST;
use crate::scene::kinds::WATER;
use crate::scene::{Dimension, Id, Value as Typed};
use crate::script::host::{Answer, Call};
use mlua::Value;

api! {
    Objects(WATER), "pour" ("point: Point, velocity?: Point, count?: integer"), "Adds drops round a point, by default one.", Nothing(pour);
    Objects(WATER), "drain" ("point: Point, radius: number") -> "integer", "Takes away the drops within the radius, and counts them.",
        One(drain);
    Objects(WATER), "contains" ("point: Point") -> "boolean", "Whether the point is under its surface.", One(|args| {
        let (this, point) = (args.this()?, args.place("point")?);
        Ok(Value::Boolean(ask(args.call, this.id, |fluid, slot| fluid.contains(slot, point)) == Some(true)))
    });
    Objects(WATER), "level" ("x: number") -> "number?", "The y of its highest surface there, apart from spray, or nil.", One(|args| {
        let (this, x) = (args.this()?, args.number_of("x", Dimension::Length, [-FURTHEST, FURTHEST])?);
        let level = ask(args.call, this.id, |fluid, slot| fluid.level(slot, x)).flatten();
        args.call.measure(Dimension::Length, level.map_or(Typed::Nil, Typed::Num))
    });
    Objects(WATER), "pressure" ("point: Point") -> "number", "The force on a unit of length there, or 0 outside it.", One(|args| {
        let (this, point) = (args.this()?, args.place("point")?);
        let pressure = ask(args.call, this.id, |fluid, slot| fluid.pressure(slot, point));
        args.call.measure(Dimension::Stiffness, Typed::Num(pressure.unwrap_or(0.0)))
    });
    Objects(WATER), "points" ("") -> "Vector[]", "Where each drop is. The order changes from tick to tick.",
        One(|args| each_drop(args, 0, Dimension::Length));
    Objects(WATER), "velocities" ("") -> "Vector[]", "The velocity of each, in the same order.",
        One(|args| each_drop(args, 1, Dimension::Velocity));
}

/// `None` if the water has been removed.
fn ask<T>(call: Call, id: Option<Id>, question: impl FnOnce(&Fluid, u32) -> T) -> Option<T> {
    let scene = call.scene();
    scene.drops_of(scene.object(id?)?).map(|(fluid, slot)| question(fluid, slot))
}

fn pour(args: &mut Args) -> Answer<()> {
    let (this, point) = (args.this()?, args.place("point")?);
    let velocity = args.optional(|args| args.vector_of("velocity", Dimension::Velocity))?.unwrap_or_default();
    let count = args.optional(|args| args.whole("count", 0, limits::DROPS as i64))?.unwrap_or(1);
    this.id.map_or(Ok(()), |id| args.call.change(|scene| scene.pour(id, point, velocity, count as usize)))
}

fn drain(args: &mut Args) -> Answer<Value> {
    let (this, point) = (args.this()?, args.place("point")?);
    let radius = args.number_of("radius", Dimension::Length, [0.0, FURTHEST])?;
    let count = this.id.map(|id| args.call.change(|scene| Ok(scene.drain(id, point, radius)))).transpose()?;
    Ok(Value::Integer(count.unwrap_or(0) as i64))
}

/// `part` is an index in a drop's motion.
fn each_drop(args: &mut Args, part: usize, dimension: Dimension) -> Answer<Value> {
    let vectors =
        ask(args.call, args.this()?.id, |fluid, slot| fluid.motions(slot).map(|motion| motion[part]).collect());
    args.call.measure(dimension, Typed::Points(vectors.unwrap_or_default()))
}
