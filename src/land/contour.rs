//! Traces the edge of the solid in one tile and smooths the pixel staircase out of it.
//!
//! The edge is smoothed along its own length, not by blurring the mask, so a line one pixel wide stays as solid as a
//! hill. Bodies then collide with the smoothed edge itself, so its normals and its distances always agree.

use crate::geometry::{Edge, Outline};
use crate::picture::{TILE, Tile, Tiles};
use glam::DVec2;

/// How many cells beyond its tile the edge is traced, so that neighbouring tiles smooth their seam alike.
pub const MARGIN: usize = 20;
/// The side of the traced window, in samples.
const SIDE: usize = TILE + 2 * MARGIN + 1;
/// Passes of a [1, 2, 1] / 4 filter. Together they are a Gaussian with σ = √(passes / 2) points.
const PASSES: usize = 40;
/// The furthest that smoothing may move the edge, in cells: the height of the staircase's steps either way.
const MAX_SHIFT: f64 = 0.5;
/// A turn of more than 55° between the chords to this many points before and after is a corner, and stays put.
const CORNER_SPAN: usize = 4;
const CORNER_COSINE: f64 = 0.57;

struct Point {
    pos: DVec2,
    /// Whether the piece of edge that starts here belongs to the tile.
    owned: bool,
}

pub fn trace(mask: &Tiles<u8>, level: f64, cell: DVec2, column: usize, row: usize) -> Outline {
    if is_plain(mask, level, column, row) {
        return Outline::default();
    }
    let mut edges = Vec::new();
    for (chain, closed) in Window::new(mask, level, column, row).chains() {
        let points: Vec<_> = smooth(&chain, closed).into_iter().map(|point| point * cell).collect();
        let at = |i: usize, offset: isize| points[neighbour(i, offset, points.len(), closed)];
        let start = edges.len();
        for i in (0..chain.len()).filter(|&i| chain[i].owned && at(i, 0) != at(i, 1)) {
            let edge = Edge::between([-1, 0, 1, 2].map(|offset| at(i, offset)));
            match edges[start..].last_mut() {
                Some(last) if continues(last, &edge) => {
                    *last = Edge {
                        before: last.before,
                        length_before: last.length_before,
                        after: edge.after,
                        ..Edge::between([last.from, last.from, at(i, 1), at(i, 1)])
                    };
                }
                _ => edges.push(edge),
            }
        }
    }
    Outline::new(edges)
}

/// Whether `next` goes straight on from `last`, so that one edge can stand for both.
fn continues(last: &Edge, next: &Edge) -> bool {
    last.to().distance_squared(next.from) < 1e-12
        && last.dir.dot(next.dir) > 0.0
        && last.dir.perp_dot(next.dir).abs() < 2e-4
}

/// Whether the tile and the neighbours that share its squares are all sky or all solid.
fn is_plain(mask: &Tiles<u8>, level: f64, column: usize, row: usize) -> bool {
    let state = |column: usize, row: usize| match column < mask.columns() && row < mask.rows() {
        false => Some(false),
        true => match mask.tile(column, row) {
            Tile::Uniform(value) => Some(f64::from(*value) >= level),
            Tile::Detailed(_) => None,
        },
    };
    let own = state(column, row);
    let borders_sky = column == 0 || row == 0 || column + 1 == mask.columns() || row + 1 == mask.rows();
    own.is_some()
        && !(own == Some(true) && borders_sky)
        && [(1, 0), (0, 1), (1, 1)].iter().all(|(right, down)| state(column + right, row + down) == own)
}

/// Marching squares over the samples round a tile.
///
/// A crossing is named `2 * sample` on the way to the sample's right neighbour, and `2 * sample + 1` on the way down.
struct Window {
    samples: Vec<u8>,
    level: f64,
    /// The mask cell of the first sample.
    corner: [i64; 2],
    /// For each crossing, the next one along the edge and whether the tile owns the piece between.
    next: Vec<Option<(u16, bool)>>,
    has_previous: Vec<bool>,
}

