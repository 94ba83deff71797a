//! How an engine object lies in Lua's heap: a userdata that names it, with no finalizer and nothing kept by Rust.
//!
//! Its user value is the object's `data`. Once the object is removed it is a tombstone instead, which holds `data` in turn.

use super::heap::{self, Stamp};
use super::tombstones::{self, Tombstones};
use crate::scene::{Field, Id, Kind, Remains};
use mlua::{AnyUserData, FromLua, IntoLua, Lua, Table, ffi};
use std::ffi::c_int;
use std::sync::Arc;

/// The serial number is in the stamp.
#[derive(Clone, Copy)]
struct Content {
    slot: u32,
    kind: Kind,
    is_gone: bool,
}

#[derive(Clone)]
pub struct Handle(AnyUserData);

/// The user value in which a joint's tombstone keeps one of its bodies.
fn body_slot(field: Field) -> c_int {
    if field == Field::A { 2 } else { 3 }
}

pub fn user_value<T: FromLua>(lua: &Lua, owner: &AnyUserData, number: c_int) -> mlua::Result<T> {
    // SAFETY: the userdata is on the stack.
    unsafe {
        lua.exec_raw(owner, |state| {
            ffi::lua_getiuservalue(state, -1, number);
            ffi::lua_replace(state, -2);
        })
    }
}

fn set_user_value(lua: &Lua, owner: &AnyUserData, number: c_int, value: impl IntoLua) -> mlua::Result<()> {
    // SAFETY: the userdata and the value are on the stack.
    unsafe { lua.exec_raw((owner, value), |state| _ = ffi::lua_setiuservalue(state, -2, number)) }
}

/// If the userdata at `index` is a handle, pushes its `data` or nil, and gives its object and the key of its tombstone.
/// The stack must have two free slots.
pub(super) unsafe fn push_data(state: *mut ffi::lua_State, index: c_int) -> Option<(Id, Option<u64>)> {
    // SAFETY: only `Handle::new` marks a block as an object.
    unsafe {
        let place = ffi::lua_touserdata(state, index);
        let stamped = Stamp::of(place).object()?;
        let content = place.cast::<Content>().read();
        ffi::lua_getiuservalue(state, index, 1);
        let key = content.is_gone.then(|| {
            let key = tombstones::key_at(ffi::lua_touserdata(state, -1));
            ffi::lua_getiuservalue(state, -1, 1);
            ffi::lua_replace(state, -2);
            key
        });
        Some((Id { slot: content.slot, ..stamped }, key))
    }
}

impl Handle {
    pub fn new(lua: &Lua, metatable: Table, id: Id, kind: Kind) -> mlua::Result<Self> {
        // SAFETY: this runs as a protected call, with the metatable on the stack. The new block has the usual layout.
        unsafe {
            lua.exec_raw(metatable, |state| {
                let content = ffi::lua_newuserdatauv(state, size_of::<Content>(), 1);
                content.cast::<Content>().write(Content { slot: id.slot, kind, is_gone: false });
                heap::mark_as_object(content, id);
                ffi::lua_insert(state, -2);
                ffi::lua_setmetatable(state, -2);
            })
        }
    }

    pub fn of(value: &mlua::Value) -> Option<Self> {
        value.as_userdata().filter(|data| named_by(data).is_some()).cloned().map(Self)
    }

    fn content(&self) -> Content {
        // SAFETY: only `new` marks a block as an object, and the reference keeps it alive.
        unsafe { self.0.to_pointer().cast::<Content>().read() }
    }

    fn set_content(&self, content: Content) {
        // SAFETY: as above, and no reference to the content is ever made.
        unsafe { self.0.to_pointer().cast_mut().cast::<Content>().write(content) }
    }

    pub fn id(&self) -> Id {
        Id { slot: self.content().slot, ..named_by(&self.0).unwrap_or(Id::NOBODY) }
    }

    pub fn kind(&self) -> Kind {
        self.content().kind
    }

    pub fn is_gone(&self) -> bool {
        self.content().is_gone
    }

    /// Makes it stand for another object.
    pub fn point_at(&self, id: Id, kind: Kind) {
        self.set_content(Content { slot: id.slot, kind, ..self.content() });
        // SAFETY: see `content`.
        unsafe { heap::mark_as_object(self.0.to_pointer().cast_mut(), id) }
    }

    fn tombstone(&self, lua: &Lua) -> mlua::Result<Option<AnyUserData>> {
        self.is_gone().then(|| user_value(lua, &self.0, 1)).transpose()
    }

    /// Its `data`, if that has been made.
    pub fn data(&self, lua: &Lua) -> mlua::Result<Option<Table>> {
        user_value(lua, self.tombstone(lua)?.as_ref().unwrap_or(&self.0), 1)
    }

    /// Takes a table, or nil.
    pub fn set_data(&self, lua: &Lua, data: impl IntoLua) -> mlua::Result<()> {
        set_user_value(lua, self.tombstone(lua)?.as_ref().unwrap_or(&self.0), 1, data)
    }

    pub fn remains(&self, lua: &Lua, tombstones: &Tombstones) -> mlua::Result<Option<Arc<Remains>>> {
        // SAFETY: the user value of a handle that is gone is a tombstone.
        Ok(self
            .tombstone(lua)?
            .and_then(|tombstone| tombstones.register().get(unsafe { tombstones::key_at(tombstone.to_pointer()) })))
    }

    /// Marks the object as removed.
    pub fn mark_removed(&self, lua: &Lua, tombstone: AnyUserData) -> mlua::Result<()> {
        if let Some(data) = self.data(lua)? {
            set_user_value(lua, &tombstone, 1, data)?;
        }
        set_user_value(lua, &self.0, 1, tombstone)?;
        self.set_content(Content { is_gone: true, ..self.content() });
        Ok(())
    }

    /// The body that a removed joint had as `a` or `b`.
    pub fn kept_body(&self, lua: &Lua, field: Field) -> mlua::Result<mlua::Value> {
        self.tombstone(lua)?.map_or(Ok(mlua::Nil), |tombstone| user_value(lua, &tombstone, body_slot(field)))
    }

    pub fn keep_body(&self, lua: &Lua, field: Field, body: mlua::Value) -> mlua::Result<()> {
        self.tombstone(lua)?.map_or(Ok(()), |tombstone| set_user_value(lua, &tombstone, body_slot(field), body))
    }
}

fn named_by(data: &AnyUserData) -> Option<Id> {
    // SAFETY: the reference keeps it alive.
    unsafe { Stamp::of(data.to_pointer()) }.object()
}

impl FromLua for Handle {
    fn from_lua(value: mlua::Value, _: &Lua) -> mlua::Result<Self> {
        match value {
            mlua::Value::UserData(data) if named_by(&data).is_some() => Ok(Self(data)),
            other => Err(mlua::Error::runtime(format!("a {} is no engine object", other.type_name()))),
        }
    }
}

impl From<Handle> for mlua::Value {
    fn from(handle: Handle) -> Self {
        Self::UserData(handle.0)
    }
}

impl IntoLua for Handle {
    fn into_lua(self, _: &Lua) -> mlua::Result<mlua::Value> {
        Ok(self.into())
    }
}
