//! A pair keeps its contacts while its bodies have hardly moved, since finding where outlines touch is the dearest part
//! of a heap of polygons. Each body adds up its movement, and once that is too much all its pairs get a fresh look.

use crate::physics::World;
use crate::physics::body::sim::{BodySim, Flags};
use crate::physics::contact::cache::ContactCache;
use crate::physics::contact::{Contact, Marks};

/// No point of a body moves further between two looks, in pixels. A body that hangs from a corner swings to and fro by
/// this much on its old levers, which must be too slow to keep it awake.
const LEEWAY: f64 = 0.02;
/// Nor further than this share of its reach.
const TURN: f64 = 0.0015;
/// `BodySim::crept` counts in these parts of a pixel.
const PARTS: f64 = 60_000.0 / LEEWAY;

impl BodySim {
    /// Ends a tick by working out whether its contacts will do for the next.
    #[inline]
    pub fn settle(&mut self) {
        // The solver knows how the gaps changed only if it alone moved the body.
        if !self.is(Flags::DRIVEN) | self.is(Flags::DEFLECTED | Flags::PARTED | Flags::BURIED) {
            self.flags.remove(Flags::SETTLED);
            self.crept = 0;
            return;
        }
        let moved = self.sweep.path.abs().element_sum() + self.sweep.turn.abs() * self.reach;
        let speed = self.vel.abs().element_sum() + self.spin.abs() * self.reach;
        let leeway = if TURN * self.reach < LEEWAY { TURN * self.reach } else { LEEWAY };
        // One more, because the fraction is lost.
        let crept = f64::from(self.crept + 1) + moved * PARTS;
        let is_settled = crept < (leeway - speed) * PARTS;
        self.crept = if is_settled { crept as u16 } else { 0 };
        self.flags.set(Flags::SETTLED, is_settled);
    }

    /// Whether it is where its contacts of the last tick left it.
    #[inline]
    fn is_undisturbed(&self) -> bool {
        !self.is(Flags::EDITED | Flags::PLACED)
            & (self.is(Flags::SETTLED) | self.flags.contains(Flags::FIXED | Flags::ASLEEP))
    }
}

impl World {
    /// A heap at rest is left alone for as long as may be: a fresh look can differ by a hair, and make it twitch.
    #[inline]
    pub fn may_keep_contacts(&self, a: u32, b: u32) -> bool {
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        // Whether a ball gets a contact with a side depends on what else it touches.
        let is_ball_by_side = first.is(Flags::CIRCLE) & second.is(Flags::SIDE);
        first.is_undisturbed() & second.is_undisturbed() & !is_ball_by_side
            && !(self.is_deep_check_due(a, b) && self.way_out_of(a, b).is_some())
    }

    #[inline]
    pub fn keep_contacts(&mut self, a: u32, b: u32, history: &mut ContactCache) {
        let past = history.past(a, b);
        let touched = if past.touched { Marks::TOUCHED } else { Marks::empty() };
        self.contacts.extend(history.contacts(past).iter().map(|old| Contact {
            gap: old.gap - old.approach,
            marks: (old.marks & Marks::BOTH_FREE) | touched,
            ..*old
        }));
    }
}
