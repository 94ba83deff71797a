//! The rows that a joint's constraints have in each phase of a substep: kick, impact, turn and projection.

use super::{Active, Axis, Frame, JointRows, Kick, split};
use crate::physics::joint::{Anchor, Constraint, Law};
use crate::physics::solver::system::{Masses, Row, UNBOUNDED, speed_of};
use crate::physics::tuning::{
    DIRECT_SUBSTEPS, JOINT_GAIN, JOINT_RECOVERY, RIGID_GAIN, SLOP, SUBSTEP_ANGLE, TENSION_ANGLES,
};
use glam::DVec3;

/// The part of a spring's stiffness whose swing a step can't follow.
#[inline]
fn unresolved(stiffness: f64, response: f64, step: f64) -> f64 {
    (stiffness - SUBSTEP_ANGLE * SUBSTEP_ANGLE / (response * step * step)).max(0.0)
}

/// A spring's force for each unit of speed. The force is that at the end of the step for as much of the stiffness as the
/// step can't follow.
#[inline]
pub fn spring_gain(stiffness: f64, damping: f64, response: f64, step: f64) -> f64 {
    2.0 * damping * (stiffness / response).sqrt() + unresolved(stiffness, response, step) * step
}

impl JointRows {
    /// The rows of a kick. Each lock and limit also closes `correction` of its error in the step.
    pub fn kick_rows(&mut self, masses: &Masses, Kick { span, step }: Kick, correction: f64, rows: &mut Vec<Row>) {
        for joint in &self.joints {
            // The speeds that the limits so far leave to a motor, and the coordinate that they are on.
            let (mut allowed, mut limited) = (UNBOUNDED, None);
            for axis in &mut self.axes[joint.axes.clone()] {
                if limited.replace(axis.constraint.coordinate) != limited {
                    allowed = UNBOUNDED;
                }
                let pixel = joint.pixel(axis);
                let rigid = RIGID_GAIN * masses.total / (pixel * pixel);
                let impulse = axis.constraint.strain.force * span;
                let mut row =
                    Row { bodies: joint.bodies, jacobian: axis.jacobian, bounds: UNBOUNDED, impulse, ..Row::default() };
                match axis.constraint.law {
                    Law::Motor { speed, strength } => {
                        row.target = speed.min(allowed[1]).max(allowed[0]);
                        // It is softer than a lock or a contact, so that it stalls against them.
                        row.gain = rigid / 100.0;
                        row.bounds = [-strength * span, strength * span];
                    }
                    Law::Spring { rest, stiffness, damping } => {
                        let response = masses.response(joint.bodies, &axis.jacobian);
                        row.base = -stiffness * (axis.value - rest) * span;
                        row.gain = spring_gain(stiffness, damping, response, step) * span;
                        if response == 0.0 || row.gain > rigid {
                            (row.base, row.gain) =
                                (if response == 0.0 { 0.0 } else { row.base * rigid / row.gain }, rigid);
                        }
                    }
                    Law::Lock(_) | Law::AtLeast(_) | Law::AtMost(_) => {
                        let Some((error, bounds)) = axis.goal() else { continue };
                        let ((room, broken), most) = (split(error, bounds), joint.length * pixel);
                        let recovery = JOINT_RECOVERY * axis.constraint.strain.stretch
                            + (correction * broken / step).clamp(-most, most);
                        row.target = axis.closing + axis.residual - room / step - recovery;
                        row.bounds = bounds;
                        row.gain = if axis.constraint.coordinate.is_angular() {
                            rigid
                        } else {
                            joint.gain(&axis.constraint, masses) * span.max(0.5 / DIRECT_SUBSTEPS[1])
                        };
                        if bounds != UNBOUNDED {
                            allowed[usize::from(bounds[1] == 0.0)] = row.target;
                        }
                    }
                }
                axis.row = rows.len();
                rows.push(row);
            }
        }
        // Geometric stiffness: tension makes a link vibrate sideways. What the step can't follow of that is implicit.
        for joint in &self.joints {
            joint.visit_sideways(
                &self.axes,
                masses,
                |constraint| constraint.strain.force,
                |jacobian, _, stiffness, response| {
                    let excess = stiffness - TENSION_ANGLES[1].powi(2) / (response * step * step);
                    if excess > 0.0 {
                        let gain = (excess * step * span).min(RIGID_GAIN / response);
                        rows.push(Row {
                            bodies: joint.bodies,
                            jacobian: *jacobian,
                            gain,
                            bounds: UNBOUNDED,
                            ..Row::default()
                        });
                    }
                },
            );
        }
    }

    /// Keeps the forces that the rows of a kick came to.
    pub fn read_kick(&mut self, rows: &[Row], span: f64) {
        self.axes
            .iter_mut()
            .for_each(|axis| axis.constraint.strain.force = rows.get(axis.row).map_or(0.0, |row| row.impulse / span));
    }

    /// Adds up the impulses of a kick that lasted for `span`, and of the turn for a `step`.
    pub fn note_impulses(&mut self, span: f64, step: f64) {
        for Axis { constraint: Constraint { strain, .. }, .. } in &mut self.axes {
            strain.impulse += strain.force * span + strain.turning_force * step;
        }
    }

    /// For a solver that has no turns.
    pub fn forget_turns(&mut self) {
        self.axes.iter_mut().for_each(|axis| axis.constraint.strain.turning_force = 0.0);
    }

