//! Every file that a scene reads, from disk, from the binary or from a pack.
//!
//! A [`Files`] remembers each read, misses too. So a replay sees the versions that the run saw, and the watcher knows
//! what to watch.

pub mod bundled;
mod listing;
mod lookup;
mod maps;
mod pictures;
pub mod text;

pub use listing::Listing;

use crate::limits;
use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub type Bytes = Arc<[u8]>;

/// Where a scene is.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The scene file as the user named it, for messages.
    pub shown: PathBuf,
    /// The same, whatever the working directory is.
    pub path: PathBuf,
    /// Files that are not on disk.
    pub memory: BTreeMap<PathBuf, Bytes>,
    pub has_disk: bool,
}

impl Source {
    pub fn on_disk(path: &Path) -> Self {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        Self { shown: path.to_owned(), path: absolute, memory: BTreeMap::new(), has_disk: true }
    }

    /// A scene of which every file is in `memory`.
    pub fn in_memory(path: impl Into<PathBuf>, memory: BTreeMap<PathBuf, Bytes>) -> Self {
        let path = path.into();
        Self { shown: path.file_name().unwrap_or_default().into(), path, memory, has_disk: false }
    }

    pub fn is_bundled(&self) -> bool {
        !self.has_disk && self.path.starts_with(bundled::FOLDER)
    }

    /// Whether it is the ready scene that stands beside a picture, without being on disk.
    pub fn is_picture(&self) -> bool {
        self.has_disk && self.memory.contains_key(&self.path)
    }

    /// The same, with other content in one of the files in memory.
    pub fn with(&self, path: &Path, content: Bytes) -> Self {
        let mut changed = self.clone();
        changed.memory.insert(path.to_owned(), content);
        changed
    }

    /// The scene file's name without its ending, or its folder's if that is only "main".
    pub fn name(&self) -> String {
        let stem = self.path.file_stem().filter(|stem| *stem != "main");
        stem.or_else(|| self.path.parent()?.file_name()).unwrap_or_default().to_string_lossy().into_owned()
    }
}

/// What was at a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Missing,
    Unreadable(String),
    Bytes(Bytes),
}

impl Content {
    pub fn read(path: &Path) -> Self {
        // Opening a pipe would wait for ever, and a device might never end.
        let size = match std::fs::metadata(path) {
            Ok(about) if about.is_file() => about.len(),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
                return Self::Unreadable(error.to_string());
            }
            _ => return Self::Missing,
        };
        let is_lua = path.extension().is_some_and(|ending| ending == "lua");
        let limit = if is_lua { limits::LUA_FILE_BYTES } else { limits::FILE_BYTES };
        if size > limit {
            return Self::Unreadable(format!(
                "it is past the limit of {} MiB for {}",
                limit >> 20,
                if is_lua { "a Lua file" } else { "a file" }
            ));
        }
        let mut bytes = Vec::with_capacity(size as usize);
        match std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
            Ok(_) => Self::Bytes(bytes.into()),
            Err(error) => Self::Unreadable(error.to_string()),
        }
    }
}

#[derive(Clone, Default)]
struct Memory {
    /// Each path on disk, and whether the scene itself asked for it.
    reads: BTreeMap<PathBuf, (Content, bool)>,
    assets: BTreeMap<String, Result<Bytes, String>>,
    /// What `scene.read` has found, by its place under the scene's folder.
    data: BTreeMap<String, Bytes>,
    pictures: pictures::Loaded,
}

/// One version of a scene's files.
pub struct Files {
    pub source: Arc<Source>,
    /// The folder of the scene file and, if that is a link, of the link.
    folders: Vec<PathBuf>,
    /// A path, and what stands in for its content.
    draft: Option<(PathBuf, Bytes)>,
    memory: Mutex<Memory>,
}

