//! How each kind of joint looks.

use crate::frame::{Ink, Sketch};
use crate::geometry::{Bounds, Pose, unit};
use crate::physics::{Body, Joint, Preset};
use crate::picture::Color;
use crate::scene::{Object, Scene};
use glam::DVec2;
use std::borrow::Cow;
use std::f64::consts::TAU;

const SPRING_TURNS: usize = 14;
const STRUT_TURNS: usize = 6;
/// The pitch of a gear's teeth in pixels, and the most that one gear is given.
const TOOTH: f64 = 14.0;
const MOST_TEETH: f64 = 200.0;

struct Pen<'a> {
    sketch: &'a mut Sketch,
    color: Color,
    width: f64,
    background: Color,
}

/// From 0 to 1 in this many steps, each with its number.
fn steps(count: usize) -> impl Iterator<Item = (usize, f64)> {
    (0..=count).map(move |step| (step, step as f64 / count as f64))
}

pub(super) fn draw_joint(scene: &Scene, object: &Object, sketch: &mut Sketch) {
    // The physics has no joint for one that is not active.
    let joint = scene.physics.joint(object.id.slot).map_or_else(|| Cow::Owned(scene.joint(object)), Cow::Borrowed);
    let [a, b] = scene.physics.joint_ends(&joint);
    let (first, second) = (scene.physics.body(joint.a), joint.b.map(|slot| scene.physics.body(slot)));
    let (color, width) = (object.look.fill, f64::from(object.look.stroke_width));
    let mut pen = Pen { sketch, color, width, background: scene.background() };
    let turned = |axis: DVec2| unit(second.map_or(0.0, |body| body.angle)).rotate(axis);
    match *joint.preset {
        Preset::Pin { turn } => {
            if turn.spring.is_some() {
                pen.spiral(a, first.angle);
            }
            pen.hub(a, 1.5 + width);
        }
        Preset::Weld { .. } => pen.plate(Pose::new(junction(first, second), first.angle)),
        Preset::Slider { axis, slide, .. } => {
            let (reach, here) = (first.shape.bounding_radius(), (a - b).dot(turned(axis)));
            let ends = slide.limits.unwrap_or([here.min(0.0) - reach, here.max(0.0) + reach]);
            pen.rail([ends[0] - reach, ends[1] + reach].map(|at| b + turned(axis) * at), slide.limits.is_some());
        }
        Preset::Wheel { axis, .. } => {
            // The strut reaches to the height of the body's middle, and at least past the tyre.
            let height = second.map_or(0.0, |body| (body.pos - b).dot(turned(axis)));
            let top = b + turned(axis)
                * height.abs().max(1.3 * first.shape.bounding_radius())
                * if height > 0.0 { 1.0 } else { -1.0 };
            pen.coil(a, top, STRUT_TURNS);
            pen.hub(a, 1.5 + width);
        }
        Preset::Rod { .. } => pen.line(a, b),
        Preset::Rope { length } => pen.rope(a, b, length),
        Preset::Spring { .. } => pen.coil(a, b, SPRING_TURNS),
        Preset::Pulley { over, ratio, length } => {
            pen.pulley([a, b], over, length - a.distance(over[0]) - ratio * b.distance(over[1]))
        }
        Preset::Gear { ratio } => second.into_iter().for_each(|second| pen.gears([first, second], ratio)),
    }
    if is_tied_to_a_point(&joint) {
        pen.sketch.disc(b, 1.0 + width, Ink::fill(color));
    }
}

fn is_tied_to_a_point(joint: &Joint) -> bool {
    joint.b.is_none()
        && matches!(
            *joint.preset,
            Preset::Rod { .. } | Preset::Rope { .. } | Preset::Spring { .. } | Preset::Pulley { .. }
        )
}

/// About where two bodies meet.
fn junction(first: &Body, second: Option<&Body>) -> DVec2 {
    let toward = |body: &Body, point: DVec2| {
        let nearest = body.placed().nearest(point, f64::INFINITY).filter(|nearest| nearest.distance > 0.0);
        nearest.map_or(point, |nearest| nearest.point)
    };
    second.map_or(first.pos, |second| toward(first, toward(second, toward(first, second.pos))))
}

