//! Drives a session on the desktop: it passes on the messages and the time, and carries out the effects.

use super::Stage;
use super::captures::Captures;
use super::swap_chain::Wishes;
use super::threads::Threads;
use super::watcher::Watcher;
use crate::app::plan::Plan;
use crate::app::recorder::{Ending, Recorder};
use crate::app::rewrite::rewrite;
use crate::app::store::Store;
use crate::app::{Failure, console, stopwatch};
use crate::files::Files;
use crate::runner::{Run, describe_reload};
use crate::scene::ReloadMode;
use crate::session::{Editing, Effect, Message, Purpose, SLOW, Session, Setup, Showing};
use crate::sound::{Cue, Speaker};
use std::sync::Arc;
use std::time::Duration;

/// How many frames the time of painting is the mean of.
const PAINTED_FRAMES: u64 = 20;

pub enum Exit {
    Quit(u8),
    ToMenu,
}

struct Driver<'a> {
    stage: &'a mut Stage,
    plan: Arc<Plan>,
    run: Run,
    session: Session<Threads>,
    speaker: Arc<Speaker>,
    recorder: Recorder,
    captures: Captures,
    store: Store,
    watcher: Option<Watcher>,
    /// The swap chain's count when the session was last told of it.
    painted: (u64, Duration),
}

pub fn play(plan: Plan, stage: &mut Stage) -> Result<Exit, Failure> {
    let (files, plan, speaker) = (Files::new(plan.source.clone()), Arc::new(plan), Arc::new(Speaker::default()));
    let (run, recorder) = (plan.run(console::sink(true, Some(speaker.clone()))), Recorder::new(&plan, &files)?);
    let is_watched = plan.source.has_disk && plan.options.reload != Some(ReloadMode::Off);
    let watcher = is_watched.then(|| Watcher::new(files.clone(), stage.post.clone()));
    let (input_end, editing) = (plan.input_end(), if is_watched { Editing::OnDisk } else { Editing::Never });
    let setup =
        Setup { run: run.clone(), files, input_end, last_tick: plan.options.ticks, input_yields: false, editing };
    let mut session = Session::new(setup, Threads::new(plan.clone()), stopwatch());
    stage.size.into_iter().for_each(|size| session.handle(Message::Sized(size), stopwatch()));
    let (captures, painted) = (Captures::new(plan.clone(), stage.post.clone()), stage.swap_chain.painted());
    let store = Store::new(plan.store.clone());
    let mut driver = Driver { stage, plan, run, session, speaker, recorder, captures, store, watcher, painted };
    let exit = loop {
        if let Some(exit) = driver.turn()? {
            break exit;
        }
    };
    driver.finish().map(|()| exit)
}

impl Driver<'_> {
    fn turn(&mut self) -> Result<Option<Exit>, Failure> {
        let first = self.stage.inbox.recv_timeout(self.session.patience(stopwatch())).ok();
        for message in first.into_iter().chain(self.stage.inbox.try_iter()).collect::<Vec<_>>() {
            if let Message::Sized(size) = message {
                self.stage.size = Some(size);
            }
            self.session.handle(message, stopwatch());
        }
        let mut exit = None;
        for effect in self.session.advance(stopwatch()) {
            exit = exit.or(self.carry_out(effect)?);
        }
        Ok(exit.or(console::is_stopping().then_some(Exit::Quit(0))))
    }

    fn carry_out(&mut self, effect: Effect) -> Result<Option<Exit>, Failure> {
        match effect {
            Effect::Show(showing) => self.show(showing),
            Effect::Ticked { moment, speed, timings } => {
                let is_well =
                    self.recorder.add(moment.clock, &moment.plots, Some(moment.frame.clone()), speed, timings);
                return Ok((!is_well).then_some(Exit::Quit(1)));
            }
            Effect::WentBack(clock) => self.recorder.cut_after(clock),
            Effect::Arrived { files, params, purpose, .. } => {
                if purpose == Purpose::Open {
                    self.plan.check_sets(&params, &files)?;
                    self.recorder.protect(&files)?;
                }
                self.watcher.iter().for_each(|watcher| watcher.follow(files.clone()));
                self.stage.swap_chain.abandon();
            }
            Effect::Reloaded { changes, .. } => console::say(&describe_reload(&self.plan.source.shown, &changes)),
            Effect::Notices(_) => {}
            Effect::Failed(fault) => {
                let clock = self.session.summary().map(|summary| summary.moment.clock);
                let (ends_run, fault) = (fault.is_usage && clock.is_none(), self.plan.blame(fault, clock.unwrap_or(0)));
                if ends_run {
                    return Err(fault.into());
                } else if !console::is_stopping() {
                    console::say(&fault.to_string());
                }
            }
            Effect::Rewrite(edit) => self.session.handle(Message::Written(rewrite(&edit)), stopwatch()),
            Effect::Store(saved) => self.store.keep(saved),
            Effect::Sound(cue) => self.speaker.play(cue),
            Effect::Screenshot(frame) => self.captures.take_screenshot(frame),
            Effect::ToggleGif => self.captures.toggle_gif(),
            Effect::ToMenu => return Ok(Some(Exit::ToMenu)),
            Effect::Quit(code) => return Ok(Some(Exit::Quit(code))),
        }
        Ok(None)
    }

    fn show(&mut self, Showing { mut show, title, scene_size, is_playing, is_fullscreen, is_halted }: Showing) {
        let wishes = Wishes { is_fullscreen, ..Wishes::new(&title, scene_size, !is_playing) };
        show.size = self.stage.size.unwrap_or(wishes.size);
        self.captures.add_to_gif(&mut show);
        // A frame that has stopped the scene by being slow is shown only as far as it gets.
        let (swap_chain, timeout) = (&self.stage.swap_chain, if is_halted { SLOW } else { self.plan.timeout() });
        swap_chain.show(Arc::new(show), wishes, timeout);
        self.speaker.set_paused(!is_playing);
        if self.plan.threads() == 1 {
            swap_chain.wait_until_idle(timeout);
        }
        let (count, time) = swap_chain.painted();
        if count >= self.painted.0 + PAINTED_FRAMES {
            let mean = (time - self.painted.1).as_secs_f64() * 1e3 / (count - self.painted.0) as f64;
            self.session.handle(Message::Painted(mean), stopwatch());
            self.painted = (count, time);
        }
    }

    fn finish(mut self) -> Result<(), Failure> {
        self.speaker.play(Cue::Stop(None));
        self.captures.finish();
        let Some(summary) = self.session.summary().filter(|it| self.stage.size.is_some() || !it.is_halted) else {
            return Ok(());
        };
        self.plan.warn_of_unused_sets(&summary.params, summary.moment.clock);
        let ending = Ending {
            clock: summary.recording_end(),
            frame: Some(summary.moment.frame.clone()),
            dump: self.plan.options.dump.as_ref().and_then(|_| self.session.dump()),
            painted: Some(self.stage.swap_chain.painted()),
        };
        Ok(self.recorder.finish(&self.run, &summary.files, ending)?)
    }
}
