//! A picture as a row of frames: the cells of a sheet, or the frames of an Aseprite file.

use super::Picture;
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

/// What an Aseprite file has besides its first frame.
pub struct Reel {
    pub frames: Vec<Arc<Picture>>,
    /// Of each frame, in milliseconds.
    pub durations: Vec<f64>,
    pub tags: Vec<Tag>,
}

pub struct Tag {
    pub name: String,
    /// The frames that it shows in turn, from 0.
    pub order: Vec<usize>,
    /// Whether it starts again at its end.
    pub loops: bool,
}

/// The cells that have been cut, by their size and index. Each is a picture of its own, so that no filter can reach into its
/// neighbour.
#[derive(Default)]
pub(super) struct Cells(Mutex<HashMap<[usize; 3], Arc<Picture>>>);

impl Clone for Cells {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Reel {
    /// The frame that a tag shows after this many milliseconds.
    pub fn frame_at(&self, tag: &Tag, time: f64) -> usize {
        let length: f64 = tag.order.iter().map(|frame| self.durations[*frame]).sum();
        let mut left = if tag.loops { time % length } else { time };
        let is_shown = |frame: &&usize| {
            left -= self.durations[**frame];
            left < 0.0
        };
        tag.order.iter().find(is_shown).or(tag.order.last()).copied().unwrap_or_default()
    }
}

impl Picture {
    /// The part with its top left at `corner`, which lies wholly within the picture.
    pub fn part(&self, [left, top]: [usize; 2], [width, height]: [usize; 2]) -> Self {
        let rows = (top..top + height).flat_map(|y| &self.pixels[y * self.width + left..][..width]);
        Self::new(width, height, rows.copied().collect())
    }

    /// Only whole cells count.
    pub fn frame_count(&self, cell: Option<[usize; 2]>) -> usize {
        match (cell, &self.reel) {
            (Some([width, height]), _) => (self.width / width) * (self.height / height),
            (None, reel) => reel.as_ref().map_or(1, |reel| reel.frames.len()),
        }
    }

    /// `index` counts from 0 along the rows, and is below `frame_count`.
    pub fn frame(self: &Arc<Self>, cell: Option<[usize; 2]>, index: usize) -> Arc<Self> {
        let Some([width, height]) = cell else {
            return self.reel.as_ref().map_or(self, |reel| &reel.frames[index]).clone();
        };
        let (mut cells, columns) = (self.cells.0.lock().unwrap_or_else(PoisonError::into_inner), self.width / width);
        // A script may cut one sheet in any number of ways.
        if cells.len() > 4 * self.frame_count(cell) + 64 {
            cells.clear();
        }
        let cut = || Arc::new(self.part([index % columns * width, index / columns * height], [width, height]));
        cells.entry([width, height, index]).or_insert_with(cut).clone()
    }
}
