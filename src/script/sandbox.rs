//! Turns the standard libraries into those that scenes get. `prelude.lua` and `order.lua` are its part in Lua.

use super::host::{Host, bind, keep};
use super::raw::{builtins, order, watchdog};
use super::{carry, fault, roots};
use crate::files::text::lua_source;
use mlua::{Lua, LuaString, Value};
use std::rc::Rc;

pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
    let engine = lua.create_table()?;
    builtins::install(lua, &lua.globals().get("math")?, &engine)?;
    engine.set("index_mark", order::INDEX_MARK)?;
    engine.set("must_stop", keep(lua, |_, ()| Ok(watchdog::must_stop()))?)?;
    let as_text = |lua: &Lua, error: Value| match error {
        Value::Error(error) => lua.create_string(fault::message_of(&error)).map(Value::String),
        other => Ok(other),
    };
    engine.set("as_text", keep(lua, as_text)?)?;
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
