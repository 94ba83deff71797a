//! Closes the seams between upright rectangles and pictures that lie flush.
//!
//! Two shapes that each cover half of a pixel leave a quarter of the background showing, since each is laid down alone. So
//! where one rectangle ends and another starts, both edges move to the nearest border between pixels. All other edges stay
//! smooth.

use crate::frame::{Command, Image, Path, Projection};
use crate::geometry::Bounds;
use glam::DVec2;

/// Edges within the same one of this many steps of a pixel are flush.
const STEPS: f64 = 16.0;
/// Puts the borders between steps where no round number lies, so that rounding errors part no pair of edges.
const BIAS: f64 = 0.487;
/// In pixels: how far from upright a side may be.
const SLANT: f64 = 1e-4;
const STARTS: u8 = 1;
const ENDS: u8 = 2;

/// For each step across the canvas and down it, whether a rectangle starts or ends there.
#[derive(Default)]
pub struct Seams([Vec<u8>; 2]);

fn step_of(place: f64) -> usize {
    (place * STEPS + BIAS) as usize
}

/// The rectangle with these corners, if they are those of an upright one.
#[inline]
pub fn upright(corners: &[DVec2]) -> Option<Bounds> {
    let &[a, b, c, d] = corners else { return None };
    let is_side = |from: DVec2, to: DVec2| (to - from).abs().min_element() < SLANT;
    (is_side(a, b) && is_side(a, d) && (a + c).abs_diff_eq(b + d, SLANT)).then(|| Bounds::around([a, c]))
}

fn of_path(path: &Path, view: &Projection) -> Option<Bounds> {
    let corners = <[DVec2; 4]>::try_from(&path.points[..]).ok().filter(|_| path.ink.fill.is_visible())?;
    upright(&corners.map(|corner| view.apply(path.pose.place(corner))))
}

pub fn of_image(image: &Image, view: &Projection) -> Option<Bounds> {
    upright(&image.area.corners().map(|corner| view.apply(image.pose.place(corner))))
}

impl Seams {
    /// `views` are for the world and for the screen, and `size` is the canvas's.
    pub fn among(commands: &[Command], views: &[Projection; 2], size: DVec2) -> Self {
        let mut seams = Self::default();
        seams.note(commands, views, size);
        seams
    }

    fn note(&mut self, commands: &[Command], views: &[Projection; 2], size: DVec2) {
        let mut view = views[0];
        for command in commands {
            match command {
                Command::OnScreen(on_screen) => view = views[usize::from(*on_screen)],
                Command::Group(group) => self.note(&group.commands, &[view; 2], size),
                Command::Path(path) => self.mark(of_path(path, &view), size),
                Command::Image(image) => self.mark(of_image(image, &view), size),
                _ => {}
            }
        }
    }

    fn mark(&mut self, rectangle: Option<Bounds>, size: DVec2) {
        let Some(Bounds { min, max }) = rectangle else { return };
        for (axis, steps) in self.0.iter_mut().enumerate() {
            steps.resize(step_of(size[axis]) + 1, 0);
            for (place, mark) in [(min[axis], STARTS), (max[axis], ENDS)] {
                if place > 0.0 && place < size[axis] {
                    steps[step_of(place)] |= mark;
                }
            }
        }
    }

    /// The rectangle with its flush edges on borders between pixels, if that moves any.
    pub fn close(&self, rectangle: Bounds) -> Option<Bounds> {
        let mut closed = rectangle;
        for (axis, steps) in self.0.iter().enumerate() {
            let [min, max] = [rectangle.min[axis], rectangle.max[axis]].map(|place| match steps.get(step_of(place)) {
                Some(&marks) if marks == STARTS | ENDS && place > 0.0 => (step_of(place) as f64 / STEPS).round(),
                _ => place,
            });
            // One that is thinner than a pixel would vanish.
            if min < max {
                (closed.min[axis], closed.max[axis]) = (min, max);
            }
        }
        ((closed.min, closed.max) != (rectangle.min, rectangle.max)).then_some(closed)
    }

    /// The same for an outline, if it is an upright rectangle's.
    #[inline]
    pub fn close_outline(&self, corners: &mut [DVec2]) {
        if let Some(closed) = upright(corners).and_then(|rectangle| self.close(rectangle)) {
            corners.copy_from_slice(&closed.corners());
        }
    }
}
