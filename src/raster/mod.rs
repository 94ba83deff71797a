//! From a frame to pixels, anti-aliased, eight at a time, straight into the `u32` buffer.
//!
//! Every instruction set gives the same pixels. Shapes are clipped in `f64` before anything is done for each pixel, so
//! their size and distance cost nothing.

mod blend;
mod disc;
mod fill;
mod image;
mod land;
mod stroke;
mod text;

use crate::frame::{Command, Frame, Ink, Path, Projection, Sketch};
use crate::geometry::Bounds;
use crate::picture::{Color, Picture, over};
use fearless_simd::{Level, Simd, dispatch};
use glam::DVec2;
use std::ops::Range;

/// How many commands are drawn between two askings whether to go on.
const COMMANDS_A_CHECK: usize = 64;

/// A rectangle of a buffer, with coordinates from its own top left.
pub struct Canvas<'a> {
    pixels: &'a mut [u32],
    stride: usize,
    width: usize,
    height: usize,
}

impl<'a> Canvas<'a> {
    pub fn new(picture: &'a mut Picture) -> Self {
        let Picture { width, height, .. } = *picture;
        Self { stride: width, width, height, pixels: picture.pixels_mut() }
    }

    /// The part that starts at `corner`, cut to what there is.
    pub fn part(&mut self, corner: DVec2, size: DVec2) -> Canvas<'_> {
        let (columns, rows) = self.cover(&Bounds { min: corner, max: corner + size - 0.5 });
        let start = (rows.start * self.stride + columns.start).min(self.pixels.len());
        let height = if columns.is_empty() { 0 } else { rows.len() };
        Canvas { pixels: &mut self.pixels[start..], stride: self.stride, width: columns.len(), height }
    }

    pub fn clear(&mut self, color: Color) {
        let pixel = over(color.pixel(), Color::BLACK.0);
        (0..self.height).for_each(|y| self.row(y).fill(pixel));
    }

    #[inline(always)]
    fn row(&mut self, y: usize) -> &mut [u32] {
        &mut self.pixels[y * self.stride..][..self.width]
    }

    fn bounds(&self) -> Bounds {
        Bounds { min: DVec2::ZERO, max: DVec2::new(self.width as f64, self.height as f64) }
    }

    /// Asks for the pixels under a small shape ahead of time. Waiting for each row in turn would double its cost.
    #[inline(always)]
    fn prefetch(&self, area: &Bounds) {
        const CACHE_LINE: usize = 16;
        let (columns, rows) = self.cover(area);
        if columns.len().max(rows.len()) > 8 * CACHE_LINE {
            return;
        }
        for y in rows {
            for line in 0..columns.len() / CACHE_LINE + 2 {
                self.prefetch_pixel(columns.start + line * CACHE_LINE, y);
            }
        }
    }

    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    fn prefetch_pixel(&self, x: usize, y: usize) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction, and it is only a hint, whatever the address.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.pixels.as_ptr().wrapping_add(y * self.stride + x).cast());
        }
    }

    /// The columns and rows that `area` touches.
    #[inline(always)]
    fn cover(&self, area: &Bounds) -> (Range<usize>, Range<usize>) {
        (cells(area.min.x, area.max.x, self.width), cells(area.min.y, area.max.y, self.height))
    }
}

/// The cells, out of `count`, that the stretch from `low` to `high` touches.
#[inline(always)]
fn cells(low: f64, high: f64, count: usize) -> Range<usize> {
    let cell = |at: f64| (at as i32).clamp(0, count as i32) as usize;
    cell(low)..cell(high + 1.0)
}

/// `f64::max` also looks for NaN, which takes longer.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// Draws frames, and keeps the buffers that this takes.
pub struct Painter {
    level: Level,
    filler: fill::Filler,
    stroker: stroke::Stroker,
    points: Vec<DVec2>,
    runs: Vec<image::Run>,
}

