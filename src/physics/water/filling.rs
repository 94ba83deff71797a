//! Adding drops, and taking them away.

use super::boundary::{Solids, Surroundings};
use super::proxies::Proxy;
use super::{Drop, FURTHEST, Fluid, step};
use crate::geometry::{Bounds, Generator, Outline, polygon, unit};
use crate::physics::body::Body;
use crate::physics::tuning::FASTEST_DROP;
use glam::{DVec2, IVec2, Vec2};
use std::collections::HashMap;
use std::f64::consts::PI;

/// The distance between neighbours in a hexagonal lattice with one drop to a unit of area.
const PITCH: f64 = 1.074_57;
/// A new drop keeps this far from a face.
const CLEARANCE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    TooMany,
    /// It is further than this many pixels from the middle of the first water of its spacing.
    TooFar(f64),
}

/// The places of some drops, by cells that are twice as wide as the room that a new one needs.
#[derive(Default)]
struct Taken(HashMap<IVec2, Vec<Vec2>>);

impl Taken {
    const ROOM: f32 = 0.9;
    /// Every point within water is this near to a drop.
    const WITHIN: f32 = 0.65;

    /// A drop that is poured into water goes into a hole of its lattice, with this much room.
    const HOLE: f32 = 0.55;

    fn add(&mut self, pos: Vec2) {
        self.0.entry(Self::cell(pos)).or_default().push(pos);
    }

    fn cell(pos: Vec2) -> IVec2 {
        (pos / (2.0 * Self::ROOM)).floor().as_ivec2()
    }

    /// `room` is no more than `ROOM`.
    fn is_near(&self, pos: Vec2, room: f32) -> bool {
        let cells = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].map(|step| Self::cell(pos - Self::ROOM) + step);
        cells.iter().filter_map(|cell| self.0.get(cell)).flatten().any(|other| other.distance(pos) < room)
    }
}

impl Fluid {
    /// `room` is how many more drops the scene may have.
    fn admit(&mut self, area: &Bounds, count: f64, room: usize) -> Result<(), Refusal> {
        if self.drops.is_empty() {
            self.origin = area.centre();
        }
        let range = f64::from(FURTHEST) * self.spacing;
        match Bounds::of_circle(self.origin, range).encloses(area) {
            _ if count > room as f64 => Err(Refusal::TooMany),
            false => Err(Refusal::TooFar(range)),
            true => Ok(()),
        }
    }

    /// Fills a simple polygon, less what is solid or is water already.
    pub fn fill(&mut self, slot: u32, corners: &[DVec2], bodies: &[Body], room: usize) -> Result<(), Refusal> {
        let (area, spacing, water) = (Bounds::around(corners.iter().copied()), self.spacing, &bodies[slot as usize]);
        let size = area.size() / spacing;
        // A thin, slanting shape has few drops, but every place in its box is tried.
        self.admit(
            &area,
            (polygon::signed_area(corners).abs() / (spacing * spacing)).max(size.element_product() / 100.0),
            room,
        )?;
        let (grid, outline, liquid) =
            (self.grid(), Outline::of_rings(&[corners]), self.index_of(slot).unwrap_or_default());
        let taken = self.taken_within(&area);

        // The lattice is stretched to fit the width, and starts from the bottom. The top row is thinned to give the exact area.
        let columns = (size.x / PITCH).round().max(1.0);
        let (across, rows) = (size.x / columns, size.y * size.x / columns);
        let first = self.drops.len();
        for (row, column) in
            (0..rows.ceil() as u32).flat_map(|row| (0..columns as u32).map(move |column| (row, column)))
        {
            let (share, x) = ((rows - f64::from(row)).min(1.0), f64::from(column));
            let at =
                DVec2::new((x + 0.3 + 0.4 * f64::from(row % 2)) * across, -(f64::from(row) + share / 2.0) / across);
            let point = DVec2::new(area.min.x, area.max.y) + at * spacing;
            let pos = grid.to_own(point);
            if ((x + 1.0) * share).round() > (x * share).round()
                && outline.contains(point)
                && !taken.is_near(pos, Taken::WITHIN)
            {
                let drop = self.new_drop(liquid, pos, Vec2::ZERO);
                self.drops_mut().push(drop);
            }
        }
        self.remove_buried(first, bodies);
        self.first_filled = self.first_filled.or(Some(first));
        self.stiffness = self.stiffness.max(step::stiffness_for(area.size().y, water.gravity, spacing));
        Ok(())
    }

    fn taken_within(&self, area: &Bounds) -> Taken {
        let (area, mut taken) = (area.grown(self.spacing), Taken::default());
        for drop in self.drops.iter().filter(|drop| area.distance_squared(self.grid().to_world(drop.pos)) == 0.0) {
            taken.add(drop.pos);
        }
        taken
    }

    /// Before a step: the drops that were filled in make room for the solids that have come since.
    pub(super) fn give_way(&mut self, bodies: &[Body]) {
        if let Some(first) = self.first_filled.take() {
            self.remove_buried(first, bodies);
        }
    }

