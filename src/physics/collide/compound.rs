//! The manifold of a body with several colliders. They hide each other's faces, as flush fixed bodies do.

use super::manifold::{ContactPoint, Query, manifold};
use super::seams::{self, Hidden};
use crate::geometry::Pose;
use crate::physics::shape::{Compound, Placed};

/// How far from a shape's origin it can touch anything. A land or a side has no such bound.
fn range_of(placed: Placed, query: Query) -> f64 {
    match placed.shape.bounding_radius() {
        0.0 => f64::INFINITY,
        radius => radius + query.margin + query.drift.length(),
    }
}

pub(super) fn manifold_of_first(compound: &Compound, pose: Pose, b: Placed, query: Query, out: &mut Vec<ContactPoint>) {
    // The whole body's size says how deep it may be in a one-way surface.
    let solid = query.cover.map(|cover| Hidden { one_way: None, ..*cover });
    let query = Query { cover: solid.as_ref(), ..query };
    compound.visit_near(pose, b.pose.pos, range_of(b, query), |collider, index| {
        let (first, size) = (out.len(), collider.shape.size().min(b.shape.size()));
        manifold(collider, b, query, out);
        let is_covered = |point| compound.encloses(pose.localize(point), Some(index));
        let others = Hidden { is_covered: &is_covered, one_way: None };
        out.extract_if(first.., |point| seams::is_hidden(&point.flipped(), b, collider, size, &others)).for_each(drop);
        out[first..].iter_mut().for_each(|point| point.feature.colliders[0] = index);
    });
}

pub(super) fn manifold_of_second(
    a: Placed,
    compound: &Compound,
    pose: Pose,
    query: Query,
    out: &mut Vec<ContactPoint>,
) {
    compound.visit_near(pose, a.pose.pos, range_of(a, query), |collider, index| {
        let is_covered = |point| {
            compound.encloses(pose.localize(point), Some(index))
                || query.cover.is_some_and(|cover| (cover.is_covered)(point))
        };
        let first = out.len();
        manifold(a, collider, Query { cover: Some(&Hidden { is_covered: &is_covered, one_way: None }), ..query }, out);
        out[first..].iter_mut().for_each(|point| point.feature.colliders[1] = index);
    });
}
