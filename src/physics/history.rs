//! Carries impulses, touches and slack from one tick's contacts to the next's.

use super::contacts::{Contact, HAIR, Marks};
use super::{NONE, World};
use std::ops::Range;

/// Slack turns into force by this many pixels a tick, too slowly to see, so that what can't be parted gets to rest.
const SLACK_LOSS: f32 = 0.003;
/// Set in `Link::other` if the pair touched.
const TOUCHED: u32 = 1 << 31;

/// Stands beside the first contact of a pair, in a chain of the pairs that have one owner.
#[derive(Clone, Copy)]
struct Link {
    other: u32,
    next: u32,
}

/// The contacts of the tick before. Those of one pair follow each other.
#[derive(Default)]
pub(super) struct History {
    contacts: Vec<Contact>,
    pub any_deep: bool,
    /// Whether any of the new contacts has slack.
    pub any_slack: bool,
    /// Where the pair after the last that was looked up starts.
    next: usize,
    /// For each body, the start of its chain.
    first: Vec<u32>,
    links: Vec<Link>,
}

impl History {
    pub fn take_from(&mut self, world: &mut World) {
        std::mem::swap(&mut self.contacts, &mut world.contacts);
        world.contacts.clear();
        self.first.clear();
        self.first.resize(if self.contacts.is_empty() { 0 } else { world.bodies.len() }, NONE);
        self.links.clear();
        let (mut all_marks, mut pair, mut start) = (Marks::empty(), (NONE, NONE), 0);
        for index in 0..self.contacts.len() {
            let Contact { a, b, marks, .. } = self.contacts[index];
            let mut next = NONE;
            if std::mem::replace(&mut pair, (a, b)) != (a, b) {
                start = if marks.contains(Marks::SPENT) { self.look_up(a, b).unwrap_or(index) } else { index };
                if start == index {
                    next = std::mem::replace(&mut self.first[a as usize], index as u32);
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
        (self.any_deep, self.any_slack, self.next) = (all_marks.contains(Marks::DEEP), false, 0);
    }

    /// Moves the new contacts into the room of the old, so that a large pile needs only one large list.
    /// After this only `touched` knows of the tick before.
    pub fn give_room_to(&mut self, world: &mut World) {
        self.contacts.clear();
        self.contacts.append(&mut world.contacts);
        std::mem::swap(&mut self.contacts, &mut world.contacts);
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

    /// What is known of a pair. Pairs come in much the same order on each tick, so the one after the last is tried first.
    #[inline(always)]
    pub fn past(&mut self, a: u32, b: u32) -> Past {
        let is_own = |index: usize| self.contacts.get(index).is_some_and(|old| (old.a == a) & (old.b == b));
        let Some(start) = is_own(self.next).then_some(self.next).or_else(|| self.look_up(a, b)) else {
            return Past::default();
        };
        self.next = start + (start..).take_while(|index| is_own(*index)).count();
        Past { start: start as u32, end: self.next as u32, touched: self.links[start].other & TOUCHED != 0 }
    }

    #[inline]
    pub fn contacts(&self, past: Past) -> &[Contact] {
        &self.contacts[past.range()]
    }

    /// As `warm`, for two balls. Says whether it could, which it can unless there is slack to work out.
    #[inline(always)]
    pub fn warm_balls(&self, contact: &mut Contact, past: Past, moved: f32) -> bool {
        contact.marks.set(Marks::TOUCHED, past.touched);
        let Some(old) = self.contacts(past).first() else { return moved == 0.0 };
        if old.normal.dot(contact.normal) > 0.8 {
            (contact.push, contact.rub) = (old.push, old.rub);
        }
        (moved == 0.0) & (old.slack == 0.0)
    }

    /// Starts `contact` with the impulses of the old one most like it. Up to `moved` pixels of new overlap are slack.
    pub fn warm(&mut self, contact: &mut Contact, past: Past, moved: f32) {
        let olds = &mut self.contacts[past.range()];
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

/// Where a pair's old contacts are, and whether it touched.
#[derive(Clone, Copy, Default)]
pub(super) struct Past {
    start: u32,
    end: u32,
    pub touched: bool,
}

impl Past {
    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}
