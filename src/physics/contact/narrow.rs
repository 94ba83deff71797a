//! The narrow phase: gives each pair its owner, and makes the contacts of those that are the solver's.
//!
//! A pair is the solver's if either body is constrained, if they overlap, or if they are near and too slow to bounce.
//! Every other pair is left to the continuous stage. What is made of a pair depends only on its two bodies and its past.

use super::balls::{self, Meeting};
use super::boxes::{self, BoxBatch};
use super::cache::{ContactCache, Past};
use super::sorting::{FLYING, HANGS_STILL, PLAIN_BALL, PLAIN_BOX, SOLVED_BOX, Sorter, Tags};
use super::{BallContact, Contacts, Manifold, Movable, PairState, Point, burial, material, warm_start};
use crate::crew::{Crew, Parts};
use crate::physics::body::{BodySim, Dirty, Traits, ball_law};
use crate::physics::broad::{Pairs, Space};
use crate::physics::collide::{ContactPoint, Query, manifold};
use crate::physics::memory::{Arena, List, renew};
use crate::physics::shape::Shape;
use crate::physics::tuning::{LEEWAY, MARGIN, MOST_DEEP_CONTACTS, SLOP, STILL_SPEED, STRIDE};
use crate::simd::LANES;
use fearless_simd::{Level, dispatch};

/// How many pairs go through each loop together. Short loops let the processor work on several at once.
const HANDFUL: usize = 64;

/// The output of the narrow phase, apart from its contacts.
#[derive(Default)]
pub struct Findings {
    /// The pairs that the continuous stage looks at, in a part for each chunk.
    pub swept: Parts<Vec<(u32, u32)>>,
    /// Free bodies with no contact, that the direct solver may bring together.
    pub near: Vec<(u32, u32)>,
    /// A body and what it is buried in, sorted.
    pub buried: Vec<(u32, u32)>,
}

/// The contacts of one chunk of the awake list: either those with still things, or the others.
pub struct Found<'a> {
    pub manifolds: &'a [Manifold],
    pub points: &'a [Point],
    pub balls: List<'a, BallContact>,
}

/// One task's buffers, and its parts of the two short lists.
#[derive(Default)]
pub struct Notes {
    with_still: Manifolds,
    with_moving: Manifolds,
    found: Vec<ContactPoint>,
    near: Vec<(u32, u32)>,
    buried: Vec<(u32, u32)>,
}

#[derive(Default)]
struct Manifolds {
    manifolds: Vec<Manifold>,
    points: Vec<Point>,
}

impl Manifolds {
    fn renew(&mut self) -> &mut Self {
        renew(&mut self.manifolds);
        renew(&mut self.points);
        self
    }

    fn with<'a>(&'a self, balls: List<'a, BallContact>) -> Found<'a> {
        Found { manifolds: &self.manifolds, points: &self.points, balls }
    }
}

/// The inputs of the narrow phase.
#[derive(Clone, Copy)]
pub struct Narrow<'a> {
    pub space: Space<'a>,
    pub sims: &'a [BodySim],
    /// The contacts of the last tick, and their index.
    pub old: &'a Contacts,
    pub cache: &'a ContactCache<'a>,
    pub tags: &'a Tags<'a>,
    pub level: Level,
}

