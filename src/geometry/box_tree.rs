use super::Bounds;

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
