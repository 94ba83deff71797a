//! A batch has sixteen lanes, and a kernel takes as many of them at a time as the processor's own vectors hold.
//!
//! No lane depends on another, so the width changes no result.

use crate::simd::{Wide, transpose};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16};
use glam::Vec4;

pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];
pub const ZEROS: Lanes = [0.0; LANES];

/// A vector of 4, 8 or 16 numbers.
pub type Floats<S> = <S as Simd>::f32s;

/// The lanes of a batch that one vector holds.
#[derive(Clone, Copy)]
pub struct Window<S> {
    simd: S,
    pub first: usize,
}

impl<S: Simd> Window<S> {
    pub const WIDTH: usize = <Floats<S>>::LEN;

    /// All those of a batch.
    #[inline(always)]
    pub fn each(simd: S) -> impl Iterator<Item = Self> {
        (0..LANES / Self::WIDTH).map(move |index| Self { simd, first: index * Self::WIDTH })
    }

    #[inline(always)]
    pub fn all(self, value: f32) -> Floats<S> {
        <Floats<S>>::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn get(self, lanes: &Lanes) -> Floats<S> {
        <Floats<S>>::from_slice(self.simd, &lanes[self.first..][..Self::WIDTH])
    }

    #[inline(always)]
    pub fn set(self, lanes: &mut Lanes, value: Floats<S>) {
        value.store_slice(&mut lanes[self.first..][..Self::WIDTH]);
    }

    #[inline(always)]
    pub fn get_wide(self, [x, y]: &[Lanes; 2]) -> Wide<Floats<S>> {
        Wide { x: self.get(x), y: self.get(y) }
    }

    #[inline(always)]
    pub fn set_wide(self, [x, y]: &mut [Lanes; 2], value: Wide<Floats<S>>) {
        self.set(x, value.x);
        self.set(y, value.y);
    }

    #[inline(always)]
    pub fn get_four(self, [x, y, z, w]: &[Lanes; 4]) -> [Floats<S>; 4] {
        [self.get(x), self.get(y), self.get(z), self.get(w)]
    }

    #[inline(always)]
    pub fn set_each<const N: usize>(self, lanes: &mut [Lanes; N], values: [Floats<S>; N]) {
        for (lanes, value) in lanes.iter_mut().zip(values) {
            self.set(lanes, value);
        }
    }

    /// Takes a record of four numbers for each of its lanes, and lays them end to end in four vectors.
    #[inline(always)]
    pub fn rows<'a>(self, record: impl Fn(usize) -> &'a Vec4) -> [Floats<S>; 4] {
        [self.row(0, &record), self.row(1, &record), self.row(2, &record), self.row(3, &record)]
    }

    /// Gives a vector for each of the four numbers of the records in those rows.
    #[inline(always)]
    pub fn columns(self, [a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
        if Self::WIDTH == 8 {
            return self.transpose_halves([a, b, c, d]);
        }
        let (first, second) = (a.deinterleave(b), c.deinterleave(d));
        let ((x, z), (y, w)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
        [x, y, z, w]
    }

    #[inline(always)]
    pub fn gather<'a>(self, record: impl Fn(usize) -> &'a Vec4) -> [Floats<S>; 4] {
        self.columns(self.rows(record))
    }

    /// The reverse of `gather`.
    #[inline(always)]
    pub fn scatter(self, [x, y, z, w]: [Floats<S>; 4], mut write: impl FnMut(usize, Vec4)) {
        let rows = if Self::WIDTH == 8 {
            self.transpose_halves([x, y, z, w])
        } else {
            let (first, second) = (x.interleave(z), y.interleave(w));
            let ((a, b), (c, d)) = (first.0.interleave(second.0), first.1.interleave(second.1));
            [a, b, c, d]
        };
        for (index, row) in rows.into_iter().enumerate() {
            let mut put = |place, record: f32x4<S>| write(self.lane_at(index, place), record.to_array().into());
            let mut put_two = |place, records: f32x8<S>| {
                put(place, records.split().0);
                put(place + 1, records.split().1);
            };
            match Self::WIDTH {
                4 => put(0, self.cast(row)),
                8 => put_two(0, self.cast(row)),
                _ => {
                    let (low, high) = self.cast::<f32x16<S>>(row).split();
                    put_two(0, low);
                    put_two(2, high);
                }
            }
        }
    }

    /// The lane whose record has this place in a row. AVX2 is slow to shuffle across the halves of a vector, so there each
    /// half holds a matrix of its own.
    #[inline(always)]
    fn lane_at(self, row: usize, place: usize) -> usize {
        self.first + if Self::WIDTH == 8 { 4 * place + row } else { Self::WIDTH / 4 * row + place }
    }

    #[inline(always)]
    fn row<'a>(self, row: usize, record: &impl Fn(usize) -> &'a Vec4) -> Floats<S> {
        let at = |place| f32x4::load_array_ref(self.simd, record(self.lane_at(row, place)).as_ref());
        match Self::WIDTH {
            4 => self.cast(at(0)),
            8 => self.cast(at(0).combine(at(1))),
            _ => self.cast(at(0).combine(at(1)).combine(at(2).combine(at(3)))),
        }
    }

    #[inline(always)]
    fn transpose_halves(self, [a, b, c, d]: [Floats<S>; 4]) -> [Floats<S>; 4] {
        let [x, y, z, w] = transpose([self.cast(a), self.cast(b), self.cast(c), self.cast(d)]);
        [self.cast(x), self.cast(y), self.cast(z), self.cast(w)]
    }

    /// Between two names for vectors of one width.
    #[inline(always)]
    fn cast<V: SimdBase<S, Element = f32>>(self, vector: impl SimdBase<S, Element = f32>) -> V {
        V::from_slice(self.simd, vector.as_slice())
    }
}
