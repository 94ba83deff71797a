//! Puts the pairs that may need contacts into an order that depends on their own bodies alone.
//!
//! The broad phase's order depends on every body in the world, and a solver's last bits depend on the order of its
//! contacts. So pairs are sorted by the age of their first body, and then of their second.

use super::balls;
use crate::crew::Crew;
use crate::physics::body::{BodySim, Dirty, Traits};
use crate::physics::broad::Pairs;
use crate::physics::memory::{Arena, List};
use glam::Vec2;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU32, Ordering};

/// Set in a tag for a fixed body, so that it sorts last. Below it is the body's rank: its index in the awake list.
const FIXED: u32 = 1 << 26;
const KEY: u32 = 2 * FIXED - 1;
/// Set for a plain box that nothing but the iterative solver has moved since the last narrow phase.
pub(super) const SOLVED_BOX: u32 = 1 << 27;
/// Set for a free box, and for a free ball, with nothing special about it.
pub(super) const PLAIN_BOX: u32 = 1 << 28;
pub(super) const PLAIN_BALL: u32 = 1 << 29;
/// Set for a plain ball that is in flight.
pub(super) const FLYING: u32 = 1 << 30;
pub(super) const HANGS_STILL: u32 = 1 << 31;

/// By slot. They are kept apart from the bodies, so that they all fit in the cache. Tasks write them at once.
pub struct Tags<'a>(List<'a, AtomicU32>);

impl<'a> Tags<'a> {
    pub fn new(arena: &Arena<'a>, slots: usize) -> Self {
        Self(arena.collect((0..slots).map(|_| AtomicU32::default())))
    }

    /// It must be told of each awake body.
    #[inline(always)]
    pub fn set(&self, slot: u32, rank: usize, sim: &BodySim) {
        self.0[slot as usize].store(rank as u32 | class_of(sim), Ordering::Relaxed);
    }

    #[inline(always)]
    pub(super) fn of(&self, slot: u32) -> u32 {
        self.0[slot as usize].load(Ordering::Relaxed)
    }

    /// Turns pairs of slots into ordered pairs of ranks.
    fn rank(&self, sims: &[BodySim], pairs: &mut Vec<(u32, u32)>, in_flight: &mut Vec<(u32, u32)>) {
        let mut count = 0;
        for index in 0..pairs.len() {
            let (x, y) = pairs[index];
            let (first, second) = (self.of(x), self.of(y));
            let is_in_order = first & KEY < second & KEY;
            if first & second & FLYING != 0 {
                if let Some(&(x, y)) = pairs.get(index + 8) {
                    sims[x as usize].prefetch();
                    sims[y as usize].prefetch();
                }
                if !balls::may_press(&sims[x as usize], &sims[y as usize]) {
                    in_flight.push(select_unpredictable(is_in_order, (x, y), (y, x)));
                    continue;
                }
            } else if first & second & FIXED != 0 {
                continue;
            }
            let (a, b) = select_unpredictable(is_in_order, (first, second), (second, first));
            pairs[count] = (a & (FIXED - 1), b & (FIXED - 1));
            count += 1;
        }
        pairs.truncate(count);
    }
}

/// The moving pairs, grouped by their first body.
pub(super) struct Grouped<'a> {
    /// By rank, where each body's partners start, and their ranks.
    starts: List<'a, u32>,
    partners: List<'a, u32>,
}

/// The pairs of the bodies in one chunk of the awake list.
pub(super) struct SortedChunk<'a> {
    starts: &'a [u32],
    partners: &'a mut [u32],
    slots: &'a [u32],
}

impl<'a> Grouped<'a> {
    /// The pairs of plain balls in flight that are not near each other go to `in_flight` instead.
    pub fn new(
        (crew, arena): (Crew, &Arena<'a>),
        sims: &[BodySim],
        tags: &Tags,
        awake: &[u32],
        pairs: &mut Pairs,
        in_flight: &mut [Vec<(u32, u32)>],
    ) -> Self {
        crew.each(pairs.moving.iter_mut().zip(&mut *in_flight), |(pairs, in_flight)| tags.rank(sims, pairs, in_flight));
        pairs.are_sorted = in_flight.iter().all(Vec::is_empty);
        let mut starts = arena.filled(awake.len() + 2, 0u32);
        let ranked = || pairs.moving.iter().flatten();
        ranked().for_each(|(a, _)| starts[*a as usize + 2] += 1);
        let count = starts.iter_mut().fold(0, |sum, start| {
            *start += sum;
            *start
        });
        let mut partners = arena.filled(count as usize, 0);
        ranked().for_each(|(a, b)| {
            let cursor = &mut starts[*a as usize + 1];
            partners[*cursor as usize] = *b;
            *cursor += 1;
        });
        Self { starts, partners }
    }

    /// The pairs of each chunk of `size` awake bodies.
    pub fn chunks<'b>(&'b mut self, awake: &'b [u32], size: usize) -> impl Iterator<Item = SortedChunk<'b>> {
        let (all_starts, mut rest) = (&self.starts[..], &mut self.partners[..]);
        awake.chunks(size).enumerate().map(move |(index, slots)| {
            let starts = &all_starts[index * size..][..=slots.len()];
            let partners = rest.split_off_mut(..(starts[slots.len()] - starts[0]) as usize).unwrap_or_default();
            SortedChunk { starts, partners, slots }
        })
    }
}

impl SortedChunk<'_> {
    pub fn len(&self) -> usize {
        self.partners.len()
    }

    /// Replaces `pairs` with its own, as slots and in their order.
    pub fn list(self, awake: &[u32], pairs: &mut Vec<(u32, u32)>) {
        pairs.clear();
        let slots = if self.partners.is_empty() { &[] } else { self.slots };
        for (&a, ends) in slots.iter().zip(self.starts.windows(2)) {
            let partners = &mut self.partners[(ends[0] - self.starts[0]) as usize..(ends[1] - self.starts[0]) as usize];
            sort_few(partners);
            pairs.extend(partners.iter().map(|rank| (a, awake[*rank as usize])));
        }
    }
}

#[inline]
fn class_of(sim: &BodySim) -> u32 {
    let is_special = sim.has(Traits::SENSOR | Traits::IGNORES | Traits::JOINTED | Traits::ODD_ROLLING)
        | sim.dirty.contains(Dirty::PLACED);
    if sim.is_fixed() {
        FIXED
    } else if !sim.is_free() | is_special | (sim.has(Traits::ROUND) & (sim.shifted != Vec2::ZERO)) {
        // A ball that was moved out of an overlap may hand slack on, which a compact contact can't hold.
        0
    } else if sim.has(Traits::ROUND) {
        if sim.support.is_resting { PLAIN_BALL } else { PLAIN_BALL | FLYING }
    } else {
        ((PLAIN_BOX | (SOLVED_BOX * u32::from(sim.travel.is_finite()))) * u32::from(sim.has(Traits::BOX)))
            | (HANGS_STILL * u32::from(sim.hangs_still()))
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
