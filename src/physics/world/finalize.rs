//! The last stage of a step: moves each body to the end of its path.

use super::Hold;
use super::wrap::wrapped;
use crate::crew::{Crew, spans, task_size};
use crate::geometry::Bounds;
use crate::physics::body::{Body, BodySim, Dirty, Owner, Traits, ball_law, limited};
use crate::physics::contact::Report;
use crate::physics::island::sleep;
use crate::physics::shape::{Placed, Side};
use crate::physics::tuning::{BODIES_A_TASK, GUARD_BUDGET, GUARD_DEPTH, TOP_SPEED, TOP_SPIN};
use crate::simd::prefetch_ahead;
use glam::DVec2;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// The edges of the scene.
#[derive(Clone, Copy)]
pub(super) struct Edges {
    /// The coordinate of each side that exists, and the space between them.
    pub sides: [Option<f64>; 4],
    pub room: Bounds,
    /// The size of a scene whose open edges join.
    pub wrap: Option<DVec2>,
}

/// Says whether some fixed thing has stood still.
pub(super) fn move_bodies(
    crew: Crew,
    bodies: &mut [Body],
    sims: &mut [BodySim],
    by_slot: &[u32],
    edges: Edges,
    hold: Option<Hold>,
    report: &mut Report,
) -> bool {
    let (size, has_idle_fixed, dropped) =
        (task_size(by_slot.len(), 2 * BODIES_A_TASK), AtomicBool::new(false), AtomicU64::new(0));
    let lists = spans(bodies, by_slot, size).zip(spans(sims, by_slot, size));
    crew.each(by_slot.chunks(size).zip(lists), |(slots, (mut bodies, mut sims))| {
        for &slot in slots {
            let (body, sim) = (&mut bodies[slot], &mut sims[slot]);
            prefetch_ahead(sim);
            prefetch_ahead(body);
            if !move_body(body, sim, &edges, hold.as_ref().filter(|hold| hold.slot == slot)) {
                dropped.fetch_add(1, Ordering::Relaxed);
            }
            if sim.is_fixed() && sim.idle > 0 {
                has_idle_fixed.store(true, Ordering::Relaxed);
            }
        }
    });
    report.dropped += dropped.into_inner();
    has_idle_fixed.into_inner()
}

/// Says whether its result was finite. If not, it stays where it is.
#[inline(always)]
fn move_body(body: &mut Body, sim: &mut BodySim, edges: &Edges, hold: Option<&Hold>) -> bool {
    if sim.has(Traits::EXACT | Traits::LOADED) {
        sim.end_flight(body);
    }
    let (sweep, start) = (sim.sweep, body.pos);
    let (centre, angle) = (sweep.centre + sweep.path, sweep.angle + sweep.turn + ball_law::roll(body, sim));
    let is_finite = (centre + sim.velocity).is_finite() && (angle + sim.spin).is_finite();
    if is_finite {
        if !sweep.is_still() || sim.bends > 0 || angle != body.angle {
            body.move_centre(centre, angle, |angle| sim.sweep.turn_to(angle));
        }
        (body.vel, body.spin) = (limited(sim.velocity, TOP_SPEED), sim.spin.clamp(-TOP_SPIN, TOP_SPIN));
    }
    if !body.fixed && !edges.room.encloses(&Bounds::of_circle(centre, sim.radius)) {
        keep_within(&edges.sides, centre, body, sim);
    }
    let is_edited = sim.dirty.contains(Dirty::EDITED);
    // A moving surface has gone on through a body that it crushed.
    sim.dirty = if sim.stops >= 4 * GUARD_BUDGET { Dirty::PLACED } else { Dirty::empty() };
    if let Some(hold) = hold {
        body.vel = limited((body.pos - start) * hold.throw_speed, TOP_SPEED);
        sim.dirty |= Dirty::EDITED;
    } else if let Some(size) = edges.wrap.filter(|_| body.is_solid_body() && !sim.has(Traits::JOINTED)) {
        let pos = wrapped(&edges.sides, size, body.pos);
        if std::mem::replace(&mut body.pos, pos) != pos {
            sim.dirty |= Dirty::PLACED;
            sim.travel = f32::INFINITY;
        }
    }
    // A ball that its law has laid on a side is not falling.
    sim.is_falling &= !(sim.owner == Owner::Flight && sim.support.is_touching && sim.bends > 0);
    sim.idle = if !is_edited && sleep::is_idle(body, sim) { sim.idle.saturating_add(1) } else { 0 };
    is_finite
}

/// Puts back a body that is across a side all the same, because it was placed there or squeezed. Its path ended at `centre`.
#[inline]
fn keep_within(sides: &[Option<f64>; 4], centre: DVec2, body: &mut Body, sim: &mut BodySim) {
    for side in Side::ALL {
        let Some(line) = sides[side as usize] else { continue };
        let (axis, inward) = (side.axis(), side.normal()[side.axis()]);
        // What a solver holds up may rest a little way in.
        let is_exact = sim.has(Traits::ROUND) && sim.owner == Owner::Flight;
        let allowed = if is_exact { 0.0 } else { GUARD_DEPTH * f64::from(sim.size) };
        if (centre[axis] - line) * inward > sim.radius {
            continue;
        }
        let placed = Placed { shape: &body.shape, pose: sim.pose_of(body) };
        let extent = placed.extent(-side.normal()) + (body.pos[axis] - placed.pose.pos[axis]) * inward;
        let nearest = line + inward * (extent - allowed);
        if (body.pos[axis] - nearest) * inward < 0.0 {
            body.pos[axis] = nearest;
            sim.travel = f32::INFINITY;
            if body.vel[axis] * inward < 0.0 {
                body.vel[axis] = 0.0;
            }
        }
    }
}
