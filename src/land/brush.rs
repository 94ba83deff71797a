//! Carving and filling.

use super::{Land, Parted, Room, contour};
use crate::geometry::{Bounds, Outline, Pose};
use crate::picture::{Color, TILE, Tiles, over, scaled};
use glam::DVec2;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, PartialEq)]
pub enum Brush {
    Circle { centre: DVec2, radius: f64 },
    Polygon(Arc<[DVec2]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    pub brush: Brush,
    /// The colour to fill with, or `None` to carve.
    pub paint: Option<Color>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Stroke(Stroke),
    /// A carve, after which what it has parted comes off.
    Cut(Stroke),
    Loosening,
}

impl Brush {
    pub fn bounds(&self) -> Bounds {
        match self {
            Self::Circle { centre, radius } => Bounds::of_circle(*centre, *radius),
            Self::Polygon(corners) => Bounds::around(corners.iter().copied()),
        }
    }

    /// In the coordinates of something with that pose.
    pub fn seen_from(&self, pose: Pose) -> Self {
        match self {
            Self::Circle { centre, radius } => Self::Circle { centre: pose.localize(*centre), radius: *radius },
            Self::Polygon(corners) => Self::Polygon(corners.iter().map(|corner| pose.localize(*corner)).collect()),
        }
    }
}

/// A stroke that is ready to say how deep each point is in it.
pub(super) struct Depths<'a>(&'a Stroke, Outline);

impl<'a> Depths<'a> {
    pub fn of(stroke: &'a Stroke) -> Self {
        match &stroke.brush {
            Brush::Polygon(corners) => Self(stroke, Outline::of_rings(&[corners])),
            Brush::Circle { .. } => Self(stroke, Outline::default()),
        }
    }

    /// It is exact only up to `reach`.
    fn at(&self, point: DVec2, reach: f64) -> f64 {
        match self.0.brush {
            Brush::Circle { centre, radius } => radius - centre.distance(point),
            Brush::Polygon(_) => {
                let distance = self.1.nearest(point, reach).map_or(reach, |(closest, _)| closest.distance(point));
                if self.1.contains(point) { distance } else { -distance }
            }
        }
    }

    /// Changes a look and a mask together, touching only the tiles under the brush. Each comes with its top left corner.
    pub fn paint(&self, look: (&mut Tiles<u32>, DVec2), mask: (&mut Tiles<u8>, DVec2), cell: DVec2, level: f64) {
        let (area, color) = (self.0.brush.bounds().grown(1.0), self.0.paint);
        paint(
            look.0,
            DVec2::ONE,
            &area.moved(-look.1),
            |at, reach| self.at(at + look.1, reach),
            |old, depth| {
                let cover = ((depth + 0.5).clamp(0.0, 1.0) * 255.0) as u32;
                color.map_or(scaled(old, 255 - cover), |color| over(scaled(color.pixel(), cover), old))
            },
        );
        paint(
            mask.0,
            cell,
            &area.moved(-mask.1),
            |at, reach| self.at(at + mask.1, reach),
            |old, depth| match color {
                Some(_) => old.max((level + depth * 255.0 + 0.5) as u8),
                None => old.min((level - depth * 255.0) as u8),
            },
        );
    }
}

impl Land {
    pub fn apply(&mut self, stroke: &Stroke) {
        let (look, area) = (Arc::make_mut(&mut self.look), stroke.brush.bounds().grown(1.0));
        Depths::of(stroke).paint((look, DVec2::ZERO), (&mut self.mask, DVec2::ZERO), self.cell, self.level);
        let cells = Bounds { min: area.min / self.cell, max: area.max / self.cell };
        self.forget_edges(&cells.grown(contour::MARGIN as f64 + 2.0));
    }

    /// If there is no room for what would come off, a cut has been made all the same, and nothing has been taken out.
    pub fn undergo(&mut self, change: &Change, room: Room) -> Result<Parted, String> {
        match change {
            Change::Stroke(stroke) => {
                self.apply(stroke);
                Ok(Parted::default())
            }
            Change::Cut(stroke) => self.cut(stroke, room),
            Change::Loosening => self.loosen(room),
        }
    }

    /// Has the edge traced again in the tiles that have any of these cells of the mask.
    pub(super) fn forget_edges(&mut self, cells: &Bounds) {
        let (columns, rows) = tiles_under(&self.mask, cells);
        for row in rows.filter(|_| !columns.is_empty()) {
            self.outlines[row * self.mask.columns()..][columns.clone()].fill(OnceLock::new());
        }
    }
}

/// Replaces each cell in `area` with `blend(old value, depth in the brush in cells)`.
fn paint<T: Copy + Default + PartialEq>(
    grid: &mut Tiles<T>,
    cell: DVec2,
    area: &Bounds,
    depth: impl Fn(DVec2, f64) -> f64,
    blend: impl Fn(T, f64) -> T,
) {
    let area = Bounds { min: area.min / cell, max: area.max / cell };
    let (columns, rows) = tiles_under(grid, &area);
    let tile_reach = TILE as f64 * cell.max_element();
    for row in rows {
        for column in columns.clone() {
            let middle = (DVec2::new(column as f64, row as f64) + 0.5) * TILE as f64 * cell;
            match depth(middle, tile_reach) {
                deep if deep >= tile_reach => grid.rewrite(column, row, |_, _, old| blend(old, 2.0)),
                clear if clear <= -tile_reach => {}
                _ => grid.rewrite(column, row, |x, y, old| {
                    let centre = DVec2::new(x as f64, y as f64) + 0.5;
                    match area.distance_squared(centre) > 0.0 {
                        true => old,
                        false => blend(old, depth(centre * cell, 1.5) / cell.x),
                    }
                }),
            }
        }
    }
}

/// The columns and rows of the tiles that `area` touches.
fn tiles_under<T: Copy + Default + PartialEq>(grid: &Tiles<T>, area: &Bounds) -> (Range<usize>, Range<usize>) {
    // Casts saturate, so anything left of the grid or above it becomes 0.
    let span =
        |low: f64, high: f64, count: usize| low as usize / TILE..((high + TILE as f64) as usize / TILE).min(count);
    (span(area.min.x, area.max.x, grid.columns()), span(area.min.y, area.max.y, grid.rows()))
}
