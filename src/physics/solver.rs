//! Solves the contacts that press, and the joints, in substeps; then gives each body that was pushed its new path.

use super::batches::Batches;
use super::body::limited;
use super::contacts::Marks;
use super::joint_solver::JointSolver;
use super::lanes::{self, OVERSHOOT, SUBSTEP, SUBSTEPS, State};
use super::mover::{self, Flags, Mover};
use super::rebounds::Rebound;
use super::{Hit, MARGIN, NONE, World};
use fearless_simd::{Level, dispatch};
use glam::{DVec2, DVec3, Vec4};

/// A substep has time for this many batches, so a small scene gets several passes. They bring it nearer to the same
/// solution, which keeps a stack that lands upright and a heavy body on a light one steady.
const PASS_BUDGET: usize = 320;
const MOST_PASSES: usize = 8;

/// What the contacts did to one body.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// The sum of the impulses with which free bodies pressed on it in the last substep.
    load: f32,
    flags: Flags,
}

#[derive(Default)]
pub(super) struct Solver {
    /// State 0 stands for all that is fixed and still.
    pub states: Vec<State>,
    /// What gravity adds to each motion in a substep.
    pulls: Vec<Vec4>,
    /// Each motion as it would be if the contacts had given no impulse in this substep.
    pub unpushed: Vec<Vec4>,
    tallies: Vec<Tally>,
    batches: Batches,
    joints: JointSolver,
}

impl Solver {
    /// Starts a step, with the joints and no contacts.
    pub fn begin(&mut self, world: &mut World) {
        self.states.clear();
        self.states.push(State::default());
        for motions in [&mut self.pulls, &mut self.unpushed] {
            motions.clear();
            motions.push(Vec4::ZERO);
        }
        self.batches.clear();
        let mut joints = std::mem::take(&mut self.joints);
        joints.gather(world, self);
        self.joints = joints;
    }

    /// The index of the body's state, which is made if it has none.
    #[inline(always)]
    pub fn enrol(&mut self, mover: &mut Mover) -> u32 {
        if mover.state == NONE { self.add_state(mover) } else { mover.state }
    }

    fn add_state(&mut self, mover: &mut Mover) -> u32 {
        let course = &mover.course;
        if !mover.is_free() && course.path == DVec2::ZERO && course.turn == 0.0 {
            return 0;
        }
        // The path holds the whole tick's gravity, which the substeps hand out bit by bit.
        let mut velocity = (course.path - mover.pull.as_dvec2()).as_vec2();
        // A flight's velocity is half a tick old. For a rising body that is energy from nowhere, enough to keep a box
        // rocking for ever.
        if mover.is(Flags::FLEW) && !mover.is(Flags::EDITED) && (velocity + mover.pull / 2.0).dot(mover.pull) < 0.0 {
            velocity += mover.pull / 2.0;
        }
        let motion = Vec4::new(velocity.x, velocity.y, course.turn as f32, mover.inv_mass);
        self.states.push(State { motion, shift: Vec4::new(0.0, 0.0, 0.0, mover.inv_inertia) });
        self.pulls.push(Vec4::new(mover.pull.x, mover.pull.y, 0.0, 0.0) * SUBSTEP);
        self.unpushed.push(motion);
        self.batches.add_state();
        mover.state = self.states.len() as u32 - 1;
        mover.state
    }

    /// Takes in the contacts that were made since the last call.
    pub fn admit(&mut self, world: &mut World) {
        for contact in &mut world.contacts[self.batches.contact_count()..] {
            let states = [contact.a, contact.b].map(|slot| self.enrol(&mut world.movers[slot as usize]));
            let movers = [contact.a, contact.b].map(|slot| &world.movers[slot as usize]);
            self.batches.add(contact, movers, states, &mut self.unpushed);
        }
    }

    /// The speed that this substep's gravity gave along a row, which a spring at rest cancels and must not damp.
    pub fn pull_along(&self, states: [usize; 2], weights: [DVec3; 2]) -> f64 {
        (0..2).map(|side| weights[side].dot(self.pulls[states[side]].truncate().as_dvec3())).sum()
    }

