//! Finds the impulses of a set of rows, all at once.
//!
//! Each row's impulse is `λ = clamp(base + gain · (target - J v))`, and the velocities are `v = v₀ + M⁻¹ Jᵀ λ`. With
//! `x = √M (v - v₀)` that is the minimum of a convex, piecewise quadratic function of x, which Newton's method finds
//! exactly once it knows which rows are at their bounds. The Hessian is `I + Σ gain · J̃ᵀ J̃` over the others, where
//! `J̃ = J / √M`. It has a block for each body, so redundant rows do no harm and no ratio of masses slows it down.

use super::cholesky::Cholesky;
use super::interior::Interior;
use crate::physics::body::BodySim;
use crate::physics::joint::Jacobian;
use crate::physics::tuning::{ROW_TOLERANCES, STIFFEST};
use glam::DVec3;

/// Guesses are quick, but can go round in circles. After this many the interior-point method takes over.
const MOST_GUESSES: usize = 18;
/// The bounds of friction follow the normal impulses through this many guesses. In a jam that doesn't converge, so then
/// they move only when the statuses have settled, and only this often. With any bounds, friction only takes energy.
const EAGER_GUESSES: usize = 4;
const LATE_MOVES: usize = 2;
/// Rounds, including those that only move the bounds of friction and so need no new factors.
const MOST_ROUNDS: usize = 30;

pub const UNBOUNDED: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];
pub const PUSHING: [f64; 2] = [0.0, f64::INFINITY];

/// One speed, and the impulse that acts on it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub bodies: [u32; 2],
    pub jacobian: Jacobian,
    pub target: f64,
    pub gain: f64,
    pub base: f64,
    pub bounds: [f64; 2],
    /// If so, the bounds follow the impulse of the last row before it that has no friction.
    pub friction: Option<Friction>,
    /// A guess, and then the result.
    pub impulse: f64,
}

/// Coulomb's law: the bounds are `±grip · (the normal impulse + extra)`.
#[derive(Clone, Copy, Debug)]
pub struct Friction {
    pub grip: f64,
    pub extra: f64,
}

impl Row {
    #[inline]
    pub fn speed(&self, motions: &[DVec3]) -> f64 {
        speed_of(self.bodies, &self.jacobian, motions)
    }
}

#[inline]
pub fn speed_of([a, b]: [u32; 2], jacobian: &Jacobian, motions: &[DVec3]) -> f64 {
    jacobian[0].dot(motions[a as usize]) + jacobian[1].dot(motions[b as usize])
}

/// The bodies that rows act on. The free ones come first.
#[derive(Default)]
pub struct Masses {
    /// For each body, the square roots of its inverse mass, twice, and of its inverse inertia.
    pub scales: Vec<DVec3>,
    pub free: usize,
    /// The mass of all the free ones.
    pub total: f64,
}

impl Masses {
    pub fn clear(&mut self) {
        self.scales.clear();
        (self.free, self.total) = (0, 0.0);
    }

    /// Gives the body's index.
    pub fn add(&mut self, sim: &BodySim) -> u32 {
        if !sim.is_free() {
            return self.add_fixed();
        }
        self.add_free(sim.inv_mass, sim.inv_inertia);
        self.scales.len() as u32 - 1
    }

    fn add_free(&mut self, inv_mass: f32, inv_inertia: f32) {
        let [linear, angular] = [inv_mass, inv_inertia].map(|inverse| f64::from(inverse).sqrt());
        self.scales.push(DVec3::new(linear, linear, angular));
        self.free += 1;
        self.total += 1.0 / f64::from(inv_mass);
    }

    pub fn add_fixed(&mut self) -> u32 {
        self.scales.push(DVec3::ZERO);
        self.scales.len() as u32 - 1
    }

    /// The product of two motions of the free bodies, weighted by mass. With itself, that is twice a motion's energy.
    pub fn dot(&self, a: &[DVec3], b: &[DVec3]) -> f64 {
        let of_body = |((a, b), scale): ((&DVec3, &DVec3), &DVec3)| (a * unscale(*scale)).dot(b * unscale(*scale));
        a.iter().zip(b).zip(&self.scales[..self.free]).map(of_body).sum()
    }

