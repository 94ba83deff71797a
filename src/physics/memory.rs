//! Where a step keeps its lists, so that a steady tick allocates nothing and its stages share their memory.
//!
//! A list whose length has a known bound lies in an [`Arena`], and the next stage gets the same memory. One that a task
//! fills to an unknown length is a `Vec` that is kept from tick to tick.

use bump_scope::{Bump, BumpScope, FixedBumpVec};
use std::sync::{Mutex, PoisonError};

/// A little more than the pairs that a heap of balls has for each ball.
pub const HEAP_PAIRS: usize = 4;
/// More than the stages need at once for a ball in a heap.
const BYTES_A_BODY: usize = 256;

/// A list in an arena. It has a fixed room, and so can be handed to a task.
pub type List<'a, T> = FixedBumpVec<'a, T>;

/// The memory of an arena, between its uses. The lock is never taken: it only lets a world be shared between threads.
#[derive(Default)]
pub struct Reserve(Mutex<Bump>);

impl Reserve {
    /// Lends it to a piece of work on so many bodies.
    ///
    /// Room costs no memory until it is written to, but an arena that grows has its old blocks too until its next use. So
    /// it starts with more than it will need.
    pub fn lend<R>(&mut self, bodies: usize, work: impl FnOnce(&mut Arena) -> R) -> R {
        let bump = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        bump.reset();
        if bump.stats().capacity() < BYTES_A_BODY * bodies {
            *bump = Bump::with_size(2 * BYTES_A_BODY * bodies);
        }
        work(&mut Arena(bump.as_mut_scope().by_value()))
    }
}

/// A stack of lists, which only the thread that has it can add to. They last until the end of its scope.
pub struct Arena<'a>(BumpScope<'a>);

impl<'a> Arena<'a> {
    /// Takes back all that `work` adds.
    pub fn scoped<R>(&mut self, work: impl FnOnce(&mut Arena) -> R) -> R {
        self.0.scoped(|scope| work(&mut Arena(scope.by_value())))
    }

    pub fn keep<T: Copy>(&self, value: T) -> &'a T {
        self.0.alloc(value).into_ref()
    }

    pub fn list<T>(&self, room: usize) -> List<'a, T> {
        List::with_capacity_in(room, &self.0)
    }

    pub fn filled<T: Clone>(&self, count: usize, value: T) -> List<'a, T> {
        List::from_init(self.0.alloc_slice_fill(count, value))
    }

    pub fn collect<T>(&self, items: impl ExactSizeIterator<Item = T>) -> List<'a, T> {
        List::from_iter_exact_in(items, &self.0)
    }

    /// Gives a list room for `more` items. Unless it was the last to be added it moves, and its old place stays taken.
    #[inline]
    pub fn grow<T>(&self, list: &mut List<'a, T>, more: usize) {
        if list.capacity() - list.len() < more {
            let mut growing = std::mem::take(list).into_vec(&self.0);
            growing.reserve(more);
            *list = growing.into_fixed_vec();
        }
    }

    /// Takes back a full list before the end of its scope, if it was the last to be added.
    pub fn take_back<T>(&self, list: List<'a, T>) {
        self.0.dealloc(list.into_boxed_slice());
    }
}

/// Asks at once for the room that a kept list will need. One that grows bit by bit leaves its old blocks behind.
pub fn make_room<T>(list: &mut Vec<T>, count: usize) {
    list.reserve(count.saturating_sub(list.len()));
}

/// Empties a task's list, and gives back the room that its last use left far from filled. A blow that goes through a heap
/// swells one task's list after another, and each would otherwise keep the most that it ever had.
pub fn renew<T>(list: &mut Vec<T>) {
    let usual = list.len() + list.len() / 4 + 256;
    list.clear();
    if list.capacity() > usual + usual / 4 {
        *list = Vec::with_capacity(usual);
    }
}
