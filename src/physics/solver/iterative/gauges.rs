//! What tells, after the substeps, how far a pair has moved and how its contact stands.

use super::states::State;
use super::task_count;
use crate::crew::{Crew, pieces};
use crate::physics::body::BodySim;
use crate::physics::memory::{Arena, List};
use crate::physics::tuning::{LOADED, MARGIN, STILL_SPEED};
use crate::simd::prefetch_ahead;

#[derive(Clone, Copy)]
pub struct Thresholds {
    /// The force above which a contact counts as a load.
    pub least_load: f32,
    /// The gap within which a touch lasts.
    pub margin: f32,
    /// How far a turn of one radian moves its outline.
    rim: f32,
}

impl Thresholds {
    const GROUND: Self = Self { least_load: f32::INFINITY, margin: f32::INFINITY, rim: 0.0 };

    #[inline(always)]
    fn of(sim: &BodySim) -> Self {
        let least_load = (LOADED as f32 * sim.pull.length()).max(STILL_SPEED as f32 * sim.size) / sim.inv_mass;
        Self { least_load, margin: MARGIN as f32 * sim.size, rim: sim.radius as f32 }
    }
}

pub struct Gauges<'a> {
    states: &'a [State],
    /// One for each state.
    pub thresholds: List<'a, Thresholds>,
}

impl<'a> Gauges<'a> {
    /// The states after state 0 are those of the `free` slots, and then of the `fixed` ones.
    pub fn new(
        (crew, arena): (Crew, &Arena<'a>),
        states: &'a [State],
        sims: &[BodySim],
        free: &[u32],
        fixed: impl Iterator<Item = u32>,
    ) -> Self {
        let mut thresholds = arena.filled(states.len(), Thresholds::GROUND);
        let (of_free, of_fixed) = thresholds[1..].split_at_mut(free.len());
        crew.each(pieces(of_free, task_count(crew, free.len())), |(start, list)| {
            for (thresholds, slot) in list.iter_mut().zip(&free[start..]) {
                let sim = &sims[*slot as usize];
                prefetch_ahead(sim);
                *thresholds = Thresholds::of(sim);
            }
        });
        of_fixed.iter_mut().zip(fixed).for_each(|(own, slot)| *own = Thresholds::of(&sims[slot as usize]));
        Self { states, thresholds }
    }

    /// The furthest that two bodies can have moved against each other in this tick.
    #[inline(always)]
    pub fn travel(&self, [a, b]: [u32; 2]) -> f32 {
        let (first, second) = (self.states[a as usize].shift, self.states[b as usize].shift);
        let turns = first.z.abs() * self.thresholds[a as usize].rim + second.z.abs() * self.thresholds[b as usize].rim;
        (first.x - second.x).abs() + (first.y - second.y).abs() + turns
    }
}
