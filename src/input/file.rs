//! The input file: `TICK EVENT ARGS`, one a line.

use super::{Button, Event, Key, PAD_AXES, PAD_BUTTONS, PADS, PadEvent, pad_part};
use crate::spelling::{shortened, suggestion};
use glam::DVec2;
use std::fmt;

/// Format 2 adds `saved`, `text` and `pad`.
const FORMAT: u64 = 2;
const EVENTS: [&str; 10] = ["move", "press", "release", "keydown", "keyup", "wheel", "text", "pad", "set", "restart"];
/// Further out than any pointer gets, and near enough for sums to stay exact.
const FURTHEST: f64 = 1e9;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct InputFile {
    pub seed: Option<u64>,
    /// What `scene.saved` starts as, in JSON, and its line.
    pub saved: Option<(String, usize)>,
    /// In order of tick and, within a tick, as they were written.
    pub events: Vec<(u64, Event)>,
    /// The line of each event.
    pub lines: Vec<usize>,
}

/// The text of an input file. It has the earliest format that holds it.
pub fn recording(seed: u64, saved: Option<&str>, events: &[(u64, Event)]) -> String {
    let is_newer = saved.is_some() || events.iter().any(|(_, event)| matches!(event, Event::Text(_) | Event::Pad(..)));
    let saved = saved.map_or(String::new(), |json| format!("saved {json}\n"));
    let header = format!("carom-input {}\nseed {seed}\n{saved}", if is_newer { FORMAT } else { 1 });
    events.iter().fold(header, |text, (tick, event)| text + &format!("{tick} {event}\n"))
}

impl InputFile {
    /// An error comes with its line.
    pub fn parse(text: &str) -> Result<Self, (usize, String)> {
        let (mut seed, mut saved, mut events) = (None, None, Vec::new());
        for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            let mut words = Words(line);
            let mut read = || {
                let Some(first) = words.next()? else { return Ok(()) };
                match first.to_lowercase().as_str() {
                    "carom-input" => match words.whole("the format")? {
                        1..=FORMAT => {}
                        other => {
                            return Err(format!(
                                "this file has format {other}, and this Carom reads formats 1 to {FORMAT}"
                            ));
                        }
                    },
                    "seed" if seed.is_some() => return Err("the seed is given twice".into()),
                    "seed" => seed = Some(words.whole("the seed")?),
                    "saved" => saved = Some((std::mem::take(&mut words.0).to_owned(), number)),
                    _ => {
                        let tick = whole(&first, "the tick, which starts a line such as '10 press left',")?;
                        events.extend(words.events()?.into_iter().map(|event| (tick, event, number)));
                    }
                }
                words.next()?.map_or(Ok(()), |extra| {
                    Err(format!("'{}' is left over; a comment starts with #", shortened(&extra, 40)))
                })
            };
            read().map_err(|message: String| (number, message))?;
        }
        events.sort_by_key(|(tick, ..)| *tick);
        let (events, lines) = events.into_iter().map(|(tick, event, line)| ((tick, event), line)).unzip();
        Ok(Self { seed, saved, events, lines })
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

    /// There is one, but for a text of several letters.
    fn events(&mut self) -> Result<Vec<Event>, String> {
        let name = self.required("the event after the tick")?;
        let mut button = || self.next()?.map_or(Ok(Button::Left), |name| Button::named(&shortened(&name, 40)));
        Ok(vec![match name.to_lowercase().as_str() {
            "text" => return Ok(self.required("the text")?.chars().map(Event::Text).collect()),
            "pad" => self.pad_event()?,
            "press" => Event::Press(button()?),
            "release" => Event::Release(button()?),
            "move" => Event::Move(DVec2::new(self.number("move's x")?, self.number("move's y")?)),
            "keydown" => Event::KeyDown(Key::named(&shortened(&self.required("the key")?, 40))?),
            "keyup" => Event::KeyUp(Key::named(&shortened(&self.required("the key")?, 40))?),
            "wheel" => Event::Wheel(self.number("the wheel's turn")?),
            "set" => Event::Set(Box::new((self.required("the param's name")?, self.value()?))),
            "restart" => Event::Restart,
            _ => return Err(format!("there is no event '{}'{}", shortened(&name, 40), suggestion(&name, EVENTS))),
        }])
    }

    fn pad_event(&mut self) -> Result<Event, String> {
        let number = Some(self.whole("the gamepad's number")?).filter(|number| (1..=PADS as u64).contains(number));
        let index = number.ok_or(format!("a gamepad's number is from 1 to {PADS}"))? as u8 - 1;
        let event = match self.required("what the gamepad does")?.to_lowercase().as_str() {
            "connect" => PadEvent::Connect,
            "disconnect" => PadEvent::Disconnect,
            way @ ("down" | "up") => {
                PadEvent::Button(pad_part(&PAD_BUTTONS, "button", &self.required("the button")?)?, way == "down")
            }
            "axis" => PadEvent::Axis(
                pad_part(&PAD_AXES, "axis", &self.required("the axis")?)?,
                self.number("the axis's value")?.clamp(-1.0, 1.0),
            ),
            other => {
                return Err(format!(
                    "a gamepad does connect, disconnect, down, up or axis, and not '{}'",
                    shortened(other, 40)
                ));
            }
        };
        Ok(Event::Pad(index, event))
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
            Self::Text(letter) => write!(f, "text {}", quoted(letter.encode_utf8(&mut [0; 4]))),
            Self::Pad(index, event) => write!(f, "pad {} ", index + 1).and_then(|()| match *event {
                PadEvent::Connect => write!(f, "connect"),
                PadEvent::Disconnect => write!(f, "disconnect"),
                PadEvent::Button(button, is_down) => {
                    write!(f, "{} {}", if is_down { "down" } else { "up" }, PAD_BUTTONS[usize::from(button)])
                }
                PadEvent::Axis(axis, value) => write!(f, "axis {} {value}", PAD_AXES[usize::from(axis)]),
            }),
            Self::Restart => write!(f, "restart"),
        }
    }
}
