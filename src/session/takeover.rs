//! The job that brings in a new present: the first script, a save, a restart, a replay, or a past tick to go on from.

use super::journey::{Journey, Progress};
use super::owner::RunnerOwner;
use super::status::Status;
use crate::files::Files;
use crate::runner::{Checkpoints, History, Loaded, Moment, Run, Runner, Start, Timings};
use crate::script::{Fault, LoadInputs};
use std::sync::Arc;

/// How many of a replay's last ticks are kept to look back at: half a minute.
const REPLAY_KEPT: u64 = 1800;

pub enum Stage {
    /// To the tick at which these files are to run. They take over there if they are new to it.
    Travel(Journey, Arc<Files>),
    Start(Start),
    Replay(Start, History),
}

pub struct Takeover {
    pub run: Run,
    pub stage: Stage,
    /// The new script, if it was loaded ahead.
    pub loaded: Option<Loaded>,
    pub progress: Progress,
    /// What the merge said.
    pub changes: Vec<String>,
}

/// What the new runner reports once it is ready.
pub struct Arrival {
    pub status: Status,
    /// How its script took over, unless that is the one which ran then.
    pub start: Option<Start>,
    pub moment: Moment,
    /// After a replay, the past as it now would have been.
    pub history: Option<History>,
    pub changes: Vec<String>,
    pub quit: Option<u8>,
}

impl Takeover {
    pub fn slice(&mut self, owner: &mut RunnerOwner) -> Result<Option<Arrival>, Fault> {
        match &mut self.stage {
            Stage::Travel(journey, files) => {
                if !journey.advance(owner, &self.progress)? {
                    return Ok(None);
                }
                let runner = owner.runner()?;
                if Arc::ptr_eq(runner.files(), files) {
                    // Whatever it asked for or had to say on the way is past.
                    _ = (runner.take_quit(), runner.take_notices());
                    return Ok(Some(self.arrival(runner, None, None)));
                }
                let load_inputs = LoadInputs { files: files.clone(), ..runner.load_inputs() };
                let loaded = self.loaded.take().map_or_else(|| Loaded::new(&self.run, load_inputs), Ok)?;
                let mode = self.run.reload.unwrap_or(loaded.mode());
                (self.stage, self.loaded) = (Stage::Start(runner.next_start(files.clone(), mode)?), Some(loaded));
                Ok(None)
            }
            Stage::Start(start) => {
                let start = start.clone();
                owner.leave();
                let (runner, changes) = Runner::start(&self.run, &start, self.loaded.take())?;
                self.changes.extend(changes);
                let runner = owner.bring_in(runner);
                let Start::Replayed { from, until, .. } = start else {
                    return Ok(Some(self.arrival(runner, Some(start), None)));
                };
                runner.set_run(self.run.muted());
                let mut history = History::default();
                history.add_start(start.clone());
                if until < from + REPLAY_KEPT {
                    history.add(Arc::new(runner.moment(Vec::new())));
                }
                self.progress.expect(until - from);
                self.stage = Stage::Replay(start, history);
                Ok(None)
            }
            Stage::Replay(start, history) => {
                if owner.runner()?.clock() < start.present() {
                    self.progress.count_tick();
                    return replay_tick(owner, history, start.present()).map(|()| None);
                }
                let (start, history) = (start.clone(), std::mem::take(history));
                owner.replayed.get_or_insert_default();
                Ok(Some(self.arrival(owner.runner()?, Some(start), Some(history))))
            }
        }
    }

    fn arrival(&mut self, runner: &Runner, start: Option<Start>, history: Option<History>) -> Arrival {
        let (status, moment, changes) =
            (Status::of(runner), runner.moment(Vec::new()), std::mem::take(&mut self.changes));
        Arrival { status, start, moment, history, changes, quit: runner.take_quit() }
    }
}

fn replay_tick(owner: &mut RunnerOwner, history: &mut History, until: u64) -> Result<(), Fault> {
    let (stopwatch, kept) = (owner.stopwatch, owner.replayed.take());
    let runner = owner.runner()?;
    let (ticked, timings) = Timings::of_tick(runner, Some(stopwatch))?;
    if runner.clock() + REPLAY_KEPT <= until {
        return Ok(());
    }
    let mut checkpoints = kept.unwrap_or_else(|| {
        let mut first = Checkpoints::default();
        first.take(runner, stopwatch);
        first
    });
    if checkpoints.note_work(runner, timings.script + timings.physics, stopwatch) {
        history.set_checkpoints(checkpoints.sizes());
    }
    history.add(Arc::new(runner.moment(ticked.requests.plots)));
    checkpoints.forget_before(history.oldest());
    owner.replayed = Some(checkpoints);
    Ok(())
}
