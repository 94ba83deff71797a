//! Fills a mesh's batches from its joints, and takes the forces back.

use super::kernel::{AxisBatch, FAR, PinBatch};
use super::{Link, Segment};
use crate::physics::joint::{Constraint, Coordinate, Joint, Law, Strain};
use crate::physics::solver::Setting;
use crate::physics::solver::iterative::lanes::Lanes;
use crate::physics::solver::joint_rows::{Active, Axis, JointEnd, spring_gain};
use crate::physics::solver::results::Strained;
use crate::physics::tuning::{MESH_SOFTNESS, TENSION_ANGLES};
use glam::DVec2;

pub(super) struct Reader<'a> {
    pub setting: Setting<'a>,
    pub members: &'a [JointEnd],
    pub step: f32,
}

#[inline(always)]
fn set([x, y]: &mut [Lanes; 2], lane: usize, value: DVec2) {
    (x[lane], y[lane]) = (value.x as f32, value.y as f32);
}

impl Segment<'_> {
    pub(super) fn count(&mut self, links: &[Link]) {
        for link in links {
            match link.is_pin {
                true => self.pins.count(link.colour),
                false => self.axes.count(link.colour),
            }
        }
    }

    pub(super) fn fill(&mut self, reader: &Reader, links: &[Link]) {
        self.notes.strained.clear();
        self.pins.begin();
        self.axes.begin();
        for link in links {
            let joint = &reader.setting.space.joints.list[link.joint as usize].1;
            let members = [reader.member(link.states[0], Some(joint.a)), reader.member(link.states[1], joint.b)];
            let active = Active::new(link.joint, joint, [0, 1], [&members[0], &members[1]]);
            let first = self.axis(&active, joint, link, link.number);
            let mut force_squared = first.constraint.strain.force.powi(2);
            if link.is_pin {
                let ((batch, lane), second) = (self.pins.next(link.colour), self.axis(&active, joint, link, 1));
                force_squared += second.constraint.strain.force.powi(2);
                self.pins.all[batch].fill(lane, link, &active, [&first, &second], reader.step);
            } else {
                let (batch, lane) = self.axes.next(link.colour);
                self.axes.all[batch].fill(lane, link, &active, &first, joint, reader);
            }
            // Tension makes a body that is held off its centre swing to and fro. For one whose swing a substep could not
            // follow, the inertia is raised until it can.
            let most = (TENSION_ANGLES[1] / f64::from(reader.step)).powi(2);
            for side in (0..2).filter(|_| !first.constraint.coordinate.is_angular()) {
                let torque_squared = force_squared * active.anchors[side].arm.length_squared();
                if torque_squared * f64::from(members[side].inv_inertia).powi(2) > most * most {
                    self.notes.steadied.push((link.states[side], (most / torque_squared.sqrt()) as f32));
                }
            }
        }
    }

    /// Also starts the constraint's new state.
    #[inline(always)]
    fn axis(&mut self, active: &Active, joint: &Joint, link: &Link, number: u8) -> Axis {
        let axis = axis_of(active, &joint.constraints[usize::from(number)]);
        let offset = active.settled(&axis, axis.constraint.strain.offset + axis.closing);
        self.notes.strained.push(Strained {
            joint: link.joint,
            number: number.into(),
            strain: Strain { offset, ..Strain::default() },
        });
        axis
    }

    pub(super) fn read_forces(&mut self, links: &[Link], rate: f32) {
        self.pins.rewind();
        self.axes.rewind();
        let mut strained = self.notes.strained.iter_mut();
        let mut give =
            |impulse: f32| strained.next().into_iter().for_each(|it| it.strain.force = (impulse * rate).into());
        for link in links {
            if link.is_pin {
                let (batch, lane) = self.pins.next(link.colour);
                self.pins.all[batch].impulse.iter().for_each(|impulse| give(impulse[lane]));
            } else {
                let (batch, lane) = self.axes.next(link.colour);
                give(self.axes.all[batch].impulse[lane]);
            }
        }
    }
}

/// A joint of a mesh gives way by its softness, so it has no stretch of its own.
#[inline(always)]
fn axis_of(active: &Active, constraint: &Constraint) -> Axis {
    active.axis(&Constraint { strain: Strain { stretch: 0.0, ..constraint.strain }, ..*constraint })
}

impl Reader<'_> {
    #[inline(always)]
    fn member(&self, state: u32, slot: Option<u32>) -> JointEnd {
        // All that stands still has the state 0.
        match slot.filter(|_| state == 0) {
            Some(slot) => JointEnd::new(self.setting.space.body(slot), &self.setting.sims[slot as usize]),
            None => self.members[state as usize],
        }
    }
}

