//! The bodies as the iterative solver has them.

use super::states::State;
use crate::crew::{Crew, pieces};
use crate::physics::body::BodySim;
use crate::physics::memory::List;
use crate::simd::prefetch_ahead;
use glam::{Vec2, Vec3, Vec4};

/// What gravity and a load add in a substep to the motions of the states up to `end`. Most jobs have only a few.
pub struct Pull {
    end: u32,
    gain: Vec3,
}

pub struct Bodies<'a, 'lists> {
    /// State 0 stands for all that is fixed and still. The job's bodies follow, then the fixed things that move, and then a
    /// stand-in for each point on a belt.
    pub states: &'a mut List<'lists, State>,
    pulls: &'a mut Vec<Pull>,
}

impl<'a, 'lists> Bodies<'a, 'lists> {
    /// The `states` must be empty, and have room for all.
    pub fn new(states: &'a mut List<'lists, State>, pulls: &'a mut Vec<Pull>) -> Self {
        states.push(State::default());
        pulls.clear();
        pulls.push(Pull { end: 1, gain: Vec3::ZERO });
        Self { states, pulls }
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
        // Adding 0 turns -0 into 0, so that equal gains have the same bits.
        let (end, gain) = (self.states.len() as u32, sim.acceleration() * step + 0.0);
        match self.pulls.last_mut().filter(|last| last.gain == gain) {
            Some(last) => last.end = end,
            None => self.pulls.push(Pull { end, gain }),
        }
    }

    /// Adds a fixed thing as it is at one point of its belt.
    pub fn add_belt(&mut self, sim: &BodySim, velocity: Vec2, step: f32) {
        self.add(sim, step);
        let last = self.states.len() - 1;
        self.states[last].motion += Vec4::new(velocity.x, velocity.y, 0.0, 0.0);
    }

    /// Ends a substep by moving the bodies, starts the next, or does both in one pass. `unpushed` has each motion as it
    /// would be if there had been no impulse in this substep.
    ///
    /// A substep starts with the impulses of the last. What those do to a body is just what they did to it last time, so
    /// no pass over the contacts is needed.
    pub fn advance<const ENDS: bool, const STARTS: bool>(
        &mut self,
        crew: Crew,
        tasks: usize,
        unpushed: &mut [Vec4],
        step: f32,
    ) {
        let lists = pieces(self.states, tasks).zip(pieces(unpushed, tasks));
        crew.each(lists, |((start, states), (_, unpushed))| {
            let (first, mut done) = (self.pulls.partition_point(|pull| pull.end as usize <= start), 0);
            for pull in &self.pulls[first..] {
                let (end, gain) = ((pull.end as usize - start).min(states.len()), pull.gain.extend(0.0));
                for (state, unpushed) in states[done..end].iter_mut().zip(&mut unpushed[done..end]) {
                    if ENDS {
                        state.shift += state.motion * Vec4::new(step, step, step, 0.0);
                    }
                    if STARTS {
                        let pushed = state.motion - *unpushed;
                        *unpushed = state.motion + gain;
                        state.motion = *unpushed + pushed;
                    }
                }
                done = end;
                if done == states.len() {
                    break;
                }
            }
        });
    }
}
