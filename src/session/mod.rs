//! A scene as someone plays and edits it, with no threads and no clock: messages and the time go in, and effects come out.
//!
//! A driver gives the session an [`Executor`], passes on each [`Message`], calls [`Session::advance`] no later than
//! [`Session::patience`] says, and carries out the [`Effect`]s.

mod controls;
mod editor;
mod executor;
mod future;
mod hud;
mod journey;
mod layout;
mod loading;
mod mode;
mod owner;
mod pacer;
mod player;
mod state;
mod status;
mod takeover;

pub use editor::Rewrite;
pub use executor::{Executor, Failed, Job};
pub use hud::SLOW;
pub use mode::Purpose;
pub use owner::RunnerOwner;

use crate::files::Files;
use crate::frame::Frame;
use crate::input::{Button, Key, Pad};
use crate::runner::{Moment, Run, Timings, describe_reload};
use crate::scene::Params;
use crate::script::{Fault, Saved};
use crate::sound::Cue;
use crate::view::{Show, TOO_SLOW};
use controls::{Command, Controls, Surface};
use editor::Editor;
use glam::DVec2;
use hud::{Hud, Inspection, Panel};
use layout::Layout;
use mode::{Mode, Playhead};
use pacer::Pacer;
use player::Player;
use std::sync::Arc;
use std::time::Duration;

/// How often work in hand is looked at.
const BUSY_WAIT: Duration = Duration::from_millis(1);
const IDLE_WAIT: Duration = Duration::from_millis(100);
/// The least time between two shows, for a scene that ticks faster than any display.
const LEAST_INTERVAL: Duration = Duration::from_millis(7);

pub struct Setup {
    pub run: Run,
    pub files: Arc<Files>,
    /// The last tick of an input file that is played.
    pub input_end: Option<u64>,
    /// The clock at which the session quits.
    pub last_tick: Option<u64>,
    /// Whether a press of a key or a button ends the playing of that file.
    pub input_yields: bool,
    pub editing: Editing,
}

/// How the user changes the script, which the driver then reports as saves.
#[derive(Clone, Copy, PartialEq)]
pub enum Editing {
    Never,
    OnDisk,
    /// In an editor beside the scene.
    InPage,
}

pub enum Message {
    /// The window has opened, or has a new size. No tick runs before that.
    Sized(DVec2),
    Closed,
    /// In window pixels.
    Pointer(DVec2),
    Button(Button, bool),
    Key(Key, bool),
    Wheel(f64),
    Text(char),
    /// The state that the gamepad with this index is in.
    Pad(usize, Pad),
    Saved(Arc<Files>),
    /// The answer to an `Effect::Rewrite`, with the reason for a refusal. A file that was written is reported as saved too.
    Written(Result<(), String>),
    /// A sentence for each file of the scene that is gone now.
    Missing(Vec<String>),
    /// The painter gave up on a frame.
    TooSlow,
    /// How long a frame takes to paint of late, in milliseconds.
    Painted(f64),
    /// Something to tell the user in passing.
    Note(String),
}

pub enum Effect {
    Show(Showing),
    Ticked {
        moment: Arc<Moment>,
        speed: f64,
        timings: Timings,
    },
    /// The ticks after this clock have been undone.
    WentBack(u64),
    /// A runner with these files has taken over.
    Arrived {
        files: Arc<Files>,
        params: Params,
        purpose: Purpose,
        /// Whether it has run all the ticks so far again.
        #[cfg_attr(not(any(in_page, test)), expect(dead_code))]
        is_replay: bool,
    },
    /// It `is_asked` for by a save or a key, and otherwise by a param.
    Reloaded {
        changes: Vec<String>,
        is_asked: bool,
    },
    /// What a reload could not carry. The script has warned of it too.
    Notices(Vec<String>),
    Failed(Fault),
    Rewrite(Rewrite),
    /// A tick that was played for the first time has changed `scene.saved`.
    Store(Saved),
    Sound(Cue),
    Screenshot(Arc<Frame>),
    ToggleGif,
    ToMenu,
    Quit(u8),
}

/// What the window is to show, and be like.
pub struct Showing {
    pub show: Show,
    pub title: String,
    pub scene_size: DVec2,
    pub is_playing: bool,
    pub is_fullscreen: bool,
    pub is_halted: bool,
}

