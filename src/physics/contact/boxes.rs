//! The contact points of two free boxes, eight pairs at a time.
//!
//! This is `collide/convex.rs` and the narrow phase's choice of points, for rectangles alone and without a branch. A test
//! keeps the two alike.

use super::Point;
use crate::physics::body::BodySim;
use crate::physics::collide::{Face, Feature};
use crate::physics::tuning::{FLUSH, MARGIN, PRECISION, SLOP};
use crate::simd::{LANES, Lanes, Wide, larger, smaller, transpose};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::{DVec2, Vec4, Vec4Swizzles};

/// The arithmetic is in f32, which keeps to `PRECISION` only while a pair spans fewer sizes than this.
const WIDEST_SPAN: f64 = 500.0;

#[derive(Clone, Copy, Default)]
pub(super) struct BoxBatch {
    /// For each pair: from the second centre to the first, and their size.
    offsets: [Vec4; LANES],
    /// For each side: the unit vector of its angle, and half its width and height.
    frames: [[Vec4; LANES]; 2],
    /// For each side: its path, its turn, and the square of the speed with which it starts the tick.
    motions: [[Vec4; LANES]; 2],

    /// For each of the two points: the normal and the arm, and the gap.
    places: [[Vec4; LANES]; 2],
    gaps: [Lanes; 2],
    /// A bit for each lane.
    is_wanted: [u8; 2],
    is_on_first: u8,
}

/// Whether nothing presses on either. The direct solver has no forces of theirs to find again by their features.
#[inline]
pub(super) fn are_loose(a: &BodySim, b: &BodySim) -> bool {
    !(a.support.is_resting | b.support.is_resting)
}

#[inline]
pub(super) fn are_alike_in_size(a: &BodySim, b: &BodySim) -> bool {
    a.radius + b.radius < WIDEST_SPAN * f64::from(a.size_with(b))
}

impl BoxBatch {
    #[inline(always)]
    pub fn fill(&mut self, lane: usize, pair: [&BodySim; 2], halves: [DVec2; 2]) {
        let offset = (pair[0].sweep.centre - pair[1].sweep.centre).as_vec2();
        self.offsets[lane] = Vec4::new(offset.x, offset.y, pair[0].size_with(pair[1]), 0.0);
        for (side, sim) in pair.into_iter().enumerate() {
            let path = sim.sweep.path.as_vec2();
            self.frames[side][lane] = Vec4::from((sim.sweep.rot.as_vec2(), halves[side].as_vec2()));
            self.motions[side][lane] =
                Vec4::new(path.x, path.y, sim.sweep.turn as f32, sim.start_motion().truncate().length_squared() as f32);
        }
    }

    /// Appends those of a lane's points that are `needed`. They are named by their order along the face, whichever box that belongs to.
    #[inline(always)]
    pub fn push_points(&self, lane: usize, points: &mut Vec<Point>, needed: impl Fn(&Point) -> bool) {
        let is_on_first = self.is_on_first >> lane & 1;
        for end in (0..2).filter(|end| self.is_wanted[*end] >> lane & 1 != 0) {
            let point = Point {
                normal: self.places[end][lane].xy(),
                arm: self.places[end][lane].zw(),
                gap: self.gaps[end][lane],
                feature: Feature { vertex: 2 + 2 * end as u16, ..Feature::default() },
                face: if is_on_first != 0 { Face::OnA } else { Face::OnB },
                ..Point::default()
            };
            if needed(&point) {
                points.push(point);
            }
        }
    }

    #[inline(always)]
    pub fn has_points(&self, lane: usize) -> bool {
        (self.is_wanted[0] | self.is_wanted[1]) >> lane & 1 != 0
    }

