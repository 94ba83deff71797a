//! What the solver's substeps came to: the contacts' impulses, the hits and rebounds, and the bodies' new paths.

use crate::physics::body::limited;
use crate::physics::body::sim::{self, BodySim, Flags};
use crate::physics::contact::{BallContact, Contact, Marks};
use crate::physics::solver::Solver;
use crate::physics::solver::batches::Place;
use crate::physics::solver::contact_simd::SUBSTEP;
use crate::physics::solver::restitution::Rebound;
use crate::physics::{Hit, SPECULATIVE_DISTANCE, World};
use glam::{DVec2, DVec3, Vec2};

/// A contact that rebounds, as it came in.
struct Bouncing {
    contact: Contact,
    place: Place,
    bounce: f32,
}

/// What reading the contacts adds to.
struct Findings<'a> {
    hits: &'a mut Vec<Hit>,
    bouncing: Vec<Bouncing>,
}

impl Solver {
    /// Takes the impulses back, notes who was pushed and what touches, and bounces what came in fast.
    pub fn read_contacts(&mut self, world: &mut World, hits: &mut Vec<Hit>) {
        let (mut findings, mut contacts) =
            (Findings { hits, bouncing: Vec::new() }, std::mem::take(&mut world.contacts));
        for (index, contact) in contacts.iter_mut().enumerate() {
            let place = self.places[index];
            self.read_contact(world, contact, place, &mut findings);
            contact.approach = self.closed_by(contact, place);
        }
        let mut bonds = std::mem::take(&mut world.bonds);
        for index in 0..self.ball_places.len() {
            let (place, marks) = self.ball_places[index].unpack();
            let (batch, lane) = self.batches.at(place);
            let [a, b] = batch.states(lane).map(|state| self.tallies[state].slot);
            let (normal, gap) = (Vec2::new(batch.normal[0][lane], batch.normal[1][lane]), batch.gap[lane]);
            let mut contact = Contact { a, b, normal, gap, marks, ..Contact::default() };
            // Only a rebound or a hit needs the rest.
            if marks.contains(Marks::FAST) | !(marks.contains(Marks::TOUCHED) | world.is_mute) {
                let (first, second) = (&world.sims[a as usize], &world.sims[b as usize]);
                contact.approach = (second.sweep.path - first.sweep.path).dot(normal.as_dvec2()) as f32;
                contact.arm = normal * -first.reach as f32;
            }
            self.read_contact(world, &mut contact, place, &mut findings);
            if contact.is_touching() {
                bonds.push(BallContact { a, b, gap, push: contact.push, rub: contact.rub });
            }
        }
        (world.contacts, world.bonds) = (contacts, bonds);
        self.rebound(world, &findings.bouncing);
    }

    #[inline(always)]
    fn read_contact(&mut self, world: &World, contact: &mut Contact, place: Place, findings: &mut Findings) {
        let (batch, lane) = self.batches.at(place);
        (contact.push, contact.rub) = (batch.push[lane], batch.rub[lane]);
        let (total, marks) = (batch.total[lane], contact.marks);
        let (pushed, touched) = (total > 0.0, marks.contains(Marks::TOUCHED));
        let touches = pushed | (contact.gap <= 0.0) | (touched & (contact.gap < SPECULATIVE_DISTANCE as f32));
        contact.marks.set(Marks::TOUCHING, touches);
        let mut flags = if touches { Flags::SUPPORTED } else { Flags::empty() };
        flags.set(Flags::DRIVEN, pushed & !marks.contains(Marks::LAWFUL));
        let is_guide = || {
            let (limit, other) = (batch.grip[lane] * contact.push, &world.sims[contact.b as usize]);
            let slips = limit > 0.0 && contact.rub.abs() > 0.99 * limit;
            other.is(Flags::ASLEEP) && !slips && !marks.contains(Marks::FAST) && contact.slack == 0.0
        };
        flags.set(Flags::ROUGHED, marks.contains(Marks::BOTH_FREE) || (pushed && !is_guide()));
        let load = if marks.contains(Marks::BOTH_FREE) { contact.push } else { 0.0 };
        for state in batch.states(lane) {
            let tally = &mut self.tallies[state];
            (tally.load, tally.borne, tally.flags) = (tally.load + load, tally.borne + total, tally.flags | flags);
        }
        let (rebounds, begins) = (pushed & marks.contains(Marks::FAST), touches & !touched & !world.is_mute);
        if rebounds | begins {
            let (first, second) = (&world.sims[contact.a as usize], &world.sims[contact.b as usize]);
            let bounce = if rebounds { sim::bounce(first, second) } else { 0.0 };
            findings.hits.extend(begins.then(|| hit_of(*contact, [first, second], total, bounce)));
            if bounce > 0.0 {
                findings.bouncing.push(Bouncing { contact: *contact, place, bounce });
                (contact.push, contact.rub) = (0.0, 0.0);
                contact.marks.remove(Marks::TOUCHING);
            }
        }
    }

    /// By how much the substeps narrowed a contact's gap.
    #[inline]
    fn closed_by(&self, contact: &Contact, place: Place) -> f32 {
        let ((batch, lane), [a_arm, b_arm]) = (self.batches.at(place), self.batches.levers_at(place));
        let [a, b] = batch.states(lane).map(|state| self.states[state].shift);
        (b - a).truncate().truncate().dot(contact.normal) + (b.z * b_arm - a.z * a_arm)
    }

