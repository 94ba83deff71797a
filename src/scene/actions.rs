//! What objects do when asked: rebuild, shatter, feel.

use super::{Field, Id, Kind, Object, Props, Scene, Value};
use crate::geometry::{Bounds, Generator, Pose, polygon, shatter::shatter};
use crate::limits;
use crate::physics::probe::{self, Sample};
use crate::physics::{Shape, TOP_SPEED};
use crate::spelling::grouped;
use glam::DVec2;

impl Scene {
    /// Small enough to read, and to type back in.
    pub(super) fn draw_seed(&mut self) -> u32 {
        self.generators.shapes.up_to(999_999_999) as u32
    }

    pub(super) fn asteroid_seed(&self, asteroid: &Object) -> i64 {
        if let Some(Value::Int(seed)) = asteroid.props.get(Field::Seed) { *seed } else { asteroid.default_seed.into() }
    }

    /// Gives an asteroid a new outline. One with a seed of its own takes the next that follows from it.
    pub fn build_asteroid(&mut self, id: Id, splits: Option<Value>) -> Result<(), String> {
        let Some(object) = self.object(id) else { return Ok(()) };
        if object.props.get(Field::Seed).is_some() {
            let next = Generator::new(self.asteroid_seed(object) as u64).up_to(999_999_999) as i64;
            self.in_slot_mut(id.slot).props.set(Field::Seed, Value::Int(next));
        } else {
            self.in_slot_mut(id.slot).default_seed = self.draw_seed();
        }
        if let Some(splits) = splits {
            self.in_slot_mut(id.slot).props.set(Field::Splits, splits);
        }
        self.rebuild(id.slot)
    }

    pub fn split_asteroid(&mut self, id: Id) -> Result<(), String> {
        match self.object(id).map(|object| self.number(object, Field::Splits) as u32) {
            Some(limits::SPLITS) => Err(format!("it is already at the limit of {} splits", limits::SPLITS)),
            Some(splits) => self.set(id, Field::Splits, Value::Int(i64::from(splits) + 1)),
            None => Ok(()),
        }
    }

    /// Adds to a body's velocity. At a point it adds spin too, which a ball then keeps as its own.
    pub fn push(&mut self, id: Id, change: DVec2, at: Option<DVec2>) -> Result<(), String> {
        if let Some(whole) = self.compound_of(id.slot) {
            return self.push(self.in_slot(whole).id, change, at);
        }
        let spin = self.physics.body(id.slot).spin;
        self.physics.edit(id.slot).push(change, at);
        self.carry_parts(id.slot);
        match self.physics.body(id.slot).spin {
            turned if turned != spin => self.set(id, Field::Spin, Value::Num(turned)),
            _ => Ok(()),
        }
    }

    /// Moves a body by its velocity and spin alone.
    pub fn advance(&mut self, id: Id, ticks: f64) {
        let whole = self.whole_of(id.slot);
        self.physics.place(whole).advance(ticks);
        self.carry_parts(whole);
    }

    /// Replaces a body with polygons that tile it and move as its parts did.
    pub fn shatter(&mut self, id: Id, count: usize) -> Result<Vec<Id>, String> {
        let Some(object) = self.object(id).cloned() else { return Ok(Vec::new()) };
        if object.kind == Kind::Cutout {
            return self.shatter_cutout(id, count);
        }
        let body = self.body(&object).clone();
        let Shape::Polygon(contour) = &body.shape else { return Ok(Vec::new()) };
        if self.count() + count > limits::OBJECTS + 1 {
            return Err(format!(
                "its pieces would take the scene past its limit of {} objects",
                grouped(limits::OBJECTS)
            ));
        }
        let pieces = shatter(&contour.points, count, &mut self.generators.shapes)
            .ok_or(format!("it is too small to break into {count} pieces"))?;
        let inherited = self.heritage(&object);
        let own_mass = self.weight(&object).filter(|(field, _)| *field == Field::Mass).map(|_| body.mass);
        let image_area = self.image_area(&object).filter(|_| object.look.has_image);
        self.remove(id);
        let pose = Pose::new(body.pos, body.angle);
        let make = |corners: Vec<DVec2>| {
            let (centre, mut props) = (polygon::centre_of_mass(&corners), inherited.clone());
            let velocity = body.vel + pose.turn(centre - contour.centre).perp() * body.spin;
            props.set(Field::Points, Value::Points(corners.iter().map(|corner| corner - centre).collect()));
            props.set(Field::Pos, Value::Vec(pose.place(centre)));
            props.set(Field::Vel, Value::Vec(velocity.clamp_length_max(TOP_SPEED)));
            props.set(Field::Angle, Value::Num(body.angle));
            props.set(Field::Spin, Value::Num(body.spin));
            props.set(
                Field::Mass,
                own_mass.map_or(Value::Nil, |mass| {
                    Value::Num((mass * polygon::signed_area(&corners).abs() / contour.area).max(1e-6))
                }),
            );
            props.set(
                Field::ImageArea,
                image_area.map_or(Value::Nil, |area| Value::Points([area.min - centre, area.max - centre].into())),
            );
            self.create(Kind::Polygon, props)
        };
        pieces.into_iter().map(make).collect()
    }

    /// The look, material and tag that a body's fragments get.
    fn heritage(&self, object: &Object) -> Props {
        let carries =
            |field: Field| !matches!(field, Field::Name | Field::Inertia) && Kind::Polygon.field(field).is_some();
        let mut props: Props = object.props.iter().filter(|(field, _)| carries(*field)).cloned().collect();
        // A default colour would differ from piece to piece, and a lifetime would start again.
        for field in [Field::Color, Field::Stroke]
            .into_iter()
            .filter(|field| self.given(object, *field).is_none())
            .chain([Field::Lifetime])
        {
            props.set(field, self.get(object, field));
        }
        props
    }

    /// Where a body's picture lies, relative to its position. A fragment shows its part of the whole body's.
    pub fn image_area(&self, object: &Object) -> Option<Bounds> {
        match (object.props.get(Field::ImageArea).and_then(Value::points), &self.body(object).shape) {
            (Some(corners), _) => Some(Bounds::around(corners.iter().copied())),
            (_, Shape::Circle(radius)) => Some(Bounds::of_circle(DVec2::ZERO, *radius)),
            (_, Shape::Polygon(contour)) => Some(Bounds::around(contour.points.iter().copied())),
            (_, Shape::Compound(compound)) => Some(compound.bounds()),
            _ => None,
        }
    }

    /// What a probe feels of one object, or of every land, wall and side that is active and no sensor.
    pub fn sample(&self, probe: &Object, target: Option<Id>) -> Option<Sample> {
        let (centre, radius) = (self.body(probe).pos, self.number(probe, Field::Radius));
        let targets: Vec<_> = match target {
            Some(id) => vec![self.body(self.object(id)?).placed()],
            None => {
                let surfaces = self
                    .surface_slots
                    .iter()
                    .map(|slot| self.physics.body(*slot))
                    .filter(|body| body.active && !body.sensor);
                surfaces
                    .map(|body| body.placed())
                    .filter(|placed| placed.bounds().distance_squared(centre) <= 9.0 * radius * radius)
                    .collect()
            }
        };
        probe::sample(centre, radius, self.number(probe, Field::Segments) as usize, &targets)
    }
}
