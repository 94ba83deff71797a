//! Follows the paths through the tick and bounces each strike at its own moment, earliest first.

use crate::geometry::Bounds;
use crate::physics::body::sim::{self, BodySim, Flags};
use crate::physics::broad::sweep_and_prune::{Entry, SweepAndPrune};
use crate::physics::collide::outline::touches;
use crate::physics::collide::overlap::overlap;
use crate::physics::collide::time_of_impact::{SweptShape, ball_strike, time_of_impact, within_reach};
use crate::physics::contact::{Contact, Marks, Sorting};
use crate::physics::continuous::response::{MOST_BOUNCES, bounce, bounce_by_law, gives_way};
use crate::physics::shape::{ContactPoint, Shape};
use crate::physics::{Hit, MAX_PAIRS, NONE, SPECULATIVE_DISTANCE, World};
use glam::DVec2;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Copy)]
struct Impact {
    pair: [u32; 2],
    /// Each body's count of impacts when this was foreseen. If either has grown, it will not happen.
    dates: [u16; 2],
    touch: ContactPoint,
}

#[derive(Default)]
pub struct Impacts {
    /// The bits of each time, which sort as it does, and an index into `foreseen`.
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    foreseen: Vec<Impact>,
    touches: Vec<ContactPoint>,
    nearby: Vec<u32>,
    /// Bodies whose paths the last strike bent by way of joints.
    jolted: Vec<u32>,
}

/// What the pass works on, besides the world.
pub struct Stage<'a> {
    pub strips: &'a mut SweepAndPrune,
    /// The box of each awake body as `strips` has it, in the order of `World::awake`.
    pub boxes: &'a [Entry],
    pub sorting: &'a Sorting,
    /// What is inside this touches no side.
    pub room: Bounds,
    /// Whether the solver had anything to do.
    pub is_solved: bool,
    pub hits: &'a mut Vec<Hit>,
}

impl Impacts {
    pub fn run(&mut self, world: &mut World, stage: &mut Stage) {
        self.foreseen.clear();
        for (index, &(a, b)) in stage.sorting.swept.iter().enumerate() {
            world.prefetch(&stage.sorting.swept, index);
            if !world.are_balls_that_miss(a, b, [0.0, 1.0]) {
                self.foresee(world, stage, a, b, [0.0, 1.0]);
            }
        }
        // With no contacts and no joints, every path is still the one that its box was made for.
        for (index, listed) in if stage.is_solved { stage.boxes } else { &[] }.iter().enumerate() {
            let slot = world.awake[index];
            let mover = &world.sims[slot as usize];
            let turning = if mover.is(Flags::CIRCLE) { 0.0 } else { mover.sweep.turn.abs() * mover.reach };
            // The box has room for this much on every side.
            let has_strayed = mover.is(Flags::DRIVEN | Flags::PARTED)
                && mover.sweep.path.abs().max_element() + turning > SPECULATIVE_DISTANCE / 2.0;
            if has_strayed && !listed.encloses(&Entry::new(&world.swept_bounds(slot, [0.0, 1.0]), slot)) {
                self.look_ahead(world, stage, slot, NONE, 0.0);
            }
        }
        while let Some(Reverse((time, index))) = self.queue.pop() {
            let (time, impact) = (f64::from_bits(time), self.foreseen[index as usize]);
            if let Some(Reverse((_, next))) = self.queue.peek() {
                self.foreseen[*next as usize].pair.iter().for_each(|slot| world.sims[*slot as usize].prefetch());
            }
            let dates = |world: &World| impact.pair.map(|slot| world.sims[slot as usize].impacts);
            if dates(world) != impact.dates {
                continue;
            }
            self.happen(world, stage, &impact, time);
            let now = dates(world);
            for (side, other) in [(0, 1), (1, 0)].into_iter().filter(|(side, _)| now[*side] != impact.dates[*side]) {
                let is_carried = now[side] > 2 * MOST_BOUNCES && now[other] == impact.dates[other];
                // Two balls that have just parted can't meet again on their new paths.
                let are_balls = impact.pair.iter().all(|slot| world.sims[*slot as usize].is(Flags::CIRCLE));
                let except = if is_carried || are_balls { impact.pair[other] } else { NONE };
                self.look_ahead(world, stage, impact.pair[side], except, time);
            }
            while let Some(slot) = self.jolted.pop() {
                self.look_ahead(world, stage, slot, NONE, time);
            }
        }
    }

