//! What the iterative solver's substeps came to: the rebounds, the contacts' forces, the hits and the bodies' new paths.

use super::Iterative;
use super::kernel::SUBSTEP;
use crate::physics::body::{BodySim, Owner, Support, Traits, limited};
use crate::physics::contact::{Hit, PairState, Point};
use crate::physics::island::Job;
use crate::physics::solver::{Outcome, Setting};
use crate::physics::tuning::{LOADED, MARGIN, ROCKING_SPEED, STILL_SPEED};
use glam::{DVec2, Vec2};
use std::hint::select_unpredictable;

/// Rebounds that share a body take this many turns.
const REBOUND_PASSES: usize = 6;

/// What the contacts did to one body.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    /// The sum of the forces of the free bodies that press on it, and their number.
    load: f32,
    neighbours: u16,
    marks: Marks,
    /// The force above which a contact counts as a load.
    least_load: f32,
    /// The gap within which a touch lasts.
    margin: f32,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Default)]
    struct Marks: u8 {
        const PUSHED = 1;
        const TOUCHING = 1 << 1;
        /// It takes its path from the solver.
        const DRIVEN = 1 << 2;
        const FREE = 1 << 3;
    }
}

impl Tally {
    #[inline]
    pub fn new(sim: &BodySim) -> Self {
        let least_load = (LOADED as f32 * sim.pull.length()).max(STILL_SPEED as f32 * sim.size) / sim.inv_mass;
        let mut marks = if sim.has(Traits::JOINTED) { Marks::TOUCHING | Marks::DRIVEN } else { Marks::empty() };
        marks.set(Marks::FREE, sim.is_free());
        Self { load: 0.0, neighbours: 0, marks, least_load, margin: MARGIN as f32 * sim.size }
    }

    /// That of everything that is fixed and still.
    pub fn of_ground() -> Self {
        Self { margin: f32::INFINITY, ..Self::default() }
    }

    fn has(&self, marks: Marks) -> bool {
        self.marks.contains(marks)
    }
}

/// The expansion phase of an impact whose compression the substeps have done.
pub(super) struct Rebound {
    pub contact: usize,
    pub levers: [f32; 2],
    pub approach: f32,
    pub restitution: f32,
    pub impulse: f32,
}

impl Iterative {
    /// Each rebound gives back its share of the impulse that stopped the bodies, and no more than its share of the speed.
    pub(super) fn bounce(&mut self) {
        let batches = &self.batches;
        self.rebounds.retain(|rebound| {
            let (index, lane) = batches.locate(rebound.contact);
            batches.all[index].total[lane] > 0.0
        });
        for _ in 0..REBOUND_PASSES {
            for rebound in &mut self.rebounds {
                let (index, lane) = batches.locate(rebound.contact);
                let batch = &batches.all[index];
                let (states, normal) = (batch.states(lane), Vec2::new(batch.normal[0][lane], batch.normal[1][lane]));
                let rows = [normal.extend(rebound.levers[0]), -normal.extend(rebound.levers[1])];
                let [a, b] = states.map(|state| self.states[state]);
                let effects = [
                    rows[0] * glam::vec3(a.motion.w, a.motion.w, a.shift.w),
                    rows[1] * glam::vec3(b.motion.w, b.motion.w, b.shift.w),
                ];
                let speed = rows[0].dot(a.motion.truncate()) + rows[1].dot(b.motion.truncate());
                let lacking = (rebound.restitution * rebound.approach - speed)
                    / (rows[0].dot(effects[0]) + rows[1].dot(effects[1]));
                let impulse = (rebound.impulse + lacking).min(rebound.restitution * batch.total[lane]).max(0.0);
                for (state, effect) in states.into_iter().zip(effects) {
                    self.states[state].motion += (effect * (impulse - rebound.impulse)).extend(0.0);
                }
                rebound.impulse = impulse;
            }
        }
        if !self.rebounds.is_empty() {
            self.joints.solve(&mut self.states);
        }
    }

