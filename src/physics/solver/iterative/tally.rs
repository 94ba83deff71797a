//! Adds up what the contacts did to each body, and gives it its new path.

use super::states::{Numbering, State};
use super::{Notes, task_count};
use crate::crew::{Crew, pieces};
use crate::physics::body::{Body, BodySim, Owner, Support, Traits, limited};
use crate::physics::contact::{BallContact, Hit, PairState, Report};
use crate::physics::memory::{Arena, List};
use crate::physics::solver::results::Share;
use crate::physics::tuning::ROCKING_SPEED;
use glam::Vec3;
use std::hint::select_unpredictable;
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

/// How a pair came out of the tick.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub state: PairState,
    pub was_pushed: bool,
    /// Whether both are free, and the force between them counts as a load.
    pub is_load: bool,
}

/// What one pair adds to the tallies of its two bodies.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub states: [u32; 2],
    tally: Tally,
}

impl Effect {
    #[inline(always)]
    pub fn new(states: [u32; 2], Verdict { state, was_pushed, is_load }: Verdict, force: f32, overlaps: bool) -> Self {
        let marks = select_unpredictable(was_pushed, Marks::PUSHED | Marks::DRIVEN, Marks::empty())
            | select_unpredictable(overlaps, Marks::DRIVEN, Marks::empty())
            | select_unpredictable(state != PairState::Apart, Marks::TOUCHING, Marks::empty());
        let load = f32::from_bits(force.to_bits() * u32::from(is_load));
        Self { states, tally: Tally { load, neighbours: is_load.into(), marks } }
    }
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

/// What a job came to.
pub struct Outcome<'a> {
    states: List<'a, State>,
    /// One for each free state.
    tallies: List<'a, Tally>,
}

impl<'a> Outcome<'a> {
    pub(super) fn new(arena: &Arena<'a>, states: List<'a, State>, numbering: Numbering) -> Self {
        Self { states, tallies: arena.filled(numbering.free as usize, Tally::default()) }
    }

    pub(super) fn add_up(&mut self, notes: &mut [Notes], numbering: Numbering, share: &mut Share, report: &mut Report) {
        notes.iter().flat_map(|notes| &notes.effects).for_each(|effect| self.add(effect));
        for &BallContact { a, b, push, state, was_pushed, is_load, .. } in &*share.balls {
            let states = [numbering.free_of(a), numbering.free_of(b)];
            self.add(&Effect::new(states, Verdict { state, was_pushed, is_load }, push, false));
        }
        for notes in notes {
            report.take_from(&mut notes.report);
            for Lawful { manifold, effect, hit } in notes.lawful.drain(..) {
                if self.tallies[effect.states[0] as usize - 1].marks.contains(Marks::DRIVEN) {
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
            if let Some(tally) = self.tallies.get_mut(state.wrapping_sub(1) as usize) {
                tally.marks |= effect.tally.marks;
                tally.load += effect.tally.load;
                tally.neighbours = tally.neighbours.saturating_add(effect.tally.neighbours);
            }
        }
    }

    /// Gives the number of results that are not finite.
    pub fn write(&self, crew: Crew, solved: &mut [Solved]) -> u64 {
        let (dropped, tasks) = (AtomicU64::new(0), task_count(crew, solved.len()));
        crew.each(pieces(solved, tasks), |(start, solved)| {
            for ((solved, state), tally) in solved.iter_mut().zip(&self.states[start + 1..]).zip(&self.tallies[start..])
            {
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
