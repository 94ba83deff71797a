//! The coordinates that a joint can constrain, and the laws that it can give them.

use glam::{DVec2, DVec3};

/// How a speed depends on the vx, vy and spin of two bodies.
pub type Jacobian = [DVec3; 2];

/// One end of a joint, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Anchor {
    pub point: DVec2,
    /// From the body's centre of mass to the point.
    pub arm: DVec2,
    /// The body's angle, and its unit vector.
    pub angle: f64,
    pub rot: DVec2,
}

/// What the last four coordinates go by, besides the anchors.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Guide {
    /// The unit vector of a rail, which turns with the second body.
    pub axis: DVec2,
    /// The points that a pulley's rope runs over.
    pub over: [DVec2; 2],
    /// How many times the second body's rope or angle counts.
    pub ratio: f64,
    /// What a gear's angles came to when it was put in mesh.
    pub phase: f64,
}

/// A measure of the first anchor against the second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Coordinate {
    X,
    Y,
    Angle,
    Distance,
    /// Along a rail, and across it.
    Along,
    Across,
    /// The length of a pulley's rope.
    Pulley,
    /// The first angle plus the second, times the ratio.
    Gear,
}

impl Coordinate {
    /// Its value, and the Jacobian of its rate of change.
    #[inline]
    pub fn measure(self, [a, b]: &[Anchor; 2], guide: &Guide) -> (f64, Jacobian) {
        let offset = a.point - b.point;
        let along = |way: DVec2| (offset.dot(way), [way.extend(a.arm.perp_dot(way)), -way.extend(b.arm.perp_dot(way))]);
        match self {
            Self::X => along(DVec2::X),
            Self::Y => along(DVec2::Y),
            Self::Angle => (a.angle - b.angle, [DVec3::Z, DVec3::NEG_Z]),
            Self::Distance => along(offset.normalize_or(DVec2::Y)),
            Self::Along => on_rail(a, b, b.rot.rotate(guide.axis)),
            Self::Across => on_rail(a, b, b.rot.rotate(guide.axis).perp()),
            Self::Pulley => {
                let [(first, own), (second, other)] = [hanging(a, guide.over[0]), hanging(b, guide.over[1])];
                (first + guide.ratio * second, [own, other * guide.ratio])
            }
            Self::Gear => (a.angle + guide.ratio * b.angle - guide.phase, [DVec3::Z, DVec3::Z * guide.ratio]),
        }
    }

    /// Whether it is in radians, not pixels.
    #[inline]
    pub fn is_angular(self) -> bool {
        match self {
            Self::Angle | Self::Gear => true,
            Self::X | Self::Y | Self::Distance | Self::Along | Self::Across | Self::Pulley => false,
        }
    }
}

/// The rail turns with the second body, so that one's lever reaches to the first anchor.
fn on_rail(a: &Anchor, b: &Anchor, way: DVec2) -> (f64, Jacobian) {
    let offset = a.point - b.point;
    (offset.dot(way), [way.extend(a.arm.perp_dot(way)), -way.extend((b.arm + offset).perp_dot(way))])
}

/// The length of rope from a point to an anchor, and the anchor's half of its Jacobian.
fn hanging(anchor: &Anchor, from: DVec2) -> (f64, DVec3) {
    let way = (anchor.point - from).normalize_or(DVec2::Y);
    ((anchor.point - from).dot(way), way.extend(anchor.arm.perp_dot(way)))
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Law {
    Lock(f64),
    AtLeast(f64),
    AtMost(f64),
    /// Keeps a rate of change, with a force of at most `strength`.
    Motor {
        speed: f64,
        strength: f64,
    },
    /// `damping` is a share of critical damping.
    Spring {
        rest: f64,
        stiffness: f64,
        damping: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Constraint {
    pub coordinate: Coordinate,
    pub law: Law,
    pub strain: Strain,
}

/// What a constraint keeps from one tick to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Strain {
    /// The force along the coordinate in the last substep. The next starts from it.
    pub force: f64,
    /// The further force with which it then turned the bodies' velocities. The direct solver keeps the two apart.
    pub turning_force: f64,
    /// All that it gave in the last tick, which shows a jerk that was over before the last substep.
    pub impulse: f64,
    /// By how much a lock's or a limit's value is displaced. Where the script has put a joint out of place, the value
    /// starts where the bodies are and moves back, pulling them along.
    pub offset: f64,
    /// How far its force has stretched a lock or a limit.
    pub stretch: f64,
}

impl Constraint {
    pub fn new(coordinate: Coordinate, law: Law) -> Self {
        Self { coordinate, law, strain: Strain::default() }
    }
}
