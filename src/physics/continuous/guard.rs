//! The guard against tunnelling. It changes paths and never velocities, which the solver then resolves in the next tick.

use crate::geometry::unit;
use crate::physics::body::{BodyKind, BodySim, Owner, Traits};
use crate::physics::collide::ContactPoint;
use crate::physics::tuning::GUARD_BUDGET;
use glam::DVec2;

/// Whether the guard may bend a body's path to keep it out of the other.
#[inline]
pub fn gives_way(sim: &BodySim, other: &BodySim) -> bool {
    match (sim.kind, other.kind) {
        (BodyKind::Fixed, _) | (BodyKind::Held, BodyKind::Free | BodyKind::Held) => false,
        // Where a moving surface crushes a body against a still one, the still one wins.
        (_, BodyKind::Fixed) => sim.stops < 4 * GUARD_BUDGET || other.sweep.is_still(),
        // A body that others hold in place can't be sent on its way alone.
        (BodyKind::Free, _) => {
            let is_held_in_place = sim.owner == Owner::Iterative
                || sim.has(Traits::JOINTED)
                || (sim.is_asleep() && sim.support.is_resting);
            !is_held_in_place && sim.stops < GUARD_BUDGET
        }
    }
}

/// Bends the paths of a pair at `time`, so that they close no further at `contact`.
pub fn keep_apart(pair: [&mut BodySim; 2], contact: &ContactPoint, time: f64) {
    let [a, b] = pair;
    let gives = [gives_way(a, b), gives_way(b, a)];
    let lightness = [(&*a, gives[0]), (&*b, gives[1])].map(|(sim, gives)| match gives {
        true if sim.is_free() => f64::from(sim.inv_mass),
        true => 1.0,
        false => 0.0,
    });
    let carried = [carried_path(a, b, time), carried_path(b, a, time)];
    // Turning may bring another corner in, so a body that is stopped again turns only with what stops it.
    let turn = |sim: &BodySim, other: &BodySim, gives: bool| match gives && sim.stops > 0 && !sim.has(Traits::ROUND) {
        true if other.is_fixed() && !other.has(Traits::ROUND) && sim.inv_inertia > 0.0 => other.sweep.turn,
        true => 0.0,
        false => sim.sweep.turn,
    };
    let turns = [turn(a, b, gives[0]), turn(b, a, gives[1])];
    let speed = |sim: &BodySim, turn: f64| {
        (sim.sweep.path + (contact.point - sim.sweep.centre_at(time)).perp() * turn).dot(contact.normal)
    };
    let approach = (speed(b, turns[1]) - speed(a, turns[0])).max(0.0);
    let change = contact.normal * (approach / (lightness[0] + lightness[1]));
    for (side, sim) in [a, b].into_iter().enumerate() {
        if gives[side] {
            let slid = sim.sweep.path + change * lightness[side] * [1.0, -1.0][side];
            sim.bend(time, if sim.stops < GUARD_BUDGET { slid } else { carried[side] }, turns[side]);
            sim.stops = sim.stops.saturating_add(1);
            sim.travel = f32::INFINITY;
        }
        hand_to_solver(sim);
    }
}

/// From now on the body's pairs are the solver's.
#[inline]
pub fn hand_to_solver(sim: &mut BodySim) {
    if sim.is_free() {
        sim.support.is_resting = true;
        if sim.owner == Owner::Flight {
            sim.owner = Owner::Guard;
        }
    }
}

/// The path with which a body ends the tick just where the other would have carried it.
fn carried_path(sim: &BodySim, other: &BodySim, time: f64) -> DVec2 {
    let (arm, left) = (sim.sweep.centre_at(time) - other.sweep.centre_at(time), 1.0 - time);
    let turn = if other.has(Traits::ROUND) { 0.0 } else { other.sweep.turn * left };
    if turn == 0.0 { other.sweep.path } else { other.sweep.path + (unit(turn).rotate(arm) - arm) / left }
}
