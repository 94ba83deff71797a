//! The contacts of the last step, as a script or the debug view reads them.

use super::{Contacts, PairState, Point};
use crate::physics::body::{Body, BodySim};
use crate::physics::shape::Shape;
use crate::physics::tuning::MARGIN;
use glam::DVec2;

/// One point at which two things touch.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub pair: [u32; 2],
    pub point: DVec2,
    /// It points toward the first, and the force is that on the first.
    pub normal: DVec2,
    pub force: DVec2,
}

impl Contact {
    pub fn flipped(self) -> Self {
        Self { pair: [self.pair[1], self.pair[0]], normal: -self.normal, force: -self.force, ..self }
    }
}

impl Contacts {
    /// The points that touch, of the pair with this number in `all_pairs`.
    pub fn points_of(&self, number: usize, bodies: &[Body], sims: &[BodySim]) -> impl Iterator<Item = Contact> {
        let (pair, kept, single) = if let Some(ball) = self.balls.get(number) {
            let ends = [ball.a, ball.b].map(|slot| &bodies[slot as usize]);
            let gap =
                ends[0].pos.distance(ends[1].pos) - ends[0].shape.bounding_radius() - ends[1].shape.bounding_radius();
            ([ball.a, ball.b], &[][..], Some(Point { gap: gap as f32, ..ball.to_point(0.0) }))
        } else if let Some(manifold) = self.manifolds.get(number - self.balls.len()) {
            ([manifold.a, manifold.b], &self.points[manifold.range()], None)
        } else {
            let touch = &self.touches[number - self.balls.len() - self.manifolds.len()];
            let point = Point { normal: touch.normal, arm: touch.arm, push: touch.push, ..Point::default() };
            ([touch.a, touch.b], &[][..], Some(point))
        };
        let (body, margin) =
            (&bodies[pair[0] as usize], MARGIN as f32 * sims[pair[0] as usize].size_with(&sims[pair[1] as usize]));
        kept.iter().copied().chain(single).filter(move |point| point.gap < margin).map(move |point| {
            let normal = point.normal.as_dvec2();
            let arm = if let Shape::Circle(radius) = body.shape { normal * -radius } else { point.arm.as_dvec2() };
            let force = normal * f64::from(point.push) + normal.perp() * f64::from(point.rub);
            Contact { pair, point: body.pose().pos + arm, normal, force }
        })
    }

    /// Those of all the pairs that are not apart.
    pub fn touching_points(&self, bodies: &[Body], sims: &[BodySim]) -> impl Iterator<Item = Contact> {
        let touching = self.all_pairs().enumerate().filter(|(_, (.., state))| *state != PairState::Apart);
        touching.flat_map(|(number, _)| self.points_of(number, bodies, sims))
    }

    /// Whether the pair with this number met outside the solvers.
    pub fn is_touch(&self, number: usize) -> bool {
        number >= self.balls.len() + self.manifolds.len()
    }
}
