//! The narrow phase: gives each pair its owner, and makes the contacts of those that are the solver's.
//!
//! A pair is the solver's if either body is constrained, if they overlap, or if they are near and too slow to bounce.
//! Every other pair is left to the continuous stage. What is made of a pair depends only on its two bodies and its past.

use super::balls::{self, Meeting};
use super::cache::{ContactCache, Past};
use super::{Contacts, Manifold, PairState, Point, Sorter, burial, material};
use crate::physics::body::{BodySim, Dirty, Traits, ball_law};
use crate::physics::broad::{Pairs, Space};
use crate::physics::collide::{ContactPoint, Query, manifold};
use crate::physics::make_room;
use crate::physics::shape::Shape;
use crate::physics::tuning::{
    ALIKE, MARGIN, MOST_DEEP_CONTACTS, PRECISION, SLACK_HAND_ON, SLACK_LOSS, SLOP, STILL_SPEED, STRIDE,
};
use glam::Vec2;

/// How many pairs of balls go through each loop together. Short loops let the processor work on several at once.
const HANDFUL: usize = 64;

/// The pairs that the contacts don't settle.
#[derive(Default)]
pub struct Unresolved {
    /// Those that the continuous stage looks at.
    pub swept: Vec<(u32, u32)>,
    /// Free bodies with no contact, that the direct solver may bring together.
    pub near: Vec<(u32, u32)>,
    /// A body and what it is buried in, sorted.
    pub buried: Vec<(u32, u32)>,
}

/// The inputs of the narrow phase.
#[derive(Clone, Copy)]
pub struct Narrow<'a> {
    pub space: Space<'a>,
    pub sims: &'a [BodySim],
    pub cache: &'a ContactCache,
}

pub fn find_contacts(
    narrow: Narrow,
    awake: &[u32],
    pairs: &mut Pairs,
    sorter: &mut Sorter,
    contacts: &mut Contacts,
    unresolved: &mut Unresolved,
) {
    unresolved.swept.clear();
    unresolved.near.clear();
    unresolved.buried.clear();
    make_room(&mut contacts.balls, 4 * awake.len());
    sorter.sort(narrow.sims, awake, pairs, &mut unresolved.swept);
    let mut output = Output { contacts, unresolved, found: Vec::new(), pasts: [Past::Nothing; 2], deep: (0, 0) };
    pairs.still.iter().for_each(|&(a, b)| narrow.collide(a, b, &mut output));
    for start in (0..pairs.moving.len()).step_by(HANDFUL) {
        narrow.collide_handful(&pairs.moving[start..], sorter, &mut output);
    }
    unresolved.buried.sort_unstable();
}

struct Output<'a> {
    contacts: &'a mut Contacts,
    unresolved: &'a mut Unresolved,
    found: Vec<ContactPoint>,
    /// The last that were looked up, for balls in a heap and for other pairs.
    pasts: [Past; 2],
    /// A ball, and how many deep contacts it has been given.
    deep: (u32, usize),
}

impl Output<'_> {
    /// Counts a deep contact, unless the ball has enough.
    #[cold]
    fn admits_deep(&mut self, ball: u32) -> bool {
        self.deep = (ball, if self.deep.0 == ball { self.deep.1 + 1 } else { 1 });
        self.deep.1 <= MOST_DEEP_CONTACTS
    }
}

