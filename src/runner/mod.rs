//! The order of a tick, reloading, and going back in time. There are no threads here and no clock.
//!
//! A [`Checkpoint`] and the [`Tape`] lead to any later tick, exactly. So do a [`Start`] and the tape, more slowly: right after
//! a load, a Lua state holds nothing that the script's text and a snapshot don't.

mod checkpoint;
mod history;
mod moment;
pub mod options;
mod start;
mod tape;
mod timings;

pub use checkpoint::{Checkpoint, Checkpoints, Sizes};
pub use history::History;
pub use moment::Moment;
pub use start::{Loaded, Start};
pub use tape::Tape;
pub use timings::{Stats, Stopwatch, Timings, stopwatch};

use crate::frame::Frame;
use crate::input::{Button, Event, Input};
use crate::scene::{Declared, Generators, ReloadMode, Scene};
use crate::script::watchdog::{self, Task};
use crate::script::{Fault, LoadInputs, Loop, Requests, Saved, Script, Sink};
use crate::view::{self, Drawing};
use std::cell::Ref;
use std::collections::BTreeSet;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

/// What stays the same through a run.
#[derive(Clone)]
pub struct Run {
    pub seed: u64,
    /// From the command line, which wins over the scene's own.
    pub reload: Option<ReloadMode>,
    pub tape: Arc<Tape>,
    /// `None` keeps the run silent.
    pub sink: Option<Sink>,
}

