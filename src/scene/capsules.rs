//! A capsule's `from` and `to`, which stand in for its position, angle and length.

use super::{Field, Object, Props, Scene, Value};
use crate::geometry::{angle_of, unit};
use crate::physics::Body;
use glam::DVec2;

/// The position, the angle and the length.
fn between(from: DVec2, to: DVec2) -> Result<(DVec2, f64, f64), String> {
    match from.distance(to) {
        length @ ..=1e6 => Ok((from.midpoint(to), angle_of(to - from), length)),
        _ => Err("a capsule's from and to can be no more than 1000000 pixels apart".into()),
    }
}

pub(super) fn gather_ends(props: &mut Props, body: &mut Body) -> Result<(), String> {
    match [Field::From, Field::To].map(|end| props.take(end).vector()) {
        [None, None] => Ok(()),
        [Some(from), Some(to)] => {
            let length;
            (body.pos, body.angle, length) = between(from, to)?;
            props.set(Field::Length, Value::Num(length));
            Ok(())
        }
        _ => Err("Capsule needs both from and to, or neither".into()),
    }
}

impl Scene {
    /// The centres of its two ends.
    pub fn capsule_ends(&self, capsule: &Object) -> [DVec2; 2] {
        let body = self.body(capsule);
        let half = unit(body.angle) * self.number(capsule, Field::Length) / 2.0;
        [body.pos - half, body.pos + half]
    }

    /// Moves one end, and leaves the other where it is.
    pub(super) fn set_capsule_end(&mut self, slot: u32, field: Field, value: &Value) -> Result<(), String> {
        let mut ends = self.capsule_ends(self.in_slot(slot));
        ends[usize::from(field == Field::To)] = value.vector().ok_or(format!("{} can't be {value}", field.name()))?;
        let (pos, angle, length) = between(ends[0], ends[1])?;
        self.write(slot, [(Field::Length, Value::Num(length))])?;
        self.set_motion(slot, Field::Pos, &Value::Vec(pos))?;
        self.set_motion(slot, Field::Angle, &Value::Num(angle))
    }
}
