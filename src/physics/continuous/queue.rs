//! The queue of foreseen meetings.

use super::Course;
use super::foresight::{Foresight, Meeting, Stretch, is_by_law, is_impact};
use super::guard::{self, gives_way};
use super::impact::{self, Impacts};
use crate::crew::{Crew, Parts};
use crate::limits;
use crate::physics::NONE;
use crate::physics::body::{BodySim, Traits};
use crate::physics::broad::{Entry, GrowingIndex, MovingIndex};
use crate::physics::contact::{Hit, PairState};
use crate::physics::memory::{Arena, List, renew};
use std::cmp::Ordering;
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

/// A meeting's place in the queue. The earliest is the greatest.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Turn {
    key: u128,
    /// Its index among the meetings that have been foreseen.
    number: u32,
}

impl Ord for Turn {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.key, other.number).cmp(&(self.key, self.number))
    }
}

impl PartialOrd for Turn {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    /// The heap asks this, and could not predict a branch.
    #[inline(always)]
    fn le(&self, other: &Self) -> bool {
        other.key < self.key + u128::from(other.number <= self.number)
    }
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
        let mut foreseen = List::new();
        for sight in self.first_looks.iter_mut() {
            take_in(sight, &mut self.turns, (arena, &mut foreseen), course);
        }
        // Each meeting changes what comes after it, so one thread takes them all.
        while let Some(Turn { key, number }) = self.turns.pop() {
            let (time, meeting) = (f64::from_bits((key >> 64) as u64), foreseen[number as usize]);
            if let Some(Turn { number: next, .. }) = self.turns.peek() {
                foreseen[*next as usize].pair.iter().for_each(|slot| course.sims[*slot as usize].prefetch());
            }
            let bends = |course: &Course| meeting.pair.map(|slot| course.sims[slot as usize].bends);
            if bends(course) != meeting.bends {
                continue;
            }
            self.meet(course, &meeting, time);
            // Two balls that have just parted can't meet again on their new paths.
            let are_balls = meeting.pair.iter().all(|slot| course.sims[*slot as usize].has(Traits::ROUND));
            let (view, sight) = (course.view(), &mut self.later_looks);
            sight.meetings.clear();
            sight.most_meetings = limits::PAIRS.saturating_sub(foreseen.len());
            for (side, _) in bends(course).into_iter().enumerate().filter(|(side, now)| *now != meeting.bends[*side]) {
                let (slot, except) = (meeting.pair[side], if are_balls { meeting.pair[1 - side] } else { NONE });
                let stretch = sight.look_for_surfaces(&view, slot, except, time);
                sight.look_for_bodies(&view, index, stretch, except);
                index.add(arena, Entry::new(&stretch.bounds, slot));
            }
            take_in(sight, &mut self.turns, (arena, &mut foreseen), course);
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

    fn meet(&mut self, course: &mut Course, meeting: &Meeting, time: f64) {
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
            self.impacts.bounce(course, hit, contact);
        }
    }
}

#[inline]
fn take_in<'a>(
    sight: &mut Foresight,
    turns: &mut BinaryHeap<Turn>,
    (arena, foreseen): (&Arena<'a>, &mut List<'a, Meeting>),
    course: &mut Course,
) {
    arena.grow(foreseen, sight.meetings.len());
    for &(key, meeting) in &sight.meetings {
        turns.push(Turn { key, number: foreseen.len() as u32 });
        foreseen.push(meeting);
    }
    if !sight.touches.is_empty() {
        course.touches.append(&mut sight.touches);
        course.hits.append(&mut sight.hits);
    }
}
