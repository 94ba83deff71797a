//! Carries impulses, touches and slack from one tick's contacts to the next's.

use crate::physics::contact::{BallContact, Contact, LINEAR_SLOP, Marks};
use crate::physics::{NONE, World, make_room};
use std::ops::Range;

/// Slack turns into force by this many pixels a tick, too slowly to see, so that what can't be parted gets to rest.
const SLACK_LOSS: f32 = 0.003;
/// Set in `Link::other` if the pair touched.
const TOUCHED: u32 = 1 << 31;

/// Stands beside the bond or first contact of a pair, in a chain of the pairs that have one owner.
#[derive(Clone, Copy)]
struct Link {
    other: u32,
    next: u32,
}

/// The bonds and then the contacts of the tick before, numbered as one list.
/// The contacts that the solver had for one pair follow each other, and those that impacts left come after all of them.
#[derive(Default)]
pub struct ContactCache {
    bonds: Vec<BallContact>,
    contacts: Vec<Contact>,
    pub any_deep: bool,
    /// Whether any of the new contacts has slack.
    pub any_slack: bool,
    /// The bond and the contact after the last that were looked up.
    next_bond: usize,
    next_contact: usize,
    /// For each body, the start of its chain.
    first: Vec<u32>,
    links: Vec<Link>,
}

impl ContactCache {
    pub fn make_room(&mut self, contacts: usize) {
        make_room(&mut self.links, contacts);
    }

    pub fn take_from(&mut self, world: &mut World) {
        std::mem::swap(&mut self.contacts, &mut world.contacts);
        world.contacts.clear();
        self.bonds = std::mem::take(&mut world.bonds);
        self.first.clear();
        self.first.resize(if self.contacts.is_empty() && self.bonds.is_empty() { 0 } else { world.bodies.len() }, NONE);
        self.links.clear();
        let first = &mut self.first[..];
        self.links.extend(self.bonds.iter().enumerate().map(|(index, bond)| Link {
            other: bond.b | TOUCHED,
            next: std::mem::replace(&mut first[bond.a as usize], index as u32),
        }));
        let (mut all_marks, mut pair, mut start) = (Marks::empty(), (NONE, NONE), 0);
        for index in 0..self.contacts.len() {
            let (Contact { a, b, marks, .. }, own, mut next) = (self.contacts[index], self.links.len(), NONE);
            if std::mem::replace(&mut pair, (a, b)) != (a, b) {
                start = if marks.contains(Marks::SPENT) { self.look_up(a, b).unwrap_or(own) } else { own };
                if start == own {
                    next = std::mem::replace(&mut self.first[a as usize], own as u32);
                }
            }
            self.links.push(Link { other: b, next });
            self.links[start].other |= if marks.contains(Marks::TOUCHING) { TOUCHED } else { 0 };
            // All that an impact has to tell is now in the link.
            if marks.contains(Marks::SPENT) {
                self.contacts[index].a = NONE;
            }
            all_marks |= marks;
        }
        (self.any_deep, self.any_slack) = (all_marks.contains(Marks::DEEP), false);
        (self.next_bond, self.next_contact) = (0, 0);
    }

    /// Leaves the room of the old bonds to the new. After this only `touched` may be asked.
    pub fn give_room_to(&mut self, world: &mut World) {
        world.bonds = std::mem::take(&mut self.bonds);
        world.bonds.clear();
    }

    #[inline]
    fn look_up(&self, a: u32, b: u32) -> Option<usize> {
        let mut index = *self.first.get(a as usize)? as usize;
        while self.links.get(index)?.other & !TOUCHED != b {
            index = self.links[index].next as usize;
        }
        Some(index)
    }

    #[inline]
    pub fn touched(&self, a: u32, b: u32) -> bool {
        self.look_up(a, b).is_some_and(|start| self.links[start].other & TOUCHED != 0)
    }