    pub fn run(&mut self, world: &mut World, level: Level, hits: &mut Vec<Hit>) {
        if self.states.len() == 1 {
            return;
        }
        let mut joints = std::mem::take(&mut self.joints);
        let passes = (PASS_BUDGET / self.batches.all.len().max(1)).clamp(1, MOST_PASSES);
        self.advance::<false, true>();
        for substep in 1..=SUBSTEPS {
            joints.begin_substep(self);
            for pass in 0..passes {
                let (batches, is_first) = (&mut self.batches, pass == 0);
                dispatch!(level, simd => lanes::solve::<_, true>(simd, batches, &mut self.states, is_first, OVERSHOOT));
                if (passes - pass) % 2 == 1 && (pass + 1 == passes || joints.are_few()) {
                    joints.correct(self);
                }
            }
            if !substep.is_multiple_of(if passes > 1 { 2 } else { 4 }) {
                self.advance::<true, true>();
                continue;
            }
            self.advance::<true, false>();
            // Takes back the speed that overlaps gave. In a small scene, overdoing that would show as a bounce.
            let overshoot = if passes > 1 { 1.0 } else { OVERSHOOT };
            dispatch!(level, simd => lanes::solve::<_, false>(simd, &mut self.batches, &mut self.states, false, overshoot));
            if substep < SUBSTEPS {
                self.advance::<false, true>();
            }
        }
        joints.store(world);
        self.joints = joints;
        self.read_contacts(world, hits);
        self.drive(world);
    }

    /// Ends a substep by moving the bodies, starts the next, or does both in one pass.
    ///
    /// A substep starts with the impulses of the last. Normals are fixed for the tick, so what those do to a body is
    /// just what they did to it last time, and no pass over the contacts is needed.
    fn advance<const ENDS: bool, const STARTS: bool>(&mut self) {
        for ((state, unpushed), pull) in self.states.iter_mut().zip(&mut self.unpushed).zip(&self.pulls) {
            if ENDS {
                state.shift += state.motion * Vec4::new(SUBSTEP, SUBSTEP, SUBSTEP, 0.0);
            }
            if STARTS {
                let pushed = state.motion - *unpushed;
                *unpushed = state.motion + *pull;
                state.motion = *unpushed + pushed;
            }
        }
    }

    /// Takes the impulses back, notes who was pushed and what touches, and bounces what came in fast.
    fn read_contacts(&mut self, world: &mut World, hits: &mut Vec<Hit>) {
        let mut bouncing = Vec::new();
        self.tallies.clear();
        self.tallies.resize(self.states.len(), Tally::default());
        for (index, contact) in world.contacts.iter_mut().enumerate() {
            let (batch, lane) = self.batches.place_of(index);
            (contact.push, contact.rub) = (batch.push[lane], batch.rub[lane]);
            let (total, marks) = (batch.total[lane], contact.marks);
            let (pushed, touched) = (total > 0.0, marks.contains(Marks::TOUCHED));
            let touches = pushed | (contact.gap <= 0.0) | (touched & (contact.gap < MARGIN as f32));
            contact.marks.set(Marks::TOUCHING, touches);
            let mut flags = if touches { Flags::SUPPORTED } else { Flags::empty() };
            flags.set(Flags::DRIVEN, pushed & !marks.contains(Marks::LAWFUL));
            let is_guide = || {
                let (limit, other) = (batch.grip[lane] * contact.push, &world.movers[contact.b as usize]);
                let slips = limit > 0.0 && contact.rub.abs() > 0.99 * limit;
                other.is(Flags::ASLEEP) && !slips && !marks.contains(Marks::FAST) && contact.slack == 0.0
            };
            flags.set(Flags::ROUGHED, marks.contains(Marks::BOTH_FREE) || (pushed && !is_guide()));
            let load = if marks.contains(Marks::BOTH_FREE) { contact.push } else { 0.0 };
            for state in batch.states(lane) {
                let tally = &mut self.tallies[state];
                (tally.load, tally.flags) = (tally.load + load, tally.flags | flags);
            }
            let (rebounds, begins) = (pushed & marks.contains(Marks::FAST), touches & !touched & !world.is_mute);
            if !(rebounds | begins) {
                continue;
            }
            let (first, second) = (&world.movers[contact.a as usize], &world.movers[contact.b as usize]);
            let bounce = if rebounds { mover::bounce(first, second) } else { 0.0 };
            bouncing.extend((bounce > 0.0).then_some((index, bounce)));
            if begins {
                let (normal, speed) = (contact.normal.as_dvec2(), f64::from(contact.approach.max(0.0)));
                let time = f64::from(contact.gap / contact.approach.max(1e-9)).clamp(0.0, 1.0);
                // A gap may close in one tick and the stopping go on into the next. For balls its sum is known.
                let are_balls = (first.flags & second.flags).contains(Flags::CIRCLE);
                let stop =
                    if are_balls && pushed { contact.approach / (first.inv_mass + second.inv_mass) } else { 0.0 };
                let (point, impulse) =
                    (first.course.centre_at(time) + contact.arm.as_dvec2(), total.max(stop) * (1.0 + bounce));
                hits.push(Hit { a: contact.a, b: contact.b, point, normal, speed, impulse: impulse.into(), time });
            }
        }
        self.rebound(world, &bouncing);
    }

