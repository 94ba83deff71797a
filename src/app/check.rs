//! Short runs that write nothing: for `carom check`, a pack, and the menu's pictures.

use super::cli::Options;
use super::plan::Plan;
use super::worker::Worker;
use super::{console, locate};
use crate::files::{Files, Source};
use crate::runner::{Run, Runner, Start};
use crate::script::Fault;
use std::path::PathBuf;
use std::sync::Arc;

/// Runs a scene with no input and nothing printed, and gives what `look` makes of it then.
pub fn try_out<T: Send + 'static>(files: &Arc<Files>, ticks: u64, look: fn(&Runner) -> T) -> Result<T, Fault> {
    let plan = Plan {
        source: files.source.clone(),
        options: Options::default(),
        input: Default::default(),
        stored: Default::default(),
        store: None,
    };
    let run: Run = plan.run(console::sink(false, None));
    let start = Start::first(&run, files.clone());
    let played = Worker::new(&files.source.shown, plan.timeout(), || ()).call(move |()| {
        let (mut runner, _) = Runner::start(&run, &start, None)?;
        let mut quit = runner.take_quit();
        while quit.is_none() && runner.clock() < ticks && !console::is_stopping() {
            quit = runner.tick(&mut |_| {})?.requests.quit;
        }
        Ok(look(&runner))
    });
    played.map_err(|failed| *failed.fault)
}

/// Reports on every scene, and gives the exit status.
pub fn check(scenes: &[PathBuf], ticks: u64) -> u8 {
    let check = |source: Source| Ok(try_out(&Files::new(Arc::new(source)), ticks, |_| ())?);
    let failures = scenes.iter().filter_map(|scene| locate::scene(scene).and_then(check).err());
    let said = failures
        .take_while(|_| !console::is_stopping())
        .inspect(|failure| console::say(failure.message.trim_start_matches("carom: ")));
    u8::from(said.count() > 0)
}
