//! Adds voices together, a block at a time. Every change of loudness is a ramp over one block, so nothing clicks.

use super::tone::Tone;
use super::{Clip, Cue, RATE};
use glam::Vec2;
use std::sync::Arc;

/// In frames: about 5 ms.
const BLOCK: usize = 256;
/// Past this many, a new voice ends the oldest one-shot.
const VOICES: usize = 64;
/// The loudest sample that leaves the mixer.
const CEILING: f32 = 0.95;
/// The share of the way back to full gain that the limiter goes in a block.
const RECOVERY: f32 = 0.02;
/// Frames over which a one-shot clip starts and ends, in case it was cut in mid-wave.
const EDGE: f64 = 32.0;

type Block = [Vec2; BLOCK];

enum Source {
    /// `place` is in the clip's frames, and `step` is how many of them pass in one of the mixer's.
    Clip {
        clip: Arc<Clip>,
        place: f64,
        step: f64,
        looped: bool,
        number: u64,
    },
    Tone(Tone),
}

impl Source {
    fn next(&mut self) -> Option<Vec2> {
        match self {
            Self::Tone(tone) => tone.next().map(Vec2::splat),
            Self::Clip { clip, place, step, looped, .. } => {
                let length = clip.frames() as f64;
                if *looped && *place >= length {
                    *place %= length;
                }
                let fade = if *looped { 1.0 } else { (place.min(length - *place) / *step / EDGE).min(1.0) };
                let frame = (*place < length).then(|| clip.at(*place) * fade as f32);
                *place += *step;
                frame
            }
        }
    }
}

struct Voice {
    source: Source,
    /// Left and right: as it is now, and as it was asked for.
    gain: Vec2,
    wanted: Vec2,
    ending: bool,
}

impl Voice {
    fn plays(&self, wanted: &Clip) -> bool {
        matches!(&self.source, Source::Clip { clip, .. } if clip.is_same(wanted))
    }

    fn loops(&self) -> bool {
        matches!(self.source, Source::Clip { looped: true, .. })
    }

    /// Says whether it has more to play.
    fn add_to(&mut self, block: &mut Block, paused: bool) -> bool {
        let is_hushed = paused || self.ending;
        if is_hushed && self.gain == Vec2::ZERO {
            return !self.ending;
        }
        let (from, to) = (self.gain, if is_hushed { Vec2::ZERO } else { self.wanted });
        self.gain = to;
        for (index, sum) in block.iter_mut().enumerate() {
            let Some(frame) = self.source.next() else { return false };
            *sum += frame * from.lerp(to, index as f32 / BLOCK as f32);
        }
        !self.ending
    }
}

pub struct Mixer {
    /// Oldest first.
    voices: Vec<Voice>,
    tones_started: u32,
    /// Mixed, and held back for a block so that the limiter sees a peak coming.
    ahead: Block,
    limiter_gain: f32,
    ready: Block,
    /// How many samples of `ready` have gone out.
    sent: usize,
}

impl Default for Mixer {
    fn default() -> Self {
        let silence = [Vec2::ZERO; BLOCK];
        Self { voices: Vec::new(), tones_started: 0, ahead: silence, limiter_gain: 1.0, ready: silence, sent: 0 }
    }
}

impl Mixer {
    pub fn take(&mut self, cue: Cue) {
        match cue {
            Cue::Stop(clip) => {
                let is_meant = |voice: &&mut Voice| clip.as_ref().is_none_or(|clip| voice.plays(clip));
                self.voices.iter_mut().filter(is_meant).for_each(|voice| voice.ending = true);
                // A voice that has not been heard yet needs no fade.
                self.voices.retain(|voice| !voice.ending || voice.gain != Vec2::ZERO);
            }
            Cue::Tone { frequency, slide, seconds, wave, volume, pan } => {
                self.tones_started = self.tones_started.wrapping_add(1);
                let tone = Tone::new(wave, frequency, slide.unwrap_or(frequency), seconds, self.tones_started);
                self.start(Source::Tone(tone), gains(volume, pan));
            }
            Cue::Adjust(meant, settings) => {
                for Voice { source, wanted, ending, .. } in &mut self.voices {
                    let Source::Clip { clip, step, looped: false, number, .. } = source else { continue };
                    match settings {
                        _ if *number != meant => {}
                        Some([volume, pitch, pan]) => (*step, *wanted) = (step_for(clip, pitch), gains(volume, pan)),
                        None => *ending = true,
                    }
                }
            }
            Cue::Play { clip, volume, pitch, pan, looped, number } => {
                let step = step_for(&clip, pitch);
                let is_same = |voice: &&mut Voice| looped && voice.loops() && !voice.ending && voice.plays(&clip);
                match self.voices.iter_mut().find(is_same) {
                    Some(Voice { source: Source::Clip { step: old_step, .. }, wanted, .. }) => {
                        (*old_step, *wanted) = (step, gains(volume, pan));
                    }
                    _ if clip.frames() == 0 => {}
                    _ => self.start(Source::Clip { clip, place: 0.0, step, looped, number }, gains(volume, pan)),
                }
            }
        }
    }

