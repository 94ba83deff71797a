//! The values in one element of a Tiled file. From XML they are all text, so each may be given as that.

use crate::picture::Color;
use crate::spelling::shortened;
use glam::DVec2;
use serde_json::{Map, Value as Json};

/// No coordinate or count is larger.
const LARGEST: f64 = 1e9;

#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a Json);

/// The name of a file that the file `from` refers to.
pub fn beside(from: &str, name: &str) -> String {
    let (from, name) = (from.replace('\\', "/"), name.replace('\\', "/"));
    let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
    let mut parts: Vec<_> = from.split('/').filter(|part| *part != "." && !is_absolute).collect();
    parts.pop();
    for part in name.split('/').filter(|part| *part != ".") {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

fn refusal(key: &str, takes: &str, value: &Json) -> String {
    format!("{key} must be {takes}, not {}", shortened(&value.to_string(), 40))
}

impl<'a> Node<'a> {
    pub fn get(self, key: &str) -> Option<Self> {
        self.0.get(key).filter(|value| !value.is_null()).map(Self)
    }

    pub fn text(self, key: &str) -> Option<&'a str> {
        self.0.get(key)?.as_str()
    }

    pub fn list(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.0.get(key).and_then(Json::as_array).into_iter().flatten().map(Self)
    }

    pub fn as_number(self) -> Option<f64> {
        self.0.as_f64().or_else(|| self.0.as_str()?.trim().parse().ok())
    }

    pub fn number(self, key: &str, default: f64) -> Result<f64, String> {
        let Some(value) = self.get(key) else { return Ok(default) };
        value.as_number().filter(|it| it.abs() <= LARGEST).ok_or_else(|| refusal(key, "a number up to 1e9", value.0))
    }

    pub fn vector(self, [x, y]: [&str; 2], default: f64) -> Result<DVec2, String> {
        Ok(DVec2::new(self.number(x, default)?, self.number(y, default)?))
    }

    /// A whole number that must be there.
    pub fn count(self, key: &str, least: usize) -> Result<usize, String> {
        let value = self.get(key).ok_or_else(|| format!("{key} is missing"))?;
        let count = value.as_number().filter(|it| it.fract() == 0.0 && (least as f64..=LARGEST).contains(it));
        count.map(|it| it as usize).ok_or_else(|| refusal(key, &format!("a whole number from {least} to 1e9"), value.0))
    }

    pub fn count_or(self, key: &str, default: usize) -> Result<usize, String> {
        self.get(key).map_or(Ok(default), |_| self.count(key, 0))
    }

    /// A tile's number, with its flips.
    pub fn as_tile(self) -> Result<u32, String> {
        let number = self.as_number().filter(|it| *it == f64::from(*it as u32));
        number.map(|it| it as u32).ok_or_else(|| refusal("a tile", "a whole number from 0 up", self.0))
    }

    pub fn flag(self, key: &str) -> Result<Option<bool>, String> {
        let read = |Self(value)| match (value.as_bool(), value.as_str(), value.as_u64()) {
            (Some(true), ..) | (_, Some("1" | "true"), _) | (.., Some(1)) => Ok(true),
            (Some(false), ..) | (_, Some("0" | "false"), _) | (.., Some(0)) => Ok(false),
            _ => Err(refusal(key, "true or false", value)),
        };
        self.get(key).map(read).transpose()
    }

    /// Tiled puts alpha first.
    pub fn color(self, key: &str) -> Result<Option<Color>, String> {
        let Some(value) = self.get(key).filter(|value| value.0 != "") else { return Ok(None) };
        let digits = value.0.as_str().unwrap_or_default().trim_start_matches('#');
        match (digits.len(), u32::from_str_radix(digits, 16)) {
            (6, Ok(rgb)) => Ok(Some(Color::rgb(rgb))),
            (8, Ok(argb)) => Ok(Some(Color(argb))),
            _ => Err(refusal(key, "a colour such as #ff8800", value.0)),
        }
    }

    /// Tiled has called it both.
    pub fn class(self) -> Option<&'a str> {
        ["class", "type"].into_iter().find_map(|key| self.text(key).filter(|class| !class.is_empty()))
    }

    /// By name, each with its own type. A colour is as CSS writes it, and a file's name is as the scene would give it.
    pub fn properties(self, from: &str) -> Result<Map<String, Json>, String> {
        if let Some(Json::Object(by_name)) = self.0.get("properties") {
            return Ok(by_name.clone());
        }
        let property = |property: Self| {
            let name = property.text("name").ok_or("a property has no name")?;
            let value = property.value(from).map_err(|why| format!("in the property '{name}', {why}"))?;
            Ok((name.to_owned(), value))
        };
        self.list("properties").map(property).collect()
    }

    fn value(self, from: &str) -> Result<Json, String> {
        let value = self.get("value");
        let number = || {
            let value = value.unwrap_or(Self(&Json::Null));
            value.as_number().ok_or_else(|| refusal("the value", "a number", value.0))
        };
        Ok(match self.text("type").unwrap_or("string") {
            "int" | "object" => (number()? as i64).into(),
            "float" => number()?.into(),
            "bool" => self.flag("value")?.into(),
            "color" => self.color("value")?.map(Color::to_css).into(),
            "file" => self.text("value").filter(|name| !name.is_empty()).map(|name| beside(from, name)).into(),
            "class" if value.is_none() => self.properties(from)?.into(),
            "list" => self.list("value").map(|item| item.value(from)).collect::<Result<_, _>>()?,
            _ => value.map_or("".into(), |value| value.0.clone()),
        })
    }
}
