//! The scenes and assets inside the binary.

use super::{Bytes, Source};
use include_dir::{Dir, include_dir};
use std::path::Path;

static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");
static ASSETS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets");

/// Where the bundled scenes seem to be.
pub const FOLDER: &str = "scripts";
/// The folder in which a source in memory keeps assets by the names that its script gives.
pub const BY_NAME: &str = "by-name";

/// The scene that a new project starts with.
pub const STARTER: &str = include_str!("starter.lua");

/// A scene that makes the picture of that name solid.
pub fn around_picture(name: &str) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b" .-_".contains(byte);
    let escaped = |byte: u8| if is_plain(&byte) { char::from(byte).into() } else { format!("\\{byte:03}") };
    include_str!("picture.lua").replace("picture.png", &name.bytes().map(escaped).collect::<String>())
}

/// A name of any form as a single part of a path.
pub fn flattened(name: &str) -> String {
    name.bytes().map(|byte| format!("{byte:02x}")).collect()
}

pub struct Bundled {
    pub name: &'static str,
    pub text: &'static str,
}

impl Bundled {
    /// Its first line, which is a comment that says what it is.
    pub fn about(&self) -> &'static str {
        self.text.lines().next().unwrap_or_default().trim_start_matches(['-', ' '])
    }

    pub fn source(&self) -> Source {
        let path = Path::new(FOLDER).join(self.name).with_extension("lua");
        let modules = self.modules().map(|(name, text)| (Path::new(FOLDER).join(name), text.as_bytes().into()));
        Source::in_memory(&path, modules.chain([(path.clone(), self.text.as_bytes().into())]).collect())
    }

    /// Each with its path from the scene's folder. They are in a folder of the scene's name, as its own assets are.
    pub fn modules(&self) -> impl Iterator<Item = (&'static Path, &'static str)> + use<> {
        let files = SCRIPTS.get_dir(self.name).into_iter().flat_map(Dir::files);
        files.filter_map(|file| Some((file.path(), file.contents_utf8()?)))
    }

    pub fn own_assets(&self) -> impl Iterator<Item = (&'static Path, &'static [u8])> + use<> {
        ASSETS.get_dir(self.name).into_iter().flat_map(Dir::files).map(|file| (file.path(), file.contents()))
    }
}

/// In alphabetical order.
pub fn scenes() -> Vec<Bundled> {
    let scene = |file: &'static include_dir::File| {
        Some(Bundled { name: file.path().to_str()?.strip_suffix(".lua")?, text: file.contents_utf8()? })
    };
    let mut scenes: Vec<_> = SCRIPTS.files().filter_map(scene).collect();
    scenes.sort_by_key(|scene| scene.name);
    scenes
}

pub fn scene(name: &str) -> Option<Bundled> {
    scenes().into_iter().find(|scene| scene.name.eq_ignore_ascii_case(name))
}

pub fn asset(name: &str) -> Option<Bytes> {
    ASSETS.get_file(name.to_lowercase().trim_start_matches("./")).map(|file| file.contents().into())
}
