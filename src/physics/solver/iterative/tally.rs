//! Adds up what the contacts did to each body, and gives it its new path.

use super::states::State;
use super::{Segment, task_count};
use crate::crew::{Crew, pieces};
use crate::physics::body::{Body, BodySim, Owner, Support, Traits, limited};
use crate::physics::contact::{Hit, PairState, Report};
use crate::physics::solver::results::Share;
use crate::physics::tuning::ROCKING_SPEED;
use glam::Vec3;
use std::sync::atomic::{AtomicU64, Ordering};

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    pub(super) struct Marks: u8 {
        const PUSHED = 1;
        const TOUCHING = 1 << 1;
        /// It takes its path from the solver.
        const DRIVEN = 1 << 2;
        /// Its result is finite.
        const SOLVED = 1 << 3;
    }
}

/// What one pair adds to the tallies of its two bodies.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub states: [u32; 2],
    pub load: f32,
    pub neighbours: u16,
    pub marks: Marks,
}

/// A ball on a side. That counts only if something else has pushed the ball, and is otherwise left to its law.
pub(super) struct Lawful {
    pub manifold: usize,
    pub effect: Effect,
    pub hit: Option<Hit>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    /// The sum of the forces of the free bodies that press on it, and their number.
    load: f32,
    neighbours: u16,
    marks: Marks,
}

/// One for each free state.
#[derive(Default)]
pub(super) struct Tallies(Vec<Tally>);

impl Tallies {
    pub fn add_up(&mut self, segments: &mut [Segment], share: &mut Share, report: &mut Report) {
        self.0.clear();
        self.0.resize(share.solved.len(), Tally::default());
        for list in 0..2 {
            segments.iter().flat_map(|segment| &segment.effects[list]).for_each(|effect| self.add(effect));
        }
        for segment in segments {
            report.take_from(&mut segment.report);
            for Lawful { manifold, effect, hit } in segment.lawful.drain(..) {
                if self.0[effect.states[0] as usize - 1].marks.contains(Marks::DRIVEN) {
                    self.add(&effect);
                    report.hits.extend(hit);
                } else {
                    share.manifolds[manifold - share.starts[0]].state = PairState::Apart;
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, effect: &Effect) {
        for state in effect.states {
            if let Some(tally) = self.0.get_mut(state.wrapping_sub(1) as usize) {
                tally.marks |= effect.marks;
                tally.load += effect.load;
                tally.neighbours = tally.neighbours.saturating_add(effect.neighbours);
            }
        }
    }

    /// Gives the number of results that are not finite.
    pub fn write(&self, crew: Crew, states: &[State], solved: &mut [Solved]) -> u64 {
        let (dropped, tasks) = (AtomicU64::new(0), task_count(crew, solved.len()));
        crew.each(pieces(solved, tasks), |(start, solved)| {
            for ((solved, state), tally) in solved.iter_mut().zip(&states[start + 1..]).zip(&self.0[start..]) {
                *solved = Solved { motion: state.motion.truncate(), shift: state.shift.truncate(), tally: *tally };
                if state.motion.is_finite() && state.shift.is_finite() {
                    solved.tally.marks |= Marks::SOLVED;
                } else {
                    dropped.fetch_add(1, Ordering::Relaxed);
                }
            }
        });
        dropped.into_inner()
    }
}

/// What became of one body. The default leaves it as it is.
#[derive(Clone, Copy, Default)]
pub struct Solved {
    motion: Vec3,
    shift: Vec3,
    tally: Tally,
}

impl Solved {
    #[inline(always)]
    pub fn drive(&self, body: &Body, sim: &mut BodySim, rocking: f64) {
        let (Tally { load, neighbours, marks }, is_jointed) = (self.tally, sim.has(Traits::JOINTED));
        if !marks.contains(Marks::SOLVED) {
            return;
        }
        sim.support = Support {
            load: load * sim.inv_mass,
            neighbours: neighbours.min(u8::MAX.into()) as u8,
            is_resting: marks.contains(Marks::PUSHED),
            is_touching: marks.contains(Marks::TOUCHING) | is_jointed,
        };
        if !(marks.contains(Marks::DRIVEN) | is_jointed) {
            return;
        }
        let (motion, shift) = (self.motion.as_dvec3(), self.shift.as_dvec3());
        sim.owner = Owner::Iterative;
        sim.is_falling = false;
        (sim.velocity, sim.spin) = (motion.truncate(), motion.z);
        (sim.sweep.path, sim.sweep.turn) = (shift.truncate(), shift.z);
        sim.travel = (shift.x.abs() + shift.y.abs() + sim.rim_speed()) as f32;
        if sim.has(Traits::CAPPED) {
            sim.velocity = limited(sim.velocity, body.max_speed);
        }
        if !sim.has(Traits::ROUND | Traits::JOINTED)
            && sim.spin.abs() * sim.radius < ROCKING_SPEED * f64::from(sim.size)
        {
            sim.spin *= 1.0 - rocking;
        }
    }
}
