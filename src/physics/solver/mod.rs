//! Solves the contacts that press, and the joints, in substeps.

pub mod batches;
pub mod contact_simd;
pub mod damping;
pub mod joints;
pub mod ldl;
pub mod position;
pub mod restitution;
pub mod write_back;

use crate::physics::body::sim::{BodySim, Flags};
use crate::physics::contact::{Contact, Marks};
use crate::physics::solver::batches::{Batches, MarkedPlace, Place};
use crate::physics::solver::contact_simd::{OVER_RELAXATION, SUBSTEP, SUBSTEPS, State};
use crate::physics::solver::joints::JointSolver;
use crate::physics::{Hit, NONE, World, make_room};
use fearless_simd::{Level, dispatch};
use glam::{DVec2, DVec3, Vec2, Vec4};

/// A substep has time for this many batches, so a small scene gets several passes. They bring it nearer to the same
/// solution, which keeps a stack that lands upright and a heavy body on a light one steady.
const PASS_BUDGET: usize = 320;
const MOST_PASSES: usize = 8;

/// How hard the solver works on a tick.
struct Effort {
    /// In each substep.
    passes: usize,
    /// After this many substeps a pass takes back the speed that overlaps gave, and overdoes it by this factor.
    relax_period: usize,
    relax_overshoot: f32,
}

/// What the contacts did to one body.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub slot: u32,
    /// The sum of the impulses with which free bodies pressed on it in the last substep.
    pub load: f32,
    /// The sum of all the impulses along its normals, over the whole tick.
    pub borne: f32,
    pub flags: Flags,
}

#[derive(Default)]
pub struct Solver {
    /// State 0 stands for all that is fixed and still.
    pub states: Vec<State>,
    /// What gravity adds to each motion in a substep.
    pulls: Vec<Vec2>,
    /// Each motion as it would be if the contacts had given no impulse in this substep.
    pub unpushed: Vec<Vec4>,
    pub tallies: Vec<Tally>,
    pub batches: Batches,
    /// Where each of `World::contacts` is in the batches.
    pub places: Vec<Place>,
    /// The contacts of two free balls with no slack, which until they are solved are kept nowhere but in the batches.
    pub ball_places: Vec<MarkedPlace>,
    pub joints: JointSolver,
}

impl Solver {
    pub fn make_room(&mut self, bodies: usize, contacts: usize) {
        let states = bodies + 1;
        make_room(&mut self.states, states);
        make_room(&mut self.pulls, states);
        make_room(&mut self.unpushed, states);
        make_room(&mut self.tallies, states);
        make_room(&mut self.ball_places, contacts);
        self.batches.make_room(states, contacts);
    }

    /// Starts a step, with the joints and no contacts.
    pub fn begin(&mut self, world: &mut World) {
        fn restart<T: Default>(list: &mut Vec<T>) {
            list.clear();
            list.push(T::default());
        }
        restart(&mut self.states);
        restart(&mut self.pulls);
        restart(&mut self.unpushed);
        restart(&mut self.tallies);
        self.places.clear();
        self.ball_places.clear();
        self.batches.clear();
        let mut joints = std::mem::take(&mut self.joints);
        joints.gather(world, self);
        self.joints = joints;
    }

    /// The index of the body's state, which is made if it has none.
    #[inline(always)]
    pub fn enrol(&mut self, world: &mut World, slot: u32) -> u32 {
        let mover = &mut world.sims[slot as usize];
        if mover.state == NONE { self.add_state(slot, mover) } else { mover.state }
    }

    fn add_state(&mut self, slot: u32, mover: &mut BodySim) -> u32 {
        let sweep = &mover.sweep;
        if !mover.is_free() && sweep.path == DVec2::ZERO && sweep.turn == 0.0 {
            return 0;
        }
        // The path holds the whole tick's gravity, which the substeps hand out bit by bit.
        let mut velocity = (sweep.path - mover.pull.as_dvec2()).as_vec2();
        // A flight's velocity is half a tick old. For a rising body that is energy from nowhere, enough to keep a box
        // rocking for ever.
        if mover.is(Flags::FLEW) && !mover.is(Flags::EDITED) && (velocity + mover.pull / 2.0).dot(mover.pull) < 0.0 {
            velocity += mover.pull / 2.0;
        }
        let (spin, inv_inertia) = (mover.stiffened(sweep.turn as f32), mover.stiffened(mover.inv_inertia));
        let motion = Vec4::new(velocity.x, velocity.y, spin, mover.inv_mass);
        self.states.push(State { motion, shift: Vec4::new(0.0, 0.0, 0.0, inv_inertia) });
        self.pulls.push(mover.pull * SUBSTEP);
        self.tallies.push(Tally { slot, ..Tally::default() });
        self.unpushed.push(motion);
        self.batches.add_state();
        mover.state = self.states.len() as u32 - 1;
        mover.state
    }

