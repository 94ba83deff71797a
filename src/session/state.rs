//! What can be read of a player. Only the player's own methods change it.

use super::future::{Approach, Draft, Future, TICKS_AHEAD};
use super::loading::Loading;
use super::mode::{Mode, Playhead, Purpose};
use super::owner::Route;
use super::status::Status;
use super::{Editing, Setup};
use crate::files::Files;
use crate::input::Event;
use crate::runner::{History, Run, Start};
use crate::scene::{Params, ReloadMode};
use crate::script::Fault;
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct PlayerState {
    pub setup: Setup,
    pub mode: Mode,
    pub playhead: Playhead,
    /// There is none until a script has loaded.
    pub status: Option<Status>,
    pub history: History,
    pub loading: Option<Loading>,
    /// The files last tried, and why they didn't take, if they didn't.
    pub tried: Arc<Files>,
    pub refusal: Option<Fault>,
    /// Values from the sliders, which take effect on the next tick.
    pub sets: BTreeMap<String, String>,
    pub future: Future,
}

impl PlayerState {
    /// Whether ticks are due to run, at least once any catch-up is done.
    pub fn is_playing(&self) -> bool {
        self.playhead == Playhead::Playing && self.status.is_some() && self.mode.halt().is_none()
    }

    /// Whether Carom's keys and bar work. A scene can hide them only while it plays, and not in the playground.
    pub fn has_tools(&self) -> bool {
        !self.is_playing()
            || self.setup.editing == Editing::InPage
            || self.status.as_ref().is_some_and(|status| status.has_tools)
    }

    /// Whether no script is on its way in.
    pub fn is_settled(&self) -> bool {
        self.loading.is_none() && self.mode.catch_up().is_none()
    }

    /// Whether the scene is paused at a moment from which it could go on.
    pub fn has_future(&self) -> bool {
        let is_paused = self.playhead == Playhead::Paused && self.mode.halt().is_none() && self.status.is_some();
        is_paused || self.playhead.cursor().is_some()
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.refusal.as_ref().or(self.mode.halt())
    }

    /// The clock of the moment that is shown.
    pub fn shown_clock(&self) -> u64 {
        self.playhead.cursor().or(self.history.newest().map(|moment| moment.clock)).unwrap_or(0)
    }

    /// The params as the sliders have them, and whether that calls for a reload.
    pub fn params(&self) -> Option<(Params, bool)> {
        let mut params = self.status.as_ref()?.load_inputs.params.clone();
        let reloads = self.sets.iter().filter(|(name, typed)| params.set(name, typed) == Ok(true)).count() > 0;
        Some((params, reloads))
    }

    pub(super) fn pending_sets(&self) -> Vec<Event> {
        self.sets.iter().map(|(name, typed)| Event::Set(Box::new((name.clone(), typed.clone())))).collect()
    }

    /// The run as it would go on from the moment shown. The sliders' values come first, and stand against recorded ones.
    pub fn supposed_run(&self) -> Run {
        let (run, clock) = (self.setup.run.muted(), self.shown_clock());
        Run { tape: Arc::new(run.tape.supposing(clock + 1, self.pending_sets(), clock + TICKS_AHEAD)), ..run }
    }

    /// The clock at the last restart before the moment shown, whether the user or the script asked for that.
    pub(super) fn birth(&self) -> u64 {
        self.history.back_from(self.shown_clock()).next().map_or(0, |moment| moment.clock - moment.tick)
    }

    /// From the last restart to the moment shown.
    pub fn replay_to_shown(&self, files: Arc<Files>) -> Option<Start> {
        Some(self.status.as_ref()?.replay(&self.setup.run, files, self.birth(), self.shown_clock()))
    }

    /// An aim keeps the recorded input as far as the future that it was made for.
    pub fn aim_purpose(&self) -> Purpose {
        let (shown, newest) = (self.shown_clock(), self.status.as_ref().map_or(0, |status| status.clock));
        Purpose::Aim(self.birth(), newest.min(shown + TICKS_AHEAD))
    }

    pub(super) fn approach(&self) -> Option<Approach> {
        let saved = self.status.as_ref()?.files();
        let Some(Draft { rewrite, replays }) = &self.future.draft else { return Some(Approach::Travel(saved.clone())) };
        let files = saved.with(&rewrite.path, rewrite.new.clone());
        if *replays { self.replay_to_shown(files).map(Approach::Replay) } else { Some(Approach::Travel(files)) }
    }

    pub(super) fn route_to(&self, clock: u64) -> Option<Route> {
        Some(Route { run: self.setup.run.clone(), start: self.history.start_before(clock)?.clone(), clock })
    }

    pub(super) fn ignores_saves(&self) -> bool {
        self.mode.halt().is_none() && self.status.as_ref().is_some_and(|status| status.mode == ReloadMode::Off)
    }
}
