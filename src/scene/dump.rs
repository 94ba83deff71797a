//! The state of a scene as JSON.

use super::field::FieldDef;
use super::{Dimension, Field, Kind, Object, Scene, Value};
use crate::files::text::readable;
use serde_json::{Value as Json, json};

const FORMAT: u32 = 1;
/// Each body has these, then those of `MORE` that its kind has.
const FIRST: [Field; 9] =
    [Field::Kind, Field::Name, Field::Tag, Field::X, Field::Y, Field::Vx, Field::Vy, Field::Angle, Field::Spin];
#[rustfmt::skip]
const MORE: [Field; 16] = [
    Field::Mass, Field::Radius, Field::Width, Field::Height, Field::Length, Field::Size, Field::Splits, Field::Roughness, Field::Seed, Field::Points,
    Field::Color, Field::Fixed, Field::Sensor, Field::Active, Field::Held, Field::Asleep,
];

impl Scene {
    /// One body a line, so that two dumps can be compared as text.
    pub fn dump(&self) -> String {
        let bodies: Vec<_> = self.bodies().map(|body| format!("\n{}", self.dump_body(body))).collect();
        let metre = self.units.metre.map_or(String::new(), |metre| format!("\"metre\": {}, ", json!(metre)));
        let waters = self.objects().filter(|object| object.kind == Kind::Water);
        let waters: Vec<_> = waters.map(|water| format!("\n{}", self.dump_water(water))).collect();
        let waters = if waters.is_empty() { String::new() } else { format!(", \"waters\": [{}\n]", waters.join(",")) };
        format!(
            "{{\"format\": {FORMAT}, \"tick\": {}, {metre}\"bodies\": [{}\n]{waters}}}\n",
            self.tick,
            bodies.join(",")
        )
    }

    fn dump_water(&self, water: &Object) -> Json {
        let text = |field| water.props.get(field).and_then(Value::as_text).map(|text| readable(text));
        let [length, speed] = [Dimension::Length, Dimension::Velocity].map(|dimension| self.units.of(dimension));
        let motions = self.drops_of(water).into_iter().flat_map(|(fluid, slot)| fluid.motions(slot));
        let drops: Json =
            motions.map(|[pos, vel]| json!([pos.x / length, pos.y / length, vel.x / speed, vel.y / speed])).collect();
        json!({ "name": text(Field::Name), "tag": text(Field::Tag), "drops": drops })
    }

    fn dump_body(&self, body: &Object) -> Json {
        let fields = FIRST.into_iter().chain(MORE).filter_map(|field| body.kind.field(field));
        let value = |&FieldDef { field, dimension, .. }| match self.units.outward(dimension, self.get(body, field)) {
            // Whether a position was written as a whole number is no part of the state.
            Value::Int(number) if field <= Field::Spin => json!(number as f64),
            Value::Num(number) => json!(number + 0.0),
            Value::Int(number) => json!(number),
            Value::Bool(flag) => json!(flag),
            Value::Text(text) => json!(readable(&text)),
            Value::Color(color, _) => json!(color.to_css()),
            Value::Points(points) => points.iter().map(|point| json!([point.x, point.y])).collect(),
            _ => Json::Null,
        };
        let parts = || ("parts".to_owned(), self.parts_of(body.id.slot).map(|part| self.dump_body(part)).collect());
        let values = fields.map(|def| (def.field.name().to_owned(), value(def)));
        Json::Object(values.chain((body.kind == Kind::Compound).then(parts)).collect())
    }
}
