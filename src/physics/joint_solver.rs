//! Joints within the solver's substeps.
//!
//! Each row pushes along the direction that its joint has at the start of a substep, hard enough that the joint holds at
//! the end of it. That is the SHAKE scheme, which neither damps nor feeds a swing. The rows of a chain or a tree are
//! solved together and exactly, so a light chain carries a heavy load; a mesh too wide for that is solved by sweeps.

use super::lanes::{SUBSTEP, State};
use super::mover::Flags;
use super::skyline::Skyline;
use super::solver::Solver;
use super::{Link, World};
use crate::geometry::Pose;
use glam::{DVec2, DVec3};

const H: f64 = SUBSTEP as f64;
/// The fastest that a joint that was put out of place pulls itself together, in pixels a tick.
const MENDING_SPEED: f64 = 3.0;
/// The share by which rows give, so that rows that repeat or contradict each other still have a solution.
const GIVE: f64 = 1e-5;
/// The widest band, as the root mean square over its rows, that is worth factoring.
const WIDEST_BAND: usize = 24;
/// The share of its error that a row solved by sweeps mends in a substep. All of it would overshoot.
const SWEPT_MENDING: f64 = 0.3;

#[derive(Clone, Copy, Default)]
struct End {
    state: usize,
    centre: DVec2,
    angle: f64,
    /// From the centre of mass, unturned.
    anchor: DVec2,
}

impl End {
    /// The anchor's position and arm, and the body's angle, `ahead` ticks from now.
    fn at(&self, states: &[State], ahead: f64) -> (DVec2, DVec2, f64) {
        let shift =
            states[self.state].shift.truncate().as_dvec3() + states[self.state].motion.truncate().as_dvec3() * ahead;
        let arm = if self.anchor == DVec2::ZERO {
            DVec2::ZERO
        } else {
            Pose::new(DVec2::ZERO, self.angle + shift.z).turn(self.anchor)
        };
        (self.centre + shift.truncate() + arm, arm, self.angle + shift.z)
    }
}

struct Active {
    slot: u32,
    ends: [End; 2],
    link: Link,
    impulses: [f64; 4],
    rows: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    states: [usize; 2],
    /// How the row's speed depends on each body's vx, vy and spin.
    weights: [DVec3; 2],
    target: f64,
    limits: [f64; 2],
    impulse: f64,
    /// The change in its speed that a unit impulse makes.
    response: f64,
    is_exact: bool,
    /// Whether it is in this substep's factors: exact, and not at a limit.
    is_factored: bool,
}

fn inverse_masses(state: &State) -> DVec3 {
    DVec3::new(state.motion.w.into(), state.motion.w.into(), state.shift.w.into())
}

impl Row {
    fn aim_along(&mut self, direction: DVec2, arms: [DVec2; 2]) {
        self.weights = [direction.extend(arms[0].perp_dot(direction)), -direction.extend(arms[1].perp_dot(direction))];
    }

    fn speed(&self, states: &[State]) -> f64 {
        (0..2).map(|side| self.weights[side].dot(states[self.states[side]].motion.truncate().as_dvec3())).sum()
    }

    fn coupling(&self, other: &Row, states: &[State]) -> f64 {
        let shared = [(0, 0), (0, 1), (1, 0), (1, 1)]
            .into_iter()
            .filter(|&(mine, theirs)| self.states[mine] == other.states[theirs]);
        shared
            .map(|(mine, theirs)| {
                (self.weights[mine] * inverse_masses(&states[self.states[mine]])).dot(other.weights[theirs])
            })
            .sum()
    }

    fn shortfall(&self, states: &[State]) -> f64 {
        self.target - self.speed(states) - GIVE * self.response * self.impulse
    }

    fn apply(&self, impulse: f64, solver: &mut Solver) {
        for (state, weights) in self.states.into_iter().zip(self.weights) {
            let change = (weights * inverse_masses(&solver.states[state]) * impulse).as_vec3().extend(0.0);
            solver.states[state].motion += change;
            // Joints start each substep from their own impulses, so these must not pass for the contacts'.
            solver.unpushed[state] += change;
        }
    }

    fn add(&mut self, impulse: f64, solver: &mut Solver) {
        let total = (self.impulse + impulse).clamp(self.limits[0], self.limits[1]);
        self.apply(total - self.impulse, solver);
        self.impulse = total;
    }
}

#[derive(Default)]
pub(super) struct JointSolver {
    joints: Vec<Active>,
    rows: Vec<Row>,
    matrix: Skyline,
    values: Vec<f64>,
}

