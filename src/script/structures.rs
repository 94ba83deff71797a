//! The values of fields that are tables of their own: an animation, a legend of tiles, a list of names, a span.

use super::convert::describe;
use super::host::{Answer, Call};
use crate::files::text::readable;
use crate::limits;
use crate::scene::field::Type;
use crate::scene::{Kind, Text, Value};
use crate::spelling::in_units;
use mlua::{Table, Value as Lua};
use std::sync::Arc;

impl Call<'_> {
    /// `None` if the value is not of the type.
    pub(super) fn structure(&self, name: &str, ty: Type, value: &Lua) -> Answer<Option<Value>> {
        let items = |list: &Table, ty: Type| {
            let item = |index: usize| self.typed(&format!("item {index} of {name}"), ty, &list.raw_get(index)?);
            (1..=list.raw_len()).map(item).collect::<Answer<Arc<[_]>>>()
        };
        Ok(Some(match (ty, value) {
            (Type::Span(..) | Type::ColorSpan, Lua::Table(list)) if list.raw_len() == 2 => {
                Value::List(items(list, ty.of_one_end())?)
            }
            (Type::Span(..) | Type::ColorSpan, _) => return Ok(self.typed(name, ty.of_one_end(), value).ok()),
            (Type::Flip | Type::Names, Lua::Boolean(flag)) => Value::Bool(*flag),
            (Type::Flip, _) => return Ok(self.typed(name, Type::Choice(&["x", "y", "xy"]), value).ok()),
            (Type::Seed, Lua::String(word)) if word == "random" => Value::text("random"),
            (Type::Seed, _) => return Ok(self.typed(name, Type::Whole(0, i64::MAX), value).ok()),
            (Type::Names | Type::Animation, Lua::String(_)) => self.typed(name, Type::Text, value)?,
            (Type::Names, Lua::Table(list)) if list.raw_len() > 0 || list.is_empty() => {
                Value::List(items(list, Type::Text)?)
            }
            (Type::Animation, Lua::Table(keys)) => self.animation(keys)?,
            (Type::Legend, Lua::Table(legend)) => self.legend(legend)?,
            (Type::Rows, Lua::String(rows)) if rows.as_bytes().len() <= limits::DATA_FILE_BYTES => {
                Value::Text((*rows.as_bytes()).into())
            }
            (Type::Rows, Lua::Table(list)) if list.raw_len() > 0 => {
                let mut text = Vec::new();
                for row in items(list, Type::Text)?.iter().filter_map(Value::as_text) {
                    text.extend(row.iter().chain(b"\n"));
                    (text.len() <= limits::DATA_FILE_BYTES).then_some(()).ok_or_else(too_many_rows)?;
                }
                Value::Text(text.into())
            }
            (Type::Rows, Lua::String(_)) => return Err(too_many_rows().into()),
            (Type::Map, Lua::String(path)) => {
                let map = self.host.files.map(&readable(&path.as_bytes()))?;
                Value::Map(Arc::new(((*path.as_bytes()).into(), map)))
            }
            _ => return Ok(None),
        }))
    }

    fn table_of_keys(&self, kind: Kind, table: &Lua) -> Answer<Value> {
        let props = self.keys(kind, table)?.props;
        Ok(Value::Table(props.iter().map(|(field, value)| (field.name().as_bytes().into(), value.clone())).collect()))
    }

    /// Its keys may be given by name, or in their order.
    fn animation(&self, given: &Table) -> Answer<Value> {
        let named = self.lua.create_table()?;
        given.for_each(|key: Lua, value: Lua| match key.as_integer().filter(|index| (1..=4).contains(index)) {
            Some(index) => named.raw_set(["from", "to", "ticks", "loop"][index as usize - 1], value),
            None => named.raw_set(key, value),
        })?;
        self.table_of_keys(Kind::Animation, &Lua::Table(named))
    }

    fn legend(&self, legend: &Table) -> Answer<Value> {
        let mut entries: Vec<_> =
            legend.pairs::<Lua, Lua>().flatten().map(|(key, keys)| (describe(&key), key, keys)).collect();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        let entry = |(shown, key, keys): (String, Lua, Lua)| {
            let symbol =
                key.as_string().map(|key| Text::from(&*key.as_bytes())).filter(|it| readable(it).chars().count() == 1);
            let symbol =
                symbol.ok_or_else(|| format!("each key of tiles is one character, as in [\"#\"], and not {shown}"))?;
            Ok((symbol, self.table_of_keys(Kind::Tile, &keys)?))
        };
        entries.into_iter().map(entry).collect::<Answer<_>>().map(Value::Table)
    }
}

fn too_many_rows() -> String {
    format!("rows is past the limit of {}", in_units(limits::DATA_FILE_BYTES))
}
