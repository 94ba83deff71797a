//! The joints of a mesh that is too wide to factor, such as a net or a cloth. They are coloured and swept as contacts are.

mod fill;
mod kernel;

use super::colouring::{Bins, Colouring, Palette};
use super::kernel::WarmStart;
use super::lanes::with_sub_batch;
use super::states::{Kernel, Numbering, Staging, State};
use super::task_count;
use crate::crew::{Crew, Parts, pieces};
use crate::physics::island::Job;
use crate::physics::joint::Summary;
use crate::physics::memory::{Arena, List};
use crate::physics::solver::Setting;
use crate::physics::solver::joint_rows::JointEnd;
use crate::physics::solver::results::Strained;
use fearless_simd::Level;
use kernel::{AxisBatch, PinBatch, Sweep};

/// What goes into one lane: a constraint, or the two with which a pin holds its point.
#[derive(Clone, Copy)]
struct Link {
    joint: u32,
    states: [u32; 2],
    /// The index of its first constraint.
    number: u8,
    is_pin: bool,
    colour: u8,
}

struct Segment<'a> {
    pins: Bins<'a, PinBatch>,
    axes: Bins<'a, AxisBatch>,
    staging: Staging,
    notes: &'a mut Notes,
}

/// What a segment has to tell.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Notes {
    /// Its constraints, in the order of its links.
    strained: Vec<Strained>,
    /// States, each with the most that its inverse inertia may be.
    steadied: Vec<(u32, f32)>,
}

pub(super) struct Mesh<'a> {
    links: List<'a, Link>,
    colouring: Colouring,
    segments: List<'a, Segment<'a>>,
    sweep: Sweep,
}

impl<'a> Mesh<'a> {
    pub fn new(
        (crew, arena): (Crew, &Arena<'a>),
        setting: Setting,
        job: &Job,
        numbering: Numbering,
        states: &mut [State],
        notes: &'a mut Parts<Notes>,
        step: f32,
    ) -> Self {
        let summary = |index: &u32| &setting.space.joints.summaries[*index as usize];
        let most_links = job.joints.iter().map(|index| usize::from(summary(index).constraints)).sum();
        let (mut links, mut palette) = (arena.list(most_links), Palette::new(arena, job.bodies.len()));
        let mut segments = arena.collect(notes.resize(task_count(crew, job.joints.len())).iter_mut().map(|notes| {
            let (pins, axes, staging) = Default::default();
            Segment { pins, axes, staging, notes }
        }));
        // One for each state.
        let mut members = arena.list(numbering.count());
        let member_of = |slot: &u32| JointEnd::new(setting.space.body(*slot), &setting.sims[*slot as usize]);
        members.push(JointEnd::GROUND);
        let count = segments.len();
        crew.both(
            || {
                colour(setting, job, numbering, &mut palette, &mut links);
                segments
                    .iter_mut()
                    .zip(pieces(&mut links, count))
                    .for_each(|(segment, (_, links))| segment.count(links));
            },
            || members.extend(job.bodies.iter().chain(numbering.movers).map(member_of)),
        );
        let colouring = Colouring::of(segments.iter().flat_map(|it| [it.pins.counts(), it.axes.counts()]));
        for segment in segments.iter_mut() {
            segment.pins.lay_out(arena);
            segment.axes.lay_out(arena);
        }
        let reader = fill::Reader { setting, members: &members, step };
        crew.each(segments.iter_mut().zip(pieces(&mut links, count)), |(segment, (_, links))| {
            segment.fill(&reader, links);
        });
        for (state, most) in segments.iter_mut().flat_map(|segment| segment.notes.steadied.drain(..)) {
            let inv_inertia = &mut states[state as usize].shift.w;
            *inv_inertia = inv_inertia.min(most);
        }
        Self { links, colouring, segments, sweep: Sweep { rate: 1.0 / step, ..Sweep::default() } }
    }

    pub fn task_count(&self) -> usize {
        self.segments.len()
    }

    /// Applies the impulses that the joints had in the last tick.
    pub fn warm_start(&mut self, crew: Crew, level: Level, states: &mut [State]) {
        self.run(crew, level, states, WarmStart);
    }

    /// `time` is how much of the tick has passed.
    pub fn begin_substep(&mut self, time: f32) {
        self.sweep = Sweep { time, is_first: true, ..self.sweep };
    }

    /// One pass of Gauss-Seidel.
    pub fn solve(&mut self, crew: Crew, level: Level, states: &mut [State]) {
        self.run(crew, level, states, self.sweep);
        self.sweep.is_first = false;
    }

    fn run(
        &mut self,
        crew: Crew,
        level: Level,
        states: &mut [State],
        kernel: impl Kernel<PinBatch> + Kernel<AxisBatch>,
    ) {
        self.colouring.run(crew, &mut self.segments, states, |Segment { pins, axes, staging, .. }, colours, states| {
            with_sub_batch!(level, part => for colour in colours {
                pins.sweep(part, states, staging, colour, &kernel);
                axes.sweep(part, states, staging, colour, &kernel);
            });
        });
    }

    /// Hands out the constraints' new states.
    pub fn store(mut self, crew: Crew, runs: &mut Parts<Vec<Strained>>) {
        let (count, rate) = (self.segments.len(), self.sweep.rate);
        crew.each(self.segments.iter_mut().zip(pieces(&mut self.links, count)), |(segment, (_, links))| {
            segment.read_forces(links, rate);
        });
        let first = runs.len();
        for (run, segment) in runs.resize(first + count)[first..].iter_mut().zip(self.segments.iter_mut()) {
            std::mem::swap(run, &mut segment.notes.strained);
        }
    }
}

fn colour(setting: Setting, job: &Job, numbering: Numbering, palette: &mut Palette, links: &mut List<Link>) {
    for &index in job.joints {
        let Summary { members: [a, b], constraints, holds_a_point: has_pin, is_guided } =
            setting.space.joints.summaries[index as usize];
        if is_guided {
            continue;
        }
        let states = [numbering.of(a), if a == b { 0 } else { numbering.of(b) }];
        let free = states.map(|state| if numbering.is_free(state) { state } else { 0 });
        for number in (0..constraints).filter(|number| !(has_pin && *number == 1)) {
            let is_pin = has_pin && number == 0;
            links.push(Link { joint: index, states, number, is_pin, colour: palette.colour(free, is_pin.into()) });
        }
    }
}
