//! How an engine object lies in Lua's heap: a userdata that names it, with no finalizer and nothing kept by Rust.
//!
//! Its user value is the object's `data`. Once the object is removed it is a [`Grave`] instead, which holds `data` in turn.

use super::heap::{self, Stamp};
use crate::scene::{Field, Id, Kind, Remains, Value};
use mlua::{AnyUserData, FromLua, IntoLua, Lua, Table, ffi};
use std::cell::Cell;
use std::rc::Rc;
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

/// The last values of a removed object.
struct Grave {
    remains: Arc<Remains>,
    /// Lua's collector doesn't see this memory, so it is counted here.
    tally: Rc<Cell<usize>>,
}

fn weight(remains: &Remains) -> usize {
    remains.values.iter().map(|(_, value)| size_of::<(Field, Value)>() + value.bytes()).sum()
}

impl Drop for Grave {
    fn drop(&mut self) {
        self.tally.set(self.tally.get() - weight(&self.remains));
    }
}

/// The user value in which a joint's grave keeps one of its bodies.
fn keepsake(field: Field) -> usize {
    if field == Field::A { 2 } else { 3 }
}

impl Handle {
    pub(super) fn new(lua: &Lua, metatable: Table, id: Id, kind: Kind) -> mlua::Result<Self> {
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
    pub(super) fn point_at(&self, id: Id, kind: Kind) {
        self.set_content(Content { slot: id.slot, kind, ..self.content() });
        // SAFETY: see `content`.
        unsafe { heap::mark_as_object(self.0.to_pointer().cast_mut(), id) }
    }

    fn user_value<T: FromLua>(&self, lua: &Lua) -> mlua::Result<T> {
        // SAFETY: the userdata is on the stack.
        unsafe {
            lua.exec_raw(&self.0, |state| {
                ffi::lua_getiuservalue(state, -1, 1);
                ffi::lua_replace(state, -2);
            })
        }
    }

    fn set_user_value(&self, lua: &Lua, value: impl IntoLua) -> mlua::Result<()> {
        // SAFETY: the userdata and the value are on the stack.
        unsafe { lua.exec_raw((&self.0, value), |state| _ = ffi::lua_setiuservalue(state, -2, 1)) }
    }

    fn grave(&self, lua: &Lua) -> mlua::Result<Option<AnyUserData>> {
        self.is_gone().then(|| self.user_value(lua)).transpose()
    }

    /// Its `data`, if that has been made.
    pub fn data(&self, lua: &Lua) -> mlua::Result<Option<Table>> {
        self.grave(lua)?.map_or_else(|| self.user_value(lua), |grave| grave.user_value())
    }

    /// Takes a table, or nil.
    pub fn set_data(&self, lua: &Lua, data: impl IntoLua) -> mlua::Result<()> {
        match self.grave(lua)? {
            Some(grave) => grave.set_user_value(data),
            None => self.set_user_value(lua, data),
        }
    }

    /// The last values, if the object has been removed.
    pub fn remains(&self, lua: &Lua) -> mlua::Result<Option<Arc<Remains>>> {
        self.grave(lua)?.map(|grave| grave.borrow_scoped(|grave: &Grave| grave.remains.clone())).transpose()
    }

    /// Marks the object as removed. `tally` counts the bytes of `remains` for as long as the handle lives.
    pub(super) fn lay_to_rest(&self, lua: &Lua, remains: Arc<Remains>, tally: &Rc<Cell<usize>>) -> mlua::Result<()> {
        tally.set(tally.get() + weight(&remains));
        let grave = lua.create_any_userdata(Grave { remains, tally: tally.clone() })?;
        if let Some(data) = self.data(lua)? {
            grave.set_user_value(data)?;
        }
        self.set_user_value(lua, grave)?;
        self.set_content(Content { is_gone: true, ..self.content() });
        Ok(())
    }

    /// The body that a removed joint had as `a` or `b`.
    pub fn kept_body(&self, lua: &Lua, field: Field) -> mlua::Result<mlua::Value> {
        self.grave(lua)?.map_or(Ok(mlua::Nil), |grave| grave.nth_user_value(keepsake(field)))
    }

    pub(super) fn keep_body(&self, lua: &Lua, field: Field, body: mlua::Value) -> mlua::Result<()> {
        self.grave(lua)?.map_or(Ok(()), |grave| grave.set_nth_user_value(keepsake(field), body))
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
