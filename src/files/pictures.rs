//! Decodes each picture once, however often the scene is reloaded.

use super::{Bytes, Files};
use crate::limits;
use crate::picture::{Picture, decode};
use crate::spelling::in_units;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The pictures that something still uses, by their files' content.
static DECODED: Mutex<Vec<(Bytes, Weak<Picture>)>> = Mutex::new(Vec::new());

/// The pictures of one version of the files. They are not kept alive here, because history keeps old versions.
#[derive(Clone, Default)]
pub(super) struct Loaded(BTreeMap<String, Weak<Picture>>);

impl Files {
    /// Files with the same content give the very same picture for as long as it is in use.
    pub fn picture(&self, name: &str) -> Result<Arc<Picture>, String> {
        if let Some(picture) = self.memory().pictures.0.get(name).and_then(Weak::upgrade) {
            return Ok(picture);
        }
        let bytes = self.asset(name)?;
        let decoded = || DECODED.lock().unwrap_or_else(PoisonError::into_inner);
        decoded().retain(|(_, picture)| picture.strong_count() > 0);
        let known = decoded().iter().find(|(content, _)| *content == bytes).and_then(|(_, picture)| picture.upgrade());
        let picture = match known {
            Some(picture) => picture,
            None => {
                let in_use: usize =
                    self.memory().pictures.0.values().filter_map(Weak::upgrade).map(|picture| picture.bytes()).sum();
                if in_use > limits::PICTURE_BYTES {
                    return Err(format!(
                        "can't load '{name}': the pictures would take the scene past the engine's memory limit of {}",
                        in_units(limits::SCENE_BYTES)
                    ));
                }
                let picture = Arc::new(decode(&bytes).map_err(|why| format!("can't load '{name}': {why}"))?);
                decoded().push((bytes, Arc::downgrade(&picture)));
                picture
            }
        };
        self.memory().pictures.0.insert(name.to_owned(), Arc::downgrade(&picture));
        Ok(picture)
    }
}
