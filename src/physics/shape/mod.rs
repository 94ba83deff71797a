//! Shapes, in coordinates that turn about their origin: a body's centre of mass, or a wall's pivot.
//!
//! No match on a [`Shape`] has a catch-all arm, so the compiler names each place that a new one must be added to.

mod compound;
mod contour;
mod prefilter;

pub use compound::{Compound, OwnSurface, Part, Surface};
pub use contour::{Contour, FEW_CORNERS};

use super::tuning::{LAND_ERROR, LAND_SEAM};
use crate::geometry::{Bounds, Edge, Pose};
use crate::land::Land;
use glam::DVec2;
use std::f64::consts::PI;
use std::sync::Arc;

/// The colliders of a body. One collider is stored in place, and several as a `Compound`.
#[derive(Clone, Debug)]
pub enum Shape {
    Circle(f64),
    Polygon(Arc<Contour>),
    Wall(Arc<Contour>),
    Land(Arc<Land>),
    Side(Side),
    Compound(Arc<Compound>),
}

/// A half-plane at an edge of the scene. They are in the order in which the ball's law takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Bottom,
    Right,
    Left,
    Top,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Bottom, Self::Right, Self::Left, Self::Top];

    /// The unit vector that points into the room.
    pub fn normal(self) -> DVec2 {
        [DVec2::NEG_Y, DVec2::NEG_X, DVec2::X, DVec2::Y][self as usize]
    }

    /// The index of the coordinate that the side bounds.
    pub fn axis(self) -> usize {
        usize::from(matches!(self, Self::Bottom | Self::Top))
    }
}

impl Shape {
    /// The centre of mass, relative to the body's `pos`.
    #[inline]
    pub fn centre(&self) -> DVec2 {
        match self {
            Self::Polygon(contour) => contour.centre,
            Self::Circle(_) | Self::Wall(_) | Self::Land(_) | Self::Side(_) | Self::Compound(_) => DVec2::ZERO,
        }
    }

    pub fn area(&self) -> f64 {
        match self {
            Self::Circle(radius) => PI * radius * radius,
            Self::Polygon(contour) => contour.area,
            Self::Compound(compound) => compound.area,
            Self::Wall(_) | Self::Land(_) | Self::Side(_) => 0.0,
        }
    }

    /// The moment of inertia for a mass of 1.
    #[inline]
    pub fn inertia(&self) -> f64 {
        match self {
            Self::Circle(radius) => radius * radius / 2.0,
            Self::Polygon(contour) => contour.inertia,
            Self::Compound(compound) => compound.inertia,
            Self::Wall(_) | Self::Land(_) | Self::Side(_) => 0.0,
        }
    }

