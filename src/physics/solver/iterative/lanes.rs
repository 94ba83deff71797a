//! A batch has sixteen lanes. A kernel takes them all at once where they fit in one or two of the processor's vectors, and
//! otherwise eight at a time. No lane depends on another, so the width changes no result.

use crate::simd::{Wide, transpose};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f32x16};
use glam::Vec4;

pub const LANES: usize = 16;
pub type Lanes = [f32; LANES];
pub const ZEROS: Lanes = [0.0; LANES];

/// Runs the body with the instruction set of a `Level`, and with the first sub-batch of a batch for that.
macro_rules! with_sub_batch {
    ($level:expr, $part:ident => $body:expr) => {
        fearless_simd::dispatch!($level, simd => {
            use $crate::physics::solver::iterative::lanes::{SubBatch, has_sixteen};
            if has_sixteen(simd) {
                let $part = SubBatch::<fearless_simd::f32x16<_>>::first(simd);
                $body
            } else {
                let $part = SubBatch::<fearless_simd::f32x8<_>>::first(simd);
                $body
            }
        })
    };
}
pub(super) use with_sub_batch;

#[inline(always)]
pub fn has_sixteen<S: Simd>(_: S) -> bool {
    <S::f32s>::LEN == LANES
}

/// One for each lane of a vector.
type Records<S> = [f32x4<S>; LANES];

/// A vector of 8 or 16 numbers. Four of them hold a record of four numbers for each lane, either as *rows*, in which the
/// records lie end to end, or as *columns*, each of which has one number of every record.
pub trait Floats: SimdFloat<Self::Token, Element = f32> {
    type Token: Simd;

    /// Makes one of the rows, from the records of its lanes.
    fn row(index: usize, records: &Records<Self::Token>) -> Self;
    /// The reverse of `row`.
    fn cut_row(self, index: usize, records: &mut Records<Self::Token>);
    fn to_columns(rows: [Self; 4]) -> [Self; 4];
    fn to_rows(columns: [Self; 4]) -> [Self; 4];
}

/// AVX2 is slow to shuffle across the halves of a vector, so a row has two lanes that are 4 apart.
impl<S: Simd> Floats for f32x8<S> {
    type Token = S;

    #[inline(always)]
    fn row(index: usize, records: &Records<S>) -> Self {
        records[index].combine(records[index + 4])
    }

    #[inline(always)]
    fn cut_row(self, index: usize, records: &mut Records<S>) {
        (records[index], records[index + 4]) = self.split();
    }

    #[inline(always)]
    fn to_columns(rows: [Self; 4]) -> [Self; 4] {
        transpose(rows)
    }

    #[inline(always)]
    fn to_rows(columns: [Self; 4]) -> [Self; 4] {
        transpose(columns)
    }
}

impl<S: Simd> Floats for f32x16<S> {
    type Token = S;

    #[inline(always)]
    fn row(index: usize, records: &Records<S>) -> Self {
        let [a, b, c, d] = records.as_chunks().0[index];
        a.combine(b).combine(c.combine(d))
    }

    #[inline(always)]
    fn cut_row(self, index: usize, records: &mut Records<S>) {
        let (low, high) = self.split();
        let ((a, b), (c, d)) = (low.split(), high.split());
        records.as_chunks_mut().0[index] = [a, b, c, d];
    }

    #[inline(always)]
    fn to_columns([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let (first, second) = (a.deinterleave(b), c.deinterleave(d));
        let ((x, z), (y, w)) = (first.0.deinterleave(second.0), first.1.deinterleave(second.1));
        [x, y, z, w]
    }

    #[inline(always)]
    fn to_rows([x, y, z, w]: [Self; 4]) -> [Self; 4] {
        let (first, second) = (x.interleave(z), y.interleave(w));
        let ((a, b), (c, d)) = (first.0.interleave(second.0), first.1.interleave(second.1));
        [a, b, c, d]
    }
}

/// The lanes of a batch that one vector holds.
#[derive(Clone, Copy)]
pub struct SubBatch<V: Floats> {
    simd: V::Token,
    pub start: usize,
}

impl<V: Floats> SubBatch<V> {
    #[inline(always)]
    pub fn first(simd: V::Token) -> Self {
        Self { simd, start: 0 }
    }

    /// The whole batch, if it fills just two of the processor's vectors. The steps for one half then run while those for
    /// the other wait. With narrower vectors the values would no longer fit in the registers.
    #[inline(always)]
    pub fn both_halves(self) -> Option<SubBatch<f32x16<V::Token>>> {
        (2 * <V::Token as Simd>::f32s::LEN == LANES).then_some(SubBatch::first(self.simd))
    }

    /// The first `count` sub-batches of a batch, as far as it has so many.
    #[inline(always)]
    pub fn each(self, count: usize) -> impl Iterator<Item = Self> {
        (0..count.min(LANES / V::LEN)).map(move |index| Self { start: index * V::LEN, ..self })
    }

    #[inline(always)]
    pub fn all(self, value: f32) -> V {
        V::splat(self.simd, value)
    }

    #[inline(always)]
    pub fn get(self, lanes: &Lanes) -> V {
        V::from_slice(self.simd, &lanes[self.start..][..V::LEN])
    }

    #[inline(always)]
    pub fn set(self, lanes: &mut Lanes, value: V) {
        value.store_slice(&mut lanes[self.start..][..V::LEN]);
    }

    #[inline(always)]
    pub fn get_wide(self, [x, y]: &[Lanes; 2]) -> Wide<V> {
        Wide { x: self.get(x), y: self.get(y) }
    }

    #[inline(always)]
    pub fn set_wide(self, lanes: &mut [Lanes; 2], value: Wide<V>) {
        self.set_each(lanes, [value.x, value.y]);
    }

    #[inline(always)]
    pub fn get_four(self, [x, y, z, w]: &[Lanes; 4]) -> [V; 4] {
        [self.get(x), self.get(y), self.get(z), self.get(w)]
    }

    #[inline(always)]
    pub fn set_each<const N: usize>(self, lanes: &mut [Lanes; N], values: [V; N]) {
        for (lanes, value) in lanes.iter_mut().zip(values) {
            self.set(lanes, value);
        }
    }

    /// The rows of its lanes' records.
    #[inline(always)]
    pub fn gather<'a>(self, record: impl Fn(usize) -> &'a Vec4) -> [V; 4] {
        let mut records = [f32x4::splat(self.simd, 0.0); LANES];
        for (lane, loaded) in records[..V::LEN].iter_mut().enumerate() {
            *loaded = f32x4::load_array_ref(self.simd, record(self.start + lane).as_ref());
        }
        [V::row(0, &records), V::row(1, &records), V::row(2, &records), V::row(3, &records)]
    }

    /// The reverse of `gather`.
    #[inline(always)]
    pub fn scatter(self, rows: [V; 4], mut write: impl FnMut(usize, Vec4)) {
        let mut records = [f32x4::splat(self.simd, 0.0); LANES];
        for (index, row) in rows.into_iter().enumerate() {
            row.cut_row(index, &mut records);
        }
        for (lane, record) in records[..V::LEN].iter().enumerate() {
            write(self.start + lane, record.to_array().into());
        }
    }
}