impl Default for Painter {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl Painter {
    pub fn new(level: Level) -> Self {
        Self {
            level,
            filler: fill::Filler::default(),
            stroker: stroke::Stroker::default(),
            points: Vec::new(),
            runs: Vec::new(),
        }
    }

    /// Draws the frame at `scale` times its size. It stops, and says so with `false`, once `go_on` says no.
    pub fn paint(&mut self, frame: &Frame, scale: f64, canvas: &mut Canvas, go_on: &dyn Fn() -> bool) -> bool {
        canvas.clear(frame.background);
        self.draw(&frame.sketch, frame.camera, Projection { scale, offset: DVec2::ZERO }, canvas, go_on)
    }

    /// Draws over what is there. `screen` maps scene pixels to the canvas.
    pub fn draw(
        &mut self,
        sketch: &Sketch,
        camera: Projection,
        screen: Projection,
        canvas: &mut Canvas,
        go_on: &dyn Fn() -> bool,
    ) -> bool {
        let mut views = [camera.then(&screen), screen];
        // On whole pixels a land is copied, not sampled, and stays sharp under a moving camera.
        if views[0].scale == 1.0 {
            views[0].offset = views[0].offset.round();
        }
        let mut view = views[0];
        sketch.commands.chunks(COMMANDS_A_CHECK).all(|commands| {
            dispatch!(self.level, simd => self.draw_commands(simd, commands, &mut view, &views, canvas));
            go_on()
        })
    }

    #[inline(always)]
    fn draw_commands<S: Simd>(
        &mut self,
        simd: S,
        commands: &[Command],
        view: &mut Projection,
        views: &[Projection; 2],
        canvas: &mut Canvas,
    ) {
        for command in commands {
            let scaled = |ink: &Ink| Ink { width: ink.width * view.scale as f32, ..*ink };
            match command {
                Command::OnScreen(on_screen) => *view = views[usize::from(*on_screen)],
                Command::Disc { centre, radius, ink } => {
                    disc::draw(simd, canvas, view.apply(*centre), f64::from(*radius) * view.scale, scaled(ink))
                }
                Command::Line { ends, color, width } => {
                    stroke::line(simd, canvas, ends.map(|end| view.apply(end)), *color, f64::from(*width) * view.scale)
                }
                Command::Path(path) => self.draw_path(simd, canvas, path, view),
                Command::Image(picture) => self.draw_image(simd, canvas, picture, view),
                Command::Land { tiles, corner, tint } => {
                    land::draw(simd, canvas, tiles, view.apply(*corner), view.scale, *tint)
                }
                Command::Text(words) => self.draw_text(canvas, words, view),
            }
        }
    }

    #[inline(always)]
    fn draw_path<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, path: &Path, view: &Projection) {
        self.points.clear();
        self.points.extend(path.points.iter().map(|point| view.apply(path.pose.place(*point))));
        let ink = Ink { width: path.ink.width * view.scale as f32, ..path.ink };
        self.draw_rings(simd, canvas, &[path.points.len()], path.closed, ink);
    }

    /// Fills and strokes `self.points`, which are runs of the given lengths.
    #[inline(always)]
    fn draw_rings<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, lengths: &[usize], closed: bool, ink: Ink) {
        let bounds = Bounds::around(self.points.iter().copied());
        if !bounds.grown(f64::from(ink.width) + 1.0).overlaps(&canvas.bounds()) {
            return;
        }
        canvas.prefetch(&bounds);
        let rings = || lengths.iter().scan(&self.points[..], |rest, length| rest.split_off(..*length));
        if ink.fill.is_visible() {
            self.filler.begin(canvas, &bounds);
            for ring in rings() {
                self.filler.add_ring(simd, ring);
            }
            self.filler.finish(simd, canvas, ink.fill);
        }
        if ink.has_stroke() {
            for ring in rings() {
                self.stroker.add_path(simd, canvas, ring, closed, ink.width.into());
            }
            self.stroker.finish(simd, canvas, ink.stroke, ink.width);
        }
    }
}

#[cfg(test)]
mod tests;
