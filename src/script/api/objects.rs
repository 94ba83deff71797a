//! The constructors, and reading and writing an object's fields.

use super::Owner::{self, Global};
use super::{Args, Methods, api, key_text, with_name};
use crate::scene::field::{Access, Type};
use crate::scene::{Field, Id, Kind};
use crate::script::convert::{for_lua_field, refusal};
use crate::script::host::{Answer, Call, Complaint, Host, bind};
use crate::script::raw::handle::Handle;
use crate::script::raw::shortcuts::Shortcut;
use mlua::{Lua, Value};
use std::rc::Rc;

api! {
    Global, "Ball" ("keys?: BallKeys") -> "Ball", "A round body.", One(|args| construct(args, Kind::Ball));
    Global, "Asteroid" ("keys?: AsteroidKeys") -> "Asteroid", "A rock, made by splitting a triangle's sides again and again.",
        One(|args| construct(args, Kind::Asteroid));
    Global, "Box" ("keys?: BoxKeys") -> "Box", "A rectangular body.", One(|args| construct(args, Kind::Box));
    Global, "Polygon" ("keys: PolygonKeys") -> "Polygon", "A body with any simple outline, dents included.",
        One(|args| construct(args, Kind::Polygon));
    Global, "Capsule" ("keys?: CapsuleKeys") -> "Capsule", "A bar with round ends.", One(|args| construct(args, Kind::Capsule));
    Global, "Compound" ("keys: CompoundKeys") -> "Compound", "Bodies fused into one, with `pos` at their centre of mass.",
        One(|args| construct(args, Kind::Compound));
    Global, "Cutout" ("keys: CutoutKeys") -> "Cutout", "A body whose shape is the solid part of a picture.",
        One(|args| construct(args, Kind::Cutout));
    Global, "Water" ("keys?: WaterKeys") -> "Water", "A liquid. It fills its shape, less what is solid, and with none starts empty.",
        One(|args| construct(args, Kind::Water));
    Global, "Wall" ("keys: WallKeys") -> "Wall", "A solid line, two-sided with round ends. With `vel` or `spin` it moves.",
        One(|args| construct(args, Kind::Wall));
    Global, "Land" ("keys?: LandKeys") -> "Land", "Any picture, made solid.", One(|args| construct(args, Kind::Land));
    Global, "Tilemap" ("keys: TilemapKeys") -> "Tilemap", "A level of tiles, from Tiled or typed as text.",
        One(|args| construct(args, Kind::Tilemap));
    Global, "Sprite" ("keys: SpriteKeys") -> "Sprite", "A picture with a place and no physics.", One(|args| construct(args, Kind::Sprite));
    Global, "Particles" ("keys?: ParticlesKeys") -> "Particles", "Gives off specks that are only for show.",
        One(|args| construct(args, Kind::Particles));
    Global, "Canvas" ("keys?: CanvasKeys") -> "Canvas", "Keeps what is drawn on it with the style key `canvas`.",
        One(|args| construct(args, Kind::Canvas));
    Global, "Timer" ("keys: TimerKeys") -> "Timer", "Calls a function later, or again and again, before `update`.",
        One(|args| construct(args, Kind::Timer));
    Global, "Tween" ("keys: TweenKeys") -> "Tween", "Moves values to others over some ticks, from what they are on its first.",
        One(|args| construct(args, Kind::Tween));
    Global, "Probe" ("keys?: ProbeKeys") -> "Probe", "A circle that feels a surface by testing points on its rim.",
        One(|args| construct(args, Kind::Probe));
    Global, "Field" ("keys?: FieldKeys") -> "Field", "Accelerates the bodies round a point, whatever their mass.",
        One(|args| construct(args, Kind::Field));
    Global, "Pin" ("keys: PinKeys") -> "Pin", "A hinge.", One(|args| construct(args, Kind::Pin));
    Global, "Rod" ("keys: RodKeys") -> "Rod", "Keeps two things at one distance.", One(|args| construct(args, Kind::Rod));
    Global, "Rope" ("keys: RopeKeys") -> "Rope", "Keeps two things within a distance.", One(|args| construct(args, Kind::Rope));
    Global, "Spring" ("keys: SpringKeys") -> "Spring", "Pulls and pushes two things toward a distance.",
        One(|args| construct(args, Kind::Spring));
    Global, "Weld" ("keys: WeldKeys") -> "Weld", "Holds two bodies together as they stand.", One(|args| construct(args, Kind::Weld));
    Global, "Slider" ("keys: SliderKeys") -> "Slider", "Lets a body slide along a rail, and not turn.",
        One(|args| construct(args, Kind::Slider));
    Global, "Wheel" ("keys: WheelKeys") -> "Wheel", "Lets the wheel `a` turn freely, on a spring along an axis of `b`.",
        One(|args| construct(args, Kind::Wheel));
    Global, "Pulley" ("keys: PulleyKeys") -> "Pulley", "A rope from `a` over two fixed points to `b`. It can go slack.",
        One(|args| construct(args, Kind::Pulley));
    Global, "Gear" ("keys: GearKeys") -> "Gear", "Ties the spins of two bodies together. Each needs a `Pin` or a `Wheel` of its own.",
        One(|args| construct(args, Kind::Gear));
}

fn construct(args: &mut Args, kind: Kind) -> Answer<Value> {
    let (call, keys) = (args.call, args.keys(kind)?);
    call.check_record(kind, keys.data.as_ref())?;
    let id = call.change(|scene| scene.create(kind, keys.props))?;
    call.note_origin(id)?;
    note_site(call, id, kind);
    let handle = call.handle(id)?;
    if let (Some(handle), Some(data)) = (Handle::of(&handle), keys.data) {
        handle.set_data(call.lua, data)?;
    }
    Ok(handle)
}

