//! The physics peers, on one thread and with sleep off, as the scenes have it.

use crate::workload::{Body, Room, Shape, TICKS, kites, slabs};
use crate::{Outcome, Result, quality};
use rapier2d::math::Vector;
use std::time::Instant;

const PIXELS_A_METRE: f32 = 30.0;
/// From pixels a tick to metres a second.
const SPEED: f32 = 60.0 / PIXELS_A_METRE;
/// With their default 4 substeps and 30 Hz contacts both peers crush a deep pile. A gas gets the defaults.
const PILE_SUBSTEPS: usize = 8;
const PILE_HERTZ: f32 = 120.0;

fn milliseconds_a_tick(mut step: impl FnMut() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    (0..TICKS).try_for_each(|_| step())?;
    Ok(start.elapsed().as_secs_f64() * 1000.0 / f64::from(TICKS))
}

pub fn rapier(room: &Room) -> Result<Outcome> {
    use rapier2d::prelude::{ColliderBuilder, PhysicsWorld, Pose, RigidBodyBuilder, SharedShape};
    let mut world = PhysicsWorld::new();
    world.gravity = Vector::Y * room.gravity * SPEED * 60.0;
    if room.gravity > 0.0 {
        let settings = &mut world.integration_parameters;
        settings.num_solver_iterations = PILE_SUBSTEPS;
        settings.contact_softness.natural_frequency = PILE_HERTZ;
        settings.static_contact_softness.natural_frequency = 2.0 * PILE_HERTZ;
    }
    let collider = |shape| ColliderBuilder::new(shape).restitution(room.bounce).friction(room.grip);
    for (centre, half) in slabs() {
        let slab = SharedShape::cuboid(half.x / PIXELS_A_METRE, half.y / PIXELS_A_METRE);
        world.insert(RigidBodyBuilder::fixed().translation(centre / PIXELS_A_METRE), collider(slab));
    }
    let mut handles = Vec::new();
    for body in &room.bodies {
        let shape = match &body.shape {
            Shape::Ball(radius) => SharedShape::ball(radius / PIXELS_A_METRE),
            Shape::Star(star) => {
                let part = |kite: &[Vector; 4]| {
                    Some((Pose::IDENTITY, SharedShape::convex_hull(&kite.map(|corner| corner / PIXELS_A_METRE))?))
                };
                SharedShape::compound(kites(star).iter().map(part).collect::<Option<_>>().ok_or("a kite is flat")?)
            }
        };
        let moving = RigidBodyBuilder::dynamic().translation(body.pos / PIXELS_A_METRE).linvel(body.vel * SPEED);
        handles.push(world.insert(moving.can_sleep(false), collider(shape)).0);
    }
    let milliseconds = milliseconds_a_tick(|| {
        world.step();
        Ok(())
    })?;
    let last = |(body, handle): (&Body, _)| {
        let now: &rapier2d::prelude::RigidBody = &world.bodies[handle];
        let (pos, vel) = (now.translation() * PIXELS_A_METRE, now.linvel() / SPEED);
        Body { pos, vel, angle: now.rotation().angle(), shape: body.shape.clone() }
    };
    let end: Vec<_> = room.bodies.iter().zip(handles).map(last).collect();
    Ok(Outcome { milliseconds, quality: quality::judge(room, &end) })
}

pub fn box2d(room: &Room) -> Result<Outcome> {
    use boxdd::{BodyBuilder, BodyType, Foundation, Position, ShapeDef, SurfaceMaterial, Vec2, WorldBuilder, shapes};
    let foundation = Foundation::initialize_default()?;
    let gravity = Vec2::new(0.0, room.gravity * SPEED * 60.0);
    let settings = WorldBuilder::from(foundation.world_def()).gravity(gravity).enable_sleep(false);
    let (settings, substeps) = match room.gravity > 0.0 {
        true => (settings.contact_hertz(PILE_HERTZ), PILE_SUBSTEPS as i32),
        // By default nothing slower than a metre a second bounces, which would drain a gas at once.
        false => (settings.restitution_threshold(0.0), 4),
    };
    let mut world = foundation.create_world(settings.build()?)?;
    let material = SurfaceMaterial::new().with_friction(room.grip)?.with_restitution(room.bounce)?;
    let stuff = ShapeDef::builder().density(1.0).material(material).build()?;
    let at = |pos: Vector| {
        BodyBuilder::from(foundation.body_def()).position(Position::new(pos.x / PIXELS_A_METRE, pos.y / PIXELS_A_METRE))
    };
    let vec2 = |vector: Vector| Vec2::new(vector.x, vector.y);
    for (centre, half) in slabs() {
        let slab = shapes::box_polygon(half.x / PIXELS_A_METRE, half.y / PIXELS_A_METRE)?;
        let id = world.create_body(at(centre).build()?)?;
        world.body(id)?.create_polygon(&stuff, &slab)?;
    }
    let mut ids = Vec::new();
    for body in &room.bodies {
        let moving = at(body.pos).body_type(BodyType::Dynamic).linear_velocity(vec2(body.vel * SPEED));
        let id = world.create_body(moving.build()?)?;
        match &body.shape {
            Shape::Ball(radius) => {
                world.body(id)?.create_circle(&stuff, &shapes::circle(vec2(Vector::ZERO), radius / PIXELS_A_METRE)?)?;
            }
            Shape::Star(star) => {
                for kite in kites(star) {
                    let kite = shapes::polygon_from_points(kite.map(|corner| vec2(corner / PIXELS_A_METRE)), 0.0)?;
                    world.body(id)?.create_polygon(&stuff, &kite)?;
                }
            }
        }
        ids.push(id);
    }
    let milliseconds = milliseconds_a_tick(|| Ok(world.step(1.0 / 60.0, substeps).map(drop)?))?;
    let mut end = room.bodies.clone();
    for (body, id) in end.iter_mut().zip(ids) {
        let now = world.body(id)?;
        let (pos, vel) = (now.position()?, now.linear_velocity()?);
        (body.pos, body.vel) = (Vector::new(pos.x, pos.y) * PIXELS_A_METRE, Vector::new(vel.x, vel.y) / SPEED);
        body.angle = now.rotation()?.angle();
    }
    Ok(Outcome { milliseconds, quality: quality::judge(room, &end) })
}
