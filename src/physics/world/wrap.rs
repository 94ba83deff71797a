//! Open edges that wrap round.

use super::Hold;
use super::finalize::Edges;
use crate::physics::broad::Space;
use crate::physics::joint::Joint;
use crate::physics::shape::Side;
use glam::DVec2;
use std::collections::BTreeSet;

/// Brings a centre that has left by an open edge in by the opposite one.
pub(super) fn wrapped(sides: &[Option<f64>; 4], size: DVec2, mut pos: DVec2) -> DVec2 {
    for side in Side::ALL.into_iter().filter(|side| sides[*side as usize].is_none()) {
        let (at, size) = (pos[side.axis()], size[side.axis()]);
        let has_left = if matches!(side, Side::Left | Side::Top) { at < 0.0 } else { at >= size };
        if has_left {
            pos[side.axis()] = at.rem_euclid(size);
        }
    }
    pos
}

/// How far to move each jointed body. They wrap together, when their mean does, unless they are tied to something that stays.
pub(super) fn jointed_shifts(space: Space, edges: Edges, hold: Option<Hold>) -> Vec<(u32, DVec2)> {
    let (mut shifts, mut seen) = (Vec::new(), BTreeSet::new());
    let Some(size) = edges.wrap else { return shifts };
    let shift_of = |pos: DVec2| wrapped(&edges.sides, size, pos) - pos;
    for slot in space.joints.summaries.iter().flat_map(|joint| joint.members) {
        if seen.contains(&slot) || shift_of(space.body(slot).pos) == DVec2::ZERO {
            continue;
        }
        let group = space.joints.group_of(slot);
        let shift = shift_of(group.iter().map(|slot| space.body(*slot).pos).sum::<DVec2>() / group.len() as f64);
        let stays = |slot: &u32| {
            let body = space.body(*slot);
            !body.active
                || (body.fixed && body.vel == DVec2::ZERO)
                || hold.is_some_and(|hold| hold.slot == *slot)
                || space.joints.of_body(*slot).any(Joint::is_grounded)
        };
        if shift != DVec2::ZERO && !group.iter().any(stays) {
            shifts.extend(group.iter().map(|slot| (*slot, shift)));
        }
        seen.extend(group);
    }
    shifts
}
