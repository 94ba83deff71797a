//! Sound: cues go in from any thread, and are mixed on the device's own.

// Without a device nothing pulls samples from the mixer, but it stays compiled and tested.
#![cfg_attr(not(has_miniaudio), allow(dead_code))]

mod clip;
#[cfg(has_miniaudio)]
#[allow(unsafe_code)]
mod decoder;
#[cfg(all(has_miniaudio, not(in_page)))]
#[allow(unsafe_code)]
mod device;
mod mixer;
mod tone;

pub use clip::Clip;
pub use tone::Wave;

use mixer::Mixer;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, OnceLock};

/// Frames a second that the mixer makes.
const RATE: f64 = 48_000.0;
/// How many cues may wait for the device. Loops and stops have more room, because losing one is heard for long.
const ROOM_FOR_ONE_SHOTS: usize = 256;
const ROOM_FOR_ALL: usize = 65_536;

/// Something for the speaker to do. Numbers out of range are clamped.
#[derive(Clone)]
pub enum Cue {
    /// Looping a clip that already loops only changes its volume, pitch and pan. A one-shot is known by its `number`.
    Play { clip: Arc<Clip>, volume: f64, pitch: f64, pan: f64, looped: bool, number: u64 },
    /// Gives a one-shot that still plays another volume, pitch and pan or, with none, stops it.
    Adjust(u64, Option<[f64; 3]>),
    /// `slide` is the frequency that it ends on.
    Tone { frequency: f64, slide: Option<f64>, seconds: f64, wave: Wave, volume: f64, pan: f64 },
    /// Stops one clip wherever it plays, or everything.
    Stop(Option<Arc<Clip>>),
}

impl Cue {
    fn is_one_shot(&self) -> bool {
        matches!(self, Self::Play { looped: false, .. } | Self::Tone { .. })
    }
}

/// Opens the sound device at the first cue, and closes it when dropped. With no device it is silent.
#[derive(Default)]
pub struct Speaker {
    shared: Arc<Shared>,
    line: OnceLock<Line>,
}

#[derive(Default)]
struct Shared {
    paused: AtomicBool,
    waiting: AtomicUsize,
}

struct Line {
    cues: Sender<Cue>,
    /// The device's thread ends when this is dropped.
    _open: Sender<()>,
}

impl Speaker {
    /// A speaker whose device is whoever holds the feed.
    #[cfg(any(in_page, test))]
    pub fn wired() -> (Self, Feed) {
        let (cues, incoming) = channel();
        let speaker = Self { line: Line { cues, _open: channel().0 }.into(), ..Self::default() };
        let feed = Feed { incoming, shared: speaker.shared.clone(), mixer: Mixer::default() };
        (speaker, feed)
    }

    /// Never waits.
    pub fn play(&self, cue: Cue) {
        let is_needless = matches!(cue, Cue::Stop(_) | Cue::Adjust(..)) && self.line.get().is_none();
        if !is_needless && self.shared.admits(&cue) {
            // This fails when there is no device.
            let _ = self.line.get_or_init(|| self.open()).cues.send(cue);
        }
    }

    /// Holds every voice where it is. One-shots that come meanwhile are dropped, or they would all sound on resuming.
    pub fn set_paused(&self, paused: bool) {
        self.shared.paused.store(paused, Relaxed);
    }

    fn open(&self) -> Line {
        let ((cues, incoming), (_open, closed)) = (channel(), channel());
        let feed = Feed { incoming, shared: self.shared.clone(), mixer: Mixer::default() };
        #[cfg(all(has_miniaudio, not(in_page)))]
        let _ = std::thread::Builder::new().name("sound".into()).spawn(move || device::play(feed, &closed));
        #[cfg(any(not(has_miniaudio), in_page))]
        drop((feed, closed));
        Line { cues, _open }
    }
}

impl Shared {
    /// Takes a place in the queue for the cue, if it may have one.
    fn admits(&self, cue: &Cue) -> bool {
        let room = match cue.is_one_shot() {
            true if self.paused.load(Relaxed) => 0,
            true => ROOM_FOR_ONE_SHOTS,
            false => ROOM_FOR_ALL,
        };
        let has_room = self.waiting.load(Relaxed) < room;
        self.waiting.fetch_add(usize::from(has_room), Relaxed);
        has_room
    }
}

/// The device's end of the line.
pub struct Feed {
    incoming: Receiver<Cue>,
    shared: Arc<Shared>,
    mixer: Mixer,
}

impl Feed {
    /// Fills `out` with left and right samples in turn.
    pub fn fill(&mut self, out: &mut [f32]) {
        for cue in self.incoming.try_iter().take(ROOM_FOR_ALL) {
            self.shared.waiting.fetch_sub(1, Relaxed);
            self.mixer.take(cue);
        }
        self.mixer.fill(out, self.shared.paused.load(Relaxed));
    }

    /// Takes in the loops and stops that have come while there was no device, and drops the other cues.
    #[cfg(all(has_miniaudio, not(in_page)))]
    fn pass_over(&mut self) {
        for cue in self.incoming.try_iter() {
            self.shared.waiting.fetch_sub(1, Relaxed);
            if !cue.is_one_shot() {
                self.mixer.take(cue);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEEP: Cue =
        Cue::Tone { frequency: 440.0, slide: None, seconds: 9.0, wave: Wave::Sine, volume: 1.0, pan: 0.0 };

    fn ends_in_sound(feed: &mut Feed) -> bool {
        let mut out = [0.0; 4800];
        feed.fill(&mut out);
        out[2400..].iter().any(|sample| *sample != 0.0)
    }

    #[test]
    fn a_flood_of_tones_is_cut_short_and_loses_no_stop() {
        let (speaker, mut feed) = Speaker::wired();
        (0..100_000).for_each(|_| speaker.play(BEEP));
        assert_eq!(speaker.shared.waiting.load(Relaxed), ROOM_FOR_ONE_SHOTS);
        speaker.play(Cue::Stop(None));
        assert!(!ends_in_sound(&mut feed));
        speaker.play(BEEP);
        assert!(ends_in_sound(&mut feed));
    }

    #[test]
    fn one_shots_do_not_pile_up_during_a_pause() {
        let (speaker, mut feed) = Speaker::wired();
        speaker.set_paused(true);
        speaker.play(BEEP);
        speaker.set_paused(false);
        assert!(!ends_in_sound(&mut feed));
    }

    #[test]
    fn a_stop_does_not_open_the_device() {
        let speaker = Speaker::default();
        speaker.play(Cue::Stop(None));
        assert!(speaker.line.get().is_none());
    }
}
