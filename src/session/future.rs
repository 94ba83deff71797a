//! The paths that the bodies will take from the moment shown. They follow the input that was recorded after it.

use super::desk::{Desk, Route};
use super::executor::{Executor, Failed, Job};
use super::journey::{Journey, Progress};
use crate::files::Files;
use crate::input::Event;
use crate::runner::Run;
use crate::script::Fault;
use glam::Vec2;
use std::sync::Arc;
use std::time::Duration;

/// Three seconds.
pub const TICKS_AHEAD: u64 = 180;
/// A look ahead that is younger than this may finish before a newer one starts, so that a dragged slider shows paths.
const WORTH_FINISHING: Duration = Duration::from_millis(150);

/// A tick at a time, each body's serial number and position.
type Places = Vec<Vec<(u32, Vec2)>>;

#[derive(Default)]
pub struct Future {
    pub is_shown: bool,
    pub places: Places,
    is_current: bool,
    look: Option<Look>,
}

struct Look {
    job: Box<dyn Job<Places>>,
    began: Duration,
    progress: Progress,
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

    /// The desk is wanted for something else.
    pub fn interrupt(&mut self) {
        self.is_current &= self.look.take().is_none();
    }

    /// When the work in hand began, and how far it has got.
    pub fn progress(&self) -> Option<(Duration, f64)> {
        self.look.as_ref().map(|look| (look.began, look.progress.share().unwrap_or_default()))
    }

    /// Says whether there are new paths. A script's error only ends them early.
    pub fn poll(&mut self) -> Result<bool, Failed> {
        let Some(result) = self.look.as_mut().and_then(|look| look.job.poll()) else { return Ok(false) };
        self.look = None;
        self.places = result.or_else(|failed| if failed.is_lost { Err(failed) } else { Ok(Places::new()) })?;
        Ok(true)
    }

    pub fn is_due(&self, now: Duration) -> bool {
        !self.is_current && self.look.as_ref().is_none_or(|look| now >= look.began + WORTH_FINISHING)
    }

    /// Looks ahead from the end of the route, under these files. `sets` come first, and stand against recorded ones.
    pub fn look(
        &mut self,
        executor: &mut impl Executor,
        route: Route,
        files: Arc<Files>,
        sets: Vec<Event>,
        now: Duration,
    ) {
        self.look = None;
        let tape = Arc::new(route.run.tape.supposing(route.clock + 1, sets, route.clock + TICKS_AHEAD));
        let journey = Journey::new(Route { run: Run { tape, ..route.run.muted() }, ..route });
        let mut foresight = Foresight { journey, files, progress: Progress::default(), places: Places::new() };
        let progress = foresight.progress.clone();
        progress.expect(TICKS_AHEAD);
        self.look = Some(Look { job: executor.spawn(move |desk| foresight.slice(desk)), began: now, progress });
        self.is_current = true;
    }
}

struct Foresight {
    journey: Journey,
    files: Arc<Files>,
    progress: Progress,
    places: Places,
}

impl Foresight {
    fn slice(&mut self, desk: &mut Desk) -> Result<Option<Places>, Fault> {
        if self.places.is_empty() {
            return self.set_out(desk).map(|()| None);
        }
        let runner = desk.runner()?;
        let before = runner.scene().tick;
        self.progress.count_tick();
        // A restart ends the paths, as an error does.
        let goes_on = runner.tick(&mut |_| {}).is_ok() && runner.scene().tick > before;
        self.places.extend(goes_on.then(|| runner.places()));
        Ok((!goes_on || self.places.len() as u64 > TICKS_AHEAD).then(|| std::mem::take(&mut self.places)))
    }

    fn set_out(&mut self, desk: &mut Desk) -> Result<(), Fault> {
        if !self.journey.advance(desk, &self.progress)? {
            return Ok(());
        } else if self.journey.length != Some(0) {
            desk.note_visit();
        }
        let runner = desk.runner()?;
        if !Arc::ptr_eq(runner.files(), &self.files) {
            *runner = runner.reloaded(self.files.clone())?.0;
        }
        self.places.push(runner.places());
        Ok(())
    }
}
