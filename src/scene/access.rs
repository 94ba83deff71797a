//! Reading and writing an object's fields. Constructors, assignments and the merge all come through here.

use super::directory::Directory;
use super::field::{Access, Unset};
use super::{Field, Id, Kind, Object, Props, Scene, Value, kinds};
use crate::physics::{Body, Shape, TOP_SPEED};
use glam::DVec2;

#[inline]
pub(super) fn read_motion(body: &Body, whole: u8, field: Field) -> Value {
    let number = match field {
        Field::Pos => return Value::Vec(body.pos),
        Field::Vel => return Value::Vec(body.vel),
        Field::X => body.pos.x,
        Field::Y => body.pos.y,
        Field::Vx => body.vel.x,
        Field::Vy => body.vel.y,
        Field::Angle => body.angle,
        _ => body.spin,
    };
    as_written(number, whole, field)
}

#[inline]
pub(super) fn as_written(number: f64, whole: u8, field: Field) -> Value {
    if whole >> field as u8 & 1 == 1 && number as i64 as f64 == number {
        Value::Int(number as i64)
    } else {
        Value::Num(number)
    }
}

#[inline]
pub(super) fn write_motion(body: &mut Body, whole: &mut u8, field: Field, value: &Value) -> Result<(), String> {
    *whole = *whole & !(1 << field as u8) | u8::from(matches!(value, Value::Int(_))) << field as u8;
    match (field, value.number(), value.vector()) {
        (Field::Pos, _, Some(pos)) => body.pos = pos,
        (Field::Vel, _, Some(vel)) if vel.abs().max_element() <= TOP_SPEED => body.vel = vel,
        (Field::Vel, _, Some(_)) => {
            return Err(format!("vel takes a vector with parts from -{TOP_SPEED} to {TOP_SPEED}, not {value}"));
        }
        (Field::X, Some(x), _) => body.pos.x = x,
        (Field::Y, Some(y), _) => body.pos.y = y,
        (Field::Vx, Some(vx), _) => body.vel.x = vx,
        (Field::Vy, Some(vy), _) => body.vel.y = vy,
        (Field::Angle, Some(angle), _) => body.angle = angle,
        (Field::Spin, Some(spin), _) => body.spin = spin,
        _ => return Err(format!("{} can't be {value}", field.name())),
    }
    Ok(())
}

impl Scene {
    /// The values that `defaults` gives the object's tag.
    #[inline]
    pub(super) fn tag_defaults(&self, object: &Object) -> Option<&Props> {
        let applies = !self.defaults.is_empty() && object.kind.is(kinds::BODIES | kinds::WALL);
        self.defaults.get(object.props.get(Field::Tag).filter(|_| applies)?.as_text()?)
    }

    /// The object's own value, or else its tag's.
    #[inline]
    pub fn given<'a>(&'a self, object: &'a Object, field: Field) -> Option<&'a Value> {
        object
            .props
            .get(field)
            .or_else(|| self.tag_defaults(object)?.get(field).filter(|_| object.kind.field(field).is_some()))
    }

    /// The given value, or else the world's or the default.
    #[inline]
    pub fn resolve(&self, object: &Object, field: Field) -> Value {
        self.given(object, field).cloned().unwrap_or_else(|| match object.kind.field(field).map(|def| def.unset) {
            Some(Unset::Inherited) => self.setting(Kind::World, field),
            unset => unset.map_or(Value::Nil, Unset::value),
        })
    }

    /// Of a field that always has a number.
    #[inline]
    pub fn number(&self, object: &Object, field: Field) -> f64 {
        self.resolve(object, field).number().unwrap_or_default()
    }

    /// The value in effect, as the script reads it.
    #[inline]
    pub fn get(&self, object: &Object, field: Field) -> Value {
        if field <= Field::Spin {
            read_motion(self.body(object), object.whole, field)
        } else {
            self.get_other(object, field)
        }
    }

