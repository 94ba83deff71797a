//! Names the locals and globals in which play has put something that the reload leaves behind.
//!
//! Plain data is not named. That it starts afresh outside `state` is the rule, and scenes use it for their caches.

use crate::files::text::readable;
use crate::scene::plain::{Form, Plain};
use crate::script::roots::{GLOBALS, MODULES};
use crate::spelling::shortened;
use std::collections::{BTreeSet, VecDeque};

const MOST_NAMES: usize = 4;

/// `is_declared` tells, by its serial number, what a top level made.
pub fn notice(live: &Plain, is_reached: &[bool], is_declared: impl Fn(u64) -> bool) -> Option<String> {
    let scopes = [GLOBALS, MODULES].into_iter().filter_map(|name| live.scope(name));
    let named = scopes.flat_map(|scope| &live.nodes[scope].entries);
    let mut pending: VecDeque<_> =
        named.filter_map(|(name, value)| Some((value.node()?, name.text()?, None))).collect();
    let (mut is_seen, mut holders) = (vec![false; live.nodes.len()], BTreeSet::new());
    while let Some((index, name, file)) = pending.pop_front() {
        let node = &live.nodes[index];
        // A class that `state` reaches is carried, but the locals of its functions are not.
        let is_carried = is_reached[index] && !is_declared(node.serial);
        let is_weak = node.metatable().is_some_and(|metatable| live.nodes[metatable].get(b"__mode").text().is_some());
        if std::mem::replace(&mut is_seen[index], true) || is_carried || is_weak || live.is_given(index) {
            continue;
        }
        let is_lost = match node.form {
            _ if is_reached[index] => false,
            Form::Coroutine { has_begun } => has_begun,
            Form::Function(_) | Form::Table { metatable: Some(_) } => !is_declared(node.serial),
            _ => false,
        };
        if is_lost {
            holders.insert((name, file));
        } else if let Some(code) = node.code() {
            let file = code.listing.as_ref().map(|listing| &listing.name);
            pending.extend(
                node.entries.iter().filter_map(|(name, variable)| Some((variable.node()?, name.text()?, file))),
            );
        } else if live.state.node() != Some(index) {
            pending.extend(node.children().map(|child| (child, name, file)));
        }
    }
    let describe = |(name, file): &(&[u8], Option<&String>)| {
        shortened(&readable(name), 40) + &file.map(|file| format!(" in {file}")).unwrap_or_default()
    };
    let mut names: Vec<_> = holders.iter().take(MOST_NAMES).map(describe).collect();
    names.extend((holders.len() > MOST_NAMES).then(|| format!("{} more", holders.len() - MOST_NAMES)));
    (!names.is_empty()).then(|| {
        format!("what play had put in {} is gone; keep it in state, and it lives through a reload", names.join(", "))
    })
}
