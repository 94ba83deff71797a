//! Cuts a polygon into pieces that tile it.

use super::polygon::{centre_of_mass, check_simple, sides, signed_area, without_repeats};
use super::{Generator, unit};
use glam::DVec2;
use std::f64::consts::PI;

/// Cuts tried for each split. More would make the pieces rounder and more alike than rubble is.
const TRIES: usize = 6;

/// Exactly `count` simple polygons, or `None` if the polygon is too small to give that many.
pub fn shatter(corners: &[DVec2], count: usize, generator: &mut Generator) -> Option<Vec<Vec<DVec2>>> {
    let area = |piece: &[DVec2]| signed_area(piece).abs();
    let mut pieces = vec![(area(corners), without_repeats(corners, true))];
    while pieces.len() < count {
        let largest = (0..pieces.len()).max_by(|&i, &j| pieces[i].0.total_cmp(&pieces[j].0))?;
        let (_, piece) = pieces.swap_remove(largest);
        // A short cut with much on both sides avoids slivers.
        let merit = |(length, halves): &(f64, [Vec<DVec2>; 2])| area(&halves[0]).min(area(&halves[1])) / length.sqrt();
        let cuts = (0..TRIES * 20).filter_map(|_| random_cut(&piece, generator)).take(TRIES);
        let (_, halves) = cuts.max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        pieces.extend(halves.map(|half| (area(&half), half)));
    }
    Some(pieces.into_iter().map(|(_, piece)| piece).collect())
}

/// Cuts along one stretch of a line that runs inside the polygon, and gives that stretch's length and the two parts.
fn random_cut(corners: &[DVec2], generator: &mut Generator) -> Option<(f64, [Vec<DVec2>; 2])> {
    let toward = corners[generator.up_to(corners.len() as u64 - 1) as usize];
    let through = centre_of_mass(corners).lerp(toward, 0.3 * generator.fraction());
    let along = unit(generator.between(0.0, PI));
    let mut crossings: Vec<_> = (sides(corners).enumerate())
        .filter_map(|(index, [p, q])| {
            let (off_p, off_q) = (along.perp_dot(p - through), along.perp_dot(q - through));
            ((off_p > 0.0) != (off_q > 0.0)).then(|| (index, p.lerp(q, off_p / (off_p - off_q))))
        })
        .collect();
    crossings.sort_by(|a, b| a.1.dot(along).total_cmp(&b.1.dot(along)));
    let length = |stretch: &[(usize, DVec2)]| stretch[0].1.distance(stretch[1].1);
    let stretch = crossings.chunks_exact(2).max_by(|a, b| length(a).total_cmp(&length(b)))?;
    let part = |(first, start): (usize, DVec2), (last, end): (usize, DVec2)| {
        let between = (last + corners.len() - first) % corners.len();
        let kept = (1..=between).map(|k| corners[(first + k) % corners.len()]);
        without_repeats(&[start].into_iter().chain(kept).chain([end]).collect::<Vec<_>>(), true)
    };
    let halves = [part(stretch[0], stretch[1]), part(stretch[1], stretch[0])];
    halves.iter().all(|half| check_simple(half).is_ok()).then(|| (length(stretch), halves))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::asteroid;

    #[test]
    fn pieces_of_concave_rocks_add_up_to_the_whole() {
        for seed in 0..40 {
            let rock = asteroid::build(60.0, seed as u32 % 6, 0.45, seed);
            let count = 1 + seed as usize;
            let pieces = shatter(&rock, count, &mut Generator::new(seed)).unwrap();
            assert_eq!(pieces.len(), count);
            let total: f64 = pieces.iter().map(|piece| signed_area(piece).abs()).sum();
            assert!((total / signed_area(&rock).abs() - 1.0).abs() < 1e-9);
        }
    }
}