impl Narrow<'_> {
    #[inline(always)]
    fn sims_of(&self, a: u32, b: u32) -> (&BodySim, &BodySim) {
        (&self.sims[a as usize], &self.sims[b as usize])
    }

    /// Does what `collide` does to the first `HANDFUL` pairs, with a shorter way for plain balls in a heap.
    fn collide_handful(&self, pairs: &[(u32, u32)], sorter: &Sorter, output: &mut Output) {
        let (mut near, mut count) = ([(0, 0, None); HANDFUL], 0);
        for (index, &(a, b)) in pairs.iter().enumerate().take(HANDFUL) {
            if let Some(&(_, later)) = pairs.get(index + 8) {
                self.sims[later as usize].prefetch();
            }
            let (first, second) = self.sims_of(a, b);
            if sorter.are_plain(a, b) && (first.is_in_heap() | second.is_in_heap()) {
                let meeting = Meeting::now(first, second);
                // Written whether or not it counts, because the branch could not be predicted.
                near[count] = (a, b, Some(meeting));
                count += usize::from(meeting.may_close(first, second));
            } else if sorter.are_flying(a, b) && !balls::may_press(first, second) {
                output.unresolved.swept.push((a, b));
            } else {
                near[count] = (a, b, None);
                count += 1;
            }
        }
        // Every contact is made in this loop, so that their order doesn't depend on where a handful starts.
        for &(a, b, meeting) in &near[..count] {
            let Some(meeting) = meeting else {
                self.collide(a, b, output);
                continue;
            };
            let (first, second) = self.sims_of(a, b);
            if meeting.is_deep(first, second) && !output.admits_deep(a) {
                continue;
            }
            let past = self.cache.past_after(&mut output.pasts[0], a, b);
            let meeting = meeting.ahead(first, second);
            match meeting.to_contact(a, b, past, self.cache) {
                Some(contact) => output.contacts.balls.push(contact),
                None => self.add_ball_contact(a, b, meeting, past, output),
            }
        }
    }

    /// For two plain balls in a heap, whose last contact was not a compact one.
    #[inline(never)]
    fn add_ball_contact(&self, a: u32, b: u32, meeting: Meeting, past: Past, output: &mut Output) {
        output.found.clear();
        output.found.push(meeting.to_point(&self.sims[a as usize]));
        let manifold = self.warm_start(self.old_manifold(a, b, past), past, false, output);
        let Point { normal, gap, slack, push, rub, .. } = output.contacts.points[manifold.first as usize];
        if slack > 0.0 {
            return output.contacts.manifolds.push(manifold);
        }
        output.contacts.points.pop();
        output.contacts.balls.push(super::BallContact { a, b, normal, gap, push, rub, state: manifold.state });
    }

    fn old_manifold(&self, a: u32, b: u32, past: Past) -> Manifold {
        match past {
            Past::Manifold(index) => self.cache.old.manifolds[index as usize],
            _ => Manifold { a, b, state: self.cache.state(past), travel: f32::INFINITY, ..Manifold::default() },
        }
    }

    fn collide(&self, a: u32, b: u32, output: &mut Output) {
        if self.space.pass_through(self.sims, a, b) {
            return;
        }
        let (first, second) = self.sims_of(a, b);
        if self.space.only_senses(self.sims, a, b) || !(first.is_free() || second.is_free()) {
            return output.unresolved.swept.push((a, b));
        }
        let in_heap = first.is_in_heap() || second.is_in_heap();
        let past = self.cache.past_after(&mut output.pasts[1], a, b);
        let old = self.old_manifold(a, b, past);
        let size = f64::from(first.size_with(second));
        let travel = old.travel + first.travel + second.travel;
        if in_heap && f64::from(travel) < SLOP * size && self.may_recycle(&old) {
            let contacts = &mut output.contacts;
            contacts.manifolds.push(Manifold { first: contacts.points.len() as u32, travel, ..old });
            return contacts.points.extend_from_slice(&self.cache.old.points[old.range()]);
        }

        output.found.clear();
        let are_balls = (first.traits & second.traits).contains(Traits::ROUND);
        if are_balls {
            let meeting = Meeting::now(first, second);
            if meeting.is_deep(first, second) && second.is_free() {
                if !output.admits_deep(a) {
                    return;
                }
            } else if !in_heap || !second.is_free() {
                output.unresolved.swept.push((a, b));
            }
            output.found.extend(meeting.may_close(first, second).then(|| meeting.ahead(first, second).to_point(first)));
        } else {
            let is_fast = first.sweep.path.distance_squared(second.sweep.path) > size * size;
            if !in_heap || !first.is_free() || !second.is_free() || is_fast {
                output.unresolved.swept.push((a, b));
            }
            self.find_points(a, b, in_heap, &mut output.found);
        }
        let way_out = if are_balls { None } else { burial::way_out(self.space, self.sims, &old, &output.found) };
        if let Some(point) = way_out {
            output.found.clear();
            output.found.push(point);
            output.unresolved.buried.push((a, b));
        } else {
            output.found.retain(|point| needs_contact(first, second, point, old.state));
        }
        // A heap's pairs without points are kept too, since finding that again is what takes the time.
        if !output.found.is_empty() || (in_heap && !are_balls) {
            let manifold = self.warm_start(old, past, way_out.is_some(), output);
            output.contacts.manifolds.push(manifold);
        }
        if output.found.is_empty()
            && !in_heap
            && first.is_free()
            && second.is_free()
            && (first.is_constrained() || second.is_constrained())
        {
            output.unresolved.near.push((a, b));
        }
    }

    /// Whether the old points will do, given that the bodies have hardly moved since they were found.
    #[inline]
    fn may_recycle(&self, old: &Manifold) -> bool {
        let (first, second) = self.sims_of(old.a, old.b);
        let speed = |sim: &BodySim| {
            let motion = sim.start_motion();
            motion.x.abs() + motion.y.abs() + sim.rim_speed()
        };
        !old.is_buried && speed(first) + speed(second) < MARGIN * f64::from(first.size_with(second)) / 2.0
    }

    /// Finds the points that are near now, or that the predicted paths bring near.
    fn find_points(&self, a: u32, b: u32, in_heap: bool, found: &mut Vec<ContactPoint>) {
        let (first, second) = self.sims_of(a, b);
        let (own, other) = (self.space.swept(self.sims, a), self.space.swept(self.sims, b));
        let size = f64::from(first.size_with(second));
        let (drift, rim_speed) = match other.shape.is_surface() {
            true => (first.sweep.path - second.sweep.velocity_at(first.sweep.centre, 0.0), first.rim_speed()),
            false => (first.sweep.path - second.sweep.path, first.rim_speed() + second.rim_speed()),
        };
        let mut reach = rim_speed;
        if in_heap && second.is_free() {
            // The heap may stop either of them dead.
            let fastest = [first, second].map(|sim| sim.start_motion().truncate().length_squared());
            reach += (fastest[0].max(fastest[1]).sqrt() - drift.length()).max(0.0);
        } else if !first.is_constrained() && !second.is_constrained() {
            reach = reach.min(STRIDE * size);
        }
        let smaller_radius = if second.radius > 0.0 { first.radius.min(second.radius) } else { first.radius };
        let margin = MARGIN * size + reach.min(smaller_radius);
        let range = first.radius + second.radius + margin + drift.abs().element_sum();
        if other.shape.is_surface() || first.sweep.centre.distance_squared(second.sweep.centre) < range * range {
            self.space.with_cover(self.sims, a, b, |cover| {
                manifold(own.at(0.0), other.at(0.0), Query { margin, drift, cover }, found);
            });
        }
    }

    /// Adds the points that were found to the contacts, each with the forces and the slack of its old self.
    fn warm_start(&self, old: Manifold, past: Past, is_buried: bool, output: &mut Output) -> Manifold {
        let (first, second) = self.sims_of(old.a, old.b);
        let ball_point;
        let olds = match past {
            Past::Ball(index) => {
                ball_point = [self.cache.old.balls[index as usize].to_point(first.radius as f32)];
                &ball_point[..]
            }
            _ => &self.cache.old.points[old.range()],
        };
        let size = first.size_with(second);
        let old_slack =
            olds.iter().map(|old| old.slack).fold(0.0, |most, slack| if slack > most { slack } else { most });
        // Outside a heap nothing forces two bodies into each other.
        let is_unforced = !(first.is_in_heap() || second.is_in_heap())
            || is_buried
            || old.is_buried
            || (first.dirty | second.dirty).contains(Dirty::PLACED)
            || (first.dirty.contains(Dirty::PAINTED) && matches!(self.space.body(old.b).shape, Shape::Land(_)));
        let (start, mut taken) = (output.contacts.points.len(), 0u64);
        for found in &output.found {
            let arm =
                if first.has(Traits::ROUND) { found.normal * -first.radius } else { found.point - first.sweep.centre };
            let (normal, arm, gap) = (found.normal.as_vec2(), arm.as_vec2(), found.gap as f32);
            let mut point = Point { normal, arm, gap, feature: found.feature, face: found.face, ..Point::default() };
            let mut forced = 0.0;
            if let Some(index) = closest_match(&point, olds, taken, size) {
                taken |= 1 << index;
                (point.push, point.rub) = (olds[index].push, olds[index].rub);
                forced = olds[index].gap.min(0.0);
            }
            let new_slack = if is_unforced { f32::INFINITY } else { handed_on(first, second, &point) };
            // Overlap that force had made before still counts as force.
            let slack = (old_slack + new_slack - SLACK_LOSS * size).min(forced - gap);
            if slack > PRECISION as f32 * size {
                (point.slack, point.gap) = (slack, gap + slack);
            }
            output.contacts.points.push(point);
        }
        Manifold {
            first: start as u32,
            count: output.found.len() as u16,
            state: if output.found.is_empty() { PairState::Apart } else { old.state },
            is_lawful: ball_law::governs(first, second),
            is_buried,
            age: old.age.wrapping_add(1),
            travel: 0.0,
            ..old
        }
    }
}

