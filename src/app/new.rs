//! `carom new`.

use super::{Failure, console};
use crate::files::bundled;
use crate::script::api::reference;
use crate::spelling::suggestion;
use std::io::Write;
use std::path::Path;

const LUARC: &str = r#"{
  "runtime.version": "Lua 5.4",
  "workspace.library": [".carom"],
  "type.weakUnionCheck": true,
  "diagnostics.globals": ["unpack", "loadstring"],
  "diagnostics.disable": ["lowercase-global"]
}
"#;

/// It overwrites nothing. A file other than the scene that is there already stays as it is.
pub fn create(dir: &Path, from: Option<&str>) -> Result<(), Failure> {
    let unknown = |name: &str| {
        let names = bundled::scenes().into_iter().map(|scene| scene.name);
        Failure::usage(format!("there is no bundled scene '{name}'{}", suggestion(name, names)))
    };
    let text = match from {
        Some(name) => bundled::scene(name).ok_or_else(|| unknown(name))?.text,
        None => bundled::STARTER,
    };
    let main = dir.join("main.lua");
    if main.symlink_metadata().is_ok() {
        return Err(format!("{} exists already, and new never overwrites; name another folder", main.display()).into());
    }
    let used =
        crate::syntax::strings_in(text.as_bytes()).into_iter().filter_map(|name| Some((bundled::asset(&name)?, name)));
    for (bytes, name) in used {
        add(&dir.join("assets").join(name), &bytes)?;
    }
    if let Some(scene) = from.and_then(bundled::scene) {
        scene.modules().try_for_each(|(path, text)| add(&dir.join(path), text.as_bytes()))?;
        scene.own_assets().try_for_each(|(path, bytes)| add(&dir.join("assets").join(path), bytes))?;
    }
    add(&dir.join(".luarc.json"), LUARC.as_bytes())?;
    add(&dir.join(".carom/carom.lua"), reference::stubs().as_bytes())?;
    add(&main, text.as_bytes())?;
    let shown = dir.display().to_string();
    let word = if shown.contains(' ') { format!("\"{shown}\"") } else { shown };
    console::say(&format!("Wrote {}. Run it, then edit it and save:\n\n    carom {word}\n", main.display()));
    Ok(())
}

fn add(path: &Path, bytes: &[u8]) -> Result<(), String> {
    if path.symlink_metadata().is_ok() {
        console::say(&format!("Kept {}, which was there already.", path.display()));
        return Ok(());
    }
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        std::fs::create_dir_all(folder)?;
        let mut draft = super::output::draft_in(folder, 0o666)?;
        draft.write_all(bytes)?;
        draft.persist_noclobber(path).map(drop).map_err(|failed| failed.error)
    };
    write().map_err(|error| format!("can't write {}: {error}", path.display()))
}
