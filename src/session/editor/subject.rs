//! A selected object, and the call in the script that made it.

use super::figures::{round_step, typed};
use super::undo_stack::Edit;
use crate::files::text::lua_source;
use crate::scene::field::Type;
use crate::scene::{Field, Id, Kind, Object, Scene};
use crate::session::future::Preview;
use crate::syntax::{Call, Change, Document, Expression};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone)]
pub struct Subject {
    pub preview: Arc<Preview>,
    id: Id,
    /// Or else why the script is left alone.
    pub source: Result<Source, String>,
}

/// A call, and the file that has it.
#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    /// For people to read.
    pub place: String,
    pub call: Call,
}

/// How the call gives a number.
pub enum Cell<'a> {
    Literal(&'a Expression),
    Absent,
    /// With what it comes from.
    Computed(String),
}

/// The changes that a gesture comes to.
#[derive(Default)]
pub struct Changes {
    pub list: Vec<Change>,
    /// Each as `x = 300`.
    pub said: Vec<String>,
    /// Why a part of the gesture changes nothing.
    pub refusal: Option<String>,
}

impl Source {
    /// `None` if the file would stay as it is.
    pub fn edit(&self, changes: &Changes, replays: bool) -> Option<Edit> {
        let (old, new) = (self.call.document().bytes().clone(), self.call.rewritten(&changes.list));
        let what = format!("{} in {}", changes.said.join(", "), self.place);
        (old != new).then(|| Edit::new(self.path.clone(), [old, new], what, replays))
    }
}

impl Subject {
    /// `earlier` spares it reading the same file again.
    pub fn new(preview: Arc<Preview>, id: Id, earlier: Option<&Self>) -> Self {
        let known = earlier.and_then(|subject| Some(subject.source.as_ref().ok()?.call.document()));
        Self { source: find_source(&preview, preview.scene.in_slot(id.slot), known), preview, id }
    }

    /// The same object in another preview, if it is there.
    /// A merge keeps an object's id. A replay may not, but the editor's own changes keep every line where it is.
    pub fn id_in(&self, preview: &Preview, have_lines_moved: bool) -> Option<Id> {
        let own = self.object();
        let by_id = preview.scene.object(self.id).filter(|other| other.kind == own.kind);
        let by_origin = || preview.scene.objects().find(|other| other.has_origin_of(own));
        let found = by_id.filter(|other| have_lines_moved || other.has_origin_of(own)).or_else(by_origin).or(by_id);
        found.map(|object| object.id)
    }

    /// As a draft would have it. Its source stays that of the file as it is.
    pub fn in_draft(&self, preview: Arc<Preview>, id: Id) -> Self {
        Self { preview, id, source: self.source.clone() }
    }

    pub fn scene(&self) -> &Scene {
        &self.preview.scene
    }

    pub fn object(&self) -> &Object {
        self.scene().in_slot(self.id.slot)
    }

    pub fn call(&self) -> Option<&Call> {
        self.source.as_ref().ok().map(|source| &source.call)
    }

    pub fn written(&self, field: Field) -> Option<&Expression> {
        self.call()?.get(field.name())
    }

    /// In the engine's units.
    pub fn number(&self, field: Field) -> f64 {
        self.scene().get(self.object(), field).number().unwrap_or_default()
    }

    /// One of the script's units of this field, in the engine's.
    pub fn unit(&self, field: Field) -> f64 {
        self.object().kind.field(field).map_or(1.0, |def| self.scene().units().of(def.dimension))
    }