    fn get_other(&self, object: &Object, field: Field) -> Value {
        let (body, given) = (self.body(object), self.given(object, field));
        match (field, &body.shape) {
            (Field::Kind, _) => Value::text(object.kind.name()),
            (Field::Alive, _) => Value::Bool(true),
            (Field::Count, _) if object.kind == Kind::Water => {
                Value::Int(self.drops_of(object).map_or(0, |(fluid, slot)| fluid.count(slot)) as i64)
            }
            (Field::Density | Field::Width | Field::Height, _) if object.kind == Kind::Water => {
                self.resolve(object, field)
            }
            (Field::Width | Field::Height, _) if object.kind == Kind::Cutout && given.is_none() => {
                let size = self.cut_of(object).map_or(DVec2::ZERO, |cut| cut.piece.bounds().size());
                whole_if_possible(size[usize::from(field == Field::Height)].round())
            }
            (Field::Count, _) => Value::Int(self.particle_count(object) as i64),
            _ if object.kind == Kind::Particles => self.resolve(object, field),
            (Field::Width | Field::Height | Field::Size | Field::Background, _) if object.kind == Kind::Tilemap => {
                self.map_field(object, field)
            }
            (Field::Width | Field::Height, _) if object.kind.is(kinds::SCENERY) => {
                let size =
                    if object.kind == Kind::Sprite { self.sprite_size(object) } else { self.canvas_size(object) };
                whole_if_possible(size[usize::from(field == Field::Height)])
            }
            (Field::Frame, _) if object.look.has_image || object.kind == Kind::Sprite => {
                Value::Int(self.shown_frame(object).ok().flatten().map_or(1, |(index, _)| index as i64 + 1))
            }
            (Field::Pixelated, _) => Value::Bool(self.is_pixelated(given)),
            (Field::Speed, _) => Value::Num(body.vel.length()),
            (Field::Held, _) => Value::Bool(self.held() == Some(object.id)),
            (Field::Asleep, _) => Value::Bool(self.physics.is_asleep(self.whole_of(object.id.slot))),
            (Field::Energy, _) => Value::Num(body.kinetic_energy()),
            (Field::Ground, _) => {
                let ground = self.physics.ground(self.whole_of(object.id.slot));
                ground.map_or(Value::Nil, |slot| Value::Object(self.in_slot(self.whole_of(slot)).id))
            }
            (Field::Force, _) => Value::Vec(self.physics.joint_force(object.id.slot)),
            (Field::Mass | Field::Density, shape) => match self.weight(object) {
                Some((given, value)) if given == field => value.clone(),
                _ if field == Field::Mass => Value::Num(body.mass),
                _ => whole_if_possible(body.mass / shape.area()),
            },
            (Field::Fixed, _) if object.kind == Kind::Compound => Value::Bool(body.fixed),
            (Field::From | Field::To, _) if object.kind == Kind::Capsule => {
                Value::Vec(self.capsule_ends(object)[usize::from(field == Field::To)])
            }
            (Field::Draggable, _) => Value::Bool(self.is_draggable(object)),
            (Field::Lifetime, _) => self.time_left(object),
            (Field::Points | Field::From | Field::To, Shape::Wall(_)) => self.wall_field(object, field),
            (Field::Points, Shape::Polygon(contour)) => Value::Points(contour.points.clone()),
            (Field::Radius, _) if object.kind == Kind::Ball => self.ball_radius(object),
            (Field::Width | Field::Height | Field::Scale | Field::Sky, Shape::Land(land)) => {
                self.land_field(object, land, field)
            }
            (
                Field::At | Field::AtA | Field::AtB | Field::Axis | Field::Stiffness | Field::Torque | Field::Thrust,
                _,
            ) => self.joint_field(object, field),
            _ if given.is_some() => given.cloned().unwrap_or_default(),
            (Field::Width | Field::Height, Shape::Circle(radius)) => whole_if_possible(2.0 * radius),
            (Field::Inertia, _) => Value::Num(body.moment()),
            (Field::Seed, _) => Value::Int(object.default_seed.into()),
            (Field::Color, _) if object.look.fill.is_visible() => Value::of_color(object.look.fill),
            (Field::Stroke, _) if object.look.stroke.is_visible() => Value::of_color(object.look.stroke),
            _ => self.resolve(object, field),
        }
    }

