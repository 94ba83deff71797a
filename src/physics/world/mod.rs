//! The bodies and joints, and the ways in which they are changed between steps.

mod finalize;
mod forces;
mod grab;
mod predict;
pub mod probe;
mod query;
mod step;
mod touches;
mod water;
mod wrap;

pub use forces::{Centre, ForceField};
pub use grab::Hold;

use super::body::{Body, BodySim, Dirty};
use super::broad::{Space, StillIndex};
use super::contact::Contacts;
use super::island::wake::Roster;
use super::joint::{Joint, Joints};
use super::shape::{Shape, Side};
use super::solver::HeapDamping;
use super::tuning::SMOOTHING_REACH;
use super::water::Fluid;
use crate::geometry::Bounds;
use crate::land::{Change, Parted, Piece, Room};
use glam::DVec2;
use query::Finder;
use std::sync::{Arc, OnceLock};
use step::Workspace;

/// Bodies and joints live in slots that the caller chooses.
#[derive(Clone, Default)]
pub struct World {
    bodies: Vec<Body>,
    pub(super) sims: Vec<BodySim>,
    joints: Joints,
    /// Those of the last step, apart from the sleepers'.
    pub(super) contacts: Contacts,
    touch_index: OnceLock<touches::TouchIndex>,
    forces: forces::Forces,
    fluids: Vec<Fluid>,
    roster: Roster,
    still: StillIndex,
    /// Where land has changed since the last step.
    painted: Vec<Bounds>,
    steps: u64,
    may_sleep: bool,
    /// How many results were thrown away because they were not finite. It stays 0 unless the solver has a fault.
    pub dropped: u64,
    /// The size of a scene whose edges join.
    pub wrap: Option<DVec2>,
    pub hold: Option<Hold>,
    pub heap_damping: HeapDamping,
    /// Whether steps leave out their hits, of which a large pile has thousands.
    pub is_mute: bool,
    workspace: Scratch<Workspace>,
    water_workspace: Scratch<super::water::Workspace>,
    finder: Scratch<Finder>,
}

/// Buffers that no result depends on, so a clone starts without them.
#[derive(Default)]
struct Scratch<T>(Option<Box<T>>);

impl<T> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl World {
    pub fn body(&self, slot: u32) -> &Body {
        &self.bodies[slot as usize]
    }

