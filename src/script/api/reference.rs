//! The editor's stubs and the reference page, both written from the tables of fields and functions.

use super::classes::CLASSES;
use super::{Entry, LIBRARIES, Owner, entries};
use crate::input::{Key, PAD_AXES, PAD_BUTTONS};
use crate::scene::field::{Access, FieldDef, Type, Unset};
use crate::scene::{Kind, Kinds, kinds};

/// Name, type and help.
pub(super) type Record = &'static [(&'static str, &'static str, &'static str)];

pub(super) const HIT_FIELDS: Record = &[
    ("point", "Vector", "Where they met."),
    ("normal", "Vector", "The unit vector toward `a`."),
    ("speed", "number", "Of approach, in pixels a tick."),
    ("impulse", "number", "The momentum that changed hands."),
    ("count", "integer", "How many times the pair struck in this tick."),
    ("part_a", "Body", "The part of `a` that touched, or `a` itself if it is no compound."),
    ("part_b", "Object", "The same for `b`."),
];
pub(super) const MOUSE_FIELDS: Record = &[
    ("x", "number", "In world coordinates."),
    ("y", "number", "In world coordinates."),
    ("pos", "Vector", "`x` and `y` as a vector."),
    ("wheel", "number", "Notches turned in this tick. Away from you is positive."),
];
pub(super) const KEYS_FIELDS: Record = &[("text", "string", "What was typed in this tick, as UTF-8.")];
const VECTOR_FIELDS: Record = &[("x", "number", "To the right."), ("y", "number", "Downward.")];
const SAMPLE_FIELDS: Record = &[
    ("point", "Vector", "The mean of the rim points that are in solid."),
    ("normal", "Vector", "The unit vector from there to the centre. If they coincide, the nearest way out."),
    ("angle", "number", "Of the normal."),
    ("depth", "number", "How far along the normal the probe must move to be clear."),
    ("hits", "integer", "How many rim points are in solid."),
    ("buried", "boolean", "Whether all are."),
];
const RAY_FIELDS: Record = &[
    ("object", "Object", "What the ray met."),
    ("point", "Vector", "Where."),
    ("normal", "Vector", "Of the surface there."),
    ("distance", "number", "From the ray's start."),
];
const CONTACT_FIELDS: Record = &[
    ("object", "Object", "What touches the body."),
    ("point", "Vector", "Where."),
    ("normal", "Vector", "The unit vector toward the body."),
    ("force", "Vector", "On the body, friction included."),
];
const MAP_OBJECT_FIELDS: Record = &[
    ("x", "number", "Of its top left corner."),
    ("y", "number", "Of the same."),
    ("pos", "Vector", "Its middle."),
    ("width", "number", "0 for a point."),
    ("height", "number", "0 for a point."),
    ("angle", "number", "In radians."),
    ("points", "Vector[]?", "Of a polygon or a line."),
    ("[string]", "any", "Its name, type and properties, as they are in Tiled."),
];
const CALLBACKS: Record = &[
    ("update", "", "Runs on every tick, before the physics step."),
    (
        "on_hit",
        "a: Body, b: Object, hit: Hit",
        "Runs once for each pair that began to touch. `a` is a body, the older if both are.",
    ),
    (
        "on_leave",
        "a: Body, b: Object",
        "Runs for each pair that stopped touching, sensors too, unless one of the two was removed.",
    ),
    ("on_break", "joint: Joint", "Runs for each joint that broke. It has been removed, and has its last values."),
    ("draw", "", "Runs at the end of every tick, with or without a window."),
];
const STATE: &str = "Lives through reloads. It holds tables with their classes, vectors, objects and functions.";

/// Those of a global table that is no set-up call.
fn fields_of(library: &str) -> Record {
    match library {
        "mouse" => MOUSE_FIELDS,
        "keys" => KEYS_FIELDS,
        _ => &[],
    }
}

fn class_name(kind: Kind) -> String {
    format!("{kind:?}")
}

