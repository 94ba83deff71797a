//! Copies `state` and every object's `data` out of Lua, with their cycles and sharing. No Lua code runs.

use super::handle::Handle;
use super::host::{Answer, Call};
use super::{convert, heap, order, sandbox};
use crate::scene::Value;
use crate::scene::plain::{Item, NIL, Plain, PlainTable};
use mlua::{RegistryKey, Table, Value as Lua};
use std::collections::HashMap;
use std::ffi::c_void;

struct Exporter<'a> {
    lua: &'a mlua::Lua,
    plain: Plain,
    /// Each table met so far, at its index in the graph + 1.
    tables: Table,
    indices: HashMap<*const c_void, usize>,
    /// A long string is copied once, however many tables hold it.
    texts: HashMap<*const c_void, Value>,
}

/// Also gives the list of Lua's own tables, in the graph's order.
pub fn export(call: Call) -> Answer<(Plain, RegistryKey)> {
    let plain = Plain { tables: Vec::new(), state: NIL, data: Default::default(), gone: Default::default() };
    let mut exporter = Exporter {
        lua: call.lua,
        plain,
        tables: call.lua.create_table()?,
        indices: HashMap::new(),
        texts: HashMap::new(),
    };
    exporter.plain.state = exporter.item(call.lua.globals().raw_get("state")?)?;
    let living = call.living()?;
    let slots: Vec<_> = call.scene().objects().map(|object| object.id.slot).collect();
    for slot in slots {
        if let Some(handle) = living.raw_get::<Option<Handle>>(slot + 1)? {
            exporter.note_data(&handle)?;
        }
    }
    let sorted_keys = sandbox::bare(call.lua, order::sorted_keys)?;
    while exporter.plain.tables.len() < exporter.indices.len() {
        let table: Table = exporter.tables.raw_get(exporter.plain.tables.len() + 1)?;
        let keys: Table = sorted_keys.call(&table)?;
        let mut entries = Vec::with_capacity(keys.raw_len());
        for key in keys.sequence_values::<Lua>() {
            let key = key?;
            let value = table.raw_get(&key)?;
            entries.push((exporter.item(key)?, exporter.item(value)?));
        }
        let (has_metatable, serial) = (order::own_metatable(&table)?.is_some(), heap::table_serial(&table));
        exporter.plain.tables.push(PlainTable { entries, has_metatable, serial });
    }
    Ok((exporter.plain, call.lua.create_registry_value(exporter.tables)?))
}

impl Exporter<'_> {
    fn index(&mut self, table: Table) -> Answer<usize> {
        let next = self.indices.len();
        let index = *self.indices.entry(table.to_pointer()).or_insert(next);
        if index == next {
            self.tables.raw_set(next + 1, table)?;
        }
        Ok(index)
    }

    fn note_data(&mut self, handle: &Handle) -> Answer<()> {
        if let Some(data) = handle.data(self.lua)? {
            let index = self.index(data)?;
            self.plain.data.insert(handle.id(), index);
        }
        Ok(())
    }

    fn item(&mut self, value: Lua) -> Answer<Item> {
        Ok(Item::Value(match value {
            Lua::Nil => Value::Nil,
            Lua::Boolean(flag) => Value::Bool(flag),
            Lua::Integer(whole) => Value::Int(whole),
            Lua::Number(number) => Value::Num(number),
            Lua::String(text) => {
                self.texts.entry(text.to_pointer()).or_insert_with(|| Value::Text((*text.as_bytes()).into())).clone()
            }
            Lua::Table(table) => return Ok(Item::Table(self.index(table)?)),
            Lua::UserData(_) => match (Handle::of(&value), convert::vector(&value)) {
                (Some(handle), _) => {
                    if let Some(remains) = handle.remains(self.lua)? {
                        self.plain.gone.insert(handle.id(), remains);
                        self.note_data(&handle)?;
                    }
                    Value::Object(handle.id())
                }
                (_, Some(vector)) => Value::Vec(vector),
                _ => return Ok(Item::Code("hit")),
            },
            Lua::Thread(_) => return Ok(Item::Code("coroutine")),
            other => return Ok(Item::Code(other.type_name())),
        }))
    }
}
