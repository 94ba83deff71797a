//! From a frame to pixels, anti-aliased, eight at a time, straight into the `u32` buffer.
//!
//! Every instruction set and any number of threads give the same pixels. Shapes are clipped in `f64` before anything is done for each pixel, so
//! their size and distance cost nothing.

mod bands;
mod blend;
mod canvas;
mod disc;
mod fill;
mod group;
mod image;
mod land;
mod particles;
mod seams;
mod stroke;
mod text;
mod tiles;
mod water;

pub use canvas::Canvas;

use crate::crew::{self, Crew, Parts};
use crate::frame::{Command, Frame, Ink, Path, Projection, Sketch};
use crate::geometry::Bounds;
use crate::picture::Color;
use crate::simd::prefetch;
use canvas::cells;
use fearless_simd::{Level, Simd, dispatch};
use glam::DVec2;
use seams::Seams;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// How many commands are drawn between two askings whether to go on.
const COMMANDS_A_CHECK: usize = 64;
/// A path's points are fetched into the cache this many commands before it is drawn.
const COMMANDS_AHEAD: usize = 2;
/// Fewer commands than this are drawn by one thread, since waking another would take longer than it saves.
const THREADED_COMMANDS: usize = 400;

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
    pens: Parts<Pen>,
}

/// The buffers of one thread.
#[derive(Default)]
struct Pen {
    filler: fill::Filler,
    stroker: stroke::Stroker,
    points: Vec<DVec2>,
    depths: disc::Depths,
    runs: Vec<image::Run>,
    taps: Vec<tiles::Tap>,
    splats: water::Splats,
    /// What lies under a group.
    set_aside: Vec<u32>,
    seams: Arc<Seams>,
}

/// Asked now and then, by any thread, whether to go on drawing.
pub type GoOn<'a> = &'a (dyn Fn() -> bool + Sync);

/// What to draw, and how.
struct Job<'a> {
    background: Option<Color>,
    commands: &'a [Command],
    /// For the world and for the screen.
    views: [Projection; 2],
    go_on: GoOn<'a>,
}

impl<'a> Job<'a> {
    fn new(sketch: &'a Sketch, camera: Projection, screen: Projection, go_on: GoOn<'a>) -> Self {
        let mut views = [camera.then(&screen), screen];
        // On whole pixels a land is copied, not sampled, and stays sharp under a moving camera.
        if views[0].scale == 1.0 && !views[0].is_turned() {
            views[0].offset = views[0].offset.round();
        }
        Self { background: None, commands: &sketch.commands, views, go_on }
    }

    fn is_large(&self) -> bool {
        let is_large = |command: &Command| {
            matches!(command, Command::Tiles(_) | Command::Mosaic(_) | Command::Particles(_) | Command::Water(_))
        };
        self.commands.len() >= THREADED_COMMANDS || self.commands.iter().any(is_large)
    }
}

impl Default for Painter {
    fn default() -> Self {
        Self::new(Level::new())
    }
}

impl Painter {
    pub fn new(level: Level) -> Self {
        Self { level, pens: Parts::default() }
    }

    /// Draws the frame at `scale` times its size. It stops, and says so with `false`, once `go_on` says no.
    pub fn paint(&mut self, frame: &Frame, scale: f64, canvas: &mut Canvas, go_on: GoOn) -> bool {
        let job = Job::new(&frame.sketch, frame.camera, Projection::upright(scale, DVec2::ZERO), go_on);
        let job = Job { background: Some(frame.background), ..job };
        crew::work(job.is_large(), |crew| self.draw_bands(crew, &job, canvas))
    }

    /// Draws over what is there. `screen` maps scene pixels to the canvas.
    pub fn draw(
        &mut self,
        sketch: &Sketch,
        camera: Projection,
        screen: Projection,
        canvas: &mut Canvas,
        go_on: GoOn,
    ) -> bool {
        let job = Job::new(sketch, camera, screen, go_on);
        crew::work(job.is_large(), |crew| self.draw_bands(crew, &job, canvas))
    }

