//! A frame: an owned, flat list of things to draw.

pub mod font;

use crate::geometry::{Bounds, Pose};
use crate::picture::{Color, Picture, Tiles};
use font::Face;
use glam::DVec2;
use std::sync::Arc;

/// Maps a point to `point * scale + offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    pub scale: f64,
    pub offset: DVec2,
}

impl Projection {
    pub const IDENTITY: Self = Self { scale: 1.0, offset: DVec2::ZERO };

    /// Makes something of `size` as large as fits in `room`, and centres it.
    pub fn fitting(size: DVec2, room: DVec2) -> Self {
        let scale = (room / size).min_element();
        Self { scale, offset: ((room - size * scale) / 2.0).floor() }
    }

    #[inline]
    pub fn apply(&self, point: DVec2) -> DVec2 {
        point * self.scale + self.offset
    }

    pub fn undo(&self, point: DVec2) -> DVec2 {
        (point - self.offset) / self.scale
    }

    pub fn then(&self, outer: &Self) -> Self {
        Self { scale: self.scale * outer.scale, offset: outer.apply(self.offset) }
    }
}

/// A fill, and an edge that is centred on the outline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ink {
    pub fill: Color,
    pub stroke: Color,
    pub width: f32,
}

impl Ink {
    pub fn fill(fill: Color) -> Self {
        Self { fill, ..Self::default() }
    }

    pub fn stroke(stroke: Color, width: f64) -> Self {
        Self { fill: Color::NONE, stroke, width: width as f32 }
    }

    pub fn has_stroke(&self) -> bool {
        self.stroke.is_visible() && self.width > 0.0
    }
}

#[derive(Clone, Debug)]
pub enum Command {
    /// Whether what follows ignores the camera.
    OnScreen(bool),
    Disc {
        centre: DVec2,
        radius: f32,
        ink: Ink,
    },
    Line {
        ends: [DVec2; 2],
        color: Color,
        width: f32,
    },
    Path(Box<Path>),
    Image(Box<Image>),
    Land {
        tiles: Arc<Tiles<u32>>,
        corner: DVec2,
        tint: Color,
    },
    Text(Box<Text>),
}

#[derive(Clone, Debug)]
pub struct Path {
    pub points: Arc<[DVec2]>,
    pub pose: Pose,
    pub closed: bool,
    pub ink: Ink,
}

#[derive(Clone, Debug)]
pub struct Image {
    pub picture: Arc<Picture>,
    pub pose: Pose,
    /// Where the picture's corners lie, relative to the pose. A mirrored picture has `min` beyond `max`.
    pub area: Bounds,
    pub alpha: f32,
    /// An outline, relative to the pose, outside which nothing is drawn.
    pub clip: Option<Arc<[DVec2]>>,
}

#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    /// At the top of the first line.
    pub pose: Pose,
    pub size: f64,
    /// The share of each line's width that lies left of the pose.
    pub align: f64,
    pub face: Face,
    pub ink: Ink,
}

#[derive(Clone, Debug, Default)]
pub struct Sketch {
    pub commands: Vec<Command>,
}

impl Sketch {
    #[inline]
    pub fn disc(&mut self, centre: DVec2, radius: f64, ink: Ink) {
        self.commands.push(Command::Disc { centre, radius: radius as f32, ink });
    }

    pub fn line(&mut self, from: DVec2, to: DVec2, color: Color, width: f64) {
        self.commands.push(Command::Line { ends: [from, to], color, width: width as f32 });
    }

    pub fn shape(&mut self, points: Arc<[DVec2]>, pose: Pose, closed: bool, ink: Ink) {
        self.commands.push(Command::Path(Box::new(Path { points, pose, closed, ink })));
    }

    pub fn path(&mut self, points: impl Into<Arc<[DVec2]>>, color: Color, width: f64) {
        self.shape(points.into(), Pose::new(DVec2::ZERO, 0.0), false, Ink::stroke(color, width));
    }

    pub fn polygon(&mut self, points: impl Into<Arc<[DVec2]>>, ink: Ink) {
        self.shape(points.into(), Pose::new(DVec2::ZERO, 0.0), true, ink);
    }

    pub fn rect(&mut self, corner: DVec2, size: DVec2, ink: Ink) {
        self.polygon(Bounds { min: corner, max: corner + size }.corners(), ink);
    }

    pub fn arrow(&mut self, from: DVec2, to: DVec2, color: Color, width: f64) {
        let Some(along) = (to - from).try_normalize() else { return };
        let head = (4.0 + 3.0 * width).min(from.distance(to));
        let (neck, shaft, barb) =
            (to - along * head, along.perp() * width / 2.0, along.perp() * (head * 0.45).max(width / 2.0));
        self.polygon(
            [from + shaft, neck + shaft, neck + barb, to, neck - barb, neck - shaft, from - shaft],
            Ink::fill(color),
        );
    }

    pub fn text(&mut self, text: Text) {
        self.commands.push(Command::Text(Box::new(text)));
    }

    pub fn on_screen(&mut self, on_screen: bool) {
        self.commands.push(Command::OnScreen(on_screen));
    }
}

#[derive(Clone, Debug)]
pub struct Frame {
    /// In scene pixels.
    pub size: DVec2,
    pub background: Color,
    /// From the world to scene pixels.
    pub camera: Projection,
    pub sketch: Sketch,
}

impl Frame {
    /// The memory that this frame holds and `earlier` doesn't.
    pub fn bytes_apart_from(&self, earlier: Option<&Frame>) -> usize {
        let is_land = |command: &&Command| matches!(command, Command::Land { .. });
        let mut earlier_lands = earlier.into_iter().flat_map(|frame| &frame.sketch.commands).filter(is_land);
        let held = self.sketch.commands.iter().map(|command| match command {
            Command::Path(path) => {
                size_of::<Path>() + size_of_val(&*path.points) / Arc::strong_count(&path.points) + 48
            }
            Command::Image(_) => size_of::<Image>() + 16,
            Command::Text(text) => size_of::<Text>() + text.text.len() + 32,
            Command::Land { tiles, .. } => match earlier_lands.next() {
                Some(Command::Land { tiles: old, .. }) if Arc::ptr_eq(old, tiles) => 0,
                Some(Command::Land { tiles: old, .. }) => tiles.bytes_apart_from(Some(old)),
                _ => tiles.bytes_apart_from(None),
            },
            _ => 0,
        });
        size_of::<Self>() + self.sketch.commands.capacity() * size_of::<Command>() + held.sum::<usize>()
    }
}