/// What may be written to a field or, with `reads`, what it gives.
fn lua_type(ty: Type, reads: bool) -> String {
    let point = if reads { "Vector" } else { "Point" };
    match ty {
        Type::Number(..) => "number".into(),
        Type::Whole(..) => "integer".into(),
        Type::NumberOrFalse(..) => "number|false".into(),
        Type::Bool => "boolean".into(),
        Type::Text | Type::Picture => "string".into(),
        Type::Choice(choices) => format!("\"{}\"", choices.join("\"|\"")),
        Type::Choices(choices) => format!("(\"{}\")[]", choices.join("\"|\"")),
        Type::TextOrNumber => "string|number".into(),
        Type::Vector | Type::Direction => point.into(),
        Type::DirectionOrBool => format!("boolean|{point}"),
        // It reads as it was written, and the server would take any sum with it for a vector.
        Type::NumberOrVector if reads => "any".into(),
        Type::NumberOrVector => format!("number|{point}"),
        Type::Edge => if reads { "Side" } else { "number|boolean" }.into(),
        Type::Color => "Color".into(),
        Type::ColorOrFalse => "Color|false".into(),
        Type::Points => format!("{point}[]"),
        Type::Ignore => "string|Object|(string|Object)[]".into(),
        Type::Body => "Body".into(),
        Type::Object => "Object".into(),
        Type::Bodies => "Body[]".into(),
        Type::BodyOrPoint => format!("Body|{point}"),
        Type::Range => "number[]".into(),
        Type::Table => "table".into(),
        Type::Function => "function".into(),
        Type::Target => "Object|table".into(),
        Type::Span(..) => "number|number[]".into(),
        Type::ColorSpan => "Color|Color[]".into(),
        Type::Flip => "boolean|\"x\"|\"y\"|\"xy\"".into(),
        Type::Animation => "AnimationKeys|string".into(),
        Type::Map => "string".into(),
        Type::Rows => "string|string[]".into(),
        Type::Legend => "table<string, TileKeys>".into(),
        Type::Names => "string[]|string|boolean".into(),
        Type::Seed => if reads { "integer" } else { "integer|\"random\"" }.into(),
        Type::Canvas => "Canvas".into(),
    }
}

fn default_of(def: &FieldDef) -> String {
    match def.unset {
        _ if def.access == Access::ReadOnly => "read only".into(),
        Unset::Nothing => String::new(),
        Unset::Inherited => "the world's".into(),
        Unset::Worked(how) => how.into(),
        unset => format!("`{}`", unset.value()),
    }
}

fn params(list: &str) -> impl Iterator<Item = (&str, &str)> {
    list.split(", ").filter_map(|param| param.split_once(": "))
}

fn names(list: &str) -> String {
    params(list).map(|(name, _)| name.trim_end_matches('?')).collect::<Vec<_>>().join(", ")
}

fn function_stub(name: &str, list: &str, returns: &str, help: &str) -> String {
    let mut stub = format!("---{help}\n");
    stub.extend(params(list).map(|(name, ty)| format!("---@param {name} {ty}\n")));
    stub.extend(returns.split(", ").filter(|ty| !ty.is_empty()).map(|ty| format!("---@return {ty}\n")));
    let pairs = [("x", "y", "at"), ("x1", "y1", "from"), ("x2", "y2", "to"), ("width", "height", "size")];
    // Each pair of numbers may be one point, whatever the others are.
    let mut forms = vec![list.to_owned()];
    for (x, y, both) in pairs {
        let pair = format!("{x}: number, {y}: number");
        let paired: Vec<_> = forms
            .iter()
            .filter(|it| it.contains(&pair))
            .map(|it| it.replace(&pair, &format!("{both}: Point")))
            .collect();
        forms.extend(paired);
    }
    let this = name
        .split_once(':')
        .map_or(String::new(), |(class, _)| format!("self: {}, ", class.trim_end_matches("_methods")));
    let circle = "x: number, y: number, radius: number";
    forms.extend((!this.is_empty() && list.contains(circle)).then(|| list.replace(circle, "corners: Point[]")));
    let colon = if returns.is_empty() { "" } else { ": " };
    stub.extend(forms[1..].iter().map(|form| format!("---@overload fun({this}{form}){colon}{returns}\n")));
    format!("{stub}function {name}({}) end\n\n", names(list))
}

fn entry_stub(name: &str, entry: &Entry) -> String {
    function_stub(name, entry.params, entry.returns, entry.help)
}

fn field_stubs(kind: Kind, as_keys: bool) -> String {
    let stub = |def: &FieldDef| {
        let default = Some(default_of(def)).filter(|default| !default.is_empty() && as_keys);
        let default = default.map_or(String::new(), |default| format!(" Default: {default}."));
        let mark = if as_keys && (def.unset != Unset::Worked("required") || kind == Kind::Wall) { "?" } else { "" };
        // The server has one type for reading and writing, and a vector may be written as a list.
        let is_written = !as_keys && def.access != Access::ReadOnly;
        let ty = lua_type(def.ty, !as_keys);
        let list = if is_written && ty.ends_with("Vector") { "|number[]" } else { "" };
        format!("---@field {}{mark} {ty}{list} {}{default}\n", def.field.name(), def.help)
    };
    kind.fields().filter(|def| def.access != if as_keys { Access::ReadOnly } else { Access::Given }).map(stub).collect()
}

fn record_stubs(record: Record) -> String {
    record.iter().map(|(name, ty, help)| format!("---@field {name} {ty} {help}\n")).collect()
}

