//! How the objects that are pictures look: sprites, cutouts, maps, particles and canvases.

use crate::frame::{Command, Image, Ink, Mosaic, Sketch, Spray, TileGrid};
use crate::geometry::{Bounds, Pose};
use crate::picture::{Blend, Color};
use crate::scene::{Field, Object, Scene, TICKS_A_SECOND, Value, is_listed};
use crate::tilemap::{LayerStyle, Tileset, flips};
use glam::DVec2;
use std::sync::Arc;

/// A picture that repeats is drawn no more often than this each way.
const MOST_REPEATS: i64 = 64;

/// The area, mirrored about its middle as a `flip` says.
pub fn flipped(area: Bounds, flip: Option<&Value>) -> Bounds {
    let has = |axis: u8| flip.and_then(Value::as_text).is_some_and(|axes| axes.contains(&axis));
    mirrored(area, [has(b'x') || flip.is_some_and(Value::is_true), has(b'y')])
}

fn mirrored(Bounds { min, max }: Bounds, axes: [bool; 2]) -> Bounds {
    Bounds { min: DVec2::select(axes.into(), max, min), max: DVec2::select(axes.into(), min, max) }
}

pub fn blend_of(name: Option<&Value>) -> Blend {
    match name.and_then(Value::as_text).map(|name| &**name) {
        Some(b"add") => Blend::Add,
        Some(b"multiply") => Blend::Multiply,
        _ => Blend::Normal,
    }
}

pub(super) fn is_crisp(scene: &Scene, object: &Object) -> bool {
    scene.is_pixelated(scene.given(object, Field::Pixelated))
}

pub(super) fn draw_sprite(scene: &Scene, sprite: &Object, sketch: &mut Sketch) {
    let (Some(picture), body, half) = (scene.picture_of(sprite), scene.body(sprite), scene.sprite_size(sprite) / 2.0)
    else {
        return;
    };
    let area = flipped(Bounds { min: -half, max: half }, scene.given(sprite, Field::Flip));
    sketch.image(Image {
        is_crisp: is_crisp(scene, sprite),
        ..Image::new(picture, Pose::new(body.pos, body.angle), area)
    });
}

pub(super) fn draw_cutout(scene: &Scene, cutout: &Object, ink: Ink, sketch: &mut Sketch) {
    let (Some(cut), body) = (scene.cut_of(cutout), scene.body(cutout)) else { return };
    let (pose, piece) = (Pose::new(body.pos, body.angle), &cut.piece);
    match (scene.given(cutout, Field::Color), body.shape.contour()) {
        (Some(_), Some(contour)) => sketch.shape(contour.points.clone(), pose, true, Ink::fill(ink.fill)),
        _ => sketch.image(Image { is_crisp: piece.is_crisp, ..Image::new(piece.look.clone(), pose, piece.bounds()) }),
    }
    if ink.has_stroke() {
        super::objects::draw_collider(body.placed(), Ink { fill: Color::NONE, ..ink }, sketch);
    }
}

pub(super) fn draw_map(scene: &Scene, object: &Object, sketch: &mut Sketch) {
    let Some(map) = scene.map_of(object) else { return };
    let (pos, is_crisp, time) =
        (scene.body(object).pos, is_crisp(scene, object), scene.age() as f64 * 1000.0 / TICKS_A_SECOND);
    let is_hidden = |layer| object.props.get(Field::Hidden).is_some_and(|list| is_listed(list, layer));
    for layer in map.layers.iter().filter(|layer| layer.style.is_visible && !is_hidden(layer)) {
        let drift = (scene.camera().0 - pos - map.plan.parallax_origin) * (1.0 - layer.style.parallax);
        let (origin, tileset) = (pos + layer.style.offset + drift, &map.plan.tileset);
        sketch.grouped(layer.style.tint, Blend::Normal, |sketch| match layer.cells.clone() {
            Some(cells) => {
                let (corner, cell, tileset) = (origin + map.bounds().min, map.plan.cell, tileset.clone());
                sketch.commands.push(Command::Tiles(Box::new(TileGrid {
                    cells,
                    tileset,
                    corner,
                    cell,
                    time,
                    is_crisp,
                })));
            }
            None => stamps(&layer.style, tileset, origin, scene.in_view(), time)
                .for_each(|it| sketch.image(Image { is_crisp, ..it })),
        });
    }
}

