//! The physics peers, with sleep off, as the scenes have it.

use crate::workload::{Body, Room, Shape, kites};
use crate::{Outcome, Result};
use rapier2d::math::Vector;
use std::time::Instant;

const PIXELS_A_METRE: f32 = 30.0;
/// From pixels a tick to metres a second.
const SPEED: f32 = 60.0 / PIXELS_A_METRE;
/// With their default 4 substeps and 30 Hz contacts both peers crush a deep pile. All else gets the defaults.
const PILE_SUBSTEPS: usize = 8;
const PILE_HERTZ: f32 = 120.0;

fn milliseconds_a_tick(room: &Room, mut step: impl FnMut() -> Result<()>) -> Result<f64> {
    let start = Instant::now();
    (0..room.ticks).try_for_each(|_| step())?;
    Ok(start.elapsed().as_secs_f64() * 1000.0 / f64::from(room.ticks))
}

pub fn rapier(room: &Room, threads: usize) -> Result<Outcome> {
    use rapier2d::prelude::{
        ColliderBuilder, InteractionGroups, PhysicsWorld, Pose, RevoluteJointBuilder, RigidBodyBuilder, SharedShape,
    };
    let mut world = PhysicsWorld::new();
    world.configure_thread_pool(threads)?;
    world.gravity = Vector::Y * room.gravity * SPEED * 60.0;
    if room.is_pile {
        let settings = &mut world.integration_parameters;
        settings.num_solver_iterations = PILE_SUBSTEPS;
        settings.contact_softness.natural_frequency = PILE_HERTZ;
        settings.static_contact_softness.natural_frequency = 2.0 * PILE_HERTZ;
    }
    let groups = if room.do_bodies_collide { InteractionGroups::all() } else { InteractionGroups::none() };
    let collider =
        |shape| ColliderBuilder::new(shape).restitution(room.bounce).friction(room.grip).collision_groups(groups);
    let cuboid = |half: Vector| SharedShape::cuboid(half.x / PIXELS_A_METRE, half.y / PIXELS_A_METRE);
    let walls = world.bodies.insert(match room.wall_spin {
        0.0 => RigidBodyBuilder::fixed(),
        spin => RigidBodyBuilder::kinematic_velocity_based().angvel(spin * 60.0),
    });
    for (centre, half) in &room.walls {
        world.insert_collider(collider(cuboid(*half)).translation(centre / PIXELS_A_METRE), Some(walls));
    }
    let mut handles = Vec::new();
    for body in &room.bodies {
        let shape = match &body.shape {
            Shape::Ball(radius) => SharedShape::ball(radius / PIXELS_A_METRE),
            Shape::Box(half) => cuboid(*half),
            Shape::Star(star) => {
                let part = |kite: &[Vector; 4]| {
                    Some((Pose::IDENTITY, SharedShape::convex_hull(&kite.map(|corner| corner / PIXELS_A_METRE))?))
                };
                SharedShape::compound(kites(star).iter().map(part).collect::<Option<_>>().ok_or("a kite is flat")?)
            }
        };
        let kind = if body.is_fixed { RigidBodyBuilder::fixed() } else { RigidBodyBuilder::dynamic() };
        let placed = kind.translation(body.pos / PIXELS_A_METRE).linvel(body.vel * SPEED);
        handles.push(world.insert(placed.can_sleep(false), collider(shape).density(body.density)).0);
    }
    for pin in &room.pins {
        let anchor = |index: usize| (pin.at - room.bodies[index].pos) / PIXELS_A_METRE;
        let joint = RevoluteJointBuilder::new().local_anchor1(anchor(pin.a)).local_anchor2(anchor(pin.b));
        world.insert_impulse_joint(handles[pin.a], handles[pin.b], joint);
    }
    let milliseconds = milliseconds_a_tick(room, || {
        world.step();
        Ok(())
    })?;
    let last = |(body, handle): (&Body, _)| {
        let now: &rapier2d::prelude::RigidBody = &world.bodies[handle];
        let (pos, vel) = (now.translation() * PIXELS_A_METRE, now.linvel() / SPEED);
        Body { pos, vel, angle: now.rotation().angle(), ..body.clone() }
    };
    let end: Vec<_> = room.bodies.iter().zip(handles).map(last).collect();
    Ok(Outcome { milliseconds, quality: (room.judge)(room, &end) })
}

