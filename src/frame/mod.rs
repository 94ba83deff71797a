//! A frame: an owned, flat list of things to draw.

pub mod font;
mod memory;
mod particles;
mod projection;

pub use particles::{Particle, Spray};
pub use projection::Projection;

use crate::geometry::{Bounds, Pose};
use crate::picture::{Blend, Color, Picture, Tiles};
use crate::tilemap::Tileset;
use font::Font;
use glam::DVec2;
use std::sync::Arc;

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
    Land(Box<LandLook>),
    Text(Box<Text>),
    Tiles(Box<TileGrid>),
    Mosaic(Box<Mosaic>),
    Particles(Box<Spray>),
    Water(Box<Pool>),
    Group(Box<Group>),
}

impl Command {
    /// All that it draws lies within these. Some commands can't tell cheaply, and give none.
    pub fn bounds(&self) -> Option<Bounds> {
        Some(match self {
            Self::Disc { centre, radius, ink } => Bounds::of_circle(*centre, (radius + ink.width).into()),
            Self::Line { ends, width, .. } => Bounds::around(*ends).grown((*width).into()),
            Self::Path(path) => {
                Bounds::around(path.points.iter().map(|it| path.pose.place(*it))).grown(path.ink.width.into())
            }
            Self::Image(image) => Bounds::around(image.area.corners().map(|corner| image.pose.place(corner))),
            Self::Text(text) => {
                let size = text.font.measure(&text.text) * text.size;
                let area = Bounds { min: DVec2::ZERO, max: size }.moved(DVec2::X * -text.align * size.x);
                Bounds::around(area.corners().map(|it| text.pose.place(it)))
                    .grown(text.size + f64::from(text.ink.width))
            }
            Self::Group(group) => {
                let each: Option<Vec<_>> = group.commands.iter().map(Self::bounds).collect();
                each?.into_iter().reduce(|all, one| all.union(&one))?
            }
            Self::OnScreen(_)
            | Self::Land(_)
            | Self::Tiles(_)
            | Self::Mosaic(_)
            | Self::Particles(_)
            | Self::Water(_) => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct LandLook {
    pub tiles: Arc<Tiles<u32>>,
    pub corner: DVec2,
    /// If it is visible, it replaces the land's colours and keeps its shape.
    pub tint: Color,
    pub is_crisp: bool,
}

/// One layer of a map.
#[derive(Clone, Debug)]
pub struct TileGrid {
    pub cells: Arc<Tiles<u32>>,
    pub tileset: Arc<Tileset>,
    pub corner: DVec2,
    pub cell: DVec2,
    /// For animated tiles, in milliseconds.
    pub time: f64,
    pub is_crisp: bool,
}

/// The drops of one water.
#[derive(Clone, Debug)]
pub struct Pool {
    pub origin: DVec2,
    /// Relative to the origin.
    pub drops: Box<[glam::Vec2]>,
    /// How white each is, out of 255.
    pub foam: Box<[u8]>,
    pub spacing: f64,
    pub color: Color,
}

/// What a canvas holds.
#[derive(Clone, Debug)]
pub struct Mosaic {
    /// Each one's top left corner, and its strength out of 255.
    pub patches: Vec<(DVec2, Arc<Picture>, u32)>,
    pub is_crisp: bool,
}

/// Commands that are multiplied by a colour, its alpha included, and blended as one.
#[derive(Clone, Debug)]
pub struct Group {
    pub commands: Vec<Command>,
    pub tint: Color,
    pub blend: Blend,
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
    /// Whether its pixels are drawn as blocks.
    pub is_crisp: bool,
}

impl Image {
    pub fn new(picture: Arc<Picture>, pose: Pose, area: Bounds) -> Self {
        Self { picture, pose, area, alpha: 1.0, clip: None, is_crisp: false }
    }
}

#[derive(Clone, Debug)]
pub struct Text {
    pub text: String,
    /// At the top of the first line.
    pub pose: Pose,
    pub size: f64,
    /// The share of each line's width that lies left of the pose.
    pub align: f64,
    pub font: Font,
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

    pub fn image(&mut self, image: Image) {
        self.commands.push(Command::Image(Box::new(image)));
    }

    /// Tints and blends all that `draw` adds.
    #[inline]
    pub fn grouped(&mut self, tint: Color, blend: Blend, draw: impl FnOnce(&mut Self)) {
        let start = self.commands.len();
        draw(self);
        match &mut self.commands[start..] {
            _ if tint == Color::WHITE && blend == Blend::Normal => {}
            [Command::Image(image)] if tint.0 & 0xff_ffff == 0xff_ffff && blend == Blend::Normal => {
                image.alpha *= tint.alpha() as f32 / 255.0
            }
            _ => {
                let commands = self.commands.drain(start..).collect();
                self.commands.push(Command::Group(Box::new(Group { commands, tint, blend })));
            }
        }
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
