//! The points at which two shapes touch.

use super::seams::{self, Cover};
use super::{compound, convex, one_way, outline};
use crate::geometry::{Edge, Pose};
use crate::physics::shape::{Contour, Placed, Shape, Side};
use crate::physics::tuning::{FLUSH, SLOP};
use glam::DVec2;

/// A manifold with more points than this is reduced to four for each direction.
const MOST_POINTS: usize = 6;

/// Which of the two shapes has the flat face that the normal belongs to, and turns with.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Face {
    OnA,
    OnB,
    /// Both are round there, or corners.
    #[default]
    Neither,
}

/// Names a contact point from one tick to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Feature {
    /// The corner, or 0 for the centre of a ball.
    pub vertex: u16,
    /// What that corner meets.
    pub edge: u16,
    /// The index of the collider in each body.
    pub colliders: [u16; 2],
}

impl Feature {
    /// An edge and the corner at its start are named by a hash of their local place, since land has no indices.
    #[inline]
    pub(super) fn name(edge: &Edge) -> u16 {
        let bits = edge.from.as_vec2().to_array().map(f32::to_bits);
        // Scaling by a power of two leaves the signs and mantissas as they are.
        let [x, y] = bits.map(|bits| u64::from(bits & 0x807f_ffff));
        let slope = u64::from((edge.dir.x as f32).to_bits());
        ((x << 32 | y).wrapping_add(slope << 16).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 49) as u16 | 1
    }

    /// Set in the name of a corner of the second shape.
    pub(super) const OF_B: u16 = 1 << 15;

    #[inline]
    pub fn has_vertex_of(&self, other: &Self) -> bool {
        self.vertex == other.vertex && self.colliders == other.colliders
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct ContactPoint {
    pub point: DVec2,
    /// Points from the second shape to the first.
    pub normal: DVec2,
    /// The separation along the normal. It is negative where they overlap.
    pub gap: f64,
    pub face: Face,
    pub feature: Feature,
}

impl ContactPoint {
    /// A point with no features to tell it by.
    #[inline]
    pub fn plain(point: DVec2, normal: DVec2, gap: f64) -> Self {
        Self { point, normal, gap, ..Self::default() }
    }

    /// The same point, for the two shapes in the other order.
    #[inline]
    pub fn flipped(mut self) -> Self {
        self.normal = -self.normal;
        self.face = match self.face {
            Face::OnA => Face::OnB,
            Face::OnB => Face::OnA,
            Face::Neither => Face::Neither,
        };
        self.feature.vertex ^= Feature::OF_B;
        self.feature.colliders.reverse();
        self
    }

    #[inline]
    pub(super) fn placed(self, pose: &Pose) -> Self {
        Self { point: pose.place(self.point), normal: pose.turn(self.normal), ..self }
    }
}

/// Which points a manifold is to have.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    /// Those with a gap under this,
    pub margin: f64,
    /// or that would have one once the first shape has moved by this.
    pub drift: DVec2,
    /// The fixed things round the second shape, if it is fixed itself.
    pub cover: Option<Cover<'a>>,
}

impl Query<'_> {
    pub fn within(margin: f64) -> Self {
        Self { margin, drift: DVec2::ZERO, cover: None }
    }
}

/// Appends the points at which `a` and `b` touch. Two surfaces never do. An outline that is buried in another is a
/// matter for `depenetrate`.
pub fn manifold(a: Placed, b: Placed, query: Query, out: &mut Vec<ContactPoint>) {
    let (start, size) = (out.len(), a.shape.size().min(b.shape.size()));
    all_points(a, b, query, size, out);
    if let Some(side) = query.cover.and_then(|cover| cover.one_way) {
        out.extract_if(start.., |point| !one_way::holds(point, side, size)).for_each(drop);
    }
}

