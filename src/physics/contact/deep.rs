//! Notices the bodies that lie too deep in something for their contacts to push them out.

use crate::physics::World;
use crate::physics::body::sim::Flags;
use crate::physics::collide::overlap::{SHALLOW, way_out, way_out_for_ball};
use crate::physics::shape::{ContactPoint, Placed, Shape};

/// Polygons that touch, and have moved since, are checked this often, in ticks, for having been forced deep into each other.
const DEEP_CHECK_PERIOD: u64 = 16;

impl World {
    /// The way out for `a`, which has these `touches` with `b`. It is searched for only where something gives cause.
    #[inline]
    pub fn way_out_if_buried(
        &self,
        a: u32,
        b: u32,
        touches: &[ContactPoint],
        was_buried: bool,
    ) -> Option<ContactPoint> {
        let either = self.sims[a as usize].flags | self.sims[b as usize].flags;
        let (first, second) = (self.flight(a), self.flight(b));
        match (first.shape, second.shape) {
            (Shape::Circle(radius), Shape::Land(_)) => {
                let depth = if was_buried || either.contains(Flags::PAINTED) { radius.min(SHALLOW) } else { *radius };
                let deepest = touches.first().filter(|touch| touch.gap < -depth)?;
                way_out_for_ball(*radius, first.sweep.centre, *deepest, second.at(0.0), &self.room())
            }
            (Shape::Polygon(_), Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_)) => {
                let is_due =
                    was_buried || either.intersects(Flags::PLACED | Flags::PAINTED) || self.is_deep_check_due(a, b);
                is_due.then(|| self.way_out_of(a, b))?
            }
            _ => None,
        }
    }

    #[inline]
    pub fn is_deep_check_due(&self, a: u32, b: u32) -> bool {
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        (self.steps + u64::from(a)).is_multiple_of(DEEP_CHECK_PERIOD)
            && !(first.flags | second.flags).intersects(Flags::FIXED | Flags::CIRCLE)
            && u64::from(first.idle.min(second.idle)) <= DEEP_CHECK_PERIOD
    }

    /// For a polygon that is buried in `b`.
    #[inline(never)]
    pub fn way_out_of(&self, a: u32, b: u32) -> Option<ContactPoint> {
        let Placed { shape: Shape::Polygon(hull), pose } = self.flight(a).at(0.0) else { return None };
        way_out(hull, &pose, self.flight(b).at(0.0), &self.room())
    }
}
