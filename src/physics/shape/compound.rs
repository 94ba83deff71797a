//! The colliders of a body that has several.

use super::{Placed, Shape};
use crate::geometry::Pose;
use glam::DVec2;

/// What a collider's surface does to whatever meets it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    pub restitution: f32,
    pub friction: f32,
}

/// One solid part of a body.
#[derive(Clone, Debug)]
pub struct Collider {
    /// A circle or a polygon.
    pub shape: Shape,
    /// The pose of the shape's origin, relative to the body's centre of mass.
    pub offset: Pose,
    /// With `None`, the body's own material counts.
    pub surface: Option<Surface>,
}

#[derive(Debug)]
pub struct Compound {
    pub colliders: Box<[Collider]>,
    /// The centre of mass, relative to the body's `pos`.
    pub centre: DVec2,
    pub area: f64,
    /// The moment of inertia for a mass of 1.
    pub inertia: f64,
    pub bounding_radius: f64,
    /// The smallest of the colliders' sizes.
    pub size: f64,
}

impl Compound {
    /// Takes colliders whose offsets are relative to the body's `pos`. They all have one density.
    #[cfg_attr(not(test), expect(dead_code, reason = "Lua has no constructor for a compound"))]
    pub fn new(mut colliders: Box<[Collider]>) -> Self {
        let area: f64 = colliders.iter().map(|collider| collider.shape.area()).sum();
        let moment: DVec2 = colliders.iter().map(|collider| collider.offset.pos * collider.shape.area()).sum();
        let centre = moment / area;
        let (mut inertia, mut bounding_radius, mut size) = (0.0, 0.0f64, f64::INFINITY);
        for Collider { shape, offset, .. } in &mut colliders {
            offset.pos -= centre;
            inertia += (shape.inertia() + offset.pos.length_squared()) * shape.area() / area;
            bounding_radius = bounding_radius.max(offset.pos.length() + shape.bounding_radius());
            size = size.min(shape.size());
        }
        Self { colliders, centre, area, inertia, bounding_radius, size }
    }

    /// The colliders of a body whose centre of mass has this pose.
    pub fn placed(&self, pose: Pose) -> impl Iterator<Item = Placed<'_>> {
        self.colliders.iter().map(move |Collider { shape, offset, .. }| Placed {
            shape,
            pose: Pose { pos: pose.place(offset.pos), rot: pose.turn(offset.rot) },
        })
    }
}