#[inline(always)]
fn all_points(a: Placed, b: Placed, query: Query, size: f64, out: &mut Vec<ContactPoint>) {
    let start = out.len();
    match (a.shape, b.shape) {
        (Shape::Compound(own), _) => return compound::manifold_of_first(own, a.pose, b, query, out),
        (_, Shape::Compound(other)) => return compound::manifold_of_second(a, other, b.pose, query, out),
        (Shape::Circle(radius), Shape::Circle(other)) => {
            let offset = a.pose.pos - b.pose.pos;
            out.extend(
                round_contact(offset, radius + other, query)
                    .map(|(normal, gap)| ContactPoint::plain(a.pose.pos - normal * radius, normal, gap)),
            );
            return;
        }
        (Shape::Circle(radius), Shape::Side(side)) => {
            let normal = side.normal();
            let gap = (a.pose.pos - b.pose.pos).dot(normal) - radius;
            if gap < query.margin - query.drift.dot(normal).min(0.0) {
                out.push(ContactPoint {
                    face: Face::OnB,
                    ..ContactPoint::plain(a.pose.pos - normal * radius, normal, gap)
                });
            }
            return;
        }
        (Shape::Polygon(first), Shape::Polygon(second)) if first.is_convex && second.is_convex => {
            return convex::manifold([first, second], [a, b], query, out);
        }
        (Shape::Circle(radius), Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_)) => {
            outline::ball_manifold(a.pose.pos, *radius, b, query, out);
        }
        (Shape::Polygon(contour), Shape::Side(side)) => side_manifold(contour, a, *side, b, query, out),
        (Shape::Polygon(contour), Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_)) => {
            outline::polygon_manifold(contour, a, b, query, out);
        }
        (Shape::Polygon(_), Shape::Circle(_))
        | (Shape::Wall(_) | Shape::Land(_) | Shape::Side(_), Shape::Circle(_) | Shape::Polygon(_)) => {
            manifold(b, a, Query { margin: query.margin, drift: -query.drift, cover: None }, out);
            out[start..].iter_mut().for_each(|point| *point = point.flipped());
            return;
        }
        (Shape::Wall(_) | Shape::Land(_) | Shape::Side(_), Shape::Wall(_) | Shape::Land(_) | Shape::Side(_)) => return,
    }
    if let Some(cover) = query.cover {
        out.extract_if(start.., |point| seams::is_hidden(point, a, b, size, cover)).for_each(drop);
    }
    reduce(out, start, size);
}

/// The normal and gap of two circles whose radii add up to `radius`, and whose centres are `offset` apart.
///
/// Two that are still apart get the plane between them where they meet or pass, so that a near miss stays a miss.
#[inline]
pub(super) fn round_contact(offset: DVec2, radius: f64, query: Query) -> Option<(DVec2, f64)> {
    let Query { margin, drift, .. } = query;
    let nearest = offset_ahead(offset, radius, drift);
    (nearest.length_squared() < (radius + margin).powi(2)).then(|| {
        let normal = nearest.normalize_or(DVec2::NEG_Y);
        (normal, offset.dot(normal) - radius)
    })
}

/// The offset of two such circles where the drift makes them meet, or pass, or where it ends.
#[inline(always)]
pub fn offset_ahead(offset: DVec2, radius: f64, drift: DVec2) -> DVec2 {
    let (toward, clearance) = (-offset.dot(drift), offset.length_squared() - radius * radius);
    if toward <= 0.0 || clearance <= 0.0 {
        return offset;
    }
    let discriminant = toward * toward - drift.length_squared() * clearance;
    offset + drift * ((toward - discriminant.max(0.0).sqrt()) / drift.length_squared()).min(1.0)
}

fn side_manifold(contour: &Contour, a: Placed, side: Side, b: Placed, query: Query, out: &mut Vec<ContactPoint>) {
    let normal = side.normal();
    let widest = query.margin - query.drift.dot(normal).min(0.0);
    for edge in contour.outline.edges() {
        let point = a.pose.place(edge.from);
        let gap = (point - b.pose.pos).dot(normal);
        if gap < widest {
            let feature = Feature { vertex: Feature::name(edge), ..Feature::default() };
            out.push(ContactPoint { point, normal, gap, face: Face::OnB, feature });
        }
    }
}

/// Leaves few of the points from `start` on: no two alike, and for each direction the deepest along the face.
fn reduce(points: &mut Vec<ContactPoint>, start: usize, size: f64) {
    if points.len() < start + 2 {
        return;
    }
    points[start..].sort_by(|a, b| a.gap.total_cmp(&b.gap));
    if points.len() > start + MOST_POINTS {
        let mut rest = points.split_off(start);
        while let Some(deepest) = rest.first().copied() {
            // These are within 14° of the deepest.
            let face: Vec<_> = rest.extract_if(.., |point| point.normal.dot(deepest.normal) > 0.97).collect();
            let along = |point: &ContactPoint| deepest.normal.perp_dot(point.point - deepest.point);
            let low = face.iter().map(along).fold(0.0, f64::min);
            let high = face.iter().map(along).fold(0.0, f64::max);
            let share = |point: &ContactPoint| (along(point) - low) / (high - low + 1e-9 * size);
            // Among equals the outermost win, since they give the widest base.
            let cost = |point: &&ContactPoint| point.gap - SLOP * size * (share(point) - 0.5).abs();
            for quarter in 0..4 {
                let within = face.iter().filter(|point| (share(point) * 4.0) as usize == quarter);
                points.extend(within.min_by(|a, b| cost(a).total_cmp(&cost(b))));
            }
        }
    }
    let mut kept = start + 1;
    for index in start + 1..points.len() {
        let point = points[index];
        // These are within half a degree of each other.
        let is_alike = |other: &ContactPoint| {
            other.normal.dot(point.normal) > 0.99995 && other.point.distance(point.point) < FLUSH * size
        };
        if !points[start..kept].iter().any(is_alike) {
            points[kept] = point;
            kept += 1;
        }
    }
    points.truncate(kept);
}
