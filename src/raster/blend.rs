//! Mixing eight pixels at a time. Weights run from 0 to 256, and each 32-bit lane is worked as two 16-bit channels.

use crate::picture::Color;
use crate::simd::{larger, smaller, transpose};
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u16x16, u32x4, u32x8};

pub const RUN: usize = 8;
const EVEN_BYTES: u32 = 0x00ff_00ff;

/// The distance of each pixel's centre from the left of its run.
#[inline(always)]
pub fn centres<S: Simd>(simd: S) -> f32x8<S> {
    f32x8::load_array(simd, [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5])
}

#[inline(always)]
pub fn clamp<S: Simd>(value: f32x8<S>, most: f32) -> f32x8<S> {
    // In WebAssembly, `max` and `min` take several instructions each to deal with NaN.
    smaller(larger(value, f32x8::splat(value.simd, 0.0)), f32x8::splat(value.simd, most))
}

#[inline(always)]
fn channels<S: Simd>(pixels: u32x8<S>) -> [u16x16<S>; 2] {
    [(pixels & EVEN_BYTES).bitcast(), pixels.bitcast::<u16x16<S>>() >> 8]
}

#[inline(always)]
fn doubled<S: Simd>(weight: u32x8<S>) -> u16x16<S> {
    (weight | (weight << 16)).bitcast()
}

/// Puts together channels that have been multiplied by weights.
#[inline(always)]
fn joined<S: Simd>(even: u16x16<S>, odd: u16x16<S>) -> u32x8<S> {
    (even >> 8).bitcast::<u32x8<S>>() | (odd.bitcast::<u32x8<S>>() & !EVEN_BYTES)
}

#[inline(always)]
pub fn mix<S: Simd>(from: u32x8<S>, to: u32x8<S>, weight: u32x8<S>) -> u32x8<S> {
    let (from, to, weight) = (channels(from), channels(to), doubled(weight));
    // The difference may wrap, but the sum is in range.
    joined((from[0] << 8) + (to[0] - from[0]) * weight + 128, (from[1] << 8) + (to[1] - from[1]) * weight + 128)
}

/// Mixes the two pixels of each pair.
#[inline(always)]
pub fn mix_pairs<S: Simd>(simd: S, pairs: &[[u32; 2]; RUN], weight: u32x8<S>) -> u32x8<S> {
    let (low, high) = pairs.as_flattened().split_at(RUN);
    let (first, second) = u32x8::from_slice(simd, low).deinterleave(u32x8::from_slice(simd, high));
    mix(first, second, weight)
}

/// Makes four runs of eight groups of four pixels.
#[inline(always)]
pub fn transposed<'a, S: Simd>(simd: S, group: impl Fn(usize) -> &'a [u32]) -> [u32x8<S>; 4] {
    let mut rows = [f32x8::splat(simd, 0.0); 4];
    for (lane, row) in rows.iter_mut().enumerate() {
        *row = u32x4::from_slice(simd, group(lane)).combine(u32x4::from_slice(simd, group(lane + 4))).bitcast();
    }
    let [a, b, c, d] = transpose(rows);
    [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
}

/// Mixes the left and right of each row by `across`, then adds the upper and the lower, each times its own weight.
#[inline(always)]
pub fn mix_squares<S: Simd>(rows: [[u32x8<S>; 2]; 2], across: u32x8<S>, weights: [u32x8<S>; 2]) -> u32x8<S> {
    let (simd, to_right) = (across.simd, doubled(across));
    let to_left = u16x16::splat(simd, 256) - to_right;
    let mut sums = [u16x16::splat(simd, 128); 2];
    for row in 0..2 {
        let (left, right, weight) = (channels(rows[row][0]), channels(rows[row][1]), doubled(weights[row]));
        for half in 0..2 {
            sums[half] += ((left[half] * to_left + right[half] * to_right) >> 8) * weight;
        }
    }
    joined(sums[0], sums[1])
}

#[inline(always)]
pub fn scale<S: Simd>(pixels: u32x8<S>, weight: u32x8<S>) -> u32x8<S> {
    let (pixels, weight) = (channels(pixels), doubled(weight));
    joined(pixels[0] * weight, pixels[1] * weight)
}

/// Lays pixels with alpha over others.
#[inline(always)]
pub fn over<S: Simd>(top: u32x8<S>, bottom: u32x8<S>) -> u32x8<S> {
    top + scale(bottom, u32x8::splat(top.simd, 256) - (top >> 24))
}

/// Lays the start of `line` over the whole of `row`.
#[inline(always)]
pub fn lay<S: Simd>(simd: S, line: &[u32], row: &mut [u32]) {
    let ((tops, last_top), (runs, last_run)) = (line[..row.len()].as_chunks::<RUN>(), row.as_chunks_mut::<RUN>());
    for (top, run) in tops.iter().zip(runs) {
        *run = over(u32x8::load_array_ref(simd, top), u32x8::load_array_ref(simd, run)).to_array();
    }
    if !last_run.is_empty() {
        store(last_run, 0, over(load(simd, last_top, 0), load(simd, last_run, 0)));
    }
}

#[inline(always)]
pub fn weight<S: Simd>(amount: f32x8<S>) -> u32x8<S> {
    amount.to_int::<fearless_simd::i32x8<S>>().bitcast()
}

/// One colour, ready to be laid on by coverage.
#[derive(Clone, Copy)]
pub struct Solid<S: Simd> {
    pixels: u32x8<S>,
    /// The weight at full coverage.
    strength: f32,
}

impl<S: Simd> Solid<S> {
    #[inline(always)]
    pub fn new(simd: S, color: Color) -> Self {
        Self { pixels: u32x8::splat(simd, color.0 | 0xff00_0000), strength: color.alpha() as f32 * (256.5 / 255.0) }
    }

    #[inline(always)]
    pub fn on(&self, below: u32x8<S>, cover: f32x8<S>) -> u32x8<S> {
        mix(below, self.pixels, weight(cover * self.strength))
    }
}

/// The run that starts at `x`, with zeros for what lies beyond the row.
#[inline(always)]
pub fn load<S: Simd>(simd: S, row: &[u32], x: usize) -> u32x8<S> {
    match row.get(x..x + RUN) {
        Some(run) => u32x8::from_slice(simd, run),
        None => u32x8::load_array(simd, padded(&row[x..])),
    }
}

#[cold]
fn padded(pixels: &[u32]) -> [u32; RUN] {
    std::array::from_fn(|lane| pixels.get(lane).copied().unwrap_or(0))
}

#[inline(always)]
pub fn store<S: Simd>(row: &mut [u32], x: usize, pixels: u32x8<S>) {
    match row.get_mut(x..x + RUN) {
        Some(run) => pixels.store_slice(run),
        None => store_part(&mut row[x..], pixels.to_array()),
    }
}

#[cold]
fn store_part(rest: &mut [u32], pixels: [u32; RUN]) {
    rest.copy_from_slice(&pixels[..rest.len()]);
}
