//! The manifold of a ball or a polygon against any outline: a concave polygon, a wall or land.
//!
//! Every contact is a corner (or a ball's centre) against an edge, so a concave outline needs no cutting up. A corner
//! meets an edge only if it faces it, and only where their distance is least along the outline. Each edge knows its
//! neighbours, so nothing snags where edges join.

use super::manifold::{ContactPoint, Face, Feature, Query, round_contact};
use crate::geometry::{Bounds, Edge, Pose, segments_meet};
use crate::physics::shape::{Contour, Placed, Shape};
use crate::physics::tuning::{CORNER_DEPTH, CORNER_TILT, FLUSH, MARGIN, PRECISION};
use crate::simd::prefetch_all;
use glam::DVec2;

pub(super) fn ball_manifold(centre: DVec2, radius: f64, b: Placed, query: Query, out: &mut Vec<ContactPoint>) {
    let local = b.pose.localize(centre);
    if b.shape.encloses(local)
        && let Some(nearest) = b.nearest(centre, radius).filter(|nearest| nearest.distance <= 0.0)
    {
        let point = ContactPoint::plain(centre - nearest.normal * radius, nearest.normal, nearest.distance - radius);
        return out.push(ContactPoint { face: Face::OnB, ..point });
    }
    let query = Query { drift: b.pose.unturn(query.drift), ..query };
    let vertex = QueryVertex::new(radius, radius.min(b.shape.size()), query);
    vertex.collide(local, b.shape, vertex.near_edges(local, b.shape), |point| out.push(point.placed(&b.pose)));
}

/// The corners of `a` against the edges of `b`, and those of `b` against the edges of `a`.
pub(super) fn polygon_manifold(contour: &Contour, a: Placed, b: Placed, query: Query, out: &mut Vec<ContactPoint>) {
    let size = contour.size.min(b.shape.size());
    // A small corner can be pressed deeper into a large polygon than its own size.
    let larger = if b.shape.is_surface() { size } else { contour.size.max(b.shape.size()).min(3.0 * size) };
    let vertex = QueryVertex { depth: CORNER_DEPTH * larger, ..QueryVertex::new(0.0, size, query) };
    let (a_in_b, b_in_a) = (a.pose.within(&b.pose), b.pose.within(&a.pose));
    let forward = QueryVertex { drift: b.pose.unturn(vertex.drift), ..vertex };
    let reversed = QueryVertex { radius: b.shape.padding(), drift: -a.pose.unturn(vertex.drift), ..vertex };
    let against_b = |edge: &Edge, out: &mut Vec<ContactPoint>| {
        forward.collide_corner(edge, &a_in_b, b.shape, |contact| out.push(contact.placed(&b.pose)))
    };
    let against_a = |edge: &Edge, out: &mut Vec<ContactPoint>| {
        reversed.collide_corner(edge, &b_in_a, a.shape, |contact| out.push(contact.placed(&a.pose).flipped()))
    };
    if let Shape::Polygon(other) = b.shape
        && !contour.prefilter.is_empty()
        && !other.prefilter.is_empty()
    {
        for contour in [other, contour] {
            contour.prefilter.prefetch();
            prefetch_all(contour.outline.edges());
        }
        // Only a corner within the other's circle can touch it.
        let padding = vertex.margin + vertex.drift.length() / 2.0;
        let (centre, range) = (b_in_a.pos + reversed.drift / 2.0, other.bounding_radius + padding);
        contour.visit_tips_within(centre, range, |edge| against_b(edge, out));
        let (centre, range) = (a_in_b.pos + forward.drift / 2.0, contour.bounding_radius + padding);
        return other.visit_tips_within(centre, range, |edge| against_a(edge, out));
    }
    let near_a = contour.bounds(&a_in_b).swept(forward.drift).grown(vertex.margin + b.shape.padding());
    let mut near_b = Bounds::EMPTY;
    b.shape.visit_edges(&near_a, |edge| {
        near_b = near_b.union(&Bounds::around([edge.from, edge.to()]));
        if edge.starts_convex() && near_a.distance_squared(edge.from) == 0.0 {
            against_a(edge, out);
        }
    });
    if near_b == Bounds::EMPTY {
        return;
    }
    let near_b = near_b.swept(-forward.drift).grown(vertex.margin + vertex.depth + b.shape.padding());
    contour.outline.visit(&Bounds::around(near_b.corners().map(|corner| b_in_a.place(corner))), |edge| {
        if edge.starts_convex() && near_b.distance_squared(a_in_b.place(edge.from)) == 0.0 {
            against_b(edge, out);
        }
    });
}

