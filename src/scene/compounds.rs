//! Bodies that are fused into one.
//!
//! A part stays an object, but the physics has only the compound. Each part keeps its *seat*: the position and angle that it
//! had when it was fused. The compound's shape is built from the seats, so a reload can move a part within a compound that
//! is in flight. A part that is a sensor stays in the physics, and is carried along.

use super::{Field, Id, Kind, Object, Props, Scene, Value};
use crate::geometry::Pose;
use crate::limits;
use crate::physics::{Body, Compound, Ignore, Material, Part, Placed, Shape};
use crate::spelling::grouped;
use glam::DVec2;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

#[derive(Clone, Default)]
pub(super) struct Compounds {
    /// By the slot of the compound.
    fusions: BTreeMap<u32, Arc<Fusion>>,
    /// By the slot of a part, that of its compound.
    wholes: BTreeMap<u32, u32>,
}

/// What a compound's parts come to.
pub(super) struct Fusion {
    /// Each with its position and angle on the compound, unturned.
    parts: Vec<(Id, DVec2, f64)>,
    /// The centre of mass of the seats.
    pub centre: DVec2,
    pub mass: f64,
    pub has_fixed: bool,
    pub has_active: bool,
    /// If not, the whole compound is a sensor.
    pub has_solid: bool,
}

impl Scene {
    /// The slot of the compound that the object is a part of.
    #[inline]
    pub fn compound_of(&self, slot: u32) -> Option<u32> {
        self.compounds.wholes.get(&slot).copied()
    }

    /// The same, or that of the map whose ledges it is, or else its own.
    #[inline]
    pub fn whole_of(&self, slot: u32) -> u32 {
        self.compound_of(slot).or_else(|| self.ledges.get(&slot).copied()).unwrap_or(slot)
    }

    #[inline]
    pub(super) fn fusion(&self, slot: u32) -> Option<&Arc<Fusion>> {
        self.compounds.fusions.get(&slot)
    }

    pub fn parts_of(&self, slot: u32) -> impl Iterator<Item = &Object> {
        self.fusion(slot).into_iter().flat_map(|fusion| &fusion.parts).filter_map(|(id, ..)| self.object(*id))
    }

    /// The object that one collider of the thing in `slot` belongs to.
    pub(super) fn part_at(&self, slot: u32, collider: u16) -> Id {
        let part = match (&self.physics.body(slot).shape, self.fusion(slot)) {
            (Shape::Compound(shape), Some(fusion)) => {
                shape.colliders.get(usize::from(collider)).map(|it| fusion.parts[it.part].0)
            }
            _ => None,
        };
        part.unwrap_or(self.in_slot(slot).id)
    }

    /// The slot that the physics has for a body, and the body's position and angle on that.
    pub(super) fn mount(&self, slot: u32) -> (u32, DVec2, f64) {
        match self.compound_of(slot).and_then(|whole| Some((whole, self.fusion(whole)?))) {
            Some((whole, fusion)) => {
                let (pos, angle) = self.seat(self.in_slot(slot));
                (whole, pos - fusion.centre, angle)
            }
            None => (slot, DVec2::ZERO, 0.0),
        }
    }

    fn seat(&self, part: &Object) -> (DVec2, f64) {
        let (props, body) = (&part.props, self.body(part));
        (
            props.get(Field::Seat).and_then(Value::vector).unwrap_or(body.pos),
            props.number(Field::SeatAngle).unwrap_or(body.angle),
        )
    }

    fn listed_parts(&self, props: &Props) -> Vec<Id> {
        let listed = props.get(Field::Parts).map_or(&[][..], Value::items).iter().filter_map(Value::object);
        listed.filter(|id| self.object(*id).is_some()).collect()
    }

    pub(super) fn has_parts(&self, props: &Props) -> bool {
        !self.listed_parts(props).is_empty()
    }