impl Window {
    fn new(mask: &Tiles<u8>, level: f64, column: usize, row: usize) -> Self {
        let corner = [column, row].map(|tile| (tile * TILE) as i64 - MARGIN as i64);
        let samples: Vec<_> =
            (0..SIDE * SIDE).map(|i| mask.get(corner[0] + (i % SIDE) as i64, corner[1] + (i / SIDE) as i64)).collect();
        let (mut next, mut has_previous) = (vec![None; 2 * SIDE * SIDE], vec![false; 2 * SIDE * SIDE]);
        // The first tile also owns the squares that reach out to the sky beside it.
        let owns = |at: usize, tile: usize| (MARGIN - usize::from(tile == 0)..MARGIN + TILE).contains(&at);
        let least_solid = level.ceil() as u8;
        for (x, y) in (0..SIDE - 1).flat_map(|y| (0..SIDE - 1).map(move |x| (x, y))) {
            let i = y * SIDE + x;
            // Clockwise from the top left; side k runs from corner k to the next.
            let solid = [i, i + 1, i + 1 + SIDE, i + SIDE].map(|sample| samples[sample] >= least_solid);
            if solid == [solid[0]; 4] {
                continue;
            }
            let sides = [2 * i, 2 * (i + 1) + 1, 2 * (i + SIDE), 2 * i + 1];
            for leaving in (0..4).filter(|k| solid[*k] && !solid[(k + 1) % 4]) {
                // Joining each exit to the very next entry keeps diagonal neighbours in one piece.
                let entering = (leaving + 1..leaving + 4).find(|k| solid[(k + 1) % 4]).unwrap_or(leaving) % 4;
                next[sides[leaving]] = Some((sides[entering] as u16, owns(x, column) && owns(y, row)));
                has_previous[sides[entering]] = true;
            }
        }
        Self { samples, level, corner, next, has_previous }
    }

    /// Each run of the edge that enters the tile, and whether it is a closed ring.
    fn chains(mut self) -> Vec<(Vec<Point>, bool)> {
        let mut chains = Vec::new();
        // What is left once the open runs are taken is rings.
        for closed in [false, true] {
            for start in 0..self.next.len() {
                if self.next[start].is_some() && self.has_previous[start] == closed {
                    let chain = self.follow(start);
                    if chain.iter().any(|point| point.owned) {
                        chains.push((chain, closed));
                    }
                }
            }
        }
        chains
    }

    fn follow(&mut self, mut crossing: usize) -> Vec<Point> {
        let mut chain = Vec::new();
        while let Some((next, owned)) = self.next[crossing].take() {
            let sample = crossing / 2;
            let (other, way) =
                if crossing.is_multiple_of(2) { (sample + 1, DVec2::X) } else { (sample + SIDE, DVec2::Y) };
            let (here, there) = (f64::from(self.samples[sample]), f64::from(self.samples[other]));
            let cell = DVec2::new(
                (self.corner[0] + (sample % SIDE) as i64) as f64,
                (self.corner[1] + (sample / SIDE) as i64) as f64,
            );
            chain.push(Point { pos: cell + 0.5 + way * (self.level - here) / (there - here), owned });
            crossing = next.into();
        }
        chain
    }
}

fn neighbour(index: usize, offset: isize, count: usize, closed: bool) -> usize {
    let (index, count) = (index as isize + offset, count as isize);
    (if closed { index.rem_euclid(count) } else { index.clamp(0, count - 1) }) as usize
}

pub fn smooth_ring(ring: &[DVec2]) -> Vec<DVec2> {
    smooth(&ring.iter().map(|&pos| Point { pos, owned: true }).collect::<Vec<_>>(), true)
}

fn smooth(chain: &[Point], closed: bool) -> Vec<DVec2> {
    let count = chain.len();
    let raw: Vec<_> = chain.iter().map(|point| point.pos).collect();
    let chords = |i: usize, span: isize| {
        [raw[i] - raw[neighbour(i, -span, count, closed)], raw[neighbour(i, span, count, closed)] - raw[i]]
    };
    let is_pinned = |i: usize| {
        let [before, after] = chords(i, CORNER_SPAN as isize).map(DVec2::normalize_or_zero);
        count <= 3 * CORNER_SPAN || before.dot(after) < CORNER_COSINE
    };
    let pinned: Vec<_> = (0..count).map(is_pinned).collect();
    let blur = |mut points: Vec<DVec2>| {
        for _ in 0..PASSES {
            // The ends of an open run are pinned, so wrapping round never mixes them.
            let (first, mut previous) = (points[0], points[count - 1]);
            for i in 0..count {
                let (here, next) = (points[i], points.get(i + 1).copied().unwrap_or(first));
                if !pinned[i] {
                    points[i] = (previous + next + here * 2.0) / 4.0;
                }
                previous = here;
            }
        }
        points
    };
    // Blurring shrinks a curve toward its centre. The blurred residue is that shrinkage without the staircase.
    let blurred = blur(raw.clone());
    let shrinkage = blur(raw.iter().zip(&blurred).map(|(raw, blurred)| raw - blurred).collect());
    (0..count)
        .map(|i| {
            let [before, after] = chords(i, 3);
            let (smoothed, across) = (blurred[i] + shrinkage[i], (before + after).normalize_or_zero().perp());
            let shift = (smoothed - raw[i]).dot(across);
            smoothed - across * (shift - shift.clamp(-MAX_SHIFT, MAX_SHIFT))
        })
        .collect()
}
