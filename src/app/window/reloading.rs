//! Bringing in a new runner. Its script loads on a new worker while the old scene plays on; only the takeover holds it.

use super::conductor::{Conductor, Status};
use crate::app::console;
use crate::app::worker::{Failed, Pending, Worker};
use crate::files::Files;
use crate::input::Event;
use crate::runner::{History, Loaded, Runner, Start, revisit};
use crate::scene::{Luck, ReloadMode};
use crate::script::{Fault, Premises};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// How many of a replay's last ticks are kept to look back at: half a minute.
const REPLAY_KEPT: u64 = 1800;

/// Why a new runner is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    Reload,
    Restart,
    /// To go on from a past tick.
    Resume,
}

pub struct Job {
    pub purpose: Purpose,
    pub began: Instant,
    /// The clock that a catch-up has reached, and those that it runs from and to.
    pub progress: (Arc<AtomicU64>, u64, u64),
    worker: Worker,
    step: Step,
}

enum Step {
    Load(Arc<Files>, Pending<ReloadMode>),
    TakeOver(Pending<Arrival>),
}

/// What a new runner reports once it is ready.
struct Arrival {
    status: Status,
    start: Option<Start>,
    moment: crate::runner::Moment,
    /// After a replay, the past as it now would have been.
    history: Option<History>,
    changes: Vec<String>,
    quit: Option<u8>,
}

impl Arrival {
    fn of(runner: &Runner, start: Option<Start>, changes: Vec<String>) -> Self {
        let (status, moment) = (Status::of(runner), runner.moment(Vec::new()));
        Self { status, start, moment, history: None, changes, quit: runner.take_quit() }
    }
}

impl Job {
    pub fn holds_scene(&self) -> bool {
        matches!(self.step, Step::TakeOver(_))
    }
}

