//! How long the parts of a tick take, by a stopwatch that the driver gives.

use super::{Phase, Runner, Ticked};
use crate::script::Fault;
use serde_json::{Value as Json, json};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// Gives the time since any fixed moment.
pub type Stopwatch = fn() -> Duration;

/// The real one, for drivers to give. It counts from when it was first read.
pub fn stopwatch() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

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

/// The sums over a run's ticks.
#[derive(Clone, Copy, Default)]
pub struct Stats {
    pub ticks: u64,
    spent: Timings,
}

impl Stats {
    pub fn add(&mut self, timings: Timings) {
        self.ticks += 1;
        self.spent.script += timings.script;
        self.spent.physics += timings.physics;
        self.spent.view += timings.view;
    }

    /// To four places.
    pub fn mean_ms(spent: Duration, count: u64) -> f64 {
        (spent.as_secs_f64() * 1e7 / count.max(1) as f64).round() / 1e4
    }

    /// Takes how many frames were painted, and how long that took.
    pub fn to_json(self, (frames, painting): (u64, Duration)) -> Json {
        let render = self.spent.view.div_f64(self.ticks.max(1) as f64) + painting.div_f64(frames.max(1) as f64);
        json!({
            "ticks": self.ticks,
            "physics_ms": Self::mean_ms(self.spent.physics, self.ticks),
            "script_ms": Self::mean_ms(self.spent.script, self.ticks),
            "render_ms": Self::mean_ms(render, 1),
            "frames": frames,
        })
    }
}
