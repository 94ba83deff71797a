//! Moves apart what was placed or painted so that it overlaps. Only paths change, so nothing gains speed.

use crate::physics::World;
use crate::physics::body::sim::Flags;
use crate::physics::contact::Contact;
use glam::Vec2;

/// In pixels a tick. A deeper overlap shrinks by `SHARE` of its depth, so that it doesn't take for ever.
const SPEED: f32 = 1.5;
const SHARE: f32 = 0.1;
const PASSES: usize = 6;

impl World {
    pub fn part_overlaps(&mut self) {
        for contact in self.contacts.iter().filter(|contact| contact.slack > 0.0) {
            for slot in [contact.a, contact.b] {
                let mover = &mut self.sims[slot as usize];
                mover.flags.set(Flags::PARTED, mover.is_free());
            }
        }
        self.awake.iter().for_each(|slot| self.sims[*slot as usize].parted = Vec2::ZERO);
        // A free neighbour that this crowds gives way on the next tick, but a surface must not be entered at all.
        let matters = |contact: &&Contact| {
            contact.slack > 0.0
                || (self.sims[contact.a as usize].is(Flags::PARTED) && !self.sims[contact.b as usize].is_free())
        };
        let mut rows: Vec<_> = self.contacts.iter().filter(matters).map(|contact| (contact, 0.0)).collect();
        for _ in 0..PASSES {
            for (contact, given) in &mut rows {
                let Ok([a, b]) = self.sims.get_disjoint_mut([contact.a as usize, contact.b as usize]) else {
                    continue;
                };
                let wanted = contact.slack.min(SPEED.max(SHARE * contact.slack)) - contact.gap.max(0.0);
                let lacking = wanted - (a.parted - b.parted).dot(contact.normal);
                let change = (lacking / (a.inv_mass + b.inv_mass)).max(-*given);
                *given += change;
                a.parted += contact.normal * (change * a.inv_mass);
                b.parted -= contact.normal * (change * b.inv_mass);
            }
        }
        for &slot in &self.awake {
            let mover = &mut self.sims[slot as usize];
            if mover.is(Flags::PARTED) {
                mover.sweep.path += mover.parted.as_dvec2();
            }
        }
    }
}