impl JointSolver {
    pub fn gather(&mut self, world: &mut World, solver: &mut Solver) {
        self.joints.clear();
        self.rows.clear();
        let joints = std::mem::take(&mut world.joints);
        for (&slot, joint) in &joints {
            let moves =
                |slot: u32| world.movers[slot as usize].is(Flags::AWAKE) && world.movers[slot as usize].is_free();
            if !joint.members().all(|slot| world.body(slot).active) || !joint.members().any(moves) {
                continue;
            }
            let ends = [(Some(joint.a), joint.anchors[0]), (joint.b, joint.anchors[1])].map(|(member, anchor)| {
                let Some(member) = member else { return End { centre: anchor, ..End::default() } };
                let state = solver.enrol(world, member) as usize;
                let mover = &mut world.movers[member as usize];
                mover.flags |= Flags::DRIVEN | Flags::SUPPORTED;
                let anchor = anchor - world.bodies[member as usize].shape.centre();
                End { state, centre: mover.course.centre, angle: mover.course.angle, anchor }
            });
            self.joints.push(Active { slot, ends, link: joint.link, impulses: joint.impulses, rows: 0..0 });
        }
        world.joints = joints;
        if !self.joints.is_empty() {
            self.steady_taut_links(&mut solver.states);
            self.lay_out_rows(&solver.states);
        }
    }

    /// A taut chain is a string, and its light links would buzz faster than substeps can follow. This makes such
    /// links just heavy enough not to. It also softens springs that are too stiff for a substep.
    fn steady_taut_links(&mut self, states: &mut [State]) {
        let mut stiffness = vec![(0.0, 0.0, 0.0); states.len()];
        for joint in &self.joints {
            for end in &joint.ends {
                let (across, turning, springs) = &mut stiffness[end.state];
                match joint.link {
                    Link::Pin { .. } => *turning += DVec2::from_slice(&joint.impulses).length() * end.anchor.length(),
                    Link::Rod { length } | Link::Rope { length } => {
                        *across += joint.impulses[0].abs() / length.max(0.1)
                    }
                    Link::Spring { .. } => *springs += 1.0,
                }
            }
        }
        for (state, (across, turning, _)) in states.iter_mut().zip(&stiffness) {
            state.motion.w = state.motion.w.min((0.5 / (H * across)) as f32);
            state.shift.w = state.shift.w.min((0.5 / (H * turning)) as f32);
        }
        for joint in &mut self.joints {
            if let Link::Spring { stiffness: own, .. } = &mut joint.link {
                let response: f64 =
                    joint.ends.iter().map(|end| f64::from(states[end.state].motion.w) * stiffness[end.state].2).sum();
                *own = own.min(1.0 / (H * H * response));
            }
        }
    }

