//! Between Lua values and the values of fields. Tables are read raw, so no Lua code runs here.

use super::host::{Answer, Call, Complaint};
use super::raw::handle::Handle;
use super::raw::hits::hit_in;
use super::raw::vectors;
use crate::files::text::readable;
use crate::limits;
use crate::picture::Color;
use crate::scene::field::{Access, FURTHEST, FieldDef, Type};
use crate::scene::{Dimension, Field, Kind, Props, Units, Value, kinds};
use crate::spelling::meant;
use glam::DVec2;
use mlua::{Table, Value as Lua};
use std::sync::Arc;

/// The longest name, tag or title, in bytes.
const LONGEST_TEXT: usize = 1 << 16;

#[inline]
pub fn number(value: &Lua) -> Option<f64> {
    match *value {
        Lua::Integer(whole) => Some(whole as f64),
        Lua::Number(number) => Some(number),
        _ => None,
    }
}

/// A `vec`, `{3, 4}` or `{x = 3, y = 4}`, finite or not.
#[inline]
pub fn vector(value: &Lua) -> Option<DVec2> {
    match value {
        Lua::UserData(data) => vectors::of(data),
        Lua::Table(table) => {
            let part = |value: mlua::Result<Lua>| number(&value.ok()?);
            match part(table.raw_get(1)) {
                Some(x) if table.raw_len() == 2 => Some(DVec2::new(x, part(table.raw_get(2))?)),
                _ => Some(DVec2::new(part(table.raw_get("x"))?, part(table.raw_get("y"))?)),
            }
        }
        _ => None,
    }
}

pub fn is_in_reach(point: &DVec2) -> bool {
    point.abs().cmple(DVec2::splat(FURTHEST)).all()
}

/// A list of vectors, or of their coordinates in turn. Each is finite.
pub fn points(value: &Lua, most: usize) -> Result<Vec<DVec2>, String> {
    let table = value.as_table().ok_or_else(|| format!("not {}", describe(value)))?;
    let is_flat = table.raw_get(1).is_ok_and(|first: Lua| number(&first).is_some());
    let (length, item) = (table.raw_len(), |index: usize| table.raw_get(index).unwrap_or(mlua::Nil));
    let count = if is_flat { length.div_ceil(2) } else { length };
    if count > most {
        return Err(format!("but {count} points is past the limit of {most}"));
    }
    let point = |index: usize| {
        let pair = || Some(DVec2::new(number(&item(2 * index - 1))?, number(&item(2 * index))?));
        let point = if is_flat { pair() } else { vector(&item(index)) };
        let shown = || if is_flat { "no pair of finite numbers".into() } else { describe(&item(index)) };
        point.filter(|point| point.is_finite()).ok_or_else(|| format!("but point {index} is {}", shown()))
    };
    (1..=count).map(point).collect()
}

pub fn color(value: &Lua) -> Option<Color> {
    match value {
        Lua::String(css) => parsed_color(&css.to_str().ok()?),
        _ => fractions(value).map(Color::from_fractions),
    }
}

fn parsed_color(css: &str) -> Option<Color> {
    (css.len() < 200).then(|| Color::parse(css))?
}

pub fn css_color(css: &str) -> Option<Value> {
    Some(Value::Color(parsed_color(css)?, Arc::new(Value::text(css))))
}

fn fractions(value: &Lua) -> Option<[f64; 4]> {
    let (table, mut parts) = (value.as_table().filter(|table| table.raw_len() <= 4)?, [1.0; 4]);
    for (index, name) in ["r", "g", "b", "a"].into_iter().enumerate() {
        let part: Lua = if table.raw_len() > 0 { table.raw_get(index + 1) } else { table.raw_get(name) }.ok()?;
        if index < 3 || !part.is_nil() {
            // A fade that overshoots by rounding is no slip.
            parts[index] = number(&part).filter(|part| (-0.01..=1.01).contains(part))?;
        }
    }
    Some(parts)
}

/// A value as an error quotes it.
pub fn describe(value: &Lua) -> String {
    match value {
        Lua::Nil => "nil".into(),
        Lua::Boolean(flag) => flag.to_string(),
        Lua::Integer(whole) => whole.to_string(),
        Lua::Number(number) if number.is_nan() => "NaN (as from 0/0)".into(),
        Lua::Number(number) if number.is_infinite() => "infinity".into(),
        Lua::Number(number) => Value::Num(*number).to_string(),
        Lua::String(text) => Value::Text(text.as_bytes().iter().take(200).copied().collect()).to_string(),
        Lua::Table(table) if (1..=4).contains(&table.raw_len()) => {
            let shallow = |item: Lua| if item.is_table() { "{…}".into() } else { describe(&item) };
            format!("{{{}}}", table.sequence_values().take(4).flatten().map(shallow).collect::<Vec<_>>().join(", "))
        }
        Lua::UserData(data) => match (Handle::of(value), vector(value)) {
            (Some(handle), _) => {
                format!("the {}{}", if handle.is_gone() { "removed " } else { "" }, handle.kind().name())
            }
            (_, Some(vector)) => format!("the vector {}", Value::Vec(vector)),
            _ => if hit_in(data).is_some() { "a hit" } else { "a userdata" }.into(),
        },
        other => format!("a {}", other.type_name()),
    }
}

