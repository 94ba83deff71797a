//! The joints of an island as they stand during a solve. Both solvers keep their joints here.

mod phases;

pub use phases::spring_gain;

use super::results::Strained;
use super::system::{Masses, UNBOUNDED, speed_of};
use crate::geometry::Pose;
use crate::physics::body::{Body, BodySim, Dirty, Traits};
use crate::physics::collide::Sweep;
use crate::physics::joint::{Anchor, Constraint, Coordinate, Guide, Jacobian, Joint, Law, Strain};
use crate::physics::tuning::{
    JOINT_GAIN, JOINT_PULL_SPEED, JOINT_RECOVERY, MARGIN, MOST_STRETCH, PARTING_SHARE, RIGID_GAIN, SLOP, SUBSTEP_ANGLE,
    TENSION_ANGLES,
};
use glam::{DVec2, DVec3};
use std::ops::Range;

/// Where a body is during a solve.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub centre: DVec2,
    pub angle: f64,
    /// The unit vector of the angle. It is kept only where some lever needs it.
    pub rot: DVec2,
}

impl Frame {
    /// That of the ground, which fixed points belong to.
    pub const GROUND: Self = Self { centre: DVec2::ZERO, angle: 0.0, rot: DVec2::X };

    pub fn pose(&self) -> Pose {
        Pose { pos: self.centre, rot: self.rot }
    }

    /// The end of an arm that is given unturned.
    #[inline(always)]
    fn anchor(&self, arm: DVec2) -> Anchor {
        let arm = self.rot.rotate(arm);
        Anchor { point: self.centre + arm, arm, angle: self.angle, rot: self.rot }
    }

    /// The frame after a change of x, y and angle.
    #[inline]
    pub fn moved(&self, by: DVec3, has_lever: bool) -> Self {
        let angle = self.angle + by.z;
        let rot = if has_lever && by.z != 0.0 { Pose::new(self.centre, angle).rot } else { self.rot };
        Self { centre: self.centre + by.truncate(), angle, rot }
    }
}

/// What a joint needs of one of its bodies at the start of a tick.
#[derive(Clone, Copy)]
pub struct JointEnd {
    frame: Frame,
    /// From its `pos`, unturned.
    centre_of_mass: DVec2,
    /// Only those of a free body count.
    radius: Option<f64>,
    size: f32,
    pub inv_inertia: f32,
    is_edited: bool,
}

impl JointEnd {
    pub const GROUND: Self = Self {
        frame: Frame::GROUND,
        centre_of_mass: DVec2::ZERO,
        radius: None,
        size: f32::INFINITY,
        inv_inertia: 0.0,
        is_edited: false,
    };

    #[inline]
    pub fn new(body: &Body, sim: &BodySim) -> Self {
        let (Sweep { centre, angle, rot, .. }, is_round) = (sim.sweep, sim.has(Traits::ROUND));
        Self {
            frame: Frame { centre, angle, rot: if is_round { Pose::new(centre, angle).rot } else { rot } },
            centre_of_mass: if is_round { DVec2::ZERO } else { body.shape.centre() },
            radius: sim.is_free().then_some(sim.radius),
            size: if sim.is_free() { sim.size } else { f32::INFINITY },
            inv_inertia: sim.inv_inertia,
            is_edited: sim.dirty.contains(Dirty::EDITED),
        }
    }
}

/// A joint, as it stands.
pub struct Active {
    index: u32,
    bodies: [u32; 2],
    /// From the centres of mass, unturned.
    arms: [DVec2; 2],
    pub anchors: [Anchor; 2],
    guide: Guide,
    axes: Range<usize>,
    /// The smaller size of its bodies, and the length that turns its angles into pixels.
    size: f64,
    pub length: f64,
    /// Whether each body has no other joint, and so swings about this one.
    is_only_joint: [bool; 2],
    /// Whether the script has just changed one of its bodies.
    is_edited: bool,
}

