//! Turns eight records of four numbers into four vectors of eight, and back.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

/// Takes values from `a` and `b` by turns, in each half on its own, which is one instruction for each result.
#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = a.interleave(b);
    let (low, high) = (low.split(), high.split());
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// Transposes the two 4 × 4 matrices that lie side by side.
#[inline(always)]
pub fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (first, second) = (interleave_halves(a, c), interleave_halves(b, d));
    let ((x, y), (z, w)) = (interleave_halves(first.0, second.0), interleave_halves(first.1, second.1));
    [x, y, z, w]
}
