//! Bodies as the scene sets them, and as a step sees them.

pub mod ball_law;
mod sim;

pub use sim::{Activity, BodyKind, BodySim, Dirty, Flight, Load, Owner, Support, Traits};

use super::shape::{Placed, Shape};
use super::tuning::{TOP_SPEED, TOP_SPIN};
use crate::geometry::{Pose, rotation};
use glam::DVec2;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

/// Anything with a shape, with every inherited value already filled in.
#[derive(Clone, Debug)]
pub struct Body {
    /// Where the script says that it is, which need not be its centre of mass.
    pub pos: DVec2,
    /// The velocity of the centre of mass; see [`BodySim::velocity`].
    pub vel: DVec2,
    pub angle: f64,
    pub spin: f64,
    pub shape: Shape,
    pub mass: f64,
    /// Its number in order of creation.
    pub serial: u64,
    /// Its fields read as the body's own.
    pub material: Arc<Material>,
}

/// How a body behaves, which thousands often have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub gravity: DVec2,
    pub air_friction: f64,
    pub max_speed: f64,
    pub bounce: f64,
    pub grip: f64,
    /// The share of its spin that it keeps each tick.
    pub spin_friction: f64,
    /// The most torque against rolling, over the load and the radius.
    pub rolling_grip: f64,
    /// The moment about the centre of mass, where it is not that of the shape.
    pub inertia: Option<f64>,
    /// For a fixed thing: the unit vector to the one side from which it is solid, and its surface's speed, clockwise.
    pub one_way: Option<DVec2>,
    pub belt: f64,
    /// Whether it follows the textbook in place of the ball's law. Its `vel` is then that of the end of the tick.
    pub exact: bool,
    /// Whether a fixed body's value wins over that of what hits it.
    pub owns_bounce: bool,
    pub owns_grip: bool,
    pub fixed: bool,
    pub sensor: bool,
    /// Whether only its own spin turns it.
    pub upright: bool,
    /// False in a vacant slot too.
    pub active: bool,
    /// Whether a ball was given a spin, and so doesn't merely look as if it rolls.
    pub has_spin: bool,
    pub tag: Option<Arc<[u8]>>,
    pub ignore: Option<Box<Ignore>>,
}

/// What a body passes through.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ignore {
    pub tags: Vec<Arc<[u8]>>,
    pub serials: Vec<u64>,
}

impl Default for Body {
    fn default() -> Self {
        Self {
            pos: DVec2::ZERO,
            vel: DVec2::ZERO,
            angle: 0.0,
            spin: 0.0,
            shape: Shape::Circle(1.0),
            mass: 1.0,
            serial: 0,
            material: VACANT.clone(),
        }
    }
}

static VACANT: LazyLock<Arc<Material>> = LazyLock::new(Arc::default);

impl Default for Material {
    fn default() -> Self {
        Self {
            gravity: DVec2::ZERO,
            air_friction: 1.0,
            max_speed: TOP_SPEED,
            bounce: 0.0,
            grip: 0.0,
            spin_friction: 1.0,
            rolling_grip: 0.0,
            inertia: None,
            one_way: None,
            belt: 0.0,
            exact: false,
            owns_bounce: false,
            owns_grip: false,
            fixed: false,
            sensor: false,
            upright: false,
            active: false,
            has_spin: false,
            tag: None,
            ignore: None,
        }
    }
}

impl Deref for Body {
    type Target = Material;

    #[inline]
    fn deref(&self) -> &Material {
        &self.material
    }
}

#[cfg(test)]
impl std::ops::DerefMut for Body {
    fn deref_mut(&mut self) -> &mut Material {
        Arc::make_mut(&mut self.material)
    }
}

impl Body {
    /// Whether it has an area, unlike a wall, a land or a side.
    pub fn is_solid_body(&self) -> bool {
        !self.shape.is_surface()
    }

    /// The pose of the shape's origin. A circle is the same however it is turned.
    #[inline]
    pub fn pose(&self) -> Pose {
        self.pose_by(rotation)
    }

    /// The same, where `rotation` gives the unit vector of an angle.
    #[inline(always)]
    fn pose_by(&self, rotation: impl FnOnce(f64) -> DVec2) -> Pose {
        match &self.shape {
            Shape::Circle(_) => Pose { pos: self.pos, rot: DVec2::X },
            shape => {
                let pose = Pose { pos: self.pos, rot: rotation(self.angle) };
                Pose { pos: pose.place(shape.centre()), ..pose }
            }
        }
    }

    pub fn placed(&self) -> Placed<'_> {
        Placed { shape: &self.shape, pose: self.pose() }
    }

    /// The moment of inertia about the centre of mass.
    #[inline]
    pub fn moment(&self) -> f64 {
        self.inertia.unwrap_or(self.mass * self.shape.inertia())
    }

    pub fn kinetic_energy(&self) -> f64 {
        (self.mass * self.vel.length_squared() + self.moment() * self.spin * self.spin) / 2.0
    }

    /// The most torque against rolling, for a unit of load.
    pub fn rolling_lever(&self) -> f64 {
        self.rolling_grip * self.shape.rolling_radius()
    }

    /// Moves the centre of mass to `centre`, and turns the body about it to `angle`, whose unit vector `rotation` gives.
    #[inline]
    pub fn move_centre(&mut self, centre: DVec2, angle: f64, rotation: impl FnOnce(f64) -> DVec2) {
        let offset = self.shape.centre();
        self.pos = if offset == DVec2::ZERO { centre } else { centre - rotation(angle).rotate(offset) };
        self.angle = angle;
    }

    /// Moves by velocity and spin alone.
    pub fn advance(&mut self, ticks: f64) {
        self.move_centre(self.pose().pos + self.vel * ticks, self.angle + self.spin * ticks, rotation);
    }

    /// Adds to the velocity whatever the mass, and to the spin if it acts off the centre of mass.
    pub fn push(&mut self, change: DVec2, at: Option<DVec2>) {
        self.vel = (self.vel + change).clamp_length_max(TOP_SPEED);
        if let Some(at) = at.filter(|_| !self.upright) {
            let inertia = self.inertia.map_or(self.shape.inertia(), |moment| moment / self.mass);
            self.spin = (self.spin + (at - self.pose().pos).perp_dot(change) / inertia).clamp(-TOP_SPIN, TOP_SPIN);
        }
    }

    pub fn ignores(&self, other: &Body) -> bool {
        self.ignore.as_ref().is_some_and(|ignore| {
            ignore.serials.contains(&other.serial) || other.tag.as_ref().is_some_and(|tag| ignore.tags.contains(tag))
        })
    }
}

#[inline]
pub fn limited(velocity: DVec2, most: f64) -> DVec2 {
    if velocity.length_squared() > most * most { velocity * most / velocity.length() } else { velocity }
}