/// Gives for each chunk its contacts with still things, and then for each chunk its other contacts.
pub fn find_contacts<'a>(
    (crew, arena): (Crew, &Arena<'a>),
    narrow: Narrow,
    awake: &[u32],
    (pairs, sorter): (&Pairs, &mut Sorter),
    notes: &'a mut Parts<Notes>,
    findings: &mut Findings,
) -> List<'a, Found<'a>> {
    let tasks = pairs.chunks.len();
    let notes = notes.resize(tasks);
    let sorted = arena.collect(sorter.chunks(awake, pairs.chunk_size));
    let mut balls = arena.collect(sorted.iter().map(|sorted| arena.list(sorted.len())));
    let moving = arena.collect(sorted.iter().map(|sorted| arena.list(sorted.len())));
    let inputs = pairs.chunks.iter().zip(sorted).zip(moving);
    let outputs = balls.iter_mut().zip(findings.swept.iter_mut()).zip(&mut *notes);
    crew.each(inputs.zip(outputs), |(((chunk, sorted), mut moving), ((kept_balls, swept), notes))| {
        let Notes { with_still, with_moving, found, near, buried } = notes;
        // Lists that lie side by side would share a cache line between threads.
        let (contacts, balls, pasts) = (with_still.renew(), std::mem::take(kept_balls), [Past::Nothing; 3]);
        let mut output = Output { contacts, balls, swept, near, buried, found, pasts, deep: (0, 0) };
        chunk.still.iter().for_each(|&(a, b)| narrow.collide(a, b, &mut output));
        output.contacts = with_moving.renew();
        sorted.list(awake, &mut moving);
        let mut batches = [BoxBatch::default(); HANDFUL / LANES];
        for start in (0..moving.len()).step_by(HANDFUL) {
            narrow.collide_handful(&moving[start..], &mut batches, &mut output);
        }
        *kept_balls = output.balls;
    });
    findings.near.clear();
    findings.buried.clear();
    for notes in &mut *notes {
        findings.near.append(&mut notes.near);
        findings.buried.append(&mut notes.buried);
    }
    findings.buried.sort_unstable();
    let mut contacts = arena.list(2 * tasks);
    contacts.extend(notes.iter().map(|notes| notes.with_still.with(List::new())));
    contacts.extend(notes.iter().zip(balls).map(|(notes, balls)| notes.with_moving.with(balls)));
    contacts
}

struct Output<'a, 'b> {
    contacts: &'a mut Manifolds,
    /// It has room for one contact of each moving pair.
    balls: List<'b, BallContact>,
    swept: &'a mut Vec<(u32, u32)>,
    near: &'a mut Vec<(u32, u32)>,
    buried: &'a mut Vec<(u32, u32)>,
    found: &'a mut Vec<ContactPoint>,
    /// The last that were looked up, for balls in a heap, for other pairs, and for boxes in a heap.
    pasts: [Past; 3],
    /// A ball, and how many deep contacts it has been given.
    deep: (u32, usize),
}

impl Output<'_, '_> {
    /// Adds the manifold of two free balls, whose one point was the last to be added. Without slack it is compact.
    #[inline]
    fn push_of_balls(&mut self, manifold: Manifold) {
        let Manifold { a, b, state, .. } = manifold;
        match self.contacts.points.pop_if(|point| point.slack == 0.0) {
            Some(Point { normal, gap, push, rub, .. }) => {
                self.balls.push(BallContact { a, b, normal, gap, push, rub, state, ..BallContact::default() })
            }
            None => self.contacts.manifolds.push(manifold),
        }
    }

    /// Counts a deep contact, unless the ball has enough.
    #[cold]
    fn admits_deep(&mut self, ball: u32) -> bool {
        self.deep = (ball, if self.deep.0 == ball { self.deep.1 + 1 } else { 1 });
        self.deep.1 <= MOST_DEEP_CONTACTS
    }
}

/// How a pair of a handful gets its contact.
#[derive(Clone, Copy)]
enum Route {
    General,
    Balls(Meeting),
    /// With its number among the handful's pairs of boxes.
    Boxes(u32, Past),
    /// It stands for several pairs, whose old manifolds have these indices.
    Recycled([u32; 2]),
}

