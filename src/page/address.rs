//! The options of a run, as a page's address gives them: `#ticks=300&seed=7&set=gravity:0.2`.

use crate::runner::options::{seconds, seed};
use crate::scene::ReloadMode;
use crate::spelling::{shortened, suggestion};
use std::time::Duration;

const NAMES: [&str; 7] = ["ticks", "seed", "set", "input", "reload", "timeout", "headless"];

#[derive(Default)]
pub struct Options {
    pub ticks: Option<u64>,
    pub seed: Option<u64>,
    pub sets: Vec<(String, String)>,
    /// The text of an input file.
    pub input: Option<String>,
    pub reload: Option<ReloadMode>,
    pub timeout: Option<Duration>,
    /// Whether it runs as fast as it can, and is drawn only at the end.
    pub headless: bool,
}

impl Options {
    pub fn read(pairs: &[(String, String)]) -> Result<Self, String> {
        let mut options = Self::default();
        for (name, value) in pairs {
            let place = || format!("'{}={}' in the page's address", shortened(name, 40), shortened(value, 40));
            options.take(name, value).map_err(|why| format!("{}: {why}", place()))?;
        }
        Ok(options)
    }

    fn take(&mut self, name: &str, value: &str) -> Result<(), String> {
        match name {
            "ticks" => self.ticks = Some(value.parse().map_err(|_| "it takes a whole number from 0 up")?),
            "seed" => self.seed = Some(seed(value)?.value),
            "set" => {
                let (name, typed) = value.split_once([':', '=']).ok_or("it takes NAME:VALUE, such as gravity:0.2")?;
                self.sets.push((name.into(), typed.into()));
            }
            "input" => self.input = Some(value.into()),
            "reload" => {
                self.reload = Some(ReloadMode::named(value.as_bytes()).ok_or("it takes keep, restart, replay or off")?)
            }
            "timeout" => self.timeout = Some(seconds(value)?),
            "headless" => self.headless = true,
            _ => return Err(format!("there is no such option{}", suggestion(name, NAMES))),
        }
        Ok(())
    }
}
