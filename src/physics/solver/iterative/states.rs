//! The bodies as the iterative solver has them, and how a batch reads and writes them.

use crate::crew::{Crew, pieces};
use crate::physics::body::BodySim;
use crate::physics::island::Job;
use crate::physics::make_room;
use crate::physics::solver::Setting;
use crate::physics::tuning::{LOADED, MARGIN, STILL_SPEED};
use crate::simd::{LANES, smaller, transpose};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::{Vec2, Vec3, Vec4};
use std::marker::PhantomData;

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct State {
    /// vx, vy, spin, and the inverse of the mass.
    pub motion: Vec4,
    /// The change in x, y and angle since the tick began, and the inverse of the inertia.
    pub shift: Vec4,
}

/// What tells how a body's contact stands.
#[derive(Clone, Copy)]
pub struct Thresholds {
    /// The force above which a contact counts as a load.
    pub least_load: f32,
    /// The gap within which a touch lasts.
    pub margin: f32,
    /// How far a turn of one radian moves its outline.
    pub rim: f32,
}

/// Entry 0 of each list stands for all that is fixed and still. The job's bodies follow, then the fixed things that
/// move, and then a stand-in for each point on a belt.
#[derive(Default)]
pub struct Bodies {
    pub states: Vec<State>,
    /// What gravity and its load add to each motion in a substep.
    pulls: Vec<Vec3>,
    /// Each motion as it would be if there had been no impulse in this substep.
    unpushed: Vec<Vec4>,
    pub thresholds: Vec<Thresholds>,
}

impl Bodies {
    pub fn fill(&mut self, sims: &[BodySim], slots: &[u32], step: f32) {
        fn restart<T>(list: &mut Vec<T>, count: usize, ground: T) {
            list.clear();
            make_room(list, count + 1);
            list.push(ground);
        }
        restart(&mut self.states, slots.len(), State::default());
        restart(&mut self.pulls, slots.len(), Vec3::ZERO);
        restart(&mut self.unpushed, slots.len(), Vec4::ZERO);
        restart(
            &mut self.thresholds,
            slots.len(),
            Thresholds { least_load: f32::INFINITY, margin: f32::INFINITY, rim: 0.0 },
        );
        slots.iter().for_each(|slot| self.add(&sims[*slot as usize], step));
    }

    #[inline(always)]
    pub fn add(&mut self, sim: &BodySim, step: f32) {
        let motion = sim.start_motion().as_vec3().extend(sim.inv_mass);
        self.states.push(State { motion, shift: Vec4::new(0.0, 0.0, 0.0, sim.inv_inertia) });
        self.pulls.push(sim.acceleration() * step);
        self.unpushed.push(motion);
        let least_load = (LOADED as f32 * sim.pull.length()).max(STILL_SPEED as f32 * sim.size) / sim.inv_mass;
        self.thresholds.push(Thresholds { least_load, margin: MARGIN as f32 * sim.size, rim: sim.radius as f32 });
    }

    /// Adds a fixed thing as it is at one point of its belt.
    pub fn add_belt(&mut self, sim: &BodySim, velocity: Vec2, step: f32) {
        self.add(sim, step);
        let last = self.states.len() - 1;
        self.states[last].motion += Vec4::new(velocity.x, velocity.y, 0.0, 0.0);
        self.unpushed[last] = self.states[last].motion;
    }

    /// The furthest that two bodies can have moved against each other in this tick.
    #[inline(always)]
    pub fn travel(&self, [a, b]: [u32; 2]) -> f32 {
        let (first, second) = (self.states[a as usize].shift, self.states[b as usize].shift);
        let turns = first.z.abs() * self.thresholds[a as usize].rim + second.z.abs() * self.thresholds[b as usize].rim;
        (first.x - second.x).abs() + (first.y - second.y).abs() + turns
    }

    /// Ends a substep by moving the bodies, starts the next, or does both in one pass.
    ///
    /// A substep starts with the impulses of the last. What those do to a body is just what they did to it last time, so
    /// no pass over the contacts is needed.
    pub fn advance<const ENDS: bool, const STARTS: bool>(&mut self, crew: Crew, tasks: usize, step: f32) {
        let lists = pieces(&mut self.states, tasks).zip(pieces(&mut self.unpushed, tasks));
        crew.each(lists, |((start, states), (_, unpushed))| {
            for ((state, unpushed), pull) in states.iter_mut().zip(unpushed).zip(&self.pulls[start..]) {
                if ENDS {
                    state.shift += state.motion * Vec4::new(step, step, step, 0.0);
                }
                if STARTS {
                    let pushed = state.motion - *unpushed;
                    *unpushed = state.motion + pull.extend(0.0);
                    state.motion = *unpushed + pushed;
                }
            }
        });
    }
}

/// Tells the index of a body's state.
#[derive(Clone, Copy)]
pub struct Numbering<'a> {
    places: &'a [u32],
    first_place: u32,
    /// The states from 1 up to this one are free.
    pub free: u32,
    pub movers: &'a [u32],
}

impl<'a> Numbering<'a> {
    pub fn new(setting: Setting<'a>, job: &Job, movers: &'a [u32]) -> Self {
        Self { places: &setting.jobs.places, first_place: job.first_place, free: job.bodies.len() as u32, movers }
    }

