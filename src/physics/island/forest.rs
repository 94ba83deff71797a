//! Disjoint sets of slots (union-find).

use crate::physics::NONE;
use crate::physics::memory::{Arena, List};

pub(super) struct Forest<'a> {
    /// `NONE` for a slot that is in no set.
    parents: List<'a, u32>,
}

impl<'a> Forest<'a> {
    pub fn new(arena: &Arena<'a>, slots: usize) -> Self {
        Self { parents: arena.filled(slots, NONE) }
    }

    #[inline]
    pub fn contains(&self, slot: u32) -> bool {
        self.parents[slot as usize] != NONE
    }

    /// A slot that is in no set gets one of its own.
    #[inline]
    pub fn root(&mut self, mut slot: u32) -> u32 {
        let mut parent = self.parents[slot as usize].min(slot);
        self.parents[slot as usize] = parent;
        while parent != slot {
            let grandparent = self.parents[parent as usize];
            self.parents[slot as usize] = grandparent;
            (slot, parent) = (parent, grandparent);
        }
        slot
    }

    /// The lower root becomes that of both, so a parent is never above its child.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        // In a heap `b` nearly always has the parent of `a` already, or is in no set.
        let (parent, other) = (self.parents[a as usize], self.parents[b as usize]);
        if (parent <= b) & ((other == parent) | (other == NONE)) {
            self.parents[b as usize] = parent;
            return;
        }
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }
}
