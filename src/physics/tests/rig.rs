//! Builds worlds in a few lines.

use crate::geometry::{Bounds, Pose, asteroid};
use crate::land::{Brush, Change, Land, Recipe, Stroke};
use crate::physics::shape::OwnSurface;
use crate::physics::{
    Body, Compound, Contour, Freedom, Hit, Hold, Joint, Material, Part, Placed, Preset, Shape, Side, World,
};
use crate::picture::{Color, Picture};
use glam::DVec2;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

pub fn v(x: impl Into<f64>, y: impl Into<f64>) -> DVec2 {
    DVec2::new(x.into(), y.into())
}

pub const HINGE: Preset = Preset::Pin { turn: Freedom::FREE };

pub fn pin(motor: Option<f64>, torque: f64, limits: Option<[f64; 2]>) -> Preset {
    Preset::Pin { turn: Freedom { limits, spring: None, motor: motor.map(|speed| [speed, torque]) } }
}

#[derive(Clone)]
pub struct Rig {
    pub world: World,
    /// What new bodies start as.
    pub like: Body,
    pub hits: Vec<Hit>,
    slots: u32,
    has_run: bool,
}

impl Rig {
    /// With no air friction, and with sleep.
    pub fn new(gravity: f64, bounce: f64, grip: f64) -> Self {
        let material = Arc::new(Material { gravity: v(0, gravity), bounce, grip, active: true, ..Material::default() });
        let like = Body { material, ..Body::default() };
        let mut world = World::default();
        world.allow_sleep(true);
        Self { world, like, hits: Vec::new(), slots: 0, has_run: false }
    }

    /// The constants of a scene that sets none, in a room of 800 by 600 with no ceiling.
    pub fn usual() -> Self {
        let mut rig = Self::new(0.4, 0.9, 0.0);
        rig.like.air_friction = 0.999;
        rig.sides(800.0, 600.0);
        rig
    }

    pub fn add(&mut self, pos: DVec2, shape: Shape) -> u32 {
        let (slot, mass) = (self.slots, shape.area());
        self.slots += 1;
        let mut body = Body { pos, shape, mass, serial: slot.into(), ..self.like.clone() };
        body.fixed = mass == 0.0;
        self.world.insert(slot, body);
        slot
    }

    pub fn ball(&mut self, pos: DVec2, radius: f64) -> u32 {
        self.add(pos, Shape::Circle(radius))
    }

    pub fn polygon(&mut self, pos: DVec2, corners: &[DVec2]) -> u32 {
        self.add(pos, Shape::Polygon(Arc::new(Contour::polygon(corners.into(), false))))
    }

    pub fn block(&mut self, pos: DVec2, size: DVec2) -> u32 {
        self.polygon(pos, &Bounds { min: -size / 2.0, max: size / 2.0 }.corners())
    }

    pub fn rock(&mut self, pos: DVec2, size: f64, seed: u64) -> u32 {
        self.polygon(pos, &asteroid::build(size, 2, 0.2, seed))
    }

    pub fn capsule(&mut self, pos: DVec2, length: f64, radius: f64) -> u32 {
        self.add(pos, Shape::Compound(Arc::new(Compound::capsule(length, radius))))
    }

    /// The parts are placed in the world.
    pub fn compound(&mut self, parts: &[(Shape, Pose, OwnSurface)]) -> u32 {
        let parts = parts.iter().map(|(shape, pose, surface)| Part {
            placed: Placed { shape, pose: *pose },
            mass: shape.area(),
            moment: shape.area() * shape.inertia(),
            is_solid: true,
            surface: *surface,
        });
        let (compound, centre) = Compound::of_parts(&parts.collect::<Vec<_>>());
        self.add(centre, Shape::Compound(Arc::new(compound)))
    }

    /// A ball, a box or a rock by turns, reaching about `size` from its centre.
    pub fn any(&mut self, pos: DVec2, size: f64, number: u64) -> u32 {
        match number % 3 {
            0 => self.ball(pos, size),
            1 => self.block(pos, v(1.6, 1.2) * size),
            _ => self.rock(pos, size, number),
        }
    }

    /// `points` are relative to the pivot.
    pub fn wall(&mut self, pivot: DVec2, points: &[DVec2], closed: bool, thickness: f64) -> u32 {
        self.add(pivot, Shape::Wall(Arc::new(Contour::wall(points.into(), closed, thickness))))
    }

    pub fn walled_room(&mut self, size: DVec2, thickness: f64) -> u32 {
        self.wall(DVec2::ZERO, &Bounds { min: DVec2::ZERO, max: size }.corners(), true, thickness)
    }

    pub fn side(&mut self, side: Side, at: f64) -> u32 {
        let slot = self.add(DVec2::ZERO, Shape::Side(side));
        self.world.put_side(slot, side, DVec2::AXES[side.axis()] * at);
        slot
    }

