//! `carom sweep`: runs a scene for every combination of some params, and writes a row for each.

use super::cli::{Options, SweepOptions};
use super::csv::{Csv, cell};
use super::output::Output;
use super::plan::Plan;
use super::worker::Worker;
use super::{Failure, console, locate};
use crate::files::Files;
use crate::input::Event;
use crate::limits;
use crate::runner::options::{Seed, check_sets};
use crate::runner::{Runner, Start};
use crate::script::{Fault, Plot};
use crate::spelling::grouped;
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A param, and the values that it takes.
#[derive(Clone)]
pub struct Range {
    name: String,
    ends: [f64; 2],
    count: u64,
}

impl Range {
    pub fn parse(text: &str) -> Result<Self, String> {
        let read = || {
            let (name, numbers) = text.split_once('=').filter(|(name, _)| !name.is_empty())?;
            let [from, to, count] = numbers.split(':').map(str::trim).collect::<Vec<_>>().try_into().ok()?;
            let end = |end: &str| end.parse().ok().filter(|end: &f64| end.is_finite());
            Some(Self { name: name.to_owned(), ends: [end(from)?, end(to)?], count: count.parse().ok()? })
        };
        read().filter(|range| range.count > 0).ok_or("it takes NAME=FROM:TO:COUNT, such as angle=10:80:15".into())
    }

    /// As a person would type it: 0.3, and not 0.30000000000000004.
    fn value(&self, index: u64) -> String {
        let ([from, to], share) = (self.ends, index as f64 / (self.count - 1).max(1) as f64);
        let value = from * (1.0 - share) + to * share;
        let is_rounding = value.abs() < 1e-14 * from.abs().min(to.abs());
        cell(if is_rounding { 0.0 } else { format!("{value:.13e}").parse().unwrap_or(value) })
    }
}

struct Sweep {
    plan: Plan,
    files: Arc<Files>,
    ranges: Vec<Range>,
    seeds: u64,
    ticks: u64,
}

impl Sweep {
    /// The values and the seed of a run. The seed changes fastest, and the first range slowest.
    fn combination(&self, number: u64) -> (Vec<(String, String)>, u64) {
        let mut rest = number / self.seeds;
        let value = |range: &Range| {
            let index = rest % range.count;
            rest /= range.count;
            (range.name.clone(), range.value(index))
        };
        let mut values: Vec<_> = self.ranges.iter().rev().map(value).collect();
        values.reverse();
        (values, 1 + number % self.seeds)
    }

    /// Gives the last value of each plot.
    fn run(&self, number: u64) -> Result<Vec<Plot>, Fault> {
        let ((values, seed), mut run) = (self.combination(number), self.plan.run(Arc::new(|_| {})).muted());
        run.seed = seed;
        run.tape.add(0, values.iter().map(|set| Event::Set(Box::new(set.clone()))));
        let (mut runner, _) = Runner::start(&run, &Start::first(&run, self.files.clone()), None)?;
        if number == 0 {
            self.plan.check_sets(&runner.params(), &self.files)?;
            let blame = |fault: Fault| Fault { message: fault.message.replacen("--set", "--vary", 1), ..fault };
            check_sets(&values, &runner.params(), &self.files).map_err(blame)?;
        }
        let (mut requests, mut last) = (runner.take_requests(), Vec::new());
        loop {
            requests.plots.into_iter().for_each(|plot| plot.put_in(&mut last));
            match requests.quit {
                Some(code @ 1..) => {
                    return Err(Fault::in_file(&self.files.source.shown, format!("it quit with status {code}")));
                }
                None if runner.clock() < self.ticks && !console::is_stopping() => {}
                _ => return Ok(last),
            }
            let ticked = runner.tick(&mut |_| {})?;
            requests = ticked.refusal.map_or(Ok(ticked.requests), Err)?;
        }
    }

    /// Takes runs from `next` until there are none, and passes on what comes of each.
    fn work(self: &Arc<Self>, next: &AtomicU64, runs: u64, tell: impl Fn(u64, Result<Vec<Plot>, Fault>)) {
        let spawn_worker = || Worker::new(&self.files.source.shown, self.plan.timeout(), || ());
        let mut worker = spawn_worker();
        for number in std::iter::repeat_with(|| next.fetch_add(1, Relaxed)).take_while(|number| *number < runs) {
            let sweep = self.clone();
            let result = worker.call(move |()| sweep.run(number));
            if console::is_stopping() {
                return;
            } else if result.as_ref().is_err_and(|failed| failed.is_lost) {
                worker = spawn_worker();
            }
            tell(number, result.map_err(|failed| *failed.fault));
        }
    }
}

