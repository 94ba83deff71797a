//! Everything that a run's options ask to have written, with or without a window.

use super::console;
use super::csv::Csv;
use super::frame_writer::{FrameWriter, render};
use super::output::Output;
use super::plan::Plan;
use crate::files::Files;
use crate::frame::Frame;
use crate::picture::encode_png;
use crate::runner::{Run, Stats, Timings};
use crate::script::Plot;
use crate::view::Show;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How many frames may wait to go into a GIF before a window leaves one out.
pub const GIF_BACKLOG: usize = 30;

/// What is left when a run ends.
#[derive(Default)]
pub struct Ending {
    pub clock: u64,
    pub frame: Option<Arc<Frame>>,
    pub dump: Option<String>,
    /// How many frames a window painted, and how long that took.
    pub painted: Option<(u64, Duration)>,
}

pub struct Recorder {
    plan: Arc<Plan>,
    record: Option<Output>,
    screenshot: Option<Output>,
    dump: Option<Output>,
    csv: Option<Csv>,
    /// It moves into the frame writer with the first frame.
    gif: Option<Output>,
    frame_writer: Option<FrameWriter>,
    stats: Stats,
    /// How long the ticks so far last at the scene's speed.
    seconds: f64,
    began: Option<Instant>,
}

impl Recorder {
    pub fn new(plan: &Arc<Plan>, files: &Files) -> Result<Self, String> {
        let (options, open) = (&plan.options, |path: &Option<PathBuf>| path.as_deref().map(Output::new).transpose());
        let recorder = Self {
            plan: plan.clone(),
            record: open(&options.record)?,
            screenshot: open(&options.screenshot)?,
            dump: open(&options.dump)?,
            csv: open(&options.csv)?.map(|output| Csv::new(output, vec!["tick".into()])),
            gif: open(&options.gif)?,
            frame_writer: None,
            seconds: 0.0,
            stats: Stats::default(),
            began: None,
        };
        recorder.protect(files).map(|()| recorder)
    }

    /// Fails if an output would replace a file that the run reads, or another output.
    pub fn protect(&self, files: &Files) -> Result<(), String> {
        let mut taken: Vec<_> = self.plan.options.input.iter().chain(&self.plan.store).cloned().collect();
        let outputs = [&self.record, &self.screenshot, &self.dump, &self.gif].into_iter().flatten();
        for output in outputs.chain(self.csv.as_ref().map(Csv::output)) {
            output.refuse_to_replace(files, &taken)?;
            taken.extend(output.place().map(PathBuf::from));
        }
        Ok(())
    }

    /// Gives up each output that would replace a file which the scene has read in play, and says why.
    fn drop_refused(&mut self, files: &Files) -> Vec<String> {
        let mut refusals = Vec::new();
        let mut is_refused =
            |output: &Output| output.refuse_to_replace(files, &[]).map_err(|why| refusals.push(why)).is_err();
        for output in [&mut self.record, &mut self.screenshot, &mut self.dump, &mut self.gif] {
            output.take_if(|output| is_refused(output));
        }
        self.csv.take_if(|csv| is_refused(csv.output()));
        refusals
    }

    pub fn wants_frames(&self) -> bool {
        self.plan.options.gif.is_some() || (self.plan.options.stats && self.plan.options.headless)
    }

    fn add_frame(&mut self, frame: Arc<Frame>) -> bool {
        let (plan, is_headless) = (&self.plan, self.plan.options.headless);
        // Frames that are only timed are drawn between the ticks, so that neither takes a core from the other.
        let is_beside = plan.threads() > 1 && plan.options.gif.is_some();
        let backlog = if is_headless { is_beside.then_some(1) } else { Some(GIF_BACKLOG) };
        let open = || FrameWriter::new(self.gif.take(), plan.options.stats && is_headless, plan.timeout(), backlog);
        self.frame_writer.get_or_insert_with(open).add(Arc::new(Show::plain(frame)), self.seconds, is_headless)
    }

    /// Takes in a tick. If it says no, an output has failed, and `finish` will say how.
    pub fn add(&mut self, clock: u64, plots: &[Plot], frame: Option<Arc<Frame>>, speed: f64, timings: Timings) -> bool {
        self.began.get_or_insert_with(Instant::now);
        self.csv.iter_mut().for_each(|csv| csv.add(vec![clock.to_string()], plots));
        let is_well = frame.filter(|_| self.wants_frames()).is_none_or(|frame| self.add_frame(frame));
        self.seconds += 1.0 / 60.0 / speed.max(0.01);
        self.stats.add(timings);
        is_well && !self.csv.as_ref().is_some_and(Csv::has_failed)
    }

    pub fn cut_after(&mut self, clock: u64) {
        self.csv.iter_mut().for_each(|csv| csv.cut_after(clock));
    }

    /// Writes all that can be written, and gives the first failure.
    pub fn finish(mut self, run: &Run, files: &Files, ending: Ending) -> Result<(), String> {
        let refusals = self.drop_refused(files);
        if let Some(frame) = ending.frame.clone().filter(|_| self.gif.is_some()) {
            self.add_frame(frame);
        }
        let painting =
            self.frame_writer.take().map(|frame_writer| frame_writer.finish(self.seconds.max(0.1))).transpose();
        let stats =
            self.plan.options.stats.then(|| self.describe_stats(painting.clone().ok().flatten(), ending.painted));
        let screenshot =
            |(output, frame): (Output, _)| output.save(&encode_png(&render(&Show::plain(frame), self.plan.timeout())?));
        let results = [
            self.record.map(|output| output.save(run.tape.recording(run.seed, ending.clock).as_bytes())),
            self.csv.map(Csv::finish),
            self.dump.zip(ending.dump).map(|(output, dump)| output.save(dump.as_bytes())),
            self.screenshot.zip(ending.frame).map(screenshot),
            Some(painting.map(drop)),
        ];
        stats.iter().for_each(|stats| console::say(stats));
        refusals.into_iter().map(Err).chain(results.into_iter().flatten()).collect()
    }

    fn describe_stats(&self, headless_painting: Option<Duration>, painted: Option<(u64, Duration)>) -> String {
        let mut stats =
            self.stats.to_json(painted.unwrap_or((self.stats.ticks, headless_painting.unwrap_or_default())));
        stats["wall_ms"] = Stats::mean_ms(self.began.map_or(Duration::ZERO, |began| began.elapsed()), 1).into();
        stats.to_string()
    }
}
