//! Joints as objects. A pin keeps its anchors and its angle at rest among its own values, so a reload merges them too.

use super::{Field, Kind, Object, Props, Scene, Value};
use crate::geometry::Pose;
use crate::physics::{Body, Joint, Preset};
use std::f64::consts::TAU;

/// Of a spring with no stiffness given, in ticks.
const SPRING_PERIOD: f64 = 30.0;
/// What a motor with no torque given can do to both bodies at its rim, in pixels a tick²: 50 times the usual gravity.
const MOTOR_PULL: f64 = 20.0;

impl Scene {
    fn member(&self, props: &Props, field: Field) -> Option<&Body> {
        self.object(props.get(field)?.object()?).map(|object| self.body(object))
    }

    /// Fills in what a joint takes from where its bodies are now.
    pub(super) fn complete_joint(&self, kind: Kind, props: &mut Props) -> Result<(), String> {
        let at = props.take(Field::At).vector();
        self.check_ends(kind, props)?;
        let (Some(a), b) = (self.member(props, Field::A), self.member(props, Field::B)) else { return Ok(()) };
        let point = props.get(Field::B).and_then(Value::vector);
        if kind == Kind::Pin {
            let at = at.or(point).unwrap_or(a.pos);
            let anchor = |body: &Body| Value::Vec(Pose::new(body.pos, body.angle).localize(at));
            props.set(Field::AnchorA, anchor(a));
            props.set(Field::AnchorB, b.map_or(Value::Nil, anchor));
            props.set(Field::RestAngle, Value::Num(a.angle - b.map_or(0.0, |b| b.angle)));
            if props.get(Field::B).is_none() {
                props.set(Field::B, Value::Vec(at));
            }
        } else if props.get(Field::Length).is_none() {
            props.set(Field::Length, Value::Num(a.pos.distance(b.map(|b| b.pos).or(point).unwrap_or_default())));
        }
        Ok(())
    }

    fn check_ends(&self, kind: Kind, props: &Props) -> Result<(), String> {
        let is_gone =
            |field: Field| props.get(field).and_then(Value::object).is_some_and(|id| self.object(id).is_none());
        match (props.get(Field::A), props.get(Field::B)) {
            (None, _) => Err(format!("{} needs a, the body that it holds", kind.title())),
            (_, None) if kind != Kind::Pin => Err(format!("{} needs b, another body or a fixed point", kind.title())),
            (a, b) if a == b => Err("a joint's a and b must be different bodies".into()),
            _ if is_gone(Field::A) || is_gone(Field::B) => {
                Err("a joint can't hold a body that has been removed".into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_joint(&self, joint: &Object) -> Result<(), String> {
        self.check_ends(joint.kind, &joint.props)
    }

    pub(super) fn joint_changes(
        &self,
        joint: &Object,
        field: Field,
        value: Value,
    ) -> Result<Vec<(Field, Value)>, String> {
        let mut props = joint.props.clone();
        let is_on_point = props.get(Field::B).is_some_and(|b| b.vector().is_some());
        match (field, &value) {
            // Moving the point carries the body along.
            (Field::B, Value::Vec(_)) if is_on_point => return Ok(vec![(field, value)]),
            (Field::At, _) if is_on_point => _ = props.take(Field::B),
            (Field::A | Field::B, _) => _ = props.set(Field::At, self.joint_field(joint, Field::At)),
            _ => {}
        }
        props.set(field, value);
        self.complete_joint(joint.kind, &mut props)?;
        Ok(joint.props.changes_to(&props).into_iter().map(|(field, _, new)| (field, new)).collect())
    }

    /// The joint as physics has it, whether or not it is active.
    pub fn joint(&self, joint: &Object) -> Joint {
        let props = &joint.props;
        let [a, b] = [Field::A, Field::B].map(|end| props.get(end).and_then(Value::object).map(|id| id.slot));
        let vector = |field| props.get(field).and_then(Value::vector);
        let anchors =
            [vector(Field::AnchorA), vector(Field::B).or(vector(Field::AnchorB))].map(Option::unwrap_or_default);
        let number = |field| self.get(joint, field).number().unwrap_or_default();
        let preset = match joint.kind {
            Kind::Pin => {
                let rest = props.number(Field::RestAngle).unwrap_or_default();
                let limits = props
                    .get(Field::Limits)
                    .map(|limits| [0, 1].map(|end| rest + limits.items()[end].number().unwrap_or_default()));
                Preset::Pin { motor: props.number(Field::Motor), torque: number(Field::Torque), limits }
            }
            Kind::Rod => Preset::Rod { length: number(Field::Length) },
            Kind::Rope => Preset::Rope { length: number(Field::Length) },
            Kind::Spring => Preset::Spring {
                length: number(Field::Length),
                stiffness: number(Field::Stiffness),
                damping: number(Field::Damping),
            },
            // They are all named, so that the compiler points here for a new kind.
            kind @ (Kind::Ball
            | Kind::Asteroid
            | Kind::Box
            | Kind::Polygon
            | Kind::Wall
            | Kind::Land
            | Kind::Probe
            | Kind::Side
            | Kind::Scene
            | Kind::World
            | Kind::Camera
            | Kind::Walls
            | Kind::Defaults
            | Kind::Style
            | Kind::Sound
            | Kind::Tone) => unreachable!("{} is not a joint", kind.title()),
        };
        Joint::new(a.unwrap_or_default(), b, anchors, preset)
    }

    pub(super) fn refresh_joint(&mut self, slot: u32) {
        let object = self.in_slot(slot);
        let (joint, is_active) = (self.joint(object), self.resolve(object, Field::Active).is_true());
        self.directory.tie(slot, Some([joint.a, joint.b.unwrap_or(joint.a)]));
        if self.physics.joint(slot).map_or(is_active, |old| !is_active || !old.is_like(&joint)) {
            self.physics.set_joint(slot, is_active.then_some(joint));
        }
    }

    pub(super) fn joint_field(&self, joint: &Object, field: Field) -> Value {
        let members = || [Field::A, Field::B].into_iter().filter_map(|end| self.member(&joint.props, end));
        let free = || members().filter(|body| !body.fixed);
        match (field, joint.props.get(if field == Field::At { Field::B } else { field })) {
            (Field::At, Some(Value::Vec(point))) => Value::Vec(*point),
            (Field::At, _) => Value::Vec(self.physics.joint_ends(&self.joint(joint))[0]),
            (_, Some(own)) => own.clone(),
            (Field::Stiffness, _) => {
                Value::Num((TAU / SPRING_PERIOD).powi(2) / free().map(|body| 1.0 / body.mass).sum::<f64>().max(1e-15))
            }
            _ => {
                let anchor = joint.props.get(Field::AnchorA).and_then(Value::vector).unwrap_or_default();
                let rim = members().next().map_or(0.0, |a| a.shape.bounding_radius()) + anchor.length();
                Value::Num(free().map(|body| body.mass).sum::<f64>() * rim * MOTOR_PULL)
            }
        }
    }
}
