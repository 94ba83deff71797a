//! The inner loop for a mesh, eight joints at a time.
//!
//! A sweep takes back each joint's impulse along its old levers, and gives the new one along the levers that it has now.

use crate::physics::solver::iterative::colouring::Lanewise;
use crate::physics::solver::iterative::kernel::TINY;
use crate::physics::solver::iterative::states::{Ends, Motions, States};
use crate::physics::tuning::MESH_SOFTNESS;
use crate::simd::{LANES, Lanes, Wide, larger, smaller, within};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// It stands for infinity, and gives 0 when it is multiplied by 0.
pub const FAR: f32 = 1e30;
const ZEROS: Lanes = [0.0; LANES];

#[derive(Clone, Copy, Default)]
pub struct Sweep {
    /// Substeps a tick, and how much of the tick has passed.
    pub rate: f32,
    pub time: f32,
    /// Whether it is the first of its substep.
    pub is_first: bool,
}

/// Holds a point of one body on a point of another.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct PinBatch {
    pub ends: Ends,
    /// From each centre to its point, at the start of the tick and as of the last sweep.
    pub first_arms: [[Lanes; 2]; 2],
    pub arms: [[Lanes; 2]; 2],
    /// At the start of the tick. Its goal moves at the speed `closing`.
    pub error: [Lanes; 2],
    pub closing: [Lanes; 2],
    /// The fastest that an error is corrected.
    pub most: Lanes,
    pub impulse: [Lanes; 2],
}

impl Lanewise for PinBatch {
    const EMPTY: Self = Self {
        ends: Ends::UNUSED,
        first_arms: [[ZEROS; 2]; 2],
        arms: [[ZEROS; 2]; 2],
        error: [ZEROS; 2],
        closing: [ZEROS; 2],
        most: ZEROS,
        impulse: [ZEROS; 2],
    };
}

/// Any one constraint. Its value counts from that at the start of the tick.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct AxisBatch {
    pub ends: Ends,
    pub first_arms: [[Lanes; 2]; 2],
    /// At the start of the tick: from the second anchor to the first, and the part of that along `way`.
    pub first_offset: [Lanes; 2],
    pub first_value: Lanes,
    /// Each is 0 or 1: whether `way` follows the offset, and whether the bodies' turns count.
    pub follows: Lanes,
    pub twist: Lanes,
    /// The Jacobian, as of the last sweep.
    pub way: [Lanes; 2],
    pub levers: [Lanes; 2],
    /// It aims for `speed`, as far as that keeps the value between the two goals, which move at the speed `closing`.
    pub speed: Lanes,
    pub goals: [Lanes; 2],
    pub closing: Lanes,
    /// The share of an error that a substep corrects, and the fastest that it does so.
    pub share: Lanes,
    pub most: Lanes,
    /// In the first sweep of a substep and in the others, the share of its impulse that is a spring's in place of a rigid one.
    pub leaks: [Lanes; 2],
    /// That spring's impulse for each unit from the lower goal.
    pub stiffness: Lanes,
    pub bounds: [Lanes; 2],
    pub impulse: Lanes,
}

impl Lanewise for AxisBatch {
    const EMPTY: Self = Self {
        ends: Ends::UNUSED,
        first_arms: [[ZEROS; 2]; 2],
        first_offset: [ZEROS; 2],
        first_value: ZEROS,
        follows: ZEROS,
        twist: ZEROS,
        way: [ZEROS; 2],
        levers: [ZEROS; 2],
        speed: ZEROS,
        goals: [ZEROS; 2],
        closing: ZEROS,
        share: ZEROS,
        most: ZEROS,
        leaks: [ZEROS; 2],
        stiffness: ZEROS,
        bounds: [ZEROS; 2],
        impulse: ZEROS,
    };
}

/// The two bodies of each lane.
struct Pairs<S: Simd> {
    motions: [Motions<S>; 2],
    shifts: [[f32x8<S>; 4]; 2],
}

impl<S: Simd> Pairs<S> {
    #[inline(always)]
    fn load(simd: S, states: States, ends: &Ends) -> Self {
        Self { motions: states.motions(simd, ends), shifts: states.shifts(simd, ends) }
    }

