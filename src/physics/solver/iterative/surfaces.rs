//! Belts and resistance to rolling. Few contacts have either, so the batches have no lanes for them.

use super::bodies::Bodies;
use super::states::{Numbering, State};
use crate::physics::body::BodySim;
use crate::physics::island::Schedule;
use crate::physics::solver::Setting;
use crate::physics::solver::results::Share;
use glam::Vec2;

/// Holds two spins together, with a torque that follows the pair's load in the last tick.
struct Brake {
    states: [usize; 2],
    /// Impulses of a substep.
    most: f32,
    given: f32,
}

/// A point on a belt.
struct Belt {
    /// Its index among all points.
    point: usize,
    /// The state that stands in for the belt there.
    state: u32,
    slot: u32,
    velocity: Vec2,
}

#[derive(Default)]
pub(super) struct Surfaces {
    /// In order of point.
    belts: Vec<Belt>,
    brakes: Vec<Brake>,
}

impl Surfaces {
    pub fn gather(&mut self, setting: Setting, schedule: Schedule, numbering: Numbering, share: &Share, step: f32) {
        self.belts.clear();
        self.brakes.clear();
        let manifolds = if schedule.has_odd { &*share.manifolds } else { &[] };
        for manifold in manifolds.iter().filter(|manifold| manifold.is_odd && !schedule.skips(manifold)) {
            let points = &share.points[share.range_of(manifold)];
            let belt = setting.space.belt(setting.sims, manifold.b) as f32;
            for (point, index) in points.iter().zip(manifold.range()).filter(|_| belt != 0.0) {
                let state = (numbering.count() + self.belts.len()) as u32;
                self.belts.push(Belt { point: index, state, slot: manifold.b, velocity: point.normal.perp() * belt });
            }
            let lever = setting.space.rolling_lever(setting.sims, manifold.a, manifold.b) as f32;
            let most = lever * step * points.iter().map(|point| point.push).sum::<f32>();
            if most > 0.0 {
                let states = [manifold.a, manifold.b].map(|slot| numbering.of(slot) as usize);
                self.brakes.push(Brake { states, most, given: 0.0 });
            }
        }
    }

    /// The slot of each stand-in's belt.
    pub fn stand_ins(&self) -> impl ExactSizeIterator<Item = u32> {
        self.belts.iter().map(|belt| belt.slot)
    }

    /// The `bodies` must have all the others.
    pub fn add_stand_ins(&self, sims: &[BodySim], bodies: &mut Bodies, step: f32) {
        self.belts.iter().for_each(|belt| bodies.add_belt(&sims[belt.slot as usize], belt.velocity, step));
    }

    /// The state of the belt at a point, if that is on one.
    pub fn belt_at(&self, point: usize) -> Option<u32> {
        self.belts.binary_search_by_key(&point, |belt| belt.point).ok().map(|found| self.belts[found].state)
    }

    pub fn brake(&mut self, states: &mut [State]) {
        for Brake { states: [a, b], most, given } in &mut self.brakes {
            let inv_inertias = [states[*a].shift.w, states[*b].shift.w];
            if inv_inertias != [0.0; 2] {
                let lacking = (states[*b].motion.z - states[*a].motion.z) / (inv_inertias[0] + inv_inertias[1]);
                let change = (*given + lacking).max(-*most).min(*most) - *given;
                *given += change;
                states[*a].motion.z += inv_inertias[0] * change;
                states[*b].motion.z -= inv_inertias[1] * change;
            }
        }
    }
}
