//! Sorts nearby pairs into contacts for the solver and pairs for the sweep.

pub mod balls;
pub mod cache;
pub mod deep;
pub mod recycle;

use crate::geometry::Bounds;
use crate::physics::body::sim::{self, BodySim, Flags};
use crate::physics::collide::outline::{thin_out, touches};
use crate::physics::collide::time_of_impact::{Cast, PRECISION, SweptShape};
use crate::physics::contact::balls::Meeting;
use crate::physics::contact::cache::{ContactCache, Past};
use crate::physics::shape::{ContactPoint, Shape};
use crate::physics::{Body, NONE, SPECULATIVE_DISTANCE, World};
use glam::{DVec2, Vec2};

/// An overlap of less than this, in pixels, is rounding.
pub const LINEAR_SLOP: f64 = 0.002;
const MOST_CLASHES: u8 = 8;
/// A corner that stands less than this out of a face, in pixels, is part of it.
const FLUSH: f32 = 0.02;
/// A body that is moved into a neighbour by less than this, in pixels, simply presses on it. Slack that was handed on
/// without end would keep lifting parts of a heap, and the heap would simmer.
const NUDGE: f32 = 0.1;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Marks: u16 {
        /// The pair touched at the end of the tick before.
        const TOUCHED = 1;
        /// If it pushes, it bounces.
        const FAST = 1 << 1;
        /// It was buried on the tick before.
        const SURFACED = 1 << 2;
        const SENSED = 1 << 3;
        /// The body is buried, and this is its way out.
        const DEEP = 1 << 4;
        /// It is with a side, against which the ball keeps its law unless something else pushes it.
        const LAWFUL = 1 << 5;
        /// It has no impulses to hand on: an impact left it, or a newer contact has taken them.
        const SPENT = 1 << 6;
        const BOTH_FREE = 1 << 7;
        /// It touches at the end of this tick.
        const TOUCHING = 1 << 8;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    pub a: u32,
    pub b: u32,
    /// Points toward `a`.
    pub normal: Vec2,
    /// From the centre of `a` to the contact. That of a bond is left out.
    pub arm: Vec2,
    /// At the start of the tick, without the slack.
    pub gap: f32,
    /// Overlap that came from being placed. It pushes on nothing, and `parting` takes it away.
    pub slack: f32,
    /// In pixels a tick: as foreseen until the solver has run, and then as it was.
    pub approach: f32,
    /// The impulses of one substep, along the normal and across it.
    pub push: f32,
    pub rub: f32,
    pub marks: Marks,
}

impl Contact {
    pub fn is_touching(&self) -> bool {
        self.marks.contains(Marks::TOUCHING)
    }
}

/// All that need be kept of two free balls that touch and have no slack. A pile has thousands.
#[derive(Clone, Copy, Debug)]
pub struct BallContact {
    pub a: u32,
    pub b: u32,
    pub gap: f32,
    pub push: f32,
    pub rub: f32,
}

impl BallContact {
    pub fn to_contact(self, normal: Vec2) -> Contact {
        let Self { a, b, gap, push, rub } = self;
        Contact { a, b, normal, gap, push, rub, marks: Marks::BOTH_FREE | Marks::TOUCHING, ..Contact::default() }
    }

    /// With the normal that the balls now have.
    pub fn among(self, bodies: &[Body]) -> Contact {
        let offset = bodies[self.a as usize].pos - bodies[self.b as usize].pos;
        self.to_contact(offset.as_vec2().normalize_or(Vec2::NEG_Y))
    }
}

/// What the pairs of one step are sorted into, besides `World::contacts`.
#[derive(Default)]
pub struct Sorting {
    pub history: ContactCache,
    /// Ordered pairs that may strike or sense each other.
    pub swept: Vec<(u32, u32)>,
    /// Ordered pairs of a body and what it is buried in. They are sorted before the sweep looks them up.
    pub buried: Vec<(u32, u32)>,
    touches: Vec<ContactPoint>,
    ahead: Vec<ContactPoint>,
}

