//! How each kind of object looks.

use super::joints::draw_joint;
use super::pictures::{self, blend_of, flipped, is_crisp};
use crate::frame::{Command, Image, Ink, LandLook, Pool, Sketch};
use crate::geometry::{Pose, unit};
use crate::physics::{Body, Placed, Shape};
use crate::picture::Color;
use crate::scene::{Field, Kind, Object, Scene, Value, kinds};
use glam::DVec2;
use std::f64::consts::TAU;
use std::sync::Arc;

/// A smaller ball has no room for a marking.
const MARKED_RADIUS: f64 = 5.0;
/// How far an endless side is drawn, in pixels.
const SIDE_REACH: f64 = 1e9;
const SIDE_WIDTH: f64 = 2.0;
/// A half circle is drawn in this many pieces.
const CAP_PIECES: u32 = 16;
/// Water is at its whitest at this many pixels a tick.
const FOAMING_SPEED: f64 = 14.0;
/// A trail fades in this many steps.
const TRAIL_SHADES: usize = 8;

#[inline]
pub fn draw_object(scene: &Scene, object: &Object, sketch: &mut Sketch) {
    let look = &object.look;
    draw_with(scene, object, Ink { fill: look.fill, stroke: look.stroke, width: look.stroke_width }, sketch);
}

#[inline]
fn draw_with(scene: &Scene, object: &Object, ink: Ink, sketch: &mut Sketch) {
    if object.look.is_finished {
        draw_finished(scene, object, ink, sketch)
    } else {
        draw_plain(scene, object, ink, sketch)
    }
}

/// With its `tint`, `alpha` and `blend`.
#[inline(never)]
fn draw_finished(scene: &Scene, object: &Object, ink: Ink, sketch: &mut Sketch) {
    let tint =
        scene.given(object, Field::Tint).and_then(Value::color).filter(|it| *it != Color::NONE).unwrap_or(Color::WHITE);
    let (tint, blend) = (tint.faded(scene.number(object, Field::Alpha)), blend_of(scene.given(object, Field::Blend)));
    sketch.grouped(tint, blend, |sketch| draw_plain(scene, object, ink, sketch));
}

#[inline]
fn draw_plain(scene: &Scene, object: &Object, ink: Ink, sketch: &mut Sketch) {
    let (body, look) = (scene.body(object), &object.look);
    match &body.shape {
        _ if look.has_image => draw_pictured(scene, object, ink, sketch),
        _ if object.kind == Kind::Sprite => pictures::draw_sprite(scene, object, sketch),
        _ if object.kind == Kind::Tilemap => pictures::draw_map(scene, object, sketch),
        _ if object.kind == Kind::Particles => pictures::draw_particles(scene, object, sketch),
        _ if object.kind == Kind::Cutout => pictures::draw_cutout(scene, object, ink, sketch),
        _ if object.kind == Kind::Water => draw_water(scene, object, sketch),
        _ if object.kind == Kind::Canvas => pictures::draw_canvas(scene, object, sketch),
        _ if object.kind.is(kinds::TIMED) => {}
        _ if object.kind == Kind::Probe => draw_probe(scene, object, sketch),
        _ if object.kind == Kind::Field => draw_field(scene, object, sketch),
        _ if object.kind.is(kinds::JOINTS) => draw_joint(scene, object, sketch),
        Shape::Circle(radius) => {
            sketch.disc(body.pos, *radius, ink);
            if *radius >= MARKED_RADIUS {
                mark_ball(body, *radius, ink, sketch);
            }
        }
        Shape::Polygon(contour) => sketch.shape(contour.points.clone(), Pose::new(body.pos, body.angle), true, ink),
        Shape::Wall(contour) => {
            let ink = Ink::stroke(look.fill, (2.0 * contour.padding).max(1.0));
            sketch.shape(contour.points.clone(), body.pose(), contour.closed, ink);
        }
        Shape::Land(land) if scene.given(object, Field::Color) != Some(&Value::Bool(false)) => {
            let look =
                LandLook { tiles: land.look().clone(), corner: body.pos, tint: look.fill, is_crisp: land.is_crisp() };
            sketch.commands.push(Command::Land(Box::new(look)));
        }
        Shape::Land(_) => {}
        Shape::Compound(_) if object.kind == Kind::Capsule => {
            sketch.shape(capsule_outline(scene, object), body.pose(), true, ink);
        }
        Shape::Compound(_) => draw_parts(scene, object, ink, sketch),
        Shape::Side(side) => {
            // The line lies in the solid, so a side at the scene's edge doesn't show.
            let (middle, along) = (body.pos - side.normal() * SIDE_WIDTH / 2.0, side.normal().perp() * SIDE_REACH);
            sketch.line(middle - along, middle + along, look.fill, SIDE_WIDTH);
        }
    }
}

