//! What the inspector's panel says of the selected object, and the marks that show it in the scene.

use super::handles::Role;
use super::picking::{joint_line, track};
use super::subject::{Cell, Subject};
use crate::frame::Sketch;
use crate::scene::field::{Access, FieldDef};
use crate::scene::{Dimension, Field, Kind, Value, kinds};
use crate::session::future::Places;
use crate::view::overlay::inspector::{Card, Control, Row};
use crate::view::overlay::{handles, measure, short_number, unit_name};
use std::collections::BTreeSet;

/// The fields that are listed though the script gives them no value.
#[rustfmt::skip]
const USUAL: [Field; 24] = [
    Field::X, Field::Y, Field::Vx, Field::Vy, Field::Angle, Field::Spin, Field::Width, Field::Height, Field::Radius, Field::Size,
    Field::Length, Field::Thickness, Field::Mass, Field::Bounce, Field::Grip, Field::Stiffness, Field::Damping, Field::Motor,
    Field::Ratio, Field::Strength, Field::Falloff, Field::Force, Field::From, Field::To,
];

/// What is left of a speed or an angle in a body at rest shows as 0.
fn shown(number: f64) -> String {
    short_number(if number.abs() < 1e-7 { 0.0 } else { number })
}

impl Subject {
    pub fn is_free_body(&self) -> bool {
        self.object().kind.is(kinds::BODIES) && !self.scene().body(self.object()).fixed
    }

    /// `ticked` are the params to aim with.
    pub fn card(&self, ticked: &BTreeSet<String>) -> Card {
        let object = self.object();
        let mut defs: Vec<_> = object.kind.fields().filter(|def| self.is_listed(def.field)).collect();
        defs.sort_by_key(|def| USUAL.iter().position(|usual| *usual == def.field).unwrap_or(USUAL.len()));
        let mut rows: Vec<_> = defs.into_iter().filter_map(|def| self.field_row(def)).collect();
        rows.extend(self.force_rows());
        rows.extend(self.aim_rows(ticked));
        let title =
            object.kind.title().to_owned() + &object.label().map_or(String::new(), |label| format!(" “{label}”"));
        let place = object.origin.as_ref().map(|origin| format!("{}:{}", origin.site.listing.shown, origin.site.line));
        Card { title, place: place.unwrap_or_default(), rows, ..Card::default() }
    }

    fn is_listed(&self, field: Field) -> bool {
        let object = self.object();
        let is_given = self.written(field).is_some() || self.scene().given(object, field).is_some();
        match (object.kind, field) {
            (_, Field::Name | Field::Pos | Field::Vel | Field::Data | Field::Parts) => false,
            (Kind::Ball, Field::Width | Field::Height) | (Kind::Capsule, Field::From | Field::To) => is_given,
            (Kind::Wall, Field::Points) => self.written(field).is_some(),
            (Kind::Wall, _) if field <= Field::Spin => is_given,
            _ => is_given || USUAL.contains(&field),
        }
    }

    fn field_row(&self, def: &FieldDef) -> Option<Row> {
        let (units, label) = (self.scene().units(), def.field.name().to_owned());
        let value = units.outward(def.dimension, self.scene().get(self.object(), def.field));
        let unit = if def.field == Field::Angle { "rad" } else { unit_name(units, def.dimension) };
        let (text, aside) = match &value {
            Value::Nil => return None,
            Value::Bool(false) if self.written(def.field).is_none() => return None,
            Value::Int(_) | Value::Num(_) => (shown(value.number()?), unit),
            Value::Vec(vector) => (format!("{}, {}", shown(vector.x), shown(vector.y)), unit),
            Value::Object(id) => (self.scene().object(*id).map(|it| it.label().unwrap_or(it.kind.name().into()))?, ""),
            other => (other.to_string(), ""),
        };
        let is_number = value.number().is_some() && def.access != Access::ReadOnly;
        let (control, aside) = match self.cell(def.field).filter(|_| is_number) {
            Some(Cell::Computed(from)) => (Control::Computed(def.field), format!("from {from}")),
            Some(_) => (Control::Number(def.field), aside.to_owned()),
            None => (Control::None, aside.to_owned()),
        };
        Some(Row { label, value: text, aside, control })
    }

    fn force_rows(&self) -> Vec<Row> {
        let (scene, object) = (self.scene(), self.object());
        let forces = if object.kind.is(kinds::BODIES | kinds::WALL) { scene.forces_on(object) } else { Vec::new() };
        let rows = forces.into_iter().map(|force| {
            let eighth = (crate::geometry::angle_of(force.vector) / std::f64::consts::FRAC_PI_4).round() as i64;
            let arrow = ["→", "↘", "↓", "↙", "←", "↖", "↑", "↗"][eighth.rem_euclid(8) as usize];
            let value = format!("{} {arrow}", measure(scene.units(), Dimension::Force, force.vector.length()));
            let aside = force.source.map_or(String::new(), |source| format!("of {source}"));
            Row { label: force.cause.name().into(), value, aside, control: Control::None }
        });
        under_heading("Forces on it", rows.collect())
    }

    fn aim_rows(&self, ticked: &BTreeSet<String>) -> Vec<Row> {
        let params = self.preview.params.declared.iter().filter(|_| self.is_free_body());
        let rows = params.filter_map(|param| {
            let (value, control) = (short_number(param.value.number()?), Control::Tick(ticked.contains(&param.name)));
            Some(Row { label: param.name.clone(), value, aside: String::new(), control })
        });
        under_heading("Aim with these, in place of vx and vy", rows.collect())
    }

    /// `future` is given while its path can be dragged.
    pub fn mark(&self, sketch: &mut Sketch, pixel: f64, future: Option<&Places>) {
        let (scene, object) = (self.scene(), self.object());
        let mut marker = handles::Marker { sketch, pixel };
        match object.kind.is(kinds::JOINTS) {
            true => marker.joint(&joint_line(scene, object)),
            false => marker.outline(scene, object),
        }
        let centre = scene.body(object).pos;
        for handle in self.handles(pixel) {
            match handle.role {
                Role::Angle => marker.lever(centre, handle.at, "turn"),
                Role::Velocity => marker.arrow(centre, handle.at, "velocity"),
                Role::Size(_) | Role::Corner | Role::Length => marker.knob(centre, handle.at, "size"),
                Role::Point(..) | Role::Place => marker.knob(centre, handle.at, ""),
            }
        }
        let path = future.filter(|_| self.is_free_body()).map(|places| track(places, object.id.serial as u32));
        let reach = scene.body(object).shape.bounding_radius();
        if let Some(end) = path.and_then(|path| path.last().copied()).filter(|end| end.distance(centre) > reach) {
            marker.target(end, "drag to aim");
        }
    }
}

fn under_heading(heading: &str, mut rows: Vec<Row>) -> Vec<Row> {
    if !rows.is_empty() {
        rows.insert(
            0,
            Row { label: heading.into(), value: String::new(), aside: String::new(), control: Control::Heading },
        );
    }
    rows
}