    fn remove_buried(&mut self, first: usize, bodies: &[Body]) {
        let (grid, liquids, mut found) = (self.grid(), self.liquids.clone(), Surroundings::default());
        let proxies = proxies_within(
            bodies,
            &Bounds::around(self.drops[first..].iter().map(|it| grid.to_world(it.pos))).grown(grid.spacing),
        );
        let solids = Solids::new(bodies, &proxies, grid, 0.0);
        self.retain(|index, drop| {
            let water = liquids[drop.liquid as usize].map(|liquid| &bodies[liquid.slot as usize]);
            index < first
                || water.is_some_and(|water| solids.has_room(grid.to_world(drop.pos), CLEARANCE, water, &mut found))
        });
    }

    /// Adds drops in the nearest free places about a point, on its side of any face. A vessel that is full takes no more.
    pub fn pour(
        &mut self,
        slot: u32,
        [point, vel]: [DVec2; 2],
        count: usize,
        bodies: &[Body],
        room: usize,
    ) -> Result<(), Refusal> {
        let tries = 3 * count + 24;
        self.admit(&self.sown(point, tries), count as f64, room)?;
        let (grid, liquid, water) = (self.grid(), self.index_of(slot).unwrap_or_default(), &bodies[slot as usize]);
        let (mut places, mut generator) = (Vec::with_capacity(count), Generator::new(self.made.into()));
        // A crowd on one spot would have more neighbours than a drop can list, so the search goes further out instead.
        for (tries, room) in [(tries, Taken::ROOM), (tries + 200, Taken::HOLE), (tries + 3000, Taken::HOLE)] {
            let area = self.sown(point, tries);
            let (proxies, mut found) = (proxies_within(bodies, &area), Surroundings::default());
            let solids = Solids::new(bodies, &proxies, grid, 0.0);
            solids.survey(&area, 0.0, &mut found);
            if solids.burying(point, water, &found).is_some() {
                return Ok(());
            }
            let (mut taken, start) = (self.taken_within(&area), generator.between(0.0, 2.0 * PI));
            places.iter().for_each(|place| taken.add(grid.to_own(*place)));
            // A sunflower's seeds lie evenly, however many there are.
            let seed = |index: f64| unit(start + index * PI * (3.0 - 5f64.sqrt())) * ((index + 0.4) / PI).sqrt();
            let seeds = (0..tries).map(|index| point + seed(index as f64) * grid.spacing);
            let is_free = |place: &DVec2| {
                !taken.is_near(grid.to_own(*place), room) && !solids.is_between([point, *place], water, &found)
            };
            places.extend(seeds.filter(is_free).take(count - places.len()));
            if places.len() == count {
                break;
            }
        }
        let vel = grid.shrunk(vel).clamp_length_max(FASTEST_DROP);
        let drops: Vec<_> = places.into_iter().map(|place| self.new_drop(liquid, grid.to_own(place), vel)).collect();
        let count = drops.len();
        let end = self.first_filled.unwrap_or(self.drops.len());
        self.drops_mut().splice(end..end, drops);
        self.first_filled = self.first_filled.map(|first| first + count);
        Ok(())
    }

    /// The area that this many places round a point take up.
    fn sown(&self, point: DVec2, count: usize) -> Bounds {
        Bounds::of_circle(point, ((count as f64 / PI).sqrt() + 1.0) * self.spacing)
    }

    /// Gives how many it took.
    pub fn drain(&mut self, slot: u32, point: DVec2, radius: f64) -> usize {
        let (grid, liquid, before) = (self.grid(), self.index_of(slot), self.drops.len());
        self.retain(|_, drop| {
            Some(drop.liquid) != liquid || grid.to_world(drop.pos).distance_squared(point) > radius * radius
        });
        before - self.drops.len()
    }

    /// Throws the drops near a point outward, with a speed that fades to nothing at the radius.
    pub fn blast(&mut self, point: DVec2, radius: f64, speed: f64) {
        let grid = self.grid();
        for drop in self.drops_mut() {
            let offset = grid.to_world(drop.pos) - point;
            if offset.length() < radius {
                let kick = offset.normalize_or_zero() * speed * (1.0 - offset.length() / radius);
                drop.vel = (drop.vel + grid.shrunk(kick)).clamp_length_max(FASTEST_DROP);
            }
        }
    }

    /// Adds the drops of the liquid `theirs` in another fluid of the same spacing, as those of `slot`.
    pub fn copy_drops(&mut self, slot: u32, other: &Fluid, theirs: u32, room: usize) -> Result<(), Refusal> {
        self.admit(&Bounds::of_circle(other.origin, 0.0), other.count(theirs) as f64, room)?;
        let (shift, liquid) = (self.grid().to_own(other.origin), self.index_of(slot).unwrap_or_default());
        self.first_filled = self.first_filled.or(Some(self.drops.len()));
        for drop in other.drops_of(theirs) {
            let number = self.new_drop(liquid, drop.pos, drop.vel).number;
            self.drops_mut().push(Drop { pos: drop.pos + shift, liquid, number, ..*drop });
        }
        self.stiffness = self.stiffness.max(other.stiffness);
        Ok(())
    }
}

fn proxies_within(bodies: &[Body], area: &Bounds) -> Vec<Proxy> {
    let near = bodies.iter().zip(0..).filter(|(body, _)| body.active && body.placed().bounds().overlaps(area));
    near.map(|(body, slot)| Proxy::new(slot, body)).collect()
}
