//! A surface that is solid from one side only.
//!
//! A contact point counts if its normal points to that side and it is shallow. So what comes from elsewhere meets nothing,
//! and goes on meeting nothing until it is all but clear. No pair has to remember where it came from.

use super::manifold::{ContactPoint, Query, manifold};
use super::seams::{Cover, Hidden};
use super::sweep::SweptShape;
use super::time_of_impact::time_of_impact;
use crate::physics::tuning::{MARGIN, ONE_WAY_DEPTH, ONE_WAY_FACING};
use glam::DVec2;

/// After this many impacts that don't count, the body is taken to pass through for the rest of the span.
const MOST_PASSED: usize = 256;

#[inline]
pub(super) fn holds(point: &ContactPoint, side: DVec2, size: f64) -> bool {
    point.normal.dot(side) > ONE_WAY_FACING && point.gap > -ONE_WAY_DEPTH * size
}

/// The first impact that counts.
#[inline(never)]
pub(super) fn first_impact(
    a: SweptShape,
    b: SweptShape,
    [mut start, end]: [f64; 2],
    depth: f64,
    cover: Cover,
    scratch: &mut Vec<ContactPoint>,
) -> Option<(f64, ContactPoint)> {
    let (solid, margin) = (Hidden { one_way: None, ..*cover }, MARGIN * a.shape.size().min(b.shape.size()));
    let stride = margin / a.relative_speed(&b, [start, end]);
    for _ in 0..MOST_PASSED {
        let (time, contact) = time_of_impact(a, b, [start, end], depth, Some(&solid), scratch)?;
        scratch.clear();
        manifold(a.at(time), b.at(time), Query { cover: Some(cover), ..Query::within(margin) }, scratch);
        if scratch.iter().any(|point| point.normal.dot(contact.normal) > 0.9) {
            return Some((time, contact));
        }
        start = Some(time + stride).filter(|next| *next < end)?;
    }
    None
}
