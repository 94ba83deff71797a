//! The points by which a selected object is dragged, and the changes that a drag of each comes to.

use super::figures::{round_step, to_digits, typed};
use super::subject::{Cell, Changes, Subject};
use crate::geometry::{Pose, angle_of, polygon, unit};
use crate::scene::field::Type;
use crate::scene::{Dimension, Field, Kind, Value, kinds};
use crate::syntax::{Change, Expression};
use glam::DVec2;
use std::f64::consts::FRAC_PI_4;

/// In the window's pixels: how far beyond the object the handles of angle and velocity stand.
const CLEARANCE: f64 = 22.0;
/// The velocity's handle stands further out by the way that the body goes in this many ticks.
const VELOCITY_TICKS: f64 = 8.0;
/// In radians.
const ANGLE_STEP: f64 = 0.01;
/// An outline with more corners has no handles on them.
const MOST_CORNERS: usize = 200;
/// A number in the panel changes by one step for this many pixels, and a whole number for four times as many.
const PIXELS_A_STEP: f64 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Place,
    /// A radius, or the like, that is measured from the centre.
    Size(Field),
    /// A box's width and height.
    Corner,
    /// A capsule's.
    Length,
    Angle,
    Velocity,
    /// A key that is a point, or one of a list of them.
    Point(Field, Option<usize>),
}

#[derive(Clone, Copy)]
pub struct Handle {
    pub role: Role,
    pub at: DVec2,
}

impl Subject {
    fn pose(&self) -> Pose {
        let body = self.scene().body(self.object());
        Pose::new(body.pos, body.angle)
    }

    /// How far from the centre the handle of a velocity of 0 stands.
    fn clearance(&self, pixel: f64) -> f64 {
        self.scene().body(self.object()).shape.bounding_radius() + CLEARANCE * pixel
    }

    /// `pixel`, here and below, is the size of a window's pixel in the world.
    pub fn handles(&self, pixel: f64) -> Vec<Handle> {
        let (object, pose, mut handles) = (self.object(), self.pose(), Vec::new());
        let (body, has_ends) = (self.scene().body(object), self.written(Field::From).is_some());
        if self.call().is_none() {
            return handles;
        }
        let mut add = |role, at| handles.push(Handle { role, at });
        let size = |field| self.number(field);
        match object.kind {
            Kind::Box => add(Role::Corner, pose.place(DVec2::new(size(Field::Width), size(Field::Height)) / 2.0)),
            Kind::Asteroid => add(Role::Size(Field::Size), pose.pos + unit(FRAC_PI_4) * size(Field::Size)),
            Kind::Capsule => {
                add(Role::Size(Field::Radius), pose.place(DVec2::Y * size(Field::Radius)));
                (!has_ends).then(|| add(Role::Length, pose.place(DVec2::X * size(Field::Length) / 2.0)));
            }
            Kind::Ball | Kind::Probe | Kind::Field if size(Field::Radius) > 0.0 => {
                add(Role::Size(Field::Radius), pose.pos + unit(FRAC_PI_4) * size(Field::Radius))
            }
            _ => {}
        }
        if object.kind.is(kinds::BODIES & !kinds::BALL) && !has_ends {
            let up = pose.turn(DVec2::NEG_Y);
            let top = body.placed().extent(up) + (body.pose().pos - pose.pos).dot(up);
            add(Role::Angle, pose.pos + up * (top + CLEARANCE * pixel));
        }
        if object.kind.is(kinds::BODIES) && (!body.fixed || body.vel != DVec2::ZERO) {
            let way = body.vel.try_normalize().unwrap_or(DVec2::X);
            add(Role::Velocity, pose.pos + way * self.clearance(pixel) + body.vel * VELOCITY_TICKS);
        }
        handles.extend(self.point_handles());
        handles
    }

