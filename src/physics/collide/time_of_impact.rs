//! When two moving shapes first strike.

use crate::geometry::{Bounds, Edge};
use crate::physics::body::sim::Sweep;
use crate::physics::collide::outline::{SEAM, touches};
use crate::physics::shape::{ContactPoint, Placed, Shape};
use glam::DVec2;

/// How deep, in pixels, the solver may let a body sink before the sweep stops it.
pub const GUARD_DEPTH: f64 = 0.5;
/// A long cast looks at this many pixels at a time, so that it doesn't gather edges from a huge box.
const STRETCH: f64 = 96.0;
/// After this many looks a march gives up and reports a strike where it stands, which is safe.
const MOST_LOOKS: usize = 5000;
/// How near, in pixels, a march comes to the moment of touching.
pub const PRECISION: f64 = 0.01;
/// The most looks that it takes to close in on that moment.
const MOST_REFINEMENTS: usize = 12;

#[derive(Clone, Copy)]
pub struct SweptShape<'a> {
    pub shape: &'a Shape,
    pub sweep: &'a Sweep,
}

impl<'a> SweptShape<'a> {
    pub fn at(&self, time: f64) -> Placed<'a> {
        self.sweep.at(self.shape, time)
    }
}

/// The first time from `start` to `end` at which the two strike, and where.
///
/// An approach no faster than `calm` is the solver's to handle, and counts only once it has sunk to the guard depth.
#[inline]
pub fn time_of_impact(
    a: SweptShape,
    b: SweptShape,
    [start, end]: [f64; 2],
    calm: f64,
    scratch: &mut Vec<ContactPoint>,
) -> Option<(f64, ContactPoint)> {
    match (a.shape, b.shape) {
        (Shape::Circle(_), _) if b.sweep.swing(b.shape) == 0.0 => ball_strike(a, b, [start, end], calm),
        (Shape::Polygon(_), Shape::Circle(_)) => {
            time_of_impact(b, a, [start, end], calm, scratch).map(|(time, touch)| (time, touch.flipped()))
        }
        // A crushed polygon's corners may lose track of which side they came from, but a circle in its middle can't.
        (Shape::Polygon(hull), Shape::Wall(_) | Shape::Land(_)) if hull.core > 0.0 => {
            let strike = march(a, b, [start, end], calm, scratch);
            let (core, end) = (Shape::Circle(hull.core), strike.map_or(end, |(time, _)| time));
            time_of_impact(SweptShape { shape: &core, ..a }, b, [start, end], 0.0, scratch).or(strike)
        }
        _ => march(a, b, [start, end], calm, scratch),
    }
}

/// The same for a ball and something that doesn't turn.
#[inline(always)]
pub fn ball_strike(a: SweptShape, b: SweptShape, [start, end]: [f64; 2], calm: f64) -> Option<(f64, ContactPoint)> {
    let (radius, velocity, target) = (a.shape.reach(), a.sweep.path - b.sweep.path, b.at(start));
    let ball = Cast { from: a.sweep.centre_at(start), velocity, span: end - start, radius, calm };
    let mut hit = if velocity.length_squared() > calm * calm { ball.against(target) } else { None };
    if calm > 0.0 {
        let span = hit.map_or(ball.span, |(time, _)| time);
        let sunk = Cast { radius: radius - GUARD_DEPTH.min(radius / 2.0), calm: 0.0, span, ..ball };
        hit = sunk.against(target).or(hit);
    }
    let (time, normal) = hit?;
    Some((start + time, ContactPoint { point: a.sweep.centre_at(start + time) - normal * radius, normal, gap: 0.0 }))
}

