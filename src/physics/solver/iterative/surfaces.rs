//! Belts and resistance to rolling. Few contacts have either, so the batches have no lanes for them.

use super::bodies::Bodies;
use super::states::{Numbering, State};
use crate::physics::solver::Setting;
use crate::physics::solver::results::Share;

/// Holds two spins together, with a torque that follows the pair's load in the last tick.
struct Brake {
    states: [usize; 2],
    /// Impulses of a substep.
    most: f32,
    given: f32,
}

#[derive(Default)]
pub(super) struct Surfaces {
    /// The index of each point on a belt among all points, rising, and the state that stands in for the belt there.
    belts: Vec<(usize, u32)>,
    brakes: Vec<Brake>,
}

impl Surfaces {
    pub fn gather(
        &mut self,
        setting: Setting,
        numbering: Numbering,
        (share, odd): (&Share, &[usize]),
        bodies: &mut Bodies,
        step: f32,
    ) {
        self.belts.clear();
        self.brakes.clear();
        for manifold in odd.iter().map(|index| &share.manifolds[*index]) {
            let points = &share.points[share.range_of(manifold)];
            let belt = setting.space.belt(setting.sims, manifold.b) as f32;
            for (point, index) in points.iter().zip(manifold.range()).filter(|_| belt != 0.0) {
                self.belts.push((index, bodies.states.len() as u32));
                bodies.add_belt(&setting.sims[manifold.b as usize], point.normal.perp() * belt, step);
            }
            let lever = setting.space.rolling_lever(setting.sims, manifold.a, manifold.b) as f32;
            let most = lever * step * points.iter().map(|point| point.push).sum::<f32>();
            if most > 0.0 {
                let states = [manifold.a, manifold.b].map(|slot| numbering.of(slot) as usize);
                self.brakes.push(Brake { states, most, given: 0.0 });
            }
        }
    }

    /// The state of the belt at a point, if that is on one.
    pub fn belt_at(&self, point: usize) -> Option<u32> {
        self.belts.binary_search_by_key(&point, |(index, _)| *index).ok().map(|found| self.belts[found].1)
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
