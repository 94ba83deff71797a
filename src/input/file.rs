//! The input file: `TICK EVENT ARGS`, one a line.

use super::{Button, Event, Key};
use crate::spelling::{shortened, suggestion};
use glam::DVec2;
use std::fmt;

const FORMAT: u64 = 1;
const EVENTS: [&str; 8] = ["move", "press", "release", "keydown", "keyup", "wheel", "set", "restart"];
/// Further out than any pointer gets, and near enough for sums to stay exact.
const FURTHEST: f64 = 1e9;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputFile {
    pub seed: Option<u64>,
    /// In order of tick and, within a tick, as they were written.
    pub events: Vec<(u64, Event)>,
    /// The line of each event.
    pub lines: Vec<usize>,
}

/// The first lines of a recording.
pub fn header(seed: u64) -> String {
    format!("carom-input {FORMAT}\nseed {seed}\n")
}

impl InputFile {
    /// An error comes with its line.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        let (mut seed, mut events) = (None, Vec::new());
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            let mut words = Words(line);
            let mut read = || {
                let Some(first) = words.next()? else { return Ok(()) };
                match first.to_lowercase().as_str() {
                    "carom-input" => match words.whole("the format")? {
                        FORMAT => {}
                        other => {
                            return Err(format!("this file has format {other}, and this Carom reads format {FORMAT}"));
                        }
                    },
                    "seed" if seed.is_some() => return Err("the seed is given twice".into()),
                    "seed" => seed = Some(words.whole("the seed")?),
                    _ => events.push((
                        whole(&first, "the tick, which starts a line such as '10 press left',")?,
                        words.event()?,
                        number,
                    )),
                }
                words.next()?.map_or(Ok(()), |extra| {
                    Err(format!("'{}' is left over; a comment starts with #", shortened(&extra, 40)))
                })
            };
            read().map_err(|message: String| (number, message))?;
        }
        events.sort_by_key(|(tick, ..)| *tick);
        let (events, lines) = events.into_iter().map(|(tick, event, line)| ((tick, event), line)).unzip();
        Ok(Self { seed, events, lines })
    }
}

/// What is left of a line.
struct Words<'a>(&'a str);

impl Words<'_> {
    fn next(&mut self) -> Result<Option<String>, String> {
        self.0 = self.0.trim_start_matches(is_space);
        if self.0.is_empty() || self.0.starts_with('#') {
            return Ok(None);
        }
        self.word(|letter| is_space(letter) || letter == '#').map(Some)
    }

    /// Up to a letter that `ends` it or, if it is in double quotes, a JSON string.
    fn word(&mut self, ends: impl Fn(char) -> bool) -> Result<String, String> {
        if self.0.starts_with('"') {
            let mut strings = serde_json::Deserializer::from_str(self.0).into_iter::<String>();
            let text = strings
                .next()
                .and_then(Result::ok)
                .ok_or("a text in double quotes is not closed, or has a bad escape")?;
            self.0 = &self.0[strings.byte_offset()..];
            return Ok(text);
        }
        let (word, rest) = self.0.split_at(self.0.find(ends).unwrap_or(self.0.len()));
        self.0 = rest;
        Ok(word.to_owned())
    }

    fn required(&mut self, what: &str) -> Result<String, String> {
        self.next()?.ok_or_else(|| format!("{what} is missing"))
    }

    fn whole(&mut self, what: &str) -> Result<u64, String> {
        whole(&self.required(what)?, what)
    }

    fn number(&mut self, what: &str) -> Result<f64, String> {
        let word = self.required(what)?;
        let number = word.replace('−', "-").parse().ok().filter(|number: &f64| number.abs() <= FURTHEST);
        number.ok_or_else(|| {
            format!("{what} must be a number such as 12 or -0.5, up to {FURTHEST:e}, not '{}'", shortened(&word, 40))
        })
    }

    fn event(&mut self) -> Result<Event, String> {
        let name = self.required("the event after the tick")?;
        let mut button = || self.next()?.map_or(Ok(Button::Left), |name| Button::named(&shortened(&name, 40)));
        Ok(match name.to_lowercase().as_str() {
            "press" => Event::Press(button()?),
            "release" => Event::Release(button()?),
            "move" => Event::Move(DVec2::new(self.number("move's x")?, self.number("move's y")?)),
            "keydown" => Event::KeyDown(Key::named(&shortened(&self.required("the key")?, 40))?),
            "keyup" => Event::KeyUp(Key::named(&shortened(&self.required("the key")?, 40))?),
            "wheel" => Event::Wheel(self.number("the wheel's turn")?),
            "set" => Event::Set(Box::new((self.required("the param's name")?, self.value()?))),
            "restart" => Event::Restart,
            _ => return Err(format!("there is no event '{}'{}", shortened(&name, 40), suggestion(&name, EVENTS))),
        })
    }

    /// The rest of the line up to a comment. It may itself start with #, as a colour does.
    fn value(&mut self) -> Result<String, String> {
        self.0 = self.0.trim_start_matches(is_space);
        if self.0.starts_with('"') {
            return self.word(is_space);
        }
        let comment = self.0.match_indices('#').map(|(at, _)| at).find(|at| self.0[..*at].ends_with(is_space));
        let value = std::mem::take(&mut self.0).split_at(comment.unwrap_or(0));
        let value = if comment.is_some() { value.0 } else { value.1 }.trim_end_matches(is_space);
        if value.is_empty() || value.starts_with("# ") {
            Err("the param's value is missing".into())
        } else {
            Ok(value.to_owned())
        }
    }
}

/// Files that were joined end to end keep their byte-order marks.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{feff}' | '\u{200b}')
}

fn whole(word: &str, what: &str) -> Result<u64, String> {
    word.parse().map_err(|_| format!("{what} must be a whole number from 0 up, not '{}'", shortened(word, 40)))
}

/// As a line of the file has it, after the tick.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let quoted = |text: &str| match !text.is_empty()
            && text.chars().all(|letter| letter.is_alphanumeric() || "_-+.".contains(letter))
        {
            true => text.to_owned(),
            false => serde_json::Value::from(text).to_string(),
        };
        match self {
            Self::Move(to) => write!(f, "move {} {}", to.x, to.y),
            Self::Press(button) => write!(f, "press {}", button.name()),
            Self::Release(button) => write!(f, "release {}", button.name()),
            Self::KeyDown(key) => write!(f, "keydown {}", key.name()),
            Self::KeyUp(key) => write!(f, "keyup {}", key.name()),
            Self::Wheel(notches) => write!(f, "wheel {notches}"),
            Self::Set(set) => write!(f, "set {} {}", quoted(&set.0), quoted(&set.1)),
            Self::Restart => write!(f, "restart"),
        }
    }
}
