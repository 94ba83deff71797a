//! Fields as objects, forces that last a step, and blasts.

use super::{Field, Id, Object, Scene, Value};
use crate::physics::{Centre, ForceField};
use glam::DVec2;

impl Scene {
    fn followed(&self, field: &Object) -> Option<&Object> {
        self.object(field.props.get(Field::Follow)?.object()?)
    }

    /// Ties a field to the body that it follows, so that it is removed with that.
    pub(super) fn refresh_field(&mut self, slot: u32) {
        let followed = self.followed(self.in_slot(slot)).map(|body| [body.id.slot; 2]);
        self.directory.tie(slot, followed);
        self.carry_field(slot);
    }

    fn carry_field(&mut self, slot: u32) {
        if let Some(pos) = self.followed(self.in_slot(slot)).map(|body| self.body(body).pose().pos) {
            self.physics.carry(slot, (pos, 0.0), (DVec2::ZERO, 0.0));
        }
    }

    pub(super) fn carry_fields(&mut self) {
        self.field_slots.clone().into_iter().for_each(|slot| self.carry_field(slot));
    }

    /// Tells the physics the fields as they are now.
    pub(super) fn spread_fields(&mut self) {
        let mut fields: Vec<_> = self.field_slots.iter().map(|slot| self.in_slot(*slot)).collect();
        fields.retain(|field| self.resolve(field, Field::Active).is_true());
        fields.sort_by_key(|field| field.id);
        let field = |field: &Object| {
            let falloff = self.number(field, Field::Falloff);
            // The script's r is in its own unit of length.
            let unit = self.units.metre.map_or(1.0, |metre| libm::pow(metre, falloff));
            let followed = self.followed(field).map(|body| Centre::Body(self.whole_of(body.id.slot)));
            ForceField {
                centre: followed.unwrap_or(Centre::At(self.body(field).pos)),
                strength: self.number(field, Field::Strength) * unit,
                falloff,
                radius: field.props.number(Field::Radius).unwrap_or(f64::INFINITY),
                direction: field.props.get(Field::Direction).and_then(Value::vector).map(DVec2::normalize),
                on: field.props.get(Field::On).and_then(Value::as_text).cloned(),
            }
        };
        let fields = fields.into_iter().map(field).collect();
        self.physics.set_fields(fields);
    }

    /// Applies a force at a point, by default the body's centre of mass, and a torque, through the coming step.
    pub fn apply(&mut self, id: Id, force: DVec2, at: Option<DVec2>, torque: f64) {
        let whole = self.whole_of(id.slot);
        let [own, centre] = [id.slot, whole].map(|slot| self.physics.body(slot).pose().pos);
        self.physics.apply(whole, force, torque + (at.unwrap_or(own) - centre).perp_dot(force));
    }

    /// Throws the free bodies near a point away from it. The speed fades to nothing at `radius`. Gives those that it threw.
    pub fn blast(&mut self, point: DVec2, radius: f64, speed: f64) -> Result<Vec<Id>, String> {
        self.physics.blast_water(point, radius, speed);
        let mut thrown = self.near(point, radius);
        thrown.retain(|id| !self.physics.body(id.slot).fixed);
        for id in &thrown {
            let placed = self.physics.body(id.slot).placed();
            let distance = placed.nearest(point, radius).map_or(radius, |nearest| nearest.distance);
            let share = if distance > 0.0 { 1.0 - distance / radius } else { 1.0 };
            self.push(*id, (placed.pose.pos - point).normalize_or(DVec2::NEG_Y) * (speed * share), None)?;
        }
        Ok(thrown)
    }
}
