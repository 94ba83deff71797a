//! The bundled scenes, for the playground to start from.

use super::Reply;
use super::screen::Screen;
use crate::files::{Files, bundled};
use crate::runner::options::DEFAULT_TIMEOUT;
use crate::runner::{Run, Runner, Start};
use crate::view::Show;
use crate::view::overlay::menu::{THUMBNAIL, THUMBNAIL_TICKS};
use serde_json::{Value as Json, json};
use std::sync::Arc;

fn all() -> impl Iterator<Item = bundled::Bundled> {
    [bundled::Bundled { name: "starter", text: bundled::STARTER }].into_iter().chain(bundled::scenes())
}

pub fn scenes() -> Json {
    let describe = |scene: bundled::Bundled| json!({ "name": scene.name, "about": scene.about(), "text": scene.text, "modules": Vec::from_iter(scene.modules()) });
    all().map(describe).collect()
}

pub fn thumbnail(name: &str) -> Result<Reply, String> {
    let source = all().find(|scene| scene.name == name).ok_or("there is no such scene")?.source();
    let run = Run { seed: 1, reload: None, tape: Arc::default(), sink: None };
    let started = Runner::start(&run, &Start::first(&run, Files::new(Arc::new(source))), None);
    let frame = started.and_then(|(mut runner, _)| runner.catch_up(THUMBNAIL_TICKS).map(|()| runner.frame()));
    let show = Show { size: 2.0 * THUMBNAIL, ..Show::plain(Arc::new(frame.map_err(|fault| fault.to_string())?)) };
    let mut reply = Reply::default();
    reply.json = reply.attach_picture(&Screen::new(DEFAULT_TIMEOUT).still(&show));
    Ok(reply)
}
