//! The broad phase: finds the pairs whose boxes overlap during a tick.

mod late;
mod layers;
mod space;
mod sweep_and_prune;

pub use late::{LateBoxes, Link};
pub use layers::{GrowingIndex, MovingIndex};
pub use space::{Space, StillIndex, ordered, tree_of_fixed};
pub use sweep_and_prune::{Entry, Sorting, SweepAndPrune};

use super::NONE;
use super::body::{Body, BodySim, Flight, Traits};
use super::memory::{Arena, List};
use super::tuning::{BODIES_A_TASK, BOX_ROOM, CREEPING_BOX_ROOM, MARGIN};
use crate::crew::{Crew, Parts, Spares, task_size};
use crate::geometry::Bounds;
use crate::limits;
use crate::simd::prefetch_ahead;
use glam::Vec4;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Debug)]
pub struct TooManyPairs;

/// The output of the broad phase. The awake list is cut into chunks.
#[derive(Default)]
pub struct Pairs {
    pub chunk_size: usize,
    pub awake_count: usize,
    /// An index of the boxes of the awake bodies.
    pub index: MovingIndex,
    /// How many pairs there are within it.
    moving_count: usize,
    lists: Spares<Vec<(u32, u32)>>,
    /// Whether the next stage has sorted those pairs, and still has them all. It then keeps them until some box or body changes.
    pub are_sorted: bool,
    pub chunks: Parts<Chunk>,
    pub survey: Survey,
}

#[derive(Default)]
pub struct Chunk {
    /// Pairs of an awake body and a still fixed thing or a side. One body's come together, in order of creation.
    pub still: Vec<(u32, u32)>,
    survey: Survey,
}

/// What some awake bodies are like.
#[derive(Clone, Copy, Default)]
pub struct Survey {
    /// Whether any has a new box, or was edited, or is not in the index.
    has_changed: bool,
    /// Whether any is held, or is fixed and moves.
    pub has_movers: bool,
    /// Whether any has yet to be released. In a gas none has.
    pub has_unreleased: bool,
    /// How many ignore their own tag.
    aloof: usize,
}

impl Survey {
    #[inline(always)]
    fn of(sim: &BodySim, is_listed: bool) -> Self {
        Self {
            has_changed: sim.flight.contains(Flight::REFITTED) | !sim.dirty.is_empty() | !is_listed,
            has_movers: !(sim.is_free() || sim.stands_still()),
            has_unreleased: !sim.is_released(),
            aloof: sim.has(Traits::ALOOF).into(),
        }
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self {
            has_changed: self.has_changed | other.has_changed,
            has_movers: self.has_movers | other.has_movers,
            has_unreleased: self.has_unreleased | other.has_unreleased,
            aloof: self.aloof + other.aloof,
        }
    }
}

/// Counts the pairs that all tasks have found, so that they stop before they run out of memory.
#[derive(Default)]
pub struct PairCount(AtomicUsize);

impl PairCount {
    /// Says whether there are still few enough.
    #[inline]
    fn add(&self, count: usize) -> bool {
        self.0.fetch_add(count, Ordering::Relaxed) + count <= limits::PAIRS
    }
}

/// A box round all that a body may touch in this tick.
#[inline(always)]
pub fn reach_of(body: &Body, sim: &BodySim) -> Bounds {
    // A surface has no size, and the margin of the body that meets it is enough.
    let margin = if sim.size.is_finite() { MARGIN * f64::from(sim.size) } else { 0.0 };
    sim.swept_bounds(&body.shape, [0.0, 1.0]).grown(margin + f64::from(sim.lookout))
}

/// Gives a body its box for this tick. It keeps its old one while that fits closely, so that a heap at rest keeps its pairs.
///
/// One new box has the whole index built again. So the boxes of a heap that creeps are renewed together, on the ticks that
/// are `is_due`, before any has to be.
#[inline(always)]
pub fn fit_box(body: &Body, sim: &mut BodySim, is_due: bool) {
    if sim.has(Traits::SIDE) {
        return;
    }
    let creeps = !sim.has(Traits::ROUND) && sim.travel < MARGIN as f32 * sim.size;
    let share = if creeps { CREEPING_BOX_ROOM } else { BOX_ROOM };
    let (bounds, room) = (reach_of(body, sim), if sim.size.is_finite() { share * sim.size } else { 0.0 });
    let (min, max) = (bounds.min.as_vec2(), bounds.max.as_vec2());
    let spare = Vec4::from((min - sim.fat_box[0], sim.fat_box[1] - max));
    if !(spare - room).abs().cmple(Vec4::splat(if is_due { room / 2.0 } else { room })).all() {
        sim.fat_box = [min - room, max + room];
        sim.flight |= Flight::REFITTED;
    }
}

