//! Finds the rows' impulses by a primal-dual interior-point method.
//!
//! Guessing which rows are at their bounds can go round in circles in a tangle of redundant contacts. This method needs no
//! guess: it keeps every impulse strictly within its bounds, by a barrier that it lowers step by step. It takes about
//! twenty factorizations however many rows change.

use super::cholesky::Cholesky;
use super::system::{Friction, Row, Scaled, speed_of};
use crate::physics::tuning::BARRIERS;
use glam::DVec3;

const MOST_STEPS: usize = 60;
/// After this many steps the bounds of friction stop following the normal impulses, so that the rest converges.
const FRICTION_STEPS: usize = 16;
/// A step goes no further than this share of the way to a bound.
const TO_BOUND: f64 = 0.995;

#[derive(Clone, Copy, Default)]
struct Unknown {
    /// The distances to the lower and the upper bound. They are kept apart from the impulse, whose rounding is coarser.
    slacks: [f64; 2],
    /// The multipliers of the two bounds. That of an infinite bound is 0.
    duals: [f64; 2],
    /// The row's gain together with the barrier's, and the speed that it lacks. A row with no choice has no weight.
    weight: f64,
    lacking: f64,
    change: f64,
    dual_changes: [f64; 2],
}

#[derive(Default)]
pub(super) struct Interior {
    unknowns: Vec<Unknown>,
    step: Vec<DVec3>,
}

fn has_choice(row: &Row, scaled: &Scaled) -> bool {
    row.gain * scaled.response > 0.0 && row.bounds[0] < row.bounds[1]
}

impl Interior {
    /// Leaves the impulses in the rows, and their effect on the `free` bodies in `changes`.
    pub fn solve(
        &mut self,
        factors: &mut Cholesky,
        rows: &mut [Row],
        scaled: &[Scaled],
        scale: f64,
        free: usize,
        changes: &mut [DVec3],
    ) {
        self.start(rows, scaled, scale);
        let mut share = 0.0f64;
        for step in 0..MOST_STEPS {
            if step < FRICTION_STEPS {
                self.follow_normals(rows);
            }
            sum_effects(rows, scaled, changes);
            let (mut sum, mut count) = (0.0, 0u32);
            for unknown in &self.unknowns {
                for (slack, dual) in unknown.slacks.into_iter().zip(unknown.duals).filter(|(_, dual)| *dual > 0.0) {
                    sum += slack * dual;
                    count += 1;
                }
            }
            let mean = sum / f64::from(count.max(1));
            if mean < BARRIERS[1] * scale * scale && step >= FRICTION_STEPS {
                break;
            }
            // The barrier is lowered fast after a long step.
            let barrier = (mean * (1.0 - share).powi(2).clamp(0.02, 0.5)).max(0.1 * BARRIERS[1] * scale * scale);
            self.find_step(factors, rows, scaled, barrier, free, changes);
            share = self.longest_share();
            for (row, unknown) in rows.iter_mut().zip(&mut self.unknowns) {
                row.impulse += share * unknown.change;
                unknown.slacks[0] += share * unknown.change;
                unknown.slacks[1] -= share * unknown.change;
                (0..2).for_each(|side| unknown.duals[side] += share * unknown.dual_changes[side]);
            }
        }
        sum_effects(rows, scaled, changes);
        for ((row, scaled), unknown) in rows.iter_mut().zip(scaled).zip(&self.unknowns) {
            // The last of the barrier must not pass for a push.
            for side in (0..2).filter(|side| unknown.slacks[*side] * scaled.response < unknown.duals[*side]) {
                row.impulse = row.bounds[side];
            }
        }
    }

    fn start(&mut self, rows: &mut [Row], scaled: &[Scaled], scale: f64) {
        self.unknowns.clear();
        let mut normal_impulse = 0.0;
        for (row, scaled) in rows.iter_mut().zip(scaled) {
            if let Some(Friction { grip, extra }) = row.friction {
                let bound = grip * (normal_impulse + extra.max(0.0));
                row.bounds = [-bound, bound];
            }
            let ([low, high], mut unknown) = (row.bounds, Unknown::default());
            if has_choice(row, scaled) {
                let inset = (BARRIERS[0].sqrt() * scale / scaled.length).min((high - low) / 2.0);
                row.impulse = 0.0f64.max(low + inset).min(high - inset);
                unknown.slacks = [row.impulse - low, high - row.impulse].map(|slack| slack.max(inset));
                unknown.duals = unknown.slacks.map(|slack| BARRIERS[0] * scale * scale / slack);
            } else {
                row.impulse = scaled.demand.max(low).min(high);
            }
            if row.friction.is_none() {
                normal_impulse = row.impulse;
            }
            self.unknowns.push(unknown);
        }
    }

