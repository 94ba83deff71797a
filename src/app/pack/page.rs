//! A web page that plays a scene: `web/page.html`, with the built player and the scene's files pasted in.

use super::gather::Bundle;
use crate::files::text::{lua_source, readable};
use crate::limits;
use crate::spelling::{in_units, shortened};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json, json};
use std::io::{self, Write};

const TEMPLATE: &str = include_str!("../../../web/page.html");
const ENGINE: &[u8] = include_bytes!("../../../web/dist/engine.wasm.xz");
const WORKER: &str = include_str!("../../../web/dist/worker.js");
const PLAYER: &str = include_str!("../../../web/dist/player.js");
const PLAYGROUND: &str = include_str!("../../../web/dist/playground.js");

/// With no bundle, the playground starts at the gallery.
pub fn html(title: &str, bundle: Option<&Bundle>, has_editor: bool) -> Result<String, String> {
    if bundle.is_some_and(|bundle| bundle.files.values().map(|bytes| bytes.len()).sum::<usize>() > limits::PAGE_BYTES) {
        return Err(format!("the scene's files are past the limit of {} for a page", in_units(limits::PAGE_BYTES)));
    }
    // JSON has `<` only within strings, where the escape means the same, and so it can't end its element.
    let scene = bundle.map_or(Json::Null, |bundle| describe(bundle, has_editor)).to_string().replace('<', "\\u003c");
    let title = shortened(title, 200).replace(char::is_control, " ").replace('&', "&amp;").replace('<', "&lt;");
    let engine = BASE64_STANDARD.encode(ENGINE);
    let fill = |part| match part {
        "title" => &title,
        "scene" => &scene,
        "engine" => &engine,
        "worker" => WORKER,
        "player" => PLAYER,
        "playground" if has_editor => PLAYGROUND,
        "playground" => "",
        text => text,
    };
    Ok(TEMPLATE.split("@@").map(fill).collect())
}

/// As `web/src/project.ts` reads it. The editor needs Lua files as text.
fn describe(Bundle { main, files }: &Bundle, has_editor: bool) -> Json {
    let content = |path: &String, bytes: &[u8]| match has_editor && (path == main || path.ends_with(".lua")) {
        true => json!(readable(&lua_source(bytes))),
        false => json!({ "base64": BASE64_STANDARD.encode(bytes) }),
    };
    let files: Map<_, _> = files.iter().map(|(path, bytes)| (path.clone(), content(path, bytes))).collect();
    json!({ "main": main, "files": files })
}

/// The page as `index.html`, which is how itch.io takes a game.
pub fn zipped(html: &str) -> io::Result<Vec<u8>> {
    let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    zip.start_file("index.html", zip::write::SimpleFileOptions::default())?;
    zip.write_all(html.as_bytes())?;
    Ok(zip.finish()?.into_inner())
}
