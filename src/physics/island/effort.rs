//! Chooses the solver for an island, and how hard it works, from that island alone.

use super::Run;
use crate::physics::NONE;
use crate::physics::body::{BodySim, Traits};
use crate::physics::contact::Manifold;
use crate::physics::tuning::{
    BOUNCE_TICKS, FEW_BODIES, HUGE_ISLAND, HUGE_MESH, LIGHT_LOAD, LIVELY_BOUNCE, MEDIUM_ISLAND, MOST_LOOPS,
    PASS_BUDGET, SMALL_ISLAND, SUBSTEPS, UNLIKE_MASSES,
};

const MOST_PASSES: u32 = 8;
/// This many joints of a mesh count as one contact toward the budget of passes.
const MESH_JOINTS_A_CONTACT: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effort {
    Direct,
    Iterative(Schedule),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    pub substeps: u8,
    /// The passes over the contacts in each substep.
    pub passes: u8,
    /// After this many substeps, one more pass takes back the speed that overlaps gave.
    pub relax_period: u8,
    /// Whether its joints have so many loops that it is not worth trying to factor them.
    pub is_mesh: bool,
    /// Whether none of its bodies is fast enough to bounce.
    pub is_at_rest: bool,
    /// Whether any of its manifolds is odd.
    pub has_odd: bool,
}

impl Schedule {
    /// Whether the solver leaves a manifold out. The sides of the boxes in a wall are a fifth of its contacts.
    #[inline(always)]
    pub fn skips(&self, manifold: &Manifold) -> bool {
        (manifold.count == 0) | (self.is_at_rest & manifold.is_open)
    }
}

/// What some bodies are like.
#[derive(Clone, Copy)]
pub(super) struct BodyCensus {
    pub count: u32,
    polygons: u32,
    /// The least and the most.
    inv_masses: [f32; 2],
    /// The square of the strongest gravity on a body, in its own sizes a tick².
    fall: f32,
    is_restless: bool,
    /// Whether some body has no grip or bounces well.
    is_lively: bool,
}

impl BodyCensus {
    pub const NOBODY: Self = Self {
        count: 0,
        polygons: 0,
        inv_masses: [f32::INFINITY, 0.0],
        fall: 0.0,
        is_restless: false,
        is_lively: false,
    };

    #[inline]
    pub fn of(sim: &BodySim) -> Self {
        let (speed_squared, pull_squared) = (sim.sweep.path.length_squared() as f32, sim.pull.length_squared());
        Self {
            count: 1,
            polygons: u32::from(!sim.has(Traits::ROUND)),
            inv_masses: [sim.inv_mass; 2],
            fall: pull_squared / (sim.size * sim.size),
            is_restless: speed_squared > BOUNCE_TICKS * BOUNCE_TICKS * pull_squared,
            is_lively: (sim.grip == 0.0) | (sim.bounce >= LIVELY_BOUNCE),
        }
    }

    #[inline]
    pub fn add(&mut self, other: &Self) {
        (self.count, self.polygons) = (self.count + other.count, self.polygons + other.polygons);
        self.inv_masses = [self.inv_masses[0].min(other.inv_masses[0]), self.inv_masses[1].max(other.inv_masses[1])];
        self.fall = self.fall.max(other.fall);
        self.is_lively |= other.is_lively;
        self.is_restless |= other.is_restless;
    }
}

/// What an island is made of.
pub(super) struct Census {
    pub bodies: BodyCensus,
    pub joints: u32,
    pub points: u32,
    /// Contacts and joints between two of its bodies. A tree has one fewer than it has bodies.
    links: u32,
    joint_links: u32,
    /// The points that are not those of two plain balls.
    shaped_points: u32,
    has_buried: bool,
    has_odd: bool,
    pub effort: Effort,
    pub job: u32,
}

impl Default for Census {
    fn default() -> Self {
        Self {
            bodies: BodyCensus::NOBODY,
            joints: 0,
            points: 0,
            links: 0,
            joint_links: 0,
            shaped_points: 0,
            has_buried: false,
            has_odd: false,
            effort: Effort::Direct,
            job: NONE,
        }
    }
}

impl Census {
    #[inline]
    pub fn add_contacts(&mut self, run: &Run) {
        self.points += run.points + run.balls.len() as u32;
        self.shaped_points += run.points;
        self.links += run.links;
        self.has_buried |= run.has_buried;
        self.has_odd |= run.has_odd;
    }

    pub fn add_joint(&mut self, is_link: bool) {
        self.joints += 1;
        self.links += u32::from(is_link);
        self.joint_links += u32::from(is_link);
    }

    /// The direct solver is exact, and its cost grows with the island's loops. Iteration is cheap, but it converges
    /// slowly through joints and unlike masses.
    pub fn choose_effort(&mut self) {
        let BodyCensus { count: bodies, polygons, inv_masses, fall, is_restless, is_lively } = self.bodies;
        let has_few_loops = 4 * self.links <= 5 * bodies;
        let are_unlike = inv_masses[1] > UNLIKE_MASSES * inv_masses[0];
        let is_chain = has_few_loops && 2 * self.joints >= bodies;
        // Where bodies that lose energy anyway tumble over each other, the little more that iteration loses doesn't show.
        let is_tumbling = is_restless && !is_lively && bodies > FEW_BODIES;
        let is_direct = is_chain
            || (bodies <= SMALL_ISLAND && ((has_few_loops && !is_tumbling) || are_unlike))
            || (bodies <= MEDIUM_ISLAND && (self.joints > 0 || (has_few_loops && are_unlike)));
        if is_direct && !self.has_buried {
            self.effort = Effort::Direct;
            return;
        }
        // Flat faces pass a shiver on where balls would roll it away, so they need more care.
        let is_angular = 3 * self.shaped_points > self.points;
        let most = if are_unlike || self.joints > 0 || (is_restless && is_lively && is_angular) {
            MOST_PASSES
        } else if is_restless {
            3
        } else {
            1
        };
        let is_mesh = self.joint_links > bodies + MOST_LOOPS;
        let load = self.points + if is_mesh { self.joints / MESH_JOINTS_A_CONTACT } else { 0 };
        let passes = (PASS_BUDGET / load.max(1)).clamp(1, most);
        let relax_period = match (passes, is_angular) {
            (1..=3, true) => 1,
            (1, false) => 4,
            _ => 2,
        };
        // This goes by the bodies alone, which stay the same in a heap that is coming to rest. Contacts come and go.
        let is_stack = 2 * polygons > bodies && self.joints == 0;
        let is_huge = (is_stack && polygons >= HUGE_ISLAND) || (is_mesh && self.joints >= HUGE_MESH);
        let is_at_ease = !(is_restless || are_unlike || has_few_loops) && bodies as f32 * fall.sqrt() <= LIGHT_LOAD;
        let substeps = SUBSTEPS[usize::from(is_huge || (is_stack && is_at_ease))];
        self.effort = Effort::Iterative(Schedule {
            substeps,
            passes: passes as u8,
            relax_period,
            is_mesh,
            is_at_rest: !is_restless,
            has_odd: self.has_odd,
        });
    }
}
