//! The world's fluids, and what they are told of its bodies.

use super::World;
use crate::crew::Crew;
use crate::limits;
use crate::physics::body::Body;
use crate::physics::contact::{Contact, material};
use crate::physics::joint::Joint;
use crate::physics::water::{Fluid, Liquid, Rigid};
use fearless_simd::Level;
use glam::{DVec2, DVec3};

impl World {
    /// The fluid that has the water in `slot`.
    pub fn fluid(&self, slot: u32) -> Option<&Fluid> {
        self.fluids.iter().find(|fluid| fluid.has(slot))
    }

    /// `change` is also given the bodies, and how many more drops there is room for.
    pub fn change_fluid<T>(&mut self, slot: u32, change: impl FnOnce(&mut Fluid, &[Body], usize) -> T) -> Option<T> {
        let room = limits::DROPS.saturating_sub(self.drop_count());
        self.fluids.iter_mut().find(|fluid| fluid.has(slot)).map(|fluid| change(fluid, &self.bodies, room))
    }

    /// A copy, which shares their drops.
    pub fn fluids(&self) -> Vec<Fluid> {
        self.fluids.clone()
    }

    pub fn restore_fluids(&mut self, fluids: Vec<Fluid>) {
        self.fluids = fluids;
    }

    pub fn drop_count(&self) -> usize {
        self.fluids.iter().map(Fluid::len).sum()
    }

    /// With another spacing it loses its drops.
    pub fn set_liquid(&mut self, liquid: Liquid, spacing: f64) {
        if self.fluid(liquid.slot).is_some_and(|fluid| fluid.spacing != spacing) {
            self.remove_liquid(liquid.slot);
        }
        if self.fluids.iter().all(|fluid| fluid.spacing != spacing) {
            self.fluids.push(Fluid::new(spacing));
        }
        self.fluids.iter_mut().filter(|fluid| fluid.spacing == spacing).for_each(|fluid| fluid.set_liquid(liquid));
    }

    pub fn remove_liquid(&mut self, slot: u32) {
        self.fluids.iter_mut().for_each(|fluid| fluid.remove_liquid(slot));
        self.fluids.retain(Fluid::has_liquids);
    }

    pub fn blast_water(&mut self, point: DVec2, radius: f64, speed: f64) {
        self.fluids.iter_mut().for_each(|fluid| fluid.blast(point, radius, speed));
    }

    /// The force that water put on a body in the last step.
    pub fn water_force(&self, slot: u32) -> DVec2 {
        self.forces.of_water.get(&slot).map_or(DVec2::ZERO, |force| force.truncate())
    }

    /// Moves the water through the coming tick, and applies its forces to the bodies.
    pub(super) fn step_water(&mut self, crew: Crew, level: Level) {
        let (mut fluids, mut forces) = (std::mem::take(&mut self.fluids), Vec::new());
        let mut work = self.water_workspace.0.take().unwrap_or_default();
        fluids.iter_mut().for_each(|fluid| fluid.step(crew, level, &*self, &mut work, &mut forces));
        self.forces.of_water.clear();
        self.dropped += forces.extract_if(.., |(_, force)| !force.is_finite()).count() as u64;
        for (slot, force) in forces.into_iter().filter(|(slot, _)| !self.bodies[*slot as usize].fixed) {
            *self.forces.of_water.entry(slot).or_default() += force;
            *self.forces.applied.entry(slot).or_default() += force;
            self.roster.rouse(&mut self.sims, slot);
            self.sims[slot as usize].idle = 0;
        }
        (self.fluids, self.water_workspace.0) = (fluids, Some(work));
    }
}

impl Rigid for World {
    fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    fn pull_on(&self, slot: u32) -> Option<DVec3> {
        let (body, applied) = (self.body(slot), self.forces.applied.get(&slot).copied().unwrap_or_default());
        let pull = body.gravity + self.field_pulls(slot).sum::<DVec2>() + applied.truncate() / body.mass;
        let is_loose = self.hold.is_none_or(|hold| hold.slot != slot) && !self.is_asleep(slot);
        is_loose.then(|| pull.extend(applied.z / body.moment()))
    }

    fn velocity_of(&self, slot: u32) -> DVec2 {
        let body = self.body(slot);
        // Under the ball's law, that of a falling body is half a tick old.
        body.vel + if self.sims[slot as usize].is_falling && !body.exact { body.gravity / 2.0 } else { DVec2::ZERO }
    }

    fn field_at(&self, slot: u32, point: DVec2, core: f64) -> Option<DVec2> {
        (!self.forces.fields.is_empty()).then(|| self.forces.pull_on_drop(slot, point, core, &self.bodies))
    }

    fn contacts_on(&self, slot: u32) -> Vec<(Contact, f64)> {
        let friction = |[a, b]: [u32; 2]| material::surface(&self.sims[a as usize], &self.sims[b as usize]).friction;
        self.contacts_of(slot).into_iter().map(|contact| (contact, friction(contact.pair).into())).collect()
    }

    fn joints_on(&self, slot: u32) -> Vec<&Joint> {
        self.joints.of_body(slot).collect()
    }
}
