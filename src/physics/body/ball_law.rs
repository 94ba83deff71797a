//! The ball's law, which `docs/physics.md` states. A ball that touches nothing but the sides follows it exactly.

use super::{Body, BodySim, Traits, limited};
use crate::physics::shape::Side;
use glam::DVec2;

/// Step 1: the angle by which a ball without grip or spin of its own looks as if it rolls in a tick.
#[inline]
pub fn roll(body: &Body, sim: &BodySim) -> f64 {
    let only_looks_rolling = sim.is_lawful() && !body.has_spin && !body.upright && sim.spin == 0.0;
    if only_looks_rolling { body.vel.x / sim.radius } else { 0.0 }
}

/// Steps 2 to 4: the velocity with which any body in flight crosses the next tick.
#[inline]
pub fn flight_velocity(body: &Body) -> DVec2 {
    limited((body.vel + body.gravity) * body.air_friction, body.max_speed)
}

/// Whether step 6 is what happens between these two.
#[inline]
pub fn governs(ball: &BodySim, other: &BodySim) -> bool {
    other.has(Traits::SIDE) && !other.has(Traits::OWNS_GRIP) && ball.is_lawful() && !ball.has(Traits::LOADED)
}

/// Step 6: puts the ball against the side for the rest of the tick. Gives its speeds of approach and of rebound.
pub fn bounce_off_side(ball: &Body, sim: &mut BodySim, side: Side, wall: &Body) -> [f64; 2] {
    let (axis, inward) = (side.axis(), side.normal()[side.axis()]);
    let approach = (-sim.velocity[axis] * inward).max(0.0);
    let rebound = approach * if wall.owns_bounce { wall.bounce } else { ball.bounce };
    let rebound = if rebound > -ball.gravity[axis] * inward { rebound } else { 0.0 };
    if approach > 0.0 {
        // Adding 0 turns -0 into 0.
        sim.velocity[axis] = rebound * inward + 0.0;
    }
    sim.sweep.centre[axis] = wall.pos[axis] + inward * sim.radius;
    sim.sweep.path[axis] = 0.0;
    [approach, rebound]
}
