//! The two inner loops of a substep, eight drops at a time.
//!
//! The kernel is Wendland's C2, which doesn't let drops pair off: `W(r) = PEAK (1 - q)⁴ (1 + 4q)` with `q = r / REACH`.

use crate::physics::tuning::{WATER_DAMPING, WATER_RELAXATION, WATER_YIELD};
use crate::simd::{LANES, Lanes, Wide, larger, smaller, within};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x4};
use glam::Vec2;
use std::ops::Range;

/// Drops under pressure settle into a lattice, which resists shear. With a shorter reach that would hold up a sinking body.
pub const REACH: f32 = 2.4;
const PEAK: f32 = 7.0 / (std::f32::consts::PI * REACH * REACH);
/// The sum of the kernel over a hexagonal lattice with one drop to a unit of area.
pub const REST_CROWDING: f32 = 1.0146;
/// The true pressure for a unit of a drop's: on that lattice, how fast the sum grows with the number of drops.
pub const TRUE_PRESSURE: f32 = 0.97;
/// The kernel's slope is `-SLOPE (1 - q)³ r`.
const SLOPE: f32 = 20.0 * PEAK / (REACH * REACH);

/// A drop that is wedged in a crack would be too stiff for a substep with more.
const MOST_STRAIN: f32 = 0.2;

/// What new neighbours can bring is about one drop's worth. With more slack than that, drops could gather in one spot.
const MOST_JUMP: f32 = 0.12;

pub fn weight(distance: f32) -> f32 {
    let q = (distance / REACH).min(1.0);
    PEAK * ((1.0 - q) * (1.0 - q)) * ((1.0 - q) * (1.0 - q)) * (1.0 + 4.0 * q)
}

/// Eight drops in a row of the sorted list.
#[derive(Clone, Default)]
pub struct Block {
    /// Its rows in the lists of neighbours.
    pub rows: Range<usize>,
    pub inv_mass: Lanes,
    pub pull: [Lanes; 2],
    pub strain: Lanes,
    pub mean_strain: Lanes,
    pub slack: Lanes,
    pub drag: [Lanes; 2],
    /// What the faces beside it add to its crowding in this substep.
    pub shelter: Lanes,
    /// The square of the greatest speed against a neighbour.
    pub unrest: Lanes,
}

/// The neighbours of some blocks: in each row, one for each lane. A lane that has no more has a drop that is far away.
#[derive(Default)]
pub struct Lists {
    /// Each is an index in the arrays of `Motion`.
    pub rows: Vec<[u32; LANES]>,
    /// For each, `(1 - q)³ r`, as of the last `press`.
    pub gradients: Vec<[Lanes; 2]>,
}

/// Of all the drops, and then of some that are far away: up to the end of the last block, and one more.
#[derive(Default)]
pub struct Motion {
    pub pos: Vec<Vec2>,
    pub vel: Vec<Vec2>,
    /// Dynamic: the kinematic viscosity times the mass.
    pub viscosity: Vec<f32>,
}

/// What holds for one substep.
#[derive(Clone, Copy)]
pub struct Law {
    pub span: f32,
    /// The pressure for a unit of strain.
    pub stiffness: f32,
    /// If the drag is worked out in this substep: the share of the way that it goes to its new value.
    pub drag_share: Option<f32>,
    /// For how long the drag acts.
    pub drag_span: f32,
    /// Whether the neighbours and the faces are new. What that changes is no motion, and must give no energy.
    pub is_first: bool,
}

#[inline(always)]
fn gather<T: Copy>(all: &[T], row: &[u32; LANES]) -> [T; LANES] {
    // A closure would be compiled without the instruction set of its caller.
    macro_rules! at {
        ($($lane:literal)*) => { [$(*all.get_unchecked(row[$lane] as usize)),*] };
    }
    // SAFETY: `Order::list` writes only indices within the arrays of `Motion`, and those and the pressures have one length.
    unsafe { at!(0 1 2 3 4 5 6 7) }
}

/// Each vector is moved as one number of 64 bits, which halves the loads.
#[inline(always)]
fn widen<S: Simd>(simd: S, &[a, b, c, d, e, f, g, h]: &[Vec2; LANES]) -> Wide<f32x8<S>> {
    #[inline(always)]
    fn whole(vector: Vec2) -> f64 {
        f64::from_bits(u64::from(vector.x.to_bits()) | u64::from(vector.y.to_bits()) << 32)
    }
    let first: f32x8<S> = f64x4::load_array(simd, [whole(a), whole(b), whole(c), whole(d)]).bitcast();
    let second: f32x8<S> = f64x4::load_array(simd, [whole(e), whole(f), whole(g), whole(h)]).bitcast();
    let (x, y) = first.deinterleave(second);
    Wide { x, y }
}

#[inline(always)]
fn load<S: Simd>(simd: S, lanes: &Lanes) -> f32x8<S> {
    f32x8::load_array_ref(simd, lanes)
}

