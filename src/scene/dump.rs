//! The state of a scene as JSON.

use super::{Field, Object, Scene, Value, kinds};
use crate::files::text::readable;
use serde_json::{Value as Json, json};

const FORMAT: u32 = 1;
/// Each body has these, then those of `MORE` that its kind has.
const FIRST: [Field; 9] =
    [Field::Kind, Field::Name, Field::Tag, Field::X, Field::Y, Field::Vx, Field::Vy, Field::Angle, Field::Spin];
#[rustfmt::skip]
const MORE: [Field; 15] = [
    Field::Mass, Field::Radius, Field::Width, Field::Height, Field::Size, Field::Splits, Field::Roughness, Field::Seed, Field::Points,
    Field::Color, Field::Fixed, Field::Sensor, Field::Active, Field::Held, Field::Asleep,
];

impl Scene {
    /// One body a line, so that two dumps can be compared as text.
    pub fn dump(&self) -> String {
        let bodies: Vec<_> = self
            .objects()
            .filter(|object| object.kind.is(kinds::BODIES))
            .map(|body| format!("\n{}", self.dump_body(body)))
            .collect();
        format!("{{\"format\": {FORMAT}, \"tick\": {}, \"bodies\": [{}\n]}}\n", self.tick, bodies.join(","))
    }

    fn dump_body(&self, body: &Object) -> Json {
        let fields = FIRST.into_iter().chain(MORE).filter(|field| body.kind.field(*field).is_some());
        let value = |field: Field| match self.get(body, field) {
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
        Json::Object(fields.map(|field| (field.name().to_owned(), value(field))).collect())
    }
}
