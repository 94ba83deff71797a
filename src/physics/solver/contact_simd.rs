//! The inner loop of the solver: eight contacts at a time, no two of which share a free body.
//!
//! It uses only operations that every instruction set rounds alike (no fused multiply-add, no approximations), so the
//! result has the same bits on all of them.

use crate::physics::solver::batches::Batches;
use crate::transpose::transpose;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::Vec4;

pub const LANES: usize = 8;
pub const SUBSTEPS: usize = 8;
/// The length of a substep, in ticks.
pub const SUBSTEP: f32 = 1.0 / SUBSTEPS as f32;
/// The fastest that an overlap pushes bodies apart, in pixels a tick.
const PUSH_OUT: f32 = 1.5;
/// A contact that already bears a load overdoes each correction by this factor ω.
///
/// Corrections that add up from pass to pass act on a whole stack like a spring without damping, and if that spring is
/// softer than the contacts are meant to be, the stack sways more and more. Overshooting stiffens it by ω / (2 - ω).
pub const OVER_RELAXATION: f32 = 1.4;

/// A body in the solver.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct State {
    /// vx, vy, spin, and the inverse of the mass.
    pub motion: Vec4,
    /// The change in x, y and angle since the tick began, and the inverse of the inertia.
    pub shift: Vec4,
}

type Lanes = [f32; LANES];

/// An unused lane is all zeros: it joins the motionless state 0 to itself and has no mass.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Batch {
    /// Where the two bodies' states are, in bytes.
    a: [u32; LANES],
    b: [u32; LANES],
    pub normal: [Lanes; 2],
    /// For each body, the cross product of its arm with the tangent, which is the normal turned a quarter clockwise.
    pub rub_arm: [Lanes; 2],
    pub gap: Lanes,
    pub grip: Lanes,
    pub push: Lanes,
    pub rub: Lanes,
    /// The sum of `push` over the substeps.
    pub total: Lanes,
}

impl Batch {
    #[inline]
    pub fn states(&self, lane: usize) -> [usize; 2] {
        [self.a[lane], self.b[lane]].map(|offset| offset as usize / size_of::<State>())
    }

    /// Both must be under `Batches::state_count`.
    #[inline]
    pub fn join(&mut self, lane: usize, states: [u32; 2]) {
        [self.a[lane], self.b[lane]] = states.map(|state| state * size_of::<State>() as u32);
    }
}

/// For each body, the cross product of its arm with the normal. A batch of balls needs none.
pub type Levers = [Lanes; 2];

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

/// The states of a pass, reached without checks: those would be a quarter of its work.
struct States<'a>(&'a mut [State]);

impl States<'_> {
    #[inline(always)]
    fn at(&mut self, offset: u32) -> &mut State {
        // SAFETY: a batch holds only offsets of states that `Batches` was told of, and `solve` checks that all are here.
        unsafe { &mut *self.0.as_mut_ptr().byte_add(offset as usize) }
    }

    /// One half of each state, with lanes 4 apart side by side.
    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, offsets: &[u32; LANES], half: impl Fn(&State) -> &Vec4) -> [f32x8<S>; 4] {
        let mut rows = [f32x8::splat(simd, 0.0); 4];
        for (lane, row) in rows.iter_mut().enumerate() {
            let low = f32x4::load_array_ref(simd, half(self.at(offsets[lane])).as_ref());
            *row = low.combine(f32x4::load_array_ref(simd, half(self.at(offsets[lane + 4])).as_ref()));
        }
        rows
    }

    #[inline(always)]
    fn store<S: Simd>(&mut self, offsets: &[u32; LANES], motions: [f32x8<S>; 4]) {
        for (lane, rows) in transpose(motions).into_iter().enumerate() {
            let (low, high) = rows.split();
            self.at(offsets[lane]).motion = Vec4::from_array(low.to_array());
            self.at(offsets[lane + 4]).motion = Vec4::from_array(high.to_array());
        }
    }
}

/// One pass over the contacts. With `SPRINGY` overlap pushes bodies apart; without, the speed that this gave is taken back.
#[inline(always)]
pub fn solve<S: Simd, const SPRINGY: bool>(
    simd: S,
    batches: &mut Batches,
    states: &mut [State],
    is_first: bool,
    overshoot: f32,
) {
    // The first pass of a substep also counts the impulse that the substep started with.
    let warm = f32::from(u8::from(is_first));
    let states = &mut States(&mut states[..batches.state_count()]);
    for (batch, place) in batches.all.iter_mut().zip(&batches.lever_places) {
        match batches.levers.get(*place as usize) {
            Some(levers) => solve_batch::<S, SPRINGY>(simd, batch, Some(levers), states, warm, overshoot),
            None => solve_batch::<S, SPRINGY>(simd, batch, None, states, warm, overshoot),
        }
    }
}

