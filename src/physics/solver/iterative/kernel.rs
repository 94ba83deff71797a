//! The inner loop of the iterative solver, for a batch of contacts at a time.

use super::batch::{Batch, Levers};
use super::lanes::{Floats, Lanes, SubBatch};
use super::states::{Gathered, Kernel, Shifts};
use crate::physics::tuning::{CONTACT_DAMPING, CONTACT_FREQUENCY, LEVER_LEAK, MOST_TILT};
use crate::simd::{Wide, larger, smaller, within};
use fearless_simd::prelude::*;

/// A contact is a damped spring, integrated implicitly over a substep.
///
/// With angular frequency ω, damping ratio ζ and substep h, that is the rigid solution that takes away the share
/// `hω / (2ζ + hω)` of the overlap, scaled by `1 - leak`, less `leak = 1 / (1 + hω (2ζ + hω))` times the impulse so far.
struct Softness {
    share: f32,
    leak: f32,
}

impl Softness {
    const fn new(cycles_a_substep: f32) -> Self {
        let angle = std::f32::consts::TAU * cycles_a_substep;
        let sum = 2.0 * CONTACT_DAMPING + angle;
        Self { share: angle / sum, leak: 1.0 / (1.0 + angle * sum) }
    }
}

const BETWEEN_BODIES: Softness = Softness::new(CONTACT_FREQUENCY);
const AGAINST_FIXED: Softness = Softness::new(2.0 * CONTACT_FREQUENCY);
/// What unused lanes divide by.
pub const TINY: f32 = 1e-30;

#[derive(Clone, Copy)]
pub struct Pass {
    /// Substeps a tick.
    pub rate: f32,
    /// Whether it is the first of its substep, and so counts the impulse that the substep started with.
    pub is_first: bool,
    /// Whether the second point of a face goes first. If one always did, its overshoot would walk a stack sideways.
    pub is_reversed: bool,
    /// The factor of over-relaxation.
    pub overshoot: f32,
}

/// Applies the impulses of the last tick.
pub struct WarmStart;

impl<const POINTS: usize, const LEVERS: usize> Kernel<Batch<POINTS, LEVERS>> for WarmStart {
    const SHIFTS: Shifts = Shifts::Neither;

    #[inline(always)]
    fn run<V: Floats>(&self, part: SubBatch<V>, batch: &mut Batch<POINTS, LEVERS>, gathered: &mut Gathered) {
        warm_start_batch(part, batch, gathered);
    }
}

/// One pass over the contacts. With `SPRINGY` overlap pushes bodies apart; without, the speed that this gave is taken back.
/// `HAVE_MOVED` says whether the bodies have moved since the last pass.
pub struct Solve<const SPRINGY: bool, const HAVE_MOVED: bool>(pub Pass);

impl<const SPRINGY: bool, const HAVE_MOVED: bool, const POINTS: usize, const LEVERS: usize>
    Kernel<Batch<POINTS, LEVERS>> for Solve<SPRINGY, HAVE_MOVED>
{
    const SHIFTS: Shifts = match (LEVERS, HAVE_MOVED) {
        (0, _) => Shifts::Difference,
        (_, true) => Shifts::Both,
        (_, false) => Shifts::Neither,
    };

    #[inline(always)]
    fn run<V: Floats>(&self, part: SubBatch<V>, batch: &mut Batch<POINTS, LEVERS>, gathered: &mut Gathered) {
        solve_batch::<V, SPRINGY, HAVE_MOVED, _, _>(part, batch, gathered, self.0);
    }
}

/// The spin that a unit of friction gives to a ball. Its arm is its radius r or 0, and its inertia is m r² / 2.
#[inline(always)]
fn ball_twist<V: Floats>(part: SubBatch<V>, inv_mass: V, arm: V) -> V {
    inv_mass * (arm * 2.0 / larger(arm * arm, part.all(TINY)))
}

