use crate::files::Files;
use crate::input::Input;
use crate::runner::{Run, Runner, Start};
use crate::scene::{Field, Kind, Params, ReloadMode};
use crate::script::{LoadInputs, Loop, Saved};
use std::sync::Arc;

/// What a session knows of the runner without asking it.
pub struct Status {
    pub load_inputs: LoadInputs,
    pub clock: u64,
    pub input: Input,
    pub title: String,
    pub speed: f64,
    pub has_tools: bool,
    pub is_fullscreen: bool,
    pub saved: Saved,
    pub mode: ReloadMode,
    pub loops: Vec<Loop>,
    /// What the reload that has just been could not carry.
    pub notices: Vec<String>,
}

impl Status {
    pub fn of(runner: &Runner) -> Self {
        Self {
            load_inputs: runner.load_inputs(),
            clock: runner.clock(),
            input: runner.input(),
            title: runner.scene().title(),
            speed: runner.scene().speed(),
            has_tools: runner.scene().setting(Kind::Scene, Field::Tools).is_true(),
            is_fullscreen: runner.scene().setting(Kind::Scene, Field::Fullscreen).is_true(),
            saved: runner.saved().clone(),
            mode: runner.mode(),
            loops: runner.loops(),
            notices: runner.take_notices(),
        }
    }

    pub fn params(&self) -> Params {
        self.load_inputs.params.clone()
    }

    /// From the restart at which the clock read `from`.
    pub fn replay(&self, run: &Run, files: Arc<Files>, from: u64, until: u64) -> Start {
        match from {
            0 => Start::replay(run, files, self.params(), until),
            _ => Start::Replayed { files, params: self.params(), saved: self.saved.clone(), from, until },
        }
    }

    pub fn files(&self) -> &Arc<Files> {
        &self.load_inputs.files
    }
}
