//! Aiming: the search for the numbers that bring a body to a point.
//!
//! Each trial rewrites the script and runs it from the start of the scene, so what is found holds after a restart too.

mod dials;
mod search;
mod trial;

use super::subject::Subject;
use super::undo_stack::Edit;
use crate::scene::{Dimension, Units};
use crate::session::executor::{Executor, Job};
use crate::session::state::PlayerState;
use crate::view::overlay::measure;
use glam::DVec2;
use search::Search;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use trial::{Miss, Shot, Trial};

/// A search is over after this many trials. A path that only passes the target at another time ends it after fewer.
const MOST_TRIALS: u32 = 3000;
const TRIALS_FOR_TIME: u32 = 100;
/// A search gives way to one for a newer target after this long, and shows what it has.
const SHORTEST_SEARCH: Duration = Duration::from_millis(60);
/// How long it goes on after the release, if the body already covers the target and if it doesn't. A web page has one
/// thread, and needs that long for a shot off a wall.
const LAST_TRY: [Duration; 2] = [Duration::from_millis(400), Duration::from_secs(15)];
/// In a heavy scene it goes on at least until it has made this many trials.
const FEWEST_TRIALS: u32 = 12;
/// In the window's pixels: how much further from the target rounder numbers may take the body.
const ROUNDING_SLACK: f64 = 2.0;

pub enum Finding {
    /// The best so far, and how near that is if it misses. There is no edit for the numbers that the script has.
    Nearer(Option<Edit>, Option<String>),
    Hit(Option<Edit>),
    Miss(String),
}

#[derive(Clone)]
struct Attempt {
    values: Vec<f64>,
    miss: Miss,
}

/// What the lanes of one search share.
#[derive(Default)]
struct Tally {
    best: Option<Attempt>,
    trials: u32,
}

/// A search for one target.
struct Round {
    target: DVec2,
    began: Duration,
    tally: Arc<Mutex<Tally>>,
    lanes: Vec<Box<dyn Job<()>>>,
}

pub struct Aim {
    shot: Arc<Shot>,
    units: Units,
    /// Within this of the target, the body covers it.
    reach: f64,
    target: DVec2,
    /// The best of the last search that was shown, from which the next one starts.
    values: Vec<f64>,
    round: Option<Round>,
    released: Option<Duration>,
    rounding: Option<Box<dyn Job<Vec<f64>>>>,
}

fn locked(tally: &Mutex<Tally>) -> MutexGuard<'_, Tally> {
    tally.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tally {
    fn is_over(&self, shot: &Shot) -> bool {
        // One number can't settle both the place and the time.
        let settles = self.trials >= TRIALS_FOR_TIME || shot.dials.len() < 2;
        let hits = |miss: Miss| if settles { miss.nearest } else { miss.on_time }.length() <= shot.pixel;
        self.trials >= MOST_TRIALS || self.best.as_ref().is_some_and(|best| hits(best.miss))
    }
}

impl Aim {
    /// For the point of the subject's path that is `ticks` ahead. `pixel` is the size of a window's pixel in the world.
    pub fn new(
        subject: &Subject,
        ticked: &BTreeSet<String>,
        state: &PlayerState,
        ticks: usize,
        target: DVec2,
        pixel: f64,
    ) -> Result<Self, String> {
        let (source, dials) = dials::find(subject, ticked)?;
        let (values, body) = (dials.iter().map(|dial| dial.start).collect(), subject.object().clone());
        let reach = subject.scene().body(&body).shape.core_radius().max(4.0 * pixel);
        let start = state.replay_to_shown(subject.preview.files.clone()).ok_or("The scene has not started.")?;
        let shot = Arc::new(Shot { run: state.supposed_run(), start, source, dials, body, ticks, pixel });
        Ok(Self {
            shot,
            units: subject.scene().units(),
            reach,
            target,
            values,
            round: None,
            released: None,
            rounding: None,
        })
    }

    pub fn target(&self) -> DVec2 {
        self.target
    }

    pub fn point_at(&mut self, target: DVec2) {
        self.target = if self.released.is_none() { target } else { self.target };
    }

    pub fn release(&mut self, now: Duration) {
        self.released.get_or_insert(now);
    }

    pub fn busy_since(&self) -> Option<Duration> {
        let round = self.round.as_ref().filter(|round| !round.lanes.is_empty() || round.target != self.target);
        self.released.or(round.map(|round| round.began))
    }