fn union(of: Kinds) -> String {
    Kind::ALL.into_iter().filter(|kind| kind.is(of)).map(class_name).collect::<Vec<_>>().join("|")
}

/// For the Lua language server.
pub fn stubs() -> String {
    let mut out = String::from(
        "---@meta\n-- Carom's API, for the editor. `carom new` wrote this file, and no scene loads it.\n\n",
    );
    out += "---@alias Point Vector|number[]|{x: number, y: number}\n---@alias Color string|number[]\n";
    out += "---@alias Style Color|StyleKeys\n---@alias Button \"left\"|\"right\"|\"middle\"\n";
    let keys: Vec<_> = Key::names().chain(Key::aliases()).map(|name| format!("{name:?}")).collect();
    out += &format!("---@alias Key {}\n", keys.join("|"));
    out += &format!("---@alias Body {}\n---@alias Object {}\n\n", union(kinds::BODIES), union(kinds::OBJECTS));
    out +=
        &format!("---@alias Joint {}\n\n---@class Contact\n{}\n", union(kinds::JOINTS), record_stubs(CONTACT_FIELDS));
    let operators = ["add(Point)", "sub(Point)", "mul(number|Point)", "div(number|Point)", "unm"];
    let operators: String = operators.map(|operator| format!("---@operator {operator}: Vector\n")).concat();
    let records = [("Vector", VECTOR_FIELDS, Owner::Vector, operators.as_str()), ("Hit", HIT_FIELDS, Owner::Hit, "")];
    out += &format!(
        "---@alias PadButton \"{}\"\n---@alias PadAxis \"{}\"\n\n",
        PAD_BUTTONS.join("\"|\""),
        PAD_AXES.join("\"|\"")
    );
    let classes = CLASSES.map(|class| (class.name, class.fields, Owner::Class(class.name), ""));
    for (class, fields, owner, operators) in records.into_iter().chain(classes) {
        out += &format!("---@class {class}\n{}{operators}local {class}_methods = {{}}\n\n", record_stubs(fields));
        out.extend(
            entries()
                .filter(|entry| entry.owner == owner)
                .map(|entry| entry_stub(&format!("{class}_methods:{}", entry.name), entry)),
        );
    }
    out +=
        &format!("---@class Sample\n{}\n---@class RayHit\n{}\n", record_stubs(SAMPLE_FIELDS), record_stubs(RAY_FIELDS));
    out += &format!("---@class MapObject\n{}\n", record_stubs(MAP_OBJECT_FIELDS));
    for kind in Kind::ALL {
        let class = class_name(kind);
        if kind != Kind::Side {
            out += &format!("---@class (exact) {class}Keys\n{}\n", field_stubs(kind, true));
        }
        if kind.is(kinds::OBJECTS) {
            out += &format!("---@class {class}\n{}local {class}_methods = {{}}\n\n", field_stubs(kind, false));
            let methods = entries().filter(|entry| matches!(entry.owner, Owner::Objects(of) if kind.is(of)));
            out.extend(methods.map(|entry| entry_stub(&format!("{class}_methods:{}", entry.name), entry)));
        }
    }
    for library in LIBRARIES {
        let call = entries().find(|entry| entry.owner == Owner::Global && entry.name == library);
        out +=
            &format!("{}---@class carom.{library}\n", call.map_or(String::new(), |call| format!("---{}\n", call.help)));
        let settings = Kind::ALL.into_iter().find(|kind| !kind.is(kinds::OBJECTS) && kind.title() == library);
        out += &settings.map_or(record_stubs(fields_of(library)), |kind| field_stubs(kind, false));
        if let Some(call) = call {
            out += &format!(
                "---@overload fun({}){}{}\n",
                call.params,
                if call.returns.is_empty() { "" } else { ": " },
                call.returns
            );
        }
        out += &format!("{library} = {{}}\n\n");
    }
    let is_plain = |entry: &&Entry| match entry.owner {
        Owner::Global => !LIBRARIES.contains(&entry.name),
        Owner::Library(library) => LIBRARIES.contains(&library) || entry.name == "noise",
        _ => false,
    };
    out.extend(entries().filter(is_plain).map(|entry| entry_stub(&entry.title(), entry)));
    out += &function_stub("math.atan2", "y: number, x: number", "number", "The older name of `math.atan`.");
    out += &function_stub("math.pow", "x: number, y: number", "number", "The older way to write `x ^ y`.");
    for (name, list, help) in CALLBACKS {
        out += &format!("---{help}\n---@type fun({list})?\n{name} = nil\n\n");
    }
    out + &format!("---{STATE}\n---@type table<any, any>\nstate = {{}}\n")
}

#[cfg(test)]
mod page;
#[cfg(any(in_page, test))]
mod vocabulary;
#[cfg(any(in_page, test))]
pub use vocabulary::vocabulary;
