//! The numbers in a script that an aim may change.

use crate::scene::{Field, Param};
use crate::session::editor::figures::{round_step, to_digits};
use crate::session::editor::subject::{Cell, Source, Subject};
use crate::syntax::{Change, Document, Expression};
use std::collections::BTreeSet;

/// The finest that a number is written, counted from the first digit of its dial's scale.
pub const MOST_DIGITS: i32 = 6;
/// In pixels a tick. The velocity of a slower body is searched on this scale.
const LEAST_SPEED: f64 = 8.0;

/// All its numbers are in the script's units.
#[derive(Clone)]
pub struct Dial {
    pub name: String,
    /// Its literal, or else the key to add.
    cell: Result<Expression, Field>,
    pub start: f64,
    /// The size of a large change.
    pub scale: f64,
    pub range: [f64; 2],
    pub step: Option<f64>,
}

impl Dial {
    pub fn change(&self, text: String) -> Change {
        match &self.cell {
            Ok(literal) => Change::Replace(literal.clone(), text),
            Err(field) => Change::Add(field.name(), text),
        }
    }

    /// The nearest value that it can take.
    pub fn rounded(&self, value: f64, digits: i32) -> f64 {
        let [low, high] = self.range;
        let (origin, step) =
            self.step.map_or((0.0, round_step(self.scale) * libm::exp10((-digits).into())), |it| (low, it));
        to_digits(origin + ((value - origin) / step).round() * step, 12).clamp(low, high)
    }
}

/// The params that are ticked, or else the body's velocity.
pub fn find(subject: &Subject, ticked: &BTreeSet<String>) -> Result<(Source, Vec<Dial>), String> {
    let params = &subject.preview.params.declared;
    let chosen = params.iter().filter(|param| ticked.contains(&param.name) && param.value.number().is_some());
    let (sources, dials): (Vec<_>, Vec<_>) = chosen.map(|param| of_param(subject, param)).collect::<Result<_, _>>()?;
    match sources.first() {
        Some(first) if sources.iter().all(|other| other.path == first.path) => Ok((first.clone(), dials)),
        Some(_) => Err("The params to aim with must all be declared in one file.".into()),
        None => of_velocity(subject).map_err(|why| match params.iter().any(|param| param.value.number().is_some()) {
            true => format!("{why} Tick the params to aim with, in the panel."),
            false => why,
        }),
    }
}

fn of_velocity(subject: &Subject) -> Result<(Source, Vec<Dial>), String> {
    let (source, mut dials, mut refusal) = (subject.source.clone()?, Vec::new(), String::new());
    for field in [Field::Vx, Field::Vy] {
        let cell = match subject.cell(field) {
            Some(Cell::Literal(literal)) => Ok(literal.clone()),
            Some(Cell::Computed(from)) => {
                refusal = format!("Its velocity comes from {from}.");
                continue;
            }
            Some(Cell::Absent) | None => Err(field),
        };
        let start = cell.as_ref().ok().and_then(Expression::number).unwrap_or_default();
        dials.push(Dial {
            name: field.name().into(),
            cell,
            start,
            scale: 0.0,
            range: subject.range(field),
            step: None,
        });
    }
    let speed = dials.iter().map(|dial| dial.start * dial.start).sum::<f64>().sqrt();
    dials.iter_mut().for_each(|dial| dial.scale = speed.max(LEAST_SPEED / subject.unit(Field::Vx)));
    if dials.is_empty() { Err(refusal) } else { Ok((source, dials)) }
}

fn of_param(subject: &Subject, Param { name, value, slider, .. }: &Param) -> Result<(Source, Dial), String> {
    let mut declarations = Vec::new();
    for (path, bytes) in subject.preview.files.scripts() {
        let calls = Document::new(bytes).calls("param", None).into_iter().flatten();
        let own = calls.filter(|call| call.argument(0).and_then(Expression::string) == Some(name));
        let place = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        declarations.extend(own.map(|call| Source { path: path.clone(), place: place.clone(), call }));
    }
    let [source] = <[_; 1]>::try_from(declarations).map_err(|all| {
        format!("To aim with {name}, write param(\"{name}\", …) once. The script has it {} times.", all.len())
    })?;
    let default = source.call.argument(1).ok_or(format!("{name} has no default."))?;
    if default.number().is_none() {
        return Err(format!("{name}'s default comes from {}, so it is left alone.", source.call.quote(default)));
    }
    let start = value.number().unwrap_or_default();
    let scale = slider.map(|it| (it.high - it.low) / 2.0).filter(|half| *half > 0.0).unwrap_or(start.abs().max(1.0));
    let (range, step) = (slider.map_or([-1e15, 1e15], |it| [it.low, it.high]), slider.and_then(|it| it.step));
    let dial = Dial { name: name.clone(), cell: Ok(default.clone()), start, scale, range, step };
    Ok((source, dial))
}
