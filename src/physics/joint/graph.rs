//! All the joints of a world, and which bodies they link.

use super::Joint;
use crate::physics::NONE;
use crate::physics::body::{Body, BodySim, Traits};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Default)]
pub struct Joints {
    /// The joints and their slots, in no order. The hand's has the slot `NONE`.
    pub list: Vec<(u32, Joint)>,
    /// For each slot, its index in `list`.
    indices: BTreeMap<u32, u32>,
    is_stale: bool,
    /// Indices into `list`, in order of the joints' creation.
    pub order: Vec<u32>,
    /// The pairs of bodies that a joint links, lower slot first, sorted.
    pub linked: Vec<(u32, u32)>,
    /// Each jointed body with the index of each of its joints, sorted.
    pub ties: Vec<(u32, u32)>,
}

impl Joints {
    pub fn get(&self, slot: u32) -> Option<&Joint> {
        self.indices.get(&slot).map(|index| &self.list[*index as usize].1)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Joint> {
        self.list.iter().map(|(_, joint)| joint)
    }

    pub fn remove(&mut self, slot: u32) -> Option<Joint> {
        let index = self.indices.remove(&slot)?;
        let (_, joint) = self.list.swap_remove(index as usize);
        if let Some((moved, _)) = self.list.get(index as usize) {
            self.indices.insert(*moved, index);
        }
        self.is_stale = true;
        Some(joint)
    }

    /// The slot must have no joint.
    pub fn insert(&mut self, slot: u32, joint: Joint) {
        self.indices.insert(slot, self.list.len() as u32);
        self.list.push((slot, joint));
        self.is_stale = true;
    }

    /// Adds, changes or removes the joint by which the hand tows a body.
    pub fn set_tow(&mut self, joint: Option<Joint>) {
        match (self.indices.get(&NONE).map(|index| &mut self.list[*index as usize].1), joint) {
            (Some(old), Some(new)) if old.a == new.a => *old = new,
            (_, new) => {
                self.remove(NONE);
                new.into_iter().for_each(|new| self.insert(NONE, new));
            }
        }
    }

    /// Whether a joint of the scene's own holds the body.
    pub fn holds(&self, slot: u32) -> bool {
        self.list.iter().any(|(own, joint)| *own != NONE && joint.members().any(|member| member == slot))
    }

    /// Brings the graph and the bodies' traits up to date. A body that has lost a joint must be among the `awake`.
    pub fn reindex(&mut self, sims: &mut [BodySim], awake: &[u32], bodies: &[Body]) {
        if !std::mem::take(&mut self.is_stale) {
            return;
        }
        awake.iter().for_each(|slot| sims[*slot as usize].traits.remove(Traits::JOINTED));
        self.linked.clear();
        self.ties.clear();
        for ((_, joint), index) in self.list.iter().zip(0..) {
            self.ties.extend(joint.members().map(|slot| (slot, index)));
            joint.members().for_each(|slot| sims[slot as usize].traits |= Traits::JOINTED);
            self.linked.extend(joint.b.map(|b| (joint.a.min(b), joint.a.max(b))));
        }
        self.linked.sort_unstable();
        self.ties.sort_unstable();
        self.order = (0..self.list.len() as u32).collect();
        self.order.sort_by_key(|index| bodies.get(self.list[*index as usize].0 as usize).map(|body| body.serial));
    }

    #[inline]
    pub fn links(&self, a: u32, b: u32) -> bool {
        self.linked.binary_search(&(a.min(b), a.max(b))).is_ok()
    }

    pub fn of_body(&self, slot: u32) -> impl Iterator<Item = &Joint> {
        let start = self.ties.partition_point(|(body, _)| *body < slot);
        let ties = self.ties[start..].iter().take_while(move |(body, _)| *body == slot);
        ties.map(|(_, index)| &self.list[*index as usize].1)
    }

    /// The bodies that joints connect to this one, itself included.
    pub fn group_of(&self, slot: u32) -> BTreeSet<u32> {
        let (mut group, mut open) = (BTreeSet::from([slot]), vec![slot]);
        while let Some(slot) = open.pop() {
            open.extend(self.of_body(slot).flat_map(Joint::members).filter(|member| group.insert(*member)));
        }
        group
    }
}
