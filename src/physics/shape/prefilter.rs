//! Picks the corners and edges near a point from a small polygon, four at a time and without a branch.

use crate::geometry::{Bounds, Edge, Pose};
use crate::simd::prefetch_all;
use glam::{DVec2, Vec4};

/// Four edges: the parts of their directions, where along and across those they start, and their lengths.
#[derive(Debug)]
struct Four {
    x: Vec4,
    y: Vec4,
    along: Vec4,
    across: Vec4,
    length: Vec4,
}

#[derive(Debug, Default)]
pub struct EdgePrefilter {
    fours: Box<[Four]>,
    /// The x and y at which the edges start.
    corners: Box<[[Vec4; 2]]>,
    /// A bit for each of those that juts out.
    tips: u32,
    /// More than single precision can be off by, in pixels.
    error: f64,
}

/// No point is near the NaN that fills the last four up.
fn lanes(edges: &[Edge], value: fn(&Edge) -> f64) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|lane| edges.get(lane).map_or(f32::NAN, |edge| value(edge) as f32)))
}

impl EdgePrefilter {
    /// Of no more than 32 edges, all within `reach` of the origin.
    pub fn new(edges: &[Edge], reach: f64) -> Self {
        let four = |edges: &[Edge]| {
            let of = |value| lanes(edges, value);
            Four {
                x: of(|edge| edge.dir.x),
                y: of(|edge| edge.dir.y),
                along: of(|edge| edge.from.dot(edge.dir)),
                across: of(|edge| edge.from.dot(edge.normal())),
                length: of(|edge| edge.length),
            }
        };
        // The first corner fills the last four up.
        let corner = |index: usize| edges.get(index).unwrap_or(&edges[0]).from.as_vec2();
        let part = |first: usize, axis: usize| Vec4::from_array(std::array::from_fn(|lane| corner(first + lane)[axis]));
        Self {
            fours: edges.chunks(4).map(four).collect(),
            corners: (0..edges.len()).step_by(4).map(|first| [part(first, 0), part(first, 1)]).collect(),
            tips: edges.iter().rev().fold(0, |bits, edge| bits << 1 | u32::from(edge.starts_convex())),
            error: 1e-5 * reach,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.tips == 0
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch_all(&self.corners);
        prefetch_all(&self.fours);
    }

    /// A box round the polygon, hardly larger than it need be.
    #[inline]
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let rot = pose.rot.as_vec2();
        let (low, high) = self.corners.iter().fold(([Vec4::MAX; 2], [Vec4::MIN; 2]), |(low, high), [x, y]| {
            let (x, y) = (x * rot.x - y * rot.y, x * rot.y + y * rot.x);
            ([low[0].min(x), low[1].min(y)], [high[0].max(x), high[1].max(y)])
        });
        let min = DVec2::from_array(low.map(|low| low.min_element().into()));
        let max = DVec2::from_array(high.map(|high| high.max_element().into()));
        Bounds { min, max }.moved(pose.pos).grown(self.error)
    }

    /// A bit for each edge that starts at a corner that juts out and may be within `range` of `point`.
    #[inline]
    pub fn tips_near(&self, point: DVec2, range: f64) -> u32 {
        let (point, range) = (point.as_vec2(), Vec4::splat((1.000_01 * range + self.error) as f32));
        let near = self.corners.iter().rev().fold(0, |bits, [x, y]| {
            let (x, y) = (x - point.x, y - point.y);
            bits << 4 | (x * x + y * y).cmplt(range * range).bitmask()
        });
        near & self.tips
    }

    /// A bit for each edge that `point` may be within `range` of, or up to `depth` behind. Behind, it may also be twice
    /// as far beyond an end, as it is in the bottom of a dent.
    #[inline]
    pub fn edges_near(&self, point: DVec2, range: f64, depth: f64) -> u32 {
        let (point, range) = (point.as_vec2(), Vec4::splat((1.001 * range + self.error) as f32));
        let depth = Vec4::splat((1.001 * depth + self.error) as f32);
        self.fours.iter().rev().fold(0, |bits, four| {
            let along = four.x * point.x + four.y * point.y - four.along;
            let height = four.y * point.x - four.x * point.y - four.across;
            let beyond = range + (height * -2.0).max(Vec4::ZERO);
            let is_near =
                height.cmplt(range) & height.cmpgt(-depth) & along.cmpgt(-beyond) & along.cmplt(four.length + beyond);
            bits << 4 | is_near.bitmask()
        })
    }
}
