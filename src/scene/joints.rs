//! Joints as objects. A joint keeps its anchors and its angle at rest among its own values, so a reload merges them too.

use super::{Field, Kind, Kinds, Object, Props, Scene, Value, kinds};
use crate::geometry::{Pose, unit};
use crate::physics::{Body, Freedom, Joint, Preset};
use glam::DVec2;
use std::f64::consts::TAU;

/// Of a spring with no stiffness given, in ticks.
const SPRING_PERIOD: f64 = 30.0;
/// What a motor with no torque given can do to both bodies at its rim, in pixels a tick²: 50 times the usual gravity.
const MOTOR_PULL: f64 = 20.0;
/// The joints that hold a body in the place and at the angle that it has. They can do without `b`.
const SEATED: Kinds = kinds::PIN | kinds::WELD | kinds::RAILS;
const ENDS: [(Field, Field); 2] = [(Field::A, Field::AnchorA), (Field::B, Field::AnchorB)];

fn anchor_on(body: &Body, point: DVec2) -> Value {
    Value::Vec(Pose::new(body.pos, body.angle).localize(point))
}

impl Scene {
    fn member(&self, props: &Props, field: Field) -> Option<&Body> {
        self.object(props.get(field)?.object()?).map(|object| self.body(object))
    }

    /// Where a joint with these values is tied, in the scene.
    pub fn tied_points(&self, props: &Props) -> [DVec2; 2] {
        ENDS.map(|(end, anchor)| {
            let anchor = [end, anchor].into_iter().find_map(|field| props.get(field)?.vector()).unwrap_or_default();
            self.member(props, end).map_or(anchor, |body| Pose::new(body.pos, body.angle).place(anchor))
        })
    }

    /// Fills in what a joint takes from where its bodies are now.
    pub(super) fn complete_joint(&self, kind: Kind, props: &mut Props) -> Result<(), String> {
        let [at, at_a, at_b] = [Field::At, Field::AtA, Field::AtB].map(|field| props.take(field).vector());
        self.check_values(kind, props)?;
        let (Some(a), b) = (self.member(props, Field::A), self.member(props, Field::B)) else { return Ok(()) };
        let [first, second] =
            ENDS.map(|(end, _)| props.get(end).and_then(Value::object).map(|id| self.whole_of(id.slot)));
        if first == second {
            return Err("a joint's a and b must be different bodies, but these are fused into one".into());
        }
        if kind.is(SEATED) {
            let at = at.or(props.get(Field::B).and_then(Value::vector)).unwrap_or(a.pos);
            let b_angle = b.map_or(0.0, |b| b.angle);
            props.set(Field::AnchorA, anchor_on(a, at));
            props.set(
                Field::AnchorB,
                b.map_or(if kind == Kind::Pin { Value::Nil } else { Value::Vec(at) }, |b| anchor_on(b, at)),
            );
            props.set(Field::RestAngle, Value::Num(a.angle - b_angle));
            if kind.is(kinds::RAILS) {
                props.set(Field::AxisAngle, Value::Num(b_angle));
            } else if kind == Kind::Pin && props.get(Field::B).is_none() {
                props.set(Field::B, Value::Vec(at));
            }
        } else if kind != Kind::Gear {
            at_a.into_iter().for_each(|at| _ = props.set(Field::AnchorA, anchor_on(a, at)));
            match (at_b, b) {
                (Some(at), Some(b)) => _ = props.set(Field::AnchorB, anchor_on(b, at)),
                (Some(at), None) => _ = props.set(Field::B, Value::Vec(at)),
                (None, _) => {}
            }
            if props.get(Field::Length).is_none() {
                let [a, b] = self.tied_points(props);
                let length = match props.get(Field::Over).and_then(Value::points) {
                    Some(over) => a.distance(over[0]) + props.number(Field::Ratio).unwrap_or(1.0) * b.distance(over[1]),
                    None => a.distance(b),
                };
                props.set(Field::Length, Value::Num(length));
            }
        }
        Ok(())
    }

