//! Hands a pair's forces and slack on from its old points to its new ones.

use super::Point;
use crate::physics::body::BodySim;
use crate::physics::tuning::{ALIKE, PRECISION, SLACK_HAND_ON, SLACK_LOSS};
use glam::Vec2;

/// An overlap that `is_unforced` becomes slack, as far as force had not made it before.
#[inline(always)]
pub(super) fn inherit(points: &mut [Point], olds: &[Point], [a, b]: [&BodySim; 2], is_unforced: bool) {
    let (size, mut taken) = (a.size_with(b), 0u64);
    let old_slack = olds.iter().map(|old| old.slack).fold(0.0, |most, slack| if slack > most { slack } else { most });
    for point in points {
        let mut forced = 0.0;
        if let Some(index) = closest_match(point, olds, taken, size) {
            taken |= 1 << index;
            (point.push, point.rub) = (olds[index].push, olds[index].rub);
            forced = if olds[index].gap < 0.0 { olds[index].gap } else { 0.0 };
        }
        let new_slack = if is_unforced { f32::INFINITY } else { handed_on(a, b, point) };
        let most = old_slack + new_slack - SLACK_LOSS * size;
        if most > PRECISION as f32 * size && forced - point.gap > PRECISION as f32 * size {
            point.slack = most.min(forced - point.gap);
            point.gap += point.slack;
        }
    }
}

/// The old point with the same features, or else the same corner, or else the nearest.
#[inline]
fn closest_match(point: &Point, olds: &[Point], taken: u64, size: f32) -> Option<usize> {
    let (mut best, mut least) = (None, f32::INFINITY);
    for (index, old) in olds.iter().enumerate().take(64) {
        if taken >> index & 1 != 0 || old.normal.dot(point.normal) < ALIKE {
            continue;
        } else if old.feature == point.feature {
            return Some(index);
        }
        let distance =
            if old.feature.has_vertex_of(&point.feature) { 0.0 } else { old.arm.distance_squared(point.arm) };
        if distance < least && distance < size * size {
            (best, least) = (Some(index), distance);
        }
    }
    best
}

/// How much of a point's overlap comes from its bodies having been moved out of others.
#[inline]
fn handed_on(a: &BodySim, b: &BodySim, point: &Point) -> f32 {
    if a.shifted == Vec2::ZERO && b.shifted == Vec2::ZERO {
        return 0.0;
    }
    let moved = (b.shifted - a.shifted).dot(point.normal);
    let is_weightless = a.pull == Vec2::ZERO && b.pull == Vec2::ZERO;
    if is_weightless || (moved > SLACK_HAND_ON * a.size_with(b) && point.push == 0.0) {
        f32::INFINITY
    } else if moved > SLACK_HAND_ON * a.size_with(b) || moved < 0.0 {
        moved
    } else {
        0.0
    }
}
