//! A piece of painted solid that can move: its look, its mask, and the cuts that part it.

use super::brush::{Depths, Stroke};
use super::islands::{Island, Solid};
use super::{Land, contour, rings};
use crate::geometry::{Bounds, Generator, Pose, unit};
use crate::limits;
use crate::picture::{Picture, TILE, Tiles, check_size};
use crate::spelling::grouped;
use glam::{DVec2, I64Vec2};
use std::sync::Arc;

/// In square pixels. A smaller piece crumbles to nothing.
const SMALLEST: f64 = 16.0;
/// How many pixels of soft edge go with a piece.
const FRINGE: f64 = 1.5;
/// Cuts that are tried for each split of a shatter.
const TRIES: usize = 4;

/// Its coordinates are pixels. The look has one cell a pixel.
#[derive(Clone, Debug)]
pub struct Piece {
    pub look: Arc<Picture>,
    pub look_corner: DVec2,
    mask: Tiles<u8>,
    mask_corner: DVec2,
    /// As in `Land`.
    cell: DVec2,
    level: f64,
    pub is_crisp: bool,
}

/// How many more pieces a scene has room for, and how many bytes.
#[derive(Clone, Copy)]
pub struct Room {
    pub pieces: usize,
    pub bytes: usize,
}

impl Room {
    pub const ENDLESS: Self = Self { pieces: usize::MAX, bytes: usize::MAX };

    pub fn check_count(self, count: usize) -> Result<(), String> {
        let most = grouped(limits::CUTOUTS);
        let refusal = || format!("{count} more would take the scene past its limit of {most} cutouts; remove some");
        (count <= self.pieces).then_some(()).ok_or_else(refusal)
    }

    /// A piece takes the memory of its whole box, so many long strokes can need far more than the picture that they came from.
    fn check(self, islands: &[Island], cell: DVec2) -> Result<(), String> {
        let kept = islands.iter().filter(|island| island.cells as f64 * cell.element_product() >= SMALLEST);
        self.check_count(kept.clone().count())?;
        let cells: f64 = kept.map(Island::corners).map(|[min, max]| (max - min + 1).element_product() as f64).sum();
        let bytes = cells * cell.element_product() * size_of::<u32>() as f64;
        (bytes <= self.bytes as f64).then_some(()).ok_or_else(limits::past_scene_bytes)
    }
}

/// What has come off a land.
#[derive(Default)]
pub struct Parted {
    pub pieces: Vec<Piece>,
    /// Where those were, and the specks that have crumbled to nothing.
    pub areas: Vec<Bounds>,
}

/// The look and the mask of a land or a piece, each with its top left corner.
struct Layers<'a> {
    look: &'a dyn Fn(i64, i64) -> u32,
    look_corner: DVec2,
    solid: Solid<'a>,
    mask_corner: DVec2,
    cell: DVec2,
    is_crisp: bool,
}

impl Layers<'_> {
    /// A copy of an island, with the soft edge round it.
    fn copy(&self, island: &Island) -> Piece {
        let fringe = (FRINGE / self.cell).ceil().as_i64vec2();
        let [min, max] = island.corners();
        let (first, size) = (min - fringe, max - min + 2 * fringe + 1);
        let mut is_own = vec![false; size.element_product() as usize];
        let index = |x: i64, y: i64| ((y - first.y) * size.x + x - first.x) as usize;
        for run in &island.runs {
            for y in run.y - fringe.y..=run.y + fringe.y {
                is_own[index(run.xs.start - fringe.x, y)..index(run.xs.end + fringe.x, y)].fill(true);
            }
        }
        // The fringe has none of another island's solid.
        for y in first.y..first.y + size.y {
            for run in self.solid.runs(y, first.x..first.x + size.x) {
                is_own[index(run.xs.start.max(first.x), y)..index(run.xs.end.min(first.x + size.x), y)].fill(false);
            }
        }
        island.runs.iter().for_each(|run| is_own[index(run.xs.start, run.y)..index(run.xs.end, run.y)].fill(true));

        let owns = |at: I64Vec2| at.cmpge(first).all() && at.cmplt(first + size).all() && is_own[index(at.x, at.y)];
        let mask = Tiles::from_fn(size.x as usize, size.y as usize, |x, y| {
            let at = first + I64Vec2::new(x as i64, y as i64);
            if owns(at) { self.solid.mask.get(at.x, at.y) } else { 0 }
        });
        let mask_corner = self.mask_corner + first.as_dvec2() * self.cell;
        let start = (mask_corner - self.look_corner).floor().as_i64vec2();
        let count = (mask_corner + size.as_dvec2() * self.cell - self.look_corner).ceil().as_i64vec2() - start;
        let pixel = |at: I64Vec2| {
            let cell = (self.look_corner + at.as_dvec2() + 0.5 - self.mask_corner) / self.cell;
            if owns(cell.floor().as_i64vec2()) { (self.look)(at.x, at.y) } else { 0 }
        };
        let pixels = (0..count.y).flat_map(|y| (0..count.x).map(move |x| start + I64Vec2::new(x, y))).map(pixel);
        let (look, look_corner) =
            (Picture::new(count.x as usize, count.y as usize, pixels.collect()), self.look_corner + start.as_dvec2());
        Piece {
            look: Arc::new(look),
            look_corner,
            mask,
            mask_corner,
            cell: self.cell,
            level: self.solid.level,
            is_crisp: self.is_crisp,
        }
    }
}

