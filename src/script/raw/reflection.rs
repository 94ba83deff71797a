//! What a reload needs of functions, coroutines and the call stack, and mlua doesn't offer.

use super::heap;
use mlua::{Function, Lua, Value, ffi};
use std::ffi::c_int;

/// One upvalue of a function.
#[derive(Clone, Copy)]
pub struct Upvalue<'a>(pub &'a Function, pub u8);

impl Upvalue<'_> {
    pub fn set(self, lua: &Lua, value: Value) -> mlua::Result<()> {
        // SAFETY: the function and the value are on the stack, and Lua checks the number.
        unsafe { lua.exec_raw((self.0, value), |state| _ = ffi::lua_setupvalue(state, 1, self.1.into())) }
    }

    /// Makes it the same variable as the other, if both are upvalues of Lua functions.
    pub fn join(self, lua: &Lua, other: Upvalue) -> mlua::Result<()> {
        let (own, others) = (c_int::from(self.1), c_int::from(other.1));
        // SAFETY: the two functions are on the stack, and are checked as `lua_upvaluejoin` needs.
        unsafe {
            lua.exec_raw((self.0, other.0), |state| {
                let has = |at, number| {
                    ffi::lua_iscfunction(state, at) == 0 && !ffi::lua_upvalueid(state, at, number).is_null()
                };
                if has(1, own) && has(2, others) {
                    ffi::lua_upvaluejoin(state, 1, own, 2, others);
                }
            })
        }
    }
}

pub fn dead_coroutine(lua: &Lua) -> mlua::Result<Value> {
    // SAFETY: this runs as a protected call. A coroutine with no function is dead.
    unsafe { lua.exec_raw((), |state| _ = ffi::lua_newthread(state)) }
}

/// The identity and the current line of each function above the running binding, innermost first, and then zeros.
pub fn callers<const LEVELS: usize>(lua: &Lua) -> mlua::Result<[(u64, c_int); LEVELS]> {
    let mut lines = [(0, 0); LEVELS];
    // SAFETY: this runs as a protected call, and each function that is pushed is popped again.
    unsafe {
        lua.exec_raw::<()>((), |state| {
            let mut frame: ffi::lua_Debug = std::mem::zeroed();
            // Level 0 is this call, and level 1 the binding.
            for (line, level) in lines.iter_mut().zip(2..) {
                if ffi::lua_getstack(state, level, &mut frame) == 0 {
                    break;
                }
                ffi::lua_getinfo(state, c"fl".as_ptr(), &mut frame);
                *line = (heap::identity(state, -1), frame.currentline);
                ffi::lua_pop(state, 1);
            }
        })
    }?;
    Ok(lines)
}
