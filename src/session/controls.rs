//! Sorts what the user does into commands for the session and input for the scene.

use super::editor::Gesture;
use super::hud::Panel;
use super::layout::Layout;
use super::mode::Playhead;
use super::state::PlayerState;
use super::status::Status;
use crate::frame::Projection;
use crate::input::{Button, Event, Input, Key, KeySet, Pad};
use crate::scene::Param;
use crate::view::overlay::bar::Tool;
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
    /// Closes the help or a notice, or cancels a catch-up, a drag or a selection.
    Escape,
    Restart,
    Replay,
    Seek(u64),
    /// By this many ticks. Past the newest it runs one.
    StepForward(u64),
    Edit(Gesture),
    /// Of the inspector, by notches of the wheel.
    Scroll(f64),
    SetParam(String, String),
    ToMenu,
    ToggleGif,
    Screenshot,
}

/// What the window has in it, which decides what a click or a key means.
pub struct Surface<'a> {
    pub state: &'a PlayerState,
    pub layout: &'a Layout,
    pub sliders: Vec<Param>,
    pub shows_help: bool,
    pub shows_bar: bool,
    pub has_selection: bool,
    pub takes_escape: bool,
}

#[derive(Default)]
pub struct Controls {
    /// In window pixels.
    pointer: Option<DVec2>,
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
    /// In the paused scene, or its inspector.
    Edit,
    /// On a button of the bar.
    Tool,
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

