//! Finds the connected parts of a mask. Cells that meet at a corner are connected, as they are when the edge is traced.

use crate::picture::{TILE, Tile, Tiles};
use glam::I64Vec2;
use std::collections::{BTreeSet, HashMap, VecDeque};
use std::ops::Range;

/// Solid cells in one row, with open ones on both sides.
#[derive(Clone, Debug)]
pub struct Run {
    pub y: i64,
    pub xs: Range<i64>,
}

#[derive(Default)]
pub struct Island {
    pub runs: Vec<Run>,
    pub cells: usize,
    /// Whether it reaches the mask's border.
    pub is_anchored: bool,
    /// The runs whose neighbours have not been looked at.
    open: VecDeque<Run>,
}

impl Island {
    /// The first and the last cell of its box.
    pub fn corners(&self) -> [I64Vec2; 2] {
        let ends = self.runs.iter().flat_map(|run| [run.xs.start, run.xs.end - 1].map(|x| I64Vec2::new(x, run.y)));
        ends.fold([I64Vec2::MAX, I64Vec2::MIN], |[min, max], at| [min.min(at), max.max(at)])
    }
}

#[derive(Clone, Copy)]
pub struct Solid<'a> {
    pub mask: &'a Tiles<u8>,
    pub level: f64,
}

impl Solid<'_> {
    #[inline]
    pub fn at(&self, x: i64, y: i64) -> bool {
        f64::from(self.mask.get(x, y)) >= self.level
    }

    fn is_on_border(&self, Run { y, xs }: &Run) -> bool {
        *y == 0 || xs.start == 0 || *y as usize + 1 == self.mask.height || xs.end as usize == self.mask.width
    }

    /// The first x from `x` on, going by `step`, where being solid is not as at `x`, or that is past `last`.
    fn change(&self, mut x: i64, y: i64, step: i64, last: i64) -> i64 {
        let (is_solid, side) = (self.at(x, y), TILE as i64);
        while (last - x) * step >= 0 && self.at(x, y) == is_solid {
            let is_plain = matches!(self.mask.tile(x as usize / TILE, y as usize / TILE), Tile::Uniform(_));
            x = if is_plain { x / side * side + if step > 0 { side } else { -1 } } else { x + step };
        }
        if step > 0 { x.min(last + 1) } else { x.max(last - 1) }
    }

    /// The whole runs that have a cell among `xs`.
    pub fn runs(self, y: i64, xs: Range<i64>) -> impl Iterator<Item = Run> {
        let width = self.mask.width as i64;
        let (mut x, end) =
            (xs.start.max(0), if (0..self.mask.height as i64).contains(&y) { xs.end.min(width) } else { 0 });
        std::iter::from_fn(move || {
            x = if x < end && !self.at(x, y) { self.change(x, y, 1, end - 1) } else { x };
            (x < end).then(|| {
                let start = self.change(x, y, -1, 0) + 1;
                x = self.change(x, y, 1, width - 1);
                Run { y, xs: start..x }
            })
        })
    }

    pub fn all_runs(self) -> impl Iterator<Item = Run> {
        (0..self.mask.height as i64).flat_map(move |y| self.runs(y, 0..i64::MAX))
    }

    /// All of them, from the top down.
    pub fn islands(self) -> Vec<Island> {
        let mut search = Search::new(self, false);
        for run in self.all_runs() {
            search.seed(run);
            while search.step() > 0 {}
        }
        search.islands.into_iter().filter(|island| island.cells > 0).collect()
    }

    /// What a cut has parted from the rest, given the mask `before` it and the corners of the cells that it may have changed.
    ///
    /// If the border holds, that is each part by the cut that doesn't reach the border. If it doesn't, or no part reaches it, the
    /// largest part stays. The parts are searched by turns, so the largest is not searched further than the others.
    pub fn parted(self, before: &Tiles<u8>, [min, max]: [I64Vec2; 2], border_holds: bool) -> Vec<Island> {
        let (old, mut search, mut was_held) = (Solid { mask: before, ..self }, Search::new(self, border_holds), false);
        for y in min.y.max(0)..(max.y + 1).min(self.mask.height as i64) {
            let xs = min.x.max(0)..(max.x + 1).min(self.mask.width as i64);
            let gone: Vec<_> = xs.filter(|x| old.at(*x, y) && !self.at(*x, y)).collect();
            for xs in gone.chunk_by(|a, b| a + 1 == *b).map(|xs| xs[0]..xs[xs.len() - 1] + 1) {
                was_held |= border_holds && self.is_on_border(&Run { y, xs: xs.clone() });
                (y - 1..=y + 1).flat_map(|y| self.runs(y, xs.start - 1..xs.end + 1)).for_each(|run| search.seed(run));
            }
        }
        while search.step() > usize::from(!(was_held || search.has_anchor)) {}
        let mut parts: Vec<_> =
            search.islands.into_iter().filter(|it| it.cells > 0 && !(border_holds && it.is_anchored)).collect();
        if !(was_held || search.has_anchor) {
            let largest = (0..parts.len()).max_by_key(|index| (!parts[*index].open.is_empty(), parts[*index].cells));
            largest.map(|index| parts.remove(index));
        }
        parts
    }
}

