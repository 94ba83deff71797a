//! Chooses the solver for an island, and how hard it works, from that island alone.

use crate::physics::NONE;
use crate::physics::body::BodySim;
use crate::physics::contact::Manifold;
use crate::physics::tuning::{
    BOUNCE_TICKS, FEW_BODIES, LIVELY_BOUNCE, MEDIUM_ISLAND, PASS_BUDGET, SMALL_ISLAND, UNLIKE_MASSES,
};

const MOST_PASSES: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    Direct,
    Iterative(Schedule),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// The passes over the contacts in each substep.
    pub passes: u8,
    /// After this many substeps, one more pass takes back the speed that overlaps gave.
    pub relax_period: u8,
}

/// What an island is made of.
pub(super) struct Census {
    pub bodies: u32,
    pub joints: u32,
    pub points: u32,
    /// Contacts and joints between two of its bodies. A tree has one fewer than it has bodies.
    links: u32,
    /// The points that are not those of two plain balls.
    shaped_points: u32,
    /// The least and the most.
    inv_masses: [f32; 2],
    is_restless: bool,
    /// Whether some body has no grip or bounces well.
    is_lively: bool,
    has_buried: bool,
    pub effort: Effort,
    pub job: u32,
}

impl Default for Census {
    fn default() -> Self {
        Self {
            bodies: 0,
            joints: 0,
            points: 0,
            links: 0,
            shaped_points: 0,
            inv_masses: [f32::INFINITY, 0.0],
            is_restless: false,
            is_lively: false,
            has_buried: false,
            effort: Effort::Direct,
            job: NONE,
        }
    }
}

impl Census {
    #[inline]
    pub fn add_body(&mut self, sim: &BodySim) {
        self.bodies += 1;
        self.inv_masses = [self.inv_masses[0].min(sim.inv_mass), self.inv_masses[1].max(sim.inv_mass)];
        self.is_lively |= (sim.grip == 0.0) | (sim.bounce >= LIVELY_BOUNCE);
        let speed_squared = sim.sweep.path.length_squared() as f32;
        self.is_restless |= speed_squared > BOUNCE_TICKS * BOUNCE_TICKS * sim.pull.length_squared();
    }

    #[inline]
    pub fn add_ball_contacts(&mut self, count: u32) {
        self.points += count;
        self.links += count;
    }

    pub fn add_manifold(&mut self, manifold: &Manifold, is_link: bool) {
        self.points += u32::from(manifold.count);
        self.shaped_points += u32::from(manifold.count);
        self.links += u32::from(is_link);
        self.has_buried |= manifold.is_buried;
    }

    pub fn add_joint(&mut self, is_link: bool) {
        self.joints += 1;
        self.links += u32::from(is_link);
    }

    /// The direct solver is exact, and its cost grows with the island's loops. Iteration is cheap, but it converges
    /// slowly through joints and unlike masses.
    pub fn choose_effort(&mut self) {
        let has_few_loops = 4 * self.links <= 5 * self.bodies;
        let are_unlike = self.inv_masses[1] > UNLIKE_MASSES * self.inv_masses[0];
        let is_chain = has_few_loops && 2 * self.joints >= self.bodies;
        // Where bodies that lose energy anyway tumble over each other, the little more that iteration loses doesn't show.
        let is_tumbling = self.is_restless && !self.is_lively && self.bodies > FEW_BODIES;
        let is_direct = is_chain
            || (self.bodies <= SMALL_ISLAND && ((has_few_loops && !is_tumbling) || are_unlike))
            || (self.bodies <= MEDIUM_ISLAND && (self.joints > 0 || (has_few_loops && are_unlike)));
        if is_direct && !self.has_buried {
            self.effort = Effort::Direct;
            return;
        }
        // Flat faces pass a shiver on where balls would roll it away, so they need more care.
        let is_angular = 3 * self.shaped_points > self.points;
        let most = if are_unlike || self.joints > 0 || (self.is_restless && self.is_lively && is_angular) {
            MOST_PASSES
        } else if self.is_restless {
            3
        } else {
            1
        };
        let passes = (PASS_BUDGET / self.points.max(1)).clamp(1, most);
        let relax_period = match (passes, is_angular) {
            (1..=3, true) => 1,
            (1, false) => 4,
            _ => 2,
        };
        self.effort = Effort::Iterative(Schedule { passes: passes as u8, relax_period });
    }
}