/// What a type takes. The bounds that all numbers have are named only to someone who has passed them.
pub fn wanted(ty: Type, value: &Lua) -> String {
    let range = |low: f64, high: f64| format!("from {low:e} to {high:e}");
    let is_far = |point: DVec2| point.is_finite() && !is_in_reach(&point);
    let far = vector(value).or(number(value).map(DVec2::splat)).is_some_and(is_far);
    match ty {
        Type::Number(low, high) | Type::NumberOrFalse(low, high) if far && low <= -FURTHEST => {
            format!("a number {}", range(low, high))
        }
        Type::Vector | Type::NumberOrVector | Type::Direction | Type::BodyOrPoint | Type::Edge if far => {
            format!("{}, with numbers {}", ty.describe(), range(-FURTHEST, FURTHEST))
        }
        _ => ty.describe(),
    }
}

/// The error for a value that `name` can't have.
pub fn refusal(name: &str, ty: Type, value: &Lua) -> Complaint {
    let advice = match (ty, value) {
        (Type::Color | Type::ColorOrFalse, Lua::String(word)) => meant(&word.to_string_lossy(), Color::names()),
        (Type::Choice(choices) | Type::Choices(choices), Lua::String(word)) => {
            meant(&word.to_string_lossy(), choices.iter().copied())
        }
        _ => None,
    };
    let advice = advice.map_or(String::new(), |word| format!("; did you mean \"{word}\"?"));
    format!("{name} takes {}, not {}{advice}", wanted(ty, value), describe(value)).into()
}

/// Checks what is written to a field that stays in Lua.
pub fn for_lua_field(def: &FieldDef, value: Lua) -> Answer<Lua> {
    match (def.ty, &value) {
        (Type::Function, Lua::Function(_) | Lua::Nil) | (Type::Table | Type::Target, Lua::Table(_)) => Ok(value),
        (Type::Target, _) if Handle::of(&value).is_some() => Ok(value),
        _ => Err(refusal(def.field.name(), def.ty, &value)),
    }
}

/// The keys given to a constructor, a set-up call or a style.
#[derive(Default)]
pub struct Keys {
    pub props: Props,
    /// The key `data`, or else a table of the keys that stay in Lua.
    pub data: Option<Table>,
}