impl World {
    pub fn flight(&self, slot: u32) -> SweptShape<'_> {
        SweptShape { shape: &self.bodies[slot as usize].shape, sweep: &self.sims[slot as usize].sweep }
    }

    /// Everything that a body covers between two times. A ball's mover tells that, which spares fetching the body.
    #[inline(always)]
    pub fn swept_bounds(&self, slot: u32, [time, end]: [f64; 2]) -> Bounds {
        let mover = &self.sims[slot as usize];
        match mover.is(Flags::CIRCLE) {
            true => Bounds::of_circle(mover.sweep.centre_at(time), mover.reach).swept(mover.sweep.path * (end - time)),
            false => mover.sweep.bounds(&self.bodies[slot as usize].shape, [time, end]),
        }
    }

    /// In a heap on one spot each ball is deep in every other. A few of those contacts are enough to spread it.
    #[cold]
    pub fn is_clash_too_many(&mut self, a: u32, b: u32) -> bool {
        let is_too_many = [a, b].iter().all(|slot| self.sims[*slot as usize].clashes >= MOST_CLASHES);
        for slot in [a, b] {
            let mover = &mut self.sims[slot as usize];
            mover.clashes = mover.clashes.saturating_add((!is_too_many).into());
        }
        is_too_many
    }

    pub fn sort_pair(&mut self, a: u32, b: u32, sorting: &mut Sorting) {
        if self.pass_through(a, b) {
            return;
        }
        let (a, b) = self.ordered(a, b);
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        if self.only_senses(a, b) || !(first.is_free() || second.is_free()) {
            return sorting.swept.push((a, b));
        }
        // In a crowd an impact would set off a chain of others, so the solver takes it whatever its speed.
        // A strike on a pinned body reaches no further than its joints.
        let lone = |pinned: &BodySim, other: &BodySim| {
            !pinned.is(Flags::PILED | Flags::LOADED | Flags::ASLEEP) && other.is_free() && !other.is_hemmed_in()
        };
        let crowded = (first.is_hemmed_in() && !lone(first, second)) || (second.is_hemmed_in() && !lone(second, first));
        let are_balls = (first.flags & second.flags).contains(Flags::CIRCLE);
        if are_balls && second.is_free() && is_clash(first, second) {
            if self.is_clash_too_many(a, b) {
                return;
            }
        } else if !crowded || second.is(Flags::FIXED) {
            sorting.swept.push((a, b));
        }
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        if !are_balls && crowded && self.may_keep_contacts(a, b) {
            self.keep_contacts(a, b, &mut sorting.history);
        } else if !are_balls {
            let range = first.reach
                + second.reach
                + SPECULATIVE_DISTANCE
                + first.sweep.path.abs().element_sum()
                + second.sweep.path.abs().element_sum();
            if second.is_unbounded() || first.sweep.centre.distance_squared(second.sweep.centre) < range * range {
                self.add_shape_contacts(a, b, crowded, sorting);
            }
        } else if let Some(Meeting { normal, gap, approach }) =
            if crowded { Meeting::in_crowd(first, second) } else { Meeting::alone(first, second) }
        {
            let (touch, past) = (ContactPoint { point: first.sweep.centre, normal, gap }, sorting.history.past(a, b));
            self.add_contact([a, b], touch, approach, Marks::empty(), past, &mut sorting.history);
        }
    }

    fn add_shape_contacts(&mut self, a: u32, b: u32, crowded: bool, sorting: &mut Sorting) {
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        let (flight, other) = (self.flight(a), self.flight(b));
        let is_lawful = second.is(Flags::SIDE) && first.is(Flags::LAWFUL) && !second.is(Flags::OWNS_GRIP);
        if is_lawful && first.state == NONE {
            return;
        }
        let calm = if crowded { f64::INFINITY } else { sim::calm(first, second) };
        let Sorting { touches: found, ahead, history, buried, .. } = sorting;
        found.clear();
        let mut rolls_on = false;
        match (flight.shape, other.shape) {
            (Shape::Circle(radius), _) => rolls_on = ball_touches(flight, *radius, other, calm, found, ahead),
            (_, Shape::Circle(radius)) => {
                rolls_on = ball_touches(other, *radius, flight, calm, found, ahead);
                found.iter_mut().for_each(|touch| *touch = touch.flipped());
            }
            _ => {
                let swing = first.sweep.turn.abs() * first.reach + second.sweep.turn.abs() * second.reach;
                let drift = flight.sweep.path - other.sweep.path;
                let speed_squared = |mover: &BodySim| mover.sweep.path.distance_squared(mover.pull.as_dvec2());
                let fastest = speed_squared(first).max(speed_squared(second)).sqrt();
                let checked = if crowded && second.is_free() { (fastest - drift.length()).max(0.0) } else { 0.0 };
                let margin = SPECULATIVE_DISTANCE + (swing + checked).min(calm).min(first.reach);
                touches(flight.at(0.0), other.at(0.0), margin, drift, found);
            }
        }
        let past = if found.is_empty() && !history.any_deep { Past::NOTHING } else { history.past(a, b) };
        let mut marks = if is_lawful { Marks::LAWFUL } else { Marks::empty() };
        let was_buried = history.any_deep && history.contacts(past).iter().any(|old| old.marks.contains(Marks::DEEP));
        marks.set(Marks::SURFACED, was_buried);
        if let Some(touch) = self.way_out_if_buried(a, b, found, was_buried) {
            buried.push((a, b));
            self.sims[a as usize].flags |= Flags::BURIED;
            // One that is wholly inside has no touches, so its past may not have been looked up.
            let past = if found.is_empty() { history.past(a, b) } else { past };
            return self.add_contact([a, b], touch, 0.0, Marks::DEEP, past, history);
        }
        let is_round = (first.flags | second.flags).contains(Flags::CIRCLE) && second.sweep.turn == 0.0;
        let hair = if is_round { LINEAR_SLOP } else { 3.0 * PRECISION };
        let is_ball_on_fixed = first.is(Flags::CIRCLE) && second.is(Flags::ASLEEP) && !second.is(Flags::SIDE);
        for touch in found.iter() {
            let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
            let (own, theirs) = (first.sweep.velocity_at(touch.point, 0.0), second.sweep.velocity_at(touch.point, 0.0));
            let approach = (theirs - own).dot(touch.normal);
            let is_pressed = match crowded && second.is_free() {
                // The crowd may stop either of them dead.
                true => {
                    let (own, theirs) = (own - first.pull.as_dvec2(), theirs - second.pull.as_dvec2());
                    touch.gap
                        < SPECULATIVE_DISTANCE
                            + approach.max(-own.dot(touch.normal)).max(theirs.dot(touch.normal)).max(0.0)
                }
                false => rolls_on || touch.gap < -hair || presses(first, second, touch.gap, approach, calm),
            };
            if is_pressed {
                let approach = if rolls_on { approach.min(calm) } else { approach };
                self.add_contact([a, b], *touch, approach, marks, past, history);
            }
        }
        if is_ball_on_fixed && !found.is_empty() {
            self.drop_hidden_corners(a, b);
        }
    }

    /// Where two still things meet flush, the corner of one lies in the face of the other, and a ball on that face must
    /// not trip over it. The ball's contacts with them are the last in the list.
    fn drop_hidden_corners(&mut self, ball: u32, newest: u32) {
        let is_own = |contact: &&Contact| contact.a == ball && self.sims[contact.b as usize].is(Flags::ASLEEP);
        let start = self.contacts.len() - self.contacts.iter().rev().take(16).take_while(is_own).count();
        if self.contacts.get(start).is_none_or(|first| first.b == newest) {
            return;
        }
        let (all, radius) = (self.contacts.split_off(start), self.sims[ball as usize].reach as f32);
        let hides = |face: &Contact, corner: &Contact| {
            let cosine = face.normal.dot(corner.normal);
            let height = radius + face.gap - (radius + corner.gap) * cosine;
            face.b != corner.b && face.gap < corner.gap && (0.5..0.999_999).contains(&cosine) && height < FLUSH
        };
        self.contacts.extend(all.iter().filter(|corner| !all.iter().any(|face| hides(face, corner))));
    }

    #[inline]
    fn add_contact(
        &mut self,
        [a, b]: [u32; 2],
        touch: ContactPoint,
        approach: f64,
        mut marks: Marks,
        past: Past,
        history: &mut ContactCache,
    ) {
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        let arm = if first.is(Flags::CIRCLE) { -touch.normal * first.reach } else { touch.point - first.sweep.centre };
        let (normal, gap, approach) = (touch.normal.as_vec2(), touch.gap as f32, approach as f32);
        marks.set(Marks::FAST, is_fast(first, second, approach));
        marks.set(Marks::BOTH_FREE, first.is_free() && second.is_free());
        // Outside a crowd nothing forces two things into each other unless they were pressing already.
        let is_slip = !first.is_hemmed_in() && !second.is_hemmed_in() && gap < 0.0 && !history.pushed(past);
        let was_placed = is_slip
            || marks.intersects(Marks::DEEP | Marks::SURFACED)
            || (first.flags | second.flags).contains(Flags::PLACED)
            || (first.is(Flags::PAINTED) && matches!(self.body(b).shape, Shape::Land(_)));
        let (index, moved) =
            (self.contacts.len(), if was_placed { f32::INFINITY } else { parted_by(first, second, normal) });
        self.contacts.push(Contact { a, b, normal, arm: arm.as_vec2(), gap, approach, marks, ..Contact::default() });
        history.warm(&mut self.contacts[index], past, moved);
    }
}