    /// Where the pointer is, unless it is in the middle of a drag.
    pub fn free_pointer(&self) -> Option<DVec2> {
        let is_dragging =
            self.actual.is_down(Button::Left) || self.drag.as_ref().is_some_and(|it| !matches!(it, Drag::Tool));
        self.pointer.filter(|_| !is_dragging)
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

    fn send(&mut self, event: Event, surface: &Surface) {
        self.actual.apply(&event);
        if surface.state.is_playing() {
            self.events.pop_if(|last| matches!((&*last, &event), (Event::Move(_), Event::Move(_))));
            self.events.push(event);
        } else {
            self.is_out_of_step = true;
        }
    }

    pub fn point(&mut self, pointer: DVec2, surface: &Surface) -> Option<Command> {
        let (window, history) = (surface.layout.window, &surface.state.history);
        self.pointer = Some(pointer);
        match &self.drag {
            Some(Drag::Timeline) => Some(Command::Seek(timeline::clock_at(window, history.span()?, pointer))),
            Some(Drag::Slider(param)) => self.slide(param, surface),
            Some(Drag::Edit) => Some(Command::Edit(Gesture::Move(pointer))),
            Some(Drag::Tool | Drag::Spent) => None,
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
        let typed = sliders::value_at(surface.layout.window, param, self.pointer?);
        let is_set = surface.sliders.iter().any(|shown| shown.name == param.name && shown.value.to_string() == typed);
        (!is_set).then(|| Command::SetParam(param.name.clone(), typed))
    }

    pub fn type_letter(&mut self, letter: char, surface: &Surface) {
        (!letter.is_control()).then(|| self.send(Event::Text(letter), surface));
    }

    pub fn pad(&mut self, index: usize, pad: &Pad, surface: &Surface) {
        let events = self.actual.pads.get(index).map(|known| known.events_toward(pad));
        events.into_iter().flatten().for_each(|event| self.send(Event::Pad(index as u8, event), surface));
    }

    pub fn wheel(&mut self, notches: f64, surface: &Surface) -> Option<Command> {
        (!surface.has_selection).then(|| self.send(Event::Wheel(notches), surface));
        surface.has_selection.then_some(Command::Scroll(notches))
    }

    pub fn button(&mut self, button: Button, is_down: bool, surface: &Surface) -> Option<Command> {
        if button == Button::Left
            && let Some(taken) = if is_down { self.press(surface) } else { self.release() }
        {
            return taken;
        }
        let command = self.point(self.pointer.unwrap_or_default(), surface);
        self.send(if is_down { Event::Press(button) } else { Event::Release(button) }, surface);
        command
    }

    /// `None` leaves the press to the scene.
    fn press(&mut self, surface: &Surface) -> Option<Option<Command>> {
        let (layout, pointer) = (surface.layout, self.pointer.unwrap_or_default());
        let is_paused = surface.state.playhead != Playhead::Playing;
        let (drag, command) = if surface.shows_help {
            (Drag::Spent, Some(Command::Toggle(Panel::Help)))
        } else if let Some(tool) = layout.bar.under(pointer).filter(|_| surface.shows_bar) {
            (Drag::Tool, self.use_tool(tool))
        } else if is_paused && timeline::is_under(layout.window, pointer) {
            self.drag = Some(Drag::Timeline);
            return Some(self.point(pointer, surface));
        } else if let Some(param) = sliders::under(layout.gauges, &surface.sliders, pointer) {
            (if param.slider.is_some() { Drag::Slider(param.clone()) } else { Drag::Spent }, self.slide(param, surface))
        } else {
            is_paused.then_some((Drag::Edit, Some(Command::Edit(Gesture::Press(pointer)))))?
        };
        self.drag = Some(drag);
        Some(command)
    }

    fn release(&mut self) -> Option<Option<Command>> {
        let drag = self.drag.take()?;
        self.scrub.take_if(|_| matches!(drag, Drag::Tool));
        Some(matches!(drag, Drag::Edit).then_some(Command::Edit(Gesture::Release)))
    }

    fn use_tool(&mut self, tool: Tool) -> Option<Command> {
        Some(match tool {
            Tool::Pause | Tool::Play => Command::TogglePause,
            Tool::Back | Tool::Step => {
                self.scrub = Some(Scrub { is_forward: tool == Tool::Step, next: Duration::ZERO, count: 0 });
                return None;
            }
            Tool::Future => Command::ToggleFuture,
            Tool::Restart => Command::Restart,
            Tool::Replay => Command::Replay,
            Tool::Sliders => Command::Toggle(Panel::Sliders),
            Tool::Shapes => Command::Toggle(Panel::Debug),
            Tool::Photo => Command::Screenshot,
            Tool::Gif => Command::ToggleGif,
            Tool::Help => Command::Toggle(Panel::Help),
            Tool::Menu => Command::ToMenu,
            Tool::Undo => Command::Edit(Gesture::Undo),
            Tool::Redo => Command::Edit(Gesture::Redo),
        })
    }

    pub fn key(&mut self, key: Key, is_down: bool, surface: &Surface) -> Option<Command> {
        let is_held = |name| KeySet::named(name).is_ok_and(|keys| keys.0 & self.actual.keys.down != 0);
        let (has_shift, is_paused) = (is_held("shift"), surface.state.playhead != Playhead::Playing);
        let tool = match if surface.state.has_tools() || key.name() == "escape" { key.name() } else { "" } {
            "escape" if is_down && surface.takes_escape => return Some(Command::Escape),
            // A playing scene may have its own use for these.
            "z" if is_down && is_paused && (is_held("ctrl") || is_held("super")) => {
                if has_shift {
                    Tool::Redo
                } else {
                    Tool::Undo
                }
            }
            "f1" => Tool::Help,
            "f2" => Tool::Shapes,
            "f3" => Tool::Sliders,
            "f4" if surface.state.tried.source.is_bundled() => Tool::Menu,
            "f5" => {
                if has_shift {
                    Tool::Replay
                } else {
                    Tool::Restart
                }
            }
            "f6" => Tool::Pause,
            "f7" => Tool::Back,
            "f8" => Tool::Step,
            "f9" => Tool::Future,
            "f10" => Tool::Gif,
            "f12" => Tool::Photo,
            _ => {
                self.send(if is_down { Event::KeyDown(key) } else { Event::KeyUp(key) }, surface);
                return None;
            }
        };
        self.scrub.take_if(|scrub| !is_down && tool == if scrub.is_forward { Tool::Step } else { Tool::Back });
        is_down.then(|| self.use_tool(tool))?
    }

    /// Moves through time from the clock that is `shown`, while a key or a button for that is down.
    pub fn scrub(&mut self, shown: u64, now: Duration) -> Option<Command> {
        let scrub = self.scrub.as_mut().filter(|scrub| scrub.next <= now)?;
        scrub.next = now + if scrub.count == 0 { SCRUB_DELAY } else { SCRUB_PERIOD };
        scrub.count += 1;
        let ticks = 1 + scrub.count / SLOW_SCRUB * 2;
        Some(if scrub.is_forward { Command::StepForward(ticks) } else { Command::Seek(shown.saturating_sub(ticks)) })
    }
}
