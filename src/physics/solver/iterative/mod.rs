//! The iterative solver, for heaps. It takes substeps of fixed length with soft, warm-started contacts, and goes over the
//! contacts a few times in each (projected Gauss-Seidel). The contact points are those of the start of the tick.
//!
//! For threads the contacts are cut into segments, each with batches of its own. A pass takes one colour of every
//! segment at a time, so no result depends on where the cuts are.

mod batch;
mod bodies;
mod colouring;
mod contact_colours;
mod gauges;
mod joints;
mod kernel;
mod lanes;
mod mesh;
mod parting;
mod prepare;
mod rebound;
#[allow(unsafe_code)]
mod states;
mod substeps;
mod surfaces;
mod tally;
mod write_back;

pub use tally::Solved;

use super::Setting;
use super::results::{Results, Share};
use crate::crew::{Crew, MOST_TASKS, Parts};
use crate::physics::contact::Report;
use crate::physics::island::{Job, Schedule};
use crate::physics::memory::Arena;
use crate::physics::tuning::CONTACTS_A_TASK;
use batch::{BallBatch, CornerBatch, FaceBatch};
use bodies::{Bodies, Pull};
use colouring::{Bins, Colouring, Palette};
use contact_colours::Colours;
use gauges::Gauges;
use joints::{Choice, JointPass};
use mesh::Mesh;
use parting::part_overlaps;
use prepare::{Filler, Reader};
use rebound::Rebound;
use states::{Numbering, Staging};
use substeps::Substeps;
use surfaces::Surfaces;
use tally::{Effect, Lawful, Outcome};

/// A stretch of a job's manifolds, and one of its ball contacts.
#[repr(align(128))]
struct Segment<'a> {
    balls: Bins<'a, BallBatch>,
    corners: Bins<'a, CornerBatch>,
    faces: Bins<'a, FaceBatch>,
    staging: Staging,
    notes: &'a mut Notes,
}

/// What a segment has to tell, besides what it writes into its contacts.
#[derive(Default)]
#[repr(align(128))]
struct Notes {
    /// What came in fast enough to bounce: a list for the manifolds' points, and one for the ball contacts.
    rebounds: [Vec<Rebound>; 2],
    /// Those of the manifolds. A ball contact has room for its own.
    effects: Vec<Effect>,
    lawful: Vec<Lawful>,
    /// The indices of the manifolds that have slack.
    slack: Vec<usize>,
    report: Report,
}

impl<'a> Segment<'a> {
    fn new(notes: &'a mut Notes) -> Self {
        let (balls, corners, faces, staging) = Default::default();
        Self { balls, corners, faces, staging, notes }
    }

    fn lay_out(&mut self, arena: &Arena<'a>) {
        self.balls.lay_out(arena);
        self.corners.lay_out(arena);
        self.faces.lay_out(arena);
    }

    fn counts(&self) -> [&[u32]; 3] {
        [self.balls.counts(), self.corners.counts(), self.faces.counts()]
    }
}

/// The buffers that are kept from job to job.
#[derive(Default)]
pub struct Iterative {
    movers: Vec<u32>,
    pulls: Vec<Pull>,
    notes: Parts<Notes>,
    surfaces: Surfaces,
    /// Each joint is either in this or in a mesh.
    joints: JointPass,
    mesh_notes: Parts<mesh::Notes>,
}

/// Into how many segments so many contacts or joints are cut. A colour of one takes microseconds, so more segments than threads
/// would only leave lanes unused and move batches between the cores' caches.
fn task_count(crew: Crew, items: usize) -> usize {
    (items / CONTACTS_A_TASK).clamp(1, crew.hands().min(MOST_TASKS))
}

impl Iterative {
    pub(super) fn solve<'a>(
        &mut self,
        (crew, arena): (Crew, &mut Arena<'a>),
        setting: Setting,
        job: &Job,
        schedule: Schedule,
        mut share: Share,
        results: &mut Results,
    ) -> Outcome<'a> {
        let Self { movers, pulls, notes, surfaces, joints, mesh_notes } = self;
        let (step, count) =
            (1.0 / f32::from(schedule.substeps), task_count(crew, share.manifolds.len() + share.balls.len()));
        let (notes, starts) = (notes.resize(count), share.starts);
        let numbering = Numbering::new(setting, job, schedule, share.manifolds, movers);
        surfaces.gather(setting, schedule, numbering, &share, step);
        let mut states = arena.list(numbering.count() + surfaces.stand_ins().len());

        arena.scoped(|arena| {
            let (mut bodies, mut colours) = (Bodies::new(&mut states, pulls), Colours::new(arena, &share));
            let mut segments = arena.collect(notes.iter_mut().map(Segment::new));
            arena.scoped(|arena| {
                let mut palette = Palette::new(arena, job.bodies.len());
                crew.both(
                    || colours.find(&mut palette, numbering, schedule, &mut share, &mut segments),
                    || bodies.add_all(setting.sims, job.bodies, step),
                );
            });
            bodies.add_all(setting.sims, numbering.movers, step);
            surfaces.add_stand_ins(setting.sims, &mut bodies, step);
            let colouring = Colouring::of(segments.iter().flat_map(Segment::counts));
            segments.iter_mut().for_each(|segment| segment.lay_out(arena));
            let is_mesh = schedule.is_mesh || !joints.gather(setting, job, numbering, step, Choice::All);
            let mut mesh = is_mesh.then(|| {
                joints.gather(setting, job, numbering, step, Choice::Guided);
                Mesh::new((crew, arena), setting, job, numbering, bodies.states, mesh_notes, step)
            });

            let reader = Reader { setting, schedule, numbering, colours: &colours, starts, step };
            let filler = Filler { reader, states: bodies.states, surfaces };
            crew.each(segments.iter_mut().zip(share.pieces(count)), |(segment, piece)| segment.fill(&filler, &piece));
            let mut substeps = Substeps {
                crew,
                level: setting.level,
                colouring,
                segments: &mut segments,
                surfaces,
                joints,
                mesh: &mut mesh,
            };
            arena.scoped(|arena| substeps.run(arena, &mut bodies, schedule));
            let fixed = numbering.movers.iter().copied().chain(surfaces.stand_ins());
            let gauges = Gauges::new((crew, arena), bodies.states, setting.sims, job.bodies, fixed);
            crew.each(segments.iter_mut().zip(share.pieces(count)), |(segment, piece)| {
                segment.write_back(&reader, &gauges, piece)
            });
            joints.store(&mut results.constraints);
            mesh.into_iter().for_each(|mesh| mesh.store(crew, &mut results.mesh_constraints));
        });

        let mut outcome = Outcome::new(arena, states, numbering);
        outcome.add_up(notes, numbering, &mut share, &mut results.report);
        if notes.iter().any(|notes| !notes.slack.is_empty()) {
            let slack = notes.iter().flat_map(|notes| notes.slack.iter().copied());
            arena.scoped(|arena| part_overlaps(arena, setting.sims, numbering, &share, slack, &mut results.shifts));
        }
        outcome
    }
}