    /// Pairs come in much the same order on each tick, so those after the last are tried first.
    #[inline(always)]
    pub fn past(&mut self, a: u32, b: u32) -> Past {
        let is_bond = self.bonds.get(self.next_bond).is_some_and(|old| (old.a == a) & (old.b == b));
        let is_own = |index: usize| self.contacts.get(index).is_some_and(|old| (old.a == a) & (old.b == b));
        let link = match () {
            _ if is_bond => Some(self.next_bond),
            _ if is_own(self.next_contact) => Some(self.bonds.len() + self.next_contact),
            _ => self.look_up(a, b),
        };
        let Some(link) = link else { return Past::NOTHING };
        let Some(start) = link.checked_sub(self.bonds.len()) else {
            self.next_bond = link + 1;
            return Past { bond: link as u32, touched: true, ..Past::NOTHING };
        };
        self.next_contact = start + (start..).take_while(|index| is_own(*index)).count();
        let touched = self.links[link].other & TOUCHED != 0;
        Past { bond: NONE, start: start as u32, end: self.next_contact as u32, touched }
    }

    #[inline]
    pub fn contacts(&self, past: Past) -> &[Contact] {
        &self.contacts[past.range()]
    }

    pub fn pushed(&self, past: Past) -> bool {
        self.bonds.get(past.bond as usize).is_some_and(|old| old.push > 0.0)
            || self.contacts(past).iter().any(|old| old.push > 0.0)
    }

    /// As `warm`, for two balls that were not moved together. Says whether it could, which it can if they had a bond or nothing.
    #[inline(always)]
    pub fn warm_from_bond(&self, contact: &mut Contact, past: Past) -> bool {
        contact.marks.set(Marks::TOUCHED, past.touched);
        if let Some(old) = self.bonds.get(past.bond as usize) {
            (contact.push, contact.rub) = (old.push, old.rub);
        }
        past.start == past.end
    }

    /// Starts `contact` with the impulses of the old one most like it. Up to `moved` pixels of new overlap are slack.
    pub fn warm(&mut self, contact: &mut Contact, past: Past, moved: f32) {
        let mut bond = self.bonds.get(past.bond as usize).map(|old| old.to_contact(contact.normal));
        let olds = if bond.is_some() { bond.as_mut_slice() } else { &mut self.contacts[past.range()] };
        let (mut best, mut least, mut slack) = (usize::MAX, f32::INFINITY, 0.0);
        for (index, old) in olds.iter().enumerate().rev() {
            slack = if old.slack > slack { old.slack } else { slack };
            // Two contacts in the bottom of a dent differ only in their normals.
            let turn = old.normal.dot(contact.normal);
            let shift = old.arm.distance_squared(contact.arm) + 100.0 * (1.0 - turn);
            let is_better = (turn > 0.8) & (shift < least) & !old.marks.contains(Marks::SPENT);
            (best, least) = std::hint::select_unpredictable(is_better, (index, shift), (best, least));
        }
        contact.marks.set(Marks::TOUCHED, past.touched);
        let mut forced = 0.0;
        if let Some(old) = olds.get_mut(best) {
            (contact.push, contact.rub, forced) = (old.push, old.rub, old.gap);
            old.marks.insert(Marks::SPENT);
        }
        if (moved > 0.0) | (slack > 0.0) {
            let moved = if moved > 0.0 && contact.push == 0.0 { f32::INFINITY } else { moved };
            // Overlap that force had made before still counts as force.
            let slack = (slack + moved - SLACK_LOSS).min(forced.min(0.0) - contact.gap);
            if slack > LINEAR_SLOP as f32 {
                (contact.slack, contact.gap, self.any_slack) = (slack, contact.gap + slack, true);
            }
        }
    }
}

/// Where a pair's old bond or contacts are, and whether it touched.
#[derive(Clone, Copy)]
pub struct Past {
    bond: u32,
    start: u32,
    end: u32,
    pub touched: bool,
}

impl Past {
    pub const NOTHING: Self = Self { bond: NONE, start: 0, end: 0, touched: false };

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
