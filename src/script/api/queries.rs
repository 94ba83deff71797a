//! The functions of `world`: questions about where things are, and the blast.

use super::Owner::Library;
use super::args::within_reach;
use super::methods::called;
use super::{Args, api};
use crate::geometry::Bounds;
use crate::physics::{SurfacePoint, TOP_SPEED};
use crate::scene::field::FURTHEST;
use crate::scene::{Dimension, Id, Text, Value as Typed, kinds};
use crate::script::convert::describe;
use crate::script::host::{Answer, Call};
use mlua::Value;

api! {
    Library("world"), "bodies" ("tag?: string") -> "Body[]",
        "All bodies, or those with that tag, name or kind, in order of creation. A part is listed only for its tag or name.", One(bodies);
    Library("world"), "find" ("name: string") -> "Object?", "The object with that name.", One(find);
    Library("world"), "at" ("point: Point, tag?: string") -> "Body?", "The topmost body at the point.", One(at);
    Library("world"), "near" ("point: Point, radius: number, tag?: string") -> "Body[]",
        "The bodies of which some part is within the radius, in order of creation.", One(near);
    Library("world"), "within" ("x: number, y: number, width: number, height: number, tag?: string") -> "Body[]",
        "The same for a rectangle with its top left at `x, y`.", One(within);
    Library("world"), "ray" ("from: Point, to: Point, tag?: string") -> "RayHit?",
        "The first thing on the way. A ray passes through sensors, and through a body or wall that it starts in.", One(ray);
    Library("world"), "cast" ("body: Body, offset: Point, tag?: string") -> "RayHit?",
        "The first thing that the body would run into if it moved by the offset. `distance` is how far it could go.", One(cast);
    Library("world"), "blast" ("point: Point, radius: number, speed: number") -> "Body[]",
        "Throws the free bodies near the point outward, whatever their mass. The speed fades to 0 at the radius.", One(blast);
}

fn tag(args: &mut Args) -> Answer<Option<Text>> {
    args.optional(|args| args.text("tag"))
}

/// `world.at` and `world.ray` pass over a tag of another type, since released scenes may give one.
fn tag_if_text(args: &mut Args) -> Answer<Option<Text>> {
    if args.values.front().is_none_or(|value| value.is_string() || value.is_nil()) {
        return tag(args);
    }
    let value = args.next();
    args.warn(&format!("{} takes a string, so {} has no effect", args.label("tag"), describe(&value)));
    Ok(None)
}

fn radius(args: &mut Args) -> Answer<f64> {
    args.number_of("radius", Dimension::Length, [0.0, FURTHEST])
}

fn bodies(args: &mut Args) -> Answer<Value> {
    let (tag, scene) = (tag(args)?, args.call.scene());
    args.call.handle_list(&match tag {
        Some(word) => scene.bodies_called(&word),
        None => scene.bodies().map(|body| body.id).collect(),
    })
}

fn find(args: &mut Args) -> Answer<Value> {
    let name = args.text("name")?;
    let found = args.call.scene().find(&name);
    found.map_or(Ok(Value::Nil), |id| args.call.handle(id))
}

fn at(args: &mut Args) -> Answer<Value> {
    let (point, tag) = (args.place("point")?, tag_if_text(args)?);
    let found = args.call.scene_mut().near(point, 0.0);
    let list = called(args.call, found, tag)?;
    Ok(list.as_table().map_or(Ok(Value::Nil), |list| list.raw_pop())?)
}

fn near(args: &mut Args) -> Answer<Value> {
    let (point, radius, tag) = (args.place("point")?, radius(args)?, tag(args)?);
    let found = args.call.scene_mut().near(point, radius);
    called(args.call, found, tag)
}

fn within(args: &mut Args) -> Answer<Value> {
    let (corner, size, tag) = (args.place("x, y")?, args.place("width, height")?, tag(args)?);
    let found = args.call.scene_mut().within(&Bounds::around([corner, within_reach(corner + size)]));
    called(args.call, found, tag)
}

fn ray_hit(call: Call, hit: Option<(Id, SurfacePoint)>) -> Answer<Value> {
    let Some((object, SurfacePoint { point, normal, distance })) = hit else { return Ok(Value::Nil) };
    call.record([
        ("object", Dimension::Plain, Typed::Object(object)),
        ("point", Dimension::Length, Typed::Vec(point)),
        ("normal", Dimension::Plain, Typed::Vec(normal)),
        ("distance", Dimension::Length, Typed::Num(distance)),
    ])
}

fn ray(args: &mut Args) -> Answer<Value> {
    let (from, to, tag) = (args.place("from")?, args.place("to")?, tag_if_text(args)?);
    let hit = args.call.scene_mut().ray(from, to, tag.as_deref());
    ray_hit(args.call, hit)
}

fn cast(args: &mut Args) -> Answer<Value> {
    let (body, offset, tag) = (args.object("body", "a body", kinds::BODIES)?, args.place("offset")?, tag(args)?);
    let hit = body.id.and_then(|id| args.call.scene_mut().cast(id, offset, tag.as_deref()));
    ray_hit(args.call, hit)
}

fn blast(args: &mut Args) -> Answer<Value> {
    let (point, radius) = (args.place("point")?, radius(args)?);
    let speed = args.number_of("speed", Dimension::Velocity, [-TOP_SPEED, TOP_SPEED])?;
    let thrown = args.call.change(|scene| scene.blast(point, radius, speed))?;
    args.call.handle_list(&thrown)
}