    /// Orders the rows breadth first through each group of linked bodies, which keeps the matrix narrow.
    fn lay_out_rows(&mut self, states: &[State]) {
        let is_free = |state: &usize| states[*state].motion.w > 0.0;
        let mut joints_of = vec![Vec::new(); states.len()];
        for (index, joint) in
            self.joints.iter().enumerate().filter(|(_, joint)| !matches!(joint.link, Link::Spring { .. }))
        {
            joint.ends.iter().map(|end| end.state).filter(is_free).for_each(|state| joints_of[state].push(index));
        }
        let (mut seen, mut first_row_of, mut firsts) =
            (vec![false; self.joints.len()], vec![usize::MAX; states.len()], Vec::new());
        for seed in 0..self.joints.len() {
            let (group_start, mut queue) = (self.rows.len(), std::collections::VecDeque::from([seed]));
            while let Some(index) = queue.pop_front() {
                let joint = &mut self.joints[index];
                let count = match joint.link {
                    _ if std::mem::replace(&mut seen[index], true) => continue,
                    Link::Spring { .. } => continue,
                    Link::Pin { motor, limits, .. } => 2 + usize::from(motor.is_some()) + usize::from(limits.is_some()),
                    Link::Rod { .. } | Link::Rope { .. } => 1,
                };
                let (states, start) = (joint.ends.map(|end| end.state), self.rows.len());
                let mut first = start;
                for state in states.into_iter().filter(is_free) {
                    queue.extend(joints_of[state].drain(..));
                    first_row_of[state] = first_row_of[state].min(start);
                    first = first.min(first_row_of[state]);
                }
                joint.rows = start..start + count;
                self.rows.extend(joint.impulses[..count].iter().map(|&impulse| Row {
                    states,
                    impulse,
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
        for row in &mut self.rows {
            row.response = row.coupling(row, &solver.states);
            row.impulse = row.impulse.clamp(row.limits[0], row.limits[1]);
            row.apply(row.impulse, solver);
        }
        // A sweep shows which ropes are taut, which limits are reached and which motors are at full torque.
        self.set_targets(&solver.states);
        self.sweep(solver);
        for row in &mut self.rows {
            row.is_factored =
                row.is_exact && row.response > 0.0 && row.limits[0] < row.impulse && row.impulse < row.limits[1];
        }
        self.matrix.factor(|row, column| match (&self.rows[row], &self.rows[column]) {
            (own, _) if row == column => {
                if own.is_factored {
                    own.response * (1.0 + GIVE)
                } else {
                    1.0
                }
            }
            (own, other) if own.is_factored && other.is_factored => own.coupling(other, &solver.states),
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
        for (row, impulse) in self.rows.iter_mut().zip(&self.values).filter(|(_, impulse)| impulse.is_finite()) {
            row.add(*impulse, solver);
        }
        self.sweep(solver);
    }

    fn sweep(&mut self, solver: &mut Solver) {
        for row in self.rows.iter_mut().filter(|row| row.response > 0.0) {
            row.add(row.shortfall(&solver.states) / (row.response * (1.0 + GIVE)), solver);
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
                *impulse = if row.impulse.is_finite() { row.impulse } else { 0.0 };
            }
        }
    }
}

impl Active {
    /// Points the rows along the joint as it stands. A spring has none, and gives its impulse here.
    fn point_rows(&self, rows: &mut [Row], solver: &mut Solver) {
        const FREE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
        let [(a, a_arm, a_angle), (b, b_arm, b_angle)] = self.ends.map(|end| end.at(&solver.states, 0.0));
        let along = (a - b).normalize_or(DVec2::Y);
        match self.link {
            Link::Pin { motor, torque, limits } => {
                for (row, axis) in rows.iter_mut().zip(DVec2::AXES) {
                    row.aim_along(axis, [a_arm, b_arm]);
                    row.limits = FREE;
                }
                let stop = limits.map(|[low, high]| match a_angle - b_angle < (low + high) / 2.0 {
                    _ if high - low < 1e-3 => FREE,
                    true => [0.0, f64::INFINITY],
                    false => [f64::NEG_INFINITY, 0.0],
                });
                for (row, limits) in
                    rows[2..].iter_mut().zip(motor.map(|_| [-torque * H, torque * H]).into_iter().chain(stop))
                {
                    (row.weights, row.limits) = ([DVec3::Z, DVec3::NEG_Z], limits);
                }
            }
            Link::Rod { .. } | Link::Rope { .. } => {
                rows[0].aim_along(along, [a_arm, b_arm]);
                rows[0].limits = if matches!(self.link, Link::Rod { .. }) { FREE } else { [f64::NEG_INFINITY, 0.0] };
            }
            Link::Spring { length, stiffness, damping } => {
                let mut row = Row { states: self.ends.map(|end| end.state), ..Row::default() };
                row.aim_along(along, [a_arm, b_arm]);
                let response = row.coupling(&row, &solver.states);
                // The stretch is explicit, which keeps a swing. The damping is implicit, which can't overshoot.
                let pull = -stiffness * (a.distance(b) - length) * H;
                let drag = 2.0 * damping * (stiffness * response).sqrt() * H;
                let pulls = solver.pull_along(row.states, row.weights);
                if response > 0.0 {
                    row.apply(pull - (row.speed(&solver.states) - pulls) * drag / (1.0 + drag) / response, solver);
                }
            }
        }
    }

    fn set_targets(&self, rows: &mut [Row], states: &[State]) {
        let [(a_now, _, a_angle), (b_now, _, b_angle)] = self.ends.map(|end| end.at(states, 0.0));
        let [(a, ..), (b, ..)] = self.ends.map(|end| end.at(states, H));
        // Whirling needs an inward speed of its own. The cap keeps a wild guess from feeding on itself.
        let cap = MENDING_SPEED + 0.25 * ((a - b) - (a_now - b_now)).length() / H;
        let hold = |row: &mut Row, error_now: f64, error_ahead: f64| {
            let left_for_later = if row.is_exact || (error_now < 0.0 && row.limits[1] == 0.0) {
                0.0
            } else {
                (1.0 - SWEPT_MENDING) * error_now
            };
            let target = row.speed(states) - (error_ahead - left_for_later) / H;
            row.target = target.clamp(-cap, if row.limits[1] == 0.0 { f64::INFINITY } else { cap });
        };
        match self.link {
            Link::Pin { motor, limits, .. } => {
                (0..2).for_each(|axis| hold(&mut rows[axis], (a_now - b_now)[axis], (a - b)[axis]));
                // The spins that reach the limits within the substep. Beyond one, it comes back at a gentle pace.
                let reach = |limit: f64| (limit - (a_angle - b_angle)) / H;
                let [least, most] = limits.map_or([f64::NEG_INFINITY, f64::INFINITY], |[low, high]| {
                    [reach(low).min(0.1), reach(high).max(-0.1)]
                });
                if let Some(motor) = motor {
                    rows[2].target = motor.min(most).max(least);
                }
                if let (Some(_), Some(row)) = (limits, rows.last_mut()) {
                    row.target = if row.limits[0] == 0.0 || least > 0.0 { least } else { most };
                }
            }
            Link::Rod { length } | Link::Rope { length } => {
                hold(&mut rows[0], a_now.distance(b_now) - length, a.distance(b) - length)
            }
            Link::Spring { .. } => {}
        }
    }
}
