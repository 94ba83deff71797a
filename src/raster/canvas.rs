//! The pixels that are drawn on.

use crate::geometry::Bounds;
use crate::picture::{Color, Picture, over};
use crate::simd::prefetch;
use glam::DVec2;
use std::ops::Range;

/// A rectangle of a buffer, with coordinates from its own top left.
pub struct Canvas<'a> {
    /// They start with the first row of the band.
    pixels: &'a mut [u32],
    stride: usize,
    pub(super) width: usize,
    pub(super) height: usize,
    /// The rows that are drawn. Shapes are worked out against the whole canvas, so no pixel depends on where it is cut.
    band: Range<usize>,
}

impl<'a> Canvas<'a> {
    pub fn new(picture: &'a mut Picture) -> Self {
        let Picture { width, height, .. } = *picture;
        Self { stride: width, width, height, band: 0..height, pixels: picture.pixels_mut() }
    }

    /// The part that starts at `corner`, cut to what there is.
    pub fn part(&mut self, corner: DVec2, size: DVec2) -> Canvas<'_> {
        let (columns, rows) = self.cover(&Bounds { min: corner, max: corner + size - 0.5 });
        let start = (rows.start * self.stride + columns.start).min(self.pixels.len());
        let height = if columns.is_empty() { 0 } else { rows.len() };
        Canvas { pixels: &mut self.pixels[start..], stride: self.stride, width: columns.len(), height, band: 0..height }
    }

    /// Cuts the whole canvas into bands, which end at these rising rows.
    pub(super) fn bands(&mut self, ends: impl Iterator<Item = usize>) -> impl Iterator<Item = Canvas<'_>> {
        let Self { stride, width, height, .. } = *self;
        let (mut rest, mut start) = (&mut *self.pixels, 0);
        ends.map(move |end| {
            let band = std::mem::replace(&mut start, end)..end;
            let pixels = rest.split_off_mut(..rest.len().min(band.len() * stride)).unwrap_or_default();
            Canvas { pixels, stride, width, height, band }
        })
    }

    #[inline(always)]
    pub fn clear(&mut self, color: Color) {
        let pixel = over(color.pixel(), Color::BLACK.0);
        for y in self.band.clone() {
            self.row(y).fill(pixel);
        }
    }

    #[inline(always)]
    pub(super) fn row(&mut self, y: usize) -> &mut [u32] {
        &mut self.pixels[(y - self.band.start) * self.stride..][..self.width]
    }

    /// Some rows of the band, of which there must be at least one.
    #[inline(always)]
    pub(super) fn rows(&mut self, rows: Range<usize>) -> impl Iterator<Item = &mut [u32]> {
        let Self { stride, width, .. } = *self;
        let start = (rows.start - self.band.start) * stride;
        self.pixels[start..][..(rows.len() - 1) * stride + width].chunks_mut(stride).map(move |row| &mut row[..width])
    }

    /// Those of the rows that are in the band.
    #[inline(always)]
    pub(super) fn in_band(&self, rows: &Range<usize>) -> Range<usize> {
        rows.start.max(self.band.start)..rows.end.min(self.band.end)
    }

    #[inline(always)]
    pub(super) fn shows(&self, area: &Bounds) -> bool {
        area.overlaps(&self.band_bounds())
    }

    #[inline(always)]
    pub(super) fn band_bounds(&self) -> Bounds {
        let [top, bottom] = [self.band.start, self.band.end].map(|y| f64::from(y as i32));
        Bounds { min: DVec2::new(0.0, top), max: DVec2::new(f64::from(self.width as i32), bottom) }
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds { min: DVec2::ZERO, max: DVec2::new(self.width as f64, self.height as f64) }
    }

    /// Asks for the pixels under a small shape ahead of time. Waiting for each row in turn would double its cost.
    #[inline(always)]
    pub(super) fn prefetch(&self, area: &Bounds) {
        const CACHE_LINE: usize = 16;
        let (columns, rows) = self.cover(area);
        if columns.len().max(rows.len()) > 8 * CACHE_LINE {
            return;
        }
        for y in self.in_band(&rows) {
            for line in 0..columns.len() / CACHE_LINE + 2 {
                self.prefetch_pixel(columns.start + line * CACHE_LINE, y);
            }
        }
    }

    /// Any column will do, and any row from the top of the band down.
    #[inline(always)]
    pub(super) fn prefetch_pixel(&self, x: usize, y: usize) {
        prefetch(self.pixels.as_ptr().wrapping_add((y - self.band.start) * self.stride).wrapping_add(x));
    }

    /// The columns and rows that `area` touches.
    #[inline(always)]
    pub(super) fn cover(&self, area: &Bounds) -> (Range<usize>, Range<usize>) {
        (cells(area.min.x, area.max.x, self.width), cells(area.min.y, area.max.y, self.height))
    }
}

/// The cells, out of `count`, that the stretch from `low` to `high` touches.
#[inline(always)]
pub(super) fn cells(low: f64, high: f64, count: usize) -> Range<usize> {
    let cell = |at: f64| (at as i32).max(0).min(count as i32) as usize;
    cell(low)..cell(high + 1.0)
}
