//! Watches the gamepads on a thread of its own, and tells the session each state that one is in.

#[cfg(target_os = "linux")]
mod evdev;
#[cfg(any(windows, target_os = "macos"))]
mod gilrs;

use crate::input::Pad;
use crate::session::Message;
use std::sync::mpsc::Sender;

/// It ends when nobody listens.
pub fn watch(post: Sender<Message>) {
    // With no thread there are no gamepads.
    _ = std::thread::Builder::new().name("gamepads".into()).spawn(move || {
        let tell = |number: usize, pad: Pad| post.send(Message::Pad(number, pad)).is_ok();
        #[cfg(target_os = "linux")]
        evdev::watch(tell);
        #[cfg(any(windows, target_os = "macos"))]
        gilrs::watch(tell);
    });
}