/// The cells that a brush may change, in a mask with this corner.
fn cells_under(area: &Bounds, corner: DVec2, cell: DVec2) -> [I64Vec2; 2] {
    [area.min - 2.0, area.max + 2.0]
        .map(|at| ((at - corner) / cell).clamp(DVec2::splat(-1e9), DVec2::splat(1e9)).as_i64vec2())
}

impl Land {
    /// All of it, in its own coordinates.
    pub fn to_piece(&self) -> Piece {
        let (width, height) = (self.look.width, self.look.height);
        let pixels = (0..height as i64).flat_map(|y| (0..width as i64).map(move |x| self.look.get(x, y)));
        let (look, zero) = (Arc::new(Picture::new(width, height, pixels.collect())), DVec2::ZERO);
        let Self { cell, level, .. } = *self;
        Piece {
            look,
            look_corner: zero,
            mask: self.mask.clone(),
            mask_corner: zero,
            cell,
            level,
            is_crisp: self.is_crisp(),
        }
    }

    /// Applies a stroke, and takes out what that has parted from the land's border.
    pub fn cut(&mut self, stroke: &Stroke, room: Room) -> Result<Parted, String> {
        let before = self.mask.clone();
        self.apply(stroke);
        let cells = cells_under(&stroke.brush.bounds(), DVec2::ZERO, self.cell);
        self.take_out(Solid { mask: &self.mask, level: self.level }.parted(&before, cells, true), room)
    }

    /// Takes out all that doesn't reach its border.
    pub fn loosen(&mut self, room: Room) -> Result<Parted, String> {
        let islands = Solid { mask: &self.mask, level: self.level }.islands();
        self.take_out(islands.into_iter().filter(|island| !island.is_anchored).collect(), room)
    }

    fn take_out(&mut self, islands: Vec<Island>, room: Room) -> Result<Parted, String> {
        room.check(&islands, self.cell)?;
        let mut parted = Parted::default();
        for island in &islands {
            let (solid, zero, is_crisp) = (Solid { mask: &self.mask, level: self.level }, DVec2::ZERO, self.is_crisp());
            let look = &|x, y| self.look.get(x, y);
            let piece =
                Layers { look, look_corner: zero, solid, mask_corner: zero, cell: self.cell, is_crisp }.copy(island);
            let look = Arc::make_mut(&mut self.look);
            piece.visit_look(zero, |x, y| look.set(x, y, 0));
            piece.visit_mask(zero, |x, y| self.mask.set(x, y, 0));
            let cells = Bounds { min: piece.bounds().min / self.cell, max: piece.bounds().max / self.cell };
            self.forget_edges(&cells.grown(contour::MARGIN as f64 + 2.0));
            parted.areas.push(piece.bounds());
            parted.pieces.extend(Some(piece).filter(|piece| !piece.is_speck()));
        }
        Ok(parted)
    }
}

