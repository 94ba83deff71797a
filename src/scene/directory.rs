//! Finds objects by tag or kind, and joints by their bodies, at a cost that follows the answer and not the scene.

use super::id_list::IdList;
use super::{Field, Id, Kind, Object, Scene, Text, Value, kinds};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default)]
pub(super) struct Directory {
    /// Each list is in order of creation, and may have some that have been removed.
    by_kind: BTreeMap<Kind, Listing>,
    by_tag: BTreeMap<Text, BTreeSet<Id>>,
    /// The slots of each joint's bodies, by its own slot. One with a fixed point has its body twice.
    members: BTreeMap<u32, [u32; 2]>,
    /// The slot of a body and that of a joint on it.
    ties: BTreeSet<(u32, u32)>,
}

#[derive(Clone, Default)]
struct Listing {
    ids: IdList,
    removed: usize,
}

fn tag_of(object: &Object) -> Option<&Text> {
    object.props.get(Field::Tag).and_then(Value::as_text)
}

impl Directory {
    pub fn add(&mut self, object: &Object) {
        self.by_kind.entry(object.kind).or_default().ids.push(object.id);
        self.retag(object.id, None, tag_of(object));
    }

    pub fn remove(&mut self, object: &Object, is_alive: impl Fn(&Id) -> bool) {
        let listing = self.by_kind.entry(object.kind).or_default();
        listing.removed += 1;
        if 2 * listing.removed > listing.ids.len() {
            listing.ids = listing.ids.iter().filter(is_alive).collect();
            listing.removed = 0;
        }
        self.retag(object.id, tag_of(object), None);
        self.tie(object.id.slot, None);
    }

    pub fn retag(&mut self, id: Id, old: Option<&Text>, new: Option<&Text>) {
        if let Some((tag, ids)) = old.and_then(|tag| Some((tag, self.by_tag.get_mut(tag)?))) {
            ids.remove(&id);
            if ids.is_empty() {
                self.by_tag.remove(tag);
            }
        }
        if let Some(tag) = new {
            self.by_tag.entry(tag.clone()).or_default().insert(id);
        }
    }

    /// Notes the bodies that a joint holds now, or with `None` that it is gone.
    pub fn tie(&mut self, joint: u32, members: Option<[u32; 2]>) {
        for body in self.members.remove(&joint).into_iter().flatten() {
            self.ties.remove(&(body, joint));
        }
        self.members.extend(members.map(|members| (joint, members)));
        self.ties.extend(members.into_iter().flatten().map(|body| (body, joint)));
    }
}

impl Scene {
    pub(super) fn count_of(&self, kind: Kind) -> usize {
        self.directory.by_kind.get(&kind).map_or(0, |listing| listing.ids.len() - listing.removed)
    }

    /// In order of creation.
    pub(super) fn tagged(&self, tag: &[u8]) -> impl Iterator<Item = &Object> + use<'_> {
        self.directory.by_tag.get(tag).into_iter().flatten().map(|id| self.in_slot(id.slot))
    }

    /// The bodies that have the word as their tag, name or kind, in order of creation.
    pub fn bodies_called(&self, word: &[u8]) -> Vec<Id> {
        let listings = self.directory.by_kind.iter().filter(|(kind, _)| kind.name().as_bytes() == word);
        let others = listings.flat_map(|(_, listing)| listing.ids.iter());
        // A part is found by its tag or its name, but not by its kind.
        let is_whole = |object: &&Object| self.compound_of(object.id.slot).is_none();
        let named = self.names.get(word).and_then(|id| self.object(*id));
        let objects = others.filter_map(|id| self.object(id)).filter(is_whole).chain(named).chain(self.tagged(word));
        let mut ids: Vec<_> = objects.filter(|object| object.kind.is(kinds::BODIES)).map(|body| body.id).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    /// The fields that follow the body are among them.
    pub(super) fn joints_of(&self, body: u32) -> Vec<Id> {
        self.directory.ties.range((body, 0)..=(body, u32::MAX)).map(|(_, joint)| self.in_slot(*joint).id).collect()
    }
}
