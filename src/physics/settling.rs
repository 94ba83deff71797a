//! Pairs that have all but stopped keep their contacts for a few ticks, since finding where outlines touch is the
//! dearest part of a heap of polygons.

use super::contacts::{Contact, Marks};
use super::history::History;
use super::mover::{Flags, Mover};
use super::{MARGIN, World};

/// A settled pair is looked at afresh this often, in ticks.
pub(super) const LOOK_PERIOD: u64 = 8;
/// No point of a settled body moves further in a tick, in pixels.
const CREEP: f64 = 0.02;
/// Nor further than this share of its reach, which keeps an old normal within a degree of the true one.
const TURN: f64 = 0.002;
// What was too far off for a contact at the last look can't touch before the next.
const _: () = assert!(2.0 * CREEP * (LOOK_PERIOD as f64) < MARGIN);

impl Mover {
    /// Whether its contacts alone moved it in this tick, and hardly at all, and it leaves the tick as slowly.
    #[inline]
    pub(super) fn has_settled(&self) -> bool {
        let moved = self.course.path.abs().element_sum() + self.course.turn.abs() * self.reach;
        let speed = self.vel.abs().element_sum() + self.spin.abs() * self.reach;
        let most = if TURN * self.reach < CREEP { TURN * self.reach } else { CREEP };
        self.is(Flags::DRIVEN)
            & !self.is(Flags::DEFLECTED | Flags::PARTED | Flags::BURIED)
            & (moved < most)
            & (speed < most)
    }

    /// Whether it is where its contacts of the last tick left it.
    #[inline]
    fn is_undisturbed(&self) -> bool {
        !self.is(Flags::EDITED | Flags::PLACED)
            & (self.is(Flags::SETTLED) | self.flags.contains(Flags::FIXED | Flags::ASLEEP))
    }
}

impl World {
    /// Whether an ordered pair is settled, and no look at it is due.
    #[inline]
    pub(super) fn may_keep_contacts(&self, a: u32, b: u32) -> bool {
        let (first, second) = (&self.movers[a as usize], &self.movers[b as usize]);
        // All the pairs of one owner are due together, because a ball's contacts are weighed against each other.
        let is_due = (self.steps + u64::from(a)).is_multiple_of(LOOK_PERIOD);
        // Whether a ball gets a contact with a side depends on what else it touches.
        let is_ball_by_side = first.is(Flags::CIRCLE) & second.is(Flags::SIDE);
        first.is_undisturbed() & second.is_undisturbed() & !is_due & !is_ball_by_side
    }

    #[inline]
    pub(super) fn keep_contacts(&mut self, a: u32, b: u32, history: &mut History) {
        let past = history.past(a, b);
        let touched = if past.touched { Marks::TOUCHED } else { Marks::empty() };
        self.contacts.extend(history.contacts(past).iter().map(|old| Contact {
            gap: old.gap - old.approach,
            marks: (old.marks & (Marks::BOTH_FREE | Marks::DEEP)) | touched,
            ..*old
        }));
    }
}
