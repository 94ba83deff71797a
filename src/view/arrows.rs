//! The labelled arrows that a body's `show` asks for.

use super::overlay::measure;
use crate::frame::font::Face;
use crate::frame::{Ink, Sketch, Text};
use crate::geometry::{Bounds, Pose};
use crate::picture::Color;
use crate::scene::{Cause, Dimension, Object, Scene};
use glam::DVec2;

/// A velocity's arrow is as long as the way that the body would go in this many ticks.
const VELOCITY_TICKS: f64 = 12.0;
/// In scene pixels: the arrow of the scene's reference force, the shortest that is drawn, and the longest.
const REFERENCE_LENGTH: f64 = 70.0;
const SHORTEST: f64 = 2.0;
const LONGEST: f64 = 350.0;
const LABEL_SIZE: f64 = 13.0;

pub(super) fn draw_arrows(scene: &Scene, sketch: &mut Sketch) {
    let (reference, thin) = (scene.reference_force(), 1.0 / scene.camera().1);
    let force_scale = if reference > 0.0 { REFERENCE_LENGTH * thin / reference } else { 0.0 };
    for object in scene.arrowed() {
        let mut diagram = Diagram { scene, object, thin, sketch, labels: Vec::new() };
        for force in scene.shows(object, "forces").then(|| scene.forces_on(object)).into_iter().flatten() {
            diagram.arrow(force.cause.name(), (force.vector, Dimension::Force), force_scale, colors_of(force.cause));
        }
        if scene.shows(object, "velocity") {
            diagram.arrow(
                "velocity",
                (scene.body(object).vel, Dimension::Velocity),
                VELOCITY_TICKS,
                [0x5fe3a1, 0x087f5b],
            );
        }
    }
}

/// For a dark background, and for a light one.
fn colors_of(cause: Cause) -> [u32; 2] {
    match cause {
        Cause::Weight => [0xff8a7a, 0xc92a2a],
        Cause::Normal | Cause::Water => [0x6cc3ff, 0x1864ab],
        Cause::Friction | Cause::Drag => [0xffc15e, 0xb35c00],
        Cause::Joint(_) => [0xd3a8ff, 0x6741d9],
        Cause::Field | Cause::Applied => [0xff9bd0, 0xa61e4d],
    }
}

struct Diagram<'a> {
    scene: &'a Scene,
    object: &'a Object,
    /// A scene pixel, in the world.
    thin: f64,
    sketch: &'a mut Sketch,
    /// Where the body's labels are so far.
    labels: Vec<Bounds>,
}

impl Diagram<'_> {
    fn arrow(&mut self, name: &str, (vector, dimension): (DVec2, Dimension), scale: f64, colors: [u32; 2]) {
        let (thin, length) = (self.thin, vector.length() * scale);
        let Some(way) = vector.try_normalize().filter(|_| length >= SHORTEST * thin) else { return };
        let color = Color::rgb(colors[usize::from(self.scene.background().is_light())]);
        let (from, is_cut) = (self.scene.body(self.object).pose().pos, length > LONGEST * thin);
        let tip = from + way * length.min(LONGEST * thin);
        self.sketch.arrow(from, tip, color, 2.5 * thin);

        let figure = measure(self.scene.units(), dimension, vector.length());
        let text = format!("{name} {figure}{}", if is_cut { " (arrow cut short)" } else { "" });
        let half = DVec2::new(Face::Sans.font().width(&text), 1.2) * LABEL_SIZE * thin / 2.0;
        let clear = self.scene.body(self.object).placed().extent(way).min(LONGEST * thin);
        let centre = from
            + way * (tip.distance(from).max(clear) + 4.0 * thin)
            + (way * 2.0).clamp(-DVec2::ONE, DVec2::ONE) * half;
        let view = self.scene.in_view();
        let is_seen = view.distance_squared(from) == 0.0;
        let centre = if is_seen { centre.min(view.max - half).max(view.min + half) } else { centre };
        let mut area = Bounds { min: centre - half, max: centre + half };
        while self.labels.iter().any(|other| other.overlaps(&area)) {
            area = area.moved(DVec2::Y * half.y.copysign(way.y));
        }
        self.labels.push(area);
        self.sketch.rect(area.min, area.size(), Ink::fill(self.scene.background().faded(0.6)));
        let (pose, size) = (Pose::new(area.min, 0.0), LABEL_SIZE * thin);
        self.sketch.text(Text { text, pose, size, align: 0.0, font: Face::Sans.font().clone(), ink: Ink::fill(color) });
    }
}
