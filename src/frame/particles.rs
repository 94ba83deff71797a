//! An emitter's particles, as one command. Each is worked out from its batch and its age when it is drawn, so a frame in the
//! history holds no particle.

use crate::geometry::unit;
use crate::picture::{Blend, Color, Picture};
use crate::scene::Batch;
use glam::DVec2;
use std::f64::consts::TAU;
use std::sync::{Arc, LazyLock};

/// How many directions a particle can have.
const WAYS: usize = 4096;

static UNITS: LazyLock<Vec<DVec2>> =
    LazyLock::new(|| (0..WAYS).map(|way| unit(TAU * way as f64 / WAYS as f64)).collect());

/// Each pair is at birth and at death.
#[derive(Clone, Debug)]
pub struct Spray {
    pub batches: Arc<[Batch]>,
    /// The scene's age, and the longest that a particle lives, in ticks.
    pub now: u64,
    pub lifetime: f64,
    pub speed: [f64; 2],
    pub size: [f64; 2],
    pub color: [Color; 2],
    pub spread: f64,
    pub variation: f64,
    pub gravity: DVec2,
    /// The size of the rectangle in which they are born.
    pub area: DVec2,
    pub picture: Option<Arc<Picture>>,
    pub blend: Blend,
    pub is_crisp: bool,
}

pub struct Particle {
    pub pos: DVec2,
    /// Its width.
    pub size: f64,
    pub color: Color,
}

/// Five shares from 0 to 1 for each particle, from SplitMix64's mixing.
fn random_numbers(number: u64) -> [f64; 5] {
    let mixed = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)]
        .into_iter()
        .fold(number.wrapping_mul(0x9e37_79b9_7f4a_7c15), |bits, (shift, factor)| {
            (bits ^ bits >> shift).wrapping_mul(factor)
        });
    std::array::from_fn(|index| f64::from((mixed >> (12 * index)) as u32 & 0xfff) / 4096.0)
}

impl Spray {
    /// Those that are alive, oldest first.
    pub fn particles(&self) -> impl Iterator<Item = Particle> {
        let units = &UNITS[..];
        self.batches.iter().flat_map(move |batch| {
            (0..batch.count).filter_map(move |index| {
                let [turn, slower, shorter, across, down] = random_numbers(batch.first.wrapping_add(index.into()));
                // A stream is born all through its tick, or it would come out in rings.
                let age = (self.now - batch.born) as f64
                    + if batch.is_stream { f64::from(index) / f64::from(batch.count) } else { 0.0 };
                let share =
                    Some(age / (self.lifetime * (1.0 - self.variation * shorter))).filter(|share| *share < 1.0)?;
                let speed =
                    (self.speed[0] + (self.speed[1] - self.speed[0]) * share / 2.0) * (1.0 - self.variation * slower);
                let way =
                    batch.way.rotate(units[(self.spread / TAU * (turn - 0.5) * WAYS as f64) as i64 as usize % WAYS]);
                let start = batch.pos + self.area * (DVec2::new(across, down) - 0.5);
                Some(Particle {
                    pos: start + (way * speed + self.gravity * age / 2.0) * age,
                    size: self.size[0] + (self.size[1] - self.size[0]) * share,
                    color: self.color[0].toward(self.color[1], share),
                })
            })
        })
    }
}
