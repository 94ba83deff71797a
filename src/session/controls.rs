//! Sorts what the user does into commands for the session and input for the scene.

use super::hud::Panel;
use super::mode::Playhead;
use super::player::Standing;
use super::status::Status;
use crate::frame::Projection;
use crate::input::{Button, Event, Input, Key, KeySet};
use crate::scene::Param;
use crate::view::overlay::{sliders, timeline};
use glam::DVec2;
use std::time::Duration;

/// How long F7 or F8 is held before it scrubs, and the time between its steps from then on.
const SCRUB_DELAY: Duration = Duration::from_millis(300);
const SCRUB_PERIOD: Duration = Duration::from_millis(16);
/// After this many steps a scrub goes faster.
const SLOW_SCRUB: u64 = 90;

pub enum Command {
    Toggle(Panel),
    ToggleFuture,
    TogglePause,
    /// Closes the help or a notice, or cancels a catch-up.
    Escape,
    Restart,
    Replay,
    Seek(u64),
    /// By this many ticks. Past the newest it runs one.
    StepForward(u64),
    SetParam(String, String),
    ToMenu,
    ToggleGif,
    Screenshot,
}

/// What the window has in it, which decides what a click or a key means.
pub struct Surface<'a> {
    pub standing: &'a Standing,
    pub window: DVec2,
    pub sliders: Vec<Param>,
    pub shows_help: bool,
    pub takes_escape: bool,
}

#[derive(Default)]
pub struct Controls {
    /// In window pixels.
    pointer: DVec2,
    /// The pointer, buttons and keys as they really are, which a paused scene doesn't know.
    actual: Input,
    /// For the next tick.
    events: Vec<Event>,
    /// Whether the scene has missed events, or gone back in time.
    is_out_of_step: bool,
    drag: Option<Drag>,
    scrub: Option<Scrub>,
}

enum Drag {
    Timeline,
    Slider(Param),
    /// A press that a switch or the help has taken.
    Spent,
}

struct Scrub {
    is_forward: bool,
    next: Duration,
    count: u64,
}

impl Controls {
    pub fn is_scrubbing(&self) -> bool {
        self.scrub.is_some()
    }

    /// Whether the next tick's events include a press of a key or a button.
    pub fn has_press(&self) -> bool {
        self.events.iter().any(|event| matches!(event, Event::Press(_) | Event::KeyDown(_)))
    }

    /// The scene has gone back in time, to other input.
    pub fn fall_out_of_step(&mut self) {
        self.is_out_of_step = true;
    }

    /// The next tick's events. While an input file plays, which it does until `input_end`, it alone works the pointer and the keys.
    pub fn take_events(&mut self, status: &Status, input_end: Option<u64>) -> Vec<Event> {
        let events = std::mem::take(&mut self.events);
        if input_end.is_some_and(|end| status.clock < end) {
            self.is_out_of_step = false;
            return Vec::new();
        } else if input_end == Some(status.clock) && events.is_empty() {
            self.actual = status.input;
        } else if std::mem::take(&mut self.is_out_of_step) {
            // A press that has come and gone since then is in `events` alone.
            let mut reached = status.input;
            events.iter().for_each(|event| reached.apply(event));
            let caught_up = reached.events_toward(&self.actual);
            let pointed = (status.input.pointer != self.actual.pointer).then_some(Event::Move(self.actual.pointer));
            let others = caught_up.into_iter().filter(|event| !matches!(event, Event::Move(_)));
            return pointed.into_iter().chain(events).chain(others).collect();
        }
        events
    }

    pub fn send(&mut self, event: Event, surface: &Surface) {
        self.actual.apply(&event);
        if surface.standing.is_playing() {
            self.events.pop_if(|last| matches!((&*last, &event), (Event::Move(_), Event::Move(_))));
            self.events.push(event);
        } else {
            self.is_out_of_step = true;
        }
    }

