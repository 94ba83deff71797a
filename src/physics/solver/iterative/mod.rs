//! The iterative solver, for heaps. It takes substeps of fixed length with soft, warm-started contacts, and goes over the
//! contacts a few times in each (projected Gauss-Seidel). The contact points are those of the start of the tick.

mod batches;
mod joints;
mod kernel;
mod parting;
mod prepare;
mod write_back;

use super::{Outcome, Setting};
use crate::physics::island::{Job, Schedule};
use crate::physics::tuning::{OVER_RELAXATION, SUBSTEPS};
use batches::Batches;
use fearless_simd::{Level, dispatch};
use glam::{Vec2, Vec4};
use joints::JointPass;
use kernel::{Pass, SUBSTEP, State};
use write_back::{Rebound, Tally};

#[derive(Default)]
pub struct Iterative {
    /// State 0 stands for all that is fixed and still. The job's bodies follow, and then the fixed things that move.
    states: Vec<State>,
    /// What gravity adds to each motion in a substep.
    pulls: Vec<Vec2>,
    /// Each motion as it would be if there had been no impulse in this substep.
    unpushed: Vec<Vec4>,
    tallies: Vec<Tally>,
    /// By slot, the index of its state, or 0.
    indices: Vec<u32>,
    /// The slots of the fixed things that have states.
    movers: Vec<u32>,
    /// It numbers the points of the job's manifolds, and then its ball contacts.
    batches: Batches,
    joints: JointPass,
    /// The contacts that came in fast enough to bounce.
    rebounds: Vec<Rebound>,
}

impl Iterative {
    pub fn solve(&mut self, setting: Setting, job: Job, schedule: Schedule, outcome: &mut Outcome) {
        self.prepare(setting, job, outcome.sims, outcome.contacts);
        self.run(setting.level, schedule);
        self.bounce();
        self.joints.store(outcome.constraints);
        self.read_contacts(job, outcome);
        self.drive(setting, job, outcome);
        parting::part_overlaps(job, outcome.sims, outcome.contacts);
        job.bodies.iter().chain(&self.movers).for_each(|slot| self.indices[*slot as usize] = 0);
    }

    fn run(&mut self, level: Level, Schedule { passes, relax_period }: Schedule) {
        // With one pass the relaxation is overdone too. With more, that would show as a bounce.
        let relaxing = if passes == 1 { OVER_RELAXATION } else { 1.0 };
        self.advance::<false, true>();
        for substep in 1..=SUBSTEPS {
            self.joints.begin_substep(&mut self.states, substep == 1);
            for index in 0..passes {
                let pass = Pass { is_first: index == 0, overshoot: OVER_RELAXATION };
                let (batches, states) = (&mut self.batches, &mut self.states);
                if index == 0 && !(substep - 1).is_multiple_of(relax_period.into()) {
                    dispatch!(level, simd => kernel::solve::<_, true, true>(simd, batches, states, pass));
                } else {
                    dispatch!(level, simd => kernel::solve::<_, true, false>(simd, batches, states, pass));
                }
                if (passes - index) % 2 == 1 {
                    self.joints.solve(&mut self.states);
                }
            }
            if !substep.is_multiple_of(relax_period.into()) {
                self.advance::<true, true>();
                continue;
            }
            self.advance::<true, false>();
            let pass = Pass { is_first: false, overshoot: relaxing };
            dispatch!(level, simd => kernel::solve::<_, false, true>(simd, &mut self.batches, &mut self.states, pass));
            if substep < SUBSTEPS {
                self.advance::<false, true>();
            }
        }
    }

    /// Ends a substep by moving the bodies, starts the next, or does both in one pass.
    ///
    /// A substep starts with the impulses of the last. What those do to a body is just what they did to it last time, so
    /// no pass over the contacts is needed.
    #[inline(never)]
    fn advance<const ENDS: bool, const STARTS: bool>(&mut self) {
        for ((state, unpushed), pull) in self.states.iter_mut().zip(&mut self.unpushed).zip(&self.pulls) {
            if ENDS {
                state.shift += state.motion * Vec4::new(SUBSTEP, SUBSTEP, SUBSTEP, 0.0);
            }
            if STARTS {
                let pushed = state.motion - *unpushed;
                *unpushed = state.motion + Vec4::new(pull.x, pull.y, 0.0, 0.0);
                state.motion = *unpushed + pushed;
            }
        }
    }
}
