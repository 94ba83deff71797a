//! Contacts side by side, no two of which share a free body.

use super::colouring::Lanewise;
use super::lanes::{Floats, Lanes, SubBatch, ZEROS};
use super::states::Ends;
use crate::physics::tuning::PUSH_OUT_SPEED;
use crate::simd::{larger, smaller};

/// Contacts of two plain balls.
pub type BallBatch = Batch<1, 0>;
/// Single points of any other pair.
pub type CornerBatch = Batch<1, 1>;
/// Two points on one face. They have one row of friction, since both would slip alike.
pub type FaceBatch = Batch<2, 1>;

/// An unused lane is all zeros, and has no mass.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Batch<const POINTS: usize, const LEVERS: usize> {
    pub ends: Ends,
    pub normal: [Lanes; 2],
    /// For each body, the cross product of its arm with the tangent, which is the normal turned a quarter clockwise.
    /// Between two balls it is each radius instead, negated for a ball that friction doesn't turn.
    pub rub_arm: [Lanes; 2],
    pub grip: Lanes,
    /// At the start of the tick.
    pub gap: [Lanes; POINTS],
    /// The impulses of a substep, along the tangent and along the normal.
    pub rub: Lanes,
    pub push: [Lanes; POINTS],
    /// The sum of `push` over the substeps.
    pub total: [Lanes; POINTS],
    pub levers: [Levers<POINTS>; LEVERS],
}

/// What a batch needs unless its contacts are between two balls. Each point is a corner of `a` on a face of `b`.
///
/// A squeezed polygon is held by the way its levers change as it turns. With levers that stood still for a whole tick
/// it would rock ever harder, so they follow the bodies from substep to substep.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Levers<const POINTS: usize> {
    /// At the start of the tick, the cross product of each body's arm to each point with the normal.
    pub first: [[Lanes; 2]; POINTS],
    /// The dot product, for the deepest point.
    pub depth: [Lanes; 2],
    /// How far the normal may turn with `b`: 0 if it has no face.
    pub most_tilt: Lanes,
    pub inv_inertia: [Lanes; 2],
    /// The fastest that an overlap pushes the bodies apart.
    pub push_out: Lanes,
    /// As of the last pass: what each body's levers have gained, the angle of the normal, and the gaps.
    pub gain: [Lanes; 2],
    pub tilt: Lanes,
    pub gap: [Lanes; POINTS],
}

impl<const POINTS: usize, const LEVERS: usize> Batch<POINTS, LEVERS> {
    #[inline(always)]
    pub fn rub_arms<V: Floats>(&self, part: SubBatch<V>) -> [V; 2] {
        let ([a, b], zero) = ([part.get(&self.rub_arm[0]), part.get(&self.rub_arm[1])], part.all(0.0));
        if LEVERS > 0 { [a, b] } else { [-larger(a, zero), larger(b, zero)] }
    }

    #[inline(always)]
    pub fn push_out<V: Floats>(&self, part: SubBatch<V>) -> V {
        match self.levers.first() {
            Some(levers) => part.get(&levers.push_out),
            None => smaller(part.get(&self.rub_arm[0]).abs(), part.get(&self.rub_arm[1]).abs()) * PUSH_OUT_SPEED,
        }
    }

    /// Sets what starts alike in every lane.
    #[inline(always)]
    pub fn begin_tick<V: Floats>(&mut self, part: SubBatch<V>) {
        let zero = part.all(0.0);
        part.set_each(&mut self.total, [zero; POINTS]);
        for levers in &mut self.levers {
            part.set_each(&mut levers.gain, [zero; 2]);
            part.set(&mut levers.tilt, zero);
            for (gap, first_gap) in levers.gap.iter_mut().zip(&self.gap) {
                part.set(gap, part.get(first_gap));
            }
        }
    }
}

impl<const POINTS: usize, const LEVERS: usize> Lanewise for Batch<POINTS, LEVERS> {
    const EMPTY: Self = Self {
        ends: Ends::UNUSED,
        normal: [ZEROS; 2],
        rub_arm: [ZEROS; 2],
        grip: ZEROS,
        gap: [ZEROS; POINTS],
        rub: ZEROS,
        push: [ZEROS; POINTS],
        total: [ZEROS; POINTS],
        levers: [Levers {
            first: [[ZEROS; 2]; POINTS],
            depth: [ZEROS; 2],
            most_tilt: ZEROS,
            inv_inertia: [ZEROS; 2],
            push_out: ZEROS,
            gain: [ZEROS; 2],
            tilt: ZEROS,
            gap: [ZEROS; POINTS],
        }; LEVERS],
    };

    #[inline(always)]
    fn ends(&self) -> &Ends {
        &self.ends
    }
}
