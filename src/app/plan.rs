//! A run's options, checked and put together before it starts.

use super::cli::Options;
use super::output::Output;
use super::{Failure, console, store};
use crate::files::{Content, Files, Source};
use crate::input::{Event, InputFile};
use crate::limits;
use crate::runner::options::{DEFAULT_TIMEOUT, check_sets, no_param, opening};
use crate::runner::{Run, Tape};
use crate::scene::Params;
use crate::script::{Fault, Saved, Sink};
use crate::syntax::{mentions, strings_in};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub struct Plan {
    pub source: Arc<Source>,
    pub options: Options,
    pub input: InputFile,
    /// What `scene.saved` was last stored as, and where it is to be stored, if anywhere.
    pub stored: Saved,
    pub store: Option<PathBuf>,
}

impl Plan {
    pub fn new(source: Source, options: Options) -> Result<Self, Failure> {
        let source = Arc::new(source);
        let input = options.input.as_deref().map(read_input).transpose()?.unwrap_or_default();
        if let Some(seed) = options.seed.filter(|seed| seed.is_random) {
            console::say(&format!("seed {}", seed.value));
        }
        let is_played = !options.headless && options.input.is_none();
        let place = options.saved.clone().or_else(|| is_played.then(|| store::usual_place(&source))?);
        if let Some(path) = &options.saved {
            check_store(path, &source, &options)?;
        }
        let (stored, is_writable) = place.as_deref().map(store::load).unwrap_or_default();
        Ok(Self { source, options, input, stored, store: place.filter(|_| is_writable) })
    }

    pub fn timeout(&self) -> Duration {
        self.options.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn threads(&self) -> usize {
        self.options.threads.map_or_else(super::cores, |count| count as usize)
    }

    /// The input file's last tick.
    pub fn input_end(&self) -> Option<u64> {
        self.input.events.last().map(|(tick, _)| *tick)
    }

    pub fn run(&self, sink: Sink) -> Run {
        let tape = Tape::new(
            self.input.events.clone(),
            opening(&self.input, self.options.seed.is_some(), self.stored.clone()),
        );
        tape.add(0, self.options.set.iter().map(|set| Event::Set(Box::new(set.clone()))));
        let seed = self.options.seed.map(|seed| seed.value).or(self.input.seed).unwrap_or(1);
        Run { seed, reload: self.options.reload, tape: Arc::new(tape), sink: Some(sink) }
    }

    /// The file's `set` events, each with its tick, name and line.
    fn typed_sets(&self) -> impl DoubleEndedIterator<Item = (u64, &(String, String), usize)> {
        let events = self.input.events.iter().zip(&self.input.lines);
        events.filter_map(
            |((tick, event), line)| if let Event::Set(set) = event { Some((*tick, &**set, *line)) } else { None },
        )
    }

    /// Gives a param's bad value the input file's line, if that is where it came from.
    pub fn blame(&self, fault: Fault, clock: u64) -> Fault {
        let is_named = |(name, typed): &(String, String)| {
            fault.message.contains(&format!("'{name}'")) && fault.message.contains(&format!("'{typed}'"))
        };
        let culprit = self.typed_sets().rfind(|(tick, set, _)| fault.is_usage && *tick <= clock + 1 && is_named(set));
        match (culprit, &self.options.input) {
            (Some((_, _, line)), Some(path)) => Fault { line: Some(line), ..Fault::in_file(path, fault.message) },
            _ => fault,
        }
    }

    pub fn check_sets(&self, params: &Params, files: &Files) -> Result<(), Fault> {
        check_sets(&self.options.set, params, files)
    }

    /// Refuses a headless run that counts on an input file for its end, when that has no events.
    pub fn check_end(&self, files: &Files) -> Result<(), Fault> {
        let may_quit = || files.scripts().values().any(|text| mentions(text, "quit"));
        match &self.options.input {
            Some(path) if self.options.ticks.or(self.input_end()).is_none() && !may_quit() => {
                Err(Fault::in_file(path, "this input file has no events, so nothing would end the run; give --ticks"))
            }
            _ => Ok(()),
        }
    }

    /// At the end of a run, says which changes up to `clock` went to no param.
    pub fn warn_of_unused_sets(&self, params: &Params, clock: u64) {
        let file = self.options.input.as_deref().unwrap_or(Path::new("")).display();
        let typed = self
            .typed_sets()
            .filter(|(tick, ..)| *tick <= clock)
            .map(|(_, set, line)| (format!("{file}:{line}"), &set.0));
        let all = self.options.set.iter().map(|(name, _)| ("--set".to_owned(), name)).chain(typed);
        for (place, name) in all.filter(|(_, name)| params.find(name).is_none()).take(5) {
            console::say(&format!("{place}: warning: {}", no_param(name, params)));
        }
    }
}

/// A file that isn't saved data would be set aside as damaged, so one that has another use in this run is refused first.
fn check_store(path: &Path, source: &Arc<Source>, options: &Options) -> Result<(), Failure> {
    let (output, files) = (Output::new(path)?, Files::new(source.clone()));
    let is_saved_data = matches!(Content::read(path), Content::Bytes(bytes) if Saved::from_file(&bytes).is_ok());
    let named = files.main().iter().filter(|_| !is_saved_data).flat_map(|text| strings_in(text)).collect::<Vec<_>>();
    named.iter().filter(|name| Path::new(name).file_name() == path.file_name()).for_each(|name| _ = files.asset(name));
    let Options { input, record, screenshot, gif, dump, csv, .. } = options;
    let others: Vec<_> = [input, record, screenshot, gif, dump, csv].into_iter().flatten().cloned().collect();
    match super::pack::is_loadable(path)
        || output.place().is_none()
        || output.refuse_to_replace(&files, &others).is_err()
    {
        true => Err(Failure::usage(format!(
            "--saved takes a file of its own, such as saved.json, and not {}",
            path.display()
        ))),
        false => Ok(()),
    }
}

/// `-` is standard input.
fn read_input(path: &Path) -> Result<InputFile, Fault> {
    let mut bytes = Vec::new();
    let read = match path == "-" {
        true => std::io::stdin().take(limits::FILE_BYTES).read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|file| file.take(limits::FILE_BYTES).read_to_end(&mut bytes)),
    };
    if read.map_err(|error| Fault::in_file(path, format!("can't read this input file: {error}")))? as u64
        >= limits::FILE_BYTES
    {
        return Err(Fault::in_file(
            path,
            format!("this input file is past the limit of {} MiB", limits::FILE_BYTES >> 20),
        ));
    }
    crate::runner::options::input_file(path, &bytes)
}
