//! The scene's life in a session. Every change of `Mode` and of `Playhead` is made here.

use super::executor::{Executor, Failed};
use super::future::{Draft, Future, Request};
use super::journey::{Journey, Progress};
use super::loading::Loading;
use super::mode::{CatchUp, Mode, Playhead, Purpose};
use super::owner::{Route, RunnerOwner};
use super::state::PlayerState;
use super::status::Status;
use super::takeover::{Arrival, Stage, Takeover};
use super::{Effect, Setup};
use crate::files::Files;
use crate::input::Event;
use crate::runner::{History, Loaded, Runner, Start};
use crate::scene::ReloadMode;
use crate::script::Fault;
use crate::sound::Cue;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub struct Player<E> {
    state: PlayerState,
    executor: E,
    /// Those that the session has not yet taken.
    pub effects: Vec<Effect>,
}

impl<E: Executor> Player<E> {
    pub fn new(setup: Setup, executor: E, now: Duration) -> Self {
        let tried = setup.files.clone();
        let state = PlayerState {
            setup,
            mode: Mode::Opening,
            playhead: Playhead::Playing,
            status: None,
            history: History::default(),
            loading: None,
            tried: tried.clone(),
            refusal: None,
            sets: BTreeMap::new(),
            future: Future::default(),
        };
        let mut player = Self { state, executor, effects: Vec::new() };
        player.load(Purpose::Save, tried, now);
        player
    }

    pub fn state(&self) -> &PlayerState {
        &self.state
    }

    pub fn executor(&mut self) -> &mut E {
        &mut self.executor
    }

