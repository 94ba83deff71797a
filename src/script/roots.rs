//! The table of roots: the names through which a reload finds the new script's version of a class or a function.
//!
//! It holds the scopes below. Scripts never see it.

use super::fault::PRELUDE;
use crate::files::Listing;
use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Table};

pub const GLOBALS: &str = "globals";
/// What `require` has loaded. `prelude.lua` puts it there, with `require` itself.
pub const MODULES: &str = "modules";
pub const REQUIRE: &str = "require";
/// A list of the engine's functions, in the order in which they were made.
pub const BINDINGS: &str = "bindings";
/// `scene.saved`.
pub const SAVED: &str = "saved";
/// For each file, its top-level locals as they were when it ended.
pub const LOCALS: &str = "locals";

const ROOTS: &str = "carom.roots";
const WATCH_LOCALS: &str = "carom.watch_locals";

/// Goes before a file's first line. The file starts with a stand-in for its `_ENV`, and closes that as it ends.
const PREAMBLE: &[u8] = b"local carom_top_level <close> = _ENV _ENV = _ENV[1];";

pub fn all(lua: &Lua) -> mlua::Result<Table> {
    if let Some(roots) = lua.named_registry_value(ROOTS)? {
        return Ok(roots);
    }
    let roots = lua.create_table_from([(GLOBALS, lua.globals()), (BINDINGS, lua.create_table()?)])?;
    roots.raw_set(LOCALS, lua.create_table()?)?;
    lua.set_named_registry_value(ROOTS, &roots)?;
    Ok(roots)
}

pub fn scope(lua: &Lua, name: &str) -> mlua::Result<Table> {
    all(lua)?.raw_get(name)
}

/// It needs the whole `debug` library.
pub fn install(lua: &Lua) -> mlua::Result<()> {
    let watch: Function =
        lua.load(include_str!("locals.lua")).set_name(format!("={PRELUDE}")).call(scope(lua, LOCALS)?)?;
    lua.set_named_registry_value(WATCH_LOCALS, watch)
}

/// Compiles a file so that it notes its top-level locals.
pub fn compile(lua: &Lua, listing: &Listing) -> mlua::Result<Function> {
    let chunk = |text: Vec<u8>| lua.load(text).set_name(format!("@{}", listing.name)).set_mode(ChunkMode::Text);
    let stand_in: Table = lua.named_registry_value::<Function>(WATCH_LOCALS)?.call(&*listing.name)?;
    // A file with all the 200 locals that Lua allows has no room for the preamble's.
    let watched = chunk([PREAMBLE, &listing.text].concat()).set_environment(stand_in).into_function();
    watched.or_else(|_| chunk(listing.text.to_vec()).into_function())
}
