//! The inner loop of the solver: eight contacts at a time, no two of which share a free body.
//!
//! It uses only operations that every instruction set rounds alike (no fused multiply-add, no approximations), so the
//! result has the same bits on all of them.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::Vec4;

pub(super) const LANES: usize = 8;
pub(super) const SUBSTEPS: usize = 8;
/// The length of a substep, in ticks.
pub(super) const SUBSTEP: f32 = 1.0 / SUBSTEPS as f32;
/// The fastest that an overlap pushes bodies apart, in pixels a tick.
const PUSH_OUT: f32 = 1.5;
/// A contact that already bears a load overdoes each correction by this factor ω.
///
/// Corrections that add up from pass to pass act on a whole stack like a spring without damping, and if that spring is
/// softer than the contacts are meant to be, the stack sways more and more. Overshooting stiffens it by ω / (2 - ω).
const OVERSHOOT: f32 = 1.4;

/// A body in the solver.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct State {
    /// vx, vy, spin, and the inverse of the mass.
    pub motion: Vec4,
    /// The change in x, y and angle since the tick began, and the inverse of the inertia.
    pub shift: Vec4,
}

type Lanes = [f32; LANES];

/// An unused lane is all zeros: it joins the motionless state 0 to itself and has no mass.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Batch {
    pub a: [u32; LANES],
    pub b: [u32; LANES],
    pub normal: [Lanes; 2],
    /// For each body, the cross product of its arm with the normal.
    pub push_arm: [Lanes; 2],
    /// The same with the tangent, which is the normal turned a quarter clockwise.
    pub rub_arm: [Lanes; 2],
    pub gap: Lanes,
    pub push_mass: Lanes,
    pub rub_mass: Lanes,
    pub grip: Lanes,
    /// 1 against something fixed, where the contact is stiffer, and 0 between free bodies.
    pub firm: Lanes,
    pub push: Lanes,
    pub rub: Lanes,
    /// The sum of `push` over the substeps.
    pub total: Lanes,
}

/// A contact is a damped spring, integrated implicitly over a substep.
///
/// With angular frequency ω, damping ratio ζ and substep h, that is the rigid solution with the target speed
/// `overlap · ω / (2ζ + hω)`, scaled by `1 - leak`, less `leak = 1 / (1 + hω (2ζ + hω))` times the impulse so far.
struct Softness {
    rate: f32,
    leak: f32,
}

impl Softness {
    const fn new(cycles_a_tick: f32) -> Self {
        const DAMPING_RATIO: f32 = 10.0;
        let omega = std::f32::consts::TAU * cycles_a_tick;
        let sum = 2.0 * DAMPING_RATIO + SUBSTEP * omega;
        Self { rate: omega / sum, leak: 1.0 / (1.0 + SUBSTEP * omega * sum) }
    }
}

const BETWEEN_BODIES: Softness = Softness::new(2.0);
const AGAINST_FIXED: Softness = Softness::new(4.0);

/// Takes values from `a` and `b` by turns, in each half on its own, which is one instruction for each result.
#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = a.interleave(b);
    let (low, high) = (low.split(), high.split());
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// Transposes the two 4 × 4 matrices that lie side by side.
#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (first, second) = (interleave_halves(a, c), interleave_halves(b, d));
    let ((x, y), (z, w)) = (interleave_halves(first.0, second.0), interleave_halves(first.1, second.1));
    [x, y, z, w]
}

#[inline(always)]
fn gather<S: Simd>(simd: S, rows: [&Vec4; LANES]) -> [f32x8<S>; 4] {
    let load = |lane: usize| f32x4::load_array_ref(simd, rows[lane].as_ref());
    transpose([load(0).combine(load(4)), load(1).combine(load(5)), load(2).combine(load(6)), load(3).combine(load(7))])
}

