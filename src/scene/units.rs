//! The units that a script speaks in. The scene and the physics are always in pixels and ticks.

use super::Value;
use super::field::{FURTHEST, Type};
use glam::DVec2;

pub const TICKS_A_SECOND: f64 = 60.0;
/// In metres a second².
pub const EARTH_GRAVITY: f64 = 9.81;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dimension {
    /// An angle, a share, a count of ticks, a width of a stroke, or what is no number.
    Plain,
    Length,
    Velocity,
    Acceleration,
    /// Of turning.
    Rate,
    Mass,
    Inertia,
    Impulse,
    Force,
    Stiffness,
    /// A torque has it too.
    Energy,
}

impl Dimension {
    /// Its powers of length and of one over time. A mass counts as an area, so that a density is the same number in both units.
    fn powers(self) -> [usize; 2] {
        match self {
            Self::Plain => [0, 0],
            Self::Length => [1, 0],
            Self::Velocity => [1, 1],
            Self::Acceleration => [1, 2],
            Self::Rate => [0, 1],
            Self::Mass => [2, 0],
            Self::Inertia => [4, 0],
            Self::Impulse => [3, 1],
            Self::Force => [3, 2],
            Self::Stiffness => [2, 2],
            Self::Energy => [4, 2],
        }
    }
}

/// Pixels and ticks, or else metres of this many pixels, seconds and kilograms.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Units {
    pub metre: Option<f64>,
}

impl Units {
    /// One of the script's units, in the engine's.
    #[inline]
    pub fn of(self, dimension: Dimension) -> f64 {
        let (Some(metre), [lengths, rates]) = (self.metre, dimension.powers()) else { return 1.0 };
        let power = |base: f64, count: usize| std::iter::repeat_n(base, count).product::<f64>();
        power(metre, lengths) / power(TICKS_A_SECOND, rates)
    }

    /// The same type, with its range in the script's units.
    #[inline]
    pub fn range(self, dimension: Dimension, ty: Type) -> Type {
        match (ty, self.of(dimension)) {
            (Type::Number(low, high), unit) if low > -FURTHEST => Type::Number(low / unit, high / unit),
            (Type::Span(low, high), unit) => Type::Span(low / unit, high / unit),
            (Type::NumberOrFalse(low, high), unit) => Type::NumberOrFalse(low / unit, high / unit),
            _ => ty,
        }
    }

    /// From the script's units to the engine's. What has no range of its own stays within the world's reach.
    #[inline]
    pub fn inward(self, dimension: Dimension, value: Value) -> Value {
        let most = if dimension == Dimension::Length { FURTHEST } else { f64::MAX };
        match self.of(dimension) {
            1.0 => value,
            unit => scaled(value, &|number| (number * unit).clamp(-most, most)),
        }
    }

    #[inline]
    pub fn outward(self, dimension: Dimension, value: Value) -> Value {
        match self.of(dimension) {
            1.0 => value,
            unit => scaled(value, &|number| unscaled(number, unit)),
        }
    }
}

/// Where a short decimal leads to the same number, it is that, so that what a script wrote reads back as it was written.
fn unscaled(number: f64, unit: f64) -> f64 {
    let short = (number / unit * 1e9).round() / 1e9;
    if short * unit == number { short } else { number / unit }
}

fn scaled(value: Value, scale: &impl Fn(f64) -> f64) -> Value {
    let vector = |vector: DVec2| DVec2::from_array(vector.to_array().map(scale));
    match value {
        Value::Int(whole) => Value::Num(scale(whole as f64)),
        Value::Num(number) => Value::Num(scale(number)),
        Value::Vec(point) => Value::Vec(vector(point)),
        Value::Points(points) => Value::Points(points.iter().copied().map(vector).collect()),
        Value::List(items) => Value::List(items.iter().map(|item| scaled(item.clone(), scale)).collect()),
        other => other,
    }
}
