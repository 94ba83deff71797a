//! Finds the things that stand still, and tells which pairs may collide.

use super::Entry;
use crate::geometry::{Bounds, BoxTree, Pose, SlabTree};
use crate::physics::body::{Body, BodySim, Traits};
use crate::physics::collide::{Cover, Hidden, SweptShape};
use crate::physics::joint::Joints;
use crate::physics::shape::{Shape, Side};
use glam::DVec2;

/// Everything that is asleep, by place.
#[derive(Clone, Default)]
pub struct StillIndex {
    pub free: BoxTree,
    pub fixed: SlabTree,
    /// The fixed things that stand still, but are awake because they were just made or edited.
    pub edited: SlabTree,
    /// The slot of each side, in the order of [`Side::ALL`].
    pub sides: [Option<u32>; 4],
}

pub fn tree_of_fixed(bodies: &[Body], slots: impl Iterator<Item = u32>) -> SlabTree {
    SlabTree::new(slots.map(|slot| {
        let placed = bodies[slot as usize].placed();
        let (bounds, hull) = (placed.bounds(), placed.shape.contour().and_then(|contour| contour.hull(&placed.pose)));
        (bounds, hull.unwrap_or(bounds.corners()), slot)
    }))
}

/// What the stages of a step read, and none of them changes.
#[derive(Clone, Copy)]
pub struct Space<'a> {
    pub bodies: &'a [Body],
    pub still: &'a StillIndex,
    pub joints: &'a Joints,
}

/// The pair in its one order: a fixed thing last, and otherwise the older body first.
#[inline]
pub fn ordered(sims: &[BodySim], a: u32, b: u32) -> (u32, u32) {
    let key = |slot: u32| u64::from(sims[slot as usize].is_fixed()) << 32 | u64::from(sims[slot as usize].serial);
    std::hint::select_unpredictable(key(a) < key(b), (a, b), (b, a))
}