    fn call<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut RunnerOwner) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Failed> {
        self.state.future.interrupt();
        self.executor.call(work).inspect_err(|failed| {
            if failed.is_lost {
                self.executor.replace_owner();
            }
        })
    }

    /// Reads something of the newest tick. It gives nothing during a catch-up, or if the scene has been lost.
    pub fn inspect<T: Send + 'static>(&mut self, read: fn(&Runner) -> T) -> Option<T> {
        self.state.mode.catch_up().is_none().then(|| self.call(move |owner| Ok(read(owner.present()?))).ok())?
    }

    // Loading ---------------------------------------------------------------------------------------------------------

    /// Starts to load a version of the files. It takes the place of any that is loading, and of a slow replay.
    pub fn load(&mut self, purpose: Purpose, files: Arc<Files>, now: Duration) {
        let this = &mut self.state;
        if this
            .mode
            .catch_up()
            .is_some_and(|it| purpose != Purpose::Save || !matches!(it.purpose, Purpose::Resume | Purpose::Restart))
        {
            this.mode.end_catch_up();
        }
        if purpose.is_save() {
            this.tried = files.clone();
        }
        // With reloading off, a save is looked at only to see whether it turns reloading on.
        let run = if purpose == Purpose::Save && this.ignores_saves() {
            this.setup.run.muted()
        } else {
            this.setup.run.clone()
        };
        this.loading = Some(Loading::begin(&mut self.executor, run, this.status.as_ref(), (purpose, files), now));
    }

    /// Restarts or replays the newest script that loads or, if saves aren't followed, the files as they are now.
    pub fn start_again(&mut self, purpose: Purpose, now: Duration) {
        let files = match (&self.state.loading, &self.state.status) {
            (Some(loading), _) => loading.files.clone(),
            (None, Some(status)) if status.mode != ReloadMode::Off => status.files().clone(),
            _ => Files::new(self.state.tried.source.clone()),
        };
        self.load(purpose, files, now);
    }

    fn follow_loading(&mut self, now: Duration) {
        let this = &mut self.state;
        let result = this.loading.as_mut().filter(|_| this.mode.catch_up().is_none()).and_then(|it| it.job.poll());
        let Some((result, loading)) = result.and_then(|result| Some((result, this.loading.take()?))) else { return };
        let purpose = if this.status.is_none() { Purpose::Open } else { loading.purpose };
        let is_ignored = purpose == Purpose::Save && this.ignores_saves();
        let loaded = match result {
            Ok(loaded) => loaded,
            Err(_) if is_ignored => return,
            Err(failed) => return self.turn_away(purpose, *failed.fault),
        };
        let mode = this.setup.run.reload.unwrap_or(loaded.mode());
        let stage = loading.start(&this.setup.run, this.status.as_ref(), mode).map(Stage::Start).or_else(|| {
            Some(Stage::Travel(Journey::new(this.route_to(this.status.as_ref()?.clock)?), loading.files.clone()))
        });
        if let Some(stage) = stage.filter(|_| !(is_ignored && mode == ReloadMode::Off)) {
            self.catch_up(purpose, stage, Some(loaded), loading.began.min(now));
        }
    }

    // Catching up -----------------------------------------------------------------------------------------------------

    fn catch_up(&mut self, purpose: Purpose, stage: Stage, loaded: Option<Loaded>, began: Duration) {
        let this = &mut self.state;
        this.future.interrupt();
        let run = if matches!(purpose, Purpose::Resume | Purpose::Slider) {
            this.setup.run.muted()
        } else {
            this.setup.run.clone()
        };
        let changes = this
            .sets
            .iter()
            .filter(|_| purpose == Purpose::Slider)
            .map(|(name, typed)| format!("param {name} = {typed}"));
        let mut takeover = Takeover { run, stage, loaded, progress: Progress::default(), changes: changes.collect() };
        let (progress, before) = (takeover.progress.clone(), std::mem::take(&mut this.mode));
        let job = self.executor.spawn(move |owner| takeover.slice(owner));
        this.mode = Mode::CatchingUp(Box::new(CatchUp { purpose, job, began, progress, before }));
    }

    pub fn cancel(&mut self) {
        if self.state.mode.end_catch_up() == Some(Purpose::Slider) {
            self.state.sets.clear();
        }
    }

    fn follow_catch_up(&mut self) {
        let Mode::CatchingUp(catch_up) = &mut self.state.mode else { return };
        let (Some(result), purpose) = (catch_up.job.poll(), catch_up.purpose) else { return };
        match result {
            Ok(arrival) => self.arrive(purpose, arrival),
            Err(failed) => {
                self.cancel();
                if failed.is_lost { self.lose(*failed.fault) } else { self.turn_away(purpose, *failed.fault) }
            }
        }
    }

    fn arrive(&mut self, purpose: Purpose, mut arrival: Arrival) {
        let (this, clock) = (&mut self.state, arrival.status.clock);
        let (was_halted, is_replay) = (this.mode.halt().is_some(), arrival.history.is_some());
        this.mode = Mode::Ready;
        let newest = this.status.as_ref().map_or(0, |status| status.clock);
        if purpose == Purpose::Resume || clock < newest {
            // An input file that is being played goes on, unless it yields and has been played to its end.
            this.setup.input_end.take_if(|end| this.setup.input_yields && newest >= *end);
            this.setup.run.tape.cut_after(clock.max(this.setup.input_end.unwrap_or(0)));
            this.history.cut_after(clock);
            self.effects.push(Effect::WentBack(clock));
        }
        let restarts = purpose != Purpose::Open && matches!(arrival.start, Some(Start::Fresh { .. }));
        // So that a recording restarts there too.
        match purpose {
            Purpose::Aim(from @ 1.., _) => this.setup.run.tape.restart_at(from),
            _ if restarts => this.setup.run.tape.restart_at(clock),
            _ => {}
        }
        this.history.take_in(arrival.history, arrival.start, arrival.moment);
        this.playhead = match this.playhead {
            _ if matches!(purpose, Purpose::Restart | Purpose::Resume) => Playhead::Playing,
            Playhead::Rewound(cursor) if !restarts && cursor.max(this.history.oldest()) < clock => {
                Playhead::Rewound(cursor.max(this.history.oldest()))
            }
            Playhead::Rewound(_) => Playhead::Paused,
            other => other,
        };
        this.future.redraw();

        let (files, params) = (arrival.status.files().clone(), arrival.status.load_inputs.params.clone());
        files.drop_unused();
        this.refusal.take_if(|_| Arc::ptr_eq(&files, &this.tried) || arrival.status.mode == ReloadMode::Off);
        self.effects.push(Effect::Arrived { files, params, purpose, is_replay });
        if matches!(purpose, Purpose::Save | Purpose::Aim(..) | Purpose::Replay | Purpose::Slider)
            || (purpose == Purpose::Open && was_halted)
        {
            self.effects.push(Effect::Reloaded { changes: arrival.changes, is_asked: purpose != Purpose::Slider });
        }
        let (run, oldest) = (this.setup.run.clone(), this.history.oldest());
        self.change_script(&mut arrival.status);
        self.state.status = Some(arrival.status);
        match self.call(move |owner| owner.settle(run, oldest)) {
            Ok(checkpoints) => self.state.history.set_checkpoints(checkpoints),
            Err(failed) => self.halt(*failed.fault),
        }
        self.quit_if_done(arrival.quit);
    }

    /// Passes on what the next script has to say, and has the speaker play its loops and no others.
    fn change_script(&mut self, next: &mut Status) {
        let playing = self.state.status.iter().flat_map(|status| &status.loops);
        let ended = playing.filter(|old| !next.loops.iter().any(|new| new.clip.is_same(&old.clip)));
        let cues =
            ended.map(|old| Cue::Stop(Some(old.clip.clone()))).chain(next.loops.iter().map(|new| new.cue.clone()));
        self.effects.extend(cues.map(Effect::Sound));
        self.effects.push(Effect::Notices(std::mem::take(&mut next.notices)));
    }

    // Errors ----------------------------------------------------------------------------------------------------------

    fn turn_away(&mut self, purpose: Purpose, fault: Fault) {
        if purpose == Purpose::Open { self.halt(fault) } else { self.refuse(fault) }
    }

    fn refuse(&mut self, fault: Fault) {
        self.effects.push(Effect::Failed(fault.clone()));
        self.state.refusal = Some(fault);
    }

    pub fn halt(&mut self, fault: Fault) {
        self.effects.push(Effect::Failed(fault.clone()));
        (self.state.mode, self.state.refusal) = (Mode::Halted(fault), None);
    }

    /// A job is stuck, and has the runner. The next save comes back to the present by running again.
    fn lose(&mut self, fault: Fault) {
        self.executor.replace_owner();
        self.halt(fault);
    }

    // Playing ---------------------------------------------------------------------------------------------------------

    /// Sees to the jobs in hand. Says whether the future has changed.
    pub fn follow(&mut self, now: Duration) -> bool {
        self.follow_loading(now);
        self.follow_catch_up();
        let this = &mut self.state;
        if !this.has_future() || this.future.request() == Request::default() {
            let had_any = !this.future.places.is_empty() || this.future.preview.is_some();
            this.future.forget();
            return had_any;
        }
        let is_new = this.future.poll();
        if this.mode.catch_up().is_none()
            && this.future.is_due(now)
            && is_new.is_ok()
            && let Some((route, approach)) = this.route_to(this.shown_clock()).zip(this.approach())
        {
            let route = Route { run: this.supposed_run(), ..route };
            this.future.look(&mut self.executor, route, approach, now);
        }
        is_new.map_err(|failed| self.lose(*failed.fault)).unwrap_or(true)
    }

    /// Runs a tick with the events that `input` gives, or starts the replay that a slider calls for first.
    pub fn tick(&mut self, input: impl FnOnce(&Status) -> Vec<Event>, now: Duration) {
        let this = &mut self.state;
        let (Mode::Ready, Some(status)) = (&this.mode, &this.status) else { return };
        if status.mode == ReloadMode::Replay
            && !this.sets.is_empty()
            && let Some((params, true)) = this.params()
        {
            let start = Start::replay(&this.setup.run, status.files().clone(), params, status.clock);
            return self.catch_up(Purpose::Slider, Stage::Start(start), None, now);
        }
        let (clock, oldest) = (status.clock, this.history.oldest());
        this.setup.run.tape.add(clock + 1, this.pending_sets().into_iter().chain(input(status)));
        this.sets.clear();
        this.future.forget();
        let mut played = match self.call(move |owner| owner.tick(oldest)) {
            Ok(played) => played,
            Err(failed) => {
                self.halt(*failed.fault);
                // If this fails too, the next save comes here by running again.
                _ = self.state.route_to(clock).map(|route| self.call(move |owner| owner.recover(&route)));
                return;
            }
        };
        if played.ticked.has_new_script {
            self.change_script(&mut played.status);
        }
        let (this, speed) = (&mut self.state, played.status.speed);
        if let Some(changes) = played.ticked.reloaded {
            self.effects.push(Effect::Reloaded { changes, is_asked: false });
            // A broken save is still broken, though the running script has reloaded.
            this.refusal.take_if(|_| Arc::ptr_eq(played.status.files(), &this.tried));
        }
        this.status = Some(played.status);
        played.checkpoints.into_iter().for_each(|checkpoints| this.history.set_checkpoints(checkpoints));
        this.history.add(played.moment.clone());
        self.effects.push(Effect::Ticked { moment: played.moment, speed, timings: played.timings });
        self.effects.extend(played.ticked.saved.map(Effect::Store));
        played.ticked.refusal.into_iter().for_each(|fault| self.refuse(fault));
        self.quit_if_done(played.ticked.requests.quit);
    }

    fn quit_if_done(&mut self, asked: Option<u8>) {
        let this = &self.state;
        let is_due = this.setup.last_tick.zip(this.status.as_ref()).is_some_and(|(last, status)| status.clock >= last);
        self.effects.extend(asked.or(is_due.then_some(0)).map(Effect::Quit));
    }

    /// Drops the rest of an input file that is being played. Says whether there was one.
    pub fn end_input(&mut self) -> bool {
        let this = &mut self.state;
        let has_ended = this.setup.input_end.take().is_some();
        if has_ended {
            this.setup.run.tape.cut_after(this.status.as_ref().map_or(0, |status| status.clock));
        }
        has_ended
    }

    pub fn set_param(&mut self, name: String, typed: String) {
        self.state.sets.insert(name, typed);
        self.state.future.redraw();
    }

    /// Drops a slider's value that has not yet taken effect.
    pub fn forget_param(&mut self, name: &str) {
        self.state.sets.remove(name);
    }

    /// Has the future worked out as the editor asks. Says whether that is news.
    pub fn suppose(&mut self, request: Request, draft: Option<Draft>) -> bool {
        self.state.future.suppose(request, draft)
    }

    // The playhead ----------------------------------------------------------------------------------------------------

    pub fn toggle_future(&mut self) {
        self.state.future.is_shown ^= true;
    }

    pub fn toggle_pause(&mut self, now: Duration) {
        let this = &mut self.state;
        match this.playhead {
            Playhead::Playing => this.playhead = Playhead::Paused,
            Playhead::Paused => this.playhead = Playhead::Playing,
            Playhead::Rewound(clock) => {
                if let (Some(route), Some(status), None) = (this.route_to(clock), &this.status, this.mode.catch_up()) {
                    let stage = Stage::Travel(Journey::new(route), status.files().clone());
                    self.catch_up(Purpose::Resume, stage, None, now);
                }
            }
        }
    }

    /// Pauses, and shows the tick nearest to `clock` that history has.
    pub fn seek(&mut self, clock: u64) {
        let this = &mut self.state;
        let is_resuming = this.mode.catch_up().is_some_and(|it| it.purpose == Purpose::Resume);
        let Some((first, last)) = this.history.span().filter(|_| !is_resuming) else { return };
        let playhead = if clock.max(first) < last { Playhead::Rewound(clock.max(first)) } else { Playhead::Paused };
        if std::mem::replace(&mut this.playhead, playhead) != playhead {
            this.future.forget();
        }
    }
}
