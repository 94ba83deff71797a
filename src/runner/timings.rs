//! How long the parts of a tick take, by a stopwatch that the driver gives.

use super::{Phase, Runner, Ticked};
use crate::script::Fault;
use std::time::Duration;

/// Gives the time since any fixed moment.
pub type Stopwatch = fn() -> Duration;

#[derive(Clone, Copy, Default)]
pub struct Timings {
    pub script: Duration,
    pub physics: Duration,
    /// From the world to a frame.
    pub view: Duration,
}

impl Timings {
    /// Runs a tick. A small scene would feel the stopwatch, so a run that needs no timings gives none.
    pub fn of_tick(runner: &mut Runner, stopwatch: Option<Stopwatch>) -> Result<(Ticked, Self), Fault> {
        let read = || stopwatch.map_or(Duration::ZERO, |read| read());
        let (mut timings, mut last) = (Self::default(), read());
        let ticked = runner.tick(&mut |phase| {
            let now = read();
            let spent = if phase == Phase::Script { &mut timings.script } else { &mut timings.physics };
            *spent += now.saturating_sub(std::mem::replace(&mut last, now));
        })?;
        Ok((ticked, timings))
    }
}
