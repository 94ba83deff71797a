//! Continuous collision: follows the paths through the tick and takes each meeting at its own moment, earliest first.
//!
//! A meeting of bodies in flight, or of one with a fixed thing, is an impact and changes their velocities. Any other is
//! the solver's to resolve in the next tick, and the guard only bends the paths so that nothing tunnels.

mod foresight;
mod guard;
mod impact;
mod meetings;
mod queue;

pub use meetings::{Continuous, Leads};

use super::body::BodySim;
use super::broad::Space;
use super::contact::{ContactCache, Hit, PairState, Touch};
use crate::geometry::Bounds;

/// The inputs and the outputs of the stage.
pub struct Course<'a> {
    pub space: Space<'a>,
    /// What is inside this touches no side.
    pub room: Bounds,
    /// It tells which meetings are hits. Without it there are none.
    pub cache: Option<&'a ContactCache<'a>>,
    /// A body and what it is buried in, sorted.
    pub buried: &'a [(u32, u32)],
    pub sims: &'a mut [BodySim],
    pub touches: &'a mut Vec<Touch>,
    /// The sleepers that have been run into.
    pub struck: &'a mut Vec<u32>,
    pub hits: &'a mut Vec<Hit>,
}

/// The inputs alone.
struct View<'a> {
    space: Space<'a>,
    room: Bounds,
    cache: Option<&'a ContactCache<'a>>,
    buried: &'a [(u32, u32)],
    sims: &'a [BodySim],
}

impl Course<'_> {
    #[inline]
    fn view(&self) -> View<'_> {
        View { space: self.space, room: self.room, cache: self.cache, buried: self.buried, sims: self.sims }
    }

    #[inline]
    fn record(&mut self, hit: Hit, state: PairState) {
        let Self { space, room, cache, buried, .. } = *self;
        View { space, room, cache, buried, sims: self.sims }.record(self.touches, self.hits, hit, state);
    }
}

impl View<'_> {
    /// Keeps a meeting for the next tick, and reports it if the pair was not touching already.
    #[inline]
    fn record(&self, touches: &mut Vec<Touch>, hits: &mut Vec<Hit>, hit: Hit, state: PairState) {
        if state != PairState::Apart {
            let arm = (hit.point - self.sims[hit.a as usize].sweep.centre_at(hit.time)).as_vec2();
            touches.push(Touch {
                a: hit.a,
                b: hit.b,
                state,
                normal: hit.normal.as_vec2(),
                arm,
                push: hit.impulse as f32,
            });
        }
        if self.cache.is_some_and(|cache| cache.were_apart(hit.a, hit.b)) {
            hits.push(hit);
        }
    }
}
