//! Input as minifb gives it. Keys are named by their positions on a US keyboard.

use super::Gesture;
use crate::input::{Button, Key};
use glam::DVec2;
use minifb::{KeyRepeat, MouseButton, MouseMode, Window};

/// What minifb reports for one notch of the wheel.
const NOTCH: f64 = if cfg!(target_os = "macos") { 1.0 } else { 2.0 };

pub fn prepare() -> Result<(), String> {
    Ok(())
}

pub struct Native {
    buttons: [bool; 3],
}

impl Native {
    pub const RESIZES: bool = false;

    pub fn of(_: &Window) -> Option<Self> {
        Some(Self { buttons: [false; 3] })
    }

    pub fn gestures(&mut self, window: &Window) -> Vec<Gesture> {
        let (x, y) = window.get_unscaled_mouse_pos(MouseMode::Pass).unwrap_or_default();
        let pointer = DVec2::new(x.into(), y.into());
        let now = [MouseButton::Left, MouseButton::Right, MouseButton::Middle].map(|own| window.get_mouse_down(own));
        let before = std::mem::replace(&mut self.buttons, now);
        let changed = Button::ALL.into_iter().filter(|button| before[*button as usize] != now[*button as usize]);
        let turn = window.get_scroll_wheel().filter(|(_, turn)| *turn != 0.0);
        let keys = [(window.get_keys_pressed(KeyRepeat::No), true), (window.get_keys_released(), false)];
        let keys = keys.into_iter().flat_map(|(keys, is_down)| {
            keys.into_iter().filter_map(our_key).map(move |key| Gesture::Key(key, is_down))
        });
        changed
            .map(|button| Gesture::Button(pointer, button, now[button as usize]))
            .chain(turn.map(|(_, turn)| Gesture::Wheel(pointer, f64::from(turn) / NOTCH)))
            .chain(keys)
            .collect()
    }

    pub fn resize(&self, _: DVec2) {}

    /// minifb has no way to.
    pub fn set_fullscreen(&mut self, _: bool) {}
}

/// minifb's names are ours, but for their case and underscores.
fn our_key(key: minifb::Key) -> Option<Key> {
    let theirs = format!("{key:?}");
    let name = Key::names().find(|name| name.replace('_', "").eq_ignore_ascii_case(theirs.trim_start_matches("Key")));
    Key::named(name?).ok()
}