    /// Foresees the strikes of a body whose path has changed, with all but `except`.
    fn look_ahead(&mut self, world: &mut World, stage: &mut Stage, slot: u32, except: u32, time: f64) {
        let mut nearby = std::mem::take(&mut self.nearby);
        let mut span = [time, 1.0];
        let mut bounds = world.swept_bounds(slot, span);
        nearby.clear();
        if !stage.room.encloses(&bounds) {
            world.visit_sides(&bounds, |other| nearby.push(other));
        }
        world.visit_fixed(&bounds, |other| nearby.push(other));
        // The path ends at the first surface on it, which spares a very fast body from meeting everything beyond.
        for &other in nearby.iter() {
            if other != except && !world.pass_through(slot, other) {
                span[1] = self.foresee(world, stage, slot, other, span).unwrap_or(span[1]);
            }
        }
        if span[1] < 1.0 {
            bounds = world.swept_bounds(slot, span);
        }
        nearby.clear();
        stage.strips.visit(&Entry::new(&bounds, slot), |other| {
            world.sims[other as usize].prefetch();
            nearby.push(other);
        });
        stage.strips.add(Entry::new(&bounds, slot));
        world.sleepers.free.visit(&bounds, |other| nearby.push(other));
        nearby.sort_unstable();
        nearby.dedup();
        for &other in &nearby {
            if other != slot
                && other != except
                && !world.are_balls_that_miss(slot, other, span)
                && !world.pass_through(slot, other)
            {
                let (a, b) = world.ordered(slot, other);
                self.foresee(world, stage, a, b, span);
            }
        }
        self.nearby = nearby;
    }

    /// Queues the pair's first strike within the span. Gives its time, unless they only sense each other.
    #[inline]
    fn foresee(&mut self, world: &mut World, stage: &mut Stage, a: u32, b: u32, span: [f64; 2]) -> Option<f64> {
        let (first, second, time) = (&world.sims[a as usize], &world.sims[b as usize], span[0]);
        let either = first.flags | second.flags;
        let is_carried = first.is(Flags::HELD) && second.is(Flags::FIXED);
        let senses = world.only_senses(a, b);
        if (senses || is_carried) && time == 0.0 {
            let (here, there) = (world.flight(a).at(0.0), world.flight(b).at(0.0));
            if overlap(here, there, if senses { 0.0 } else { SPECULATIVE_DISTANCE }) {
                let normal = there.nearest(here.pose.pos, f64::INFINITY).map_or(DVec2::NEG_Y, |touch| touch.normal);
                let point = here
                    .nearest(here.pose.pos - normal * first.reach, f64::INFINITY)
                    .map_or(here.pose.pos, |touch| touch.point);
                let speed = (second.sweep.path - first.sweep.path).dot(normal).max(0.0);
                let hit = Hit { a, b, point, normal, speed, impulse: 0.0, time };
                record(world, stage, hit, Marks::SENSED | Marks::TOUCHING);
                if senses {
                    return None;
                }
            }
        }
        let (first, second) = (&world.sims[a as usize], &world.sims[b as usize]);
        let is_settled = match senses {
            true => false,
            // The drag has already gone round what stands still.
            false if is_carried => !first.is(Flags::DEFLECTED) && second.is(Flags::ASLEEP),
            // Two that are both being moved out of a heap would only get in each other's way.
            false if (first.flags & second.flags).contains(Flags::PARTED) => true,
            false => !(gives_way(first, second) || gives_way(second, first)),
        };
        if is_settled
            || (first.is(Flags::BURIED) && stage.sorting.buried.binary_search(&(a, b)).is_ok())
            || self.foreseen.len() > MAX_PAIRS && !second.is(Flags::FIXED)
        {
            return None;
        }
        let in_solver = |mover: &BodySim| mover.is_free() && mover.is(Flags::DRIVEN | Flags::PARTED);
        let is_solved = (in_solver(first) || in_solver(second)) && !either.contains(Flags::DEFLECTED) && !senses;
        let calm = if is_solved { sim::calm(first, second).max(1e-3) } else { 0.0 };
        let (time, touch) = if (first.flags & second.flags).contains(Flags::CIRCLE) {
            // Their shapes are told by the sims, which spares fetching the bodies.
            let shapes = [first, second].map(|mover| Shape::Circle(mover.reach));
            let [a, b] = [(&shapes[0], &first.sweep), (&shapes[1], &second.sweep)]
                .map(|(shape, sweep)| SweptShape { shape, sweep });
            ball_strike(a, b, span, calm)
        } else {
            if !second.is_unbounded() {
                within_reach(&first.sweep, &second.sweep, first.reach + second.reach, span)?;
            }
            time_of_impact(world.flight(a), world.flight(b), span, calm, &mut self.touches)
        }?;
        self.queue.push(Reverse((time.abs().to_bits(), self.foreseen.len() as u32)));
        self.foreseen.push(Impact { pair: [a, b], dates: [first.impacts, second.impacts], touch });
        (!senses).then_some(time)
    }

