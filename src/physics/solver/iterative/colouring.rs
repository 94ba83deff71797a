//! Lays contacts and joints out in the lanes of batches, by graph colouring.
//!
//! Those of one colour share no free body, and the colours are solved one after another. A colour depends only on what
//! came before in the same island, so no result depends on what else shares a batch.

use super::lanes::{Floats, LANES, SubBatch};
use super::states::{Ends, Kernel, Staging, State, States};
use crate::crew::Crew;
use crate::physics::memory::{Arena, List};
use crate::physics::tuning::THREADED_COLOUR;
use crate::simd::prefetch;
use std::ops::Range;

/// A body with more contacts than this gets a batch for each of the rest.
const COLOURS: usize = 64;
/// The rest go by their kind of batch into further colours, which one thread takes in order.
const KINDS: usize = 3;

/// Chooses colours. It has for each state those that are taken. A state that is not free is given as 0, and has none.
pub struct Palette<'a>(List<'a, u64>);

impl<'a> Palette<'a> {
    pub fn new(arena: &Arena<'a>, free: usize) -> Self {
        Self(arena.filled(free + 1, 0))
    }

    #[inline(always)]
    pub fn colour(&mut self, [a, b]: [u32; 2], kind: u8) -> u8 {
        let (taken, a, b) = (&mut self.0[..], a as usize, b as usize);
        let both = taken[a] | taken[b];
        let bit = !both & both.wrapping_add(1);
        taken[a] |= if a > 0 { bit } else { 0 };
        taken[b] |= if b > 0 { bit } else { 0 };
        both.trailing_ones() as u8 + if bit == 0 { kind } else { 0 }
    }
}

/// How many items have each colour.
pub struct Colouring {
    sizes: [u32; COLOURS + KINDS],
    /// One more than the last colour in use.
    end: usize,
}

impl Colouring {
    /// Takes the counts of all the bins.
    pub fn of<'a>(counts: impl Iterator<Item = &'a [u32]>) -> Self {
        let mut sizes = [0; _];
        counts.for_each(|counts| sizes.iter_mut().zip(counts).for_each(|(size, count)| *size += count));
        Self { sizes, end: sizes.iter().rposition(|size| *size > 0).map_or(0, |last| last + 1) }
    }

    /// One pass: does `work` on each colour of each segment, with every segment done before the next colour starts.
    pub fn run<T: Send>(
        &self,
        crew: Crew,
        segments: &mut [T],
        states: &mut [State],
        work: impl Fn(&mut T, Range<usize>, States) + Sync,
    ) {
        let states = &States::new(states);
        if let [only] = segments {
            return work(only, 0..self.end, *states);
        }
        for (colour, size) in self.sizes[..self.end].iter().enumerate().filter(|(_, size)| **size > 0) {
            let crew = if colour < COLOURS && *size >= THREADED_COLOUR { crew } else { Crew::ALONE };
            crew.each(&mut *segments, |segment| work(segment, colour..colour + 1, *states));
        }
    }
}

pub trait Lanewise: Copy {
    /// All its lanes are unused.
    const EMPTY: Self;

    fn ends(&self) -> &Ends;
}

/// Batches of one kind, in order of colour. The items are counted, then laid out, and then placed in the order of counting.
pub struct Bins<'a, T> {
    pub all: List<'a, T>,
    /// For each colour its first batch, and then the end.
    starts: [u32; COLOURS + KINDS + 1],
    /// For each colour its count, and later its next place: `batch * LANES + lane`.
    cursors: [u32; COLOURS + KINDS],
}

impl<T> Default for Bins<'_, T> {
    fn default() -> Self {
        Self { all: List::new(), starts: [0; _], cursors: [0; _] }
    }
}

#[inline(always)]
fn stride(colour: usize) -> u32 {
    if colour < COLOURS { 1 } else { LANES as u32 }
}

impl<'a, T: Lanewise> Bins<'a, T> {
    #[inline(always)]
    pub fn count(&mut self, colour: u8) {
        self.cursors[usize::from(colour)] += 1;
    }

    /// By colour, until they are laid out.
    pub fn counts(&self) -> &[u32] {
        &self.cursors
    }

    /// Gives it the room for what it has counted.
    pub fn lay_out(&mut self, arena: &Arena<'a>) {
        for (colour, count) in self.cursors.iter().enumerate() {
            self.starts[colour + 1] = self.starts[colour] + (count * stride(colour)).div_ceil(LANES as u32);
        }
        self.all = arena.list(self.starts[COLOURS + KINDS] as usize);
    }

    /// Makes the batches, with no lane in use. The task that fills them does this, and then has them in its cache.
    pub fn begin(&mut self) {
        self.all.resize_with(self.all.capacity(), || T::EMPTY);
        self.rewind();
    }

    /// Makes `next` give the same places again.
    pub fn rewind(&mut self) {
        self.cursors.iter_mut().zip(&self.starts).for_each(|(cursor, start)| *cursor = start * LANES as u32);
    }

    /// The batch and the lane of the next item of a colour.
    #[inline(always)]
    pub fn next(&mut self, colour: u8) -> (usize, usize) {
        let cursor = &mut self.cursors[usize::from(colour)];
        let place = std::mem::replace(cursor, *cursor + stride(colour.into())) as usize;
        // Each lane fetches its share of the colour's next batch. The processor can't follow so many colours at once.
        let share = size_of::<T>() / LANES;
        let ahead = self.all.as_ptr().cast::<u8>().wrapping_add((place + LANES) * share);
        (0..share).step_by(64).for_each(|offset| prefetch(ahead.wrapping_add(offset)));
        (place / LANES, place % LANES)
    }

    /// Runs a kernel on the batches of one colour.
    #[inline(always)]
    pub fn sweep<V: Floats>(
        &mut self,
        part: SubBatch<V>,
        states: States,
        staging: &mut Staging,
        colour: usize,
        kernel: &impl Kernel<T>,
    ) {
        let batches = &mut self.all[self.starts[colour] as usize..self.starts[colour + 1] as usize];
        let at_once = if colour < COLOURS { staging.len() } else { 1 };
        states.sweep(part, batches, &mut staging[..at_once], kernel);
    }
}