    /// The rows that an impact must keep: the locks, and the limits that are reached.
    pub fn impact_rows(&self, masses: &Masses, rows: &mut Vec<Row>) {
        self.visit_goals(masses, |joint, axis, _, row| {
            rows.extend(joint.is_at_goal(axis).then_some(Row { target: axis.closing, ..row }));
        });
    }

    /// Adds up the impulses that those rows came to.
    pub fn note_impact(&mut self, rows: &[Row]) {
        let mut rows = rows.iter();
        for joint in &self.joints {
            for axis in self.axes[joint.axes.clone()].iter_mut().filter(|axis| joint.is_at_goal(axis)) {
                axis.constraint.strain.impulse += rows.next().map_or(0.0, |row| row.impulse);
            }
        }
    }

    /// The rows of a turn: each lock keeps its speed along its Jacobian at the `middle` of the step.
    pub fn turn_rows(&self, masses: &Masses, middle: &[Frame], motions: &[DVec3], step: f64, rows: &mut Vec<Row>) {
        let mut anchors = (u32::MAX, [Anchor::default(); 2]);
        self.visit_goals(masses, |joint, axis, (error, bounds), row| {
            if anchors.0 != joint.index {
                anchors = (joint.index, joint.anchors_in(middle));
            }
            let (room, held) = (split(error, bounds).0, axis.constraint.strain.force * step / 2.0);
            let jacobian = axis.constraint.coordinate.measure(&anchors.1, &joint.guide).1;
            rows.push(
                match bounds == UNBOUNDED || (held != 0.0 && room.abs() <= SLOP * joint.size * joint.pixel(axis)) {
                    // A limit may give back as much as it bore in the kick.
                    true => Row {
                        jacobian,
                        target: row.speed(motions) - axis.residual,
                        bounds: bounds.map(|bound| bound - held),
                        ..row
                    },
                    false => Row { jacobian, target: axis.closing - room / step, ..row },
                },
            );
        });
    }

    /// The rows with which a turn carries along the springs that are too stiff for the step.
    pub fn stiff_spring_rows(
        &self,
        masses: &Masses,
        middle: &[Frame],
        motions: &[DVec3],
        step: f64,
        rows: &mut Vec<Row>,
    ) {
        for joint in &self.joints {
            for axis in &self.axes[joint.axes.clone()] {
                let Law::Spring { stiffness, .. } = axis.constraint.law else { continue };
                let excess = unresolved(stiffness, masses.response(joint.bodies, &axis.jacobian), step);
                if excess > 0.0 {
                    let jacobian = axis.constraint.coordinate.measure(&joint.anchors_in(middle), &joint.guide).1;
                    let target = speed_of(joint.bodies, &axis.jacobian, motions);
                    rows.push(Row {
                        bodies: joint.bodies,
                        jacobian,
                        target,
                        gain: excess * step * step,
                        bounds: UNBOUNDED,
                        ..Row::default()
                    });
                }
            }
        }
    }

    /// Keeps the forces that the rows of a turn came to.
    pub fn read_turn(&mut self, rows: &[Row], step: f64) {
        let axes = self.axes.iter_mut().filter(|axis| axis.goal().is_some());
        for (axis, row) in axes.zip(rows) {
            axis.constraint.strain.turning_force = 2.0 * row.impulse / step;
            axis.drift_speed = row.target;
        }
    }

    /// Notes by how much the speeds of the locks now differ from those with which they drifted.
    pub fn note_residuals(&mut self, motions: &[DVec3]) {
        for joint in &self.joints {
            for axis in
                self.axes[joint.axes.clone()].iter_mut().filter(|axis| matches!(axis.constraint.law, Law::Lock(_)))
            {
                axis.residual = speed_of(joint.bodies, &axis.jacobian, motions) - axis.drift_speed;
            }
        }
    }

    pub fn forget_residuals(&mut self) {
        self.axes.iter_mut().for_each(|axis| axis.residual = 0.0);
    }

    /// The rows that move the bodies back onto the locks and limits. Says whether any is off by more than it should be.
    pub fn position_rows(&self, masses: &Masses, rows: &mut Vec<Row>) -> bool {
        let mut is_off = false;
        self.visit_goals(masses, |joint, axis, (error, bounds), row| {
            let ((room, broken), slop) = (split(error, bounds), SLOP * joint.size * joint.pixel(axis));
            is_off |= broken.abs() > 2.0 * slop;
            rows.push(Row {
                target: broken.clamp(-slop, slop) - broken - room,
                gain: row.gain * (JOINT_GAIN / RIGID_GAIN),
                ..row
            });
        });
        is_off
    }

    /// Visits each lock and limit, with a rigid row for it.
    #[inline]
    fn visit_goals(&self, masses: &Masses, mut visit: impl FnMut(&Active, &Axis, (f64, [f64; 2]), Row)) {
        for joint in &self.joints {
            for axis in &self.axes[joint.axes.clone()] {
                if let Some((error, bounds)) = axis.goal() {
                    let gain = RIGID_GAIN * masses.total / joint.pixel(axis).powi(2);
                    visit(
                        joint,
                        axis,
                        (error, bounds),
                        Row { bodies: joint.bodies, jacobian: axis.jacobian, gain, bounds, ..Row::default() },
                    );
                }
            }
        }
    }
}
