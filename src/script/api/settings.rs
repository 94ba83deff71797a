//! The set-up calls and their fields.

use super::Owner::{Global, Library};
use super::{Args, api, key_text, names_of, with_name};
use crate::scene::field::{Access, FieldDef};
use crate::scene::{Field, Generators, Kind, Value as Typed};
use crate::script::convert::Keys;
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
}

fn set_up(args: &mut Args, kind: Kind) -> Answer<()> {
    let (call, Keys { props, data }) = (args.call, args.keys(kind)?);
    data.map_or(Ok(()), |data| call.replace_saved(&data.raw_get(Field::Saved.name())?))?;
    props.iter().try_for_each(|(field, value)| change(call, kind, *field, value.clone()))
}

fn change(call: Call, kind: Kind, field: Field, value: Typed) -> Answer<()> {
    let is_too_late = || !call.host.is_loading.get() || call.scene().has_measures();
    if field == Field::Metre && value.number() != call.units().metre && is_too_late() {
        return Err("metre must come first, before any object and any value that has a unit".into());
    }
    if field == Field::Seed {
        choose_seed(call, &value)?;
    }
    call.change(|scene| scene.set_setting(kind, field, value))
}

/// It comes before any random number, so that a recording that is given the same seed from the start repeats the run.
fn choose_seed(call: Call, value: &Typed) -> Answer<()> {
    let host = call.host;
    if !host.is_loading.get()
        || call.scene().generators != host.first_generators
        || call.scene().setting_props(Kind::Scene).get(Field::Seed).is_some()
    {
        return Err("seed must be given once, as the script loads, before any random number or Asteroid".into());
    }
    let Some(spare) = host.spare_seed else { return Ok(()) };
    let chosen = if let Typed::Int(seed) = value { *seed as u64 } else { spare };
    // After `restart()` the generator goes on.
    if host.first_generators == Generators::new(host.seed.replace(chosen)) {
        call.scene_mut().generators = Generators::new(chosen);
    }
    Ok(())
}

fn field(kind: Kind, key: &Value) -> Answer<&'static FieldDef> {
    let unknown = || kind.unknown("field", &key_text(key), names_of(Library(kind.title()))).into();
    with_name(key, |name| kind.field_named(name)).ok_or_else(unknown)
}

pub(super) fn read(call: Call, kind: Kind, key: &Value) -> Answer<Value> {
    let def = field(kind, key)?;
    let value = match def.field {
        Field::Saved => return Ok(Value::Table(call.saved_table()?)),
        Field::Seed => Typed::Int(call.host.seed.get() as i64),
        field => call.scene().setting(kind, field),
    };
    call.measure(def.dimension, value)
}

pub(super) fn write(call: Call, kind: Kind, key: &Value, value: &Value) -> Answer<()> {
    let def = field(kind, key)?;
    if def.access == Access::ReadOnly {
        return Err(format!("{}.{} is read only", kind.title(), def.field.name()).into());
    } else if def.field == Field::Saved {
        return call.replace_saved(value);
    }
    change(call, kind, def.field, call.for_field(def, value)?)
}

fn defaults(args: &mut Args) -> Answer<()> {
    let (tag, keys) = (args.text("tag")?, args.keys(Kind::Defaults)?);
    args.call.change(|scene| scene.set_defaults(&tag, keys.props.iter().cloned()))
}
