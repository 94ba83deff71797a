//! Values that a scene offers to the command line and to sliders.

use super::Value;
use crate::limits;
use crate::spelling::grouped;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slider {
    pub low: f64,
    pub high: f64,
    pub step: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub default: Value,
    pub value: Value,
    pub slider: Option<Slider>,
    /// Whether the top level read it, so that a change must reload the scene.
    pub shapes_scene: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Override {
    typed: String,
    /// The default that it replaced, once that is known. An edit to the default ends the override.
    default: Option<Value>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params {
    /// In the order in which the script first asked for them.
    pub declared: Vec<Param>,
    overrides: BTreeMap<String, Override>,
}

impl Params {
    /// The overrides alone, for a script that is about to load.
    pub fn undeclared(&self) -> Self {
        Self { declared: Vec::new(), overrides: self.overrides.clone() }
    }

    /// Each override, as it was typed.
    pub fn overrides(&self) -> impl Iterator<Item = (&str, &str)> {
        self.overrides.iter().map(|(name, set)| (name.as_str(), set.typed.as_str()))
    }

    pub fn find(&self, name: &str) -> Option<&Param> {
        self.declared.iter().find(|param| param.name == name)
    }

    /// The param's value. The first declaration of a name counts.
    pub fn declare(
        &mut self,
        name: &str,
        default: Value,
        slider: Option<Slider>,
        at_top_level: bool,
    ) -> Result<Value, String> {
        if let Some(param) = self.find(name) {
            return Ok(param.value.clone());
        } else if self.declared.len() >= limits::PARAMS {
            return Err(format!("the scene is at its limit of {} params", grouped(limits::PARAMS)));
        }
        if self.overrides.get_mut(name).is_some_and(|set| *set.default.get_or_insert(default.clone()) != default) {
            self.overrides.remove(name);
        }
        let value = self.overrides.get(name).map_or(Ok(default.clone()), |set| parse(name, &set.typed, &default))?;
        self.declared.push(Param {
            name: name.to_owned(),
            default,
            value: value.clone(),
            slider,
            shapes_scene: at_top_level,
        });
        Ok(value)
    }

    /// Overrides a param before any script has declared it.
    pub fn preset(&mut self, name: &str, typed: &str) {
        self.overrides.insert(name.to_owned(), Override { typed: typed.to_owned(), default: None });
    }

    /// Overrides a param, declared yet or not, and says whether that calls for a reload.
    pub fn set(&mut self, name: &str, typed: &str) -> Result<bool, String> {
        let (mut default, mut reloads) = (None, false);
        if let Some(param) = self.declared.iter_mut().find(|param| param.name == name) {
            let value = parse(name, typed, &param.default)?;
            reloads = param.shapes_scene && value != param.value;
            (param.value, default) = (value, Some(param.default.clone()));
        }
        self.overrides.insert(name.to_owned(), Override { typed: typed.to_owned(), default });
        Ok(reloads)
    }
}

/// Reads a typed value as one of the same type as `like`.
fn parse(name: &str, typed: &str, like: &Value) -> Result<Value, String> {
    let (word, wrong) = (typed.trim().to_lowercase(), |takes: &str| {
        format!("the param '{name}' takes {takes}, and can't be set to '{typed}'")
    });
    match (like, word.parse::<i64>()) {
        (Value::Text(_), _) => Ok(Value::text(typed)),
        (Value::Bool(_), _) if ["true", "on", "yes", "1"].contains(&word.as_str()) => Ok(Value::Bool(true)),
        (Value::Bool(_), _) if ["false", "off", "no", "0"].contains(&word.as_str()) => Ok(Value::Bool(false)),
        (Value::Bool(_), _) => Err(wrong("true or false")),
        (Value::Int(_), Ok(whole)) => Ok(Value::Int(whole)),
        _ => {
            word.parse().ok().filter(|number: &f64| number.is_finite()).map(Value::Num).ok_or_else(|| wrong("a number"))
        }
    }
}
