//! The iterative solver, for heaps. It takes substeps of fixed length with soft, warm-started contacts, and goes over the
//! contacts a few times in each (projected Gauss-Seidel). The contact points are those of the start of the tick.
//!
//! For threads the contacts are cut into segments, each with batches of its own. A pass takes one colour of every
//! segment at a time, so no result depends on where the cuts are.

mod batch;
mod bodies;
mod colouring;
mod contact_colours;
mod joints;
mod kernel;
mod lanes;
mod mesh;
mod parting;
mod prepare;
mod rebound;
#[allow(unsafe_code)]
mod states;
mod surfaces;
mod tally;
mod write_back;

pub use tally::Solved;

use super::Setting;
use super::results::{Results, Share};
use crate::crew::{Crew, MOST_TASKS, Parts};
use crate::physics::contact::Report;
use crate::physics::island::{Job, Schedule};
use crate::physics::tuning::{CONTACTS_A_TASK, OVER_RELAXATION};
use batch::{BallBatch, CornerBatch, FaceBatch};
use bodies::Bodies;
use colouring::Bins;
use contact_colours::Colours;
use fearless_simd::Level;
use joints::{Choice, JointPass};
use kernel::{Pass, Solve, WarmStart};
use lanes::with_sub_batch;
use mesh::Mesh;
use rebound::Rebound;
use states::{Kernel, Numbering, Staging};
use tally::{Effect, Lawful, Tallies};

/// A stretch of a job's manifolds, and one of its ball contacts.
#[derive(Default)]
#[repr(align(128))]
struct Segment {
    balls: Bins<BallBatch>,
    corners: Bins<CornerBatch>,
    faces: Bins<FaceBatch>,
    staging: Staging,
    /// What came in fast enough to bounce: a list for the manifolds' points, and one for the ball contacts.
    rebounds: [Vec<Rebound>; 2],
    /// Those of the manifolds. A ball contact has room for its own.
    effects: Vec<Effect>,
    lawful: Vec<Lawful>,
    /// The indices of the manifolds that have slack.
    slack: Vec<usize>,
    report: Report,
}

#[derive(Default)]
pub struct Iterative {
    bodies: Bodies,
    colours: Colours,
    segments: Parts<Segment>,
    surfaces: surfaces::Surfaces,
    /// Each joint is in one of these two.
    joints: JointPass,
    mesh: Mesh,
    tallies: Tallies,
    parting: parting::Parting,
}

/// Into how many segments so many contacts or joints are cut. A colour of one takes microseconds, so more segments than threads
/// would only leave lanes unused and move batches between the cores' caches.
fn task_count(crew: Crew, items: usize) -> usize {
    (items / CONTACTS_A_TASK).clamp(1, crew.hands().min(MOST_TASKS))
}

impl Iterative {
    pub(super) fn solve(
        &mut self,
        crew: Crew,
        setting: Setting,
        job: &Job,
        schedule: Schedule,
        mut share: Share,
        results: &mut Results,
    ) {
        let (step, count) =
            (1.0 / f32::from(schedule.substeps), task_count(crew, share.manifolds.len() + share.balls.len()));
        let Self { bodies, colours, segments, surfaces, .. } = self;
        crew.both(
            || colours.find(setting, job, schedule, &mut share, segments.resize(count)),
            || bodies.fill(setting.sims, job.bodies, step),
        );
        let movers = std::mem::take(&mut colours.movers);
        movers.iter().for_each(|slot| bodies.add(&setting.sims[*slot as usize], step));
        let numbering = Numbering::new(setting, job, &movers);
        surfaces.gather(setting, numbering, (&share, &colours.odd), bodies, step);
        if schedule.is_mesh || !self.joints.gather(setting, job, numbering, step, Choice::All) {
            self.joints.gather(setting, job, numbering, step, Choice::Guided);
            self.mesh.gather(crew, setting, job, numbering, &mut self.bodies.states, step);
        }

        let (bodies, colours, starts) = (&self.bodies, &self.colours, share.starts);
        let reader =
            prepare::Reader { setting, schedule, surfaces: &self.surfaces, numbering, bodies, colours, starts, step };
        crew.each(self.segments.iter_mut().zip(share.pieces(count)), |(segment, piece)| {
            segment.fill(&reader, &piece);
        });

        self.run(crew, setting.level, schedule);
        if rebound::bounce(&mut self.segments, &mut self.bodies.states) {
            self.joints.solve(&mut self.bodies.states);
            self.mesh.begin_substep(1.0);
            self.mesh.solve(crew, setting.level, &mut self.bodies.states);
        }

        let reader = prepare::Reader {
            setting,
            schedule,
            surfaces: &self.surfaces,
            numbering,
            bodies: &self.bodies,
            colours: &self.colours,
            starts,
            step,
        };
        crew.each(self.segments.iter_mut().zip(share.pieces(count)), |(segment, piece)| {
            segment.write_back(&reader, piece);
        });
        self.tallies.add_up(&mut self.segments, numbering, &mut share, &mut results.report);
        results.report.dropped += self.tallies.write(crew, &self.bodies.states, share.solved);
        self.joints.store(&mut results.constraints);
        self.mesh.store(crew, &mut results.mesh_constraints);
        if self.segments.iter().any(|segment| !segment.slack.is_empty()) {
            let slack = self.segments.iter().flat_map(|segment| segment.slack.iter().copied());
            self.parting.part_overlaps(setting.sims, numbering, &share, slack, &mut results.shifts);
        }
        self.colours.movers = movers;
    }

