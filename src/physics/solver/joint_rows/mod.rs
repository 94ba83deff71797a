//! The joints of an island as they stand during a solve. Both solvers keep their joints here.

mod phases;

use super::system::{Masses, UNBOUNDED, speed_of};
use crate::geometry::Pose;
use crate::physics::body::{Body, BodySim, Dirty};
use crate::physics::joint::{Anchor, Constraint, Coordinate, Jacobian, Joint, Law};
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
    pub fn pose(&self) -> Pose {
        Pose { pos: self.centre, rot: self.rot }
    }

    /// The frame after a change of x, y and angle.
    #[inline]
    pub fn moved(&self, by: DVec3, has_lever: bool) -> Self {
        let angle = self.angle + by.z;
        let rot = if has_lever && by.z != 0.0 { Pose::new(self.centre, angle).rot } else { self.rot };
        Self { centre: self.centre + by.truncate(), angle, rot }
    }
}

struct Active {
    index: u32,
    bodies: [u32; 2],
    /// From the centres of mass, unturned.
    arms: [DVec2; 2],
    anchors: [Anchor; 2],
    axes: Range<usize>,
    /// The smaller size of its bodies, and the length that turns its angles into pixels.
    size: f64,
    length: f64,
    /// Whether each body has no other joint, and so swings about this one.
    is_only_joint: [bool; 2],
}

/// A constraint, as it stands.
struct Axis {
    constraint: Constraint,
    value: f64,
    jacobian: Jacobian,
    /// The index of its row in the last kick, or `usize::MAX`.
    row: usize,
    /// The rate at which its offset changes in this tick.
    closing: f64,
    /// The speed along it that the last turn has left over. The next turn takes that back, so a kick leaves it alone.
    residual: f64,
    /// Its speed during the last drift.
    drift_speed: f64,
}

