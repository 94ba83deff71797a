//! What would come of the moment shown, under the script as it is saved or as a draft has it: a preview of the scene then, and
//! the paths that its bodies will take. The paths follow the input that was recorded after it.

use super::editor::Rewrite;
use super::executor::{Executor, Failed, Job};
use super::journey::{Journey, Progress};
use super::owner::{Route, RunnerOwner};
use crate::files::Files;
use crate::frame::Frame;
use crate::runner::{Runner, Start};
use crate::scene::{Params, Scene};
use crate::script::Fault;
use glam::Vec2;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

/// Three seconds.
pub const TICKS_AHEAD: u64 = 180;
/// A look ahead that is younger than this may finish before a newer one starts, so that a dragged slider shows paths.
const WORTH_FINISHING: Duration = Duration::from_millis(150);

/// A tick at a time, each body's serial number and position.
pub type Places = Vec<Vec<(u32, Vec2)>>;

/// The moment shown, as these files make it.
pub struct Preview {
    pub files: Arc<Files>,
    pub scene: Scene,
    pub params: Params,
    pub frame: Arc<Frame>,
    /// If they were run from the start, the way here, oldest first.
    pub past: Option<Places>,
    /// Whether they were merged in, and that changed no value.
    pub is_unchanged: bool,
}

/// A change to a file that has not been written.
#[derive(Clone)]
pub struct Draft {
    pub rewrite: Rewrite,
    /// Whether it is run from the start, or else as a save would be.
    pub replays: bool,
}

/// What is to be worked out.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Request {
    pub preview: bool,
    pub paths: bool,
}

/// The way to the moment shown.
#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Approach {
    /// As the run went, and then these files take over.
    Travel(Arc<Files>),
    Replay(Start),
}

#[derive(Default)]
pub struct Future {
    /// Whether the user has asked for paths. The editor makes requests of its own.
    pub is_shown: bool,
    editors_request: Request,
    pub draft: Option<Draft>,
    /// Both stay until newer ones are ready.
    pub preview: Option<Arc<Preview>>,
    pub places: Places,
    /// What the newest look was for, unless something has changed since.
    granted: Option<Request>,
    /// Whether that look has come to its preview, and why not if it has failed.
    verdict: Option<Result<(), String>>,
    look: Option<Look>,
}

struct Look {
    job: Box<dyn Job<Places>>,
    began: Duration,
    progress: Progress,
    /// Where its preview is put, until that has been taken.
    preview: Option<Arc<OnceLock<Arc<Preview>>>>,
}

impl Future {
    pub fn request(&self) -> Request {
        Request { paths: self.is_shown || self.editors_request.paths, ..self.editors_request }
    }

    /// Says whether that is news.
    pub fn suppose(&mut self, request: Request, draft: Option<Draft>) -> bool {
        let is_same = draft.as_ref().map_or(self.draft.is_none(), |draft| self.has_draft(&draft.rewrite));
        if !is_same {
            self.draft = draft;
            self.redraw();
        }
        (std::mem::replace(&mut self.editors_request, request) != request) | !is_same
    }

    pub fn has_draft(&self, rewrite: &Rewrite) -> bool {
        self.draft.as_ref().is_some_and(|own| (&own.rewrite.path, &own.rewrite.new) == (&rewrite.path, &rewrite.new))
    }

    /// The preview of the files or the draft as they are now, or why there can be none. It is `None` until that is known.
    pub fn outcome(&self) -> Option<Result<&Arc<Preview>, &str>> {
        self.verdict.as_ref()?.as_ref().map(|()| self.preview.as_ref()).map_err(String::as_str).transpose()
    }

    /// The moment shown is another.
    pub fn forget(&mut self) {
        self.redraw();
        (self.look, self.preview) = (None, None);
        self.places.clear();
    }

    /// The script or a param has changed.
    pub fn redraw(&mut self) {
        (self.granted, self.verdict) = (None, None);
    }

    /// The runner is wanted for something else.
    pub fn interrupt(&mut self) {
        if self.look.take().is_some() {
            self.granted = None;
        }
    }

    /// When the work in hand began, and how far it has got.
    pub fn progress(&self) -> Option<(Duration, f64)> {
        self.look.as_ref().map(|look| (look.began, look.progress.share().unwrap_or_default()))
    }

    /// Says whether there is a new preview, or new paths. A script's error only ends the paths early.
    pub fn poll(&mut self) -> Result<bool, Failed> {
        let Some(look) = &mut self.look else { return Ok(false) };
        let (result, is_current) = (look.job.poll(), self.granted.is_some());
        let preview = look.preview.take_if(|slot| slot.get().is_some()).and_then(|slot| slot.get().cloned());
        let has_preview = preview.is_some();
        if has_preview {
            (self.preview, self.verdict) = (preview, is_current.then_some(Ok(())));
        }
        let Some(result) = result else { return Ok(has_preview) };
        self.look = None;
        match result {
            Ok(places) => self.places = places,
            Err(failed) if failed.is_lost => return Err(failed),
            Err(failed) => {
                self.verdict = is_current.then_some(Err(failed.fault.message));
                // A drag goes on showing its last draft that ran.
                self.places.retain(|_| self.draft.is_some());
            }
        }
        Ok(true)
    }

