//! The contacts of the last tick, by pair.

use super::{Contacts, PairState};
use crate::physics::{NONE, make_room};

/// A pair in the chain of those that have one first body.
#[derive(Clone, Copy)]
struct Link {
    other: u32,
    next: u32,
}

/// Where a pair's old contact is.
#[derive(Clone, Copy, Default)]
pub enum Past {
    #[default]
    Nothing,
    Ball(u32),
    Manifold(u32),
    Touch(u32),
}

/// The ball contacts, the manifolds and the touches are numbered as one list.
#[derive(Default)]
pub struct ContactCache {
    pub old: Contacts,
    /// For each body, the start of its chain.
    first: Vec<u32>,
    links: Vec<Link>,
}

impl ContactCache {
    /// Takes the contacts, and leaves empty lists in their place.
    pub fn refill(&mut self, contacts: &mut Contacts, bodies: usize) {
        std::mem::swap(&mut self.old, contacts);
        contacts.clear();
        let count = self.old.balls.len() + self.old.manifolds.len() + self.old.touches.len();
        self.first.clear();
        self.first.resize(if count == 0 { 0 } else { bodies }, NONE);
        self.links.clear();
        make_room(&mut self.links, count);
        let (first, mut index) = (&mut self.first[..], 0);
        let mut link = |a: u32, b: u32| {
            index += 1;
            Link { other: b, next: std::mem::replace(&mut first[a as usize], index - 1) }
        };
        self.links.extend(self.old.balls.iter().map(|it| link(it.a, it.b)));
        self.links.extend(self.old.manifolds.iter().map(|it| link(it.a, it.b)));
        for index in 0..self.old.touches.len() {
            let touch = self.old.touches[index];
            let (own, mut next) = (self.links.len() as u32, NONE);
            let state = match self.past(touch.a, touch.b) {
                Past::Ball(index) => &mut self.old.balls[index as usize].state,
                Past::Manifold(index) => &mut self.old.manifolds[index as usize].state,
                Past::Touch(index) => &mut self.old.touches[index as usize].state,
                Past::Nothing => {
                    next = std::mem::replace(&mut self.first[touch.a as usize], own);
                    &mut self.old.touches[index].state
                }
            };
            if touch.state > *state {
                *state = touch.state;
            }
            self.links.push(Link { other: touch.b, next });
        }
    }

    #[inline]
    pub fn past(&self, a: u32, b: u32) -> Past {
        let mut index = self.first.get(a as usize).copied().unwrap_or(NONE);
        loop {
            match self.links.get(index as usize) {
                None => return Past::Nothing,
                Some(link) if link.other == b => break,
                Some(link) => index = link.next,
            }
        }
        let (balls, manifolds) = (self.old.balls.len() as u32, self.old.manifolds.len() as u32);
        if index < balls {
            Past::Ball(index)
        } else if index < balls + manifolds {
            Past::Manifold(index - balls)
        } else {
            Past::Touch(index - balls - manifolds)
        }
    }

    /// The same, given the pair before. Pairs come in the same order on each tick, so the next entry is tried first.
    #[inline(always)]
    pub fn past_after(&self, before: &mut Past, a: u32, b: u32) -> Past {
        let past = match *before {
            Past::Ball(index) if self.old.balls.get(index as usize + 1).is_some_and(|it| (it.a == a) & (it.b == b)) => {
                Past::Ball(index + 1)
            }
            Past::Manifold(index)
                if self.old.manifolds.get(index as usize + 1).is_some_and(|it| (it.a == a) & (it.b == b)) =>
            {
                Past::Manifold(index + 1)
            }
            _ => self.past(a, b),
        };
        if !matches!(past, Past::Nothing) {
            *before = past;
        }
        past
    }

    #[inline]
    pub fn state(&self, past: Past) -> PairState {
        match past {
            Past::Nothing => PairState::Apart,
            Past::Ball(index) => self.old.balls[index as usize].state,
            Past::Manifold(index) => self.old.manifolds[index as usize].state,
            Past::Touch(index) => self.old.touches[index as usize].state,
        }
    }

    #[inline]
    pub fn were_apart(&self, a: u32, b: u32) -> bool {
        self.state(self.past(a, b)) == PairState::Apart
    }
}
