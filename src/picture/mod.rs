//! Pixels and colours. A pixel is a `u32` of the form `0xAARRGGBB`, with the colour already multiplied by alpha.

mod aseprite;
mod codec;
mod color;
mod gif;
mod palette;
mod resample;
mod sheet;
mod svg;
mod tiles;

pub use codec::{decode, encode_png, is_picture};
pub use color::{Blend, Color, channels, mixed, multiplied, over, pack, scaled};
pub use gif::GifWriter;
pub use resample::{enlarged, resample};
pub use tiles::{TILE, Tile, Tiles};

use crate::limits;
use std::sync::{Arc, OnceLock};

const MOST_STACKED: usize = 256 * 256;

#[derive(Clone, Default)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<u32>,
    /// Whether the file's format smears edges, as JPEG does.
    pub lossy: bool,
    pub reel: Option<Arc<sheet::Reel>>,
    cells: sheet::Cells,
    half: OnceLock<Box<Picture>>,
    stacked: OnceLock<Box<[u32]>>,
}

impl Picture {
    pub fn new(width: usize, height: usize, pixels: Vec<u32>) -> Self {
        assert_eq!(pixels.len(), width * height);
        Self { width, height, pixels, ..Self::default() }
    }

    /// Forgets the copies that were made of them.
    pub fn pixels_mut(&mut self) -> &mut [u32] {
        (self.cells, self.half, self.stacked) = Default::default();
        &mut self.pixels
    }

    /// The picture at half its size, so that drawing it small doesn't shimmer.
    pub fn half(&self) -> &Picture {
        self.half.get_or_init(|| Box::new(resample(self, self.width.div_ceil(2), self.height.div_ceil(2))))
    }

    /// Each pixel followed by the one below it, so that a square of four can be fetched at once. Only a small picture
    /// has this, since it takes twice the room.
    #[inline]
    pub fn stacked(&self) -> Option<&[u32]> {
        let pairs = || self.pixels.iter().zip(&self.pixels[self.width..]).flat_map(|(upper, lower)| [*upper, *lower]);
        (self.width.min(self.height) > 1 && self.pixels.len() <= MOST_STACKED)
            .then(|| &**self.stacked.get_or_init(|| pairs().collect()))
    }

    /// With all its frames.
    pub fn bytes(&self) -> usize {
        size_of_val(&self.pixels[..]) * (1 + self.reel.as_ref().map_or(0, |reel| reel.frames.len()))
    }

    pub fn has_transparency(&self) -> bool {
        self.pixels.iter().any(|pixel| pixel >> 24 != 255)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Picture({}×{})", self.width, self.height)
    }
}

/// Refuses a size past the limit, before any memory is taken for it.
pub fn check_size(width: f64, height: f64) -> Result<(), String> {
    if width * height > limits::PIXELS as f64 {
        return Err(format!("{width}×{height} pixels is past the limit of {} megapixels", limits::PIXELS / 1_000_000));
    }
    Ok(())
}