impl Conductor<'_> {
    fn new_worker(&self) -> Worker {
        Worker::new(&self.plan.source.shown, self.plan.timeout())
    }

    /// Starts to load a version of the files. It takes the place of any job in hand.
    pub(super) fn load(&mut self, files: Arc<Files>, restarts: bool) {
        let (purpose, premises) = match &self.status {
            None => (
                Purpose::Open,
                Premises {
                    files: files.clone(),
                    seed: self.run.seed,
                    luck: Luck::new(self.run.seed),
                    params: self.run.tape.first_params(),
                },
            ),
            Some(status) => {
                let luck = if restarts { Luck::new(self.run.seed) } else { status.premises.luck.clone() };
                (
                    if restarts { Purpose::Restart } else { Purpose::Reload },
                    Premises { files: files.clone(), luck, ..status.premises.clone() },
                )
            }
        };
        if !restarts {
            self.tried = files.clone();
        }
        // With reloading off, a save is looked at only to see whether it turns reloading on.
        let run = if purpose == Purpose::Reload && self.ignores_saves() { self.run.muted() } else { self.run.clone() };
        let worker = self.new_worker();
        let pending = worker.ask(move |desk| {
            let loaded = desk.loaded.insert(Loaded::new(&run, premises)?);
            Ok(run.reload.unwrap_or(loaded.mode()))
        });
        self.job = Some(Job {
            purpose,
            began: Instant::now(),
            progress: Default::default(),
            worker,
            step: Step::Load(files, pending),
        });
    }

    fn ignores_saves(&self) -> bool {
        self.halt.is_none() && self.status.as_ref().is_some_and(|status| status.mode == ReloadMode::Off)
    }

    /// F5. It runs the newest script that has loaded or, if saves aren't followed, the files as they are now.
    pub(super) fn restart(&mut self) {
        let files = match &self.status {
            Some(status) if status.mode != ReloadMode::Off => status.premises.files.clone(),
            _ => Files::new(self.plan.source.clone()),
        };
        self.load(files, true);
    }

    pub(super) fn follow_job(&mut self) {
        let Some(mut job) = self.job.take() else { return };
        let outcome = match &mut job.step {
            Step::Load(files, pending) => match pending.wait(Duration::ZERO) {
                None => None,
                Some(Ok(ReloadMode::Off) | Err(_)) if job.purpose == Purpose::Reload && self.ignores_saves() => return,
                Some(Ok(mode)) => {
                    let files = files.clone();
                    self.take_over(&mut job, files, mode).err().map(Err)
                }
                Some(Err(failed)) => Some(Err(failed)),
            },
            Step::TakeOver(pending) => pending.wait(Duration::ZERO),
        };
        match outcome {
            None => self.job = Some(job),
            Some(Ok(arrival)) => self.welcome(job, arrival),
            Some(Err(Failed { fault, .. })) => self.turn_away(job.purpose, *fault),
        }
        self.hud.is_stale |= self.job.as_ref().is_none_or(|job| job.began.elapsed() > super::hud::SLOW);
    }

    fn turn_away(&mut self, purpose: Purpose, fault: Fault) {
        if let (Some(watcher), None) = (&self.watcher, &self.status) {
            watcher.follow(self.tried.clone());
        }
        match purpose {
            Purpose::Open if fault.is_usage => self.exit = Some(Err(self.plan.blame(fault, 0).into())),
            Purpose::Open => self.stop(fault),
            Purpose::Resume => {
                self.is_paused = true;
                self.refuse(fault);
            }
            Purpose::Reload | Purpose::Restart => self.refuse(fault),
        }
    }

    fn take_over(&mut self, job: &mut Job, files: Arc<Files>, mode: ReloadMode) -> Result<(), Failed> {
        let start = match (&self.status, &self.live) {
            (None, _) => Start::first(&self.run, files),
            (Some(status), _) if job.purpose == Purpose::Restart || mode == ReloadMode::Restart => {
                Start::Fresh { files, params: status.premises.params.clone(), clock: status.clock, input: status.input }
            }
            (Some(_), Some(live)) => live.call(move |desk| desk.runner().next_start(files, mode))?,
            // The live scene went with a stuck worker, so the journal must lead back to it.
            (Some(status), None) => {
                *job = self.go_back(job.purpose, status.clock, files);
                return Ok(());
            }
        };
        job.progress = (Arc::default(), start.clock(), start.present());
        let (run, progress) = (self.run.clone(), job.progress.0.clone());
        job.step = Step::TakeOver(job.worker.ask(move |desk| {
            let (runner, changes) = Runner::start(&run, &start, desk.loaded.take())?;
            let (runner, mut history) = (desk.runner.insert(runner), None);
            if let Start::Replayed { until, .. } = start {
                let history = history.insert(History::default());
                history.add_start(start.clone());
                runner.catch_up(until, &mut |runner, requests| {
                    progress.store(runner.clock(), Relaxed);
                    if runner.clock() + REPLAY_KEPT > until {
                        history.add(Arc::new(runner.moment(requests.plots)));
                    }
                })?;
            }
            Ok(Arrival { history, ..Arrival::of(runner, Some(start), changes) })
        }));
        Ok(())
    }

    /// The job of making a runner that stands at a past tick, under the given files.
    pub(super) fn go_back(&self, purpose: Purpose, clock: u64, files: Arc<Files>) -> Job {
        let start = self.history.start_before(clock).cloned().unwrap_or_else(|| Start::first(&self.run, files.clone()));
        let (worker, run, progress) =
            (self.new_worker(), self.run.clone(), (Arc::<AtomicU64>::default(), start.clock(), clock));
        let reached = progress.0.clone();
        let pending = worker.ask(move |desk| {
            let (runner, takeover) = revisit(&run, &start, clock, &files, &|clock| reached.store(clock, Relaxed))?;
            Ok(Arrival::of(desk.runner.insert(runner), takeover, vec![format!("went on from tick {clock}")]))
        });
        Job { purpose, began: Instant::now(), progress, worker, step: Step::TakeOver(pending) }
    }

    fn welcome(&mut self, job: Job, mut arrival: Arrival) {
        let (clock, files) = (arrival.status.clock, arrival.status.premises.files.clone());
        let checked = self.plan.check_sets(&arrival.status.premises.params, &files).map_err(crate::app::Failure::from);
        let checked = checked.and_then(|()| Ok(self.recorder.protect(&files)?));
        if let (Purpose::Open, Err(failure)) = (job.purpose, checked) {
            return self.exit = Some(Err(failure));
        }
        if job.purpose != Purpose::Reload {
            self.cursor = None;
        }
        if job.purpose == Purpose::Resume {
            // An input file that is being played goes on.
            self.run.tape.cut_after(clock.max(self.plan.input_end().unwrap_or(0)));
            self.recorder.cut_after(clock);
            self.history.cut_after(clock);
        }
        if job.purpose != Purpose::Open && matches!(arrival.start, Some(Start::Fresh { .. })) {
            // So that a recording restarts here too.
            self.run.tape.add(clock + 1, [Event::Restart]);
            self.cursor = None;
        }
        let is_redrawn = arrival.history.as_ref().is_some_and(|history| history.newest().is_some());
        match (arrival.history, arrival.start) {
            (Some(history), _) => self.history = history,
            (None, start) => start.into_iter().for_each(|start| self.history.add_start(start)),
        }
        if !is_redrawn {
            let replaced = self.history.newest().filter(|moment| moment.clock == clock);
            arrival.moment.plots = replaced.map(|moment| moment.plots.clone()).unwrap_or_default();
            self.history.add(Arc::new(arrival.moment));
        }
        self.cursor = self
            .cursor
            .zip(self.history.span())
            .map(|(cursor, (first, _))| cursor.max(first))
            .filter(|cursor| *cursor < clock);

        files.drop_unused();
        self.watcher.iter().for_each(|watcher| watcher.follow(files.clone()));
        self.refusal.take_if(|_| Arc::ptr_eq(&files, &self.tried) || arrival.status.mode == ReloadMode::Off);
        let was_broken = self.halt.take().is_some();
        (self.live, self.status) = (Some(job.worker), Some(arrival.status));
        self.stage.easel.abandon();
        self.future.redraw();
        self.quit_if_done(arrival.quit);
        match job.purpose {
            Purpose::Open if !was_broken => {}
            Purpose::Open | Purpose::Reload => {
                self.hud.tell(console::reloaded(&self.plan.source.shown, &arrival.changes))
            }
            Purpose::Restart | Purpose::Resume => self.is_paused = false,
        }
    }
}