    fn happen(&mut self, world: &mut World, stage: &mut Stage, impact: &Impact, time: f64) {
        let ([a, b], touch) = (impact.pair, impact.touch);
        let (first, second) = (&world.sims[a as usize], &world.sims[b as usize]);
        let mut hit = Hit { a, b, point: touch.point, normal: touch.normal, speed: 0.0, impulse: 0.0, time };
        if world.only_senses(a, b) {
            hit.speed = (second.sweep.velocity_at(touch.point, time) - first.sweep.velocity_at(touch.point, time))
                .dot(touch.normal);
            return record(world, stage, hit, Marks::SENSED | Marks::TOUCHING);
        }
        let rebounds = match second.is(Flags::SIDE).then(|| &world.body(b).shape) {
            Some(&Shape::Side(side)) if first.is(Flags::LAWFUL) && first.is_free() && !second.is(Flags::OWNS_GRIP) => {
                bounce_by_law(world, side, &mut hit)
            }
            _ => {
                self.touches.clear();
                // A box that lands flat strikes with both corners at once.
                if !(first.flags | second.flags).contains(Flags::CIRCLE) {
                    touches(world.flight(a).at(time), world.flight(b).at(time), 0.05, DVec2::ZERO, &mut self.touches);
                }
                if !self.touches.iter().any(|other| {
                    other.normal.dot(touch.normal) > 0.999 && other.point.distance_squared(touch.point) < 1.0
                }) {
                    self.touches.push(touch);
                }
                bounce(world, &self.touches, &mut hit, &mut self.jolted)
            }
        };
        record(world, stage, hit, if rebounds { Marks::empty() } else { Marks::TOUCHING });
    }
}

/// Keeps a meeting for the next tick, and reports it if the pair was not touching already.
#[inline]
fn record(world: &mut World, stage: &mut Stage, hit: Hit, marks: Marks) {
    if marks.contains(Marks::TOUCHING) {
        let mover = &mut world.sims[hit.a as usize];
        let arm = (hit.point - mover.sweep.centre_at(hit.time)).as_vec2();
        if !marks.contains(Marks::SENSED) {
            mover.flags |= Flags::SUPPORTED;
        }
        let marks = marks | Marks::SPENT;
        world.contacts.push(Contact {
            a: hit.a,
            b: hit.b,
            normal: hit.normal.as_vec2(),
            arm,
            marks,
            ..Contact::default()
        });
    }
    if !world.is_mute && !stage.sorting.history.touched(hit.a, hit.b) {
        stage.hits.push(hit);
    }
}
