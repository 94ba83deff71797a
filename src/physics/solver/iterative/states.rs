//! How a batch reads and writes the states of its bodies.

use super::colouring::Lanewise;
use super::lanes::{Floats, LANES, Lanes, SubBatch};
use crate::physics::contact::{Manifold, Movable};
use crate::physics::island::{Job, Schedule};
use crate::physics::solver::Setting;
use fearless_simd::prelude::*;
use glam::Vec4;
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

const STATE_BYTES: u32 = size_of::<State>() as u32;

/// Tells the index of a body's state.
#[derive(Clone, Copy)]
pub struct Numbering<'a> {
    places: &'a [u32],
    first_place: u32,
    /// The states from 1 up to this one are free.
    pub free: u32,
    /// The slots of the fixed things that move, and that the job's contacts and joints act on. They are sorted.
    pub movers: &'a [u32],
}

impl<'a> Numbering<'a> {
    /// It lists the `movers` afresh.
    pub fn new(
        setting: Setting<'a>,
        job: &Job,
        schedule: Schedule,
        manifolds: &[Manifold],
        movers: &'a mut Vec<u32>,
    ) -> Self {
        let free = job.bodies.len() as u32;
        let of_free = Self { places: &setting.jobs.places, first_place: job.first_place, free, movers: &[] };
        movers.clear();
        if setting.has_movers {
            let manifolds = manifolds.iter().filter(|it| it.movable != Movable::Both && !schedule.skips(it));
            let joints = job.joints.iter().map(|index| setting.space.joints.summaries[*index as usize].members);
            let slots = manifolds.map(|manifold| [manifold.a, manifold.b]).chain(joints).flatten();
            movers.extend(
                slots.filter(|slot| of_free.free_of(*slot) == 0 && !setting.sims[*slot as usize].sweep.is_still()),
            );
            movers.sort_unstable();
            movers.dedup();
        }
        Self { movers, ..of_free }
    }

    /// How many states it tells of.
    pub fn count(&self) -> usize {
        1 + self.free as usize + self.movers.len()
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
        [self.0[0][lane] / STATE_BYTES, self.0[1][lane] / STATE_BYTES]
    }

    /// Lanes are used from the first on, and no lane in use joins state 0 to itself.
    #[inline(always)]
    fn uses_second_half(&self) -> bool {
        self.0[0][LANES / 2] | self.0[1][LANES / 2] != 0
    }

    /// The sub-batches that have a lane in use.
    #[inline(always)]
    fn parts<V: Floats>(&self, part: SubBatch<V>) -> impl Iterator<Item = SubBatch<V>> + use<V> {
        part.each(1 + usize::from(self.uses_second_half()))
    }

    /// Both must come from the job's [`Numbering`].
    #[inline]
    pub fn join(&mut self, lane: usize, states: [u32; 2]) {
        (self.0[0][lane], self.0[1][lane]) = (states[0] * STATE_BYTES, states[1] * STATE_BYTES);
    }
}

/// Copies of the states of the two bodies of each lane of a batch.
#[derive(Default)]
#[repr(C, align(64))]
pub struct Gathered {
    pub motions: [[Lanes; 4]; 2],
    pub shifts: [[Lanes; 4]; 2],
    /// The x and y of the first shift less the second.
    pub difference: [Lanes; 2],
}

impl Gathered {
    /// Sets vx, vy and spin.
    #[inline(always)]
    pub fn set_motion<V: Floats>(&mut self, part: SubBatch<V>, side: usize, [x, y, spin]: [V; 3]) {
        part.set(&mut self.motions[side][0], x);
        part.set(&mut self.motions[side][1], y);
        part.set(&mut self.motions[side][2], spin);
    }
}

/// Those of the batches that are being worked on.
pub type Staging = [Gathered; 4];

/// What a kernel needs of the shifts.
#[derive(Clone, Copy)]
pub enum Shifts {
    Neither,
    Difference,
    Both,
}

/// What a pass does to a batch of one kind.
pub trait Kernel<B>: Sync {
    const SHIFTS: Shifts;

    fn run<V: Floats>(&self, part: SubBatch<V>, batch: &mut B, gathered: &mut Gathered);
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

    /// Runs a kernel on the batches, as many at a time as the `staging` has room for. Those must share no free body.
    ///
    /// A kernel is one long chain of steps that each wait for the last. So a few batches go through each of three short
    /// loops together, in which the processor can work on several at once.
    #[inline(always)]
    pub fn sweep<V: Floats, B: Lanewise, K: Kernel<B>>(
        self,
        part: SubBatch<V>,
        batches: &mut [B],
        staging: &mut [Gathered],
        kernel: &K,
    ) {
        for batches in batches.chunks_mut(staging.len()) {
            for (batch, gathered) in batches.iter().zip(&mut *staging) {
                for part in batch.ends().parts(part) {
                    self.load(part, batch.ends(), K::SHIFTS, gathered);
                }
            }
            for (batch, gathered) in batches.iter_mut().zip(&mut *staging) {
                match part.both_halves().filter(|_| batch.ends().uses_second_half()) {
                    Some(whole) => kernel.run(whole, batch, gathered),
                    None => {
                        for part in batch.ends().parts(part) {
                            kernel.run(part, batch, gathered);
                        }
                    }
                }
            }
            for (batch, gathered) in batches.iter().zip(&*staging) {
                for part in batch.ends().parts(part) {
                    for (offsets, motions) in batch.ends().0.iter().zip(&gathered.motions) {
                        self.store(part, offsets, part.get_four(motions));
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn load<V: Floats>(self, part: SubBatch<V>, Ends(sides): &Ends, shifts: Shifts, gathered: &mut Gathered) {
        let mut first_shifts = [part.all(0.0); 4];
        for (side, offsets) in sides.iter().enumerate() {
            part.set_each(
                &mut gathered.motions[side],
                V::to_columns(part.gather(|lane| &self.read(offsets[lane]).motion)),
            );
            let rows = part.gather(|lane| &self.read(offsets[lane]).shift);
            match shifts {
                Shifts::Neither => {}
                Shifts::Both => part.set_each(&mut gathered.shifts[side], V::to_columns(rows)),
                Shifts::Difference if side == 0 => first_shifts = rows,
                Shifts::Difference => {
                    let [a, b, c, d] = first_shifts;
                    let [x, y, ..] = V::to_columns([a - rows[0], b - rows[1], c - rows[2], d - rows[3]]);
                    part.set_each(&mut gathered.difference, [x, y]);
                }
            }
        }
    }

    /// Writes the motions of the free bodies, which are those with an inverse mass.
    #[inline(always)]
    fn store<V: Floats>(self, part: SubBatch<V>, offsets: &[u32; LANES], motions: [V; 4]) {
        // SAFETY: as in `read`. No other thread has a batch with this free body.
        let write = |state: *mut State, motion| unsafe { (*state).motion = motion };
        let are_free = motions[3].simd_gt(part.all(0.0));
        if are_free.all_true() {
            return part.scatter(
                V::to_rows(motions),
                #[inline(always)]
                |lane, motion| write(self.at(offsets[lane]), motion),
            );
        }
        let (are_free, mut unwanted) = (are_free.to_bitmask() << part.start, State::default());
        part.scatter(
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
