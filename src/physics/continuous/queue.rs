//! The queue of foreseen meetings.
//!
//! Most are foreseen at the start of the tick, and are sorted once. A heap has those that are foreseen later.

use super::foresight::Meeting;
use crate::physics::memory::{Arena, List};
use std::cmp::Ordering;
use std::collections::BinaryHeap;

/// A meeting's place in the queue. The earliest is the greatest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Turn {
    key: u128,
    /// How many meetings were foreseen before it.
    number: u32,
}

impl Ord for Turn {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.key, other.number).cmp(&(self.key, self.number))
    }
}

/// The heap and the sort ask `le` and `lt`, and could not predict a branch in them.
impl PartialOrd for Turn {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        other.key < self.key + u128::from(other.number <= self.number)
    }

    #[inline(always)]
    fn lt(&self, other: &Self) -> bool {
        other.key < self.key + u128::from(other.number < self.number)
    }
}

pub struct Queue<'a> {
    /// By number.
    foreseen: List<'a, &'a Meeting>,
    first: List<'a, Turn>,
    later: &'a mut BinaryHeap<Turn>,
}

impl<'a> Queue<'a> {
    /// Takes lists of meetings with their keys, and an empty heap.
    pub fn new(
        arena: &Arena<'a>,
        lists: impl Iterator<Item = &'a [(u128, Meeting)]> + Clone,
        later: &'a mut BinaryHeap<Turn>,
    ) -> Self {
        let count = lists.clone().map(<[_]>::len).sum();
        let (mut first, mut foreseen) = (arena.list(count), arena.list(2 * count));
        for ((key, meeting), number) in lists.flatten().zip(0..) {
            first.push(Turn { key: *key, number });
            foreseen.push(meeting);
        }
        first.sort_unstable();
        Self { foreseen, first, later }
    }

    /// How many have been foreseen, those that are past included.
    pub fn foreseen(&self) -> usize {
        self.foreseen.len()
    }

    #[inline]
    pub fn push(&mut self, arena: &Arena<'a>, (key, meeting): (u128, Meeting)) {
        self.later.push(Turn { key, number: self.foreseen.len() as u32 });
        arena.grow(&mut self.foreseen, 1);
        self.foreseen.push(arena.keep(meeting));
    }

    /// The earliest, and its time.
    #[inline]
    pub fn pop(&mut self) -> Option<(f64, &'a Meeting)> {
        let turn = if self.later.peek() > self.first.last() { self.later.pop() } else { self.first.pop() }?;
        Some((f64::from_bits((turn.key >> 64) as u64), self.foreseen[turn.number as usize]))
    }

    /// The one of the first meetings that has so many of them before it.
    #[inline]
    pub fn ahead(&self, count: usize) -> Option<&'a Meeting> {
        self.first.iter().nth_back(count).map(|turn| self.foreseen[turn.number as usize])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Generator;
    use crate::physics::memory::Reserve;

    #[test]
    fn meetings_come_by_key_and_then_in_the_order_that_they_were_foreseen() {
        let mut generator = Generator::new(1);
        let mut meeting = |number: u32| {
            let key = u128::from(generator.bits() % 5) << 64 | u128::from(generator.bits() % 3);
            (key, Meeting { pair: [number; 2], bends: [0; 2], contact: Default::default() })
        };
        let (mut all, mut heap): (Vec<_>, _) = ((0..200).map(&mut meeting).collect(), BinaryHeap::new());
        let found: Vec<_> = Reserve::default().lend(0, |arena| {
            let mut queue = Queue::new(arena, all[..60].chunks(25), &mut heap);
            all[60..].iter().for_each(|meeting| queue.push(arena, *meeting));
            std::iter::from_fn(|| queue.pop()).map(|(_, meeting)| meeting.pair[0]).collect()
        });
        all.sort_by_key(|(key, _)| *key);
        assert!(found.into_iter().eq(all.iter().map(|(_, meeting)| meeting.pair[0])));
    }
}
