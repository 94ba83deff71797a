//! The generic joint: a list of constraints, each a law for one coordinate between two anchors.
//!
//! The solvers know only [`Coordinate`] and [`Law`]. A new kind of joint is a new [`Preset`].

mod constraint;
mod graph;

pub use constraint::{Anchor, Constraint, Coordinate, Jacobian, Law, Strain};
pub use graph::{Joints, Summary};

use super::body::Body;
use crate::geometry::Pose;
use glam::DVec2;
use smallvec::SmallVec;

/// The kinds of joint that a scene can make.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preset {
    /// The motor's spin and the limits are on the angle of `a` less that of `b`.
    Pin {
        motor: Option<f64>,
        torque: f64,
        limits: Option<[f64; 2]>,
    },
    Rod {
        length: f64,
    },
    Rope {
        length: f64,
    },
    Spring {
        length: f64,
        stiffness: f64,
        damping: f64,
    },
}

impl Preset {
    /// Limits come before a motor on the same coordinate, so that it can stop at them.
    fn constraints(self) -> SmallVec<[Constraint; 2]> {
        let mut list = SmallVec::new();
        let mut add = |coordinate, law| list.push(Constraint::new(coordinate, law));
        match self {
            Self::Pin { motor, torque, limits } => {
                add(Coordinate::X, Law::Lock(0.0));
                add(Coordinate::Y, Law::Lock(0.0));
                match limits {
                    Some([low, high]) if low == high => {
                        add(Coordinate::Angle, Law::Lock(low));
                        return list;
                    }
                    Some([low, high]) => {
                        add(Coordinate::Angle, Law::AtLeast(low));
                        add(Coordinate::Angle, Law::AtMost(high));
                    }
                    None => {}
                }
                if let Some(speed) = motor {
                    add(Coordinate::Angle, Law::Motor { speed, strength: torque });
                }
            }
            Self::Rod { length } => add(Coordinate::Distance, Law::Lock(length)),
            Self::Rope { length } => add(Coordinate::Distance, Law::AtMost(length)),
            Self::Spring { length, stiffness, damping } => {
                add(Coordinate::Distance, Law::Spring { rest: length, stiffness, damping });
            }
        }
        list
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub a: u32,
    /// `None` for a fixed point.
    pub b: Option<u32>,
    /// Relative to each body's `pos`, unturned. For a fixed point, the point.
    pub anchors: [DVec2; 2],
    pub preset: Preset,
    pub constraints: SmallVec<[Constraint; 2]>,
}

impl Joint {
    pub fn new(a: u32, b: Option<u32>, anchors: [DVec2; 2], preset: Preset) -> Self {
        Self { a, b, anchors, preset, constraints: preset.constraints() }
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
        (self.a, self.b, self.anchors, self.preset) == (other.a, other.b, other.anchors, other.preset)
    }

    /// Where the two anchors are now.
    pub fn ends(&self, bodies: &[Body]) -> [DVec2; 2] {
        let place = |slot: u32, anchor| Pose::new(bodies[slot as usize].pos, bodies[slot as usize].angle).place(anchor);
        [place(self.a, self.anchors[0]), self.b.map_or(self.anchors[1], |slot| place(slot, self.anchors[1]))]
    }

    fn holds_a_point(&self) -> bool {
        let locks = |it: &Constraint, coordinate| it.coordinate == coordinate && matches!(it.law, Law::Lock(_));
        matches!(&self.constraints[..], [x, y, ..] if locks(x, Coordinate::X) && locks(y, Coordinate::Y))
    }

    /// Whether it has a motor that no limit will stop, which keeps its bodies awake.
    pub fn runs_on(&self) -> bool {
        let is_limit = |constraint: &Constraint| matches!(constraint.law, Law::AtLeast(_) | Law::AtMost(_));
        let runs = |constraint: &Constraint| matches!(constraint.law, Law::Motor { speed, .. } if speed != 0.0);
        self.constraints.iter().any(runs) && !self.constraints.iter().any(is_limit)
    }
}