    pub fn follow(&mut self, executor: &mut impl Executor, now: Duration) -> Option<Finding> {
        if let Some(rounding) = &mut self.rounding {
            let values = rounding.poll()?.unwrap_or_else(|_| self.values.clone());
            return Some(Finding::Hit(self.shot.edit(&values)));
        }
        let Some(round) = &mut self.round else { return self.search(executor, now, None) };
        let was_running = !round.lanes.is_empty();
        round.lanes.retain_mut(|lane| lane.poll().is_none());
        let (best, trials, is_over) = {
            let tally = locked(&round.tally);
            (tally.best.clone(), tally.trials, tally.is_over(&self.shot) || round.lanes.is_empty())
        };
        round.lanes.retain(|_| !is_over);
        let (is_ripe, is_stale) =
            (is_over || (now >= round.began + SHORTEST_SEARCH && trials > 0), round.target != self.target);
        let shown = best.as_ref().filter(|best| is_ripe && (best.values != self.values || (was_running && is_over)));
        let finding = shown.map(|best| {
            self.values.clone_from(&best.values);
            Finding::Nearer(self.shot.edit(&best.values), (!self.covers(best)).then(|| self.shortfall(best)))
        });
        let patience = LAST_TRY[usize::from(!best.as_ref().is_some_and(|best| self.covers(best)))];
        match self.released {
            _ if is_stale && is_ripe => self.search(executor, now, finding),
            Some(released) if !is_stale && (is_over || (now >= released + patience && trials >= FEWEST_TRIALS)) => {
                self.conclude(executor, best).or(finding)
            }
            _ => finding,
        }
    }

    fn covers(&self, attempt: &Attempt) -> bool {
        attempt.miss.nearest.length() <= self.reach
    }

    fn shortfall(&self, best: &Attempt) -> String {
        format!(
            "The nearest path found misses by {}.",
            measure(self.units, Dimension::Length, best.miss.nearest.length())
        )
    }

    /// Starts a search on each core. It passes `finding` on.
    fn search(&mut self, executor: &mut impl Executor, now: Duration, finding: Option<Finding>) -> Option<Finding> {
        self.round = None;
        let (tally, target) = (Arc::<Mutex<Tally>>::default(), self.target);
        let lanes = (0..executor.lanes()).map(|lane| {
            let (shot, tally) = (self.shot.clone(), tally.clone());
            let mut search = Search::new(&shot.dials, self.values.clone(), lane);
            let mut trial = Trial::new(search.propose());
            executor.spawn_aside(move |owner| {
                let Some(miss) = trial.slice(&shot, target, owner) else { return Ok(None) };
                let (values, mut tally) = (std::mem::take(&mut trial.values), locked(&tally));
                tally.trials += 1;
                let score = |miss: Miss| miss.score(shot.pixel);
                if let Some(miss) =
                    miss.filter(|it| tally.best.as_ref().is_none_or(|best| score(*it) < score(best.miss)))
                {
                    tally.best = Some(Attempt { values: values.clone(), miss });
                }
                search.learn(values, miss);
                trial = Trial::new(search.propose());
                Ok(tally.is_over(&shot).then_some(()))
            })
        });
        self.round = Some(Round { lanes: lanes.collect(), target, began: now, tally });
        finding
    }

    /// Ends the search. A hit is tried with rounder numbers first, the roundest first.
    fn conclude(&mut self, executor: &mut impl Executor, best: Option<Attempt>) -> Option<Finding> {
        self.round = None;
        let best = match best {
            Some(best) if self.covers(&best) => best,
            Some(best) => return Some(Finding::Miss(format!("{} The script stays as it was.", self.shortfall(&best)))),
            None => {
                return Some(Finding::Miss("Run again from the start, the scene doesn't have this body now.".into()));
            }
        };
        let (shot, target) = (self.shot.clone(), self.target);
        let rounded = move |shot: &Shot, values: &[f64], digits| {
            Trial::new(shot.dials.iter().zip(values).map(|(dial, value)| dial.rounded(*value, digits)).collect())
        };
        let (mut digits, mut trial) = (1, rounded(&shot, &best.values, 1));
        self.rounding = Some(executor.spawn_aside(move |owner| {
            let Some(miss) = trial.slice(&shot, target, owner) else { return Ok(None) };
            let most = best.miss.score(shot.pixel) + ROUNDING_SLACK * shot.pixel;
            if digits == dials::MOST_DIGITS || miss.is_some_and(|miss| miss.score(shot.pixel) <= most) {
                return Ok(Some(std::mem::take(&mut trial.values)));
            }
            digits += 1;
            trial = rounded(&shot, &best.values, digits);
            Ok(None)
        }));
        None
    }
}
