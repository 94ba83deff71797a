use super::Bounds;
use glam::DVec2;

const LEAF_SIZE: usize = 6;

/// A fixed hierarchy of boxes, for finding the items near a place.
#[derive(Clone, Debug, Default)]
pub struct BoxTree {
    /// In depth-first order, so that a walk needs no stack.
    nodes: Vec<Node>,
    items: Vec<(Bounds, u32)>,
}

#[derive(Clone, Debug)]
struct Node {
    bounds: Bounds,
    /// The first node that is not below this one.
    skip: u32,
    /// Empty unless this is a leaf.
    items: std::ops::Range<u32>,
}

impl BoxTree {
    pub fn new(items: impl IntoIterator<Item = (Bounds, u32)>) -> Self {
        let mut tree = Self { nodes: Vec::new(), items: items.into_iter().collect() };
        if !tree.items.is_empty() {
            tree.divide(0, tree.items.len());
        }
        tree
    }

    fn divide(&mut self, start: usize, end: usize) {
        let items = &mut self.items[start..end];
        let bounds = items.iter().fold(Bounds::EMPTY, |all, item| all.union(&item.0));
        let index = self.nodes.len();
        self.nodes.push(Node { bounds, skip: 0, items: 0..0 });
        if items.len() <= LEAF_SIZE {
            // Visits come in this order, which must not depend on how the standard library selects.
            items.sort_unstable_by_key(|item| item.1);
            self.nodes[index].items = start as u32..end as u32;
        } else {
            let spread = Bounds::around(items.iter().map(|item| item.0.centre())).size();
            let axis = usize::from(spread.y > spread.x);
            let half = items.len() / 2;
            items.select_nth_unstable_by(half, |a, b| {
                a.0.centre()[axis].total_cmp(&b.0.centre()[axis]).then(a.1.cmp(&b.1))
            });
            self.divide(start, start + half);
            self.divide(start + half, end);
        }
        self.nodes[index].skip = self.nodes.len() as u32;
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn bounds(&self) -> Bounds {
        self.nodes.first().map_or(Bounds::EMPTY, |root| root.bounds)
    }

    /// Visits the items whose boxes overlap `area`.
    #[inline]
    pub fn visit(&self, area: &Bounds, visit: impl FnMut(u32)) {
        self.visit_where(|bounds| bounds.overlaps(area), visit);
    }

    /// Visits the items whose boxes are `wanted`. A box around a wanted box must be wanted too.
    #[inline]
    pub fn visit_where(&self, wanted: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(u32)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if !wanted(&node.bounds) {
                index = node.skip as usize;
                continue;
            }
            for (bounds, item) in &self.items[node.items.start as usize..node.items.end as usize] {
                if wanted(bounds) {
                    visit(*item);
                }
            }
            index += 1;
        }
    }
}

/// The strip between two parallel lines.
#[derive(Clone, Copy, Debug)]
struct Slab {
    normal: DVec2,
    ends: [f64; 2],
}

impl Slab {
    /// The slab round some quadrilaterals that lies along their longest side.
    fn around<'a>(hulls: impl Iterator<Item = &'a [DVec2; 4]> + Clone) -> Self {
        let sides = hulls.clone().flat_map(|hull| [hull[1] - hull[0], hull[2] - hull[1]]);
        let normal = sides.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default().perp();
        let heights = hulls.flatten().map(|corner| corner.dot(normal));
        let ends = heights.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], at| [low.min(at), high.max(at)]);
        // The margin is for rounding.
        let margin = 1e-12 * (ends[0].abs() + ends[1].abs() + normal.length_squared());
        Self { normal, ends: [ends[0] - margin, ends[1] + margin] }
    }

    /// It is false for a box with no bounds, whose centre is not a number.
    #[inline]
    fn misses(&self, area: &Bounds) -> bool {
        let (middle, half) = (area.centre().dot(self.normal), area.size().dot(self.normal.abs()) / 2.0);
        (middle + half < self.ends[0]) | (middle - half > self.ends[1])
    }
}

/// A [`BoxTree`] in which each box also has a slab. The boxes of long slanting things all overlap, but their slabs don't.
#[derive(Clone, Debug, Default)]
pub struct SlabTree {
    tree: BoxTree,
    node_slabs: Vec<Slab>,
    item_slabs: Vec<Slab>,
}

impl SlabTree {
    /// Each item has its box, and the corners of a rectangle round it that may be turned.
    pub fn new(items: impl Iterator<Item = (Bounds, [DVec2; 4], u32)>) -> Self {
        let items: Vec<_> = items.collect();
        let mut tree = BoxTree::new(items.iter().map(|item| item.0).zip(0..));
        let hulls: Vec<_> = tree.items.iter().map(|(_, index)| items[*index as usize].1).collect();
        tree.items.iter_mut().for_each(|(_, index)| *index = items[*index as usize].2);
        let slab_below = |(index, node): (usize, &Node)| {
            // The leaves below a node have their items side by side, and the last node below it is a leaf.
            let below = &tree.nodes[index..node.skip as usize];
            let first = below.iter().find(|node| !node.items.is_empty()).map_or(0, |leaf| leaf.items.start);
            Slab::around(hulls[first as usize..below[below.len() - 1].items.end as usize].iter())
        };
        let node_slabs = tree.nodes.iter().enumerate().map(slab_below).collect();
        Self { node_slabs, item_slabs: hulls.chunks(1).map(|hull| Slab::around(hull.iter())).collect(), tree }
    }

    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    /// Visits the items whose boxes and slabs both overlap `area`.
    #[inline]
    pub fn visit(&self, area: &Bounds, mut visit: impl FnMut(u32)) {
        let mut index = 0;
        while let Some(node) = self.tree.nodes.get(index) {
            if !node.bounds.overlaps(area) || self.node_slabs[index].misses(area) {
                index = node.skip as usize;
                continue;
            }
            for place in node.items.start as usize..node.items.end as usize {
                let (bounds, item) = &self.tree.items[place];
                if bounds.overlaps(area) && !self.item_slabs[place].misses(area) {
                    visit(*item);
                }
            }
            index += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Generator, unit};

    #[test]
    fn slabs_leave_out_only_what_is_not_there() {
        let mut generator = Generator::new(1);
        let mut place = || DVec2::new(generator.between(0.0, 1000.0), generator.between(0.0, 1000.0));
        let lines: Vec<_> = (0..200).map(|i| (place(), unit(0.8 + f64::from(i % 3) / 50.0) * 700.0)).collect();
        let hull = |(from, path): (DVec2, DVec2)| [from, from + path, from + path + DVec2::Y, from + DVec2::Y];
        let tree =
            SlabTree::new(lines.iter().zip(0..).map(|(line, id)| (Bounds::around(hull(*line)), hull(*line), id)));
        let (mut visits, mut crossings) = (0, 0);
        for _ in 0..300 {
            let (area, mut found) = (Bounds::of_circle(place(), 10.0), Vec::new());
            tree.visit(&area, |id| found.push(id));
            let crossing: Vec<_> =
                lines.iter().zip(0..).filter(|(line, _)| area.clip(line.0, line.1).is_some()).collect();
            assert!(crossing.iter().all(|(_, id)| found.contains(id)));
            (visits, crossings) = (visits + found.len(), crossings + crossing.len());
        }
        assert!(crossings > 300 && visits < crossings * 5 / 4, "{visits} visits for {crossings}");
    }
}
