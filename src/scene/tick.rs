//! The scene's own part of a tick.

use super::{Field, Id, Kind, Scene, kinds};
use crate::limits;
use crate::physics;
use crate::spelling::grouped;
use glam::DVec2;

/// Two objects that began to touch. `a` is a body, and the older if both are.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub a: Id,
    pub b: Id,
    /// The part of each that touched. What is no compound is its own part.
    pub parts: [Id; 2],
    pub point: DVec2,
    /// Points toward `a`.
    pub normal: DVec2,
    pub speed: f64,
    pub impulse: f64,
    /// How many times they struck in the tick.
    pub count: u32,
}

/// Which callbacks a script has. Finding what they are told takes time.
#[derive(Clone, Copy)]
pub struct Listening {
    pub hits: bool,
    pub leaves: bool,
}

/// What a step has to tell.
#[derive(Default)]
pub struct Happenings {
    /// Once a pair, in order of time.
    pub hits: Vec<Hit>,
    /// The pairs that stopped touching, each in the order of a hit.
    pub leaves: Vec<[Id; 2]>,
    /// The joints that bore more than their strength. They are still to be removed.
    pub broken: Vec<Id>,
}

impl Scene {
    /// The physics step, with the pointer in scene pixels.
    pub fn step(&mut self, pointer: DVec2, listening: Listening) -> Result<Happenings, String> {
        if self.setting(Kind::World, Field::Paused).is_true() {
            self.physics.forget_forces();
            return Ok(Happenings::default());
        }
        self.spread_world();
        self.spread_fields();
        self.reach(pointer);
        let too_many = |_| {
            format!(
                "the scene is past its limit of {} touching pairs; are many bodies on one spot?",
                grouped(limits::PAIRS)
            )
        };
        self.physics.is_mute = !(listening.hits || listening.leaves);
        let hits = self.physics.step().map_err(too_many)?;
        self.carry_all_parts();
        self.carry_fields();
        self.feel(pointer);
        self.age += 1;
        self.extend_trails();
        for id in self.timed.clone() {
            match self.in_slot(id.slot).kind {
                Kind::Particles => self.step_emitter(id)?,
                Kind::Canvas => self.fade_canvas(id),
                _ => {}
            }
        }
        self.note_greatest_force();
        let hits = self.gather(hits);
        let touched = std::mem::take(&mut self.touching);
        let leaves = if listening.leaves { self.find_leaves(touched, &hits) } else { Vec::new() };
        Ok(Happenings {
            hits: if listening.hits { hits } else { Vec::new() },
            leaves,
            broken: self.overloaded_joints(),
        })
    }

    /// The less comes first in a pair.
    fn rank(&self, slot: u32) -> (bool, u64) {
        let whole = self.in_slot(self.whole_of(slot));
        (!whole.kind.is(kinds::BODIES), whole.id.serial)
    }

    fn gather(&self, mut hits: Vec<physics::Hit>) -> Vec<Hit> {
        let rank = |slot: u32| self.rank(slot);
        hits.iter_mut().filter(|hit| rank(hit.a) > rank(hit.b)).for_each(|hit| *hit = hit.flipped());
        hits.sort_by(|x, y| (x.a, x.b).cmp(&(y.a, y.b)).then(x.time.total_cmp(&y.time)));
        for of_pair in hits.chunk_by_mut(|x, y| (x.a, x.b) == (y.a, y.b)) {
            // The points at which a pair meets at one moment are one strike.
            of_pair[0].count = of_pair.chunk_by(|x, y| x.time == y.time).map(|at_once| at_once[0].count).sum();
            of_pair[0].impulse = of_pair.iter().map(|hit| hit.impulse).sum();
        }
        hits.dedup_by_key(|hit| (hit.a, hit.b));
        hits.sort_by(|x, y| {
            x.time.total_cmp(&y.time).then_with(|| (rank(x.a), rank(x.b)).cmp(&(rank(y.a), rank(y.b))))
        });
        let named = |hit: physics::Hit| {
            let physics::Hit { point, normal, speed, impulse, count, colliders, .. } = hit;
            let [a, b] = [hit.a, hit.b].map(|slot| self.in_slot(self.whole_of(slot)).id);
            let own = |slot: u32| self.ledges.get(&slot).copied().unwrap_or(slot);
            let parts = [self.part_at(own(hit.a), colliders[0]), self.part_at(own(hit.b), colliders[1])];
            Hit { a, b, parts, point, normal, speed, impulse, count }
        };
        hits.into_iter().map(named).collect()
    }

    /// The pairs that had `touched` or that hit, and touch no more. A pair that bounces leaves in the tick of its hit.
    fn find_leaves(&mut self, mut touched: Vec<[Id; 2]>, hits: &[Hit]) -> Vec<[Id; 2]> {
        let in_order = |[a, b]: [u32; 2]| if self.rank(a) < self.rank(b) { [a, b] } else { [b, a] };
        let named = |pair: [u32; 2]| in_order(pair).map(|slot| self.in_slot(self.whole_of(slot)).id);
        let mut touching: Vec<_> = self.physics.touching_pairs().map(named).collect();
        touched.extend(hits.iter().map(|hit| [hit.a, hit.b]));
        for pairs in [&mut touching, &mut touched] {
            pairs.sort();
            pairs.dedup();
        }
        touched.retain(|pair| touching.binary_search(pair).is_err());
        self.touching = touching;
        touched
    }

    /// In order of creation.
    fn overloaded_joints(&self) -> Vec<Id> {
        let joints = self.breakables.iter().map(|slot| self.in_slot(*slot));
        let overloaded =
            joints.filter(|joint| self.physics.joint_load(joint.id.slot) > self.number(joint, Field::Strength));
        let mut ids: Vec<_> = overloaded.map(|joint| joint.id).collect();
        ids.sort();
        ids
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
