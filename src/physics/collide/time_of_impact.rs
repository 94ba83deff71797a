//! When two moving shapes first meet.

use super::cast::Cast;
use super::manifold::{ContactPoint, Query, manifold};
use super::one_way;
use super::seams::Cover;
use super::sweep::{Sweep, SweptShape};
use crate::physics::shape::Shape;
use crate::physics::tuning::{PRECISION, STRIDE};
use glam::DVec2;

/// After this many looks a search gives up and reports an impact where it stands, which is safe.
const MOST_LOOKS: usize = 5000;
/// The most looks that it takes to close in on the moment of an impact.
const MOST_REFINEMENTS: usize = 12;
/// A search asks for the nearest surface within at most this many strides, since a wide question is slow.
const MOST_STRIDES_AHEAD: f64 = 128.0;

/// The first time within `span` at which `a` is `depth` deep in `b` and going deeper, and where.
#[inline]
pub fn time_of_impact(
    a: SweptShape,
    b: SweptShape,
    span: [f64; 2],
    depth: f64,
    cover: Option<Cover>,
    scratch: &mut Vec<ContactPoint>,
) -> Option<(f64, ContactPoint)> {
    if let Some(cover) = cover.filter(|cover| cover.one_way.is_some()) {
        return one_way::first_impact(a, b, span, depth, cover, scratch);
    }
    if matches!(a.shape, Shape::Circle(_)) && b.sweep.rim_speed(b.shape) == 0.0 {
        return ball_impact(a, b, span, depth);
    }
    if matches!(b.shape, Shape::Circle(_)) && a.sweep.rim_speed(a.shape) == 0.0 {
        return ball_impact(b, a, span, depth).map(|(time, point)| (time, point.flipped()));
    }
    let size = a.shape.size().min(b.shape.size());
    let impact = Search { a, b, depth, size, cover, deepest: 0.0, scratch }.run(span);
    core_impact(a, b, [span[0], impact.map_or(span[1], |(time, _)| time)], scratch).or(impact)
}

/// The same for a polygon that is buried in `b`. If its core is buried too, it may leave by any way.
pub fn buried_impact(
    a: SweptShape,
    b: SweptShape,
    span: [f64; 2],
    scratch: &mut Vec<ContactPoint>,
) -> Option<(f64, ContactPoint)> {
    let is_core_clear = b.at(span[0]).nearest(a.sweep.centre_at(span[0]), a.shape.core_radius() / 2.0).is_none();
    if is_core_clear && !b.at(span[0]).contains(a.sweep.centre_at(span[0])) {
        core_impact(a, b, span, scratch)
    } else {
        None
    }
}

/// A crushed polygon's corners may lose track of which side of a chain they came from, but a circle in its middle can't.
#[inline(never)]
fn core_impact(
    a: SweptShape,
    b: SweptShape,
    span: [f64; 2],
    scratch: &mut Vec<ContactPoint>,
) -> Option<(f64, ContactPoint)> {
    if !b.shape.is_chain() || matches!(a.shape, Shape::Circle(_)) || a.shape.core_radius() == 0.0 {
        return None;
    }
    time_of_impact(SweptShape { shape: &Shape::Circle(a.shape.core_radius()), ..a }, b, span, 0.0, None, scratch)
}

/// The same for a ball and something that doesn't turn.
#[inline(always)]
pub fn ball_impact(a: SweptShape, b: SweptShape, [start, end]: [f64; 2], depth: f64) -> Option<(f64, ContactPoint)> {
    let radius = a.shape.bounding_radius();
    let cast = Cast {
        from: a.sweep.centre_at(start),
        velocity: a.sweep.path - b.sweep.path,
        span: end - start,
        radius: (radius - depth).max(0.0),
    };
    let (time, normal) = cast.against(b.at(start))?;
    let mut contact = ContactPoint::plain(a.sweep.centre_at(start + time) - normal * radius, normal, -depth);
    if let Shape::Compound(_) = b.shape {
        contact.feature.colliders[1] = b.at(start + time).collider_at(contact.point);
    }
    Some((start + time, contact))
}

/// The part of the span in which two centres are within `range` of each other.
#[inline]
fn within_range(a: &Sweep, b: &Sweep, range: f64, [start, end]: [f64; 2]) -> Option<[f64; 2]> {
    let (offset, velocity) = (a.centre - b.centre, a.path - b.path);
    let speed_squared = velocity.length_squared().max(1e-30);
    let nearest = -offset.dot(velocity) / speed_squared;
    let room = range * range - (offset + velocity * nearest).length_squared();
    let half = (room / speed_squared).sqrt();
    let span = [start.max(nearest - half), end.min(nearest + half)];
    (room > 0.0 && span[0] <= span[1]).then_some(span)
}