    fn point_handles(&self) -> Vec<Handle> {
        let (object, mut handles) = (self.object(), Vec::new());
        let hinge_is_unsaid = object.kind == Kind::Pin && self.written(Field::B).is_none_or(|b| b.vector().is_none());
        for field in [Field::From, Field::To, Field::At, Field::AtA, Field::AtB, Field::B, Field::Points, Field::Over] {
            match self.scene().get(object, field) {
                _ if self.written(field).is_none() && !(field == Field::At && hinge_is_unsaid) => {}
                Value::Vec(at) => handles.push(Handle { role: Role::Point(field, None), at }),
                Value::Points(live) if live.len() <= MOST_CORNERS => {
                    let corners =
                        object.props.get(field).and_then(Value::points).filter(|_| object.kind == Kind::Polygon);
                    let place = |point: &DVec2| if corners.is_some() { self.pose().place(*point) } else { *point };
                    let points = corners.unwrap_or(&live).iter().map(place).enumerate();
                    handles.extend(points.map(|(index, at)| Handle { role: Role::Point(field, Some(index)), at }));
                }
                _ => {}
            }
        }
        handles
    }

    /// For a handle that is dragged by `shift`.
    pub fn dragged(&self, Handle { role, at }: Handle, shift: DVec2, pixel: f64) -> Changes {
        let (mut changes, pose) = (Changes::default(), self.pose());
        let (arm, new_arm, local) = (at - pose.pos, at + shift - pose.pos, pose.unturn(shift));
        let mut add = |field, more: f64, fineness| self.set(field, self.number(field) + more, fineness, &mut changes);
        match role {
            Role::Place if self.object().kind.is(kinds::JOINTS) => {}
            Role::Place if !self.placing_points().is_empty() => self.shift_points(shift, pixel, &mut changes),
            Role::Place => [Field::X, Field::Y].into_iter().zip(0..).for_each(|(it, axis)| add(it, shift[axis], pixel)),
            Role::Size(field) => add(field, new_arm.length() - arm.length(), pixel),
            Role::Corner => {
                add(Field::Width, 2.0 * local.x, pixel);
                add(Field::Height, 2.0 * local.y, pixel);
            }
            Role::Length => add(Field::Length, 2.0 * local.x, pixel),
            Role::Angle => add(Field::Angle, angle_of(DVec2::new(arm.dot(new_arm), arm.perp_dot(new_arm))), ANGLE_STEP),
            Role::Velocity => {
                let vel =
                    new_arm.normalize_or_zero() * (new_arm.length() - self.clearance(pixel)).max(0.0) / VELOCITY_TICKS;
                self.set(Field::Vx, vel.x, pixel / VELOCITY_TICKS, &mut changes);
                self.set(Field::Vy, vel.y, pixel / VELOCITY_TICKS, &mut changes);
            }
            Role::Point(field, index) => self.move_point((field, index), at, local, pixel, &mut changes),
        }
        changes
    }

    /// The parts of a key's points, or `None` with a refusal if they are not written out.
    fn parts(&self, field: Field, changes: &mut Changes) -> Option<Vec<[&Expression; 2]>> {
        let (call, written) = self.call().zip(self.written(field))?;
        let parts = if matches!(field, Field::Points | Field::Over) {
            written.points()
        } else {
            written.vector().map(|it| vec![it])
        };
        parts.is_none().then(|| changes.refuse(field.name(), &call.quote(written)));
        parts
    }

    fn literal(&self, field: Field, part: &Expression, changes: &mut Changes) -> Option<f64> {
        let call = self.call()?;
        part.number().is_none().then(|| changes.refuse(field.name(), &call.quote(part)));
        part.number()
    }

