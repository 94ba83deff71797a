//! Solves the contacts that press, and the joints, in substeps; then gives each body that was pushed its new path.

use super::body::limited;
use super::contacts::{Contact, Marks};
use super::joint_solver::JointSolver;
use super::lanes::{self, Batch, LANES, SUBSTEP, SUBSTEPS, State};
use super::mover::{self, Flags, Mover};
use super::{Hit, MARGIN, NONE, World};
use fearless_simd::{Level, dispatch};
use glam::{DVec2, DVec3, Vec2, Vec4};

/// Contacts of one colour share no free body. A body with more contacts than this gets a batch for each of the rest.
const COLOURS: usize = 64;
/// A substep has time for this many batches, so a small scene gets several passes. They bring it nearer to the same
/// solution, which keeps a stack that lands upright and a heavy body on a light one steady.
const PASS_BUDGET: usize = 320;
const MOST_PASSES: usize = 8;
/// The least grip between the bodies of a pile, which would otherwise slosh and shiver for ever.
const PILE_GRIP: f32 = 0.05;
/// The least for a polygon that slips by under `CREEP` pixels a tick, or rounding would tilt a stack until it slid
/// away. It holds on half a degree of slope.
const STICTION: f32 = 0.01;
const CREEP: f32 = 0.02;

#[derive(Default)]
pub(super) struct Solver {
    pub states: Vec<State>,
    /// The slot of each state's body. State 0 stands for all that is fixed and still.
    pub slots: Vec<u32>,
    /// What gravity adds to each motion in a substep.
    pulls: Vec<Vec4>,
    /// Each motion as it would be if the contacts had given no impulse in this substep.
    pub unpushed: Vec<Vec4>,
    /// For each state, the colours of its contacts.
    colours: Vec<u64>,
    batches: Vec<Batch>,
    /// For each contact, `batch * LANES + lane`.
    places: Vec<u32>,
    joints: JointSolver,
}

impl Solver {
    /// The index of the body's state, which is made if it has none.
    #[inline]
    pub fn enrol(&mut self, world: &mut World, slot: u32) -> u32 {
        let mover = &mut world.movers[slot as usize];
        if mover.state != NONE && self.slots.get(mover.state as usize) == Some(&slot) {
            return mover.state;
        }
        let course = &mover.course;
        if !mover.is_free() && course.path == DVec2::ZERO && course.turn == 0.0 {
            return 0;
        }
        let body = &world.bodies[slot as usize];
        let feels_gravity = mover.is_free() && world.hold.is_none_or(|hold| hold.slot != slot);
        let gravity = if feels_gravity { body.gravity * body.air_friction } else { DVec2::ZERO };
        // The path holds the whole tick's gravity, which the substeps hand out bit by bit.
        let motion = (course.path - gravity).as_vec2().extend(course.turn as f32).extend(mover.inv_mass);
        self.states.push(State { motion, shift: Vec4::new(0.0, 0.0, 0.0, mover.inv_inertia) });
        self.pulls.push((gravity.as_vec2() * SUBSTEP).extend(0.0).extend(0.0));
        self.unpushed.push(motion);
        self.slots.push(slot);
        mover.state = self.slots.len() as u32 - 1;
        mover.state
    }

    /// The speed that this substep's gravity gave along a row, which a spring at rest cancels and must not damp.
    pub fn pull_along(&self, states: [usize; 2], weights: [DVec3; 2]) -> f64 {
        (0..2).map(|side| weights[side].dot(self.pulls[states[side]].truncate().as_dvec3())).sum()
    }

