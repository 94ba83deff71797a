//! Running in a window.
//!
//! The main thread only polls and presents (`screen`). The `conductor` keeps time and tells workers what to run. The
//! `easel` paints the newest frame, and the `watcher` reports saves.

mod conductor;
mod controls;
mod easel;
mod hud;
mod menu;
mod reloading;
mod screen;
mod time_travel;
mod watcher;
#[cfg(target_os = "linux")]
mod x11;

use super::Failure;
use super::cli::Options;
use super::plan::Plan;
use crate::files::Files;
use crate::input::{Button, Key};
use conductor::{Conductor, Exit};
use easel::Easel;
use glam::DVec2;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

/// The largest that a window opens. A larger scene is scaled to fit.
const LARGEST: DVec2 = DVec2::new(2560.0, 1440.0);

pub enum Message {
    /// The window has opened, or has a new size.
    Sized(DVec2),
    Closed,
    /// In window pixels.
    Pointer(DVec2),
    Button(Button, bool),
    Key(Key, bool),
    Wheel(f64),
    Saved(Arc<Files>),
    /// The easel gave up on a frame.
    TooSlow,
    /// Something to tell the user in passing.
    Note(String),
}

/// The window, as the thread that fills it sees it.
pub struct Stage {
    inbox: Receiver<Message>,
    post: Sender<Message>,
    easel: Arc<Easel>,
    /// The window's size, once it is open.
    size: Option<DVec2>,
}

/// Plays the plan's scene or, with none, starts at the menu.
pub fn open(plan: Option<Plan>) -> Result<u8, Failure> {
    let ((post, inbox), easel) = (channel(), Arc::new(Easel::default()));
    let mut stage = Stage { inbox, post: post.clone(), easel: easel.clone(), size: None };
    let (painting, painter_post) = (easel.clone(), post.clone());
    std::thread::spawn(move || painting.paint_for_ever(&painter_post));
    let conducting = std::thread::spawn(move || conduct(plan, &mut stage));
    let shown = screen::run(&easel, &post, || conducting.is_finished());
    _ = post.send(Message::Closed);
    let ended = conducting.join().unwrap_or_else(|_| Err("Carom itself failed; please report it".to_owned().into()));
    shown?;
    ended
}

fn conduct(mut plan: Option<Plan>, stage: &mut Stage) -> Result<u8, Failure> {
    let mut menu = menu::Menu::default();
    loop {
        let chosen = || menu.choose(stage).map(|source| Plan::new(source, Options::default()));
        let Some(next) = plan.take().map(Ok).or_else(chosen).transpose()? else { return Ok(0) };
        if let Exit::Quit(code) = Conductor::new(next, stage)?.run()? {
            return Ok(code);
        }
    }
}
