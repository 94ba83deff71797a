//! From what the user names as a scene to its source.

use super::Failure;
use crate::files::{Source, bundled};
use crate::spelling::meant;
use std::io::Read;
use std::path::Path;

/// A file or a folder comes before a bundled scene of the same name.
pub fn scene(named: &Path) -> Result<Source, Failure> {
    let with_ending = Some(named.with_added_extension("lua")).filter(|_| named.extension().is_none());
    let mut files = [Some(named.to_owned()), Some(named.join("main.lua")), with_ending].into_iter().flatten();
    if let Some(file) = files.find(|file| file.is_file()) {
        return Ok(if is_picture(&file) { around_picture(&file) } else { Source::on_disk(&file) });
    } else if let Some(scene) = named.to_str().and_then(bundled::scene) {
        return Ok(scene.source());
    }
    let shown = named.display();
    Err(match std::fs::metadata(named) {
        Ok(about) if about.is_dir() => format!("{shown}: this folder has no main.lua; `carom new {shown}` writes one"),
        Ok(_) => format!("{shown}: a scene must be an ordinary file"),
        Err(error) if error.kind() != std::io::ErrorKind::NotFound => format!("{shown}: {error}"),
        Err(_) => format!("{shown}: there is no such file, folder or bundled scene; {}", advice(named)),
    }
    .into())
}

fn advice(named: &Path) -> String {
    let folder = named.parent().unwrap_or(Path::new(""));
    let beside = std::fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut names: Vec<_> = beside.map(|entry| folder.join(entry.file_name()).display().to_string()).collect();
    names.sort();
    let own =
        bundled::scenes().into_iter().map(|scene| scene.name).chain(["run", "check", "sweep", "new", "list", "pack"]);
    match meant(&named.to_string_lossy(), names.iter().map(String::as_str).chain(own.map(|name| name as &str))) {
        Some(name) => format!("did you mean '{name}'?"),
        None => "`carom list` shows the bundled ones".into(),
    }
}

pub fn is_picture(file: &Path) -> bool {
    let mut start = Vec::new();
    _ = std::fs::File::open(file).map(|file| file.take(4096).read_to_end(&mut start));
    file.extension().is_none_or(|ending| ending != "lua")
        && (has_picture_ending(file) || crate::picture::is_picture(&start))
}

pub fn has_picture_ending(file: &Path) -> bool {
    let endings = ["png", "jpg", "jpeg", "gif", "bmp", "webp", "svg", "svgz", "ase", "aseprite"];
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// A ready scene that stands beside the picture without being on disk.
fn around_picture(file: &Path) -> Source {
    let mut source = Source::on_disk(file);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    source.path.add_extension("lua");
    source.memory.insert(source.path.clone(), bundled::around_picture(&name).into_bytes().into());
    source
}
