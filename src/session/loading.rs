//! A script that loads while the scene plays on, and what is then to be done with it.

use super::executor::{Executor, Job};
use super::mode::Purpose;
use super::status::Status;
use crate::files::Files;
use crate::runner::{Loaded, Run, Start};
use crate::scene::{Generators, ReloadMode};
use crate::script::LoadInputs;
use std::sync::Arc;
use std::time::Duration;

pub struct Loading {
    pub purpose: Purpose,
    pub files: Arc<Files>,
    pub began: Duration,
    pub job: Box<dyn Job<Loaded>>,
}

impl Loading {
    /// `status` is that of the running scene, if there is one.
    pub fn begin(
        executor: &mut impl Executor,
        run: Run,
        status: Option<&Status>,
        (purpose, files): (Purpose, Arc<Files>),
        now: Duration,
    ) -> Self {
        let generators = status
            .filter(|_| purpose == Purpose::Save)
            .map_or(Generators::new(run.seed), |it| it.load_inputs.generators.clone());
        let params = status.map_or_else(|| run.tape.first_params(), |status| status.load_inputs.params.clone());
        let saved = match (status, purpose) {
            (Some(status), Purpose::Save) => &status.load_inputs.saved,
            (Some(status), Purpose::Restart | Purpose::Aim(1.., _)) => &status.saved,
            _ => &run.tape.opening.saved,
        };
        let load_inputs = LoadInputs { files: files.clone(), seed: run.seed, generators, params, saved: saved.clone() };
        Self {
            purpose,
            files,
            began: now,
            job: executor.spawn_aside(move |_| Loaded::new(&run, load_inputs.clone()).map(Some)),
        }
    }

    /// How the script starts, given the `mode` that it is to reload in. `None` if it is merged with the running scene.
    pub fn start(&self, run: &Run, status: Option<&Status>, mode: ReloadMode) -> Option<Start> {
        let files = self.files.clone();
        let Some(status) = status else { return Some(Start::first(run, files)) };
        let (params, clock) = (status.load_inputs.params.clone(), status.clock);
        match (self.purpose, mode) {
            (Purpose::Aim(from, until), _) => Some(status.replay(run, files, from, until)),
            (Purpose::Replay, _) | (Purpose::Save, ReloadMode::Replay) => {
                Some(Start::replay(run, files, params, clock))
            }
            (Purpose::Restart, _) | (_, ReloadMode::Restart) => {
                Some(Start::Fresh { files, params, saved: status.saved.clone(), clock, input: status.input })
            }
            _ => None,
        }
    }
}
