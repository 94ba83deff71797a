//! Where two shapes touch.
//!
//! Every contact is a corner (or a ball's centre) against an edge, so concave outlines need no cutting up, and
//! polygons, walls and land are all alike. A corner meets an edge only if it faces it, and only where their distance is
//! least along the outline, so nothing snags where edges join.

use crate::geometry::{Bounds, Edge, Pose, segments_meet};
use crate::physics::shape::{ContactPoint, Hull, Placed, Shape, hull_bounds};
use glam::DVec2;

/// How far edges are taken to overhang their ends, which closes the seams between a land's tiles.
pub const SEAM: f64 = 0.01;
/// The sine of the angle by which a corner may fail to face an edge. It gives a rocking box its second contact early.
const TILT: f64 = 0.3;
/// Corners that overlap sideways by less than this, in pixels, slide past each other.
const SNAG: f64 = 0.4;
const MOST_TOUCHES: usize = 6;

/// Appends the places where `a` is within `margin` of `b`, or would be after moving by `drift`. One must be a ball or a
/// polygon. Polygons that overlap by more than a few pixels are a matter for `overlap`.
pub fn touches(a: Placed, b: Placed, margin: f64, drift: DVec2, out: &mut Vec<ContactPoint>) {
    let start = out.len();
    match (a.shape, b.shape) {
        (Shape::Circle(radius), _) => ball_touches(a.pose.pos, *radius, b, margin, out),
        (Shape::Polygon(hull), Shape::Side(side)) => {
            let (normal, line) = (side.normal(), side.normal().dot(b.pose.pos));
            let corners = hull.outline.edges().iter().map(|edge| a.pose.place(edge.from));
            let all = corners.map(|point| ContactPoint { point, normal, gap: point.dot(normal) - line });
            out.extend(all.filter(|touch| touch.gap < margin - drift.dot(normal).min(0.0)));
        }
        (Shape::Polygon(hull), Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_)) => {
            let depth = 2.0 * hull.skin.max(b.shape.skin()) + 2.0;
            let feeler = Feeler { radius: 0.0, corner: None, lengths: [0.0; 2], margin, depth, drift };
            corner_touches(hull, a, b, feeler, out);
        }
        (_, Shape::Circle(_) | Shape::Polygon(_)) => {
            touches(b, a, margin, -drift, out);
            out[start..].iter_mut().for_each(|touch| *touch = touch.flipped());
        }
        _ => {}
    }
    thin_out(out, start);
}

fn ball_touches(centre: DVec2, radius: f64, b: Placed, margin: f64, out: &mut Vec<ContactPoint>) {
    let local = b.pose.localize(centre);
    let has_edges = !matches!(b.shape, Shape::Circle(_) | Shape::Side(_));
    if !has_edges || b.shape.encloses(local) {
        let nearest = b.nearest(centre, radius + margin).filter(|touch| !has_edges || touch.gap <= 0.0);
        if let Some(touch) = nearest {
            return out.push(ContactPoint { point: centre - touch.normal * radius, gap: touch.gap - radius, ..touch });
        }
    }
    let feeler = Feeler { radius, corner: None, lengths: [0.0; 2], margin, depth: 0.0, drift: DVec2::ZERO };
    feeler.feel(local, b.shape, feeler.sift(local, b.shape), |touch| out.push(touch.placed(&b.pose)));
}

/// The corners of `a` against the edges of `b`, and those of `b` against the edges of `a`.
fn corner_touches(hull: &Hull, a: Placed, b: Placed, feeler: Feeler, out: &mut Vec<ContactPoint>) {
    let (a_in_b, b_in_a) = (a.pose.within(&b.pose), b.pose.within(&a.pose));
    let forward = Feeler { drift: b.pose.unturn(feeler.drift), ..feeler };
    let reversed = Feeler { radius: b.shape.padding(), drift: -a.pose.unturn(feeler.drift), ..feeler };
    let feel_b = |edge: &Edge, out: &mut Vec<ContactPoint>| {
        forward.feel_corner(edge, &a_in_b, b.shape, |touch| out.push(touch.placed(&b.pose)))
    };
    let feel_a = |edge: &Edge, out: &mut Vec<ContactPoint>| {
        reversed.feel_corner(edge, &b_in_a, a.shape, |touch| out.push(touch.placed(&a.pose).flipped()))
    };
    if let Shape::Polygon(other) = b.shape
        && !hull.prefilter.is_empty()
        && !other.prefilter.is_empty()
    {
        // Only a corner within the other's circle can touch it.
        let slack = feeler.margin + feeler.drift.length() / 2.0;
        let (centre, reach) = (b_in_a.pos + reversed.drift / 2.0, other.reach + slack);
        hull.visit_tips_within(centre, reach, |edge| feel_b(edge, out));
        let (centre, reach) = (a_in_b.pos + forward.drift / 2.0, hull.reach + slack);
        return other.visit_tips_within(centre, reach, |edge| feel_a(edge, out));
    }
    let near_a = hull_bounds(hull, &a_in_b).swept(forward.drift).grown(feeler.margin + b.shape.padding());
    let mut near_b = Bounds::EMPTY;
    b.shape.visit_edges(&near_a, |edge| {
        near_b = near_b.union(&Bounds::around([edge.from, edge.to()]));
        if edge.starts_convex() && near_a.distance_squared(edge.from) == 0.0 {
            feel_a(edge, out);
        }
    });
    if near_b == Bounds::EMPTY {
        return;
    }
    let near_b = near_b.swept(-forward.drift).grown(feeler.margin + feeler.depth + b.shape.padding());
    hull.outline.visit(&Bounds::around(near_b.corners().map(|corner| b_in_a.place(corner))), |edge| {
        if edge.starts_convex() && near_b.distance_squared(a_in_b.place(edge.from)) == 0.0 {
            feel_b(edge, out);
        }
    });
}