    /// The furthest that the shape extends from its origin. It is 0 for a land or a side, which never turn.
    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        match self {
            Self::Circle(radius) => *radius,
            Self::Polygon(contour) | Self::Wall(contour) => contour.bounding_radius,
            Self::Compound(compound) => compound.bounding_radius,
            Self::Land(_) | Self::Side(_) => 0.0,
        }
    }

    /// The length that tolerances go by; see `tuning`. A surface's is infinite, so that the body's counts.
    #[inline]
    pub fn size(&self) -> f64 {
        match self {
            Self::Circle(radius) => *radius,
            Self::Polygon(contour) | Self::Wall(contour) => contour.size,
            Self::Compound(compound) => compound.size,
            Self::Land(_) | Self::Side(_) => f64::INFINITY,
        }
    }

    /// Whether this is a wall, a land or a side, not the shape of a solid body.
    #[inline]
    pub fn is_surface(&self) -> bool {
        self.size() == f64::INFINITY
    }

    /// The outline of a polygon or a wall.
    #[inline]
    pub fn contour(&self) -> Option<&Contour> {
        match self {
            Self::Polygon(contour) | Self::Wall(contour) => Some(contour),
            Self::Circle(_) | Self::Land(_) | Self::Side(_) | Self::Compound(_) => None,
        }
    }

    /// Half the width and the height of a rectangle.
    #[inline]
    pub fn half_box(&self) -> Option<DVec2> {
        self.contour()?.half_box
    }

    /// Whether this is a chain of edges, which may stand for a smooth curve.
    #[inline]
    pub fn is_chain(&self) -> bool {
        match self {
            Self::Wall(_) | Self::Land(_) => true,
            Self::Circle(_) | Self::Polygon(_) | Self::Side(_) | Self::Compound(_) => false,
        }
    }

    /// The radius of a circle about the origin that lies well inside the shape, or 0 if there is none.
    pub fn core_radius(&self) -> f64 {
        match self {
            Self::Circle(radius) => radius / 2.0,
            Self::Polygon(contour) => contour.core_radius,
            Self::Compound(compound) => compound.core_radius,
            Self::Wall(_) | Self::Land(_) | Self::Side(_) => 0.0,
        }
    }

    /// The radius on which it rolls, or 0 if nothing of it is round.
    pub fn rolling_radius(&self) -> f64 {
        match self {
            Self::Circle(radius) => *radius,
            Self::Compound(compound) => compound.rolling_radius,
            Self::Polygon(_) | Self::Wall(_) | Self::Land(_) | Self::Side(_) => 0.0,
        }
    }

    /// The surface that one of its colliders has of its own.
    #[inline]
    pub fn surface_of(&self, collider: u16) -> OwnSurface {
        match self {
            Self::Compound(compound) => {
                compound.colliders.get(usize::from(collider)).map_or([None; 2], |it| it.surface)
            }
            Self::Circle(_) | Self::Polygon(_) | Self::Wall(_) | Self::Land(_) | Self::Side(_) => [None; 2],
        }
    }

    /// How far the surface stands off the edges.
    #[inline]
    pub fn padding(&self) -> f64 {
        match self {
            Self::Wall(contour) => contour.padding,
            Self::Circle(_) | Self::Polygon(_) | Self::Land(_) | Self::Side(_) | Self::Compound(_) => 0.0,
        }
    }

    /// The widest gap that there can be between two edges that are meant to meet.
    #[inline]
    pub fn seam(&self) -> f64 {
        if matches!(self, Self::Land(_)) { LAND_SEAM } else { 1e-9 * self.bounding_radius() }
    }

    /// Visits the edges of a single collider that are near `area`.
    #[inline]
    pub fn visit_edges(&self, area: &Bounds, visit: impl FnMut(&Edge)) {
        match self {
            Self::Polygon(contour) | Self::Wall(contour) => contour.outline.visit(area, visit),
            Self::Land(land) => land.visit_edges(area, visit),
            Self::Circle(_) | Self::Side(_) | Self::Compound(_) => {}
        }
    }

    /// Whether a local point is on the solid side of the edges. A wall's edges enclose nothing.
    pub fn encloses(&self, point: DVec2) -> bool {
        match self {
            Self::Circle(radius) => point.length_squared() <= radius * radius,
            Self::Polygon(contour) => {
                let radius = contour.bounding_radius;
                point.length_squared() <= radius * radius * (1.0 + 1e-9) && contour.outline.contains(point)
            }
            Self::Wall(_) => false,
            Self::Land(land) => land.contains(point),
            Self::Side(side) => point.dot(side.normal()) < 0.0,
            Self::Compound(compound) => compound.encloses(point, None),
        }
    }
}

/// A point of a surface, as seen from somewhere else.
#[derive(Clone, Copy, Debug)]
pub struct SurfacePoint {
    pub point: DVec2,
    /// Points out of the solid.
    pub normal: DVec2,
    /// Negative from inside the solid.
    pub distance: f64,
}

/// A shape somewhere in the world.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub shape: &'a Shape,
    pub pose: Pose,
}

