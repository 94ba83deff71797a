//! The sounds that a script has set looping. They are part of its state, so a reload and a rewind put them right.

use crate::files::Listing;
use crate::files::text::readable;
use crate::scene::Text;
use crate::sound::{Clip, Cue};
use std::sync::Arc;

#[derive(Clone)]
pub struct Loop {
    pub clip: Arc<Clip>,
    /// What starts it, with the volume, pitch and pan that it now has.
    pub cue: Cue,
    pub path: String,
    /// The line that started it in play. It is `None` for one of the top level's.
    pub line: Option<Text>,
}

impl Loop {
    /// Whether one that was started in play still has its line, though that may have been edited.
    pub fn is_in(&self, listings: &[Arc<Listing>]) -> bool {
        let is_like = |line: &str| line.contains(&self.path) && line.contains("loop");
        let mut lines = listings.iter().flat_map(|listing| listing.all_statements());
        self.line
            .as_deref()
            .is_some_and(|own| own.is_empty() || lines.any(|line| line == own || is_like(&readable(line))))
    }
}
