//! Pairs of balls, which are most of the pairs of a large scene.

use crate::physics::body::sim::{self, BodySim, Flags};
use crate::physics::contact::cache::Past;
use crate::physics::contact::{Contact, LINEAR_SLOP, Marks, Sorting, is_fast, parted_by, presses};
use crate::physics::solver::Solver;
use crate::physics::{SPECULATIVE_DISTANCE, World};
use glam::DVec2;

/// How many pairs are sorted together.
pub const HANDFUL: usize = 64;
/// In a crowd most neighbours are near, so balls get a contact ahead of time only within this many pixels.
const CROWD_MARGIN: f64 = 0.25;
/// A ball with none of these is plain.
const SPECIAL: Flags = Flags::FIXED
    .union(Flags::HELD)
    .union(Flags::SENSOR)
    .union(Flags::IGNORES)
    .union(Flags::JOINTED)
    .union(Flags::PLACED);

/// How two balls stand to each other.
#[derive(Clone, Copy, Default)]
pub struct Meeting {
    pub normal: DVec2,
    pub gap: f64,
    pub approach: f64,
}

impl Meeting {
    /// For two on one spot the normal is zero.
    #[inline(always)]
    fn now(a: &BodySim, b: &BodySim) -> Self {
        let offset = a.sweep.centre - b.sweep.centre;
        let distance = offset.length();
        let normal = offset * (1.0 / (distance + 1e-300));
        Self { normal, gap: distance - (a.reach + b.reach), approach: (b.sweep.path - a.sweep.path).dot(normal) }
    }

    #[inline(always)]
    fn with_a_normal(self, a: &BodySim, b: &BodySim) -> Self {
        if self.normal.length_squared() > 0.5 { self } else { self.apart(a, b) }
    }

    /// The direction differs from pair to pair, so that a heap on one spot spreads in a disc.
    #[cold]
    fn apart(self, a: &BodySim, b: &BodySim) -> Self {
        let normal = crate::geometry::unit(f64::from(a.island) * 2.399_963 + f64::from(b.island) * 0.754_877);
        Self { normal, approach: (b.sweep.path - a.sweep.path).dot(normal), ..self }
    }

    /// If they press on each other.
    #[inline]
    pub fn alone(a: &BodySim, b: &BodySim) -> Option<Self> {
        let calm = sim::calm(a, b);
        let now = is_within(a, b, SPECULATIVE_DISTANCE + calm).then(|| Self::now(a, b))?.with_a_normal(a, b);
        (now.gap < -LINEAR_SLOP || presses(a, b, now.gap, now.approach, calm)).then_some(now)
    }

    /// For two of which one is in a crowd, if they may meet in this tick.
    #[inline]
    pub fn in_crowd(a: &BodySim, b: &BodySim) -> Option<Self> {
        let now = Self::now(a, b);
        now.may_close(a, b).then(|| now.ahead(a, b))
    }

    /// The crowd may stop either of them dead.
    #[inline(always)]
    fn may_close(&self, a: &BodySim, b: &BodySim) -> bool {
        let speed = |mover: &BodySim| (mover.sweep.path - mover.pull.as_dvec2()).dot(self.normal);
        let room = self.gap - CROWD_MARGIN;
        (room < 0.0) | (room < self.approach) | (room < -speed(a)) | (room < speed(b))
    }

    /// The plane between them where they meet or pass, so that a near miss stays a miss.
    #[inline(always)]
    fn ahead(self, a: &BodySim, b: &BodySim) -> Self {
        if (self.gap <= SPECULATIVE_DISTANCE) | (self.approach <= 0.0) {
            return self.with_a_normal(a, b);
        }
        let (offset, drift) = (a.sweep.centre - b.sweep.centre, a.sweep.path - b.sweep.path);
        let (reach, toward, speed_squared) = (a.reach + b.reach, -offset.dot(drift), drift.length_squared());
        let miss = toward * toward - speed_squared * (offset.length_squared() - reach * reach);
        let time = (toward - miss.max(0.0).sqrt()) / speed_squared;
        let normal = (offset + drift * time.min(1.0)).normalize_or(self.normal);
        Self { normal, gap: offset.dot(normal) - reach, approach: -drift.dot(normal) }
    }
}

#[inline(always)]
fn is_within(a: &BodySim, b: &BodySim, gap: f64) -> bool {
    a.sweep.centre.distance_squared(b.sweep.centre) <= (a.reach + b.reach + gap).powi(2)
}

