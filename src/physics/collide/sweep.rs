//! The motion of a shape through a tick.

use crate::geometry::{Bounds, Pose, rotation};
use crate::physics::shape::{Placed, Shape};
use glam::DVec2;

/// A straight, evenly turning motion. Times are in ticks.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Sweep {
    /// Where the origin would have been at time 0, had it always had this path.
    pub centre: DVec2,
    /// The displacement in a tick.
    pub path: DVec2,
    pub angle: f64,
    /// The change of angle in a tick.
    pub turn: f64,
    /// The unit vector of `angle`. For a circle it is not kept up to date.
    pub rot: DVec2,
}

impl Sweep {
    #[inline]
    pub fn centre_at(&self, time: f64) -> DVec2 {
        self.centre + self.path * time
    }

    #[inline]
    pub fn at<'a>(&self, shape: &'a Shape, time: f64) -> Placed<'a> {
        let pos = self.centre_at(time);
        let pose = match self.turn * time == 0.0 || matches!(shape, Shape::Circle(_)) {
            true => Pose { pos, rot: self.rot },
            false => Pose::new(pos, self.angle + self.turn * time),
        };
        Placed { shape, pose }
    }

    /// Makes it start at `angle`, and gives the unit vector of that. A sine is slow, and a tick may need one three times.
    #[inline]
    pub fn turn_to(&mut self, angle: f64) -> DVec2 {
        if angle != self.angle {
            (self.angle, self.rot) = (angle, rotation(angle));
        }
        self.rot
    }

    #[inline]
    pub fn velocity_at(&self, point: DVec2, time: f64) -> DVec2 {
        self.path + (point - self.centre_at(time)).perp() * self.turn
    }

    #[inline]
    pub fn is_still(&self) -> bool {
        self.path == DVec2::ZERO && self.turn == 0.0
    }

    /// The most speed that turning gives to the shape's outline.
    #[inline]
    pub fn rim_speed(&self, shape: &Shape) -> f64 {
        if matches!(shape, Shape::Circle(_)) { 0.0 } else { self.turn.abs() * shape.bounding_radius() }
    }

    /// A box round everything that the shape covers between two times.
    #[inline]
    pub fn bounds(&self, shape: &Shape, [start, end]: [f64; 2]) -> Bounds {
        let swing = self.rim_speed(shape) * (end - start);
        // Past 0.4 radians the bounding circle is the smaller of the two estimates.
        let now = match swing > 0.4 * shape.bounding_radius() {
            true => Bounds::of_circle(self.centre_at(start), shape.bounding_radius()),
            false => self.at(shape, start).bounds().grown(swing),
        };
        now.swept(self.path * (end - start))
    }
}

#[derive(Clone, Copy)]
pub struct SweptShape<'a> {
    pub shape: &'a Shape,
    pub sweep: &'a Sweep,
}

impl<'a> SweptShape<'a> {
    #[inline]
    pub fn at(&self, time: f64) -> Placed<'a> {
        self.sweep.at(self.shape, time)
    }

    /// An upper bound on the speed at which the two outlines move past each other, from `start` to `end`.
    #[inline]
    pub fn relative_speed(&self, other: &Self, [start, end]: [f64; 2]) -> f64 {
        let speed = (self.sweep.path - other.sweep.path).length();
        let mut other_rim = other.sweep.rim_speed(other.shape);
        if other_rim > 0.0 {
            // Only the part of a long turning wall that this shape can get to matters.
            let distance = self.sweep.centre_at(start).distance(other.sweep.centre_at(start));
            let arm = distance + speed * (end - start) + self.shape.bounding_radius();
            other_rim = other_rim.min(other.sweep.turn.abs() * arm);
        }
        speed + self.sweep.rim_speed(self.shape) + other_rim
    }
}