/// Conservative advancement: it looks again and again, in strides too short for either shape to get through the other.
struct Search<'a> {
    a: SweptShape<'a>,
    b: SweptShape<'a>,
    depth: f64,
    size: f64,
    cover: Option<Cover<'a>>,
    /// How deep the two have been in each other without an impact. Only sinking further counts.
    deepest: f64,
    scratch: &'a mut Vec<ContactPoint>,
}

impl Search<'_> {
    fn run(&mut self, span: [f64; 2]) -> Option<(f64, ContactPoint)> {
        let (a, b) = (self.a, self.b);
        let (radius, stride, precision) = (a.shape.bounding_radius(), STRIDE * self.size, PRECISION * self.size);
        let [start, end] = match b.shape.bounding_radius() {
            0.0 => span,
            other => within_range(a.sweep, b.sweep, radius + other + precision, span)?,
        };
        let speed = a.relative_speed(&b, [start, end]);
        if speed < self.least_approach() {
            return None;
        }
        let (mut time, mut previous) = (start, start);
        for _ in 0..MOST_LOOKS {
            let distance_left = speed * (end - time);
            let mut clearance = 0.0;
            if distance_left > stride || b.shape.is_surface() {
                let range = distance_left.min(MOST_STRIDES_AHEAD * stride) + precision;
                let nearest = b.at(time).nearest(a.sweep.centre_at(time), radius + range);
                clearance = nearest.map_or(range, |nearest| nearest.distance - radius);
            }
            if clearance > distance_left {
                return None;
            } else if clearance <= 0.0 {
                let impact = if time == start { self.impact_at_once(time) } else { self.close_in(previous, time) };
                if impact.is_some() {
                    return impact;
                }
            }
            if time >= end {
                return None;
            }
            previous = time;
            time = (time + (clearance.max(0.0) + stride) / speed).min(end);
        }
        let normal = (b.sweep.path - a.sweep.path).try_normalize()?;
        Some((previous, ContactPoint::plain(a.sweep.centre_at(previous), normal, 0.0)))
    }

    /// A slower approach is rounding.
    fn least_approach(&self) -> f64 {
        1e-7 * self.size
    }

    /// Each contact point at `time`, with its speed of approach.
    fn look(&mut self, time: f64) -> impl Iterator<Item = (ContactPoint, f64)> {
        self.scratch.clear();
        let query = Query { margin: PRECISION * self.size, drift: DVec2::ZERO, cover: self.cover };
        manifold(self.a.at(time), self.b.at(time), query, self.scratch);
        let (a, b) = (self.a.sweep, self.b.sweep);
        let closing = move |point| b.velocity_at(point, time) - a.velocity_at(point, time);
        self.scratch.iter().map(move |point| (*point, closing(point.point).dot(point.normal)))
    }

    /// The impact of a point that is already as deep as it may be, and going deeper.
    fn impact_at_once(&mut self, time: f64) -> Option<(f64, ContactPoint)> {
        let (depth, least_approach) = (self.depth, self.least_approach());
        let (mut deepest, mut impact) = (0.0f64, None);
        for (point, approach) in self.look(time) {
            deepest = deepest.max(-point.gap);
            if approach > least_approach && -point.gap >= depth {
                impact = impact.or(Some((time, point)));
            }
        }
        self.deepest = deepest;
        impact
    }

    /// If a point is too deep at `late`, finds when it got so after `early`, by Newton's method or else by bisection.
    fn close_in(&mut self, mut early: f64, mut late: f64) -> Option<(f64, ContactPoint)> {
        let (allowed, precision) = (self.depth.max(self.deepest), PRECISION * self.size);
        let least_approach = self.least_approach();
        let (mut time, mut too_deep) = (late, None);
        for _ in 0..MOST_REFINEMENTS {
            let deepest = self.look(time).min_by(|x, y| x.0.gap.total_cmp(&y.0.gap));
            let excess = deepest.map_or(f64::NEG_INFINITY, |(point, _)| -point.gap - allowed);
            match deepest {
                Some((point, approach)) if excess > precision => {
                    late = time;
                    too_deep = Some((point, approach));
                    time -= excess / approach;
                }
                _ if too_deep.is_none() => return None,
                Some((point, approach)) if excess > -precision && approach > least_approach && time > early => {
                    return Some((time, point));
                }
                _ => early = time,
            }
            if !(early < time && time < late) {
                time = (early + late) / 2.0;
            }
        }
        // The depth jumped, as it does where a corner comes in sideways.
        let (point, approach) = too_deep?;
        self.deepest = -point.gap;
        (approach > least_approach).then_some((late, point))
    }
}
