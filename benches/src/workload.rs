//! The work of the scenes in `benches/scenes`, number for number, in pixels and ticks.

use rapier2d::math::Vector;
use std::f32::consts::{PI, TAU};

pub const WIDTH: f32 = 1280.0;
pub const HEIGHT: f32 = 720.0;
pub const TICKS: u32 = 600;

/// The generator of `workload.lua`.
struct Stream(u64);

impl Stream {
    fn fraction(&mut self) -> f64 {
        self.0 = self.0 * 16807 % 2_147_483_647;
        self.0 as f64 / 2_147_483_647.0
    }

    fn uniform(&mut self) -> f32 {
        self.fraction() as f32
    }

    fn velocity(&mut self) -> Vector {
        Vector::new(self.uniform(), self.uniform()) * 2.0 - 1.0
    }
}

#[derive(Clone)]
pub enum Shape {
    Ball(f32),
    /// Half its size.
    Box(Vector),
    /// Tips and dents by turns, from a tip.
    Star([Vector; 12]),
}

#[derive(Clone)]
pub struct Body {
    pub pos: Vector,
    pub vel: Vector,
    pub angle: f32,
    pub shape: Shape,
    pub density: f32,
    pub is_fixed: bool,
}

impl Body {
    pub fn new(pos: Vector, vel: Vector, shape: Shape) -> Self {
        Self { pos, vel, angle: 0.0, shape, density: 1.0, is_fixed: false }
    }
}

/// A hinge between the bodies with these indices.
pub struct Pin {
    pub a: usize,
    pub b: usize,
    pub at: Vector,
}

pub struct Room {
    pub gravity: f32,
    pub bounce: f32,
    pub grip: f32,
    pub bodies: Vec<Body>,
    pub do_bodies_collide: bool,
    pub pins: Vec<Pin>,
    /// The centre and half the size of each slab. They turn together about the origin.
    pub walls: Vec<(Vector, Vector)>,
    pub wall_spin: f32,
    /// Whether the peers need stiffer contacts than their defaults.
    pub is_pile: bool,
    pub ticks: u32,
    /// Gives a line like the one that the scene prints: "ok" or "short", and the figures.
    pub judge: fn(&Room, &[Body]) -> String,
}

impl Room {
    /// With no weight, bounce, grip or walls.
    pub fn new(bodies: Vec<Body>, judge: fn(&Room, &[Body]) -> String) -> Self {
        Self {
            gravity: 0.0,
            bounce: 0.0,
            grip: 0.0,
            bodies,
            do_bodies_collide: true,
            pins: Vec::new(),
            walls: Vec::new(),
            wall_spin: 0.0,
            is_pile: false,
            ticks: TICKS,
            judge,
        }
    }
}

/// Bodies in a closed box of the stage's size.
fn boxed(bodies: Vec<Body>) -> Room {
    Room { walls: slabs().into(), ..Room::new(bodies, crate::quality::judge) }
}

fn ball_grid(radius: f32, speed: f32) -> Vec<Body> {
    let mut stream = Stream(1);
    let ball = |i: u32| {
        let pos = Vector::new((20 + 10 * (i % 125)) as f32, (44 + 8 * (i / 125)) as f32);
        Body::new(pos, stream.velocity() * speed, Shape::Ball(radius))
    };
    (0..10_000).map(ball).collect()
}

pub fn gas() -> Room {
    Room { bounce: 1.0, ..boxed(ball_grid(2.0, 2.12)) }
}

pub fn pile(bounce: f32) -> Room {
    Room { gravity: 0.4, bounce, grip: 0.3, is_pile: true, ..boxed(ball_grid(3.0, 1.0)) }
}

pub fn rocks() -> Room {
    let mut stream = Stream(1);
    let rock = |i: u32| {
        let (pos, vel) = (Vector::new((40 + 50 * (i % 25)) as f32, (40 + 32 * (i / 25)) as f32), stream.velocity());
        Body::new(pos, vel, Shape::Star(star(|k| [13.0, 8.0][k % 2] * (0.85 + 0.3 * stream.uniform()))))
    };
    Room { gravity: 0.4, bounce: 0.2, grip: 0.3, is_pile: true, ..boxed((0..500).map(rock).collect()) }
}

pub fn star(mut radius: impl FnMut(usize) -> f32) -> [Vector; 12] {
    std::array::from_fn(|k| Vector::from_angle(k as f32 * PI / 6.0) * radius(k))
}

/// The peers collide convex shapes only, so for them a star is six kites, one for each tip.
pub fn kites(star: &[Vector; 12]) -> [[Vector; 4]; 6] {
    std::array::from_fn(|tip| [Vector::ZERO, star[(2 * tip + 11) % 12], star[2 * tip], star[2 * tip + 1]])
}

/// The centre and half the size of four slabs whose inner faces are the stage's edges.
fn slabs() -> [(Vector, Vector); 4] {
    const HALF: f32 = 50.0;
    let (level, upright) = (Vector::new(WIDTH, HALF), Vector::new(HALF, HEIGHT));
    [
        (Vector::new(WIDTH / 2.0, -HALF), level),
        (Vector::new(WIDTH / 2.0, HEIGHT + HALF), level),
        (Vector::new(-HALF, HEIGHT / 2.0), upright),
        (Vector::new(WIDTH + HALF, HEIGHT / 2.0), upright),
    ]
}

#[derive(Clone, Copy, PartialEq)]
pub enum Drawing {
    Discs,
    Stars,
    Sprites,
}

/// One thing to draw.
#[derive(Clone, Copy)]
pub struct Mark {
    pub x: f32,
    pub y: f32,
    pub angle: f32,
    pub rgb: [u8; 3],
}

impl Drawing {
    pub const BACKGROUND: [u8; 3] = [0x10, 0x20, 0x30];
    pub const DISC_RADIUS: f32 = 3.0;
    pub const STROKE_WIDTH: f32 = 1.5;
    pub const SPRITE: &[u8] = include_bytes!("../scenes/assets/sprite.png");

    pub fn outline() -> [Vector; 12] {
        star(|k| [12.0, 6.0][k % 2])
    }

    pub fn frame(self, tick: u32) -> Vec<Mark> {
        let (count, drift, spin) = match self {
            Self::Discs => (10_000, 0.03, 0.0),
            Self::Stars => (500, 0.0, 0.01),
            Self::Sprites => (2000, 0.0, 0.01),
        };
        let mut stream = Stream(1);
        let mark = |_| {
            let (x, y, angle) = (stream.uniform() * WIDTH, stream.uniform() * HEIGHT, stream.uniform() * TAU);
            let [_, rgb @ ..] = ((stream.fraction() * f64::from(0xff_ffff)) as u32 | 0x40_4040).to_be_bytes();
            Mark { x: x + drift * tick as f32, y, angle: angle + spin * tick as f32, rgb }
        };
        (0..count).map(mark).collect()
    }
}
