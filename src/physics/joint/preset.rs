//! The kinds of joint that a scene can make, each as a list of constraints.

use super::{Constraint, Coordinate, Guide, Law};
use glam::DVec2;
use smallvec::SmallVec;

/// What acts on a coordinate that a joint leaves free.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Freedom {
    pub limits: Option<[f64; 2]>,
    /// Its value at rest, its stiffness, and its share of critical damping.
    pub spring: Option<[f64; 3]>,
    /// Its speed, and the most that it gives.
    pub motor: Option<[f64; 2]>,
}

impl Freedom {
    pub const FREE: Self = Self { limits: None, spring: None, motor: None };
}

/// An angle is that of `a` less that of `b`. An axis is a unit vector that turns with `b`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Preset {
    Pin { turn: Freedom },
    Weld { angle: f64 },
    Slider { axis: DVec2, angle: f64, slide: Freedom },
    Wheel { axis: DVec2, slide: Freedom, turn: Freedom },
    Rod { length: f64 },
    Rope { length: f64 },
    Spring { length: f64, stiffness: f64, damping: f64 },
    Pulley { over: [DVec2; 2], ratio: f64, length: f64 },
    Gear { ratio: f64 },
}

#[derive(Default)]
struct List(SmallVec<[Constraint; 2]>);

impl List {
    fn with(mut self, coordinate: Coordinate, law: Law) -> Self {
        self.0.push(Constraint::new(coordinate, law));
        self
    }

    /// Limits come before the motor, so that it can stop at them.
    fn with_freedom(mut self, coordinate: Coordinate, Freedom { limits, spring, motor }: Freedom) -> Self {
        match limits {
            Some([low, high]) if low == high => return self.with(coordinate, Law::Lock(low)),
            Some([low, high]) => self = self.with(coordinate, Law::AtLeast(low)).with(coordinate, Law::AtMost(high)),
            None => {}
        }
        let spring = spring.map(|[rest, stiffness, damping]| Law::Spring { rest, stiffness, damping });
        let motor = motor.map(|[speed, strength]| Law::Motor { speed, strength });
        spring.into_iter().chain(motor).fold(self, |list, law| list.with(coordinate, law))
    }
}

impl Preset {
    pub(super) fn constraints(self) -> SmallVec<[Constraint; 2]> {
        use Coordinate::{Across, Along, Angle, Distance, X, Y};
        let list = List::default();
        let on_point = |list: List| list.with(X, Law::Lock(0.0)).with(Y, Law::Lock(0.0));
        let on_rail = |list: List, slide| list.with(Across, Law::Lock(0.0)).with_freedom(Along, slide);
        let list = match self {
            Self::Pin { turn } => on_point(list).with_freedom(Angle, turn),
            Self::Weld { angle } => on_point(list).with(Angle, Law::Lock(angle)),
            Self::Slider { angle, slide, .. } => on_rail(list, slide).with(Angle, Law::Lock(angle)),
            Self::Wheel { slide, turn, .. } => on_rail(list, slide).with_freedom(Angle, turn),
            Self::Rod { length } => list.with(Distance, Law::Lock(length)),
            Self::Rope { length } => list.with(Distance, Law::AtMost(length)),
            Self::Spring { length, stiffness, damping } => {
                list.with(Distance, Law::Spring { rest: length, stiffness, damping })
            }
            Self::Pulley { length, .. } => list.with(Coordinate::Pulley, Law::AtMost(length)),
            Self::Gear { .. } => list.with(Coordinate::Gear, Law::Lock(0.0)),
        };
        list.0
    }

    pub(super) fn guide(self) -> Option<Guide> {
        match self {
            Self::Slider { axis, .. } | Self::Wheel { axis, .. } => Some(Guide { axis, ..Guide::default() }),
            Self::Pulley { over, ratio, .. } => Some(Guide { over, ratio, ..Guide::default() }),
            Self::Gear { ratio } => Some(Guide { ratio, ..Guide::default() }),
            Self::Pin { .. } | Self::Weld { .. } | Self::Rod { .. } | Self::Rope { .. } | Self::Spring { .. } => None,
        }
    }
}
