//! Lays contacts out in the lanes of batches, by graph colouring.
//!
//! Contacts of one colour share no free body, and the colours are solved one after another. A contact's colour depends
//! only on those before it in its own island, so no result depends on what else shares a batch.

use super::kernel::{Batch, LANES, Levers};
use crate::physics::{NONE, make_room};

/// A body with more contacts than this gets a batch for each of the rest.
const COLOURS: usize = 64;
/// Each colour has a bin for balls and one for contacts with levers.
const BINS: usize = 2 * (COLOURS + 1);

#[derive(Default)]
pub struct Batches {
    pub all: Vec<Batch>,
    /// For each batch, its index in `levers`, or `NONE`.
    pub lever_places: Vec<u32>,
    pub levers: Vec<Levers>,
    /// For each contact its bin, and after `lay_out` its place: `batch * LANES + lane`.
    pub places: Vec<u32>,
    /// The batches that have unused lanes.
    unfilled: Vec<usize>,
    /// For each state, the colours of its contacts.
    colours: Vec<u64>,
    /// The states from 1 up to this one are free.
    free: u32,
}

impl Batches {
    pub fn clear(&mut self, free: usize) {
        self.places.clear();
        self.colours.clear();
        self.colours.resize(free + 1, 0);
        self.free = free as u32;
        make_room(&mut self.places, 4 * free);
        make_room(&mut self.all, 4 * free / LANES);
    }

    /// Makes room for a state that is not free.
    pub fn add_state(&mut self) {
        self.colours.push(0);
    }

    pub fn state_count(&self) -> usize {
        self.colours.len()
    }

    /// Colours the next contact. A state that is not free may have any number of one colour.
    #[inline(always)]
    pub fn colour(&mut self, states: [u32; 2], has_levers: bool) {
        let taken = self.colours[states[0] as usize] | self.colours[states[1] as usize];
        let bit = !taken & taken.wrapping_add(1);
        for state in states {
            self.colours[state as usize] |= if state.wrapping_sub(1) < self.free { bit } else { 0 };
        }
        self.places.push(2 * taken.trailing_ones() + u32::from(has_levers));
    }

    /// Makes the batches, and gives each contact its place in them.
    pub fn lay_out(&mut self) {
        let stride = |bin: usize| if bin / 2 == COLOURS { LANES as u32 } else { 1 };
        let mut cursors = [0u32; BINS];
        self.places.iter().for_each(|bin| cursors[*bin as usize] += 1);
        self.lever_places.clear();
        let mut levers = 0;
        for (bin, cursor) in cursors.iter_mut().enumerate().filter(|(_, count)| **count > 0) {
            let batches = (*cursor * stride(bin)).div_ceil(LANES as u32);
            let end = self.lever_places.len() + batches as usize;
            self.unfilled.extend(if stride(bin) == 1 { end - 1 } else { self.lever_places.len() }..end);
            *cursor = (self.lever_places.len() * LANES) as u32;
            self.lever_places.extend((0..batches).map(|index| if bin % 2 == 1 { levers + index } else { NONE }));
            levers += batches * (bin as u32 % 2);
        }
        self.all.resize(self.lever_places.len(), Batch::default());
        self.levers.resize(levers as usize, Levers::default());
        // The lanes of every other batch are all about to be written.
        for index in self.unfilled.drain(..) {
            self.all[index] = Batch::default();
            self.levers
                .get_mut(self.lever_places[index] as usize)
                .into_iter()
                .for_each(|levers| *levers = Levers::default());
        }
        for place in &mut self.places {
            let bin = *place as usize;
            *place = cursors[bin];
            cursors[bin] += stride(bin);
        }
    }

    /// The batch and the lane of a contact.
    #[inline]
    pub fn locate(&self, contact: usize) -> (usize, usize) {
        let place = self.places[contact] as usize;
        (place / LANES, place % LANES)
    }
}
