//! The joints of an island that is solved by iteration, where they form chains, trees or narrow meshes. They take turns
//! with the contacts, and are solved exactly on each turn.

use super::states::{Numbering, State};
use crate::geometry::Pose;
use crate::physics::NONE;
use crate::physics::island::Job;
use crate::physics::solver::Setting;
use crate::physics::solver::joint_rows::{Frame, JointRows, Kick};
use crate::physics::solver::results::Strained;
use crate::physics::solver::system::{Masses, Row, System};
use crate::physics::tuning::{MESH_SOFTNESS, WIDEST_FRONT};
use glam::DVec3;

/// Which of a job's joints it takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Choice {
    /// Unless they are too tangled to factor.
    All,
    /// Those that a mesh has no batches for, however tangled.
    Guided,
}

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

    /// The length of a substep.
    step: f64,
    rows: Vec<Row>,
    system: System,
    /// By slot, the index of its entry.
    indices: Vec<u32>,
}

impl JointPass {
    /// Says whether it could. If not, it stays empty.
    pub fn gather(&mut self, setting: Setting, job: &Job, numbering: Numbering, step: f32, choice: Choice) -> bool {
        let all = setting.space.joints;
        let is_chosen = |index: &&u32| choice == Choice::All || all.summaries[**index as usize].is_guided;
        if !job.joints.iter().any(|index| is_chosen(&index)) {
            return true;
        }
        self.step = step.into();
        self.states.clear();
        self.starts.clear();
        self.masses.clear();
        self.indices.resize(setting.sims.len(), NONE);
        let joints = || job.joints.iter().filter(is_chosen).map(|index| (*index, &all.list[*index as usize].1));
        let members = || joints().flat_map(|(_, joint)| joint.members());
        for is_free in [true, false] {
            for slot in members() {
                let sim = &setting.sims[slot as usize];
                if sim.is_free() == is_free && self.indices[slot as usize] == NONE {
                    self.indices[slot as usize] = self.masses.add(sim);
                    self.states.push(numbering.of(slot));
                    let Pose { pos: centre, rot } = Pose::new(sim.sweep.centre, sim.sweep.angle);
                    self.starts.push(Frame { centre, angle: sim.sweep.angle, rot });
                }
            }
        }
        let ground = self.masses.add_fixed();
        self.states.push(0);
        self.starts.push(Frame::GROUND);
        for (index, joint) in joints() {
            let bodies = [Some(joint.a), joint.b].map(|slot| slot.map_or(ground, |slot| self.indices[slot as usize]));
            self.joints.add(index, joint, bodies, setting.ends_of(joint));
        }
        members().for_each(|slot| self.indices[slot as usize] = NONE);
        self.has_lever.clear();
        self.has_lever.resize(self.states.len(), false);
        self.joints.finish(&mut self.has_lever);
        self.joints.forget_turns();
        self.given.clear();
        self.given.resize(self.states.len(), DVec3::ZERO);
        self.make_rows();
        if !self.system.plan(&self.masses, &self.rows, if choice == Choice::All { WIDEST_FRONT } else { usize::MAX }) {
            self.joints.clear();
        }
        !self.joints.is_empty()
    }

    fn make_rows(&mut self) {
        self.rows.clear();
        let kick = Kick { span: self.step, step: self.step };
        self.joints.kick_rows(&self.masses, kick, MESH_SOFTNESS[0].into(), &mut self.rows);
    }

    /// Makes the rows for where the bodies now are. In the first substep the motions have no impulses of the joints yet.
    pub fn begin_substep(&mut self, states: &mut [State], is_first: bool) {
        if self.joints.is_empty() {
            return;
        } else if is_first {
            return self.solve(states);
        }
        self.end_substep();
        self.frames.clear();
        for ((start, state), has_lever) in self.starts.iter().zip(&self.states).zip(&self.has_lever) {
            self.frames.push(start.moved(states[*state as usize].shift.truncate().as_dvec3(), *has_lever));
        }
        self.joints.measure(&self.frames);
        self.make_rows();
    }

    fn end_substep(&mut self) {
        self.joints.read_kick(&self.rows, self.step);
        self.joints.note_impulses(self.step, 0.0);
        self.joints.advance(&self.masses, self.step);
    }

    pub fn solve(&mut self, states: &mut [State]) {
        if self.joints.is_empty() {
            return;
        }
        let motion_of = |state: &u32| states[*state as usize].motion.truncate().as_dvec3();
        self.motions.clear();
        self.motions.extend(self.states.iter().zip(&self.given).map(|(state, given)| motion_of(state) - *given));
        self.system.solve(&self.masses, &mut self.rows, &mut self.motions);
        for ((state, motion), given) in
            self.states.iter().zip(&self.motions).zip(&mut self.given).take(self.masses.free)
        {
            let state = &mut states[*state as usize];
            *given += motion - state.motion.truncate().as_dvec3();
            state.motion = motion.as_vec3().extend(state.motion.w);
        }
    }

    /// Hands out the constraints' new states, and leaves the pass empty.
    pub fn store(&mut self, constraints: &mut Vec<Strained>) {
        self.end_substep();
        self.joints.store(constraints);
        self.joints.clear();
    }
}