impl Pairs {
    /// Finds each awake body's pairs with what stands still, and gives its box. That of a side, or of a fixed thing that
    /// stands still, has the id `NONE`.
    ///
    /// It also shows each body, with its slot and its index in the awake list, to `visit`, which saves the next stage a pass
    /// over them all.
    pub fn find_still<'a>(
        &mut self,
        (crew, arena): (Crew, &Arena<'a>),
        space: Space,
        sims: &[BodySim],
        awake: &[u32],
        count: &PairCount,
        visit: impl Fn(u32, usize, &BodySim) + Sync,
    ) -> List<'a, Entry> {
        self.are_sorted &= std::mem::replace(&mut self.awake_count, awake.len()) == awake.len();
        let mut boxes = arena.filled(awake.len(), Entry::default());
        self.chunk_size = task_size(awake.len(), BODIES_A_TASK);
        let chunks = self.chunks.resize(awake.len().div_ceil(self.chunk_size));
        let tasks = awake.chunks(self.chunk_size).zip(boxes.chunks_mut(self.chunk_size)).zip(&mut *chunks);
        let size = self.chunk_size;
        crew.each(tasks.enumerate(), |(task, ((slots, boxes), chunk))| {
            chunk.fill(space, sims, slots, boxes, count);
            slots.iter().zip(task * size..).for_each(|(slot, rank)| visit(*slot, rank, &sims[*slot as usize]));
        });
        self.survey = chunks.iter().map(|chunk| chunk.survey).fold(Survey::default(), Survey::and);
        self.are_sorted &= !self.survey.has_changed;
        boxes
    }

    /// Brings the index up to date with the boxes.
    pub fn build_index(&mut self, space: Space, sims: &[BodySim], boxes: &[Entry], sorting: &mut Sorting) {
        if !self.are_sorted {
            self.index.build(space, sims, boxes, self.survey.aloof, sorting);
        }
    }

    /// Finds the pairs within the index, unless they `are_sorted`. They come in no order, in a list for each of the `outputs`,
    /// which `take` may change.
    pub fn find_moving<T: Send>(
        &mut self,
        crew: Crew,
        count: &PairCount,
        outputs: &mut [T],
        take: impl Fn(&mut Vec<(u32, u32)>, &mut T) + Sync,
    ) -> Result<(), TooManyPairs> {
        if self.are_sorted {
            count.add(self.moving_count);
        } else {
            let (before, tasks) = (count.0.load(Ordering::Relaxed), outputs.len());
            crew.each(outputs.iter_mut().enumerate(), |(task, output)| {
                self.lists.lend(|pairs| {
                    pairs.clear();
                    self.index.pairs([task, tasks], pairs, count);
                    take(pairs, output);
                });
            });
            self.moving_count = count.0.load(Ordering::Relaxed) - before;
        }
        if count.add(0) { Ok(()) } else { Err(TooManyPairs) }
    }
}

impl Chunk {
    fn fill(&mut self, space: Space, sims: &[BodySim], slots: &[u32], boxes: &mut [Entry], count: &PairCount) {
        self.still.clear();
        let (room, mut counted, mut survey) = (space.room(), 0, Survey::default());
        // Where nothing stands but the sides, a box that is well inside them has no pair.
        let open = (space.still.fixed.is_empty() && space.still.edited.is_empty()).then(|| Entry::well_inside(&room));
        for (&slot, entry) in slots.iter().zip(boxes) {
            let sim = &sims[slot as usize];
            prefetch_ahead(sim);
            let is_listed = !(sim.has(Traits::SIDE) || sim.stands_still());
            *entry = Entry::of_corners(sim.fat_box, if is_listed { slot } else { NONE });
            survey = survey.and(Survey::of(sim, is_listed));
            if sim.is_fixed() || open.is_some_and(|open| open.encloses(entry)) {
                continue;
            }
            let (bounds, start) = (entry.bounds(), self.still.len());
            space.visit_fixed(&bounds, |other| self.still.push((slot, other)));
            if !room.encloses(&bounds) {
                space.visit_sides(&bounds, |side| self.still.push((slot, side)));
            }
            if self.still.len() > start + 1 {
                self.still[start..].sort_unstable_by_key(|(_, other)| sims[*other as usize].serial);
                if self.still.len() > counted + 1024
                    && !count.add(self.still.len() - std::mem::replace(&mut counted, self.still.len()))
                {
                    return;
                }
            }
        }
        count.add(self.still.len() - counted);
        self.survey = survey;
    }
}
