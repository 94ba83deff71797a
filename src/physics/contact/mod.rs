//! Contacts: what is kept of each pair that is near, and the narrow phase that makes them.

mod balls;
mod boxes;
mod burial;
mod cache;
pub mod material;
mod narrow;
mod reading;
mod sorting;
mod warm_start;

pub use cache::ContactCache;
pub use narrow::{Findings, Found, Narrow, Notes, find_contacts};
pub use reading::Contact;
pub use sorting::{Sorter, Tags};

use super::body::BodySim;
use super::collide::{ContactPoint, Face, Feature};
use glam::{DVec2, Vec2};
use std::hint::select_unpredictable;
use std::ops::Range;

/// How a pair stands at the end of a tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum PairState {
    /// A pair that has bounced is apart too.
    #[default]
    Apart,
    /// One is a sensor, or a held body against a fixed thing, and they overlap.
    Sensing,
    /// They touch, with no force.
    Touching,
    /// They press on each other.
    Resting,
}

impl PairState {
    /// The state after a tick in the solver. A touch lasts for as long as the pair `is_near`.
    #[inline]
    pub fn after(self, was_pushed: bool, overlaps: bool, is_near: bool) -> Self {
        let touches = overlaps | ((self != Self::Apart) & is_near);
        select_unpredictable(was_pushed, Self::Resting, select_unpredictable(touches, Self::Touching, Self::Apart))
    }
}

/// Two things that began to touch.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub a: u32,
    pub b: u32,
    pub point: DVec2,
    /// Points toward `a`.
    pub normal: DVec2,
    /// The speed of approach.
    pub speed: f64,
    pub impulse: f64,
    /// From 0 to 1 through the tick.
    pub time: f64,
    /// How many strikes it stands for.
    pub count: u32,
    /// The index of the collider in each body.
    pub colliders: [u16; 2],
}

impl Hit {
    /// One strike at a contact point, with no speed or impulse yet.
    #[inline]
    pub fn at([a, b]: [u32; 2], contact: &ContactPoint, time: f64) -> Self {
        let ContactPoint { point, normal, feature, .. } = *contact;
        Self { a, b, point, normal, speed: 0.0, impulse: 0.0, time, count: 1, colliders: feature.colliders }
    }

    /// The same, for the two bodies in the other order.
    pub fn flipped(self) -> Self {
        let [first, second] = self.colliders;
        Self { a: self.b, b: self.a, normal: -self.normal, colliders: [second, first], ..self }
    }
}

/// What a step has to tell.
#[derive(Default)]
pub struct Report {
    pub hits: Vec<Hit>,
    /// How many results were thrown away because they were not finite.
    pub dropped: u64,
}

impl Report {
    /// Leaves the other empty.
    pub fn take_from(&mut self, other: &mut Self) {
        self.hits.append(&mut other.hits);
        self.dropped += std::mem::take(&mut other.dropped);
    }
}

/// Which bodies of a pair are free.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Movable {
    #[default]
    Both,
    First,
    Second,
}

impl Movable {
    /// At least one must be free.
    #[inline]
    pub fn of(a: &BodySim, b: &BodySim) -> Self {
        match (a.is_free(), b.is_free()) {
            (true, true) => Self::Both,
            (true, false) => Self::First,
            (false, _) => Self::Second,
        }
    }

    /// The pair, with the free body in place of one that is not.
    #[inline]
    pub fn free_of(self, a: u32, b: u32) -> [u32; 2] {
        [if self == Self::Second { b } else { a }, if self == Self::First { a } else { b }]
    }
}

/// The contact points of one pair, which is in the order that `ordered` gives.
#[derive(Clone, Copy, Debug, Default)]
pub struct Manifold {
    pub a: u32,
    pub b: u32,
    /// Where its points start in `Contacts::points`.
    pub first: u32,
    pub count: u16,
    /// That of the last tick, until a solver has run.
    pub state: PairState,
    pub movable: Movable,
    /// Whether it has two points, on one face.
    pub is_flat: bool,
    /// Whether it is between a side and a ball that keeps its law unless something else pushes it.
    pub is_lawful: bool,
    /// Whether its one point is the way out of a deep overlap.
    pub is_buried: bool,
    /// Whether the narrow phase has kept its points, which are then still among the last tick's.
    pub is_recycled: bool,
    /// Whether it is flat, bears nothing, and has a gap that is at least its leeway. An island at rest does without it.
    pub is_open: bool,
    /// Whether it has a belt, or a body that doesn't roll as a plain disc does.
    pub is_odd: bool,
    /// How many times in a row its points have been computed.
    pub age: u8,
    /// How much further the two may move against each other before its points must be found afresh.
    pub leeway: f32,
}