/// A ball, or with no radius a ray, on a straight line.
#[derive(Clone, Copy)]
pub struct Cast {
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
    #[inline(always)]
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
        if self.velocity.length_squared() * self.span * self.span < STRETCH * STRETCH {
            return self.against_stretch(shape, [0.0, self.span]);
        }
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
            hit = self.against_stretch(shape, [start, end]).or(hit);
        }
        hit
    }

    /// Looks at the edges near the path between two times, and ends the flight at a hit.
    fn against_stretch(&mut self, shape: &Shape, times: [f64; 2]) -> Option<(f64, DVec2)> {
        let area = Bounds::around(times.map(|time| self.from + self.velocity * time)).grown(self.radius + SEAM);
        let mut hit = None;
        shape.visit_edges(&area, |edge| {
            for (time, normal) in [self.against_face(edge), self.against_corner(edge)].into_iter().flatten() {
                if time <= self.span {
                    (hit, self.span) = (Some((time, normal)), time);
                }
            }
        });
        hit
    }

    /// When the centre enters the band in front of the edge: from above or, if it has sunk a little, from the side.
    #[inline]
    fn against_face(&self, edge: &Edge) -> Option<(f64, DVec2)> {
        let (offset, normal) = (self.from - edge.from, edge.normal());
        let (height, closing) = (offset.dot(normal), -self.velocity.dot(normal));
        // A ball right on a wall's line leaves by the upper face, as its contact has it.
        let is_behind = height < 0.0 || (height == 0.0 && self.radius > 0.0 && (normal.y, -normal.x) >= (0.0, 0.0));
        if closing <= self.calm || is_behind || height - self.radius > closing * self.span {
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

/// The part of the span in which two centres are within `reach` of each other.
#[inline]
pub fn within_reach(a: &Sweep, b: &Sweep, reach: f64, [start, end]: [f64; 2]) -> Option<[f64; 2]> {
    let (offset, velocity) = (a.centre - b.centre, a.path - b.path);
    let speed_squared = velocity.length_squared().max(1e-18);
    let nearest = -offset.dot(velocity) / speed_squared;
    let room = (reach + PRECISION).powi(2) - (offset + velocity * nearest).length_squared();
    let half = (room / speed_squared).sqrt();
    let span = [start.max(nearest - half), end.min(nearest + half)];
    (room > 0.0 && span[0] <= span[1]).then_some(span)
}

/// Looks again and again, in steps too short for either shape to get through the other unseen.
fn march(
    a: SweptShape,
    b: SweptShape,
    span: [f64; 2],
    calm: f64,
    scratch: &mut Vec<ContactPoint>,
) -> Option<(f64, ContactPoint)> {
    let (reach, skin) = (a.shape.reach(), a.shape.skin());
    let [start, end] = match b.shape {
        Shape::Land(_) | Shape::Side(_) => span,
        _ => within_reach(a.sweep, b.sweep, reach + b.shape.reach(), span)?,
    };
    let speed = (a.sweep.path - b.sweep.path).length();
    // Only the part of a long turning wall that the body can get to matters.
    let arm = a.sweep.centre_at(start).distance(b.sweep.centre_at(start)) + speed * (end - start) + reach;
    let fastest = speed + a.sweep.swing(a.shape) + b.sweep.swing(b.shape).min(b.sweep.turn.abs() * arm);
    // Between two bodies the solver makes good whatever so slow a pair can do in a tick.
    if fastest < 1e-9 || (fastest <= calm.min(skin) && matches!(b.shape, Shape::Polygon(_))) {
        return None;
    }
    let mut march = March { a, b, calm, guard: GUARD_DEPTH.min(skin), sunk: 0.0, scratch };
    let (mut time, mut previous) = (start, start);
    for _ in 0..MOST_LOOKS {
        let (left, there) = (fastest * (end - time), b.at(time));
        let mut clearance = 0.0;
        if left > skin || !matches!(b.shape, Shape::Polygon(_)) {
            let range = left.min(4.0 * STRETCH) + PRECISION;
            clearance = there.nearest(a.sweep.centre_at(time), reach + range).map_or(range, |at| at.gap - reach);
        }
        if clearance > left {
            return None;
        } else if clearance <= 0.0 {
            let strike = if time == start { march.begin(time) } else { march.close_in(previous, time) };
            if strike.is_some() {
                return strike;
            }
        }
        if time >= end {
            return None;
        }
        (previous, time) = (time, (time + (clearance.max(0.0) + skin) / fastest).min(end));
    }
    let normal = (b.sweep.path - a.sweep.path).try_normalize()?;
    Some((previous, ContactPoint { point: a.sweep.centre_at(previous), normal, gap: 0.0 }))
}

struct March<'a> {
    a: SweptShape<'a>,
    b: SweptShape<'a>,
    calm: f64,
    guard: f64,
    /// How deep the two were in each other without a strike. Only sinking further counts.
    sunk: f64,
    scratch: &'a mut Vec<ContactPoint>,
}

impl March<'_> {
    /// Each touch at `time`, with its speed of approach.
    fn look(&mut self, time: f64) -> impl Iterator<Item = (ContactPoint, f64)> {
        self.scratch.clear();
        touches(self.a.at(time), self.b.at(time), PRECISION, DVec2::ZERO, self.scratch);
        let (a, b) = (self.a.sweep, self.b.sweep);
        let closing = move |point| b.velocity_at(point, time) - a.velocity_at(point, time);
        self.scratch.iter().map(move |touch| (*touch, closing(touch.point).dot(touch.normal)))
    }

    /// What is already as deep as it may be, and going deeper, strikes at once.
    fn begin(&mut self, time: f64) -> Option<(f64, ContactPoint)> {
        let (calm, guard, mut sunk, mut strike) = (self.calm, self.guard, 0.0f64, None);
        for (touch, approach) in self.look(time) {
            sunk = sunk.max(-touch.gap);
            if approach > 1e-6 && -touch.gap >= if approach > calm { 0.0 } else { guard } {
                strike = strike.or(Some((time, touch)));
            }
        }
        self.sunk = sunk;
        strike
    }

    /// If something is too deep at `late`, finds when it got so after `early`, by Newton's method or else by halving.
    fn close_in(&mut self, mut early: f64, mut late: f64) -> Option<(f64, ContactPoint)> {
        let (calm, guard, sunk) = (self.calm, self.guard, self.sunk);
        let (mut time, mut too_deep) = (late, None);
        for _ in 0..MOST_REFINEMENTS {
            let excess = |(touch, approach): (ContactPoint, f64)| {
                (-touch.gap - if approach > calm { sunk } else { sunk.max(guard) }, touch, approach)
            };
            let worst = self.look(time).map(excess).max_by(|x, y| x.0.total_cmp(&y.0));
            match worst {
                Some((excess, touch, approach)) if excess > PRECISION => {
                    (late, too_deep) = (time, Some((touch, approach)));
                    time -= excess / approach;
                }
                _ if too_deep.is_none() => return None,
                Some((excess, touch, approach)) if excess > -PRECISION && approach > 1e-6 && time > early => {
                    return Some((time, touch));
                }
                _ => early = time,
            }
            if !(early < time && time < late) {
                time = (early + late) / 2.0;
            }
        }
        // The depth jumped, as it does where a corner comes in sideways.
        let (touch, approach) = too_deep?;
        self.sunk = -touch.gap;
        (approach > 1e-6).then_some((late, touch))
    }
}