/// A part that is given no colour or edge takes the compound's.
fn draw_parts(scene: &Scene, compound: &Object, ink: Ink, sketch: &mut Sketch) {
    for part in scene.parts_of(compound.id.slot).filter(|part| part.look.is_shown) {
        let inherits = |field| scene.given(compound, field).is_some() && scene.given(part, field).is_none();
        let fill = if inherits(Field::Color) && !part.look.has_image { ink.fill } else { part.look.fill };
        let own = Ink { fill, stroke: part.look.stroke, width: part.look.stroke_width };
        draw_with(scene, part, if inherits(Field::Stroke) { Ink { fill, ..ink } } else { own }, sketch);
    }
}

fn capsule_outline(scene: &Scene, capsule: &Object) -> Arc<[DVec2]> {
    let [length, radius] = [Field::Length, Field::Radius].map(|field| scene.number(capsule, field));
    let cap = (0..=CAP_PIECES).map(|piece| unit(TAU * (f64::from(piece) / f64::from(2 * CAP_PIECES) - 0.25)));
    let right: Vec<_> = cap.map(|way| DVec2::X * length / 2.0 + way * radius).collect();
    right.iter().copied().chain(right.iter().map(|point| -point)).collect()
}

fn draw_water(scene: &Scene, water: &Object, sketch: &mut Sketch) {
    let Some((fluid, slot)) = scene.drops_of(water) else { return };
    let Some([origin, _]) = fluid.motions(slot).next() else { return };
    let foam = |vel: DVec2| ((vel.length_squared() / (FOAMING_SPEED * FOAMING_SPEED)).min(1.0) * 150.0) as u8;
    let (drops, foam): (Vec<_>, Vec<_>) =
        fluid.motions(slot).map(|[pos, vel]| ((pos - origin).as_vec2(), foam(vel))).unzip();
    let pool = Pool { origin, drops: drops.into(), foam: foam.into(), spacing: fluid.spacing, color: water.look.fill };
    sketch.commands.push(Command::Water(Box::new(pool)));
}

fn draw_field(scene: &Scene, field: &Object, sketch: &mut Sketch) {
    let (centre, color) = (scene.body(field).pos, field.look.fill);
    let Some(radius) = field.props.number(Field::Radius) else { return };
    sketch.disc(centre, radius, Ink { fill: color.faded(0.06), stroke: color.faded(0.35), width: 1.0 });
    if let Some(way) = field.props.get(Field::Direction).and_then(Value::vector) {
        let half = way.normalize() * (radius / 3.0).min(40.0) * scene.number(field, Field::Strength).signum();
        sketch.arrow(centre - half, centre + half, color.faded(0.35), 3.0);
    }
}

/// Only its edge.
pub(super) fn draw_collider(Placed { shape, pose }: Placed, ink: Ink, sketch: &mut Sketch) {
    if let Shape::Polygon(contour) = shape {
        let rings = contour.outline.rings().map(|ring| ring.iter().map(|edge| edge.from).collect());
        rings.for_each(|ring| sketch.shape(ring, pose, true, ink));
    } else {
        sketch.disc(pose.pos, shape.bounding_radius(), ink);
    }
}