    /// Takes the forces back, and notes each pair's state and hit.
    #[inline(never)]
    pub(super) fn read_contacts(&mut self, job: Job, outcome: &mut Outcome) {
        let Outcome { sims, contacts, report, .. } = outcome;
        let rebounds = std::mem::take(&mut self.rebounds);
        let mut pending = rebounds.iter().peekable();
        let mut rebound_of =
            |number: usize| pending.next_if(|rebound| rebound.contact == number).map_or(0.0, |rebound| rebound.impulse);
        let (mut number, mut lawful) = (0, Vec::new());
        for &index in job.manifolds {
            let manifold = &mut contacts.manifolds[index as usize];
            let (mut reading, mut first_push) = (Reading::default(), None);
            for point in &mut contacts.points[manifold.range()] {
                let (index, lane) = self.batches.locate(number);
                let batch = &self.batches.all[index];
                if batch.total[lane] > 0.0 || point.slack > 0.0 {
                    first_push = first_push.or(Some(*point));
                }
                point.gap = self.batches.levers[self.batches.lever_places[index] as usize].gap[lane];
                (point.push, point.rub) =
                    reading.add(batch.push[lane], batch.rub[lane], batch.total[lane], rebound_of(number), point.gap);
                reading.overlaps |= point.slack > 0.0;
                number += 1;
            }
            let slots = [manifold.a, manifold.b];
            let was_apart = manifold.state == PairState::Apart;
            let states = slots.map(|slot| self.indices[slot as usize] as usize);
            let hit = first_push
                .filter(|_| was_apart && report.wants_hits)
                .map(|point| hit_of(sims, slots, &point, reading.impulse));
            if manifold.is_lawful {
                lawful.push((index, states, reading, hit));
            } else {
                manifold.state = self.tally(states, manifold.state, reading);
                report.hits.extend(hit);
            }
        }
        for &index in job.balls {
            let ball = &mut contacts.balls[index as usize];
            let (index, lane) = self.batches.locate(number);
            let (batch, mut reading) = (&self.batches.all[index], Reading::default());
            (ball.push, ball.rub) =
                reading.add(batch.push[lane], batch.rub[lane], batch.total[lane], rebound_of(number), ball.gap);
            if report.wants_hits && ball.state == PairState::Apart && reading.impulse > 0.0 {
                let point = ball.to_point(sims[ball.a as usize].radius as f32);
                report.hits.push(hit_of(sims, [ball.a, ball.b], &point, reading.impulse));
            }
            ball.state = self.tally(batch.states(lane), ball.state, reading);
            number += 1;
        }
        // The sides of a ball that nothing else has pushed are left to its law.
        for (index, states, reading, hit) in lawful {
            let (state, is_driven) =
                (&mut contacts.manifolds[index as usize].state, self.tallies[states[0]].has(Marks::DRIVEN));
            *state = if is_driven { self.tally(states, *state, reading) } else { PairState::Apart };
            report.hits.extend(hit.filter(|_| is_driven));
        }
        self.rebounds = rebounds;
    }

    /// Adds a pair to its bodies' tallies, and gives its new state.
    #[inline(always)]
    fn tally(&mut self, states: [usize; 2], old: PairState, reading: Reading) -> PairState {
        let (a, b) = (&self.tallies[states[0]], &self.tallies[states[1]]);
        let is_load = (a.marks & b.marks).contains(Marks::FREE)
            & ((reading.force > a.least_load) | (reading.force > b.least_load));
        let (was_pushed, is_near) = (reading.impulse > 0.0, (reading.gap < a.margin) & (reading.gap < b.margin));
        let state = select_unpredictable(
            reading.has_bounced,
            PairState::Apart,
            old.after(was_pushed, reading.overlaps, is_near),
        );
        let marks = select_unpredictable(was_pushed, Marks::PUSHED | Marks::DRIVEN, Marks::empty())
            | select_unpredictable(reading.overlaps, Marks::DRIVEN, Marks::empty())
            | select_unpredictable(state != PairState::Apart, Marks::TOUCHING, Marks::empty());
        let load = f32::from_bits(reading.force.to_bits() * u32::from(is_load));
        for index in states {
            let tally = &mut self.tallies[index];
            tally.marks |= marks;
            tally.load += load;
            tally.neighbours = tally.neighbours.wrapping_add(is_load.into());
        }
        state
    }

