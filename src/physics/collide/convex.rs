//! The manifold of two convex polygons, by the separating axis test and clipping. It holds at any depth.

use super::manifold::{ContactPoint, Face, Feature, Query};
use super::seams;
use crate::geometry::{Edge, Pose};
use crate::physics::shape::{Contour, FEW_CORNERS, Placed};
use crate::physics::tuning::{FLUSH, PRECISION, SLOP};
use glam::DVec2;

/// One polygon's view of the other.
struct View<'a, const N: usize> {
    edges: &'a [Edge],
    /// The other polygon's corners, pose and drift, in this one's coordinates. Its first corner fills the list up.
    corners: [DVec2; N],
    pose: Pose,
    drift: DVec2,
}

/// A face of either polygon, as a separating axis.
#[derive(Clone, Copy)]
struct Axis {
    gap: f64,
    /// By how much the drift narrows the gap.
    closing: f64,
}

/// The axis of a face that is not there, or is hidden.
const NO_AXIS: Axis = Axis { gap: f64::NEG_INFINITY, closing: 0.0 };

pub(super) fn manifold(contours: [&Contour; 2], shapes: [Placed; 2], query: Query, out: &mut Vec<ContactPoint>) {
    match contours[0].outline.edges().len().max(contours[1].outline.edges().len()) {
        ..=4 => manifold_within::<4>(contours, shapes, query, out),
        5..=8 => manifold_within::<8>(contours, shapes, query, out),
        _ => manifold_within::<FEW_CORNERS>(contours, shapes, query, out),
    }
}

/// For polygons of at most `N` corners. Loops of a fixed length have no branches to mispredict.
fn manifold_within<const N: usize>(
    contours: [&Contour; 2],
    shapes: [Placed; 2],
    query: Query,
    out: &mut Vec<ContactPoint>,
) {
    let size = contours[0].size.min(contours[1].size);
    let mut axes = [[NO_AXIS; N]; 2];
    let second = View::<N>::new(1, contours, shapes, query);
    if second.separates(query.margin, &mut axes[1]) {
        return;
    }
    let first = View::<N>::new(0, contours, shapes, query);
    if first.separates(query.margin, &mut axes[0]) {
        return;
    }
    let views = [&first, &second];
    let normal_of = |owner: usize, edge: &Edge| shapes[owner].pose.turn(edge.normal()) * [-1.0, 1.0][owner];
    let start = out.len();
    while let Some((owner, edge, arrival)) = choose(&axes, size) {
        let (view, axis) = (views[owner], axes[owner][edge]);
        view.clip(views[1 - owner].edges, edge, arrival, query.margin + axis.closing.max(0.0), size, |point| {
            let point = point.placed(&shapes[owner].pose);
            out.push(if owner == 1 { point } else { point.flipped() });
        });
        let is_hidden = |point: &ContactPoint| {
            query.cover.is_some_and(|cover| seams::is_hidden(point, shapes[0], shapes[1], size, cover))
        };
        if out.len() == start || !out[start..].iter().all(is_hidden) {
            return;
        }
        out.truncate(start);
        if axis.gap >= 0.0 {
            return;
        }
        // Polygons that overlap must part some other way: by a face more than 18° from the hidden one.
        let hidden = normal_of(owner, &view.edges[edge]);
        for (owner, view) in views.iter().enumerate() {
            let alike =
                axes[owner].iter_mut().zip(view.edges).filter(|(_, edge)| normal_of(owner, edge).dot(hidden) > 0.95);
            alike.for_each(|(axis, _)| *axis = NO_AXIS);
        }
    }
}

/// The owner and the edge of the axis to make the manifold on, and the share of the drift after which they meet on it.
///
/// Polygons that the drift brings together meet on the last axis to close. Otherwise it is that of the widest gap. The
/// second polygon's faces come first and win a near tie, so that the choice doesn't flicker.
#[inline(always)]
fn choose<const N: usize>(axes: &[[Axis; N]; 2], size: f64) -> Option<(usize, usize, f64)> {
    let is_open = |axis: &Axis| axis.gap > SLOP * size;
    let mut arrival = 0.0f64;
    for axis in axes.as_flattened().iter().filter(|axis| is_open(axis) & (axis.closing > axis.gap)) {
        arrival = arrival.max(axis.gap / axis.closing);
    }
    let (mut best, mut widest) = ((0, 0), f64::NEG_INFINITY);
    for (owner, handicap) in [(1, 0.0), (0, PRECISION * size)] {
        for (edge, axis) in axes[owner].iter().enumerate() {
            let gap = axis.gap - axis.closing * arrival - handicap;
            let is_wider = (gap > widest) & ((arrival == 0.0) | is_open(axis));
            (best, widest) = std::hint::select_unpredictable(is_wider, ((owner, edge), gap), (best, widest));
        }
    }
    (widest > f64::NEG_INFINITY).then_some((best.0, best.1, arrival))
}