    /// Moves each bound of friction with its normal impulse, and keeps the product of its slack and its multiplier.
    fn follow_normals(&mut self, rows: &mut [Row]) {
        for index in 1..rows.len() {
            let Some(Friction { grip, extra }) = rows[index].friction else { continue };
            let normal = index - if rows[index - 1].friction.is_some() { 2 } else { 1 };
            let normal_impulse = rows[normal].bounds[0] + self.unknowns[normal].slacks[0];
            let (bound, row, unknown) =
                (grip * (normal_impulse + extra.max(0.0)), &mut rows[index], &mut self.unknowns[index]);
            if unknown.duals[0] > 0.0 && bound > 0.0 {
                let (ratio, before) = (bound / row.bounds[1], unknown.slacks);
                if row.impulse.abs() > 0.9 * bound.min(row.bounds[1]) {
                    row.impulse *= ratio;
                    unknown.slacks = before.map(|slack| slack * ratio);
                } else {
                    // It sticks, and keeps its impulse.
                    unknown.slacks = [bound + row.impulse, bound - row.impulse];
                }
                row.bounds = [-bound, bound];
                (0..2).for_each(|side| unknown.duals[side] *= before[side] / unknown.slacks[side]);
            }
        }
    }

    /// Newton's step toward the minimum with this barrier.
    fn find_step(
        &mut self,
        factors: &mut Cholesky,
        rows: &[Row],
        scaled: &[Scaled],
        barrier: f64,
        free: usize,
        changes: &[DVec3],
    ) {
        factors.reset();
        self.step.clear();
        self.step.resize(changes.len(), DVec3::ZERO);
        for ((row, scaled), unknown) in rows.iter().zip(scaled).zip(&mut self.unknowns) {
            if has_choice(row, scaled) {
                let slacks = unknown.slacks;
                unknown.weight = 1.0 / (1.0 / row.gain + unknown.duals[0] / slacks[0] + unknown.duals[1] / slacks[1]);
                let speed = speed_of(row.bodies, &scaled.jacobian, changes);
                unknown.lacking =
                    (scaled.demand - row.impulse) / row.gain - speed + (barrier / slacks[0] - barrier / slacks[1]);
                factors.add(row.bodies, &scaled.jacobian, unknown.weight);
                (0..2).for_each(|side| {
                    self.step[row.bodies[side] as usize] += scaled.jacobian[side] * (unknown.weight * unknown.lacking)
                });
            }
        }
        factors.factor();
        factors.solve(&mut self.step[..free]);
        for ((row, scaled), unknown) in
            rows.iter().zip(scaled).zip(&mut self.unknowns).filter(|((row, scaled), _)| has_choice(row, scaled))
        {
            unknown.change = unknown.weight * (unknown.lacking - speed_of(row.bodies, &scaled.jacobian, &self.step));
            let (slacks, slack_changes) = (unknown.slacks, [unknown.change, -unknown.change]);
            unknown.dual_changes = [0, 1]
                .map(|side| (barrier - unknown.duals[side] * slack_changes[side]) / slacks[side] - unknown.duals[side]);
        }
    }

    /// The share of the step that keeps every slack and multiplier positive.
    fn longest_share(&self) -> f64 {
        let mut share = 1.0f64;
        for unknown in &self.unknowns {
            let values = unknown.slacks.into_iter().chain(unknown.duals);
            for (value, change) in values.zip([unknown.change, -unknown.change].into_iter().chain(unknown.dual_changes))
            {
                if change < 0.0 {
                    share = share.min(TO_BOUND * value / -change);
                }
            }
        }
        share
    }
}

fn sum_effects(rows: &[Row], scaled: &[Scaled], changes: &mut [DVec3]) {
    changes.fill(DVec3::ZERO);
    for (row, scaled) in rows.iter().zip(scaled) {
        (0..2).for_each(|side| changes[row.bodies[side] as usize] += scaled.jacobian[side] * row.impulse);
    }
}