    /// Gives the first body an impulse and a torque, and the second the opposite of that impulse and of its own torque.
    #[inline(always)]
    fn push(&mut self, impulse: Wide<S>, [a_torque, b_torque]: [f32x8<S>; 2]) {
        let ([a, b], [a_inertia, b_inertia]) = (self.motions, [self.shifts[0][3], self.shifts[1][3]]);
        self.motions = [
            [a[0] + a[3] * impulse.x, a[1] + a[3] * impulse.y, a[2] + a_inertia * a_torque, a[3]],
            [b[0] - b[3] * impulse.x, b[1] - b[3] * impulse.y, b[2] - b_inertia * b_torque, b[3]],
        ];
    }

    /// The arms as they are now, and how far the first anchor has moved against the second.
    #[inline(always)]
    fn follow(&self, simd: S, first_arms: &[[Lanes; 2]; 2]) -> ([Wide<S>; 2], Wide<S>) {
        let ([a, b], first) = (self.shifts, [Wide::load(simd, &first_arms[0]), Wide::load(simd, &first_arms[1])]);
        let swings = [swing(first[0], a[2]), swing(first[1], b[2])];
        (
            [first[0] + swings[0], first[1] + swings[1]],
            Wide { x: a[0] - b[0], y: a[1] - b[1] } + (swings[0] - swings[1]),
        )
    }

    #[inline(always)]
    fn relative_velocity(&self) -> Wide<S> {
        let [a, b] = self.motions;
        Wide { x: a[0] - b[0], y: a[1] - b[1] }
    }
}

/// How far the tip of an arm moves as it turns. With t = tan(angle / 2), sin is 2t / (1 + t²) and cos - 1 is -t sin, so
/// the arm keeps its length even where the series for t falls short.
#[inline(always)]
fn swing<S: Simd>(arm: Wide<S>, angle: f32x8<S>) -> Wide<S> {
    let squared = angle * angle;
    let tangent = angle * ((squared * (1.0 / 240.0) + 1.0 / 24.0) * squared + 0.5);
    let sin = (tangent + tangent) / (tangent * tangent + 1.0);
    (arm.perp() - arm * tangent) * sin
}

impl PinBatch {
    #[inline(always)]
    fn give<S: Simd>(&self, simd: S, pairs: &mut Pairs<S>, sign: f32) {
        let impulse = Wide::load(simd, &self.impulse) * f32x8::splat(simd, sign);
        pairs.push(
            impulse,
            [Wide::load(simd, &self.arms[0]).cross(impulse), Wide::load(simd, &self.arms[1]).cross(impulse)],
        );
    }

    #[inline(always)]
    pub fn warm_start<S: Simd>(&self, simd: S, states: States) {
        let mut pairs = Pairs::load(simd, states, &self.ends);
        self.give(simd, &mut pairs, 1.0);
        states.store(simd, &self.ends, pairs.motions);
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, states: States, sweep: Sweep) {
        let (mut pairs, all) = (Pairs::load(simd, states, &self.ends), |value: f32| f32x8::splat(simd, value));
        self.give(simd, &mut pairs, -1.0);
        let (([a, b], moved), closing) = (pairs.follow(simd, &self.first_arms), Wide::load(simd, &self.closing));
        let correction =
            (Wide::load(simd, &self.error) + moved - closing * all(sweep.time)) * all(MESH_SOFTNESS[0] * sweep.rate);
        let most = f32x8::load_array_ref(simd, &self.most);
        let target = closing - Wide { x: within(correction.x, most), y: within(correction.y, most) };
        let lacking =
            target - (pairs.relative_velocity() + (a.perp() * pairs.motions[0][2] - b.perp() * pairs.motions[1][2]));

        // The response is (1 + α a⊥ a⊥ᵀ + β b⊥ b⊥ᵀ) / mass, whose adjugate has a and b in place of a⊥ and b⊥.
        let mass = all(1.0) / larger(pairs.motions[0][3] + pairs.motions[1][3], all(TINY));
        let (alpha, beta, area) = (pairs.shifts[0][3] * mass, pairs.shifts[1][3] * mass, a.cross(b));
        let determinant = alpha * a.dot(a) + beta * b.dot(b) + (alpha * area) * (beta * area) + 1.0;
        let kept = if sweep.is_first { 1.0 - MESH_SOFTNESS[1] } else { 1.0 };
        let impulse =
            (lacking + a * (alpha * a.dot(lacking)) + b * (beta * b.dot(lacking))) * (mass * kept / determinant);
        (self.arms, self.impulse) = ([a.to_arrays(), b.to_arrays()], impulse.to_arrays());
        self.give(simd, &mut pairs, 1.0);
        states.store(simd, &self.ends, pairs.motions);
    }
}