#[inline(always)]
fn solve_batch<S: Simd, const SPRINGY: bool>(
    simd: S,
    batch: &mut Batch,
    levers: Option<&Levers>,
    states: &mut States,
    warm: f32,
    overshoot: f32,
) {
    let (get, all) = (|lanes: &Lanes| f32x8::load_array_ref(simd, lanes), |value: f32| f32x8::splat(simd, value));
    let (nx, ny, zero) = (get(&batch.normal[0]), get(&batch.normal[1]), all(0.0));
    let (a, b) = (states.rows(simd, &batch.a, |state| &state.shift), states.rows(simd, &batch.b, |state| &state.shift));
    let [dx, dy, ..] = transpose([a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]]);
    let ([.., a_turn, a_inertia], [.., b_turn, b_inertia]) = (transpose(a), transpose(b));
    let mut gap = get(&batch.gap) + (dx * nx + dy * ny);
    let [mut ax, mut ay, mut a_spin, a_mass] = transpose(states.rows(simd, &batch.a, |state| &state.motion));
    let [mut bx, mut by, mut b_spin, b_mass] = transpose(states.rows(simd, &batch.b, |state| &state.motion));
    // Working the masses out on each pass is quicker than fetching them. The floor is for unused lanes.
    let lightness = larger(a_mass + b_mass, all(1e-30));

    let (mut speed, mut response) = ((ax - bx) * nx + (ay - by) * ny, lightness);
    if let Some(levers) = levers {
        let (a_arm, b_arm) = (get(&levers[0]), get(&levers[1]));
        gap += a_turn * a_arm - b_turn * b_arm;
        speed += a_spin * a_arm - b_spin * b_arm;
        response += a_inertia * a_arm * a_arm + b_inertia * b_arm * b_arm;
    }
    let (is_apart, old, mass) = (gap.simd_gt(zero), get(&batch.push), all(1.0) / response);
    // While apart, they may close the gap in this substep and no more.
    let closing = gap * SUBSTEPS as f32;
    let push = if SPRINGY {
        let is_free = b_mass.simd_gt(zero);
        let rate = is_free.select(all(BETWEEN_BODIES.rate), all(AGAINST_FIXED.rate));
        // Past the depth at which the push-out is capped the leak fades instead, so that any load finds its level.
        let fade = smaller(larger(gap * rate * (1.0 / PUSH_OUT) + 2.0, zero), all(1.0));
        let leak = is_free.select(all(BETWEEN_BODIES.leak), all(AGAINST_FIXED.leak));
        let leak = is_apart.select(zero, leak * fade);
        let bias = is_apart.select(closing, larger(gap * rate, all(-PUSH_OUT)));
        let rigid = old - mass * (speed + bias);
        rigid - rigid * leak
    } else {
        old - mass * (speed + larger(closing, zero))
    };
    let push = larger(old.simd_gt(zero).select(old + (push - old) * overshoot, push), zero);
    let pushed = push - old;
    batch.push = push.to_array();
    batch.total = (get(&batch.total) + (pushed + old * warm)).to_array();
    if let Some(levers) = levers {
        a_spin += a_inertia * get(&levers[0]) * pushed;
        b_spin -= b_inertia * get(&levers[1]) * pushed;
    }

    // The push was along the normal, so only the spins have changed the speed across it.
    let (a_arm, b_arm) = (get(&batch.rub_arm[0]), get(&batch.rub_arm[1]));
    let (a_twist, b_twist) = match levers {
        Some(_) => (a_inertia * a_arm, b_inertia * b_arm),
        // A ball's arm is its radius r or 0, and its inertia is m r² / 2, so that need not be fetched.
        None => (a_mass * (a_arm * 2.0 / (a_arm * a_arm + 1e-20)), b_mass * (b_arm * 2.0 / (b_arm * b_arm + 1e-20))),
    };
    let slip = ((ay - by) * nx - (ax - bx) * ny) + (a_spin * a_arm - b_spin * b_arm);
    let (old, limit) = (get(&batch.rub), get(&batch.grip) * push);
    let rub = smaller(larger(old - slip / (lightness + (a_twist * a_arm + b_twist * b_arm)), -limit), limit);
    let rubbed = rub - old;
    batch.rub = rub.to_array();
    a_spin += a_twist * rubbed;
    b_spin -= b_twist * rubbed;

    let (x, y) = (nx * pushed - ny * rubbed, ny * pushed + nx * rubbed);
    (ax, ay, bx, by) = (ax + a_mass * x, ay + a_mass * y, bx - b_mass * x, by - b_mass * y);
    states.store(&batch.a, [ax, ay, a_spin, a_mass]);
    states.store(&batch.b, [bx, by, b_spin, b_mass]);
}

/// `max` may pick either of two zeros, depending on the instruction set. This is still one instruction on x86.
#[inline(always)]
fn larger<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.simd_gt(b).select(a, b)
}

#[inline(always)]
fn smaller<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
    a.simd_lt(b).select(a, b)
}
