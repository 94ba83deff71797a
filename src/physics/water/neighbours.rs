//! Sorts the drops into rows, and lists each one's neighbours.

use super::kernel::{Block, Lists, REACH};
use super::{Drop, FURTHEST};
use crate::simd::LANES;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use glam::Vec2;

/// Drops are neighbours if they will be this near in the middle of the interval. It is also the height of a row.
pub const RANGE: f32 = REACH + 0.1;
/// The steps of a key along a row, to a spacing.
const FINENESS: f32 = 2.0;
/// Water at rest has 18.
const MOST_NEIGHBOURS: usize = 48;
/// One row further, in a key.
pub const ROW: u32 = 1 << 16;

/// The drops in order of their rows, and of x within each.
#[derive(Default)]
pub struct Order {
    pub keys: Vec<u32>,
    /// Where they will be in the middle of the interval, and then a lane's worth of padding.
    middles: [Vec<f32>; 2],
    /// Each is a key and an index.
    entries: [Vec<(u32, u32)>; 2],
    starts: Vec<u32>,
    spare: Vec<Drop>,
}

fn middle(drop: &Drop, span: f32) -> Vec2 {
    drop.pos + drop.vel * (span / 2.0)
}

fn key_of(pos: Vec2) -> u32 {
    let at = pos.clamp(Vec2::splat(-FURTHEST), Vec2::splat(FURTHEST)) + (FURTHEST + 2.0 * RANGE);
    (at.y * (1.0 / RANGE)) as u32 * ROW + (at.x * FINENESS) as u32
}

/// For the row above a key, its own and the one below: the first key within range, and the first beyond.
#[inline(always)]
fn windows_of(key: u32) -> [[u32; 2]; 3] {
    let reach = (RANGE * FINENESS).ceil() as u32;
    let (low, high) = (key - reach, key + reach + 1);
    [[low - ROW, high - ROW], [low, high], [low + ROW, high + ROW]]
}

impl Order {
    /// The indices of the drops within range of a place, and of some more.
    pub fn near(&self, pos: Vec2) -> impl Iterator<Item = usize> {
        let index = |end: u32| self.keys.partition_point(|key| *key < end);
        windows_of(key_of(pos)).into_iter().flat_map(move |[low, high]| index(low)..index(high))
    }

    /// A radix sort, by x and then by row. `span` is the interval's length.
    pub fn sort(&mut self, drops: &mut Vec<Drop>, span: f32) {
        let key = |drop: &Drop| key_of(middle(drop, span));
        let [entries, sorted] = &mut self.entries;
        entries.clear();
        entries.extend(drops.iter().map(key).zip(0..));
        sorted.resize(entries.len(), (0, 0));
        for shift in [0, 16] {
            let digit = |entry: &(u32, u32)| (entry.0 >> shift & (ROW - 1)) as usize;
            let (low, high) =
                entries.iter().map(digit).fold((usize::MAX, 0), |(low, high), it| (low.min(it), high.max(it)));
            self.starts.clear();
            self.starts.resize(high.saturating_sub(low) + 1, 0);
            entries.iter().for_each(|entry| self.starts[digit(entry) - low] += 1);
            self.starts.iter_mut().fold(0, |sum, start| sum + std::mem::replace(start, sum));
            for entry in entries.iter() {
                let start = &mut self.starts[digit(entry) - low];
                sorted[*start as usize] = *entry;
                *start += 1;
            }
            std::mem::swap(entries, sorted);
        }
        self.spare.clear();
        self.spare.extend(entries.iter().map(|(_, index)| drops[*index as usize]));
        std::mem::swap(drops, &mut self.spare);
        self.keys.clear();
        self.keys.extend(entries.iter().map(|(key, _)| key));
        for (axis, middles) in self.middles.iter_mut().enumerate() {
            middles.clear();
            middles.extend(drops.iter().map(|drop| middle(drop, span)[axis]).chain([0.0; LANES]));
        }
    }

    /// Makes the lists of the blocks that start at the drop `first`. `nobody` is the index of a drop that is far away.
    /// `sift` may reorder a drop's neighbours, and gives how many of the first it keeps.
    #[inline(always)]
    pub fn list<S: Simd>(
        &self,
        simd: S,
        (first, blocks, lists): (usize, &mut [Block], &mut Lists),
        nobody: u32,
        sift: impl Fn(usize, &mut [u32]) -> usize,
    ) {
        let (keys, [xs, ys]) = (&self.keys[..], &self.middles);
        // For the row above, its own and the one below, where the drops within reach start and end.
        let mut windows = windows_of(keys[first]).map(|ends| ends.map(|end| keys.partition_point(|key| *key < end)));
        let mut found = [0; MOST_NEIGHBOURS + LANES];
        lists.rows.clear();
        for (block, start) in blocks.iter_mut().zip((first..).step_by(LANES)) {
            let first_row = lists.rows.len();
            for (lane, drop) in (start..keys.len().min(start + LANES)).enumerate() {
                let (x, y, mut count) = (f32x8::splat(simd, xs[drop]), f32x8::splat(simd, ys[drop]), 0);
                for (window, ends) in windows.iter_mut().zip(windows_of(keys[drop])) {
                    for (index, end) in window.iter_mut().zip(ends) {
                        while keys.get(*index).is_some_and(|key| *key < end) {
                            *index += 1;
                        }
                    }
                    let mut at = window[0];
                    while at < window[1] && count < MOST_NEIGHBOURS {
                        let across = f32x8::from_slice(simd, &xs[at..at + LANES]) - x;
                        let down = f32x8::from_slice(simd, &ys[at..at + LANES]) - y;
                        let near = (across * across + down * down).simd_lt(RANGE * RANGE).to_bitmask() as u32;
                        let itself = 1u32.checked_shl(drop.wrapping_sub(at).min(32) as u32).unwrap_or(0);
                        let near = near & !itself & ((1 << (window[1] - at).min(LANES)) - 1);
                        let lanes = &SET_BITS[near as usize & 255];
                        (0..LANES).for_each(|place| found[count + place] = at as u32 + lanes[place]);
                        count += near.count_ones() as usize;
                        at += LANES;
                    }
                }
                let count = sift(drop, &mut found[..count]);
                if lists.rows.len() < first_row + count {
                    lists.rows.resize(first_row + count, [nobody; LANES]);
                }
                lists.rows[first_row..].iter_mut().zip(&found[..count]).for_each(|(row, other)| row[lane] = *other);
            }
            block.rows = first_row..lists.rows.len();
        }
        lists.gradients.resize(lists.rows.len(), Default::default());
    }
}

/// For each byte, the places of its set bits.
static SET_BITS: [[u32; LANES]; 256] = {
    let (mut table, mut byte) = ([[0; LANES]; 256], 0);
    while byte < 256 {
        let (mut bits, mut place) = (byte as u32, 0);
        while bits != 0 {
            table[byte][place] = bits.trailing_zeros();
            (bits, place) = (bits & (bits - 1), place + 1);
        }
        byte += 1;
    }
    table
};
