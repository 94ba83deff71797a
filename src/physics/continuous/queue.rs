//! The queue of foreseen meetings.

use super::Course;
use super::guard::{self, gives_way};
use super::impact::{self, Impacts};
use crate::geometry::Bounds;
use crate::physics::NONE;
use crate::physics::body::{BodyKind, BodySim, Owner, Traits, ball_law};
use crate::physics::broad::{Entry, ordered};
use crate::physics::collide::{ContactPoint, SweptShape, ball_impact, overlap, time_of_impact};
use crate::physics::contact::{Hit, PairState};
use crate::physics::shape::Shape;
use crate::physics::tuning::{GUARD_DEPTH, IMPACT_BUDGET, MARGIN, MAX_PAIRS};
use glam::{DVec2, Vec2};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
struct Meeting {
    pair: [u32; 2],
    /// Each body's count of bends when this was foreseen. If either has changed, it will not happen.
    bends: [u16; 2],
    contact: ContactPoint,
}

#[derive(Default)]
pub struct Continuous {
    /// The bits of each time, which sort as it does; the pair's serials, which break ties; and an index into `foreseen`.
    queue: BinaryHeap<Reverse<(u128, u32)>>,
    foreseen: Vec<Meeting>,
    impacts: Impacts,
    found: Vec<ContactPoint>,
    nearby: Vec<u32>,
    /// What is inside this touches no side.
    room: Option<Bounds>,
}

/// Whether a body's velocity is the continuous stage's to change.
#[inline]
fn is_in_flight(sim: &BodySim) -> bool {
    let is_supported = if sim.is_asleep() { sim.is_constrained() } else { sim.owner != Owner::Flight };
    !sim.is_free() || (!is_supported && sim.bends < IMPACT_BUDGET)
}

#[inline]
fn is_impact(a: &BodySim, b: &BodySim) -> bool {
    is_in_flight(a) && is_in_flight(b) && (a.is_free() || b.is_free())
}

#[inline]
fn is_by_law(a: &BodySim, b: &BodySim) -> bool {
    ball_law::governs(a, b) && matches!(a.owner, Owner::Flight | Owner::Guard)
}

/// Whether the two are balls that surely don't meet within the span. Most pairs in flight don't, and this tells so with
/// one branch.
#[inline(always)]
fn are_balls_that_miss(a: &BodySim, b: &BodySim, [start, end]: [f64; 2]) -> bool {
    let are_plain = (a.traits & b.traits).contains(Traits::ROUND)
        & !(a.traits | b.traits).contains(Traits::SENSOR)
        & a.is_free()
        & b.is_free();
    let offset = a.sweep.centre_at(start) - b.sweep.centre_at(start);
    let drift = (a.sweep.path - b.sweep.path) * (end - start);
    let (toward, speed_squared) = (-offset.dot(drift), drift.length_squared());
    let radius_squared = 1.000_001 * (a.radius + b.radius).powi(2);
    let passes_wide = offset.perp_dot(drift).powi(2) > radius_squared * speed_squared;
    let falls_short = (toward > speed_squared) & ((offset + drift).length_squared() > radius_squared);
    are_plain & ((toward < 0.0) | passes_wide | falls_short)
}

