//! What the user does: events, the state that they add up to in a tick, and the input file.

mod file;
mod names;
mod pad;

pub use file::{InputFile, recording};
pub use names::{Button, Key, KeySet};
pub use pad::{PAD_AXES, PAD_BUTTONS, PADS, Pad, PadEvent, pad_part};

use glam::DVec2;

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// In scene pixels, before the camera.
    Move(DVec2),
    Press(Button),
    Release(Button),
    KeyDown(Key),
    KeyUp(Key),
    /// In notches; positive is away from the user.
    Wheel(f64),
    /// A letter was typed.
    Text(char),
    /// With the gamepad's index.
    Pad(u8, PadEvent),
    /// A param's name, and its new value as it would be typed.
    Set(Box<(String, String)>),
    /// Runs the scene afresh, with the run's seed.
    Restart,
}

/// Buttons or keys, a bit each.
#[derive(Clone, Copy, Debug, Default)]
pub struct Switches {
    pub down: u128,
    pub pressed: u128,
    pub released: u128,
}

impl Switches {
    fn set(&mut self, index: u8, down: bool) {
        let bit = 1 << index;
        // A key that repeats is not pressed again.
        if (self.down & bit != 0) != down {
            self.down ^= bit;
            *if down { &mut self.pressed } else { &mut self.released } |= bit;
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Input {
    pub pointer: DVec2,
    pub wheel: f64,
    pub buttons: Switches,
    pub keys: Switches,
    pub pads: [Pad; PADS],
}

impl Input {
    pub fn begin_tick(&mut self) {
        self.wheel = 0.0;
        for switches in self.pads.iter_mut().map(|pad| &mut pad.buttons).chain([&mut self.buttons, &mut self.keys]) {
            (switches.pressed, switches.released) = (0, 0);
        }
    }

    pub fn apply(&mut self, event: &Event) {
        match *event {
            Event::Move(pointer) => self.pointer = pointer,
            Event::Press(button) => self.buttons.set(button as u8, true),
            Event::Release(button) => self.buttons.set(button as u8, false),
            Event::KeyDown(key) => self.keys.set(key.0, true),
            Event::KeyUp(key) => self.keys.set(key.0, false),
            Event::Wheel(notches) => self.wheel += notches,
            Event::Pad(index, event) => self.pads[usize::from(index)].apply(event),
            Event::Text(_) | Event::Set(_) | Event::Restart => {}
        }
    }

    pub fn is_down(&self, button: Button) -> bool {
        self.buttons.down & button.bit() != 0
    }

    /// The events that bring the pointer, buttons, keys and gamepads to the state of `other`.
    pub fn events_toward(&self, other: &Input) -> Vec<Event> {
        let moved = (self.pointer != other.pointer).then_some(Event::Move(other.pointer));
        let buttons = Button::ALL.into_iter().filter(|button| self.is_down(*button) != other.is_down(*button));
        let buttons =
            buttons.map(|button| if other.is_down(button) { Event::Press(button) } else { Event::Release(button) });
        let keys = (0..128).filter(|index| (self.keys.down ^ other.keys.down) >> index & 1 == 1);
        let keys = keys.map(|index| {
            if other.keys.down >> index & 1 == 1 { Event::KeyDown(Key(index)) } else { Event::KeyUp(Key(index)) }
        });
        let pads = self.pads.iter().zip(&other.pads).zip(0..);
        let pads = pads.flat_map(|((own, other), index)| {
            own.events_toward(other).into_iter().map(move |it| Event::Pad(index, it))
        });
        moved.into_iter().chain(buttons).chain(keys).chain(pads).collect()
    }
}
