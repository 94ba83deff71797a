//! `carom new`.

use super::{Failure, console, locate};
use crate::files::{Bytes, bundled};
use crate::script::api::reference;
use crate::spelling::suggestion;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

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
    let (scene, picture) = (from.and_then(bundled::scene), from.map(Path::new).filter(|file| locate::is_picture(file)));
    let mut files = BTreeMap::<PathBuf, Bytes>::new();
    let text = match (&scene, picture, from) {
        (Some(scene), ..) => scene.text.to_owned(),
        (_, Some(picture), _) => {
            let name = picture.file_name().unwrap_or_default();
            let bytes = std::fs::read(picture).map_err(|error| format!("can't read {}: {error}", picture.display()))?;
            files.insert(name.into(), bytes.into());
            bundled::around_picture(&name.to_string_lossy())
        }
        (.., Some(name)) => {
            let advice = suggestion(name, bundled::scenes().into_iter().map(|scene| scene.name));
            return Err(Failure::usage(format!("there is no bundled scene or picture '{name}'{advice}")));
        }
        _ => bundled::STARTER.to_owned(),
    };
    let main = dir.join("main.lua");
    if main.symlink_metadata().is_ok() {
        return Err(format!("{} exists already, and new never overwrites; name another folder", main.display()).into());
    }
    let (assets, strings) = (Path::new("assets"), crate::syntax::strings_in(text.as_bytes()));
    if let Some(scene) = scene {
        files.extend(strings.into_iter().filter_map(|name| Some((assets.join(&name), bundled::asset(&name)?))));
        files.extend(scene.modules().map(|(path, text)| (path.into(), text.as_bytes().into())));
        files.extend(scene.own_assets().map(|(path, bytes)| (assets.join(path), bytes.into())));
    }
    files.iter().try_for_each(|(path, bytes)| add(&dir.join(path), bytes))?;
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
