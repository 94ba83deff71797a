//! A map typed as text. A tile's number is the code of its character.

use super::{Layer, Map, Plan, Tile, Tileset, check_size};
use crate::picture::Tiles;
use glam::{DVec2, I64Vec2};
use std::collections::BTreeMap;
use std::sync::Arc;

impl Map {
    /// A last line of only spaces, as the `]]` of an indented string leaves, is no row.
    pub fn typed(text: &str, cell: DVec2, tiles: BTreeMap<u32, Tile>) -> Result<Self, String> {
        let mut lines: Vec<_> = text.split('\n').map(|line| line.trim_end_matches('\r')).collect();
        lines.pop_if(|last| last.trim().is_empty());
        let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let counts = I64Vec2::new(width as i64, lines.len() as i64);
        check_size(counts, 1)?;
        let number = |letter: char| Some(u32::from(letter)).filter(|code| tiles.contains_key(code)).unwrap_or(0);
        let rows: Vec<Vec<_>> = lines.iter().map(|line| line.chars().map(number).collect()).collect();
        let cells = Tiles::from_fn(width, rows.len(), |x, y| rows[y].get(x).copied().unwrap_or(0));
        let plan = Plan { cell, counts, tileset: Arc::new(Tileset::new(tiles, cell, |_| true)), ..Plan::default() };
        Ok(Self {
            plan: Arc::new(plan),
            layers: vec![Layer { style: Arc::default(), cells: Some(Arc::new(cells)), is_solid: true }],
        })
    }
}
