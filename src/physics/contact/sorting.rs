//! Puts the pairs that may need contacts into an order that depends on their own bodies alone.
//!
//! The broad phase's order depends on every body in the world, and a solver's last bits depend on the order of its
//! contacts. So pairs are sorted by the age of their first body, and then of their second.

use super::balls;
use crate::crew::{Crew, Parts};
use crate::physics::body::{BodySim, Dirty, Traits};
use crate::physics::broad::{PairCount, Pairs, TooManyPairs};
use crate::physics::memory::{Arena, HEAP_PAIRS, List, make_room, renew};
use glam::Vec2;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, PoisonError};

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
#[derive(Default)]
pub struct Sorter {
    /// By rank, where each body's partners start, and their ranks.
    starts: Vec<u32>,
    partners: Vec<u32>,
    /// Whether the pairs were found in this tick, so that each body's partners are yet to be sorted.
    are_new: bool,
}

/// The pairs of the bodies in one chunk of the awake list.
pub(super) struct SortedChunk<'a> {
    starts: &'a [u32],
    partners: &'a mut [u32],
    slots: &'a [u32],
    are_new: bool,
}

impl Sorter {
    /// Takes the moving pairs from the broad phase. Those of plain balls in flight that are not near each other start the
    /// lists of those that are `swept` instead.
    pub fn take(
        &mut self,
        (crew, arena): (Crew, &Arena),
        (sims, tags): (&[BodySim], &Tags),
        pairs: &mut Pairs,
        count: &PairCount,
        swept: &mut Parts<Vec<(u32, u32)>>,
    ) -> Result<(), TooManyPairs> {
        let swept = swept.resize(pairs.chunks.len());
        swept.iter_mut().for_each(renew);
        // The order in which the tasks add theirs is lost in the sorting. What the arena has no room for goes in the `Vec`.
        let ranked = Mutex::new((arena.list(self.partners.len() * 5 / 4 + 1024), Vec::new()));
        pairs.find_moving(crew, count, swept, |found, in_flight| {
            tags.rank(sims, found, in_flight);
            let (usual, more) = &mut *ranked.lock().unwrap_or_else(PoisonError::into_inner);
            if usual.try_extend_from_slice_copy(found).is_err() {
                more.extend_from_slice(found);
            }
        })?;
        self.are_new = !pairs.are_sorted;
        if self.are_new {
            pairs.are_sorted = swept.iter().all(Vec::is_empty);
            let (usual, more) = ranked.into_inner().unwrap_or_else(PoisonError::into_inner);
            self.group(pairs.awake_count, [&usual, &more]);
        }
        Ok(())
    }

    fn group(&mut self, bodies: usize, ranked: [&[(u32, u32)]; 2]) {
        let Self { starts, partners, .. } = self;
        starts.clear();
        starts.resize(bodies + 2, 0);
        ranked.into_iter().flatten().for_each(|(a, _)| starts[*a as usize + 2] += 1);
        let count = starts.iter_mut().fold(0, |sum, start| {
            *start += sum;
            *start
        });
        make_room(partners, HEAP_PAIRS * bodies);
        partners.resize(count as usize, 0);
        ranked.into_iter().flatten().for_each(|(a, b)| {
            let cursor = &mut starts[*a as usize + 1];
            partners[*cursor as usize] = *b;
            *cursor += 1;
        });
    }

    /// The pairs of each chunk of `size` awake bodies.
    pub(super) fn chunks<'a>(
        &'a mut self,
        awake: &'a [u32],
        size: usize,
    ) -> impl ExactSizeIterator<Item = SortedChunk<'a>> {
        let (all_starts, mut rest, are_new) = (&self.starts[..], &mut self.partners[..], self.are_new);
        awake.chunks(size).enumerate().map(move |(index, slots)| {
            let starts = &all_starts[index * size..][..=slots.len()];
            let partners = rest.split_off_mut(..(starts[slots.len()] - starts[0]) as usize).unwrap_or_default();
            SortedChunk { starts, partners, slots, are_new }
        })
    }
}

impl SortedChunk<'_> {
    pub fn len(&self) -> usize {
        self.partners.len()
    }

    /// Adds its pairs to the list, as slots and in their order.
    pub fn list(self, awake: &[u32], pairs: &mut List<(u32, u32)>) {
        let slots = if self.partners.is_empty() { &[] } else { self.slots };
        for (&a, ends) in slots.iter().zip(self.starts.windows(2)) {
            let partners = &mut self.partners[(ends[0] - self.starts[0]) as usize..(ends[1] - self.starts[0]) as usize];
            if self.are_new {
                sort_few(partners);
            }
            partners.iter().for_each(|rank| pairs.push((a, awake[*rank as usize])));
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
