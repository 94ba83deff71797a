//! Gamepads, in the layout and with the names that most games share.

use super::Switches;
use crate::spelling::{shortened, suggestion};

pub const PADS: usize = 4;
/// In the order of the web's standard gamepad. `a` is the lower button of the four on the right, and `x` the left one.
#[rustfmt::skip]
pub const PAD_BUTTONS: [&str; 17] = [
    "a", "b", "x", "y", "left_shoulder", "right_shoulder", "left_trigger", "right_trigger", "back", "start",
    "left_stick", "right_stick", "up", "down", "left", "right", "guide",
];
/// Sticks go from -1 to 1, to the right and downward, and triggers from 0 to 1.
pub const PAD_AXES: [&str; 6] = ["left_x", "left_y", "right_x", "right_y", "left_trigger", "right_trigger"];
/// The names of SDL, LÖVE and the compass, without underscores.
#[rustfmt::skip]
const OTHER_NAMES: [(&str, &str); 15] = [
    ("south", "a"), ("east", "b"), ("west", "x"), ("north", "y"), ("select", "back"),
    ("dpup", "up"), ("dpdown", "down"), ("dpleft", "left"), ("dpright", "right"),
    ("dpadup", "up"), ("dpaddown", "down"), ("dpadleft", "left"), ("dpadright", "right"),
    ("triggerleft", "left_trigger"), ("triggerright", "right_trigger"),
];
/// A stick at rest reads up to this far from its middle.
const DEAD_ZONE: f64 = 0.15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PadEvent {
    Connect,
    /// It lets go of everything.
    Disconnect,
    /// Each has an index among the names.
    Button(u8, bool),
    Axis(u8, f64),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pad {
    pub is_connected: bool,
    pub buttons: Switches,
    pub axes: [f64; 6],
}

/// The index of a name among `PAD_BUTTONS` or `PAD_AXES`. `what` is "button" or "axis".
pub fn pad_part(names: &[&'static str], what: &str, name: &str) -> Result<u8, String> {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let wanted =
        OTHER_NAMES.iter().find(|(theirs, _)| *theirs == plain(name)).map_or(plain(name), |(_, ours)| plain(ours));
    let unknown =
        || format!("a gamepad has no {what} '{}'{}", shortened(name, 40), suggestion(name, names.iter().copied()));
    names.iter().position(|own| plain(own) == wanted).map(|index| index as u8).ok_or_else(unknown)
}

impl Pad {
    /// As a device reports itself. An axis is rounded to hundredths, which keeps a recording short.
    pub fn reading(buttons: impl IntoIterator<Item = bool>, axes: [f64; 6]) -> Self {
        let steadied = |value: f64| {
            let size = ((value.abs() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).min(1.0);
            if size > 0.0 { (size.copysign(value) * 100.0).round() / 100.0 + 0.0 } else { 0.0 }
        };
        let down = buttons
            .into_iter()
            .zip(0..PAD_BUTTONS.len())
            .fold(0, |all, (is_down, bit)| all | u128::from(is_down) << bit);
        Self { is_connected: true, buttons: Switches { down, ..Switches::default() }, axes: axes.map(steadied) }
    }

    pub fn apply(&mut self, event: PadEvent) {
        self.is_connected = event != PadEvent::Disconnect;
        match event {
            PadEvent::Connect => {}
            PadEvent::Disconnect => {
                (0..PAD_BUTTONS.len() as u8).for_each(|button| self.buttons.set(button, false));
                self.axes = [0.0; 6];
            }
            PadEvent::Button(button, is_down) => self.buttons.set(button, is_down),
            PadEvent::Axis(axis, value) => self.axes[usize::from(axis)] = value,
        }
    }

    pub fn events_toward(&self, other: &Self) -> Vec<PadEvent> {
        if !other.is_connected {
            return Vec::from_iter(self.is_connected.then_some(PadEvent::Disconnect));
        }
        let has = |pad: &Self, button: u8| pad.buttons.down >> button & 1 == 1;
        let buttons = (0..PAD_BUTTONS.len() as u8).filter(|button| has(self, *button) != has(other, *button));
        let axes = (0..).zip(other.axes).filter(|(axis, value)| self.axes[usize::from(*axis)] != *value);
        let events = (!self.is_connected).then_some(PadEvent::Connect).into_iter();
        let events = events.chain(buttons.map(|button| PadEvent::Button(button, has(other, button))));
        events.chain(axes.map(|(axis, value)| PadEvent::Axis(axis, value))).collect()
    }
}
