//! Whether two shapes overlap at all, and the way out for a body that lies deep in something.

use crate::geometry::{Bounds, Edge, Outline, Pose, polygon, segments_meet, unit};
use crate::physics::shape::{ContactPoint, Hull, Placed, Shape};
use glam::DVec2;
use std::f64::consts::TAU;

/// Contacts can push a polygon's core out by this much, in pixels. Any deeper, and it is buried.
pub const SHALLOW: f64 = 1.5;
const DIRECTIONS: usize = 16;
/// With more corners than this, a search for the way out looks only at a sample of them.
const MOST_CORNERS: usize = 200;

/// Whether the shapes overlap or come within `margin`. One must be a ball or a polygon.
pub fn overlap(a: Placed, b: Placed, margin: f64) -> bool {
    match (a.shape, b.shape) {
        (Shape::Circle(radius), _) => b.nearest(a.pose.pos, radius + margin).is_some(),
        (_, Shape::Circle(_)) => overlap(b, a, margin),
        (Shape::Polygon(hull), _) => {
            let pose = a.pose.within(&b.pose);
            let ring: Vec<_> = hull.outline.edges().iter().map(|edge| pose.place(edge.from)).collect();
            ring_meets(&ring, b.shape, margin)
        }
        (_, Shape::Polygon(_)) => overlap(b, a, margin),
        _ => false,
    }
}

fn ring_meets(ring: &[DVec2], shape: &Shape, margin: f64) -> bool {
    if let Shape::Side(side) = shape {
        return ring.iter().any(|corner| corner.dot(side.normal()) < margin);
    }
    let reach = margin + shape.padding();
    let side_meets = |side: [DVec2; 2]| {
        let mut meets = false;
        shape.visit_edges(&Bounds::around(side).grown(reach), |edge| {
            let is_near = |edge: &Edge, point: DVec2| edge.closest(point).distance_squared(point) < reach * reach;
            meets = meets
                || segments_meet(side, [edge.from, edge.to()])
                || (reach > 0.0
                    && (is_near(edge, side[0])
                        || is_near(&Edge::between([0, 0, 1, 1].map(|end| side[end])), edge.from)));
        });
        meets
    };
    if shape.encloses(ring[0]) || polygon::sides(ring).any(side_meets) {
        return true;
    }
    // With no crossing, all that is left is a piece of the shape that lies wholly inside the ring.
    let (bounds, mut outline, mut swallows) = (Bounds::around(ring.iter().copied()), None, false);
    shape.visit_edges(&bounds, |edge| {
        swallows = swallows || (bounds.distance_squared(edge.from) == 0.0 && encloses(ring, &mut outline, edge.from));
    });
    swallows
}

fn encloses(ring: &[DVec2], outline: &mut Option<Outline>, point: DVec2) -> bool {
    if ring.len() > 32 {
        return outline.get_or_insert_with(|| Outline::of_rings(&[ring])).contains(point);
    }
    let passes_right =
        |[p, q]: &[DVec2; 2]| (p.y > point.y) != (q.y > point.y) && ((q - p).perp_dot(point - p) > 0.0) == (q.y > p.y);
    polygon::sides(ring).filter(passes_right).count() % 2 == 1
}

/// The shortest way out for a polygon that is too deep in `b` for its corners to agree on one.
pub fn way_out(hull: &Hull, pose: &Pose, b: Placed, room: &Bounds) -> Option<ContactPoint> {
    let local = pose.within(&b.pose);
    let edges = hull.outline.edges();
    let inward = |edge: &Edge| (edge.before.perp() + edge.dir.perp()).normalize_or_zero();
    let sample = edges.iter().step_by(edges.len().div_ceil(MOST_CORNERS));
    let core: Vec<_> = sample.map(|edge| local.place(edge.from + inward(edge) * hull.skin)).collect();
    let mut moved = core.clone();
    let mut is_clear = |shift: DVec2| {
        moved.iter_mut().zip(&core).for_each(|(moved, corner)| *moved = corner + shift);
        match edges.len() > MOST_CORNERS {
            true => !moved.iter().any(|corner| b.shape.encloses(*corner)),
            false => !ring_meets(&moved, b.shape, 0.0),
        }
    };
    if is_clear(DVec2::ZERO) {
        return None;
    }
    let (way, distance) = shortest_way(pose.pos, room, |shift| is_clear(b.pose.unturn(shift)))?;
    Some(ContactPoint { point: pose.pos, normal: way, gap: -distance - hull.skin })
}

/// For a ball that is buried in land, another way out than the `nearest`, if that leads across a side or into a crack.
pub fn way_out_for_ball(
    radius: f64,
    centre: DVec2,
    nearest: ContactPoint,
    land: Placed,
    room: &Bounds,
) -> Option<ContactPoint> {
    let room = room.grown(SHALLOW - radius);
    let clearance = (radius - SHALLOW).max(radius / 2.0);
    let fits = |shift: DVec2| !land.contains(centre + shift) && land.nearest(centre + shift, clearance).is_none();
    let shift = nearest.normal * -nearest.gap;
    if room.distance_squared(centre + shift) == 0.0 && fits(shift) {
        return None;
    }
    let (way, distance) = shortest_way(centre, &room, fits)?;
    Some(ContactPoint { point: centre - way * radius, normal: way, gap: -distance - (radius - clearance) })
}

/// The direction and length of the least shift that `is_clear` and takes `from` no further out of the room.
/// `None` if that is shallow, or there is none.
fn shortest_way(from: DVec2, room: &Bounds, mut is_clear: impl FnMut(DVec2) -> bool) -> Option<(DVec2, f64)> {
    let room = room.union(&Bounds::of_circle(from, SHALLOW));
    let mut is_clear = |shift: DVec2| room.distance_squared(from + shift) == 0.0 && is_clear(shift);
    // Up comes first, so that it wins a tie.
    let ways: [_; DIRECTIONS] = std::array::from_fn(|i| unit(TAU * (i as f64 / DIRECTIONS as f64 - 0.25)));
    let (mut blocked, mut distance) = (0.0, SHALLOW);
    let mut open = Vec::new();
    while open.is_empty() && distance < 1e7 {
        open.extend(ways.into_iter().filter(|way| is_clear(way * distance)));
        if open.is_empty() {
            (blocked, distance) = (distance, distance * 1.6);
        }
    }
    if blocked == 0.0 {
        return None;
    }
    for _ in 0..5 {
        let middle = (blocked + distance) / 2.0;
        let sooner: Vec<_> = open.iter().copied().filter(|way| is_clear(way * middle)).collect();
        if sooner.is_empty() { blocked = middle } else { (open, distance) = (sooner, middle) }
    }
    Some((*open.first()?, distance))
}