    /// Writes a value of the field's type. If that fails, the object is as it was.
    #[inline]
    pub fn set(&mut self, id: Id, field: Field, value: Value) -> Result<(), String> {
        let Some(object) = self.object(id) else { return Ok(()) };
        if field > Field::Spin {
            return self.set_other(id.slot, field, value);
        } else if object.kind == Kind::Field && value.object().is_some() {
            return self.set_other(id.slot, Field::Follow, value);
        }
        if field == Field::Spin && object.props.get(Field::SpinGiven).is_none() {
            self.write(id.slot, [(Field::SpinGiven, Value::Bool(true))])?;
        }
        self.set_motion(id.slot, field, &value)
    }

    #[inline]
    pub(super) fn set_motion(&mut self, slot: u32, field: Field, value: &Value) -> Result<(), String> {
        let body = self.physics.body(slot);
        // A script may write the same value on every tick, and that need not keep a wall and all that lies on it awake.
        if body.fixed && read_motion(body, 0, field) == *value {
            return Ok(());
        }
        let (is_place, compound) =
            (matches!(field, Field::Pos | Field::X | Field::Y | Field::Angle), self.compound_of(slot));
        if compound.is_some() && !is_place {
            return Err(format!("a part moves with its compound; write the compound's {}", field.name()));
        }
        // A water is filled afresh where it is put.
        let old_pos = (is_place && self.in_slot(slot).kind == Kind::Water).then_some(body.pos);
        let whole = &mut self.objects[slot as usize].as_mut().expect("the slot has an object").whole;
        write_motion(if is_place { self.physics.place(slot) } else { self.physics.edit(slot) }, whole, field, value)?;
        self.carry_parts(slot);
        self.match_ledges(slot);
        if let Some(old) = old_pos {
            self.rebuild(slot).inspect_err(|_| self.physics.place(slot).pos = old)?;
        }
        compound.map_or(Ok(()), |compound| self.reseat(slot, compound))
    }

    fn set_other(&mut self, slot: u32, field: Field, value: Value) -> Result<(), String> {
        let object = self.in_slot(slot);
        let changes = match (object.kind, field) {
            (Kind::Ball, Field::Radius) => {
                vec![(field, value), (Field::Width, Value::Nil), (Field::Height, Value::Nil)]
            }
            (Kind::Ball, Field::Width | Field::Height) if value != Value::Nil => {
                let other = if field == Field::Width { Field::Height } else { Field::Width };
                vec![(field, value), (other, self.get(object, other)), (Field::Radius, Value::Nil)]
            }
            (_, Field::Frame) if value != Value::Nil => vec![(field, value), (Field::Animation, Value::Nil)],
            (Kind::Tilemap, Field::File) if value != Value::Nil => {
                let typed = [Field::Rows, Field::Tiles, Field::Size, Field::Image, Field::Cell]
                    .map(|field| (field, Value::Nil));
                typed.into_iter().chain([(field, value)]).collect()
            }
            (Kind::Tilemap, Field::Rows) if value != Value::Nil => vec![(field, value), (Field::File, Value::Nil)],
            (Kind::Wall, Field::Points | Field::From | Field::To) => self.wall_changes(object, field, &value)?,
            (Kind::Capsule, Field::From | Field::To) => return self.set_capsule_end(slot, field, &value),
            (_, Field::Mass | Field::Density) if value != Value::Nil => {
                vec![(field, value), (if field == Field::Mass { Field::Density } else { Field::Mass }, Value::Nil)]
            }
            (kind, Field::A | Field::B | Field::At | Field::AtA | Field::AtB | Field::Length | Field::Ratio)
                if kind.is(kinds::JOINTS) =>
            {
                self.joint_changes(object, field, value)?
            }
            _ => return self.write(slot, [(field, value)]),
        };
        self.write(slot, changes)
    }