/// A ball or a corner, in the coordinates of the shape that it is tested against.
#[derive(Clone, Copy)]
struct QueryVertex {
    radius: f64,
    /// The directions in which a corner's two edges leave it.
    corner: Option<[DVec2; 2]>,
    lengths: [f64; 2],
    margin: f64,
    /// How far behind an edge it may be and still be pushed back out through it.
    depth: f64,
    drift: DVec2,
    /// The pair's size, which tolerances go by.
    size: f64,
    /// The name of the corner.
    vertex: u16,
}

impl QueryVertex {
    fn new(radius: f64, size: f64, Query { margin, drift, .. }: Query) -> Self {
        Self { radius, corner: None, lengths: [0.0; 2], margin, depth: 0.0, drift, size, vertex: 0 }
    }

    #[inline(always)]
    fn collide_corner(&self, edge: &Edge, pose: &Pose, shape: &Shape, found: impl FnMut(ContactPoint)) {
        let point = pose.place(edge.from);
        let near_edges = self.near_edges(point, shape);
        if near_edges != Some(0) {
            let corner = Some([pose.turn(-edge.before), pose.turn(edge.dir)]);
            let (lengths, vertex) = ([edge.length_before, edge.length], Feature::name(edge));
            Self { corner, lengths, vertex, ..*self }.collide(point, shape, near_edges, found);
        }
    }

    /// For a polygon with few corners, a bit for each edge that may be near.
    #[inline(always)]
    fn near_edges(&self, point: DVec2, shape: &Shape) -> Option<u32> {
        let Shape::Polygon(contour) = shape else { return None };
        let range = self.radius + self.margin + PRECISION * self.size + self.drift.abs().element_sum();
        (!contour.prefilter.is_empty()).then(|| contour.prefilter.edges_near(point, range, self.depth))
    }

    #[inline]
    fn faces(&self, normal: DVec2) -> bool {
        self.corner.is_none_or(|sides| faces(sides, normal))
    }

    /// Whether a corner that is `depth` behind `edge` really came in through it, and has no shorter way out.
    fn has_entered(&self, point: DVec2, depth: f64, edge: &Edge, shape: &Shape) -> bool {
        let (Some(sides), normal) = (self.corner, edge.normal()) else { return true };
        // A bend in a wall is hollow, so what lies inside it is not in its way.
        if let Shape::Polygon(contour) = shape
            && self.radius > 0.0
        {
            return contour.outline.contains(point) && contour.outline.nearest(point, 0.999 * depth).is_none();
        }
        // Near an end of the edge two corners meet, and any of their four sides may be the one that parts them.
        let ends = [(edge.from, edge.dir, -edge.before, 1.0), (edge.to(), -edge.dir, edge.after, -1.0)];
        for (end, along, beyond, turn) in ends.into_iter().filter(|end| end.1.perp_dot(end.2) * end.3 > 0.0) {
            let parts_sooner = |way: DVec2| way.dot(normal) < 0.9 && (point - end).dot(way) > -depth;
            let next_normal = beyond.perp() * turn;
            let by_own_side = |way: DVec2| along.dot(way) <= 1e-9 && beyond.dot(way) < CORNER_TILT && parts_sooner(way);
            if (faces(sides, next_normal) && parts_sooner(next_normal))
                || by_own_side(-sides[0].perp())
                || by_own_side(sides[1].perp())
            {
                return false;
            }
        }
        // Behind the edge of something thin, it may have gone right through or may never have touched it.
        let crosses = |side: usize| {
            let length = self.lengths[side].min(depth / sides[side].dot(normal) + MARGIN * self.size);
            let (line, mut meets) = ([point, point + sides[side] * length], false);
            shape.visit_edges(&Bounds::around(line), |edge| meets |= segments_meet(line, [edge.from, edge.to()]));
            meets
        };
        // Just inside a crinkled outline it is behind many short edges, most of them far away.
        let is_by_surface = || {
            let (range, mut is_near) = ((depth - FLUSH * self.size) / 2.0, false);
            let area = Bounds::of_circle(point, range);
            shape.visit_edges(&area, |edge| is_near |= edge.closest(point).distance_squared(point) < range * range);
            is_near
        };
        if depth < FLUSH * self.size {
            true
        } else if shape.encloses(point) {
            edge.length > 2.0 * depth || !is_by_surface()
        } else {
            (0..2).filter(|side| sides[*side].dot(normal) > CORNER_TILT).any(crosses)
        }
    }