impl Call<'_> {
    /// Checks a value that is not nil against a type.
    #[inline]
    pub fn typed(&self, name: &str, ty: Type, value: &Lua) -> Answer<Value> {
        let within = |low: f64, high: f64| match *value {
            Lua::Integer(whole) if (low..=high).contains(&(whole as f64)) => Some(Value::Int(whole)),
            Lua::Number(number) if (low..=high).contains(&number) => Some(Value::Num(number)),
            _ => None,
        };
        let point = || vector(value).filter(is_in_reach).map(Value::Vec);
        let typed = match (ty, value) {
            (Type::Number(low, high), _) => within(low, high),
            (Type::NumberOrFalse(..) | Type::ColorOrFalse, Lua::Boolean(false)) => Some(Value::Bool(false)),
            (Type::NumberOrFalse(low, high), _) => within(low, high),
            (Type::Bool | Type::Edge, Lua::Boolean(flag)) => Some(Value::Bool(*flag)),
            (Type::Edge, _) => within(-FURTHEST, FURTHEST),
            (Type::Vector, _) => point(),
            (Type::DirectionOrBool, Lua::Boolean(flag)) => Some(Value::Bool(*flag)),
            (Type::Direction | Type::DirectionOrBool, _) => {
                point().filter(|way| way.vector().and_then(DVec2::try_normalize).is_some())
            }
            (Type::NumberOrVector, _) => within(-FURTHEST, FURTHEST).or_else(point),
            (Type::BodyOrPoint, _) if point().is_some() => point(),
            _ => self.typed_slowly(name, ty, value)?,
        };
        typed.ok_or_else(|| refusal(name, ty, value))
    }

    fn typed_slowly(&self, name: &str, ty: Type, value: &Lua) -> Answer<Option<Value>> {
        let text = |text: &mlua::LuaString| match text.as_bytes() {
            bytes if bytes.len() > LONGEST_TEXT => Err(format!("{name} is past the limit of {LONGEST_TEXT} bytes")),
            bytes => Ok(Value::Text((*bytes).into())),
        };
        Ok(match (ty, value) {
            (Type::Whole(low, high), _) => {
                let rounded = number(value).filter(|number| *number as i64 as f64 == *number);
                let whole = value.as_integer().or(rounded.map(|number| number as i64));
                whole.filter(|whole| (low..=high).contains(whole)).map(Value::Int)
            }
            (Type::Text | Type::TextOrNumber | Type::Ignore, Lua::String(word)) => Some(text(word)?),
            (Type::TextOrNumber, _) => number(value).map(|number| Value::text(&Value::Num(number).to_string())),
            (Type::Choices(choices), Lua::Table(list)) if list.raw_len() > 0 || list.is_empty() => {
                let word = |index: usize| {
                    self.typed(&format!("item {index} of {name}"), Type::Choice(choices), &list.raw_get(index)?)
                };
                Some(Value::List((1..=list.raw_len()).map(word).collect::<Answer<_>>()?))
            }
            (Type::Choice(choices) | Type::Choices(choices), Lua::String(word))
                if choices.iter().any(|choice| *word == *choice) =>
            {
                Some(text(word)?)
            }
            (Type::Color | Type::ColorOrFalse, Lua::String(css)) => css.to_str().ok().and_then(|css| css_color(&css)),
            (Type::Color | Type::ColorOrFalse, Lua::Table(table)) => fractions(value).map(|parts| {
                let written =
                    parts.into_iter().take(if table.raw_len() == 3 { 3 } else { 4 }).map(Value::Num).collect();
                Value::Color(Color::from_fractions(parts), Arc::new(Value::List(written)))
            }),
            (Type::Points, _) => {
                let points =
                    points(value, limits::CORNERS).map_err(|why| format!("{name} takes {}, {why}", ty.describe()))?;
                if !points.iter().all(is_in_reach) {
                    return Err(format!("{name} takes coordinates from -{FURTHEST:e} to {FURTHEST:e}").into());
                }
                Some(Value::Points(points.into()))
            }
            (Type::Picture, Lua::String(path)) => {
                let picture = self.host.files.picture(&readable(&path.as_bytes()))?;
                Some(Value::Picture(Arc::new(((*path.as_bytes()).into(), picture))))
            }
            (Type::Body | Type::BodyOrPoint | Type::Ignore, Lua::UserData(_)) => match Handle::of(value) {
                Some(handle) if ty == Type::Ignore && handle.is_gone() => Some(Value::List([].into())),
                Some(handle) if ty == Type::Ignore || (handle.kind().is(kinds::BODIES) && !handle.is_gone()) => {
                    Some(Value::Object(handle.id()))
                }
                _ => None,
            },
            (Type::Ignore, Lua::Table(list)) if list.raw_len() <= 10_000 && (list.raw_len() > 0 || list.is_empty()) => {
                let mut items = Vec::new();
                for item in list.sequence_values::<Lua>().take(10_000) {
                    let item = item?;
                    if item.is_table() {
                        return Ok(None);
                    }
                    items.extend_from_slice(self.typed(name, ty, &item)?.items());
                }
                Some(Value::List(items.into()))
            }
            (Type::Bodies, Lua::Table(list)) => {
                let body =
                    |index: usize| self.typed(&format!("item {index} of {name}"), Type::Body, &list.raw_get(index)?);
                Some(Value::List((1..=list.raw_len()).map(body).collect::<Answer<_>>()?))
            }
            (Type::Range, Lua::Table(_)) => vector(value)
                .filter(|range| is_in_reach(range) && range.x <= range.y)
                .map(|range| Value::List(range.to_array().map(Value::Num).into())),
            (Type::Canvas, _) => {
                Handle::of(value).filter(|it| it.kind() == Kind::Canvas).map(|it| Value::Object(it.id()))
            }
            _ => self.structure(name, ty, value)?,
        })
    }

    /// What is written to a field. Nil takes the field's own value away.
    #[inline]
    pub fn for_field(&self, def: &FieldDef, value: &Lua) -> Answer<Value> {
        if value.is_nil() {
            return Ok(Value::Nil);
        }
        let units = self.units();
        Ok(units.inward(def.dimension, self.typed(def.field.name(), units.range(def.dimension, def.ty), value)?))
    }

    #[inline]
    pub fn units(&self) -> Units {
        self.scene().units()
    }

    /// A value of the engine's, in the script's units.
    #[inline]
    pub fn measure(&self, dimension: Dimension, value: Value) -> Answer<Lua> {
        self.lua_value(&self.units().outward(dimension, value))
    }

    /// A table of such values.
    pub fn record<const N: usize>(&self, fields: [(&str, Dimension, Value); N]) -> Answer<Lua> {
        let record = self.lua.create_table_with_capacity(0, N)?;
        for (name, dimension, value) in fields {
            record.raw_set(name, self.measure(dimension, value)?)?;
        }
        Ok(Lua::Table(record))
    }

    pub fn keys(&self, kind: Kind, table: &Lua) -> Answer<Keys> {
        let title = kind.title();
        let table = match table {
            Lua::Nil => return Ok(Keys::default()),
            Lua::Table(table) => table,
            other => {
                let given = describe(other);
                let example = kind.fields().find(|def| matches!(def.ty, Type::Number(..)));
                let example = match example.map_or("bottom", |def| def.field.name()) {
                    _ if kind == Kind::Tile => "{ color = \"peru\" }".into(),
                    key => format!("{title} {{ {key} = 1 }}"),
                };
                return Err(format!("{title} takes one table of keys, as in {example}, not {given}").into());
            }
        };
        let (mut given, mut slips) = (smallvec::SmallVec::<[_; 8]>::new(), Vec::new());
        table.for_each(|key: Lua, value: Lua| {
            let name = key.as_string().and_then(|name| name.to_str().ok());
            match name.as_ref().and_then(|name| kind.field_named(name)) {
                Some(def) if def.access != Access::ReadOnly => given.push((def, value)),
                Some(def) => slips.push(format!("{title}'s {} is read only", def.field.name())),
                None if slips.len() > 20 => {}
                None => slips.push(match key.as_string() {
                    Some(name) => kind.unknown("key", &readable(&name.as_bytes()), std::iter::empty()),
                    None => {
                        format!("{title} takes only named keys, such as x = 400, but {} has no name", describe(&value))
                    }
                }),
            }
            Ok(())
        })?;
        // The table's own order differs from run to run, and the first error must not.
        if let Some(slip) = slips.into_iter().min() {
            return Err(slip.into());
        }
        given.sort_by_key(|(def, _)| def.field);
        let (mut values, mut data) = (Vec::with_capacity(given.len()), None);
        for (def, value) in given {
            match (def.field, value) {
                (Field::Data, Lua::Table(table)) => data = Some(table),
                (field, value) if def.ty.stays_in_lua() => {
                    let record = data.take().map_or_else(|| self.lua.create_table(), Ok)?;
                    data.insert(record).raw_set(field.name(), for_lua_field(def, value)?)?;
                }
                (field, value) => values.push((field, self.for_field(def, &value)?)),
            }
        }
        Ok(Keys { props: values.into_iter().collect(), data })
    }

    #[inline]
    pub fn vec(&self, vector: DVec2) -> Answer<Lua> {
        Ok(vectors::create(self.lua, vector)?)
    }

    pub fn list(&self, items: impl ExactSizeIterator<Item = Answer<Lua>>) -> Answer<Lua> {
        let list = self.lua.create_table_with_capacity(items.len(), 0)?;
        for item in items {
            match item? {
                Lua::Nil => {}
                item => list.raw_push(item)?,
            }
        }
        Ok(Lua::Table(list))
    }

    #[inline]
    pub fn lua_value(&self, value: &Value) -> Answer<Lua> {
        Ok(match value {
            Value::Nil => Lua::Nil,
            Value::Bool(flag) => Lua::Boolean(*flag),
            Value::Int(whole) => Lua::Integer(*whole),
            Value::Map(named) => Lua::String(self.lua.create_string(&named.0)?),
            Value::Table(entries) => {
                let table = self.lua.create_table()?;
                for (name, value) in entries.iter() {
                    table.raw_set(self.lua.create_string(name)?, self.lua_value(value)?)?;
                }
                Lua::Table(table)
            }
            Value::Num(number) => Lua::Number(*number),
            Value::Text(text) => Lua::String(self.lua.create_string(text)?),
            Value::Vec(vector) => self.vec(*vector)?,
            Value::Color(_, written) => self.lua_value(written)?,
            Value::Points(points) => self.list(points.iter().map(|point| self.vec(*point)))?,
            Value::Object(id) => self.handle(*id)?,
            Value::List(items) => self.list(items.iter().map(|item| self.lua_value(item)))?,
            Value::Picture(named) => Lua::String(self.lua.create_string(&named.0)?),
        })
    }
}
