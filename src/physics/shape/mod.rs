//! Shapes, in coordinates that turn about their origin: a body's centre of mass, or a wall's pivot.

pub mod prefilter;

use crate::geometry::{Bounds, Edge, Outline, Pose, polygon};
use crate::land::Land;
use crate::physics::shape::prefilter::EdgePrefilter;
use glam::DVec2;
use std::f64::consts::PI;
use std::sync::Arc;

/// With no more corners than this, looking at each is quicker than asking the index.
const FEW_CORNERS: usize = 24;

#[derive(Clone, Debug)]
pub enum Shape {
    Circle(f64),
    Polygon(Arc<Hull>),
    Wall(Arc<Hull>),
    Land(Arc<Land>),
    Side(Side),
}

/// In the order in which the ball's law takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Bottom,
    Right,
    Left,
    Top,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Bottom, Self::Right, Self::Left, Self::Top];

    /// Points into the room.
    pub fn normal(self) -> DVec2 {
        [DVec2::NEG_Y, DVec2::NEG_X, DVec2::X, DVec2::Y][self as usize]
    }

    /// The index of the coordinate that it bounds.
    pub fn axis(self) -> usize {
        usize::from(matches!(self, Self::Bottom | Self::Top))
    }
}

/// The outline of a polygon or a wall.
#[derive(Debug)]
pub struct Hull {
    /// As they were given, relative to the body's `pos`.
    pub points: Arc<[DVec2]>,
    /// The shape's origin, relative to the body's `pos`.
    pub centre: DVec2,
    pub outline: Outline,
    /// It is empty but for a polygon with few corners.
    pub prefilter: EdgePrefilter,
    /// How far the surface stands off the outline: half a wall's thickness.
    pub radius: f64,
    pub closed: bool,
    pub area: f64,
    /// For a mass of 1.
    pub inertia: f64,
    /// The furthest that it extends from its origin.
    pub reach: f64,
    /// A depth that is small for this shape: how far it may move between two looks without missing anything.
    pub skin: f64,
    /// Half the radius of the largest circle about its origin that lies in it, or 0 if its origin is outside it.
    pub core: f64,
}

impl Hull {
    /// `points` must be a simple polygon. `centred` says that their centre of mass is the origin, to spare rounding.
    pub fn polygon(points: Arc<[DVec2]>, centred: bool) -> Self {
        let mut ring = polygon::without_repeats(&points, true);
        let centre = Some(polygon::centre_of_mass(&ring))
            .filter(|centre| !centred && centre.length() > 1e-9)
            .unwrap_or_default();
        ring.iter_mut().for_each(|corner| *corner -= centre);
        if polygon::signed_area(&ring) < 0.0 {
            ring.reverse();
        }
        let area = polygon::signed_area(&ring);
        let perimeter: f64 = polygon::sides(&ring).map(|[p, q]| p.distance(q)).sum();
        let outline = Outline::of_rings(&[&ring]);
        let nearest = outline.nearest(DVec2::ZERO, f64::INFINITY).filter(|_| outline.contains(DVec2::ZERO));
        let few = if ring.len() <= FEW_CORNERS { outline.edges() } else { &[] };
        Self {
            core: nearest.map_or(0.0, |(point, _)| point.length() / 2.0),
            prefilter: EdgePrefilter::new(few, furthest(&ring)),
            outline,
            inertia: polygon::inertia(&ring),
            reach: furthest(&ring),
            // Area over perimeter is half a plank's thickness, or half a disc's radius.
            skin: (0.5 * area / perimeter).clamp(0.05, 3.0),
            radius: 0.0,
            closed: true,
            points,
            centre,
            area,
        }
    }

    /// `points` must hold two that differ. The outline runs along both faces of the wall.
    pub fn wall(points: Arc<[DVec2]>, closed: bool, thickness: f64) -> Self {
        let there = polygon::without_repeats(&points, closed);
        let back: Vec<_> = there.iter().rev().copied().collect();
        let closed = closed && there.len() > 2;
        let outline = match closed {
            true => Outline::of_rings(&[&there, &back]),
            false => Outline::of_rings(&[&[&there[..], &back[1..back.len() - 1]].concat()]),
        };
        let radius = thickness / 2.0;
        let reach = furthest(&there) + radius;
        Self {
            points,
            centre: DVec2::ZERO,
            prefilter: EdgePrefilter::default(),
            outline,
            radius,
            closed,
            area: 0.0,
            inertia: 0.0,
            reach,
            skin: 0.0,
            core: 0.0,
        }
    }

    #[inline(always)]
    pub fn visit_tips_within(&self, centre: DVec2, reach: f64, mut visit: impl FnMut(&Edge)) {
        let mut near = self.prefilter.tips_near(centre, reach);
        while near != 0 {
            visit(&self.outline.edges()[near.trailing_zeros() as usize]);
            near &= near - 1;
        }
    }
}

fn furthest(points: &[DVec2]) -> f64 {
    points.iter().map(|point| point.length()).fold(0.0, f64::max)
}

impl Shape {
    #[inline]
    pub fn centre(&self) -> DVec2 {
        if let Self::Polygon(hull) = self { hull.centre } else { DVec2::ZERO }
    }

