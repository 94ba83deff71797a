//! What each kind of joint asks of its two bodies in a substep, as rows: one speed each, and the impulse that holds it.

use crate::geometry::Pose;
use crate::physics::Link;
use crate::physics::solver::Solver;
use crate::physics::solver::contact_simd::{SUBSTEP, State};
use glam::{DVec2, DVec3};

pub const H: f64 = SUBSTEP as f64;
/// The fastest that a joint that was put out of place pulls itself together, in pixels a tick.
const MENDING_SPEED: f64 = 3.0;
/// The share of its error that a row solved by sweeps mends in a substep. All of it would overshoot.
const SWEPT_MENDING: f64 = 0.2;
/// The share of its impulse that it forgets. With less than it mends, a net would swing more and more.
pub const SWEPT_LEAK: f64 = 0.25;

#[derive(Clone, Copy, Default)]
pub struct End {
    pub state: usize,
    pub centre: DVec2,
    pub angle: f64,
    /// From the centre of mass, unturned.
    pub anchor: DVec2,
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

pub struct Active {
    pub slot: u32,
    pub ends: [End; 2],
    pub link: Link,
    pub impulses: [f64; 4],
    pub rows: std::ops::Range<usize>,
}

#[derive(Clone, Copy, Default)]
pub struct Row {
    pub states: [usize; 2],
    /// How the row's speed depends on each body's vx, vy and spin.
    pub weights: [DVec3; 2],
    /// What a unit impulse adds to each body's vx, vy and spin.
    pub effects: [DVec3; 2],
    pub target: f64,
    pub limits: [f64; 2],
    pub impulse: f64,
    /// The change in its speed that a unit impulse makes.
    pub response: f64,
    /// The speed by which it yields to a unit impulse.
    pub give: f64,
    pub is_exact: bool,
    /// Whether it is in this substep's factors: exact, and not at a limit.
    pub is_factored: bool,
}

pub fn inverse_masses(state: &State) -> DVec3 {
    DVec3::new(state.motion.w.into(), state.motion.w.into(), state.shift.w.into())
}

impl Row {
    fn aim_along(&mut self, direction: DVec2, arms: [DVec2; 2]) {
        self.weights = [direction.extend(arms[0].perp_dot(direction)), -direction.extend(arms[1].perp_dot(direction))];
    }

    fn speed(&self, states: &[State]) -> f64 {
        (0..2).map(|side| self.weights[side].dot(states[self.states[side]].motion.truncate().as_dvec3())).sum()
    }

    /// Takes the inverses of each body's mass, mass and inertia, once the row has been aimed.
    pub fn prepare(&mut self, lightness: [DVec3; 2]) {
        self.effects = [self.weights[0] * lightness[0], self.weights[1] * lightness[1]];
        self.response = self.effects[0].dot(self.weights[0]) + self.effects[1].dot(self.weights[1]);
        self.impulse = self.impulse.clamp(self.limits[0], self.limits[1]);
    }

    pub fn is_live(&self) -> bool {
        self.response > 0.0 && self.give < f64::INFINITY
    }

    /// The change in the other row's speed that a unit impulse makes.
    pub fn coupling(&self, other: &Row) -> f64 {
        let shared = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter(|&(a, b)| self.states[a] == other.states[b]);
        shared.map(|(mine, theirs)| self.effects[mine].dot(other.weights[theirs])).sum()
    }

    pub fn shortfall(&self, states: &[State]) -> f64 {
        self.target - self.speed(states) - self.give * self.impulse
    }

    pub fn apply(&self, impulse: f64, solver: &mut Solver) {
        for (state, effect) in self.states.into_iter().zip(self.effects) {
            let change = (effect * impulse).as_vec3().extend(0.0);
            solver.states[state].motion += change;
            // Joints start each substep from their own impulses, so these must not pass for the contacts'.
            solver.unpushed[state] += change;
        }
    }

    pub fn add(&mut self, impulse: f64, solver: &mut Solver) {
        let total = (self.impulse + impulse).max(self.limits[0]).min(self.limits[1]);
        self.apply(total - self.impulse, solver);
        self.impulse = total;
    }
}

impl Active {
    pub fn row_count(&self) -> usize {
        match self.link {
            Link::Pin { motor, limits, .. } => 2 + usize::from(motor.is_some()) + usize::from(limits.is_some()),
            Link::Rod { .. } | Link::Rope { .. } => 2,
            Link::Spring { .. } => 0,
        }
    }

    /// Points the rows along the joint as it stands. A spring has none, and gives its impulse here.
    pub fn point_rows(&self, rows: &mut [Row], solver: &mut Solver) {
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
                // The drag, which is none until the tension calls for it.
                rows[1].aim_along(along.perp(), [a_arm, b_arm]);
                (rows[1].limits, rows[1].give, rows[1].impulse) = (FREE, f64::INFINITY, 0.0);
            }
            Link::Spring { length, stiffness, damping } => {
                let mut row = Row { states: self.ends.map(|end| end.state), ..Row::default() };
                row.aim_along(along, [a_arm, b_arm]);
                row.prepare(row.states.map(|state| inverse_masses(&solver.states[state])));
                let response = row.response;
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

    pub fn set_targets(&self, rows: &mut [Row], states: &[State]) {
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
            row.target = target.max(-cap).min(if row.limits[1] == 0.0 { f64::INFINITY } else { cap });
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
