//! Keeps a scene's time in a window: 60 ticks a second, whatever the frame rate.
//!
//! Its other duties each have a file: `controls`, `reloading`, `time_travel` and `hud`.

use super::controls::Controls;
use super::hud::Hud;
use super::reloading::Job;
use super::time_travel::Future;
use super::watcher::Watcher;
use super::{Message, Stage};
use crate::app::darkroom::TOO_SLOW;
use crate::app::plan::Plan;
use crate::app::recorder::{Ending, Recorder, Timings};
use crate::app::worker::{Failed, Worker};
use crate::app::{Failure, console};
use crate::files::Files;
use crate::input::Input;
use crate::runner::{History, Run, Runner};
use crate::scene::ReloadMode;
use crate::script::{Fault, Premises};
use crate::sound::{Cue, Speaker};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The most that is caught up after a delay. The rest of the lost time is let go.
const MOST_DEBT: Duration = Duration::from_millis(100);
/// How often background work is looked at.
const BUSY_WAIT: Duration = Duration::from_millis(1);
const IDLE_WAIT: Duration = Duration::from_millis(100);

pub enum Exit {
    Quit(u8),
    ToMenu,
}

/// What the conductor knows of a runner without asking it.
pub struct Status {
    pub premises: Premises,
    pub clock: u64,
    pub input: Input,
    pub title: String,
    pub speed: f64,
    pub mode: ReloadMode,
}

impl Status {
    pub fn of(runner: &Runner) -> Self {
        let (title, speed) = (runner.scene().title(), runner.scene().speed());
        Self {
            premises: runner.premises(),
            clock: runner.clock(),
            input: runner.input(),
            title,
            speed,
            mode: runner.mode(),
        }
    }
}

pub struct Conductor<'a> {
    pub(super) stage: &'a mut Stage,
    pub(super) plan: Arc<Plan>,
    pub(super) run: Run,
    pub(super) speaker: Arc<Speaker>,
    pub(super) recorder: Recorder,
    pub(super) watcher: Option<Watcher>,
    /// The files last tried, whether or not they loaded.
    pub(super) tried: Arc<Files>,
    /// It has the runner of the newest tick. There is none until a script has loaded, or after one got stuck.
    pub(super) live: Option<Worker>,
    pub(super) status: Option<Status>,
    pub(super) history: History,
    /// The error that has stopped the scene.
    pub(super) halt: Option<Fault>,
    /// The error of a save that didn't take.
    pub(super) refusal: Option<Fault>,
    pub(super) is_paused: bool,
    /// The clock of the past tick that is shown, if one is.
    pub(super) cursor: Option<u64>,
    pub(super) job: Option<Job>,
    pub(super) future: Future,
    pub(super) controls: Controls,
    pub(super) hud: Hud,
    pub(super) exit: Option<Result<Exit, Failure>>,
    next_tick: Instant,
}

impl<'a> Conductor<'a> {
    pub fn new(plan: Plan, stage: &'a mut Stage) -> Result<Self, Failure> {
        let (files, plan, speaker) = (Files::new(plan.source.clone()), Arc::new(plan), Arc::new(Speaker::default()));
        let is_watched = plan.source.has_disk && plan.options.reload != Some(ReloadMode::Off);
        Ok(Self {
            run: plan.run(console::sink(true, Some(speaker.clone()))),
            recorder: Recorder::new(&plan, &files)?,
            watcher: is_watched.then(|| Watcher::new(files.clone(), stage.post.clone())),
            stage,
            plan,
            speaker,
            tried: files,
            live: None,
            status: None,
            history: History::default(),
            halt: None,
            refusal: None,
            is_paused: false,
            cursor: None,
            job: None,
            future: Future::default(),
            controls: Controls::default(),
            hud: Hud::default(),
            exit: None,
            next_tick: Instant::now(),
        })
    }

    pub fn run(mut self) -> Result<Exit, Failure> {
        self.load(self.tried.clone(), false);
        let exit = loop {
            let first = self.stage.inbox.recv_timeout(self.patience()).ok();
            let messages: Vec<_> = first.into_iter().chain(self.stage.inbox.try_iter()).collect();
            messages.into_iter().for_each(|message| self.take(message));
            self.follow_job();
            self.scrub();
            self.follow_future();
            self.keep_time();
            self.present();
            if let Some(exit) = self.exit.take().or(console::is_stopping().then_some(Ok(Exit::Quit(0)))) {
                break exit?;
            }
        };
        self.finish().map(|()| exit)
    }

    fn take(&mut self, message: Message) {
        match message {
            Message::Sized(size) => (self.stage.size, self.hud.is_stale) = (Some(size), true),
            Message::Closed => self.exit = Some(Ok(Exit::Quit(u8::from(self.halt.is_some())))),
            Message::Saved(files) if Arc::ptr_eq(&files.source, &self.plan.source) => self.load(files, false),
            Message::Saved(_) => {}
            Message::TooSlow if self.halt.is_none() => self.stop(Fault::in_file(&self.plan.source.shown, TOO_SLOW)),
            Message::TooSlow => {}
            Message::Note(note) => self.hud.tell(note),
            Message::Pointer(pointer) => self.pointer_moved(pointer),
            Message::Button(button, is_down) => self.button(button, is_down),
            Message::Key(key, is_down) => self.key(key, is_down),
            Message::Wheel(notches) => self.wheel(notches),
        }
    }

