//! The editor's changes to files: the one that is being written, and those that can be undone and redone.

use crate::files::{Bytes, Content, Files};
use std::path::PathBuf;

/// How many edits can be undone, and how much their files may take together.
const MOST_EDITS: usize = 200;
const MOST_BYTES: usize = 64 << 20;

/// Asks the driver to put `new` in a file, if that still has `old`.
#[derive(Clone)]
pub struct Rewrite {
    pub path: PathBuf,
    pub old: Bytes,
    pub new: Bytes,
}

#[derive(Clone)]
pub struct Edit {
    pub rewrite: Rewrite,
    /// For people to read.
    what: String,
    /// Whether it takes effect from the scene's start, as an aim does, or else as any save.
    pub replays: bool,
}

impl Edit {
    pub fn new(path: PathBuf, [old, new]: [Bytes; 2], what: String, replays: bool) -> Self {
        Self { rewrite: Rewrite { path, old, new }, what, replays }
    }

    fn reversed(self) -> Self {
        let Rewrite { path, old, new } = self.rewrite;
        Self::new(path, [new, old], self.what, self.replays)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Do,
    Undo,
    Redo,
}

#[derive(Default)]
pub struct UndoStack {
    /// Each has the edit that undoes, or redoes, last.
    undos: Vec<Edit>,
    redos: Vec<Edit>,
    /// Until the driver has answered.
    writing: Option<(Way, Edit)>,
    /// Until its save has come.
    expected: Option<(Way, Edit)>,
}

impl UndoStack {
    pub fn is_busy(&self) -> bool {
        self.writing.is_some() || self.expected.is_some()
    }

    /// Whether there is something to undo, and to redo.
    pub fn offers(&self) -> [bool; 2] {
        [&self.undos, &self.redos].map(|edits| !edits.is_empty())
    }

    fn begin(&mut self, way: Way, edit: Edit) -> Rewrite {
        self.expected = Some((way, edit.clone()));
        self.writing.insert((way, edit)).1.rewrite.clone()
    }

    pub fn write(&mut self, edit: Edit) -> Rewrite {
        self.begin(Way::Do, edit)
    }

    pub fn undo(&mut self) -> Option<Rewrite> {
        Some(self.begin(Way::Undo, self.undos.last()?.clone()))
    }

    pub fn redo(&mut self) -> Option<Rewrite> {
        Some(self.begin(Way::Redo, self.redos.last()?.clone()))
    }

    /// Takes the driver's answer. Gives what to tell the user of a refusal.
    pub fn written(&mut self, result: Result<(), String>) -> Option<String> {
        let (way, edit) = self.writing.take()?;
        if let Err(why) = result {
            self.expected = None;
            return Some(format!("Not {}: {why}", ["written", "undone", "redone"][way as usize]));
        }
        match way {
            Way::Do => self.redos.clear(),
            Way::Undo => _ = self.undos.pop(),
            Way::Redo => _ = self.redos.pop(),
        }
        let kept = (MOST_BYTES / (2 * edit.rewrite.new.len() + 1)).clamp(1, MOST_EDITS);
        if way == Way::Undo { &mut self.redos } else { &mut self.undos }.push(edit.reversed());
        self.undos.drain(..self.undos.len().saturating_sub(kept));
        None
    }

    /// If this save is the editor's own: whether it replays, and what to tell the user.
    pub fn recognize(&mut self, files: &Files) -> Option<(bool, String)> {
        let has = |path: &PathBuf, bytes: &Bytes| files.read(path) == Content::Bytes(bytes.clone());
        let (way, edit) = self.expected.take_if(|(_, Edit { rewrite, .. })| !has(&rewrite.path, &rewrite.old))?;
        let receipt = match way {
            Way::Do | Way::Redo => format!("Wrote {} · Ctrl-Z undoes it", edit.what),
            Way::Undo => format!("Undid {} · Ctrl-Shift-Z redoes it", edit.what),
        };
        (files.read(&edit.rewrite.path) == Content::Bytes(edit.rewrite.new)).then_some((edit.replays, receipt))
    }
}