    /// A point's key says where it was when the object was made, so it moves by as much as the handle does.
    fn move_point(
        &self,
        (field, index): (Field, Option<usize>),
        at: DVec2,
        shift: DVec2,
        pixel: f64,
        changes: &mut Changes,
    ) {
        let unit = self.scene().units().of(Dimension::Length);
        let (step, shift) = (round_step(pixel / unit), shift / unit);
        let moved = |old: f64, axis: usize| typed(((old + shift[axis]) / step).round() * step);
        if self.written(field).is_none() {
            let point = format!("{{{}, {}}}", moved(at.x / unit, 0), moved(at.y / unit, 1));
            changes.said.push(format!("{} = {point}", field.name()));
            return changes.list.push(Change::Add(field.name(), point));
        }
        let Some(parts) = self.parts(field, changes).and_then(|all| all.get(index.unwrap_or(0)).copied()) else {
            return;
        };
        for axis in (0..2).filter(|axis| shift[*axis].abs() >= step / 2.0) {
            let new = self.literal(field, parts[axis], changes).map(|old| moved(old, axis));
            changes.list.extend(new.map(|new| Change::Replace(parts[axis].clone(), new)));
        }
        changes
            .said
            .push(index.map_or(field.name().into(), |index| format!("point {} of {}", index + 1, field.name())));
    }

    /// Moves all the points that place the object by one round amount, so that its shape stays.
    fn shift_points(&self, shift: DVec2, pixel: f64, changes: &mut Changes) {
        let (fields, unit) = (self.placing_points(), self.scene().units().of(Dimension::Length));
        let all: Option<Vec<_>> = fields.iter().map(|field| self.parts(*field, changes)).collect();
        let (Some(parts), step) = (all.map(|all| all.concat()), round_step(pixel / unit)) else { return };
        let point = |parts: &[&Expression; 2]| Some(DVec2::new(parts[0].number()?, parts[1].number()?) * unit);
        let declared = parts.iter().map(point).collect::<Option<Vec<_>>>().map(|points| match self.object().kind {
            Kind::Polygon => polygon::centre_of_mass(&polygon::without_repeats(&points, true)),
            Kind::Capsule => points[0].midpoint(points[1]),
            _ => points[0],
        });
        // It may have moved in play.
        let strayed = declared.map_or(DVec2::ZERO, |declared| self.pose().pos - declared);
        for axis in (0..2).filter(|axis| shift[*axis].abs() / unit >= step / 2.0) {
            let by = ((shift + strayed)[axis] / unit / step).round() * step;
            let moved = |parts: &[&Expression; 2]| {
                Some(Change::Replace(parts[axis].clone(), typed(self.literal(fields[0], parts[axis], changes)? + by)))
            };
            let moved: Option<Vec<_>> = parts.iter().map(moved).collect();
            changes.list.extend(moved.into_iter().flatten());
        }
        changes.said.extend(fields.iter().map(|field| field.name().to_owned()));
    }

    /// For a number of the panel that is dragged this many pixels to the right.
    pub fn scrubbed(&self, field: Field, pixels: f64, pixel: f64) -> Changes {
        let (mut changes, unit, [low, high]) = (Changes::default(), self.unit(field), self.range(field));
        let (Some(def), live) = (self.object().kind.field(field), self.number(field) / unit) else { return changes };
        let (step, pace) = match (def.ty, def.dimension, field) {
            (Type::Whole(..), ..) => (1.0, 4.0 * PIXELS_A_STEP),
            (.., Field::AirFriction | Field::SpinFriction) => (0.001, PIXELS_A_STEP),
            (.., Field::Angle | Field::Bounce | Field::Grip) => (0.01, PIXELS_A_STEP),
            (_, Dimension::Length, _) => (round_step(pixel / unit), PIXELS_A_STEP),
            (_, Dimension::Velocity, _) => (round_step(0.1 * pixel / unit), PIXELS_A_STEP),
            (_, Dimension::Rate, _) => (round_step(0.001 / unit), PIXELS_A_STEP),
            _ => (round_step(if live == 0.0 { 0.01 } else { live.abs() / 100.0 }), PIXELS_A_STEP),
        };
        // A literal that is still in effect keeps its own digits.
        let start = match self.cell(field) {
            Some(Cell::Literal(literal)) if literal.number() == Some(to_digits(live, 12)) => live,
            _ => (live / step).round() * step,
        };
        let value = start + (pixels / pace).round() * step;
        self.write(field, if value < low { (low / step).ceil() * step } else { value.min(high) }, &mut changes);
        changes
    }
}