impl<'a> Space<'a> {
    #[inline]
    pub fn body(&self, slot: u32) -> &'a Body {
        &self.bodies[slot as usize]
    }

    #[inline]
    pub fn swept(&self, sims: &'a [BodySim], slot: u32) -> SweptShape<'a> {
        SweptShape { shape: &self.body(slot).shape, sweep: &sims[slot as usize].sweep }
    }

    /// Whether the two can neither hit nor sense each other.
    #[inline]
    pub fn pass_through(&self, sims: &[BodySim], a: u32, b: u32) -> bool {
        let (first, second) = (&sims[a as usize], &sims[b as usize]);
        (first.is_fixed() && second.is_fixed())
            || ((first.traits | second.traits).contains(Traits::IGNORES)
                && (self.body(a).ignores(self.body(b)) || self.body(b).ignores(self.body(a))))
            || ((first.traits & second.traits).contains(Traits::JOINTED) && self.joints.keeps_from_meeting(a, b))
    }

    /// Whether the ordered pair only reports that it touches.
    #[inline]
    pub fn only_senses(&self, sims: &[BodySim], a: u32, b: u32) -> bool {
        let (first, second) = (&sims[a as usize], &sims[b as usize]);
        (first.traits | second.traits).contains(Traits::SENSOR) && !second.has(Traits::SIDE)
    }

    /// Whether the ordered pair push on each other when they meet.
    #[inline]
    pub fn collide(&self, sims: &[BodySim], a: u32, b: u32) -> bool {
        !self.pass_through(sims, a, b) && !self.only_senses(sims, a, b)
    }

    /// Whether `b` is a wall of which no part comes into the box of `a` in this tick. The box of a wall that goes round a
    /// room has the whole room in it.
    #[inline]
    pub fn is_clear_of_wall(&self, sims: &[BodySim], a: u32, b: u32) -> bool {
        let Shape::Wall(contour) = &self.body(b).shape else { return false };
        let (area, sweep) = (Entry::of_corners(sims[a as usize].fat_box, a).bounds(), &sims[b as usize].sweep);
        let (centre, radius) =
            (Pose { pos: sweep.centre, rot: sweep.rot }.localize(area.centre()), area.size().length() / 2.0);
        let drift = sweep.path.abs().element_sum();
        let travel = drift + sweep.turn.abs() * (centre.abs().element_sum() + radius + drift);
        let mut is_clear = true;
        contour.outline.visit(&Bounds::of_circle(centre, radius + travel + contour.padding), |_| is_clear = false);
        is_clear
    }

    /// Calls `then` with what hides parts of `b` from `a`: the still solids round it, and its being one-way.
    #[inline]
    pub fn with_cover<T>(&self, sims: &[BodySim], a: u32, b: u32, then: impl FnOnce(Option<Cover>) -> T) -> T {
        let (is_still, is_one_way) = (sims[b as usize].stands_still(), sims[b as usize].has(Traits::ONE_WAY));
        let is_covered = |point: DVec2| {
            let mut is_covered = false;
            for tree in [&self.still.fixed, &self.still.edited].into_iter().filter(|_| is_still) {
                tree.visit(&Bounds::of_circle(point, 0.0), |other| {
                    // A body that is passing through a one-way ledge can reach the wall behind it.
                    is_covered = is_covered
                        || (other != b
                            && (is_one_way || !sims[other as usize].has(Traits::ONE_WAY))
                            && self.collide(sims, a, other)
                            && self.swept(sims, other).at(0.0).contains(point));
                });
            }
            is_covered
        };
        let hidden = Hidden { is_covered: &is_covered, one_way: if is_one_way { self.body(b).one_way } else { None } };
        then((is_still || is_one_way).then_some(&hidden))
    }

    /// The speed at which the surface of `b` runs along the tangent of its contacts.
    #[inline]
    pub fn belt(&self, sims: &[BodySim], b: u32) -> f64 {
        if sims[b as usize].has(Traits::BELT) { self.body(b).belt } else { 0.0 }
    }

    /// The most torque that resists a pair's rolling, for a unit of load.
    #[inline]
    pub fn rolling_lever(&self, sims: &[BodySim], a: u32, b: u32) -> f64 {
        let lever = |slot: u32| match sims[slot as usize].has(Traits::ODD_ROLLING) {
            true => self.body(slot).rolling_lever(),
            false => 0.0,
        };
        lever(a).max(lever(b))
    }

    /// The coordinate of each side that exists.
    pub fn side_lines(&self) -> [Option<f64>; 4] {
        Side::ALL.map(|side| {
            let body = self.body(self.still.sides[side as usize]?);
            body.active.then_some(body.pos[side.axis()])
        })
    }

    /// The space between the sides.
    pub fn room(&self) -> Bounds {
        let ([bottom, right, left, top], far) = (self.side_lines(), f64::INFINITY);
        let min = DVec2::new(left.unwrap_or(-far), top.unwrap_or(-far));
        Bounds { min, max: DVec2::new(right.unwrap_or(far), bottom.unwrap_or(far)) }
    }

    /// Visits the still walls, lands and fixed bodies that may reach into `area`.
    #[inline]
    pub fn visit_fixed(&self, area: &Bounds, mut visit: impl FnMut(u32)) {
        for tree in [&self.still.fixed, &self.still.edited] {
            tree.visit(area, |slot| match self.body(slot) {
                Body { shape: Shape::Land(land), pos, .. } if land.is_clear(&area.moved(-pos)) => {}
                _ => visit(slot),
            });
        }
    }

    /// Visits the sides that reach into `area`.
    #[inline]
    pub fn visit_sides(&self, area: &Bounds, mut visit: impl FnMut(u32)) {
        let reached = [area.max.y, area.max.x, -area.min.x, -area.min.y];
        for (index, slot) in self.still.sides.iter().enumerate() {
            let Some(slot) = *slot else { continue };
            let side = self.body(slot);
            if reached[index] >= [side.pos.y, side.pos.x, -side.pos.x, -side.pos.y][index] && side.active {
                visit(slot);
            }
        }
    }
}