impl Placed<'_> {
    pub fn contains(&self, point: DVec2) -> bool {
        let local = self.pose.localize(point);
        match self.shape {
            Shape::Wall(contour) => contour.outline.nearest(local, contour.padding + 1e-9).is_some(),
            shape => shape.encloses(local),
        }
    }

    /// The point of the surface nearest to `point`, if `point` is inside or nearer than `range`.
    pub fn nearest(&self, point: DVec2, range: f64) -> Option<SurfacePoint> {
        let local = self.pose.localize(point);
        let (normal, distance) = match self.shape {
            Shape::Circle(radius) => (local.normalize_or(self.pose.unturn(DVec2::NEG_Y)), local.length() - radius),
            Shape::Side(side) => (side.normal(), local.dot(side.normal())),
            Shape::Polygon(contour) | Shape::Wall(contour) => {
                self.nearest_edge(local, range, 0.0, |range| contour.outline.nearest(local, range))?
            }
            Shape::Land(land) => self.nearest_edge(local, range, LAND_ERROR, |range| land.nearest(local, range))?,
            Shape::Compound(compound) => {
                return nearest_collider(compound, self.pose, point, range).map(|(nearest, _)| nearest);
            }
        };
        (distance < range).then(|| SurfacePoint {
            point: self.pose.place(local - normal * distance),
            normal: self.pose.turn(normal),
            distance,
        })
    }

    /// The index of the collider that is nearest to a point, which must be close to the shape or in it.
    #[inline]
    pub fn collider_at(&self, point: DVec2) -> u16 {
        let Shape::Compound(compound) = self.shape else { return 0 };
        nearest_collider(compound, self.pose, point, compound.bounding_radius).map_or(0, |(_, index)| index)
    }

    /// The local normal and the signed distance of the nearest edge. Within `error` of the edge, the edge itself
    /// decides which side the point is on.
    fn nearest_edge(
        &self,
        local: DVec2,
        range: f64,
        error: f64,
        search: impl Fn(f64) -> Option<(DVec2, DVec2)>,
    ) -> Option<(DVec2, f64)> {
        let is_enclosed = self.shape.encloses(local);
        let (closest, outward) = search(if is_enclosed { f64::INFINITY } else { range + self.shape.padding() })?;
        let offset = local - closest;
        let distance = offset.length();
        let is_inside = is_enclosed && !(distance < error && offset.dot(outward) > 0.0);
        let signed = if is_inside { -distance } else { distance };
        Some((
            if distance > 1e-11 * local.abs().element_sum() { offset / signed } else { outward },
            signed - self.shape.padding(),
        ))
    }

    /// How far the shape extends from its origin along a unit vector.
    pub fn extent(&self, direction: DVec2) -> f64 {
        match self.shape {
            Shape::Circle(radius) => *radius,
            Shape::Polygon(contour) | Shape::Wall(contour) => {
                let local = self.pose.unturn(direction);
                let corners = contour.outline.edges().iter().map(|edge| edge.from.dot(local));
                corners.fold(f64::NEG_INFINITY, f64::max) + contour.padding
            }
            Shape::Compound(compound) => {
                let each = compound.placed(self.pose);
                let extents = each.map(|part| (part.pose.pos - self.pose.pos).dot(direction) + part.extent(direction));
                extents.fold(f64::NEG_INFINITY, f64::max)
            }
            Shape::Land(_) | Shape::Side(_) => f64::INFINITY,
        }
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        match self.shape {
            Shape::Circle(radius) => Bounds::of_circle(self.pose.pos, *radius),
            Shape::Polygon(contour) | Shape::Wall(contour) => contour.bounds(&self.pose),
            Shape::Land(land) => land.bounds().moved(self.pose.pos),
            Shape::Side(_) => Bounds { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY },
            Shape::Compound(compound) => compound_bounds(compound, self.pose),
        }
    }
}

fn nearest_collider(compound: &Compound, pose: Pose, point: DVec2, range: f64) -> Option<(SurfacePoint, u16)> {
    let mut best: Option<(SurfacePoint, u16)> = None;
    compound.visit_near(pose, point, range.max(0.0), |collider, index| {
        let nearest = collider.nearest(point, best.map_or(range, |(best, _)| best.distance.max(0.0)));
        if let Some(nearest) = nearest.filter(|nearest| best.is_none_or(|(best, _)| nearest.distance < best.distance)) {
            best = Some((nearest, index));
        }
    });
    best
}

fn compound_bounds(compound: &Compound, pose: Pose) -> Bounds {
    compound.placed(pose).fold(Bounds::EMPTY, |all, collider| all.union(&collider.bounds()))
}