    /// Seats the parts of a new compound. Gives it the position of their centre of mass, and their momentum.
    pub(super) fn gather_parts(&mut self, props: &mut Props) -> Result<Body, String> {
        let listed = self.listed_parts(props);
        if listed.is_empty() {
            return Err(
                "Compound needs parts, a list of at least one body, as in Compound { parts = { Box {}, Ball {} } }"
                    .into(),
            );
        } else if listed.iter().collect::<BTreeSet<_>>().len() < listed.len() {
            return Err("parts has the same body twice".into());
        } else if listed.iter().any(|id| self.compound_of(id.slot).is_some()) {
            return Err(
                "one of these parts belongs to another compound; list that compound, or call :break_apart() on it"
                    .into(),
            );
        } else if listed.iter().map(|id| self.parts_of(id.slot).count().max(1)).sum::<usize>() > limits::PARTS {
            return Err(format!("a compound is limited to {} parts", grouped(limits::PARTS)));
        }
        let mut parts = Vec::new();
        for id in listed {
            match self.in_slot(id.slot).kind {
                Kind::Compound => parts.extend(self.break_apart(id)),
                _ => parts.push(id),
            }
        }
        for part in &parts {
            let Body { pos, angle, .. } = *self.physics.body(part.slot);
            let props = &mut self.in_slot_mut(part.slot).props;
            props.set(Field::Seat, Value::Vec(pos));
            props.set(Field::SeatAngle, Value::Num(angle));
        }
        props.set(Field::Parts, Value::List(parts.iter().copied().map(Value::Object).collect()));
        let (shape, fusion) = self.fuse(&parts);
        let bodies = || parts.iter().map(|part| self.physics.body(part.slot)).filter(|body| body.active);
        let vel = bodies().map(|body| body.vel * (body.mass / fusion.mass)).sum();
        let turning = |body: &Body| {
            body.moment() * body.spin + body.mass * (body.pose().pos - fusion.centre).perp_dot(body.vel - vel)
        };
        // Adding 0 turns the -0 of an empty sum into 0.
        let spin = bodies().map(turning).sum::<f64>() / (fusion.mass * shape.inertia) + 0.0;
        Ok(Body { pos: fusion.centre, vel, spin, ..Body::default() })
    }

    fn fuse(&self, ids: &[Id]) -> (Compound, Fusion) {
        let mut objects: Vec<_> = ids.iter().map(|id| self.in_slot(id.slot)).collect();
        let is = |field: Field, part: &Object| self.resolve(part, field).is_true();
        // Those that are not active come last, and count only if there are no others.
        objects.sort_by_key(|part| !is(Field::Active, part));
        let active = objects.partition_point(|part| is(Field::Active, part));
        let counted = if active > 0 { &objects[..active] } else { &objects[..] };
        let has_solid = counted.iter().any(|part| !is(Field::Sensor, part));
        let part = |part: &&Object| {
            let (body, (pos, angle)) = (self.body(part), self.seat(part));
            let (pose, own) = (Pose::new(pos, angle), |field| Some(self.given(part, field)?.number()?.abs() as f32));
            Part {
                placed: Placed { shape: &body.shape, pose: Pose { pos: pose.place(body.shape.centre()), ..pose } },
                mass: body.mass,
                moment: body.moment(),
                is_solid: !(has_solid && is(Field::Sensor, part)),
                surface: [Field::Bounce, Field::Grip].map(own),
            }
        };
        let parts: Vec<_> = counted.iter().map(part).collect();
        let (shape, centre) = Compound::of_parts(&parts);
        let fusion = Fusion {
            parts: objects.iter().map(|part| (part.id, self.seat(part).0 - centre, self.seat(part).1)).collect(),
            centre,
            mass: parts.iter().map(|part| part.mass).sum(),
            has_fixed: counted.iter().any(|part| is(Field::Fixed, part)),
            has_active: active > 0,
            has_solid,
        };
        (shape, fusion)
    }

    /// Fuses the parts afresh. They stay where they are, so the compound moves to their new centre of mass.
    pub(super) fn compound_shape(&mut self, slot: u32) -> Result<Shape, String> {
        let parts = self.listed_parts(&self.in_slot(slot).props);
        if parts.is_empty() {
            return Err("a compound can't do without parts".into());
        }
        let (shape, fusion) = self.fuse(&parts);
        let centre = fusion.centre;
        let old = self.compounds.fusions.insert(slot, Arc::new(fusion));
        let kept: BTreeSet<_> = parts.iter().collect();
        for (part, ..) in old.iter().flat_map(|old| &old.parts).filter(|(part, ..)| !kept.contains(part)) {
            if self.object(*part).is_some() && self.compound_of(part.slot) == Some(slot) {
                self.compounds.wholes.remove(&part.slot);
                self.refresh_part(part.slot);
            }
        }
        self.compounds.wholes.extend(parts.iter().map(|part| (part.slot, slot)));
        if let Some(old) = old.filter(|old| old.centre != centre) {
            let body = self.physics.place(slot);
            let pose = Pose::new(body.pos, body.angle);
            body.pos = (body.pos - pose.turn(old.centre)) + pose.turn(centre);
            body.vel += pose.turn(centre - old.centre).perp() * body.spin;
            self.shift_anchors(slot, old.centre - centre);
        }
        Ok(Shape::Compound(Arc::new(shape)))
    }

