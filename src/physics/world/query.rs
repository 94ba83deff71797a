//! Questions about where things are, answered by true shape.

use super::World;
use crate::geometry::Bounds;
use crate::physics::broad::{Entry, SweepAndPrune};
use crate::physics::collide::{Cast, overlap};
use crate::physics::shape::{Shape, SurfacePoint};
use crate::physics::tuning::{STRIDE, TOUCHING_DISTANCE};
use glam::DVec2;
use std::collections::BTreeSet;

/// The first few questions of a tick look at every body, which is cheaper than building an index for them.
const UNINDEXED_QUESTIONS: usize = 3;
/// A ray's first stretch is as long as this many strips of the index are high. The next is twice as long, unless it had
/// more than so many things beside it.
const STRIPS_A_STRETCH: f64 = 4.0;
const CROWDED_STRETCH: usize = 16;

#[derive(Default)]
pub(super) struct Finder {
    strips: SweepAndPrune,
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
                finder.strips.build(&boxes, &mut Default::default());
                (finder.is_built, finder.moves) = (true, 0);
                finder.moved.clear();
            }
            finder.moved.drain(..).filter(is_indexed).for_each(|slot| finder.strips.add(entry(slot)));
            finder.strips.visit(&Entry::new(area, 0), |slot| found.push(slot));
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

    /// What the thing in `slot` touches now, in order of creation.
    pub fn touching(&mut self, slot: u32) -> Vec<u32> {
        let mut found = self.around(&self.body(slot).placed().bounds().grown(TOUCHING_DISTANCE));
        let own = self.body(slot);
        found.retain(|&other| {
            let body = self.body(other);
            let meets =
                own.active && other != slot && !(own.fixed && body.fixed) && !own.ignores(body) && !body.ignores(own);
            let margin = TOUCHING_DISTANCE.min(STRIDE * own.shape.size().min(body.shape.size()));
            meets && overlap(own.placed(), body.placed(), margin) && !self.joints.tie(slot, other)
        });
        found
    }

    /// The first thing on the way from `from` to `to`. A ray passes sensors, and a body or wall that it starts in.
    pub fn ray(&mut self, from: DVec2, to: DVec2) -> Option<(u32, SurfacePoint)> {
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
                if body.sensor || (!matches!(body.shape, Shape::Land(_)) && body.placed().contains(from)) {
                    continue;
                }
                // Of two that are met at once, the newer is drawn on top.
                let is_first = |time: f64| {
                    time < cast.span || first.is_none_or(|(other, _)| self.body(other).serial < body.serial)
                };
                if let Some((time, normal)) = cast.against(body.placed()).filter(|(time, _)| is_first(*time)) {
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
