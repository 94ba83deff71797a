//! Questions about a fluid. Places are in pixels, and `slot` names one of its liquids.

use super::kernel::{REACH, TRUE_PRESSURE, weight};
use super::{Drop, Fluid};
use crate::physics::tuning::WATER_RELAXATION;
use glam::{DVec2, Vec2};

/// The crowding at the surface, which is half of that within.
const SURFACE: f32 = 0.5;

impl Fluid {
    pub(super) fn drops_of(&self, slot: u32) -> impl Iterator<Item = &Drop> {
        let liquid = self.index_of(slot);
        self.drops.iter().filter(move |drop| Some(drop.liquid) == liquid)
    }

    pub fn count(&self, slot: u32) -> usize {
        if self.liquids.len() == 1 { self.drops.len() } else { self.drops_of(slot).count() }
    }

    /// The place and the velocity of each drop.
    pub fn motions(&self, slot: u32) -> impl Iterator<Item = [DVec2; 2]> {
        self.drops_of(slot).map(|drop| [self.grid().to_world(drop.pos), drop.vel.as_dvec2() * self.spacing])
    }

    /// About `count` drops, each with its number. They stay the same from tick to tick, while the fluid keeps about its size.
    pub fn tracers(&self, count: usize) -> impl Iterator<Item = (u32, DVec2)> {
        let share = (self.drops.len() / count).next_power_of_two() as u32;
        // Fibonacci hashing spreads them over a lattice of any width.
        let tracers = self.drops.iter().filter(move |drop| drop.number.wrapping_mul(0x9e37_79b9) <= u32::MAX / share);
        tracers.map(|drop| (drop.number, self.grid().to_world(drop.pos)))
    }

    /// Those within reach of an x, in order of y.
    fn column(&self, slot: u32, x: f32) -> Vec<&Drop> {
        let x_of = |index: &u32| self.drops[*index as usize].pos.x;
        let by_x = self.by_x.get_or_init(|| {
            let mut indices: Vec<_> = (0..self.drops.len() as u32).collect();
            indices.sort_by(|a, b| x_of(a).total_cmp(&x_of(b)));
            indices.into()
        });
        let ([start, end], liquid) =
            ([x - REACH, x + REACH].map(|x| by_x.partition_point(|it| x_of(it) < x)), self.index_of(slot));
        let drops = by_x[start..end].iter().map(|index| &self.drops[*index as usize]);
        let mut column: Vec<_> = drops.filter(|drop| Some(drop.liquid) == liquid).collect();
        column.sort_by(|a, b| a.pos.y.total_cmp(&b.pos.y));
        column
    }

    pub fn contains(&self, slot: u32, point: DVec2) -> bool {
        let at = self.grid().to_own(point);
        // Beside a wall, half of the neighbours are missing.
        sum(&self.column(slot, at.x), at, |_| 1.0) >= 0.7 * SURFACE
    }

    /// The y of the highest surface that has a body of water under it. Spray counts only where there is nothing else.
    pub fn level(&self, slot: u32, x: f64) -> Option<f64> {
        const STEP: f32 = 0.125;
        let x = self.grid().to_own(DVec2::new(x, 0.0)).x;
        let column = self.column(slot, x);
        let crowding = |y: f32| sum(&column, Vec2::new(x, y), |_| 1.0);
        let mut above = column.iter().filter(|drop| (drop.pos.x - x).abs() < 1.0).map(|drop| drop.pos.y);
        let is_deep = |y: &f32| [0.5, 1.5, 2.5].iter().all(|depth| crowding(y + depth) >= SURFACE);
        let top = above.clone().find(is_deep).or(above.next_back())?;
        // Half of the crowding below it, which is less beside a wall.
        let half = crowding(top + 0.5).max(crowding(top + 1.5)).min(1.0) / 2.0;
        let outside =
            (0..).map(|steps| top + 0.5 - steps as f32 * STEP).take(32).find(|y| crowding(*y) < half).unwrap_or(top);
        let (out, within) = (crowding(outside), crowding(outside + STEP));
        let y = outside + if within > out { STEP * ((half - out) / (within - out)).clamp(0.0, 1.0) } else { 0.0 };
        Some(self.grid().to_world(Vec2::new(x, y)).y)
    }

    /// The force on a unit of length, as a mean over the last few ticks.
    pub fn pressure(&self, slot: u32, point: DVec2) -> f64 {
        let at = self.grid().to_own(point);
        let column = self.column(slot, at.x);
        let strain = sum(&column, at, |drop| drop.mean_strain) / sum(&column, at, |_| 1.0).max(SURFACE);
        f64::from(strain) * self.pressure_of_strain()
    }

    /// That of a lasting strain of 1.
    pub(super) fn pressure_of_strain(&self) -> f64 {
        f64::from((1.0 - WATER_RELAXATION[0]) * self.stiffness * self.lightest() * TRUE_PRESSURE)
            * self.spacing
            * self.spacing
    }
}

/// Of a value of each drop in a column, weighed by the kernel.
fn sum(column: &[&Drop], at: Vec2, value: impl Fn(&Drop) -> f32) -> f32 {
    let near = column[column.partition_point(|drop| drop.pos.y < at.y - REACH)..].iter();
    near.take_while(|drop| drop.pos.y < at.y + REACH).map(|drop| weight(drop.pos.distance(at)) * value(drop)).sum()
}
