//! Carries impulses, touches and slack from one tick's contacts to the next's.

use super::contacts::{Contact, HAIR, Marks};
use super::{NONE, World};

/// Slack turns into force by this many pixels a tick, too slowly to see, so that what can't be parted gets to rest.
const SLACK_LOSS: f32 = 0.003;

/// The contacts of the tick before, chained by their owners.
#[derive(Default)]
pub(super) struct History {
    contacts: Vec<Contact>,
    pub any_deep: bool,
    /// Whether any of the new contacts has slack.
    pub any_slack: bool,
    first: Vec<u32>,
    /// For each contact, its second body and the next in its chain.
    links: Vec<(u32, u32)>,
}

impl History {
    pub fn take_from(&mut self, world: &mut World) {
        std::mem::swap(&mut self.contacts, &mut world.contacts);
        world.contacts.clear();
        self.first.clear();
        self.first.resize(if self.contacts.is_empty() { 0 } else { world.bodies.len() }, NONE);
        self.links.clear();
        (self.any_deep, self.any_slack) = (false, false);
        for (contact, index) in self.contacts.iter().zip(0..) {
            self.any_deep |= contact.marks.contains(Marks::DEEP);
            self.links.push((contact.b, std::mem::replace(&mut self.first[contact.a as usize], index)));
        }
    }

    #[inline]
    fn of_pair(&self, a: u32, b: u32) -> impl Iterator<Item = (usize, &Contact)> {
        let mut link = self.first.get(a as usize).map_or(NONE, |first| *first) as usize;
        std::iter::from_fn(move || {
            loop {
                let (index, (other, next)) = (link, *self.links.get(link)?);
                link = next as usize;
                if other == b {
                    return Some((index, &self.contacts[index]));
                }
            }
        })
    }

    /// The marks that any contact of the pair had.
    #[inline]
    pub fn marks(&self, a: u32, b: u32) -> Marks {
        self.of_pair(a, b).fold(Marks::empty(), |marks, (_, contact)| marks | contact.marks)
    }

    pub fn push(&self, a: u32, b: u32) -> f32 {
        self.of_pair(a, b).map(|(_, contact)| contact.push).sum()
    }

    /// Starts `contact` with the impulses of the old one most like it. Up to `moved` pixels of new overlap are slack.
    /// `ALONE` says that the pair never has several contacts.
    #[inline(always)]
    pub fn warm<const ALONE: bool>(&mut self, contact: &mut Contact, moved: f32) {
        let (mut best, mut least, mut slack, mut touched) = (None, f32::INFINITY, 0.0, false);
        for (index, old) in self.of_pair(contact.a, contact.b) {
            touched |= old.is_touching();
            slack = if old.slack > slack { old.slack } else { slack };
            // Two contacts in the bottom of a dent differ only in their normals.
            let turn = old.normal.dot(contact.normal);
            let shift = if ALONE { 0.0 } else { old.arm.distance_squared(contact.arm) + 100.0 * (1.0 - turn) };
            if (turn > 0.8) & (shift < least) & !old.marks.contains(Marks::INHERITED) {
                (best, least) = (Some(index), shift);
                if ALONE {
                    break;
                }
            }
        }
        contact.marks.set(Marks::TOUCHED, touched);
        let mut forced = 0.0;
        if let Some(old) = best.map(|index| &mut self.contacts[index]) {
            (contact.push, contact.rub, forced) = (old.push, old.rub, old.gap);
            old.marks.set(Marks::INHERITED, !ALONE);
        }
        if (moved != 0.0) | (slack > 0.0) {
            let moved = if moved != 0.0 && contact.push == 0.0 { f32::INFINITY } else { moved };
            // Overlap that force had made before still counts as force.
            let slack = (slack + moved - SLACK_LOSS).min(forced.min(0.0) - contact.gap);
            if slack > HAIR as f32 {
                (contact.slack, contact.gap, self.any_slack) = (slack, contact.gap + slack, true);
            }
        }
    }
}