#[inline(always)]
fn warm_start_batch<V: Floats, const POINTS: usize, const LEVERS: usize>(
    part: SubBatch<V>,
    batch: &mut Batch<POINTS, LEVERS>,
    gathered: &mut Gathered,
) {
    batch.begin_tick(part);
    let get = |lanes: &Lanes| part.get(lanes);
    let (normal, rub) = (part.get_wide(&batch.normal), get(&batch.rub));
    let push = if POINTS == 1 { get(&batch.push[0]) } else { get(&batch.push[0]) + get(&batch.push[POINTS - 1]) };
    let impulse = normal * push + normal.perp() * rub;
    for side in 0..2 {
        let [x, y, spin, inv_mass] = part.get_four(&gathered.motions[side]);
        let (arm, sign) = (batch.rub_arms(part)[side], [1.0, -1.0][side]);
        let turning = if let Some(levers) = batch.levers.first() {
            let mut torque = arm * rub;
            for point in 0..POINTS {
                torque += get(&levers.first[point][side]) * get(&batch.push[point]);
            }
            get(&levers.inv_inertia[side]) * torque
        } else {
            ball_twist(part, inv_mass, arm) * rub
        };
        let motion = [x + inv_mass * impulse.x * sign, y + inv_mass * impulse.y * sign, spin + turning * sign];
        gathered.set_motion(part, side, motion);
    }
}

#[inline(always)]
fn solve_batch<V: Floats, const SPRINGY: bool, const HAVE_MOVED: bool, const POINTS: usize, const LEVERS: usize>(
    part: SubBatch<V>,
    batch: &mut Batch<POINTS, LEVERS>,
    gathered: &mut Gathered,
    pass: Pass,
) {
    let (get, all) = (|lanes: &Lanes| part.get(lanes), |value: f32| part.all(value));
    let (normal, zero, has_levers) = (part.get_wide(&batch.normal), all(0.0), LEVERS > 0);
    let [ax, ay, mut a_spin, a_mass] = part.get_four(&gathered.motions[0]);
    let [bx, by, mut b_spin, b_mass] = part.get_four(&gathered.motions[1]);
    // Working the masses out on each pass is quicker than fetching them.
    let lightness = larger(a_mass + b_mass, all(TINY));

    // The speeds along the first normal and tangent, and the impulse that is given along that tangent besides friction.
    let relative = Wide { x: ax - bx, y: ay - by };
    let (mut speed, mut slip, mut sideways) = (relative.dot(normal), normal.cross(relative), zero);
    let (mut a_inertia, mut b_inertia, mut tilt) = (zero, zero, zero);
    if let Some(levers) = batch.levers.first_mut() {
        (a_inertia, b_inertia) = (get(&levers.inv_inertia[0]), get(&levers.inv_inertia[1]));
        if HAVE_MOVED {
            let before = [get(&levers.gain[0]), get(&levers.gain[1]), get(&levers.tilt)];
            follow(part, gathered, normal, &batch.gap, levers);
            // The impulse so far was given along the old levers.
            let old =
                if POINTS == 1 { get(&batch.push[0]) } else { get(&batch.push[0]) + get(&batch.push[POINTS - 1]) };
            a_spin += a_inertia * old * (get(&levers.gain[0]) - before[0]);
            b_spin -= b_inertia * old * (get(&levers.gain[1]) - before[1]);
            sideways = old * (get(&levers.tilt) - before[2]);
        }
        tilt = get(&levers.tilt);
        speed += tilt * slip;
    }

    let are_free = smaller(a_mass, b_mass).simd_gt(zero);
    let (mut all_push, mut all_pushed) = (zero, zero);
    for turn in 0..POINTS {
        let point = (turn + usize::from(pass.is_reversed)) % POINTS;
        let (mut speed, mut response) = (if turn == 0 { speed } else { speed + lightness * all_pushed }, lightness);
        let (mut a_lever, mut b_lever) = (zero, zero);
        let gap = if let Some(levers) = batch.levers.first() {
            a_lever = get(&levers.first[point][0]) + get(&levers.gain[0]);
            b_lever = get(&levers.first[point][1]) + get(&levers.gain[1]);
            speed += a_spin * a_lever - b_spin * b_lever;
            response += a_inertia * a_lever * a_lever + b_inertia * b_lever * b_lever;
            get(&levers.gap[point])
        } else {
            get(&batch.gap[point]) + part.get_wide(&gathered.difference).dot(normal)
        };
        let (old, is_apart, mass) = (get(&batch.push[point]), gap.simd_gt(zero), all(1.0) / response);
        // While apart, they may close the gap in this substep and no more.
        let closing = gap * pass.rate;
        let push = if SPRINGY {
            let bias = closing * are_free.select(all(BETWEEN_BODIES.share), all(AGAINST_FIXED.share));
            // Past the depth at which the push-out is capped the leak fades instead, so that any load finds its level.
            let push_out = larger(batch.push_out(part), all(TINY));
            let fade = smaller(larger(bias / push_out + 2.0, zero), all(1.0));
            let factor = if has_levers { LEVER_LEAK } else { 1.0 };
            let leak = are_free.select(all(factor * BETWEEN_BODIES.leak), all(factor * AGAINST_FIXED.leak));
            let rigid = old - mass * (speed + is_apart.select(closing, larger(bias, -push_out)));
            rigid - rigid * is_apart.select(zero, leak * fade)
        } else {
            old - mass * (speed + larger(closing, zero))
        };
        let push = larger(old.simd_gt(zero).select(old + (push - old) * pass.overshoot, push), zero);
        let pushed = push - old;
        part.set(&mut batch.push[point], push);
        let total = get(&batch.total[point]) + if pass.is_first { push } else { pushed };
        part.set(&mut batch.total[point], total);
        (all_push, all_pushed) = if turn == 0 { (push, pushed) } else { (all_push + push, all_pushed + pushed) };
        if has_levers {
            a_spin += a_inertia * a_lever * pushed;
            b_spin -= b_inertia * b_lever * pushed;
        }
    }

    let [a_arm, b_arm] = batch.rub_arms(part);
    let (a_twist, b_twist) = if has_levers {
        sideways += tilt * all_pushed;
        slip += lightness * sideways;
        (a_inertia * a_arm, b_inertia * b_arm)
    } else {
        (ball_twist(part, a_mass, a_arm), ball_twist(part, b_mass, b_arm))
    };
    slip += a_spin * a_arm - b_spin * b_arm;
    let (old, mass) = (get(&batch.rub), all(1.0) / (lightness + (a_twist * a_arm + b_twist * b_arm)));
    let rub = within(old - slip * mass, get(&batch.grip) * all_push);
    let rubbed = rub - old;
    part.set(&mut batch.rub, rub);

    let Wide { x, y } = normal * all_pushed + normal.perp() * if has_levers { sideways + rubbed } else { rubbed };
    gathered.set_motion(part, 0, [ax + a_mass * x, ay + a_mass * y, a_spin + a_twist * rubbed]);
    gathered.set_motion(part, 1, [bx - b_mass * x, by - b_mass * y, b_spin - b_twist * rubbed]);
}