    pub fn run(&mut self, world: &mut World, level: Level, hits: &mut Vec<Hit>) {
        self.states.clear();
        self.states.push(State::default());
        self.slots.clear();
        self.slots.push(NONE);
        self.pulls.clear();
        self.pulls.push(Vec4::ZERO);
        self.unpushed.clear();
        self.unpushed.push(Vec4::ZERO);
        let mut joints = std::mem::take(&mut self.joints);
        joints.gather(world, self);
        self.arrange(world);
        let passes = (PASS_BUDGET / self.batches.len().max(1)).clamp(1, MOST_PASSES);
        for substep in 0..if self.states.len() > 1 { SUBSTEPS } else { 0 } {
            // Each substep starts with the impulses of the last. Normals are fixed for the tick, so what those do to a
            // body is just what they did to it last time, and no pass over the contacts is needed.
            for ((state, unpushed), pull) in self.states.iter_mut().zip(&mut self.unpushed).zip(&self.pulls) {
                let pushed = state.motion - *unpushed;
                *unpushed = state.motion + *pull;
                state.motion = *unpushed + pushed;
            }
            joints.begin_substep(self);
            for pass in 1..=passes {
                let counts = f32::from(u8::from(pass == 1));
                dispatch!(level, simd => lanes::solve::<_, true>(simd, &mut self.batches, &mut self.states, counts));
            }
            joints.correct(self);
            for state in &mut self.states {
                state.shift += state.motion * Vec4::new(SUBSTEP, SUBSTEP, SUBSTEP, 0.0);
            }
            if substep % 2 == 1 {
                dispatch!(level, simd => lanes::solve::<_, false>(simd, &mut self.batches, &mut self.states, 0.0));
            }
        }
        joints.store(world);
        self.joints = joints;
        self.read_contacts(world, hits);
        self.drive(world);
    }

    /// Colours the contacts and lays them out in batches, colour by colour.
    fn arrange(&mut self, world: &mut World) {
        let contacts = std::mem::take(&mut world.contacts);
        let mut counts = [0u32; COLOURS + 1];
        self.places.clear();
        self.colours.clear();
        for contact in &contacts {
            let pair = [self.enrol(world, contact.a), self.enrol(world, contact.b)].map(|state| state as usize);
            self.colours.resize(self.states.len(), 0);
            let colour = (self.colours[pair[0]] | self.colours[pair[1]]).trailing_ones();
            for state in pair.into_iter().filter(|state| self.states[*state].motion.w > 0.0) {
                self.colours[state] |= 1u64.checked_shl(colour).unwrap_or(0);
            }
            counts[colour as usize] += 1;
            self.places.push(colour);
        }
        let (mut cursors, mut lanes_used) = ([0; COLOURS + 1], 0);
        for (cursor, count) in cursors.iter_mut().zip(counts) {
            (*cursor, lanes_used) = (lanes_used, lanes_used + count.next_multiple_of(LANES as u32));
        }
        self.batches.clear();
        self.batches.resize(cursors[COLOURS] as usize / LANES + counts[COLOURS] as usize, Batch::default());
        for (index, contact) in contacts.iter().enumerate() {
            let colour = self.places[index] as usize;
            self.places[index] = cursors[colour];
            cursors[colour] += if colour == COLOURS { LANES as u32 } else { 1 };
            self.fill_lane(self.places[index] as usize, contact, &world.movers);
        }
        world.contacts = contacts;
    }

