//! What objects do when asked. A removed object does nothing.

use super::Owner::{Library, Objects};
use super::args::{Given, within_reach};
use super::{Args, api};
use crate::geometry::{angle_of, asteroid, unit};
use crate::limits;
use crate::scene::field::Type;
use crate::scene::kinds::*;
use crate::scene::{Dimension, Field, Id, Object, Scene, Text, Value as Typed};
use crate::script::host::{Answer, Call};
use crate::view::{Depth, draw_object};
use glam::DVec2;
use mlua::Value;

const SOLIDS: u64 = BODIES | SURFACES | SIDE;

api! {
    Objects(OBJECTS), "remove" (""), "Takes it out of the scene, with its joints. It stays safe to use.", Nothing(remove);
    Objects(OBJECTS), "draw" (""), "Draws it now, over the bodies, even if it is not `visible`.", Nothing(draw);
    Objects(SOLIDS), "contains" ("point: Point") -> "boolean", "Whether the point is in it, by its true shape.", One(contains);
    Objects(BODIES), "push" ("vector: Point, at?: Point"),
        "Adds to the velocity, whatever the mass. At a point it adds spin too.", Nothing(push);
    Objects(BODIES), "force" ("vector: Point, at?: Point"),
        "Applies a force through the coming step, at the centre of mass unless a point is given.", Nothing(force);
    Objects(BODIES), "torque" ("amount: number"), "Applies a torque, clockwise, through the coming step.", Nothing(torque);
    Objects(BODIES), "contacts" ("") -> "Contact[]", "Each point at which something solid touched it in the last step.", One(contacts);
    Objects(COMPOUND), "break_apart" ("") -> "Body[]", "Frees its parts with the speeds that they have, and removes it.",
        One(break_apart);
    Objects(BODIES | WALL), "heading" ("") -> "Vector", "The unit vector of `angle`.", One(heading);
    Objects(BODIES | WALL), "advance" ("ticks?: number"), "Moves it by `vel` and `spin` alone, for one tick by default.",
        Nothing(advance);
    Objects(BODIES | SURFACES), "touching" ("tag?: string") -> "Object[]",
        "What it touches now, or only those with that tag, name or kind.", One(touching);
    Objects(ASTEROID), "build" ("splits?: integer"), "Makes a new random outline.", Nothing(build);
    Objects(ASTEROID), "split" (""), "Doubles the corners of the present outline.", Nothing(split);
    Library("Asteroid"), "split" ("points: Point[], roughness?: number") -> "Vector[]",
        "One step of the builder, as a plain function: gives each side a new corner.", One(split_points);
    Objects(PARTICLES), "burst" ("count: integer, at?: Point"), "Gives off that many at once, from `pos` or from a point.",
        Nothing(|args| {
            let (this, count) = (args.this()?, args.within("count", 0.0, 1e6)?);
            let at = args.optional(|args| args.place("at"))?;
            act(args.call, &this, |scene, id| scene.burst(id, count as u32, at))
        });
    Objects(CANVAS), "clear" (""), "Wipes it.", Nothing(|args| {
        let this = args.this()?;
        this.id.into_iter().for_each(|id| args.call.host.drawing.borrow_mut().forget_canvas(id));
        this.id.into_iter().for_each(|id| args.call.scene_mut().clear_canvas(id));
        Ok(())
    });
    Objects(PROBE), "sample" ("target?: Object") -> "Sample?",
        "Feels one surface or body, or else all lands, walls and sides. Nil if it touches nothing.", One(sample);
}

fn act(call: Call, this: &Given, action: impl FnOnce(&mut Scene, Id) -> Result<(), String>) -> Answer<()> {
    this.id.map_or(Ok(()), |id| call.change(|scene| action(scene, id)))
}

fn remove(args: &mut Args) -> Answer<()> {
    act(args.call, &args.this()?, |scene, id| {
        scene.remove(id);
        Ok(())
    })
}

fn draw(args: &mut Args) -> Answer<()> {
    let (this, scene) = (args.this()?, args.call.scene());
    if let Some(object) = this.id.and_then(|id| scene.object(id)) {
        draw_object(&scene, object, args.call.host.drawing.borrow_mut().sketch(Depth::InFront, false, 2)?);
    }
    Ok(())
}

fn contains(args: &mut Args) -> Answer<Value> {
    let (this, point, scene) = (args.this()?, args.place("point")?, args.call.scene());
    let slots = this.id.into_iter().flat_map(|id| scene.ledges_of(id.slot).into_iter().chain([id.slot]));
    Ok(Value::Boolean(slots.into_iter().any(|slot| scene.physics.body(slot).placed().contains(point))))
}

fn push(args: &mut Args) -> Answer<()> {
    let (this, change) = (args.this()?, within_reach(args.vector_of("vector", Dimension::Velocity)?));
    let at = args.optional(|args| args.place("at"))?;
    act(args.call, &this, |scene, id| scene.push(id, change, at))
}