    #[inline(always)]
    pub fn collide<S: Simd>(&mut self, simd: S) {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let [x, y, size, _] = columns(simd, &self.offsets);
        let (offset, a, b) = (Wide { x, y }, self.side(simd, 0), self.side(simd, 1));
        let drift = a.path - b.path;
        let stopping = larger(larger(a.speed_squared, b.speed_squared).sqrt() - drift.dot(drift).sqrt(), zero);
        let reach = a.turn.abs() * a.radius + b.turn.abs() * b.radius + stopping;
        let margin = size * MARGIN as f32 + smaller(reach, smaller(a.radius, b.radius));

        // The four axes, each turned to point toward the first box. The second's come first and win a near tie.
        let (cos, sin) = (a.axis.dot(b.axis).abs(), a.axis.cross(b.axis).abs());
        let axes = [
            Axis::new(b.axis, b.half, a.half.x * cos + a.half.y * sin, offset, drift),
            Axis::new(b.axis.perp(), b.half.swapped(), a.half.x * sin + a.half.y * cos, offset, drift),
            Axis::new(a.axis, a.half, b.half.x * cos + b.half.y * sin, offset, drift),
            Axis::new(a.axis.perp(), a.half.swapped(), b.half.x * sin + b.half.y * cos, offset, drift),
        ];
        let (slop, mut arrival, mut is_near) = (size * SLOP as f32, zero, zero.simd_eq(zero));
        for axis in &axes {
            is_near &= axis.gap.simd_le(margin + larger(axis.closing, zero));
            let closes = axis.gap.simd_gt(slop) & axis.closing.simd_gt(axis.gap);
            arrival = larger(arrival, closes.select(axis.gap / axis.closing, zero));
        }
        let (mut best, mut widest, mut way) = (axes[0], f32x8::splat(simd, f32::NEG_INFINITY), one);
        for (index, axis) in axes.iter().enumerate() {
            let gap = axis.gap - axis.closing * arrival - if index < 2 { zero } else { size * PRECISION as f32 };
            let is_wider = gap.simd_gt(widest) & (arrival.simd_eq(zero) | axis.gap.simd_gt(slop));
            best = Axis {
                normal: Wide::select(is_wider, axis.normal, best.normal),
                half: Wide::select(is_wider, axis.half, best.half),
                gap: zero,
                closing: is_wider.select(axis.closing, best.closing),
            };
            (widest, way) = (is_wider.select(gap, widest), is_wider.select(if index < 2 { one } else { -one }, way));
        }

        // From here on, places are from the centre of the box that has the face. The other is the incident one.
        let is_on_first = way.simd_lt(zero);
        let (normal, tangent) = (best.normal, best.normal.perp());
        let (outward, centre) = (normal * way, offset * way);
        let (axis, half) = (Wide::select(is_on_first, b.axis, a.axis), Wide::select(is_on_first, b.half, a.half));
        let (width, height) = (axis * half.x, axis.perp() * half.y);
        let faces_sideways = axis.dot(outward).abs().simd_gt(axis.cross(outward).abs());
        let (inward, run) = (Wide::select(faces_sideways, width, height), Wide::select(faces_sideways, height, width));
        let (inward, run) = (inward * one.copysign(-inward.dot(outward)), run * one.copysign(run.dot(tangent)));
        let (middle, slide) = (centre + inward, drift.dot(tangent) * way * arrival);
        let (along, spread, limit) = (middle.dot(tangent) + slide, run.dot(tangent), best.half.y);
        let shared = limit + inward.dot(tangent).abs() + spread - (centre.dot(tangent) + slide).abs();
        is_near &= shared.simd_ge(size * FLUSH as f32) & (along.abs() - spread).simd_le(limit + slop);

        for (end, sign) in [-1.0, 1.0].into_iter().enumerate() {
            let overhang = along * sign + spread - limit;
            let share = overhang.simd_gt(slop).select(larger(one - overhang / spread, -one), one);
            let point = middle + run * (share * sign);
            let gap = point.dot(outward) - best.half.x;
            let arm = Wide::select(is_on_first, point, point - offset);
            // The heap may stop either of them dead.
            let own = -(a.path + arm.perp() * a.turn).dot(normal);
            let other = (b.path + (arm + offset).perp() * b.turn).dot(normal);
            let fastest = larger(own, zero) + larger(other, zero);
            let room = smaller(margin + larger(best.closing, zero), size * MARGIN as f32 + fastest);
            self.is_wanted[end] = (is_near & gap.simd_lt(room)).to_bitmask() as u8;
            self.gaps[end] = gap.to_array();
            for (lane, row) in transpose([normal.x, normal.y, arm.x, arm.y]).into_iter().enumerate() {
                let (low, high) = row.split();
                (self.places[end][lane], self.places[end][lane + 4]) = (low.to_array().into(), high.to_array().into());
            }
        }
        self.is_on_first = is_on_first.to_bitmask() as u8;
    }

    #[inline(always)]
    fn side<S: Simd>(&self, simd: S, side: usize) -> Side<S> {
        let ([cos, sin, x, y], [vx, vy, turn, speed_squared]) =
            (columns(simd, &self.frames[side]), columns(simd, &self.motions[side]));
        let half = Wide { x, y };
        let (axis, path) = (Wide { x: cos, y: sin }, Wide { x: vx, y: vy });
        Side { axis, half, radius: half.dot(half).sqrt(), path, turn, speed_squared }
    }
}