    #[inline]
    fn fill_lane(&mut self, place: usize, contact: &Contact, movers: &[Mover]) {
        let (first, second) = (&movers[contact.a as usize], &movers[contact.b as usize]);
        let state_of = |mover: &Mover| if mover.state == NONE { 0 } else { mover.state };
        let (a, b) = (state_of(first), state_of(second));
        let (normal, tangent) = (contact.normal, contact.normal.perp());
        let own_grip = mover::grip(first, second);
        let levers = |mover: &Mover, arm: Vec2, sign: f32| match () {
            _ if contact.marks.contains(Marks::DEEP) => (0.0, 0.0),
            _ if mover.is(Flags::CIRCLE) => (0.0, if own_grip > 0.0 { sign * mover.reach as f32 } else { 0.0 }),
            _ => (arm.perp_dot(normal), arm.perp_dot(tangent)),
        };
        let (a_push, a_rub) = levers(first, contact.arm, -1.0);
        let (b_push, b_rub) = levers(second, contact.arm + (first.course.centre - second.course.centre).as_vec2(), 1.0);
        let (a_state, b_state) = (self.states[a as usize], self.states[b as usize]);
        let mass = |a_arm: f32, b_arm: f32| {
            1.0 / (a_state.motion.w
                + b_state.motion.w
                + a_state.shift.w * a_arm * a_arm
                + b_state.shift.w * b_arm * b_arm)
        };
        let mut grip = own_grip;
        if grip < PILE_GRIP {
            let slip = tangent.extend(a_rub).dot(a_state.motion.truncate())
                - tangent.extend(b_rub).dot(b_state.motion.truncate());
            let either = first.flags | second.flags;
            if either.contains(Flags::PILED) && first.is_free() && second.is_free() {
                grip = PILE_GRIP;
            } else if slip.abs() < CREEP && !either.contains(Flags::CIRCLE) {
                grip = grip.max(STICTION);
            }
        }
        let (batch, lane) = (&mut self.batches[place / LANES], place % LANES);
        (batch.a[lane], batch.b[lane]) = (a, b);
        (batch.normal[0][lane], batch.normal[1][lane]) = (normal.x, normal.y);
        (batch.push_arm[0][lane], batch.push_arm[1][lane]) = (a_push, b_push);
        (batch.rub_arm[0][lane], batch.rub_arm[1][lane]) = (a_rub, b_rub);
        (batch.push_mass[lane], batch.rub_mass[lane]) = (mass(a_push, b_push), mass(a_rub, b_rub));
        (batch.gap[lane], batch.grip[lane]) = (contact.gap, grip);
        (batch.push[lane], batch.rub[lane]) = (contact.push, contact.rub);
        batch.firm[lane] = f32::from(u8::from(second.is(Flags::FIXED)));

        // As if a substep before this tick had given the contact's old impulses.
        let impulse = normal * contact.push + tangent * contact.rub;
        let effect = |state: State, push_arm: f32, rub_arm: f32| {
            (impulse * state.motion.w)
                .extend(state.shift.w * (push_arm * contact.push + rub_arm * contact.rub))
                .extend(0.0)
        };
        self.unpushed[a as usize] -= effect(a_state, a_push, a_rub);
        self.unpushed[b as usize] += effect(b_state, b_push, b_rub);
    }

    /// Takes the impulses back, notes who was pushed and what touches, and bounces what came in fast.
    fn read_contacts(&mut self, world: &mut World, hits: &mut Vec<Hit>) {
        let mut bouncing = Vec::new();
        for (index, (contact, place)) in world.contacts.iter_mut().zip(&self.places).enumerate() {
            let (batch, lane) = (&self.batches[*place as usize / LANES], *place as usize % LANES);
            (contact.push, contact.rub) = (batch.push[lane], batch.rub[lane]);
            let Ok([first, second]) = world.movers.get_disjoint_mut([contact.a as usize, contact.b as usize]) else {
                continue;
            };
            let (total, touched) = (batch.total[lane], contact.marks.contains(Marks::TOUCHED));
            let pushed = total > 0.0;
            if pushed
                && !(contact.marks.contains(Marks::WITH_SIDE)
                    && first.is(Flags::LAWFUL)
                    && !second.is(Flags::OWNS_GRIP))
            {
                first.flags |= Flags::DRIVEN;
                second.flags |= Flags::DRIVEN;
            }
            if pushed || contact.gap <= 0.0 || (touched && f64::from(contact.gap) < MARGIN) {
                contact.marks |= Marks::TOUCHING;
                first.flags |= Flags::SUPPORTED;
                second.flags |= Flags::SUPPORTED;
            }
            if first.is_free() && second.is_free() {
                first.load += contact.push;
                second.load += contact.push;
            }
            let mut bounce = 0.0;
            if pushed
                && contact.approach > first.calm.max(second.calm)
                && !(first.flags & second.flags).contains(Flags::PILED)
            {
                bounce = mover::bounce(first, second);
                bouncing.extend((bounce > 0.0).then_some(Rebound { contact: index, bounce, given: 0.0 }));
            }
            if contact.is_touching() && !touched {
                let (normal, speed) = (contact.normal.as_dvec2(), f64::from(contact.approach.max(0.0)));
                let (point, impulse) =
                    (first.course.centre + contact.arm.as_dvec2(), f64::from(total * (1.0 + bounce)));
                let time = f64::from(contact.gap / contact.approach.max(1e-9)).clamp(0.0, 1.0);
                hits.push(Hit {
                    a: contact.a,
                    b: contact.b,
                    point: point + first.course.path * time,
                    normal,
                    speed,
                    impulse,
                    time,
                });
            }
        }
        for _ in 0..3 {
            bouncing.iter_mut().for_each(|rebound| self.rebound(rebound, &mut world.contacts));
        }
    }

