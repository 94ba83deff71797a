//! Spreads a stage of work over threads, so that its result doesn't depend on how many there are.
//!
//! A stage is cut into tasks by its data alone. Each task writes only its own output, and outputs are joined in the order
//! of the tasks. The thread that asks does tasks too, so it never waits for a helper that has not started.

mod board;
mod parts;

pub use parts::{Parts, Spares, pieces, spans, task_size};

use board::Board;
use smallvec::SmallVec;
use std::cell::RefCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

/// The most tasks into which a list is cut. It bounds the number of buffers, and leaves several tasks for each core.
pub const MOST_TASKS: usize = 32;

static PROGRAM_POOL: OnceLock<Arc<Pool>> = OnceLock::new();

/// Sets how many threads may work at once. Without this call it is one, and a second call does nothing.
pub fn set_threads(threads: usize) {
    PROGRAM_POOL.get_or_init(|| Pool::new(threads));
}

/// Does a piece of work with the program's threads if it `is_large`, and otherwise on this thread alone.
pub fn work<R>(is_large: bool, work: impl FnOnce(Crew) -> R) -> R {
    match PROGRAM_POOL.get().filter(|_| is_large) {
        Some(pool) => pool.work(work),
        None => work(Crew::ALONE),
    }
}

/// The helper threads, which physics and drawing share.
pub struct Pool {
    threads: usize,
    /// They are started when they are first needed. If the system refuses, the work goes on without them.
    helpers: OnceLock<Option<rayon::ThreadPool>>,
    /// How many threads are working, both those that asked and their helpers.
    working: AtomicUsize,
}

thread_local! {
    /// The board of this thread's last piece of work, for the next to use.
    static SPARE_BOARD: RefCell<Option<Arc<Board>>> = const { RefCell::new(None) };
}

impl Pool {
    pub fn new(threads: usize) -> Arc<Self> {
        // More threads than tasks would have nothing to do.
        let threads = threads.clamp(1, 2 * MOST_TASKS);
        Arc::new(Self { threads, helpers: OnceLock::new(), working: AtomicUsize::new(0) })
    }

    pub fn work<R>(self: &Arc<Self>, work: impl FnOnce(Crew) -> R) -> R {
        if self.threads == 1 {
            return work(Crew::ALONE);
        }
        let board = SPARE_BOARD.take().filter(|board| Arc::ptr_eq(&board.pool, self));
        let shift = Shift::start(board.unwrap_or_else(|| Board::new(self.clone())));
        work(Crew(Manner::Together(&shift.0), PhantomData))
    }

    fn helpers(&self) -> Option<&rayon::ThreadPool> {
        let builder = || rayon::ThreadPoolBuilder::new().thread_name(|index| format!("helper {index}"));
        self.helpers.get_or_init(|| builder().num_threads(self.threads - 1).build().ok()).as_ref()
    }
}

/// Counts its thread as working, and keeps its board open, until it is dropped.
struct Shift(Arc<Board>);

impl Shift {
    fn start(board: Arc<Board>) -> Self {
        board.pool.working.fetch_add(1, Ordering::Relaxed);
        board.is_open.store(true, Ordering::Relaxed);
        Self(board)
    }
}

impl Drop for Shift {
    fn drop(&mut self) {
        self.0.is_open.store(false, Ordering::Relaxed);
        self.0.pool.working.fetch_sub(1, Ordering::Relaxed);
        SPARE_BOARD.set(Some(self.0.clone()));
    }
}

/// Who does the tasks of a stage. It can't be sent to another thread, so a task can't start a stage of its own with it.
#[derive(Clone, Copy)]
pub struct Crew<'a>(Manner<'a>, PhantomData<*const ()>);

#[derive(Clone, Copy)]
enum Manner<'a> {
    Alone,
    Together(&'a Arc<Board>),
    #[cfg(test)]
    Shuffled(&'a RefCell<crate::geometry::Generator>),
}

impl<'a> Crew<'a> {
    pub const ALONE: Self = Self(Manner::Alone, PhantomData);

    /// One thread, which takes the tasks of each stage in a random order.
    #[cfg(test)]
    pub fn shuffled(generator: &'a RefCell<crate::geometry::Generator>) -> Self {
        Self(Manner::Shuffled(generator), PhantomData)
    }

    /// How many threads could work on a stage that started now, this one included.
    pub fn hands(self) -> usize {
        match self.0 {
            Manner::Alone => 1,
            Manner::Together(board) => board.hands(),
            #[cfg(test)]
            Manner::Shuffled(_) => MOST_TASKS,
        }
    }

    /// Does `work` on each task, in any order, and returns when all are done.
    #[inline]
    pub fn each<T: Send>(self, tasks: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
        self.each_dynamic(&mut tasks.into_iter(), &work);
    }

    fn each_dynamic<T: Send>(self, tasks: &mut dyn Iterator<Item = T>, work: &(dyn Fn(T) + Sync)) {
        match self.0 {
            Manner::Alone => tasks.for_each(work),
            Manner::Together(board) => {
                let mut list = SmallVec::<[_; 2 * MOST_TASKS]>::new();
                list.extend(tasks.map(ManuallyDrop::new));
                let first = Handout(list.as_ptr());
                // SAFETY: the board runs each index once, before it returns, so each task is moved out once.
                board.run(list.len(), &move |index| work(unsafe { first.take(index) }));
            }
            #[cfg(test)]
            Manner::Shuffled(generator) => {
                let mut tasks: Vec<_> = tasks.map(|task| (generator.borrow_mut().bits(), task)).collect();
                tasks.sort_by_key(|(key, _)| *key);
                tasks.into_iter().for_each(|(_, task)| work(task));
            }
        }
    }

    /// Does two different things, perhaps at once.
    pub fn both(self, mut first: impl FnMut() + Send, mut second: impl FnMut() + Send) {
        let tasks: [&mut (dyn FnMut() + Send); 2] = [&mut first, &mut second];
        self.each(tasks, |task| task());
    }
}

/// A list of tasks that threads take from. A lock on each would send its cache line to and fro between the cores.
struct Handout<T>(*const ManuallyDrop<T>);

// SAFETY: each task goes to one thread.
unsafe impl<T: Send> Sync for Handout<T> {}

impl<T> Handout<T> {
    /// The list must be alive, and have this index, which must not be taken again.
    unsafe fn take(&self, index: usize) -> T {
        // SAFETY: the caller has promised it.
        ManuallyDrop::into_inner(unsafe { self.0.add(index).read() })
    }
}

#[cfg(test)]
mod tests;