/// Where a session has got to, for the outputs of its run.
pub struct Summary {
    pub files: Arc<Files>,
    pub params: Params,
    pub moment: Arc<Moment>,
    pub is_halted: bool,
}

impl Summary {
    /// A tick that failed is part of the recording, so that playing it shows the error again.
    pub fn recording_end(&self) -> u64 {
        self.moment.clock + u64::from(self.is_halted)
    }
}

pub struct Session<E> {
    player: Player<E>,
    controls: Controls,
    editor: Editor,
    hud: Hud,
    pacer: Pacer,
    /// The window's size, once it is open.
    window: Option<DVec2>,
    /// When the last show was made, and whether something in it is no longer so.
    shown: Option<Duration>,
    is_stale: bool,
}

impl<E: Executor> Session<E> {
    /// `now`, here and below, is the time since any fixed moment.
    pub fn new(setup: Setup, executor: E, now: Duration) -> Self {
        let (controls, editor, hud, pacer) = Default::default();
        Self {
            player: Player::new(setup, executor, now),
            controls,
            editor,
            hud,
            pacer,
            window: None,
            shown: None,
            is_stale: false,
        }
    }

    fn layout(&self) -> Layout {
        let state = self.player.state();
        self.hud.layout(state, &self.editor, self.window.unwrap_or_else(|| hud::scene_size(state)))
    }

    pub fn handle(&mut self, message: Message, now: Duration) {
        if !matches!(
            message,
            Message::Pointer(_)
                | Message::Button(..)
                | Message::Key(..)
                | Message::Wheel(_)
                | Message::Text(_)
                | Message::Pad(..)
        ) {
            return self.hear(message, now);
        }
        let (state, layout) = (self.player.state(), self.layout());
        let surface = Surface {
            state,
            layout: &layout,
            sliders: self.hud.sliders(state),
            shows_help: self.hud.shows(Panel::Help),
            shows_bar: self.hud.has_shown_bar,
            has_selection: self.editor.has_selection(),
            takes_escape: self.hud.shows(Panel::Help)
                || state.mode.catch_up().is_some()
                || !self.hud.notices().is_empty()
                || self.editor.has_selection(),
        };
        let command = match message {
            Message::Pointer(pointer) => self.controls.point(pointer, &surface),
            Message::Button(button, is_down) => self.controls.button(button, is_down, &surface),
            Message::Key(key, is_down) => self.controls.key(key, is_down, &surface),
            Message::Wheel(notches) => self.controls.wheel(notches, &surface),
            Message::Text(letter) => return self.controls.type_letter(letter, &surface),
            Message::Pad(index, pad) => return self.controls.pad(index, &pad, &surface),
            _ => None,
        };
        // A press of F7 or F8 steps at once, even if its release comes before the next advance.
        let command = command.or_else(|| self.controls.scrub(state.shown_clock(), now));
        self.is_stale |= self.hud.point(self.controls.free_pointer(), &layout);
        command.into_iter().for_each(|command| self.obey(command, now));
    }

    /// For the messages that don't come from the user's hands.
    fn hear(&mut self, message: Message, now: Duration) {
        let state = self.player.state();
        let (source, is_halted) = (state.tried.source.clone(), state.mode.halt().is_some());
        match message {
            Message::Sized(size) => self.window = Some(size),
            Message::Closed => self.player.effects.push(Effect::Quit(is_halted.into())),
            Message::Saved(files) if files.source.path == source.path => {
                let purpose = self.editor.saved(&files, state);
                return self.player.load(purpose, files, now);
            }
            Message::Written(result) => self.editor.written(result),
            Message::Painted(time) => return self.hud.painting_time = time,
            Message::Missing(missing) => self.hud.missing = missing,
            Message::TooSlow if matches!(state.mode, Mode::Ready) => {
                self.player.halt(Fault::in_file(&source.shown, TOO_SLOW))
            }
            Message::Note(note) => self.hud.tell(note, now),
            _ => return,
        }
        self.is_stale = true;
    }

