//! Where a session's work runs. The desktop gives it threads; a driver that has none runs a slice at each poll.

use super::RunnerOwner;
use crate::script::Fault;

pub struct Failed {
    pub fault: Box<Fault>,
    /// Whether the work is stuck, so that the runner is beyond reach.
    pub is_lost: bool,
}

impl From<Fault> for Failed {
    fn from(fault: Fault) -> Self {
        Self { fault: fault.into(), is_lost: false }
    }
}

/// Work in hand. Dropping it cancels it.
pub trait Job<T> {
    /// It never waits for long. It gives the result once.
    fn poll(&mut self) -> Option<Result<T, Failed>>;
}

/// A job that does a slice of its work at each poll.
impl<T, F: FnMut() -> Result<Option<T>, Fault>> Job<T> for F {
    fn poll(&mut self) -> Option<Result<T, Failed>> {
        self().map_err(Failed::from).transpose()
    }
}

/// It holds the session's `RunnerOwner`. The session has one job on that at a time, and drops it before it asks for anything else.
pub trait Executor {
    /// Does something short, and waits for it.
    fn call<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut RunnerOwner) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Failed>;

    /// Calls `slice` until it gives a result. Each call does about a tick's work.
    fn spawn<T: Send + 'static>(
        &mut self,
        slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>>;

    /// The same on an empty `RunnerOwner` of its own, so that it may run beside other work.
    fn spawn_aside<T: Send + 'static>(
        &mut self,
        slice: impl FnMut(&mut RunnerOwner) -> Result<Option<T>, Fault> + Send + 'static,
    ) -> Box<dyn Job<T>>;

    /// How many such jobs can run at once.
    fn lanes(&self) -> usize {
        1
    }

    /// Abandons a `RunnerOwner` that is lost, and starts an empty one.
    fn replace_owner(&mut self);
}