    /// Takes in the contacts that were made since the last call. Those that can become bonds leave `World::contacts`.
    pub fn admit(&mut self, world: &mut World) {
        for index in self.places.len()..world.contacts.len() {
            let contact = world.contacts[index];
            let (a, b) = (contact.a as usize, contact.b as usize);
            let are_balls = (world.sims[a].flags & world.sims[b].flags).contains(Flags::CIRCLE);
            if are_balls && contact.marks.contains(Marks::BOTH_FREE) && contact.slack == 0.0 {
                self.admit_balls(world, &contact);
                continue;
            }
            let states = [self.enrol(world, contact.a), self.enrol(world, contact.b)];
            if index > self.places.len() {
                world.contacts[self.places.len()] = contact;
            }
            let sims = [&world.sims[a], &world.sims[b]];
            self.places.push(match are_balls {
                true => self.batches.add::<true>(&contact, sims, states, &mut self.unpushed),
                false => self.batches.add::<false>(&contact, sims, states, &mut self.unpushed),
            });
        }
        world.contacts.truncate(self.places.len());
    }

    /// Takes in the contact of two free balls, which has no slack.
    #[inline(always)]
    pub fn admit_balls(&mut self, world: &mut World, contact: &Contact) {
        let states = [self.enrol(world, contact.a), self.enrol(world, contact.b)];
        let sims = [&world.sims[contact.a as usize], &world.sims[contact.b as usize]];
        let place = self.batches.add::<true>(contact, sims, states, &mut self.unpushed);
        self.ball_places.push(MarkedPlace::new(place, contact.marks));
    }

    /// The speed that this substep's gravity gave along a row, which a spring at rest cancels and must not damp.
    pub fn pull_along(&self, states: [usize; 2], weights: [DVec3; 2]) -> f64 {
        (0..2).map(|side| weights[side].dot(self.pulls[states[side]].as_dvec2().extend(0.0))).sum()
    }

    pub fn has_work(&self) -> bool {
        self.states.len() > 1
    }

    fn effort(&self) -> Effort {
        let passes = (PASS_BUDGET / self.batches.all.len().max(1)).clamp(1, MOST_PASSES);
        // Flat faces pass a shiver on where balls would roll it away, and a pyramid of boxes would never be still.
        let is_angular = 2 * self.places.len() > self.ball_places.len();
        // In a small scene, overdoing it would show as a bounce.
        let (relax_period, relax_overshoot) = match passes {
            1 if is_angular => (1, 1.2),
            1 => (4, OVER_RELAXATION),
            2 | 3 if is_angular => (1, 1.0),
            _ => (2, 1.0),
        };
        Effort { passes, relax_period, relax_overshoot }
    }

    pub fn run(&mut self, world: &mut World, level: Level, hits: &mut Vec<Hit>) {
        if !self.has_work() {
            return;
        }
        let mut joints = std::mem::take(&mut self.joints);
        let Effort { passes, relax_period, relax_overshoot } = self.effort();
        self.advance::<false, true>();
        for substep in 1..=SUBSTEPS {
            joints.begin_substep(self);
            for pass in 0..passes {
                let (batches, is_first) = (&mut self.batches, pass == 0);
                dispatch!(level, simd => contact_simd::solve::<_, true>(simd, batches, &mut self.states, is_first, OVER_RELAXATION));
                if (passes - pass) % 2 == 1 && (pass + 1 == passes || joints.are_few()) {
                    joints.correct(self);
                }
            }
            if !substep.is_multiple_of(relax_period) {
                self.advance::<true, true>();
                continue;
            }
            self.advance::<true, false>();
            dispatch!(level, simd => contact_simd::solve::<_, false>(simd, &mut self.batches, &mut self.states, false, relax_overshoot));
            if substep < SUBSTEPS {
                self.advance::<false, true>();
            }
        }
        joints.store(world);
        self.joints = joints;
        self.read_contacts(world, hits);
        self.drive(world, passes == 1);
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
                *unpushed = state.motion + Vec4::new(pull.x, pull.y, 0.0, 0.0);
                state.motion = *unpushed + pushed;
            }
        }
    }
}
