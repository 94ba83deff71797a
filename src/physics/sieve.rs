//! Picks the edges near a point from a small polygon, four at a time and without a branch.

use crate::geometry::Edge;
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
pub(super) struct Sieve {
    fours: Box<[Four]>,
    /// More than single precision can be off by, in pixels.
    error: f64,
}

impl Sieve {
    /// Of no more than 32 edges, all within `reach` of the origin.
    pub fn new(edges: &[Edge], reach: f64) -> Self {
        let four = |edges: &[Edge]| {
            // No point is near the NaN that fills the last four up.
            let of = |value: fn(&Edge) -> f64| {
                Vec4::from_array(std::array::from_fn(|lane| {
                    edges.get(lane).map_or(f32::NAN, |edge| value(edge) as f32)
                }))
            };
            Four {
                x: of(|edge| edge.dir.x),
                y: of(|edge| edge.dir.y),
                along: of(|edge| edge.from.dot(edge.dir)),
                across: of(|edge| edge.from.dot(edge.normal())),
                length: of(|edge| edge.length),
            }
        };
        Self { fours: edges.chunks(4).map(four).collect(), error: 1e-6 * reach }
    }

    /// A bit for each edge that `point` may be within `range` of, or up to `depth` behind. Behind, it may also be twice
    /// as far beyond an end, as it is in the bottom of a dent.
    #[inline]
    pub fn edges_near(&self, point: DVec2, range: f64, depth: f64) -> u32 {
        let (point, range) = (point.as_vec2(), Vec4::splat((1.001 * range + self.error) as f32 + 0.02));
        let depth = Vec4::splat((depth + self.error) as f32 + 0.02);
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
