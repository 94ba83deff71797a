//! Gamepads on Windows and macOS.

use crate::input::{PAD_BUTTONS, PADS, Pad};
use gilrs::{Axis, Button, Gamepad, Gilrs};
use std::time::Duration;

/// In the order of `PAD_BUTTONS`.
#[rustfmt::skip]
const BUTTONS: [Button; PAD_BUTTONS.len()] = [
    Button::South, Button::East, Button::West, Button::North, Button::LeftTrigger, Button::RightTrigger,
    Button::LeftTrigger2, Button::RightTrigger2, Button::Select, Button::Start, Button::LeftThumb, Button::RightThumb,
    Button::DPadUp, Button::DPadDown, Button::DPadLeft, Button::DPadRight, Button::Mode,
];

fn read(pad: Gamepad) -> Pad {
    let [left_x, left_y, right_x, right_y] = [Axis::LeftStickX, Axis::LeftStickY, Axis::RightStickX, Axis::RightStickY]
        .map(|axis| f64::from(pad.value(axis)));
    let [left, right] = [6, 7].map(|index| pad.button_data(BUTTONS[index]).map_or(0.0, |it| f64::from(it.value())));
    Pad::reading(BUTTONS.map(|button| pad.is_pressed(button)), [left_x, -left_y, right_x, -right_y, left, right])
}

/// A pad keeps its number for as long as it is plugged in. It ends when `tell` says no.
pub fn watch(tell: impl Fn(usize, Pad) -> bool) {
    let Ok(mut gilrs) = Gilrs::new() else { return };
    let mut ids = [None; PADS];
    loop {
        for (id, _) in gilrs.gamepads() {
            let free = ids.iter().position(Option::is_none).filter(|_| !ids.contains(&Some(id)));
            free.into_iter().for_each(|number| ids[number] = Some(id));
        }
        for (number, slot) in ids.iter_mut().enumerate().filter(|(_, slot)| slot.is_some()) {
            let pad = slot.and_then(|id| gilrs.connected_gamepad(id)).map(read);
            slot.take_if(|_| pad.is_none());
            if !tell(number, pad.unwrap_or_default()) {
                return;
            }
        }
        gilrs.next_event_blocking(Some(Duration::from_secs(1)));
    }
}
