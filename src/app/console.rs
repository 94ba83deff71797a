//! Standard output and error, and the two ways in which a terminal ends a run: Ctrl-C and a closed pipe.

use super::Failure;
use crate::script::{Effect, Sink};
use crate::sound::Speaker;
use std::io::{ErrorKind, Write};
use std::sync::{Arc, OnceLock};

/// By convention, 128 and the number of SIGINT.
const INTERRUPTED: u8 = 130;

enum Stop {
    Interrupted,
    PipeClosed,
    Unwritable(String),
}

static STOP: OnceLock<Stop> = OnceLock::new();

pub fn catch_interrupts() {
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    let ignore = |signal| unsafe { libc::signal(signal, libc::SIG_IGN) };
    #[cfg(unix)]
    let is_under_nohup = ignore(libc::SIGHUP) == libc::SIG_IGN;
    _ = ctrlc::set_handler(|| _ = STOP.set(Stop::Interrupted));
    #[cfg(unix)]
    {
        is_under_nohup.then(|| ignore(libc::SIGHUP));
        // A write past `ulimit -f` is then an error like a full disk.
        ignore(libc::SIGXFSZ);
    }
}

/// Whether the run should end now, with its outputs whole.
pub fn is_stopping() -> bool {
    STOP.get().is_some()
}

/// The exit status of a run that ended with `code`.
pub fn verdict(code: u8) -> Result<u8, Failure> {
    match STOP.get() {
        None | Some(Stop::PipeClosed) => Ok(code),
        Some(Stop::Interrupted) => Ok(INTERRUPTED),
        Some(Stop::Unwritable(why)) => Err(format!("can't write to standard output: {why}").into()),
    }
}

pub fn print(text: &[u8]) {
    let mut out = std::io::stdout().lock();
    if let Err(error) = out.write_all(text).and_then(|()| out.flush()) {
        _ = STOP.set(if error.kind() == ErrorKind::BrokenPipe {
            Stop::PipeClosed
        } else {
            Stop::Unwritable(error.to_string())
        });
    }
}

/// A line on standard error. If that is closed there is nobody to tell.
pub fn say(line: &str) {
    _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn sink(prints: bool, speaker: Option<Arc<Speaker>>) -> Sink {
    Arc::new(move |effect| match effect {
        Effect::Print(text) if prints => print(text),
        Effect::Print(_) => {}
        Effect::Warn(text) => _ = std::io::stderr().write_all(text),
        Effect::Sound(cue) => speaker.iter().for_each(|speaker| speaker.play(cue.clone())),
    })
}
