//! Runs a session's work on the page's one thread, a little at each poll.

use super::stopwatch;
use crate::script::Fault;
use crate::session::{Desk, Executor, Failed, Job};
use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

/// How long a job that runs aside goes on at one poll. A slice of a light scene costs less than the session's own work between polls.
const POLL: Duration = Duration::from_millis(2);

pub struct Slices(Rc<RefCell<Desk>>);

impl Slices {
    pub fn new() -> Self {
        Self(Rc::new(RefCell::new(Desk::new(stopwatch))))
    }
}

impl Executor for Slices {
    fn call<T>(&mut self, work: impl FnOnce(&mut Desk) -> Result<T, Fault>) -> Result<T, Failed> {
        Ok(work(&mut self.0.borrow_mut())?)
    }

    fn spawn<T: 'static>(
        &mut self,
        mut slice: impl FnMut(&mut Desk) -> Result<Option<T>, Fault> + 'static,
    ) -> Box<dyn Job<T>> {
        let desk = self.0.clone();
        Box::new(move || slice(&mut desk.borrow_mut()))
    }

    fn spawn_aside<T: 'static>(
        &mut self,
        mut slice: impl FnMut(&mut Desk) -> Result<Option<T>, Fault> + 'static,
    ) -> Box<dyn Job<T>> {
        let mut desk = Desk::new(stopwatch);
        Box::new(move || {
            let end = stopwatch() + POLL;
            loop {
                let result = slice(&mut desk)?;
                if result.is_some() || stopwatch() >= end {
                    return Ok(result);
                }
            }
        })
    }

    fn replace_desk(&mut self) {
        *self = Self::new();
    }
}
