//! The bodies as the iterative solver has them.

use super::states::State;
use crate::crew::{Crew, pieces};
use crate::physics::body::BodySim;
use crate::physics::memory::{Arena, List};
use crate::physics::tuning::{LOADED, MARGIN, STILL_SPEED};
use crate::simd::prefetch_ahead;
use glam::{Vec2, Vec3, Vec4};

/// What tells how a body's contact stands.
#[derive(Clone, Copy)]
pub struct Thresholds {
    /// The force above which a contact counts as a load.
    pub least_load: f32,
    /// The gap within which a touch lasts.
    pub margin: f32,
    /// How far a turn of one radian moves its outline.
    pub rim: f32,
}

/// Entry 0 of each list stands for all that is fixed and still. The job's bodies follow, then the fixed things that
/// move, and then a stand-in for each point on a belt.
pub struct Bodies<'s, 'a> {
    /// These outlast the others.
    pub states: List<'s, State>,
    /// What gravity and its load add to each motion in a substep.
    pulls: List<'a, Vec3>,
    /// Each motion as it would be if there had been no impulse in this substep.
    unpushed: List<'a, Vec4>,
    pub thresholds: List<'a, Thresholds>,
}

impl<'s, 'a> Bodies<'s, 'a> {
    /// Its other lists get the room that the empty `states` has.
    pub fn new(arena: &Arena<'a>, mut states: List<'s, State>) -> Self {
        let (mut pulls, mut unpushed, mut thresholds) =
            (arena.list(states.capacity()), arena.list(states.capacity()), arena.list(states.capacity()));
        states.push(State::default());
        pulls.push(Vec3::ZERO);
        unpushed.push(Vec4::ZERO);
        thresholds.push(Thresholds { least_load: f32::INFINITY, margin: f32::INFINITY, rim: 0.0 });
        Self { states, pulls, unpushed, thresholds }
    }

    pub fn add_all(&mut self, sims: &[BodySim], slots: &[u32], step: f32) {
        for sim in slots.iter().map(|slot| &sims[*slot as usize]) {
            prefetch_ahead(sim);
            self.add(sim, step);
        }
    }

    #[inline(always)]
    fn add(&mut self, sim: &BodySim, step: f32) {
        let motion = sim.start_motion().as_vec3().extend(sim.inv_mass);
        self.states.push(State { motion, shift: Vec4::new(0.0, 0.0, 0.0, sim.inv_inertia) });
        self.pulls.push(sim.acceleration() * step);
        self.unpushed.push(motion);
        let least_load = (LOADED as f32 * sim.pull.length()).max(STILL_SPEED as f32 * sim.size) / sim.inv_mass;
        self.thresholds.push(Thresholds { least_load, margin: MARGIN as f32 * sim.size, rim: sim.radius as f32 });
    }

    /// Adds a fixed thing as it is at one point of its belt.
    pub fn add_belt(&mut self, sim: &BodySim, velocity: Vec2, step: f32) {
        self.add(sim, step);
        let last = self.states.len() - 1;
        self.states[last].motion += Vec4::new(velocity.x, velocity.y, 0.0, 0.0);
        self.unpushed[last] = self.states[last].motion;
    }

    /// The furthest that two bodies can have moved against each other in this tick.
    #[inline(always)]
    pub fn travel(&self, [a, b]: [u32; 2]) -> f32 {
        let (first, second) = (self.states[a as usize].shift, self.states[b as usize].shift);
        let turns = first.z.abs() * self.thresholds[a as usize].rim + second.z.abs() * self.thresholds[b as usize].rim;
        (first.x - second.x).abs() + (first.y - second.y).abs() + turns
    }

    /// Ends a substep by moving the bodies, starts the next, or does both in one pass.
    ///
    /// A substep starts with the impulses of the last. What those do to a body is just what they did to it last time, so
    /// no pass over the contacts is needed.
    pub fn advance<const ENDS: bool, const STARTS: bool>(&mut self, crew: Crew, tasks: usize, step: f32) {
        let lists = pieces(&mut self.states, tasks).zip(pieces(&mut self.unpushed, tasks));
        crew.each(lists, |((start, states), (_, unpushed))| {
            for ((state, unpushed), pull) in states.iter_mut().zip(unpushed).zip(&self.pulls[start..]) {
                if ENDS {
                    state.shift += state.motion * Vec4::new(step, step, step, 0.0);
                }
                if STARTS {
                    let pushed = state.motion - *unpushed;
                    *unpushed = state.motion + pull.extend(0.0);
                    state.motion = *unpushed + pushed;
                }
            }
        });
    }
}