/// A constraint, as it stands.
pub struct Axis {
    pub constraint: Constraint,
    pub value: f64,
    pub jacobian: Jacobian,
    /// The index of its row in the last kick, or `usize::MAX`.
    row: usize,
    /// The rate at which its offset changes in this tick.
    pub closing: f64,
    /// The speed along it that the last turn has left over. The next turn takes that back, so a kick leaves it alone.
    residual: f64,
    /// Its speed during the last drift.
    drift_speed: f64,
}

impl Axis {
    /// For a lock or a limit: by how much the value exceeds its goal, and the bounds of the impulse.
    #[inline]
    pub fn goal(&self) -> Option<(f64, [f64; 2])> {
        let error = |goal: f64| self.value - goal - self.constraint.strain.offset - self.constraint.strain.stretch;
        match self.constraint.law {
            Law::Lock(goal) => Some((error(goal), UNBOUNDED)),
            Law::AtLeast(goal) => Some((error(goal), [0.0, f64::INFINITY])),
            Law::AtMost(goal) => Some((error(goal), [f64::NEG_INFINITY, 0.0])),
            Law::Motor { .. } | Law::Spring { .. } => None,
        }
    }
}

/// Splits an error into the part that a limit still has to go, and the part by which a lock or limit is broken.
#[inline]
fn split(error: f64, [low, high]: [f64; 2]) -> (f64, f64) {
    if (low == 0.0 && error > 0.0) || (high == 0.0 && error < 0.0) { (error, 0.0) } else { (0.0, error) }
}

/// The times of a kick, in ticks.
#[derive(Clone, Copy)]
pub struct Kick {
    /// For how long the forces act.
    pub span: f64,
    /// For how long the bodies will then move.
    pub step: f64,
}

/// The joints of one island.
#[derive(Default)]
pub struct JointRows {
    joints: Vec<Active>,
    axes: Vec<Axis>,
}