    fn check_values(&self, kind: Kind, props: &Props) -> Result<(), String> {
        let is_gone =
            |field: Field| props.get(field).and_then(Value::object).is_some_and(|id| self.object(id).is_none());
        let has_two_points = props.get(Field::Over).and_then(Value::points).is_some_and(|over| over.len() == 2);
        match (props.get(Field::A), props.get(Field::B)) {
            (None, _) => Err(format!("{} needs a, the body that it holds", kind.title())),
            (_, None) if kind == Kind::Gear => Err("Gear needs b, another body".into()),
            (_, None) if !kind.is(SEATED) => Err(format!("{} needs b, another body or a fixed point", kind.title())),
            (a, b) if a == b => Err("a joint's a and b must be different bodies".into()),
            _ if is_gone(Field::A) || is_gone(Field::B) => {
                Err("a joint can't hold a body that has been removed".into())
            }
            _ if kind == Kind::Pulley && !has_two_points => {
                Err("Pulley needs over, the two points that its rope runs over, such as { {300, 50}, {500, 50} }"
                    .into())
            }
            _ if kind == Kind::Gear && props.number(Field::Ratio).is_some_and(|ratio| ratio.abs() < 1e-4) => {
                Err("a gear's ratio can't be 0, or nearer to it than 0.0001".into())
            }
            _ => Ok(()),
        }
    }

