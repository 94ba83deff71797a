//! From the name that a script gives to a file.

use super::{Bytes, Content, Files, bundled};
use crate::limits;
use crate::spelling::{meant, shortened};
use std::path::{Component, Path, PathBuf};

/// Names that one scene may ask for, so that a loop of misses can't fill the memory.
const MOST_NAMES: usize = 20_000;

impl Files {
    /// Looks beside the scene, in `assets/` beside it or its folder, and then among the bundled assets.
    pub fn asset(&self, name: &str) -> Result<Bytes, String> {
        if let Some(found) = self.memory().assets.get(name) {
            return found.clone();
        }
        self.check_name(name)?;
        let found = self.find_asset(name);
        self.memory().assets.insert(name.to_owned(), found.clone());
        found
    }

    fn check_name(&self, name: &str) -> Result<(), String> {
        let memory = self.memory();
        match memory.assets.len().max(memory.reads.len() / 4) {
            _ if name.len() > 4096 => Err(format!("'{}' is too long for a file's name", shortened(name, 40))),
            MOST_NAMES.. => Err(format!("the scene has asked for more files than the limit of {MOST_NAMES}")),
            _ => Ok(()),
        }
    }

    /// The folders in which assets are looked for, in order.
    pub fn asset_folders(&self) -> Vec<PathBuf> {
        let around = |folder: &PathBuf| {
            [Some(folder.clone()), Some(folder.join("assets")), folder.parent().map(|up| up.join("assets"))]
        };
        self.folders.iter().flat_map(around).flatten().collect()
    }

    fn find_asset(&self, name: &str) -> Result<Bytes, String> {
        let relative = name.replace('\\', "/");
        let mut places: Vec<_> = self.asset_folders().iter().map(|folder| folder.join(&relative)).collect();
        places.dedup();
        // A pack holds what lay outside those folders under the very name that was asked for.
        if let Some(bytes) = self.source.memory.get(&Path::new(bundled::BY_NAME).join(bundled::flattened(name))) {
            return Ok(bytes.clone());
        }
        if let Some((_, bytes)) = self.first_of(&places)? {
            return Ok(bytes);
        }
        bundled::asset(&relative).ok_or_else(|| {
            let beside: Vec<_> =
                places.iter().filter_map(|place| place.parent()).flat_map(|folder| self.list(folder)).collect();
            let wanted = relative.rsplit('/').next().unwrap_or_default();
            let with_ending = beside
                .iter()
                .map(String::as_str)
                .find(|file| file.rsplit_once('.').is_some_and(|(stem, _)| stem == wanted));
            let guess = with_ending.or_else(|| meant(wanted, beside.iter().map(String::as_str)));
            let guess = guess.map_or(String::new(), |file| format!("; did you mean '{file}'?"));
            format!("can't find '{name}'{guess}\nlooked for {} and among the bundled assets", listed(&places))
        })
    }

    /// A module's file, relative to the scene's folder, and its bytes.
    pub fn module(&self, name: &str) -> Result<(String, Bytes), String> {
        self.check_name(name)?;
        let outside = || {
            format!(
                "can't require '{name}': scenes are sandboxed, and may only require Lua files under their own folder"
            )
        };
        let slashed = name.replace('\\', "/");
        let slashed = slashed.trim_start_matches("./");
        if slashed.contains("..")
            || slashed.starts_with('.')
            || !Path::new(slashed).components().all(|part| matches!(part, Component::Normal(_)))
        {
            return Err(outside());
        }
        let stem = slashed.replace('.', "/");
        let mut names = vec![format!("{stem}.lua"), format!("{stem}/init.lua")];
        names.extend(slashed.ends_with(".lua").then(|| slashed.to_owned()));
        let places: Vec<_> =
            self.folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect();
        let found = self.first_of(&places)?;
        let (path, bytes) =
            found.ok_or_else(|| format!("module '{name}' not found\nlooked for {}", listed(&places)))?;
        Ok((self.within_folder(&path).ok_or_else(outside)?, bytes))
    }

