//! When two moving shapes first strike.

use super::manifold::{SEAM, touches};
use super::mover::Course;
use super::shape::{Placed, Shape, Touch};
use crate::geometry::{Bounds, Edge};
use glam::DVec2;

/// How deep, in pixels, the solver may let a body sink before the sweep stops it.
pub(super) const GUARD_DEPTH: f64 = 0.5;
/// A long cast looks at this many pixels at a time, so that it doesn't gather edges from a huge box.
const STRETCH: f64 = 96.0;
/// After this many looks a march gives up and reports a strike where it stands, which is safe.
const MOST_LOOKS: usize = 5000;

#[derive(Clone, Copy)]
pub(super) struct Flight<'a> {
    pub shape: &'a Shape,
    pub course: &'a Course,
}

impl<'a> Flight<'a> {
    pub fn at(&self, time: f64) -> Placed<'a> {
        self.course.at(self.shape, time)
    }
}

/// The first time from `start` on at which the two strike, and where.
///
/// An approach no faster than `calm` is the solver's to handle, and counts only once it has sunk to the guard depth.
#[inline]
pub(super) fn first_strike(
    a: Flight,
    b: Flight,
    start: f64,
    calm: f64,
    scratch: &mut Vec<Touch>,
) -> Option<(f64, Touch)> {
    match (a.shape, b.shape) {
        (Shape::Circle(radius), _) if b.course.swing(b.shape) == 0.0 => {
            let ball = Cast {
                from: a.course.centre_at(start),
                velocity: a.course.path - b.course.path,
                span: 1.0 - start,
                radius: *radius,
                calm,
            };
            let mut hit = ball.against(b.at(start));
            if calm > 0.0 {
                let span = hit.map_or(ball.span, |(time, _)| time);
                let sunk = Cast { radius: radius - GUARD_DEPTH.min(radius / 2.0), calm: 0.0, span, ..ball };
                hit = sunk.against(b.at(start)).or(hit);
            }
            let (time, normal) = hit?;
            Some((start + time, Touch { point: a.course.centre_at(start + time) - normal * radius, normal, gap: 0.0 }))
        }
        (Shape::Polygon(_), Shape::Circle(_)) => {
            first_strike(b, a, start, calm, scratch).map(|(time, touch)| (time, touch.flipped()))
        }
        _ => march(a, b, start, calm, scratch),
    }
}

/// A ball, or with no radius a ray, on a straight line.
#[derive(Clone, Copy)]
pub(super) struct Cast {
    pub from: DVec2,
    pub velocity: DVec2,
    /// For how long it flies.
    pub span: f64,
    pub radius: f64,
    /// It ignores what it approaches no faster than this.
    pub calm: f64,
}

impl Cast {
    /// The time of the first hit on something that stands still, and the normal there.
    #[inline]
    pub fn against(&self, target: Placed) -> Option<(f64, DVec2)> {
        // What rounding leaves of a motion along a surface is no approach.
        let calm = self.calm.max(1e-9 * (1.0 + self.velocity.abs().element_sum()));
        let cast = Self { from: self.from - target.pose.pos, calm, ..*self };
        match target.shape {
            Shape::Circle(radius) => cast.against_disc(DVec2::ZERO, self.radius + radius),
            Shape::Side(side) => {
                let (gap, closing) = (cast.from.dot(side.normal()) - self.radius, -self.velocity.dot(side.normal()));
                (closing > calm && gap < closing * self.span).then(|| ((gap / closing).max(0.0), side.normal()))
            }
            shape => {
                let (from, velocity) = (target.pose.unturn(cast.from), target.pose.unturn(self.velocity));
                let cast = Self { from, velocity, radius: self.radius + shape.padding(), ..cast };
                cast.against_edges(shape).map(|(time, normal)| (time, target.pose.turn(normal)))
            }
        }
    }

    #[inline]
    fn against_disc(&self, centre: DVec2, radius: f64) -> Option<(f64, DVec2)> {
        let offset = self.from - centre;
        let (toward, clearance) = (-offset.dot(self.velocity), offset.length_squared() - radius * radius);
        let discriminant = toward * toward - self.velocity.length_squared() * clearance;
        if toward <= 0.0 || discriminant <= 0.0 {
            return None;
        }
        // The smaller root, in the form that doesn't cancel.
        let time = (clearance / (toward + discriminant.sqrt())).max(0.0);
        if time > self.span {
            return None;
        }
        let normal = (offset + self.velocity * time).try_normalize()?;
        (-self.velocity.dot(normal) > self.calm).then_some((time, normal))
    }

