//! The asteroid builder: a triangle whose sides are split again and again.

use super::polygon::{centre_of_mass, sides};
use super::{Bounds, BoxTree, Generator, segments_meet, unit};
use glam::DVec2;
use std::f64::consts::TAU;

/// An outline of `3 * 2^splits` corners with its centre of mass at the origin.
///
/// Each split draws from one stream in turn, so one more split with the same seed refines the same rock.
pub fn build(size: f64, splits: u32, roughness: f64, seed: u64) -> Vec<DVec2> {
    let mut generator = Generator::new(seed);
    let mut corners: Vec<_> = (0..3).map(|i| unit(f64::from(i) * TAU / 3.0) * size).collect();
    for _ in 0..splits {
        corners = split(&corners, roughness, &mut generator);
    }
    let centre = centre_of_mass(&corners);
    corners.into_iter().map(|corner| corner - centre).collect()
}

/// Gives each side a new corner, on the bisector of the angle that the side makes with the mean of the corners.
pub fn split(corners: &[DVec2], roughness: f64, generator: &mut Generator) -> Vec<DVec2> {
    let centre = corners.iter().sum::<DVec2>() / corners.len() as f64;
    let old: Vec<_> = sides(corners).collect();
    let wanted: Vec<_> = (old.iter())
        .map(|&[p, q]| {
            let (from, to) = (p - centre, q - centre);
            let bisector = (from.normalize_or_zero() + to.normalize_or_zero()).normalize_or_zero();
            let shift = generator.between(-1.0, 1.0) * roughness * p.distance(q);
            centre + bisector * ((from.length() + to.length()) / 2.0 + shift)
        })
        .collect();

    // Every side starts split at its middle, which is safe, and takes its wanted corner if that crosses nothing.
    let mut outline: Vec<_> = old.iter().flat_map(|&[p, q]| [p, p.midpoint(q)]).collect();
    let reach = |i: usize| Bounds::around([old[i][0], old[i][1], wanted[i]]);
    let tree = BoxTree::new((0..old.len()).map(|i| (reach(i), i as u32)));
    let count = outline.len();
    for (i, &corner) in wanted.iter().enumerate() {
        let middle = std::mem::replace(&mut outline[2 * i + 1], corner);
        let side = |k: usize| [outline[k], outline[(k + 1) % count]];
        let apart = |k: usize, l: usize| (2..count - 1).contains(&k.abs_diff(l));
        let mut crosses = false;
        tree.visit(&reach(i), |j| {
            for (k, l) in [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(k, l)| (2 * i + k, 2 * j as usize + l)) {
                crosses |= apart(k, l) && segments_meet(side(k), side(l));
            }
        });
        if crosses {
            outline[2 * i + 1] = middle;
        }
    }
    outline
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::polygon::check_simple;

    #[test]
    fn the_roughest_outlines_stay_simple_and_centred() {
        for seed in 0..60 {
            let splits = if seed == 0 { crate::limits::SPLITS } else { seed as u32 % 8 };
            let corners = build(50.0, splits, 0.5, seed);
            assert_eq!(corners.len(), 3 << splits);
            assert_eq!(check_simple(&corners), Ok(()), "seed {seed}");
            assert!(centre_of_mass(&corners).length() < 1e-9);
        }
    }

    #[test]
    fn one_more_split_keeps_the_old_corners() {
        let (coarse, fine) = (build(50.0, 2, 0.3, 9), build(50.0, 3, 0.3, 9));
        let shift = fine[0] - coarse[0];
        assert!(coarse.iter().zip(fine.iter().step_by(2)).all(|(old, new)| new.distance(old + shift) < 1e-9));
    }
}