impl Manifold {
    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.count)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// Points toward `a`.
    pub normal: Vec2,
    /// From the centre of `a` to the point.
    pub arm: Vec2,
    /// The separation, not counting the slack. A solver leaves that of the end of the tick.
    pub gap: f32,
    /// Overlap that no force made. It pushes on nothing, and is taken away by moving the bodies.
    pub slack: f32,
    /// The forces along the normal and across it.
    pub push: f32,
    pub rub: f32,
    pub feature: Feature,
    pub face: Face,
}

/// The manifold and the point of two free balls, with no slack. It is small because a pile has thousands.
#[derive(Clone, Copy, Debug, Default)]
pub struct BallContact {
    pub a: u32,
    pub b: u32,
    pub normal: Vec2,
    pub gap: f32,
    pub push: f32,
    pub rub: f32,
    pub state: PairState,
    /// Whether it pushed in the iterative solver, and whether its force there counts as a load.
    pub was_pushed: bool,
    pub is_load: bool,
}

impl BallContact {
    /// The same as a point, where `a` has this radius.
    #[inline]
    pub fn to_point(self, radius: f32) -> Point {
        let Self { normal, gap, push, rub, .. } = self;
        Point { normal, arm: normal * -radius, gap, push, rub, ..Point::default() }
    }
}

/// A pair that met outside the solvers.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub a: u32,
    pub b: u32,
    pub state: PairState,
    pub normal: Vec2,
    pub arm: Vec2,
    /// The impulse that it took in this tick.
    pub push: f32,
}

#[derive(Clone, Default)]
pub struct Contacts {
    pub manifolds: Vec<Manifold>,
    pub points: Vec<Point>,
    pub balls: Vec<BallContact>,
    pub touches: Vec<Touch>,
}

impl Contacts {
    pub fn clear(&mut self) {
        self.manifolds.clear();
        self.points.clear();
        self.balls.clear();
        self.touches.clear();
    }

    /// The pairs of the ball contacts, of the manifolds and of the touches.
    #[inline]
    pub fn all_pairs(&self) -> impl Iterator<Item = (u32, u32, PairState)> {
        let manifolds = self.manifolds.iter().map(|it| (it.a, it.b, it.state));
        let balls = self.balls.iter().map(|it| (it.a, it.b, it.state));
        let touches = self.touches.iter().map(|it| (it.a, it.b, it.state));
        balls.chain(manifolds).chain(touches)
    }

    /// The pairs that are not apart.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32, PairState)> {
        self.all_pairs().filter(|(.., state)| *state != PairState::Apart)
    }

    /// Removes the pairs that `leave`, and adds those of them that are not apart to `to`.
    pub fn transfer(&mut self, to: &mut Contacts, leave: impl Fn(u32, u32) -> bool) {
        let is_kept = |state| state != PairState::Apart;
        for manifold in self.manifolds.extract_if(.., |it| leave(it.a, it.b)).filter(|it| is_kept(it.state)) {
            to.manifolds.push(Manifold { first: to.points.len() as u32, ..manifold });
            to.points.extend_from_slice(&self.points[manifold.range()]);
        }
        to.balls.extend(self.balls.extract_if(.., |it| leave(it.a, it.b)).filter(|it| is_kept(it.state)));
        to.touches.extend(self.touches.extract_if(.., |it| leave(it.a, it.b)));
    }

    /// Drops the points that belong to no manifold.
    pub fn compact(&mut self) {
        let old = std::mem::take(&mut self.points);
        for manifold in &mut self.manifolds {
            let range = manifold.range();
            manifold.first = self.points.len() as u32;
            self.points.extend_from_slice(&old[range]);
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.manifolds[..])
            + size_of_val(&self.points[..])
            + size_of_val(&self.balls[..])
            + size_of_val(&self.touches[..])
    }
}
