//! Every function that the engine gives a script, described once. The editor's stubs and the reference read this too.

mod args;
mod classes;
mod data;
mod fragments;
mod gfx;
mod hit;
mod input;
mod methods;
mod objects;
mod queries;
mod random;
pub mod reference;
mod session;
mod settings;
mod sound;
mod tiles;
mod vector;
mod water;

pub use hit::hit_arguments;
pub(super) use vector::OPERATIONS;

use super::convert::describe;
use super::host::{Answer, Call, Complaint, Host, bind};
use super::raw::shortcuts::Shortcut;
use crate::files::text::readable;
use crate::scene::{Kind, Kinds};
use crate::spelling::{shortened, suggestion};
use args::Args;
use mlua::{Function, Lua, MultiValue, Table, Value};
use std::rc::Rc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    Global,
    /// A global table, such as `gfx`.
    Library(&'static str),
    Objects(Kinds),
    /// One of `classes::CLASSES`.
    Class(&'static str),
    Vector,
    Hit,
}

#[derive(Clone, Copy)]
enum Run {
    Nothing(fn(&mut Args) -> Answer<()>),
    One(fn(&mut Args) -> Answer<Value>),
    Many(fn(&mut Args) -> Answer<MultiValue>),
}

pub struct Entry {
    pub owner: Owner,
    pub name: &'static str,
    /// As LuaLS writes them, such as `x: number, style?: Style`. The pair `x: number, y: number` may be one vector.
    pub params: &'static str,
    pub returns: &'static str,
    pub help: &'static str,
    run: Run,
}

/// `owner, "name" ("params") -> "returns", "help", Kind(function);`
macro_rules! api {
    ($($owner:expr, $name:literal ($params:literal) $(-> $returns:literal)?, $help:literal, $kind:ident($run:expr);)*) => {
        pub(super) static ENTRIES: &[super::Entry] = &[$(super::Entry {
            owner: $owner,
            name: $name,
            params: $params,
            returns: concat!($($returns)?),
            help: $help,
            run: super::Run::$kind($run),
        }),*];
    };
}
use api;

pub fn entries() -> impl Iterator<Item = &'static Entry> {
    [settings::ENTRIES, session::ENTRIES, random::ENTRIES, objects::ENTRIES, methods::ENTRIES, fragments::ENTRIES]
        .into_iter()
        .chain([vector::ENTRIES, hit::ENTRIES, queries::ENTRIES, input::ENTRIES, gfx::ENTRIES, sound::ENTRIES])
        .chain([tiles::ENTRIES, data::ENTRIES, water::ENTRIES])
        .flatten()
}

impl Entry {
    /// As a message names it.
    pub fn title(&self) -> String {
        match self.owner {
            Owner::Global => self.name.to_owned(),
            Owner::Library(library) => format!("{library}.{}", self.name),
            _ => format!(":{}", self.name),
        }
    }

    /// A point may come as two numbers, and a method has its object first.
    fn most_arguments(&self) -> usize {
        let is_method = !matches!(self.owner, Owner::Global | Owner::Library(_));
        self.params.matches(": ").count() + self.params.matches("Point").count() + usize::from(is_method)
    }

    fn function(&'static self, lua: &Lua, host: &Rc<Host>, skips_self: bool) -> mlua::Result<Function> {
        fn args<'a>(entry: &'static Entry, call: Call<'a>, mut values: MultiValue, skips_self: bool) -> Args<'a> {
            if skips_self {
                values.pop_front();
            }
            Args { call, entry, values }
        }
        match self.run {
            Run::Nothing(run) => bind(lua, host, move |call, values| args(self, call, values, skips_self).run(run)),
            Run::One(run) => bind(lua, host, move |call, values| args(self, call, values, skips_self).run(run)),
            Run::Many(run) => bind(lua, host, move |call, values| args(self, call, values, skips_self).run(run)),
        }
    }
}

fn names_of(owner: Owner) -> impl Iterator<Item = &'static str> {
    entries().filter(move |entry| entry.owner == owner).map(|entry| entry.name)
}

