//! Taking the runner along a route, a tick at a time.

use super::owner::{Route, RunnerOwner};
use crate::script::Fault;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// How many ticks a job has run, of how many. The job writes it, and the session reads it.
#[derive(Clone, Default)]
pub struct Progress(Arc<[AtomicU64; 2]>);

impl Progress {
    pub fn expect(&self, ticks: u64) {
        self.0[1].fetch_add(ticks, Relaxed);
    }

    pub fn count_tick(&self) {
        self.0[0].fetch_add(1, Relaxed);
    }

    /// `None` if it has no ticks to run.
    pub fn share(&self) -> Option<f64> {
        let [done, all] = [0, 1].map(|index| self.0[index].load(Relaxed));
        (all > 0).then(|| done as f64 / all as f64)
    }
}

pub struct Journey {
    pub route: Route,
    /// How many ticks it has to run, once it has set out.
    pub length: Option<u64>,
}

impl Journey {
    pub fn new(route: Route) -> Self {
        Self { route, length: None }
    }

    /// Does a slice of the work. Says whether the runner is at the end of the route.
    pub fn advance(&mut self, owner: &mut RunnerOwner, progress: &Progress) -> Result<bool, Fault> {
        if self.length.is_none() {
            let length = self.route.clock.saturating_sub(owner.set_out(&self.route)?.clock());
            self.length = Some(length);
            progress.expect(length);
        }
        let runner = owner.runner()?;
        if runner.clock() < self.route.clock {
            runner.tick(&mut |_| {})?;
            progress.count_tick();
        }
        Ok(runner.clock() >= self.route.clock)
    }
}
