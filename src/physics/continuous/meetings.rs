//! Foresees the meetings of a tick, and takes each at its moment.

use super::Course;
use super::foresight::{Foresight, Meeting, Stretch, is_by_law, is_impact};
use super::guard::{self, gives_way};
use super::impact::{self, Impacts};
use super::queue::{Queue, Turn};
use crate::crew::{Crew, Parts};
use crate::limits;
use crate::physics::NONE;
use crate::physics::body::{BodySim, Traits};
use crate::physics::broad::{Entry, GrowingIndex, MovingIndex};
use crate::physics::contact::{Hit, PairState};
use crate::physics::memory::{Arena, renew};
use crate::simd::prefetch;
use std::collections::BinaryHeap;

/// The buffers of the stage.
#[derive(Default)]
pub struct Continuous {
    turns: BinaryHeap<Turn>,
    /// One for each task of the first look, and one for the meetings.
    first_looks: Parts<Foresight>,
    later_looks: Foresight,
    impacts: Impacts,
}

/// What the stage looks at first.
#[derive(Clone, Copy)]
pub struct Leads<'a> {
    /// The pairs that may meet, in a part for each task.
    pub swept: &'a [Vec<(u32, u32)>],
    /// Pairs of a sleeper and an awake body that can only sense each other.
    pub sensing: &'a [(u32, u32)],
    /// The bodies whose paths a solver may have changed.
    pub solved: &'a [u32],
}

impl Continuous {
    pub fn run(&mut self, (crew, arena): (Crew, &Arena), course: &mut Course, leads: Leads, built: &MovingIndex) {
        let index = &mut GrowingIndex::new(arena, built);
        self.look_first((crew, arena), course, leads, index);
        self.first_looks.iter_mut().for_each(|sight| take_touches(sight, course));
        let mut queue = Queue::new(arena, self.first_looks.iter().map(|sight| &sight.meetings[..]), &mut self.turns);
        // Each meeting changes what comes after it, so one thread takes them all.
        while let Some((time, meeting)) = queue.pop() {
            queue.ahead(2).into_iter().for_each(|later| prefetch(later));
            for slot in queue.ahead(0).into_iter().flat_map(|next| next.pair) {
                course.sims[slot as usize].prefetch();
                prefetch(&raw const course.sims[slot as usize].bends);
            }
            let bends = |course: &Course| meeting.pair.map(|slot| course.sims[slot as usize].bends);
            if bends(course) != meeting.bends {
                continue;
            }
            meet(&mut self.impacts, course, meeting, time);
            // Two balls that have just parted can't meet again on their new paths.
            let are_balls = meeting.pair.iter().all(|slot| course.sims[*slot as usize].has(Traits::ROUND));
            let (view, sight) = (course.view(), &mut self.later_looks);
            sight.most_meetings = limits::PAIRS.saturating_sub(queue.foreseen());
            for (side, _) in bends(course).into_iter().enumerate().filter(|(side, now)| *now != meeting.bends[*side]) {
                let (slot, except) = (meeting.pair[side], if are_balls { meeting.pair[1 - side] } else { NONE });
                let stretch = sight.look_for_surfaces(&view, slot, except, time);
                sight.look_for_bodies(&view, index, stretch, except);
                index.add(arena, Entry::new(&stretch.bounds, slot));
            }
            sight.meetings.drain(..).for_each(|meeting| queue.push(arena, meeting));
            take_touches(sight, course);
        }
    }

    /// Foresees the meetings on the paths that the bodies have at the start.
    fn look_first<'a>(
        &mut self,
        (crew, arena): (Crew, &Arena<'a>),
        course: &mut Course,
        leads: Leads,
        index: &mut GrowingIndex<'a>,
    ) {
        let (view, tasks) = (course.view(), leads.swept.len());
        let sights = self.first_looks.resize(tasks);
        let share = |task: usize, length: usize| task * length / tasks..(task + 1) * length / tasks;
        let mut strays = arena.collect((0..tasks).map(|task| arena.list(share(task, leads.solved.len()).len())));
        crew.each(sights.iter_mut().zip(strays.iter_mut()).enumerate(), |(task, (sight, strays))| {
            renew(&mut sight.meetings);
            sight.most_meetings = usize::MAX;
            sight.look_at(&view, &leads.swept[task]);
            sight.look_at(&view, &leads.sensing[share(task, leads.sensing.len())]);
            sight.find_strays(&view, &leads.solved[share(task, leads.solved.len())], strays);
            sight.most_meetings = sight.meetings.len() + limits::PAIRS / tasks;
        });
        for &(slot, end) in strays.iter().flatten() {
            index.add(arena, Entry::new(&Stretch::of(&view, slot, [0.0, end]).bounds, slot));
        }
        crew.each(sights.iter_mut().zip(strays.iter()).filter(|(_, strays)| !strays.is_empty()), |(sight, strays)| {
            for &(slot, end) in strays.iter().rev() {
                sight.look_for_bodies(&view, index, Stretch::of(&view, slot, [0.0, end]), NONE);
            }
        });
    }
}

fn meet(impacts: &mut Impacts, course: &mut Course, meeting: &Meeting, time: f64) {
    let ([a, b], contact) = (meeting.pair, meeting.contact);
    let (first, second) = (&course.sims[a as usize], &course.sims[b as usize]);
    let mut hit = Hit::at([a, b], &contact, time);
    if course.space.only_senses(course.sims, a, b) {
        hit.speed =
            (second.sweep.velocity_at(hit.point, time) - first.sweep.velocity_at(hit.point, time)).dot(hit.normal);
        return course.record(hit, PairState::Sensing);
    }
    for (slot, sim) in [(a, first), (b, second)] {
        course.struck.extend((sim.is_asleep() && sim.is_free()).then_some(slot));
    }
    let is_simple = |sim: &BodySim| sim.has(Traits::ROUND) || !(sim.is_free() || sim.has(Traits::COMPOUND));
    if is_by_law(first, second) {
        impact::bounce_by_law(course, hit);
    } else if !is_impact(first, second) {
        let gives = gives_way(first, second) || gives_way(second, first);
        if let Some(pair) = course.sims.get_disjoint_mut([a as usize, b as usize]).ok().filter(|_| gives) {
            guard::keep_apart(pair, &contact, time);
        }
    } else if is_simple(first) && is_simple(second) {
        impact::bounce_balls(course, hit);
    } else {
        impacts.bounce(course, hit, contact);
    }
}

/// Hands on the pairs that were found to sense each other.
#[inline]
fn take_touches(sight: &mut Foresight, course: &mut Course) {
    if !sight.touches.is_empty() {
        course.touches.append(&mut sight.touches);
        course.hits.append(&mut sight.hits);
    }
}