    /// Gives each body that was pushed its new path.
    #[inline(never)]
    pub(super) fn drive(&self, setting: Setting, job: Job, outcome: &mut Outcome) {
        for ((&slot, state), tally) in job.bodies.iter().zip(&self.states[1..]).zip(&self.tallies[1..]) {
            let sim = &mut outcome.sims[slot as usize];
            sim.release(job.number);
            sim.support = Support {
                load: tally.load * sim.inv_mass,
                neighbours: tally.neighbours.min(u8::MAX.into()) as u8,
                is_resting: tally.has(Marks::PUSHED),
                is_touching: tally.has(Marks::TOUCHING),
            };
            if !(state.motion.is_finite() && state.shift.is_finite()) {
                outcome.report.dropped += 1;
                continue;
            } else if !tally.has(Marks::DRIVEN) {
                continue;
            }
            let (motion, shift) = (state.motion.as_dvec4(), state.shift.as_dvec4());
            sim.owner = Owner::Iterative;
            sim.is_falling = false;
            (sim.velocity, sim.spin) = (DVec2::new(motion.x, motion.y), motion.z);
            (sim.sweep.path, sim.sweep.turn) = (DVec2::new(shift.x, shift.y), shift.z);
            sim.travel = (shift.x.abs() + shift.y.abs() + sim.rim_speed()) as f32;
            if sim.has(Traits::CAPPED) {
                sim.velocity = limited(sim.velocity, setting.space.body(slot).max_speed);
            }
            let is_rocking = !sim.has(Traits::ROUND | Traits::JOINTED)
                && sim.spin.abs() * sim.radius < ROCKING_SPEED * f64::from(sim.size);
            if is_rocking {
                sim.spin *= 1.0 - setting.heap_damping.rocking;
            }
        }
    }
}

/// The sums over a pair's points.
#[derive(Clone, Copy)]
struct Reading {
    force: f32,
    impulse: f32,
    /// The least.
    gap: f32,
    has_bounced: bool,
    overlaps: bool,
}

impl Default for Reading {
    fn default() -> Self {
        Self { force: 0.0, impulse: 0.0, gap: f32::INFINITY, has_bounced: false, overlaps: false }
    }
}

impl Reading {
    /// Adds a point with these impulses. Gives the forces that the next tick starts it with.
    #[inline(always)]
    fn add(&mut self, push: f32, rub: f32, total: f32, rebound: f32, gap: f32) -> (f32, f32) {
        let per_tick = if rebound > 0.0 { 0.0 } else { 1.0 / SUBSTEP };
        self.force += push * per_tick;
        self.impulse += total + rebound;
        self.gap = if gap < self.gap { gap } else { self.gap };
        self.has_bounced |= rebound > 0.0;
        (push * per_tick, rub * per_tick)
    }
}

/// The hit of a point as it was at the start of the tick. The bodies must still have their predicted paths.
fn hit_of(sims: &[BodySim], [a, b]: [u32; 2], point: &Point, impulse: f32) -> Hit {
    let (first, second) = (&sims[a as usize].sweep, &sims[b as usize].sweep);
    let (normal, place) = (point.normal.as_dvec2(), first.centre + point.arm.as_dvec2());
    let speed = (second.velocity_at(place, 0.0) - first.velocity_at(place, 0.0)).dot(normal).max(0.0);
    let time = if speed > 0.0 { (f64::from(point.gap) / speed).clamp(0.0, 1.0) } else { 0.0 };
    Hit { a, b, point: place + first.path * time, normal, speed, impulse: impulse.into(), time }
}
