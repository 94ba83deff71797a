//! The versions of a scene's files, and when each took over. With the input, that repeats a run that was edited.

use crate::files::{Bytes, Source};
use serde::Deserialize;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

#[derive(Deserialize)]
pub struct Version {
    /// What the page knows it by.
    id: u32,
    main: String,
    /// Each path, with the number of its content.
    files: BTreeMap<String, usize>,
}

pub struct Numbered {
    pub id: u32,
    pub source: Arc<Source>,
}

impl Version {
    pub fn source(&self, contents: &[Bytes]) -> Result<Numbered, String> {
        let file = |(path, number): (&String, &usize)| Some((path.into(), contents.get(*number)?.clone()));
        let memory = self.files.iter().map(file).collect::<Option<_>>().ok_or("a file's content was not sent")?;
        Ok(Numbered { id: self.id, source: Arc::new(Source::in_memory(&self.main, memory)) })
    }
}

#[derive(Default)]
pub struct Log {
    known: Vec<(Weak<Source>, u32)>,
    /// Each version that has run, with the clock at which it took over.
    pub past: Vec<(u64, u32)>,
    /// The saves still to come in a run that was shared.
    pub due: VecDeque<(u64, Numbered)>,
}

impl Log {
    pub fn admit(&mut self, Numbered { id, source }: Numbered) -> Arc<Source> {
        self.known.retain(|(source, _)| source.strong_count() > 0);
        self.known.push((Arc::downgrade(&source), id));
        source
    }

    pub fn note_arrival(&mut self, source: &Arc<Source>, clock: u64, is_replay: bool) {
        let Some((_, id)) = self.known.iter().find(|(known, _)| known.as_ptr() == Arc::as_ptr(source)) else { return };
        if is_replay {
            self.past = vec![(0, *id)];
        } else if self.past.last().is_none_or(|(_, last)| last != id) {
            self.past.push((clock, *id));
        }
    }

    pub fn cut_after(&mut self, clock: u64) {
        self.past.retain(|(at, _)| *at <= clock);
    }
}
