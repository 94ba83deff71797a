//! The broad phase: finds the pairs whose boxes overlap during a tick.

mod space;
mod sweep_and_prune;

pub use space::{Space, StillIndex, ordered};
pub use sweep_and_prune::{Entry, SweepAndPrune};

use super::body::{Body, BodySim, Traits};
use super::make_room;
use super::tuning::{MARGIN, MAX_PAIRS, SLOP};
use crate::geometry::Bounds;
use glam::{Vec2, Vec4};

#[derive(Debug)]
pub struct TooManyPairs;

/// The output of the broad phase.
#[derive(Default)]
pub struct Pairs {
    /// The box of each awake body but the sides.
    pub boxes: Vec<Entry>,
    /// An index of those boxes.
    pub index: SweepAndPrune,
    /// Pairs of awake bodies, in no order.
    pub moving: Vec<(u32, u32)>,
    /// Whether the next stage has sorted those, and left them all there. They are then kept until some box changes.
    pub are_sorted: bool,
    /// Pairs of an awake body and a still fixed thing or a side. One body's come together, in order of creation.
    pub still: Vec<(u32, u32)>,
    /// Whether any awake body is fixed or held.
    pub has_movers: bool,
    spare: Vec<(u32, u32)>,
}

/// A box round all that a body may touch in this tick.
#[inline(always)]
pub fn reach_of(body: &Body, sim: &BodySim) -> Bounds {
    // A surface has no size, and the margin of the body that meets it is enough.
    let margin = if sim.size.is_finite() { MARGIN * f64::from(sim.size) } else { 0.0 };
    sim.swept_bounds(&body.shape, [0.0, 1.0]).grown(margin + f64::from(sim.lookout))
}

/// The body's box: its old one for as long as that fits closely round `bounds`, so that a heap at rest keeps its pairs.
#[inline(always)]
fn fatten(sim: &mut BodySim, bounds: &Bounds) -> [Vec2; 2] {
    let room = if sim.size.is_finite() { 2.0 * SLOP as f32 * sim.size } else { 0.0 };
    let (min, max) = (bounds.min.as_vec2(), bounds.max.as_vec2());
    let spare = Vec4::from((min - sim.fat_box[0], sim.fat_box[1] - max));
    if !(spare.cmpge(Vec4::ZERO) & spare.cmple(Vec4::splat(2.0 * room))).all() {
        sim.fat_box = [min - room, max + room];
    }
    sim.fat_box
}

pub fn find_pairs(space: Space, sims: &mut [BodySim], awake: &[u32], pairs: &mut Pairs) -> Result<(), TooManyPairs> {
    let mut count = 0;
    pairs.still.clear();
    pairs.has_movers = false;
    make_room(&mut pairs.boxes, awake.len());
    make_room(&mut pairs.moving, 4 * awake.len());
    pairs.index.make_room(awake.len());
    let room = space.room();
    for &slot in awake {
        let sim = &mut sims[slot as usize];
        if sim.has(Traits::SIDE) {
            continue;
        }
        let bounds = reach_of(space.body(slot), sim);
        let entry = Entry::of_corners(fatten(sim, &bounds), slot);
        match pairs.boxes.get_mut(count) {
            Some(old) => pairs.are_sorted &= (std::mem::replace(old, entry) == entry) & sim.dirty.is_empty(),
            None => {
                pairs.boxes.push(entry);
                pairs.are_sorted = false;
            }
        }
        count += 1;
        pairs.has_movers |= !sim.is_free();
        if sim.is_fixed() {
            continue;
        }
        let start = pairs.still.len();
        space.visit_fixed(&bounds, |other| pairs.still.push((slot, other)));
        if !room.encloses(&bounds) {
            space.visit_sides(&bounds, |side| pairs.still.push((slot, side)));
        }
        if pairs.still.len() > start + 1 {
            pairs.still[start..].sort_unstable_by_key(|(_, other)| sims[*other as usize].serial);
            if pairs.still.len() > MAX_PAIRS {
                return Err(TooManyPairs);
            }
        }
    }
    pairs.are_sorted &= count == pairs.boxes.len();
    pairs.boxes.truncate(count);
    if pairs.are_sorted {
        pairs.index.forget_late();
    } else {
        pairs.index.build(&pairs.boxes, [&mut pairs.moving, &mut pairs.spare]);
        pairs.index.pairs(&mut pairs.moving)?;
    }
    if pairs.moving.len() + pairs.still.len() > MAX_PAIRS { Err(TooManyPairs) } else { Ok(()) }
}
