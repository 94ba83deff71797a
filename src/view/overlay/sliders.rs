//! A slider for each param with a range, and a switch for each boolean, at the top right.

use super::*;
use crate::scene::{Param, Value};

pub const WIDTH: f64 = 210.0;
const ROW: f64 = 36.0;
/// A slider with no step has at least this many positions.
const POSITIONS: f64 = 100.0;

pub fn has_control(param: &Param) -> bool {
    param.slider.is_some() || matches!(param.default, Value::Bool(_))
}

/// Those that have a control and fit. `room`, here and below, reaches to the window's right edge.
fn shown(room: Bounds, params: &[Param]) -> impl Iterator<Item = (&Param, Bounds)> {
    let rows = (0..).map(move |row| at(room.max.x - WIDTH, room.min.y + 1.5 * GAP + f64::from(row) * ROW));
    let rows = rows.map(|min| Bounds { min, max: min + at(WIDTH - 2.0 * GAP, ROW) });
    params
        .iter()
        .filter(|param| has_control(param))
        .zip(rows.take_while(move |row| row.max.y + 0.5 * GAP <= room.max.y))
}

pub fn under(room: Bounds, params: &[Param], pointer: DVec2) -> Option<&Param> {
    let is_hit = |row: &Bounds| {
        Bounds { min: row.min - at(GAP, 0.0), max: row.max + at(GAP, 0.0) }.distance_squared(pointer) == 0.0
    };
    shown(room, params).find(|(_, row)| is_hit(row)).map(|(param, _)| param)
}

/// What the param is set to, as it would be typed, by a press or a drag at `pointer`.
pub fn value_at(window: DVec2, param: &Param, pointer: DVec2) -> String {
    let Some(slider) = param.slider else { return (!param.value.is_true()).to_string() };
    let (span, share) =
        (slider.high - slider.low, ((pointer.x - (window.x - WIDTH)) / (WIDTH - 2.0 * GAP)).clamp(0.0, 1.0));
    let round_step = libm::exp10(libm::log10((span / POSITIONS).max(1e-12)).floor());
    // A whole number over a wide range is most likely a count.
    let is_count = matches!(param.default, Value::Int(_))
        && slider.low.fract() == 0.0
        && slider.high.fract() == 0.0
        && span >= 5.0;
    let step = slider.step.unwrap_or(if is_count { round_step.max(1.0) } else { round_step });
    let origin = if slider.step.is_some() { slider.low } else { 0.0 };
    let value = (origin + ((slider.low + span * share - origin) / step).round() * step).clamp(slider.low, slider.high);
    let tidy = if value.abs() < step * 1e-6 { 0.0 } else { format!("{value:.11e}").parse().unwrap_or(value) };
    tidy.to_string()
}

/// Gives the y below the panel.
pub fn draw(sketch: &mut Sketch, room: Bounds, params: &[Param]) -> f64 {
    let Some((_, last)) = shown(room, params).last() else { return room.min.y };
    panel(sketch, at(room.max.x - WIDTH - GAP, room.min.y + GAP), at(WIDTH, last.max.y - room.min.y - 0.5 * GAP));
    for (param, row) in shown(room, params) {
        let (name, figure) = (Pen::new(12.0, DIM), Pen::new(12.0, BRIGHT).aligned(1.0));
        if let (Some(slider), Some(value)) = (param.slider, param.value.number()) {
            let (left, right) = (row.min + at(0.0, 24.0), at(row.max.x, row.min.y + 24.0));
            let knob =
                left.lerp(right, ((value - slider.low) / (slider.high - slider.low).max(1e-300)).clamp(0.0, 1.0));
            name.write(sketch, name.fit(&param.name, row.size().x - 50.0), row.min + at(0.0, 2.0));
            figure.write(sketch, short_number(value), at(row.max.x, row.min.y + 2.0));
            sketch.line(left, right, TRACK, 4.0);
            sketch.line(left, knob, ACCENT, 4.0);
            sketch.disc(knob, 5.5, Ink::fill(Color::WHITE));
        } else {
            let (off, on, is_on) =
                (at(row.max.x - 22.0, row.centre().y), at(row.max.x - 8.0, row.centre().y), param.value.is_true());
            name.write(sketch, name.fit(&param.name, row.size().x - 36.0), row.min + at(0.0, 10.0));
            sketch.line(off, on, if is_on { ACCENT } else { TRACK }, 16.0);
            sketch.disc(if is_on { on } else { off }, 6.0, Ink::fill(Color::WHITE));
        }
    }
    last.max.y + 0.5 * GAP
}
