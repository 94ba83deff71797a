//! `scene.saved`: a table of plain data that outlives the run, and its form as JSON.
//!
//! A list is an array, and a table whose keys are all text is an object. What JSON lacks is an object with one key that
//! starts with `$`: `$vec`, `$number` for what is not finite, and `$entries` for any other table.

use super::convert::{describe, vector};
use super::host::{Answer, Call};
use super::raw::fingerprint;
use super::roots;
use crate::files::text::plain_text;
use crate::limits;
use crate::spelling::{grouped, in_units};
use glam::DVec2;
use mlua::{Table, Value};
use serde_json::{Value as Json, json};
use std::sync::Arc;

const FORMAT: u64 = 1;

fn too_large(what: &str) -> String {
    format!("{what} is past the limit of {}", in_units(limits::SAVED_BYTES))
}

/// The table as JSON on one line. `None` if it is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Saved(Option<Arc<str>>);

/// Why a stored file can't be used.
pub enum Unusable {
    Damaged(String),
    /// It is of this later format, and is to be left alone.
    Newer(u64),
}

impl Saved {
    pub fn from_json(text: &str) -> Result<Self, String> {
        let json: Json = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let is_table =
            json.is_array() || (json.is_object() && special(&json).is_none_or(|(name, _)| name == "$entries"));
        (is_table && is_valid(&json)).then_some(()).ok_or("it is not a table of saved data")?;
        Self::of(&json)
    }

    fn of(json: &Json) -> Result<Self, String> {
        match json.to_string() {
            text if text.len() > limits::SAVED_BYTES => Err(too_large("it")),
            text => Ok(Self((text != "{}" && text != "[]").then(|| text.into()))),
        }
    }

    pub fn json(&self) -> Option<&str> {
        self.0.as_deref()
    }

    pub fn from_file(bytes: &[u8]) -> Result<Self, Unusable> {
        let json: Json =
            serde_json::from_str(&plain_text(bytes)).map_err(|error| Unusable::Damaged(error.to_string()))?;
        match json["format"].as_u64() {
            Some(FORMAT) => Self::from_json(&json["data"].to_string()).map_err(Unusable::Damaged),
            Some(later) if later > FORMAT => Err(Unusable::Newer(later)),
            _ => Err(Unusable::Damaged("it has no format".into())),
        }
    }

    pub fn to_file(&self) -> String {
        format!("{{\"format\": {FORMAT}, \"data\": {}}}\n", self.json().unwrap_or("{}"))
    }
}

fn special(json: &Json) -> Option<(&str, &Json)> {
    json.as_object()?.iter().find(|(key, _)| key.starts_with('$')).map(|(key, value)| (key.as_str(), value))
}

fn is_valid(json: &Json) -> bool {
    let is_entry = |entry: &Json| {
        let is_key = |key: &Json| key.is_string() || key.is_number() || key.is_boolean();
        entry.as_array().is_some_and(|it| it.len() == 2 && is_key(&it[0]) && is_valid(&it[1]))
    };
    match (special(json), json) {
        (Some(("$vec", parts)), _) => serde_json::from_value::<[f64; 2]>(parts.clone()).is_ok(),
        (Some(("$number", Json::String(text))), _) => text.parse::<f64>().is_ok(),
        (Some(("$entries", Json::Array(entries))), _) => entries.iter().all(is_entry),
        (Some(_), _) => false,
        (_, Json::Array(items)) => items.iter().all(is_valid),
        (_, Json::Object(entries)) => entries.values().all(is_valid),
        _ => true,
    }
}

/// Turns a table into JSON, and knows where in it it is.
struct Writer {
    path: Vec<String>,
    /// About how many bytes it has made. A table that is there many times counts each time.
    bytes: usize,
}

impl Writer {
    fn refuse(&self, why: &str) -> String {
        format!("scene.saved{} {why}", self.path.concat())
    }

    fn value(&mut self, value: &Value) -> Result<Json, String> {
        self.bytes += 2 + value.as_string().map_or(0, |text| text.as_bytes().len());
        Ok(match value {
            _ if self.bytes > limits::SAVED_BYTES => return Err(too_large("scene.saved")),
            Value::Boolean(flag) => json!(flag),
            Value::Integer(whole) => json!(whole),
            Value::Number(number) if number.is_finite() => json!(number),
            Value::Number(number) => json!({ "$number": number.to_string() }),
            Value::String(text) => json!(*text.to_str().map_err(|_| self.refuse("is a string that is not UTF-8"))?),
            Value::Table(table) => self.table(table)?,
            other => match vector(other).filter(|it| it.is_finite()) {
                Some(point) => json!({ "$vec": [point.x, point.y] }),
                None => {
                    return Err(self.refuse(&format!(
                        "is {}; it keeps only numbers, strings, booleans, vectors and tables",
                        describe(other)
                    )));
                }
            },
        })
    }

