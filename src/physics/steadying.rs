//! Keeps the bodies of a heap from rocking for ever.
//!
//! A contact's levers and normal are fixed for a tick, so the torque that rights a body comes half a tick late. That
//! feeds any rocking, at a rate that grows with the body's *stiffness*: the force that pinches it, times its reach, over
//! its inertia. This is the square of the angle through which its rocking runs in a tick.

use super::mover::{CALM_TICKS, Flags, Mover};

/// A body that bears no more than this many times its own weight is not pinched.
const OWN_WEIGHTS: f32 = 3.0;
/// With more stiffness than this a polygon overshoots by more on each tick, and rattles.
const MOST_STIFFNESS: f32 = 6.0;
/// `Mover::ballast` counts in these parts of its inertia.
const PARTS: f32 = 4.0;
/// A rim that is faster than this, in pixels a tick, is rolling and not rocking.
const ROCKING_SPEED: f64 = 0.5;
/// In a large heap some body is always hung so that it sways. It loses this share of its spin in a tick.
const HEAP_DRAG: f32 = 0.1;

impl Mover {
    /// By how much the solver multiplies its inertia and divides its spin.
    #[inline]
    pub(super) fn stiffening(&self) -> f32 {
        1.0 + f32::from(self.ballast) / PARTS
    }

    /// Takes the impulses that pressed on it without moving it, as an acceleration.
    #[inline]
    fn stiffness(&self, load: f32) -> f32 {
        (load - OWN_WEIGHTS * self.calm / CALM_TICKS).max(0.0) / self.inv_mass * self.inv_inertia * self.reach as f32
    }

    /// Makes a polygon's turning implicit for the next ticks, if it was `squeezed` too hard in this one. An implicit step
    /// adds the stiffness to the inertia.
    #[inline]
    pub(super) fn take_ballast(&mut self, squeezed: f32) {
        if !self.is(Flags::CIRCLE | Flags::JOINTED) && self.is(Flags::PILED | Flags::LOADED) {
            let for_stiffness = |stiffness: f32| (0.5 * PARTS * (stiffness - MOST_STIFFNESS)) as u8;
            let stiffness = self.stiffness(squeezed);
            // Ballast softens or hardens its contacts too, so under an even load it must not keep changing.
            if for_stiffness(1.5 * stiffness) < self.ballast {
                self.shed_ballast();
            }
            self.ballast = self.ballast.max(for_stiffness(stiffness));
        }
    }

    #[inline]
    pub(super) fn shed_ballast(&mut self) {
        self.ballast -= self.ballast.div_ceil(8);
    }

    /// Puts as much drag on a slow turn as the lag would feed into it.
    #[inline]
    pub(super) fn damp_rocking(&mut self, load: f32, is_in_large_heap: bool) {
        let speed = (self.spin * self.reach).abs();
        if !self.is(Flags::JOINTED) && speed < ROCKING_SPEED {
            let sways = is_in_large_heap & self.is(Flags::LOADED) & (speed < ROCKING_SPEED / 2.0);
            self.spin /= f64::from(1.0 + 0.5 * self.stiffness(load) + if sways { HEAP_DRAG } else { 0.0 });
        }
    }
}
