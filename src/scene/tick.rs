//! The scene's own part of a tick.

use super::{Field, Id, Scene, kinds};
use crate::physics;
use glam::DVec2;

/// Two objects that began to touch. `a` is a body, and the older if both are.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub a: Id,
    pub b: Id,
    pub point: DVec2,
    /// Points toward `a`.
    pub normal: DVec2,
    pub speed: f64,
    pub impulse: f64,
}

impl Scene {
    /// The physics step, with the pointer in scene pixels. If hits are wanted, they come once a pair, in order of time.
    pub fn step(&mut self, pointer: DVec2, wants_hits: bool) -> Result<Vec<Hit>, String> {
        self.spread_world();
        self.reach(pointer);
        let too_many = |_| "the scene is past its limit of 5,000,000 touching pairs; are many bodies on one spot?";
        self.physics.is_mute = !wants_hits;
        let hits = self.physics.step().map_err(too_many)?;
        self.feel(pointer);
        self.age += 1;
        self.extend_trails();
        Ok(self.gather(hits))
    }

    fn gather(&self, mut hits: Vec<physics::Hit>) -> Vec<Hit> {
        let rank = |slot: u32| (!self.in_slot(slot).kind.is(kinds::BODIES), self.in_slot(slot).id.serial);
        for hit in hits.iter_mut().filter(|hit| rank(hit.a) > rank(hit.b)) {
            (hit.a, hit.b, hit.normal) = (hit.b, hit.a, -hit.normal);
        }
        hits.sort_by(|x, y| (x.a, x.b).cmp(&(y.a, y.b)).then(x.time.total_cmp(&y.time)));
        hits.dedup_by(|later, first| {
            let is_same_pair = (later.a, later.b) == (first.a, first.b);
            if is_same_pair {
                first.impulse += later.impulse;
            }
            is_same_pair
        });
        hits.sort_by(|x, y| {
            x.time.total_cmp(&y.time).then_with(|| (rank(x.a), rank(x.b)).cmp(&(rank(y.a), rank(y.b))))
        });
        let named = |hit: physics::Hit| {
            let physics::Hit { point, normal, speed, impulse, .. } = hit;
            Hit { a: self.in_slot(hit.a).id, b: self.in_slot(hit.b).id, point, normal, speed, impulse }
        };
        hits.into_iter().map(named).collect()
    }

    fn extend_trails(&mut self) {
        let mut trails = std::mem::take(&mut self.trails);
        let longest_step = self.physics.wrap.map_or(DVec2::INFINITY, |size| size / 2.0);
        // A cap on all the points together, so that many long trails can't fill the memory.
        let share = 20_000_000 / trails.len().max(1);
        for (&slot, trail) in &mut trails {
            let pos = self.physics.body(slot).pos;
            if trail.back().is_some_and(|last| (pos - last).abs().cmpgt(longest_step).any()) {
                trail.clear();
            }
            trail.push_back(pos);
            trail.drain(
                ..trail.len().saturating_sub((self.number(self.in_slot(slot), Field::Trail) as usize).min(share) + 1),
            );
        }
        self.trails = trails;
    }

    /// Removes the objects whose lifetime is over.
    pub fn reap(&mut self) {
        let mortals = self.mortals.iter().map(|slot| self.in_slot(*slot));
        let due: Vec<_> = mortals
            .filter(|object| self.number(object, Field::Lifetime) <= (self.age - object.born) as f64)
            .map(|object| object.id)
            .collect();
        due.into_iter().for_each(|id| self.remove(id));
    }
}
