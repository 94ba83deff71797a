//! Questions about where things are, answered by true shape.

use super::World;
use crate::geometry::{Bounds, BoxTree, Pose};
use crate::physics::body::Body;
use crate::physics::broad::{Entry, LateBoxes, Link, Sorting, SweepAndPrune};
use crate::physics::collide::{Cast, ContactPoint, Hidden, Sweep, SweptShape, overlap, time_of_impact};
use crate::physics::memory::Reserve;
use crate::physics::shape::{Contour, Placed, Shape, SurfacePoint};
use crate::physics::tuning::{ONE_WAY_FACING, STRIDE, TOUCHING_DISTANCE};
use glam::DVec2;
use std::collections::BTreeSet;
use std::sync::Arc;

/// The first few questions of a tick look at every body, which is cheaper than building an index for them.
const UNINDEXED_QUESTIONS: usize = 3;
/// A ray's first stretch is as long as this many strips of the index are high. The next is twice as long, unless it had
/// more than so many things beside it.
const STRIPS_A_STRETCH: f64 = 4.0;
const CROWDED_STRETCH: usize = 16;

#[derive(Default)]
pub(super) struct Finder {
    strips: SweepAndPrune,
    late: Option<LateBoxes<Vec<u32>, Vec<Link>>>,
    questions: usize,
    is_built: bool,
    /// Bodies placed since the last question, and how many have been since the build.
    moved: Vec<u32>,
    moves: usize,
}

impl Finder {
    #[inline]
    pub fn note_move(&mut self, slot: u32) {
        if self.is_built {
            self.moved.push(slot);
            self.moves += 1;
            self.is_built = self.moves < 10_000;
        }
    }

    pub fn forget(&mut self) {
        (self.is_built, self.questions) = (false, 0);
    }
}

impl World {
    /// The active things whose boxes overlap `area`, in order of creation.
    pub fn around(&mut self, area: &Bounds) -> Vec<u32> {
        let finder = self.finder.0.get_or_insert_default();
        let bodies = &self.bodies;
        let is_indexed =
            |slot: &u32| bodies[*slot as usize].active && !matches!(bodies[*slot as usize].shape, Shape::Side(_));
        let entry = |slot: u32| Entry::new(&bodies[slot as usize].placed().bounds(), slot);
        let mut found = Vec::new();
        finder.questions += 1;
        if finder.questions <= UNINDEXED_QUESTIONS || bodies.len() < 32 {
            found.extend(0..bodies.len() as u32);
        } else {
            if !finder.is_built {
                let boxes: Vec<_> = (0..bodies.len() as u32).filter(is_indexed).map(entry).collect();
                Reserve::default().lend(0, |arena| finder.strips.build(&boxes, &mut Sorting::new(arena, boxes.len())));
                (finder.is_built, finder.moves, finder.late) = (true, 0, None);
                finder.moved.clear();
            }
            for slot in finder.moved.drain(..).filter(is_indexed) {
                let new = || LateBoxes::new(&finder.strips, |count, none| vec![none; count]);
                finder.late.get_or_insert_with(new).add(entry(slot));
            }
            let area = Entry::new(area, 0);
            finder.strips.visit(&area, |slot| found.push(slot));
            finder.late.iter().for_each(|late| late.visit(&area, |slot| found.push(slot)));
        }
        found.retain(|slot| is_indexed(slot) && bodies[*slot as usize].placed().bounds().overlaps(area));
        self.space().visit_sides(area, |side| found.push(side));
        found.sort_unstable_by_key(|slot| self.body(*slot).serial);
        found.dedup();
        found
    }

    /// The bodies, not surfaces, of which some part is within `radius` of `point`, in order of creation.
    pub fn near(&mut self, point: DVec2, radius: f64) -> Vec<u32> {
        let mut found = self.around(&Bounds::of_circle(point, radius));
        found.retain(|slot| {
            self.body(*slot).is_solid_body() && self.body(*slot).placed().nearest(point, radius + 1e-9).is_some()
        });
        found
    }

    /// The same for a rectangle.
    pub fn within(&mut self, area: &Bounds) -> Vec<u32> {
        // A line or a point is a very thin rectangle.
        let half = (area.size() / 2.0).max(DVec2::splat(1e-6));
        let shape = Shape::Polygon(Arc::new(Contour::polygon(Bounds { min: -half, max: half }.corners().into(), true)));
        let (rectangle, mut found) = (Placed { shape: &shape, pose: Pose::new(area.centre(), 0.0) }, self.around(area));
        found.retain(|slot| {
            let placed = self.body(*slot).placed();
            !placed.shape.is_surface() && (area.encloses(&placed.bounds()) || overlap(placed, rectangle, 0.0))
        });
        found
    }

    /// Whether two things meet or sense each other, if at least one of them is free.
    fn may_meet(&self, a: u32, b: u32) -> bool {
        let (first, second) = (self.body(a), self.body(b));
        a != b && !first.ignores(second) && !second.ignores(first) && !self.joints.lets_pass(a, b)
    }