impl PinBatch {
    #[inline(always)]
    fn fill(&mut self, lane: usize, link: &Link, active: &Active, axes: [&Axis; 2], step: f32) {
        self.ends.join(lane, link.states);
        for (side, anchor) in active.anchors.iter().enumerate() {
            set(&mut self.first_arms[side], lane, anchor.arm);
            set(&mut self.arms[side], lane, anchor.arm);
        }
        for (way, axis) in axes.iter().enumerate() {
            self.error[way][lane] = axis.goal().map_or(0.0, |(error, _)| error as f32);
            self.closing[way][lane] = axis.closing as f32;
            self.impulse[way][lane] = axis.constraint.strain.force as f32 * step;
        }
        self.most[lane] = active.length as f32;
    }
}

impl AxisBatch {
    fn fill(&mut self, lane: usize, link: &Link, active: &Active, axis: &Axis, joint: &Joint, reader: &Reader) {
        let (Constraint { coordinate, law, strain }, step) = (axis.constraint, f64::from(reader.step));
        let (offset, way) = (active.anchors[0].point - active.anchors[1].point, axis.jacobian[0].truncate());
        let (follows, twist) = match coordinate {
            Coordinate::X | Coordinate::Y => (0.0, 0.0),
            Coordinate::Distance => (1.0, 0.0),
            Coordinate::Angle => (0.0, 1.0),
            Coordinate::Along | Coordinate::Across | Coordinate::Pulley | Coordinate::Gear => {
                unreachable!("a mesh has no guided joints")
            }
        };
        self.ends.join(lane, link.states);
        (self.follows[lane], self.twist[lane]) = (follows, twist);
        set(&mut self.first_offset, lane, offset);
        set(&mut self.way, lane, way);
        self.first_value[lane] = offset.dot(way) as f32;
        for (side, anchor) in active.anchors.iter().enumerate() {
            set(&mut self.first_arms[side], lane, anchor.arm * f64::from(1.0 - twist));
            self.levers[side][lane] = (axis.jacobian[side].z * [1.0, -1.0][side]) as f32;
        }
        self.closing[lane] = axis.closing as f32;
        self.impulse[lane] = (strain.force * step) as f32;
        self.most[lane] = (active.length * active.pixel(axis)) as f32;

        let goal_of = |axis: &Axis| axis.goal().map_or(0.0, |(error, _)| -error as f32);
        let lock = |goal: f32| Rule { goals: [goal; 2], ..Rule::RIGID };
        let rule = match law {
            Law::Lock(_) => lock(goal_of(axis)),
            Law::AtLeast(_) => Rule { goals: [goal_of(axis), FAR], speed: -FAR, bounds: [0.0, FAR], ..Rule::RIGID },
            Law::AtMost(_) => Rule { goals: [-FAR, goal_of(axis)], speed: FAR, bounds: [-FAR, 0.0], ..Rule::RIGID },
            Law::Motor { speed, strength } => {
                let (mut goals, most) = ([-FAR, FAR], ((strength * step) as f32).min(FAR));
                for limit in joint.constraints.iter().filter(|other| other.coordinate == coordinate) {
                    if let Law::AtLeast(_) | Law::AtMost(_) = limit.law {
                        goals[usize::from(matches!(limit.law, Law::AtMost(_)))] = goal_of(&axis_of(active, limit));
                    }
                }
                Rule { goals, speed: speed as f32, bounds: [-most, most], leaks: [0.0; 2], ..Rule::RIGID }
            }
            Law::Spring { rest, stiffness, damping } => {
                let ends = reader.setting.ends_of(joint).into_iter().zip(axis.jacobian);
                let responses = ends.filter_map(|(end, row)| {
                    let sim = end?.1;
                    Some(
                        f64::from(sim.inv_mass) * row.truncate().length_squared()
                            + f64::from(sim.inv_inertia) * row.z * row.z,
                    )
                });
                let (response, goal) = (responses.sum::<f64>(), (rest - axis.value) as f32);
                // A stiffer spring would correct more of its error in a sweep than it forgets of its impulse.
                if response == 0.0 || stiffness * response * step * step > 1.0 {
                    lock(goal)
                } else {
                    let leak = 1.0 / (1.0 + spring_gain(stiffness, damping, response, step) * step * response);
                    Rule { share: 0.0, leaks: [leak as f32; 2], stiffness: (stiffness * step) as f32, ..lock(goal) }
                }
            }
        };
        for index in 0..2 {
            self.goals[index][lane] = rule.goals[index];
            self.bounds[index][lane] = rule.bounds[index];
            self.leaks[index][lane] = rule.leaks[index];
        }
        (self.speed[lane], self.share[lane], self.stiffness[lane]) = (rule.speed, rule.share, rule.stiffness);
    }
}

/// A law, in the terms of one lane of an [`AxisBatch`].
struct Rule {
    goals: [f32; 2],
    speed: f32,
    share: f32,
    leaks: [f32; 2],
    stiffness: f32,
    bounds: [f32; 2],
}

impl Rule {
    const RIGID: Self = Self {
        goals: [0.0; 2],
        speed: 0.0,
        share: MESH_SOFTNESS[0],
        leaks: [MESH_SOFTNESS[1], 0.0],
        stiffness: 0.0,
        bounds: [-FAR, FAR],
    };
}
