//! The modules that a script requires in play. The new top level doesn't load them, so the reload must see to them.

use crate::files::Files;
use crate::files::Listing;
use crate::files::text::lua_source;
use crate::scene::plain::{Form, Plain};
use crate::script::host::{Host, bind};
use crate::script::raw::heap;
use mlua::{Lua, LuaString, Table};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

#[derive(Clone)]
pub struct LateModule {
    /// As it was required.
    pub name: String,
    /// Its file, within the scene's folder.
    path: String,
    pub text: Arc<[u8]>,
    /// The serial numbers of what its top level made. It is empty if that ran in an earlier script.
    pub made: Range<u64>,
    /// If so, running it again would make them twice.
    pub has_made_objects: bool,
}

/// Gives `require` the two functions that it calls round a module.
pub fn install(lua: &Lua, host: &Rc<Host>, engine: &Table) -> mlua::Result<()> {
    let begin = bind(lua, host, |call, ()| Ok((heap::next_serial(call.lua), call.scene().objects_made())))?;
    engine.set("begin_module", begin)?;
    let end = bind(lua, host, |call, (name, path, first_value, first_object): (LuaString, String, u64, u64)| {
        if let (false, Ok((_, bytes))) = (call.host.is_loading.get(), call.host.files.module(&path)) {
            let module = LateModule {
                name: name.to_string_lossy(),
                path,
                text: lua_source(&bytes).into(),
                made: first_value..heap::next_serial(call.lua),
                has_made_objects: call.scene().objects_made() > first_object,
            };
            let modules = &mut call.host.notes.borrow_mut().past.modules;
            modules.retain(|other| other.name != module.name);
            modules.push(module);
        }
        Ok(())
    });
    engine.set("end_module", end?)
}

impl LateModule {
    /// The record that the next script keeps, and whether the file's code has changed. Reading it keeps it watched.
    pub fn inherit(&self, files: &Files) -> (Self, bool) {
        let text: Arc<[u8]> =
            files.module(&self.path).map_or(self.text.clone(), |(_, bytes)| lua_source(&bytes).into());
        let [old, new] = [&self.text, &text].map(|text| Listing::unnamed(text.clone()));
        let is_edited = !old.all_statements().eq(new.all_statements());
        (Self { text, made: 0..0, ..self.clone() }, is_edited)
    }
}

/// The modules that made something which `state` or `data` reaches, and that can run again. `first_in_play` is the
/// serial number at which the top level ended.
pub fn needed<'a>(modules: &'a [LateModule], live: &Plain, first_in_play: u64) -> Vec<&'a LateModule> {
    let mut unreached: Vec<_> =
        modules.iter().filter(|module| !module.has_made_objects && !module.made.is_empty()).collect();
    let (mut pending, mut is_seen): (Vec<_>, _) =
        (live.data.values().copied().collect(), vec![false; live.nodes.len()]);
    pending.extend(live.state.node());
    let mut needed = Vec::new();
    while let Some(index) = pending.pop().filter(|_| !unreached.is_empty()) {
        let node = &live.nodes[index];
        let is_top_level_local = matches!(node.form, Form::Variable { .. }) && node.serial < first_in_play;
        if !std::mem::replace(&mut is_seen[index], true) && !live.is_given(index) && !is_top_level_local {
            needed.extend(unreached.extract_if(.., |module| module.made.contains(&node.serial)));
            pending.extend(node.children());
        }
    }
    needed.sort_by_key(|module| module.made.start);
    needed
}