pub fn box2d(room: &Room, threads: usize) -> Result<Outcome> {
    use boxdd::{
        BodyBuilder, BodyType, Filter, Foundation, Position, ShapeDef, SurfaceMaterial, Transform, Vec2, WorkerCount,
        WorldBuilder, shapes,
    };
    let foundation = Foundation::initialize_default()?;
    let gravity = Vec2::new(0.0, room.gravity * SPEED * 60.0);
    let settings = WorldBuilder::from(foundation.world_def()).gravity(gravity).enable_sleep(false);
    let settings = settings.worker_count(WorkerCount::new(threads as u32)?);
    let (settings, substeps) = match room.is_pile {
        true => (settings.contact_hertz(PILE_HERTZ), PILE_SUBSTEPS as i32),
        // By default nothing slower than a metre a second bounces, which would drain a gas at once.
        false if room.bounce > 0.0 => (settings.restitution_threshold(0.0), 4),
        false => (settings, 4),
    };
    let mut world = foundation.create_world(settings.build()?)?;
    let material = SurfaceMaterial::new().with_friction(room.grip)?.with_restitution(room.bounce)?;
    let filter = Filter { mask_bits: if room.do_bodies_collide { u64::MAX } else { 0 }, ..Filter::default() };
    let stuff = |density| ShapeDef::builder().density(density).material(material).filter(filter).build();
    let position = |pos: Vector| Position::new(pos.x / PIXELS_A_METRE, pos.y / PIXELS_A_METRE);
    let at = |pos: Vector| BodyBuilder::from(foundation.body_def()).position(position(pos));
    let vec2 = |vector: Vector| Vec2::new(vector.x, vector.y);
    let kind = if room.wall_spin == 0.0 { BodyType::Static } else { BodyType::Kinematic };
    let walls = world.create_body(at(Vector::ZERO).body_type(kind).angular_velocity(room.wall_spin * 60.0).build()?)?;
    for (centre, half) in &room.walls {
        let (place, half) = (Transform::from_pos_angle(vec2(centre / PIXELS_A_METRE), 0.0)?, half / PIXELS_A_METRE);
        world.body(walls)?.create_polygon(&stuff(1.0)?, &shapes::offset_box_polygon(half.x, half.y, place)?)?;
    }
    let mut ids = Vec::new();
    for body in &room.bodies {
        let kind = if body.is_fixed { BodyType::Static } else { BodyType::Dynamic };
        let id = world.create_body(at(body.pos).body_type(kind).linear_velocity(vec2(body.vel * SPEED)).build()?)?;
        let stuff = stuff(body.density)?;
        match &body.shape {
            Shape::Ball(radius) => {
                world.body(id)?.create_circle(&stuff, &shapes::circle(vec2(Vector::ZERO), radius / PIXELS_A_METRE)?)?;
            }
            Shape::Box(half) => {
                let half = half / PIXELS_A_METRE;
                world.body(id)?.create_polygon(&stuff, &shapes::box_polygon(half.x, half.y)?)?;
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
    for pin in &room.pins {
        world.create_revolute_joint_world(ids[pin.a], ids[pin.b], position(pin.at))?;
    }
    let milliseconds = milliseconds_a_tick(room, || Ok(world.step(1.0 / 60.0, substeps).map(drop)?))?;
    let mut end = room.bodies.clone();
    for (body, id) in end.iter_mut().zip(ids) {
        let now = world.body(id)?;
        let (pos, vel) = (now.position()?, now.linear_velocity()?);
        (body.pos, body.vel) = (Vector::new(pos.x, pos.y) * PIXELS_A_METRE, Vector::new(vel.x, vel.y) / SPEED);
        body.angle = now.rotation()?.angle();
    }
    Ok(Outcome { milliseconds, quality: (room.judge)(room, &end) })
}
