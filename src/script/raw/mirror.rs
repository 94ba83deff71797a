//! Keeps mlua in step with a Lua state whose memory is put back to an earlier moment.
//!
//! This relies on how mlua 0.12.3 works inside, which is why `Cargo.toml` pins it. mlua's private fields can't be put back
//! with the memory, so the restored state is changed to agree with them. Three things matter:
//!
//! - **The stack of references** is that of a coroutine in the registry. mlua remembers its height, its room, and in which
//!   slots it keeps blank error values for its next callbacks. Between ticks all other slots are nil.
//! - **An error value** owns memory of Rust's, which its finalizer frees. One that an image may bring back is never finalized.
//! - **A binding** owns its closure in the same way. `host::keep` holds each one until the state is closed.

use super::heap;
use mlua::{Lua, ffi};
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

type State = *mut ffi::lua_State;

/// Its address is the key of the metatable of mlua's error values in the registry.
static ERRORS: u8 = 0;

fn errors_key() -> *const c_void {
    (&raw const ERRORS).cast()
}

pub struct Mirror {
    references: State,
}

/// The stack of references, as mlua takes it to be.
pub struct Expected {
    references: State,
    height: c_int,
    blanks: Vec<c_int>,
    /// The content of a blank error value, which owns nothing.
    blank: Vec<MaybeUninit<u8>>,
}

impl Mirror {
    /// For a state that has no coroutines of its own yet.
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        // The first callback makes the first blank.
        crate::script::host::keep(lua, |_, ()| Ok(()))?.call::<()>(())?;
        let mut found = None;
        // SAFETY: this runs as a protected call, and only reads the other stack.
        unsafe {
            lua.exec_raw::<()>((), |state| {
                let mut threads = (1..=ffi::lua_rawlen(state, ffi::LUA_REGISTRYINDEX) as i64).filter_map(|index| {
                    ffi::lua_rawgeti(state, ffi::LUA_REGISTRYINDEX, index);
                    let thread = ffi::lua_tothread(state, -1);
                    ffi::lua_pop(state, 1);
                    (!thread.is_null() && thread != state).then_some(thread)
                });
                let Some(references) = threads.next() else { return };
                let is_blank = |slot: &c_int| ffi::lua_type(references, *slot) == ffi::LUA_TUSERDATA;
                let Some(blank) = (1..=ffi::lua_gettop(references)).find(is_blank) else { return };
                if ffi::lua_getmetatable(references, blank) != 0 {
                    ffi::lua_xmove(references, state, 1);
                    ffi::lua_getfield(state, -1, c"__gc".as_ptr());
                    ffi::lua_pushcclosure(state, finalize, 1);
                    ffi::lua_setfield(state, -2, c"__gc".as_ptr());
                    ffi::lua_rawsetp(state, ffi::LUA_REGISTRYINDEX, errors_key());
                    found = Some(Self { references });
                }
            })?;
        }
        found.ok_or_else(|| mlua::Error::runtime("this version of mlua is not the one that Carom was written for"))
    }

    /// `None` if Rust still holds a Lua value, which a restored state would not have.
    pub unsafe fn expected(&self, state: State) -> Option<Expected> {
        let references = self.references;
        // SAFETY: the caller has the state at rest. mlua leaves room for three more values on its stack.
        unsafe {
            let height = ffi::lua_gettop(references);
            let blanks: Vec<_> = (1..=height).filter(|slot| ffi::lua_isnil(references, *slot) == 0).collect();
            let are_blank = blanks.iter().all(|slot| {
                ffi::lua_pushvalue(references, *slot);
                ffi::lua_xmove(references, state, 1);
                let is_blank = is_error(state, -1);
                ffi::lua_pop(state, 1);
                is_blank
            });
            let content = |slot: &c_int| {
                let start = ffi::lua_touserdata(references, *slot).cast::<MaybeUninit<u8>>();
                std::slice::from_raw_parts(start, ffi::lua_rawlen(references, *slot)).to_vec()
            };
            let blank = are_blank.then(|| blanks.first().map(content).unwrap_or_default())?;
            Some(Expected { references, height, blanks, blank })
        }
    }
}

impl Expected {
    /// Makes the stack of a state that has just been restored so. It fails only for lack of memory, and the state must
    /// then be restored again or closed.
    pub unsafe fn meet(&self, state: State) -> bool {
        unsafe extern "C-unwind" fn refill(state: State) -> c_int {
            // SAFETY: the argument points to an `Expected`, and nothing needs dropping when an error jumps out.
            unsafe {
                let expected = &*ffi::lua_touserdata(state, 1).cast::<Expected>();
                for slot in &expected.blanks {
                    let content = ffi::lua_newuserdatauv(state, expected.blank.len(), 1).cast::<MaybeUninit<u8>>();
                    content.copy_from_nonoverlapping(expected.blank.as_ptr(), expected.blank.len());
                    ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, errors_key());
                    ffi::lua_setmetatable(state, -2);
                    ffi::lua_xmove(state, expected.references, 1);
                    ffi::lua_replace(expected.references, *slot);
                }
            }
            0
        }
        // SAFETY: the caller has the state at rest. The coroutine is as old as the state, so every image has it.
        unsafe {
            ffi::lua_settop(self.references, 0);
            // mlua doubles its room when it is full, and keeps three slots over.
            if ffi::lua_checkstack(self.references, 2 * self.height + ffi::LUA_MINSTACK) == 0 {
                return false;
            }
            ffi::lua_settop(self.references, self.height);
            ffi::lua_pushcfunction(state, refill);
            ffi::lua_pushlightuserdata(state, std::ptr::from_ref(self).cast_mut().cast());
            let status = ffi::lua_pcall(state, 1, 0, 0);
            ffi::lua_settop(state, 0);
            status == ffi::LUA_OK
        }
    }
}

/// The stack must have two free slots.
unsafe fn is_error(state: State, index: c_int) -> bool {
    // SAFETY: only the stack is used.
    unsafe {
        if ffi::lua_type(state, index) != ffi::LUA_TUSERDATA || ffi::lua_getmetatable(state, index) == 0 {
            return false;
        }
        ffi::lua_rawgetp(state, ffi::LUA_REGISTRYINDEX, errors_key());
        let is_same = ffi::lua_rawequal(state, -1, -2) != 0;
        ffi::lua_pop(state, 2);
        is_same
    }
}

/// Stands in for mlua's finalizer, which is its upvalue. It would free an error again each time that an image brought it back.
unsafe extern "C-unwind" fn finalize(state: State) -> c_int {
    // SAFETY: the argument is an error value, which has one user value.
    unsafe {
        let original = ffi::lua_tocfunction(state, ffi::lua_upvalueindex(1));
        original.filter(|_| !heap::may_be_in_image(state, 1)).map_or(0, |original| original(state))
    }
}

/// `release(value, metatable)` finalizes an error value whose text has been taken. Left to the collector, it might get into
/// an image first. A `__close` may have kept the value, so it gets that metatable whether or not it could be finalized.
pub unsafe extern "C-unwind" fn release(state: State) -> c_int {
    // SAFETY: only the stack is used. Without its metatable, mlua never reads the value again.
    unsafe {
        if is_error(state, 1) && ffi::lua_istable(state, 2) != 0 {
            ffi::luaL_callmeta(state, 1, c"__gc".as_ptr());
            ffi::lua_settop(state, 2);
            ffi::lua_setmetatable(state, 1);
        }
    }
    0
}
