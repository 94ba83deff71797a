//! Runs a session's work on threads: one that has the desk, and a new one for each script that loads.

use crate::app::stopwatch;
use crate::app::worker::{Pending, Worker};
use crate::script::{Fault, leash};
use crate::session::{Desk, Executor, Failed, Job};
use std::path::PathBuf;
use std::time::Duration;

pub struct Threads {
    worker: Worker<Desk>,
    scene: PathBuf,
    timeout: Duration,
}

impl Threads {
    pub fn new(scene: PathBuf, timeout: Duration) -> Self {
        Self { worker: Worker::new(&scene, timeout, || Desk::new(stopwatch)), scene, timeout }
    }
}

struct Running<T> {
    pending: Pending<T>,
    /// A thread of its own, which ends with it.
    _worker: Option<Worker<()>>,
}

impl<T> Job<T> for Running<T> {
    fn poll(&mut self) -> Option<Result<T, Failed>> {
        self.pending.wait(Duration::ZERO)
    }
}

impl Executor for Threads {
    fn call<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut Desk) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Failed> {
        self.worker.call(work)
    }

    fn spawn<T: Send + 'static>(
        &mut self,
        mut slice: impl FnMut(&mut Desk) -> Result<Option<T>, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>> {
        let pending = self.worker.ask(move |desk| {
            while !leash::is_cancelled() {
                if let Some(result) = slice(desk)? {
                    return Ok(result);
                }
            }
            // Nobody waits for this.
            Err(Fault::default())
        });
        Box::new(Running { pending, _worker: None })
    }

    fn spawn_aside<T: Send + 'static>(
        &mut self,
        work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>> {
        let worker = Worker::new(&self.scene, self.timeout, || ());
        Box::new(Running { pending: worker.ask(|()| work()), _worker: Some(worker) })
    }

    fn replace_desk(&mut self) {
        *self = Self::new(self.scene.clone(), self.timeout);
    }
}