/// A ball or a corner, in the coordinates of the shape that it feels.
#[derive(Clone, Copy)]
struct Feeler {
    radius: f64,
    /// The directions in which a corner's two edges leave it.
    corner: Option<[DVec2; 2]>,
    lengths: [f64; 2],
    margin: f64,
    /// How far behind an edge it may be and still be pushed back out through it.
    depth: f64,
    drift: DVec2,
}

impl Feeler {
    #[inline(always)]
    fn feel_corner(&self, edge: &Edge, pose: &Pose, shape: &Shape, found: impl FnMut(ContactPoint)) {
        let point = pose.place(edge.from);
        let sifted = self.sift(point, shape);
        if sifted != Some(0) {
            let corner = Some([pose.turn(-edge.before), pose.turn(edge.dir)]);
            Self { corner, lengths: [edge.length_before, edge.length], ..*self }.feel(point, shape, sifted, found);
        }
    }

    /// For a polygon with few corners, a bit for each edge that may be near.
    #[inline(always)]
    fn sift(&self, point: DVec2, shape: &Shape) -> Option<u32> {
        let Shape::Polygon(hull) = shape else { return None };
        let range = self.radius + self.margin + self.drift.abs().element_sum();
        (!hull.prefilter.is_empty()).then(|| hull.prefilter.edges_near(point, range, self.depth))
    }

    #[inline]
    fn faces(&self, normal: DVec2) -> bool {
        self.corner.is_none_or(|sides| faces(sides, normal))
    }

    /// Whether a corner that is `depth` behind `edge` really came in through it, and has no shorter way out.
    fn has_entered(&self, point: DVec2, depth: f64, edge: &Edge, shape: &Shape) -> bool {
        let (Some(sides), normal) = (self.corner, edge.normal()) else { return true };
        // A bend in a wall is hollow, so what lies inside it is not in its way.
        if let Shape::Polygon(hull) = shape
            && self.radius > 0.0
        {
            return hull.outline.contains(point) && hull.outline.nearest(point, 0.999 * depth).is_none();
        }
        // Near an end of the edge two corners meet, and any of their four sides may be the one that parts them.
        let ends = [(edge.from, edge.dir, -edge.before, 1.0), (edge.to(), -edge.dir, edge.after, -1.0)];
        for (end, along, beyond, turn) in ends.into_iter().filter(|end| end.1.perp_dot(end.2) * end.3 > 0.0) {
            let parts_sooner = |way: DVec2| way.dot(normal) < 0.9 && (point - end).dot(way) > -depth;
            let next_normal = beyond.perp() * turn;
            let by_own_side = |way: DVec2| along.dot(way) <= 1e-9 && beyond.dot(way) < TILT && parts_sooner(way);
            if (faces(sides, next_normal) && parts_sooner(next_normal))
                || by_own_side(-sides[0].perp())
                || by_own_side(sides[1].perp())
            {
                return false;
            }
        }
        // Behind the edge of something thin, it may have gone right through or may never have touched it.
        let crosses = |side: usize| {
            let length = self.lengths[side].min(depth / sides[side].dot(normal) + 1.0);
            let (line, mut meets) = ([point, point + sides[side] * length], false);
            shape.visit_edges(&Bounds::around(line), |edge| meets |= segments_meet(line, [edge.from, edge.to()]));
            meets
        };
        // Just inside a crinkled outline it is behind many short edges, most of them far away.
        let is_by_surface = || {
            let (range, mut is_near) = ((depth - SNAG) / 2.0, false);
            let area = Bounds::of_circle(point, range);
            shape.visit_edges(&area, |edge| is_near |= edge.closest(point).distance_squared(point) < range * range);
            is_near
        };
        match () {
            _ if depth < SNAG => true,
            _ if shape.encloses(point) => edge.length > 2.0 * depth || !is_by_surface(),
            _ => (0..2).filter(|side| sides[*side].dot(normal) > TILT).any(crosses),
        }
    }

