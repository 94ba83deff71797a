//! The API's names with their help, for the playground's editor. `web/src/playground/language.ts` reads it.

use super::*;
use serde_json::{Map, Value as Json, json};

fn word(name: &str, kind: &str, detail: &str, help: &str) -> Json {
    json!({ "name": name, "kind": kind, "detail": detail, "help": help })
}

fn function(entry: &Entry) -> Json {
    word(entry.name, "function", &format!("({})", names(entry.params)), entry.help)
}

fn field(def: &FieldDef) -> Json {
    let default = Some(default_of(def)).filter(|default| !default.is_empty() && def.access != Access::ReadOnly);
    let help = default.map_or(def.help.to_owned(), |default| format!("{} Default: {default}.", def.help));
    word(def.field.name(), "property", &lua_type(def.ty, false), &help)
}

fn record(record: Record) -> impl Iterator<Item = Json> {
    record.iter().map(|(name, ty, help)| word(name, "property", ty, help))
}

fn functions(is_owner: impl Fn(Owner) -> bool) -> impl Iterator<Item = Json> {
    entries().filter(move |entry| is_owner(entry.owner)).map(function)
}

/// `members` are by class or library, and `keys` by the class whose table has them.
pub fn vocabulary() -> Json {
    let (mut members, mut keys) = (Map::new(), Map::new());
    for kind in Kind::ALL {
        keys.insert(class_name(kind), kind.fields().filter(|def| def.access != Access::ReadOnly).map(field).collect());
        if kind.is(kinds::OBJECTS) {
            let methods = functions(|owner| matches!(owner, Owner::Objects(of) if kind.is(of)));
            members.insert(class_name(kind), kind.fields().map(field).chain(methods).collect());
        }
    }
    for library in LIBRARIES.into_iter().filter(|library| *library != "Asteroid") {
        let settings = Kind::ALL.into_iter().find(|kind| !kind.is(kinds::OBJECTS) && kind.title() == library);
        let fields = settings.into_iter().flat_map(|kind| kind.fields().map(field));
        let fields = fields.chain(record(if library == "mouse" { MOUSE_FIELDS } else { &[] }));
        members.insert(library.into(), fields.chain(functions(|owner| owner == Owner::Library(library))).collect());
    }
    members.insert("Vector".into(), record(VECTOR_FIELDS).chain(functions(|owner| owner == Owner::Vector)).collect());
    members.insert("hit".into(), record(HIT_FIELDS).chain(functions(|owner| owner == Owner::Hit)).collect());

    let is_callable = |name: &str| entries().any(|entry| entry.owner == Owner::Global && entry.name == name);
    let libraries = LIBRARIES.into_iter().filter(|name| !is_callable(name)).map(|name| word(name, "namespace", "", ""));
    let callbacks =
        CALLBACKS.iter().map(|(name, list, help)| word(name, "function", &format!("({})", names(list)), help));
    let globals = functions(|owner| owner == Owner::Global).chain(libraries).chain(callbacks);
    let globals: Json = globals.chain([word("state", "variable", "table", STATE)]).collect();
    // The class of the table that each function takes, such as `BallKeys` for `Ball`.
    let table_of = |entry: &Entry| {
        let class =
            params(entry.params).find_map(|(_, ty)| ty.strip_suffix("Keys").or((ty == "Style").then_some(ty)))?;
        Some((entry.title(), json!(class)))
    };
    json!({ "globals": globals, "members": members, "keys": keys, "tables": entries().filter_map(table_of).collect::<Map<_, _>>() })
}