    fn start(&mut self, source: Source, wanted: Vec2) {
        let mut voice = Voice { source, gain: wanted, wanted, ending: false };
        if voice.loops() {
            voice.gain = Vec2::ZERO;
        } else if (wanted == Vec2::ZERO && self.voices.len() >= VOICES) || self.voices.len() >= 2 * VOICES {
            return;
        }
        if self.voices.iter().filter(|voice| !voice.ending).count() >= VOICES {
            let Some(oldest) = self.voices.iter_mut().find(|voice| !voice.ending && !voice.loops()) else { return };
            oldest.ending = true;
        }
        self.voices.push(voice);
    }

    /// Fills `out` with left and right samples in turn.
    pub fn fill(&mut self, out: &mut [f32], paused: bool) {
        for sample in out {
            if self.sent == 0 {
                self.mix_block(paused);
            }
            *sample = self.ready[self.sent / 2][self.sent % 2];
            self.sent = (self.sent + 1) % (2 * BLOCK);
        }
    }

    fn mix_block(&mut self, paused: bool) {
        self.ready = std::mem::replace(&mut self.ahead, [Vec2::ZERO; BLOCK]);
        self.voices.retain_mut(|voice| voice.add_to(&mut self.ahead, paused));
        // Turning a loud passage down keeps its waveform, where clipping it would buzz.
        let peak =
            self.ready.iter().chain(&self.ahead).fold(CEILING, |peak, frame| peak.max(frame.abs().max_element()));
        let from = self.limiter_gain;
        self.limiter_gain = (from + (1.0 - from) * RECOVERY).min(CEILING / peak);
        for (index, frame) in self.ready.iter_mut().enumerate() {
            *frame *= from + (self.limiter_gain - from) * index as f32 / BLOCK as f32;
        }
    }
}

fn step_for(clip: &Clip, pitch: f64) -> f64 {
    pitch.clamp(0.01, 100.0) * clip.rate / RATE
}

/// Panning turns the far side down, so that a sound in the middle plays as it was recorded.
fn gains(volume: f64, pan: f64) -> Vec2 {
    let pan = pan.clamp(-1.0, 1.0) as f32;
    Vec2::new(1.0 - pan, 1.0 + pan).min(Vec2::ONE) * volume.clamp(0.0, 4.0) as f32
}

#[cfg(test)]
mod tests {
    use super::super::Wave;
    use super::*;

    fn tone(wave: Wave, frequency: f64, slide: Option<f64>, pan: f64) -> Cue {
        Cue::Tone { frequency, slide, seconds: 1.0, wave, volume: 1.0, pan }
    }

    /// One second of 100 Hz at half of full scale, which starts and ends at a crest.
    fn hum() -> Arc<Clip> {
        let wave = (0..8000).map(|i| (libm::cos(f64::from(i) * std::f64::consts::TAU / 80.0) * 16384.0) as i16);
        Arc::new(Clip::new(wave.collect(), 1, 8000))
    }

    fn play(volume: f64, pitch: f64, looped: bool) -> Cue {
        Cue::Play { clip: hum(), volume, pitch, pan: 0.0, looped, number: 7 }
    }

    #[test]
    fn a_one_shot_is_turned_up_and_stopped_by_its_number() {
        let mut mixer = Mixer::default();
        let mut peak =
            |cue| listen(&mut mixer, [cue], 0.1, false)[2400..].iter().fold(0.0, |peak, it| it.abs().max(peak));
        let cues =
            [play(0.0, 1.0, false), Cue::Adjust(7, Some([1.0, 1.0, 0.0])), Cue::Adjust(8, None), Cue::Adjust(7, None)];
        assert_eq!(cues.map(|cue| (peak(cue) * 10.0).round()), [0.0, 5.0, 5.0, 0.0]);
    }

    /// The left side of what follows the cues.
    fn listen(mixer: &mut Mixer, cues: impl IntoIterator<Item = Cue>, seconds: f64, paused: bool) -> Vec<f32> {
        cues.into_iter().for_each(|cue| mixer.take(cue));
        let mut out = vec![0.0; 2 * (seconds * RATE) as usize];
        out.chunks_mut(882).for_each(|chunk| mixer.fill(chunk, paused));
        out.into_iter().step_by(2).collect()
    }

    fn alone(cue: Cue, seconds: f64) -> Vec<f32> {
        listen(&mut Mixer::default(), [cue], seconds, false)
    }

    fn cycles(samples: &[f32]) -> usize {
        samples.windows(2).filter(|pair| pair[0] > 0.0 && pair[1] <= 0.0).count()
    }