    /// Whether a corner at a sharp end of `edge` merely grazes that end, with none of its own sides along the edge.
    fn grazes(&self, edge: &Edge, along: f64) -> bool {
        let Some(sides) = self.corner else { return false };
        let lies_along = |way: DVec2| sides.iter().any(|side| side.dot(way) > TILT);
        let is_sharp = |first: DVec2, second: DVec2| first.perp_dot(second) > 0.0 && first.dot(second) < 0.8;
        (along < SNAG && is_sharp(edge.before, edge.dir) && !lies_along(edge.dir))
            || (along > edge.length - SNAG && is_sharp(edge.dir, edge.after) && !lies_along(-edge.dir))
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
    fn feel(&self, point: DVec2, shape: &Shape, sifted: Option<u32>, mut found: impl FnMut(ContactPoint)) {
        let radius = self.radius + shape.padding();
        let touch = |normal: DVec2, distance: f64| ContactPoint {
            point: point - normal * self.radius,
            normal,
            gap: distance - radius,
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
                if (is_in_notch || (-SEAM..=edge.length + SEAM).contains(&along)) && !self.grazes(edge, along) {
                    match height < 0.0 && !is_in_notch {
                        true if behind.as_ref().is_some_and(|nearer| nearer.0 > height) => {}
                        true => behind = Some((height, *edge)),
                        false => found(touch(normal, height)),
                    }
                    return;
                }
            }
            if radius > 0.0 && along < 0.0 && offset.dot(edge.before) >= 0.0 && edge.starts_convex() {
                let distance = offset.length();
                if distance < radius + self.margin && self.faces(offset / distance) {
                    found(touch(offset / distance, distance));
                }
            }
        };
        match (shape, sifted) {
            (Shape::Polygon(hull), Some(mut sifted)) => {
                let edges = hull.outline.edges();
                while sifted != 0 {
                    meet(&edges[sifted.trailing_zeros() as usize]);
                    sifted &= sifted - 1;
                }
            }
            _ => shape
                .visit_edges(&Bounds::of_circle(point, self.depth.max(radius + self.margin)).swept(self.drift), meet),
        }
        if let Some((height, edge)) = &behind
            && self.has_entered(point, -height, edge, shape)
        {
            found(touch(edge.normal(), *height));
        }
    }
}

/// Whether a corner whose edges leave it along `sides` points at a surface with this normal.
#[inline]
fn faces([first, second]: [DVec2; 2], normal: DVec2) -> bool {
    // The last test tells which way a nearly flat corner looks.
    (first.dot(normal) > -TILT) & (second.dot(normal) > -TILT) & ((first - second).perp_dot(normal) <= 1e-9)
}

/// Leaves few of the touches from `start` on: no two alike, and for each direction the deepest along the face.
pub fn thin_out(touches: &mut Vec<ContactPoint>, start: usize) {
    if touches.len() < start + 2 {
        return;
    }
    touches[start..].sort_by(|a, b| a.gap.total_cmp(&b.gap));
    if touches.len() > start + MOST_TOUCHES {
        let mut rest = touches.split_off(start);
        while let Some(deepest) = rest.first().copied() {
            let face: Vec<_> = rest.extract_if(.., |touch| touch.normal.dot(deepest.normal) > 0.97).collect();
            let along = |touch: &ContactPoint| deepest.normal.perp_dot(touch.point - deepest.point);
            let (low, high) =
                face.iter().map(along).fold((0.0f64, 0.0f64), |(low, high), at| (low.min(at), high.max(at)));
            let share = |touch: &ContactPoint| (along(touch) - low) / (high - low + 1e-9);
            // Among equals the outermost win, since they give the widest base.
            let cost = |touch: &&ContactPoint| touch.gap - 0.02 * (share(touch) - 0.5).abs();
            for quarter in 0..4 {
                let within = face.iter().filter(|touch| (share(touch) * 4.0) as usize == quarter);
                touches.extend(within.min_by(|a, b| cost(a).total_cmp(&cost(b))));
            }
        }
    }
    let mut kept = start + 1;
    for index in start + 1..touches.len() {
        let touch = touches[index];
        let is_alike = |other: &ContactPoint| {
            other.normal.dot(touch.normal) > 0.99995 && other.point.distance_squared(touch.point) < SNAG * SNAG
        };
        if !touches[start..kept].iter().any(is_alike) {
            touches[kept] = touch;
            kept += 1;
        }
    }
    touches.truncate(kept);
}
