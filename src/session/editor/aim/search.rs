//! Which numbers to try next.
//!
//! Between bounces the miss is smooth in the numbers, and Gauss–Newton finds the target in a few steps. Another order of
//! bounces lies behind a jump that no slope shows. So a descent that stalls gives way to one from the best of some random
//! starts, which spread wider each time.

use super::dials::{Dial, MOST_DIGITS};
use super::trial::Miss;
use crate::geometry::Generator;
use glam::{DMat2, DVec2};

const RANDOM_STARTS: u32 = 8;
/// As shares of each dial's scale: how far random starts spread in turn, and the step that measures a slope.
const SPREADS: [f64; 6] = [0.1, 0.4, 1.0, 0.2, 2.0, 3.0];
const NUDGE: f64 = 1e-3;
const MOST_HALVINGS: u32 = 3;
/// A step that leaves more than this share of the miss is the last of its descent.
const STALLED: f64 = 0.95;

enum Phase {
    /// With how many starts are still to try.
    Starting(u32),
    /// With the slope of the miss along each dial so far.
    Measuring(Vec<DVec2>),
    /// With the step, and how often it has been halved.
    Stepping(Vec<f64>, u32),
}

pub struct Search {
    dials: Vec<Dial>,
    home: Vec<f64>,
    generator: Generator,
    /// The first starts from `home` itself.
    descents: usize,
    phase: Phase,
    /// The best of this descent.
    values: Vec<f64>,
    miss: DVec2,
}

impl Search {
    /// Lane 0 goes on from `home`, and the others start at random.
    pub fn new(dials: &[Dial], home: Vec<f64>, lane: usize) -> Self {
        let (generator, phase) =
            (Generator::new(lane as u64), Phase::Starting(if lane == 0 { 1 } else { RANDOM_STARTS }));
        Self {
            dials: dials.to_vec(),
            values: home.clone(),
            home,
            generator,
            descents: lane,
            phase,
            miss: DVec2::INFINITY,
        }
    }

    pub fn propose(&mut self) -> Vec<f64> {
        let spread = self.descents.checked_sub(1).map_or(0.0, |index| SPREADS[index % SPREADS.len()]);
        let value = |(index, dial): (usize, &Dial)| {
            let own = self.values[index];
            let wanted = match &self.phase {
                Phase::Starting(_) => self.home[index] + self.generator.between(-1.0, 1.0) * spread * dial.scale,
                Phase::Measuring(slopes) if slopes.len() == index => {
                    let nudge = dial.step.unwrap_or(NUDGE * dial.scale);
                    if own + nudge <= dial.range[1] { own + nudge } else { own - nudge }
                }
                Phase::Measuring(_) => own,
                Phase::Stepping(step, halvings) => own + step[index] * dial.scale / f64::from(1 << halvings),
            };
            dial.rounded(wanted, MOST_DIGITS)
        };
        self.dials.iter().enumerate().map(value).collect()
    }

    pub fn learn(&mut self, values: Vec<f64>, miss: Option<Miss>) {
        // Every third descent, and each with only one dial, lets the body come at any time.
        let is_any_time = self.dials.len() < 2 || self.descents % 3 == 2;
        let miss = miss.map_or(DVec2::INFINITY, |miss| if is_any_time { miss.nearest } else { miss.on_time });
        let left = miss.length() / self.miss.length();
        let is_better = miss.length() < self.miss.length();
        let next = match std::mem::replace(&mut self.phase, Phase::Starting(0)) {
            Phase::Measuring(mut slopes) => {
                let index = slopes.len();
                let slope = (miss - self.miss) * self.dials[index].scale / (values[index] - self.values[index]);
                slopes.push(if slope.is_finite() { slope } else { DVec2::ZERO });
                let is_whole = slopes.len() == self.dials.len();
                self.phase =
                    if is_whole { Phase::Stepping(step(&slopes, self.miss), 0) } else { Phase::Measuring(slopes) };
                return;
            }
            Phase::Starting(left @ 2..) => Some(Phase::Starting(left - 1)),
            Phase::Starting(_) => (is_better || self.miss.is_finite()).then_some(Phase::Measuring(Vec::new())),
            Phase::Stepping(..) if is_better => (left <= STALLED).then_some(Phase::Measuring(Vec::new())),
            Phase::Stepping(step, halvings) => {
                (halvings < MOST_HALVINGS).then_some(Phase::Stepping(step, halvings + 1))
            }
        };
        if is_better {
            (self.values, self.miss) = (values, miss);
        }
        self.phase = next.unwrap_or_else(|| {
            (self.descents, self.miss) = (self.descents + 1, DVec2::INFINITY);
            Phase::Starting(RANDOM_STARTS)
        });
    }
}

/// The shortest step that the slopes J say would cancel the miss r, which is −Jᵀ(JJᵀ)⁻¹r, but no longer than the scales.
fn step(slopes: &[DVec2], miss: DVec2) -> Vec<f64> {
    let gram: DMat2 = slopes.iter().map(|slope| DMat2::from_cols(slope * slope.x, slope * slope.y)).sum();
    // Slopes that all lie along one line leave it singular.
    let damping = 1e-6 * (gram.x_axis.x + gram.y_axis.y) + 1e-12;
    let weights = (gram + DMat2::IDENTITY * damping).inverse() * miss;
    let step: Vec<_> = slopes.iter().map(|slope| -slope.dot(weights)).collect();
    let length = step.iter().map(|part| part * part).sum::<f64>().sqrt().max(1.0);
    step.into_iter().map(|part| part / length).collect()
}