    /// The change in a speed that a unit impulse on it makes, with no other row in the way.
    #[inline]
    pub fn response(&self, [a, b]: [u32; 2], jacobian: &Jacobian) -> f64 {
        (jacobian[0] * self.scales[a as usize]).length_squared()
            + (jacobian[1] * self.scales[b as usize]).length_squared()
    }
}

/// The square roots of a body's mass and inertia, or 0 where it can't move.
fn unscale(scale: DVec3) -> DVec3 {
    DVec3::select(scale.cmpgt(DVec3::ZERO), scale.recip(), DVec3::ZERO)
}

/// The energy that the rows gave, apart from the work of belts and of fixed things that move. A share s of their impulses would give s
/// times the first part and s² times the second. It is measured on the motions, since in a jam the impulses are far larger
/// than their effect.
pub fn work(masses: &Masses, rows: &[Row], before: &[DVec3], after: &[DVec3]) -> [f64; 2] {
    let (mut linear, mut square) = (0.0, 0.0);
    for ((before, after), scale) in before.iter().zip(after).zip(&masses.scales[..masses.free]) {
        let unscale = unscale(*scale);
        let change = (after - before) * unscale;
        linear += (before * unscale).dot(change);
        square += change.length_squared() / 2.0;
    }
    for row in rows {
        for (body, jacobian) in row.bodies.into_iter().zip(row.jacobian) {
            let driven =
                DVec3::select(masses.scales[body as usize].cmpgt(DVec3::ZERO), DVec3::ZERO, before[body as usize]);
            linear += row.impulse * jacobian.dot(driven);
        }
        if row.friction.is_some() {
            linear -= row.impulse * row.target;
        }
    }
    [linear, square]
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Lower,
    Active,
    Upper,
}

/// A row in the scaled variables.
pub(super) struct Scaled {
    pub jacobian: Jacobian,
    /// The impulse that the row would have if nothing moved and it had no bounds.
    pub demand: f64,
    /// The squared length of the Jacobian, and its length.
    pub response: f64,
    pub length: f64,
    status: Status,
}

#[derive(Default)]
pub struct System {
    factors: Cholesky,
    /// The bodies and couplings that the factors were planned for.
    planned: (usize, Vec<[u32; 2]>),
    links: Vec<[u32; 2]>,
    scaled: Vec<Scaled>,
    /// The solution so far. Those of fixed bodies stay zero.
    changes: Vec<DVec3>,
    interior: Interior,
}

impl System {
    /// Plans the factors for these rows. Fails if they are too tangled for a front of `widest` bodies.
    pub fn plan(&mut self, masses: &Masses, rows: &[Row], widest: usize) -> bool {
        self.links.clear();
        for row in rows.iter().filter(|row| (row.bodies[0].max(row.bodies[1]) as usize) < masses.free) {
            if self.links.last() != Some(&row.bodies) {
                self.links.push(row.bodies);
            }
        }
        if self.planned.0 == masses.free && self.planned.1 == self.links {
            return true;
        }
        let is_planned = self.factors.plan(masses.free, &self.links, widest);
        self.planned.0 = if is_planned { masses.free } else { 0 };
        std::mem::swap(&mut self.planned.1, &mut self.links);
        is_planned
    }

    /// Finds the rows' impulses, and applies them to the motions.
    pub fn solve(&mut self, masses: &Masses, rows: &mut [Row], motions: &mut [DVec3]) {
        let Some(scale) = self.prepare(masses, rows, motions) else { return };
        self.plan(masses, rows, usize::MAX);
        if !self.guess_and_correct(masses.free, rows, scale) {
            self.interior.solve(&mut self.factors, rows, &self.scaled, scale, masses.free, &mut self.changes);
        }
        for ((motion, change), scale) in motions.iter_mut().zip(&self.changes).zip(&masses.scales[..masses.free]) {
            *motion += change * scale;
        }
    }

