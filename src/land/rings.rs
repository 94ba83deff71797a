//! The whole edge of a mask as closed rings, with as few corners as will do.

use super::contour::smooth_ring;
use super::islands::Solid;
use crate::geometry::polygon;
use crate::limits;
use glam::{DVec2, I64Vec2};
use std::collections::HashSet;

/// How far a ring may stray from the traced edge, in pixels. It is doubled until there are no more than `limits::CORNERS`.
const TOLERANCE: f64 = 0.15;

/// In pixels from the mask's corner.
pub fn trace(solid: Solid, cell: DVec2, is_crisp: bool) -> Vec<Vec<DVec2>> {
    let (mut seen, mut rings) = (HashSet::new(), Vec::new());
    // Every ring passes the left end of some run.
    for start in solid.all_runs().map(|run| I64Vec2::new(run.xs.start, run.y)) {
        if !seen.contains(&start) {
            let cracks = follow(solid, start);
            seen.extend(cracks.iter().filter(|(_, out)| *out == I64Vec2::NEG_X).map(|(at, _)| *at));
            let value = |at: I64Vec2| f64::from(solid.mask.get(at.x, at.y));
            let point = |&(at, out): &(I64Vec2, I64Vec2)| match is_crisp {
                true => at.as_dvec2() + 0.5 + (out + out.perp()).as_dvec2() / 2.0,
                false => {
                    at.as_dvec2() + 0.5 + out.as_dvec2() * (value(at) - solid.level) / (value(at) - value(at + out))
                }
            };
            let ring: Vec<_> = cracks.iter().map(point).collect();
            rings.push(
                if is_crisp { ring } else { smooth_ring(&ring) }.into_iter().map(|at| at * cell).collect::<Vec<_>>(),
            );
        }
    }
    let simpler = |tolerance: f64| {
        let rings = rings.iter().map(|ring| simplified(ring, tolerance));
        rings
            .filter(|ring| ring.len() > 2 && polygon::signed_area(ring).abs() > 4.0 * tolerance * tolerance)
            .collect::<Vec<_>>()
    };
    let tries = std::iter::successors(Some(TOLERANCE), |tolerance| Some(2.0 * tolerance)).map(simpler);
    tries.into_iter().find(|rings| rings.iter().map(Vec::len).sum::<usize>() <= limits::CORNERS).unwrap_or_default()
}

/// Each side of a solid cell that is on the ring: the cell, and the step out of it.
fn follow(solid: Solid, start: I64Vec2) -> Vec<(I64Vec2, I64Vec2)> {
    let first = (start, I64Vec2::NEG_X);
    let next = |&(at, out): &(I64Vec2, I64Vec2)| {
        let ahead = at + out.perp();
        Some(match [ahead + out, ahead].map(|at| solid.at(at.x, at.y)) {
            [true, _] => (ahead + out, -out.perp()),
            [false, true] => (ahead, out),
            [false, false] => (at, out.perp()),
        })
        .filter(|next| *next != first)
    };
    std::iter::successors(Some(first), next).collect()
}

/// By Douglas and Peucker's method, between two corners that are far apart.
fn simplified(ring: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    let furthest_from = |point: DVec2| {
        (0..ring.len()).max_by(|a, b| ring[*a].distance_squared(point).total_cmp(&ring[*b].distance_squared(point)))
    };
    let first = furthest_from(ring[0]).unwrap_or(0);
    let second = furthest_from(ring[first]).map_or(first, |it| if it < first { it + ring.len() } else { it });
    let at = |index: usize| ring[index % ring.len()];
    let (mut corners, mut open) = (Vec::new(), vec![[second, first + ring.len()], [first, second]]);
    while let Some([from, to]) = open.pop() {
        let (way, length) = ((at(to) - at(from)).normalize_or_zero(), at(to).distance(at(from)));
        let stray =
            |index: usize| at(index).distance(at(from) + way * (at(index) - at(from)).dot(way).clamp(0.0, length));
        match (from + 1..to).map(|index| (stray(index), index)).max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((stray, index)) if stray > tolerance => open.extend([[index, to], [from, index]]),
            _ => corners.push(at(from)),
        }
    }
    polygon::without_repeats(&corners, true)
}