/// Brings the levers, the tilt and the gaps up to date with the bodies' shifts.
///
/// With the arms r to a corner, the turns α and β, and the shift d across the normal n, the gap gains
/// `α r_a × n - β r_b × n + β d + α (β - α/2) r_a · n - β²/2 r_b · n`. The levers are its derivatives.
#[inline(always)]
fn follow<V: Floats, const POINTS: usize>(
    part: SubBatch<V>,
    gathered: &Gathered,
    normal: Wide<V>,
    first_gaps: &[Lanes; POINTS],
    levers: &mut Levers<POINTS>,
) {
    let (get, all) = (|lanes: &Lanes| part.get(lanes), |value: f32| part.all(value));
    let [[ax, ay, a_turn, _], [bx, by, b_turn, _]] =
        [part.get_four(&gathered.shifts[0]), part.get_four(&gathered.shifts[1])];
    let (shift, most_tilt, a_depth) = (Wide { x: ax - bx, y: ay - by }, get(&levers.most_tilt), get(&levers.depth[0]));
    let (a_tilt, tilt) = (within(a_turn, all(MOST_TILT)), within(b_turn, most_tilt));
    let across = most_tilt.simd_gt(all(0.0)).select(normal.cross(shift), all(0.0));
    let a_gain = (tilt - a_tilt) * a_depth;
    let b_gain = tilt * get(&levers.depth[1]) - a_tilt * a_depth - across;
    let shared = shift.dot(normal) + (tilt * (across - b_gain) + a_tilt * a_gain) * 0.5;
    for ((gap, first_gap), [a_lever, b_lever]) in levers.gap.iter_mut().zip(first_gaps).zip(&levers.first) {
        part.set(gap, get(first_gap) + shared + (a_turn * get(a_lever) - b_turn * get(b_lever)));
    }
    part.set_each(&mut levers.gain, [a_gain, b_gain]);
    part.set(&mut levers.tilt, tilt);
}
