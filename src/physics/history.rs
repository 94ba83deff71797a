//! Carries impulses, touches and slack from one tick's contacts to the next's.

use super::contacts::{Contact, HAIR, Marks};
use super::{NONE, World};
use std::ops::Range;

/// Slack turns into force by this many pixels a tick, too slowly to see, so that what can't be parted gets to rest.
const SLACK_LOSS: f32 = 0.003;

/// The contacts of the tick before, chained by their owners.
#[derive(Default)]
pub(super) struct History {
    contacts: Vec<Contact>,
    pub any_deep: bool,
    /// Whether any of the new contacts has slack.
    pub any_slack: bool,
    /// No contact before this one was left by an impact.
    first_impact: u32,
    /// The one after the last that was looked up.
    next: usize,
    /// The pair that `run_of` last found, and its contacts.
    run: ((u32, u32), Range<usize>),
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
        let (first, mut marks, mut first_impact) = (&mut self.first[..], Marks::empty(), NONE);
        self.links.extend(self.contacts.iter().enumerate().map(|(index, contact)| {
            marks |= contact.marks;
            if contact.marks.contains(Marks::INHERITED) {
                first_impact = first_impact.min(index as u32);
            }
            (contact.b, std::mem::replace(&mut first[contact.a as usize], index as u32))
        }));
        (self.any_deep, self.any_slack, self.next) = (marks.contains(Marks::DEEP), false, 0);
        (self.first_impact, self.run) = (first_impact, ((NONE, NONE), 0..0));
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

    /// The index of the newest contact of two balls, or `NONE`.
    #[inline(always)]
    pub fn newest(&mut self, a: u32, b: u32) -> u32 {
        // Pairs come in much the same order on each tick. Only an impact gives two balls a second contact.
        let is_next = self.contacts.get(self.next).is_some_and(|old| (old.a == a) & (old.b == b))
            && self.first[a as usize] < self.first_impact;
        let Some(index) = is_next.then_some(self.next).or_else(|| Some(self.of_pair(a, b).next()?.0)) else {
            return NONE;
        };
        self.next = index + 1;
        index as u32
    }

    /// Where the pair's contacts are, if they follow each other, as those of the solver do.
    #[inline(always)]
    fn run_of(&mut self, a: u32, b: u32) -> Option<Range<usize>> {
        if self.run.0 != (a, b) {
            self.first.get(a as usize).filter(|first| **first < self.first_impact)?;
            let is_own = |index: usize| self.contacts.get(index).is_some_and(|old| (old.a == a) & (old.b == b));
            let one = if is_own(self.next) { self.next } else { self.of_pair(a, b).next()?.0 };
            let start = (0..one).rev().take_while(|index| is_own(*index)).last().unwrap_or(one);
            self.next = one + (one..).take_while(|index| is_own(*index)).count();
            self.run = ((a, b), start..self.next);
        }
        Some(self.run.1.clone())
    }

    /// As `warm`, for two balls. Nearly always their `newest` contact is the one, and has no slack.
    #[inline(always)]
    pub fn warm_balls(&mut self, contact: &mut Contact, newest: u32, moved: f32) {
        let is_plain = |old: &Contact| {
            (moved == 0.0)
                & (old.slack == 0.0)
                & (old.normal.dot(contact.normal) > 0.8)
                & !old.marks.contains(Marks::INHERITED)
        };
        match self.contacts.get(newest as usize) {
            Some(old) if is_plain(old) => {
                contact.marks.set(Marks::TOUCHED, old.is_touching());
                (contact.push, contact.rub) = (old.push, old.rub);
            }
            None if moved == 0.0 => {}
            _ => self.warm(contact, moved),
        }
    }

    /// Starts `contact` with the impulses of the old one most like it. Up to `moved` pixels of new overlap are slack.
    pub fn warm(&mut self, contact: &mut Contact, moved: f32) {
        let (mut best, mut least, mut slack, mut touched) = (usize::MAX, f32::INFINITY, 0.0, false);
        let run = self.run_of(contact.a, contact.b);
        let mut weigh = |(index, old): (usize, &Contact)| {
            touched |= old.is_touching();
            slack = if old.slack > slack { old.slack } else { slack };
            // Two contacts in the bottom of a dent differ only in their normals.
            let turn = old.normal.dot(contact.normal);
            let shift = old.arm.distance_squared(contact.arm) + 100.0 * (1.0 - turn);
            let is_better = (turn > 0.8) & (shift < least) & !old.marks.contains(Marks::INHERITED);
            (best, least) = std::hint::select_unpredictable(is_better, (index, shift), (best, least));
        };
        match run {
            Some(run) => run.clone().zip(&self.contacts[run]).rev().for_each(&mut weigh),
            None => self.of_pair(contact.a, contact.b).for_each(weigh),
        }
        contact.marks.set(Marks::TOUCHED, touched);
        let mut forced = 0.0;
        if let Some(old) = self.contacts.get_mut(best) {
            (contact.push, contact.rub, forced) = (old.push, old.rub, old.gap);
            old.marks.insert(Marks::INHERITED);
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