fn force(args: &mut Args) -> Answer<()> {
    let (this, force) = (args.this()?, args.vector_of("vector", Dimension::Force)?);
    let at = args.optional(|args| args.place("at"))?;
    this.id.into_iter().for_each(|id| args.call.scene_mut().apply(id, force, at, 0.0));
    Ok(())
}

fn torque(args: &mut Args) -> Answer<()> {
    let (this, torque) = (args.this()?, args.number_of("amount", Dimension::Energy, [-1e30, 1e30])?);
    this.id.into_iter().for_each(|id| args.call.scene_mut().apply(id, DVec2::ZERO, None, torque));
    Ok(())
}

fn contacts(args: &mut Args) -> Answer<Value> {
    let (call, this) = (args.call, args.this()?);
    let contacts = this.id.map(|id| call.scene().contacts(id)).unwrap_or_default();
    call.list(contacts.into_iter().map(|(object, [point, normal, force])| {
        call.record([
            ("object", Dimension::Plain, Typed::Object(object)),
            ("point", Dimension::Length, Typed::Vec(point)),
            ("normal", Dimension::Plain, Typed::Vec(normal)),
            ("force", Dimension::Force, Typed::Vec(force)),
        ])
    }))
}

fn break_apart(args: &mut Args) -> Answer<Value> {
    let parts = args.this()?.id.map(|id| args.call.change(|scene| Ok(scene.break_apart(id)))).transpose()?;
    args.call.handle_list(&parts.unwrap_or_default())
}

fn heading(args: &mut Args) -> Answer<Value> {
    let this = args.this()?;
    let angle = match (this.id, args.call.remains(&this.handle)?) {
        (Some(id), _) => args.call.scene().physics.body(id.slot).angle,
        (None, remains) => remains.and_then(|remains| remains.get(Field::Angle).number()).unwrap_or_default(),
    };
    args.call.vec(unit(angle))
}

fn advance(args: &mut Args) -> Answer<()> {
    let (this, ticks) = (args.this()?, args.optional(|args| args.within("ticks", -1e6, 1e6))?);
    act(args.call, &this, |scene, id| {
        scene.advance(id, ticks.unwrap_or(1.0));
        Ok(())
    })
}

/// The handles of those objects that have the word as their tag, name or kind, or of all if there is no word.
pub(super) fn called(call: Call, mut ids: Vec<Id>, word: Option<Text>) -> Answer<Value> {
    let scene = call.scene();
    let is_called =
        |object: &Object| word.as_ref().is_none_or(|word| Scene::is_called(object.kind, &object.props, word));
    ids.retain(|id| is_called(scene.in_slot(id.slot)));
    call.handle_list(&ids)
}

fn touching(args: &mut Args) -> Answer<Value> {
    let (this, tag) = (args.this()?, args.optional(|args| args.text("tag"))?);
    let ids = this.id.map(|id| args.call.scene_mut().touching(id));
    called(args.call, ids.unwrap_or_default(), tag)
}

fn build(args: &mut Args) -> Answer<()> {
    let (this, splits) =
        (args.this()?, args.optional(|args| args.typed("splits", Type::Whole(0, limits::SPLITS.into())))?);
    act(args.call, &this, |scene, id| scene.build_asteroid(id, splits))
}

fn split(args: &mut Args) -> Answer<()> {
    act(args.call, &args.this()?, Scene::split_asteroid)
}

fn split_points(args: &mut Args) -> Answer<Value> {
    let (points, roughness) =
        (args.typed("points", Type::Points)?, args.optional(|args| args.within("roughness", 0.0, 0.5))?);
    let points = points.points().filter(|points| (3..=limits::CORNERS / 2).contains(&points.len()));
    let points = points.ok_or(format!("Asteroid.split takes from 3 to {} points", limits::CORNERS / 2))?;
    let doubled = asteroid::split(points, roughness.unwrap_or(0.2), &mut args.call.scene_mut().generators.shapes);
    args.call.lua_value(&Typed::Points(doubled.into()))
}

fn sample(args: &mut Args) -> Answer<Value> {
    let (call, this) = (args.call, args.this()?);
    let target = args
        .optional(|args| args.object("target", "a body, a wall, a land or a side", SOLIDS))?
        .map(|target| target.id);
    let scene = call.scene();
    let probe = this.id.and_then(|id| scene.object(id)).filter(|_| target != Some(None));
    let Some(sample) = probe.and_then(|probe| scene.sample(probe, target.flatten())) else { return Ok(Value::Nil) };
    call.record([
        ("point", Dimension::Length, Typed::Vec(sample.point)),
        ("normal", Dimension::Plain, Typed::Vec(sample.normal)),
        ("angle", Dimension::Plain, Typed::Num(angle_of(sample.normal))),
        ("depth", Dimension::Length, Typed::Num(sample.depth)),
        ("hits", Dimension::Plain, Typed::Int(sample.hits as i64)),
        ("buried", Dimension::Plain, Typed::Bool(sample.buried)),
    ])
}
