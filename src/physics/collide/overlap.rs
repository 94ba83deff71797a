//! Whether two shapes overlap at all.

use crate::geometry::{Bounds, Edge, Outline, polygon, segments_meet};
use crate::physics::shape::{Placed, Shape};
use glam::DVec2;

/// Whether the shapes overlap or come within `margin`. Two surfaces never do.
pub fn overlap(a: Placed, b: Placed, margin: f64) -> bool {
    match (a.shape, b.shape) {
        (Shape::Compound(compound), _) => {
            let range = if b.shape.is_surface() { f64::INFINITY } else { b.shape.bounding_radius() + margin };
            let mut meets = false;
            compound.visit_near(a.pose, b.pose.pos, range, |collider, _| meets = meets || overlap(collider, b, margin));
            meets
        }
        (Shape::Circle(radius), _) => b.nearest(a.pose.pos, radius + margin).is_some(),
        (Shape::Polygon(contour), Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_) | Shape::Side(_)) => {
            let pose = a.pose.within(&b.pose);
            let placed = |edges: &[Edge]| edges.iter().map(|edge| pose.place(edge.from)).collect::<Vec<_>>();
            if contour.outline.is_one_ring() {
                return ring_meets(&placed(contour.outline.edges()), b.shape, margin);
            }
            // What lies in a hole is within two rings, and yet not in the solid.
            let mut swallows = false;
            b.shape.visit_edges(&contour.bounds(&pose), |edge| {
                swallows = swallows || a.shape.encloses(pose.localize(edge.from))
            });
            swallows || contour.outline.rings().any(|ring| line_meets(&placed(ring), b.shape, margin))
        }
        (_, Shape::Circle(_) | Shape::Polygon(_) | Shape::Compound(_)) => overlap(b, a, margin),
        (Shape::Wall(_) | Shape::Land(_) | Shape::Side(_), Shape::Wall(_) | Shape::Land(_) | Shape::Side(_)) => false,
    }
}

/// Whether the ring's own line does, whatever it encloses.
fn line_meets(ring: &[DVec2], shape: &Shape, margin: f64) -> bool {
    if let Shape::Side(side) = shape {
        return ring.iter().any(|corner| corner.dot(side.normal()) < margin);
    }
    let range = margin + shape.padding();
    let side_meets = |side: [DVec2; 2]| {
        let mut meets = false;
        shape.visit_edges(&Bounds::around(side).grown(range), |edge| {
            let is_near = |edge: &Edge, point: DVec2| edge.closest(point).distance_squared(point) < range * range;
            meets = meets
                || segments_meet(side, [edge.from, edge.to()])
                || (range > 0.0
                    && (is_near(edge, side[0])
                        || is_near(&Edge::between([0, 0, 1, 1].map(|end| side[end])), edge.from)));
        });
        meets
    };
    shape.encloses(ring[0]) || polygon::sides(ring).any(side_meets)
}

pub(super) fn ring_meets(ring: &[DVec2], shape: &Shape, margin: f64) -> bool {
    if line_meets(ring, shape, margin) {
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