    fn run(&mut self, crew: Crew, level: Level, Schedule { substeps, passes, relax_period, .. }: Schedule) {
        let (rate, tasks) = (f32::from(substeps), self.segments.len().max(self.mesh.task_count()));
        // With one pass the relaxation is overdone too. With more, that would show as a bounce.
        let relaxing = if passes == 1 { OVER_RELAXATION } else { 1.0 };
        let mut is_reversed = true;
        let mut next_pass = |is_first: bool, overshoot: f32| {
            is_reversed = !is_reversed;
            Pass { rate, is_first, is_reversed, overshoot }
        };
        self.bodies.advance::<false, true>(crew, tasks, 1.0 / rate);
        self.sweep(crew, level, WarmStart);
        self.mesh.warm_start(crew, level, &mut self.bodies.states);
        for substep in 1..=substeps {
            self.joints.begin_substep(&mut self.bodies.states, substep == 1);
            self.mesh.begin_substep(f32::from(substep - 1) / rate);
            for index in 0..passes {
                let pass = next_pass(index == 0, OVER_RELAXATION);
                if index == 0 && !(substep - 1).is_multiple_of(relax_period) {
                    self.pass::<true, true>(crew, level, pass);
                } else {
                    self.pass::<true, false>(crew, level, pass);
                }
                if (passes - index) % 2 == 1 {
                    self.joints.solve(&mut self.bodies.states);
                    self.mesh.solve(crew, level, &mut self.bodies.states);
                }
            }
            if !substep.is_multiple_of(relax_period) {
                self.bodies.advance::<true, true>(crew, tasks, 1.0 / rate);
                continue;
            }
            self.bodies.advance::<true, false>(crew, tasks, 1.0 / rate);
            self.pass::<false, true>(crew, level, next_pass(false, relaxing));
            if substep < substeps {
                self.bodies.advance::<false, true>(crew, tasks, 1.0 / rate);
            }
        }
    }

    fn pass<const SPRINGY: bool, const HAVE_MOVED: bool>(&mut self, crew: Crew, level: Level, pass: Pass) {
        self.sweep(crew, level, Solve::<SPRINGY, HAVE_MOVED>(pass));
        self.surfaces.brake(&mut self.bodies.states);
    }

    fn sweep(
        &mut self,
        crew: Crew,
        level: Level,
        kernel: impl Kernel<BallBatch> + Kernel<CornerBatch> + Kernel<FaceBatch>,
    ) {
        self.colours.colouring.run(crew, &mut self.segments, &mut self.bodies.states, |segment, colours, states| {
            let Segment { balls, corners, faces, staging, .. } = segment;
            with_sub_batch!(level, part => for colour in colours {
                balls.sweep(part, states, staging, colour, &kernel);
                corners.sweep(part, states, staging, colour, &kernel);
                faces.sweep(part, states, staging, colour, &kernel);
            });
        });
    }
}