    fn obey(&mut self, command: Command, now: Duration) {
        let state = self.player.state();
        let catch_up_began = state.mode.catch_up().map(|it| it.began);
        match command {
            Command::Toggle(panel) => self.hud.toggle(panel),
            Command::ToggleFuture => self.player.toggle_future(),
            Command::Escape if self.hud.shows(Panel::Help) => self.hud.toggle(Panel::Help),
            Command::Escape if catch_up_began.is_none() && self.hud.notices().is_empty() => self.editor.escape(),
            Command::Escape if catch_up_began.is_none() => self.hud.set_notices(Vec::new(), now),
            Command::TogglePause if catch_up_began.is_none_or(|began| now <= began + SLOW) => {
                self.player.toggle_pause(now)
            }
            Command::Escape | Command::TogglePause => {
                self.player.cancel();
                self.hud.tell("Cancelled".into(), now);
            }
            Command::Restart => self.player.start_again(Purpose::Restart, now),
            Command::Replay => self.player.start_again(Purpose::Replay, now),
            Command::Seek(clock) => self.player.seek(clock),
            Command::StepForward(ticks) => {
                let cursor = state.playhead.cursor();
                self.player.seek(cursor.map_or(u64::MAX, |cursor| cursor + ticks));
                if cursor.is_none() {
                    self.tick(now);
                }
            }
            Command::Edit(gesture) => self.editor.hear(gesture),
            Command::Scroll(notches) => self.editor.scroll(notches, &self.layout(), state),
            Command::SetParam(name, typed) => self.player.set_param(name, typed),
            Command::ToMenu => self.player.effects.push(Effect::ToMenu),
            Command::ToggleGif => self.player.effects.push(Effect::ToggleGif),
            Command::Screenshot => {
                let frame = hud::shown_frame(state);
                self.player.effects.extend(frame.map(Effect::Screenshot));
            }
        }
        self.is_stale = true;
    }

    fn tick(&mut self, now: Duration) {
        if self.player.state().setup.input_yields && self.controls.has_press() && self.player.end_input() {
            self.controls.fall_out_of_step();
        }
        let input_end = self.player.state().setup.input_end;
        if !ends_session(&self.player.effects) {
            self.player.tick(|status| self.controls.take_events(status, input_end), now);
        }
    }

    /// The scene's speed, while its ticks run.
    fn speed(&self) -> Option<f64> {
        let state = self.player.state();
        let is_free =
            matches!((&state.mode, state.playhead), (Mode::Ready, Playhead::Playing)) && self.window.is_some();
        state.status.as_ref().map(|status| status.speed).filter(|speed| is_free && *speed > 1e-6)
    }

    /// When the oldest work in hand began.
    fn busy_since(&self) -> Option<Duration> {
        let state = self.player.state();
        let (loading, future) = (state.loading.as_ref().map(|it| it.began), state.future.progress());
        [loading, state.mode.catch_up().map(|it| it.began), future.map(|(began, _)| began), self.editor.busy_since()]
            .into_iter()
            .flatten()
            .min()
    }

    /// How long the driver may wait for a message before it calls `advance` again.
    pub fn patience(&self, now: Duration) -> Duration {
        let is_busy = self.busy_since().is_some() || self.controls.is_scrubbing() || self.is_stale;
        self.speed().map_or(IDLE_WAIT, |_| self.pacer.until_tick(now)).min(if is_busy { BUSY_WAIT } else { IDLE_WAIT })
    }

    /// Does `work`, and adds a show if one is due.
    pub fn advance(&mut self, now: Duration) -> Vec<Effect> {
        let mut effects = self.work(now);
        if !ends_session(&effects) && self.shown.is_none_or(|shown| now >= shown + LEAST_INTERVAL) {
            effects.extend(self.show(now).map(Effect::Show));
        }
        effects
    }

    /// Sees to the work in hand, and runs a tick if one is due.
    pub fn work(&mut self, now: Duration) -> Vec<Effect> {
        let was_slow = self.busy_since().is_some_and(|began| now > began + SLOW);
        self.is_stale |= self.player.follow(now) | self.hud.expire(now) | was_slow;
        if let Some(command) = self.controls.scrub(self.player.state().shown_clock(), now) {
            self.obey(command, now);
        }
        if self.editor.is_awake() {
            let layout = self.layout();
            self.is_stale |= self.editor.follow(&mut self.player, &layout, now) | self.player.follow(now);
            self.rewrite_bundled(now);
            self.editor.note.take().into_iter().for_each(|note| self.hud.tell(note, now));
        }
        if self.player.effects.iter().any(|effect| matches!(effect, Effect::WentBack(_))) {
            self.controls.fall_out_of_step();
        }
        // The driver hears of an arrival while the clock still reads as it did then.
        let has_arrived = self.player.effects.iter().any(|effect| matches!(effect, Effect::Arrived { .. }));
        if !has_arrived && self.pacer.is_due(self.speed(), now) {
            self.tick(now);
        }
        self.read_effects(now);
        std::mem::take(&mut self.player.effects)
    }

