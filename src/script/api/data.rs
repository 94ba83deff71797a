//! `scene.read`, and JSON as Lua values.

use super::Owner::Library;
use super::{Args, api};
use crate::files::text::{plain_text, readable};
use crate::scene::field::Type;
use crate::script::host::{Answer, Call};
use mlua::Value;
use serde_json::Value as Json;

api! {
    Library("scene"), "read" ("path: string, format?: \"text\"|\"json\"") -> "any",
        "The text of a file under the scene's folder, or with \"json\" its data. The file is watched and packed.", One(read);
}

fn read(args: &mut Args) -> Answer<Value> {
    let (call, path) = (args.call, readable(&args.text("path")?).into_owned());
    let format = args.optional(|args| args.typed("format", Type::Choice(&["text", "json"])))?;
    let text = plain_text(&call.host.files.data(&path)?);
    if format.is_none_or(|format| format != crate::scene::Value::text("json")) {
        return Ok(Value::String(call.lua.create_string(text)?));
    }
    let json = serde_json::from_str(&text).map_err(|error| format!("can't read '{path}' as JSON: {error}"))?;
    call.lua_of_json(&json)
}

impl Call<'_> {
    /// `null` is nil. The parser has limited how deep it goes.
    pub(in crate::script) fn lua_of_json(&self, json: &Json) -> Answer<Value> {
        Ok(match json {
            Json::Null => Value::Nil,
            Json::Bool(flag) => Value::Boolean(*flag),
            Json::Number(number) => {
                number.as_i64().map_or(Value::Number(number.as_f64().unwrap_or_default()), Value::Integer)
            }
            Json::String(text) => Value::String(self.lua.create_string(text)?),
            Json::Array(items) => {
                let list = self.lua.create_table_with_capacity(items.len(), 0)?;
                items
                    .iter()
                    .zip(1..)
                    .try_for_each(|(item, index)| Answer::Ok(list.raw_seti(index, self.lua_of_json(item)?)?))?;
                Value::Table(list)
            }
            Json::Object(entries) => {
                let table = self.lua.create_table_with_capacity(0, entries.len())?;
                entries
                    .iter()
                    .try_for_each(|(key, value)| Answer::Ok(table.raw_set(key.as_str(), self.lua_of_json(value)?)?))?;
                Value::Table(table)
            }
        })
    }
}