impl Continuous {
    pub fn run(&mut self, course: &mut Course) {
        self.foreseen.clear();
        self.room = Some(course.space.room());
        let swept = &course.unresolved.swept;
        for (index, &(a, b)) in swept.iter().enumerate() {
            if let Some(&(a, b)) = swept.get(index + 8) {
                course.sims[a as usize].prefetch();
                course.sims[b as usize].prefetch();
            }
            if !are_balls_that_miss(&course.sims[a as usize], &course.sims[b as usize], [0.0, 1.0]) {
                self.foresee(course, a, b, [0.0, 1.0]);
            }
        }
        for listed in course.solved {
            let sim = &course.sims[listed.id as usize];
            // Its box has a margin, and the guard has nothing to do until it is this far beyond that.
            let (depth, travel) =
                (GUARD_DEPTH * f64::from(sim.size), sim.sweep.path.abs().max_element() + sim.rim_speed());
            let bounds = || sim.swept_bounds(&course.space.body(listed.id).shape, [0.0, 1.0]).grown(-depth);
            if sim.owner != Owner::Flight && travel > depth && !listed.encloses(&Entry::new(&bounds(), 0)) {
                self.look_ahead(course, listed.id, NONE, 0.0);
            }
        }
        while let Some(Reverse((key, index))) = self.queue.pop() {
            let (time, meeting) = (f64::from_bits((key >> 64) as u64), self.foreseen[index as usize]);
            if let Some(Reverse((_, next))) = self.queue.peek() {
                self.foreseen[*next as usize].pair.iter().for_each(|slot| course.sims[*slot as usize].prefetch());
            }
            let bends = |course: &Course| meeting.pair.map(|slot| course.sims[slot as usize].bends);
            if bends(course) != meeting.bends {
                continue;
            }
            self.meet(course, &meeting, time);
            // Two balls that have just parted can't meet again on their new paths.
            let are_balls = meeting.pair.iter().all(|slot| course.sims[*slot as usize].has(Traits::ROUND));
            for (side, now) in bends(course).into_iter().enumerate() {
                if now != meeting.bends[side] {
                    self.look_ahead(
                        course,
                        meeting.pair[side],
                        if are_balls { meeting.pair[1 - side] } else { NONE },
                        time,
                    );
                }
            }
        }
    }

    /// Foresees the meetings of a body whose path has changed, with all but `except`.
    fn look_ahead(&mut self, course: &mut Course, slot: u32, except: u32, time: f64) {
        let (space, mut nearby) = (course.space, std::mem::take(&mut self.nearby));
        let shape = &space.body(slot).shape;
        let mut span = [time, 1.0];
        let mut bounds = course.sims[slot as usize].swept_bounds(shape, span);
        nearby.clear();
        if !self.room.is_some_and(|room| room.encloses(&bounds)) {
            space.visit_sides(&bounds, |other| nearby.push(other));
        }
        space.visit_fixed(&bounds, |other| nearby.push(other));
        // The path ends at the first surface on it, which spares a very fast body from meeting everything beyond.
        let mut end = 1.0f64;
        for &other in &nearby {
            if other != except && !space.pass_through(course.sims, slot, other) {
                end = self.foresee(course, slot, other, span).map_or(end, |time| time.min(end));
            }
        }
        if end < 1.0 {
            span[1] = end;
            bounds = course.sims[slot as usize].swept_bounds(shape, span);
        }
        nearby.clear();
        course.index.visit(&Entry::new(&bounds, slot), |other| {
            course.sims[other as usize].prefetch();
            nearby.push(other);
        });
        course.index.add(Entry::new(&bounds, slot));
        space.still.free.visit(&bounds, |other| nearby.push(other));
        nearby.sort_unstable();
        nearby.dedup();
        for &other in nearby.iter().filter(|other| **other != slot && **other != except) {
            let sims = &*course.sims;
            if !are_balls_that_miss(&sims[slot as usize], &sims[other as usize], span)
                && !space.pass_through(sims, slot, other)
            {
                let (a, b) = ordered(sims, slot, other);
                self.foresee(course, a, b, span);
            }
        }
        self.nearby = nearby;
    }