/// Floods from several seeds at once. Floods that meet become one.
struct Search<'a> {
    solid: Solid<'a>,
    /// Whether a flood ends when it reaches the border, and whether one has.
    border_holds: bool,
    has_anchor: bool,
    islands: Vec<Island>,
    /// For each island, the one that it has become part of, or itself.
    parents: Vec<usize>,
    /// By the row and the start of a run.
    owners: HashMap<(i64, i64), usize>,
    /// Those that have further to go, each after its size.
    waiting: BTreeSet<(usize, usize)>,
}

impl<'a> Search<'a> {
    fn new(solid: Solid<'a>, border_holds: bool) -> Self {
        let (islands, parents, owners, waiting) = Default::default();
        Self { solid, border_holds, has_anchor: false, islands, parents, owners, waiting }
    }

    fn seed(&mut self, run: Run) {
        if !self.owners.contains_key(&(run.y, run.xs.start)) {
            self.parents.push(self.islands.len());
            self.islands.push(Island::default());
            let index = self.add(self.islands.len() - 1, run);
            self.queue(index);
        }
    }

    fn queue(&mut self, index: usize) {
        let island = &self.islands[index];
        let is_held = self.border_holds && island.is_anchored;
        self.has_anchor |= is_held;
        self.waiting.extend((!is_held && !island.open.is_empty()).then_some((island.cells, index)));
    }

    /// Gives the island that both are now part of.
    fn add(&mut self, index: usize, run: Run) -> usize {
        let Some(mut other) = self.owners.get(&(run.y, run.xs.start)).copied() else {
            self.owners.insert((run.y, run.xs.start), index);
            let island = &mut self.islands[index];
            island.cells += (run.xs.end - run.xs.start) as usize;
            island.is_anchored |= self.solid.is_on_border(&run);
            island.runs.push(run.clone());
            island.open.push_back(run);
            return index;
        };
        while self.parents[other] != other {
            other = self.parents[other];
        }
        if other == index {
            return index;
        }
        self.waiting.remove(&(self.islands[other].cells, other));
        let [small, large] = if self.islands[other].runs.len() < self.islands[index].runs.len() {
            [other, index]
        } else {
            [index, other]
        };
        let (Island { runs, cells, is_anchored, open }, island) =
            (std::mem::take(&mut self.islands[small]), &mut self.islands[large]);
        island.runs.extend(runs);
        island.open.extend(open);
        (island.cells, island.is_anchored, self.parents[small]) =
            (island.cells + cells, island.is_anchored | is_anchored, large);
        large
    }

    /// Takes the smallest flood one run further. Gives how many have further to go.
    fn step(&mut self) -> usize {
        let Some((_, mut index)) = self.waiting.pop_first() else { return 0 };
        if let Some(Run { y, xs }) = self.islands[index].open.pop_front() {
            for run in [y - 1, y + 1].map(|y| self.solid.runs(y, xs.start - 1..xs.end + 1)).into_iter().flatten() {
                index = self.add(index, run);
            }
        }
        self.queue(index);
        self.waiting.len()
    }
}
