//! What lives through a reload on Lua's side: `state`, each object's `data`, and the classes and functions that they reach.
//!
//! Each script is exported as a graph when its top level ends, and the running one again at a reload. `heirs` matches the
//! two declarations, and `import` merges the three graphs into the new script's state.

mod code;
mod heirs;
mod import;
mod loops;
mod modules;
mod objects;
mod origins;
mod outside;

pub use super::raw::export::export;
pub use loops::Loop;
pub use modules::install;

use super::host::{Answer, Call};
use super::roots;
use crate::files::Listing;
use crate::scene::plain::{Form, Plain};
use crate::scene::{Declared, Scene};
use heirs::Heirs;
use import::Importer;
use mlua::{Table, Value};
use modules::LateModule;
use objects::Objects;
use std::sync::Arc;

/// What a script has done that the next one must know of.
#[derive(Clone, Default)]
pub struct Past {
    /// The serial numbers in Lua's heap at which the top level began and ended.
    pub first_own: u64,
    pub first_in_play: u64,
    pub loops: Vec<Loop>,
    origins: origins::Origins,
    modules: Vec<LateModule>,
}

/// All that a running script hands on to the next.
pub struct Legacy {
    pub plain: Plain,
    pub past: Past,
}

/// The declarations of the script that ran and of the one that takes over, with the latter's values in its graph's order.
pub struct Succession<'a> {
    pub old: &'a Declared,
    pub new: &'a mut Declared,
    pub declared: Table,
}

/// Merges the live scene and its script's `legacy` into a script that has just loaded. Says what changed.
/// `run` calls a function as the script's own code, and gives the error if there is one.
pub fn take_over(
    call: Call,
    mut scene: Scene,
    legacy: &Legacy,
    Succession { old, new, declared }: Succession,
    run: &dyn Fn(Value, &str) -> Result<(), String>,
) -> Answer<Vec<String>> {
    let mut merged = scene.merge(old, new, &call.scene())?;
    merged.changes.extend(scene.repaint(&call.host.files)?);
    let dropped = std::mem::take(&mut scene.removed);
    scene.warnings.clear();
    call.host.scene.replace(scene);
    let objects = Objects::renumber(call, &merged, &legacy.plain, dropped)?;

    let (mut old, new) = (old.packed.to_plain(), new.packed.to_plain());
    old.replace_ids(&|id| merged.stand_ins.get(&id).copied().unwrap_or(id));
    let heirs = Heirs::find(&old, &new);
    let mut importer = Importer::new(call, objects, &heirs, &legacy.plain, declared)?;
    let mut notices = require_again(call, legacy, &mut importer, run)?;
    let outcome = importer.run()?;
    merged.changes.extend(outcome.edits);

    let past = &legacy.past;
    let is_declared = |serial| serial < past.first_in_play || past.modules.iter().any(|it| it.made.contains(&serial));
    notices.extend(outcome.losses);
    notices.extend(inherit(call, past, &heirs));
    notices.extend(outside::notice(&legacy.plain, &outcome.is_reached, is_declared));
    notices.iter().for_each(|notice| call.host.warn(None, notice));
    call.host.notes.borrow_mut().notices = notices;
    Ok(merged.changes)
}

/// Loads the modules of play whose classes and functions are in use, and makes those the heirs of the live ones.
fn require_again(
    call: Call,
    Legacy { plain: live, past }: &Legacy,
    importer: &mut Importer,
    run: &dyn Fn(Value, &str) -> Result<(), String>,
) -> Answer<Vec<String>> {
    let (mut needed, mut notices) = (modules::needed(&past.modules, live, past.first_in_play), Vec::new());
    if needed.is_empty() {
        return Ok(notices);
    }
    let (require, generators): (Value, _) =
        (roots::all(call.lua)?.raw_get(roots::REQUIRE)?, call.scene().generators.clone());
    needed.retain(|module| {
        let failure = run(require.clone(), &module.name).err();
        notices.extend(failure.iter().map(|why| format!("the module '{}' runs on as it was: {why}", module.name)));
        failure.is_none()
    });
    call.scene_mut().generators = generators;
    let (fresh, values) = export(call)?;
    let heirs = Heirs::find(live, &fresh);
    for (index, node) in live.nodes.iter().enumerate() {
        let is_code = heirs.is_named(index) && !matches!(node.form, Form::Coroutine { .. } | Form::Hit);
        if let Some(heir) =
            heirs.of(index).filter(|_| is_code && needed.iter().any(|it| it.made.contains(&node.serial)))
        {
            importer.replace(index, values.raw_get(heir + 1)?, &fresh.nodes[heir].form)?;
        }
    }
    Ok(notices)
}

/// Takes on what the old script had done. Gives a notice for each edit to code that has done its work.
fn inherit(call: Call, old: &Past, heirs: &Heirs) -> Vec<String> {
    let (origins, mut notices) = old.origins.inherit(heirs, &call.scene());
    let notes = &mut *call.host.notes.borrow_mut();
    let mut listings: Vec<_> = notes.sources.current().cloned().collect();
    for (module, is_edited) in old.modules.iter().map(|module| module.inherit(&call.host.files)) {
        if is_edited && module.has_made_objects {
            notices.push(format!(
                "the module '{}' was edited, but what it made earlier in play stays as it was",
                module.name
            ));
        }
        listings.push(Arc::new(Listing::unnamed(module.text.clone())));
        if notes.past.modules.iter().all(|own| own.name != module.name) {
            notes.past.modules.push(module);
        }
    }
    notes.past.origins = origins;
    notes.past.keep_loops(old.loops.iter().filter(|it| it.is_in(&listings)));
    notices
}

impl Past {
    /// Adds those that were started in play, in place of the top level's with the same sound.
    pub fn keep_loops<'a>(&mut self, earlier: impl Iterator<Item = &'a Loop>) {
        for kept in earlier.filter(|kept| kept.line.is_some()) {
            self.loops.retain(|own| own.path != kept.path);
            self.loops.push(kept.clone());
        }
    }
}