    pub fn area(&self) -> f64 {
        match self {
            Self::Circle(radius) => PI * radius * radius,
            Self::Polygon(hull) => hull.area,
            _ => 0.0,
        }
    }

    /// For a mass of 1.
    #[inline]
    pub fn inertia(&self) -> f64 {
        match self {
            Self::Circle(radius) => radius * radius / 2.0,
            Self::Polygon(hull) => hull.inertia,
            _ => 0.0,
        }
    }

    /// The furthest that a shape that can turn extends from its origin.
    #[inline]
    pub fn reach(&self) -> f64 {
        match self {
            Self::Circle(radius) => *radius,
            Self::Polygon(hull) | Self::Wall(hull) => hull.reach,
            Self::Land(_) | Self::Side(_) => 0.0,
        }
    }

    pub fn skin(&self) -> f64 {
        match self {
            Self::Circle(radius) => radius / 2.0,
            Self::Polygon(hull) => hull.skin,
            _ => 0.0,
        }
    }

    /// How far the surface stands off the edges.
    pub fn padding(&self) -> f64 {
        if let Self::Wall(hull) = self { hull.radius } else { 0.0 }
    }

    #[inline]
    pub fn visit_edges(&self, area: &Bounds, visit: impl FnMut(&Edge)) {
        match self {
            Self::Polygon(hull) | Self::Wall(hull) => hull.outline.visit(area, visit),
            Self::Land(land) => land.visit_edges(area, visit),
            Self::Circle(_) | Self::Side(_) => {}
        }
    }

    /// Whether a local point is on the solid side of the edges. A wall's edges enclose nothing.
    pub fn encloses(&self, point: DVec2) -> bool {
        match self {
            Self::Circle(radius) => point.length_squared() <= radius * radius,
            Self::Polygon(hull) => {
                point.length_squared() <= hull.reach * hull.reach + 1e-9 && hull.outline.contains(point)
            }
            Self::Wall(_) => false,
            Self::Land(land) => land.contains(point),
            Self::Side(side) => point.dot(side.normal()) < 0.0,
        }
    }
}

/// Where two things are nearest, or overlap.
#[derive(Clone, Copy, Debug)]
pub struct ContactPoint {
    pub point: DVec2,
    /// Points from the second thing to the first.
    pub normal: DVec2,
    /// Negative where they overlap.
    pub gap: f64,
}

impl ContactPoint {
    pub fn flipped(self) -> Self {
        Self { normal: -self.normal, ..self }
    }

    pub fn placed(self, pose: &Pose) -> Self {
        Self { point: pose.place(self.point), normal: pose.turn(self.normal), gap: self.gap }
    }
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
            Shape::Wall(hull) => hull.outline.nearest(local, hull.radius + 1e-9).is_some(),
            shape => shape.encloses(local),
        }
    }

    /// The point of the surface nearest to `point`, if `point` is inside or nearer than `reach`.
    pub fn nearest(&self, point: DVec2, reach: f64) -> Option<ContactPoint> {
        let local = self.pose.localize(point);
        let (normal, gap) = match self.shape {
            Shape::Circle(radius) => (local.normalize_or(self.pose.unturn(DVec2::NEG_Y)), local.length() - radius),
            Shape::Side(side) => (side.normal(), local.dot(side.normal())),
            shape => {
                let enclosed = shape.encloses(local);
                let reach = if enclosed { f64::INFINITY } else { reach + shape.padding() };
                let (closest, outward) = match shape {
                    Shape::Land(land) => land.nearest(local, reach),
                    Shape::Polygon(hull) | Shape::Wall(hull) => hull.outline.nearest(local, reach),
                    Shape::Circle(_) | Shape::Side(_) => None,
                }?;
                let (offset, distance) = (local - closest, local.distance(closest));
                // Within half a pixel a land's mask and its smoothed edge disagree, and bodies go by the edge.
                let inside =
                    enclosed && !(matches!(shape, Shape::Land(_)) && distance < 0.6 && offset.dot(outward) > 0.0);
                let signed = if inside { -distance } else { distance };
                (if distance > 1e-9 { offset / signed } else { outward }, signed - shape.padding())
            }
        };
        (gap < reach).then(|| ContactPoint { point: local - normal * gap, normal, gap }.placed(&self.pose))
    }

    #[inline]
    pub fn bounds(&self) -> Bounds {
        match self.shape {
            Shape::Circle(radius) => Bounds::of_circle(self.pose.pos, *radius),
            Shape::Polygon(hull) | Shape::Wall(hull) => hull_bounds(hull, &self.pose),
            Shape::Land(land) => land.bounds().moved(self.pose.pos),
            Shape::Side(_) => Bounds { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY },
        }
    }
}

pub fn hull_bounds(hull: &Hull, pose: &Pose) -> Bounds {
    let edges = hull.outline.edges();
    let bounds = match edges.len() {
        _ if !hull.prefilter.is_empty() => hull.prefilter.bounds(pose),
        ..=FEW_CORNERS => Bounds::around(edges.iter().map(|edge| pose.place(edge.from))),
        _ => Bounds::around(hull.outline.bounds().corners().map(|corner| pose.place(corner))),
    };
    bounds.grown(hull.radius)
}
