//! Plane geometry in pixels, with y pointing down: boxes, outlines, polygons and the asteroid builder.

pub mod asteroid;
mod bounds;
mod box_tree;
mod generator;
mod outline;
pub mod polygon;
pub mod shatter;

pub use bounds::Bounds;
pub use box_tree::{BoxTree, SlabTree};
pub use generator::Generator;
pub use outline::{Edge, Outline};

use glam::DVec2;

/// The unit vector at `angle`, with the same bits on every machine.
pub fn unit(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// The same, and quick for what is upright.
#[inline]
pub fn rotation(angle: f64) -> DVec2 {
    if angle == 0.0 { DVec2::X } else { unit(angle) }
}

pub fn angle_of(vector: DVec2) -> f64 {
    libm::atan2(vector.y, vector.x)
}

/// Where a shape stands and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub pos: DVec2,
    /// The unit vector of the angle.
    pub rot: DVec2,
}

impl Pose {
    pub fn new(pos: DVec2, angle: f64) -> Self {
        Self { pos, rot: rotation(angle) }
    }

    pub fn turn(&self, vector: DVec2) -> DVec2 {
        self.rot.rotate(vector)
    }

    pub fn unturn(&self, vector: DVec2) -> DVec2 {
        DVec2::new(self.rot.x, -self.rot.y).rotate(vector)
    }

    pub fn place(&self, local: DVec2) -> DVec2 {
        self.pos + self.turn(local)
    }

    pub fn localize(&self, point: DVec2) -> DVec2 {
        self.unturn(point - self.pos)
    }

    /// This pose as seen from `frame`.
    pub fn within(&self, frame: &Pose) -> Pose {
        Pose { pos: frame.localize(self.pos), rot: frame.unturn(self.rot) }
    }
}

/// Whether the closed segments `a` and `b` share a point.
pub fn segments_meet(a: [DVec2; 2], b: [DVec2; 2]) -> bool {
    let straddles = |line: [DVec2; 2], ends: [DVec2; 2]| {
        let [first, second] = ends.map(|end| (line[1] - line[0]).perp_dot(end - line[0]));
        first.min(second) <= 0.0 && first.max(second) >= 0.0
    };
    Bounds::around(a).overlaps(&Bounds::around(b)) && straddles(a, b) && straddles(b, a)
}
