//! Water, as drops beside the rigid bodies: weakly compressible smoothed-particle hydrodynamics (SPH).
//!
//! A drop's pressure is a spring on how crowded it is, and pushes on its neighbours and on the faces beside it. Buoyancy,
//! levels and jets all follow from that. A tick has one or more *intervals*, in which a drop keeps its neighbours and faces,
//! and an interval has *substeps*, in each of which sound travels about one spacing.
//!
//! Lengths here are in spacings from the fluid's origin, times in ticks, and a drop's mass is its liquid's density. Every sum
//! is a gather in an order that the data fixes, so threads change no bit.

mod boundary;
mod filling;
#[allow(unsafe_code)]
mod kernel;
mod neighbours;
mod proxies;
mod reading;
mod shore;
mod step;
mod uplift;

pub use filling::Refusal;
pub use proxies::Rigid;
pub use step::Workspace;

use crate::geometry::Pose;
use glam::{DVec2, Vec2};
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

/// How far from the origin a drop can be, in spacings. One that goes further is gone.
const FURTHEST: f32 = 16_000.0;

/// What the drops of one `Water` have in common. Its gravity, its tag and what it ignores are those of the body in its slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Liquid {
    pub slot: u32,
    pub density: f64,
    /// Kinematic, in square pixels a tick.
    pub viscosity: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Drop {
    pos: Vec2,
    vel: Vec2,
    /// By what share it is more crowded than at rest, apart from its slack, and a running mean of that.
    strain: f32,
    mean_strain: f32,
    /// Crowding that came at a stroke, as by a pour. It pushes on nothing, and is handed to the strain bit by bit.
    slack: f32,
    /// The force of viscosity.
    drag: Vec2,
    /// An index among the fluid's liquids.
    liquid: u32,
    /// In order of making.
    number: u32,
}

/// All the drops of one spacing, which meet each other.
#[derive(Clone, Debug)]
pub struct Fluid {
    /// In pixels. A drop stands for a square with this side.
    pub spacing: f64,
    origin: DVec2,
    /// A liquid that has left leaves its place for the next.
    liquids: Vec<Option<Liquid>>,
    drops: Arc<Vec<Drop>>,
    made: u32,
    /// The drops from this one on were filled in since the last step, and give way to solids that were made after them.
    first_filled: Option<usize>,
    /// The square of the speed of sound, which follows the mean pressure, and how many intervals the next tick needs.
    stiffness: f32,
    intervals: u32,
    /// For each body that it touches, by slot: its serial, and where its proxy ended the last tick.
    wet: BTreeMap<u32, (u64, Pose)>,
    /// The drops' indices in order of x, made when a question first needs them.
    by_x: OnceLock<Arc<[u32]>>,
}

impl Fluid {
    pub fn new(spacing: f64) -> Self {
        let (origin, liquids, drops, wet, by_x) = Default::default();
        Self { spacing, origin, liquids, drops, made: 0, first_filled: None, stiffness: 0.0, intervals: 1, wet, by_x }
    }

    fn index_of(&self, slot: u32) -> Option<u32> {
        self.liquids.iter().position(|it| it.is_some_and(|it| it.slot == slot)).map(|index| index as u32)
    }

    pub fn has(&self, slot: u32) -> bool {
        self.index_of(slot).is_some()
    }

    pub fn has_liquids(&self) -> bool {
        self.liquids.iter().any(Option::is_some)
    }

    /// Adds it, or changes the one with its slot.
    pub fn set_liquid(&mut self, liquid: Liquid) {
        match self.index_of(liquid.slot).map(|it| it as usize).or(self.liquids.iter().position(Option::is_none)) {
            Some(index) => self.liquids[index] = Some(liquid),
            None => self.liquids.push(Some(liquid)),
        }
    }

    /// Takes its drops too.
    pub fn remove_liquid(&mut self, slot: u32) {
        if let Some(index) = self.index_of(slot) {
            self.retain(|_, drop| drop.liquid != index);
            self.liquids[index as usize] = None;
        }
    }

    /// A copy with the drops of one liquid alone.
    pub fn only(&self, slot: u32) -> Self {
        let liquids = self.index_of(slot).map(|index| self.liquids[index as usize]).into_iter().collect();
        let drops = Arc::new(self.drops_of(slot).map(|drop| Drop { liquid: 0, ..*drop }).collect());
        Self { origin: self.origin, liquids, drops, stiffness: self.stiffness, ..Self::new(self.spacing) }
    }

    pub fn len(&self) -> usize {
        self.drops.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.drops[..])
    }

    fn drops_mut(&mut self) -> &mut Vec<Drop> {
        self.by_x.take();
        Arc::make_mut(&mut self.drops)
    }

    fn new_drop(&mut self, liquid: u32, pos: Vec2, vel: Vec2) -> Drop {
        self.made = self.made.wrapping_add(1);
        Drop { pos, vel, liquid, number: self.made, ..Drop::default() }
    }

    /// `keeps` is given each drop's index too.
    fn retain(&mut self, mut keeps: impl FnMut(usize, &Drop) -> bool) {
        let (first_filled, mut index, mut gone_before) = (self.first_filled.unwrap_or(0), 0, 0);
        self.drops_mut().retain(|drop| {
            let stays = keeps(index, drop);
            gone_before += usize::from(!stays && index < first_filled);
            index += 1;
            stays
        });
        self.first_filled = self.first_filled.map(|first| first - gone_before);
    }

    fn grid(&self) -> Grid {
        Grid { origin: self.origin, spacing: self.spacing }
    }
}

/// Converts between pixels and the fluid's own coordinates.
#[derive(Clone, Copy)]
struct Grid {
    origin: DVec2,
    spacing: f64,
}

impl Grid {
    #[inline]
    fn to_world(self, pos: Vec2) -> DVec2 {
        self.origin + pos.as_dvec2() * self.spacing
    }

    #[inline]
    fn to_own(self, point: DVec2) -> Vec2 {
        self.shrunk(point - self.origin)
    }

    /// For a vector that is no place.
    #[inline]
    fn shrunk(self, vector: DVec2) -> Vec2 {
        (vector / self.spacing).as_vec2()
    }
}
