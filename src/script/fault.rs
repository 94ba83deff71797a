//! Errors as people read them: file, line, source, cause and a likely fix, with the user's own frames only.

use crate::files::Listing;
use crate::files::text::readable;
use crate::spelling::shortened;
use mlua::Lua;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// The name within Lua of the engine's own Lua code.
pub const PRELUDE: &str = "[carom]";
/// Lua cuts a longer name short in its messages.
const LONGEST_NAME: usize = 48;
const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fault {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
    /// The text of that line.
    pub source: Option<String>,
    pub hint: Option<String>,
    /// The calls that led there, innermost first.
    pub callers: Vec<String>,
    /// Whether the command line is at fault, not the scene.
    pub is_usage: bool,
}

impl Fault {
    pub fn in_file(file: &Path, message: impl Into<String>) -> Self {
        Self { file: file.display().to_string(), message: message.into(), ..Self::default() }
    }

    /// The file, with the line if there is one.
    pub fn place(&self) -> String {
        self.line.map_or(self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.message.replace('\n', "\n    "))?;
        if let (Some(line), Some(source)) = (self.line, &self.source) {
            write!(f, "\n{line:>7} | {source}")?;
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\n    hint: {hint}"))?;
        self.callers.iter().try_for_each(|caller| write!(f, "\n    called from {caller}"))
    }
}

/// The user's files that a state has compiled, by their names within Lua.
#[derive(Clone, Default)]
pub struct Sources(BTreeMap<String, Arc<Listing>>);

impl Sources {
    pub fn add(&mut self, name: &str, shown: &Path, text: Arc<[u8]>) -> Arc<Listing> {
        let name = match name.len().checked_sub(LONGEST_NAME) {
            Some(extra) => format!("{}~{}", self.0.len(), &name[name.ceil_char_boundary(extra)..]),
            None => name.to_owned(),
        };
        let listing = Arc::new(Listing { name, shown: shown.display().to_string(), text, is_earlier: false });
        self.0.insert(listing.name.clone(), listing.clone());
        listing
    }

    /// Takes in a file of an earlier script. Gives the name that Lua is to know it by.
    pub fn adopt(&mut self, earlier: &Arc<Listing>) -> String {
        let is_it = |own: &&Arc<Listing>| Arc::ptr_eq(&own.text, &earlier.text) || own.text == earlier.text;
        if let Some(own) = self.0.values().find(is_it) {
            return own.name.clone();
        }
        let stem =
            earlier.name.rsplit_once('~').filter(|_| earlier.is_earlier).map_or(&*earlier.name, |(stem, _)| stem);
        let name = format!("{stem}~{}", self.0.len());
        let shown = earlier.shown.clone() + if earlier.is_earlier { "" } else { " (before a save)" };
        self.0.insert(
            name.clone(),
            Arc::new(Listing { name: name.clone(), shown, text: earlier.text.clone(), is_earlier: true }),
        );
        name
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Listing>> {
        self.0.get(name)
    }

    /// Those that the script itself has loaded.
    pub fn current(&self) -> impl Iterator<Item = &Arc<Listing>> {
        self.0.values().filter(|listing| !listing.is_earlier)
    }

    pub fn shown(&self, name: &str) -> Option<&str> {
        self.get(name).map(|listing| listing.shown.as_str())
    }

    /// Splits `name:line: message`, if that names one of these files.
    fn split<'a>(&self, text: &'a str) -> Option<((String, usize), &'a str)> {
        self.0.keys().find_map(|name| split_place(text, name).map(|(line, rest)| ((name.clone(), line), rest)))
    }

    /// `frames` are innermost first. `stopped_at` is where the engine stopped the script, if it did.
    pub fn fault(&self, main: &Path, text: &str, frames: &[Frame], stopped_at: Option<(String, usize)>) -> Fault {
        let (mut place, mut message) = (None, text);
        // An error that is raised again has a place for each time, and the last is where it began.
        while let Some((inner, rest)) = self.split(message) {
            (place, message) = (Some(inner), rest);
        }
        let message = split_place(message, PRELUDE).map_or(message, |(_, rest)| rest);
        let place = stopped_at.or(place).or_else(|| frames.first().map(|frame| (frame.file.clone(), frame.line)));
        let mut fault = Fault::in_file(main, printable(&shortened(message, LONGEST_MESSAGE)));
        if let Some((listing, line)) = place.as_ref().and_then(|(name, line)| Some((self.0.get(name)?, *line))) {
            // Lua reads a C comment as a division, and stumbles only on the line after it.
            let follows_comment = message.contains(" near ")
                && listing.line(line.saturating_sub(1)).is_some_and(|text| text.starts_with(b"//"));
            let line = line - usize::from(follows_comment);
            let source = listing.line(line).map(readable);
            fault.source = source.filter(|source| !source.is_empty()).map(|source| printable(&shortened(&source, 200)));
            (fault.file, fault.line) = (listing.shown.clone(), Some(line));
        }
        let is_place =
            |frame: &&Frame| place.as_ref().is_some_and(|(file, line)| (&frame.file, frame.line) == (file, *line));
        let caller = |frame: &Frame| Some(format!("{}:{}{}", self.shown(&frame.file)?, frame.line, frame.within));
        fault.callers = frames.iter().skip_while(is_place).filter_map(caller).collect();
        fault.callers.dedup();
        fault.callers.truncate(8);
        fault
    }
}

fn split_place<'a>(text: &'a str, name: &str) -> Option<(usize, &'a str)> {
    let (line, rest) = text.strip_prefix(name)?.strip_prefix(':')?.split_once(": ")?;
    Some((line.parse().ok()?, rest))
}

/// A script's text must not steer the terminal.
fn printable(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() && letter != '\n' { ' ' } else { letter }).collect()
}

/// A running function of the user's own.
#[derive(Clone)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    /// Such as " in fire", if Lua knows its name.
    within: String,
}

pub fn user_frames(lua: &Lua, levels: Range<usize>) -> impl Iterator<Item = Frame> {
    let read = |debug: &mlua::debug::Debug| {
        let file = debug.source().source?.strip_prefix('@')?.to_owned();
        let within = debug.names().name.map_or(String::new(), |name| format!(" in {name}"));
        Some(Frame { file, line: debug.current_line()?, within })
    };
    levels.map_while(move |level| lua.inspect_stack(level, read)).flatten()
}

/// Without mlua's wrapping and traceback.
pub fn message_of(error: &mlua::Error) -> String {
    match error {
        mlua::Error::CallbackError { cause, .. } => message_of(cause),
        mlua::Error::RuntimeError(message)
        | mlua::Error::SyntaxError { message, .. }
        | mlua::Error::MemoryError(message) => {
            message.split("\nstack traceback:").next().unwrap_or_default().to_owned()
        }
        other => other.to_string(),
    }
}