/// The functions of one owner, which its `__index` looks up.
struct Methods(Vec<(&'static Entry, mlua::RegistryKey)>);

impl Methods {
    fn new(lua: &Lua, host: &Rc<Host>, wanted: impl Fn(Owner) -> bool) -> mlua::Result<Self> {
        let kept = |entry: &'static Entry| Ok((entry, lua.create_registry_value(entry.function(lua, host, false)?)?));
        entries().filter(|entry| wanted(entry.owner)).map(kept).collect::<mlua::Result<_>>().map(Self)
    }

    fn get(&self, lua: &Lua, name: &str, applies: impl Fn(Owner) -> bool) -> Option<Value> {
        let (_, key) = self.0.iter().find(|(entry, _)| entry.name == name && applies(entry.owner))?;
        lua.registry_value(key).ok()
    }
}

/// Calls `use_it` with a key's text, which is empty for a key that is no text.
#[inline]
fn with_name<T>(key: &Value, use_it: impl FnOnce(&str) -> T) -> T {
    match key {
        Value::String(name) => use_it(str::from_utf8(&name.as_bytes()).unwrap_or_default()),
        _ => use_it(""),
    }
}

fn key_text(key: &Value) -> String {
    key.as_string().map_or_else(|| describe(key), |name| shortened(&readable(&name.as_bytes()), 40))
}

fn no_such(owner: &str, key: &Value, names: impl IntoIterator<Item = &'static str>) -> Complaint {
    let name = key_text(key);
    format!("{owner} has no field '{name}'{}", suggestion(&name, names)).into()
}

/// A global table whose unknown names are errors. It can be called if a global function has its name.
fn library(lua: &Lua, host: &Rc<Host>, name: &'static str) -> mlua::Result<Table> {
    let (table, metatable) = (lua.create_table()?, lua.create_table()?);
    for entry in entries() {
        match entry.owner {
            Owner::Library(owner) if owner == name => table.raw_set(entry.name, entry.function(lua, host, false)?)?,
            Owner::Global if entry.name == name => {
                let call = entry.function(lua, host, true)?;
                metatable.raw_set(
                    "__call",
                    if name == "vec" { Shortcut::MAKE_VECTOR.before(lua, host, call)? } else { call },
                )?
            }
            _ => {}
        }
    }
    let settings = [Kind::Scene, Kind::World, Kind::Camera, Kind::Walls].into_iter().find(|kind| kind.title() == name);
    let read = bind(lua, host, move |call, (_, key): (Value, Value)| match settings {
        Some(kind) => settings::read(call, kind, &key),
        None if name == "mouse" => input::read_mouse(call, &key),
        None if name == "keys" => input::read_keys(call, &key),
        None => Err(no_such(name, &key, names_of(Owner::Library(name)))),
    });
    metatable.raw_set("__index", read?)?;
    let write = bind(lua, host, move |call, (_, key, value): (Value, Value, Value)| match settings {
        Some(kind) => settings::write(call, kind, &key, &value),
        None => Err(format!("{name}.{} can't be written; keep your own values in state", key_text(&key)).into()),
    });
    metatable.raw_set("__newindex", write?)?;
    metatable.raw_set("__metatable", false)?;
    table.set_metatable(Some(metatable))?;
    Ok(table)
}

const LIBRARIES: [&str; 10] = ["scene", "world", "camera", "walls", "vec", "Asteroid", "mouse", "keys", "gfx", "sound"];

pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    vector::register(lua, host)?;
    objects::register(lua, host)?;
    hit::register(lua, host)?;
    classes::CLASSES.iter().try_for_each(|class| class.register(lua, host))?;
    let (globals, math) = (lua.globals(), lua.globals().raw_get::<Table>("math")?);
    for entry in entries() {
        match entry.owner {
            Owner::Global if !LIBRARIES.contains(&entry.name) => {
                globals.raw_set(entry.name, entry.function(lua, host, false)?)?
            }
            Owner::Library("math") => math.raw_set(entry.name, entry.function(lua, host, false)?)?,
            _ => {}
        }
    }
    LIBRARIES.into_iter().try_for_each(|name| globals.raw_set(name, library(lua, host, name)?))
}