    fn against_edges(mut self, shape: &Shape) -> Option<(f64, DVec2)> {
        let extent = match shape {
            Shape::Land(land) => land.bounds().grown(1.0),
            _ => Bounds::of_circle(DVec2::ZERO, shape.reach()),
        };
        let (enter, leave) = extent.grown(self.radius).clip(self.from, self.velocity * self.span)?;
        let (enter, length) = (enter * self.span, (leave - enter) * self.span);
        let stretches = ((self.velocity.length() * length / STRETCH.max(self.radius)) as usize).min(1000) + 1;
        let mut hit = None;
        for stretch in 0..stretches {
            let [start, end] = [stretch, stretch + 1].map(|k| enter + length * k as f64 / stretches as f64);
            if start > self.span {
                break;
            }
            let area =
                Bounds::around([start, end].map(|time| self.from + self.velocity * time)).grown(self.radius + SEAM);
            shape.visit_edges(&area, |edge| {
                for (time, normal) in [self.against_face(edge), self.against_corner(edge)].into_iter().flatten() {
                    if time <= self.span {
                        (hit, self.span) = (Some((time, normal)), time);
                    }
                }
            });
        }
        hit
    }

    /// When the centre enters the band in front of the edge: from above or, if it has sunk a little, from the side.
    #[inline]
    fn against_face(&self, edge: &Edge) -> Option<(f64, DVec2)> {
        let (offset, normal) = (self.from - edge.from, edge.normal());
        let (height, closing) = (offset.dot(normal), -self.velocity.dot(normal));
        if closing <= self.calm || height < 0.0 || height - self.radius > closing * self.span {
            return None;
        }
        let (along, sliding) = (offset.dot(edge.dir), self.velocity.dot(edge.dir));
        let (mut enter, mut leave) = (((height - self.radius) / closing).max(0.0), height / closing);
        if sliding != 0.0 {
            let (first, second) = ((-SEAM - along) / sliding, (edge.length + SEAM - along) / sliding);
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        } else if along < -SEAM || along > edge.length + SEAM {
            return None;
        }
        (enter <= leave).then_some((enter, normal))
    }

    #[inline]
    fn against_corner(&self, edge: &Edge) -> Option<(f64, DVec2)> {
        let (time, normal) = edge.starts_convex().then(|| self.against_disc(edge.from, self.radius))??;
        (normal.dot(edge.dir) <= 0.0 && normal.dot(edge.before) >= 0.0).then_some((time, normal))
    }
}

/// Looks again and again, in steps too short for either shape to get through the other unseen.
fn march(a: Flight, b: Flight, start: f64, calm: f64, scratch: &mut Vec<Touch>) -> Option<(f64, Touch)> {
    let (reach, skin) = (a.shape.reach(), a.shape.skin());
    let speed = (a.course.path - b.course.path).length();
    // Only the part of a long turning wall that the body can get to matters.
    let arm = a.course.centre_at(start).distance(b.course.centre_at(start)) + speed + reach;
    let fastest = speed + a.course.swing(a.shape) + b.course.swing(b.shape).min(b.course.turn.abs() * arm);
    let guard = GUARD_DEPTH.min(skin);
    let (mut time, mut previous, mut sunk_at_start) = (start, start, 0.0f64);
    for _ in 0..MOST_LOOKS {
        let (here, there) = (a.at(time), b.at(time));
        let clearance = there.nearest(here.pose.pos, reach + (fastest * (1.0 - time)).min(4.0 * STRETCH) + 1e-3);
        let clearance = clearance.map_or((fastest * (1.0 - time)).min(4.0 * STRETCH) + 1e-3, |touch| touch.gap - reach);
        scratch.clear();
        if clearance <= 0.0 {
            touches(here, there, 0.0, DVec2::ZERO, scratch);
        }
        if time == start {
            sunk_at_start = scratch.iter().fold(0.0, |sunk, touch| sunk.max(-touch.gap));
        }
        let strikes = scratch.iter().filter_map(|touch| {
            let approach =
                (b.course.velocity_at(touch.point, time) - a.course.velocity_at(touch.point, time)).dot(touch.normal);
            let (allowed, depth) = (if approach > calm { 0.0 } else { guard }, -touch.gap);
            // Only sinking further counts, so that a strike just handled isn't found again.
            let strikes = approach > 1e-6 && depth > allowed.max(sunk_at_start.min(guard) + 0.01);
            strikes.then(|| ((time - (depth - allowed) / approach).max(previous), *touch))
        });
        if let Some((struck, touch)) = strikes.min_by(|a, b| a.0.total_cmp(&b.0)) {
            let point = touch.point - a.course.velocity_at(touch.point, time) * (time - struck);
            return Some((struck, Touch { point, gap: 0.0, ..touch }));
        }
        if time >= 1.0 || fastest < 1e-9 || clearance > fastest * (1.0 - time) {
            return None;
        }
        (previous, time) = (time, (time + (clearance.max(0.0) + skin) / fastest).min(1.0));
    }
    let normal = (b.course.path - a.course.path).try_normalize()?;
    Some((previous, Touch { point: a.course.centre_at(previous), normal, gap: 0.0 }))
}
