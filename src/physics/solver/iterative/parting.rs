//! Takes slack away by moving bodies apart. Only paths change, so nothing gains speed.

use crate::physics::body::BodySim;
use crate::physics::solver::results::Share;
use crate::physics::tuning::{PARTING_SHARE, PARTING_SPEED};
use glam::Vec2;

const PASSES: usize = 6;

struct Row {
    /// Indices into the shifts. One past the end stands for a body that is not free.
    bodies: [usize; 2],
    inv_masses: [f32; 2],
    normal: Vec2,
    /// How far they are to part.
    goal: f32,
    given: f32,
}

#[derive(Default)]
pub(super) struct Parting {
    /// The slots of the free bodies that have slack, sorted, and how far each has been moved.
    slots: Vec<u32>,
    shifts: Vec<Vec2>,
    rows: Vec<Row>,
}

impl Parting {
    pub fn part_overlaps(&mut self, sims: &[BodySim], share: &Share, shifts: &mut Vec<(u32, Vec2)>) {
        let points = || {
            share
                .manifolds
                .iter()
                .flat_map(|manifold| share.points[share.range_of(manifold)].iter().map(move |point| (manifold, point)))
        };
        self.slots.clear();
        let slack = points().filter(|(_, point)| point.slack > 0.0);
        self.slots.extend(slack.flat_map(|(manifold, _)| manifold.movable.free_of(manifold.a, manifold.b)));
        self.slots.sort_unstable();
        self.slots.dedup();
        self.shifts.clear();
        self.shifts.resize(self.slots.len() + 1, Vec2::ZERO);
        self.rows.clear();
        for (manifold, point) in points() {
            let (slots, [own, other]) = ([manifold.a, manifold.b], manifold.movable.free_of(manifold.a, manifold.b));
            // A free neighbour that this crowds gives way on the next tick, but a fixed thing must not be entered at all.
            if point.slack > 0.0 || (own == other && self.slots.binary_search(&own).is_ok()) {
                let [a, b] = slots.map(|slot| &sims[slot as usize]);
                let speed = (PARTING_SPEED as f32 * a.size_with(b)).max(PARTING_SHARE as f32 * point.slack);
                self.rows.push(Row {
                    bodies: slots.map(|slot| self.slots.binary_search(&slot).unwrap_or(self.slots.len())),
                    inv_masses: [a.inv_mass, b.inv_mass],
                    normal: point.normal,
                    goal: point.slack.min(speed) - point.gap.max(0.0),
                    given: 0.0,
                });
            }
        }
        for _ in 0..PASSES {
            for Row { bodies: [a, b], inv_masses, normal, goal, given } in &mut self.rows {
                let lacking = *goal - (self.shifts[*a] - self.shifts[*b]).dot(*normal);
                let change = (lacking / (inv_masses[0] + inv_masses[1])).max(-*given);
                *given += change;
                self.shifts[*a] += *normal * (change * inv_masses[0]);
                self.shifts[*b] -= *normal * (change * inv_masses[1]);
            }
        }
        shifts.extend(self.slots.iter().copied().zip(self.shifts.iter().copied()));
    }
}
