//! Keeps the bodies of a heap from rocking for ever.
//!
//! A contact's levers and normal are fixed for a tick, so the torque that rights a body comes half a tick late. That
//! feeds any rocking, at a rate that grows with the body's *stiffness*: the force that pinches it, times its reach, over
//! its inertia. This is the square of the angle through which its rocking runs in a tick.

use crate::physics::body::sim::{BodySim, CALM_TICKS, Flags};

/// A body that bears no more than this many times its own weight is not pinched.
const OWN_WEIGHTS: f32 = 3.0;
/// With more stiffness than this a polygon overshoots by more on each tick, and rattles.
const MOST_STIFFNESS: f32 = 6.0;
/// `BodySim::ballast` counts in these parts of its inertia.
const PARTS: f32 = 4.0;
/// A rim that is faster than this, in pixels a tick, is rolling unless it has lately turned back.
const ROCKING_SPEED: f64 = 0.5;
/// One that is faster than this, and keeps its direction, is not rattling.
const TURNING_SPEED: f64 = 0.02;
/// In a large heap some body is always hung so that it sways. It loses this share of its spin in a tick,
const SWAY_DRAG: f64 = 0.12;
/// while its rim is slower than this,
const SWAY_SPEED: f64 = 0.25;
/// for up to this many ticks after it last turned back.
const SWAY_MEMORY: u64 = 64;

impl BodySim {
    /// Its spin, or the inverse of its inertia, as the solver takes it.
    #[inline]
    pub fn stiffened(&self, value: f32) -> f32 {
        if self.ballast == 0 { value } else { value / (1.0 + f32::from(self.ballast) / PARTS) }
    }

    /// Takes the impulses that pressed on it without moving it, as an acceleration.
    #[inline]
    fn stiffness(&self, load: f32) -> f32 {
        (load - OWN_WEIGHTS * self.calm / CALM_TICKS).max(0.0) / self.inv_mass * self.inv_inertia * self.reach as f32
    }

    /// Makes a polygon's turning implicit for the next ticks, if it was `squeezed` too hard in this one and turned back
    /// from its `old_spin`. An implicit step adds the stiffness to the inertia.
    #[inline]
    pub fn take_ballast(&mut self, squeezed: f32, old_spin: f64) {
        if self.is(Flags::CIRCLE | Flags::JOINTED) || !self.is(Flags::PILED | Flags::LOADED) {
            return;
        }
        let for_stiffness = |stiffness: f32| (0.5 * PARTS * (stiffness - MOST_STIFFNESS)) as u8;
        let stiffness = self.stiffness(squeezed);
        let rolls = self.spin * old_spin >= 0.0 && (self.spin * self.reach).abs() > TURNING_SPEED;
        // Ballast softens or hardens its contacts too, so under an even load it must not keep changing.
        if rolls || for_stiffness(1.5 * stiffness) < self.ballast {
            self.shed_ballast();
        }
        if !rolls {
            self.ballast = self.ballast.max(for_stiffness(stiffness));
        }
    }

    #[inline]
    pub fn shed_ballast(&mut self) {
        self.ballast -= self.ballast.div_ceil(8);
    }

    /// Puts as much drag on a rocking as the lag would feed into it.
    #[inline]
    pub fn damp_rocking(&mut self, load: f32) {
        let rocks = self.is(Flags::SWAYING) | ((self.spin * self.reach).abs() < ROCKING_SPEED);
        if rocks & !self.is(Flags::JOINTED) {
            self.spin /= f64::from(1.0 + 0.5 * self.stiffness(load));
        }
    }

    /// Puts drag on a body that leans on others and turns to and fro, and none on one that rolls on.
    #[inline]
    pub fn damp_sway(&mut self, old_spin: f64, step: u64) {
        let leans = self.is(Flags::LOADED | Flags::PILED) & !self.is(Flags::JOINTED);
        let has_swayed = self.is(Flags::SWAYING) & !step.is_multiple_of(SWAY_MEMORY);
        let sways = leans & (has_swayed | (self.spin * old_spin < 0.0));
        self.flags.set(Flags::SWAYING, sways);
        self.spin *= if sways & ((self.spin * self.reach).abs() < SWAY_SPEED) { 1.0 - SWAY_DRAG } else { 1.0 };
    }
}