    /// A single impulse, never warm-started. It gives back no more than its share of what stopped the bodies.
    fn rebound(&mut self, rebound: &mut Rebound, contacts: &mut [Contact]) {
        let (contact, place) = (&mut contacts[rebound.contact], self.places[rebound.contact] as usize);
        let (batch, lane) = (&self.batches[place / LANES], place % LANES);
        let sides = [(batch.a[lane], 0, 1.0), (batch.b[lane], 1, -1.0)];
        let sides = sides.map(|(state, side, sign)| {
            (state as usize, contact.normal.extend(batch.push_arm[side][lane]).extend(0.0) * sign)
        });
        let speed: f32 =
            sides.iter().map(|(state, row)| (self.states[*state].motion * *row).to_array().iter().sum::<f32>()).sum();
        let wanted = rebound.given + batch.push_mass[lane] * (rebound.bounce * contact.approach - speed);
        let given = wanted.clamp(0.0, rebound.bounce * batch.total[lane]);
        for (state, row) in sides {
            let state = &mut self.states[state];
            state.motion +=
                row * Vec4::new(state.motion.w, state.motion.w, state.shift.w, 0.0) * (given - rebound.given);
        }
        rebound.given = given;
        (contact.push, contact.rub) = (0.0, 0.0);
        contact.marks.remove(Marks::TOUCHING);
    }

    fn drive(&self, world: &mut World) {
        for (state, &slot) in self.states.iter().zip(&self.slots).skip(1) {
            let mover = &mut world.movers[slot as usize];
            // As an acceleration. `calm` is two and a half ticks of gravity.
            let (load, weight) = (mover.load * mover.inv_mass / SUBSTEP, 0.4 * mover.calm);
            // A fiftieth of its own weight, so that a feather on a crate doesn't make the crate part of a pile.
            mover.flags.set(Flags::LOADED, load > 0.02 * weight + 1e-4);
            if mover.is_free() && mover.is(Flags::DRIVEN) && state.motion.is_finite() && state.shift.is_finite() {
                let (motion, shift) = (state.motion.as_dvec4(), state.shift.as_dvec4());
                mover.vel = limited(DVec2::new(motion.x, motion.y), world.bodies[slot as usize].max_speed);
                (mover.spin, mover.course.path, mover.course.turn) = (motion.z, DVec2::new(shift.x, shift.y), shift.z);
                // Levers lag by half a tick, since they are fixed for it. That would feed the rocking of a body that is
                // pinched deep in a pile, at this rate, so as much drag is put on it.
                if load > 3.0 * weight && !mover.is(Flags::JOINTED) && (mover.spin * mover.reach).abs() < 0.5 {
                    let feeding = 0.5 * (load - 3.0 * weight) * mover.reach as f32 * mover.inv_inertia / mover.inv_mass;
                    mover.spin /= 1.0 + f64::from(feeding);
                }
            }
        }
    }
}

struct Rebound {
    contact: usize,
    bounce: f32,
    given: f32,
}