impl JointRows {
    pub fn clear(&mut self) {
        self.joints.clear();
        self.axes.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    /// Adds a joint between two bodies of the solve. For a fixed point the second is one at the origin, unturned.
    pub fn add(&mut self, index: u32, joint: &Joint, bodies: [u32; 2], ends: [Option<(&Body, &BodySim)>; 2]) {
        let axes = self.axes.len()..self.axes.len() + joint.constraints.len();
        let members = ends.map(|end| end.map_or(JointEnd::GROUND, |(body, sim)| JointEnd::new(body, sim)));
        let active = Active { axes, ..Active::new(index, joint, bodies, members.each_ref()) };
        self.axes.extend(joint.constraints.iter().map(|constraint| active.axis(constraint)));
        self.joints.push(active);
    }

    /// Ends the adding. Marks in `has_lever` each body that some joint holds off its centre.
    pub fn finish(&mut self, has_lever: &mut [bool]) {
        let mut counts = smallvec::SmallVec::<[u8; 128]>::from_elem(0, has_lever.len());
        for joint in &self.joints {
            for (body, arm) in joint.bodies.into_iter().zip(joint.arms) {
                counts[body as usize] = counts[body as usize].saturating_add(1);
                has_lever[body as usize] |= arm != DVec2::ZERO;
            }
            has_lever[joint.bodies[1] as usize] |= joint.has_rail();
        }
        self.joints
            .iter_mut()
            .for_each(|joint| joint.is_only_joint = joint.bodies.map(|body| counts[body as usize] == 1));
    }

    /// Measures every constraint where the bodies now are.
    pub fn measure(&mut self, frames: &[Frame]) {
        for joint in &mut self.joints {
            joint.anchors = joint.anchors_in(frames);
            for axis in &mut self.axes[joint.axes.clone()] {
                (axis.value, axis.jacobian) = axis.constraint.coordinate.measure(&joint.anchors, &joint.guide);
            }
        }
    }

    /// Moves the goals of the joints that are pulling themselves together, and of those that are stretching.
    pub fn advance(&mut self, masses: &Masses, time: f64) {
        for joint in &self.joints {
            for axis in &mut self.axes[joint.axes.clone()] {
                let (constraint, most) = (&mut axis.constraint, joint.most_stretch());
                constraint.strain.offset += axis.closing * time;
                if !constraint.coordinate.is_angular() {
                    let rate = -constraint.strain.force / joint.gain(constraint, masses)
                        - JOINT_RECOVERY * constraint.strain.stretch;
                    constraint.strain.stretch = (constraint.strain.stretch + rate * time).max(-most).min(most);
                }
            }
        }
    }

    /// The substeps a tick that would follow every swing and vibration.
    pub fn substep_rate(&self, masses: &Masses, motions: &[DVec3]) -> f64 {
        let mut rate_squared = 0.0f64;
        for joint in &self.joints {
            for axis in &self.axes[joint.axes.clone()] {
                if let Law::Spring { stiffness, .. } = axis.constraint.law {
                    rate_squared = rate_squared
                        .max(stiffness * masses.response(joint.bodies, &axis.jacobian) / SUBSTEP_ANGLE.powi(2));
                }
            }
            let tension = |constraint: &Constraint| constraint.strain.force + constraint.strain.turning_force;
            joint.visit_sideways(&self.axes, masses, tension, |jacobian, lever, stiffness, response| {
                let swing = speed_of(joint.bodies, jacobian, motions) / lever;
                rate_squared = rate_squared
                    .max((swing / SUBSTEP_ANGLE).powi(2))
                    .max(stiffness * response / TENSION_ANGLES[0].powi(2));
            });
        }
        rate_squared.sqrt()
    }

    pub fn store(&self, constraints: &mut Vec<Strained>) {
        for joint in &self.joints {
            for (axis, number) in self.axes[joint.axes.clone()].iter().zip(0..) {
                let strain =
                    Strain { offset: joint.settled(axis, axis.constraint.strain.offset), ..axis.constraint.strain };
                constraints.push(Strained { joint: joint.index, number, strain });
            }
        }
    }
}

impl Active {
    #[inline(always)]
    pub fn new(index: u32, joint: &Joint, bodies: [u32; 2], [a, b]: [&JointEnd; 2]) -> Self {
        let arms = [joint.anchors[0] - a.centre_of_mass, joint.anchors[1] - b.centre_of_mass];
        let reach = |member: &JointEnd, arm: DVec2| member.radius.map_or(0.0, |radius| radius + arm.length());
        Self {
            index,
            bodies,
            arms,
            anchors: [a.frame.anchor(arms[0]), b.frame.anchor(arms[1])],
            guide: joint.guide.as_deref().copied().unwrap_or_default(),
            axes: 0..0,
            size: a.size.min(b.size).into(),
            length: reach(a, arms[0]).max(reach(b, arms[1])),
            is_only_joint: [true; 2],
            is_edited: a.is_edited | b.is_edited,
        }
    }

    /// One of its constraints at the start of a tick. If the script has put it out of place, it starts to pull together.
    #[inline(always)]
    pub fn axis(&self, constraint: &Constraint) -> Axis {
        let (value, jacobian) = constraint.coordinate.measure(&self.anchors, &self.guide);
        let is_pulling = constraint.strain.offset != 0.0;
        let constraint =
            Constraint { strain: Strain { offset: 0.0, impulse: 0.0, ..constraint.strain }, ..*constraint };
        let mut axis =
            Axis { constraint, value, jacobian, row: usize::MAX, closing: 0.0, residual: 0.0, drift_speed: 0.0 };
        if let Some((error, bounds)) = axis.goal().filter(|_| self.is_edited || is_pulling) {
            let (broken, pixel) = (split(error, bounds).1, self.pixel(&axis));
            if broken.abs() > MARGIN * self.size * pixel || is_pulling {
                let span = if matches!(constraint.coordinate, Coordinate::Distance | Coordinate::Pulley) {
                    self.length + value
                } else {
                    self.length * pixel
                };
                let speed = (JOINT_PULL_SPEED * span).max(PARTING_SHARE * broken.abs());
                axis.constraint.strain.offset = broken;
                axis.closing = -broken.clamp(-speed, speed);
            }
        }
        axis
    }

    /// An offset, or 0 once it is too small to matter.
    #[inline]
    pub fn settled(&self, axis: &Axis, offset: f64) -> f64 {
        if offset.abs() > SLOP * self.size * self.pixel(axis) { offset } else { 0.0 }
    }