    /// What the shape in `slot` touches now, in order of creation. It is that of the body `whole`, or a part of that.
    pub fn touching(&mut self, slot: u32, whole: u32) -> Vec<u32> {
        let mut found = self.around(&self.body(slot).placed().bounds().grown(TOUCHING_DISTANCE));
        let (placed, own) = (self.body(slot).placed(), self.body(whole));
        found.retain(|&other| {
            let body = self.body(other);
            let margin = TOUCHING_DISTANCE.min(STRIDE * placed.shape.size().min(body.shape.size()));
            let meets = own.active && other != slot && !(own.fixed && body.fixed) && self.may_meet(whole, other);
            meets && overlap(placed, body.placed(), margin)
        });
        found
    }

    /// The first `wanted` thing that the shape in `slot` would run into if it moved by `offset`. `whole` is as above.
    pub fn cast(
        &mut self,
        [slot, whole]: [u32; 2],
        offset: DVec2,
        wanted: impl Fn(u32) -> bool,
    ) -> Option<(u32, SurfacePoint)> {
        let size = self.body(slot).shape.size();
        let mut found = self.around(&self.body(slot).placed().bounds().swept(offset).grown(STRIDE * size));
        found.retain(|other| !self.body(*other).sensor && self.may_meet(whole, *other) && wanted(*other));
        let sweep_of = |body: &Body, path: DVec2| {
            let Pose { pos: centre, rot } = body.pose();
            Sweep { centre, path, angle: body.angle, turn: 0.0, rot }
        };
        let solids = found.iter().filter(|other| self.body(**other).fixed && self.body(**other).one_way.is_none());
        let solids = BoxTree::new(
            solids.map(|other| (self.body(*other).placed().bounds(), *other)).filter(|it| it.0.min.is_finite()),
        );
        let own = SweptShape { shape: &self.body(slot).shape, sweep: &sweep_of(self.body(slot), offset) };
        let (mut first, mut scratch) = (None::<(f64, u32, ContactPoint)>, Vec::new());
        for other in found.iter().copied() {
            let body = self.body(other);
            let is_covered = |point: DVec2| {
                let mut is_covered = false;
                let mut visit = |solid| is_covered |= solid != other && self.body(solid).placed().contains(point);
                solids.visit(&Bounds::of_circle(point, 0.0), &mut visit);
                is_covered
            };
            let hidden = Hidden { is_covered: &is_covered, one_way: body.one_way };
            let target = SweptShape { shape: &body.shape, sweep: &sweep_of(body, DVec2::ZERO) };
            let span = [0.0, first.map_or(1.0, |(time, ..)| time)];
            let impact = time_of_impact(own, target, span, 0.0, body.fixed.then_some(&hidden), &mut scratch);
            first = impact.map(|(time, contact)| (time, other, contact)).or(first);
        }
        let (time, other, ContactPoint { point, normal, .. }) = first?;
        Some((other, SurfacePoint { point, normal, distance: time * offset.length() }))
    }

    /// The first `wanted` thing on the way from `from` to `to`. A ray passes sensors, and a body or wall that it starts in.
    pub fn ray(&mut self, from: DVec2, to: DVec2, wanted: impl Fn(u32) -> bool) -> Option<(u32, SurfacePoint)> {
        let mut cast = Cast { from, velocity: to - from, span: 1.0, radius: 0.0 };
        let mut first: Option<(u32, DVec2)> = None;
        // It goes a stretch at a time, so that it costs nothing beyond its first hit, and little in empty space.
        let spacing = self.finder.0.as_ref().filter(|finder| finder.is_built).map(|finder| finder.strips.spacing());
        let least = spacing.map_or(1.0, |spacing| (STRIPS_A_STRETCH * spacing / from.distance(to)).clamp(1e-9, 1.0));
        let (mut start, mut stretch, mut tried) = (0.0, least, BTreeSet::new());
        loop {
            let end = (start + stretch).min(cast.span);
            let found = self.around(&Bounds::around([from.lerp(to, start), from.lerp(to, end)]));
            let known = tried.len();
            for slot in found.into_iter().filter(|slot| tried.insert(*slot)) {
                let body = self.body(slot);
                if body.sensor
                    || !wanted(slot)
                    || (!matches!(body.shape, Shape::Land(_)) && body.placed().contains(from))
                {
                    continue;
                }
                // Of two that are met at once, the newer is drawn on top.
                let is_first = |time: f64| {
                    time < cast.span || first.is_none_or(|(other, _)| self.body(other).serial < body.serial)
                };
                let is_solid =
                    |normal: DVec2| !body.fixed || body.one_way.is_none_or(|side| normal.dot(side) > ONE_WAY_FACING);
                let hit = cast.against(body.placed()).filter(|(time, normal)| is_first(*time) && is_solid(*normal));
                if let Some((time, normal)) = hit {
                    (cast.span, first) = (time, Some((slot, normal)));
                }
            }
            if end >= cast.span {
                let (point, distance) = (from.lerp(to, cast.span), from.distance(to) * cast.span);
                return first.map(|(slot, normal)| (slot, SurfacePoint { point, normal, distance }));
            }
            stretch = if tried.len() - known > CROWDED_STRETCH { least.max(stretch / 2.0) } else { 2.0 * stretch };
            start = end;
        }
    }
}