struct Side<S: Simd> {
    axis: Wide<f32x8<S>>,
    half: Wide<f32x8<S>>,
    radius: f32x8<S>,
    path: Wide<f32x8<S>>,
    turn: f32x8<S>,
    speed_squared: f32x8<S>,
}

/// A face of either box, as a separating axis.
#[derive(Clone, Copy)]
struct Axis<S: Simd> {
    normal: Wide<f32x8<S>>,
    /// Half of its box's size along the normal, and across it.
    half: Wide<f32x8<S>>,
    gap: f32x8<S>,
    /// By how much the drift narrows the gap.
    closing: f32x8<S>,
}

impl<S: Simd> Axis<S> {
    /// `other_half` is half of the other box's extent along `direction`.
    #[inline(always)]
    fn new(
        direction: Wide<f32x8<S>>,
        half: Wide<f32x8<S>>,
        other_half: f32x8<S>,
        offset: Wide<f32x8<S>>,
        drift: Wide<f32x8<S>>,
    ) -> Self {
        let distance = offset.dot(direction);
        let normal = direction * f32x8::splat(distance.simd, 1.0).copysign(distance);
        Self { normal, half, gap: distance.abs() - half.x - other_half, closing: -drift.dot(normal) }
    }
}

#[inline(always)]
fn columns<S: Simd>(simd: S, records: &[Vec4; LANES]) -> [f32x8<S>; 4] {
    let mut rows = [f32x8::splat(simd, 0.0); 4];
    for (lane, row) in rows.iter_mut().enumerate() {
        let low = f32x4::load_array_ref(simd, records[lane].as_ref());
        *row = low.combine(f32x4::load_array_ref(simd, records[lane + 4].as_ref()));
    }
    transpose(rows)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Bounds, Generator, unit};
    use crate::physics::body::{Body, Dirty};
    use crate::physics::collide::{Query, manifold};
    use crate::physics::shape::{Contour, Shape};
    use fearless_simd::{Level, dispatch};
    use std::sync::Arc;

    #[test]
    fn it_finds_the_points_that_convex_polygons_have() {
        let (mut generator, mut counts) = (Generator::new(1), [0; 3]);
        for number in 0..4000 {
            let halves = [0; 2].map(|_| DVec2::new(generator.between(2.0, 9.0), generator.between(2.0, 9.0)));
            let (angle, way) = (generator.between(0.0, 7.0), unit(generator.between(0.0, 7.0)));
            let tilt = generator.between(-1.0, 1.0) * [0.001, 0.02, 3.0][number % 3];
            let bodies = [(DVec2::ZERO, angle, 0), (way * generator.between(5.0, 16.0), angle + tilt, 1)].map(
                |(pos, angle, side)| {
                    let corners = Bounds { min: -halves[side], max: halves[side] }.corners();
                    Body {
                        pos,
                        angle,
                        mass: 1.0,
                        shape: Shape::Polygon(Arc::new(Contour::polygon(corners.into(), true))),
                        ..Body::default()
                    }
                },
            );
            let sims = bodies.each_ref().map(|body| {
                let mut sim = BodySim { dirty: Dirty::EDITED, ..BodySim::default() };
                sim.predict(body, None);
                sim
            });
            let (mut batch, mut points, mut wanted) = (BoxBatch::default(), Vec::new(), Vec::new());
            batch.fill(number % LANES, sims.each_ref(), halves);
            dispatch!(Level::new(), simd => batch.collide(simd));
            batch.push_points(number % LANES, &mut points, |_| true);
            let margin = MARGIN * f64::from(sims[0].size_with(&sims[1]));
            manifold(bodies[0].placed(), bodies[1].placed(), Query::within(margin), &mut wanted);
            assert_eq!(points.len(), wanted.len(), "pair {number}");
            for wanted in &wanted {
                let is_alike = |point: &Point| {
                    point.arm.as_dvec2().distance(wanted.point) < 1e-3
                        && point.normal.as_dvec2().distance(wanted.normal) < 1e-4
                        && (f64::from(point.gap) - wanted.gap).abs() < 1e-3
                        && point.face == wanted.face
                };
                assert!(points.iter().any(is_alike), "pair {number}: {wanted:?} is not among {points:?}");
            }
            counts[points.len()] += 1;
        }
        assert!(counts.iter().all(|count| *count > 200), "{counts:?}");
    }
}
