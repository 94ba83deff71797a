//! What one impact does to two bodies.

use crate::geometry::unit;
use crate::physics::body::sim::BodySim;
use crate::physics::shape::ContactPoint;
use glam::{DMat3, DVec2, DVec3};
use smallvec::SmallVec;

const MOST_SWEEPS: usize = 40;

/// One party to an impact. Motions are vx, vy and spin.
#[derive(Clone, Copy)]
pub struct Party {
    pub motion: DVec3,
    /// The change in its motion that an impulse makes. All zero for what doesn't give way.
    pub lightness: DMat3,
    /// The sum of the impulses that it has taken, as x, y and torque.
    pub taken: DVec3,
    pub centre: DVec2,
    /// Whether its contacts all lie on a line through its centre.
    pub is_round: bool,
}

impl Party {
    pub fn lightness_of(mover: &BodySim) -> DMat3 {
        DMat3::from_diagonal(DVec3::new(mover.inv_mass.into(), mover.inv_mass.into(), mover.inv_inertia.into()))
    }

    /// The motion with which a body at `point` ends, after `ticks`, just where this party would have carried it.
    pub fn carrying(&self, point: DVec2, ticks: f64) -> DVec3 {
        let (arm, turn) = (point - self.centre, self.motion.z * ticks);
        if turn == 0.0 { self.motion } else { self.motion + ((unit(turn).rotate(arm) - arm) / ticks).extend(0.0) }
    }
}

#[inline(always)]
pub fn motions(parties: &[Party; 2]) -> [DVec3; 2] {
    [parties[0].motion, parties[1].motion]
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
    fn speed(&self, motions: [DVec3; 2]) -> f64 {
        self.weights[0].dot(motions[0]) + self.weights[1].dot(motions[1])
    }

    /// The impulse that would bring the speed to `wanted`.
    #[inline]
    fn reaching(&self, wanted: f64, parties: &[Party; 2]) -> f64 {
        let response = |side: usize| (parties[side].lightness * self.weights[side]).dot(self.weights[side]);
        let response = response(0) + response(1);
        // What rounding leaves of a way that joints forbid is no way to give.
        if response > 1e-16 { (wanted - self.speed(motions(parties))) / response } else { 0.0 }
    }

    #[inline]
    fn give(&mut self, parties: &mut [Party; 2], impulse: f64) {
        self.given += impulse;
        for (party, weights) in parties.iter_mut().zip(self.weights) {
            party.motion += party.lightness * weights * impulse;
            party.taken += weights * impulse;
        }
    }
}

/// The points at which two bodies meet at one moment.
pub struct Strike {
    axes: SmallVec<[Axis; 4]>,
}

impl Strike {
    #[inline(always)]
    pub fn new(parties: &[Party; 2], touches: &[ContactPoint]) -> Self {
        let mut strike = Self { axes: SmallVec::new() };
        touches.iter().for_each(|touch| strike.axes.push(Axis::new(parties, touch.point, touch.normal, true)));
        strike
    }

    /// The speed of the point that closes fastest.
    #[inline]
    pub fn approach(&self, parties: &[Party; 2]) -> f64 {
        self.axes.iter().fold(f64::NEG_INFINITY, |fastest, axis| fastest.max(-axis.speed(motions(parties))))
    }

    /// Makes every point part at `speed` or faster.
    #[inline]
    pub fn part(&mut self, parties: &mut [Party; 2], speed: f64) {
        self.axes.iter_mut().for_each(|axis| axis.given = 0.0);
        for _ in 0..if self.axes.len() > 1 { MOST_SWEEPS } else { 1 } {
            let (mut change, mut sum) = (0.0, 0.0);
            for axis in &mut self.axes {
                let impulse = axis.reaching(speed, parties).max(-axis.given);
                axis.give(parties, impulse);
                (change, sum) = (change + impulse.abs(), sum + axis.given);
            }
            if change <= 1e-9 * sum {
                break;
            }
        }
    }

    /// Stops every point from closing, then gives `bounce` times those impulses again, and returns their sum. Scaling
    /// the impulses, not the speeds, can't add energy however many points there are.
    #[inline]
    pub fn resolve(&mut self, parties: &mut [Party; 2], bounce: f64) -> f64 {
        let before = motions(parties);
        self.part(parties, 0.0);
        // Measured along the impulses themselves, the stop is exact even where the sweeps have not quite found it.
        let speed = |motions| self.axes.iter().map(|axis| axis.given * axis.speed(motions)).sum::<f64>();
        let (old, new) = (speed(before), speed(motions(parties)));
        let more = if new > old { (1.0 + bounce) * old / (old - new) - 1.0 } else { 0.0 };
        self.axes.iter_mut().for_each(|axis| axis.give(parties, axis.given * more));
        self.axes.iter().map(|axis| axis.given).sum()
    }

    /// Slows the sliding at each point, by no more than `grip` times the impulse that it took.
    #[inline]
    pub fn rub(&self, parties: &mut [Party; 2], touches: &[ContactPoint], grip: f64) {
        for (normal, touch) in self.axes.iter().zip(touches).filter(|(normal, _)| grip * normal.given > 0.0) {
            let mut across = Axis::new(parties, touch.point, touch.normal.perp(), false);
            across.give(parties, across.reaching(0.0, parties).clamp(-grip * normal.given, grip * normal.given));
        }
    }
}
