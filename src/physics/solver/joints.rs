//! Joints within the solver's substeps.
//!
//! Each row pushes along the direction that its joint has at the start of a substep, hard enough that the joint holds at
//! the end of it. That is the SHAKE scheme, which neither damps nor feeds a swing. The rows of a chain or a tree are
//! solved together and exactly, so a light chain carries a heavy load; a mesh too wide for that is solved by sweeps.
//!
//! A taut chain is a string, and its light links can buzz faster than substeps follow. There the joint takes its
//! direction from the end of the substep instead, which is stable. To first order that is a drag on the link's turning,
//! of `impulse × H / length` across a rod and of `impulse × H × arm` on the spin of a pinned body.

use crate::physics::body::sim::Flags;
use crate::physics::joint::rows::{Active, End, H, Row, SWEPT_LEAK, inverse_masses};
use crate::physics::solver::Solver;
use crate::physics::solver::contact_simd::State;
use crate::physics::solver::ldl::Skyline;
use crate::physics::{Link, World};
use glam::DVec2;

/// The share by which rows give, so that a taut line can sag and rows that contradict each other have a solution.
/// It stretches a link by 1/100 of a pixel under 800 times a body's weight. Rows that only turn give a hundredth of it.
const GIVE: f64 = 1e-3;
/// The widest band, as the root mean square over its rows, that is worth factoring.
const WIDEST_BAND: usize = 32;
/// How often a substep may start again because its tensions call for more drag.
const RETRIES: usize = 3;

/// The drag that steadies a link. `pull` is the full drag, and `lightness` the inverse of what it has to move. Their
/// product is the square of the angle by which the link's buzz advances in a substep.
fn steadying(pull: f64, lightness: f64) -> f64 {
    pull * ((pull * lightness - 0.02) / 0.2).clamp(0.0, 1.0)
}

/// How the pins on one body resist its turning.
#[derive(Clone, Copy, Default)]
struct Turning {
    pull: f64,
    /// What it must move along with itself, as an inertia.
    load: f64,
    drag: f64,
    /// The spin that the drag has taken in this substep.
    taken: f32,
}

#[derive(Default)]
pub struct JointSolver {
    joints: Vec<Active>,
    rows: Vec<Row>,
    matrix: Skyline,
    values: Vec<f64>,
    /// By state. Those of the joints' bodies come first.
    turnings: Vec<Turning>,
}

impl JointSolver {
    pub fn gather(&mut self, world: &mut World, solver: &mut Solver) {
        self.joints.clear();
        self.rows.clear();
        let joints = std::mem::take(&mut world.joints);
        for (&slot, joint) in &joints {
            let moves = |slot: u32| world.sims[slot as usize].is(Flags::AWAKE) && world.sims[slot as usize].is_free();
            if !joint.members().all(|slot| world.body(slot).active) || !joint.members().any(moves) {
                continue;
            }
            let ends = [(Some(joint.a), joint.anchors[0]), (joint.b, joint.anchors[1])].map(|(member, anchor)| {
                let Some(member) = member else { return End { centre: anchor, ..End::default() } };
                let state = solver.enrol(world, member) as usize;
                let mover = &mut world.sims[member as usize];
                mover.flags |= Flags::DRIVEN | Flags::SUPPORTED;
                let anchor = anchor - world.bodies[member as usize].shape.centre();
                End { state, centre: mover.sweep.centre, angle: mover.sweep.angle, anchor }
            });
            self.joints.push(Active { slot, ends, link: joint.link, impulses: joint.impulses, rows: 0..0 });
        }
        world.joints = joints;
        if !self.joints.is_empty() {
            self.soften_springs(&solver.states);
            self.lay_out_rows(&solver.states);
            self.weigh_pins(&solver.states);
        }
    }

    /// Whether there is time to correct them more than once in a substep.
    pub fn are_few(&self) -> bool {
        self.rows.len() < 400
    }

    /// Softens the springs that are too stiff for a substep.
    fn soften_springs(&mut self, states: &[State]) {
        let mut springs = vec![0.0; states.len()];
        for joint in self.joints.iter().filter(|joint| matches!(joint.link, Link::Spring { .. })) {
            joint.ends.iter().for_each(|end| springs[end.state] += 1.0);
        }
        for joint in &mut self.joints {
            if let Link::Spring { stiffness, .. } = &mut joint.link {
                let response = |end: &End| f64::from(states[end.state].motion.w) * springs[end.state];
                *stiffness = stiffness.min(1.0 / (H * H * joint.ends.iter().map(response).sum::<f64>()));
            }
        }
    }

