//! Running in a window.
//!
//! The main thread only polls and presents (`screen`). The `driver` runs the session, whose work is done on `threads`. The
//! `easel` paints the newest frame, and the `watcher` reports saves.

mod captures;
mod driver;
mod easel;
mod gamepads;
mod menu;
mod native;
mod screen;
mod threads;
mod watcher;

use super::Failure;
use super::cli::Options;
use super::plan::Plan;
use crate::session::Message;
use driver::Exit;
use easel::Easel;
use glam::DVec2;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};

/// The largest that a window opens. A larger scene is scaled to fit.
const LARGEST: DVec2 = DVec2::new(2560.0, 1440.0);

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
    gamepads::watch(post.clone());
    let driving = std::thread::spawn(move || drive(plan, &mut stage));
    let shown = screen::run(&easel, &post, || driving.is_finished());
    _ = post.send(Message::Closed);
    let ended = driving.join().unwrap_or_else(|_| Err("Carom itself failed; please report it".to_owned().into()));
    shown?;
    ended
}

fn drive(mut plan: Option<Plan>, stage: &mut Stage) -> Result<u8, Failure> {
    let mut menu = menu::Menu::default();
    loop {
        let chosen = || menu.choose(stage).map(|source| Plan::new(source, Options::default()));
        let Some(next) = plan.take().map(Ok).or_else(chosen).transpose()? else { return Ok(0) };
        if let Exit::Quit(code) = driver::play(next, stage)? {
            return Ok(code);
        }
    }
}
