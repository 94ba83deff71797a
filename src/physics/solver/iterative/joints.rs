//! The joints of an island that is solved by iteration. They take turns with the contacts.
//!
//! Joints that form chains, trees or narrow meshes are solved exactly on each turn. A wide mesh gets one sweep.

use super::kernel::{SUBSTEP, State};
use crate::geometry::Pose;
use crate::physics::NONE;
use crate::physics::body::BodySim;
use crate::physics::broad::Space;
use crate::physics::island::Job;
use crate::physics::joint::Constraint;
use crate::physics::solver::joint_rows::{Frame, JointRows, Kick};
use crate::physics::solver::system::{Masses, Row, System};
use crate::physics::tuning::{MESH_SOFTNESS, WIDEST_FRONT};
use glam::{DVec2, DVec3};

const STEP: f64 = SUBSTEP as f64;

#[derive(Default)]
pub(super) struct JointPass {
    joints: JointRows,
    // These have an entry for each jointed body.
    states: Vec<u32>,
    starts: Vec<Frame>,
    frames: Vec<Frame>,
    has_lever: Vec<bool>,
    motions: Vec<DVec3>,
    masses: Masses,
    /// The part of its motion that the joints' impulses of a substep have given it.
    given: Vec<DVec3>,

    rows: Vec<Row>,
    system: System,
    is_mesh: bool,
    /// Whether the rows have changed since `given` was.
    are_rows_new: bool,
    /// By slot, the index of its entry.
    indices: Vec<u32>,
}

impl JointPass {
    pub fn gather(&mut self, space: Space, sims: &[BodySim], job: Job, states: &[u32]) {
        self.joints.clear();
        if job.joints.is_empty() {
            return;
        }
        self.states.clear();
        self.starts.clear();
        self.masses.clear();
        self.indices.resize(sims.len(), NONE);
        let joints = || job.joints.iter().map(|index| (*index, &space.joints.list[*index as usize].1));
        let members = || joints().flat_map(|(_, joint)| joint.members());
        for is_free in [true, false] {
            for slot in members() {
                let sim = &sims[slot as usize];
                if sim.is_free() == is_free && self.indices[slot as usize] == NONE {
                    self.indices[slot as usize] = self.states.len() as u32;
                    self.states.push(states[slot as usize]);
                    let Pose { pos: centre, rot } = Pose::new(sim.sweep.centre, sim.sweep.angle);
                    self.starts.push(Frame { centre, angle: sim.sweep.angle, rot });
                    if is_free {
                        self.masses.add_free(sim.inv_mass, sim.inv_inertia)
                    } else {
                        _ = self.masses.add_fixed()
                    }
                }
            }
        }
        let ground = self.masses.add_fixed();
        self.states.push(0);
        self.starts.push(Frame { rot: DVec2::X, ..Frame::default() });
        for (index, joint) in joints() {
            let slots = [Some(joint.a), joint.b];
            let bodies = slots.map(|slot| slot.map_or(ground, |slot| self.indices[slot as usize]));
            let ends = slots.map(|slot| slot.map(|slot| (space.body(slot), &sims[slot as usize])));
            self.joints.add(index, joint, bodies, ends, &self.starts);
        }
        members().for_each(|slot| self.indices[slot as usize] = NONE);
        self.has_lever.clear();
        self.has_lever.resize(self.states.len(), false);
        self.joints.finish(&mut self.has_lever);
        self.given.clear();
        self.given.resize(self.states.len(), DVec3::ZERO);
    }

    /// Makes the rows for where the bodies now are. In the first substep the motions have no impulses of the joints yet.
    pub fn begin_substep(&mut self, states: &mut [State], is_first: bool) {
        if self.joints.is_empty() {
            return;
        }
        if !is_first {
            self.joints.read_kick(&self.rows, STEP);
            self.joints.advance(&self.masses, STEP);
            self.frames.clear();
            for ((start, state), has_lever) in self.starts.iter().zip(&self.states).zip(&self.has_lever) {
                self.frames.push(start.moved(states[*state as usize].shift.truncate().as_dvec3(), *has_lever));
            }
            self.joints.measure(&self.frames);
        }
        self.rows.clear();
        self.joints.kick_rows(&self.masses, Kick { span: STEP, step: STEP }, MESH_SOFTNESS[0], &mut self.rows);
        self.are_rows_new = true;
        if is_first {
            self.is_mesh = !self.system.plan(&self.masses, &self.rows, WIDEST_FRONT);
            self.solve(states);
        }
    }

    pub fn solve(&mut self, states: &mut [State]) {
        if self.joints.is_empty() {
            return;
        }
        let motion_of = |state: &u32| states[*state as usize].motion.truncate().as_dvec3();
        let starts_afresh = std::mem::take(&mut self.are_rows_new) || !self.is_mesh;
        self.motions.clear();
        self.motions.extend(
            self.states
                .iter()
                .zip(&self.given)
                .map(|(state, given)| motion_of(state) - if starts_afresh { *given } else { DVec3::ZERO }),
        );
        if self.is_mesh {
            self.sweep(starts_afresh);
        } else {
            self.system.solve(&self.masses, &mut self.rows, &mut self.motions);
        }
        for ((state, motion), given) in
            self.states.iter().zip(&self.motions).zip(&mut self.given).take(self.masses.free)
        {
            let state = &mut states[*state as usize];
            *given += motion - state.motion.truncate().as_dvec3();
            state.motion = motion.as_vec3().extend(state.motion.w);
        }
    }

    /// One pass of Gauss-Seidel, after applying most of the last substep's impulses if they `are_unapplied`.
    fn sweep(&mut self, are_unapplied: bool) {
        let apply = |row: &Row, impulse: f64, motions: &mut [DVec3]| {
            for (body, jacobian) in row.bodies.into_iter().zip(row.jacobian) {
                let scale = self.masses.scales[body as usize];
                motions[body as usize] += jacobian * scale * scale * impulse;
            }
        };
        if are_unapplied {
            for row in &mut self.rows {
                row.impulse *= 1.0 - MESH_SOFTNESS[1];
                apply(row, row.impulse, &mut self.motions);
            }
        }
        for row in &mut self.rows {
            let response = self.masses.response(row.bodies, &row.jacobian);
            let shortfall = row.target - row.speed(&self.motions) + response * row.impulse;
            let impulse =
                ((row.base + row.gain * shortfall) / (1.0 + row.gain * response)).max(row.bounds[0]).min(row.bounds[1]);
            apply(row, impulse - row.impulse, &mut self.motions);
            row.impulse = impulse;
        }
    }

    pub fn store(&mut self, constraints: &mut Vec<(u32, Constraint)>) {
        self.joints.read_kick(&self.rows, STEP);
        self.joints.advance(&self.masses, STEP);
        self.joints.store(constraints);
    }
}
