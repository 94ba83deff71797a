//! From the browser's events to the session's messages.

use crate::input::{Button, Key, Pad};
use crate::session::Message;
use glam::DVec2;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Gesture {
    /// In CSS pixels from the canvas's corner.
    Pointer {
        x: f64,
        y: f64,
    },
    /// `button` counts as `Button::ALL` does.
    Button {
        button: usize,
        down: bool,
    },
    Wheel {
        notches: f64,
    },
    Key {
        code: String,
        types: Option<char>,
        down: bool,
    },
    Text {
        text: String,
    },
    /// A gamepad's buttons, from 0 to 1, and its sticks, in the standard order. One that is unplugged has none.
    Pad {
        index: usize,
        buttons: Vec<f64>,
        sticks: Vec<f64>,
    },
    /// The canvas has lost the focus, and will not hear of any release.
    Blur,
}

/// The keys that are down, by position. What a key types may change while it is held.
#[derive(Default)]
pub struct Keyboard(Vec<(String, Key)>);

impl Keyboard {
    pub fn translate(&mut self, gesture: Gesture) -> Vec<Message> {
        let release = |(_, key): (String, Key)| Message::Key(key, false);
        match gesture {
            Gesture::Pointer { x, y } => vec![Message::Pointer(DVec2::new(x, y))],
            Gesture::Button { button, down } => {
                Vec::from_iter(Button::ALL.get(button).map(|it| Message::Button(*it, down)))
            }
            Gesture::Wheel { notches } => vec![Message::Wheel(notches)],
            Gesture::Key { code, down: false, .. } => {
                self.0.extract_if(.., |(held, _)| *held == code).map(release).collect()
            }
            Gesture::Key { code, .. } if self.0.iter().any(|(held, _)| *held == code) => Vec::new(),
            Gesture::Key { code, types, .. } => {
                let keys = Key::struck(types, &code).inspect(|key| self.0.push((code.clone(), *key)));
                keys.map(|key| Message::Key(key, true)).collect()
            }
            Gesture::Text { text } => text.chars().map(Message::Text).collect(),
            Gesture::Pad { index, buttons, .. } if buttons.is_empty() => vec![Message::Pad(index, Pad::default())],
            Gesture::Pad { index, buttons, sticks } => {
                let axes =
                    [sticks.first(), sticks.get(1), sticks.get(2), sticks.get(3), buttons.get(6), buttons.get(7)];
                let axes = axes.map(|value| value.copied().unwrap_or_default());
                vec![Message::Pad(index, Pad::reading(buttons.iter().map(|push| *push > 0.5), axes))]
            }
            Gesture::Blur => self.0.drain(..).map(release).collect(),
        }
    }
}
