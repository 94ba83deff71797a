//! All that works round minifb 0.29, which polls for clicks and so loses short ones, can't resize its window, and names
//! keys differently on each system. X11 and Windows have a listener of our own. Elsewhere minifb's word is taken.

#[cfg(not(any(target_os = "linux", windows)))]
mod polled;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

#[cfg(not(any(target_os = "linux", windows)))]
pub use polled::{Native, prepare};
#[cfg(windows)]
pub use windows::{Native, prepare};
#[cfg(target_os = "linux")]
pub use x11::{Native, prepare, when_display_is_lost};

use crate::input::{Button, Key};
use glam::DVec2;

/// Something that the user did. A point is where the pointer was.
pub enum Gesture {
    Button(DVec2, Button, bool),
    /// In notches.
    Wheel(DVec2, f64),
    Key(Key, bool),
}

/// What comes of a key that `types` a letter, and has the system's `code` for its position.
#[cfg(any(target_os = "linux", windows))]
fn struck(types: Option<char>, code: keycode::KeyMapping, is_down: bool) -> impl Iterator<Item = Gesture> {
    let position = keycode::KeyMap::from_key_mapping(code).ok().and_then(|map| map.code);
    Key::struck(types, &position.map(|it| it.to_string()).unwrap_or_default())
        .map(move |key| Gesture::Key(key, is_down))
}
