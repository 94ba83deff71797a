//! Continuous collision: follows the paths through the tick and takes each meeting at its own moment, earliest first.
//!
//! A meeting of bodies in flight, or of one with a fixed thing, is an impact and changes their velocities. Any other is
//! the solver's to resolve in the next tick, and the guard only bends the paths so that nothing tunnels.

mod guard;
mod impact;
mod queue;

pub use queue::Continuous;

use super::body::BodySim;
use super::broad::{Entry, Space, SweepAndPrune};
use super::contact::{ContactCache, Hit, PairState, Report, Touch, Unresolved};

/// The inputs and the outputs of the stage.
pub struct Course<'a> {
    pub space: Space<'a>,
    pub cache: &'a ContactCache,
    pub unresolved: &'a Unresolved,
    /// The boxes of the bodies whose paths a solver may have changed, as `index` has them.
    pub solved: &'a [Entry],
    pub index: &'a mut SweepAndPrune,
    pub sims: &'a mut [BodySim],
    pub touches: &'a mut Vec<Touch>,
    /// The sleepers that have been run into.
    pub struck: &'a mut Vec<u32>,
    pub report: &'a mut Report,
}

impl Course<'_> {
    /// Keeps a meeting for the next tick, and reports it if the pair was not touching already.
    #[inline]
    fn record(&mut self, hit: Hit, state: PairState) {
        if state != PairState::Apart {
            let arm = (hit.point - self.sims[hit.a as usize].sweep.centre_at(hit.time)).as_vec2();
            self.touches.push(Touch { a: hit.a, b: hit.b, state, normal: hit.normal.as_vec2(), arm });
        }
        if self.report.wants_hits && self.cache.were_apart(hit.a, hit.b) {
            self.report.hits.push(hit);
        }
    }
}
