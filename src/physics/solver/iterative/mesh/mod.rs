//! The joints of a mesh that is too wide to factor, such as a net or a cloth. They are coloured and swept as contacts are.

mod fill;
mod kernel;

use super::colouring::{Bins, Colouring};
use super::kernel::WarmStart;
use super::lanes::with_sub_batch;
use super::states::{Kernel, Numbering, Staging, State};
use super::task_count;
use crate::crew::{Crew, Parts, pieces};
use crate::physics::island::Job;
use crate::physics::joint::Summary;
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

#[derive(Default)]
struct Segment {
    pins: Bins<PinBatch>,
    axes: Bins<AxisBatch>,
    staging: Staging,
    /// Its constraints, in the order of its links.
    strained: Vec<Strained>,
    /// States, each with the most that its inverse inertia may be.
    steadied: Vec<(u32, f32)>,
}

#[derive(Default)]
pub(super) struct Mesh {
    links: Vec<Link>,
    colouring: Colouring,
    segments: Parts<Segment>,
    /// One for each state.
    members: Vec<JointEnd>,
    sweep: Sweep,
}

impl Mesh {
    pub fn task_count(&self) -> usize {
        self.segments.len()
    }

    pub fn gather(
        &mut self,
        crew: Crew,
        setting: Setting,
        job: &Job,
        numbering: Numbering,
        states: &mut [State],
        step: f32,
    ) {
        let Self { links, colouring, members, .. } = self;
        let member_of = |slot: &u32| JointEnd::new(setting.space.body(*slot), &setting.sims[*slot as usize]);
        members.clear();
        members.push(JointEnd::GROUND);
        crew.both(
            || colour(setting, job, numbering, colouring, links),
            || members.extend(job.bodies.iter().chain(numbering.movers).map(member_of)),
        );
        let count = task_count(crew, links.len());
        let reader = fill::Reader { setting, members, step };
        let segments = self.segments.resize(count);
        crew.each(segments.iter_mut().zip(pieces(links, count)), |(segment, (_, links))| segment.count(links));
        colouring.finish(segments.iter().flat_map(|segment| [segment.pins.counts(), segment.axes.counts()]));
        crew.each(segments.iter_mut().zip(pieces(links, count)), |(segment, (_, links))| {
            segment.fill(&reader, links);
        });
        self.sweep = Sweep { rate: 1.0 / step, ..Sweep::default() };
        for (state, most) in self.segments.iter_mut().flat_map(|segment| segment.steadied.drain(..)) {
            let inv_inertia = &mut states[state as usize].shift.w;
            *inv_inertia = inv_inertia.min(most);
        }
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
        if self.links.is_empty() {
            return;
        }
        self.colouring.run(crew, &mut self.segments, states, |Segment { pins, axes, staging, .. }, colours, states| {
            with_sub_batch!(level, part => for colour in colours {
                pins.sweep(part, states, staging, colour, &kernel);
                axes.sweep(part, states, staging, colour, &kernel);
            });
        });
    }

    /// Hands out the constraints' new states, and leaves the mesh empty.
    pub fn store(&mut self, crew: Crew, runs: &mut Parts<Vec<Strained>>) {
        if self.links.is_empty() {
            return;
        }
        let (count, rate) = (self.segments.len(), self.sweep.rate);
        crew.each(self.segments.iter_mut().zip(pieces(&mut self.links, count)), |(segment, (_, links))| {
            segment.read_forces(links, rate);
        });
        let first = runs.len();
        for (run, segment) in runs.resize(first + count)[first..].iter_mut().zip(self.segments.iter_mut()) {
            std::mem::swap(run, &mut segment.strained);
        }
        self.segments.resize(0);
        self.links.clear();
    }
}

fn colour(setting: Setting, job: &Job, numbering: Numbering, colouring: &mut Colouring, links: &mut Vec<Link>) {
    colouring.clear(job.bodies.len());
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
            links.push(Link { joint: index, states, number, is_pin, colour: colouring.colour(free, is_pin.into()) });
        }
    }
}
