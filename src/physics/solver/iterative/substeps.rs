//! Takes a job's batches and joints through the substeps of a tick.

use super::batch::{BallBatch, CornerBatch, FaceBatch};
use super::bodies::Bodies;
use super::colouring::Colouring;
use super::joints::JointPass;
use super::kernel::{Pass, Solve, WarmStart};
use super::lanes::with_sub_batch;
use super::mesh::Mesh;
use super::states::{Kernel, State};
use super::surfaces::Surfaces;
use super::{Segment, rebound};
use crate::crew::Crew;
use crate::physics::island::Schedule;
use crate::physics::memory::Arena;
use crate::physics::tuning::OVER_RELAXATION;
use fearless_simd::Level;

pub(super) struct Substeps<'a, 'lists> {
    pub crew: Crew<'a>,
    pub level: Level,
    pub colouring: Colouring,
    pub segments: &'a mut [Segment<'lists>],
    pub surfaces: &'a mut Surfaces,
    pub joints: &'a mut JointPass,
    pub mesh: &'a mut Option<Mesh<'lists>>,
}

impl Substeps<'_, '_> {
    pub fn run(
        &mut self,
        arena: &Arena,
        bodies: &mut Bodies,
        Schedule { substeps, passes, relax_period, .. }: Schedule,
    ) {
        let (crew, rate) = (self.crew, f32::from(substeps));
        let tasks = self.segments.len().max(self.mesh.as_ref().map_or(0, Mesh::task_count));
        // With one pass the relaxation is overdone too. With more, that would show as a bounce.
        let relaxing = if passes == 1 { OVER_RELAXATION } else { 1.0 };
        let mut is_reversed = true;
        let mut next_pass = |is_first: bool, overshoot: f32| {
            is_reversed = !is_reversed;
            Pass { rate, is_first, is_reversed, overshoot }
        };
        let unpushed = &mut arena.collect(bodies.states.iter().map(|state| state.motion));
        bodies.advance::<false, true>(crew, tasks, unpushed, 1.0 / rate);
        self.sweep(bodies.states, WarmStart);
        self.mesh.iter_mut().for_each(|mesh| mesh.warm_start(crew, self.level, bodies.states));
        for substep in 1..=substeps {
            self.joints.begin_substep(bodies.states, substep == 1);
            self.mesh.iter_mut().for_each(|mesh| mesh.begin_substep(f32::from(substep - 1) / rate));
            for index in 0..passes {
                let pass = next_pass(index == 0, OVER_RELAXATION);
                if index == 0 && !(substep - 1).is_multiple_of(relax_period) {
                    self.pass::<true, true>(bodies.states, pass);
                } else {
                    self.pass::<true, false>(bodies.states, pass);
                }
                if (passes - index) % 2 == 1 {
                    self.solve_joints(bodies.states);
                }
            }
            if !substep.is_multiple_of(relax_period) {
                bodies.advance::<true, true>(crew, tasks, unpushed, 1.0 / rate);
                continue;
            }
            bodies.advance::<true, false>(crew, tasks, unpushed, 1.0 / rate);
            self.pass::<false, true>(bodies.states, next_pass(false, relaxing));
            if substep < substeps {
                bodies.advance::<false, true>(crew, tasks, unpushed, 1.0 / rate);
            }
        }
        if rebound::bounce(self.segments, bodies.states) {
            self.mesh.iter_mut().for_each(|mesh| mesh.begin_substep(1.0));
            self.solve_joints(bodies.states);
        }
    }

    fn solve_joints(&mut self, states: &mut [State]) {
        self.joints.solve(states);
        self.mesh.iter_mut().for_each(|mesh| mesh.solve(self.crew, self.level, states));
    }

    fn pass<const SPRINGY: bool, const HAVE_MOVED: bool>(&mut self, states: &mut [State], pass: Pass) {
        self.sweep(states, Solve::<SPRINGY, HAVE_MOVED>(pass));
        self.surfaces.brake(states);
    }

    fn sweep(
        &mut self,
        states: &mut [State],
        kernel: impl Kernel<BallBatch> + Kernel<CornerBatch> + Kernel<FaceBatch>,
    ) {
        let level = self.level;
        self.colouring.run(self.crew, self.segments, states, |segment, colours, states| {
            let Segment { balls, corners, faces, staging, .. } = segment;
            with_sub_batch!(level, part => for colour in colours {
                balls.sweep(part, states, staging, colour, &kernel);
                corners.sweep(part, states, staging, colour, &kernel);
                faces.sweep(part, states, staging, colour, &kernel);
            });
        });
    }
}