    pub fn sides(&mut self, right: f64, bottom: f64) {
        for (side, at) in [(Side::Left, 0.0), (Side::Right, right), (Side::Bottom, bottom)] {
            self.side(side, at);
        }
    }

    pub fn land_of(&mut self, picture: &Picture) -> u32 {
        let size = v(picture.width as f64, picture.height as f64);
        let land =
            Land::new(&Recipe { is_crisp: false, picture: Some(picture), mask: None, sky: None, threshold: 0.5, size })
                .unwrap();
        self.add(DVec2::ZERO, Shape::Land(Arc::new(land)))
    }

    /// With hard edges: a pixel is solid if its centre is.
    pub fn land(&mut self, width: usize, height: usize, is_solid: impl Fn(DVec2) -> bool) -> u32 {
        let centre = |i: usize| v((i % width) as f64, (i / width) as f64) + 0.5;
        let pixels = (0..width * height).map(|i| if is_solid(centre(i)) { u32::MAX } else { 0 });
        self.land_of(&Picture::new(width, height, pixels.collect()))
    }

    pub fn carve(&mut self, land: u32, centre: DVec2, radius: f64) {
        self.world
            .paint(
                land,
                &Change::Stroke(Stroke { brush: Brush::Circle { centre, radius }, paint: None }),
                crate::land::Room::ENDLESS,
            )
            .unwrap();
    }

    pub fn fill(&mut self, land: u32, min: DVec2, max: DVec2) {
        let brush = Brush::Polygon(Bounds { min, max }.corners().into());
        self.world
            .paint(land, &Change::Stroke(Stroke { brush, paint: Some(Color::rgb(0)) }), crate::land::Room::ENDLESS)
            .unwrap();
    }

    /// Joins two bodies, or a body and the world, at points given in the world. The bodies must not be turned.
    pub fn join(&mut self, a: u32, b: Option<u32>, ends: [DVec2; 2], preset: Preset) -> u32 {
        let anchors = [ends[0] - self[a].pos, ends[1] - b.map_or(DVec2::ZERO, |b| self[b].pos)];
        self.world.set_joint(self.slots, Some(Joint::new(a, b, anchors, preset)));
        self.world.insert(self.slots, Body::default());
        self.slots += 1;
        self.slots - 1
    }

    pub fn hold(&mut self, slot: u32, target: DVec2) {
        self.world.hold = Some(Hold { slot, target, throw_speed: 0.9 });
    }

    pub fn run(&mut self, ticks: usize) {
        for _ in 0..ticks {
            self.has_run = true;
            self.hits.extend(self.world.step().unwrap());
            assert_eq!(self.world.dropped, 0, "the step made a result that is not finite");
        }
    }

    pub fn free(&self) -> impl Iterator<Item = u32> {
        (0..self.slots).filter(|slot| self[*slot].active && !self[*slot].fixed)
    }

    pub fn top_speed(&self) -> f64 {
        self.free().map(|slot| self[slot].vel.length()).fold(0.0, f64::max)
    }

    pub fn all_sleep(&self) -> bool {
        self.free().all(|slot| self.world.is_asleep(slot))
    }

    /// Kinetic and potential, with heights from `floor`. A falling body's velocity is that of the middle of the tick.
    pub fn energy(&self, floor: f64) -> f64 {
        let of = |slot: u32| {
            let (body, gain) = (&self[slot], self.world.sims[slot as usize].gain_at(1.0));
            let gain = if self.has_run { gain } else { body.gravity / 2.0 } * f64::from(u8::from(!body.exact));
            let motion = (body.vel + gain).length_squared() + body.moment() / body.mass * body.spin.powi(2);
            body.mass * (motion / 2.0 + body.gravity.y * (floor - body.pose().pos.y))
        };
        self.free().map(of).sum()
    }

    /// How far the body reaches into the other, judged by a ball's centre or by a polygon's corners.
    pub fn depth(&self, slot: u32, other: u32) -> f64 {
        let depth =
            |point, radius: f64| self[other].placed().nearest(point, radius).map_or(0.0, |at| radius - at.distance);
        let (body, pose) = (&self[slot], self[slot].pose());
        match &body.shape {
            Shape::Polygon(contour) => {
                contour.outline.edges().iter().map(|edge| depth(pose.place(edge.from), 0.0)).fold(0.0, f64::max)
            }
            shape => depth(body.pos, shape.bounding_radius()),
        }
    }

    pub fn deepest_overlap(&self) -> f64 {
        let pairs = self.free().flat_map(|a| self.free().filter(move |b| a != *b).map(move |b| (a, b)));
        pairs.map(|(a, b)| self.depth(a, b)).fold(0.0, f64::max)
    }
}

impl Index<u32> for Rig {
    type Output = Body;

    fn index(&self, slot: u32) -> &Body {
        self.world.body(slot)
    }
}

impl IndexMut<u32> for Rig {
    fn index_mut(&mut self, slot: u32) -> &mut Body {
        self.world.edit(slot)
    }
}
