//! The edges of the scene: sides that hold bodies in, and open edges that wrap.

use crate::physics::body::sim::{BodySim, Flags};
use crate::physics::collide::time_of_impact::GUARD_DEPTH;
use crate::physics::shape::{Shape, Side};
use crate::physics::{Body, World};
use glam::DVec2;

/// Puts back a body that is across a side all the same: because it was placed there, or squeezed.
#[inline]
pub fn keep_within(sides: &[Option<f64>; 4], body: &mut Body, mover: &BodySim) {
    for side in Side::ALL {
        let Some(line) = sides[side as usize] else { continue };
        let (axis, inward) = (side.axis(), side.normal()[side.axis()]);
        let extent = match &body.shape {
            Shape::Polygon(hull) => {
                let pose = body.pose();
                let corners =
                    hull.outline.edges().iter().map(|edge| (body.pos[axis] - pose.place(edge.from)[axis]) * inward);
                corners.fold(f64::NEG_INFINITY, f64::max)
            }
            _ => mover.reach,
        };
        // What the solver holds up rests a little way in.
        let is_exact = mover.is(Flags::CIRCLE) && !mover.is(Flags::DRIVEN);
        let nearest = line + inward * (extent - if is_exact { 0.0 } else { GUARD_DEPTH.min(body.shape.skin()) });
        if (body.pos[axis] - nearest) * inward < 0.0 {
            body.pos[axis] = nearest;
            if body.vel[axis] * inward < 0.0 {
                body.vel[axis] = 0.0;
            }
        }
    }
}

/// Brings a centre that has left by an open edge in by the opposite one.
pub fn wrapped(sides: &[Option<f64>; 4], size: DVec2, mut pos: DVec2) -> DVec2 {
    for side in Side::ALL.into_iter().filter(|side| sides[*side as usize].is_none()) {
        let (at, size) = (pos[side.axis()], size[side.axis()]);
        if if matches!(side, Side::Left | Side::Top) { at < 0.0 } else { at >= size } {
            pos[side.axis()] = at.rem_euclid(size);
        }
    }
    pos
}

impl World {
    /// Jointed bodies wrap together, when their mean does. Those that are tied to something that stays, stay.
    pub fn wrap_jointed(&mut self, size: DVec2) {
        let (sides, mut seen) = (self.side_lines(), std::collections::BTreeSet::new());
        let has_left = |slot: &u32| wrapped(&sides, size, self.body(*slot).pos) != self.body(*slot).pos;
        let leavers: Vec<_> = self.ties.iter().map(|(slot, _)| *slot).filter(has_left).collect();
        for slot in leavers {
            if seen.contains(&slot) {
                continue;
            }
            let (members, joints) = self.tied_to(slot, usize::MAX);
            seen.extend(members.iter().copied());
            let mean = members.iter().map(|slot| self.body(*slot).pos).sum::<DVec2>() / members.len() as f64;
            let stays = |slot: &u32| {
                let body = self.body(*slot);
                !body.active
                    || (body.fixed && body.vel == DVec2::ZERO)
                    || self.hold.is_some_and(|hold| hold.slot == *slot)
            };
            let is_held = members.iter().any(stays);
            let shift = wrapped(&sides, size, mean) - mean;
            if shift != DVec2::ZERO && !is_held && joints.iter().all(|joint| joint.b.is_some()) {
                members.into_iter().for_each(|slot| self.place(slot).pos += shift);
            }
        }
    }
}