impl AxisBatch {
    #[inline(always)]
    fn give<S: Simd>(&self, simd: S, pairs: &mut Pairs<S>, sign: f32) {
        let get = |lanes: &Lanes| f32x8::load_array_ref(simd, lanes);
        let impulse = get(&self.impulse) * sign;
        pairs.push(
            Wide::load(simd, &self.way) * impulse,
            [get(&self.levers[0]) * impulse, get(&self.levers[1]) * impulse],
        );
    }

    #[inline(always)]
    pub fn warm_start<S: Simd>(&self, simd: S, states: States) {
        let mut pairs = Pairs::load(simd, states, &self.ends);
        self.give(simd, &mut pairs, 1.0);
        states.store(simd, &self.ends, pairs.motions);
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, states: States, sweep: Sweep) {
        let (get, all) = (|lanes: &Lanes| f32x8::load_array_ref(simd, lanes), |value: f32| f32x8::splat(simd, value));
        let (mut pairs, zero) = (Pairs::load(simd, states, &self.ends), all(0.0));
        self.give(simd, &mut pairs, -1.0);
        let (([a, b], moved), twist, closing) =
            (pairs.follow(simd, &self.first_arms), get(&self.twist), get(&self.closing));
        let offset = Wide::load(simd, &self.first_offset) + moved;
        let length = offset.dot(offset).sqrt();
        let follows = (length * get(&self.follows)).simd_gt(all(1e-15));
        let way = Wide::select(follows, offset * (all(1.0) / length), Wide::load(simd, &self.way));
        let levers = [a.cross(way) + twist, b.cross(way) + twist];
        let ([.., a_turn, a_inertia], [.., b_turn, b_inertia]) = (pairs.shifts[0], pairs.shifts[1]);
        let value = offset.dot(way) - get(&self.first_value) + twist * (a_turn - b_turn) - closing * sweep.time;

        // A goal that is still ahead may be reached in this substep. One that has been passed is corrected softly.
        let (share, most) = (get(&self.share), get(&self.most));
        let [below, above] = [get(&self.goals[0]) - value, get(&self.goals[1]) - value];
        let least = smaller(below * sweep.rate, smaller(larger(below, zero) * share * sweep.rate, most));
        let greatest = larger(above * sweep.rate, larger(smaller(above, zero) * share * sweep.rate, -most));
        let target = closing + smaller(larger(get(&self.speed), least), greatest);

        let ([.., a_spin, a_mass], [.., b_spin, b_mass]) = (pairs.motions[0], pairs.motions[1]);
        let speed = pairs.relative_velocity().dot(way) + (a_spin * levers[0] - b_spin * levers[1]);
        let response =
            (a_mass + b_mass) * way.dot(way) + (a_inertia * levers[0] * levers[0] + b_inertia * levers[1] * levers[1]);
        let rigid = response.simd_gt(zero).select(within((target - speed) / response, all(FAR)), zero);
        let leak = get(&self.leaks[usize::from(!sweep.is_first)]);
        let impulse = rigid * (all(1.0) - leak) + leak * (get(&self.stiffness) * below);
        self.impulse = smaller(larger(impulse, get(&self.bounds[0])), get(&self.bounds[1])).to_array();
        (self.way, self.levers) = (way.to_arrays(), [levers[0].to_array(), levers[1].to_array()]);
        self.give(simd, &mut pairs, 1.0);
        states.store(simd, &self.ends, pairs.motions);
    }
}