impl Piece {
    fn solid(&self) -> Solid<'_> {
        Solid { mask: &self.mask, level: self.level }
    }

    /// Of its look.
    pub fn bounds(&self) -> Bounds {
        Bounds {
            min: self.look_corner,
            max: self.look_corner + DVec2::new(self.look.width as f64, self.look.height as f64),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.look.pixels[..]) + self.mask.bytes_apart_from(None)
    }

    pub fn moved(self, by: DVec2) -> Self {
        Self { look_corner: self.look_corner + by, mask_corner: self.mask_corner + by, ..self }
    }

    /// By its cells, in square pixels.
    pub fn area(&self) -> f64 {
        self.solid().all_runs().map(|run| run.xs.end - run.xs.start).sum::<i64>() as f64 * self.cell.element_product()
    }

    pub fn is_speck(&self) -> bool {
        self.area() < SMALLEST
    }

    pub fn looks_like(&self, other: &Self) -> bool {
        let form =
            |it: &Self| (it.bounds(), it.mask_corner, it.cell, it.level, it.is_crisp, it.mask.width, it.mask.height);
        form(self) == form(other)
            && self.look.pixels == other.look.pixels
            && self.mask.differences(&other.mask).next().is_none()
    }

    /// Its edge. The solid lies to the right of each ring, so that of a hole runs the other way.
    pub fn rings(&self) -> Vec<Vec<DVec2>> {
        let mut rings = rings::trace(self.solid(), self.cell, self.is_crisp);
        rings.iter_mut().flatten().for_each(|corner| *corner += self.mask_corner);
        rings
    }

    /// Visits the pixels that show, counted from `corner`.
    fn visit_look(&self, corner: DVec2, mut visit: impl FnMut(usize, usize)) {
        let first = (self.look_corner - corner).round().as_i64vec2();
        for (index, _) in self.look.pixels.iter().enumerate().filter(|(_, pixel)| **pixel != 0) {
            visit(
                (first.x + (index % self.look.width) as i64) as usize,
                (first.y + (index / self.look.width) as i64) as usize,
            );
        }
    }

    /// The same for the cells of its mask that are not empty.
    fn visit_mask(&self, corner: DVec2, mut visit: impl FnMut(usize, usize)) {
        let first = ((self.mask_corner - corner) / self.cell).round().as_i64vec2();
        for run in (Solid { mask: &self.mask, level: 1.0 }).all_runs() {
            run.xs.for_each(|x| visit((first.x + x) as usize, (first.y + run.y) as usize));
        }
    }

    fn copy(&self, island: &Island) -> Piece {
        let Self { look_corner, mask_corner, cell, is_crisp, .. } = *self;
        let (width, height) = (self.look.width as i64, self.look.height as i64);
        let look = &|x, y| {
            if (0..width).contains(&x) && (0..height).contains(&y) {
                self.look.pixels[(y * width + x) as usize]
            } else {
                0
            }
        };
        Layers { look, look_corner, solid: self.solid(), mask_corner, cell, is_crisp }.copy(island)
    }

    /// Changes look and mask by how deep each point is in a brush.
    fn paint(&mut self, depths: &Depths) {
        let mut look =
            Tiles::from_fn(self.look.width, self.look.height, |x, y| self.look.pixels[y * self.look.width + x]);
        depths.paint((&mut look, self.look_corner), (&mut self.mask, self.mask_corner), self.cell, self.level);
        let pixels = (0..look.height as i64).flat_map(|y| (0..look.width as i64).map(move |x| (x, y)));
        self.look = Arc::new(Picture::new(look.width, look.height, pixels.map(|(x, y)| look.get(x, y)).collect()));
    }

    /// Makes room for an area.
    fn grow(&mut self, area: &Bounds) -> Result<(), String> {
        let wanted = self.bounds().union(area);
        let cells = (wanted.size() / self.cell.min(DVec2::ONE)).max(DVec2::splat(TILE as f64));
        check_size(cells.x.round(), cells.y.round()).map_err(|why| format!("a cutout of {why}"))?;
        let span = |corner: DVec2, cell: DVec2| {
            let first = ((wanted.min - corner) / cell).floor().min(DVec2::ZERO);
            (first.as_i64vec2(), (((wanted.max - corner) / cell).ceil() - first).as_usizevec2(), corner + first * cell)
        };
        let (first, size, corner) = span(self.mask_corner, self.cell);
        (self.mask, self.mask_corner) =
            (Tiles::from_fn(size.x, size.y, |x, y| self.mask.get(x as i64 + first.x, y as i64 + first.y)), corner);
        let (_, size, corner) = span(self.look_corner, DVec2::ONE);
        let (mut pixels, mut own) = (vec![0; size.x * size.y], self.look.pixels.iter().filter(|pixel| **pixel != 0));
        self.visit_look(corner, |x, y| pixels[y * size.x + x] = own.next().copied().unwrap_or(0));
        (self.look, self.look_corner) = (Arc::new(Picture::new(size.x, size.y, pixels)), corner);
        Ok(())
    }

    /// Applies a stroke, and takes out what that has parted from the largest part. Specks crumble to nothing.
    pub fn cut(&mut self, stroke: &Stroke, room: Room) -> Result<Vec<Piece>, String> {
        let area = stroke.brush.bounds();
        if stroke.paint.is_some() && !self.bounds().encloses(&area.grown(2.0)) {
            self.grow(&area.grown(2.0))?;
        }
        let before = self.mask.clone();
        self.paint(&Depths::of(stroke));
        let islands = self.solid().parted(&before, cells_under(&area, self.mask_corner, self.cell), false);
        room.check(&islands, self.cell)?;
        let take = |island: &Island| {
            let piece = self.copy(island);
            let (width, pixels) = (self.look.width, Arc::make_mut(&mut self.look).pixels_mut());
            piece.visit_look(self.look_corner, |x, y| pixels[y * width + x] = 0);
            piece.visit_mask(self.mask_corner, |x, y| self.mask.set(x, y, 0));
            piece
        };
        Ok(islands.iter().map(take).filter(|piece| !piece.is_speck()).collect())
    }

    /// Exactly `count` pieces, by straight cuts through the largest. `None` if it is too small for that.
    pub fn shatter(&self, count: usize, generator: &mut Generator) -> Option<Vec<Piece>> {
        let mut pieces = vec![(self.area(), self.clone())];
        if pieces[0].0 < SMALLEST * count as f64 {
            return None;
        }
        while pieces.len() < count {
            let largest = (0..pieces.len()).max_by(|a, b| pieces[*a].0.total_cmp(&pieces[*b].0))?;
            let (_, piece) = pieces.swap_remove(largest);
            let tries = (0..TRIES).filter_map(|_| piece.halves(generator));
            pieces.extend(tries.min_by(|a, b| a.0.total_cmp(&b.0))?.1.map(|half| (half.area(), half)));
        }
        Some(pieces.into_iter().map(|(_, piece)| piece).collect())
    }

    /// With how poor a cut it is: one is better if it leaves each half in one part, and then if it leaves them round.
    fn halves(&self, generator: &mut Generator) -> Option<(f64, [Piece; 2])> {
        let weighed = self.solid().all_runs().map(|run| {
            let length = (run.xs.end - run.xs.start) as f64;
            (DVec2::new(run.xs.start as f64 + length / 2.0, run.y as f64 + 0.5) * length).extend(length)
        });
        let sum: glam::DVec3 = weighed.sum();
        let (centre, way) = (
            self.mask_corner + sum.truncate() / sum.z * self.cell,
            unit(generator.between(0.0, std::f64::consts::TAU)),
        );
        let mut fault = 0.0;
        let [first, second] = [way, -way].map(|way| {
            let (mut half, reach) = (self.clone(), self.bounds().size().length());
            let side = Bounds { min: DVec2::new(0.0, -reach), max: DVec2::splat(reach) }.corners();
            let brush = super::Brush::Polygon(side.map(|corner| Pose { pos: centre, rot: way }.place(corner)).into());
            half.paint(&Depths::of(&Stroke { brush, paint: None }));
            let islands = half.solid().islands();
            let mut all = Island::default();
            all.runs.extend(islands.iter().flat_map(|island| island.runs.iter().cloned()));
            let half = (!islands.is_empty()).then(|| half.copy(&all))?;
            fault += islands.len() as f64 * reach + half.bounds().size().max_element() / 2.0;
            Some(half)
        });
        Some((fault, [first?, second?]))
    }
}