    /// A look is never dropped for a newer one before it has come to its preview, or a drag in a heavy scene would show none.
    pub fn is_due(&self, now: Duration) -> bool {
        self.granted != Some(self.request())
            && self.look.as_ref().is_none_or(|look| look.preview.is_none() && now >= look.began + WORTH_FINISHING)
    }

    /// Looks ahead from the end of the route.
    pub fn look(&mut self, executor: &mut impl Executor, route: Route, approach: Approach, now: Duration) {
        self.look = None;
        let (request, progress) = (self.request(), Progress::default());
        let (preview, ticks) = (request.preview.then(Arc::default), if request.paths { TICKS_AHEAD } else { 0 });
        progress.expect(ticks);
        let mut job = PreviewJob {
            journey: Journey::new(route),
            approach,
            ticks,
            progress: progress.clone(),
            preview: preview.clone(),
            past: None,
            places: Places::new(),
        };
        self.look = Some(Look { job: executor.spawn(move |owner| job.slice(owner)), began: now, progress, preview });
        self.granted = Some(request);
    }
}

struct PreviewJob {
    journey: Journey,
    approach: Approach,
    /// How many to look ahead.
    ticks: u64,
    progress: Progress,
    preview: Option<Arc<OnceLock<Arc<Preview>>>>,
    /// That of a replay, once it has started.
    past: Option<Places>,
    places: Places,
}

impl PreviewJob {
    fn slice(&mut self, owner: &mut RunnerOwner) -> Result<Option<Places>, Fault> {
        if self.places.is_empty() {
            let has_arrived = self.approach(owner)?;
            return Ok((has_arrived && self.ticks == 0).then(Places::new));
        }
        let runner = owner.runner()?;
        let before = runner.scene().tick;
        self.progress.count_tick();
        // A restart ends the paths, as an error does.
        let goes_on = runner.tick(&mut |_| {}).is_ok() && runner.scene().tick > before;
        self.places.extend(goes_on.then(|| runner.places()));
        Ok((!goes_on || self.places.len() as u64 > self.ticks).then(|| std::mem::take(&mut self.places)))
    }

    /// Says whether the runner is at the moment shown.
    fn approach(&mut self, owner: &mut RunnerOwner) -> Result<bool, Fault> {
        let arrival = match &self.approach {
            Approach::Travel(files) => self.travel(owner, files.clone())?,
            Approach::Replay(start) => self.replay(owner, start.clone())?.then_some(false),
        };
        let Some(is_unchanged) = arrival else { return Ok(false) };
        let runner = owner.runner()?;
        if let Some(slot) = &self.preview {
            let (files, scene, frame) = (runner.files().clone(), runner.scene().clone(), Arc::new(runner.frame()));
            _ = slot.set(Arc::new(Preview {
                files,
                scene,
                params: runner.params(),
                frame,
                past: self.past.take(),
                is_unchanged,
            }));
        }
        self.places.push(runner.places());
        Ok(true)
    }

    /// On arrival, says whether the files were merged in and changed no value.
    fn travel(&mut self, owner: &mut RunnerOwner, files: Arc<Files>) -> Result<Option<bool>, Fault> {
        if !self.journey.advance(owner, &self.progress)? {
            return Ok(None);
        } else if self.journey.length != Some(0) {
            owner.note_visit();
        }
        let runner = owner.runner()?;
        if Arc::ptr_eq(runner.files(), &files) {
            return Ok(Some(false));
        }
        let (next, _, changes) = runner.reloaded(files)?;
        *runner = next;
        Ok(Some(changes.is_empty()))
    }

    fn replay(&mut self, owner: &mut RunnerOwner, start: Start) -> Result<bool, Fault> {
        let Some(past) = &mut self.past else {
            owner.leave();
            owner.bring_in(Runner::start(&self.journey.route.run, &start, None)?.0);
            self.progress.expect(start.present() - start.clock());
            self.past = Some(Places::new());
            return Ok(false);
        };
        let runner = owner.runner()?;
        past.extend((runner.clock() + TICKS_AHEAD > start.present()).then(|| runner.places()));
        let has_arrived = runner.clock() >= start.present();
        if !has_arrived {
            runner.tick(&mut |_| {})?;
            self.progress.count_tick();
        }
        Ok(has_arrived)
    }
}
