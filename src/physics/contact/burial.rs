//! Notices a body that lies too deep in an outline for its contact points to push it out.

use super::{Manifold, PairState};
use crate::physics::body::{BodySim, Dirty, Traits};
use crate::physics::broad::Space;
use crate::physics::collide::{ContactPoint, way_out_for_ball, way_out_for_polygon};
use crate::physics::shape::{Placed, Shape};
use crate::physics::tuning::{BURIAL_CHECK_PERIOD, BURIED_DEPTH};

/// The way out for a pair that has these `points` now, and had the manifold `old`. The search for it is slow, so it
/// is made only where something gives cause.
#[inline]
pub(super) fn way_out(space: Space, sims: &[BodySim], old: &Manifold, points: &[ContactPoint]) -> Option<ContactPoint> {
    let (first, second) = (&sims[old.a as usize], &sims[old.b as usize]);
    let dirty = first.dirty | second.dirty;
    let is_due = old.is_buried
        || dirty.intersects(Dirty::PLACED | Dirty::PAINTED)
        || (old.state == PairState::Resting && points.is_empty() && space.body(old.b).shape.is_chain())
        || old.age % BURIAL_CHECK_PERIOD == BURIAL_CHECK_PERIOD - 1;
    if second.has(Traits::ONE_WAY) || !(is_due || first.has(Traits::ROUND)) {
        return None;
    }
    let (a, b) = (space.swept(sims, old.a).at(0.0), space.swept(sims, old.b).at(0.0));
    match (a.shape, b.shape) {
        (Shape::Circle(radius), Shape::Land(_)) => {
            let share = if old.is_buried || dirty.contains(Dirty::PAINTED) { BURIED_DEPTH } else { 1.0 };
            let deepest = points.first().filter(|point| point.gap < -share * radius)?;
            way_out_for_ball(*radius, a.pose.pos, *deepest, b, &space.room())
        }
        // The manifold of two convex polygons holds at any depth.
        (Shape::Polygon(own), Shape::Polygon(other)) if own.is_convex && other.is_convex => None,
        (Shape::Polygon(own), Shape::Polygon(other)) if second.is_free() && other.size < own.size => {
            way_out_for_polygon(other, &b.pose, a, &space.room()).map(ContactPoint::flipped)
        }
        (Shape::Polygon(own), Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_)) => {
            way_out_for_polygon(own, &a.pose, b, &space.room())
        }
        (Shape::Compound(compound), Shape::Wall(_) | Shape::Land(_)) => {
            let way_of =
                |collider: Placed| way_out_for_polygon(collider.shape.contour()?, &collider.pose, b, &space.room());
            compound.placed(a.pose).filter_map(way_of).min_by(|x, y| x.gap.total_cmp(&y.gap))
        }
        _ => None,
    }
}