impl Axis {
    /// For a lock or a limit: by how much the value exceeds its goal, and the bounds of the impulse.
    #[inline]
    fn goal(&self) -> Option<(f64, [f64; 2])> {
        let error = |goal: f64| self.value - goal - self.constraint.offset - self.constraint.stretch;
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
    pub fn add(
        &mut self,
        index: u32,
        joint: &Joint,
        bodies: [u32; 2],
        ends: [Option<(&Body, &BodySim)>; 2],
        frames: &[Frame],
    ) {
        let arms =
            [0, 1].map(|side| joint.anchors[side] - ends[side].map_or(DVec2::ZERO, |(body, _)| body.shape.centre()));
        let free = || {
            ends.iter()
                .zip(arms)
                .filter_map(|(end, arm)| end.filter(|(_, sim)| sim.is_free()).map(|(_, sim)| (sim, arm)))
        };
        let size = free().map(|(sim, _)| f64::from(sim.size)).fold(f64::INFINITY, f64::min);
        let length = free().map(|(sim, arm)| sim.radius + arm.length()).fold(0.0, f64::max);
        let axes = self.axes.len()..self.axes.len() + joint.constraints.len();
        let mut active =
            Active { index, bodies, arms, anchors: Default::default(), axes, size, length, is_only_joint: [true; 2] };
        active.anchors = active.anchors_in(frames);
        let is_edited = ends.iter().flatten().any(|(_, sim)| sim.dirty.contains(Dirty::EDITED));
        for constraint in &joint.constraints {
            let (value, jacobian) = constraint.coordinate.measure(&active.anchors);
            let mut axis = Axis {
                constraint: Constraint { offset: 0.0, ..*constraint },
                value,
                jacobian,
                row: usize::MAX,
                closing: 0.0,
                residual: 0.0,
                drift_speed: 0.0,
            };
            if let Some((error, bounds)) = axis.goal().filter(|_| is_edited || constraint.offset != 0.0) {
                let (broken, pixel) = (split(error, bounds).1, active.pixel(&axis));
                if broken.abs() > MARGIN * size * pixel || constraint.offset != 0.0 {
                    let span =
                        if constraint.coordinate == Coordinate::Distance { length + value } else { length * pixel };
                    let speed = (JOINT_PULL_SPEED * span).max(PARTING_SHARE * broken.abs());
                    axis.constraint.offset = broken;
                    axis.closing = -broken.clamp(-speed, speed);
                }
            }
            self.axes.push(axis);
        }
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
                (axis.value, axis.jacobian) = axis.constraint.coordinate.measure(&joint.anchors);
            }
        }
    }

    /// Moves the goals of the joints that are pulling themselves together, and of those that are stretching.
    pub fn advance(&mut self, masses: &Masses, time: f64) {
        for joint in &self.joints {
            for axis in &mut self.axes[joint.axes.clone()] {
                let (constraint, most) = (&mut axis.constraint, joint.most_stretch());
                constraint.offset += axis.closing * time;
                if !constraint.coordinate.is_angular() {
                    let rate = -constraint.force / joint.gain(constraint, masses) - JOINT_RECOVERY * constraint.stretch;
                    constraint.stretch = (constraint.stretch + rate * time).max(-most).min(most);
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
            let tension = |constraint: &Constraint| constraint.force + constraint.turning_force;
            joint.visit_sideways(&self.axes, masses, tension, |jacobian, lever, stiffness, response| {
                let swing = speed_of(joint.bodies, jacobian, motions) / lever;
                rate_squared = rate_squared
                    .max((swing / SUBSTEP_ANGLE).powi(2))
                    .max(stiffness * response / TENSION_ANGLES[0].powi(2));
            });
        }
        rate_squared.sqrt()
    }

    /// Hands out each constraint with the index of its joint.
    pub fn store(&self, constraints: &mut Vec<(u32, Constraint)>) {
        for joint in &self.joints {
            for axis in &self.axes[joint.axes.clone()] {
                let offset = axis.constraint.offset;
                let offset = if offset.abs() > SLOP * joint.size * joint.pixel(axis) { offset } else { 0.0 };
                constraints.push((joint.index, Constraint { offset, ..axis.constraint }));
            }
        }
    }
}

impl Active {
    #[inline]
    fn anchors_in(&self, frames: &[Frame]) -> [Anchor; 2] {
        [0, 1].map(|side| {
            let frame = &frames[self.bodies[side] as usize];
            let arm = frame.rot.rotate(self.arms[side]);
            Anchor { point: frame.centre + arm, arm, angle: frame.angle }
        })
    }

    #[inline]
    fn most_stretch(&self) -> f64 {
        MOST_STRETCH * SLOP * self.size
    }

    /// The force for each pixel a tick at which a lock or limit stretches. It grows rigid toward the end of its stretch.
    /// If it gave way beyond that, the projection would have to pull the bodies back, and that would do work on them.
    #[inline]
    fn gain(&self, constraint: &Constraint, masses: &Masses) -> f64 {
        let left = 1.0 - (constraint.stretch / self.most_stretch()).powi(2);
        masses.total * JOINT_GAIN / left.max(JOINT_GAIN / RIGID_GAIN)
    }

    /// A pixel in the unit of the axis.
    #[inline]
    fn pixel(&self, axis: &Axis) -> f64 {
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
        }
        for side in 0..2 {
            let scale = masses.scales[self.bodies[side] as usize];
            if self.arms[side] == DVec2::ZERO || scale.z == 0.0 {
                continue;
            }
            let arm_squared = self.arms[side].length_squared();
            let orbit = if self.is_only_joint[side] { arm_squared / (scale.x * scale.x) } else { 0.0 };
            let mut jacobian = [DVec3::ZERO; 2];
            jacobian[side] = DVec3::Z;
            visit(&jacobian, 1.0, (force_squared * arm_squared).sqrt(), 1.0 / (1.0 / (scale.z * scale.z) + orbit));
        }
    }
}
