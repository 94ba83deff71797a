//! Finds the last tick's contact of a pair.

use super::{Contacts, PairState};
use crate::physics::memory::{Arena, List};

/// A body with more partners than this has them sorted, for a binary search.
const FEW_PARTNERS: usize = 8;

/// Where a pair's old contact is.
#[derive(Clone, Copy, Default)]
pub enum Past {
    #[default]
    Nothing,
    Ball(u32),
    Manifold(u32),
    Touch(u32),
}

#[derive(Clone, Copy, Default)]
struct Partner {
    slot: u32,
    /// Twice the contact's number, plus 1 unless the pair was apart.
    code: u32,
}

/// The ball contacts, the manifolds and the touches are numbered as one list.
pub struct ContactCache<'a> {
    /// By the slot of a pair's first body, where its partners start.
    starts: List<'a, u32>,
    partners: List<'a, Partner>,
    /// The numbers of the first manifold and of the first touch.
    firsts: [u32; 2],
}

impl<'a> ContactCache<'a> {
    /// One with room for these contacts, which is yet to be filled.
    pub fn new(arena: &Arena<'a>, old: &Contacts, slots: usize) -> Self {
        let count = old.balls.len() + old.manifolds.len() + old.touches.len();
        Self {
            starts: arena.list(if count == 0 { 0 } else { slots + 2 }),
            partners: arena.list(count),
            firsts: [old.balls.len(), count - old.touches.len()].map(|first| first as u32),
        }
    }

    /// Nothing that was added to the arena after it may still be there.
    pub fn give_back(self, arena: &Arena<'a>) {
        arena.take_back(self.partners);
        arena.take_back(self.starts);
    }

    /// Indexes the contacts. Where a pair has touches too, its first contact takes the closest of their states.
    pub fn fill(&mut self, old: &mut Contacts) {
        self.starts.resize(self.starts.capacity(), 0);
        self.partners.resize(self.partners.capacity(), Partner::default());
        old.all_pairs().for_each(|(a, ..)| self.starts[a as usize + 2] += 1);
        let (mut sum, mut most) = (0, 0);
        for start in self.starts.iter_mut() {
            (sum, most) = (sum + *start, most.max(*start));
            *start = sum;
        }
        let mut number = 0;
        old.all_pairs().for_each(|(a, b, state)| {
            let cursor = &mut self.starts[a as usize + 1];
            self.partners[*cursor as usize] =
                Partner { slot: b, code: 2 * number + u32::from(state != PairState::Apart) };
            (*cursor, number) = (*cursor + 1, number + 1);
        });
        let crowded = if most as usize > FEW_PARTNERS { &self.starts[..] } else { &[] };
        for ends in crowded.windows(2) {
            let partners = &mut self.partners[ends[0] as usize..ends[1] as usize];
            if partners.len() > FEW_PARTNERS {
                partners.sort_unstable_by_key(|partner| u64::from(partner.slot) << 32 | u64::from(partner.code));
            }
        }
        for index in 0..old.touches.len() {
            let touch = old.touches[index];
            let Some(place) = self.find(touch.a, touch.b) else { continue };
            self.partners[place].code |= 1;
            let state = match self.past_at(place) {
                Past::Ball(index) => &mut old.balls[index as usize].state,
                Past::Manifold(index) => &mut old.manifolds[index as usize].state,
                Past::Touch(index) => &mut old.touches[index as usize].state,
                Past::Nothing => continue,
            };
            if touch.state > *state {
                *state = touch.state;
            }
        }
    }

    /// The place in `partners` of the pair's first contact.
    #[inline]
    fn find(&self, a: u32, b: u32) -> Option<usize> {
        let ends = self.starts.get(a as usize..a as usize + 2)?;
        let partners = &self.partners[ends[0] as usize..ends[1] as usize];
        let index = match partners.len() {
            ..=FEW_PARTNERS => partners.iter().position(|partner| partner.slot == b)?,
            _ => partners.partition_point(|partner| partner.slot < b),
        };
        (partners.get(index)?.slot == b).then_some(ends[0] as usize + index)
    }

    #[inline]
    fn past_at(&self, place: usize) -> Past {
        let (number, [manifolds, touches]) = (self.partners[place].code / 2, self.firsts);
        if number < manifolds {
            Past::Ball(number)
        } else if number < touches {
            Past::Manifold(number - manifolds)
        } else {
            Past::Touch(number - touches)
        }
    }

    /// Where the pair is in `old`, given the pair before. Pairs come in the same order on each tick, so the next entry is
    /// tried first.
    #[inline(always)]
    pub fn past_after(&self, old: &Contacts, before: &mut Past, a: u32, b: u32) -> Past {
        let past = match *before {
            Past::Ball(index) if old.balls.get(index as usize + 1).is_some_and(|it| (it.a == a) & (it.b == b)) => {
                Past::Ball(index + 1)
            }
            Past::Manifold(index)
                if old.manifolds.get(index.wrapping_add(1) as usize).is_some_and(|it| (it.a == a) & (it.b == b)) =>
            {
                Past::Manifold(index.wrapping_add(1))
            }
            _ => self.find(a, b).map_or(Past::Nothing, |place| self.past_at(place)),
        };
        if !matches!(past, Past::Nothing) {
            *before = past;
        }
        past
    }

    /// This holds for the whole tick, even once new contacts have replaced the old.
    #[inline]
    pub fn were_apart(&self, a: u32, b: u32) -> bool {
        self.find(a, b).is_none_or(|place| self.partners[place].code & 1 == 0)
    }
}

impl Past {
    #[inline]
    pub fn state(self, old: &Contacts) -> PairState {
        match self {
            Self::Nothing => PairState::Apart,
            Self::Ball(index) => old.balls[index as usize].state,
            Self::Manifold(index) => old.manifolds[index as usize].state,
            Self::Touch(index) => old.touches[index as usize].state,
        }
    }
}
