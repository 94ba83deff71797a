//! Casts a ray or a ball against a shape that stands still.

use crate::geometry::{Bounds, Edge, Pose};
use crate::physics::shape::{Compound, Placed, Shape};
use crate::physics::tuning::{LAND_ERROR, PRECISION};
use glam::DVec2;

/// A long cast looks at this many pixels at a time, so that it doesn't gather edges from a huge box. No result depends on it.
const STRETCH: f64 = 96.0;

/// A ball, or with no radius a ray, on a straight line.
#[derive(Clone, Copy)]
pub struct Cast {
    pub from: DVec2,
    pub velocity: DVec2,
    /// For how long it flies, in ticks.
    pub span: f64,
    pub radius: f64,
}

impl Cast {
    /// The time of the first hit on something that stands still, and the normal there.
    #[inline(always)]
    pub fn against(&self, target: Placed) -> Option<(f64, DVec2)> {
        let cast = Self { from: self.from - target.pose.pos, ..*self };
        match target.shape {
            Shape::Circle(radius) => cast.against_disc(DVec2::ZERO, self.radius + radius),
            Shape::Side(side) => {
                let (gap, closing) = (cast.from.dot(side.normal()) - self.radius, -self.velocity.dot(side.normal()));
                (closing > self.least_approach() && gap < closing * self.span)
                    .then(|| ((gap / closing).max(0.0), side.normal()))
            }
            Shape::Compound(compound) => self.against_compound(compound, target.pose),
            shape @ (Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_)) => {
                let (from, velocity) = (target.pose.unturn(cast.from), target.pose.unturn(self.velocity));
                let cast = Self { from, velocity, radius: self.radius + shape.padding(), ..cast };
                cast.against_edges(shape).map(|(time, normal)| (time, target.pose.turn(normal)))
            }
        }
    }

    /// What rounding leaves of a motion along a surface is no approach.
    #[inline]
    fn least_approach(&self) -> f64 {
        1e-9 * (self.radius + self.velocity.abs().element_sum())
    }

    #[inline(never)]
    fn against_compound(&self, compound: &Compound, pose: Pose) -> Option<(f64, DVec2)> {
        let (half, mut first) = (self.velocity * self.span / 2.0, None::<(f64, DVec2)>);
        compound.visit_near(pose, self.from + half, half.length() + self.radius, |collider, _| {
            first = self.against(collider).filter(|hit| first.is_none_or(|first| hit.0 < first.0)).or(first);
        });
        first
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
        (-self.velocity.dot(normal) > self.least_approach()).then_some((time, normal))
    }

    fn against_edges(mut self, shape: &Shape) -> Option<(f64, DVec2)> {
        if self.velocity.length_squared() * self.span * self.span < STRETCH * STRETCH {
            return self.against_stretch(shape, [0.0, self.span]);
        }
        let extent = Placed { shape, pose: Pose::new(DVec2::ZERO, 0.0) }.bounds().grown(2.0 * LAND_ERROR);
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
        let overhang = (PRECISION * self.radius).max(shape.seam());
        let area = Bounds::around(times.map(|time| self.from + self.velocity * time)).grown(self.radius + overhang);
        let mut hit = None;
        shape.visit_edges(&area, |edge| {
            for (time, normal) in [self.against_face(edge, overhang), self.against_corner(edge)].into_iter().flatten() {
                if time <= self.span {
                    (hit, self.span) = (Some((time, normal)), time);
                }
            }
        });
        hit
    }

    /// When the centre enters the band in front of the edge: from above or, if it has sunk a little, from the side.
    #[inline]
    fn against_face(&self, edge: &Edge, overhang: f64) -> Option<(f64, DVec2)> {
        let (offset, normal) = (self.from - edge.from, edge.normal());
        let (height, closing) = (offset.dot(normal), -self.velocity.dot(normal));
        // A ball right on a wall's line leaves by the upper face, as its contact has it.
        let is_behind = height < 0.0 || (height == 0.0 && self.radius > 0.0 && (normal.y, -normal.x) >= (0.0, 0.0));
        if closing <= self.least_approach() || is_behind || height - self.radius > closing * self.span {
            return None;
        }
        let (along, sliding) = (offset.dot(edge.dir), self.velocity.dot(edge.dir));
        let (mut enter, mut leave) = (((height - self.radius) / closing).max(0.0), height / closing);
        if sliding != 0.0 {
            let (first, second) = ((-overhang - along) / sliding, (edge.length + overhang - along) / sliding);
            (enter, leave) = (enter.max(first.min(second)), leave.min(first.max(second)));
        } else if along < -overhang || along > edge.length + overhang {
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
