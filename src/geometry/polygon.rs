//! Measures and checks of a polygon given as its corners.

use super::{Bounds, BoxTree, segments_meet};
use glam::DVec2;

pub fn sides(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> + '_ {
    (0..corners.len()).map(|i| [corners[i], corners[(i + 1) % corners.len()]])
}

/// By the even-odd rule. A point on a top or left side is inside, so polygons that share a side leave no gap.
pub fn encloses(corners: &[DVec2], point: DVec2) -> bool {
    let is_crossed = |[p, q]: &[DVec2; 2]| {
        (p.y > point.y) != (q.y > point.y) && point.x < p.x + (point.y - p.y) / (q.y - p.y) * (q.x - p.x)
    };
    sides(corners).filter(is_crossed).count() % 2 == 1
}

/// Positive if the corners run clockwise on screen.
pub fn signed_area(corners: &[DVec2]) -> f64 {
    sides(corners).map(|[p, q]| (p - corners[0]).perp_dot(q - corners[0])).sum::<f64>() / 2.0
}

pub fn centre_of_mass(corners: &[DVec2]) -> DVec2 {
    let base = corners[0];
    let moment: DVec2 = sides(corners).map(|[p, q]| (p + q - 2.0 * base) * (p - base).perp_dot(q - base)).sum();
    base + moment / (6.0 * signed_area(corners))
}

/// The moment of inertia about the origin, for a mass of 1.
pub fn inertia(corners: &[DVec2]) -> f64 {
    let sum: f64 = sides(corners).map(|[p, q]| p.perp_dot(q) * (p.dot(p) + p.dot(q) + q.dot(q))).sum();
    sum / (12.0 * signed_area(corners))
}

/// Drops each point that repeats the one before it and, in a `closed` list, a last one that repeats the first.
pub fn without_repeats(points: &[DVec2], closed: bool) -> Vec<DVec2> {
    let same = |p: DVec2, q: DVec2| p.distance_squared(q) < 1e-18;
    let mut distinct = points.to_vec();
    distinct.dedup_by(|p, q| same(*p, *q));
    if closed && distinct.len() > 1 && same(distinct[0], distinct[distinct.len() - 1]) {
        distinct.pop();
    }
    distinct
}

/// Says what keeps `points` from being a simple polygon, as the end of a sentence about them.
pub fn check_simple(points: &[DVec2]) -> Result<(), String> {
    let corners = without_repeats(points, true);
    if corners.len() < 3 {
        return Err(format!("takes at least 3 different corners, not {}", corners.len()));
    }
    let lies_flat =
        corners.iter().all(|&p| (corners[1] - corners[0]).normalize().perp_dot(p - corners[0]).abs() < 1e-9);
    if let Some((first, second)) = crossing(&corners).filter(|_| !lies_flat) {
        return Err(format!(
            "takes an outline that doesn't cross itself, but the sides from corners {} and {} cross",
            first + 1,
            second + 1
        ));
    }
    if lies_flat || signed_area(&corners).abs() < 1e-6 {
        return Err("takes corners that enclose an area, but these have no area".into());
    }
    Ok(())
}

/// Two sides that meet although they are not neighbours.
pub fn crossing(corners: &[DVec2]) -> Option<(usize, usize)> {
    let all: Vec<_> = sides(corners).collect();
    let tree = BoxTree::new(all.iter().map(|side| Bounds::around(*side)).zip(0..));
    all.iter().enumerate().find_map(|(i, &side)| {
        let mut found = None;
        tree.visit(&Bounds::around(side), |j| {
            let j = j as usize;
            if j > i + 1 && (j + 1) % all.len() != i && segments_meet(side, all[j]) {
                found = Some((i, j));
            }
        });
        found
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(list: &[(f64, f64)]) -> Vec<DVec2> {
        list.iter().map(|&point| point.into()).collect()
    }

    #[test]
    fn a_rectangle_has_its_textbook_measures() {
        let corners = points(&[(-2.0, -1.0), (2.0, -1.0), (2.0, 1.0), (-2.0, 1.0)]);
        assert_eq!(signed_area(&corners), 8.0);
        assert_eq!(centre_of_mass(&corners), DVec2::ZERO);
        assert!((inertia(&corners) - 20.0 / 12.0).abs() < 1e-12);
    }

    #[test]
    fn each_degenerate_outline_is_told_apart() {
        let fault = |list: &[(f64, f64)]| check_simple(&points(list)).unwrap_err();
        assert!(fault(&[(0.0, 0.0), (1.0, 1.0), (0.0, 0.0)]).contains("at least 3"));
        assert!(fault(&[(0.0, 0.0), (1.0, 1.0), (2.0, 2.0), (3.0, 3.0)]).contains("no area"));
        assert!(fault(&[(0.0, 0.0), (1.0, 1.0), (1.0, 0.0), (0.0, 1.0)]).contains("cross"));
    }
}
