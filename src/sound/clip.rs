//! A recorded sound, decoded whole.

use crate::limits;
use glam::Vec2;
use std::hash::{DefaultHasher, Hash, Hasher};

pub struct Clip {
    /// One or two for each frame.
    samples: Vec<i16>,
    channels: usize,
    pub(super) rate: f64,
    /// Equal for equal content. A reload decodes the same file into a new clip.
    pub(super) fingerprint: u64,
}

impl Clip {
    /// Whether the two were decoded from the same bytes.
    pub fn is_same(&self, other: &Clip) -> bool {
        self.fingerprint == other.fingerprint
    }

    /// Reads a file's content. An error is the end of a sentence.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        Self::decode_within(bytes, limits::SOUND_BYTES)
    }

    #[cfg(not(has_miniaudio))]
    fn decode_within(_: &[u8], _: usize) -> Result<Self, String> {
        Ok(Self::new(Vec::new(), 1, 1))
    }

    #[cfg(has_miniaudio)]
    fn decode_within(bytes: &[u8], most_bytes: usize) -> Result<Self, String> {
        let mut decoder =
            super::decoder::Decoder::new(bytes).ok_or("it is not a WAV, MP3, FLAC or Ogg Vorbis sound")?;
        let (mut samples, mut chunk) = (Vec::new(), [0; 8192]);
        // The length in a header may be missing or false, so the samples are counted as they come.
        while let count @ 1.. = decoder.read(&mut chunk) {
            if (samples.len() + count) * size_of::<i16>() > most_bytes {
                return Err(format!("it is past the limit of {} MiB for a decoded sound", limits::SOUND_BYTES >> 20));
            }
            samples.extend_from_slice(&chunk[..count]);
        }
        if samples.is_empty() {
            return Err("it is empty or truncated".into());
        }
        samples.shrink_to_fit();
        Ok(Self::new(samples, decoder.channels(), decoder.rate()))
    }

    pub(super) fn new(samples: Vec<i16>, channels: usize, rate: u32) -> Self {
        let mut hasher = DefaultHasher::new();
        (&samples, channels, rate).hash(&mut hasher);
        Self { samples, channels, rate: rate.max(1).into(), fingerprint: hasher.finish() }
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.samples[..])
    }

    pub(super) fn frames(&self) -> usize {
        self.samples.len() / self.channels
    }

    /// Left and right at a place within the clip. The first frame follows the last, as in a loop.
    pub(super) fn at(&self, place: f64) -> Vec2 {
        let frame = |index: usize| {
            let first = index % self.frames() * self.channels;
            Vec2::new(self.samples[first].into(), self.samples[first + self.channels - 1].into()) / 32768.0
        };
        let index = place as usize;
        frame(index).lerp(frame(index + 1), (place - index as f64) as f32)
    }
}

#[cfg(all(test, has_miniaudio))]
mod tests {
    use super::*;

    fn wav(samples: &[i16], channels: u16, rate: u32) -> Vec<u8> {
        let length = 2 * samples.len() as u32;
        let header: [&[u8]; 10] = [
            b"RIFF",
            &(36 + length).to_le_bytes(),
            b"WAVEfmt \x10\0\0\0\x01\0",
            &channels.to_le_bytes(),
            &rate.to_le_bytes(),
            &(rate * 2 * u32::from(channels)).to_le_bytes(),
            &(2 * channels).to_le_bytes(),
            b"\x10\0",
            b"data",
            &length.to_le_bytes(),
        ];
        header.concat().into_iter().chain(samples.iter().flat_map(|sample| sample.to_le_bytes())).collect()
    }

    #[test]
    fn a_wav_keeps_its_rate_and_sides() {
        let clip = Clip::decode(&wav(&[16384, -8192, 0, 0], 2, 12_345)).unwrap();
        assert_eq!((clip.rate, clip.frames(), clip.bytes()), (12_345.0, 2, 8));
        assert_eq!(clip.at(0.5), Vec2::new(0.25, -0.125));
    }

    #[test]
    fn surround_sound_becomes_stereo() {
        let clip = Clip::decode(&wav(&[4000; 600], 6, 8000)).unwrap();
        assert_eq!((clip.channels, clip.frames()), (2, 100));
        assert!(clip.at(50.0).min_element() > 0.05);
    }

    #[test]
    fn bad_files_say_why() {
        let why = |bytes: &[u8]| Clip::decode_within(bytes, 1000).err().unwrap();
        assert!(why(b"").contains("not a WAV"));
        assert!(why(b"local x = 1").contains("not a WAV"));
        assert!(why(&wav(&[], 1, 8000)).contains("empty"));
        assert!(why(&wav(&[1; 501], 1, 8000)).contains("limit"));
    }
}
