//! The outline of a polygon or a wall, with what the physics needs to know of it.

use super::prefilter::EdgePrefilter;
use crate::geometry::{Bounds, Edge, Outline, Pose, polygon};
use crate::physics::tuning::THINNEST;
use glam::DVec2;
use std::sync::Arc;

/// With no more corners than this, looking at each is quicker than asking the index.
pub const FEW_CORNERS: usize = 24;

#[derive(Debug)]
pub struct Contour {
    /// The corners as they were given, relative to the body's `pos`.
    pub points: Arc<[DVec2]>,
    /// The shape's origin, relative to the body's `pos`.
    pub centre: DVec2,
    pub outline: Outline,
    /// Empty, unless this is a polygon with few corners.
    pub prefilter: EdgePrefilter,
    /// How far the surface stands off the outline: half a wall's thickness.
    pub padding: f64,
    pub closed: bool,
    /// Whether this is a convex polygon with few corners.
    pub is_convex: bool,
    /// Half the width and the height, if this is an upright rectangle about the origin.
    pub half_box: Option<DVec2>,
    pub area: f64,
    /// The moment of inertia for a mass of 1.
    pub inertia: f64,
    pub bounding_radius: f64,
    /// The length that tolerances go by; see `tuning`. A wall's is infinite.
    pub size: f64,
    /// Half the radius of the largest circle about the origin that lies inside, or 0 if the origin is outside.
    pub core_radius: f64,
}

impl Contour {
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
        Self::solid(points, centre, &[without_straight_corners(ring)])
    }

    /// A solid with holes, or in several parts. Each ring has the solid on its right. `None` if they enclose nothing.
    pub fn of_rings(mut rings: Vec<Vec<DVec2>>) -> Option<Self> {
        let area = Some(rings.iter().map(|ring| polygon::signed_area(ring)).sum::<f64>()).filter(|area| *area > 0.0)?;
        let centre =
            rings.iter().map(|ring| polygon::centre_of_mass(ring) * polygon::signed_area(ring)).sum::<DVec2>() / area;
        // Going to each ring and back along one line adds no area, so these fill as the rings do.
        let points = rings.iter().flat_map(|ring| ring.iter().copied().chain([ring[0], rings[0][0]])).collect();
        rings.iter_mut().flatten().for_each(|corner| *corner -= centre);
        Some(Self::solid(points, centre, &rings.into_iter().map(without_straight_corners).collect::<Vec<_>>()))
    }

    /// The rings are about the centre of mass.
    fn solid(points: Arc<[DVec2]>, centre: DVec2, rings: &[Vec<DVec2>]) -> Self {
        let area: f64 = rings.iter().map(|ring| polygon::signed_area(ring)).sum();
        let perimeter: f64 = rings.iter().flat_map(|ring| polygon::sides(ring)).map(|[p, q]| p.distance(q)).sum();
        let bounding_radius = rings.iter().map(|ring| furthest(ring)).fold(0.0, f64::max);
        let outline = Outline::of_rings(&rings.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let ring = if rings.len() == 1 { &rings[0][..] } else { &[] };
        let nearest = outline.nearest(DVec2::ZERO, f64::INFINITY).filter(|_| outline.contains(DVec2::ZERO));
        let few = if (1..=FEW_CORNERS).contains(&ring.len()) { outline.edges() } else { &[] };
        Self {
            core_radius: nearest.map_or(0.0, |(point, _)| point.length() / 2.0),
            prefilter: EdgePrefilter::new(few, bounding_radius),
            is_convex: !few.is_empty() && few.iter().all(Edge::starts_convex),
            half_box: ring
                .first()
                .map(|corner| corner.abs())
                .filter(|half| ring.len() == 4 && ring.iter().all(|at| at.abs() == *half)),
            outline,
            inertia: rings.iter().map(|ring| polygon::inertia(ring) * (polygon::signed_area(ring) / area)).sum(),
            bounding_radius,
            size: (2.0 * area / perimeter).max(THINNEST * bounding_radius),
            padding: 0.0,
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
        let padding = thickness / 2.0;
        Self {
            points,
            centre: DVec2::ZERO,
            prefilter: EdgePrefilter::default(),
            outline,
            padding,
            closed,
            is_convex: false,
            half_box: None,
            area: 0.0,
            inertia: 0.0,
            bounding_radius: furthest(&there) + padding,
            size: f64::INFINITY,
            core_radius: 0.0,
        }
    }

    /// Visits the edges that start at a convex corner within about `range` of `centre`. It needs a prefilter.
    #[inline(always)]
    pub fn visit_tips_within(&self, centre: DVec2, range: f64, mut visit: impl FnMut(&Edge)) {
        let mut near = self.prefilter.tips_near(centre, range);
        while near != 0 {
            visit(&self.outline.edges()[near.trailing_zeros() as usize]);
            near &= near - 1;
        }
    }

    /// The corners of a rectangle round it that lies along its longest edge, if it has few edges.
    pub fn hull(&self, pose: &Pose) -> Option<[DVec2; 4]> {
        let edges = Some(self.outline.edges()).filter(|edges| edges.len() <= 2 * FEW_CORNERS)?;
        let along = Pose { pos: DVec2::ZERO, rot: edges.iter().max_by(|a, b| a.length.total_cmp(&b.length))?.dir };
        let bounds = Bounds::around(edges.iter().map(|edge| along.unturn(edge.from))).grown(self.padding);
        Some(bounds.corners().map(|corner| pose.place(along.turn(corner))))
    }

    #[inline]
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let edges = self.outline.edges();
        if let Some(half) = self.half_box {
            let (rot, across) = (pose.rot.abs(), DVec2::new(pose.rot.y, pose.rot.x).abs());
            let reach = rot * half.x + across * half.y;
            return Bounds { min: pose.pos - reach, max: pose.pos + reach };
        }
        let bounds = match edges.len() {
            _ if !self.prefilter.is_empty() => self.prefilter.bounds(pose),
            ..=FEW_CORNERS => Bounds::around(edges.iter().map(|edge| pose.place(edge.from))),
            _ => Bounds::around(self.outline.bounds().corners().map(|corner| pose.place(corner))),
        };
        bounds.grown(self.padding)
    }
}

/// Drops each corner that lies on the line between its neighbours, so that a flat face is one edge.
fn without_straight_corners(ring: Vec<DVec2>) -> Vec<DVec2> {
    let count = ring.len();
    let turns = |index: &usize| {
        let before = ring[*index] - ring[(index + count - 1) % count];
        let after = ring[(index + 1) % count] - ring[*index];
        before.perp_dot(after).abs() > 1e-12 * before.dot(after)
    };
    let corners: Vec<_> = (0..count).filter(turns).map(|index| ring[index]).collect();
    if corners.len() >= 3 { corners } else { ring }
}

fn furthest(points: &[DVec2]) -> f64 {
    points.iter().map(|point| point.length()).fold(0.0, f64::max)
}