    /// Takes the index and the bounce of each contact that rebounds.
    fn rebound(&mut self, world: &mut World, bouncing: &[(usize, f32)]) {
        let mut rebounds = Vec::with_capacity(bouncing.len());
        for &(index, bounce) in bouncing {
            let (contact, (batch, lane)) = (&mut world.contacts[index], self.batches.place_of(index));
            (contact.push, contact.rub) = (0.0, 0.0);
            contact.marks.remove(Marks::TOUCHING);
            let ([a, b], [a_arm, b_arm]) = (batch.states(lane), self.batches.levers_of(index));
            let rows = [(a, contact.normal.extend(a_arm).extend(0.0)), (b, -contact.normal.extend(b_arm).extend(0.0))];
            rebounds.push(Rebound::new(world, index, rows, &self.states, bounce, batch.total[lane]));
        }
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

    fn drive(&self, world: &mut World) {
        for &slot in &world.awake {
            let mover = &mut world.movers[slot as usize];
            let Some(state) = self.states.get(mover.state as usize).filter(|_| mover.is_free()) else { continue };
            let tally = self.tallies[mover.state as usize];
            // As accelerations.
            let (load, weight) = (tally.load * mover.inv_mass / SUBSTEP, mover.calm / mover::CALM_TICKS);
            mover.flags |= tally.flags;
            // A fiftieth of its own weight, so that a feather on a crate doesn't make the crate part of a pile.
            mover.flags.set(Flags::LOADED, load > 0.02 * weight + 1e-4);
            if !(mover.is(Flags::DRIVEN) && state.motion.is_finite() && state.shift.is_finite()) {
                continue;
            }
            let (mut motion, shift) = (state.motion.as_dvec4(), state.shift.as_dvec4());
            if mover.is(Flags::CIRCLE) && !mover.is(Flags::ROUGHED | Flags::JOINTED | Flags::FLEW) {
                motion *= mending(mover, motion.truncate(), DVec2::new(shift.x, shift.y));
            }
            (mover.vel, mover.spin) = (DVec2::new(motion.x, motion.y), motion.z);
            (mover.course.path, mover.course.turn) = (DVec2::new(shift.x, shift.y), shift.z);
            if mover.is(Flags::CAPPED) {
                mover.vel = limited(mover.vel, world.bodies[slot as usize].max_speed);
            }
            // Levers lag by half a tick, since they are fixed for it. That would feed the rocking of a body that is
            // pinched deep in a pile, at this rate, so as much drag is put on it.
            if !mover.is(Flags::JOINTED) && (mover.spin * mover.reach).abs() < 0.5 {
                let pinch = (load - 3.0 * weight).max(0.0) / mover.inv_mass;
                mover.spin /= 1.0 + 0.5 * f64::from(pinch * mover.inv_inertia) * mover.reach;
            }
        }
    }
}

/// The factor on a rolling ball's motion that gives back what being turned by a curve, a plane at a time, has cost it.
/// It is too little to undo a real kink, and nothing for a ball that is coming to rest.
fn mending(ball: &Mover, motion: DVec3, shift: DVec2) -> f64 {
    let energy = |vel: DVec2, spin: f64| vel.length_squared() / 2.0 + (spin * ball.reach).powi(2) / 4.0;
    let (pull, now) = (ball.pull.as_dvec2(), energy(motion.truncate(), motion.z));
    let due = energy(ball.course.path - pull, ball.course.turn) + pull.dot(shift);
    if motion.truncate().length_squared() > 0.25 && due > now { (due / now).sqrt().min(1.002) } else { 1.0 }
}
