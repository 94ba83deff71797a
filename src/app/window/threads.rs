//! Runs a session's work on threads: one that has the runner, and a new one for each job beside that.

use crate::app::plan::Plan;
use crate::app::stopwatch;
use crate::app::worker::{Pending, Worker};
use crate::script::{Fault, watchdog};
use crate::session::{Executor, Failed, Job, RunnerOwner};
use std::sync::Arc;
use std::time::Duration;

pub struct Threads {
    worker: Worker<RunnerOwner>,
    plan: Arc<Plan>,
}

impl Threads {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { worker: spawn_worker(&plan), plan }
    }
}

struct Running<T> {
    pending: Pending<T>,
    /// A thread of its own, which ends with it.
    _worker: Option<Worker<RunnerOwner>>,
}

impl<T> Job<T> for Running<T> {
    fn poll(&mut self) -> Option<Result<T, Failed>> {
        self.pending.wait(Duration::ZERO)
    }
}

impl Executor for Threads {
    fn call<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut RunnerOwner) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Failed> {
        self.worker.call(work)
    }

    fn spawn<T: Send + 'static>(
        &mut self,
        slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>> {
        Box::new(Running { pending: ask(&self.worker, slice), _worker: None })
    }

    fn spawn_aside<T: Send + 'static>(
        &mut self,
        slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>> {
        let worker = spawn_worker(&self.plan);
        Box::new(Running { pending: ask(&worker, slice), _worker: Some(worker) })
    }

    fn lanes(&self) -> usize {
        self.plan.threads().min(crate::app::cores())
    }

    fn replace_owner(&mut self) {
        self.worker = spawn_worker(&self.plan);
    }
}

fn spawn_worker(plan: &Plan) -> Worker<RunnerOwner> {
    Worker::new(&plan.source.shown, plan.timeout(), || RunnerOwner::new(stopwatch))
}

fn ask<T: Send + 'static>(
    worker: &Worker<RunnerOwner>,
    mut slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + Send + 'static,
) -> Pending<T> {
    worker.ask(move |owner| {
        while !watchdog::is_cancelled() {
            if let Some(result) = slice(owner)? {
                return Ok(result);
            }
        }
        // Nobody waits for this.
        Err(Fault::default())
    })
}