    /// The primal-dual active set method: solves for the statuses, corrects them, and repeats. Says whether it converged.
    fn guess_and_correct(&mut self, free: usize, rows: &mut [Row], scale: f64) -> bool {
        let (mut is_factored, mut guesses, mut late_moves) = (false, 0, LATE_MOVES);
        for _ in 0..MOST_ROUNDS {
            if !is_factored {
                guesses += 1;
                if guesses > MOST_GUESSES {
                    return false;
                }
                self.factors.reset();
                for (row, scaled) in rows.iter().zip(&self.scaled).filter(|(_, scaled)| scaled.status == Status::Active)
                {
                    self.factors.add(row.bodies, &scaled.jacobian, row.gain);
                }
                self.factors.factor();
            }
            self.changes.fill(DVec3::ZERO);
            for (row, scaled) in rows.iter().zip(&self.scaled) {
                let impulse = match scaled.status {
                    Status::Lower => row.bounds[0],
                    Status::Active => scaled.demand,
                    Status::Upper => row.bounds[1],
                };
                self.changes[row.bodies[0] as usize] += scaled.jacobian[0] * impulse;
                self.changes[row.bodies[1] as usize] += scaled.jacobian[1] * impulse;
            }
            self.factors.solve(&mut self.changes[..free]);
            let (mut is_same_matrix, mut is_same_bounds) = self.update_rows(rows, scale, guesses < EAGER_GUESSES);
            if is_same_matrix && is_same_bounds && guesses >= EAGER_GUESSES && late_moves > 0 {
                late_moves -= 1;
                (is_same_matrix, is_same_bounds) = self.update_rows(rows, scale, true);
            }
            if is_same_matrix && is_same_bounds {
                return true;
            }
            is_factored = is_same_matrix;
        }
        // Only the bounds of friction are still creeping, and the solution is exact for those that it had.
        is_factored
    }

    /// Scales the rows and guesses their statuses. Gives the largest x that a row alone would cause, or `None` if no row has anything to do.
    fn prepare(&mut self, masses: &Masses, rows: &mut [Row], motions: &[DVec3]) -> Option<f64> {
        self.scaled.clear();
        let (mut scale, mut has_work) = (0.0f64, false);
        let (mut normal_impulse, mut normal_status) = (0.0, Status::Lower);
        for row in rows.iter_mut() {
            let jacobian = [0, 1].map(|side| row.jacobian[side] * masses.scales[row.bodies[side] as usize]);
            let response = jacobian[0].length_squared() + jacobian[1].length_squared();
            if row.gain * response > STIFFEST {
                row.base *= STIFFEST / (row.gain * response);
                row.gain = STIFFEST / response;
            }
            let shortfall = row.target - row.speed(motions);
            let demand = row.base + row.gain * shortfall;
            if let Some(Friction { grip, extra }) = row.friction {
                let bound = grip * (normal_impulse + extra).max(0.0);
                row.bounds = [-bound, bound];
            }
            let [low, high] = row.bounds;
            let sticks = row.friction.is_some() && normal_status == Status::Active && row.impulse.abs() <= 0.999 * high;
            let status = match () {
                _ if sticks || (low < row.impulse && row.impulse < high && row.friction.is_none()) => Status::Active,
                _ if demand <= low => Status::Lower,
                _ if demand >= high => Status::Upper,
                _ => Status::Active,
            };
            let alone = demand.max(low).min(high);
            has_work |= alone != 0.0;
            scale = scale.max(response * (alone.abs().min(demand.abs() / (1.0 + row.gain * response))).powi(2));
            if row.friction.is_none() {
                (normal_impulse, normal_status) = (row.impulse, status);
            }
            row.impulse = 0.0;
            self.scaled.push(Scaled { jacobian, demand, response, length: response.sqrt(), status });
        }
        self.changes.resize(masses.scales.len(), DVec3::ZERO);
        has_work.then_some(scale.sqrt())
    }