    /// Each band goes through all the commands, so there are no more bands than there are threads to take them.
    fn draw_bands(&mut self, crew: Crew, job: &Job, canvas: &mut Canvas) -> bool {
        let (ends, is_whole) =
            (bands::ends(job.commands, &job.views, canvas.height, crew.hands()), AtomicBool::new(true));
        let level = self.level;
        let seams = Arc::new(Seams::among(job.commands, &job.views, canvas.bounds().max));
        crew.each(self.pens.resize(ends.len()).iter_mut().zip(canvas.bands(ends.into_iter())), |(pen, mut canvas)| {
            if let Some(color) = job.background {
                dispatch!(level, _simd => canvas.clear(color));
            }
            pen.seams = seams.clone();
            let mut view = job.views[0];
            let gets_through = job.commands.chunks(COMMANDS_A_CHECK).all(|commands| {
                pen.draw_all(level, commands, &mut view, &job.views, &mut canvas);
                (job.go_on)()
            });
            is_whole.fetch_and(gets_through, Ordering::Relaxed);
        });
        is_whole.into_inner()
    }
}

impl Pen {
    /// `view` is the one of `views` that is in use.
    #[inline(never)]
    fn draw_all(
        &mut self,
        level: Level,
        commands: &[Command],
        view: &mut Projection,
        views: &[Projection; 2],
        canvas: &mut Canvas,
    ) {
        dispatch!(level, simd => self.draw_commands(simd, commands, view, views, canvas));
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
        for (index, command) in commands.iter().enumerate() {
            if let Some(Command::Path(path)) = commands.get(index + COMMANDS_AHEAD) {
                path.points.iter().step_by(4).take(4).for_each(|point| prefetch(point));
            }
            let scaled = |ink: &Ink| Ink { width: ink.width * view.scale as f32, ..*ink };
            match command {
                Command::OnScreen(on_screen) => *view = views[usize::from(*on_screen)],
                Command::Disc { centre, radius, ink } => {
                    let (centre, radius) = (view.apply(*centre), f64::from(*radius) * view.scale);
                    disc::draw(simd, canvas, &mut self.depths, centre, radius, scaled(ink))
                }
                Command::Line { ends, color, width } => {
                    stroke::line(simd, canvas, ends.map(|end| view.apply(end)), *color, f64::from(*width) * view.scale)
                }
                Command::Path(path) => self.draw_path(simd, canvas, path, view),
                Command::Image(picture) => self.draw_image(simd, canvas, picture, view),
                Command::Land(look) if view.is_turned() => land::draw_turned(canvas, look, view),
                Command::Land(look) => land::draw(simd, canvas, look, view.apply(look.corner), view.scale),
                Command::Tiles(grid) => self.draw_grid(canvas, grid, view),
                Command::Mosaic(mosaic) => self.draw_mosaic(canvas, mosaic, view),
                Command::Particles(spray) => self.draw_spray(simd.level(), canvas, spray, view),
                Command::Water(pool) => self.draw_pool(simd.level(), canvas, pool, view),
                Command::Group(group) => self.draw_group(simd.level(), canvas, group, view),
                Command::Text(words) => self.draw_text(simd.level(), canvas, words, view),
            }
        }
    }

    #[inline(always)]
    fn draw_path<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, path: &Path, view: &Projection) {
        self.points.clear();
        self.points.extend(path.points.iter().map(|point| view.apply(path.pose.place(*point))));
        if path.ink.fill.is_visible() {
            self.seams.close_outline(&mut self.points);
        }
        let ink = Ink { width: path.ink.width * view.scale as f32, ..path.ink };
        self.draw_rings(simd, canvas, &[path.points.len()], path.closed, ink);
    }

    /// Fills and strokes `self.points`, which are runs of the given lengths.
    #[inline(always)]
    fn draw_rings<S: Simd>(&mut self, simd: S, canvas: &mut Canvas, lengths: &[usize], closed: bool, ink: Ink) {
        let bounds = Bounds::around(self.points.iter().copied());
        let reach = bounds.grown(f64::from(ink.width) + 1.0);
        if !canvas.shows(&reach) {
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
            self.stroker.begin(canvas, &reach);
            for ring in rings() {
                self.stroker.add_path(simd, canvas, ring, closed, ink.width.into());
            }
            self.stroker.finish(simd, canvas, ink.stroke, ink.width);
        }
    }
}

#[cfg(test)]
mod tests;