impl Files {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        let real = |path: &Path| Some(path).filter(|_| source.has_disk).and_then(|path| dunce::canonicalize(path).ok());
        let given = source.path.parent().unwrap_or(Path::new(""));
        let mut folders: Vec<_> =
            real(&source.path).and_then(|path| path.parent().map(Path::to_owned)).into_iter().collect();
        folders.push(real(given).unwrap_or_else(|| given.to_owned()));
        folders.dedup();
        Arc::new(Self { source, folders, draft: None, memory: Mutex::default() })
    }

    /// This version, as it would be with other text in one script.
    pub fn with(&self, path: &Path, text: Bytes) -> Arc<Self> {
        let (source, folders, memory) = (self.source.clone(), self.folders.clone(), self.memory().clone().into());
        Arc::new(Self { source, folders, draft: Some((path.to_owned(), text)), memory })
    }

    /// The next version, with the files that `earlier` ones read as they are now.
    pub fn reread<'a>(source: &Arc<Source>, earlier: impl IntoIterator<Item = &'a Arc<Files>>) -> Arc<Self> {
        let next = Self::new(source.clone());
        for (path, old) in earlier.into_iter().flat_map(|files| files.reads()) {
            next.memory().reads.entry(path).or_insert_with_key(|path| {
                // Versions share what has not changed.
                let new = Content::read(path);
                (if new == old { old } else { new }, false)
            });
        }
        next
    }

    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// Forgets the files that only earlier versions used.
    pub fn drop_unused(&self) {
        self.memory().reads.retain(|_, (_, is_used)| *is_used);
    }

    /// Every path on disk that was tried, with what was there.
    pub fn reads(&self) -> Vec<(PathBuf, Content)> {
        self.memory().reads.iter().map(|(path, (content, _))| (path.clone(), content.clone())).collect()
    }

    /// Every asset that was found, by the name that the scene gave.
    pub fn assets(&self) -> Vec<(String, Bytes)> {
        self.memory().assets.iter().filter_map(|(name, found)| Some((name.clone(), found.clone().ok()?))).collect()
    }

    pub fn data_read(&self) -> BTreeMap<String, Bytes> {
        self.memory().data.clone()
    }

    /// The memory of the files that this version doesn't share with `other`.
    pub fn bytes_apart_from(&self, other: &Files) -> usize {
        let theirs = other.reads();
        let own = self.reads().into_iter().filter(|read| !theirs.contains(read));
        own.map(|(_, content)| if let Content::Bytes(bytes) = content { bytes.len() } else { 0 }).sum::<usize>()
            + 200 * theirs.len()
    }

    /// The scene's own file, and the modules that it has read or has in memory.
    pub fn scripts(&self) -> BTreeMap<PathBuf, Bytes> {
        let mut paths: Vec<_> = self.memory().reads.keys().chain(self.source.memory.keys()).cloned().collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "lua"));
        let script =
            |path: PathBuf| if let Content::Bytes(bytes) = self.read(&path) { Some((path, bytes)) } else { None };
        paths.into_iter().chain([self.source.path.clone()]).filter_map(script).collect()
    }

    pub fn read(&self, path: &Path) -> Content {
        let draft = self.draft.as_ref().filter(|(own, _)| own == path).map(|(_, text)| text);
        if let Some(bytes) = draft.or(self.source.memory.get(path)) {
            return Content::Bytes(bytes.clone());
        } else if !self.source.has_disk {
            return Content::Missing;
        }
        let mut memory = self.memory();
        let (content, is_used) = memory.reads.entry(path.to_owned()).or_insert_with(|| (Content::read(path), true));
        *is_used = true;
        content.clone()
    }

    /// The scene file itself.
    pub fn main(&self) -> Result<Bytes, String> {
        match self.read(&self.source.path) {
            Content::Bytes(bytes) if bytes.len() as u64 <= limits::LUA_FILE_BYTES => Ok(bytes),
            Content::Bytes(_) => {
                Err(format!("it is past the limit of {} MiB for a Lua file", limits::LUA_FILE_BYTES >> 20))
            }
            Content::Missing => Err("there is no such file".into()),
            Content::Unreadable(why) => Err(format!("can't read it: {why}")),
        }
    }
}