    /// A file for `scene.read`.
    pub fn data(&self, name: &str) -> Result<Bytes, String> {
        self.check_name(name)?;
        let outside = || {
            format!(
                "can't read '{name}': scenes are sandboxed, and may read only what is under their own folder and not hidden"
            )
        };
        let slashed = name.replace('\\', "/");
        let is_open = |part: Component| match part {
            Component::Normal(part) => !part.as_encoded_bytes().starts_with(b"."),
            other => other == Component::CurDir,
        };
        Path::new(&slashed).components().all(is_open).then_some(()).ok_or_else(outside)?;
        let places: Vec<_> = self.folders.iter().map(|folder| folder.join(slashed.trim_start_matches("./"))).collect();
        let (path, bytes) =
            self.first_of(&places)?.ok_or_else(|| format!("can't find '{name}'\nlooked for {}", listed(&places)))?;
        let relative = self.within_folder(&path).ok_or_else(outside)?;
        if bytes.len() > limits::DATA_FILE_BYTES {
            return Err(format!("can't read '{name}': it is past the limit of {} MiB", limits::DATA_FILE_BYTES >> 20));
        }
        self.memory().data.insert(relative, bytes.clone());
        Ok(bytes)
    }

    /// The path from the scene's folder, unless a link leads out of that.
    fn within_folder(&self, path: &Path) -> Option<String> {
        let real = Some(path).filter(|_| self.source.has_disk).and_then(|path| dunce::canonicalize(path).ok());
        let relative = self.folders.iter().find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
        let is_within = real.is_none_or(|real| self.folders.iter().any(|folder| real.starts_with(folder)));
        is_within.then(|| relative.to_string_lossy().replace('\\', "/"))
    }

    /// The first of `places` that exists, or else the first that differs from one only in letter case.
    fn first_of(&self, places: &[PathBuf]) -> Result<Option<(PathBuf, Bytes)>, String> {
        let respelled = places.iter().filter_map(|place| self.respell(place).transpose());
        for place in places.iter().cloned().map(Ok).chain(respelled) {
            let place = place?;
            match self.read(&place) {
                Content::Bytes(bytes) => return Ok(Some((place, bytes))),
                Content::Unreadable(why) => return Err(format!("can't read {}: {why}", place.display())),
                Content::Missing => {}
            }
        }
        Ok(None)
    }

    fn respell(&self, path: &Path) -> Result<Option<PathBuf>, String> {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(Some(path.to_owned())) };
        let is_known = folder.as_os_str().is_empty() || (self.source.has_disk && folder.is_dir());
        let Some(folder) = (if is_known { Some(folder.to_owned()) } else { self.respell(folder)? }) else {
            return Ok(None);
        };
        let name = name.to_string_lossy();
        let alike: Vec<_> =
            self.list(&folder).into_iter().filter(|entry| entry.to_lowercase() == name.to_lowercase()).collect();
        match &alike[..] {
            [] => Ok(None),
            [only] => Ok(Some(folder.join(only))),
            _ if alike.iter().any(|entry| *entry == name) => Ok(Some(folder.join(&*name))),
            _ => Err(format!("'{name}' could be any of {}, which differ only in letter case", alike.join(" and "))),
        }
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let on_disk = self.source.has_disk.then(|| std::fs::read_dir(folder)).into_iter().flatten().flatten().flatten();
        let in_memory = self
            .source
            .memory
            .keys()
            .filter_map(|path| Some(path.strip_prefix(folder).ok()?.iter().next()?.to_owned()));
        let mut names: Vec<_> = on_disk
            .map(|entry| entry.file_name())
            .chain(in_memory)
            .map(|name| name.to_string_lossy().into_owned())
            .collect();
        names.sort();
        names.dedup();
        names
    }
}

fn listed(places: &[PathBuf]) -> String {
    places.iter().map(|place| place.display().to_string()).collect::<Vec<_>>().join(", ")
}