impl Run {
    pub fn muted(&self) -> Self {
        Self { sink: None, ..self.clone() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Script,
    Physics,
}

/// What came of a tick.
#[derive(Default)]
pub struct Ticked {
    pub requests: Requests,
    /// What changed, if a param reloaded the scene.
    pub reloaded: Option<Vec<String>>,
    /// Whether that or a restart has brought in another Lua state.
    pub has_new_script: bool,
    /// Why a change to a param didn't take. The scene went on without it.
    pub refusal: Option<Fault>,
    /// `scene.saved`, if the tick has changed it.
    pub saved: Option<Saved>,
}

/// The one line that says what a reload changed.
pub fn describe_reload(file: &Path, changes: &[String]) -> String {
    let mut said = changes.iter().take(6).cloned().collect::<Vec<_>>().join(", ");
    match changes.len() {
        0 => said += "new code, with every value as it was",
        count @ 7.. => said += &format!(" and {} more", count - 6),
        _ => {}
    }
    format!("reloaded {}: {said}", file.display()).replace(char::is_control, " ")
}

pub struct Runner {
    run: Run,
    /// Its checkpoints have it too.
    script: Rc<Script>,
    declared: Arc<Declared>,
    /// The generator as this life of the scene began, which every reload's top level gets again.
    birth_generators: Generators,
    /// The same for `scene.saved`, and what that was when it was last looked at.
    birth_saved: Saved,
    saved: Saved,
    /// What the top level drew.
    backdrop: Rc<Drawing>,
    /// Ticks since the run began.
    clock: u64,
    wants_restart: bool,
    /// Whether it is just as a restart would leave it.
    is_newborn: bool,
    /// In a replay, the params whose changes are passed over, and until when.
    passed_over: (BTreeSet<String>, u64),
}

impl Runner {
    pub fn clock(&self) -> u64 {
        self.clock
    }

    pub fn scene(&self) -> Ref<'_, Scene> {
        self.script.host().scene.borrow()
    }

    pub fn params(&self) -> crate::scene::Params {
        self.script.host().params.borrow().clone()
    }

    pub fn files(&self) -> &Arc<crate::files::Files> {
        &self.script.host().files
    }

    pub fn input(&self) -> Input {
        self.script.host().input.get()
    }

    pub fn lua_bytes(&self) -> usize {
        self.script.bytes()
    }

    pub fn mode(&self) -> ReloadMode {
        self.run.reload.unwrap_or_else(|| self.scene().reload_mode())
    }

    /// Those of the top level.
    pub fn take_requests(&self) -> Requests {
        self.script.host().requests.take()
    }

    /// The code that the top level quit with, if it did.
    pub fn take_quit(&self) -> Option<u8> {
        self.take_requests().quit
    }

    pub fn saved(&self) -> &Saved {
        &self.saved
    }

    /// `scene.saved`, if it has changed since the last look.
    pub fn look_at_saved(&mut self) -> Result<Option<Saved>, Fault> {
        let saved = self.script.saved()?;
        Ok((std::mem::replace(&mut self.saved, saved.clone()) != saved).then_some(saved))
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.script.take_notices()
    }

    pub fn loops(&self) -> Vec<Loop> {
        self.script.loops()
    }

    pub fn set_run(&mut self, run: Run) {
        self.script.host().sink.replace(run.sink.clone());
        self.run = run;
    }

    /// It has the same script, not a copy.
    fn twin(&self) -> Self {
        Self {
            run: self.run.clone(),
            script: self.script.clone(),
            declared: self.declared.clone(),
            birth_generators: self.birth_generators.clone(),
            birth_saved: self.birth_saved.clone(),
            saved: self.saved.clone(),
            backdrop: self.backdrop.clone(),
            passed_over: self.passed_over.clone(),
            ..*self
        }
    }

    pub fn frame(&self) -> Frame {
        view::frame(&self.scene(), [&self.backdrop, &self.script.host().drawing.borrow()])
    }

    /// Runs one tick with the tape's events. `phase_ends` is told as each part is done.
    /// After an error the runner is in the middle of that tick, and must be dropped.
    pub fn tick(&mut self, phase_ends: &mut dyn FnMut(Phase)) -> Result<Ticked, Fault> {
        let (events, mut ticked) = (self.run.tape.at(self.clock + 1), Ticked::default());
        let before = Rc::as_ptr(&self.script);
        self.change_life(&events, &mut ticked)?;
        ticked.has_new_script = Rc::as_ptr(&self.script) != before;
        self.is_newborn = false;
        let (script, host) = (&self.script, self.script.host());
        let mut input = host.input.get();
        input.begin_tick();
        let mut scene = host.scene.borrow_mut();
        for event in &events {
            match event {
                Event::Press(Button::Left) if !input.is_down(Button::Left) => scene.grab(input.pointer),
                Event::Release(Button::Left) => scene.release(),
                _ => {}
            }
            input.apply(event);
        }
        scene.tick += 1;
        drop(scene);
        host.input.set(input);
        host.drawing.borrow_mut().clear();
        script.set_typed(
            events
                .iter()
                .filter_map(|event| if let Event::Text(letter) = event { Some(letter) } else { None })
                .collect(),
        );
        script.run_timers()?;
        script.call("update")?;
        self.clock += 1;
        let listening = script.listening()?;
        phase_ends(Phase::Script);

        watchdog::begin(Task::Step);
        let happenings = script.change(|scene| scene.step(input.pointer, listening))?;
        if watchdog::is_pulled() {
            let hint = Some("are very many bodies on one spot? If it is only slow, raise --timeout".into());
            return Err(Fault {
                hint,
                ..Fault::in_file(&host.files.source.shown, "the physics step ran past its time limit")
            });
        }
        phase_ends(Phase::Physics);

        script.tell(&happenings)?;
        script.change(|scene| {
            scene.reap();
            Ok(())
        })?;
        script.call("draw")?;
        script.paint_canvases()?;
        watchdog::begin(Task::Idle);
        ticked.requests = host.requests.take();
        self.wants_restart = ticked.requests.restart;
        ticked.saved = self.look_at_saved()?;
        phase_ends(Phase::Script);
        Ok(ticked)
    }

    /// Restarts and changes of params come before the rest of a tick.
    fn change_life(&mut self, events: &[Event], ticked: &mut Ticked) -> Result<(), Fault> {
        let (mut reloads, mut said, mut taken) = (false, Vec::new(), Vec::new());
        for event in events {
            let Event::Set(set) = event else { continue };
            let (name, typed) = &**set;
            if self.clock >= self.passed_over.1 || !self.passed_over.0.contains(name) {
                taken.push((name, typed));
                match self.script.host().params.borrow_mut().set(name, typed) {
                    Ok(false) => {}
                    Ok(true) => (reloads, _) = (true, said.push(format!("param {name} = {typed}"))),
                    Err(why) => {
                        ticked.refusal =
                            Some(Fault { is_usage: true, ..Fault::in_file(&self.files().source.shown, why) })
                    }
                }
            }
        }
        if events.contains(&Event::Restart) && (reloads || !self.is_newborn) {
            self.restart(Generators::new(self.run.seed))
        } else if self.wants_restart {
            let (generators, loops) = (self.scene().generators.clone(), self.loops());
            self.restart(generators).map(|()| self.script.keep_loops(&loops))
        } else if reloads {
            match self.reloaded(self.files().clone()) {
                Ok((mut next, _, _)) => {
                    next.passed_over = std::mem::take(&mut self.passed_over);
                    // A replay has come only to the tick before this one's changes.
                    taken.iter().for_each(|(name, typed)| _ = next.script.host().params.borrow_mut().set(name, typed));
                    (*self, ticked.reloaded) = (next, Some(said));
                }
                Err(fault) => ticked.refusal = Some(fault),
            }
            Ok(())
        } else {
            Ok(())
        }
    }

    fn restart(&mut self, generators: Generators) -> Result<(), Fault> {
        let load_inputs = LoadInputs {
            files: self.files().clone(),
            seed: self.run.seed,
            generators,
            params: self.params(),
            saved: self.saved.clone(),
        };
        let next = Loaded::new(&self.run, load_inputs)?.into_runner(&self.run, self.clock, self.input());
        *self = Self { passed_over: std::mem::take(&mut self.passed_over), ..next };
        Ok(())
    }

    /// Runs silently until the clock reads `until`.
    pub fn catch_up(&mut self, until: u64) -> Result<(), Fault> {
        let run = self.run.clone();
        self.set_run(run.muted());
        while self.clock < until {
            self.tick(&mut |_| {})?;
        }
        self.set_run(run);
        Ok(())
    }
}

#[cfg(test)]
mod tests;