    fn table(&mut self, table: &Table) -> Result<Json, String> {
        if self.path.len() >= limits::SAVED_DEPTH {
            self.path.truncate(3);
            return Err(
                self.refuse(&format!("holds itself, or is nested more than {} deep", grouped(limits::SAVED_DEPTH)))
            );
        }
        let mut pairs = Vec::new();
        for (key, value) in table.pairs::<Value, Value>().flatten() {
            match self.value(&key).ok().filter(|it| !it.is_object() && !it.is_array()) {
                Some(key) => pairs.push((key, value)),
                None if self.bytes > limits::SAVED_BYTES => return self.value(&key),
                None => return Err(self.refuse("has a key that is no string, number or boolean")),
            }
        }
        // Lua's own order is not the same in every state.
        pairs.sort_by_cached_key(|(key, _)| {
            (key.as_i64().is_none(), key.as_i64(), key.as_i64().is_none().then(|| key.to_string()))
        });
        let mut entries = Vec::new();
        for (key, value) in pairs {
            self.path.push(
                key.as_str()
                    .map_or_else(|| format!("[{key}]"), |name| format!(".{}", crate::spelling::shortened(name, 40))),
            );
            entries.push((key, self.value(&value)?));
            self.path.pop();
        }
        Ok(if entries.iter().all(|(key, _)| key.as_str().is_some_and(|name| !name.starts_with('$'))) {
            Json::Object(
                entries.into_iter().filter_map(|(key, value)| Some((key.as_str()?.to_owned(), value))).collect(),
            )
        } else if entries.iter().zip(1..).all(|((key, _), index)| key.as_i64() == Some(index)) {
            entries.into_iter().map(|(_, value)| value).collect()
        } else {
            json!({ "$entries": entries })
        })
    }
}

impl Call<'_> {
    pub(super) fn saved_table(&self) -> mlua::Result<Table> {
        roots::scope(self.lua, roots::SAVED)
    }

    pub(super) fn install_saved(&self, saved: &Saved) -> Answer<()> {
        let json = serde_json::from_str(saved.json().unwrap_or("{}")).map_err(|error| error.to_string())?;
        Ok(roots::all(self.lua)?.raw_set(roots::SAVED, self.restored(&json)?)?)
    }

    /// The JSON is valid.
    fn restored(&self, json: &Json) -> Answer<Value> {
        let entries: Vec<(Json, &Json)> = match (special(json), json) {
            (Some(("$vec", parts)), _) => {
                return self.vec(DVec2::from([0, 1].map(|it| parts[it].as_f64().unwrap_or_default())));
            }
            (Some((_, Json::String(text))), _) => return Ok(Value::Number(text.parse().unwrap_or_default())),
            (Some((_, Json::Array(entries))), _) => entries.iter().map(|entry| (entry[0].clone(), &entry[1])).collect(),
            (_, Json::Array(items)) => (1..).map(Json::from).zip(items).collect(),
            (_, Json::Object(entries)) => entries.iter().map(|(key, value)| (key.as_str().into(), value)).collect(),
            _ => return self.lua_of_json(json),
        };
        let table = self.lua.create_table()?;
        for (key, value) in entries {
            table.raw_set(self.lua_of_json(&key)?, self.restored(value)?)?;
        }
        Ok(Value::Table(table))
    }

    /// It stays the same table, so that what names it still does.
    pub(super) fn replace_saved(&self, value: &Value) -> Answer<()> {
        let (own, other) = (
            self.saved_table()?,
            value.as_table().ok_or_else(|| format!("saved takes a table, not {}", describe(value)))?,
        );
        if own != *other {
            own.clear()?;
            other.for_each(|key: Value, value: Value| own.raw_set(key, value))?;
        }
        Ok(())
    }

    pub(super) fn saved(&self) -> Answer<Saved> {
        let table = self.saved_table()?;
        if table.is_empty() {
            return Ok(Saved::default());
        }
        // It is looked at after every tick, and writing it costs many times as much as a hash.
        let (fingerprint, last) = (fingerprint::of(self.lua, &table)?, self.host.notes.borrow().saved.clone());
        if let Some((_, saved)) = last.filter(|(known, _)| Some(*known) == fingerprint) {
            return Ok(saved);
        }
        let json = Writer { path: Vec::new(), bytes: 0 }.table(&table)?;
        let saved = Saved::of(&json).map_err(|_| too_large("scene.saved"))?;
        self.host.notes.borrow_mut().saved = fingerprint.map(|fingerprint| (fingerprint, saved.clone()));
        Ok(saved)
    }
}
