//! A symmetric matrix stored from each row's first entry to its diagonal, with its LDLᵀ factors in the same room.

#[derive(Default)]
pub struct Skyline {
    /// The first column of each row.
    firsts: Vec<usize>,
    /// Where each row starts in `entries`.
    starts: Vec<usize>,
    entries: Vec<f64>,
}

impl Skyline {
    pub fn reshape(&mut self, firsts: impl Iterator<Item = usize>) {
        self.firsts.clear();
        self.firsts.extend(firsts);
        self.starts.clear();
        self.starts.push(0);
        for (row, first) in self.firsts.iter().enumerate() {
            self.starts.push(self.starts[row] + row + 1 - first);
        }
        self.entries.resize(self.starts[self.firsts.len()], 0.0);
    }

    /// Factors the positive definite matrix whose entries are `entry(row, column)`.
    pub fn factor(&mut self, entry: impl Fn(usize, usize) -> f64) {
        for (row, &first) in self.firsts.iter().enumerate() {
            let (above, rest) = self.entries.split_at_mut(self.starts[row]);
            for column in first..row {
                let shared = first.max(self.firsts[column]);
                let theirs = &above[self.starts[column] + shared - self.firsts[column]..];
                rest[column - first] = entry(row, column) - dot(&rest[shared - first..column - first], theirs);
            }
            let mut diagonal = entry(row, row);
            for column in first..row {
                let scaled = rest[column - first] / above[self.starts[column + 1] - 1];
                diagonal -= scaled * std::mem::replace(&mut rest[column - first], scaled);
            }
            rest[row - first] = diagonal;
        }
    }

    /// Replaces the right-hand side with the solution.
    pub fn solve(&self, values: &mut [f64]) {
        let lower = |row: usize| &self.entries[self.starts[row]..self.starts[row + 1] - 1];
        for (row, &first) in self.firsts.iter().enumerate() {
            values[row] -= dot(lower(row), &values[first..]);
        }
        for (value, end) in values.iter_mut().zip(&self.starts[1..]) {
            *value /= self.entries[end - 1];
        }
        for (row, &first) in self.firsts.iter().enumerate().rev() {
            let solved = values[row];
            values[first..].iter_mut().zip(lower(row)).for_each(|(value, entry)| *value -= entry * solved);
        }
    }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
