//! Numbers and their units, as panels and labels show them.

use crate::scene::{Dimension, Units};

/// With about four digits that matter.
pub fn short_number(number: f64) -> String {
    let rounded = format!("{number:.3e}").parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-4..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// In a scene of pixels and ticks, only the plainest units have a name.
pub fn unit_name(units: Units, dimension: Dimension) -> &'static str {
    let [in_pixels, in_metres] = match dimension {
        Dimension::Length => ["px", "m"],
        Dimension::Velocity => ["px/tick", "m/s"],
        Dimension::Acceleration => ["px/tick²", "m/s²"],
        Dimension::Rate => ["rad/tick", "rad/s"],
        Dimension::Mass => ["", "kg"],
        Dimension::Inertia => ["", "kg m²"],
        Dimension::Impulse => ["", "N s"],
        Dimension::Force => ["", "N"],
        Dimension::Stiffness => ["", "N/m"],
        Dimension::Energy => ["", "N m"],
        Dimension::Plain => ["", ""],
    };
    if units.metre.is_some() { in_metres } else { in_pixels }
}

/// A value of the engine's, in the script's units and to three digits.
pub fn measure(units: Units, dimension: Dimension, value: f64) -> String {
    let rounded = format!("{:.2e}", value / units.of(dimension)).parse().unwrap_or(value);
    format!("{} {}", short_number(rounded), unit_name(units, dimension)).trim_end().to_owned()
}
