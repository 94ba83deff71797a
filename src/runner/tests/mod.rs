//! Reloading and time, with files in memory and no threads.

mod arrows;
mod checkpoints;
mod mangled_files;
mod merge_code;
mod merge_groups;
mod merge_objects;
mod merge_state;
mod random_scripts;
mod time;

use super::*;
use crate::files::{Files, Source};
use crate::script::Effect;
use std::sync::Mutex;

/// Added to each script, so that a test can have any expression printed.
const ORACLE: &str =
    "\nfunction draw() local q = param('ask', '') if q ~= '' then print(assert(load('return ' .. q))()) end end";

fn files(script: &str, others: &[(&str, &[u8])]) -> Arc<Files> {
    let all = others.iter().copied().chain([("scene.lua", script.as_bytes())]);
    Files::new(Arc::new(Source::in_memory(
        "at/scene.lua",
        all.map(|(name, bytes)| (format!("at/{name}").into(), bytes.into())).collect(),
    )))
}

struct Bench {
    run: Run,
    runner: Runner,
    /// All that was printed or warned of.
    said: Arc<Mutex<String>>,
}

impl Bench {
    fn new(script: &str) -> Self {
        Self::of(files(&format!("{script}{ORACLE}"), &[]), None)
    }

    fn of(files: Arc<Files>, reload: Option<ReloadMode>) -> Self {
        let said = Arc::<Mutex<String>>::default();
        let log = said.clone();
        let sink: Sink = Arc::new(move |effect| {
            if let Effect::Print(text) | Effect::Warn(text) = effect {
                *log.lock().unwrap() += &String::from_utf8_lossy(text);
            }
        });
        let run = Run { seed: 1, reload, tape: Arc::default(), sink: Some(sink) };
        Self { runner: Runner::start(&run, &Start::first(&run, files), None).unwrap().0, run, said }
    }

    fn ticks(&mut self, count: u64) -> &mut Self {
        (0..count).for_each(|_| _ = self.runner.tick(&mut |_| {}).unwrap());
        self
    }

    /// For the next tick.
    fn input(&mut self, events: impl IntoIterator<Item = Event>) -> &mut Self {
        self.run.tape.add(self.runner.clock + 1, events);
        self
    }

    fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.input([Event::Set(Box::new((name.into(), value.into())))])
    }

    fn try_save(&mut self, files: Arc<Files>) -> Result<String, Fault> {
        let (next, _, changes) = self.runner.reloaded(files)?;
        self.runner = next;
        Ok(changes.join(", "))
    }

    /// Says what changed.
    fn save(&mut self, script: &str) -> String {
        self.try_save(files(&format!("{script}{ORACLE}"), &[])).unwrap()
    }

    fn take_said(&mut self) -> String {
        std::mem::take(&mut self.said.lock().unwrap())
    }

    /// The values of Lua expressions at the end of the next tick, with spaces between them.
    fn ask(&mut self, expressions: &str) -> String {
        self.take_said();
        self.set("ask", expressions).ticks(1).set("ask", "");
        self.take_said().trim().replace('\t', " ")
    }

    fn dump(&self) -> String {
        self.runner.scene().dump()
    }
}
