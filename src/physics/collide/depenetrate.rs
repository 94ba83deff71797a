//! The minimum translation that frees a body that is buried in an outline. It is found by a search, since corners
//! against edges can't tell it.

use super::manifold::ContactPoint;
use super::overlap::ring_meets;
use crate::geometry::{Bounds, Edge, Pose, unit};
use crate::physics::shape::{Contour, Placed};
use crate::physics::tuning::{BURIED_DEPTH, STRIDE};
use glam::DVec2;
use std::f64::consts::TAU;

const DIRECTIONS: usize = 16;
/// With more corners than this, the search looks only at a sample of them.
const MOST_CORNERS: usize = 200;

/// The shortest way out for a polygon that is too deep in `b` for its corners to agree on one.
pub fn way_out_for_polygon(contour: &Contour, pose: &Pose, b: Placed, room: &Bounds) -> Option<ContactPoint> {
    let local = pose.within(&b.pose);
    let inset = STRIDE * contour.size;
    let edges = contour.outline.edges();
    let inward = |edge: &Edge| (edge.before.perp() + edge.dir.perp()).normalize_or_zero();
    let sample = edges.iter().step_by(edges.len().div_ceil(MOST_CORNERS));
    let core: Vec<_> = sample.map(|edge| local.place(edge.from + inward(edge) * inset)).collect();
    let mut moved = core.clone();
    let mut is_clear = |shift: DVec2| {
        moved.iter_mut().zip(&core).for_each(|(moved, corner)| *moved = corner + shift);
        match edges.len() > MOST_CORNERS || !contour.outline.is_one_ring() {
            true => !moved.iter().any(|corner| b.shape.encloses(*corner)),
            false => !ring_meets(&moved, b.shape, 0.0),
        }
    };
    if is_clear(DVec2::ZERO) {
        return None;
    }
    let (way, distance) =
        shortest_way(pose.pos, BURIED_DEPTH * contour.size, room, |shift| is_clear(b.pose.unturn(shift)))?;
    Some(ContactPoint::plain(pose.pos, way, -distance - inset))
}

/// For a ball that is buried in land, another way out than the `nearest`, if that leads across a side or into a crack.
pub fn way_out_for_ball(
    radius: f64,
    centre: DVec2,
    nearest: ContactPoint,
    land: Placed,
    room: &Bounds,
) -> Option<ContactPoint> {
    let shallow = BURIED_DEPTH * radius;
    let clearance = radius - shallow;
    let room = room.grown(-clearance);
    let fits = |shift: DVec2| !land.contains(centre + shift) && land.nearest(centre + shift, clearance).is_none();
    let shift = nearest.normal * -nearest.gap;
    if room.distance_squared(centre + shift) == 0.0 && fits(shift) {
        return None;
    }
    let (way, distance) = shortest_way(centre, shallow, &room, fits)?;
    Some(ContactPoint::plain(centre - way * radius, way, -distance - shallow))
}

/// The direction and length of the least shift that `is_clear` and takes `from` no further out of the room.
/// `None` if that is no longer than `shallow`, or there is none.
fn shortest_way(
    from: DVec2,
    shallow: f64,
    room: &Bounds,
    mut is_clear: impl FnMut(DVec2) -> bool,
) -> Option<(DVec2, f64)> {
    let room = room.union(&Bounds::of_circle(from, shallow));
    let mut is_clear = |shift: DVec2| room.distance_squared(from + shift) == 0.0 && is_clear(shift);
    // Up comes first, so that it wins a tie.
    let ways: [_; DIRECTIONS] = std::array::from_fn(|i| unit(TAU * (i as f64 / DIRECTIONS as f64 - 0.25)));
    let (mut blocked, mut distance) = (0.0, shallow);
    let mut open = Vec::new();
    while open.is_empty() && distance < 1e7 {
        open.extend(ways.into_iter().filter(|way| is_clear(way * distance)));
        if open.is_empty() {
            (blocked, distance) = (distance, distance * 1.6);
        }
    }
    if blocked == 0.0 {
        return None;
    }
    for _ in 0..5 {
        let middle = (blocked + distance) / 2.0;
        let sooner: Vec<_> = open.iter().copied().filter(|way| is_clear(way * middle)).collect();
        if sooner.is_empty() { blocked = middle } else { (open, distance) = (sooner, middle) }
    }
    Some((*open.first()?, distance))
}