/// Those of a layer that are in view.
fn stamps(
    style: &LayerStyle,
    tileset: &Tileset,
    origin: DVec2,
    view: Bounds,
    time: f64,
) -> impl Iterator<Item = Image> {
    style
        .stamps
        .iter()
        .filter_map(move |stamp| Some((stamp, tileset.shown(stamp.tile, time)?.picture.clone()?)))
        .flat_map(move |(stamp, picture)| {
            let (pose, size, [across, down, diagonal]) =
                (Pose::new(origin + stamp.origin, stamp.angle), stamp.area.size(), flips(stamp.tile));
            // A mirror about the diagonal is a quarter turn and a mirror.
            let (half, turn, mirrors) = if diagonal {
                (DVec2::new(size.y, size.x) / 2.0, DVec2::Y, [down, !across])
            } else {
                (size / 2.0, DVec2::X, [across, down])
            };
            let (centre, area) = (pose.place(stamp.area.centre()), mirrored(Bounds { min: -half, max: half }, mirrors));
            let [columns, rows] = [0, 1].map(|axis| {
                let step = |edge: f64| ((edge - centre[axis]) / size[axis]).round() as i64;
                let first = step(view.min[axis]);
                if style.repeats[axis] {
                    first..=step(view.max[axis]).min(first.saturating_add(MOST_REPEATS))
                } else {
                    0..=0
                }
            });
            let places =
                rows.flat_map(move |y| columns.clone().map(move |x| centre + DVec2::new(x as f64, y as f64) * size));
            let places = places.filter(move |place| view.overlaps(&Bounds::of_circle(*place, half.length())));
            places.map(move |pos| Image::new(picture.clone(), Pose { pos, rot: pose.rot.rotate(turn) }, area))
        })
}

pub(super) fn draw_particles(scene: &Scene, emitter: &Object, sketch: &mut Sketch) {
    let (value, number) = (|field| scene.resolve(emitter, field), |field| scene.number(emitter, field));
    let ends = |field| {
        let value = value(field);
        [value.items().first(), value.items().last()].map(|end| end.cloned().unwrap_or_default())
    };
    let [speed, size, alpha] =
        [Field::Speed, Field::Size, Field::Alpha].map(|it| ends(it).map(|end| end.number().unwrap_or_default()));
    let colors = ends(Field::Color).map(|end| end.color().unwrap_or(Color::WHITE));
    let spray = Spray {
        batches: Arc::from(scene.batches(emitter)),
        now: scene.age(),
        lifetime: number(Field::Lifetime),
        speed,
        size,
        color: [0, 1].map(|end| colors[end].faded(alpha[end])),
        spread: number(Field::Spread),
        variation: number(Field::Variation),
        gravity: crate::scene::downward(&value(Field::Gravity)),
        area: DVec2::new(number(Field::Width), number(Field::Height)),
        picture: scene.picture_of(emitter),
        blend: blend_of(emitter.props.get(Field::Blend)),
        is_crisp: is_crisp(scene, emitter),
    };
    sketch.commands.extend((!spray.batches.is_empty()).then(|| Command::Particles(Box::new(spray))));
}

pub(super) fn draw_canvas(scene: &Scene, canvas: &Object, sketch: &mut Sketch) {
    let pos = scene.body(canvas).pos;
    let patches = scene
        .patches(canvas)
        .map(|(corner, picture, share)| (pos + corner, picture.clone(), (share * 255.0).round() as u32));
    sketch
        .commands
        .push(Command::Mosaic(Box::new(Mosaic { patches: patches.collect(), is_crisp: is_crisp(scene, canvas) })));
}
