//! The forces on a body, one by one, as a free-body diagram has them.

use super::{Field, Kind, Object, Scene, Value, kinds};
use crate::files::text::readable;
use glam::DVec2;

/// A force below this share of the largest on its body is rounding, and is left out.
const NEGLIGIBLE: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Weight,
    Normal,
    Friction,
    Drag,
    Joint(Kind),
    Field,
    /// Its buoyancy and its drag together.
    Water,
    /// By the script's `force`.
    Applied,
}

pub struct Force {
    pub cause: Cause,
    /// What exerts it, if that is an object.
    pub source: Option<String>,
    pub vector: DVec2,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Self::Weight => "weight",
            Self::Normal => "normal",
            Self::Friction => "friction",
            Self::Drag => "drag",
            Self::Joint(Kind::Rope | Kind::Pulley) => "tension",
            Self::Joint(kind) => kind.name(),
            Self::Field => "field",
            Self::Water => "water",
            Self::Applied => "applied",
        }
    }
}

impl Object {
    /// Its name, or else its tag.
    pub fn label(&self) -> Option<String> {
        let word = [Field::Name, Field::Tag].into_iter().find_map(|field| self.props.get(field)?.as_text());
        word.map(|word| readable(word).into_owned())
    }
}

impl Scene {
    /// Those of the last step. A fixed body has only what touches it or is tied to it.
    pub fn forces_on(&self, object: &Object) -> Vec<Force> {
        let (body, slot) = (self.body(object), object.id.slot);
        let mut forces = Vec::new();
        let mut add = |cause, source: Option<&Object>, vector| {
            let source = source.map(|source| source.label().unwrap_or_else(|| source.kind.name().into()));
            forces.push(Force { cause, source, vector });
        };
        if !body.fixed {
            add(Cause::Weight, None, body.gravity * body.mass);
            add(Cause::Drag, None, body.vel * body.mass * (body.air_friction - 1.0));
            add(Cause::Water, None, self.physics.water_force(slot));
            add(Cause::Applied, None, self.physics.applied_force(slot));
            self.physics.field_pulls(slot).for_each(|pull| add(Cause::Field, None, pull * body.mass));
        }
        for points in self.physics.contacts_of(slot).chunk_by(|a, b| a.pair == b.pair) {
            let normal: DVec2 = points.iter().map(|it| it.force.project_onto_normalized(it.normal)).sum();
            let (whole, other) =
                (points.iter().map(|it| it.force).sum::<DVec2>(), self.in_slot(self.whole_of(points[0].pair[1])));
            add(Cause::Normal, Some(other), normal);
            add(Cause::Friction, Some(other), whole - normal);
        }
        for member in std::iter::once(object).chain(self.parts_of(slot)) {
            let joints = self.joints_of(member.id.slot).into_iter().filter_map(|id| self.object(id));
            // A gear gives only a torque.
            for joint in joints.filter(|joint| joint.kind.is(kinds::JOINTS) && joint.kind != Kind::Gear) {
                add(
                    Cause::Joint(joint.kind),
                    Some(joint).filter(|it| it.label().is_some()),
                    self.pull_of(joint, member),
                );
            }
        }
        let largest = forces.iter().fold(0.0, |largest, force| force.vector.length().max(largest));
        forces.retain(|force| force.vector.length() > NEGLIGIBLE * largest);
        forces
    }

    fn pull_of(&self, joint: &Object, member: &Object) -> DVec2 {
        let on_a = self.physics.joint_force(joint.id.slot);
        match joint.props.get(Field::Over).and_then(Value::points) {
            _ if joint.props.get(Field::A).and_then(Value::object) == Some(member.id) => on_a,
            Some(over) => {
                let toward = (over[1] - self.tied_points(&joint.props)[1]).normalize_or_zero();
                toward * on_a.length() * self.number(joint, Field::Ratio)
            }
            None => -on_a,
        }
    }

    /// Whether the body's `show` has this word.
    pub fn shows(&self, object: &Object, word: &str) -> bool {
        self.given(object, Field::Show).is_some_and(|show| show.items().contains(&Value::text(word)))
    }

    /// The bodies that are drawn with arrows.
    pub fn arrowed(&self) -> impl Iterator<Item = &Object> {
        let objects = self.arrowed_slots.iter().map(|slot| self.in_slot(*slot));
        objects.filter(|object| object.look.is_shown && self.compound_of(object.id.slot).is_none())
    }

    /// The force that sets the scale of all the arrows: the greatest weight among their bodies, so that it holds still.
    /// With no gravity it is the greatest lasting force that they have had.
    pub fn reference_force(&self) -> f64 {
        let bodies = self.arrowed().map(|object| self.body(object)).filter(|body| !body.fixed);
        let weight = bodies.fold(0.0, |most, body| (body.gravity.length() * body.mass).max(most));
        if weight > 0.0 { weight } else { self.greatest_force }
    }

    pub(super) fn note_greatest_force(&mut self) {
        let forces = self.arrowed().filter(|it| self.shows(it, "forces")).flat_map(|object| self.forces_on(object));
        let lasting = forces.filter(|force| !matches!(force.cause, Cause::Normal | Cause::Friction));
        self.greatest_force = lasting.fold(self.greatest_force, |most, force| force.vector.length().max(most));
    }
}