    #[inline(always)]
    pub fn of(&self, slot: u32) -> u32 {
        match self.places[slot as usize].wrapping_sub(self.first_place) {
            index if index < self.free => index + 1,
            _ => self.movers.binary_search(&slot).map_or(0, |index| self.free + 1 + index as u32),
        }
    }

    #[inline(always)]
    pub fn is_free(&self, state: u32) -> bool {
        state.wrapping_sub(1) < self.free
    }
}

/// For each lane of a batch, where the states of its two bodies are, in bytes.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Ends([[u32; LANES]; 2]);

impl Ends {
    /// An unused lane joins the motionless state 0 to itself.
    pub const UNUSED: Self = Self([[0; LANES]; 2]);

    #[inline]
    pub fn states(&self, lane: usize) -> [u32; 2] {
        [0, 1].map(|side| self.0[side][lane] / size_of::<State>() as u32)
    }

    /// Both must come from the job's [`Numbering`].
    #[inline]
    pub fn join(&mut self, lane: usize, states: [u32; 2]) {
        [self.0[0][lane], self.0[1][lane]] = states.map(|state| state * size_of::<State>() as u32);
    }
}

/// The vx, vy, spin and inverse mass of eight bodies.
pub type Motions<S> = [f32x8<S>; 4];

/// The states during one colour of a pass. They are reached without checks, which would be a quarter of the work.
#[derive(Clone, Copy)]
pub struct States<'a> {
    first: *mut State,
    count: usize,
    list: PhantomData<&'a mut [State]>,
}

// SAFETY: `Colouring::run` lets threads use it at once only for batches of one colour. Those share no free body, and the
// state of a body that is not free is never written.
unsafe impl Sync for States<'_> {}

impl<'a> States<'a> {
    pub fn new(list: &'a mut [State]) -> Self {
        Self { first: list.as_mut_ptr(), count: list.len(), list: PhantomData }
    }

    #[inline(always)]
    fn at(self, offset: u32) -> *mut State {
        debug_assert!((offset as usize) < self.count * size_of::<State>());
        self.first.wrapping_byte_add(offset as usize)
    }

    /// One half of each state, with lanes 4 apart side by side.
    #[inline(always)]
    fn rows<S: Simd>(self, simd: S, offsets: &[u32; LANES], half: impl Fn(&State) -> &Vec4) -> [f32x8<S>; 4] {
        let mut rows = [f32x8::splat(simd, 0.0); 4];
        for (lane, row) in rows.iter_mut().enumerate() {
            // SAFETY: each lane of each batch is either unused or was joined in this job, which made a state for every
            // number that its `Numbering` gives.
            let (low, high) = unsafe { (&*self.at(offsets[lane]), &*self.at(offsets[lane + 4])) };
            *row = f32x4::load_array_ref(simd, half(low).as_ref())
                .combine(f32x4::load_array_ref(simd, half(high).as_ref()));
        }
        rows
    }

    #[inline(always)]
    pub fn motions<S: Simd>(self, simd: S, ends: &Ends) -> [Motions<S>; 2] {
        [
            transpose(self.rows(simd, &ends.0[0], |state| &state.motion)),
            transpose(self.rows(simd, &ends.0[1], |state| &state.motion)),
        ]
    }

    /// The changes of x, y and angle, and the inverses of the inertias.
    #[inline(always)]
    pub fn shifts<S: Simd>(self, simd: S, ends: &Ends) -> [[f32x8<S>; 4]; 2] {
        [
            transpose(self.rows(simd, &ends.0[0], |state| &state.shift)),
            transpose(self.rows(simd, &ends.0[1], |state| &state.shift)),
        ]
    }

    /// The shift of each first body less that of the second.
    #[inline(always)]
    pub fn relative_shift<S: Simd>(self, simd: S, ends: &Ends) -> [f32x8<S>; 4] {
        let (a, b) =
            (self.rows(simd, &ends.0[0], |state| &state.shift), self.rows(simd, &ends.0[1], |state| &state.shift));
        transpose([a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]])
    }

    /// Writes the motions of the free bodies, which are those with an inverse mass.
    #[inline(always)]
    pub fn store<S: Simd>(self, simd: S, ends: &Ends, [a, b]: [Motions<S>; 2]) {
        let zero = f32x8::splat(simd, 0.0);
        if smaller(a[3], b[3]).simd_gt(zero).all_true() {
            self.store_side(&ends.0[0], a, u8::MAX);
            self.store_side(&ends.0[1], b, u8::MAX);
        } else {
            self.store_side(&ends.0[0], a, a[3].simd_gt(zero).to_bitmask() as u8);
            self.store_side(&ends.0[1], b, b[3].simd_gt(zero).to_bitmask() as u8);
        }
    }

    #[inline(always)]
    fn store_side<S: Simd>(self, offsets: &[u32; LANES], motions: Motions<S>, are_free: u8) {
        let mut unwanted = State::default();
        for (row, both) in transpose(motions).into_iter().enumerate() {
            let (low, high) = both.split();
            for (lane, motion) in [(row, low), (row + 4, high)] {
                let state = std::hint::select_unpredictable(
                    are_free >> lane & 1 != 0,
                    self.at(offsets[lane]),
                    &raw mut unwanted,
                );
                // SAFETY: as in `rows`. No other thread has a batch with this free body.
                unsafe { (*state).motion = Vec4::from_array(motion.to_array()) };
            }
        }
    }
}
