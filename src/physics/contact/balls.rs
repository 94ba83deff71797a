//! Pairs of balls, which are most of the pairs of a large scene.

use super::cache::Past;
use super::{BallContact, Contacts};
use crate::geometry::unit;
use crate::physics::body::BodySim;
use crate::physics::collide::{ContactPoint, offset_ahead};
use crate::physics::tuning::{ALIKE, BOUNCE_TICKS, MARGIN, STRIDE};
use glam::DVec2;

/// How two balls stand to each other.
#[derive(Clone, Copy, Default)]
pub(super) struct Meeting {
    normal: DVec2,
    pub gap: f64,
    approach: f64,
}

impl Meeting {
    /// For two on one spot the normal is zero.
    #[inline(always)]
    pub fn now(a: &BodySim, b: &BodySim) -> Self {
        let offset = a.sweep.centre - b.sweep.centre;
        let distance = offset.length();
        let normal = offset * (1.0 / (distance + 1e-300));
        Self { normal, gap: distance - (a.radius + b.radius), approach: (b.sweep.path - a.sweep.path).dot(normal) }
    }

    /// Whether they may touch in this tick. Other contacts may stop either of them dead.
    #[inline(always)]
    pub fn may_close(&self, a: &BodySim, b: &BodySim) -> bool {
        let room = self.gap - MARGIN * f64::from(a.size_with(b));
        (room < 0.0)
            | (room < self.approach)
            | (room < -a.sweep.path.dot(self.normal))
            | (room < b.sweep.path.dot(self.normal))
    }

    /// Whether the centre of one is inside the other.
    #[inline(always)]
    pub fn is_deep(&self, a: &BodySim, b: &BodySim) -> bool {
        self.gap < -f64::from(a.size_with(b))
    }

    /// The plane between them where they meet or pass, so that a near miss stays a miss.
    #[inline(always)]
    pub fn ahead(self, a: &BodySim, b: &BodySim) -> Self {
        if self.gap.min(self.approach) <= MARGIN * f64::from(a.size_with(b)) {
            if self.normal.length_squared() > 0.5 {
                return self;
            }
            let normal = normal_on_one_spot(a, b);
            return Self { normal, approach: (b.sweep.path - a.sweep.path).dot(normal), ..self };
        }
        let (offset, drift) = (a.sweep.centre - b.sweep.centre, a.sweep.path - b.sweep.path);
        let radius = a.radius + b.radius;
        let normal = offset_ahead(offset, radius, drift).normalize_or(self.normal);
        Self { normal, gap: offset.dot(normal) - radius, approach: -drift.dot(normal) }
    }

    pub fn to_point(self, a: &BodySim) -> ContactPoint {
        ContactPoint::plain(a.sweep.centre - self.normal * a.radius, self.normal, self.gap)
    }

    /// The compact contact, warm started. `None` if the pair has slack to carry on.
    #[inline(always)]
    pub fn to_contact(self, a: u32, b: u32, past: Past, old: &Contacts) -> Option<BallContact> {
        let normal = self.normal.as_vec2();
        let new = BallContact { a, b, normal, gap: self.gap as f32, ..BallContact::default() };
        match past {
            Past::Nothing => Some(new),
            Past::Ball(index) => {
                let old = &old.balls[index as usize];
                // The old forces are no use if one ball has gone far round the other.
                let share = if old.normal.dot(normal) > ALIKE { 1.0 } else { 0.0 };
                Some(BallContact { push: old.push * share, rub: old.rub * share, state: old.state, ..new })
            }
            Past::Manifold(_) | Past::Touch(_) => None,
        }
    }
}

/// It turns by the golden angle from ball to ball, so that a heap on one spot spreads in a disc.
#[cold]
fn normal_on_one_spot(a: &BodySim, b: &BodySim) -> DVec2 {
    unit(f64::from(a.serial) * 2.399_963 + f64::from(b.serial) * 0.754_877)
}

/// Whether two balls in flight are near enough to need a closer look. Without weight only an overlap does.
#[inline(always)]
pub(super) fn may_press(a: &BodySim, b: &BodySim) -> bool {
    let size = a.size_with(b);
    let weight = a.pull.abs().element_sum().max(b.pull.abs().element_sum());
    let slowest_bounce = if a.bounce + b.bounce == 0.0 { STRIDE as f32 * size } else { 0.0 }.max(BOUNCE_TICKS * weight);
    let gap = if slowest_bounce > 0.0 { MARGIN as f32 * size + slowest_bounce } else { 0.0 };
    a.sweep.centre.distance_squared(b.sweep.centre) <= (a.radius + b.radius + f64::from(gap)).powi(2)
}
