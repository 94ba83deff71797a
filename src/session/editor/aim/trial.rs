//! One run of the scene with other numbers in its script, and how near that brings the body to the target.

use super::dials::Dial;
use crate::runner::{Run, Runner, Start};
use crate::scene::{Id, Object};
use crate::script::Fault;
use crate::session::editor::figures::typed;
use crate::session::editor::picking::offset_to_segment;
use crate::session::editor::subject::{Changes, Source};
use crate::session::editor::undo_stack::Edit;
use crate::session::future::TICKS_AHEAD;
use crate::session::owner::RunnerOwner;
use glam::DVec2;

/// In the window's pixels: how much worse it counts to pass the target at another time than the dragged point's.
const OFF_TIME: f64 = 3.0;

/// What all the trials of an aim have in common.
pub struct Shot {
    pub run: Run,
    /// A replay up to the moment that is shown.
    pub start: Start,
    pub source: Source,
    pub dials: Vec<Dial>,
    pub body: Object,
    /// How far ahead the dragged point is.
    pub ticks: usize,
    /// The size of a window's pixel in the world.
    pub pixel: f64,
}

impl Shot {
    pub fn edit(&self, values: &[f64]) -> Option<Edit> {
        let mut changes = Changes::default();
        for (dial, text) in self.dials.iter().zip(values.iter().copied().map(typed)) {
            changes.said.push(format!("{} = {text}", dial.name));
            changes.list.push(dial.change(text));
        }
        self.source.edit(&changes, true)
    }
}

/// From the target to the body: at the time of the dragged point, and when it is nearest.
#[derive(Clone, Copy)]
pub struct Miss {
    pub on_time: DVec2,
    pub nearest: DVec2,
}

impl Miss {
    pub fn score(self, pixel: f64) -> f64 {
        self.on_time.length().min(self.nearest.length() + OFF_TIME * pixel)
    }
}

pub struct Trial {
    pub values: Vec<f64>,
    has_started: bool,
    body: Option<Id>,
    /// From the moment that is shown.
    path: Vec<DVec2>,
    /// A longer step is a leap across a scene whose edges join.
    longest_step: DVec2,
}

impl Trial {
    pub fn new(values: Vec<f64>) -> Self {
        Self { values, has_started: false, body: None, path: Vec::new(), longest_step: DVec2::INFINITY }
    }

    /// Does about a tick's work. At the end it gives the miss, of which there is none if the body never came to be.
    pub fn slice(&mut self, shot: &Shot, target: DVec2, owner: &mut RunnerOwner) -> Option<Option<Miss>> {
        // An error ends the path, as it does the future's.
        (self.advance(shot, owner) != Ok(true)).then(|| {
            let on_time = self.path.get(shot.ticks).or(self.path.last())? - target;
            let steps = self.path.windows(2).filter(|step| (step[1] - step[0]).abs().cmplt(self.longest_step).all());
            let offsets = steps.map(|step| offset_to_segment(target, [step[0], step[1]]));
            let nearest = offsets.fold(on_time, |best, it| if it.length() < best.length() { it } else { best });
            Some(Miss { on_time, nearest })
        })
    }

    /// Says whether the path goes on.
    fn advance(&mut self, shot: &Shot, owner: &mut RunnerOwner) -> Result<bool, Fault> {
        if !std::mem::replace(&mut self.has_started, true) {
            let files = shot.start.files();
            let draft = shot.edit(&self.values).map(|edit| files.with(&edit.rewrite.path, edit.rewrite.new));
            owner.bring_in(Runner::start(&shot.run, &shot.start.with_files(draft.unwrap_or(files.clone())), None)?.0);
        } else {
            let runner = owner.runner()?;
            let before = runner.scene().tick;
            if runner.tick(&mut |_| {}).map(|_| self.body.is_some() && runner.scene().tick <= before)? {
                return Ok(false);
            }
        }
        let runner = owner.runner()?;
        if runner.clock() < shot.start.present() {
            return Ok(true);
        }
        let scene = runner.scene();
        self.body = self.body.or_else(|| scene.objects().find(|it| it.has_origin_of(&shot.body)).map(|it| it.id));
        let Some(body) = self.body.and_then(|id| scene.object(id)) else { return Ok(false) };
        self.longest_step = scene.physics.wrap.map_or(DVec2::INFINITY, |size| size / 2.0);
        self.path.push(scene.body(body).pos);
        Ok(self.path.len() as u64 <= TICKS_AHEAD)
    }
}
