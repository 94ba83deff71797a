//! The options of a run that both the command line and a page's address give.

use super::tape::Opening;
use crate::files::Files;
use crate::files::text::{normalized, readable};
use crate::input::InputFile;
use crate::scene::Params;
use crate::script::{Fault, Saved};
use crate::spelling::suggestion;
use crate::syntax::strings_in;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::time::Duration;

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Seed {
    pub value: u64,
    pub is_random: bool,
}

pub fn random_seed() -> u64 {
    RandomState::new().hash_one(0) % 1_000_000_000
}

pub fn seed(text: &str) -> Result<Seed, String> {
    let is_random = text == "random";
    let value =
        is_random.then(random_seed).or(text.parse().ok()).ok_or("it takes a whole number from 0 up, or \"random\"")?;
    Ok(Seed { value, is_random })
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.is_empty()).ok_or("it takes NAME=VALUE, such as gravity=0.2")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds =
        text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0).ok_or("it takes a number of seconds above 0")?;
    Ok(Duration::from_secs_f64(seconds.min(1e9)))
}

pub fn input_file(path: &Path, bytes: &[u8]) -> Result<InputFile, Fault> {
    let parsed = InputFile::parse(&readable(&normalized(bytes)));
    let check = |file: InputFile| match &file.saved {
        Some((json, line)) => {
            Saved::from_json(json).map_err(|why| (*line, format!("the saved data is damaged: {why}"))).map(|_| file)
        }
        None => Ok(file),
    };
    parsed
        .and_then(check)
        .map_err(|(line, why)| Fault { line: Some(line), ..Fault::in_file(path, why.replace(char::is_control, "?")) })
}

/// An input file's own saved data comes before what is `stored`.
pub fn opening(input: &InputFile, has_seed: bool, stored: Saved) -> Opening {
    let saved = input.saved.as_ref().and_then(|(json, _)| Saved::from_json(json).ok()).unwrap_or(stored);
    Opening { saved, spare_seed: (!has_seed && input.seed.is_none()).then(random_seed) }
}

/// Refuses a `--set` that names no param. One that the scene's text mentions may yet be declared in a callback.
pub fn check_sets(sets: &[(String, String)], params: &Params, files: &Files) -> Result<(), Fault> {
    let is_mentioned = |name: &str| files.scripts().values().any(|text| strings_in(text).contains(name));
    match sets.iter().find(|(name, _)| params.find(name).is_none() && !is_mentioned(name)) {
        Some((name, _)) => Err(Fault {
            is_usage: true,
            ..Fault::in_file(&files.source.shown, format!("--set: {}", no_param(name, params)))
        }),
        None => Ok(()),
    }
}

pub fn no_param(name: &str, params: &Params) -> String {
    let advice = match params.declared.is_empty() {
        true => format!("; declare it with param(\"{name}\", default)"),
        false => suggestion(name, params.declared.iter().map(|param| param.name.as_str())),
    };
    format!("the scene has no param '{name}'{advice}")
}