impl Narrow<'_> {
    #[inline(always)]
    fn sims_of(&self, a: u32, b: u32) -> (&BodySim, &BodySim) {
        (&self.sims[a as usize], &self.sims[b as usize])
    }

    /// Does what `collide` does to the first `HANDFUL` pairs, with shorter ways for plain balls and boxes.
    fn collide_handful(&self, pairs: &[(u32, u32)], batches: &mut [BoxBatch], output: &mut Output) {
        let (mut near, mut count, mut box_count) = ([(0, 0, Route::General); HANDFUL], 0, 0);
        for (index, &(a, b)) in pairs.iter().enumerate().take(HANDFUL) {
            let both = self.tags.of(a) & self.tags.of(b);
            if both & SOLVED_BOX != 0
                && let Some(kept) = self.kept_face(a, b, &mut output.pasts[2])
            {
                match near[..count].last_mut() {
                    Some((.., Route::Recycled([_, end]))) if kept == *end => *end += 1,
                    _ => (near[count], count) = ((a, b, Route::Recycled([kept, kept + 1])), count + 1),
                }
                continue;
            }
            if let Some(&(_, later)) = pairs.get(index + 8) {
                self.sims[later as usize].prefetch();
            }
            let (first, second) = self.sims_of(a, b);
            let in_heap = || first.is_in_heap() | second.is_in_heap();
            if both & PLAIN_BALL != 0 && in_heap() {
                let meeting = Meeting::now(first, second);
                // Written whether or not it counts, because the branch could not be predicted.
                near[count] = (a, b, Route::Balls(meeting));
                count += usize::from(meeting.may_close(first, second));
            } else if both & HANGS_STILL != 0 {
                // They needed no contact in the last tick, and nothing has changed.
            } else if both & PLAIN_BOX != 0
                && (in_heap() || boxes::are_loose(first, second))
                && boxes::are_alike_in_size(first, second)
            {
                let past = self.cache.past_after(self.old, &mut output.pasts[2], a, b);
                let half = |slot: u32| self.space.body(slot).shape.half_box().unwrap_or_default();
                batches[box_count / LANES].fill(box_count % LANES, [first, second], [half(a), half(b)]);
                output.swept.extend((!in_heap() || is_fast(first, second)).then_some((a, b)));
                near[count] = (a, b, Route::Boxes(box_count as u32, past));
                (count, box_count) = (count + 1, box_count + 1);
            } else if both & FLYING != 0 && !balls::may_press(first, second) {
                output.swept.push((a, b));
            } else {
                near[count] = (a, b, Route::General);
                count += 1;
            }
        }
        for batch in &mut batches[..box_count.div_ceil(LANES)] {
            dispatch!(self.level, simd => batch.collide(simd));
        }
        // Every contact is made in this loop, so that their order doesn't depend on where a handful starts.
        for &(a, b, route) in &near[..count] {
            match route {
                Route::General => self.collide(a, b, output),
                Route::Balls(meeting) => self.add_balls(a, b, meeting, output),
                Route::Boxes(number, past) => self.add_boxes(
                    self.old_manifold(a, b, past),
                    &batches[number as usize / LANES],
                    number as usize % LANES,
                    output,
                ),
                Route::Recycled([start, end]) => {
                    let olds = &self.old.manifolds[start as usize..end as usize];
                    output.contacts.manifolds.extend(olds.iter().map(|old| Manifold { is_recycled: true, ..*old }));
                }
            }
        }
    }

    #[inline(always)]
    fn add_balls(&self, a: u32, b: u32, meeting: Meeting, output: &mut Output) {
        let (first, second) = self.sims_of(a, b);
        if meeting.is_deep(first, second) && !output.admits_deep(a) {
            return;
        }
        let past = self.cache.past_after(self.old, &mut output.pasts[0], a, b);
        let meeting = meeting.ahead(first, second);
        match meeting.to_contact(a, b, past, self.old) {
            Some(contact) => output.balls.push(contact),
            None => self.add_ball_contact(a, b, past, output),
        }
    }

    /// For two plain balls in a heap, whose last contact was not a compact one.
    #[inline(never)]
    fn add_ball_contact(&self, a: u32, b: u32, past: Past, output: &mut Output) {
        let (first, second) = self.sims_of(a, b);
        output.found.clear();
        output.found.push(Meeting::now(first, second).ahead(first, second).to_point(first));
        let manifold = self.add_found(self.old_manifold(a, b, past), past, false, output);
        output.push_of_balls(manifold);
    }

    #[inline(always)]
    fn add_boxes(&self, old: Manifold, batch: &BoxBatch, lane: usize, output: &mut Output) {
        if !batch.has_points(lane) {
            return;
        }
        let (Manifold { a, b, state, .. }, Manifolds { manifolds, points }) = (old, &mut *output.contacts);
        let (start, (first, second)) = (points.len(), self.sims_of(a, b));
        let in_heap = first.is_in_heap() | second.is_in_heap();
        batch.push_points(lane, points, |point| {
            let place = first.sweep.centre + point.arm.as_dvec2();
            in_heap
                || needs_contact(
                    first,
                    second,
                    &ContactPoint::plain(place, point.normal.as_dvec2(), point.gap.into()),
                    state,
                )
        });
        let count = (points.len() - start) as u16;
        if count == 0 {
            return;
        }
        warm_start::inherit(&mut points[start..], &self.old.points[old.range()], [first, second], !in_heap);
        manifolds.push(Manifold {
            a,
            b,
            first: start as u32,
            count,
            state,
            is_flat: count == 2,
            leeway: LEEWAY * first.size_with(second),
            ..Manifold::default()
        });
    }

    /// The index of the old manifold of two boxes, if that will still do. Two points on a face are all that they can
    /// need, however fast they go.
    #[inline(always)]
    fn kept_face(&self, a: u32, b: u32, before: &mut Past) -> Option<u32> {
        let mut hint = *before;
        let Past::Manifold(index) = self.cache.past_after(self.old, &mut hint, a, b) else { return None };
        let old = &self.old.manifolds[index as usize];
        let is_kept = old.is_flat && old.leeway > 0.0;
        // Otherwise the pair is looked up again, from the manifold before.
        *before = Past::Manifold(index.wrapping_sub((!is_kept).into()));
        is_kept.then_some(index)
    }

    #[inline(always)]
    fn old_manifold(&self, a: u32, b: u32, past: Past) -> Manifold {
        match past {
            Past::Manifold(index) => self.old.manifolds[index as usize],
            _ => Manifold { a, b, state: past.state(self.old), ..Manifold::default() },
        }
    }

    fn collide(&self, a: u32, b: u32, output: &mut Output) {
        if self.space.pass_through(self.sims, a, b) {
            return;
        }
        let (first, second) = self.sims_of(a, b);
        if second.is_fixed() && self.space.is_clear_of_wall(self.sims, a, b) {
            return;
        }
        if self.space.only_senses(self.sims, a, b) || !(first.is_free() || second.is_free()) {
            return output.swept.push((a, b));
        }
        let in_heap = first.is_in_heap() || second.is_in_heap();
        let past = self.cache.past_after(self.old, &mut output.pasts[1], a, b);
        let old = self.old_manifold(a, b, past);
        let leeway = old.leeway - first.travel - second.travel;
        if in_heap && leeway > 0.0 && !old.is_buried && is_slow(first, second) {
            return output.contacts.manifolds.push(Manifold { leeway, is_recycled: true, ..old });
        }

        output.found.clear();
        let are_balls = (first.traits & second.traits).contains(Traits::ROUND) && !second.has(Traits::ONE_WAY);
        if are_balls {
            let meeting = Meeting::now(first, second);
            if meeting.is_deep(first, second) && second.is_free() {
                if !output.admits_deep(a) {
                    return;
                }
            } else if !in_heap || !second.is_free() {
                output.swept.push((a, b));
            }
            output.found.extend(meeting.may_close(first, second).then(|| meeting.ahead(first, second).to_point(first)));
        } else {
            if !in_heap || !first.is_free() || !second.is_free() || is_fast(first, second) {
                output.swept.push((a, b));
            }
            self.find_points(a, b, in_heap, output.found);
        }
        let way_out = if are_balls { None } else { burial::way_out(self.space, self.sims, &old, output.found) };
        if let Some(point) = way_out {
            output.found.clear();
            output.found.push(point);
            output.buried.push((a, b));
        } else {
            output.found.retain(|point| needs_contact(first, second, point, old.state));
        }
        // A heap's pairs without points are kept too, since finding that again is what takes the time.
        if !output.found.is_empty() || (in_heap && !are_balls) {
            let manifold = self.add_found(old, past, way_out.is_some(), output);
            match are_balls && manifold.movable == Movable::Both && !manifold.is_odd {
                true => output.push_of_balls(manifold),
                false => output.contacts.manifolds.push(manifold),
            }
        }
        if output.found.is_empty()
            && !in_heap
            && first.is_free()
            && second.is_free()
            && (first.is_constrained() || second.is_constrained())
        {
            output.near.push((a, b));
        }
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
    fn add_found(&self, old: Manifold, past: Past, is_buried: bool, output: &mut Output) -> Manifold {
        let (first, second) = self.sims_of(old.a, old.b);
        let ball_point;
        let olds = match past {
            Past::Ball(index) => {
                ball_point = [self.old.balls[index as usize].to_point(first.radius as f32)];
                &ball_point[..]
            }
            _ => &self.old.points[old.range()],
        };
        // Outside a heap nothing forces two bodies into each other.
        let is_unforced = !(first.is_in_heap() || second.is_in_heap())
            || is_buried
            || old.is_buried
            || (first.dirty | second.dirty).contains(Dirty::PLACED)
            || (first.dirty.contains(Dirty::PAINTED) && matches!(self.space.body(old.b).shape, Shape::Land(_)));
        let start = output.contacts.points.len();
        output.contacts.points.extend(output.found.iter().map(|found| {
            let arm =
                if first.has(Traits::ROUND) { found.normal * -first.radius } else { found.point - first.sweep.centre };
            let (normal, arm, gap) = (found.normal.as_vec2(), arm.as_vec2(), found.gap as f32);
            Point { normal, arm, gap, feature: found.feature, face: found.face, ..Point::default() }
        }));
        let points = &mut output.contacts.points[start..];
        warm_start::inherit(points, olds, [first, second], is_unforced);
        let are_on_one_face =
            |p: &Point, q: &Point| (p.normal, p.face, p.feature.colliders) == (q.normal, q.face, q.feature.colliders);
        Manifold {
            first: start as u32,
            count: points.len() as u16,
            state: if points.is_empty() { PairState::Apart } else { old.state },
            movable: Movable::of(first, second),
            is_flat: matches!(points, [p, q] if are_on_one_face(p, q)),
            is_lawful: ball_law::governs(first, second),
            is_buried,
            is_recycled: false,
            is_open: false,
            is_odd: (first.traits | second.traits).intersects(Traits::BELT | Traits::ODD_ROLLING),
            age: old.age.wrapping_add(1),
            leeway: LEEWAY * first.size_with(second),
            ..old
        }
    }
}

/// Whether a pair is so slow that no point can come near in a tick that was not near before.
#[inline(always)]
fn is_slow(a: &BodySim, b: &BodySim) -> bool {
    let speed = |sim: &BodySim| sim.start_motion().truncate().abs().element_sum() + sim.rim_speed();
    speed(a) + speed(b) < MARGIN * f64::from(a.size_with(b)) / 2.0
}

/// Whether one may pass through a good part of the other in a tick, so that contacts alone won't do.
#[inline]
fn is_fast(a: &BodySim, b: &BodySim) -> bool {
    a.sweep.path.distance_squared(b.sweep.path) > f64::from(a.size_with(b)).powi(2)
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
