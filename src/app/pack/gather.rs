//! Finds the files that go into a pack.
//!
//! A pack gets published, so a scene must not be able to bring a private file along. From outside the scene's folders only
//! what opens as an asset is taken, and the user is told of it.

use crate::app::{console, locate};
use crate::files::text::plain_text;
use crate::files::{Bytes, Content, Files, Source, bundled};
use crate::frame::font::Font;
use crate::limits;
use crate::sound::Clip;
use crate::spelling::{grouped, in_units};
use crate::syntax::{mentions, strings_in};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DEEPEST: usize = 12;
/// Folders of other tools, which hold nothing that a scene loads.
const SKIPPED: [&str; 2] = ["target", "node_modules"];
const SOUND_ENDINGS: [&str; 4] = ["wav", "mp3", "flac", "ogg"];

pub struct Bundle {
    /// The scene's path among the files.
    pub main: String,
    pub files: BTreeMap<String, Bytes>,
}

/// All that a scene may load: the Lua files, pictures, sounds, fonts and maps in its folders, and
/// any other asset that it has used or that one of its strings names.
pub fn gather(files: &Files) -> Result<Bundle, String> {
    let source = &files.source;
    // A scene that isn't on disk names all that it needs.
    let own_folders = if source.memory.is_empty() { files.folders() } else { &[] };
    let assets_beside: Vec<_> = own_folders.iter().filter_map(|own| Some(own.parent()?.join("assets"))).collect();
    let mut walk = Walk { roots: [own_folders, &assets_beside].concat(), ..Walk::default() };
    let folder = format!(
        "pack/{}",
        Some(source.name()).filter(|name| name != "assets" && !name.is_empty()).unwrap_or("scene".into())
    );
    let main = format!("{folder}/{}", source.path.file_name().unwrap_or_default().to_string_lossy());
    walk.contents.insert(main.clone(), files.main()?);
    walk.add_folders(own_folders, &folder, Wanted::Loadable)?;
    walk.add_folders(&assets_beside, "pack/assets", Wanted::Loadable)?;
    let modules = files.scripts().into_iter().filter(|(path, _)| source.is_bundled() && *path != source.path);
    let place = |path: PathBuf| {
        format!("{folder}/{}", path.strip_prefix(bundled::FOLDER).unwrap_or(&path).display()).replace('\\', "/")
    };
    walk.contents.extend(modules.map(|(path, bytes)| (place(path), bytes)));

    let scripts = walk.contents.iter().filter(|(path, _)| path.ends_with(".lua") || **path == main);
    let strings: BTreeSet<_> = scripts.clone().flat_map(|(_, bytes)| strings_in(bytes)).collect();
    let [reads, has_maps] = ["read", "Tilemap"].map(|word| scripts.clone().any(|(_, bytes)| mentions(bytes, word)));
    // Files of data are often private, so only a scene that can read them takes them along.
    if reads {
        walk.add_folders(own_folders, &folder, Wanted::Data)?;
        strings.iter().filter(|name| name.contains('.')).for_each(|name| _ = files.data(name));
    } else if has_maps {
        walk.add_folders(own_folders, &folder, Wanted::JsonMaps)?;
    }
    walk.contents.extend(files.data_read().into_iter().map(|(name, bytes)| (format!("{folder}/{name}"), bytes)));
    // Reading a map finds its tilesets, wherever they are.
    let maps = strings.iter().filter(|name| has_maps && has_ending(Path::new(name), &["tmx", "tmj", "json"]));
    maps.for_each(|name| _ = files.map(name));

    let mut names: BTreeSet<_> = strings.into_iter().filter(|name| is_loadable(Path::new(name))).collect();
    names.extend(files.assets().into_iter().map(|(name, _)| name));
    let memory = walk.contents.iter().map(|(path, bytes)| (path.into(), bytes.clone())).collect();
    let packed = Files::new(Arc::new(Source::in_memory(&main, memory)));
    for (bytes, name) in names.into_iter().filter_map(|name| Some((files.asset(&name).ok()?, name))) {
        if packed.asset(&name).ok().as_ref() != Some(&bytes) && is_asset(Path::new(&name), &bytes) {
            if !own_folders.is_empty() {
                console::say(&format!("Also packing {name}, which the scene names."));
            }
            walk.contents.insert(format!("{}/{}", bundled::BY_NAME, bundled::flattened(&name)), bytes);
        }
    }
    Ok(Bundle { main, files: walk.contents })
}

pub fn is_loadable(file: &Path) -> bool {
    let others = ["lua", "ttf", "otf", "tmx", "tmj", "tsx", "tsj", "tx", "tj"];
    locate::has_picture_ending(file) || has_ending(file, &SOUND_ENDINGS) || has_ending(file, &others)
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// Whether it opens as a picture, a font or a sound, or is one of Tiled's files.
fn is_asset(file: &Path, bytes: &Bytes) -> bool {
    // A build without sound has no decoder, and takes any bytes for silence.
    let is_clip = || (cfg!(has_miniaudio) || has_ending(file, &SOUND_ENDINGS)) && Clip::decode(bytes).is_ok();
    crate::picture::decode(bytes).is_ok() || Font::new(bytes.clone()).is_ok() || is_clip() || is_from_tiled(bytes)
}

fn is_from_tiled(bytes: &[u8]) -> bool {
    crate::tilemap::tiled::is_document(&plain_text(bytes))
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Loadable,
    Data,
    JsonMaps,
}

#[derive(Default)]
struct Walk {
    /// The scene's folders. A link may lead out of them.
    roots: Vec<PathBuf>,
    contents: BTreeMap<String, Bytes>,
    bytes: usize,
    entries: usize,
}

impl Walk {
    fn add_folders(&mut self, folders: &[PathBuf], inside: &str, wanted: Wanted) -> Result<(), String> {
        self.entries = 0;
        folders.iter().try_for_each(|folder| self.add_folder(folder, inside, wanted, 0))
    }

    fn add_folder(&mut self, folder: &Path, inside: &str, wanted: Wanted, depth: usize) -> Result<(), String> {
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
                self.add_folder(&path, &format!("{inside}/{name}"), wanted, depth + 1)?;
            } else if let Some(bytes) = self.take(&path, wanted) {
                self.bytes += bytes.len();
                self.contents.entry(format!("{inside}/{name}")).or_insert(bytes);
            }
        }
        Ok(())
    }

    fn take(&self, file: &Path, wanted: Wanted) -> Option<Bytes> {
        let has_its_ending = match wanted {
            Wanted::Loadable => is_loadable(file),
            Wanted::Data => has_ending(file, &["json", "txt", "csv", "tsv"]),
            Wanted::JsonMaps => has_ending(file, &["json"]),
        };
        let leave_out = |why: &str| {
            console::say(&format!("{}: warning: it is not packed: {why}", file.display()));
            None
        };
        let bytes = match has_its_ending.then(|| Content::read(file))? {
            Content::Bytes(bytes) if wanted != Wanted::JsonMaps || is_from_tiled(&bytes) => bytes,
            Content::Unreadable(why) => return leave_out(&why),
            _ => return None,
        };
        let real = dunce::canonicalize(file).ok()?;
        if !self.roots.iter().any(|root| real.starts_with(root)) {
            if !is_asset(file, &bytes) {
                return leave_out(
                    "it links to a file outside the scene's folder that is no picture, sound, font or map",
                );
            }
            console::say(&format!("Also packing {}, which the scene's folder links to.", real.display()));
        }
        Some(bytes)
    }
}
