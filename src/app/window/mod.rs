//! Running in a window.
//!
//! The main thread only polls and presents (`screen`). The `driver` runs the session, whose work is done on `threads`. A
//! painter draws the newest frame into the `swap_chain`, and the `watcher` reports saves.

mod captures;
mod driver;
mod gamepads;
mod menu;
#[allow(unsafe_code)]
mod native;
mod screen;
mod swap_chain;
mod threads;
mod watcher;

use super::Failure;
use super::cli::Options;
use super::plan::Plan;
use crate::session::Message;
use driver::Exit;
use glam::DVec2;
use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::thread::JoinHandle;
use swap_chain::SwapChain;

/// The largest that a window opens. A larger scene is scaled to fit.
const LARGEST: DVec2 = DVec2::new(2560.0, 1440.0);

/// The window, as the thread that fills it sees it.
pub struct Stage {
    inbox: Receiver<Message>,
    post: Sender<Message>,
    swap_chain: Arc<SwapChain>,
    /// The window's size, once it is open.
    size: Option<DVec2>,
}

/// Plays the plan's scene or, with none, starts at the menu.
pub fn open(plan: Option<Plan>) -> Result<u8, Failure> {
    let ((post, inbox), swap_chain) = (channel(), Arc::new(SwapChain::default()));
    let mut stage = Stage { inbox, post: post.clone(), swap_chain: swap_chain.clone(), size: None };
    let (painting, painter_post) = (swap_chain.clone(), post.clone());
    std::thread::spawn(move || painting.paint_for_ever(&painter_post));
    gamepads::watch(post.clone());
    let driving = Rc::new(RefCell::new(Some(std::thread::spawn(move || drive(plan, &mut stage)))));
    let (closing, closer_post) = (driving.clone(), post.clone());
    let close = move || {
        _ = closer_post.send(Message::Closed);
        let ended = closing.take().and_then(|thread| thread.join().ok());
        ended.unwrap_or_else(|| Err("Carom itself failed; please report it".to_owned().into()))
    };
    #[cfg(target_os = "linux")]
    native::when_display_is_lost({
        let close = close.clone();
        move || {
            super::console::say("carom: the display was lost, so the run has ended");
            _ = close().map_err(Failure::report);
        }
    });
    let shown = screen::run(&swap_chain, &post, || driving.borrow().as_ref().is_none_or(JoinHandle::is_finished));
    let ended = close();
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