fn mark_ball(body: &Body, radius: f64, ink: Ink, sketch: &mut Sketch) {
    let color = match ink.fill {
        fill if !fill.is_visible() => ink.stroke,
        fill if fill.is_light() => Color::BLACK.faded(0.28 * f64::from(fill.alpha()) / 255.0),
        fill => Color::WHITE.faded(0.6 * f64::from(fill.alpha()) / 255.0),
    };
    sketch.disc(body.pos + unit(body.angle - 0.8) * radius * 0.58, radius * 0.2, Ink::fill(color));
}

/// The fill goes under the picture, and the edge over it.
fn draw_pictured(scene: &Scene, object: &Object, ink: Ink, sketch: &mut Sketch) {
    let (body, picture) = (scene.body(object), scene.picture_of(object));
    let (Some(picture), Some(area)) = (picture, scene.image_area(object)) else { return };
    let pose = Pose::new(body.pos, body.angle);
    let capsule = (object.kind == Kind::Capsule).then(|| capsule_outline(scene, object));
    let outline = if let Shape::Polygon(contour) = &body.shape { Some(&contour.points) } else { capsule.as_ref() };
    let trace = |ink: Ink, sketch: &mut Sketch| match outline {
        _ if (!ink.fill.is_visible() && !ink.has_stroke()) || object.kind == Kind::Compound => {}
        Some(points) => sketch.shape(points.clone(), pose, true, ink),
        None => sketch.disc(body.pos, body.shape.bounding_radius(), ink),
    };
    trace(Ink::fill(ink.fill), sketch);
    let clip = outline.filter(|_| object.kind != Kind::Box).cloned();
    let area = flipped(area, scene.given(object, Field::Flip));
    sketch.image(Image { clip, is_crisp: is_crisp(scene, object), ..Image::new(picture, pose, area) });
    trace(Ink { fill: Color::NONE, ..ink }, sketch);
}

fn draw_probe(scene: &Scene, probe: &Object, sketch: &mut Sketch) {
    let (centre, radius) = (scene.body(probe).pos, scene.number(probe, Field::Radius));
    let (color, width) = (probe.look.fill, f64::from(probe.look.stroke_width));
    sketch.disc(centre, radius, Ink::stroke(color, width));
    // The rim's points show while they are far enough apart to be told from the ring.
    let segments = scene.number(probe, Field::Segments);
    if segments <= 256.0 && TAU * radius / segments > 3.5 * width {
        for index in 0..segments as u32 {
            let point = centre - unit(TAU * f64::from(index) / segments).perp() * radius;
            sketch.disc(point, 1.4 * width, Ink::fill(color));
        }
    }
    if let Some(sample) = scene.sample(probe, None) {
        sketch.disc(sample.point, 2.0 * width, Ink::fill(color));
        sketch.arrow(sample.point, sample.point + sample.normal * (2.0 * radius + 10.0), color, 1.5 * width);
    }
}

pub(super) fn draw_trails(scene: &Scene, sketch: &mut Sketch) {
    for (slot, trail) in scene.trails.iter().filter(|(_, trail)| trail.len() > 1) {
        let object = scene.in_slot(*slot);
        if !object.look.is_shown {
            continue;
        }
        let color = [object.look.fill, object.look.stroke].into_iter().find(|color| color.is_visible());
        let width = (0.5 * scene.body(object).shape.bounding_radius()).clamp(1.5, 4.0);
        let stride = (trail.len() - 1).div_ceil(TRAIL_SHADES);
        for start in (0..trail.len() - 1).step_by(stride) {
            let end = (start + stride + 1).min(trail.len());
            let share = end as f64 / trail.len() as f64;
            let points: Vec<_> = trail.range(start..end).copied().collect();
            sketch.path(points, color.unwrap_or(Color::WHITE).faded(0.6 * share), width * (0.4 + 0.6 * share));
        }
    }
}
