//! The inner loop of the iterative solver: eight contacts at a time, no two of which share a free body.
//!
//! It uses only operations that every instruction set rounds alike (no fused multiply-add, no approximations), so the
//! result has the same bits on all of them.

use super::batches::Batches;
use crate::physics::tuning::{CONTACT_DAMPING, CONTACT_FREQUENCY, LEVER_LEAK, MOST_TILT, SUBSTEPS};
use crate::transpose::transpose;
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use glam::Vec4;

pub const LANES: usize = 8;
/// The length of a substep, in ticks.
pub const SUBSTEP: f32 = 1.0 / SUBSTEPS as f32;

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
    /// The fastest that an overlap pushes the bodies apart.
    pub push_out: Lanes,
    /// The impulses of a substep, along the normal and along the tangent.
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

/// What a batch needs unless all its contacts are between two balls. Each is a corner of `a` on a face of `b`.
///
/// A squeezed polygon is held by the way its levers change as it turns. With levers that stood still for a whole tick
/// it would rock ever harder, so they follow the bodies from substep to substep.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Levers {
    /// At the start of the tick, the cross and the dot product of each body's arm to the corner with the normal.
    pub first_lever: [Lanes; 2],
    pub depth: [Lanes; 2],
    /// How far the normal may turn with `b`: 0 if it has no face.
    pub most_tilt: Lanes,
    pub inv_inertia: [Lanes; 2],
    /// As of the last pass: the two levers, the angle of the normal, and the gap.
    pub lever: [Lanes; 2],
    pub tilt: Lanes,
    pub gap: Lanes,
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
        let omega = std::f32::consts::TAU * cycles_a_tick;
        let sum = 2.0 * CONTACT_DAMPING + SUBSTEP * omega;
        Self { rate: omega / sum, leak: 1.0 / (1.0 + SUBSTEP * omega * sum) }
    }
}

const BETWEEN_BODIES: Softness = Softness::new(CONTACT_FREQUENCY);
const AGAINST_FIXED: Softness = Softness::new(2.0 * CONTACT_FREQUENCY);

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

#[derive(Clone, Copy)]
pub struct Pass {
    /// Whether it is the first of its substep, and so counts the impulse that the substep started with.
    pub is_first: bool,
    /// The factor of over-relaxation.
    pub overshoot: f32,
}

/// One pass over the contacts. With `SPRINGY` overlap pushes bodies apart; without, the speed that this gave is taken back.
/// `HAVE_MOVED` says whether the bodies have moved since the last pass.
#[inline(always)]
pub fn solve<S: Simd, const SPRINGY: bool, const HAVE_MOVED: bool>(
    simd: S,
    batches: &mut Batches,
    states: &mut [State],
    pass: Pass,
) {
    let states = &mut States(&mut states[..batches.state_count()]);
    for (batch, place) in batches.all.iter_mut().zip(&batches.lever_places) {
        match batches.levers.get_mut(*place as usize) {
            Some(levers) => solve_batch::<S, SPRINGY, HAVE_MOVED>(simd, batch, Some(levers), states, pass),
            None => solve_batch::<S, SPRINGY, HAVE_MOVED>(simd, batch, None, states, pass),
        }
    }
}

