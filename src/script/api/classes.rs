//! Values that have fields and methods, but are no part of the scene: a sound that is playing, and a gamepad.
//!
//! Each is a plain table with one of the engine's metatables, so a reload carries it as it does any table with a class.

use super::{Methods, Owner, key_text, names_of, no_such, with_name};
use crate::script::host::{Answer, Call, Host, bind};
use crate::script::roots;
use mlua::{Lua, Table, Value};
use std::rc::Rc;

pub struct Class {
    pub name: &'static str,
    /// The name, type and help of each field.
    pub fields: super::reference::Record,
    pub read: fn(Call, &Table, &str) -> Answer<Value>,
    pub write: fn(Call, &Table, &str, &Value) -> Answer<()>,
}

pub static CLASSES: [&Class; 2] = [&super::sound::VOICE, &super::input::GAMEPAD];

impl Class {
    fn key(&self) -> String {
        format!("carom.class.{}", self.name)
    }

    pub fn instance(&self, call: Call) -> Answer<Table> {
        let table = call.lua.create_table()?;
        table.set_metatable(Some(call.lua.named_registry_value(&self.key())?))?;
        Ok(table)
    }

    /// The value before the colon.
    pub fn this(&self, args: &mut super::Args) -> Answer<Table> {
        let metatable: Table = args.call.lua.named_registry_value(&self.key())?;
        let this = args.next().as_table().filter(|table| table.metatable() == Some(metatable)).cloned();
        this.ok_or_else(|| args.lacks_colon(&self.name.to_lowercase()))
    }

    fn field(&self, key: &Value) -> Answer<&'static str> {
        let names = || self.fields.iter().map(|(name, ..)| *name);
        let found = with_name(key, |name| names().find(|own| *own == name));
        found.ok_or_else(|| no_such(self.name, key, names().chain(names_of(Owner::Class(self.name)))))
    }

    pub(super) fn register(&'static self, lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
        let (methods, metatable) =
            (Methods::new(lua, host, |owner| owner == Owner::Class(self.name))?, lua.create_table()?);
        let read = bind(lua, host, move |call, (this, key): (Table, Value)| {
            let method = with_name(&key, |name| methods.get(call.lua, name, |_| true));
            method.map_or_else(|| (self.read)(call, &this, self.field(&key)?), Ok)
        });
        metatable.raw_set("__index", read?)?;
        let write = bind(lua, host, move |call, (this, key, value): (Table, Value, Value)| {
            self.field(&key).and_then(|_| (self.write)(call, &this, &key_text(&key), &value))
        });
        metatable.raw_set("__newindex", write?)?;
        metatable.raw_set("__metatable", false)?;
        roots::scope(lua, roots::BINDINGS)?.raw_push(&metatable)?;
        lua.set_named_registry_value(&self.key(), metatable)
    }
}
