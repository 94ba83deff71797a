//! Copies of a runner between ticks, from which any moment of the history is soon reached.

use super::history::MOST_BYTES;
use super::{Runner, Stopwatch};
use crate::script::{Fault, ScriptImage};
use std::collections::VecDeque;
use std::time::Duration;

/// A checkpoint is taken after this much work, so running on from one to any tick takes no longer.
const INTERVAL: Duration = Duration::from_millis(150);
/// Or after this many times what the last one took, if that is more.
const WORK_FOR_EACH_COST: u32 = 25;

pub struct Checkpoint {
    runner: Runner,
    image: ScriptImage,
}

impl Checkpoint {
    /// It shares what it can with an `earlier` one.
    pub fn of(runner: &Runner, earlier: Option<&Self>) -> Self {
        Self { runner: runner.twin(), image: ScriptImage::of(&runner.script, earlier.map(|earlier| &earlier.image)) }
    }

    pub fn clock(&self) -> u64 {
        self.runner.clock
    }

    /// Its script is put back in place, so any other runner that came from the same load must be dropped.
    pub fn restore(&self) -> Result<Runner, Fault> {
        self.image.restore()?;
        let mut runner = self.runner.twin();
        runner.set_run(self.runner.run.clone());
        Ok(runner)
    }
}

/// The clock of each checkpoint, and the memory that dropping it would free.
pub type Sizes = Vec<(u64, usize)>;

/// Those of the history, in order of clock.
#[derive(Default)]
pub struct Checkpoints {
    list: VecDeque<(Checkpoint, usize)>,
    /// The time that ticks have taken since the last one, and the time that it took.
    work: Duration,
    cost: Duration,
}

impl Checkpoints {
    /// Counts a tick's work, and takes a checkpoint if one is due. Says whether it was.
    pub fn note_work(&mut self, runner: &Runner, work: Duration, stopwatch: Stopwatch) -> bool {
        self.work += work;
        let is_due = self.work >= INTERVAL.max(WORK_FOR_EACH_COST * self.cost);
        if is_due {
            self.take(runner, stopwatch);
        }
        is_due
    }

    /// It replaces those at its clock and after. A scene of which history has no room for two copies gets none.
    pub fn take(&mut self, runner: &Runner, stopwatch: Stopwatch) {
        let began = stopwatch();
        while self.list.pop_back_if(|(last, _)| last.clock() >= runner.clock).is_some() {}
        if runner.lua_bytes() + runner.scene().bytes() < MOST_BYTES / 2 {
            let new = Checkpoint::of(runner, self.newest());
            if let Some((last, bytes)) = self.list.back_mut() {
                *bytes = last.image.bytes_apart_from(Some(&new.image));
            }
            let bytes = new.image.bytes_apart_from(None);
            self.list.push_back((new, bytes));
        }
        (self.work, self.cost) = (Duration::ZERO, stopwatch().saturating_sub(began));
    }

    pub fn newest(&self) -> Option<&Checkpoint> {
        self.list.back().map(|(checkpoint, _)| checkpoint)
    }

    /// The last one that is no later than `clock`.
    pub fn before(&self, clock: u64) -> Option<&Checkpoint> {
        self.list.iter().rev().map(|(checkpoint, _)| checkpoint).find(|checkpoint| checkpoint.clock() <= clock)
    }

    /// Drops those that lead only to ticks before `clock`.
    pub fn forget_before(&mut self, clock: u64) {
        while self.list.get(1).is_some_and(|(second, _)| second.clock() <= clock) {
            self.list.pop_front();
        }
    }

    pub fn sizes(&self) -> Sizes {
        self.list.iter().map(|(checkpoint, bytes)| (checkpoint.clock(), *bytes)).collect()
    }
}
