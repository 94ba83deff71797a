//! Paints for the page's canvas, and for the screenshots and GIFs that it offers as downloads.

use super::stopwatch;
use crate::picture::{GifWriter, Picture, encode_png};
use crate::raster::Painter;
use crate::view::{Show, overlay};
use glam::DVec2;
use std::time::Duration;

/// The most pixels of a canvas. The browser scales it up from there.
const MOST_PIXELS: f64 = 9e6;
/// While the scene moves, a dense screen gets fewer pixels if painting them takes longer than this, in milliseconds.
const PAINT_BUDGET: f64 = 9.0;
/// A GIF ends at this length, since all of it is kept in memory.
const LONGEST_GIF: Duration = Duration::from_secs(60);

pub struct Screen {
    painter: Painter,
    picture: Picture,
    timeout: Duration,
    /// A running mean, in milliseconds for a million pixels.
    cost: f64,
    /// The pixels for each CSS pixel that the budget allows.
    density: f64,
    /// With when it began, and its picture.
    gif: Option<(GifWriter<Vec<u8>>, Duration, Picture)>,
    /// How many pictures have been painted, and how long that took.
    pub painted: (u64, Duration),
}

fn blank(size: DVec2) -> Picture {
    let (width, height) = (size.x as usize, size.y as usize);
    Picture::new(width, height, vec![0; width * height])
}

impl Screen {
    pub fn new(timeout: Duration) -> Self {
        let (painter, picture, painted) = Default::default();
        Self { painter, picture, timeout, cost: 0.0, density: f64::INFINITY, gif: None, painted }
    }

    /// Says whether it got through the scene in time. A scene that `is_moving` may get fewer pixels than the screen has.
    pub fn paint(&mut self, show: &Show, native: f64, is_moving: bool) -> (&Picture, bool) {
        let area = show.size.element_product();
        let affordable = (PAINT_BUDGET / (self.cost * area / 1e6)).sqrt();
        // The gap between the two bounds keeps the size from changing on every frame.
        if affordable < 0.85 * self.density.min(native) || affordable > 1.25 * self.density {
            self.density = affordable.max(1.0);
        }
        let density = if is_moving { native.min(self.density) } else { native }.min((MOST_PIXELS / area).sqrt());
        let size = (show.size * density).round().max(DVec2::ONE);
        if (self.picture.width, self.picture.height) != (size.x as usize, size.y as usize) {
            self.picture = blank(size);
        }
        let (began, timeout) = (stopwatch(), self.timeout);
        let is_whole = show.paint(&mut self.painter, &mut self.picture, &|| stopwatch() < began + timeout);
        let spent = stopwatch() - began;
        self.cost += 0.05 * (spent.as_secs_f64().min(0.05) * 1e9 / size.element_product() - self.cost);
        self.painted = (self.painted.0 + 1, self.painted.1 + spent);
        (&self.picture, is_whole)
    }

    /// At the show's own size.
    pub fn still(&mut self, show: &Show) -> Picture {
        let (mut picture, end) = (show.blank_picture(), stopwatch() + 5 * self.timeout);
        show.paint(&mut self.painter, &mut picture, &|| stopwatch() < end);
        picture
    }

    pub fn png(&mut self, show: &Show) -> Vec<u8> {
        encode_png(&self.still(show))
    }

    /// Gives the GIF that it stops.
    pub fn toggle_gif(&mut self, size: DVec2, now: Duration) -> Option<Vec<u8>> {
        if let Some((gif, began, _)) = self.gif.take() {
            return gif.finish((now - began).as_secs_f64()).ok();
        }
        let picture = blank(size);
        self.gif = GifWriter::new(Vec::new(), picture.width, picture.height).ok().map(|gif| (gif, now, picture));
        None
    }

    /// Adds the show to the GIF, if one is being made, and then the badge that says so to the show. Gives a GIF that is full.
    pub fn add_to_gif(&mut self, show: &mut Show, now: Duration) -> Option<Vec<u8>> {
        let (gif, began, picture) = self.gif.as_mut()?;
        let (length, end) = (now - *began, stopwatch() + self.timeout);
        if gif.wants(length.as_secs_f64()) {
            show.paint(&mut self.painter, picture, &|| stopwatch() < end);
            // Writing to memory can't fail.
            _ = gif.push(picture, length.as_secs_f64());
        }
        overlay::recording_badge(&mut show.overlay, show.badge_corner);
        if length > LONGEST_GIF { self.toggle_gif(show.size, now) } else { None }
    }
}
