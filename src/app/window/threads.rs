//! Runs a session's work on threads: one that has the desk, and a new one for each job beside that.

use crate::app::plan::Plan;
use crate::app::stopwatch;
use crate::app::worker::{Pending, Worker};
use crate::script::{Fault, watchdog};
use crate::session::{Desk, Executor, Failed, Job};
use std::sync::Arc;
use std::time::Duration;

pub struct Threads {
    worker: Worker<Desk>,
    plan: Arc<Plan>,
}

impl Threads {
    pub fn new(plan: Arc<Plan>) -> Self {
        Self { worker: hire(&plan), plan }
    }
}

struct Running<T> {
    pending: Pending<T>,
    /// A thread of its own, which ends with it.
    _worker: Option<Worker<Desk>>,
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
        slice: impl FnMut(&mut Desk) -> Result<Option<T>, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>> {
        Box::new(Running { pending: ask(&self.worker, slice), _worker: None })
    }

    fn spawn_aside<T: Send + 'static>(
        &mut self,
        slice: impl FnMut(&mut Desk) -> Result<Option<T>, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>> {
        let worker = hire(&self.plan);
        Box::new(Running { pending: ask(&worker, slice), _worker: Some(worker) })
    }

    fn lanes(&self) -> usize {
        self.plan.threads().min(crate::app::cores())
    }

    fn replace_desk(&mut self) {
        self.worker = hire(&self.plan);
    }
}

fn hire(plan: &Plan) -> Worker<Desk> {
    Worker::new(&plan.source.shown, plan.timeout(), || Desk::new(stopwatch))
}

fn ask<T: Send + 'static>(
    worker: &Worker<Desk>,
    mut slice: impl FnMut(&mut Desk) -> Result<Option<T>, Fault> + Send + 'static,
) -> Pending<T> {
    worker.ask(move |desk| {
        while !watchdog::is_cancelled() {
            if let Some(result) = slice(desk)? {
                return Ok(result);
            }
        }
        // Nobody waits for this.
        Err(Fault::default())
    })
}