/// The widest gap at which two plain balls outside a crowd may press. Without weight only an overlap does.
#[inline(always)]
fn reach_of_pressing(a: &BodySim, b: &BodySim) -> f64 {
    let calm = sim::calm(a, b);
    if calm > 0.0 { SPECULATIVE_DISTANCE + calm } else { 0.0 }
}

impl World {
    /// Sorts the first `HANDFUL` pairs as `sort_pair` does, but sooner for plain balls.
    ///
    /// Those in a pile go a stage at a time. Short loops let the processor work on several pairs at once.
    pub fn sort_handful(&mut self, pairs: &[(u32, u32)], sorting: &mut Sorting, solver: &mut Solver) {
        let (mut piled, mut count) = ([(0, 0); HANDFUL], 0);
        for (index, &(a, b)) in pairs.iter().enumerate().take(HANDFUL) {
            self.prefetch(pairs, index);
            let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
            let (either, both) = (first.flags | second.flags, first.flags & second.flags);
            let are_plain = both.contains(Flags::CIRCLE) & !either.intersects(SPECIAL);
            if are_plain & either.contains(Flags::PILED) {
                (piled[count], count) = (self.ordered(a, b), count + 1);
            } else if are_plain
                && !(first.is_hemmed_in() | second.is_hemmed_in())
                && !is_within(first, second, reach_of_pressing(first, second))
            {
                sorting.swept.push(self.ordered(a, b));
            } else {
                self.sort_pair(a, b, sorting);
            }
        }
        let (mut meetings, mut near) = ([Meeting::default(); HANDFUL], 0);
        for index in 0..count {
            let (a, b) = piled[index];
            let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
            let meeting = Meeting::now(first, second);
            // Written whether or not it counts, because the branch could not be predicted.
            (piled[near], meetings[near]) = ((a, b), meeting);
            near += usize::from(meeting.may_close(first, second));
        }
        let mut pasts = [Past::NOTHING; HANDFUL];
        for (past, &(a, b)) in pasts.iter_mut().zip(&piled[..near]) {
            *past = sorting.history.past(a, b);
        }
        for ((&(a, b), meeting), &past) in piled[..near].iter().zip(&meetings).zip(&pasts) {
            if meeting.gap < -self.sims[a as usize].reach && self.is_clash_too_many(a, b) {
                continue;
            }
            let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
            let meeting = meeting.ahead(first, second);
            let (normal, gap, approach) = (meeting.normal.as_vec2(), meeting.gap as f32, meeting.approach as f32);
            let (mut marks, arm) = (Marks::BOTH_FREE, normal * -first.reach as f32);
            marks.set(Marks::FAST, is_fast(first, second, approach));
            let moved = parted_by(first, second, normal);
            let mut contact = Contact { a, b, normal, arm, gap, approach, marks, ..Contact::default() };
            if moved <= 0.0 && sorting.history.warm_from_bond(&mut contact, past) {
                // The old impulses are no use if one has gone far round the other.
                let slip = meeting.normal.perp_dot(first.sweep.path - second.sweep.path);
                if slip.abs() > 0.6 * (first.reach + second.reach) {
                    (contact.push, contact.rub) = (0.0, 0.0);
                }
                solver.admit_balls(self, &contact);
            } else {
                let index = self.contacts.len();
                self.contacts.push(contact);
                sorting.history.warm(&mut self.contacts[index], past, moved);
            }
        }
    }

    /// Whether the two are plain balls that surely don't strike within the span. Most pairs in flight don't, and this
    /// tells so with one branch.
    #[inline(always)]
    pub fn are_balls_that_miss(&self, a: u32, b: u32, [start, end]: [f64; 2]) -> bool {
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        let are_plain =
            (first.flags & second.flags).contains(Flags::CIRCLE) & !(first.flags | second.flags).intersects(SPECIAL);
        let offset = first.sweep.centre_at(start) - second.sweep.centre_at(start);
        let drift = (first.sweep.path - second.sweep.path) * (end - start);
        let (toward, speed_squared) = (-offset.dot(drift), drift.length_squared());
        let reach_squared = 1.000_001 * (first.reach + second.reach).powi(2);
        let passes_wide = offset.perp_dot(drift).powi(2) > reach_squared * speed_squared;
        let falls_short = (toward > speed_squared) & ((offset + drift).length_squared() > reach_squared);
        are_plain & ((toward < 0.0) | passes_wide | falls_short)
    }
}