    /// Changes several of an object's own values at once, and brings what depends on them up to date.
    pub(super) fn write(&mut self, slot: u32, changes: impl IntoIterator<Item = (Field, Value)>) -> Result<(), String> {
        let age = self.age;
        let object = self.objects[slot as usize].as_mut().expect("the slot has an object");
        let (mut undo, mut reshapes, mut is_material) = (smallvec::SmallVec::<[_; 2]>::new(), false, false);
        for (field, value) in changes {
            if field == Field::Lifetime {
                object.born = age;
            }
            let is_new = *object.props.get(field).unwrap_or(&Value::Nil) != value;
            if field == Field::Animation && is_new {
                undo.push((Field::AnimationStart, object.props.set(Field::AnimationStart, Value::Int(age as i64))));
            }
            match object.kind.field(field).map(|def| def.access) {
                _ if !is_new => {}
                Some(Access::Look) => {}
                Some(Access::Material) if object.kind != Kind::Water => is_material = true,
                None if field == Field::SpinGiven => is_material = true,
                _ => reshapes = true,
            }
            undo.push((field, replace(&mut self.directory, object, field, value)));
        }
        if reshapes {
            return self.rebuild(slot).inspect_err(|_| {
                let object = self.objects[slot as usize].as_mut().expect("the slot has an object");
                undo.into_iter().rev().for_each(|(field, old)| _ = replace(&mut self.directory, object, field, old));
            });
        } else if is_material {
            self.refresh_material(slot);
        }
        self.refresh_look(slot);
        Ok(())
    }

    /// The `mass` or the `density` that counts: the body's own before its tag's, and of each the mass first.
    #[inline]
    pub(super) fn weight<'a>(&'a self, object: &'a Object) -> Option<(Field, &'a Value)> {
        let of_level =
            |props: &'a Props| [Field::Mass, Field::Density].into_iter().find_map(|it| Some((it, props.get(it)?)));
        of_level(&object.props)
            .or_else(|| of_level(self.tag_defaults(object).filter(|_| object.kind.is(kinds::BODIES))?))
    }

    pub(super) fn ball_radius(&self, object: &Object) -> Value {
        let of_level = |props: &Props| {
            let (width, height) = (props.number(Field::Width), props.number(Field::Height));
            props
                .get(Field::Radius)
                .cloned()
                .or_else(|| Some(whole_if_possible((width.or(height)? + height.or(width)?) / 4.0)))
        };
        let of_image =
            || self.picture_of(object).map(|picture| whole_if_possible((picture.width + picture.height) as f64 / 4.0));
        let given = of_level(&object.props).or_else(|| of_level(self.tag_defaults(object)?)).or_else(of_image);
        given.unwrap_or_else(|| self.resolve(object, Field::Radius))
    }

    fn time_left(&self, object: &Object) -> Value {
        let lived = self.age - object.born;
        match self.resolve(object, Field::Lifetime) {
            Value::Int(ticks) => Value::Int((ticks - lived as i64).max(0)),
            Value::Num(ticks) => Value::Num((ticks - lived as f64).max(0.0)),
            none => none,
        }
    }
}

/// Changes one of an object's own values, and gives the old one.
fn replace(directory: &mut Directory, object: &mut Object, field: Field, value: Value) -> Value {
    if field == Field::Tag {
        directory.retag(object.id, object.props.get(field).and_then(Value::as_text), value.as_text());
    }
    object.props.set(field, value)
}

pub fn whole_if_possible(number: f64) -> Value {
    if number.fract() == 0.0 { Value::Int(number as i64) } else { Value::Num(number) }
}

/// Gravity as a vector.
pub fn downward(value: &Value) -> DVec2 {
    value.vector().unwrap_or(DVec2::new(0.0, value.number().unwrap_or_default()))
}
