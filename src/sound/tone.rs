//! Synthesised tones.

use super::RATE;
use std::f64::consts::TAU;

/// Leaves room for several tones at full volume before the limiter acts.
const LEVEL: f64 = 0.35;
/// In frames. A tone shorter than the release dies away from its start, like something plucked.
const ATTACK: f64 = 0.002 * RATE;
const RELEASE: f64 = 0.3 * RATE;
/// Noise takes this many new values in each cycle, which makes it seem about as high as a tone of that frequency.
const NOISE_STEPS: f64 = 8.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wave {
    Sine,
    Square,
    Triangle,
    Saw,
    Noise,
}

impl Wave {
    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"sine" => Self::Sine,
            b"square" => Self::Square,
            b"triangle" => Self::Triangle,
            b"saw" => Self::Saw,
            b"noise" => Self::Noise,
            _ => return None,
        })
    }
}

pub(super) struct Tone {
    wave: Wave,
    /// In cycles, and cycles a frame. The step is multiplied by `glide` in each frame.
    phase: f64,
    step: f64,
    glide: f64,
    /// In frames.
    age: f64,
    length: f64,
    /// The two random values that noise is between.
    noise: [u32; 2],
}

impl Tone {
    pub fn new(wave: Wave, from: f64, to: f64, seconds: f64, seed: u32) -> Self {
        let cycles = if wave == Wave::Noise { NOISE_STEPS } else { 1.0 };
        let [step, last_step] = [from, to].map(|frequency| (frequency * cycles).clamp(1.0, 0.45 * RATE) / RATE);
        let length = (seconds.clamp(0.0, 3600.0) * RATE).round();
        let glide = libm::pow(last_step / step, 1.0 / length.max(1.0));
        Self { wave, phase: 0.0, step, glide, age: 0.0, length, noise: [0, seed.wrapping_mul(0x9e37_79b9)] }
    }

    fn shape(&self) -> f64 {
        let opposite = (self.phase + 0.5).fract();
        match self.wave {
            Wave::Sine => libm::sin(TAU * self.phase),
            Wave::Triangle => 4.0 * (opposite - 0.5).abs() - 1.0,
            // These two are scaled to be about as loud as the others.
            Wave::Saw => 0.7 * self.saw(opposite),
            Wave::Square => 0.5 * (self.saw(opposite) - self.saw(self.phase)),
            Wave::Noise => {
                let [from, to] = self.noise.map(|bits| f64::from(bits as i32) / f64::from(i32::MAX));
                from + (to - from) * self.phase
            }
        }
    }

    /// A ramp whose jump is rounded over two frames. A sharp one would fold back into a whistle.
    fn saw(&self, phase: f64) -> f64 {
        let nearness = |distance: f64| (1.0 - distance / self.step).max(0.0);
        let (after, before) = (nearness(phase), nearness(1.0 - phase));
        2.0 * phase - 1.0 + after * after - before * before
    }
}

impl Iterator for Tone {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.age >= self.length {
            return None;
        }
        let fade = ((self.length - self.age) / self.length.min(RELEASE)).min(1.0);
        let sample = self.shape() * LEVEL * (self.age / ATTACK).min(1.0) * fade * fade;
        self.age += 1.0;
        self.phase += self.step;
        self.step *= self.glide;
        if self.phase >= 1.0 {
            self.phase -= 1.0;
            self.noise = [self.noise[1], self.noise[1].wrapping_mul(1_664_525).wrapping_add(1_013_904_223)];
        }
        Some(sample as f32)
    }
}
