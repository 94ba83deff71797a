//! How a vector lies in Lua's heap: a userdata of two numbers, with no finalizer and nothing of it kept by Rust.

use super::heap::{self, Stamp};
use glam::DVec2;
use mlua::{Lua, Table, Value, ffi};
use std::ffi::c_void;

/// Its address is the key of the vectors' metatable in the registry.
static METATABLE: u8 = 0;

fn key() -> *const c_void {
    (&raw const METATABLE).cast()
}

pub fn set_metatable(lua: &Lua, metatable: Table) -> mlua::Result<()> {
    // SAFETY: the table is on the stack.
    unsafe { lua.exec_raw(metatable, |state| ffi::lua_rawsetp(state, ffi::LUA_REGISTRYINDEX, key())) }
}

/// The stack must have two free slots, and an error may jump out.
pub unsafe fn push(state: *mut ffi::lua_State, vector: DVec2) {
    // SAFETY: the new block has room for two numbers, and the one user value that gives it the usual layout.
    unsafe {
        let content = ffi::lua_newuserdatauv(state, size_of::<[f64; 2]>(), 1);
        content.cast::<[f64; 2]>().write(vector.to_array());
        heap::mark_as_vector(content);
        ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, key());
        ffi::lua_setmetatable(state, -2);
    }
}

pub fn create(lua: &Lua, vector: DVec2) -> mlua::Result<Value> {
    // SAFETY: this runs as a protected call of its own.
    unsafe { lua.exec_raw((), |state| push(state, vector)) }
}

/// `content` must be null, or that of a userdata that a script holds.
pub unsafe fn at(content: *const c_void) -> Option<DVec2> {
    // SAFETY: only `push` marks a block as a vector.
    unsafe { Stamp::of(content).is_vector().then(|| content.cast::<[f64; 2]>().read().into()) }
}

pub fn of(data: &mlua::AnyUserData) -> Option<DVec2> {
    // SAFETY: the reference keeps it alive.
    unsafe { at(data.to_pointer()) }
}
