//! Takes slack away by moving bodies apart. Only paths change, so nothing gains speed.

use super::states::Numbering;
use crate::physics::NONE;
use crate::physics::body::BodySim;
use crate::physics::contact::Movable;
use crate::physics::memory::Arena;
use crate::physics::solver::results::Share;
use crate::physics::tuning::{PARTING_SHARE, PARTING_SPEED};
use glam::Vec2;

const PASSES: usize = 6;

struct Row {
    /// Indices into the shifts. 0 stands for a body that is not free.
    bodies: [u32; 2],
    inv_masses: [f32; 2],
    normal: Vec2,
    /// How far they are to part.
    goal: f32,
    given: f32,
}

/// `slack` has the indices of the manifolds that have any. Each body that it moves is added to the `results`.
pub(super) fn part_overlaps(
    arena: &Arena,
    sims: &[BodySim],
    numbering: Numbering,
    share: &Share,
    slack: impl Iterator<Item = usize>,
    results: &mut Vec<(u32, Vec2)>,
) {
    // For each state, its index into the shifts.
    let mut indices = arena.filled(numbering.count(), 0u32);
    // The slot of each free body that has slack, and how far it has been moved.
    let mut shifts = arena.list(numbering.count());
    shifts.push((NONE, Vec2::ZERO));
    for manifold in slack.map(|index| &share.manifolds[index - share.starts[0]]) {
        for slot in manifold.movable.free_of(manifold.a, manifold.b) {
            let index = &mut indices[numbering.of(slot) as usize];
            if *index == 0 {
                *index = shifts.len() as u32;
                shifts.push((slot, Vec2::ZERO));
            }
        }
    }
    let mut rows = arena.list(share.points.len());
    for manifold in share.manifolds.iter().filter(|manifold| manifold.count > 0) {
        let bodies = [indices[numbering.of(manifold.a) as usize], indices[numbering.of(manifold.b) as usize]];
        // A free neighbour that this crowds gives way on the next tick, but a fixed thing must not be entered at all.
        let has_fixed = manifold.movable != Movable::Both;
        if bodies == [0; 2] || (!has_fixed && bodies.contains(&0)) {
            continue;
        }
        let (a, b) = (&sims[manifold.a as usize], &sims[manifold.b as usize]);
        for point in share.points[share.range_of(manifold)].iter().filter(|point| has_fixed || point.slack > 0.0) {
            let speed = (PARTING_SPEED as f32 * a.size_with(b)).max(PARTING_SHARE as f32 * point.slack);
            let goal = point.slack.min(speed) - point.gap.max(0.0);
            rows.push(Row { bodies, inv_masses: [a.inv_mass, b.inv_mass], normal: point.normal, goal, given: 0.0 });
        }
    }
    for _ in 0..PASSES {
        for Row { bodies: [a, b], inv_masses, normal, goal, given } in rows.iter_mut() {
            let lacking = *goal - (shifts[*a as usize].1 - shifts[*b as usize].1).dot(*normal);
            let change = (lacking / (inv_masses[0] + inv_masses[1])).max(-*given);
            *given += change;
            shifts[*a as usize].1 += *normal * (change * inv_masses[0]);
            shifts[*b as usize].1 -= *normal * (change * inv_masses[1]);
        }
    }
    results.extend_from_slice(&shifts[1..]);
}
