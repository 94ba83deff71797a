//! The inner loop for a mesh, a batch of joints at a time.
//!
//! A sweep takes back each joint's impulse along its old levers, and gives the new one along the levers that it has now.

use crate::physics::solver::iterative::colouring::Lanewise;
use crate::physics::solver::iterative::kernel::{TINY, WarmStart};
use crate::physics::solver::iterative::lanes::{Floats, Lanes, SubBatch, ZEROS};
use crate::physics::solver::iterative::states::{Ends, Gathered, Kernel, Shifts};
use crate::physics::tuning::MESH_SOFTNESS;
use crate::simd::{Wide, larger, smaller, within};
use fearless_simd::prelude::*;

/// It stands for infinity, and gives 0 when it is multiplied by 0.
pub const FAR: f32 = 1e30;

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
#[repr(C, align(64))]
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

    #[inline(always)]
    fn ends(&self) -> &Ends {
        &self.ends
    }
}

/// Any one constraint. Its value counts from that at the start of the tick.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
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

    #[inline(always)]
    fn ends(&self) -> &Ends {
        &self.ends
    }
}

/// The two bodies of each lane of a sub-batch, in registers.
struct Linked<V: Floats> {
    motions: [[V; 4]; 2],
    shifts: [[V; 4]; 2],
}

impl<V: Floats> Linked<V> {
    #[inline(always)]
    fn load(part: SubBatch<V>, Gathered { motions, shifts, .. }: &Gathered) -> Self {
        let motions = [part.get_four(&motions[0]), part.get_four(&motions[1])];
        Self { motions, shifts: [part.get_four(&shifts[0]), part.get_four(&shifts[1])] }
    }

    #[inline(always)]
    fn store(&self, part: SubBatch<V>, gathered: &mut Gathered) {
        for (side, [x, y, spin, _]) in self.motions.into_iter().enumerate() {
            gathered.set_motion(part, side, [x, y, spin]);
        }
    }

    /// Gives the first body an impulse and a torque, and the second the opposite of that impulse and of its own torque.
    #[inline(always)]
    fn push(&mut self, impulse: Wide<V>, [a_torque, b_torque]: [V; 2]) {
        let ([a, b], [a_inertia, b_inertia]) = (self.motions, [self.shifts[0][3], self.shifts[1][3]]);
        self.motions = [
            [a[0] + a[3] * impulse.x, a[1] + a[3] * impulse.y, a[2] + a_inertia * a_torque, a[3]],
            [b[0] - b[3] * impulse.x, b[1] - b[3] * impulse.y, b[2] - b_inertia * b_torque, b[3]],
        ];
    }

    /// The arms as they are now, and how far the first anchor has moved against the second.
    #[inline(always)]
    fn follow(&self, part: SubBatch<V>, first_arms: &[[Lanes; 2]; 2]) -> ([Wide<V>; 2], Wide<V>) {
        let ([a, b], first) = (self.shifts, [part.get_wide(&first_arms[0]), part.get_wide(&first_arms[1])]);
        let swings = [swing(first[0], a[2]), swing(first[1], b[2])];
        (
            [first[0] + swings[0], first[1] + swings[1]],
            Wide { x: a[0] - b[0], y: a[1] - b[1] } + (swings[0] - swings[1]),
        )
    }

    #[inline(always)]
    fn relative_velocity(&self) -> Wide<V> {
        let [a, b] = self.motions;
        Wide { x: a[0] - b[0], y: a[1] - b[1] }
    }
}

/// How far the tip of an arm moves as it turns. With t = tan(angle / 2), sin is 2t / (1 + t²) and cos - 1 is -t sin, so
/// the arm keeps its length even where the series for t falls short.
#[inline(always)]
fn swing<V: Floats>(arm: Wide<V>, angle: V) -> Wide<V> {
    let squared = angle * angle;
    let tangent = angle * ((squared * (1.0 / 240.0) + 1.0 / 24.0) * squared + 0.5);
    let sin = (tangent + tangent) / (tangent * tangent + 1.0);
    (arm.perp() - arm * tangent) * sin
}

impl PinBatch {
    #[inline(always)]
    fn give<V: Floats>(&self, part: SubBatch<V>, linked: &mut Linked<V>, sign: f32) {
        let impulse = part.get_wide(&self.impulse) * part.all(sign);
        linked
            .push(impulse, [part.get_wide(&self.arms[0]).cross(impulse), part.get_wide(&self.arms[1]).cross(impulse)]);
    }
}

impl Kernel<PinBatch> for WarmStart {
    const SHIFTS: Shifts = Shifts::Both;

    #[inline(always)]
    fn run<V: Floats>(&self, part: SubBatch<V>, batch: &mut PinBatch, gathered: &mut Gathered) {
        let mut linked = Linked::load(part, gathered);
        batch.give(part, &mut linked, 1.0);
        linked.store(part, gathered);
    }
}

impl Kernel<PinBatch> for Sweep {
    const SHIFTS: Shifts = Shifts::Both;

