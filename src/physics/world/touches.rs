//! What a body touched in the last step, and how hard.

use super::World;
use crate::physics::body::Dirty;
use crate::physics::contact::{Contact, Contacts, PairState};
use crate::physics::tuning::GROUND_FACING;
use glam::DVec2;

/// Finds a body's pairs. It is made when it is first asked for, and lasts until the next step.
#[derive(Clone, Default)]
pub(super) struct TouchIndex {
    /// By slot, where its entries start.
    starts: Vec<u32>,
    /// Twice the number of a pair, plus 1 if that is among the sleepers'.
    entries: Vec<u32>,
}

impl TouchIndex {
    fn new(lists: [&Contacts; 2], slots: usize) -> Self {
        let visit = |visit: &mut dyn FnMut(usize, u32)| {
            for (contacts, list) in lists.into_iter().zip(0..) {
                for ((a, b, _), number) in
                    contacts.all_pairs().zip(0..).filter(|((.., state), _)| *state >= PairState::Touching)
                {
                    [a, b].into_iter().for_each(|slot| visit(slot as usize, 2 * number + list));
                }
            }
        };
        let mut starts = vec![0; slots + 2];
        visit(&mut |slot, _| starts[slot + 2] += 1);
        (2..slots + 2).for_each(|index| starts[index] += starts[index - 1]);
        let mut entries = vec![0; starts[slots + 1] as usize];
        visit(&mut |slot, entry| {
            entries[starts[slot + 1] as usize] = entry;
            starts[slot + 1] += 1;
        });
        Self { starts, entries }
    }
}

impl World {
    fn all_contacts(&self) -> [&Contacts; 2] {
        [&self.contacts, &self.roster.dormant]
    }

    /// The points at which something solid touches a body. Each has that body first.
    pub fn contacts_of(&self, slot: u32) -> Vec<Contact> {
        let index = self.touch_index.get_or_init(|| TouchIndex::new(self.all_contacts(), self.bodies.len()));
        let ends =
            index.starts.get(slot as usize..slot as usize + 2).filter(|_| (slot as usize) + 2 < index.starts.len());
        let entries = ends.map_or(&[][..], |ends| &index.entries[ends[0] as usize..ends[1] as usize]);
        let is_same = |slot: &u32| self.body(*slot).active && !self.sims[*slot as usize].dirty.contains(Dirty::FRESH);
        let (mut solved, mut met) = (Vec::new(), Vec::new());
        for (contacts, number) in
            entries.iter().map(|entry| (self.all_contacts()[*entry as usize % 2], *entry as usize / 2))
        {
            let points = contacts.points_of(number, &self.bodies, &self.sims).filter(|it| it.pair.iter().all(is_same));
            let list = if contacts.is_touch(number) { &mut met } else { &mut solved };
            list.extend(points.map(|contact| if contact.pair[0] == slot { contact } else { contact.flipped() }));
        }
        // A pair that a solver had may have met again on the rest of its way.
        let serial = |contact: &Contact| self.body(contact.pair[1]).serial;
        solved.sort_by_key(serial);
        met.retain(|touch| solved.binary_search_by_key(&serial(touch), serial).is_err());
        solved.append(&mut met);
        solved.sort_by_key(serial);
        solved
    }

    /// What a body stands on: of the things that it touches, that whose surface is most nearly level.
    pub fn ground(&self, slot: u32) -> Option<u32> {
        let up = -self.sims[slot as usize].pull.as_dvec2().normalize_or(DVec2::Y);
        let contacts = self.contacts_of(slot).into_iter().filter(|contact| contact.normal.dot(up) > GROUND_FACING);
        contacts.min_by(|a, b| b.normal.dot(up).total_cmp(&a.normal.dot(up))).map(|contact| contact.pair[1])
    }

    /// The pairs that touch or sense each other. One may come more than once.
    pub fn touching_pairs(&self) -> impl Iterator<Item = [u32; 2]> {
        self.all_contacts().into_iter().flat_map(Contacts::pairs).map(|(a, b, _)| [a, b])
    }

    /// The point and normal of each contact that touches, for the debug view.
    pub fn contact_points(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let points =
            self.all_contacts().into_iter().flat_map(|contacts| contacts.touching_points(&self.bodies, &self.sims));
        points.map(|contact| (contact.point, contact.normal))
    }
}
