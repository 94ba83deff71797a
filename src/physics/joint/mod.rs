//! The generic joint: a list of constraints, each a law for one coordinate between two anchors.
//!
//! The solvers know only [`Coordinate`] and [`Law`]. A new kind of joint is a new [`Preset`].

mod constraint;
mod graph;
mod preset;

pub use constraint::{Anchor, Constraint, Coordinate, Guide, Jacobian, Law, Strain};
pub use graph::{Joints, Summary};
pub use preset::{Freedom, Preset};

use super::body::Body;
use crate::geometry::Pose;
use glam::DVec2;
use smallvec::SmallVec;

#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub a: u32,
    /// `None` for a fixed point.
    pub b: Option<u32>,
    /// Relative to each body's `pos`, unturned. For a fixed point, the point.
    pub anchors: [DVec2; 2],
    /// Whether its bodies meet each other.
    pub collides: bool,
    /// These two are boxed to keep a joint small, since a net has thousands.
    pub preset: Box<Preset>,
    pub guide: Option<Box<Guide>>,
    pub constraints: SmallVec<[Constraint; 2]>,
}

impl Joint {
    pub fn new(a: u32, b: Option<u32>, anchors: [DVec2; 2], preset: Preset) -> Self {
        let (guide, constraints) = (preset.guide().map(Box::new), preset.constraints());
        Self { a, b, anchors, collides: false, preset: Box::new(preset), guide, constraints }
    }

    /// A damped spring of no length that pulls a body of this mass to a point, within about two ticks.
    pub fn tow(slot: u32, point: DVec2, mass: f64) -> Self {
        let (stiffness, damping) = (2.0 * mass, 0.8);
        let spring = |coordinate| Constraint::new(coordinate, Law::Spring { rest: 0.0, stiffness, damping });
        let constraints = [Coordinate::X, Coordinate::Y].map(spring).into();
        Self {
            constraints,
            ..Self::new(slot, None, [DVec2::ZERO, point], Preset::Spring { length: 0.0, stiffness, damping })
        }
    }

    pub fn members(&self) -> impl Iterator<Item = u32> + use<> {
        [Some(self.a), self.b].into_iter().flatten()
    }

    pub fn is_like(&self, other: &Joint) -> bool {
        (self.a, self.b, self.anchors, self.collides, &self.preset)
            == (other.a, other.b, other.anchors, other.collides, &other.preset)
    }

    /// Where the two anchors are now.
    pub fn ends(&self, bodies: &[Body]) -> [Anchor; 2] {
        let of_body = |slot: u32, anchor: DVec2| {
            let body = &bodies[slot as usize];
            let pose = Pose::new(body.pos, body.angle);
            let arm = pose.turn(anchor - body.shape.centre());
            Anchor { point: pose.place(anchor), arm, angle: body.angle, rot: pose.rot }
        };
        let ground = Anchor { point: self.anchors[1], arm: self.anchors[1], angle: 0.0, rot: DVec2::X };
        [of_body(self.a, self.anchors[0]), self.b.map_or(ground, |slot| of_body(slot, self.anchors[1]))]
    }

    /// Puts a gear in mesh at the angles that its bodies have now.
    pub fn engage(&mut self, bodies: &[Body]) {
        let [a, b] = self.ends(bodies);
        if let (Preset::Gear { ratio }, Some(guide)) = (*self.preset, &mut self.guide) {
            guide.phase = a.angle + ratio * b.angle;
        }
    }

    /// The force that it put on `a` at the end of the last tick.
    pub fn force(&self, bodies: &[Body]) -> DVec2 {
        self.sum_on_a(bodies, |strain| strain.force + strain.turning_force)
    }

    /// What counts against its strength: that force, or the mean over the tick if a jerk made that larger.
    pub fn load(&self, bodies: &[Body]) -> f64 {
        self.force(bodies).length().max(self.sum_on_a(bodies, |strain| strain.impulse).length())
    }

    fn sum_on_a(&self, bodies: &[Body], amount: fn(&Strain) -> f64) -> DVec2 {
        let (ends, guide) = (self.ends(bodies), self.guide.as_deref().copied().unwrap_or_default());
        let way = |constraint: &Constraint| match constraint.coordinate {
            // A gear's torque counts as a force on the rim of `a`, where that faces `b`.
            Coordinate::Gear => {
                let toward = (ends[1].point - ends[0].point).normalize_or(DVec2::X);
                toward.perp() / bodies[self.a as usize].shape.bounding_radius()
            }
            coordinate => coordinate.measure(&ends, &guide).1[0].truncate(),
        };
        self.constraints.iter().map(|constraint| way(constraint) * amount(&constraint.strain)).sum()
    }

    /// Whether it holds a body to something that stays where it is.
    pub fn is_grounded(&self) -> bool {
        self.b.is_none() || matches!(*self.preset, Preset::Pulley { .. })
    }

    fn holds_a_point(&self) -> bool {
        let locks = |it: &Constraint, coordinate| it.coordinate == coordinate && matches!(it.law, Law::Lock(_));
        matches!(&self.constraints[..], [x, y, ..] if locks(x, Coordinate::X) && locks(y, Coordinate::Y))
    }

    /// Whether it has a motor that no limit will stop, which keeps its bodies awake.
    pub fn runs_on(&self) -> bool {
        let is_limit = |constraint: &Constraint| matches!(constraint.law, Law::AtLeast(_) | Law::AtMost(_));
        let runs = |constraint: &&Constraint| matches!(constraint.law, Law::Motor { speed, .. } if speed != 0.0);
        let stops =
            |motor: &Constraint| self.constraints.iter().any(|it| is_limit(it) && it.coordinate == motor.coordinate);
        self.constraints.iter().filter(runs).any(|motor| !stops(motor))
    }
}
