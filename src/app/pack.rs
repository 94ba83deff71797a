//! `carom pack`: this program, followed by a scene's files.
//!
//! After the program come the files, each as a length and a path, then a length and its bytes. The first is the scene.
//! Then come the length of all that, and `MAGIC`. Lengths are 64 bits, little end first.

use super::output::Output;
use super::{Failure, console, headless, locate};
use crate::files::text::{lua_source, readable};
use crate::files::{Bytes, Content, Files, Source, bundled};
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAGIC: &[u8; 8] = b"carompk1";
const MOST_BYTES: usize = 1 << 30;
const MOST_ENTRIES: usize = 50_000;
const DEEPEST: usize = 12;
/// Folders of other tools, which hold nothing that a scene loads.
const SKIPPED: [&str; 2] = ["target", "node_modules"];

/// The scene that this executable carries, if any.
pub fn unpack() -> Result<Option<Source>, Failure> {
    let find = || {
        let (mut file, mut trailer) = (File::open(std::env::current_exe().ok()?).ok()?, [[0; 8]; 2]);
        let end = file.seek(SeekFrom::End(-16)).ok()?;
        file.read_exact(trailer.as_flattened_mut()).ok()?;
        (trailer[1] == *MAGIC).then_some((file, end, u64::from_le_bytes(trailer[0])))
    };
    let Some((mut file, end, length)) = find() else { return Ok(None) };
    let mut read = || {
        let mut payload = Vec::new();
        file.seek(SeekFrom::Start(end.checked_sub(length)?)).ok()?;
        (&file).take(length).read_to_end(&mut payload).ok()?;
        let (mut rest, mut files) = (&payload[..], Vec::new());
        while !rest.is_empty() {
            files.push((PathBuf::from(str::from_utf8(take(&mut rest)?).ok()?), Bytes::from(take(&mut rest)?)));
        }
        Some(Source::in_memory(files.first()?.0.clone(), files.into_iter().collect()))
    };
    read().map(Some).ok_or_else(|| "the scene in this executable is damaged".to_owned().into())
}

fn take<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
    rest.split_off(..usize::try_from(length).ok()?)
}

pub fn pack(source: Source, path: &Path) -> Result<(), Failure> {
    let files = Files::new(Arc::new(source));
    if is_loadable(path) {
        return Err(format!(
            "won't write {}: that is a name for a scene's own file, not for a program",
            path.display()
        )
        .into());
    }
    let mut output = Output::executable(path)?;
    output.refuse_to_replace(&files, &[])?;
    headless::rehearse(&files, 60)?;
    output.refuse_to_replace(&files, &[])?;
    let (main, contents) = gather(&files)?;
    let mut write = || {
        std::io::copy(&mut File::open(std::env::current_exe()?)?, &mut output)?;
        let mut length = 0;
        let in_order =
            contents.get_key_value(&main).into_iter().chain(contents.iter().filter(|(path, _)| **path != main));
        for part in in_order.flat_map(|(path, bytes)| [path.as_bytes(), bytes]) {
            output.write_all(&(part.len() as u64).to_le_bytes())?;
            output.write_all(part)?;
            length += 8 + part.len() as u64;
        }
        output.write_all(&[length.to_le_bytes(), *MAGIC].concat())
    };
    let written = write();
    output.commit(written)?;
    console::say(&format!("Packed {} files into {}.", contents.len(), path.display()));
    Ok(())
}

/// The scene's path within the pack, and all that it may load: the Lua files, pictures and sounds in its folders, and
/// any other file that it has used or that one of its strings names.
fn gather(files: &Files) -> Result<(String, BTreeMap<String, Bytes>), String> {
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
    let scripts = walk.contents.iter().filter(|(path, _)| path.ends_with(".lua") || **path == main);
    let mut names: BTreeSet<_> =
        scripts.flat_map(|(_, bytes)| strings_in(bytes)).filter(|name| is_loadable(Path::new(name))).collect();
    names.extend(files.assets().into_iter().map(|(name, _)| name));
    let memory = walk.contents.iter().map(|(path, bytes)| (path.into(), bytes.clone())).collect();
    let packed = Files::new(Arc::new(Source::in_memory(&main, memory)));
    for (bytes, name) in names.into_iter().filter_map(|name| Some((files.asset(&name).ok()?, name))) {
        if packed.asset(&name).ok().as_ref() != Some(&bytes) {
            walk.contents.insert(format!("{}/{}", bundled::BY_NAME, bundled::flattened(&name)), bytes);
        }
    }
    Ok((main, walk.contents))
}

fn is_loadable(file: &Path) -> bool {
    let is_known = |ending: &std::ffi::OsStr| {
        ["lua", "wav", "mp3", "flac", "ogg"].iter().any(|known| ending.eq_ignore_ascii_case(known))
    };
    locate::has_picture_ending(file) || file.extension().is_some_and(is_known)
}

#[derive(Default)]
struct Walk {
    contents: BTreeMap<String, Bytes>,
    bytes: usize,
    entries: usize,
}

impl Walk {
    fn add_folder(&mut self, folder: &Path, inside: &str, depth: usize) -> Result<(), String> {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
            self.entries += 1;
            if self.entries > MOST_ENTRIES || self.bytes > MOST_BYTES {
                return Err(format!(
                    "the scene's folder is past the limit of {MOST_ENTRIES} files or 1 GiB; give the scene a folder of its own"
                ));
            } else if name.starts_with('.') {
                continue;
            }
            if path.is_dir() && depth < DEEPEST && !SKIPPED.contains(&&*name) {
                self.add_folder(&path, &format!("{inside}/{name}"), depth + 1)?;
            } else if let Some(Content::Bytes(bytes)) = is_loadable(&path).then(|| Content::read(&path)) {
                self.bytes += bytes.len();
                self.contents.entry(format!("{inside}/{name}")).or_insert(bytes);
            }
        }
        Ok(())
    }
}

/// Every piece of a line that lies between two quotes, and so every plain string in a Lua file.
pub fn strings_in(lua: &[u8]) -> BTreeSet<String> {
    let source = lua_source(lua);
    let text = readable(&source);
    let quoted =
        |quote: char| text.lines().flat_map(move |line| line.split(quote).skip(1)).filter(|piece| piece.len() < 1000);
    quoted('"').chain(quoted('\'')).map(|piece| piece.replace("\\\\", "\\")).collect()
}
