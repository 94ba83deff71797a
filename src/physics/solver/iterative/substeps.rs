//! Takes a job's batches and joints through the substeps of a tick.

use super::batch::{BallBatch, CornerBatch, FaceBatch};
use super::bodies::Bodies;
use super::colouring::Colouring;
use super::joints::JointPass;
use super::kernel::{Pass, Solve, WarmStart};
use super::lanes::with_sub_batch;
use super::mesh::Mesh;
use super::states::Kernel;
use super::surfaces::Surfaces;
use super::{Segment, rebound};
use crate::crew::Crew;
use crate::physics::island::Schedule;
use crate::physics::tuning::OVER_RELAXATION;
use fearless_simd::Level;

pub(super) struct Substeps<'a, 'states, 'lists> {
    pub crew: Crew<'a>,
    pub level: Level,
    pub bodies: &'a mut Bodies<'states, 'lists>,
    pub colouring: Colouring,
    pub segments: &'a mut [Segment<'lists>],
    pub surfaces: &'a mut Surfaces,
    pub joints: &'a mut JointPass,
    pub mesh: &'a mut Option<Mesh<'lists>>,
}

impl Substeps<'_, '_, '_> {
    pub fn run(&mut self, Schedule { substeps, passes, relax_period, .. }: Schedule) {
        let (crew, rate) = (self.crew, f32::from(substeps));
        let tasks = self.segments.len().max(self.mesh.as_ref().map_or(0, Mesh::task_count));
        // With one pass the relaxation is overdone too. With more, that would show as a bounce.
        let relaxing = if passes == 1 { OVER_RELAXATION } else { 1.0 };
        let mut is_reversed = true;
        let mut next_pass = |is_first: bool, overshoot: f32| {
            is_reversed = !is_reversed;
            Pass { rate, is_first, is_reversed, overshoot }
        };
        self.bodies.advance::<false, true>(crew, tasks, 1.0 / rate);
        self.sweep(WarmStart);
        self.mesh.iter_mut().for_each(|mesh| mesh.warm_start(crew, self.level, &mut self.bodies.states));
        for substep in 1..=substeps {
            self.joints.begin_substep(&mut self.bodies.states, substep == 1);
            self.mesh.iter_mut().for_each(|mesh| mesh.begin_substep(f32::from(substep - 1) / rate));
            for index in 0..passes {
                let pass = next_pass(index == 0, OVER_RELAXATION);
                if index == 0 && !(substep - 1).is_multiple_of(relax_period) {
                    self.pass::<true, true>(pass);
                } else {
                    self.pass::<true, false>(pass);
                }
                if (passes - index) % 2 == 1 {
                    self.solve_joints();
                }
            }
            if !substep.is_multiple_of(relax_period) {
                self.bodies.advance::<true, true>(crew, tasks, 1.0 / rate);
                continue;
            }
            self.bodies.advance::<true, false>(crew, tasks, 1.0 / rate);
            self.pass::<false, true>(next_pass(false, relaxing));
            if substep < substeps {
                self.bodies.advance::<false, true>(crew, tasks, 1.0 / rate);
            }
        }
        if rebound::bounce(self.segments, &mut self.bodies.states) {
            self.mesh.iter_mut().for_each(|mesh| mesh.begin_substep(1.0));
            self.solve_joints();
        }
    }

    fn solve_joints(&mut self) {
        self.joints.solve(&mut self.bodies.states);
        self.mesh.iter_mut().for_each(|mesh| mesh.solve(self.crew, self.level, &mut self.bodies.states));
    }

    fn pass<const SPRINGY: bool, const HAVE_MOVED: bool>(&mut self, pass: Pass) {
        self.sweep(Solve::<SPRINGY, HAVE_MOVED>(pass));
        self.surfaces.brake(&mut self.bodies.states);
    }

    fn sweep(&mut self, kernel: impl Kernel<BallBatch> + Kernel<CornerBatch> + Kernel<FaceBatch>) {
        let level = self.level;
        self.colouring.run(self.crew, self.segments, &mut self.bodies.states, |segment, colours, states| {
            let Segment { balls, corners, faces, staging, .. } = segment;
            with_sub_batch!(level, part => for colour in colours {
                balls.sweep(part, states, staging, colour, &kernel);
                corners.sweep(part, states, staging, colour, &kernel);
                faces.sweep(part, states, staging, colour, &kernel);
            });
        });
    }
}