#[inline(always)]
fn scatter<S: Simd>(states: &mut [State], indices: &[u32; LANES], columns: [f32x8<S>; 4]) {
    for (lane, rows) in transpose(columns).into_iter().enumerate() {
        let (low, high) = rows.split();
        states[indices[lane] as usize].motion = Vec4::from_array(low.to_array());
        states[indices[lane + 4] as usize].motion = Vec4::from_array(high.to_array());
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, states: &[State], indices: &[u32; LANES]) -> ([f32x8<S>; 4], [f32x8<S>; 4]) {
    let (mut motions, mut shifts) = ([&Vec4::ZERO; LANES], [&Vec4::ZERO; LANES]);
    for lane in 0..LANES {
        let state = &states[indices[lane] as usize];
        (motions[lane], shifts[lane]) = (&state.motion, &state.shift);
    }
    (gather(simd, motions), gather(simd, shifts))
}

/// One pass over the contacts. With `SPRINGY` overlap pushes bodies apart; without, the speed that this gave is taken back.
#[inline(always)]
pub(super) fn solve<S: Simd, const SPRINGY: bool>(
    simd: S,
    batches: &mut [Batch],
    states: &mut [State],
    is_first: bool,
) {
    // The first pass of a substep also counts the impulse that the substep started with.
    let (zero, warm) = (f32x8::splat(simd, 0.0), f32::from(u8::from(is_first)));
    for batch in batches {
        let get = |lanes: &Lanes| f32x8::load_array_ref(simd, lanes);
        let ([mut ax, mut ay, mut a_spin, a_mass], [a_dx, a_dy, a_turn, a_inertia]) = load(simd, states, &batch.a);
        let ([mut bx, mut by, mut b_spin, b_mass], [b_dx, b_dy, b_turn, b_inertia]) = load(simd, states, &batch.b);
        let (nx, ny) = (get(&batch.normal[0]), get(&batch.normal[1]));

        let (a_arm, b_arm) = (get(&batch.push_arm[0]), get(&batch.push_arm[1]));
        let gap = get(&batch.gap) + ((a_dx - b_dx) * nx + (a_dy - b_dy) * ny) + (a_turn * a_arm - b_turn * b_arm);
        let speed = ((ax - bx) * nx + (ay - by) * ny) + (a_spin * a_arm - b_spin * b_arm);
        let (is_apart, old) = (gap.simd_gt(zero), get(&batch.push));
        // While apart, they may close the gap in this substep and no more.
        let closing = gap * SUBSTEPS as f32;
        let push = if SPRINGY {
            let firm = get(&batch.firm);
            let rate = firm * (AGAINST_FIXED.rate - BETWEEN_BODIES.rate) + BETWEEN_BODIES.rate;
            // Past the depth at which the push-out is capped the leak fades instead, so that any load finds its level.
            let fade = -larger(-larger(gap * rate * (1.0 / PUSH_OUT) + 2.0, zero), f32x8::splat(simd, -1.0));
            let leak = firm * (AGAINST_FIXED.leak - BETWEEN_BODIES.leak) + BETWEEN_BODIES.leak;
            let leak = is_apart.select(zero, leak * fade);
            let bias = is_apart.select(closing, larger(gap * rate, f32x8::splat(simd, -PUSH_OUT)));
            let rigid = old - get(&batch.push_mass) * (speed + bias);
            rigid - rigid * leak
        } else {
            old - get(&batch.push_mass) * (speed + larger(closing, zero))
        };
        let push = larger(old.simd_gt(zero).select(old + (push - old) * OVERSHOOT, push), zero);
        let pushed = push - old;
        batch.push = push.to_array();
        batch.total = (get(&batch.total) + (pushed + old * warm)).to_array();
        a_spin += a_inertia * a_arm * pushed;
        b_spin -= b_inertia * b_arm * pushed;

        // The push was along the normal, so only the spins have changed the speed across it.
        let (a_arm, b_arm) = (get(&batch.rub_arm[0]), get(&batch.rub_arm[1]));
        let slip = ((ay - by) * nx - (ax - bx) * ny) + (a_spin * a_arm - b_spin * b_arm);
        let (old, limit) = (get(&batch.rub), get(&batch.grip) * push);
        let rub = -larger(-larger(old - get(&batch.rub_mass) * slip, -limit), -limit);
        let rubbed = rub - old;
        batch.rub = rub.to_array();
        a_spin += a_inertia * a_arm * rubbed;
        b_spin -= b_inertia * b_arm * rubbed;

        let (x, y) = (nx * pushed - ny * rubbed, ny * pushed + nx * rubbed);
        (ax, ay, bx, by) = (ax + a_mass * x, ay + a_mass * y, bx - b_mass * x, by - b_mass * y);
        scatter(states, &batch.a, [ax, ay, a_spin, a_mass]);
        scatter(states, &batch.b, [bx, by, b_spin, b_mass]);
    }
}

/// `max` may pick either of two zeros, depending on the instruction set. This is still one instruction on x86.
#[inline(always)]
fn larger<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.simd_gt(b).select(a, b)
}