    #[inline(always)]
    fn run<V: Floats>(&self, part: SubBatch<V>, batch: &mut PinBatch, gathered: &mut Gathered) {
        let (mut linked, all) = (Linked::load(part, gathered), |value: f32| part.all(value));
        batch.give(part, &mut linked, -1.0);
        let (([a, b], moved), closing) = (linked.follow(part, &batch.first_arms), part.get_wide(&batch.closing));
        let correction =
            (part.get_wide(&batch.error) + moved - closing * all(self.time)) * all(MESH_SOFTNESS[0] * self.rate);
        let most = part.get(&batch.most);
        let target = closing - Wide { x: within(correction.x, most), y: within(correction.y, most) };
        let lacking =
            target - (linked.relative_velocity() + (a.perp() * linked.motions[0][2] - b.perp() * linked.motions[1][2]));

        // The response is (1 + α a⊥ a⊥ᵀ + β b⊥ b⊥ᵀ) / mass, whose adjugate has a and b in place of a⊥ and b⊥.
        let mass = all(1.0) / larger(linked.motions[0][3] + linked.motions[1][3], all(TINY));
        let (alpha, beta, area) = (linked.shifts[0][3] * mass, linked.shifts[1][3] * mass, a.cross(b));
        let determinant = alpha * a.dot(a) + beta * b.dot(b) + (alpha * area) * (beta * area) + 1.0;
        let kept = if self.is_first { 1.0 - MESH_SOFTNESS[1] } else { 1.0 };
        let impulse =
            (lacking + a * (alpha * a.dot(lacking)) + b * (beta * b.dot(lacking))) * (mass * kept / determinant);
        part.set_wide(&mut batch.arms[0], a);
        part.set_wide(&mut batch.arms[1], b);
        part.set_wide(&mut batch.impulse, impulse);
        batch.give(part, &mut linked, 1.0);
        linked.store(part, gathered);
    }
}

impl AxisBatch {
    #[inline(always)]
    fn give<V: Floats>(&self, part: SubBatch<V>, linked: &mut Linked<V>, sign: f32) {
        let get = |lanes: &Lanes| part.get(lanes);
        let impulse = get(&self.impulse) * sign;
        linked
            .push(part.get_wide(&self.way) * impulse, [get(&self.levers[0]) * impulse, get(&self.levers[1]) * impulse]);
    }
}

impl Kernel<AxisBatch> for WarmStart {
    const SHIFTS: Shifts = Shifts::Both;

    #[inline(always)]
    fn run<V: Floats>(&self, part: SubBatch<V>, batch: &mut AxisBatch, gathered: &mut Gathered) {
        let mut linked = Linked::load(part, gathered);
        batch.give(part, &mut linked, 1.0);
        linked.store(part, gathered);
    }
}

impl Kernel<AxisBatch> for Sweep {
    const SHIFTS: Shifts = Shifts::Both;

    #[inline(always)]
    fn run<V: Floats>(&self, part: SubBatch<V>, batch: &mut AxisBatch, gathered: &mut Gathered) {
        let (get, all) = (|lanes: &Lanes| part.get(lanes), |value: f32| part.all(value));
        let (mut linked, zero) = (Linked::load(part, gathered), all(0.0));
        batch.give(part, &mut linked, -1.0);
        let (([a, b], moved), twist, closing) =
            (linked.follow(part, &batch.first_arms), get(&batch.twist), get(&batch.closing));
        let offset = part.get_wide(&batch.first_offset) + moved;
        let length = offset.dot(offset).sqrt();
        let follows = (length * get(&batch.follows)).simd_gt(all(1e-15));
        let way = Wide::select(follows, offset * (all(1.0) / length), part.get_wide(&batch.way));
        let levers = [a.cross(way) + twist, b.cross(way) + twist];
        let ([.., a_turn, a_inertia], [.., b_turn, b_inertia]) = (linked.shifts[0], linked.shifts[1]);
        let value = offset.dot(way) - get(&batch.first_value) + twist * (a_turn - b_turn) - closing * self.time;

        // A goal that is still ahead may be reached in this substep. One that has been passed is corrected softly.
        let (share, most) = (get(&batch.share), get(&batch.most));
        let [below, above] = [get(&batch.goals[0]) - value, get(&batch.goals[1]) - value];
        let least = smaller(below * self.rate, smaller(larger(below, zero) * share * self.rate, most));
        let greatest = larger(above * self.rate, larger(smaller(above, zero) * share * self.rate, -most));
        let target = closing + smaller(larger(get(&batch.speed), least), greatest);

        let ([.., a_spin, a_mass], [.., b_spin, b_mass]) = (linked.motions[0], linked.motions[1]);
        let speed = linked.relative_velocity().dot(way) + (a_spin * levers[0] - b_spin * levers[1]);
        let response =
            (a_mass + b_mass) * way.dot(way) + (a_inertia * levers[0] * levers[0] + b_inertia * levers[1] * levers[1]);
        let rigid = response.simd_gt(zero).select(within((target - speed) / response, all(FAR)), zero);
        let leak = get(&batch.leaks[usize::from(!self.is_first)]);
        let impulse = rigid * (all(1.0) - leak) + leak * (get(&batch.stiffness) * below);
        let impulse = smaller(larger(impulse, get(&batch.bounds[0])), get(&batch.bounds[1]));
        part.set(&mut batch.impulse, impulse);
        part.set_wide(&mut batch.way, way);
        part.set_each(&mut batch.levers, levers);
        batch.give(part, &mut linked, 1.0);
        linked.store(part, gathered);
    }
}
