//! What one impact does to two bodies.

use super::mover::Mover;
use super::shape::Touch;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// One party to an impact. Motions are vx, vy and spin.
#[derive(Clone, Copy)]
pub(super) struct Party {
    pub motion: DVec3,
    /// The inverses of mass, mass and inertia. All zero for what doesn't give way.
    pub lightness: DVec3,
    pub centre: DVec2,
    /// Whether its contacts all lie on a line through its centre.
    pub is_round: bool,
}

impl Party {
    pub fn lightness_of(mover: &Mover) -> DVec3 {
        DVec3::new(mover.inv_mass.into(), mover.inv_mass.into(), mover.inv_inertia.into())
    }
}

/// One way in which an impulse can act between the two.
#[derive(Clone, Copy)]
struct Axis {
    weights: [DVec3; 2],
    given: f64,
}

impl Axis {
    #[inline]
    fn new(parties: &[Party; 2], point: DVec2, direction: DVec2, is_normal: bool) -> Self {
        let lever =
            |party: &Party| if party.is_round && is_normal { 0.0 } else { (point - party.centre).perp_dot(direction) };
        Self { weights: [direction.extend(lever(&parties[0])), -direction.extend(lever(&parties[1]))], given: 0.0 }
    }

    #[inline]
    fn speed(&self, parties: &[Party; 2]) -> f64 {
        self.weights[0].dot(parties[0].motion) + self.weights[1].dot(parties[1].motion)
    }

    /// The impulse that would bring the speed to zero.
    #[inline]
    fn stopping(&self, parties: &[Party; 2]) -> f64 {
        let response = |side: usize| (self.weights[side] * parties[side].lightness).dot(self.weights[side]);
        let response = response(0) + response(1);
        if response > 0.0 { -self.speed(parties) / response } else { 0.0 }
    }

    #[inline]
    fn give(&mut self, parties: &mut [Party; 2], impulse: f64) {
        self.given += impulse;
        parties[0].motion += self.weights[0] * parties[0].lightness * impulse;
        parties[1].motion += self.weights[1] * parties[1].lightness * impulse;
    }
}

/// The points at which two bodies meet at one moment.
pub(super) struct Strike {
    axes: SmallVec<[Axis; 4]>,
}

impl Strike {
    #[inline]
    pub fn new(parties: &[Party; 2], touches: &[Touch]) -> Self {
        Self { axes: touches.iter().map(|touch| Axis::new(parties, touch.point, touch.normal, true)).collect() }
    }

    /// The speed of the point that closes fastest.
    #[inline]
    pub fn approach(&self, parties: &[Party; 2]) -> f64 {
        self.axes.iter().fold(f64::NEG_INFINITY, |fastest, axis| fastest.max(-axis.speed(parties)))
    }

    /// Stops every point from closing, then gives `bounce` times those impulses again, and returns their sum. Scaling
    /// the impulses, not the speeds, can't add energy however many points there are.
    #[inline]
    pub fn resolve(&mut self, parties: &mut [Party; 2], bounce: f64) -> f64 {
        self.axes.iter_mut().for_each(|axis| axis.given = 0.0);
        for _ in 0..if self.axes.len() > 1 { 40 } else { 1 } {
            for axis in &mut self.axes {
                axis.give(parties, axis.stopping(parties).max(-axis.given));
            }
        }
        self.axes
            .iter_mut()
            .map(|axis| {
                axis.give(parties, axis.given * bounce);
                axis.given
            })
            .sum()
    }

    /// Slows the sliding at each point, by no more than `grip` times the impulse that it took.
    #[inline]
    pub fn rub(&self, parties: &mut [Party; 2], touches: &[Touch], grip: f64) {
        for (normal, touch) in self.axes.iter().zip(touches).filter(|(normal, _)| grip * normal.given > 0.0) {
            let mut across = Axis::new(parties, touch.point, touch.normal.perp(), false);
            across.give(parties, across.stopping(parties).clamp(-grip * normal.given, grip * normal.given));
        }
    }
}
