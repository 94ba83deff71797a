//! `--headless`: a run with no window.

use super::plan::Plan;
use super::recorder::{Ending, Recorder};
use super::store::Store;
use super::worker::Worker;
use super::{Failure, console, stopwatch};
use crate::files::Files;
use crate::runner::{Runner, Start, Timings, describe_reload};
use crate::script::Fault;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A shorter run shows no progress.
const PATIENCE: Duration = Duration::from_secs(1);

/// What the worker shares with the thread that waits, so that the outputs can be finished even if it gets stuck.
struct Shared {
    recorder: Mutex<Option<Recorder>>,
    clock: AtomicU64,
}

impl Shared {
    fn record<T>(&self, use_it: impl FnOnce(&mut Recorder) -> T) -> Option<T> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map(use_it)
    }
}

pub fn run(plan: Plan) -> Result<u8, Failure> {
    let (files, plan) = (Files::new(plan.source.clone()), Arc::new(plan));
    let shared =
        Arc::new(Shared { recorder: Mutex::new(Some(Recorder::new(&plan, &files)?)), clock: AtomicU64::new(0) });
    let (worker, bar) = (Worker::new(&plan.source.shown, plan.timeout(), || None), ProgressBar::hidden());
    let (sink, beside) = (console::sink(true, None), bar.clone());
    let run = plan
        .run(Arc::new(move |effect| if beside.is_hidden() { sink(effect) } else { beside.suspend(|| sink(effect)) }));

    let (own_run, own_plan, start) = (run.clone(), plan.clone(), Start::first(&run, files.clone()));
    let loaded = worker.call(move |runner| {
        let runner = runner.insert(Runner::start(&own_run, &start, None)?.0);
        own_plan.check_sets(&runner.params(), runner.files())?;
        own_plan.check_end(runner.files())
    });
    match loaded {
        Err(_) if console::is_stopping() => return Ok(0),
        Err(failed) => return Err(plan.blame(*failed.fault, 0).into()),
        Ok(()) => shared.record(|recorder| recorder.protect(&files)).transpose()?,
    };

    let (end, began) = (plan.options.ticks.or(plan.input_end()), Instant::now());
    let (own_plan, own_shared) = (plan.clone(), shared.clone());
    let played = worker.ask(move |runner| play(started(runner), &own_plan, end, &own_shared)).finish(|| {
        if began.elapsed() > PATIENCE && std::io::stderr().is_terminal() {
            show_progress(&bar, shared.clock.load(Relaxed), end);
        }
    });
    bar.finish_and_clear();

    // The tick that failed is part of the recording, so that playing it shows the error again.
    let clock = shared.clock.load(Relaxed);
    let mut ending = Ending { clock: clock + u64::from(played.is_err()), ..Ending::default() };
    if played.is_ok() {
        let own_plan = plan.clone();
        let last = worker.call(move |runner| {
            let (runner, options) = (started(runner), &own_plan.options);
            own_plan.warn_of_unused_sets(&runner.params(), clock);
            let frame = (options.screenshot.is_some() || options.gif.is_some()).then(|| Arc::new(runner.frame()));
            Ok((frame, options.dump.is_some().then(|| runner.scene().dump())))
        });
        (ending.frame, ending.dump) = last.map_err(|failed| *failed.fault)?;
    }
    let code = match played {
        Err(failed) if !console::is_stopping() => {
            let failure = Failure::from(plan.blame(*failed.fault, clock));
            console::say(&failure.message);
            failure.code
        }
        other => other.unwrap_or(0),
    };
    let recorder = shared.recorder.lock().unwrap_or_else(PoisonError::into_inner).take();
    recorder.map_or(Ok(()), |recorder| recorder.finish(&run, &files, ending))?;
    Ok(code)
}

fn started(runner: &mut Option<Runner>) -> &mut Runner {
    runner.as_mut().expect("the worker's first job has made it")
}

fn play(runner: &mut Runner, plan: &Plan, end: Option<u64>, shared: &Shared) -> Result<u8, Fault> {
    let (mut quit, wants_frames) =
        (runner.take_quit(), shared.record(|recorder| recorder.wants_frames()) == Some(true));
    let store = Store::new(plan.store.clone());
    runner.look_at_saved()?.into_iter().for_each(|saved| store.keep(saved));
    while quit.is_none() && end.is_none_or(|end| runner.clock() < end) && !console::is_stopping() {
        let (ticked, mut timings) = Timings::of_tick(runner, plan.options.stats.then_some(stopwatch))?;
        ticked.saved.into_iter().for_each(|saved| store.keep(saved));
        if let Some(refusal) = ticked.refusal {
            return Err(refusal);
        } else if let Some(changes) = ticked.reloaded {
            console::say(&describe_reload(&plan.source.shown, &changes));
        }
        let frame = wants_frames.then(|| {
            let (start, frame) = (Instant::now(), Arc::new(runner.frame()));
            timings.view = start.elapsed();
            frame
        });
        let (clock, speed) = (runner.clock(), runner.scene().speed());
        shared.clock.store(clock, Relaxed);
        let is_well =
            shared.record(|recorder| recorder.add(clock, &ticked.requests.plots, frame, speed, timings)) == Some(true);
        quit = if is_well { ticked.requests.quit } else { Some(1) };
    }
    Ok(quit.unwrap_or(0))
}

fn show_progress(bar: &ProgressBar, clock: u64, end: Option<u64>) {
    if bar.is_hidden() {
        let template = if end.is_some() {
            "{wide_bar} tick {human_pos} of {human_len}, {eta} left"
        } else {
            "tick {human_pos}; Ctrl-C ends the run"
        };
        ProgressStyle::with_template(template).into_iter().for_each(|style| bar.set_style(style));
        bar.set_length(end.unwrap_or(0));
        bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
    }
    bar.set_position(clock);
}
