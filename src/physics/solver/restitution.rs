//! Bounces the contacts that came into the solver fast, once it has stopped them.

use crate::physics::World;
use crate::physics::contact::Contact;
use crate::physics::joint::linkage::Linkage;
use crate::physics::solver::contact_simd::State;
use glam::Vec4;
use smallvec::SmallVec;

/// A single impulse, never warm-started. It gives back no more than its share of what stopped the bodies.
pub struct Rebound {
    /// How the speed of parting depends on the two states.
    rows: [(usize, Vec4); 2],
    /// What a unit impulse does to each state that it reaches.
    effects: SmallVec<[(usize, Vec4); 2]>,
    is_linked: bool,
    mass: f32,
    bounce: f32,
    speed: f32,
    most: f32,
    given: f32,
}

fn speed_of(rows: &[(usize, Vec4); 2], states: &[State]) -> f32 {
    rows.iter().map(|(state, row)| (states[*state].motion * *row).to_array().iter().sum::<f32>()).sum()
}

impl Rebound {
    /// Of a contact that the solver stopped with the impulse `total`.
    pub fn new(
        world: &World,
        contact: &Contact,
        rows: [(usize, Vec4); 2],
        states: &[State],
        bounce: f32,
        total: f32,
    ) -> Self {
        let (mut effects, mut response, mut is_linked) = (SmallVec::new(), 0.0, false);
        for ((state, row), (slot, other)) in rows.into_iter().zip([(contact.a, contact.b), (contact.b, contact.a)]) {
            let (first, impulse) = (effects.len(), row.truncate().as_dvec3());
            match world.linkage(slot, other, 0.0, impulse * f64::from(total)) {
                Some(Linkage(members)) => {
                    let state_of = |slot: u32| world.sims[slot as usize].state as usize;
                    let own = members.iter().filter(|(slot, _)| state_of(*slot) < states.len());
                    effects
                        .extend(own.map(|(slot, effect)| (state_of(*slot), (effect * impulse).as_vec3().extend(0.0))));
                    is_linked = true;
                }
                None => {
                    let State { motion, shift } = states[state];
                    effects.push((state, row * Vec4::new(motion.w, motion.w, shift.w, 0.0)));
                }
            }
            response +=
                effects.get(first).map_or(0.0, |(_, effect): &(usize, Vec4)| (effect * row).to_array().iter().sum());
        }
        let mass = if response > 1e-16 { 1.0 / response } else { 0.0 };
        Self {
            rows,
            effects,
            is_linked,
            mass,
            bounce,
            speed: bounce * contact.approach,
            most: bounce * total,
            given: 0.0,
        }
    }

    /// The states that it reaches through joints, its own two among them.
    pub fn linked_states(&self) -> impl Iterator<Item = usize> {
        self.effects.iter().filter(|_| self.is_linked).map(|(state, _)| *state)
    }

    /// A light body that joints hold is slow to stop a heavy one, so part of the stopping may be left to do.
    /// The motions must agree with the joints.
    pub fn take_on_stopping(&mut self, states: &[State]) {
        if self.is_linked {
            self.most += (1.0 + self.bounce) * self.mass * (-speed_of(&self.rows, states)).max(0.0);
        }
    }

    /// Brings it nearer to its speed. Rebounds that share a body take several turns.
    pub fn apply(&mut self, states: &mut [State]) {
        let given = (self.given + self.mass * (self.speed - speed_of(&self.rows, states))).max(0.0).min(self.most);
        for (state, effect) in &self.effects {
            states[*state].motion += effect * (given - self.given);
        }
        self.given = given;
    }
}