    /// Whether ticks are due to run, at least once the job in hand is done.
    pub(super) fn is_playing(&self) -> bool {
        !self.is_paused && self.halt.is_none() && self.live.is_some()
    }

    /// The time between ticks, while they run.
    fn period(&self) -> Option<Duration> {
        let is_free =
            self.is_playing() && self.stage.size.is_some() && !self.job.as_ref().is_some_and(Job::holds_scene);
        let speed = self.status.as_ref().map(|status| status.speed).filter(|speed| is_free && *speed > 1e-6)?;
        Some(Duration::from_secs_f64(1.0 / 60.0 / speed))
    }

    fn patience(&self) -> Duration {
        let is_busy = self.job.is_some() || self.future.is_busy() || self.controls.is_scrubbing() || self.hud.is_stale;
        let until_tick = self.period().map_or(IDLE_WAIT, |_| self.next_tick.saturating_duration_since(Instant::now()));
        until_tick.min(if is_busy { BUSY_WAIT } else { IDLE_WAIT })
    }

    fn keep_time(&mut self) {
        let now = Instant::now();
        match self.period() {
            Some(period) if now >= self.next_tick => {
                self.next_tick = (self.next_tick + period).max(now.checked_sub(MOST_DEBT).unwrap_or(now));
                self.tick();
            }
            Some(period) => self.next_tick = self.next_tick.min(now + period),
            // A reload takes less than a tick, and shouldn't make the next one come early or late.
            None => self.next_tick = self.next_tick.max(now),
        }
    }

    pub(super) fn tick(&mut self) {
        self.commit_input();
        let Some(live) = self.live.as_ref().filter(|_| self.exit.is_none()) else { return };
        let result = live.call(|desk| {
            let runner = desk.runner();
            let (mut ticked, mut timings) = match Timings::of_tick(runner, true) {
                Ok(ticked) => ticked,
                Err(fault) => return Ok((Status::of(runner), Err(fault))),
            };
            let (start, moment) = (Instant::now(), runner.moment(std::mem::take(&mut ticked.requests.plots)));
            timings.view = start.elapsed();
            Ok((Status::of(runner), Ok((ticked, timings, Arc::new(moment)))))
        });
        let (status, outcome) = match result {
            Ok(answer) => answer,
            Err(failed) => return self.fail(failed),
        };
        let (clock, speed) = (status.clock, status.speed);
        self.status = Some(status);
        let (ticked, timings, moment) = match outcome {
            Ok(outcome) => outcome,
            Err(fault) => return self.stop(fault),
        };
        if let Some(refusal) = ticked.refusal {
            self.refuse(refusal);
        } else if let Some(changes) = ticked.reloaded {
            console::reloaded(&self.plan.source.shown, &changes);
            // A broken save is still broken, though the running script has reloaded.
            self.refusal.take_if(|_| {
                self.status.as_ref().is_some_and(|status| Arc::ptr_eq(&status.premises.files, &self.tried))
            });
        }
        let is_well = self.recorder.add(clock, &moment.plots, Some(moment.frame.clone()), speed, timings);
        self.history.add(moment);
        self.hud.note_tick(timings);
        self.future.forget();
        self.quit_if_done(if is_well { ticked.requests.quit } else { Some(1) });
    }

    pub(super) fn quit_if_done(&mut self, asked: Option<u8>) {
        let is_due = self.plan.options.ticks.zip(self.status.as_ref()).is_some_and(|(end, status)| status.clock >= end);
        if let Some(code) = asked.or(is_due.then_some(0)) {
            self.exit = Some(Ok(Exit::Quit(code)));
        }
    }

    /// The live worker has failed.
    pub(super) fn fail(&mut self, failed: Failed) {
        self.live.take_if(|_| failed.is_lost);
        self.stop(*failed.fault);
    }

    pub(super) fn stop(&mut self, fault: Fault) {
        (self.halt, self.refusal) = (Some(self.report(fault)), None);
    }

    pub(super) fn refuse(&mut self, fault: Fault) {
        self.refusal = Some(self.report(fault));
    }

    fn report(&mut self, fault: Fault) -> Fault {
        let fault = self.plan.blame(fault, self.status.as_ref().map_or(0, |status| status.clock));
        if !console::is_stopping() {
            console::say(&fault.to_string());
        }
        self.hud.is_stale = true;
        fault
    }

    fn finish(mut self) -> Result<(), Failure> {
        self.speaker.play(Cue::Stop(None));
        self.stop_gif();
        self.hud.finish_saving();
        let Some(status) = self.status.as_ref().filter(|_| self.stage.size.is_some() || self.halt.is_none()) else {
            return Ok(());
        };
        self.plan.warn_of_unused_sets(&status.premises.params, status.clock);
        let live = self.live.as_ref().filter(|_| self.plan.options.dump.is_some());
        let newest = self.history.newest();
        let ending = Ending {
            // The tick that failed is part of the recording, so that playing it shows the error again.
            clock: newest.map_or(0, |moment| moment.clock) + u64::from(self.halt.is_some()),
            frame: newest.map(|moment| moment.frame.clone()),
            dump: live.and_then(|live| live.call(|desk| Ok(desk.runner().scene().dump())).ok()),
            painted: Some(self.stage.easel.painted()),
        };
        Ok(self.recorder.finish(&self.run, &status.premises.files, ending)?)
    }
}
