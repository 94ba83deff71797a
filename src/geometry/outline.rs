use super::{Bounds, BoxTree};
use glam::DVec2;
use std::cell::Cell;

/// One side of something solid. Seen on screen, the solid lies to the right of the way that the edge runs.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    pub from: DVec2,
    pub dir: DVec2,
    pub length: f64,
    /// The directions of the neighbouring edges, which tell a real corner from a mere joint.
    pub before: DVec2,
    pub after: DVec2,
    pub length_before: f64,
}

impl Edge {
    /// The edge from the second point to the third.
    pub fn between([previous, from, to, next]: [DVec2; 4]) -> Self {
        let dir = (to - from).normalize_or(DVec2::X);
        let (before, after) = ((from - previous).normalize_or(dir), (next - to).normalize_or(dir));
        Self { from, dir, length: from.distance(to), before, after, length_before: previous.distance(from) }
    }

    pub fn to(&self) -> DVec2 {
        self.from + self.dir * self.length
    }

    /// Points out of the solid.
    pub fn normal(&self) -> DVec2 {
        -self.dir.perp()
    }

    /// Whether the corner at `from` juts out. The end of a wall, where the outline turns back, does.
    pub fn starts_convex(&self) -> bool {
        let turn = self.before.perp_dot(self.dir);
        turn > 1e-9 || (turn > -1e-9 && self.before.dot(self.dir) < 0.0)
    }

    pub fn closest(&self, point: DVec2) -> DVec2 {
        self.from + self.dir * (point - self.from).dot(self.dir).clamp(0.0, self.length)
    }
}

/// Edges with an index over them.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    edges: Vec<Edge>,
    tree: BoxTree,
    /// If it is several rings, where the edges of each start.
    ring_starts: Box<[u32]>,
}

impl Outline {
    pub fn new(edges: Vec<Edge>) -> Self {
        let tree =
            BoxTree::new(edges.iter().zip(0..).map(|(edge, index)| (Bounds::around([edge.from, edge.to()]), index)));
        Self { edges, tree, ring_starts: Box::default() }
    }

    /// The edges of closed rings of distinct points.
    pub fn of_rings(rings: &[&[DVec2]]) -> Self {
        let edge =
            |ring: &[DVec2], i: usize| Edge::between([ring.len() - 1, 0, 1, 2].map(|k| ring[(i + k) % ring.len()]));
        let starts = rings.iter().scan(0, |next, ring| Some(std::mem::replace(next, *next + ring.len() as u32)));
        let edges = rings.iter().flat_map(|ring| (0..ring.len()).map(|i| edge(ring, i))).collect();
        Self { ring_starts: starts.filter(|_| rings.len() > 1).collect(), ..Self::new(edges) }
    }

    /// The edges of each ring, if it was made of rings.
    pub fn rings(&self) -> impl Iterator<Item = &[Edge]> {
        let ends = self.ring_starts.iter().skip(1).map(|end| *end as usize).chain([self.edges.len()]);
        ends.scan(0, |start, end| Some(&self.edges[std::mem::replace(start, end)..end]))
    }

    pub fn is_one_ring(&self) -> bool {
        self.ring_starts.is_empty()
    }

    /// The index of the edge that follows one in its ring.
    fn next(&self, index: u32) -> usize {
        let ring = self.ring_starts.partition_point(|start| *start <= index);
        let end = self.ring_starts.get(ring).map_or(self.edges.len(), |end| *end as usize);
        if index as usize + 1 < end {
            index as usize + 1
        } else {
            ring.checked_sub(1).map_or(0, |ring| self.ring_starts[ring] as usize)
        }
    }

    pub fn edges(&self) -> &[Edge] {
        &self.edges
    }

    pub fn bounds(&self) -> Bounds {
        self.tree.bounds()
    }

    /// Visits the edges whose boxes overlap `area`.
    #[inline]
    pub fn visit(&self, area: &Bounds, mut visit: impl FnMut(&Edge)) {
        self.tree.visit(area, |index| visit(&self.edges[index as usize]));
    }

    /// The closest point on any edge that is nearer than `reach`, with that edge's normal.
    pub fn nearest(&self, point: DVec2, reach: f64) -> Option<(DVec2, DVec2)> {
        let (least, mut found) = (Cell::new(reach * reach), None);
        self.tree.visit_where(
            |bounds| bounds.distance_squared(point) < least.get(),
            |index| {
                let edge = &self.edges[index as usize];
                let closest = edge.closest(point);
                if closest.distance_squared(point) < least.get() {
                    least.set(closest.distance_squared(point));
                    found = Some((closest, edge.normal()));
                }
            },
        );
        found
    }

    /// Whether `point` is inside an outline that was made of rings.
    pub fn contains(&self, point: DVec2) -> bool {
        let mut inside = false;
        let rightward = Bounds { min: point, max: DVec2::new(f64::INFINITY, point.y) }.grown(1e-6);
        self.tree.visit(&rightward, |index| {
            // The next edge's own start, so that two edges agree to the bit on the corner between them.
            let (from, to) = (self.edges[index as usize].from, self.edges[self.next(index)].from);
            if (from.y > point.y) != (to.y > point.y) {
                inside ^= point.x < from.x + (to.x - from.x) * (point.y - from.y) / (to.y - from.y);
            }
        });
        inside
    }
}
