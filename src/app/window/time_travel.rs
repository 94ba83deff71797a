//! Pausing, moving through the past, and looking into the future.

use super::conductor::Conductor;
use super::reloading::Purpose;
use crate::app::worker::{Pending, Worker};
use crate::runner::{TICKS_AHEAD, foresee};
use glam::Vec2;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A look ahead that is younger than this may finish before a newer one starts, so that a dragged slider shows paths.
const WORTH_FINISHING: Duration = Duration::from_millis(150);

type Places = Vec<Vec<(u32, Vec2)>>;

#[derive(Default)]
pub struct Future {
    pub is_shown: bool,
    /// A tick at a time, from the moment shown.
    pub places: Places,
    is_current: bool,
    look: Option<Look>,
}

struct Look {
    _worker: Worker,
    pending: Pending<Places>,
    began: Instant,
    /// The clock that it has reached, and those that it runs from and to.
    progress: (Arc<AtomicU64>, u64, u64),
}

impl Future {
    /// The moment shown is another.
    pub fn forget(&mut self) {
        (self.is_current, self.look) = (false, None);
        self.places.clear();
    }

    /// The script or a param has changed. The old paths stay until the new ones are ready.
    pub fn redraw(&mut self) {
        self.is_current = false;
    }

    pub fn is_busy(&self) -> bool {
        self.look.is_some()
    }

    /// How long it has been at work, and how far it has got.
    pub fn progress(&self) -> Option<(Duration, f64)> {
        self.look.as_ref().map(|look| (look.began.elapsed(), share_done(&look.progress)))
    }
}

pub fn share_done((reached, from, to): &(Arc<AtomicU64>, u64, u64)) -> f64 {
    reached.load(Relaxed).saturating_sub(*from) as f64 / to.saturating_sub(*from).max(1) as f64
}

impl Conductor<'_> {
    /// The clock of the moment that is shown.
    pub(super) fn shown_clock(&self) -> u64 {
        self.cursor.or(self.history.newest().map(|moment| moment.clock)).unwrap_or(0)
    }

    fn is_resuming(&self) -> bool {
        self.job.as_ref().is_some_and(|job| job.purpose == Purpose::Resume)
    }

    /// F6. It also cancels a catch-up.
    pub(super) fn toggle_pause(&mut self) {
        match self.cursor {
            _ if self.job.as_ref().is_some_and(|job| job.holds_scene() && job.began.elapsed() > super::hud::SLOW) => {
                self.cancel()
            }
            Some(cursor) => self.resume_from(cursor),
            None => self.is_paused = !self.is_paused,
        }
    }

    pub(super) fn cancel(&mut self) {
        self.job = None;
        self.hud.tell("Cancelled".into());
    }

    fn resume_from(&mut self, clock: u64) {
        if let Some(status) = self.status.as_ref().filter(|_| self.job.is_none()) {
            self.job = Some(self.go_back(Purpose::Resume, clock, status.premises.files.clone()));
        }
    }

    /// Pauses, and shows the tick nearest to `clock` that history has.
    pub(super) fn seek(&mut self, clock: u64) {
        let Some((first, last)) = self.history.span().filter(|_| !self.is_resuming()) else { return };
        let cursor =
            self.history.back_from(clock.max(first)).next().map(|moment| moment.clock).filter(|clock| *clock < last);
        if cursor != self.cursor {
            self.future.forget();
        }
        (self.is_paused, self.cursor, self.hud.is_stale) = (true, cursor, true);
    }

    /// Forward through history, and past its end by running a tick.
    pub(super) fn step_forward(&mut self, ticks: u64) {
        self.is_paused = true;
        match self.cursor {
            Some(cursor) => {
                // A tick that failed has left no moment.
                let next = (cursor + ticks..)
                    .take(3)
                    .find(|clock| self.history.back_from(*clock).next().is_some_and(|moment| moment.clock > cursor));
                self.seek(next.unwrap_or(u64::MAX));
            }
            None if self.halt.is_none() && self.job.is_none() => self.tick(),
            None => {}
        }
    }

    pub(super) fn follow_future(&mut self) {
        let is_wanted = self.future.is_shown && self.is_paused && (self.halt.is_none() || self.cursor.is_some());
        let (clock, future) = (self.shown_clock(), &mut self.future);
        if !is_wanted {
            return future.forget();
        }
        if let Some(look) = &mut future.look {
            self.hud.is_stale |= look.began.elapsed() > super::hud::SLOW;
            match look.pending.wait(Duration::ZERO) {
                Some(places) => {
                    (future.places, future.look, self.hud.is_stale) = (places.unwrap_or_default(), None, true)
                }
                None if future.is_current || look.began.elapsed() < WORTH_FINISHING => return,
                None => {}
            }
        }
        let (Some(start), Some(status), false) =
            (self.history.start_before(clock).cloned(), &self.status, future.is_current)
        else {
            return;
        };
        let (run, files, next) =
            (self.run.clone(), status.premises.files.clone(), (clock, self.controls.pending_sets()));
        let (worker, progress) = (
            Worker::new(&self.plan.source.shown, self.plan.timeout()),
            (Arc::<AtomicU64>::default(), start.clock(), clock + TICKS_AHEAD),
        );
        let reached = progress.0.clone();
        let pending = worker.ask(move |_| foresee(&run, &start, next, &files, &|clock| reached.store(clock, Relaxed)));
        (future.is_current, future.look) =
            (true, Some(Look { _worker: worker, pending, began: Instant::now(), progress }));
    }
}
