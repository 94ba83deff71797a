use crate::files::Files;
use crate::input::Input;
use crate::runner::Runner;
use crate::scene::ReloadMode;
use crate::script::{Loop, Premises};
use std::sync::Arc;

/// What a session knows of the runner without asking it.
pub struct Status {
    pub premises: Premises,
    pub clock: u64,
    pub input: Input,
    pub title: String,
    pub speed: f64,
    pub mode: ReloadMode,
    pub loops: Vec<Loop>,
    /// What the reload that has just been could not carry.
    pub notices: Vec<String>,
}

impl Status {
    pub fn of(runner: &Runner) -> Self {
        Self {
            premises: runner.premises(),
            clock: runner.clock(),
            input: runner.input(),
            title: runner.scene().title(),
            speed: runner.scene().speed(),
            mode: runner.mode(),
            loops: runner.loops(),
            notices: runner.take_notices(),
        }
    }

    pub fn files(&self) -> &Arc<Files> {
        &self.premises.files
    }
}