/// From the positions to the pressures. `first` is the index of the first drop.
#[inline(always)]
pub fn press<S: Simd, const IS_VISCOUS: bool>(
    simd: S,
    (first, blocks, lists): (usize, &mut [Block], &mut Lists),
    motion: &Motion,
    pressures: &mut [f32],
    law: Law,
) {
    let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
    for (index, (block, pressure)) in blocks.iter_mut().zip(pressures.as_chunks_mut().0).enumerate() {
        let own = first / LANES + index;
        let (pos, vel) = (widen(simd, &motion.pos.as_chunks().0[own]), widen(simd, &motion.vel.as_chunks().0[own]));
        let viscosity = load(simd, &motion.viscosity.as_chunks().0[own]);
        let (mut sum, mut drag, mut unrest) = (one, Wide { x: zero, y: zero }, zero);
        for (row, gradient) in lists.rows[block.rows.clone()].iter().zip(&mut lists.gradients[block.rows.clone()]) {
            let offset = pos - widen(simd, &gather(&motion.pos, row));
            let square = offset.dot(offset);
            let left = larger(one - square.sqrt() * (1.0 / REACH), zero);
            let cube = left * left * left;
            sum += cube * left * (f32x8::splat(simd, 5.0) - left * 4.0);
            *gradient = (offset * cube).to_arrays();
            if IS_VISCOUS {
                // Monaghan's form. It acts along the line of centres, so it keeps angular momentum.
                let relative = widen(simd, &gather(&motion.vel, row)) - vel;
                let shared = smaller(viscosity, load(simd, &gather(&motion.viscosity, row)));
                drag = drag + offset * (relative.dot(offset) * cube * shared / (square + 0.01));
                unrest = larger(unrest, left.simd_gt(zero).select(relative.dot(relative), zero));
            }
        }
        if let Some(share) = law.drag_share.filter(|_| IS_VISCOUS) {
            let old = Wide::load(simd, &block.drag);
            // So many neighbours as a pour can give would take more than all of a drop's speed.
            let crowding = larger(sum * (PEAK / 1.2), one);
            let target = drag * (f32x8::splat(simd, 8.0 * SLOPE) / (crowding * crowding));
            // The old drag came from neighbours as they lay then. Kept while they slide or turn away, it would give energy, so
            // it fades over a spacing of their travel.
            let stale = smaller(unrest.sqrt() * law.span, f32x8::splat(simd, 1.0 - share));
            block.drag = (old + (target - old) * f32x8::splat(simd, share) - old * stale).to_arrays();
            block.unrest = unrest.to_array();
        }
        let excess = (sum * PEAK + load(simd, &block.shelter)) * (1.0 / REST_CROWDING) - 1.0;
        let (last, mean, [sudden, keep_rate, creep]) =
            (load(simd, &block.strain), load(simd, &block.mean_strain), WATER_YIELD);
        let slack =
            larger(smaller(load(simd, &block.slack) * (1.0 - keep_rate * law.span) - creep * law.span, excess), zero);
        // A crowded drop has more neighbours to push on, and would be too stiff unless it pushed less on each.
        let thinning = one / (one + slack);
        let free = larger(excess - slack, zero) * thinning;
        let mut strain = smaller(smaller(free, mean * 2.0 + sudden), f32x8::splat(simd, MOST_STRAIN));
        if law.is_first {
            // The slack takes a fall as well as a rise, or a neighbour that came and went would leave more of it each time.
            let kept = last + within(strain - last, f32x8::splat(simd, sudden / 16.0));
            let least = strain - larger(f32x8::splat(simd, MOST_JUMP) - slack, zero);
            strain = smaller(larger(kept, least), larger(excess, zero) * thinning);
        }
        let [share, ticks] = WATER_RELAXATION;
        *pressure = (larger(strain - mean * share + (strain - last) * WATER_DAMPING, zero) * thinning * law.stiffness)
            .to_array();
        block.mean_strain = (mean + (strain - mean) * (law.span / ticks)).to_array();
        (block.strain, block.slack) = (strain.to_array(), (slack + (free - strain) * (one + slack)).to_array());
    }
}

/// From the pressures of all the drops to the velocities of these.
#[inline(always)]
pub fn push<S: Simd>(
    simd: S,
    (first, blocks, lists): (usize, &[Block], &Lists),
    all: &[f32],
    vel: &mut [Vec2],
    law: Law,
) {
    let zero = f32x8::splat(simd, 0.0);
    for ((block, vel), own) in blocks.iter().zip(vel.as_chunks_mut().0).zip(all[first..].as_chunks().0) {
        let (own, mut force) = (load(simd, own), Wide { x: zero, y: zero });
        for (row, gradient) in lists.rows[block.rows.clone()].iter().zip(&lists.gradients[block.rows.clone()]) {
            force = force + Wide::load(simd, gradient) * (own + load(simd, &gather(all, row)));
        }
        let (push, drag) = (f32x8::splat(simd, SLOPE * law.span), f32x8::splat(simd, law.drag_span));
        let span = f32x8::splat(simd, law.span);
        let impulse = force * push + Wide::load(simd, &block.drag) * drag;
        let new = widen(simd, vel) + impulse * load(simd, &block.inv_mass) + Wide::load(simd, &block.pull) * span;
        let [x, y] = new.to_arrays();
        for lane in 0..LANES {
            vel[lane] = Vec2::new(x[lane], y[lane]);
        }
    }
}

#[cfg(test)]
#[test]
fn the_constants_are_those_of_the_lattice() {
    let crowding = |drops_a_unit: f32| {
        let pitch = (2.0 / 3f32.sqrt() / drops_a_unit).sqrt();
        let steps = (-3..=3).flat_map(|a| (-3..=3).map(move |b| (a * a + a * b + b * b) as f32));
        steps.map(|square| weight(pitch * square.sqrt())).sum::<f32>()
    };
    assert!((crowding(1.0) - REST_CROWDING).abs() < 1e-3, "{}", crowding(1.0));
    assert!(((crowding(1.01) - crowding(0.99)) / 0.02 - TRUE_PRESSURE).abs() < 0.01);
}
