//! Ways to cut data into tasks, and to keep the tasks' buffers from one tick to the next.

use super::MOST_TASKS;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::{Mutex, PoisonError};

/// How many of `count` items go into a task, where fewer than `least` would not be worth handing over.
#[inline]
pub fn task_size(count: usize, least: usize) -> usize {
    count.div_ceil((count / least).clamp(1, MOST_TASKS)).max(1)
}

/// Cuts a list into exactly `count` pieces of nearly one length. Each comes with the index of its first item.
pub fn pieces<T>(mut items: &mut [T], count: usize) -> impl Iterator<Item = (usize, &mut [T])> {
    let length = items.len();
    (0..count).map(move |piece| {
        let [start, end] = [piece, piece + 1].map(|bound| bound * length / count);
        (start, items.split_off_mut(..end - start).unwrap_or_default())
    })
}

/// A stretch of a list, indexed as the whole list is.
pub struct Span<'a, T> {
    start: u32,
    items: &'a mut [T],
}

impl<T> Index<u32> for Span<'_, T> {
    type Output = T;

    #[inline]
    fn index(&self, index: u32) -> &T {
        &self.items[(index - self.start) as usize]
    }
}

impl<T> IndexMut<u32> for Span<'_, T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        &mut self.items[(index - self.start) as usize]
    }
}

/// For each chunk of `size` of the rising `indices`, a stretch of `items` that has them all.
pub fn spans<'a, T>(mut items: &'a mut [T], indices: &'a [u32], size: usize) -> impl Iterator<Item = Span<'a, T>> {
    let mut end = 0;
    indices.chunks(size).map(move |chunk| {
        let start = std::mem::replace(&mut end, chunk[chunk.len() - 1] + 1);
        Span { start, items: items.split_off_mut(..(end - start) as usize).unwrap_or_default() }
    })
}

/// One output for each task of a stage. Those of tasks that a tick doesn't have keep their memory.
#[derive(Default)]
pub struct Parts<T> {
    all: Vec<T>,
    count: usize,
}

impl<T: Default> Parts<T> {
    /// The outputs still hold what they last did.
    pub fn resize(&mut self, count: usize) -> &mut [T] {
        if self.all.len() < count {
            self.all.resize_with(count, T::default);
        }
        self.count = count;
        self
    }
}

impl<T> Deref for Parts<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.all[..self.count]
    }
}

impl<T> DerefMut for Parts<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.all[..self.count]
    }
}

/// Buffers that a task borrows while it runs, so that there are only as many as there are threads.
#[derive(Default)]
pub struct Spares<T>(Mutex<Vec<T>>);

impl<T: Default> Spares<T> {
    pub fn lend<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let stack = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let mut spare = stack().pop().unwrap_or_default();
        let result = work(&mut spare);
        stack().push(spare);
        result
    }
}
