//! Where fixed things lie flush, the faces and corners between them are no part of the surface. A contact there is a
//! ghost collision, which would catch a body that slides across the seam.

use super::manifold::{ContactPoint, Face};
use crate::physics::shape::{Placed, Shape};
use crate::physics::tuning::{FLUSH, PRECISION};
use glam::DVec2;

/// What takes parts of a shape's surface out of play.
pub struct Hidden<'a> {
    /// Tells whether a point lies in another solid than that shape.
    pub is_covered: &'a dyn Fn(DVec2) -> bool,
    /// The unit vector to the one side from which it is solid.
    pub one_way: Option<DVec2>,
}

pub type Cover<'a> = &'a Hidden<'a>;

/// Whether another solid hides the part of `b` that the contact is on.
pub(super) fn is_hidden(contact: &ContactPoint, a: Placed, b: Placed, size: f64, cover: Cover) -> bool {
    if !matches!(b.shape, Shape::Polygon(_) | Shape::Wall(_)) {
        return false;
    }
    let cover = cover.is_covered;
    let is_ball = matches!(a.shape, Shape::Circle(_));
    let (normal, tangent) = (contact.normal, contact.normal.perp());
    match contact.face {
        // A ball can reach a hidden face only by way of the solid that hides it.
        Face::OnB if is_ball => false,
        // A face is hidden if there is solid in front of it on both sides of the point, as far as the face goes.
        Face::OnB => {
            let (on_face, step) = (contact.point - normal * contact.gap, FLUSH * size);
            let sides = [on_face + tangent * step, on_face - tangent * step];
            let are_covered = sides.map(|side| cover(side + normal * step));
            let is_past_end = |side: DVec2| !b.contains(side - normal * (PRECISION * size));
            match are_covered {
                [true, true] => true,
                [true, false] => is_past_end(sides[1]),
                [false, true] => is_past_end(sides[0]),
                [false, false] => false,
            }
        }
        // A corner is hidden if other solid rises through its tangent. The lift of a thousandth keeps a solid that
        // merely lies along the tangent from counting.
        Face::OnA | Face::Neither => {
            let Some(corner) = b.nearest(contact.point, f64::INFINITY).map(|nearest| nearest.point) else {
                return false;
            };
            let step = PRECISION * size;
            [tangent, -tangent].into_iter().any(|way| cover(corner + (way + normal * 1e-3) * step))
        }
    }
}
