//! The engine's side of a web page: a second driver of the session, with no threads.
//!
//! The page's worker sends each [`Request`] as JSON, and gets a [`Reply`]. `web/src/protocol.ts` has the same types.

mod address;
mod driver;
#[cfg(in_page)]
#[allow(unsafe_code)]
mod exports;
mod gallery;
mod gestures;
mod screen;
mod slices;
mod versions;

use crate::files::Bytes;
use crate::picture::Picture;
use crate::runner::stopwatch;
use crate::script::Fault;
use driver::{Driver, Launch, Turn};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use versions::Version;

/// A file's content is sent once, ahead of any request, and is then named by its number.
#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Request {
    Open(Launch),
    Save {
        version: Version,
    },
    Turn(Turn),
    /// The answer to a rewrite, with why it was not made.
    Written {
        why_not: Option<String>,
    },
    TakeOver,
    /// The run so far: its input, its saves and its dump.
    Report,
    Gallery,
    Thumbnail {
        name: String,
    },
    /// Decodes a picture, to see that it can be.
    CheckPicture {
        name: String,
        content: usize,
    },
    Vocabulary,
}

#[derive(Default)]
pub struct Reply {
    pub json: Json,
    /// Bytes that `json` names by their index.
    pub parts: Vec<Vec<u8>>,
}

impl From<Json> for Reply {
    fn from(json: Json) -> Self {
        Self { json, parts: Vec::new() }
    }
}

impl Reply {
    fn attach(&mut self, bytes: Vec<u8>) -> Json {
        self.parts.push(bytes);
        json!({ "part": self.parts.len() - 1 })
    }

    /// In the order of a canvas's bytes: red, green, blue and alpha.
    fn attach_picture(&mut self, picture: &Picture) -> Json {
        let swapped = |pixel: &u32| ((pixel << 8).swap_bytes() | 0xff00_0000).to_le_bytes();
        let pixels = self.attach(picture.pixels.iter().map(swapped).collect::<Vec<_>>().into_flattened());
        json!({ "width": picture.width, "height": picture.height, "pixels": pixels })
    }
}

#[derive(Default)]
pub struct Page {
    pub contents: Vec<Bytes>,
    driver: Option<Driver>,
}

impl Page {
    /// A refusal is `{ "refusal": text }`.
    pub fn answer(&mut self, request: &[u8]) -> Reply {
        let request = serde_json::from_slice(request).map_err(|error| error.to_string());
        request.and_then(|request| self.serve(request)).unwrap_or_else(|why| json!({ "refusal": why }).into())
    }

    fn serve(&mut self, request: Request) -> Result<Reply, String> {
        let driver = self.driver.as_mut().ok_or("no scene is open");
        match request {
            Request::Open(launch) => {
                let driver = self.driver.insert(Driver::new(launch, &self.contents)?);
                return Ok(json!({ "has_damaged_store": driver.has_damaged_store }).into());
            }
            Request::Save { version } => driver?.save(version.source(&self.contents)?),
            Request::Turn(turn) => return Ok(driver?.turn(turn)),
            Request::Written { why_not } => driver?.written(why_not),
            Request::TakeOver => driver?.take_over(),
            Request::Report => return Ok(driver?.report().into()),
            Request::Gallery => return Ok(gallery::scenes().into()),
            Request::Thumbnail { name } => return gallery::thumbnail(&name),
            Request::CheckPicture { name, content } => {
                crate::picture::decode(self.contents.get(content).ok_or("it was not sent")?)?;
                return Ok(json!({ "scene": crate::files::bundled::around_picture(&name) }).into());
            }
            Request::Vocabulary => return Ok(crate::script::api::reference::vocabulary().into()),
        }
        Ok(json!({}).into())
    }
}

fn describe(fault: &Fault) -> Json {
    json!({ "file": fault.file, "line": fault.line, "message": fault.message, "hint": fault.hint, "text": fault.to_string() })
}

#[cfg(test)]
mod tests;
