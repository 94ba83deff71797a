//! How a hit lies in Lua's heap: a userdata that holds a `Hit`, with no finalizer.

use super::heap::{self, Stamp};
use crate::scene::Hit;
use mlua::{AnyUserData, Lua, Table, ffi};

/// `parties` becomes its user value.
pub fn create(lua: &Lua, hit: &Hit, metatable: Table, parties: Table) -> mlua::Result<AnyUserData> {
    // SAFETY: this runs as a protected call, with the two tables on the stack. The new block has the usual layout.
    unsafe {
        lua.exec_raw((metatable, parties), |state| {
            let content = ffi::lua_newuserdatauv(state, size_of::<Hit>(), 1);
            content.cast::<Hit>().write_unaligned(*hit);
            heap::mark_as_hit(content);
            ffi::lua_insert(state, -3);
            ffi::lua_setiuservalue(state, -3, 1);
            ffi::lua_setmetatable(state, -2);
        })
    }
}

pub fn hit_in(data: &AnyUserData) -> Option<Hit> {
    let content = data.to_pointer();
    // SAFETY: the reference keeps it alive, and only `create` marks a block as a hit.
    unsafe { Stamp::of(content).is_hit().then(|| content.cast::<Hit>().read_unaligned()) }
}
