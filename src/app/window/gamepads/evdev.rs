//! Gamepads on Linux, read from the kernel's devices. Buttons are where its gamepad specification puts them.

use crate::input::{PAD_BUTTONS, PADS, Pad};
use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, InputEvent, KeyCode as Key};
use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const POLL: Duration = Duration::from_millis(4);
const SEARCH: Duration = Duration::from_secs(1);
/// Xbox pads report their left button as the northern one, and the upper as the western.
const MICROSOFT: u16 = 0x045e;
/// In the order of `PAD_BUTTONS`.
#[rustfmt::skip]
const BUTTONS: [Key; PAD_BUTTONS.len()] = [
    Key::BTN_SOUTH, Key::BTN_EAST, Key::BTN_WEST, Key::BTN_NORTH, Key::BTN_TL, Key::BTN_TR, Key::BTN_TL2, Key::BTN_TR2,
    Key::BTN_SELECT, Key::BTN_START, Key::BTN_THUMBL, Key::BTN_THUMBR,
    Key::BTN_DPAD_UP, Key::BTN_DPAD_DOWN, Key::BTN_DPAD_LEFT, Key::BTN_DPAD_RIGHT, Key::BTN_MODE,
];

/// One device's state, in its own terms.
#[derive(Default)]
struct Reading {
    /// By code: the least value, the greatest, and the present one.
    axes: BTreeMap<u16, [i32; 3]>,
    held: Vec<Key>,
    is_xbox: bool,
}

impl Reading {
    /// Gives the pad's state at the end of each of the device's reports.
    fn take(&mut self, event: InputEvent) -> Option<Pad> {
        match event.destructure() {
            EventSummary::Key(_, key, value) => {
                self.held.retain(|other| *other != key);
                self.held.extend((value != 0).then_some(key));
            }
            EventSummary::AbsoluteAxis(_, axis, value) => {
                self.axes.get_mut(&axis.0).into_iter().for_each(|it| it[2] = value)
            }
            EventSummary::Synchronization(..) => return Some(self.pad()),
            _ => {}
        }
        None
    }

    fn pad(&self) -> Pad {
        let share = |axis: Axis| {
            let [low, high, value] = self.axes.get(&axis.0)?.map(f64::from);
            (high > low).then(|| (value - low) / (high - low))
        };
        let stick = |axis| share(axis).map_or(0.0, |share| 2.0 * share - 1.0);
        let mut down = BUTTONS.map(|key| self.held.contains(&key));
        self.is_xbox.then(|| down.swap(2, 3));
        // A pad with no RX has its right stick on Z and RZ, and its triggers on the brake and the gas.
        let [right_x, right_y, left_pull, right_pull] = match share(Axis::ABS_RX) {
            Some(_) => [Axis::ABS_RX, Axis::ABS_RY, Axis::ABS_Z, Axis::ABS_RZ],
            None => [Axis::ABS_Z, Axis::ABS_RZ, Axis::ABS_BRAKE, Axis::ABS_GAS],
        };
        let pulls = [(left_pull, 6), (right_pull, 7)].map(|(axis, button)| share(axis).unwrap_or(down[button].into()));
        let (hat_x, hat_y) = (stick(Axis::ABS_HAT0X), stick(Axis::ABS_HAT0Y));
        for (button, push) in [(6, pulls[0]), (7, pulls[1]), (12, -hat_y), (13, hat_y), (14, -hat_x), (15, hat_x)] {
            down[button] |= push > 0.5;
        }
        Pad::reading(down, [stick(Axis::ABS_X), stick(Axis::ABS_Y), stick(right_x), stick(right_y), pulls[0], pulls[1]])
    }
}

fn open(path: &PathBuf) -> Option<(Device, Reading)> {
    let device =
        Device::open(path).ok().filter(|it| it.supported_keys().is_some_and(|keys| keys.contains(Key::BTN_SOUTH)))?;
    device.set_nonblocking(true).ok()?;
    let axes =
        device.get_absinfo().ok()?.map(|(axis, it)| (axis.0, [it.minimum(), it.maximum(), it.value()])).collect();
    let reading = Reading { axes, held: Vec::new(), is_xbox: device.input_id().vendor() == MICROSOFT };
    Some((device, reading))
}

/// A pad keeps its number for as long as it is plugged in. It ends when `tell` says no.
pub fn watch(tell: impl Fn(usize, Pad) -> bool) {
    let mut pads: [Option<(PathBuf, Device, Reading)>; PADS] = Default::default();
    let mut tried = BTreeMap::new();
    loop {
        for entry in std::fs::read_dir("/dev/input").into_iter().flatten().flatten() {
            // A device is tried again once it has been replaced, or has been given other permissions.
            let (path, changed) = (entry.path(), entry.metadata().ok().map(|it| (it.ctime(), it.ctime_nsec())));
            let is_new = entry.file_name().to_string_lossy().starts_with("event")
                && pads.iter().flatten().all(|it| it.0 != path);
            let free = pads.iter().position(Option::is_none).filter(|_| is_new);
            if let Some(number) = free.filter(|_| tried.insert(path.clone(), changed) != Some(changed)) {
                pads[number] = open(&path).map(|(device, reading)| (path, device, reading));
            }
        }
        // Telling again is no news to a session, and a new one learns of the pads this way.
        let mut states: Vec<_> =
            pads.iter().enumerate().filter_map(|(number, pad)| Some((number, pad.as_ref()?.2.pad()))).collect();
        let searched = Instant::now();
        while searched.elapsed() < SEARCH {
            for (number, slot) in pads.iter_mut().enumerate() {
                let Some((_, device, reading)) = slot else { continue };
                let read = device
                    .fetch_events()
                    .map(|events| states.extend(events.filter_map(|it| Some((number, reading.take(it)?)))));
                if read.is_err_and(|error| error.kind() != std::io::ErrorKind::WouldBlock) {
                    *slot = None;
                    states.push((number, Pad::default()));
                }
            }
            if !states.drain(..).all(|(number, pad)| tell(number, pad)) {
                return;
            }
            std::thread::sleep(if pads.iter().any(Option::is_some) { POLL } else { SEARCH });
        }
    }
}

#[cfg(test)]
#[test]
fn a_devices_events_become_the_standard_buttons_and_axes() {
    use crate::input::PadEvent::{Axis as Moved, Button, Connect};
    use evdev::EventType;
    let sticks = [Axis::ABS_X, Axis::ABS_Y, Axis::ABS_RX, Axis::ABS_RY].map(|axis| (axis.0, [-32768, 32767, 0]));
    let others = [(Axis::ABS_RZ.0, [0, 255, 0]), (Axis::ABS_HAT0X.0, [-1, 1, 0])];
    let mut reading = Reading { axes: sticks.into_iter().chain(others).collect(), held: Vec::new(), is_xbox: true };
    let axes = [(Axis::ABS_X, 2000), (Axis::ABS_Y, -32768), (Axis::ABS_RZ, 255), (Axis::ABS_HAT0X, -1)];
    let events = axes.map(|(axis, value)| InputEvent::new(EventType::ABSOLUTE.0, axis.0, value));
    assert!(
        events
            .into_iter()
            .chain([InputEvent::new(EventType::KEY.0, Key::BTN_NORTH.0, 1)])
            .all(|it| reading.take(it).is_none())
    );
    let pad = reading.take(InputEvent::new(EventType::SYNCHRONIZATION.0, 0, 0)).unwrap();
    let expected = [Connect, Button(2, true), Button(7, true), Button(14, true), Moved(1, -1.0), Moved(5, 1.0)];
    assert_eq!(Pad::default().events_toward(&pad), expected);
}
