//! A hash of all that a table holds, to tell cheaply whether it has changed. It allocates nothing, and no Lua code runs.

use super::vectors;
use crate::limits;
use mlua::{Lua, Table, ffi};
use std::ffi::c_int;
use std::hash::{DefaultHasher, Hash, Hasher};

struct Walk {
    hasher: DefaultHasher,
    /// How many more bytes it may read. A table can hold another so many times that no walk would end.
    budget: usize,
}

/// `None` if the table is deeper or larger than `scene.saved` may be.
pub fn of(lua: &Lua, table: &Table) -> mlua::Result<Option<u64>> {
    let (mut walk, mut is_whole) = (Walk { hasher: DefaultHasher::new(), budget: limits::SAVED_BYTES }, false);
    // SAFETY: this runs as a protected call, with the table on the stack. Each level takes two more slots.
    unsafe {
        lua.exec_raw::<()>(table, |state| {
            ffi::luaL_checkstack(state, 2 * limits::SAVED_DEPTH as c_int + 4, std::ptr::null());
            is_whole = walk.add(state, 1, 0).is_some();
        })
    }?;
    Ok(is_whole.then(|| walk.hasher.finish()))
}

impl Walk {
    /// `at` counts from the bottom of the stack. If it gives up, it leaves values on the stack.
    unsafe fn add(&mut self, state: *mut ffi::lua_State, at: c_int, depth: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        // SAFETY: each value is read as the type that it has, and `of` has made room on the stack.
        unsafe {
            let kind = ffi::lua_type(state, at);
            match kind {
                ffi::LUA_TBOOLEAN => (kind, ffi::lua_toboolean(state, at)).hash(&mut self.hasher),
                ffi::LUA_TNUMBER if ffi::lua_isinteger(state, at) != 0 => {
                    (-kind, ffi::lua_tointeger(state, at)).hash(&mut self.hasher)
                }
                ffi::LUA_TNUMBER => (kind, ffi::lua_tonumber(state, at).to_bits()).hash(&mut self.hasher),
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(state, at, &mut length);
                    self.budget = self.budget.checked_sub(length)?;
                    (kind, std::slice::from_raw_parts(start.cast::<u8>(), length)).hash(&mut self.hasher);
                }
                ffi::LUA_TUSERDATA => {
                    let vector = vectors::at(ffi::lua_touserdata(state, at));
                    (kind, vector.map(|vector| vector.to_array().map(f64::to_bits))).hash(&mut self.hasher);
                }
                ffi::LUA_TTABLE if depth >= limits::SAVED_DEPTH => return None,
                ffi::LUA_TTABLE => {
                    kind.hash(&mut self.hasher);
                    ffi::lua_pushnil(state);
                    while ffi::lua_next(state, at) != 0 {
                        let top = ffi::lua_gettop(state);
                        self.add(state, top - 1, depth + 1)?;
                        self.add(state, top, depth + 1)?;
                        ffi::lua_pop(state, 1);
                    }
                    ffi::LUA_TNIL.hash(&mut self.hasher);
                }
                _ => kind.hash(&mut self.hasher),
            }
        }
        Some(())
    }
}
