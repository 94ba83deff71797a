//! Finds the files that go into a pack.

use crate::app::locate;
use crate::files::{Bytes, Content, Files, Source, bundled};
use crate::limits;
use crate::spelling::{grouped, in_units};
use crate::syntax::{mentions, strings_in};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEEPEST: usize = 12;
/// Folders of other tools, which hold nothing that a scene loads.
const SKIPPED: [&str; 2] = ["target", "node_modules"];

pub struct Bundle {
    /// The scene's path among the files.
    pub main: String,
    pub files: BTreeMap<String, Bytes>,
}

/// All that a scene may load: the Lua files, pictures, sounds, fonts and maps in its folders, and
/// any other file that it has used or that one of its strings names.
pub fn gather(files: &Files) -> Result<Bundle, String> {
    let (source, mut walk) = (&files.source, Walk::default());
    let folder = format!(
        "pack/{}",
        Some(source.name()).filter(|name| name != "assets" && !name.is_empty()).unwrap_or("scene".into())
    );
    let main = format!("{folder}/{}", source.path.file_name().unwrap_or_default().to_string_lossy());
    walk.contents.insert(main.clone(), files.main()?);
    // A scene that isn't on disk names all that it needs.
    for own in files.folders().iter().filter(|_| source.memory.is_empty()) {
        walk.add_folder(own, &folder, 0)?;
        own.parent().map_or(Ok(()), |above| walk.add_folder(&above.join("assets"), "pack/assets", 0))?;
    }
    let modules = files.scripts().into_iter().filter(|(path, _)| source.is_bundled() && *path != source.path);
    let place = |path: PathBuf| {
        format!("{folder}/{}", path.strip_prefix(bundled::FOLDER).unwrap_or(&path).display()).replace('\\', "/")
    };
    walk.contents.extend(modules.map(|(path, bytes)| (place(path), bytes)));
    let scripts = walk.contents.iter().filter(|(path, _)| path.ends_with(".lua") || **path == main);
    let strings: BTreeSet<_> = scripts.clone().flat_map(|(_, bytes)| strings_in(bytes)).collect();
    // Such files are often private, so only a scene that can read them takes them along.
    if scripts.into_iter().any(|(_, bytes)| mentions(bytes, "read") || mentions(bytes, "Tilemap")) {
        (walk.takes_data, walk.entries) = (true, 0);
        for own in files.folders().iter().filter(|_| source.memory.is_empty()) {
            walk.add_folder(own, &folder, 0)?;
        }
        strings.iter().filter(|name| name.contains('.')).for_each(|name| _ = files.data(name));
    }
    walk.contents.extend(files.data_read().into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
    // Reading a map finds its tilesets, wherever they are.
    strings.iter().filter(|name| has_ending(Path::new(name), &["tmx", "tmj"])).for_each(|name| _ = files.map(name));
    let mut names: BTreeSet<_> = strings.into_iter().filter(|name| is_loadable(Path::new(name))).collect();
    names.extend(files.assets().into_iter().map(|(name, _)| name));
    let memory = walk.contents.iter().map(|(path, bytes)| (path.into(), bytes.clone())).collect();
    let packed = Files::new(Arc::new(Source::in_memory(&main, memory)));
    for (bytes, name) in names.into_iter().filter_map(|name| Some((files.asset(&name).ok()?, name))) {
        if packed.asset(&name).ok().as_ref() != Some(&bytes) {
            walk.contents.insert(format!("{}/{}", bundled::BY_NAME, bundled::flattened(&name)), bytes);
        }
    }
    Ok(Bundle { main, files: walk.contents })
}

pub fn is_loadable(file: &Path) -> bool {
    let endings = ["lua", "wav", "mp3", "flac", "ogg", "ttf", "otf", "tmx", "tmj", "tsx", "tsj", "tx", "tj"];
    locate::has_picture_ending(file) || has_ending(file, &endings)
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

#[derive(Default)]
struct Walk {
    contents: BTreeMap<String, Bytes>,
    bytes: usize,
    entries: usize,
    /// Whether it is on its second way through, for the files of data.
    takes_data: bool,
}

impl Walk {
    fn takes(&self, file: &Path) -> bool {
        if self.takes_data { has_ending(file, &["json", "txt", "csv", "tsv"]) } else { is_loadable(file) }
    }

    fn add_folder(&mut self, folder: &Path, inside: &str, depth: usize) -> Result<(), String> {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            self.entries += 1;
            if self.entries > limits::PACK_FILES || self.bytes > limits::PACK_BYTES {
                return Err(format!(
                    "the scene's folder is past the limit of {} files or {}; give the scene a folder of its own",
                    grouped(limits::PACK_FILES),
                    in_units(limits::PACK_BYTES)
                ));
            } else if name.starts_with('.') {
                continue;
            }
            if path.is_dir() && depth < DEEPEST && !SKIPPED.contains(&&*name) {
                self.add_folder(&path, &format!("{inside}/{name}"), depth + 1)?;
            } else if let Some(Content::Bytes(bytes)) = self.takes(&path).then(|| Content::read(&path)) {
                self.bytes += bytes.len();
                self.contents.entry(format!("{inside}/{name}")).or_insert(bytes);
            }
        }
        Ok(())
    }
}
