use std::sync::Arc;

/// The side of a tile, in cells.
pub const TILE: usize = 64;

#[derive(Clone)]
pub enum Tile<T> {
    Uniform(T),
    Detailed(Arc<[T; TILE * TILE]>),
}

impl<T: Copy + PartialEq> Tile<T> {
    fn of(cells: [T; TILE * TILE]) -> Self {
        let is_uniform = cells.iter().all(|cell| *cell == cells[0]);
        if is_uniform { Self::Uniform(cells[0]) } else { Self::Detailed(Arc::new(cells)) }
    }

    #[inline]
    pub fn get(&self, x: usize, y: usize) -> T {
        match self {
            Self::Uniform(value) => *value,
            Self::Detailed(cells) => cells[y % TILE * TILE + x % TILE],
        }
    }
}

/// A large grid whose copies share every tile that neither has changed. Outside it, cells read as `T::default()`.
#[derive(Clone)]
pub struct Tiles<T> {
    pub width: usize,
    pub height: usize,
    tiles: Vec<Tile<T>>,
}

impl<T: Copy + Default + PartialEq> Tiles<T> {
    pub fn empty(width: usize, height: usize) -> Self {
        Self { width, height, tiles: vec![Tile::Uniform(T::default()); width.div_ceil(TILE) * height.div_ceil(TILE)] }
    }

    pub fn from_fn(width: usize, height: usize, cell: impl Fn(usize, usize) -> T) -> Self {
        let mut grid = Self::empty(width, height);
        for row in 0..grid.rows() {
            for column in 0..grid.columns() {
                grid.rewrite(column, row, |x, y, _| cell(x, y));
            }
        }
        grid
    }

    pub fn columns(&self) -> usize {
        self.width.div_ceil(TILE)
    }

    pub fn rows(&self) -> usize {
        self.height.div_ceil(TILE)
    }

    #[inline]
    pub fn tile(&self, column: usize, row: usize) -> &Tile<T> {
        &self.tiles[row * self.columns() + column]
    }

    #[inline]
    pub fn get(&self, x: i64, y: i64) -> T {
        let (x, y) = (x as usize, y as usize);
        if x < self.width && y < self.height { self.tile(x / TILE, y / TILE).get(x, y) } else { T::default() }
    }

    /// The cell is within the grid.
    pub fn set(&mut self, x: usize, y: usize, value: T) {
        let index = y / TILE * self.columns() + x / TILE;
        if let Tile::Uniform(old) = self.tiles[index] {
            self.tiles[index] = Tile::Detailed(Arc::new([old; TILE * TILE]));
        }
        if let Tile::Detailed(cells) = &mut self.tiles[index] {
            Arc::make_mut(cells)[y % TILE * TILE + x % TILE] = value;
        }
    }

    /// The cells that differ from those of another grid of the same size. The tiles that the two share are passed over.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = self.tiles.iter().zip(&other.tiles).enumerate().filter(|(_, pair)| match pair {
            (Tile::Detailed(own), Tile::Detailed(theirs)) => !Arc::ptr_eq(own, theirs),
            (Tile::Uniform(own), Tile::Uniform(theirs)) => own != theirs,
            _ => true,
        });
        pairs.flat_map(move |(index, (own, theirs))| {
            let (left, top) = (index % self.columns() * TILE, index / self.columns() * TILE);
            let cells = (top..self.height.min(top + TILE))
                .flat_map(move |y| (left..self.width.min(left + TILE)).map(move |x| (x, y)));
            cells.filter(|(x, y)| own.get(*x, *y) != theirs.get(*x, *y))
        })
    }

    /// Replaces each cell of one tile with `cell(x, y, old value)`.
    pub fn rewrite(&mut self, column: usize, row: usize, cell: impl Fn(usize, usize, T) -> T) {
        let index = row * self.columns() + column;
        let mut cells = match &self.tiles[index] {
            Tile::Uniform(value) => [*value; TILE * TILE],
            Tile::Detailed(cells) => **cells,
        };
        for (y, line) in (row * TILE..self.height).zip(cells.chunks_exact_mut(TILE)) {
            for (x, value) in (column * TILE..self.width).zip(line) {
                *value = cell(x, y, *value);
            }
        }
        self.tiles[index] = Tile::of(cells);
    }

    /// The memory of the tiles that this grid doesn't share with `other`.
    pub fn bytes_apart_from(&self, other: Option<&Self>) -> usize {
        let is_own = |(index, tile): &(usize, &Tile<T>)| match (tile, other.and_then(|other| other.tiles.get(*index))) {
            (Tile::Uniform(_), _) => false,
            (Tile::Detailed(mine), Some(Tile::Detailed(theirs))) => !Arc::ptr_eq(mine, theirs),
            (Tile::Detailed(_), _) => true,
        };
        size_of_val(&self.tiles[..])
            + self.tiles.iter().enumerate().filter(is_own).count() * size_of::<[T; TILE * TILE]>()
    }
}

impl<T> std::fmt::Debug for Tiles<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Tiles({}×{})", self.width, self.height)
    }
}
