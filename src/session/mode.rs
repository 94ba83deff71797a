//! The states of a session: what the scene is able to do, and where the user has put the playhead.

use super::executor::Job;
use super::journey::Progress;
use super::takeover::Arrival;
use crate::script::Fault;
use std::time::Duration;

#[derive(Default)]
pub enum Mode {
    /// No script has loaded yet.
    #[default]
    Opening,
    Ready,
    /// An error has stopped the scene, or kept it from starting. A good save or a restart ends that.
    Halted(Fault),
    /// A new present is being made, and the scene waits for it.
    CatchingUp(Box<CatchUp>),
}

pub struct CatchUp {
    pub purpose: Purpose,
    pub job: Box<dyn Job<Arrival>>,
    pub began: Duration,
    pub progress: Progress,
    /// The mode that it returns to if the job fails or is cancelled.
    pub before: Mode,
}

/// Why a new present is wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Open,
    Save,
    Restart,
    /// The user has asked for the input so far to be played again.
    Replay,
    /// A slider has moved in a scene that replays on a reload.
    Slider,
    /// An aim has been written, which takes effect from the restart at the first clock. The second is the new present.
    Aim(u64, u64),
    /// To go on from a past tick.
    Resume,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Playhead {
    Playing,
    /// At the newest tick.
    Paused,
    /// At the past tick with this clock.
    Rewound(u64),
}

impl Purpose {
    /// Whether it brings files that have just been saved.
    pub fn is_save(self) -> bool {
        matches!(self, Self::Save | Self::Aim(..))
    }
}

impl Mode {
    pub fn catch_up(&self) -> Option<&CatchUp> {
        if let Self::CatchingUp(catch_up) = self { Some(catch_up) } else { None }
    }

    /// The error that has stopped the scene, for as long as no new present has come.
    pub fn halt(&self) -> Option<&Fault> {
        match self {
            Self::Halted(fault) => Some(fault),
            Self::CatchingUp(catch_up) => catch_up.before.halt(),
            Self::Opening | Self::Ready => None,
        }
    }

    /// Goes back to the mode before a catch-up, whose job is dropped. Gives its purpose.
    pub fn end_catch_up(&mut self) -> Option<Purpose> {
        match std::mem::take(self) {
            Self::CatchingUp(catch_up) => {
                *self = catch_up.before;
                Some(catch_up.purpose)
            }
            other => {
                *self = other;
                None
            }
        }
    }
}

impl Playhead {
    pub fn cursor(self) -> Option<u64> {
        if let Self::Rewound(clock) = self { Some(clock) } else { None }
    }
}