/// Tells a new object the innermost line of the user's own that is running.
fn note_site(call: Call, id: Id, kind: Kind) {
    let notes = &mut *call.host.notes.borrow_mut();
    let mut read = |frame: &mlua::debug::Debug| {
        let listing = notes.sources.get(frame.source().source?.strip_prefix('@')?)?;
        Some(notes.sites.count(listing, frame.current_line()?, kind, call.host.is_loading.get()))
    };
    let origin = (1..20).map_while(|level| call.lua.inspect_stack(level, &mut read)).flatten().next();
    call.scene_mut().set_origin(id, origin);
}

fn has_method(kind: Kind, owner: Owner) -> bool {
    matches!(owner, Owner::Objects(kinds) if kind.is(kinds))
}

fn unknown(kind: Kind, key: &Value, is_write: bool) -> Complaint {
    let (name, methods) = (key_text(key), super::entries().filter(|entry| has_method(kind, entry.owner)));
    let error = kind.unknown("field", &name, methods.map(|entry| entry.name));
    match is_write && kind.field(Field::Data).is_some() && !error.contains("did you mean") {
        true => format!("{error}\nyour own values go in data, as in {}.data.{name} = ...", kind.name()).into(),
        false => error.into(),
    }
}

#[inline]
fn read(call: Call, methods: &Methods, this: &Handle, key: &Value) -> Answer<Value> {
    let kind = this.kind();
    let Some(def) = with_name(key, |name| kind.field_named(name)).filter(|def| def.access != Access::Given) else {
        let method = with_name(key, |name| methods.get(call.lua, name, |owner| has_method(kind, owner)));
        return method.ok_or_else(|| unknown(kind, key, false));
    };
    let value = match (call.remains(this)?, def.field) {
        (_, Field::Data) => return Ok(Value::Table(call.data(this)?)),
        (_, field @ (Field::Objects | Field::Properties)) => return super::tiles::read(call, this, field),
        (_, field) if def.ty.stays_in_lua() => return Ok(call.data(this)?.raw_get(field.name())?),
        (Some(remains), field @ (Field::A | Field::B)) if remains.get(field).object().is_some() => {
            return Ok(this.kept_body(call.lua, field)?);
        }
        (Some(remains), field) => remains.get(field),
        (None, field) => {
            let scene = call.scene();
            scene.object(this.id()).map(|object| scene.get(object, field)).unwrap_or_default()
        }
    };
    call.measure(def.dimension, value)
}

#[inline]
fn write(call: Call, this: &Handle, key: &Value, value: &Value) -> Answer<()> {
    let (id, kind, is_gone) = (this.id(), this.kind(), this.is_gone());
    let def = with_name(key, |name| kind.field_named(name)).ok_or_else(|| unknown(kind, key, true))?;
    let name = def.field.name();
    match (def.access, def.field) {
        _ if is_gone => Ok(()),
        (Access::ReadOnly, Field::Speed) => {
            Err("speed is read only; write vel, as in ball.vel = ball.vel:limited(5)".into())
        }
        (Access::ReadOnly, Field::Alive) => Err(format!("alive is read only; call {}:remove()", kind.name()).into()),
        (Access::ReadOnly, _) => Err(format!("{}'s {name} is read only", kind.title()).into()),
        (Access::Once | Access::Given, _) => {
            Err(format!("{name} is given when the object is made, and can't be changed").into())
        }
        (_, Field::Data) if value.is_table() || value.is_nil() => Ok(this.set_data(call.lua, value)?),
        (_, Field::Data) => Err(refusal(name, Type::Table, value)),
        _ if def.ty.stays_in_lua() => Ok(call.data(this)?.raw_set(name, for_lua_field(def, value.clone())?)?),
        (_, field) => {
            let value = call.for_field(def, value)?;
            call.change(|scene| scene.set(id, field, value))
        }
    }
}

/// Such as `Ball 'player'` or `Ball 12`, the same in every run.
fn describe(call: Call, handle: Handle) -> Answer<String> {
    let name = match call.remains(&handle)? {
        Some(remains) => Some(remains.get(Field::Name)),
        None => call.scene().object(handle.id()).and_then(|object| object.props.get(Field::Name).cloned()),
    };
    let name = name
        .filter(|name| name.as_text().is_some())
        .map_or({ handle.id().serial }.to_string(), |name| name.to_string());
    Ok(format!("{} {name}{}", handle.kind().title(), if handle.is_gone() { " (removed)" } else { "" }))
}

pub(super) fn register(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let methods = Methods::new(lua, host, |owner| matches!(owner, Owner::Objects(_)))?;
    let index = bind(lua, host, move |call, (this, key): (Handle, Value)| read(call, &methods, &this, &key))?;
    let index = Shortcut::READ_FIELD.before(lua, host, index)?;
    let assign = bind(lua, host, |call, (this, key, value): (Handle, Value, Value)| write(call, &this, &key, &value))?;
    let assign = Shortcut::WRITE_FIELD.before(lua, host, assign)?;
    let metatable = host.handles.metatable(lua)?;
    metatable.raw_set("__name", "Carom object")?;
    metatable.raw_set("__metatable", false)?;
    metatable.raw_set("__index", index)?;
    metatable.raw_set("__newindex", assign)?;
    metatable.raw_set("__tostring", bind(lua, host, describe)?)
}
