//! Reads each map once, however often the scene is reloaded.

use super::text::plain_text;
use super::{Bytes, Files};
use crate::picture::Picture;
use crate::tilemap::Map;
use crate::tilemap::tiled::{self, Library};
use std::cell::RefCell;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// Each file that a map was read from, by name, with its own first.
type Ingredients = Vec<(String, Bytes)>;

/// The maps that something still uses.
static READ: Mutex<Vec<(Arc<Ingredients>, Weak<Map>)>> = Mutex::new(Vec::new());

struct Noting<'a>(&'a Files, RefCell<Ingredients>);

impl Noting<'_> {
    fn asset(&self, name: &str) -> Result<Bytes, String> {
        self.0.asset(name).inspect(|bytes| self.1.borrow_mut().push((name.to_owned(), bytes.clone())))
    }
}

impl Library for Noting<'_> {
    fn text(&self, name: &str) -> Result<String, String> {
        self.asset(name).map(|bytes| plain_text(&bytes))
    }

    fn picture(&self, name: &str) -> Result<Arc<Picture>, String> {
        self.asset(name).and_then(|_| self.0.picture(name))
    }
}

impl Files {
    /// Files with the same content give the very same map for as long as it is in use.
    pub fn map(&self, name: &str) -> Result<Arc<Map>, String> {
        let all = || READ.lock().unwrap_or_else(PoisonError::into_inner);
        all().retain(|(_, map)| map.strong_count() > 0);
        let namesakes: Vec<_> = all().iter().filter(|(ingredients, _)| ingredients[0].0 == name).cloned().collect();
        let is_current = |(name, bytes): &(String, Bytes)| self.asset(name).is_ok_and(|now| now == *bytes);
        let mut current = namesakes.iter().filter(|(ingredients, _)| ingredients.iter().all(is_current));
        if let Some(map) = current.find_map(|(_, map)| map.upgrade()) {
            return Ok(map);
        }
        let library = Noting(self, RefCell::default());
        let map = Arc::new(tiled::read(&library, name)?);
        all().push((Arc::new(library.1.into_inner()), Arc::downgrade(&map)));
        Ok(map)
    }
}
