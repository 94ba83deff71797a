//! A script that loads while the scene plays on, and what is then to be done with it.

use super::executor::{Executor, Job};
use super::mode::Purpose;
use super::status::Status;
use crate::files::Files;
use crate::runner::{Loaded, Run, Start};
use crate::scene::{Luck, ReloadMode};
use crate::script::Premises;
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
        let luck =
            status.filter(|_| purpose == Purpose::Save).map_or(Luck::new(run.seed), |it| it.premises.luck.clone());
        let params = status.map_or_else(|| run.tape.first_params(), |status| status.premises.params.clone());
        let premises = Premises { files: files.clone(), seed: run.seed, luck, params };
        Self {
            purpose,
            files,
            began: now,
            job: executor.spawn_aside(move |_| Loaded::new(&run, premises.clone()).map(Some)),
        }
    }

    /// How the script starts, given the `mode` that it is to reload in. `None` if it is merged with the running scene.
    pub fn start(&self, run: &Run, status: Option<&Status>, mode: ReloadMode) -> Option<Start> {
        let files = self.files.clone();
        let Some(status) = status else { return Some(Start::first(run, files)) };
        let (params, clock) = (status.premises.params.clone(), status.clock);
        match (self.purpose, mode) {
            (Purpose::Aim(from, until), _) => Some(Start::Replayed { files, params, from, until }),
            (Purpose::Replay, _) | (Purpose::Save, ReloadMode::Replay) => {
                Some(Start::Replayed { files, params, from: 0, until: clock })
            }
            (Purpose::Restart, _) | (_, ReloadMode::Restart) => {
                Some(Start::Fresh { files, params, clock, input: status.input })
            }
            _ => None,
        }
    }
}
