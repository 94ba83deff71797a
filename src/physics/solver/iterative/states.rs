//! The bodies as the iterative solver has them, and how a batch reads and writes them.

use super::colouring::Lanewise;
use super::lanes::{Floats, LANES, Lanes, Window};
use crate::crew::{Crew, pieces};
use crate::physics::body::BodySim;
use crate::physics::island::Job;
use crate::physics::make_room;
use crate::physics::solver::Setting;
use crate::physics::tuning::{LOADED, MARGIN, STILL_SPEED};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec3, Vec4};
use std::hint::select_unpredictable;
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
        restart(&mut self.states, sims.len(), State::default());
        restart(&mut self.pulls, sims.len(), Vec3::ZERO);
        restart(&mut self.unpushed, sims.len(), Vec4::ZERO);
        restart(
            &mut self.thresholds,
            sims.len(),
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
        match self.free_of(slot) {
            0 => self.fixed_of(slot),
            state => state,
        }
    }

    /// It is 0 for a body that is not free.
    #[inline(always)]
    pub fn free_of(&self, slot: u32) -> u32 {
        let index = self.places[slot as usize].wrapping_sub(self.first_place);
        if index < self.free { index + 1 } else { 0 }
    }

    #[cold]
    fn fixed_of(&self, slot: u32) -> u32 {
        self.movers.binary_search(&slot).map_or(0, |index| self.free + 1 + index as u32)
    }

    #[inline(always)]
    pub fn is_free(&self, state: u32) -> bool {
        state.wrapping_sub(1) < self.free
    }
}

/// For each lane of a batch, where the states of its two bodies are, in bytes.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Ends([[u32; LANES]; 2]);

impl Ends {
    /// An unused lane joins the motionless state 0 to itself.
    pub const UNUSED: Self = Self([[0; LANES]; 2]);

    #[inline]
    pub fn states(&self, lane: usize) -> [u32; 2] {
        [0, 1].map(|side| self.0[side][lane] / size_of::<State>() as u32)
    }

    /// The windows that have a lane in use. Lanes are used from the first on, and no lane in use joins state 0 to itself.
    #[inline(always)]
    fn windows<V: Floats>(&self, window: Window<V>) -> impl Iterator<Item = Window<V>> + use<V> {
        window.each(1 + usize::from(self.0[0][LANES / 2] | self.0[1][LANES / 2] != 0))
    }

    /// Both must come from the job's [`Numbering`].
    #[inline]
    pub fn join(&mut self, lane: usize, states: [u32; 2]) {
        [self.0[0][lane], self.0[1][lane]] = states.map(|state| state * size_of::<State>() as u32);
    }
}

/// Copies of the states of the two bodies of each lane of a batch.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Pairs {
    pub motions: [[Lanes; 4]; 2],
    pub shifts: [[Lanes; 4]; 2],
    /// The x and y of the first shift less the second.
    pub difference: [Lanes; 2],
}

impl Pairs {
    /// Sets vx, vy and spin.
    #[inline(always)]
    pub fn set_motion<V: Floats>(&mut self, window: Window<V>, side: usize, [x, y, spin]: [V; 3]) {
        window.set(&mut self.motions[side][0], x);
        window.set(&mut self.motions[side][1], y);
        window.set(&mut self.motions[side][2], spin);
    }
}

/// Those of the batches that are being worked on.
pub type Bench = [Pairs; 4];

/// What a kernel needs of the shifts.
#[derive(Clone, Copy)]
pub enum Shifts {
    Neither,
    Difference,
    Both,
}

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

    #[inline(always)]
    fn read(self, offset: u32) -> &'a State {
        // SAFETY: each lane of each batch is either unused or was joined in this job, which made a state for every number
        // that its `Numbering` gives. Callers copy from the reference at once.
        unsafe { &*self.at(offset) }
    }

    /// Runs a kernel on the batches, as many at a time as the `bench` has room for. Those must share no free body.
    ///
    /// A kernel is one long chain of steps that each wait for the last. So a few batches go through each of three short
    /// loops together, in which the processor can work on several at once.
    #[inline(always)]
    pub fn sweep<V: Floats, B: Lanewise>(
        self,
        window: Window<V>,
        batches: &mut [B],
        bench: &mut [Pairs],
        shifts: Shifts,
        kernel: impl Fn(Window<V>, &mut B, &mut Pairs),
    ) {
        for batches in batches.chunks_mut(bench.len()) {
            for (batch, pairs) in batches.iter().zip(&mut *bench) {
                for window in batch.ends().windows(window) {
                    self.load(window, batch.ends(), shifts, pairs);
                }
            }
            for (batch, pairs) in batches.iter_mut().zip(&mut *bench) {
                for window in batch.ends().windows(window) {
                    kernel(window, batch, pairs);
                }
            }
            for (batch, pairs) in batches.iter().zip(&*bench) {
                for window in batch.ends().windows(window) {
                    for (offsets, motions) in batch.ends().0.iter().zip(&pairs.motions) {
                        self.store(window, offsets, window.get_four(motions));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn load<V: Floats>(self, window: Window<V>, Ends(sides): &Ends, shifts: Shifts, pairs: &mut Pairs) {
        let mut first_shifts = [window.all(0.0); 4];
        for (side, offsets) in sides.iter().enumerate() {
            window.set_each(
                &mut pairs.motions[side],
                V::to_columns(window.gather(|lane| &self.read(offsets[lane]).motion)),
            );
            let rows = window.gather(|lane| &self.read(offsets[lane]).shift);
            match shifts {
                Shifts::Neither => {}
                Shifts::Both => window.set_each(&mut pairs.shifts[side], V::to_columns(rows)),
                Shifts::Difference if side == 0 => first_shifts = rows,
                Shifts::Difference => {
                    let [a, b, c, d] = first_shifts;
                    let [x, y, ..] = V::to_columns([a - rows[0], b - rows[1], c - rows[2], d - rows[3]]);
                    window.set_each(&mut pairs.difference, [x, y]);
                }
            }
        }
    }

    /// Writes the motions of the free bodies, which are those with an inverse mass.
    #[inline(always)]
    fn store<V: Floats>(self, window: Window<V>, offsets: &[u32; LANES], motions: [V; 4]) {
        // SAFETY: as in `read`. No other thread has a batch with this free body.
        let write = |state: *mut State, motion| unsafe { (*state).motion = motion };
        let are_free = motions[3].simd_gt(window.all(0.0));
        if are_free.all_true() {
            return window.scatter(
                V::to_rows(motions),
                #[inline(always)]
                |lane, motion| write(self.at(offsets[lane]), motion),
            );
        }
        let (are_free, mut unwanted) = (are_free.to_bitmask() << window.start, State::default());
        window.scatter(
            V::to_rows(motions),
            #[inline(always)]
            |lane, motion| {
                write(
                    select_unpredictable(are_free >> lane & 1 != 0, self.at(offsets[lane]), &raw mut unwanted),
                    motion,
                );
            },
        );
    }
}