impl<'a, const N: usize> View<'a, N> {
    #[inline(always)]
    fn new(owner: usize, contours: [&'a Contour; 2], shapes: [Placed; 2], query: Query) -> Self {
        let (pose, others) = (shapes[1 - owner].pose.within(&shapes[owner].pose), contours[1 - owner].outline.edges());
        let mut corners = [pose.place(others[0].from); N];
        corners.iter_mut().zip(others).skip(1).for_each(|(corner, edge)| *corner = pose.place(edge.from));
        let drift = shapes[owner].pose.unturn(query.drift) * [-1.0, 1.0][owner];
        Self { edges: contours[owner].outline.edges(), corners, pose, drift }
    }

    /// Works out the axes of its faces. Says whether one of them keeps the polygons apart.
    #[inline(always)]
    fn separates(&self, margin: f64, axes: &mut [Axis; N]) -> bool {
        let mut separates = false;
        for (axis, edge) in axes.iter_mut().zip(self.edges) {
            let normal = edge.normal();
            *axis =
                Axis { gap: lowest(&self.corners, normal) - edge.from.dot(normal), closing: -self.drift.dot(normal) };
            separates |= (axis.gap > margin) & (axis.gap > margin + axis.closing);
        }
        separates
    }

    /// Gives the ends of the part of the other polygon's facing edge that lies over this one's `edge`.
    #[inline(always)]
    fn clip(
        &self,
        others: &[Edge],
        edge: usize,
        arrival: f64,
        margin: f64,
        size: f64,
        mut found: impl FnMut(ContactPoint),
    ) {
        let face = &self.edges[edge];
        let (normal, slide) = (face.normal(), self.drift.dot(face.dir) * arrival);
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for at in self.edges.iter().map(|edge| edge.from.dot(face.dir)) {
            (low, high) = (if at < low { at } else { low }, if at > high { at } else { high });
        }
        let shared = [high - lowest(&self.corners, face.dir) - slide, slide - lowest(&self.corners, -face.dir) - low];
        if (shared[0] < FLUSH * size) | (shared[1] < FLUSH * size) {
            return;
        }

        let facing = self.pose.unturn(normal);
        let (mut incident, mut least) = (0, f64::INFINITY);
        for (index, cosine) in others.iter().map(|edge| edge.normal().dot(facing)).enumerate() {
            (incident, least) = std::hint::select_unpredictable(cosine < least, (index, cosine), (incident, least));
        }
        // The incident edge runs against the face, so its end comes first along it.
        let indices = [if incident + 1 == others.len() { 0 } else { incident + 1 }, incident];
        let corners = indices.map(|index| self.corners[index]);
        let alongs = corners.map(|corner| (corner - face.from).dot(face.dir) + slide);
        let overhang = SLOP * size;
        if alongs[1] < -overhang || alongs[0] > face.length + overhang {
            return;
        }
        let face_ends = [(0.0, face), (face.length, self.edges.get(edge + 1).unwrap_or(&self.edges[0]))];
        for (end, (limit, own_corner)) in face_ends.into_iter().enumerate() {
            let (mut point, mut vertex) = (corners[end], Feature::name(&others[indices[end]]));
            if (alongs[end] - limit) * [-1.0, 1.0][end] > overhang {
                point = corners[0].lerp(corners[1], ((limit - alongs[0]) / (alongs[1] - alongs[0])).clamp(0.0, 1.0));
                vertex = Feature::name(own_corner) | Feature::OF_B;
            }
            let gap = (point - face.from).dot(normal);
            if gap < margin {
                let feature = Feature { vertex, ..Feature::default() };
                found(ContactPoint { point, normal, gap, face: Face::OnB, feature });
            }
        }
    }
}

#[inline(always)]
fn lowest<const N: usize>(corners: &[DVec2; N], direction: DVec2) -> f64 {
    let heights = corners.iter().map(|corner| corner.dot(direction));
    heights.fold(f64::INFINITY, |lowest, height| if height < lowest { height } else { lowest })
}
