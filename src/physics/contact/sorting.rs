//! Puts the pairs that may need contacts into an order that depends on their own bodies alone.
//!
//! The broad phase's order depends on every body in the world, and a solver's last bits depend on the order of its
//! contacts. So pairs are sorted by the age of their first body, and then of their second.

use super::balls;
use crate::physics::body::{BodySim, Dirty, Traits};
use crate::physics::broad::Pairs;
use crate::physics::make_room;
use glam::Vec2;

/// Set in a tag for a fixed body, so that it sorts last. Below it is the body's index in the awake list.
const FIXED: u32 = 1 << 29;
const KEY: u32 = 2 * FIXED - 1;
/// Set for a free ball with nothing special about it, and then for one of those that is in flight.
const PLAIN: u32 = 1 << 30;
const FLYING: u32 = 1 << 31;

#[derive(Default)]
pub struct Sorter {
    /// By slot. They are kept apart from the bodies, so that they all fit in the cache.
    tags: Vec<u32>,
    /// By index in the awake list, where each body's partners end.
    ends: Vec<u32>,
    partners: Vec<u32>,
}

impl Sorter {
    /// Sorts the moving pairs. Those of plain balls in flight that are not near each other go to `in_flight` instead.
    pub(super) fn sort(&mut self, sims: &[BodySim], awake: &[u32], pairs: &mut Pairs, in_flight: &mut Vec<(u32, u32)>) {
        self.tags.resize(sims.len(), 0);
        for (&slot, rank) in awake.iter().zip(0..) {
            self.tags[slot as usize] = rank | class_of(&sims[slot as usize]);
        }
        if pairs.are_sorted {
            return;
        }
        pairs.are_sorted = true;
        self.ends.clear();
        self.ends.resize(awake.len() + 1, 0);
        let (moving, mut count) = (&mut pairs.moving, 0);
        for index in 0..moving.len() {
            let (x, y) = moving[index];
            let (first, second) = (self.tags[x as usize], self.tags[y as usize]);
            let is_in_order = first & KEY < second & KEY;
            if first & second & FLYING != 0 {
                if let Some(&(x, y)) = moving.get(index + 8) {
                    sims[x as usize].prefetch();
                    sims[y as usize].prefetch();
                }
                if !balls::may_press(&sims[x as usize], &sims[y as usize]) {
                    in_flight.push(std::hint::select_unpredictable(is_in_order, (x, y), (y, x)));
                    pairs.are_sorted = false;
                    continue;
                }
            } else if first & second & FIXED != 0 {
                continue;
            }
            let (a, b) = std::hint::select_unpredictable(is_in_order, (first, second), (second, first));
            moving[count] = (a & (FIXED - 1), b & (FIXED - 1));
            self.ends[(a & (FIXED - 1)) as usize + 1] += 1;
            count += 1;
        }
        for rank in 1..self.ends.len() {
            self.ends[rank] += self.ends[rank - 1];
        }
        make_room(&mut self.partners, 4 * awake.len());
        self.partners.resize(count, 0);
        for &(a, b) in &moving[..count] {
            let end = &mut self.ends[a as usize];
            self.partners[*end as usize] = b;
            *end += 1;
        }
        moving.clear();
        let mut start = 0;
        for (&a, &end) in awake.iter().zip(&self.ends) {
            let partners = &mut self.partners[start..end as usize];
            sort_few(partners);
            moving.extend(partners.iter().map(|rank| (a, awake[*rank as usize])));
            start = end as usize;
        }
    }

    /// Whether both are plain balls in flight.
    #[inline]
    pub(super) fn are_flying(&self, a: u32, b: u32) -> bool {
        self.tags[a as usize] & self.tags[b as usize] & FLYING != 0
    }

    /// Whether both are free balls with nothing special about them.
    #[inline]
    pub(super) fn are_plain(&self, a: u32, b: u32) -> bool {
        self.tags[a as usize] & self.tags[b as usize] & PLAIN != 0
    }
}

#[inline]
fn class_of(sim: &BodySim) -> u32 {
    let is_special = sim.has(Traits::SENSOR | Traits::IGNORES | Traits::JOINTED) | sim.dirty.contains(Dirty::PLACED);
    if sim.is_fixed() {
        FIXED
    } else if !sim.has(Traits::ROUND) | !sim.is_free() | is_special | (sim.shifted != Vec2::ZERO) {
        0
    } else if sim.support.is_resting {
        PLAIN
    } else {
        PLAIN | FLYING
    }
}

/// Short lists are sorted without a branch on their values, which could not be predicted.
#[inline(always)]
fn sort_few(list: &mut [u32]) {
    if list.len() > 8 {
        return list.sort_unstable();
    }
    for end in 1..list.len() {
        for index in (1..=end).rev() {
            let (x, y) = (list[index - 1], list[index]);
            (list[index - 1], list[index]) = (x.min(y), x.max(y));
        }
    }
}
