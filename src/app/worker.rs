//! A thread that runs scripts, and the watchdog that waits on it. A worker that is stuck is abandoned, never joined.

use super::console;
use crate::script::Fault;
use crate::script::watchdog::{self, Task, Watchdog};
use crate::session::Failed;
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

/// Enough for Lua's deepest nesting of calls through Rust.
const STACK_BYTES: usize = 32 << 20;
/// How long a task may take to notice that it was told to stop.
const GRACE: Duration = Duration::from_millis(1500);
/// How long a task may go on after Ctrl-C.
const LAST_CHANCE: Duration = Duration::from_millis(300);
/// The most that one look adds to a task's time, so that a suspended program or a sleeping laptop doesn't use it up.
const LONGEST_LOOK: Duration = Duration::from_millis(250);
const LOOK: Duration = Duration::from_millis(20);

type Job<T> = Box<dyn FnOnce(&mut T) + Send>;

/// `Held` is what stays on its thread from one job to the next.
pub struct Worker<Held> {
    jobs: Sender<Job<Held>>,
    /// How many it has been given.
    count: Cell<u64>,
    watchdog: Arc<Watchdog>,
    timeout: Duration,
    scene: PathBuf,
}

impl<Held: 'static> Worker<Held> {
    pub fn new(scene: &Path, timeout: Duration, make: fn() -> Held) -> Self {
        let (jobs, inbox) = channel::<Job<Held>>();
        let watchdog = Arc::new(Watchdog::default());
        let own_watchdog = watchdog.clone();
        let work = move || {
            let mut held = make();
            own_watchdog.hold(|| inbox.into_iter().for_each(|job| job(&mut held)));
        };
        // With no thread, every job fails as if the worker had died.
        _ = std::thread::Builder::new().name("scene".into()).stack_size(STACK_BYTES).spawn(work);
        Self { jobs, count: Cell::new(0), watchdog, timeout, scene: scene.to_owned() }
    }

    pub fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Held) -> Result<T, Fault> + Send + 'static,
    ) -> Pending<T> {
        let ((reply, answer), number) = (channel(), self.count.replace(self.count.get() + 1));
        _ = self.jobs.send(Box::new(move |held| {
            watchdog::begin_job(number);
            let result = job(held);
            watchdog::begin(Task::Idle);
            _ = reply.send(result);
        }));
        Pending {
            answer,
            number: Some(number),
            watchdog: self.watchdog.clone(),
            timeout: self.timeout,
            scene: self.scene.clone(),
            pulse: 0,
            spent: Duration::ZERO,
            looked: Instant::now(),
            stopping: None,
        }
    }

    pub fn call<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Held) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Failed> {
        self.ask(job).finish(|| {})
    }
}

/// Whatever it is doing is cancelled.
impl<Held> Drop for Worker<Held> {
    fn drop(&mut self) {
        self.watchdog.cancel(self.count.get());
    }
}

/// A job's answer. Its time limit is kept only while someone waits for it, and dropping it cancels the job.
pub struct Pending<T> {
    answer: Receiver<Result<T, Fault>>,
    /// The job's number, until it has answered.
    number: Option<u64>,
    watchdog: Arc<Watchdog>,
    timeout: Duration,
    scene: PathBuf,
    /// The task that was running at the last look, and for how long it has been.
    pulse: u64,
    spent: Duration,
    looked: Instant,
    stopping: Option<Instant>,
}

impl<T> Drop for Pending<T> {
    fn drop(&mut self) {
        self.number.into_iter().for_each(|number| self.watchdog.cancel(number));
    }
}

impl<T> Pending<T> {
    pub fn finish(mut self, mut meanwhile: impl FnMut()) -> Result<T, Failed> {
        loop {
            match self.wait(LOOK) {
                Some(result) => return result,
                None => meanwhile(),
            }
        }
    }

    pub fn wait(&mut self, at_most: Duration) -> Option<Result<T, Failed>> {
        let why = match self.answer.recv_timeout(at_most) {
            Ok(result) => {
                self.number = None;
                return Some(result.map_err(Failed::from));
            }
            Err(RecvTimeoutError::Disconnected) => "Carom itself failed while running this scene; please report it",
            Err(RecvTimeoutError::Timeout) => match self.look()? {
                Task::Step => "the physics step ran past its time limit; if it is only slow, raise --timeout",
                _ => {
                    "the script ran past its time limit inside a built-in function; if it is only slow, raise --timeout"
                }
            },
        };
        Some(Err(Failed { fault: Fault::in_file(&self.scene, why).into(), is_lost: true }))
    }

    /// Trips the watchdog on a task whose time is up. Gives the task if it has not heeded that.
    fn look(&mut self) -> Option<Task> {
        let (task, pulse) = self.watchdog.pulse();
        let passed = std::mem::replace(&mut self.looked, Instant::now()).elapsed().min(LONGEST_LOOK);
        let is_same = std::mem::replace(&mut self.pulse, pulse) == pulse;
        self.spent = if !is_same {
            Duration::ZERO
        } else {
            self.spent + if task == Task::Idle { Duration::ZERO } else { passed }
        };
        let limit = task.limit(self.timeout);
        let stopping =
            if console::is_stopping() { self.stopping.get_or_insert(self.looked).elapsed() } else { Duration::ZERO };
        if self.spent > limit || stopping > LAST_CHANCE {
            self.watchdog.trip(pulse);
        }
        (self.spent > limit + GRACE || stopping > LAST_CHANCE + 2 * GRACE).then_some(task)
    }
}