    fn rebound(&mut self, world: &World, bouncing: &[Bouncing]) {
        let prepare = |Bouncing { contact, place, bounce }: &Bouncing| {
            let ((batch, lane), [a_arm, b_arm]) = (self.batches.at(*place), self.batches.levers_at(*place));
            let [a, b] = batch.states(lane);
            let rows = [(a, contact.normal.extend(a_arm).extend(0.0)), (b, -contact.normal.extend(b_arm).extend(0.0))];
            Rebound::new(world, contact, rows, &self.states, *bounce, batch.total[lane])
        };
        let mut rebounds: Vec<_> = bouncing.iter().map(prepare).collect();
        if rebounds.iter().any(|rebound| rebound.linked_states().next().is_some()) {
            // The last pass was the contacts', and may have stopped a wheel but not its car. Other joints are let be.
            let (mut states, mut joints) = (self.states.clone(), std::mem::take(&mut self.joints));
            joints.correct(self);
            rebounds.iter().flat_map(Rebound::linked_states).for_each(|state| states[state] = self.states[state]);
            (self.states, self.joints) = (states, joints);
            rebounds.iter_mut().for_each(|rebound| rebound.take_on_stopping(&self.states));
        }
        for _ in 0..3 {
            rebounds.iter_mut().for_each(|rebound| rebound.apply(&mut self.states));
        }
    }

    /// Gives each body that was pushed its new path.
    pub fn drive(&self, world: &mut World, is_large: bool) {
        for &slot in &world.awake {
            let mover = &mut world.sims[slot as usize];
            let Some(state) = self.states.get(mover.state as usize).filter(|_| mover.is_free()) else { continue };
            let tally = self.tallies[mover.state as usize];
            // As accelerations.
            let (load, weight) = (tally.load * mover.inv_mass / SUBSTEP, mover.calm / sim::CALM_TICKS);
            mover.flags |= tally.flags;
            // A fiftieth of its own weight, so that a feather on a crate doesn't make the crate part of a pile.
            mover.flags.set(Flags::LOADED, load > 0.02 * weight + 1e-4);
            world.dropped += u64::from(!(state.motion.is_finite() && state.shift.is_finite()));
            if !(mover.is(Flags::DRIVEN) && state.motion.is_finite() && state.shift.is_finite()) {
                continue;
            }
            let (mut motion, shift) = (state.motion.as_dvec4(), state.shift.as_dvec4());
            if mover.is(Flags::CIRCLE) && !mover.is(Flags::ROUGHED | Flags::JOINTED | Flags::FLEW) {
                motion *= mending(mover, motion.truncate(), DVec2::new(shift.x, shift.y));
            }
            let change = mover.vel.as_vec2().distance(state.motion.truncate().truncate());
            let old_spin = std::mem::replace(&mut mover.spin, motion.z);
            mover.vel = DVec2::new(motion.x, motion.y);
            (mover.sweep.path, mover.sweep.turn) = (DVec2::new(shift.x, shift.y), shift.z);
            if mover.is(Flags::CAPPED) {
                mover.vel = limited(mover.vel, world.bodies[slot as usize].max_speed);
            }
            mover.take_ballast(tally.borne * mover.inv_mass - change, old_spin);
            if is_large {
                mover.damp_sway(old_spin, world.steps);
            } else {
                mover.flags.remove(Flags::SWAYING);
            }
            mover.damp_rocking(load);
        }
    }
}

/// The hit of a contact that begins to touch, and that the substeps gave the impulse `total`.
fn hit_of(contact: Contact, [first, second]: [&BodySim; 2], total: f32, bounce: f32) -> Hit {
    let (normal, speed) = (contact.normal.as_dvec2(), f64::from(contact.approach.max(0.0)));
    let time = f64::from(contact.gap / contact.approach.max(1e-9)).clamp(0.0, 1.0);
    // A gap may close in one tick and the stopping go on into the next. For balls its sum is known.
    let are_balls = (first.flags & second.flags).contains(Flags::CIRCLE);
    let stop = if are_balls && total > 0.0 { contact.approach / (first.inv_mass + second.inv_mass) } else { 0.0 };
    let (point, impulse) = (first.sweep.centre_at(time) + contact.arm.as_dvec2(), total.max(stop) * (1.0 + bounce));
    Hit { a: contact.a, b: contact.b, point, normal, speed, impulse: impulse.into(), time }
}

/// The factor on a rolling ball's motion that gives back what being turned by a curve, a plane at a time, has cost it.
/// It is too little to undo a real kink, and nothing for a ball that is coming to rest.
fn mending(ball: &BodySim, motion: DVec3, shift: DVec2) -> f64 {
    let energy = |vel: DVec2, spin: f64| vel.length_squared() / 2.0 + (spin * ball.reach).powi(2) / 4.0;
    let (pull, now) = (ball.pull.as_dvec2(), energy(motion.truncate(), motion.z));
    let due = energy(ball.sweep.path - pull, ball.sweep.turn) + pull.dot(shift);
    if motion.truncate().length_squared() > 0.25 && due > now { (due / now).sqrt().min(1.002) } else { 1.0 }
}
