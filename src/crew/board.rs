//! Where one thread posts its stages, and its helpers take tasks.
//!
//! A step of the physics has about a hundred stages of some microseconds each. Waking a thread takes longer than that, so
//! helpers spin between stages. Each seat has its own share of the tasks, which keeps the same data in the same core's
//! cache from stage to stage. One that has finished takes from the far end of another's share.

use super::Pool;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// How often a thread looks for news before it offers its core to others.
const SPINS: u32 = 256;
/// A helper that has had no task for this long goes to sleep.
const HELPER_PATIENCE: Duration = Duration::from_micros(500);
/// A thread that has waited this long for a helper's task sleeps in naps. The helper may have lost its core, and the
/// system gives it this one only if that falls idle.
const OWNER_PATIENCE: Duration = Duration::from_micros(200);
const NAP: Duration = Duration::from_micros(50);

type Work<'a> = &'a (dyn Fn(usize) + Sync);

/// Each has a cache line to itself.
#[derive(Default)]
#[repr(align(128))]
struct Seat {
    /// The first task that is left of its share, and in the upper half the end.
    share: AtomicU64,
}

pub(super) struct Board {
    pub pool: Arc<Pool>,
    /// Whether more stages may come.
    pub is_open: AtomicBool,
    /// The first is the owner's.
    seats: Box<[Seat]>,
    /// A bit for each seat that has a thread, or has been sent one.
    taken: AtomicU64,
    /// Points to the stage's `Work`.
    work: AtomicPtr<()>,
    unfinished: AtomicUsize,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Board {
    pub fn new(pool: Arc<Pool>) -> Arc<Self> {
        Arc::new(Self {
            seats: (0..pool.threads).map(|_| Seat::default()).collect(),
            pool,
            is_open: AtomicBool::new(false),
            taken: AtomicU64::new(1),
            work: AtomicPtr::default(),
            unfinished: AtomicUsize::new(0),
            panic: Mutex::new(None),
        })
    }

    pub fn hands(&self) -> usize {
        self.taken.load(Relaxed).count_ones() as usize
            + self.pool.threads.saturating_sub(self.pool.working.load(Relaxed))
    }

    /// Does the tasks from 0 up to `count`. Only the owner calls this, and never from within a task.
    pub fn run(self: &Arc<Self>, count: usize, work: Work) {
        let seats = self.seats.len().min(count);
        if seats < 2 || !self.enlist(seats) {
            return (0..count).for_each(work);
        }
        self.work.store(std::ptr::from_ref(&work).cast_mut().cast(), Relaxed);
        self.unfinished.store(count, Relaxed);
        for (index, seat) in self.seats[..seats].iter().enumerate().rev() {
            let [start, end] = [index, index + 1].map(|bound| (bound * count / seats) as u64);
            seat.share.store(end << 32 | start, Release);
        }
        self.serve(0);
        let mut wait = Wait::default();
        while self.unfinished.load(Acquire) > 0 {
            if wait.pause() > OWNER_PATIENCE {
                std::thread::sleep(NAP);
            }
        }
        let panic = self.panic.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(panic) = panic {
            resume_unwind(panic);
        }
    }

    /// Sends for helpers to fill the first `seats`, as far as the pool has threads to spare. Says whether there is any.
    fn enlist(self: &Arc<Self>, seats: usize) -> bool {
        let (pool, mut taken) = (&self.pool, self.taken.load(Relaxed));
        while (taken.trailing_ones() as usize) < seats && pool.working.load(Relaxed) < pool.threads {
            let Some(helpers) = pool.helpers() else { break };
            let (seat, board) = (taken.trailing_ones() as usize, self.clone());
            pool.working.fetch_add(1, Relaxed);
            taken = self.taken.fetch_or(1 << seat, Relaxed) | 1 << seat;
            helpers.spawn(move || board.help(seat));
        }
        taken > 1
    }

    /// A helper stays until the work ends, none comes for a while, or another thread needs its core.
    fn help(&self, seat: usize) {
        let mut wait = Wait::default();
        while self.is_open.load(Relaxed) && self.pool.working.load(Relaxed) <= self.pool.threads {
            if self.serve(seat) {
                wait = Wait::default();
            } else if wait.pause() > HELPER_PATIENCE {
                break;
            }
        }
        self.pool.working.fetch_sub(1, Relaxed);
        self.taken.fetch_and(!(1 << seat), Relaxed);
    }

    /// Does tasks until none is left to take. Says whether there was any.
    fn serve(&self, own: usize) -> bool {
        let mut done = 0;
        for seat in (own..self.seats.len()).chain(0..own) {
            while let Some(task) = self.seats[seat].take(seat == own) {
                // SAFETY: `run` stored the pointer before the share that this task came from. It doesn't return, so what
                // that points to lives, until this task has been taken off `unfinished` below.
                let work = unsafe { *self.work.load(Relaxed).cast::<Work>() };
                if let Err(panic) = catch_unwind(AssertUnwindSafe(|| work(task))) {
                    *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(panic);
                }
                done += 1;
            }
        }
        if done > 0 {
            self.unfinished.fetch_sub(done, AcqRel);
        }
        done > 0
    }
}

impl Seat {
    fn take(&self, from_front: bool) -> Option<usize> {
        let ends = |share: u64| (share as u32, (share >> 32) as u32);
        let shorten =
            |share| (ends(share).0 < ends(share).1).then(|| if from_front { share + 1 } else { share - (1 << 32) });
        let (start, end) = ends(self.share.fetch_update(AcqRel, Acquire, shorten).ok()?);
        Some(if from_front { start } else { end - 1 } as usize)
    }
}

#[derive(Default)]
struct Wait {
    spins: u32,
    start: Option<Instant>,
}

impl Wait {
    /// Lets a moment pass. Gives the time since it stopped merely spinning.
    fn pause(&mut self) -> Duration {
        if self.spins < SPINS {
            self.spins += 1;
            std::hint::spin_loop();
            return Duration::ZERO;
        }
        std::thread::yield_now();
        self.start.get_or_insert_with(Instant::now).elapsed()
    }
}
