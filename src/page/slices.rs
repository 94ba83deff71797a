//! Runs a session's work on the page's one thread, a little at each poll.

use super::stopwatch;
use crate::script::Fault;
use crate::session::{Executor, Failed, Job, RunnerOwner};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

/// How long a job that runs aside goes on at one poll. A slice of a light scene costs less than the session's own work between polls.
const POLL: Duration = Duration::from_millis(2);

pub struct Slices(Rc<RefCell<RunnerOwner>>);

impl Slices {
    pub fn new() -> Self {
        Self(Rc::new(RefCell::new(RunnerOwner::new(stopwatch))))
    }
}

impl Executor for Slices {
    fn call<T>(&mut self, work: impl FnOnce(&mut RunnerOwner) -> Result<T, Fault>) -> Result<T, Failed> {
        Ok(work(&mut self.0.borrow_mut())?)
    }

    fn spawn<T: 'static>(
        &mut self,
        mut slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + 'static,
    ) -> Box<dyn Job<T>> {
        let owner = self.0.clone();
        Box::new(move || slice(&mut owner.borrow_mut()))
    }

    fn spawn_aside<T: 'static>(
        &mut self,
        mut slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + 'static,
    ) -> Box<dyn Job<T>> {
        let mut owner = RunnerOwner::new(stopwatch);
        Box::new(move || {
            let end = stopwatch() + POLL;
            loop {
                let result = slice(&mut owner)?;
                if result.is_some() || stopwatch() >= end {
                    return Ok(result);
                }
            }
        })
    }

    fn replace_owner(&mut self) {
        *self = Self::new();
    }
}