    /// A bundled scene has no file, so an edit by hand changes its text in memory.
    fn rewrite_bundled(&mut self, now: Duration) {
        let source = self.player.state().tried.source.clone();
        let is_ours = |effect: &Effect| source.is_bundled() && matches!(effect, Effect::Rewrite(_));
        let effect = self.player.effects.iter().position(is_ours).map(|index| self.player.effects.remove(index));
        if let Some(Effect::Rewrite(Rewrite { path, new, .. })) = effect {
            self.hear(Message::Written(Ok(())), now);
            self.hear(Message::Saved(Files::new(Arc::new(source.with(&path, new)))), now);
        }
    }

    /// Brings the overlays up to date with what the player has done.
    fn read_effects(&mut self, now: Duration) {
        for effect in &self.player.effects {
            match effect {
                Effect::Ticked { timings, .. } => {
                    self.hud.note_tick(*timings);
                    self.hud.inspection = None;
                }
                Effect::Arrived { .. } => self.hud.inspection = None,
                Effect::Reloaded { changes, is_asked: true } => {
                    let describe = || describe_reload(&self.player.state().tried.source.shown, changes);
                    self.hud.tell(self.editor.receipt.take().unwrap_or_else(describe), now)
                }
                Effect::Notices(notices) => self.hud.set_notices(notices.clone(), now),
                _ => {}
            }
            self.is_stale = true;
        }
    }

    /// `None` if the last show still holds.
    pub fn show(&mut self, now: Duration) -> Option<Showing> {
        if !std::mem::take(&mut self.is_stale) {
            return None;
        }
        self.shown = Some(now);
        if self.hud.shows(Panel::Debug) && self.hud.inspection.is_none() {
            self.hud.inspection = self.player.inspect(Inspection::of);
        }
        let state = self.player.state();
        let (scene_size, layout) = (hud::scene_size(state), self.layout());
        Some(Showing {
            show: self.hud.show(state, &self.editor, &layout, now),
            title: hud::title(state),
            scene_size,
            is_playing: state.is_playing(),
            is_fullscreen: state.status.as_ref().is_some_and(|status| status.is_fullscreen),
            is_halted: state.mode.halt().is_some(),
        })
    }

    /// `None` until a script has loaded.
    pub fn summary(&self) -> Option<Summary> {
        let state = self.player.state();
        let (status, moment) = state.status.as_ref().zip(state.history.newest())?;
        let (files, params) = (status.files().clone(), status.load_inputs.params.clone());
        Some(Summary { files, params, moment: moment.clone(), is_halted: state.mode.halt().is_some() })
    }

    /// That of the newest tick. It cancels any catch-up.
    pub fn dump(&mut self) -> Option<String> {
        self.player.cancel();
        self.dump_if_ready()
    }

    /// The same, or nothing during a catch-up.
    pub fn dump_if_ready(&mut self) -> Option<String> {
        self.player.inspect(|runner| runner.scene().dump())
    }
}

/// For a driver that does the session's work itself, and can let the user take over from an input file.
#[cfg(any(in_page, test))]
impl<E: Executor> Session<E> {
    /// Whether another call of `work` would do something, though no time had passed.
    pub fn has_work(&self, now: Duration) -> bool {
        self.busy_since().is_some() || (self.speed().is_some() && self.pacer.until_tick(now).is_zero())
    }

    /// Whether no script is on its way in.
    pub fn is_settled(&self) -> bool {
        self.player.state().is_settled()
    }

    /// The error that the banner shows.
    pub fn fault(&self) -> Option<&Fault> {
        self.player.state().fault()
    }

    pub fn has_tools(&self) -> bool {
        self.player.state().has_tools()
    }

    pub fn plays_input(&self) -> bool {
        let state = self.player.state();
        state.setup.input_end.is_some_and(|end| state.status.as_ref().is_none_or(|status| status.clock < end))
    }

    pub fn end_input(&mut self) {
        self.player.end_input();
    }
}

fn ends_session(effects: &[Effect]) -> bool {
    effects.iter().any(|effect| matches!(effect, Effect::Quit(_) | Effect::ToMenu))
}

#[cfg(test)]
mod tests;
