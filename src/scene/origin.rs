//! Where in a script an object was made.

use super::{Id, Kind, Object, Scene};
use crate::files::Listing;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// A line that calls one kind's constructor.
#[derive(Debug)]
pub struct Site {
    pub listing: Arc<Listing>,
    pub line: usize,
    made: AtomicU32,
}

#[derive(Clone, Debug)]
pub struct Origin {
    pub site: Arc<Site>,
    /// How many objects the site had made before this one.
    pub ordinal: u32,
    /// Whether the top level made it, so that a save which edits it takes effect.
    pub is_declared: bool,
}

impl Site {
    /// The most objects that it has made in any run of its script.
    pub fn made(&self) -> u32 {
        self.made.load(Relaxed)
    }
}

/// The sites of one Lua state, each with how many objects it has made, by the address of its file, its line and its kind.
#[derive(Clone, Default)]
pub struct Sites(BTreeMap<(usize, usize, Kind), (Arc<Site>, u32)>);

impl Sites {
    pub fn count(&mut self, listing: &Arc<Listing>, line: usize, kind: Kind, is_declared: bool) -> Origin {
        let new = || (Arc::new(Site { listing: listing.clone(), line, made: AtomicU32::new(0) }), 0);
        let (site, count) = self.0.entry((Arc::as_ptr(listing).addr(), line, kind)).or_insert_with(new);
        let ordinal = std::mem::replace(count, count.saturating_add(1));
        site.made.fetch_max(*count, Relaxed);
        Origin { site: site.clone(), ordinal, is_declared }
    }
}

impl Object {
    /// Whether it comes from the same place as `other`, which may be of another run or another version of the file.
    pub fn has_origin_of(&self, other: &Self) -> bool {
        let is_same = |(own, theirs): (&Origin, &Origin)| {
            (own.site.line, own.ordinal, &own.site.listing.name)
                == (theirs.site.line, theirs.ordinal, &theirs.site.listing.name)
        };
        self.kind == other.kind && self.origin.as_ref().zip(other.origin.as_ref()).is_some_and(is_same)
    }
}

impl Scene {
    pub fn set_origin(&mut self, id: Id, origin: Option<Origin>) {
        if self.object(id).is_some() {
            self.in_slot_mut(id.slot).origin = origin;
        }
    }
}
