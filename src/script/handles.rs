//! Keeps one handle for each engine object, so that an object is always the same Lua value.

use super::host::{Answer, Call};
use super::raw::handle::Handle;
use super::raw::tombstones::Tombstones;
use crate::scene::{Field, Id, Kind, Remains, kinds};
use mlua::{Lua, RegistryKey, Table};
use std::sync::Arc;

/// The most that the last values of removed objects may take while a script still holds them.
const MOST_REMAINS: usize = 512 << 20;

pub struct Handles {
    metatable: RegistryKey,
    /// Those of living objects, by slot + 1. A table, because references held from Rust share a small stack.
    living: RegistryKey,
    /// Those of the objects that the top level removed, which a merge must renumber too.
    early_dead: RegistryKey,
    pub tombstones: Tombstones,
}

impl Handles {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let table = || lua.create_registry_value(lua.create_table()?);
        Ok(Self { metatable: table()?, living: table()?, early_dead: table()?, tombstones: Tombstones::new(lua)? })
    }

    pub fn metatable(&self, lua: &Lua) -> mlua::Result<Table> {
        lua.registry_value(&self.metatable)
    }
}

impl Call<'_> {
    pub(super) fn living(&self) -> mlua::Result<Table> {
        self.lua.registry_value(&self.host.handles.living)
    }

    pub(super) fn early_dead(&self) -> mlua::Result<Table> {
        self.lua.registry_value(&self.host.handles.early_dead)
    }

    /// The handle of a living object, or nil.
    pub fn handle(&self, id: Id) -> Answer<mlua::Value> {
        self.handle_in(&self.living()?, id)
    }

    fn handle_in(&self, living: &Table, id: Id) -> Answer<mlua::Value> {
        let Some(kind) = self.scene().object(id).map(|object| object.kind) else { return Ok(mlua::Nil) };
        let mut handle: mlua::Value = living.raw_get(id.slot + 1)?;
        if handle.is_nil() {
            handle = self.new_handle(id, kind)?.into();
            living.raw_set(id.slot + 1, &handle)?;
        }
        Ok(handle)
    }

    pub fn handle_list(&self, ids: &[Id]) -> Answer<mlua::Value> {
        let (living, list) = (self.living()?, self.lua.create_table_with_capacity(ids.len(), 0)?);
        for (id, index) in ids.iter().zip(1..) {
            list.raw_seti(index, self.handle_in(&living, *id)?)?;
        }
        Ok(mlua::Value::Table(list))
    }

    pub(super) fn new_handle(&self, id: Id, kind: Kind) -> mlua::Result<Handle> {
        Handle::new(self.lua, self.host.handles.metatable(self.lua)?, id, kind)
    }

    /// The object's `data`, which is made when it is first asked for.
    pub fn data(&self, handle: &Handle) -> mlua::Result<Table> {
        if let Some(data) = handle.data(self.lua)? {
            return Ok(data);
        }
        let data = self.lua.create_table()?;
        handle.set_data(self.lua, &data)?;
        Ok(data)
    }

    pub(super) fn mark_removed(&self, handle: &Handle, remains: Arc<Remains>) -> mlua::Result<()> {
        handle.mark_removed(self.lua, self.host.handles.tombstones.create(self.lua, remains)?)
    }

    /// The last values, if the object has been removed.
    #[inline]
    pub fn remains(&self, handle: &Handle) -> mlua::Result<Option<Arc<Remains>>> {
        handle.remains(self.lua, &self.host.handles.tombstones)
    }

    /// Gives the handles of removed objects their last values.
    pub(super) fn bury(&self, removed: Vec<Arc<Remains>>) -> Answer<()> {
        let (living, tombstones) = (self.living()?, &self.host.handles.tombstones);
        for remains in removed {
            let Some(handle) = living.raw_get::<Option<Handle>>(remains.id.slot + 1)? else { continue };
            living.raw_set(remains.id.slot + 1, mlua::Nil)?;
            self.mark_removed(&handle, remains.clone())?;
            // A joint comes before the body that took it along, whose handle is therefore still listed.
            for field in [Field::A, Field::B].into_iter().filter(|_| remains.kind.is(kinds::JOINTS)) {
                if let Some(id) = remains.get(field).object() {
                    let listed: mlua::Value = living.raw_get(id.slot.saturating_add(1))?;
                    handle.keep_body(self.lua, field, if listed.is_nil() { self.handle(id)? } else { listed })?;
                }
            }
            if self.host.is_loading.get() {
                self.early_dead()?.raw_push(handle)?;
            }
        }
        let calls_for_collection = tombstones.register().bytes > 2 * tombstones.register().bytes_kept + (16 << 20);
        if calls_for_collection {
            self.lua.gc_collect()?;
            tombstones.note_collection();
            if tombstones.register().bytes > MOST_REMAINS {
                return Err("the script holds so many removed objects that it is past the engine's memory limit".into());
            }
        }
        Ok(())
    }
}
