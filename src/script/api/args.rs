//! Takes a function's arguments one by one, and words the error for one that won't do.

use super::{Entry, Owner};
use crate::scene::field::{FURTHEST, Type};
use crate::scene::{Dimension, Id, Kind, Kinds, Text, Value as Typed};
use crate::script::convert::{self, Keys, describe, refusal};
use crate::script::host::{Answer, Call, Complaint};
use crate::script::raw::handle::Handle;
use glam::DVec2;
use mlua::{MultiValue, Value};

pub struct Args<'a> {
    pub call: Call<'a>,
    pub entry: &'static Entry,
    pub values: MultiValue,
}

/// An engine object that was given as an argument.
pub struct Given {
    pub handle: Handle,
    /// `None` once it is removed.
    pub id: Option<Id>,
}

impl Args<'_> {
    #[inline]
    pub fn next(&mut self) -> Value {
        self.values.pop_front().unwrap_or_default()
    }

    /// Takes the next argument only if it is nil or missing, and says whether it was.
    pub fn skips(&mut self) -> bool {
        self.values.pop_front_if(|value| value.is_nil()).is_some() || self.values.is_empty()
    }

    pub fn optional<T>(&mut self, take: impl FnOnce(&mut Self) -> Answer<T>) -> Answer<Option<T>> {
        if self.skips() { Ok(None) } else { take(self).map(Some) }
    }

    pub fn warn(&self, message: &str) {
        self.call.host.warn(self.call.place(), message);
    }

    /// Runs the function, and warns if it was given more arguments than it can take.
    #[inline]
    pub fn run<T>(mut self, function: fn(&mut Args) -> Answer<T>) -> Answer<T> {
        let count = self.values.len();
        let answer = function(&mut self)?;
        if self.values.iter().any(|value| !value.is_nil()) && count > self.entry.most_arguments() {
            let title = self.entry.title();
            self.warn(&format!(
                "{} is given more arguments than it takes; the rest have no effect",
                title.trim_start_matches(':')
            ));
        }
        Ok(answer)
    }

    pub fn label(&self, name: &str) -> String {
        format!("{}'s {name}", self.entry.title().trim_start_matches(':'))
    }

    pub fn refuse(&self, name: &str, takes: &str, value: &Value) -> Complaint {
        let advice = match (self.entry.owner, value) {
            (Owner::Library(library), Value::Table(table))
                if self.call.lua.globals().raw_get(library).is_ok_and(|own: mlua::Table| own == *table) =>
            {
                format!("; call it with a dot, as {}()", self.entry.title())
            }
            _ => String::new(),
        };
        format!("{} takes {takes}, not {}{advice}", self.label(name), describe(value)).into()
    }

    pub fn typed(&mut self, name: &str, ty: Type) -> Answer<Typed> {
        let value = self.next();
        self.call.typed(name, ty, &value).map_err(|complaint| match (ty, &value) {
            (Type::Text, Value::String(_)) | (Type::Points, _) => complaint,
            (Type::Color, _) => refusal(&self.label(name), ty, &value),
            _ => self.refuse(name, &convert::wanted(ty, &value), &value),
        })
    }

    pub fn within(&mut self, name: &str, low: f64, high: f64) -> Answer<f64> {
        Ok(self.typed(name, Type::Number(low, high))?.number().unwrap_or_default())
    }

    pub fn whole(&mut self, name: &str, low: i64, high: i64) -> Answer<i64> {
        Ok(if let Typed::Int(whole) = self.typed(name, Type::Whole(low, high))? { whole } else { low })
    }

    /// Any finite number.
    #[inline]
    pub fn number(&mut self, name: &str) -> Answer<f64> {
        let value = self.next();
        convert::number(&value).filter(|number| number.is_finite()).ok_or_else(|| self.refuse(name, "a number", &value))
    }

    /// A vector, or two numbers.
    #[inline]
    pub fn vector(&mut self, name: &str) -> Answer<DVec2> {
        let first = self.next();
        let (vector, culprit) = match convert::number(&first).filter(|x| x.is_finite()) {
            Some(x) => {
                let second = self.next();
                (convert::number(&second).map(|y| DVec2::new(x, y)), second)
            }
            None => (convert::vector(&first), first),
        };
        vector.filter(|vector| vector.is_finite()).ok_or_else(|| self.refuse(name, "a vector or two numbers", &culprit))
    }

    /// The same, brought within the world's reach.
    #[inline]
    pub fn point(&mut self, name: &str) -> Answer<DVec2> {
        self.vector(name).map(within_reach)
    }

    /// A vector of the script's, in the engine's units.
    #[inline]
    pub fn vector_of(&mut self, name: &str, dimension: Dimension) -> Answer<DVec2> {
        Ok(self.point(name)? * self.call.units().of(dimension))
    }

    /// The same for a place in the scene.
    #[inline]
    pub fn place(&mut self, name: &str) -> Answer<DVec2> {
        self.vector_of(name, Dimension::Length).map(within_reach)
    }

    /// A number of the script's, in the engine's units, which `low` and `high` are in too.
    pub fn number_of(&mut self, name: &str, dimension: Dimension, [low, high]: [f64; 2]) -> Answer<f64> {
        let unit = self.call.units().of(dimension);
        Ok(self.within(name, low / unit, high / unit)? * unit)
    }

    pub fn text(&mut self, name: &str) -> Answer<Text> {
        Ok(self.typed(name, Type::Text)?.as_text().cloned().unwrap_or_default())
    }

    pub fn keys(&mut self, kind: Kind) -> Answer<Keys> {
        let table = self.next();
        self.call.keys(kind, &table)
    }

    pub fn object(&mut self, name: &str, takes: &str, of: Kinds) -> Answer<Given> {
        let value = self.next();
        as_object(&value, of).ok_or_else(|| self.refuse(name, takes, &value))
    }

    /// The object before the colon.
    pub fn this(&mut self) -> Answer<Given> {
        let of = if let Owner::Objects(kinds) = self.entry.owner { kinds } else { 0 };
        let first = if Kind::Land.is(of) && !Kind::Ball.is(of) { Some(Kind::Land) } else { None };
        let example = first.or(Kind::ALL.into_iter().find(|kind| kind.is(of))).map_or("object", Kind::name);
        as_object(&self.next(), of).ok_or_else(|| self.lacks_colon(example))
    }

    pub fn lacks_colon(&self, example: &str) -> Complaint {
        format!("{0} is a method: call it with a colon, as {example}:{0}()", self.entry.name).into()
    }
}

pub fn within_reach(point: DVec2) -> DVec2 {
    point.clamp(DVec2::splat(-FURTHEST), DVec2::splat(FURTHEST))
}

fn as_object(value: &Value, of: Kinds) -> Option<Given> {
    let handle = Handle::of(value).filter(|handle| handle.kind().is(of))?;
    Some(Given { id: (!handle.is_gone()).then(|| handle.id()), handle })
}