    pub fn point(&mut self, pointer: DVec2, surface: &Surface) -> Option<Command> {
        let (window, history) = (surface.window, &surface.standing.history);
        self.pointer = pointer;
        match &self.drag {
            Some(Drag::Timeline) => Some(Command::Seek(timeline::clock_at(window, history.span()?, pointer))),
            Some(Drag::Slider(param)) => self.slide(param, surface),
            Some(Drag::Spent) => None,
            None => {
                let size = history.newest().map_or(window, |moment| moment.frame.size);
                // Hundredths keep a recording readable.
                self.send(
                    Event::Move((Projection::fitting(size, window).undo(pointer) * 100.0).round() / 100.0),
                    surface,
                );
                None
            }
        }
    }

    fn slide(&self, param: &Param, surface: &Surface) -> Option<Command> {
        let typed = sliders::value_at(surface.window, param, self.pointer);
        let is_set = surface.sliders.iter().any(|shown| shown.name == param.name && shown.value.to_string() == typed);
        (!is_set).then(|| Command::SetParam(param.name.clone(), typed))
    }

    pub fn button(&mut self, button: Button, is_down: bool, surface: &Surface) -> Option<Command> {
        let (window, pointer, is_left_press) = (surface.window, self.pointer, button == Button::Left && is_down);
        let has_timeline = surface.standing.playhead != Playhead::Playing;
        if is_left_press && surface.shows_help {
            self.drag = Some(Drag::Spent);
            return Some(Command::Toggle(Panel::Help));
        } else if is_left_press && has_timeline && timeline::area(window).distance_squared(pointer) == 0.0 {
            self.drag = Some(Drag::Timeline);
            return self.point(pointer, surface);
        } else if let Some(param) = sliders::under(window, &surface.sliders, pointer).filter(|_| is_left_press) {
            self.drag = Some(if param.slider.is_some() { Drag::Slider(param.clone()) } else { Drag::Spent });
            return self.slide(param, surface);
        } else if button == Button::Left && self.drag.take().is_some() {
            return None;
        }
        let command = self.point(pointer, surface);
        self.send(if is_down { Event::Press(button) } else { Event::Release(button) }, surface);
        command
    }

    pub fn key(&mut self, key: Key, is_down: bool, surface: &Surface) -> Option<Command> {
        let has_shift = KeySet::named("shift").is_ok_and(|shift| shift.0 & self.actual.keys.down != 0);
        match (key.name(), is_down) {
            ("f1", true) => return Some(Command::Toggle(Panel::Help)),
            ("escape", true) if surface.takes_escape => return Some(Command::Escape),
            ("f2", true) => return Some(Command::Toggle(Panel::Debug)),
            ("f3", true) => return Some(Command::Toggle(Panel::Sliders)),
            ("f4", true) if surface.standing.tried.source.is_bundled() => return Some(Command::ToMenu),
            ("f5", true) => return Some(if has_shift { Command::Replay } else { Command::Restart }),
            ("f6", true) => return Some(Command::TogglePause),
            (name @ ("f7" | "f8"), true) => {
                self.scrub = Some(Scrub { is_forward: name == "f8", next: Duration::ZERO, count: 0 })
            }
            (name @ ("f7" | "f8"), false) => _ = self.scrub.take_if(|scrub| scrub.is_forward == (name == "f8")),
            ("f9", true) => return Some(Command::ToggleFuture),
            ("f10", true) => return Some(Command::ToggleGif),
            ("f12", true) => return Some(Command::Screenshot),
            ("f1" | "f2" | "f3" | "f5" | "f6" | "f9" | "f10" | "f12", false) => {}
            _ => self.send(if is_down { Event::KeyDown(key) } else { Event::KeyUp(key) }, surface),
        }
        None
    }

    /// Moves through time from the clock that is `shown`, while F7 or F8 is down.
    pub fn scrub(&mut self, shown: u64, now: Duration) -> Option<Command> {
        let scrub = self.scrub.as_mut().filter(|scrub| scrub.next <= now)?;
        scrub.next = now + if scrub.count == 0 { SCRUB_DELAY } else { SCRUB_PERIOD };
        scrub.count += 1;
        let ticks = 1 + scrub.count / SLOW_SCRUB * 2;
        Some(if scrub.is_forward { Command::StepForward(ticks) } else { Command::Seek(shown.saturating_sub(ticks)) })
    }
}
