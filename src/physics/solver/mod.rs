//! Solves each island's contacts and joints for a tick, and gives the bodies that they pushed new paths.
//!
//! A job reads and writes only its own bodies, contacts and joints.

mod cholesky;
mod direct;
pub mod impact;
mod interior;
mod iterative;
mod joint_rows;
pub mod system;

use super::body::BodySim;
use super::broad::{Space, SweepAndPrune};
use super::contact::{Contacts, Report};
use super::island::{Effort, Islands};
use super::joint::Joints;
use super::tuning::{HEAP_DAMPING, HEAP_GRIP};
use fearless_simd::Level;

/// The only damping that the physics adds to what a scene asks for. `docs/physics.md` explains both.
#[derive(Clone, Copy, Debug)]
pub struct HeapDamping {
    pub grip: f64,
    pub rocking: f64,
}

impl Default for HeapDamping {
    fn default() -> Self {
        Self { grip: HEAP_GRIP, rocking: HEAP_DAMPING }
    }
}

/// What the solvers read.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub space: Space<'a>,
    /// The boxes of the awake bodies.
    pub awake: &'a SweepAndPrune,
    /// Whether any of those is fixed or held.
    pub has_movers: bool,
    /// The pairs that [`Job::swept`](super::island::Job::swept) indexes.
    pub swept: &'a [(u32, u32)],
    pub heap_damping: HeapDamping,
    pub level: Level,
}

/// What the solvers write.
pub struct Outcome<'a> {
    pub sims: &'a mut [BodySim],
    pub contacts: &'a mut Contacts,
    /// The new state of the joints' constraints, for [`store_joints`].
    pub constraints: &'a mut Vec<(u32, super::joint::Constraint)>,
    pub report: &'a mut Report,
}

/// The buffers of both solvers.
#[derive(Default)]
pub struct Solvers {
    direct: direct::Direct,
    iterative: iterative::Iterative,
}

impl Solvers {
    pub fn solve(&mut self, setting: Setting, islands: &Islands, outcome: &mut Outcome) {
        for job in islands.jobs() {
            match job.effort {
                Effort::Direct => self.direct.solve(setting, job, outcome),
                Effort::Iterative(schedule) => self.iterative.solve(setting, job, schedule, outcome),
            }
        }
    }
}

/// Keeps the forces of the constraints for the next tick. Each comes with the index of its joint.
pub fn store_joints(joints: &mut Joints, constraints: &mut Vec<(u32, super::joint::Constraint)>) {
    for group in constraints.chunk_by(|a, b| a.0 == b.0) {
        let joint = &mut joints.list[group[0].0 as usize].1;
        joint.constraints.iter_mut().zip(group).for_each(|(old, (_, new))| *old = *new);
    }
    constraints.clear();
}