    fn weigh_pins(&mut self, states: &[State]) {
        self.turnings.clear();
        self.turnings.resize(states.len(), Turning::default());
        for joint in self.joints.iter().filter(|joint| matches!(joint.link, Link::Pin { .. })) {
            for [own, other] in [joint.ends, [joint.ends[1], joint.ends[0]]] {
                let [mine, theirs] = [own, other].map(|end| inverse_masses(&states[end.state]));
                self.turnings[own.state].load +=
                    own.anchor.length_squared() / (mine.x + theirs.x + theirs.z * other.anchor.length_squared());
            }
        }
    }

    /// Orders the rows breadth first through each group of linked bodies, which keeps the matrix narrow.
    fn lay_out_rows(&mut self, all: &[State]) {
        let is_free = |state: &usize| all[*state].motion.w > 0.0;
        let mut joints_of = vec![smallvec::SmallVec::<[usize; 4]>::new(); all.len()];
        for (index, joint) in self.joints.iter().enumerate().filter(|(_, joint)| joint.row_count() > 0) {
            joint.ends.iter().map(|end| end.state).filter(is_free).for_each(|state| joints_of[state].push(index));
        }
        let (mut first_row_of, mut firsts) = (vec![usize::MAX; all.len()], Vec::new());
        let mut queue = std::collections::VecDeque::new();
        for seed in 0..self.joints.len() {
            let group_start = self.rows.len();
            queue.push_back(seed);
            while let Some(index) = queue.pop_front() {
                let joint = &mut self.joints[index];
                if joint.rows.len() == joint.row_count() {
                    continue;
                }
                let (states, start) = (joint.ends.map(|end| end.state), self.rows.len());
                let mut first = start;
                for state in states.into_iter().filter(is_free) {
                    queue.extend(joints_of[state].drain(..));
                    first_row_of[state] = first_row_of[state].min(start);
                    first = first.min(first_row_of[state]);
                }
                joint.rows = start..start + joint.row_count();
                let inverse = inverse_masses(&all[states[0]]) + inverse_masses(&all[states[1]]);
                self.rows.extend(joint.impulses[..joint.rows.len()].iter().enumerate().map(|(row, &impulse)| Row {
                    states,
                    impulse,
                    give: GIVE * if row < 2 { inverse.x } else { inverse.z / 100.0 },
                    ..Row::default()
                }));
                firsts.resize(self.rows.len(), first);
            }
            let group = group_start..self.rows.len();
            let work: usize = group.clone().map(|row| (row - firsts[row]).pow(2)).sum();
            for row in group.clone() {
                self.rows[row].is_exact = work <= group.len() * WIDEST_BAND.pow(2);
                firsts[row] = if self.rows[row].is_exact { firsts[row] } else { row };
            }
        }
        self.matrix.reshape(firsts.into_iter());
    }

    pub fn begin_substep(&mut self, solver: &mut Solver) {
        if self.joints.is_empty() {
            return;
        }
        for joint in &self.joints {
            joint.point_rows(&mut self.rows[joint.rows.clone()], solver);
        }
        self.rows.iter_mut().filter(|row| !row.is_exact).for_each(|row| row.impulse *= 1.0 - SWEPT_LEAK);
        self.turnings.iter_mut().for_each(|turning| (turning.drag, turning.taken) = (0.0, 0.0));
        self.raise_drags(&solver.states, 1.0);
        self.solve(solver);
        for _ in 0..RETRIES {
            if !self.raise_drags(&solver.states, 2.0) {
                break;
            }
            self.rows.iter().for_each(|row| row.apply(-row.impulse, solver));
            self.solve(solver);
        }
    }