/// Whether the solver should take a touch. Without gravity or a joint nothing presses, and every approach is a strike.
#[inline]
pub fn presses(a: &BodySim, b: &BodySim, gap: f64, approach: f64, calm: f64) -> bool {
    let may_press = calm > 0.0 || (a.flags | b.flags).contains(Flags::JOINTED);
    may_press && approach <= calm && gap < SPECULATIVE_DISTANCE + approach.max(0.0)
}

/// How much of their overlap may come from their having been moved out of others. Without weight, all of it does.
#[inline]
pub fn parted_by(a: &BodySim, b: &BodySim, normal: Vec2) -> f32 {
    match a.calm + b.calm == 0.0 && (a.parted != Vec2::ZERO || b.parted != Vec2::ZERO) {
        true => f32::INFINITY,
        false => Some((b.parted - a.parted).dot(normal)).filter(|moved| !(0.0..NUDGE).contains(moved)).unwrap_or(0.0),
    }
}

/// Whether the smaller ball's centre is inside the other.
#[inline]
fn is_clash(small: &BodySim, large: &BodySim) -> bool {
    small.sweep.centre.distance_squared(large.sweep.centre) < large.reach * large.reach
}

/// Whether a contact that pushes should bounce. Within a pile none does, or it would boil.
#[inline]
pub fn is_fast(a: &BodySim, b: &BodySim, approach: f32) -> bool {
    (approach > a.calm) & (approach > b.calm) & !(a.flags & b.flags).contains(Flags::PILED)
}

