//! Turns the standard libraries into those that scenes get. `prelude.lua` and `order.lua` are its part in Lua.

use super::host::{Host, bind, keep};
use super::{carry, fault, leash, mirror, order, roots};
use crate::files::text::lua_source;
use mlua::{Function, Lua, LuaString, Table, Value, ffi};
use std::ffi::c_int;
use std::rc::Rc;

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

pub fn bare(lua: &Lua, function: ffi::lua_CFunction) -> mlua::Result<Function> {
    // SAFETY: the functions given to this keep to Lua's calling convention.
    unsafe { lua.create_c_function(function) }
}

pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let math: Table = lua.globals().get("math")?;
    for (name, function) in from_libm!(sin cos tan asin acos exp sinh cosh tanh log log2 log10) {
        math.set(name, bare(lua, function)?)?;
    }
    math.set("atan", bare(lua, atan)?)?;

    let engine = lua.create_table()?;
    engine.set("sorted_keys", bare(lua, order::sorted_keys)?)?;
    engine.set("first_key", bare(lua, order::first_key)?)?;
    engine.set("precedes", bare(lua, order::precedes)?)?;
    engine.set("index_mark", order::INDEX_MARK)?;
    engine.set("is_in_order", bare(lua, order::is_in_order)?)?;
    engine.set("within", bare(lua, leash::within)?)?;
    engine.set("must_stop", keep(lua, |_, ()| Ok(leash::must_stop()))?)?;
    let as_text = |lua: &Lua, error: Value| match error {
        Value::Error(error) => lua.create_string(fault::message_of(&error)).map(Value::String),
        other => Ok(other),
    };
    engine.set("as_text", keep(lua, as_text)?)?;
    engine.set("release", bare(lua, mirror::release)?)?;
    engine.set("tick", bind(lua, host, |call, ()| Ok(call.scene().tick))?)?;
    let write = bind(lua, host, |call, (text, is_warning): (LuaString, bool)| {
        call.host.write(&text.as_bytes(), is_warning);
        Ok(())
    });
    engine.set("write", write?)?;
    let find_module = bind(lua, host, |call, name: LuaString| {
        let (path, bytes) = call.host.files.module(&name.to_string_lossy())?;
        let shown = call.host.files.source.shown.with_file_name(&path);
        Ok((call.host.compile(call.lua, &path, &shown, lua_source(&bytes))?, path))
    });
    engine.set("find_module", find_module?)?;
    engine.set("roots", roots::all(lua)?)?;
    roots::install(lua)?;
    carry::install(lua, host, &engine)?;
    let part = |source: &'static str| lua.load(source).set_name(format!("={}", fault::PRELUDE));
    engine.set("order", part(include_str!("order.lua")).into_function()?)?;
    part(include_str!("prelude.lua")).call(engine)
}