    /// Whether a corner at a sharp end of `edge` merely grazes that end, with none of its own sides along the edge.
    fn grazes(&self, edge: &Edge, along: f64) -> bool {
        let Some(sides) = self.corner else { return false };
        let lies_along = |way: DVec2| sides.iter().any(|side| side.dot(way) > CORNER_TILT);
        let is_sharp = |first: DVec2, second: DVec2| first.perp_dot(second) > 0.0 && first.dot(second) < 0.8;
        (along < FLUSH * self.size && is_sharp(edge.before, edge.dir) && !lies_along(edge.dir))
            || (along > edge.length - FLUSH * self.size && is_sharp(edge.dir, edge.after) && !lies_along(-edge.dir))
    }

    /// Whether a corner is in the bottom of a dent at an end of `edge`. There both edges hold it, even beyond their ends.
    #[inline]
    fn is_in_notch(&self, edge: &Edge, along: f64, height: f64) -> bool {
        let is_near = |inward: f64, sine: f64, cosine: f64| {
            let over_other_edge = height * cosine - inward * sine;
            // At a gentle bend one edge is enough, so only the wedge that neither covers counts.
            (sine < 0.0)
                & (over_other_edge < 0.0)
                & (inward * inward + height * height < self.depth * self.depth)
                & ((cosine < 0.9) | ((inward < 0.0) & (inward > -height * sine)))
        };
        is_near(along, edge.before.perp_dot(edge.dir), edge.before.dot(edge.dir))
            || is_near(edge.length - along, edge.dir.perp_dot(edge.after), edge.dir.dot(edge.after))
    }

    #[inline]
    fn collide(&self, point: DVec2, shape: &Shape, near_edges: Option<u32>, mut found: impl FnMut(ContactPoint)) {
        let radius = self.radius + shape.padding();
        let overhang = (PRECISION * self.size).max(shape.seam());
        let contact = |edge: &Edge, face: Face, normal: DVec2, gap: f64| {
            let feature = Feature { vertex: self.vertex, edge: Feature::name(edge), ..Feature::default() };
            ContactPoint { point: point - normal * self.radius, normal, gap, face, feature }
        };
        // Of the edges that it is behind, it came in through the nearest.
        let mut behind: Option<(f64, Edge)> = None;
        let mut meet = |edge: &Edge| {
            let (offset, normal) = (point - edge.from, edge.normal());
            let (along, height) = (offset.dot(edge.dir), offset.dot(normal));
            let (gap, closing) = (height - radius, (-self.drift.dot(normal)).max(0.0));
            // A point right on a wall's line is in front of both faces, so only the upper one takes it.
            let in_front = height > -self.depth || (height == 0.0 && (normal.y, -normal.x) < (0.0, 0.0));
            if in_front && gap < self.margin + closing && self.faces(normal) {
                let arrival = if gap > self.margin { (gap / closing).min(1.0) } else { 0.0 };
                let along = along + self.drift.dot(edge.dir) * arrival;
                let is_in_notch = self.is_in_notch(edge, along, height);
                if (is_in_notch || (-overhang..=edge.length + overhang).contains(&along)) && !self.grazes(edge, along) {
                    match height < 0.0 && !is_in_notch {
                        true if behind.as_ref().is_some_and(|nearer| nearer.0 > height) => {}
                        true => behind = Some((height, *edge)),
                        false => found(contact(edge, Face::OnB, normal, gap)),
                    }
                    return;
                }
            }
            // Where a wall's end meets a corner, the corner finds that itself.
            if radius > 0.0 && edge.starts_convex() && (self.radius == 0.0 || self.corner.is_none()) {
                let query = Query { margin: self.margin, drift: self.drift, cover: None };
                if let Some((normal, gap)) = round_contact(offset, radius, query)
                    && normal.dot(edge.dir) < 0.0
                    && normal.dot(edge.before) >= 0.0
                    && self.faces(normal)
                {
                    found(contact(edge, Face::Neither, normal, gap));
                }
            }
        };
        match (shape, near_edges) {
            (Shape::Polygon(contour), Some(mut near_edges)) => {
                let edges = contour.outline.edges();
                while near_edges != 0 {
                    meet(&edges[near_edges.trailing_zeros() as usize]);
                    near_edges &= near_edges - 1;
                }
            }
            _ => shape
                .visit_edges(&Bounds::of_circle(point, self.depth.max(radius + self.margin)).swept(self.drift), meet),
        }
        if let Some((height, edge)) = &behind
            && self.has_entered(point, -height, edge, shape)
        {
            found(contact(edge, Face::OnB, edge.normal(), height - radius));
        }
    }
}

/// Whether a corner whose edges leave it along `sides` points at a surface with this normal.
#[inline]
fn faces([first, second]: [DVec2; 2], normal: DVec2) -> bool {
    // The last test tells which way a nearly flat corner looks.
    (first.dot(normal) > -CORNER_TILT)
        & (second.dot(normal) > -CORNER_TILT)
        & ((first - second).perp_dot(normal) <= 1e-9)
}
