//! Questions about where things are, answered by true shape.

use super::World;
use crate::geometry::Bounds;
use crate::physics::broad::{Entry, SweepAndPrune};
use crate::physics::collide::{Cast, overlap};
use crate::physics::shape::{Shape, SurfacePoint};
use crate::physics::tuning::{STRIDE, TOUCHING_DISTANCE};
use glam::DVec2;

/// The first few questions of a tick look at every body, which is cheaper than building an index for them.
const UNINDEXED_QUESTIONS: usize = 3;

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
                finder.strips.build(&boxes, [&mut Vec::new(), &mut Vec::new()]);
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
        let linked = |other: u32| {
            self.joints.iter().any(|joint| joint.members().eq([slot, other]) || joint.members().eq([other, slot]))
        };
        found.retain(|&other| {
            let body = self.body(other);
            let meets =
                own.active && other != slot && !(own.fixed && body.fixed) && !own.ignores(body) && !body.ignores(own);
            let margin = TOUCHING_DISTANCE.min(STRIDE * own.shape.size().min(body.shape.size()));
            meets && overlap(own.placed(), body.placed(), margin) && !linked(other)
        });
        found
    }

    /// The first thing on the way from `from` to `to`. A ray passes sensors, and a body or wall that it starts in.
    pub fn ray(&mut self, from: DVec2, to: DVec2) -> Option<(u32, SurfacePoint)> {
        let mut cast = Cast { from, velocity: to - from, span: 1.0, radius: 0.0 };
        let mut first = None;
        for slot in self.around(&Bounds::around([from, to])) {
            let body = self.body(slot);
            if body.sensor || (!matches!(body.shape, Shape::Land(_)) && body.placed().contains(from)) {
                continue;
            }
            if let Some((time, normal)) = cast.against(body.placed()) {
                cast.span = time;
                first = Some((
                    slot,
                    SurfacePoint { point: from.lerp(to, time), normal, distance: from.distance(to) * time },
                ));
            }
        }
        first
    }
}
