//! Sorts what the user does into the window's own controls and the scene's input.

use super::conductor::{Conductor, Exit};
use crate::frame::Projection;
use crate::input::{Button, Event, Input, Key};
use crate::scene::Param;
use crate::view::overlay::{sliders, timeline};
use glam::DVec2;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

/// How long F7 or F8 is held before it scrubs.
const SCRUB_DELAY: Duration = Duration::from_millis(300);
/// After this many ticks a scrub goes faster.
const SLOW_SCRUB: u64 = 90;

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
    /// Values from the sliders, which take effect on the next tick.
    sets: BTreeMap<String, String>,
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
    next: Instant,
    count: u64,
}

impl Controls {
    pub fn is_scrubbing(&self) -> bool {
        self.scrub.is_some()
    }

    pub fn pending_sets(&self) -> Vec<Event> {
        self.sets.iter().map(|(name, typed)| Event::Set(Box::new((name.clone(), typed.clone())))).collect()
    }
}

impl Conductor<'_> {
    /// The params as the sliders show them.
    pub(super) fn shown_params(&self) -> Vec<Param> {
        let Some(mut params) =
            self.status.as_ref().filter(|_| self.hud.shows_sliders).map(|status| status.premises.params.clone())
        else {
            return Vec::new();
        };
        self.controls.sets.iter().for_each(|(name, typed)| _ = params.set(name, typed));
        params.declared
    }

    /// Puts the next tick's events on the tape. While an input file plays, it alone works the pointer and the keys.
    pub(super) fn commit_input(&mut self) {
        let (Some(status), controls) = (&self.status, &mut self.controls) else { return };
        let mut events = std::mem::take(&mut controls.events);
        if self.plan.input_end().is_some_and(|end| status.clock < end) {
            (events, controls.is_out_of_step) = (Vec::new(), false);
        } else if self.plan.input_end().is_some_and(|end| status.clock == end) && events.is_empty() {
            controls.actual = status.input;
        } else if std::mem::take(&mut controls.is_out_of_step) {
            events = status.input.events_toward(&controls.actual);
        }
        self.run.tape.add(status.clock + 1, controls.pending_sets().into_iter().chain(events));
        controls.sets.clear();
    }

    fn send(&mut self, event: Event) {
        let (is_playing, controls) = (self.is_playing(), &mut self.controls);
        controls.actual.apply(&event);
        controls.is_out_of_step |= !is_playing;
        if is_playing {
            controls.events.pop_if(|last| matches!((&*last, &event), (Event::Move(_), Event::Move(_))));
            controls.events.push(event);
        }
    }

    pub(super) fn pointer_moved(&mut self, pointer: DVec2) {
        self.controls.pointer = pointer;
        let window = self.stage.size.unwrap_or(DVec2::ONE);
        match (&self.controls.drag, self.history.span()) {
            (Some(Drag::Timeline), Some(span)) => self.seek(timeline::clock_at(window, span, pointer)),
            (Some(Drag::Slider(param)), _) => {
                self.set_param(param.name.clone(), sliders::value_at(window, param, pointer))
            }
            (Some(_), _) => {}
            (None, _) => {
                let size = self.history.newest().map_or(window, |moment| moment.frame.size);
                // Hundredths keep a recording readable.
                self.send(Event::Move((Projection::fitting(size, window).undo(pointer) * 100.0).round() / 100.0));
            }
        }
    }

    fn set_param(&mut self, name: String, typed: String) {
        let is_set = |param: &Param| param.name == name && param.value.to_string() == typed;
        if !self.shown_params().iter().any(is_set) {
            self.controls.sets.insert(name, typed);
            self.future.redraw();
            self.hud.is_stale = true;
        }
    }

    pub(super) fn button(&mut self, button: Button, is_down: bool) {
        let (window, pointer, params) =
            (self.stage.size.unwrap_or(DVec2::ONE), self.controls.pointer, self.shown_params());
        let is_left_press = button == Button::Left && is_down;
        if is_left_press && std::mem::take(&mut self.hud.shows_help) {
            (self.controls.drag, self.hud.is_stale) = (Some(Drag::Spent), true);
        } else if is_left_press && self.is_paused && timeline::area(window).distance_squared(pointer) == 0.0 {
            self.controls.drag = Some(Drag::Timeline);
            self.pointer_moved(pointer);
        } else if let Some(param) = sliders::under(window, &params, pointer).filter(|_| is_left_press) {
            self.controls.drag = Some(if param.slider.is_some() { Drag::Slider(param.clone()) } else { Drag::Spent });
            self.set_param(param.name.clone(), sliders::value_at(window, param, pointer));
        } else if button != Button::Left || self.controls.drag.take().is_none() {
            self.pointer_moved(pointer);
            self.send(if is_down { Event::Press(button) } else { Event::Release(button) });
        }
    }

    pub(super) fn wheel(&mut self, notches: f64) {
        self.send(Event::Wheel(notches));
    }

    pub(super) fn key(&mut self, key: Key, is_down: bool) {
        match (key.name(), is_down) {
            ("f1", true) => self.hud.shows_help ^= true,
            ("escape", true) if self.hud.shows_help => self.hud.shows_help = false,
            ("escape", true) if self.job.as_ref().is_some_and(|job| job.holds_scene()) => self.cancel(),
            ("f2", true) => self.hud.shows_debug ^= true,
            ("f3", true) => self.hud.shows_sliders ^= true,
            ("f4", true) if self.plan.source.is_bundled() => self.exit = Some(Ok(Exit::ToMenu)),
            ("f5", true) => self.restart(),
            ("f6", true) => self.toggle_pause(),
            (name @ ("f7" | "f8"), true) => {
                self.controls.scrub = Some(Scrub { is_forward: name == "f8", next: Instant::now(), count: 0 })
            }
            (name @ ("f7" | "f8"), false) => {
                _ = self.controls.scrub.take_if(|scrub| scrub.is_forward == (name == "f8"))
            }
            ("f9", true) => self.future.is_shown ^= true,
            ("f10", true) => self.toggle_gif(),
            ("f12", true) => self.take_screenshot(),
            ("f1" | "f2" | "f3" | "f5" | "f6" | "f9" | "f10" | "f12", false) => return,
            _ => return self.send(if is_down { Event::KeyDown(key) } else { Event::KeyUp(key) }),
        }
        self.hud.is_stale = true;
        self.scrub();
    }

    /// Moves through time while F7 or F8 is down.
    pub(super) fn scrub(&mut self) {
        self.controls.is_out_of_step |= self.cursor.is_some();
        let Some(scrub) = self.controls.scrub.as_mut().filter(|scrub| scrub.next <= Instant::now()) else { return };
        scrub.next = Instant::now() + if scrub.count == 0 { SCRUB_DELAY } else { Duration::from_millis(16) };
        scrub.count += 1;
        let ticks = 1 + scrub.count / SLOW_SCRUB * 2;
        if scrub.is_forward { self.step_forward(ticks) } else { self.seek(self.shown_clock().saturating_sub(ticks)) }
    }
}
