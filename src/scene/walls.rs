//! Walls and sides.
//!
//! A wall keeps its points as they were written, with the `Pivot` that it had then. So they read back exactly until it
//! moves, and a reload sees an edit to them apart from a move.

use super::{Field, Id, Kind, Object, Props, Scene, Value};
use crate::geometry::{Pose, polygon};
use crate::physics::{Contour, Shape, Side};
use glam::DVec2;
use std::sync::Arc;

const SIDES: [Field; 4] = [Field::Bottom, Field::Right, Field::Left, Field::Top];

/// Turns a new wall's `from` and `to` into its points, and gives the first.
pub(super) fn gather_points(props: &mut Props) -> Result<DVec2, String> {
    match (
        props.take(Field::From).vector(),
        props.take(Field::To).vector(),
        props.get(Field::Points).and_then(Value::points),
    ) {
        (Some(from), Some(to), None) => {
            props.set(Field::Points, Value::Points([from, to].into()));
            Ok(from)
        }
        (None, None, Some(points)) => Ok(points.first().copied().unwrap_or_default()),
        _ => Err("Wall needs either from and to, or points, such as Wall { from = {0, 500}, to = {800, 550} }".into()),
    }
}

fn written(wall: &Object) -> (Arc<[DVec2]>, DVec2) {
    let points = wall.props.get(Field::Points).and_then(Value::points).cloned().unwrap_or_default();
    (points, wall.props.get(Field::Pivot).and_then(Value::vector).unwrap_or_default())
}

impl Scene {
    pub(super) fn wall_shape(&self, wall: &Object) -> Result<Shape, String> {
        let (points, pivot) = written(wall);
        let (local, closed): (Arc<[_]>, _) =
            (points.iter().map(|point| point - pivot).collect(), self.resolve(wall, Field::Closed).is_true());
        if polygon::without_repeats(&local, closed).len() < 2 {
            return Err("a wall's points, or its from and to, must be at least 2 different points".into());
        }
        Ok(Shape::Wall(Arc::new(Contour::wall(local, closed, self.number(wall, Field::Thickness)))))
    }

    /// In scene coordinates, where the wall is now.
    fn wall_points(&self, wall: &Object) -> Arc<[DVec2]> {
        let ((points, pivot), body) = (written(wall), self.body(wall));
        let pose = Pose::new(body.pos, body.angle);
        if (body.pos, body.angle) == (pivot, 0.0) {
            points
        } else {
            points.iter().map(|point| pose.place(point - pivot)).collect()
        }
    }

    pub(super) fn wall_field(&self, wall: &Object, field: Field) -> Value {
        let points = self.wall_points(wall);
        match field {
            Field::From => Value::Vec(points[0]),
            Field::To => Value::Vec(points[points.len() - 1]),
            _ => Value::Points(points),
        }
    }

    pub(super) fn wall_changes(
        &self,
        wall: &Object,
        field: Field,
        value: &Value,
    ) -> Result<Vec<(Field, Value)>, String> {
        let (mut points, body) = (self.wall_points(wall).to_vec(), self.body(wall));
        match (field, value) {
            (Field::From, Value::Vec(from)) => points[0] = *from,
            (Field::To, Value::Vec(to)) => points.last_mut().into_iter().for_each(|last| *last = *to),
            (_, Value::Points(all)) => points = all.to_vec(),
            _ => return Err(format!("a wall can't do without its {}", field.name())),
        }
        if body.angle != 0.0 {
            points.iter_mut().for_each(|point| *point = body.pos + Pose::new(body.pos, body.angle).localize(*point));
        }
        Ok(vec![(Field::Points, Value::Points(points.into())), (Field::Pivot, Value::Vec(body.pos))])
    }

    /// The side that a key of `walls` names.
    pub fn side(&self, key: Field) -> Option<Id> {
        let side = Side::ALL[SIDES.iter().position(|side| *side == key)?];
        self.physics.side(side).map(|slot| self.in_slot(slot).id)
    }

    /// Makes, moves or removes a side. Its object keeps the value under the same key.
    pub(super) fn set_side(&mut self, key: Field, value: Value) -> Result<(), String> {
        match (self.side(key), value) {
            (side, Value::Nil | Value::Bool(false)) => side.into_iter().for_each(|side| self.remove(side)),
            (Some(side), value) => self.write(side.slot, [(key, value)])?,
            (None, value) => {
                _ = self
                    .create(Kind::Side, [(Field::Name, Value::text(key.name())), (key, value)].into_iter().collect())?
            }
        }
        Ok(())
    }

    pub(super) fn place_side(&mut self, slot: u32) {
        let object = self.in_slot(slot);
        let Some((side, value)) =
            Side::ALL.into_iter().zip(SIDES).find_map(|(side, key)| Some((side, object.props.get(key)?)))
        else {
            return;
        };
        let mut pos = DVec2::ZERO;
        pos[side.axis()] = value.number().unwrap_or(if matches!(side, Side::Left | Side::Top) {
            0.0
        } else {
            self.size()[side.axis()]
        });
        self.physics.put_side(slot, side, pos);
    }

    /// After a change to the scene's size, which sides and fitted lands follow.
    pub(super) fn follow_size(&mut self) -> Result<(), String> {
        let follows =
            |object: &&Object| object.kind == Kind::Side || object.props.get(Field::Fit).is_some_and(Value::is_true);
        let slots: Vec<_> = self.objects().filter(follows).map(|object| object.id.slot).collect();
        slots.into_iter().try_for_each(|slot| self.rebuild(slot))
    }
}