/// Where a ball touches now, and the planes that it will roll or fly onto. Says whether it only rolls on round a bend.
fn ball_touches(
    ball: SweptShape,
    radius: f64,
    other: SweptShape,
    calm: f64,
    found: &mut Vec<ContactPoint>,
    ahead: &mut Vec<ContactPoint>,
) -> bool {
    let (mut here, there) = (ball.at(0.0), other.at(0.0));
    let centre = here.pose.pos;
    let drift = ball.sweep.path - other.sweep.velocity_at(centre, 0.0);
    let speed = drift.length();
    let is_flat = matches!(other.shape, Shape::Side(_));
    touches(
        here,
        there,
        SPECULATIVE_DISTANCE + if is_flat { speed } else { speed.min(calm).min(1.0) },
        DVec2::ZERO,
        found,
    );
    if is_flat || speed < 1.0 {
        return false;
    }
    let as_seen_now =
        |touch: ContactPoint, moved: DVec2| ContactPoint { gap: touch.gap - moved.dot(touch.normal), ..touch };
    let cast = Cast { from: centre, velocity: drift, span: 1.0, radius, calm: 0.0 };
    if let Some((time, normal)) =
        calm.is_infinite().then(|| cast.against(there)).flatten().filter(|(time, _)| *time > 0.0)
    {
        found.push(as_seen_now(
            ContactPoint { point: centre + drift * time - normal * radius, normal, gap: 0.0 },
            drift * time,
        ));
    }
    let mut last = match found[..] {
        [resting] if resting.gap < SPECULATIVE_DISTANCE && -drift.dot(resting.normal) <= calm && calm > 0.0 => resting,
        [resting, ..]
            if found
                .iter()
                .all(|touch| touch.normal.dot(resting.normal) > 0.99 && -drift.dot(touch.normal) <= calm) =>
        {
            resting
        }
        _ => return false,
    };
    // In a hollow each plane ahead is further off than the last. Taking several turns the ball gently, which costs
    // it far less speed than one kink a tick.
    let looks = (speed as usize).clamp(1, 6);
    for look in 1..=looks {
        let moved = drift * look as f64 / looks as f64;
        here.pose.pos = centre + moved;
        ahead.clear();
        touches(here, there, SPECULATIVE_DISTANCE, DVec2::ZERO, ahead);
        for touch in ahead.iter().map(|touch| as_seen_now(*touch, moved)) {
            if touch.gap > last.gap && (0.98..0.999_999).contains(&touch.normal.dot(last.normal)) {
                found.push(touch);
                last = touch;
            }
        }
    }
    thin_out(found, 0);
    calm.is_finite()
}