    /// After a change to a compound: brings its parts, and the joints on them, up to date.
    pub(super) fn settle_parts(&mut self, slot: u32) {
        let parts: Vec<_> = self.parts_of(slot).map(|part| part.id.slot).collect();
        parts.into_iter().for_each(|part| self.refresh_part(part));
        self.carry_parts(slot);
    }

    fn refresh_part(&mut self, slot: u32) {
        self.apply_material(slot);
        self.joints_of(slot).into_iter().for_each(|joint| self.refresh_joint(joint.slot));
    }

    /// What the physics has of a part whose own material is this.
    pub(super) fn part_material(&self, whole: u32, own: Material) -> Material {
        let (compound, has_solid) = (self.physics.body(whole), self.fusion(whole).is_some_and(|it| it.has_solid));
        if !(own.sensor && own.active && compound.active && has_solid) {
            return Material { active: false, ..own };
        }
        let mut ignore = Ignore::default();
        for list in [&own.ignore, &compound.ignore].into_iter().flatten() {
            ignore.tags.extend_from_slice(&list.tags);
            ignore.serials.extend_from_slice(&list.serials);
        }
        let sensors = self.parts_of(whole).filter(|part| self.resolve(part, Field::Sensor).is_true());
        ignore.serials.extend(sensors.map(|part| part.id.serial).chain([compound.serial]));
        let (fixed, ignore) = (compound.fixed, Some(Box::new(ignore)));
        Material { sensor: true, active: true, has_spin: true, fixed, ignore, tag: own.tag, ..Material::default() }
    }

    /// Puts the parts of the object in `slot` where it now has them, if it is a compound.
    #[inline]
    pub(super) fn carry_parts(&mut self, slot: u32) {
        let Some(fusion) = self.fusion(slot).cloned() else { return };
        let Body { pos, angle, vel, spin, .. } = *self.physics.body(slot);
        let pose = Pose::new(pos, angle);
        for &(part, offset, turn) in &fusion.parts {
            let Some(body) = self.object(part).map(|part| self.body(part)) else { continue };
            let centre = pose.turn(Pose::new(offset, turn).place(body.shape.centre()));
            self.physics.carry(part.slot, (pose.place(offset), angle + turn), (vel + centre.perp() * spin, spin));
        }
    }

    pub(super) fn carry_all_parts(&mut self) {
        let slots: Vec<_> = self.compounds.fusions.keys().copied().collect();
        slots.into_iter().for_each(|slot| self.carry_parts(slot));
    }

    /// Gives a part the seat that it has been moved to.
    pub(super) fn reseat(&mut self, slot: u32, whole: u32) -> Result<(), String> {
        let (part, compound) = (self.physics.body(slot), self.physics.body(whole));
        let centre = self.fusion(whole).map_or(DVec2::ZERO, |fusion| fusion.centre);
        let seat = Pose::new(compound.pos, compound.angle).localize(part.pos) + centre;
        self.write(slot, [(Field::Seat, Value::Vec(seat)), (Field::SeatAngle, Value::Num(part.angle - compound.angle))])
    }

    /// Takes the parts from a compound, which must then be removed, and leaves them as they are.
    pub(super) fn release_parts(&mut self, slot: u32) -> Vec<Id> {
        let mut parts: Vec<_> = self.parts_of(slot).map(|part| part.id).collect();
        parts.retain(|part| self.compound_of(part.slot) == Some(slot));
        parts.iter().for_each(|part| _ = self.compounds.wholes.remove(&part.slot));
        self.compounds.fusions.remove(&slot);
        parts
    }

    /// The same, and makes them free bodies again.
    pub(super) fn free_parts(&mut self, slot: u32) -> Vec<Id> {
        let parts = self.release_parts(slot);
        for part in &parts {
            [Field::Seat, Field::SeatAngle]
                .into_iter()
                .for_each(|field| _ = self.in_slot_mut(part.slot).props.take(field));
            self.refresh_part(part.slot);
        }
        parts
    }

    /// Frees the parts with the speeds that they have, and removes the compound.
    pub fn break_apart(&mut self, id: Id) -> Vec<Id> {
        let parts = if self.object(id).is_some() { self.free_parts(id.slot) } else { Vec::new() };
        self.remove(id);
        parts
    }

    /// After the object in `slot` was removed: its compound goes on without it, or goes with its last part.
    pub(super) fn drop_part(&mut self, slot: u32) {
        if let Some(whole) = self.compounds.wholes.remove(&slot)
            && self.rebuild(whole).is_err()
        {
            self.remove(self.in_slot(whole).id);
        }
    }
}
