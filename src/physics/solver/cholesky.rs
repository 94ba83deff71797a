//! Sparse Cholesky factors of a symmetric matrix of 3 × 3 blocks, with one block row for each body.
//!
//! Bodies are eliminated in order of least degree, so a chain or a tree causes no fill and costs linear time.

use crate::physics::NONE;
use glam::{DMat3, DVec3};
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Default)]
pub struct Cholesky {
    /// The bodies in order of elimination, and each body's place in that.
    order: Vec<u32>,
    places: Vec<u32>,
    /// By place, where the later bodies that it is coupled to start in `later` and `blocks`.
    starts: Vec<u32>,
    later: Vec<u32>,
    /// The block in the later body's row and the earlier body's column.
    blocks: Vec<DMat3>,
    /// By body. Once factored, a lower triangle with the reciprocals of its diagonal.
    diagonal: Vec<DMat3>,
    neighbours: Vec<SmallVec<[u32; 6]>>,
    degrees: Vec<u32>,
    queue: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Cholesky {
    /// Plans the factors for these couplings. Fails if some step would couple more than `widest` bodies.
    pub fn plan(&mut self, count: usize, links: &[[u32; 2]], widest: usize) -> bool {
        self.neighbours.iter_mut().take(count).for_each(SmallVec::clear);
        if self.neighbours.len() < count {
            self.neighbours.resize_with(count, SmallVec::new);
        }
        self.degrees.clear();
        self.degrees.resize(count, 0);
        links.iter().for_each(|&[a, b]| self.couple(a, b));
        self.places.clear();
        self.places.resize(count, NONE);
        self.order.clear();
        self.later.clear();
        self.starts.clear();
        self.starts.push(0);
        self.queue.clear();
        self.queue.extend(self.degrees.iter().zip(0..).map(|(degree, body)| Reverse((*degree, body))));
        while let Some(Reverse((degree, body))) = self.queue.pop() {
            if self.places[body as usize] != NONE || degree != self.degrees[body as usize] {
                continue;
            } else if degree as usize > widest {
                return false;
            }
            self.places[body as usize] = self.order.len() as u32;
            self.order.push(body);
            let start = self.later.len();
            self.later
                .extend(self.neighbours[body as usize].iter().filter(|other| self.places[**other as usize] == NONE));
            self.starts.push(self.later.len() as u32);
            for first in start..self.later.len() {
                self.degrees[self.later[first] as usize] -= 1;
                (start..first).for_each(|second| self.couple(self.later[first], self.later[second]));
            }
            self.queue.extend(self.later[start..].iter().map(|other| Reverse((self.degrees[*other as usize], *other))));
        }
        true
    }

    fn couple(&mut self, a: u32, b: u32) {
        let (few, many) =
            if self.neighbours[a as usize].len() <= self.neighbours[b as usize].len() { (a, b) } else { (b, a) };
        if !self.neighbours[few as usize].contains(&many) {
            for (own, other) in [(a, b), (b, a)] {
                self.neighbours[own as usize].push(other);
                self.degrees[own as usize] += 1;
            }
        }
    }

    /// Starts the matrix as the identity.
    pub fn reset(&mut self) {
        self.diagonal.clear();
        self.diagonal.resize(self.order.len(), DMat3::IDENTITY);
        self.blocks.clear();
        self.blocks.resize(self.later.len(), DMat3::ZERO);
    }

    #[inline]
    fn couplings(&self, place: usize) -> std::ops::Range<usize> {
        self.starts[place] as usize..self.starts[place + 1] as usize
    }

    /// The index of the block between two coupled bodies, and whether the first has its row.
    #[inline]
    fn find(&self, a: u32, b: u32) -> (usize, bool) {
        let is_later = self.places[a as usize] > self.places[b as usize];
        let (later, earlier) = if is_later { (a, b) } else { (b, a) };
        let range = self.couplings(self.places[earlier as usize] as usize);
        (range.start + self.later[range].iter().take_while(|body| **body != later).count(), is_later)
    }

    /// Adds `gain · JᵀJ` for a row J. A body past the last has no block.
    #[inline]
    pub fn add(&mut self, bodies: [u32; 2], row: &[DVec3; 2], gain: f64) {
        let outer = |left: DVec3, right: DVec3| DMat3::from_cols(left * right.x, left * right.y, left * right.z);
        let mut are_both = true;
        for (body, part) in bodies.into_iter().zip(row) {
            match self.diagonal.get_mut(body as usize) {
                Some(block) => *block += outer(part * gain, *part),
                None => are_both = false,
            }
        }
        if are_both {
            let (index, is_first_later) = self.find(bodies[0], bodies[1]);
            self.blocks[index] +=
                if is_first_later { outer(row[0] * gain, row[1]) } else { outer(row[1] * gain, row[0]) };
        }
    }

    pub fn factor(&mut self) {
        for place in 0..self.order.len() {
            let body = self.order[place] as usize;
            let lower = factor_block(&self.diagonal[body]);
            self.diagonal[body] = lower;
            let range = self.couplings(place);
            for index in range.clone() {
                // The block times the inverse of the transposed triangle, a column at a time.
                let block = &self.blocks[index];
                let x = block.x_axis * lower.x_axis.x;
                let y = (block.y_axis - x * lower.x_axis.y) * lower.y_axis.y;
                let z = (block.z_axis - x * lower.x_axis.z - y * lower.y_axis.z) * lower.z_axis.z;
                let (block, later) = (DMat3::from_cols(x, y, z), self.later[index]);
                self.blocks[index] = block;
                self.diagonal[later as usize] -= block * block.transpose();
                for before in range.start..index {
                    let (target, is_later) = self.find(later, self.later[before]);
                    let other = self.blocks[before];
                    self.blocks[target] -= if is_later { block * other.transpose() } else { other * block.transpose() };
                }
            }
        }
    }

    /// Replaces the right-hand side with the solution.
    pub fn solve(&self, values: &mut [DVec3]) {
        for (place, &body) in self.order.iter().enumerate() {
            let (lower, value) = (&self.diagonal[body as usize], values[body as usize]);
            let x = value.x * lower.x_axis.x;
            let y = (value.y - x * lower.x_axis.y) * lower.y_axis.y;
            let z = (value.z - x * lower.x_axis.z - y * lower.y_axis.z) * lower.z_axis.z;
            let solved = DVec3::new(x, y, z);
            values[body as usize] = solved;
            self.couplings(place).for_each(|index| values[self.later[index] as usize] -= self.blocks[index] * solved);
        }
        for (place, &body) in self.order.iter().enumerate().rev() {
            let (lower, mut value) = (&self.diagonal[body as usize], values[body as usize]);
            for index in self.couplings(place) {
                let (block, later) = (&self.blocks[index], values[self.later[index] as usize]);
                value -= DVec3::new(block.x_axis.dot(later), block.y_axis.dot(later), block.z_axis.dot(later));
            }
            let z = value.z * lower.z_axis.z;
            let y = (value.y - z * lower.y_axis.z) * lower.y_axis.y;
            let x = (value.x - y * lower.x_axis.y - z * lower.x_axis.z) * lower.x_axis.x;
            values[body as usize] = DVec3::new(x, y, z);
        }
    }
}

/// The lower triangle of one block, with reciprocals on its diagonal.
///
/// The matrix is the identity plus squares, so every pivot is at least 1. What rounding leaves of a pivot is raised to
/// the size of that rounding, which keeps the factors finite.
#[inline]
fn factor_block(block: &DMat3) -> DMat3 {
    let reciprocal = |pivot: f64, whole: f64| 1.0 / pivot.max(1.0).max(1e-14 * whole).sqrt();
    let xx = reciprocal(block.x_axis.x, 0.0);
    let (yx, zx) = (block.x_axis.y * xx, block.x_axis.z * xx);
    let yy = reciprocal(block.y_axis.y - yx * yx, block.y_axis.y);
    let zy = (block.y_axis.z - zx * yx) * yy;
    let zz = reciprocal(block.z_axis.z - zx * zx - zy * zy, block.z_axis.z);
    DMat3::from_cols(DVec3::new(xx, yx, zx), DVec3::new(0.0, yy, zy), DVec3::new(0.0, 0.0, zz))
}