pub fn sweep(options: SweepOptions) -> Result<u8, Failure> {
    let SweepOptions { scene, vary: ranges, seeds, ticks, csv, set, input, threads, timeout } = options;
    let names: Vec<_> = ranges.iter().map(|range| range.name.clone()).collect();
    let is_repeated =
        |name: &&String| names.iter().chain(set.iter().map(|it| &it.0)).filter(|it| it == name).count() > 1;
    if let Some(name) = names.iter().find(is_repeated) {
        return Err(Failure::usage(format!("'{name}' is given twice; vary it once, and don't set it too")));
    }
    let runs = ranges
        .iter()
        .try_fold(seeds, |runs, range| runs.checked_mul(range.count))
        .filter(|runs| *runs <= limits::SWEEP_RUNS);
    let runs = runs.ok_or_else(|| {
        Failure::usage(format!("this sweep is past the limit of {} runs", grouped(limits::SWEEP_RUNS)))
    })?;
    let seed = Some(Seed { value: 1, is_random: false });
    let plan = Plan::new(
        locate::scene(&scene)?,
        Options { headless: true, set, input, threads, timeout, seed, ..Options::default() },
    )?;
    let (lanes, files) = (runs.min(plan.threads() as u64), Files::new(plan.source.clone()));
    // Whole runs share the cores better than the stages of one run do.
    crate::crew::set_threads(if lanes > 1 { 1 } else { plan.threads() });
    let output = Output::new(csv.as_deref().unwrap_or(Path::new("-")))?;
    let inputs = Vec::from_iter(plan.options.input.clone());
    output.refuse_to_replace(&files, &inputs)?;

    let mut csv = Csv::new(output, names.into_iter().chain(["seed".into()]).collect());
    let sweep = Arc::new(Sweep { plan, files: files.clone(), ranges, seeds, ticks });
    let [kept, failed] = run_all(&sweep, runs, lanes, &mut csv)?;
    csv.output().refuse_to_replace(&files, &inputs)?;
    // A file of earlier results is worth more than a header.
    if kept > 0 {
        csv.finish()?;
    }
    if kept < runs {
        console::say(&format!("{kept} of {runs} runs have a row; {failed} failed"));
    }
    Ok(u8::from(failed > 0))
}

/// Adds the rows in order, and says how many runs gave one and how many failed.
fn run_all(sweep: &Arc<Sweep>, runs: u64, lanes: u64, csv: &mut Csv) -> Result<[u64; 2], Failure> {
    let (bar, next, (post, inbox)) = (ProgressBar::new(runs), &AtomicU64::new(0), std::sync::mpsc::channel());
    let style = ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} runs, {eta} left");
    style.into_iter().for_each(|style| bar.set_style(style));
    let (mut waiting, mut counts) = (BTreeMap::new(), [0; 2]);
    let result = std::thread::scope(|scope| {
        for post in std::iter::repeat_n(post, lanes as usize) {
            scope.spawn(move || sweep.work(next, runs, |number, result| _ = post.send((number, result))));
        }
        for (number, result) in inbox {
            bar.inc(1);
            waiting.insert(number, result);
            while let Some(result) = waiting.remove(&(counts[0] + counts[1])) {
                let (values, seed) = sweep.combination(counts[0] + counts[1]);
                counts[usize::from(result.is_err())] += 1;
                match result {
                    Ok(plots) => {
                        csv.add(values.into_iter().map(|(_, it)| it).chain([seed.to_string()]).collect(), &plots)
                    }
                    Err(fault) if fault.is_usage && counts[0] == 0 => {
                        next.store(runs, Relaxed);
                        return Err(fault.into());
                    }
                    Err(fault) => {
                        let values: String = values.iter().map(|(name, value)| format!("{name}={value}, ")).collect();
                        bar.suspend(|| console::say(&format!("the run with {values}seed {seed} failed:\n{fault}")));
                    }
                }
            }
        }
        Ok(counts)
    });
    bar.finish_and_clear();
    result
}
