//! Arithmetic on several numbers at once.
//!
//! It uses only operations that every instruction set rounds alike (no fused multiply-add, no approximations), so a
//! result has the same bits on all of them.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use std::ops::{Add, Mul, Neg, Sub};

pub const LANES: usize = 8;
pub type Lanes = [f32; LANES];

/// Takes values from `a` and `b` by turns, in each half on its own, which is one instruction for each result.
#[inline(always)]
fn interleave_halves<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    let (low, high) = a.interleave(b);
    let (low, high) = (low.split(), high.split());
    (low.0.combine(high.0), low.1.combine(high.1))
}

/// Turns eight records of four numbers into four vectors of eight, and back: it transposes two 4 × 4 matrices that lie
/// side by side.
#[inline(always)]
pub fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let (first, second) = (interleave_halves(a, c), interleave_halves(b, d));
    let ((x, y), (z, w)) = (interleave_halves(first.0, second.0), interleave_halves(first.1, second.1));
    [x, y, z, w]
}

/// On x86, `max` and `min` give their second operand for two zeros and for a NaN. Elsewhere they may give either.
const TIES_GO_TO_SECOND: bool = cfg!(target_arch = "x86_64");

/// `a` if it is greater, and otherwise `b`.
#[inline(always)]
pub fn larger<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    if TIES_GO_TO_SECOND { a.max(b) } else { a.simd_gt(b).select(a, b) }
}

#[inline(always)]
pub fn smaller<S: Simd, V: SimdFloat<S>>(a: V, b: V) -> V {
    if TIES_GO_TO_SECOND { a.min(b) } else { a.simd_lt(b).select(a, b) }
}

/// The value, kept between `-limit` and `limit`.
#[inline(always)]
pub fn within<S: Simd, V: SimdFloat<S>>(value: V, limit: V) -> V {
    smaller(larger(value, -limit), limit)
}

/// A vector of the plane in each lane.
#[derive(Clone, Copy)]
pub struct Wide<V> {
    pub x: V,
    pub y: V,
}

impl<S: Simd> Wide<f32x8<S>> {
    #[inline(always)]
    pub fn load(simd: S, [x, y]: &[Lanes; 2]) -> Self {
        Self { x: f32x8::load_array_ref(simd, x), y: f32x8::load_array_ref(simd, y) }
    }

    #[inline(always)]
    pub fn to_arrays(self) -> [Lanes; 2] {
        [self.x.to_array(), self.y.to_array()]
    }
}

impl<V: Copy + Add<Output = V> + Sub<Output = V> + Mul<Output = V> + Neg<Output = V>> Wide<V> {
    #[inline(always)]
    pub fn select<S: Simd>(mask: V::Mask, yes: Self, no: Self) -> Self
    where
        V: SimdFloat<S>,
    {
        Self { x: mask.select(yes.x, no.x), y: mask.select(yes.y, no.y) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> V {
        self.x * other.x + self.y * other.y
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> V {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter clockwise on screen.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self { x: -self.y, y: self.x }
    }

    #[inline(always)]
    pub fn swapped(self) -> Self {
        Self { x: self.y, y: self.x }
    }
}

impl<V: Add<Output = V>> Add for Wide<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl<V: Sub<Output = V>> Sub for Wide<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl<V: Copy + Mul<Output = V>> Mul<V> for Wide<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: V) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}

/// Starts fetching a line of memory into the cache. Any address will do.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it neither reads nor faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts fetching a short list. Its parts then come together, and not each when it is first read.
#[inline(always)]
pub fn prefetch_all<T>(items: &[T]) {
    (0..size_of_val(items)).step_by(64).for_each(|offset| prefetch(items.as_ptr().wrapping_byte_add(offset)));
}

/// Starts fetching what lies some way after `item` in its list. A pass over thousands of bodies otherwise spends most
/// of its time waiting for them, once they have left the cache.
#[inline(always)]
pub fn prefetch_ahead<T>(item: &T) {
    let later = std::ptr::from_ref(item).wrapping_add(24).cast::<u8>();
    for line in 0..size_of::<T>().div_ceil(64) {
        prefetch(later.wrapping_add(64 * line));
    }
}

/// Every instruction set that this processor has.
#[cfg(test)]
pub fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    #[cfg(target_arch = "x86_64")]
    let others = [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let others = [None];
    others.into_iter().flatten().chain([Level::baseline(), Level::new()]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_picks_alike_between_zeros_and_nans() {
        let a = [0.0, -0.0, f32::NAN, 1.0, 2.0, -3.0, f32::INFINITY, 0.0];
        let b = [-0.0, 0.0, 1.0, f32::NAN, 1.0, -2.0, 5.0, 0.0];
        for level in levels() {
            let found = fearless_simd::dispatch!(level, simd => {
                let (a, b) = std::hint::black_box((f32x8::load_array(simd, a), f32x8::load_array(simd, b)));
                [larger(a, b), smaller(a, b)].map(|picked| picked.to_array().map(f32::to_bits))
            });
            let picks = |is_first: fn(&f32, &f32) -> bool| {
                std::array::from_fn(|lane| if is_first(&a[lane], &b[lane]) { a[lane] } else { b[lane] }.to_bits())
            };
            assert_eq!(found, [picks(f32::gt), picks(f32::lt)], "{level:?}");
        }
    }
}