    fn peak(samples: &[f32]) -> f32 {
        samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    fn largest_jump(samples: &[f32]) -> f32 {
        samples.windows(2).fold(0.0, |jump, pair| (pair[1] - pair[0]).abs().max(jump))
    }

    #[test]
    fn tones_have_their_pitch_length_and_side() {
        for wave in [Wave::Sine, Wave::Square, Wave::Triangle, Wave::Saw] {
            let heard = alone(tone(wave, 440.0, None, -1.0), 1.1);
            assert!(cycles(&heard).abs_diff(440) <= 1, "{wave:?}: {}", cycles(&heard));
            assert_eq!(peak(&heard[48_000 + BLOCK..]), 0.0);
            assert_eq!(peak(&alone(tone(wave, 440.0, None, 1.0), 0.1)), 0.0);
        }
        // An even glide through an octave has 400 / ln 2 cycles.
        assert!(cycles(&alone(tone(Wave::Sine, 400.0, Some(800.0), 0.0), 1.1)).abs_diff(577) <= 1);
        let hiss = |frequency| cycles(&alone(tone(Wave::Noise, frequency, None, 0.0), 1.0));
        assert!(hiss(1000.0) > 5 * hiss(100.0) && hiss(100.0) > 100);
    }

    #[test]
    fn a_clip_plays_at_its_own_rate_times_the_pitch() {
        let heard = alone(play(1.0, 2.0, false), 1.0);
        assert!(cycles(&heard).abs_diff(100) <= 1 && (peak(&heard) - 0.5).abs() < 0.01);
        assert_eq!(peak(&heard[24_001 + BLOCK..]), 0.0);
        assert!(largest_jump(&heard) < 0.03);
    }

    #[test]
    fn looping_the_same_content_again_only_changes_it() {
        let mut mixer = Mixer::default();
        listen(&mut mixer, [play(1.0, 1.0, true)], 0.3, false);
        let heard = listen(&mut mixer, [play(0.5, 3.0, true)], 2.0, false);
        assert!((peak(&heard[48_000..]) - 0.25).abs() < 0.01);
        assert!(cycles(&heard[48_000..]).abs_diff(300) <= 1);
    }

    #[test]
    fn pausing_resuming_and_stopping_do_not_click() {
        let mut mixer = Mixer::default();
        let steps = [(Some(play(1.0, 1.0, true)), false), (None, true), (None, false), (Some(Cue::Stop(None)), false)];
        let parts = steps.map(|(cue, paused)| listen(&mut mixer, cue, 0.1, paused));
        assert_eq!(parts.each_ref().map(|part| peak(&part[2400..]) > 0.0), [true, false, true, false]);
        assert!(largest_jump(&parts.concat()) < 0.01);
    }

    #[test]
    fn stopping_a_clip_leaves_the_rest() {
        let cues = [play(1.0, 1.0, true), tone(Wave::Sine, 440.0, None, 0.0), Cue::Stop(Some(hum()))];
        assert_eq!(listen(&mut Mixer::default(), cues, 0.1, false), alone(tone(Wave::Sine, 440.0, None, 0.0), 0.1));
    }

    #[test]
    fn a_crowd_is_turned_down_and_spares_the_music() {
        let mut mixer = Mixer::default();
        let crowd = std::iter::repeat_n(tone(Wave::Sine, 100.0, None, 0.0), 1000);
        let heard = listen(&mut mixer, [play(0.1, 1.0, true)].into_iter().chain(crowd), 0.5, false);
        assert!((0.9..0.951).contains(&peak(&heard)));
        // A clipped sine would spend most of its time at the ceiling.
        assert!(heard.iter().filter(|sample| sample.abs() > 0.9).count() < heard.len() / 4);
        assert_eq!(mixer.voices.len(), VOICES);
        assert!((peak(&listen(&mut mixer, None, 3.0, false)[120_000..]) - 0.05).abs() < 0.002);
    }

    #[test]
    fn any_finite_numbers_give_samples_in_range() {
        let numbers = [f64::MIN, -1.0, 0.0, 1e-300, 0.5, f64::MAX];
        for (a, b) in numbers.into_iter().flat_map(|a| numbers.map(|b| (a, b))) {
            let clips = [vec![], vec![i16::MIN]].map(|samples| Arc::new(Clip::new(samples, 1, 384_000)));
            let plays = clips.map(|clip| Cue::Play { clip, volume: a, pitch: b, pan: b, number: 0, looped: true });
            let tone = Cue::Tone { frequency: a, slide: Some(b), seconds: b, wave: Wave::Saw, volume: a, pan: a };
            let heard = listen(&mut Mixer::default(), plays.into_iter().chain([tone]), 0.03, false);
            assert!(heard.iter().all(|sample| sample.abs() <= 1.0), "{a} {b}");
        }
    }
}