    pub(super) fn check_joint(&self, joint: &Object) -> Result<(), String> {
        self.check_values(joint.kind, &joint.props)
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
            (Field::A | Field::B, _) if joint.kind == Kind::Pin => {
                _ = props.set(Field::At, self.joint_field(joint, Field::At))
            }
            (Field::A, _) | (Field::AtA, Value::Nil) => _ = props.take(Field::AnchorA),
            (Field::B, _) | (Field::AtB, Value::Nil) => _ = props.take(Field::AnchorB),
            (Field::Ratio, _) => _ = props.take(Field::Length),
            _ => {}
        }
        props.set(field, value);
        self.complete_joint(joint.kind, &mut props)?;
        Ok(joint.props.changes_to(&props).into_iter().map(|(field, _, new)| (field, new)).collect())
    }

    /// Keeps the joints on a body in their places when its `pos` has moved by the opposite of `shift`, unturned.
    pub(super) fn shift_anchors(&mut self, slot: u32, shift: DVec2) {
        for joint in self.joints_of(slot) {
            let props = &mut self.in_slot_mut(joint.slot).props;
            for (end, anchor) in ENDS {
                let is_on_body = props.get(end).and_then(Value::object).is_some_and(|id| id.slot == slot);
                if let Some(old) = props.get(anchor).and_then(Value::vector).filter(|_| is_on_body) {
                    props.set(anchor, Value::Vec(old + shift));
                }
            }
            self.refresh_joint(joint.slot);
        }
    }

    /// The joint as physics has it, whether or not it is active. One on a part holds that part's compound.
    pub fn joint(&self, joint: &Object) -> Joint {
        let props = &joint.props;
        let mounts = ENDS.map(|(end, _)| props.get(end).and_then(Value::object).map(|id| self.mount(id.slot)));
        let anchors = [0, 1].map(|side| {
            let anchor =
                <[_; 2]>::from(ENDS[side]).into_iter().find_map(|field| props.get(field)?.vector()).unwrap_or_default();
            mounts[side].map_or(anchor, |(_, pos, angle)| Pose::new(pos, angle).place(anchor))
        });
        let [a, b] = mounts.map(|mount| mount.map(|(slot, ..)| slot));
        let preset = self.preset(joint, mounts.map(|mount| mount.map_or(0.0, |(.., angle)| angle)));
        Joint {
            collides: self.resolve(joint, Field::Collide).is_true(),
            ..Joint::new(a.unwrap_or_default(), b, anchors, preset)
        }
    }

    /// `seats` are the angles of its two bodies on those that the physics has.
    fn preset(&self, joint: &Object, seats: [f64; 2]) -> Preset {
        let props = &joint.props;
        let number = |field| self.get(joint, field).number().unwrap_or_default();
        let angle = props.number(Field::RestAngle).unwrap_or_default() - seats[0] + seats[1];
        let axis = || {
            let given = self.joint_field(joint, Field::Axis).vector().unwrap_or(DVec2::X).normalize();
            unit(seats[1] - props.number(Field::AxisAngle).unwrap_or_default()).rotate(given)
        };
        let limits = |from: f64| {
            props
                .get(Field::Limits)
                .map(|limits| [0, 1].map(|end| from + limits.items()[end].number().unwrap_or_default()))
        };
        let spring =
            |rest: f64| Some([rest, number(Field::Stiffness), number(Field::Damping)]).filter(|it| it[1] > 0.0);
        let motor = |most: Field| props.number(Field::Motor).map(|speed| [speed, number(most)]);
        match joint.kind {
            Kind::Pin => Preset::Pin {
                turn: Freedom { limits: limits(angle), spring: spring(angle), motor: motor(Field::Torque) },
            },
            Kind::Weld => Preset::Weld { angle },
            Kind::Slider => {
                let slide = Freedom { limits: limits(0.0), spring: None, motor: motor(Field::Thrust) };
                Preset::Slider { axis: axis(), angle, slide }
            }
            Kind::Wheel => Preset::Wheel {
                axis: axis(),
                slide: Freedom { limits: limits(0.0), spring: spring(0.0), motor: None },
                turn: Freedom { motor: motor(Field::Torque), ..Freedom::FREE },
            },
            Kind::Rod => Preset::Rod { length: number(Field::Length) },
            Kind::Rope => Preset::Rope { length: number(Field::Length) },
            Kind::Spring => Preset::Spring {
                length: number(Field::Length),
                stiffness: number(Field::Stiffness),
                damping: number(Field::Damping),
            },
            Kind::Pulley => Preset::Pulley {
                over: props
                    .get(Field::Over)
                    .and_then(Value::points)
                    .map_or([DVec2::ZERO; 2], |over| [over[0], over[1]]),
                ratio: number(Field::Ratio),
                length: number(Field::Length),
            },
            Kind::Gear => Preset::Gear { ratio: number(Field::Ratio) },
            // They are all named, so that the compiler points here for a new kind.
            kind @ (Kind::Ball
            | Kind::Asteroid
            | Kind::Box
            | Kind::Polygon
            | Kind::Capsule
            | Kind::Compound
            | Kind::Cutout
            | Kind::Water
            | Kind::Wall
            | Kind::Land
            | Kind::Probe
            | Kind::Field
            | Kind::Side
            | Kind::Scene
            | Kind::World
            | Kind::Camera
            | Kind::Walls
            | Kind::Defaults
            | Kind::Style
            | Kind::Sound
            | Kind::Tone
            | Kind::Plot
            | Kind::Tilemap
            | Kind::Sprite
            | Kind::Particles
            | Kind::Canvas
            | Kind::Timer
            | Kind::Tween
            | Kind::Animation
            | Kind::Tile) => unreachable!("{} is not a joint", kind.title()),
        }
    }

    /// A field that follows a body is tied to it as a joint is, and is left alone here.
    pub(super) fn refresh_joint(&mut self, slot: u32) {
        let object = self.in_slot(slot);
        if !object.kind.is(kinds::JOINTS) {
            return;
        }
        let joint = self.joint(object);
        // Two parts of one compound need no joint until it breaks apart.
        let is_active = self.resolve(object, Field::Active).is_true() && Some(joint.a) != joint.b;
        let [a, b] = ENDS.map(|(end, _)| object.props.get(end).and_then(Value::object).map(|id| id.slot));
        self.directory.tie(slot, a.map(|a| [a, b.unwrap_or(a)]));
        if self.physics.joint(slot).map_or(is_active, |old| !is_active || !old.is_like(&joint)) {
            self.physics.set_joint(slot, is_active.then_some(joint));
        }
    }

    /// The fields that are worked out from a joint's bodies.
    pub(super) fn joint_field(&self, joint: &Object, field: Field) -> Value {
        let props = &joint.props;
        let whole =
            |end: Field| Some(self.physics.body(self.whole_of(self.object(props.get(end)?.object()?)?.id.slot)));
        let free = || [Field::A, Field::B].into_iter().filter_map(whole).filter(|body| !body.fixed);
        let (mass, swing) = (|| free().map(|body| body.mass).sum::<f64>(), (TAU / SPRING_PERIOD).powi(2));
        match (field, props.get(if field == Field::At { Field::B } else { field }), joint.kind) {
            (Field::At, Some(Value::Vec(point)), _) => Value::Vec(*point),
            (Field::At | Field::AtA | Field::AtB, ..) => {
                Value::Vec(self.tied_points(props)[usize::from(field == Field::AtB)])
            }
            (_, Some(own), _) => own.clone(),
            (Field::Axis, _, kind) => Value::Vec(if kind == Kind::Wheel { DVec2::Y } else { DVec2::X }),
            (Field::Stiffness, _, Kind::Pin) => Value::Nil,
            (Field::Stiffness, _, Kind::Wheel) => Value::Num(swing * mass() / 2.0),
            (Field::Stiffness, ..) => Value::Num(swing / free().map(|body| 1.0 / body.mass).sum::<f64>().max(1e-15)),
            (Field::Thrust, ..) => Value::Num(mass() * MOTOR_PULL),
            _ => {
                let anchor = props.get(Field::AnchorA).and_then(Value::vector).unwrap_or_default();
                let rim = whole(Field::A).map_or(0.0, |a| a.shape.bounding_radius()) + anchor.length();
                Value::Num(mass() * rim * MOTOR_PULL)
            }
        }
    }
}
