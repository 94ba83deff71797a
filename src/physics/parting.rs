//! Moves apart what was placed or painted so that it overlaps. Only paths change, so nothing gains speed.

use super::World;
use super::contacts::Contact;
use super::mover::Flags;
use glam::{DVec2, Vec2};

/// In pixels a tick. A deeper overlap shrinks by `SHARE` of its depth, so that it doesn't take for ever.
const SPEED: f64 = 1.5;
const SHARE: f64 = 0.1;
const PASSES: usize = 6;

impl World {
    /// `shifts` is room for a vector a body, all zero before and after.
    pub(super) fn part_overlaps(&mut self, shifts: &mut Vec<DVec2>) {
        for contact in self.contacts.iter().filter(|contact| contact.slack > 0.0) {
            for slot in [contact.a, contact.b] {
                let mover = &mut self.movers[slot as usize];
                mover.flags.set(Flags::PARTED, mover.is_free());
            }
        }
        self.awake.iter().for_each(|slot| self.movers[*slot as usize].parted = Vec2::ZERO);
        shifts.resize(self.bodies.len(), DVec2::ZERO);
        // A free neighbour that this crowds gives way on the next tick, but a surface must not be entered at all.
        let matters = |contact: &&Contact| {
            contact.slack > 0.0
                || (self.movers[contact.a as usize].is(Flags::PARTED) && !self.movers[contact.b as usize].is_free())
        };
        let mut rows: Vec<_> = self.contacts.iter().filter(matters).map(|contact| (contact, 0.0)).collect();
        for _ in 0..PASSES {
            for (contact, given) in &mut rows {
                let (a, b, normal) = (contact.a as usize, contact.b as usize, contact.normal.as_dvec2());
                let (a_mass, b_mass) = (f64::from(self.movers[a].inv_mass), f64::from(self.movers[b].inv_mass));
                let slack = f64::from(contact.slack);
                let wanted = slack.min(SPEED.max(SHARE * slack)) - f64::from(contact.gap.max(0.0));
                let change = ((wanted - (shifts[a] - shifts[b]).dot(normal)) / (a_mass + b_mass)).max(-*given);
                *given += change;
                shifts[a] += normal * change * a_mass;
                shifts[b] -= normal * change * b_mass;
            }
        }
        for slot in rows.iter().flat_map(|(contact, _)| [contact.a as usize, contact.b as usize]) {
            let (mover, shift) = (&mut self.movers[slot], std::mem::take(&mut shifts[slot]));
            mover.course.path += shift;
            mover.parted += shift.as_vec2();
        }
    }
}
