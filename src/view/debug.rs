//! The debug view: what physics sees, whatever the script has made it look like.

use super::objects::draw_collider;
use crate::frame::{Ink, Sketch};
use crate::geometry::{Bounds, Pose, unit};
use crate::physics::Shape;
use crate::picture::Color;
use crate::scene::{Field, Kind, Object, Scene, kinds};

pub(super) const AWAKE: Color = Color::rgb(0x5fe3a1);
pub(super) const ASLEEP: Color = Color::rgb(0x8a94a6);
pub(super) const FIXED: Color = Color::rgb(0x62b8ff);
pub(super) const SENSOR: Color = Color::rgb(0xd39bff);
pub(super) const CONTACT: Color = Color::rgb(0xff5d6c);
pub(super) const VELOCITY: Color = Color::rgb(0xffd166);
/// An arrow shows this many ticks of travel.
const ARROW_TICKS: f64 = 6.0;

/// In world coordinates.
pub fn debug_sketch(scene: &Scene) -> Sketch {
    let (mut sketch, thin) = (Sketch::default(), 1.0 / scene.camera().1);
    for object in scene.objects().filter(|object| object.kind.is(kinds::BODIES | kinds::SURFACES | kinds::SIDE)) {
        let body = scene.body(object);
        let color = match () {
            _ if !body.active => continue,
            _ if body.sensor => SENSOR,
            _ if body.fixed => FIXED,
            _ if scene.physics.is_asleep(object.id.slot) => ASLEEP,
            _ => AWAKE,
        };
        draw_outline(scene, object, Ink::stroke(color, thin), &mut sketch);
        if let Shape::Circle(radius) = body.shape {
            sketch.line(body.pos, body.pos + unit(body.angle) * radius, color, thin);
        }
        if body.vel.length() * ARROW_TICKS > 2.0 * thin {
            sketch.arrow(body.pos, body.pos + body.vel * ARROW_TICKS, VELOCITY, thin);
        }
    }
    for (fluid, slot) in scene.objects().filter(|object| object.kind == Kind::Water).filter_map(|it| scene.drops_of(it))
    {
        fluid.motions(slot).for_each(|[pos, _]| sketch.disc(pos, thin, Ink::fill(AWAKE)));
    }
    for (point, normal) in scene.physics.contact_points() {
        sketch.disc(point, 2.0 * thin, Ink::fill(CONTACT));
        sketch.line(point, point + normal * 9.0 * thin, CONTACT, thin);
    }
    sketch
}

/// Of an object's shape as physics has it.
pub(super) fn draw_outline(scene: &Scene, object: &Object, ink: Ink, sketch: &mut Sketch) {
    let (body, color, width) = (scene.body(object), ink.stroke, f64::from(ink.width));
    match &body.shape {
        _ if object.kind.is(kinds::FIELD | kinds::PROBE) => {
            sketch.disc(body.pos, 3.0 * width, ink);
            sketch.disc(body.pos, scene.number(object, Field::Radius), ink);
        }
        _ if object.kind == Kind::Sprite => {
            let half = scene.sprite_size(object) / 2.0;
            sketch.shape(Bounds { min: -half, max: half }.corners().into(), Pose::new(body.pos, body.angle), true, ink)
        }
        _ if object.kind.is(kinds::PARTICLES | kinds::WATER) => sketch.disc(body.pos, 3.0 * width, ink),
        Shape::Circle(radius) => sketch.disc(body.pos, *radius, ink),
        Shape::Polygon(_) => draw_collider(body.placed(), ink, sketch),
        Shape::Wall(contour) => {
            sketch.shape(contour.points.clone(), Pose::new(body.pos, body.angle), contour.closed, ink)
        }
        Shape::Land(land) => {
            let visible = scene.in_view();
            land.visit_edges(&visible.moved(-body.pos), |edge| {
                sketch.line(body.pos + edge.from, body.pos + edge.to(), color, 1.5 * width);
            })
        }
        Shape::Compound(compound) => {
            compound.placed(body.pose()).for_each(|collider| draw_collider(collider, ink, sketch))
        }
        Shape::Side(side) => {
            let along = side.normal().perp() * 1e9;
            sketch.line(body.pos - along, body.pos + along, color, 3.0 * width);
        }
    }
}