    /// Raises each drag for which the tensions call for over `factor` times as much. Says whether any that matters rose.
    fn raise_drags(&mut self, states: &[State], factor: f64) -> bool {
        let mut has_risen = false;
        let mut raise = |drag: &mut f64, pull: f64, lightness: f64| {
            let wanted = steadying(pull, lightness);
            if wanted > factor * *drag {
                has_risen |= wanted * lightness > 0.2;
                *drag = wanted;
            }
        };
        self.turnings.iter_mut().for_each(|turning| turning.pull = 0.0);
        for joint in &self.joints {
            match (joint.link, &mut self.rows[joint.rows.clone()]) {
                (Link::Pin { .. }, [x, y, ..]) => {
                    let tension = DVec2::new(x.impulse, y.impulse).length();
                    joint
                        .ends
                        .iter()
                        .for_each(|end| self.turnings[end.state].pull += tension * H * end.anchor.length());
                }
                (Link::Rod { length } | Link::Rope { length }, [along, across]) => {
                    let (pull, mut drag) = (along.impulse.abs() * H / length.max(1.0), 1.0 / across.give);
                    raise(&mut drag, pull, along.give / GIVE);
                    across.give = 1.0 / drag;
                }
                _ => {}
            }
        }
        for (turning, state) in self.turnings.iter_mut().zip(states).filter(|(turning, _)| turning.pull > 0.0) {
            raise(&mut turning.drag, turning.pull, 1.0 / (1.0 / f64::from(state.shift.w) + turning.load));
        }
        has_risen
    }

    fn solve(&mut self, solver: &mut Solver) {
        // Drag taken implicitly slows a spin by this share, and with it whatever the rows add.
        let kept = |turning: &Turning, state: &State| 1.0 / (1.0 + turning.drag * f64::from(state.shift.w));
        for (index, turning) in self.turnings.iter_mut().enumerate().filter(|(_, turning)| turning.drag > 0.0) {
            let state = &mut solver.states[index];
            let taken = (state.motion.z + turning.taken) * (1.0 - kept(turning, state)) as f32;
            state.motion.z -= taken - turning.taken;
            solver.unpushed[index].z -= taken - std::mem::replace(&mut turning.taken, taken);
        }
        for row in &mut self.rows {
            row.prepare(row.states.map(|index| {
                let (state, inverse) = (&solver.states[index], inverse_masses(&solver.states[index]));
                inverse.with_z(inverse.z * kept(&self.turnings[index], state))
            }));
            row.apply(row.impulse, solver);
        }
        // A sweep shows which ropes are taut, which limits are reached and which motors are at full torque.
        self.set_targets(&solver.states);
        self.sweep(solver);
        for row in &mut self.rows {
            row.is_factored =
                row.is_exact && row.is_live() && row.limits[0] < row.impulse && row.impulse < row.limits[1];
        }
        self.matrix.factor(|row, column| match (&self.rows[row], &self.rows[column]) {
            (own, _) if !own.is_factored => f64::from(u8::from(row == column)),
            (own, _) if row == column => own.response + own.give,
            (own, other) if other.is_factored => own.coupling(other),
            _ => 0.0,
        });
        self.correct(solver);
    }

    /// One Newton step toward every joint holding at the end of the substep.
    pub fn correct(&mut self, solver: &mut Solver) {
        if self.rows.is_empty() {
            return;
        }
        self.set_targets(&solver.states);
        self.values.clear();
        self.values
            .extend(self.rows.iter().map(|row| if row.is_factored { row.shortfall(&solver.states) } else { 0.0 }));
        self.matrix.solve(&mut self.values);
        for (row, impulse) in self.rows.iter_mut().zip(&self.values) {
            if row.is_factored && impulse.is_finite() {
                row.add(*impulse, solver);
            }
        }
        self.sweep(solver);
    }

    fn sweep(&mut self, solver: &mut Solver) {
        for row in self.rows.iter_mut().filter(|row| row.is_live()) {
            row.add(row.shortfall(&solver.states) / (row.response + row.give), solver);
        }
    }

    fn set_targets(&mut self, states: &[State]) {
        for joint in self.joints.iter().filter(|joint| !joint.rows.is_empty()) {
            joint.set_targets(&mut self.rows[joint.rows.clone()], states);
        }
    }

    pub fn store(&self, world: &mut World) {
        for active in &self.joints {
            let Some(joint) = world.joints.get_mut(&active.slot) else { continue };
            for (impulse, row) in joint.impulses.iter_mut().zip(&self.rows[active.rows.clone()]) {
                world.dropped += u64::from(!row.impulse.is_finite());
                *impulse = if row.impulse.is_finite() { row.impulse } else { 0.0 };
            }
        }
    }
}
