//! Emitters. They keep only when and where each batch of particles was born; `frame/particles.rs` works out the rest.

use super::{Field, Id, Object, Scene};
use crate::geometry::unit;
use crate::limits;
use crate::spelling::grouped;
use glam::DVec2;

#[derive(Clone, Copy, Debug)]
pub struct Batch {
    /// The scene's age then.
    pub born: u64,
    /// The number of its first particle, from which each one's random numbers come.
    pub first: u64,
    pub count: u32,
    /// Whether it is one tick's share of `rate`, or else a burst.
    pub is_stream: bool,
    pub pos: DVec2,
    /// The unit vector of the emitter's angle.
    pub way: DVec2,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Emitter {
    /// Oldest first.
    batches: Vec<Batch>,
    made: u64,
    alive: u64,
    /// The fraction of a particle that `rate` has not yet made.
    owed: f64,
}

impl Scene {
    pub fn batches<'a>(&self, emitter: &'a Object) -> &'a [Batch] {
        emitter.contents.as_ref().map_or(&[], |contents| &contents.emitter.batches)
    }

    pub(super) fn particle_count(&self, emitter: &Object) -> u64 {
        emitter.contents.as_ref().map_or(0, |contents| contents.emitter.alive)
    }

    pub fn burst(&mut self, id: Id, count: u32, at: Option<DVec2>) -> Result<(), String> {
        self.emit(id, count, at, false)
    }

    fn emit(&mut self, id: Id, count: u32, at: Option<DVec2>, is_stream: bool) -> Result<(), String> {
        let (body, born) = (self.physics.body(id.slot), self.age);
        let (pos, way) = (at.unwrap_or(body.pos), unit(body.angle));
        let emitter = &mut self.in_slot_mut(id.slot).contents.get_or_insert_default().emitter;
        if emitter.alive + u64::from(count) > limits::PARTICLES {
            return Err(format!(
                "an emitter is past its limit of {} particles; lower its rate or its lifetime",
                grouped(limits::PARTICLES)
            ));
        } else if count > 0 {
            emitter.batches.push(Batch {
                born,
                first: (id.serial << 40).wrapping_add(emitter.made),
                count,
                is_stream,
                pos,
                way,
            });
            (emitter.made, emitter.alive) = (emitter.made + u64::from(count), emitter.alive + u64::from(count));
        }
        Ok(())
    }

    /// Drops the batches that have died, and adds this tick's.
    pub(super) fn step_emitter(&mut self, id: Id) -> Result<(), String> {
        let (object, age) = (self.in_slot(id.slot), self.age);
        let rate = if self.resolve(object, Field::Active).is_true() { self.number(object, Field::Rate) } else { 0.0 };
        let lifetime = self.number(object, Field::Lifetime);
        let emitter = &mut self.in_slot_mut(id.slot).contents.get_or_insert_default().emitter;
        let dead = emitter.batches.partition_point(|batch| (age - batch.born) as f64 >= lifetime);
        emitter.alive -= emitter.batches.drain(..dead).map(|batch| u64::from(batch.count)).sum::<u64>();
        let due = emitter.owed + rate;
        emitter.owed = due.fract();
        self.emit(id, due as u32, None, true)
    }
}