    /// Queues the pair's first meeting within the span. Gives its time, unless they only sense each other.
    #[inline]
    fn foresee(&mut self, course: &mut Course, a: u32, b: u32, span: [f64; 2]) -> Option<f64> {
        let space = course.space;
        let senses = space.only_senses(course.sims, a, b);
        let is_carried = course.sims[a as usize].kind == BodyKind::Held && course.sims[b as usize].is_fixed();
        let overlaps = (senses || is_carried) && span[0] == 0.0 && sense_overlap(course, a, b, !senses);
        if overlaps && senses {
            return None;
        }
        let (first, second) = (&course.sims[a as usize], &course.sims[b as usize]);
        let size = f64::from(first.size_with(second));
        let depth = if senses || is_by_law(first, second) || is_impact(first, second) {
            0.0
        } else if needs_guard(first, second) && course.unresolved.buried.binary_search(&(a, b)).is_err() {
            GUARD_DEPTH * size
        } else {
            return None;
        };
        if self.foreseen.len() > MAX_PAIRS && !second.is_fixed() {
            return None;
        }
        let (time, contact) = if (first.traits & second.traits).contains(Traits::ROUND) {
            // Their shapes are told by the sims, which spares fetching the bodies.
            let shapes = [first, second].map(|sim| Shape::Circle(sim.radius));
            let swept = |shape, sweep| SweptShape { shape, sweep };
            ball_impact(swept(&shapes[0], &first.sweep), swept(&shapes[1], &second.sweep), span, depth)
        } else {
            let (own, other) = (space.swept(course.sims, a), space.swept(course.sims, b));
            space.with_cover(course.sims, a, b, |cover| {
                time_of_impact(own, other, span, depth, cover.filter(|_| !senses), &mut self.found)
            })
        }?;
        let key = u128::from(time.abs().to_bits()) << 64 | u128::from(first.serial) << 32 | u128::from(second.serial);
        self.queue.push(Reverse((key, self.foreseen.len() as u32)));
        self.foreseen.push(Meeting { pair: [a, b], bends: [first.bends, second.bends], contact });
        (!senses).then_some(time)
    }

    fn meet(&mut self, course: &mut Course, meeting: &Meeting, time: f64) {
        let ([a, b], contact) = (meeting.pair, meeting.contact);
        let (first, second) = (&course.sims[a as usize], &course.sims[b as usize]);
        let mut hit = Hit { a, b, point: contact.point, normal: contact.normal, speed: 0.0, impulse: 0.0, time };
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

/// Whether a pair that can't have an impact may need its paths kept apart.
#[inline]
fn needs_guard(a: &BodySim, b: &BodySim) -> bool {
    // The direct solver has followed its bodies among each other and among the fixed things, and the hand has gone
    // round those that stand still.
    let is_followed = |sim: &BodySim, other: &BodySim| {
        let is_solved =
            sim.owner == Owner::Direct && (!other.is_free() || (other.island == sim.island && other.is_awake()));
        let is_steered = sim.kind == BodyKind::Held && other.is_asleep() && other.is_fixed();
        (is_solved || is_steered) && sim.bends == 0 && other.bends == 0
    };
    // Two that are both being moved out of overlaps would only get in each other's way.
    let are_parting = a.shifted != Vec2::ZERO && b.shifted != Vec2::ZERO;
    (gives_way(a, b) || gives_way(b, a)) && !is_followed(a, b) && !is_followed(b, a) && !are_parting
}

/// Records a pair that overlaps at the start of the tick, or with `is_near_enough` one that touches. Says whether it does.
fn sense_overlap(course: &mut Course, a: u32, b: u32, is_near_enough: bool) -> bool {
    let (first, second) = (&course.sims[a as usize], &course.sims[b as usize]);
    let (here, there) = (course.space.swept(course.sims, a).at(0.0), course.space.swept(course.sims, b).at(0.0));
    if !overlap(here, there, if is_near_enough { MARGIN * f64::from(first.size_with(second)) } else { 0.0 }) {
        return false;
    }
    let normal = there.nearest(here.pose.pos, f64::INFINITY).map_or(DVec2::NEG_Y, |nearest| nearest.normal);
    let point = here
        .nearest(here.pose.pos - normal * first.radius, f64::INFINITY)
        .map_or(here.pose.pos, |nearest| nearest.point);
    let speed = (second.sweep.path - first.sweep.path).dot(normal).max(0.0);
    course.record(Hit { a, b, point, normal, speed, impulse: 0.0, time: 0.0 }, PairState::Sensing);
    true
}
