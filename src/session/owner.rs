//! All of a session that holds Lua states: the runner and its checkpoints. It stays where the executor runs work.
//!
//! A checkpoint is restored in place, so there is one runner at a time. To visit the past, or to try a new script, it
//! leaves a checkpoint of the present behind. Unless the session then settles where it has got to, it comes back to that.

use super::status::Status;
use crate::runner::{Checkpoint, Checkpoints, Moment, Run, Runner, Sizes, Start, Stopwatch, Ticked, Timings};
use crate::script::Fault;
use std::sync::Arc;

/// The way to a tick of the history.
#[derive(Clone)]
pub struct Route {
    pub run: Run,
    /// That of the script which ran then. With no checkpoint to hand, the run is repeated from there.
    pub start: Start,
    pub clock: u64,
}

/// What came of a tick.
pub struct Played {
    pub status: Status,
    pub ticked: Ticked,
    pub timings: Timings,
    pub moment: Arc<Moment>,
    /// If they have changed.
    pub checkpoints: Option<Sizes>,
}

enum Whereabouts {
    Present,
    /// With the present, unless there is none: no script has loaded, or its last tick failed.
    Away(Option<Box<Checkpoint>>),
}

pub struct RunnerOwner {
    pub(super) stopwatch: Stopwatch,
    runner: Option<Runner>,
    whereabouts: Whereabouts,
    checkpoints: Checkpoints,
    /// The past tick that was last visited, since a dragged slider asks for its future again and again.
    visited: Option<Checkpoint>,
    /// Those of a replay, which take the place of the others if the session settles there.
    pub(super) replayed: Option<Checkpoints>,
}

fn no_scene() -> Fault {
    Fault { message: "Carom itself has lost the scene; please report it".into(), ..Fault::default() }
}

impl RunnerOwner {
    pub fn new(stopwatch: Stopwatch) -> Self {
        let (whereabouts, checkpoints) = (Whereabouts::Present, Checkpoints::default());
        Self { stopwatch, runner: None, whereabouts, checkpoints, visited: None, replayed: None }
    }

    /// The runner, wherever it is.
    pub(super) fn runner(&mut self) -> Result<&mut Runner, Fault> {
        self.runner.as_mut().ok_or_else(no_scene)
    }

    /// The runner at the present.
    pub(super) fn present(&mut self) -> Result<&mut Runner, Fault> {
        if let Whereabouts::Away(present) = std::mem::replace(&mut self.whereabouts, Whereabouts::Present) {
            (self.runner, self.replayed) = (None, None);
            self.runner = present.map(|present| present.restore()).transpose()?;
        }
        self.runner()
    }

    /// `oldest` is the first clock that history still has. A tick that fails leaves no runner.
    pub(super) fn tick(&mut self, oldest: u64) -> Result<Played, Fault> {
        let stopwatch = self.stopwatch;
        self.visited = None;
        self.checkpoints.forget_before(oldest);
        self.present()?;
        let mut runner = self.runner.take().ok_or_else(no_scene)?;
        let (mut ticked, mut timings) = Timings::of_tick(&mut runner, Some(stopwatch))?;
        let (began, moment) = (stopwatch(), runner.moment(std::mem::take(&mut ticked.requests.plots)));
        timings.view = stopwatch().saturating_sub(began);
        let status = Status::of(&runner);
        let has_changed = self.checkpoints.note_work(&runner, timings.script + timings.physics, stopwatch);
        self.runner = Some(runner);
        Ok(Played {
            status,
            ticked,
            timings,
            moment: moment.into(),
            checkpoints: has_changed.then(|| self.checkpoints.sizes()),
        })
    }

    /// After a failed tick, comes back to the tick before it if a checkpoint makes that quick.
    pub(super) fn recover(&mut self, route: &Route) -> Result<(), Fault> {
        if let Some(checkpoint) = self.checkpoint_on(route) {
            let mut runner = checkpoint.restore()?;
            runner.set_run(route.run.clone());
            runner.catch_up(route.clock)?;
            self.runner = Some(runner);
        }
        Ok(())
    }

    fn checkpoint_on(&self, route: &Route) -> Option<&Checkpoint> {
        let present = if let Whereabouts::Away(present) = &self.whereabouts { present.as_deref() } else { None };
        let known = [present, self.visited.as_ref(), self.checkpoints.before(route.clock)].into_iter().flatten();
        known.filter(|it| (route.start.clock()..=route.clock).contains(&it.clock())).max_by_key(|it| it.clock())
    }

    /// Leaves the present behind. Says whether the runner is still as it was there.
    pub(super) fn leave(&mut self) -> bool {
        self.replayed = None;
        let is_present = matches!(self.whereabouts, Whereabouts::Present);
        if is_present {
            let present = self.runner.as_ref().map(|runner| Checkpoint::of(runner, self.checkpoints.newest()));
            self.whereabouts = Whereabouts::Away(present.map(Box::new));
        }
        is_present
    }

    /// Leaves the present, and puts a silent runner as near to the end of the route as it can without a tick.
    pub(super) fn set_out(&mut self, route: &Route) -> Result<&mut Runner, Fault> {
        let is_there = self.leave() && self.runner.as_ref().is_some_and(|runner| runner.clock() == route.clock);
        let mut runner = match self.runner.take().filter(|_| is_there) {
            Some(runner) => runner,
            None => match self.checkpoint_on(route) {
                Some(checkpoint) => checkpoint.restore()?,
                None => Runner::start(&route.run.muted(), &route.start, None)?.0,
            },
        };
        runner.set_run(route.run.muted());
        Ok(self.runner.insert(runner))
    }

    pub(super) fn note_visit(&mut self) {
        self.visited =
            self.runner.as_ref().map(|runner| Checkpoint::of(runner, self.checkpoints.before(runner.clock())));
    }

    /// Takes the place of a runner that is away.
    pub(super) fn bring_in(&mut self, runner: Runner) -> &mut Runner {
        self.runner.insert(runner)
    }

    /// Makes where the runner has got to the present.
    pub(super) fn settle(&mut self, run: Run, oldest: u64) -> Result<Sizes, Fault> {
        let runner = self.runner.as_mut().ok_or_else(no_scene)?;
        runner.set_run(run);
        (self.whereabouts, self.visited) = (Whereabouts::Present, None);
        if let Some(replayed) = self.replayed.take() {
            self.checkpoints = replayed;
        }
        self.checkpoints.take(runner, self.stopwatch);
        self.checkpoints.forget_before(oldest);
        Ok(self.checkpoints.sizes())
    }
}
