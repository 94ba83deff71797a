//! All the joints of a world, and which bodies they link.

use super::Joint;
use crate::physics::NONE;
use crate::physics::body::{Body, BodySim, Traits};
use std::collections::BTreeSet;

/// What most stages need of a joint. It is small, so that those of a net fit in the cache.
#[derive(Clone, Copy)]
pub struct Summary {
    /// One with a fixed point has its body twice.
    pub members: [u32; 2],
    pub constraints: u8,
    /// Whether its first two constraints hold one point on another.
    pub holds_a_point: bool,
    /// Whether it has a `Guide`.
    pub is_guided: bool,
}

#[derive(Clone, Default)]
pub struct Joints {
    /// The joints and their slots. During a step they are in order of creation. The hand's has the slot `NONE`.
    pub list: Vec<(u32, Joint)>,
    /// For the hand and then for each slot, the index in `list` or `NONE`.
    indices: Vec<u32>,
    is_stale: bool,
    /// One for each in `list`.
    pub summaries: Vec<Summary>,
    /// The pairs of bodies that a joint links, lower slot first, sorted.
    pub linked: Vec<(u32, u32)>,
    /// Those of them that pass through each other, which one joint that doesn't collide is enough for.
    passing: Vec<(u32, u32)>,
    /// A body, the other body of a joint on it or else itself, and the joint's slot. Unlike the lists above, which are
    /// made for a step, it is always up to date.
    ties: BTreeSet<[u32; 3]>,
}

fn ties_of(slot: u32, joint: &Joint) -> [[u32; 3]; 2] {
    let (a, b) = (joint.a, joint.b.unwrap_or(joint.a));
    [[a, b, slot], [b, a, slot]]
}

impl Joints {
    pub fn get(&self, slot: u32) -> Option<&Joint> {
        self.index_of(slot).map(|index| &self.list[index].1)
    }

    fn index_of(&self, slot: u32) -> Option<usize> {
        self.indices.get(slot.wrapping_add(1) as usize).filter(|index| **index != NONE).map(|index| *index as usize)
    }

    fn set_index(&mut self, slot: u32, index: u32) {
        let place = slot.wrapping_add(1) as usize;
        self.indices.resize(self.indices.len().max(place + 1), NONE);
        self.indices[place] = index;
    }

    pub fn iter(&self) -> impl Iterator<Item = &Joint> {
        self.list.iter().map(|(_, joint)| joint)
    }

    pub fn remove(&mut self, slot: u32) -> Option<Joint> {
        let index = self.index_of(slot)?;
        let (_, joint) = self.list.swap_remove(index);
        self.set_index(slot, NONE);
        if let Some((moved, _)) = self.list.get(index) {
            self.set_index(*moved, index as u32);
        }
        ties_of(slot, &joint).iter().for_each(|tie| _ = self.ties.remove(tie));
        self.is_stale = true;
        Some(joint)
    }

    /// The slot must have no joint.
    pub fn insert(&mut self, slot: u32, joint: Joint) {
        self.set_index(slot, self.list.len() as u32);
        self.ties.extend(ties_of(slot, &joint));
        self.list.push((slot, joint));
        self.is_stale = true;
    }

    /// Adds, changes or removes the joint by which the hand tows a body.
    pub fn set_tow(&mut self, joint: Option<Joint>) {
        match (self.index_of(NONE).map(|index| &mut self.list[index].1), joint) {
            (Some(old), Some(new)) if old.a == new.a => *old = new,
            (_, new) => {
                self.remove(NONE);
                new.into_iter().for_each(|new| self.insert(NONE, new));
            }
        }
    }

    /// Whether a joint of the scene's own holds the body.
    pub fn holds(&self, slot: u32) -> bool {
        self.ties_on(slot).any(|[.., joint]| *joint != NONE)
    }

    /// Brings the graph and the bodies' traits up to date. A body that has lost a joint must be among the `awake`.
    pub fn reindex(&mut self, sims: &mut [BodySim], awake: &[u32], bodies: &[Body]) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        awake.iter().for_each(|slot| sims[*slot as usize].traits.remove(Traits::JOINTED));
        self.list.sort_by_cached_key(|(slot, _)| bodies.get(*slot as usize).map(|body| body.serial));
        self.linked.clear();
        self.passing.clear();
        self.summaries.clear();
        for ((slot, joint), index) in self.list.iter().zip(0..) {
            self.indices[slot.wrapping_add(1) as usize] = index;
            joint.members().for_each(|slot| sims[slot as usize].traits |= Traits::JOINTED);
            let pair = joint.b.map(|b| (joint.a.min(b), joint.a.max(b)));
            self.linked.extend(pair);
            self.passing.extend(pair.filter(|_| !joint.collides));
            self.summaries.push(Summary {
                members: [joint.a, joint.b.unwrap_or(joint.a)],
                constraints: joint.constraints.len() as u8,
                holds_a_point: joint.holds_a_point(),
                is_guided: joint.guide.is_some(),
            });
        }
        self.linked.sort_unstable();
        self.passing.sort_unstable();
    }

    /// Whether a joint lets the two pass through each other, during a step.
    #[inline]
    pub fn keeps_from_meeting(&self, a: u32, b: u32) -> bool {
        self.passing.binary_search(&(a.min(b), a.max(b))).is_ok()
    }

    /// The same, at any time.
    pub fn lets_pass(&self, a: u32, b: u32) -> bool {
        self.ties
            .range([a, b, 0]..=[a, b, NONE])
            .filter_map(|[.., joint]| self.get(*joint))
            .any(|joint| !joint.collides)
    }

    fn ties_on(&self, slot: u32) -> impl Iterator<Item = &[u32; 3]> {
        self.ties.range([slot, 0, 0]..=[slot, NONE, NONE])
    }

    pub fn of_body(&self, slot: u32) -> impl Iterator<Item = &Joint> {
        self.ties_on(slot).filter_map(|[.., joint]| self.get(*joint))
    }

    /// The bodies that joints connect to this one, itself included.
    pub fn group_of(&self, slot: u32) -> BTreeSet<u32> {
        let (mut group, mut open) = (BTreeSet::from([slot]), vec![slot]);
        while let Some(slot) = open.pop() {
            open.extend(self.ties_on(slot).map(|[_, other, _]| *other).filter(|member| group.insert(*member)));
        }
        group
    }
}
