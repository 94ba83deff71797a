//! The colliders of a body that has several: a capsule, or bodies that were fused.

use super::{Contour, Placed, Shape};
use crate::geometry::{Bounds, BoxTree, Pose};
use crate::physics::tuning::PRECISION;
use glam::DVec2;
use std::f64::consts::PI;
use std::sync::Arc;

/// What a collider's surface does to whatever meets it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surface {
    pub restitution: f32,
    pub friction: f32,
}

/// The restitution and the friction that a collider has in place of its body's.
pub type OwnSurface = [Option<f32>; 2];

/// One solid piece of a body.
#[derive(Clone, Debug)]
pub struct Collider {
    /// A circle or a polygon.
    pub shape: Shape,
    /// The pose of the shape's origin, relative to the body's centre of mass.
    pub offset: Pose,
    pub surface: OwnSurface,
    /// The index of the part that it belongs to.
    pub part: usize,
}

/// A body that is to be fused with others.
pub struct Part<'a> {
    /// The pose is that of its centre of mass.
    pub placed: Placed<'a>,
    pub mass: f64,
    /// About its own centre.
    pub moment: f64,
    /// If not, it adds only its mass.
    pub is_solid: bool,
    pub surface: OwnSurface,
}

#[derive(Debug)]
pub struct Compound {
    pub colliders: Box<[Collider]>,
    /// Their boxes, unturned.
    tree: BoxTree,
    pub area: f64,
    /// The moment of inertia for a mass of 1.
    pub inertia: f64,
    pub bounding_radius: f64,
    /// The smallest of the parts' sizes.
    pub size: f64,
    /// As a contour's.
    pub core_radius: f64,
    /// The largest radius of a round collider.
    pub rolling_radius: f64,
}

impl Compound {
    /// It lies along x. `length` is between the centres of its ends.
    pub fn capsule(length: f64, radius: f64) -> Self {
        let collider = |shape, x| Collider { shape, offset: Pose::new(DVec2::X * x, 0.0), surface: [None; 2], part: 0 };
        let half = DVec2::new(length / 2.0, radius);
        let mut colliders = Vec::from([-half.x, half.x].map(|x| collider(Shape::Circle(radius), x)));
        if length > PRECISION * radius {
            let middle = Contour::polygon(Bounds { min: -half, max: half }.corners().into(), true);
            colliders.push(collider(Shape::Polygon(Arc::new(middle)), 0.0));
        }
        // The centre of mass of each half disc lies 4r / 3π beyond the end of the middle.
        let (middle, ends) = (2.0 * radius * length, PI * radius * radius);
        let moment = middle * (length * length + 4.0 * radius * radius) / 12.0
            + ends * (radius * radius / 2.0 + length * length / 4.0 + length * 4.0 * radius / (3.0 * PI));
        Self::new(colliders, middle + ends, moment / (middle + ends), radius)
    }

    /// At least one part must be solid. Also gives the centre of mass, in the parts' coordinates.
    pub fn of_parts(parts: &[Part]) -> (Self, DVec2) {
        let mass: f64 = parts.iter().map(|part| part.mass).sum();
        let centre = parts.iter().map(|part| part.placed.pose.pos * part.mass).sum::<DVec2>() / mass;
        let (mut colliders, mut area, mut moment, mut size) = (Vec::new(), 0.0, 0.0, f64::INFINITY);
        for (index, part) in parts.iter().enumerate() {
            let Placed { shape, pose } = part.placed;
            let pose = Pose { pos: pose.pos - centre, ..pose };
            area += shape.area();
            moment += part.moment + part.mass * pose.pos.length_squared();
            if !part.is_solid {
                continue;
            }
            size = size.min(shape.size());
            let mut add = |Placed { shape, pose }: Placed| {
                colliders.push(Collider { shape: shape.clone(), offset: pose, surface: part.surface, part: index });
            };
            match shape {
                Shape::Compound(inner) => inner.placed(pose).for_each(add),
                _ => add(Placed { shape, pose }),
            }
        }
        (Self::new(colliders, area, moment / mass, size), centre)
    }

    fn new(colliders: Vec<Collider>, area: f64, inertia: f64, size: f64) -> Self {
        let placed = || colliders.iter().map(|collider| Placed { shape: &collider.shape, pose: collider.offset });
        let most = |of: fn(Placed) -> f64| placed().map(of).fold(0.0, f64::max);
        Self {
            tree: BoxTree::new(placed().map(|placed| placed.bounds()).zip(0..)),
            bounding_radius: most(|placed| placed.pose.pos.length() + placed.shape.bounding_radius()),
            core_radius: most(|placed| placed.nearest(DVec2::ZERO, 0.0).map_or(0.0, |edge| -edge.distance / 2.0)),
            rolling_radius: most(|placed| placed.shape.rolling_radius()),
            colliders: colliders.into(),
            area,
            inertia,
            size,
        }
    }

    /// The colliders of a body whose centre of mass has this pose.
    pub fn placed(&self, pose: Pose) -> impl Iterator<Item = Placed<'_>> {
        self.colliders.iter().map(move |collider| collider.placed(&pose))
    }

    /// Visits those of them that may be within `range` of a point, each with its index.
    #[inline]
    pub fn visit_near<'a>(&'a self, pose: Pose, point: DVec2, range: f64, mut visit: impl FnMut(Placed<'a>, u16)) {
        self.tree.visit(&Bounds::of_circle(pose.localize(point), range), |index| {
            visit(self.colliders[index as usize].placed(&pose), index as u16);
        });
    }

    /// Whether a local point is in some collider other than `except`.
    pub fn encloses(&self, point: DVec2, except: Option<u16>) -> bool {
        let mut is_inside = false;
        self.tree.visit(&Bounds::of_circle(point, 0.0), |index| {
            let Collider { shape, offset, .. } = &self.colliders[index as usize];
            is_inside = is_inside || (except != Some(index as u16) && shape.encloses(offset.localize(point)));
        });
        is_inside
    }

    /// The box round it, unturned.
    pub fn bounds(&self) -> Bounds {
        self.tree.bounds()
    }
}

impl Collider {
    #[inline]
    fn placed(&self, body: &Pose) -> Placed<'_> {
        Placed { shape: &self.shape, pose: Pose { pos: body.place(self.offset.pos), rot: body.turn(self.offset.rot) } }
    }
}
