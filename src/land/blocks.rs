//! The exact edge of a solid that is made of blocks: a map's tiles, or the pixels of a pixelated land.
//!
//! Only the outline of their union is kept, and pieces that go straight on are one edge. So there is no seam to snag on.

use crate::geometry::{Bounds, BoxTree, Edge, Outline, polygon};
use crate::picture::{TILE, Tile, Tiles};
use glam::DVec2;
use std::collections::BTreeMap;

/// In pixels. Points nearer than this are one point, and a gap narrower than this is closed.
const GRAIN: f64 = 1.0 / 1024.0;

type Piece = [DVec2; 2];

/// The edge within `own`, of polygons that are clockwise on screen and may overlap. They are all that come within twice
/// `margin` of it.
pub fn of_polygons(polygons: &[Vec<DVec2>], own: &Bounds, margin: f64) -> Outline {
    let tree = BoxTree::new(polygons.iter().map(|corners| Bounds::around(corners.iter().copied())).zip(0..));
    let is_covered = |point: DVec2| {
        let mut is_covered = false;
        tree.visit(&Bounds::of_circle(point, 0.0), |index| {
            is_covered |= polygon::encloses(&polygons[index as usize], point)
        });
        is_covered
    };
    let (mut pieces, mut cuts) = (Vec::new(), Vec::new());
    for [from, to] in polygons.iter().flat_map(|corners| polygon::sides(corners)) {
        let (path, Some((enters, leaves))) = (to - from, own.grown(margin).clip(from, to - from)) else { continue };
        cuts.clear();
        let corners = own.corners();
        let borders = polygon::sides(&corners).flat_map(|border| meetings([from, to], border));
        cuts.extend([enters, leaves].into_iter().chain(borders));
        tree.visit(&Bounds::around([from, to]).grown(GRAIN), |index| {
            cuts.extend(polygon::sides(&polygons[index as usize]).flat_map(|other| meetings([from, to], other)));
        });
        cuts.retain(|share| (enters..=leaves).contains(share));
        cuts.sort_by(f64::total_cmp);
        cuts.dedup_by(|later, earlier| (*later - *earlier) * path.length() < GRAIN);
        let outward = -path.normalize_or_zero().perp() * GRAIN;
        let split = cuts.windows(2).map(|ends| [from + path * ends[0], from + path * ends[1]]);
        pieces.extend(split.filter(|[from, to]| !is_covered(from.midpoint(*to) + outward)));
    }
    stitch(pieces, own)
}

/// The shares of the way along a side at which another crosses it, or starts or ends on it.
fn meetings([from, to]: Piece, [start, end]: Piece) -> impl Iterator<Item = f64> {
    let (path, other) = (to - from, end - start);
    let is_on_line = move |point: &DVec2| path.perp_dot(*point - from).abs() <= GRAIN * path.length();
    let touches =
        [start, end].into_iter().filter(is_on_line).map(move |point| (point - from).dot(path) / path.length_squared());
    let [along, across] = [other, path].map(|way| (start - from).perp_dot(way) / path.perp_dot(other));
    touches.chain((0.0..=1.0).contains(&across).then_some(along))
}

/// The edge of the cells that reach `level`, in one tile of a mask.
pub fn of_pixels(mask: &Tiles<u8>, level: f64, cell: DVec2, [column, row]: [usize; 2]) -> Outline {
    if matches!(mask.tile(column, row), Tile::Uniform(value) if f64::from(*value) < level) {
        return Outline::default();
    }
    let is_solid = |x: i64, y: i64| f64::from(mask.get(x, y)) >= level;
    let around = |tile: usize| (tile * TILE) as i64 - 1..=((tile + 1) * TILE) as i64;
    let mut pieces = Vec::new();
    for (x, y) in around(row).flat_map(|y| around(column).map(move |x| (x, y))).filter(|(x, y)| is_solid(*x, *y)) {
        let min = DVec2::new(x as f64, y as f64);
        let corners = Bounds { min: min * cell, max: (min + 1.0) * cell }.corners();
        let sides = polygon::sides(&corners).zip([(0, -1), (1, 0), (0, 1), (-1, 0)]);
        pieces.extend(sides.filter(|(_, (right, down))| !is_solid(x + right, y + down)).map(|(side, _)| side));
    }
    let min = DVec2::new(column as f64, row as f64);
    stitch(pieces, &Bounds { min: min * TILE as f64 * cell, max: (min + 1.0) * TILE as f64 * cell })
}

/// Joins pieces end to end, and keeps those whose solid is in `own`. The others only tell how the edge goes on.
fn stitch(mut pieces: Vec<Piece>, own: &Bounds) -> Outline {
    let key = |point: DVec2| (point / GRAIN).round().as_i64vec2().to_array();
    // Layers that lie on each other give the same piece twice.
    pieces.sort_by_key(|piece| piece.map(key));
    pieces.dedup_by_key(|piece| piece.map(key));
    let mut starts = BTreeMap::<_, Vec<usize>>::new();
    pieces.iter().enumerate().for_each(|(index, piece)| starts.entry(key(piece[0])).or_default().push(index));
    let way = |index: usize| (pieces[index][1] - pieces[index][0]).normalize_or_zero();
    // Where blocks meet at a corner, the turn toward the open side keeps them in one piece.
    let follow = |index: usize| {
        let turn = |next: &usize| way(index).perp_dot(way(*next));
        starts.get(&key(pieces[index][1]))?.iter().copied().min_by(|a, b| turn(a).total_cmp(&turn(b)))
    };
    let (next, mut previous): (Vec<_>, _) = ((0..pieces.len()).map(follow).collect(), vec![None; pieces.len()]);
    next.iter().enumerate().for_each(|(index, next)| next.iter().for_each(|next| previous[*next] = Some(index)));

    let is_own = |index: usize| {
        let inside = pieces[index][0].midpoint(pieces[index][1]) + way(index).perp() * GRAIN;
        inside.cmpge(own.min).all() && inside.cmplt(own.max).all()
    };
    let goes_on = |from: usize, to: usize| is_own(from) && is_own(to) && way(from).distance(way(to)) < 1e-9;
    let firsts =
        (0..pieces.len()).filter(|index| is_own(*index) && previous[*index].is_none_or(|it| !goes_on(it, *index)));
    let edge = |first: usize| {
        let run = std::iter::successors(Some(first), |index| next[*index].filter(|next| goes_on(*index, *next)));
        let last = run.last().unwrap_or(first);
        let (from, to) = (pieces[first][0], pieces[last][1]);
        let edge = Edge::between([from, from, to, to]);
        let before = previous[first].map_or((edge.dir, 0.0), |it| (way(it), pieces[it][0].distance(from)));
        Edge { before: before.0, length_before: before.1, after: next[last].map_or(edge.dir, way), ..edge }
    };
    Outline::new(firsts.map(edge).collect())
}
