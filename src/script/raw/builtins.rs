//! The bare C functions that the standard libraries and `prelude.lua` are given.

use super::{mirror, order, watchdog};
use mlua::{Lua, Table, ffi};
use std::ffi::c_int;

/// Functions of one number, from `libm`, whose bits are the same on every machine.
macro_rules! from_libm {
    ($($name:ident)*) => {
        [$((stringify!($name), {
            unsafe extern "C-unwind" fn function(state: *mut ffi::lua_State) -> c_int {
                // SAFETY: only the stack is used.
                unsafe { ffi::lua_pushnumber(state, libm::$name(ffi::luaL_checknumber(state, 1))) };
                1
            }
            function as ffi::lua_CFunction
        })),*]
    };
}

unsafe extern "C-unwind" fn atan(state: *mut ffi::lua_State) -> c_int {
    // SAFETY: only the stack is used.
    unsafe {
        let (y, x) = (ffi::luaL_checknumber(state, 1), ffi::luaL_optnumber(state, 2, 1.0));
        ffi::lua_pushnumber(state, libm::atan2(y, x));
    }
    1
}

/// Lua's `^`. See `lua_config.h`.
#[unsafe(no_mangle)]
extern "C" fn carom_pow(base: f64, exponent: f64) -> f64 {
    libm::pow(base, exponent)
}

/// `engine` is the table that `prelude.lua` gets.
pub fn install(lua: &Lua, math: &Table, engine: &Table) -> mlua::Result<()> {
    // SAFETY: the functions given to this keep to Lua's calling convention.
    let bare = |function: ffi::lua_CFunction| unsafe { lua.create_c_function(function) };
    for (name, function) in from_libm!(sin cos tan asin acos exp sinh cosh tanh log log2 log10) {
        math.set(name, bare(function)?)?;
    }
    math.set("atan", bare(atan)?)?;
    engine.set("sorted_keys", bare(order::sorted_keys)?)?;
    engine.set("first_key", bare(order::first_key)?)?;
    engine.set("precedes", bare(order::precedes)?)?;
    engine.set("is_in_order", bare(order::is_in_order)?)?;
    engine.set("within", bare(watchdog::within)?)?;
    engine.set("release", bare(mirror::release)?)
}