impl Pen<'_> {
    fn line(&mut self, from: DVec2, to: DVec2) {
        self.sketch.line(from, to, self.color, self.width);
    }

    fn path(&mut self, points: impl Iterator<Item = DVec2>) {
        self.sketch.path(points.collect::<Vec<_>>(), self.color, self.width);
    }

    fn outlined(&self) -> Ink {
        Ink { fill: self.background, stroke: self.color, width: self.width as f32 }
    }

    fn hub(&mut self, at: DVec2, radius: f64) {
        self.sketch.disc(at, radius, self.outlined());
    }

    fn spiral(&mut self, at: DVec2, angle: f64) {
        let radius = 2.0 + self.width;
        let points = steps(32).map(|(_, t)| at + unit(angle + 2.0 * TAU * t) * radius * (1.0 + 2.0 * t));
        self.sketch.path(points.collect::<Vec<_>>(), self.color, 0.6 * self.width);
    }

    /// A square with a cross.
    fn plate(&mut self, pose: Pose) {
        let corners = Bounds::of_circle(DVec2::ZERO, 2.5 + self.width).corners().map(|corner| pose.place(corner));
        self.sketch.polygon(corners, self.outlined());
        (0..2).for_each(|first| self.sketch.line(corners[first], corners[first + 2], self.color, 0.6 * self.width));
    }

    fn rail(&mut self, [from, to]: [DVec2; 2], has_stops: bool) {
        let across = (to - from).normalize_or_zero().perp() * (1.0 + self.width);
        [across, -across].into_iter().for_each(|side| self.line(from + side, to + side));
        [from, to].into_iter().filter(|_| has_stops).for_each(|end| self.line(end - 3.0 * across, end + 3.0 * across));
    }

    fn rope(&mut self, from: DVec2, to: DVec2, length: f64) {
        let span = from.distance(to);
        if length <= span + 0.5 {
            return self.line(from, to);
        }
        // A parabola with this sag has about the rope's length.
        let sag = (0.375 * span * (length - span)).sqrt().max(0.5 * (length - span));
        self.path(steps(16).map(|(_, t)| from.lerp(to, t) + DVec2::Y * 4.0 * sag * t * (1.0 - t)));
    }

    fn coil(&mut self, from: DVec2, to: DVec2, turns: usize) {
        let across = (to - from).normalize_or_zero().perp() * (3.0 + 1.5 * self.width);
        let coil = steps(turns + 1).map(|(step, t)| {
            let side = if step == 0 || step > turns { 0.0 } else { [1.0, -1.0][step % 2] };
            from.lerp(to, 0.12 + 0.76 * t) + across * side
        });
        self.path([from].into_iter().chain(coil).chain([to]));
    }

    /// What is `slack` of the rope hangs between the two wheels, which turn as it runs.
    fn pulley(&mut self, ends: [DVec2; 2], over: [DVec2; 2], slack: f64) {
        self.rope(over[0], over[1], over[0].distance(over[1]) + slack);
        let radius = 6.0 + 2.0 * self.width;
        let spoke = unit(ends[0].distance(over[0]) / radius * (over[0].x - over[1].x).signum()) * radius;
        for (end, wheel) in ends.into_iter().zip(over) {
            self.line(end, wheel);
            self.hub(wheel, radius);
            [spoke, spoke.perp()]
                .into_iter()
                .for_each(|spoke| self.sketch.line(wheel - spoke, wheel + spoke, self.color, 0.6 * self.width));
        }
    }

    /// Teeth round each body. Two that don't touch are joined by a chain.
    fn gears(&mut self, bodies: [&Body; 2], ratio: f64) {
        let (centres, radii) = (bodies.map(|body| body.pose().pos), bodies.map(|body| body.shape.bounding_radius()));
        let counts = radii.map(|radius| (TAU * radius / TOOTH).round().clamp(4.0, MOST_TEETH));
        let height = (TOOTH / 4.0).min(radii[0].min(radii[1]) / 4.0);
        for side in 0..2 {
            // One tooth has four corners, of which the middle two stand out.
            let corner = |(step, t): (usize, f64)| {
                let radius = radii[side] + if matches!(step % 4, 1 | 2) { height } else { -height };
                centres[side] + unit(bodies[side].angle + TAU * t) * radius
            };
            self.sketch.polygon(
                steps(4 * counts[side] as usize).skip(1).map(corner).collect::<Vec<_>>(),
                Ink::fill(self.color),
            );
        }
        let (way, distance) = (centres[1] - centres[0]).normalize_and_length();
        if distance > radii[0] + radii[1] + 2.0 * height {
            // It is crossed where the two turn opposite ways.
            let crossing = if ratio > 0.0 { -1.0 } else { 1.0 };
            let lean = (radii[0] - crossing * radii[1]) / distance;
            for side in [1.0, -1.0] {
                let out = way * lean + way.perp() * side * (1.0 - lean * lean).sqrt();
                self.line(centres[0] + out * radii[0], centres[1] + out * crossing * radii[1]);
            }
        }
    }
}