    fn space(&self) -> Space<'_> {
        Space { bodies: &self.bodies, still: &self.still, joints: &self.joints }
    }

    pub fn insert(&mut self, slot: u32, body: Body) {
        if self.bodies.len() <= slot as usize {
            self.bodies.resize_with(slot as usize + 1, Body::default);
            self.sims.resize_with(slot as usize + 1, BodySim::default);
        }
        *self.place(slot) = body;
        let sim = &mut self.sims[slot as usize];
        *sim = BodySim { activity: sim.activity, dirty: sim.dirty | Dirty::FRESH, ..BodySim::default() };
        self.roster.note_new_body();
    }

    pub fn side(&self, side: Side) -> Option<u32> {
        self.still.sides[side as usize]
    }

    /// Makes the body in `slot` a side that passes through `pos`.
    pub fn put_side(&mut self, slot: u32, side: Side, pos: DVec2) {
        if self.still.sides[side as usize].replace(slot) != Some(slot) || self.body(slot).pos != pos {
            let body = self.place(slot);
            (body.shape, body.pos) = (Shape::Side(side), pos);
        }
    }

    pub fn remove(&mut self, slot: u32) -> Body {
        self.still.sides = self.still.sides.map(|side| side.filter(|side| *side != slot));
        self.forces.applied.remove(&slot);
        self.forces.spent.remove(&slot);
        self.forces.of_water.remove(&slot);
        self.hold = self.hold.filter(|hold| hold.slot != slot);
        self.sims[slot as usize].dirty |= Dirty::FRESH;
        std::mem::take(self.place(slot))
    }

    /// For a change of velocity or material. It wakes the body.
    #[inline]
    pub fn edit(&mut self, slot: u32) -> &mut Body {
        self.roster.rouse(&mut self.sims, slot);
        let sim = &mut self.sims[slot as usize];
        sim.dirty |= Dirty::EDITED;
        sim.idle = 0;
        &mut self.bodies[slot as usize]
    }

    /// For a change of position, angle or shape. What it then overlaps, it parts from without gaining speed.
    #[inline]
    pub fn place(&mut self, slot: u32) -> &mut Body {
        self.sims[slot as usize].dirty |= Dirty::PLACED;
        if let Some(finder) = &mut self.finder.0 {
            finder.note_move(slot);
        }
        self.edit(slot)
    }

    /// Moves a body that goes where another takes it. One that is not active stays out of the step.
    pub fn carry(&mut self, slot: u32, (pos, angle): (DVec2, f64), (vel, spin): (DVec2, f64)) {
        let body = self.body(slot);
        if (body.pos, body.angle, body.vel, body.spin) != (pos, angle, vel, spin) {
            let body = if body.active { self.place(slot) } else { &mut self.bodies[slot as usize] };
            (body.pos, body.angle, body.vel, body.spin) = (pos, angle, vel, spin);
        }
    }

    /// Adds a force on the centre of mass, and a torque, which act through the coming step.
    pub fn apply(&mut self, slot: u32, force: DVec2, torque: f64) {
        if (force, torque) != (DVec2::ZERO, 0.0) && self.body(slot).active && !self.body(slot).fixed {
            *self.forces.applied.entry(slot).or_default() += force.extend(torque);
            self.roster.rouse(&mut self.sims, slot);
            self.sims[slot as usize].idle = 0;
        }
    }

    /// What the script's `apply` put on a body in the last step.
    pub fn applied_force(&self, slot: u32) -> DVec2 {
        self.forces.spent.get(&slot).map_or(DVec2::ZERO, |force| force.truncate() - self.water_force(slot))
    }

    /// The acceleration that each field gives a body.
    pub fn field_pulls(&self, slot: u32) -> impl Iterator<Item = DVec2> {
        self.forces.pulls_on(slot, &self.bodies)
    }

    /// For a tick that has no step.
    pub fn forget_forces(&mut self) {
        self.forces.applied.clear();
    }

    /// A change wakes everything.
    pub fn set_fields(&mut self, fields: Vec<ForceField>) {
        if self.forces.fields != fields {
            self.forces.fields = fields;
            self.roster.rouse_all(&mut self.sims);
        }
    }

    pub fn is_asleep(&self, slot: u32) -> bool {
        self.sims[slot as usize].is_asleep() && !self.body(slot).fixed
    }

    pub fn allow_sleep(&mut self, allowed: bool) {
        if std::mem::replace(&mut self.may_sleep, allowed) && !allowed {
            self.roster.rouse_all(&mut self.sims);
        }
    }

    /// Changes the land in `slot`, in its own coordinates, and wakes what lies there. Gives the pieces that come off.
    pub fn paint(&mut self, slot: u32, change: &Change, room: Room) -> Result<Vec<Piece>, String> {
        let body = &mut self.bodies[slot as usize];
        let Shape::Land(land) = &mut body.shape else { return Ok(Vec::new()) };
        let Parted { pieces, areas } = Arc::make_mut(land).undergo(change, room)?;
        let brushed = if let Change::Stroke(it) | Change::Cut(it) = change { Some(it.brush.bounds()) } else { None };
        let areas = areas.into_iter().chain(brushed);
        self.painted.extend(areas.map(|area| area.moved(body.pos).grown(SMOOTHING_REACH)));
        Ok(pieces)
    }

    /// Changes a cell of the map in `slot`, and wakes what lies there.
    pub fn set_tile(&mut self, slot: u32, layer: usize, cell: glam::I64Vec2, tile: u32) {
        let body = &mut self.bodies[slot as usize];
        let Shape::Land(land) = &mut body.shape else { return };
        let changed = Arc::make_mut(land).set_tile(layer, cell, tile);
        self.painted.extend(changed.map(|area| area.moved(body.pos).grown(SMOOTHING_REACH)));
    }

    pub fn joint(&self, slot: u32) -> Option<&Joint> {
        self.joints.get(slot)
    }

    /// Where the joint's two anchors are now.
    pub fn joint_ends(&self, joint: &Joint) -> [DVec2; 2] {
        joint.ends(&self.bodies).map(|anchor| anchor.point)
    }

    /// See `Joint::force`. A joint that is not active has none.
    pub fn joint_force(&self, slot: u32) -> DVec2 {
        self.joint(slot).map_or(DVec2::ZERO, |joint| joint.force(&self.bodies))
    }

    /// See `Joint::load`.
    pub fn joint_load(&self, slot: u32) -> f64 {
        self.joint(slot).map_or(0.0, |joint| joint.load(&self.bodies))
    }

    /// Adds, replaces or, with `None`, removes the joint in `slot`.
    pub fn set_joint(&mut self, slot: u32, joint: Option<Joint>) {
        let old = self.joints.remove(slot);
        for member in old.iter().chain(&joint).flat_map(Joint::members) {
            self.edit(member);
        }
        if let Some(mut joint) = joint {
            if let Some(old) =
                old.filter(|old| (old.a, old.b, old.constraints.len()) == (joint.a, joint.b, joint.constraints.len()))
            {
                joint.constraints.iter_mut().zip(&old.constraints).for_each(|(new, old)| {
                    (new.strain.force, new.strain.turning_force) = (old.strain.force, old.strain.turning_force)
                });
            }
            joint.engage(&self.bodies);
            self.joints.insert(slot, joint);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bodies.len() * (size_of::<Body>() + size_of::<BodySim>())
            + self.fluids.iter().map(Fluid::bytes).sum::<usize>()
            + self.contacts.bytes()
            + self.roster.dormant.bytes()
    }
}