    /// The keys whose points place the object, if it is not placed by `x` and `y`.
    pub fn placing_points(&self) -> &'static [Field] {
        let has = |field| self.written(field).is_some();
        match self.object().kind {
            _ if [Field::Pos, Field::X, Field::Y].into_iter().any(has) => &[],
            Kind::Wall | Kind::Capsule if has(Field::From) => &[Field::From, Field::To],
            Kind::Wall | Kind::Polygon => &[Field::Points],
            _ => &[],
        }
    }

    /// `None` if there is no call to rewrite.
    pub fn cell(&self, field: Field) -> Option<Cell<'_>> {
        let call = self.call()?;
        let (vector, axis) = match field {
            Field::X | Field::Y => (self.written(Field::Pos), usize::from(field == Field::Y)),
            Field::Vx | Field::Vy => (self.written(Field::Vel), usize::from(field == Field::Vy)),
            _ => (None, 0),
        };
        let part = vector.map(|vector| vector.vector().map_or(vector, |parts| parts[axis]));
        let is_of_points = matches!(field, Field::X | Field::Y)
            || (self.object().kind == Kind::Capsule && matches!(field, Field::Angle | Field::Length));
        Some(match (self.written(field).or(part), self.placing_points()) {
            (Some(literal), _) if literal.number().is_some() => Cell::Literal(literal),
            (Some(other), _) => Cell::Computed(call.quote(other)),
            (None, [Field::Points]) if is_of_points => Cell::Computed("points".into()),
            (None, [_, _]) if is_of_points => Cell::Computed("from and to".into()),
            (None, _) => Cell::Absent,
        })
    }

    /// The least and the most that a field takes, in the script's units.
    pub fn range(&self, field: Field) -> [f64; 2] {
        match self.object().kind.field(field).map(|def| self.scene().units().range(def.dimension, def.ty)) {
            Some(Type::Number(low, high) | Type::NumberOrFalse(low, high)) => [low, high],
            Some(Type::Whole(low, high)) => [low as f64, high as f64],
            _ => [f64::MIN, f64::MAX],
        }
    }

    /// Sets a field to a round number near `value`. `fineness` is what a pixel of the gesture makes of it. Both are in the
    /// engine's units. A field that would move by less than its last digit is left as it is written.
    pub fn set(&self, field: Field, value: f64, fineness: f64, changes: &mut Changes) {
        let (unit, [low, high]) = (self.unit(field), self.range(field));
        let step = round_step(fineness / unit);
        if (value - self.number(field)).abs() / unit >= step / 2.0 {
            let rounded = ((value / unit / step).round() * step).min(high);
            self.write(field, if rounded < low { (low / step).ceil() * step } else { rounded }, changes);
        }
    }

    /// `value` is in the script's units.
    pub fn write(&self, field: Field, value: f64, changes: &mut Changes) {
        let (name, text) = (field.name(), typed(value));
        changes.list.push(match self.cell(field) {
            Some(Cell::Literal(literal)) => Change::Replace(literal.clone(), text.clone()),
            Some(Cell::Absent) => Change::Add(name, text.clone()),
            Some(Cell::Computed(from)) => return changes.refuse(name, &from),
            None => return,
        });
        changes.said.push(format!("{name} = {text}"));
    }
}

impl Changes {
    pub fn refuse(&mut self, name: &str, from: &str) {
        self.refusal.get_or_insert_with(|| format!("{name} comes from {from}, so it is left alone."));
    }
}

fn find_source(preview: &Preview, object: &Object, known: Option<&Arc<Document>>) -> Result<Source, String> {
    let title = object.kind.title();
    let origin = object.origin.as_ref().ok_or("No line of the script made it, so there is nothing to rewrite.")?;
    let (listing, line, made) = (&origin.site.listing, origin.site.line, origin.site.made() as usize);
    if !origin.is_declared {
        return Err("It was made in play, so a change to its line would not move it.".into());
    }
    let ending = listing.name.rsplit('~').next().unwrap_or_default();
    let scripts = preview.files.scripts().into_iter().filter(|(path, bytes)| {
        path.to_string_lossy().replace('\\', "/").ends_with(ending) && *listing.text == lua_source(bytes)
    });
    let (path, bytes) = scripts.min_by_key(|(path, _)| path.as_os_str().len()).ok_or("Its file has changed since.")?;
    let document = known.filter(|known| *known.bytes() == bytes).cloned().unwrap_or_else(|| Document::new(bytes));
    let mut calls = document.calls(title, Some(line));
    let call = match calls.len() {
        0 => Err(format!("Its line calls {title} by another name, so it is left alone.")),
        count if count < made => Err(format!("Its line made {made} objects, so it is left alone.")),
        count if count > made => {
            Err(format!("Its line has {count} calls of {title}, and not all ran. Give each a line."))
        }
        _ => calls.swap_remove(origin.ordinal as usize).ok_or("Its call is too intricate to rewrite.".into()),
    }?;
    match call.argument(0).filter(|_| !call.has_table()) {
        Some(keys) => Err(format!("Its keys come from {}, so they are left alone.", call.quote(keys))),
        None => Ok(Source { path, place: format!("{}:{line}", listing.shown), call }),
    }
}
