//! The set-up calls, their fields, and the world's queries.

use super::Owner::{Global, Library};
use super::methods::called;
use super::{Args, api, key_text, names_of, with_name};
use crate::scene::field::{Access, FieldDef};
use crate::scene::{Kind, kinds};
use crate::script::host::{Answer, Call};
use mlua::Value;

api! {
    Global, "scene" ("keys: SceneKeys"), "Sets up the window. A second call changes only the keys given.",
        Nothing(|args| set_up(args, Kind::Scene));
    Global, "world" ("keys: WorldKeys"), "Sets the constants that bodies inherit.", Nothing(|args| set_up(args, Kind::World));
    Global, "walls" ("keys: WallsKeys"), "Makes the sides. As fields they read as objects: `walls.bottom.bounce = 0`.",
        Nothing(|args| set_up(args, Kind::Walls));
    Global, "camera" ("keys: CameraKeys"), "Sets the world point at the middle of the view, and the zoom.",
        Nothing(|args| set_up(args, Kind::Camera));
    Global, "defaults" ("tag: string, keys: DefaultsKeys"),
        "Live values for every body with that tag. A body's own value comes first, then its tag's, then the world's.",
        Nothing(defaults);
    Library("world"), "bodies" ("tag?: string") -> "Body[]",
        "All bodies, or those with that tag, name or kind, in order of creation.", One(bodies);
    Library("world"), "find" ("name: string") -> "Object?", "The object with that name.", One(find);
    Library("world"), "at" ("point: Point") -> "Body?", "The topmost body at the point.", One(at);
    Library("world"), "near" ("point: Point, radius: number, tag?: string") -> "Body[]",
        "The bodies of which some part is within the radius, in order of creation.", One(near);
    Library("world"), "ray" ("from: Point, to: Point") -> "RayHit?",
        "The first thing on the way. A ray passes through sensors, and through a body or wall that it starts in.", One(ray);
}

fn set_up(args: &mut Args, kind: Kind) -> Answer<()> {
    let props = args.keys(kind)?.props;
    args.call.change(|scene| props.iter().try_for_each(|(field, value)| scene.set_setting(kind, *field, value.clone())))
}

fn field(kind: Kind, key: &Value) -> Answer<&'static FieldDef> {
    let unknown = || kind.unknown("field", &key_text(key), names_of(Library(kind.title()))).into();
    with_name(key, |name| kind.field_named(name)).ok_or_else(unknown)
}

pub(super) fn read(call: Call, kind: Kind, key: &Value) -> Answer<Value> {
    let value = call.scene().setting(kind, field(kind, key)?.field);
    call.lua_value(&value)
}

pub(super) fn write(call: Call, kind: Kind, key: &Value, value: &Value) -> Answer<()> {
    let def = field(kind, key)?;
    if def.access == Access::ReadOnly {
        return Err(format!("{}.{} is read only", kind.title(), def.field.name()).into());
    }
    let value = call.for_field(def, value)?;
    call.change(|scene| scene.set_setting(kind, def.field, value))
}

fn defaults(args: &mut Args) -> Answer<()> {
    let (tag, keys) = (args.text("tag")?, args.keys(Kind::Defaults)?);
    args.call.change(|scene| scene.set_defaults(&tag, keys.props.iter().cloned()))
}

fn bodies(args: &mut Args) -> Answer<Value> {
    let tag = args.optional(|args| args.text("tag"))?;
    let scene = args.call.scene();
    args.call.handle_list(&match tag {
        Some(word) => scene.bodies_called(&word),
        None => scene.objects().filter(|object| object.kind.is(kinds::BODIES)).map(|body| body.id).collect(),
    })
}

fn find(args: &mut Args) -> Answer<Value> {
    let name = args.text("name")?;
    let found = args.call.scene().find(&name);
    found.map_or(Ok(Value::Nil), |id| args.call.handle(id))
}

fn at(args: &mut Args) -> Answer<Value> {
    let point = args.point("point")?;
    let topmost = args.call.scene_mut().physics.near(point, 0.0).pop();
    topmost.map_or(Ok(Value::Nil), |slot| args.call.handle(args.call.scene().in_slot(slot).id))
}

fn near(args: &mut Args) -> Answer<Value> {
    let (point, radius) = (args.point("point")?, args.within("radius", 0.0, 1e12)?);
    let (tag, slots) = (args.optional(|args| args.text("tag"))?, args.call.scene_mut().physics.near(point, radius));
    called(args.call, slots, tag)
}

fn ray(args: &mut Args) -> Answer<Value> {
    let (call, from, to) = (args.call, args.point("from")?, args.point("to")?);
    let Some((slot, touch)) = call.scene_mut().physics.ray(from, to) else { return Ok(Value::Nil) };
    let record = [
        ("object", call.handle(call.scene().in_slot(slot).id)?),
        ("point", call.vec(touch.point)?),
        ("normal", call.vec(touch.normal)?),
        ("distance", Value::Number(touch.distance)),
    ];
    Ok(Value::Table(call.lua.create_table_from(record)?))
}
