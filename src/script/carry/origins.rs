//! Which functions have made objects in play, so that an edit to one that has done its work can be pointed out.

use super::heirs::Heirs;
use crate::files::text::readable;
use crate::scene::plain::{Item, Node};
use crate::scene::{Id, Scene, Text};
use crate::script::host::{Answer, Call};
use crate::script::raw::reflection;
use smallvec::SmallVec;
use std::collections::{BTreeMap, HashMap};

/// How many calls above a constructor count as having made its object.
const LEVELS: usize = 8;
/// How many of a site's objects are remembered, to see whether any is left.
const SAMPLE: usize = 8;
/// Ticks. A site that has been idle for this long has done its work, however long it was busy before.
const LONGEST_PAUSE: u64 = 120;
/// Functions with these names run again and again, so only an edit to the very line that made something counts.
const CALLBACKS: [&[u8]; 5] = [b"update", b"draw", b"on_hit", b"on_leave", b"on_break"];

/// A line that has made objects, itself or through its calls.
#[derive(Clone)]
struct Site {
    made: SmallVec<[Id; SAMPLE]>,
    /// The first tick on which it did, and the last.
    ticks: [u64; 2],
    /// Once its number no longer holds.
    text: Option<Text>,
}

#[derive(Clone, Default)]
pub struct Origins {
    /// By the serial number of the function and the number of the line. Those of earlier scripts count down from 0.
    sites: BTreeMap<(u64, i32), Site>,
}

impl Call<'_> {
    /// Notes that the running lines have made or changed an object. The top level's work is merged, and needs no note.
    pub fn note_origin(&self, id: Id) -> Answer<()> {
        if self.host.is_loading.get() {
            return Ok(());
        }
        let lines = reflection::callers::<LEVELS>(self.lua)?;
        let (scene, past) = (self.scene(), &mut self.host.notes.borrow_mut().past);
        for key in lines.into_iter().filter(|(function, _)| (past.first_own..past.first_in_play).contains(function)) {
            let site = past.origins.sites.entry(key).or_insert(Site {
                made: SmallVec::new(),
                ticks: [scene.tick; 2],
                text: None,
            });
            site.ticks[1] = scene.tick;
            if site.made.len() == SAMPLE {
                site.made.retain(|id| scene.object(*id).is_some());
            }
            site.made.extend((site.made.len() < SAMPLE && !site.made.contains(&id)).then_some(id));
        }
        Ok(())
    }
}

impl Site {
    fn is_at_work(&self, tick: u64) -> bool {
        tick.saturating_sub(self.ticks[1]) < (self.ticks[1] - self.ticks[0].min(self.ticks[1])).min(LONGEST_PAUSE)
    }
}

/// Whether the top-level locals that a function reads, such as the plan of a level, are as they were.
fn reads_the_same(heirs: &Heirs, old: &Node, new: &Node) -> bool {
    old.entries.iter().all(|(name, variable)| {
        let (Some(variable), Some(heir)) = (variable.node(), name.text().and_then(|name| new.get(name).node())) else {
            return true;
        };
        let (was, value) = (&heirs.old.nodes[variable].entries[0].1, &heirs.new.nodes[heir].entries[0].1);
        // `state` is merged, and so is no plan.
        *was == heirs.old.state
            || matches!(was, Item::Value(value) if value.object().is_some())
            || heirs.is_same(was, value)
    })
}

impl Origins {
    /// The same in terms of the new script, and a notice for each function whose edit won't show.
    pub fn inherit(&self, heirs: &Heirs, scene: &Scene) -> (Self, Vec<String>) {
        let functions = heirs.old.nodes.iter().enumerate().filter(|(_, node)| node.code().is_some());
        let functions: HashMap<_, _> = functions.map(|(index, node)| (node.serial, index)).collect();
        let (mut next, mut notices) = (Self::default(), Vec::new());
        let is_left = |(_, site): &(_, &Site)| site.made.iter().any(|id| scene.object(*id).is_some());
        for (((function, line), site), number) in self.sites.iter().filter(is_left).zip(0..) {
            let Some(&index) = functions.get(function) else { continue };
            let (old, new) = (&heirs.old.nodes[index], heirs.of(index).map(|heir| &heirs.new.nodes[heir]));
            let Some((code, listing)) = old.code().and_then(|code| Some((code, code.listing.as_ref()?))) else {
                continue;
            };
            let text = site.text.clone().or_else(|| listing.line(*line as usize).map(Text::from));
            let (name, new_code) = (heirs.name(index), new.and_then(Node::code));
            let is_callback = name.is_some_and(|name| CALLBACKS.contains(&&name[..]));
            let is_kept = match new.zip(new_code) {
                Some((_, new)) if is_callback => new
                    .listing
                    .iter()
                    .flat_map(|listing| listing.statements(new.lines))
                    .any(|line| Some(line) == text.as_deref()),
                Some((new, new_code)) => code.reads_like(new_code) && reads_the_same(heirs, old, new),
                None => false,
            };
            if is_kept || site.is_at_work(scene.tick) {
                next.sites.extend(new.map(|new| ((new.serial, -number), Site { text, ..site.clone() })));
                continue;
            }
            let place = new_code.and_then(|new| Some(format!("{}:{}", new.listing.as_ref()?.name, new.lines[0])));
            let old_place = format!("{}:{}", listing.name, code.lines[0]);
            let what = name.map_or("the function".into(), |name| format!("the function '{}'", readable(name)));
            let notice = match place {
                Some(place) => {
                    format!("{what} at {place} was edited, but what it made earlier in play stays as it was")
                }
                None => format!("{what} that was at {old_place} is gone, but the objects that it made in play stay"),
            };
            notices.extend((!notices.contains(&notice)).then_some(notice));
        }
        (next, notices)
    }
}