#[inline(always)]
fn solve_batch<S: Simd, const SPRINGY: bool, const HAVE_MOVED: bool>(
    simd: S,
    batch: &mut Batch,
    levers: Option<&mut Levers>,
    states: &mut States,
    pass: Pass,
) {
    let (get, all) = (|lanes: &Lanes| f32x8::load_array_ref(simd, lanes), |value: f32| f32x8::splat(simd, value));
    let (nx, ny, zero) = (get(&batch.normal[0]), get(&batch.normal[1]), all(0.0));
    let [mut ax, mut ay, mut a_spin, a_mass] = transpose(states.rows(simd, &batch.a, |state| &state.motion));
    let [mut bx, mut by, mut b_spin, b_mass] = transpose(states.rows(simd, &batch.b, |state| &state.motion));
    // Working the masses out on each pass is quicker than fetching them. The floor is for unused lanes.
    let lightness = larger(a_mass + b_mass, all(1e-30));
    let old = get(&batch.push);

    // The speeds along the first normal and tangent, and the impulse that is given along that tangent besides friction.
    let (mut speed, mut slip) = ((ax - bx) * nx + (ay - by) * ny, (ay - by) * nx - (ax - bx) * ny);
    let (mut response, mut sideways) = (lightness, zero);
    let (mut a_lever, mut b_lever, mut a_inertia, mut b_inertia, mut tilt) = (zero, zero, zero, zero, zero);
    let has_levers = levers.is_some();
    let gap = if let Some(levers) = levers {
        (a_inertia, b_inertia) = (get(&levers.inv_inertia[0]), get(&levers.inv_inertia[1]));
        if HAVE_MOVED {
            let before = [get(&levers.lever[0]), get(&levers.lever[1]), get(&levers.tilt)];
            follow(simd, batch, levers, states);
            // The impulse so far was given along the old levers.
            a_spin += a_inertia * old * (get(&levers.lever[0]) - before[0]);
            b_spin -= b_inertia * old * (get(&levers.lever[1]) - before[1]);
            sideways = old * (get(&levers.tilt) - before[2]);
        }
        (a_lever, b_lever, tilt) = (get(&levers.lever[0]), get(&levers.lever[1]), get(&levers.tilt));
        speed += tilt * slip + (a_spin * a_lever - b_spin * b_lever);
        response += a_inertia * a_lever * a_lever + b_inertia * b_lever * b_lever;
        get(&levers.gap)
    } else {
        let (a, b) =
            (states.rows(simd, &batch.a, |state| &state.shift), states.rows(simd, &batch.b, |state| &state.shift));
        let [dx, dy, ..] = transpose([a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]]);
        get(&batch.gap) + (dx * nx + dy * ny)
    };
    let (is_apart, mass) = (gap.simd_gt(zero), all(1.0) / response);
    // While apart, they may close the gap in this substep and no more.
    let closing = gap * SUBSTEPS as f32;
    let push = if SPRINGY {
        let are_free = smaller(a_mass, b_mass).simd_gt(zero);
        let bias = gap * are_free.select(all(BETWEEN_BODIES.rate), all(AGAINST_FIXED.rate));
        // Past the depth at which the push-out is capped the leak fades instead, so that any load finds its level.
        let push_out = larger(get(&batch.push_out), all(1e-30));
        let fade = smaller(larger(bias / push_out + 2.0, zero), all(1.0));
        let factor = if has_levers { LEVER_LEAK } else { 1.0 };
        let leak = are_free.select(all(factor * BETWEEN_BODIES.leak), all(factor * AGAINST_FIXED.leak));
        let leak = is_apart.select(zero, leak * fade);
        let rigid = old - mass * (speed + is_apart.select(closing, larger(bias, -push_out)));
        rigid - rigid * leak
    } else {
        old - mass * (speed + larger(closing, zero))
    };
    let push = larger(old.simd_gt(zero).select(old + (push - old) * pass.overshoot, push), zero);
    let pushed = push - old;
    batch.push = push.to_array();
    batch.total = (get(&batch.total) + if pass.is_first { push } else { pushed }).to_array();

    let (a_arm, b_arm) = (get(&batch.rub_arm[0]), get(&batch.rub_arm[1]));
    let (a_twist, b_twist) = if has_levers {
        a_spin += a_inertia * a_lever * pushed;
        b_spin -= b_inertia * b_lever * pushed;
        sideways += tilt * pushed;
        slip += lightness * sideways;
        (a_inertia * a_arm, b_inertia * b_arm)
    } else {
        // A ball's arm is its radius r or 0, and its inertia is m r² / 2, so that need not be fetched.
        let per_arm = |arm: f32x8<S>| arm * 2.0 / larger(arm * arm, all(1e-30));
        (a_mass * per_arm(a_arm), b_mass * per_arm(b_arm))
    };
    slip += a_spin * a_arm - b_spin * b_arm;
    let (old, limit) = (get(&batch.rub), get(&batch.grip) * push);
    let rub = smaller(larger(old - slip / (lightness + (a_twist * a_arm + b_twist * b_arm)), -limit), limit);
    let rubbed = rub - old;
    batch.rub = rub.to_array();
    a_spin += a_twist * rubbed;
    b_spin -= b_twist * rubbed;

    let sideways = if has_levers { sideways + rubbed } else { rubbed };
    let (x, y) = (nx * pushed - ny * sideways, ny * pushed + nx * sideways);
    (ax, ay, bx, by) = (ax + a_mass * x, ay + a_mass * y, bx - b_mass * x, by - b_mass * y);
    states.store(&batch.a, [ax, ay, a_spin, a_mass]);
    states.store(&batch.b, [bx, by, b_spin, b_mass]);
}

/// Brings the levers, the tilt and the gap up to date with the bodies' shifts.
///
/// With the arms r to the corner, the turns α and β, and the shift d across the normal n, the gap gains
/// `α r_a × n - β r_b × n + β d + α (β - α/2) r_a · n - β²/2 r_b · n`. The levers are its derivatives.
#[inline(always)]
fn follow<S: Simd>(simd: S, batch: &Batch, levers: &mut Levers, states: &mut States) {
    let (get, all) = (|lanes: &Lanes| f32x8::load_array_ref(simd, lanes), |value: f32| f32x8::splat(simd, value));
    let (nx, ny, most_tilt) = (get(&batch.normal[0]), get(&batch.normal[1]), get(&levers.most_tilt));
    let [ax, ay, a_turn, _] = transpose(states.rows(simd, &batch.a, |state| &state.shift));
    let [bx, by, b_turn, _] = transpose(states.rows(simd, &batch.b, |state| &state.shift));
    let (dx, dy) = (ax - bx, ay - by);
    let a_tilt = smaller(larger(a_turn, all(-MOST_TILT)), all(MOST_TILT));
    let tilt = smaller(larger(b_turn, -most_tilt), most_tilt);
    let across = most_tilt.simd_gt(all(0.0)).select(dy * nx - dx * ny, all(0.0));
    let (a_lever, b_lever, a_depth) = (get(&levers.first_lever[0]), get(&levers.first_lever[1]), get(&levers.depth[0]));
    let a_change = (tilt - a_tilt) * a_depth;
    let b_change = tilt * get(&levers.depth[1]) - a_tilt * a_depth - across;
    let first_order = (dx * nx + dy * ny) + (a_turn * a_lever - b_turn * b_lever);
    levers.gap = (get(&batch.gap) + first_order + (tilt * (across - b_change) + a_tilt * a_change) * 0.5).to_array();
    levers.lever = [(a_lever + a_change).to_array(), (b_lever + b_change).to_array()];
    levers.tilt = tilt.to_array();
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
