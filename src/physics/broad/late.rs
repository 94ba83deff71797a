//! Boxes that come after an index was built. They are listed in the cells of a hashed grid.

use super::sweep_and_prune::{Entry, SweepAndPrune, whole};
use crate::physics::NONE;
use std::ops::DerefMut;

/// The width of a cell, in heights of the index's strips.
const CELL: f32 = 1.5;
/// A box that covers more cells is compared with everything.
pub const MOST_CELLS: usize = 512;

/// A box in one cell, and the index of the next in that cell's chain.
pub struct Link {
    entry: Entry,
    next: u32,
}

/// Its two lists may be of any kind, so that a step can keep them in its arena.
pub struct LateBoxes<Heads, Links> {
    per_pixel: f32,
    /// The first link of each chain: a power of two of them for the cells, and a last for the large boxes.
    heads: Heads,
    pub links: Links,
}

impl<Heads, Links> LateBoxes<Heads, Links>
where
    Heads: DerefMut<Target = [u32]>,
    Links: DerefMut<Target = [Link]> + Extend<Link> + Default,
{
    /// `filled` makes a list of so many of one number.
    pub fn new(index: &SweepAndPrune, filled: impl FnOnce(usize, u32) -> Heads) -> Self {
        let heads = filled(index.len().max(MOST_CELLS).next_power_of_two() + 1, NONE);
        Self { per_pixel: 1.0 / (CELL * index.spacing() as f32), heads, links: Links::default() }
    }

    /// It adds up to `MOST_CELLS` links. The older boxes of its id stay.
    #[inline]
    pub fn add(&mut self, entry: Entry) {
        let (cells, large) = (self.cells_of(&entry), self.heads.len() - 1);
        let mut link = |chain: usize| {
            let next = std::mem::replace(&mut self.heads[chain], self.links.len() as u32);
            self.links.extend([Link { entry, next }]);
        };
        match cells {
            Some(cells) => cells.for_each(link),
            None => link(large),
        }
    }

    /// Visits the id of each box that overlaps `area`, perhaps more than once.
    #[inline]
    pub fn visit(&self, area: &Entry, mut visit: impl FnMut(u32)) {
        let Some(cells) = self.cells_of(area) else {
            return self.links.iter().filter(|link| link.entry.overlaps(area)).for_each(|link| visit(link.entry.id));
        };
        let mut follow = |chain: usize| {
            let mut index = self.heads[chain];
            while let Some(Link { entry, next }) = self.links.get(index as usize) {
                if entry.overlaps(area) {
                    visit(entry.id);
                }
                index = *next;
            }
        };
        follow(self.heads.len() - 1);
        cells.for_each(follow);
    }

    #[inline(always)]
    fn cells_of(&self, entry: &Entry) -> Option<Cells> {
        let [left, right, top, bottom] = entry.edges();
        let at = |edge: f32| whole(edge * self.per_pixel);
        let (first, last) = ([at(left), at(top)], [at(right), at(bottom)]);
        let count = (last[0] - first[0] + 1).saturating_mul(last[1] - first[1] + 1);
        (count <= MOST_CELLS as i64).then_some(Cells { first, last, mask: self.heads.len() - 2 })
    }
}

/// A rectangle of cells.
struct Cells {
    first: [i64; 2],
    last: [i64; 2],
    mask: usize,
}

impl Cells {
    /// Visits the chain of each.
    #[inline(always)]
    fn for_each(self, mut visit: impl FnMut(usize)) {
        for y in self.first[1]..self.last[1] + 1 {
            for x in self.first[0]..self.last[0] + 1 {
                // With this factor, cells that lie near each other have different chains in a table of any size.
                visit((y as usize).wrapping_mul(0x79B1).wrapping_add(x as usize) & self.mask);
            }
        }
    }
}
