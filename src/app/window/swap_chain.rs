//! Hands the newest show to the painter, and the newest picture to the window. What is overtaken is dropped.

use super::{LARGEST, Message};
use crate::picture::Picture;
use crate::raster::Painter;
use crate::view::Show;
use glam::DVec2;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// What the window should be like.
#[derive(Clone, PartialEq)]
pub struct Wishes {
    pub title: String,
    pub size: DVec2,
    /// Whether nothing is moving, so that it may poll less often.
    pub is_still: bool,
    pub is_fullscreen: bool,
}

impl Wishes {
    pub fn new(title: &str, size: DVec2, is_still: bool) -> Self {
        let title = crate::spelling::shortened(title, 200).replace(char::is_control, " ");
        Self {
            title,
            size: (size * (LARGEST / size).min_element().min(1.0)).round().max(DVec2::ONE),
            is_still,
            is_fullscreen: false,
        }
    }
}

#[derive(Default)]
struct State {
    wishes: Option<Wishes>,
    /// With how long painting it may take.
    next: Option<(Arc<Show>, Duration)>,
    is_painting: bool,
    /// Whether the show being painted belongs to a script that has been replaced.
    is_stale: bool,
    finished: Option<Picture>,
    spare: Option<Picture>,
    painted: (u64, Duration),
}

#[derive(Default)]
pub struct SwapChain {
    state: Mutex<State>,
    changed: Condvar,
}

impl SwapChain {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn show(&self, show: Arc<Show>, wishes: Wishes, timeout: Duration) {
        let mut state = self.state();
        (state.next, state.wishes) = (Some((show, timeout)), Some(wishes));
        self.changed.notify_all();
    }

    /// Gives up on the show that is being painted.
    pub fn abandon(&self) {
        self.state().is_stale = true;
    }

    pub fn wait_until_idle(&self, at_most: Duration) {
        drop(self.changed.wait_timeout_while(self.state(), at_most, |state| state.next.is_some() || state.is_painting));
    }

    /// How many pictures have been painted, and how long that took.
    pub fn painted(&self) -> (u64, Duration) {
        self.state().painted
    }

    /// Waits a while for a new picture, and swaps it for the one that the window has. Says whether there was one.
    pub fn swap(&self, picture: &mut Option<Picture>, at_most: Duration) -> (bool, Option<Wishes>) {
        let waited = self.changed.wait_timeout_while(self.state(), at_most, |state| state.finished.is_none());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner).0;
        let is_new = state.finished.is_some();
        if is_new {
            state.spare = std::mem::replace(picture, state.finished.take());
        }
        (is_new, state.wishes.clone())
    }

    pub fn paint_for_ever(&self, post: &Sender<Message>) {
        let mut painter = Painter::default();
        loop {
            let waited = self.changed.wait_while(self.state(), |state| state.next.is_none());
            let mut state = waited.unwrap_or_else(PoisonError::into_inner);
            let Some((show, timeout)) = state.next.take() else { continue };
            let spare =
                state.spare.take().filter(|spare| DVec2::new(spare.width as f64, spare.height as f64) == show.size);
            (state.is_painting, state.is_stale) = (true, false);
            drop(state);

            let (mut picture, start) = (spare.unwrap_or_else(|| show.blank_picture()), Instant::now());
            let go_on =
                || start.elapsed() < Duration::from_millis(30) || (start.elapsed() < timeout && !self.state().is_stale);
            let is_whole = show.paint(&mut painter, &mut picture, &go_on);
            let mut state = self.state();
            state.is_painting = false;
            if is_whole || !state.is_stale {
                state.painted = (state.painted.0 + 1, state.painted.1 + start.elapsed());
                state.spare = state.finished.replace(picture).or(state.spare.take());
            }
            if !is_whole && !state.is_stale {
                _ = post.send(Message::TooSlow);
            }
            self.changed.notify_all();
        }
    }
}