    #[inline]
    fn anchors_in(&self, frames: &[Frame]) -> [Anchor; 2] {
        [frames[self.bodies[0] as usize].anchor(self.arms[0]), frames[self.bodies[1] as usize].anchor(self.arms[1])]
    }

    /// Whether the axis is a lock, or a limit that is reached.
    #[inline]
    fn is_at_goal(&self, axis: &Axis) -> bool {
        axis.goal().is_some_and(|(error, bounds)| split(error, bounds).0.abs() <= SLOP * self.size * self.pixel(axis))
    }

    #[inline]
    fn has_rail(&self) -> bool {
        self.guide.axis != DVec2::ZERO
    }

    #[inline]
    fn most_stretch(&self) -> f64 {
        MOST_STRETCH * SLOP * self.size
    }

    /// The force for each pixel a tick at which a lock or limit stretches. It grows rigid toward the end of its stretch.
    /// If it gave way beyond that, the projection would have to pull the bodies back, and that would do work on them.
    #[inline]
    fn gain(&self, constraint: &Constraint, masses: &Masses) -> f64 {
        let left = 1.0 - (constraint.strain.stretch / self.most_stretch()).powi(2);
        masses.total * JOINT_GAIN / left.max(JOINT_GAIN / RIGID_GAIN)
    }

    /// A pixel in the unit of the axis.
    #[inline]
    pub fn pixel(&self, axis: &Axis) -> f64 {
        if axis.constraint.coordinate.is_angular() { 1.0 / self.length } else { 1.0 }
    }

    /// Visits each motion that turns a link or an arm of the joint: its Jacobian, the lever that makes its speed an
    /// angle, the stiffness that the joint's force gives it, and its response.
    #[inline]
    fn visit_sideways(
        &self,
        axes: &[Axis],
        masses: &Masses,
        force_of: impl Fn(&Constraint) -> f64,
        mut visit: impl FnMut(&Jacobian, f64, f64, f64),
    ) {
        let mut force_squared = 0.0;
        for axis in axes[self.axes.clone()].iter().filter(|axis| !axis.constraint.coordinate.is_angular()) {
            let force = force_of(&axis.constraint);
            force_squared += force * force;
            let is_slack = force == 0.0 && !matches!(axis.constraint.law, Law::Lock(_));
            if axis.constraint.coordinate == Coordinate::Distance && !is_slack {
                let across = axis.jacobian[0].truncate().perp();
                let jacobian = [
                    across.extend(self.anchors[0].arm.perp_dot(across)),
                    -across.extend(self.anchors[1].arm.perp_dot(across)),
                ];
                let length = axis.value.max(SLOP * self.size);
                visit(&jacobian, length, force.abs() / length, masses.response(self.bodies, &jacobian));
            }
            for side in (0..2).filter(|_| axis.constraint.coordinate == Coordinate::Pulley && !is_slack) {
                let (anchor, pull) = (&self.anchors[side], axis.jacobian[side].truncate());
                let (across, mut jacobian) = (pull.normalize().perp(), [DVec3::ZERO; 2]);
                jacobian[side] = across.extend(anchor.arm.perp_dot(across));
                // A body that has reached its pulley has no swing left to follow.
                let length = anchor.point.distance(self.guide.over[side]).max(self.size);
                visit(&jacobian, length, (force * pull).length() / length, masses.response(self.bodies, &jacobian));
            }
        }
        for side in 0..2 {
            let scale = masses.scales[self.bodies[side] as usize];
            // A rail's lever reaches to wherever the first body has slid.
            let arm_squared = match side == 1 && self.has_rail() {
                true => (self.anchors[1].arm + self.anchors[0].point - self.anchors[1].point).length_squared(),
                false => self.arms[side].length_squared(),
            };
            if arm_squared == 0.0 || scale.z == 0.0 {
                continue;
            }
            let orbit = if self.is_only_joint[side] { arm_squared / (scale.x * scale.x) } else { 0.0 };
            let mut jacobian = [DVec3::ZERO; 2];
            jacobian[side] = DVec3::Z;
            visit(&jacobian, 1.0, (force_squared * arm_squared).sqrt(), 1.0 / (1.0 / (scale.z * scale.z) + orbit));
        }
    }
}