    /// Works out the impulses and statuses at the solution so far. Says whether the matrix, and the impulses of the rows
    /// at their bounds, are as they were.
    fn update_rows(&mut self, rows: &mut [Row], scale: f64, moves_bounds: bool) -> (bool, bool) {
        let (mut is_same_matrix, mut is_same_bounds, mut normal_impulse) = (true, true, 0.0);
        for (row, scaled) in rows.iter_mut().zip(&mut self.scaled) {
            let [tolerance, bound_tolerance] = ROW_TOLERANCES.map(|share| share * scale * scaled.length);
            let wanted = scaled.demand - row.gain * speed_of(row.bodies, &scaled.jacobian, &self.changes);
            if let Some(Friction { grip, extra }) = row.friction.filter(|_| moves_bounds) {
                let bound = grip * (normal_impulse + extra).max(0.0);
                is_same_bounds &= scaled.status == Status::Active
                    || (bound - row.bounds[1]).abs() * scaled.response <= bound_tolerance;
                row.bounds = [-bound, bound];
            }
            let [low, high] = row.bounds;
            let status = match scaled.status {
                Status::Active if (low - wanted) * scaled.response > tolerance => Status::Lower,
                Status::Active if (wanted - high) * scaled.response > tolerance => Status::Upper,
                Status::Lower if wanted - low <= tolerance * row.gain => Status::Lower,
                Status::Upper if high - wanted <= tolerance * row.gain => Status::Upper,
                // It stops in between, or friction would flip from bound to bound for ever.
                Status::Lower if wanted > high && low == high => Status::Upper,
                Status::Upper if wanted < low && low == high => Status::Lower,
                _ => Status::Active,
            };
            is_same_matrix &= (status == Status::Active) == (scaled.status == Status::Active);
            is_same_bounds &= status == scaled.status || low == high;
            // A row that has only now left its bound has not been solved for, and what it wants is far too much.
            let was_active = std::mem::replace(&mut scaled.status, status) == Status::Active;
            row.impulse = match status {
                Status::Lower => low,
                Status::Upper => high,
                Status::Active if was_active => wanted.max(low).min(high),
                Status::Active => (wanted / (1.0 + row.gain * scaled.response)).max(low).min(high),
            };
            if row.friction.is_none() {
                normal_impulse = row.impulse;
            }
        }
        (is_same_matrix, is_same_bounds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Generator;

    /// Bodies of masses from 1 to 10,000, with more rows than they have freedoms.
    fn random_problem(seed: u64) -> (Masses, Vec<Row>, Vec<DVec3>) {
        let generator = &mut Generator::new(seed);
        let vector = |generator: &mut Generator| DVec3::from_array([0; 3].map(|_| generator.between(-1.0, 1.0)));
        let (mut masses, count) = (Masses::default(), 1 + generator.up_to(7) as u32);
        for _ in 0..count {
            let inv_mass = libm::pow(10.0, generator.between(-4.0, 0.0)) as f32;
            masses.add_free(inv_mass, inv_mass);
        }
        masses.add_fixed();
        let mut motions: Vec<_> = (0..count).map(|_| vector(generator)).collect();
        motions.push(DVec3::ZERO);
        let row = |index: u32| {
            let a = generator.up_to(u64::from(count) - 1) as u32;
            let b = a + 1 + generator.up_to(u64::from(count - a) - 1) as u32;
            let bounds = [PUSHING, PUSHING, PUSHING, [-0.5, 0.5], UNBOUNDED][index as usize % 5];
            Row {
                bodies: [a, b],
                jacobian: [vector(generator), vector(generator)],
                gain: 1e6 * masses.total,
                bounds,
                ..Row::default()
            }
        };
        let rows = (0..4 * count).map(row).collect();
        (masses, rows, motions)
    }

    #[test]
    fn both_methods_find_the_one_solution() {
        for seed in 0..300 {
            let (masses, mut rows, start) = random_problem(seed);
            let (mut system, mut motions, mut other_rows) = (System::default(), start.clone(), rows.clone());
            system.solve(&masses, &mut rows, &mut motions);
            for row in &rows {
                let speed = row.speed(&motions);
                let holds =
                    (speed > -1e-4 || row.impulse == row.bounds[1]) && (speed < 1e-4 || row.impulse == row.bounds[0]);
                assert!(holds, "seed {seed}: {row:?} has the speed {speed}");
            }
            let Some(scale) = system.prepare(&masses, &mut other_rows, &start) else { continue };
            let System { interior, factors, scaled, changes, .. } = &mut system;
            interior.solve(factors, &mut other_rows, scaled, scale, masses.free, changes);
            for body in 0..masses.free {
                let other = start[body] + changes[body] * masses.scales[body];
                assert!(other.distance(motions[body]) < 1e-3, "seed {seed}: {other} and {}", motions[body]);
            }
        }
    }
}