/// Whether the solver is to have a point.
#[inline]
fn needs_contact(a: &BodySim, b: &BodySim, point: &ContactPoint, state: PairState) -> bool {
    let size = f64::from(a.size_with(b));
    let own = -a.sweep.velocity_at(point.point, 0.0).dot(point.normal);
    let other = b.sweep.velocity_at(point.point, 0.0).dot(point.normal);
    let approach = own + other;
    if a.is_constrained() || b.is_constrained() || ball_law::governs(a, b) {
        // Other contacts may stop either of two free bodies dead.
        let fastest = if a.is_free() && b.is_free() { approach.max(own).max(other) } else { approach };
        return point.gap < MARGIN * size + fastest.max(0.0);
    }
    let mut threshold = f64::from(material::bounce_threshold(a, b, point.normal.as_vec2(), false));
    if material::surface(a, b).restitution == 0.0 {
        threshold = threshold.max(STRIDE * size);
    }
    let is_slow = approach <= threshold && (approach >= -threshold || state != PairState::Apart);
    let is_pressed = threshold > 2.0 * STILL_SPEED * size || state != PairState::Apart;
    point.gap < -SLOP * size || (is_slow && is_pressed && point.gap < MARGIN * size + approach.max(0.0))
}

/// The old point with the same features, or else the same corner, or else the nearest.
#[inline]
fn closest_match(point: &Point, olds: &[Point], taken: u64, size: f32) -> Option<usize> {
    let (mut best, mut least) = (None, f32::INFINITY);
    for (index, old) in olds.iter().enumerate().take(64) {
        if taken >> index & 1 != 0 || old.normal.dot(point.normal) < ALIKE {
            continue;
        } else if old.feature == point.feature {
            return Some(index);
        }
        let distance =
            if old.feature.has_vertex_of(&point.feature) { 0.0 } else { old.arm.distance_squared(point.arm) };
        if distance < least && distance < size * size {
            (best, least) = (Some(index), distance);
        }
    }
    best
}

/// How much of a point's overlap comes from its bodies having been moved out of others.
#[inline]
fn handed_on(a: &BodySim, b: &BodySim, point: &Point) -> f32 {
    if a.shifted == Vec2::ZERO && b.shifted == Vec2::ZERO {
        return 0.0;
    }
    let moved = (b.shifted - a.shifted).dot(point.normal);
    let is_weightless = a.pull == Vec2::ZERO && b.pull == Vec2::ZERO;
    if is_weightless || (moved > SLACK_HAND_ON * a.size_with(b) && point.push == 0.0) {
        f32::INFINITY
    } else if moved > SLACK_HAND_ON * a.size_with(b) || moved < 0.0 {
        moved
    } else {
        0.0
    }
}
