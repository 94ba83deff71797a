//! The index of the moving bodies.
//!
//! A swarm of sparks that pass through each other would make a pair of every two. So each large swarm is a layer with an
//! index of its own, and only layers that can meet are compared. That leaves out no pair that would collide or be sensed.

use super::late::{LateBoxes, Link, MOST_CELLS};
use super::{Entry, PairCount, Sorting, Space, SweepAndPrune};
use crate::physics::NONE;
use crate::physics::body::{Body, BodySim, Traits};
use crate::physics::memory::{Arena, List};
use smallvec::SmallVec;
use std::sync::Arc;

/// Layer 0 has every body that is in no swarm.
const MOST_LAYERS: usize = 16;
/// Fewer bodies than this are not worth an index.
const LEAST_SWARM: usize = 64;

#[derive(Default)]
struct Layer {
    boxes: Vec<Entry>,
    strips: SweepAndPrune,
    /// A bit for each layer whose bodies can meet its own.
    meets: u16,
    /// It isn't if nothing can meet it.
    is_built: bool,
}

#[derive(Default)]
pub struct MovingIndex {
    layers: crate::crew::Parts<Layer>,
    /// By slot, the layer. It is empty if there are no swarms.
    numbers: Vec<u8>,
}

/// Bodies with one tag, which ignore the same tags, their own among them.
struct Swarm<'a> {
    first: &'a Body,
    count: usize,
}

fn ignored_tags(body: &Body) -> &[Arc<[u8]>] {
    body.ignore.as_ref().map_or(&[], |ignore| &ignore.tags)
}

impl Swarm<'_> {
    fn admits(&self, body: &Body) -> bool {
        Arc::ptr_eq(&self.first.material, &body.material)
            || (self.first.tag == body.tag && ignored_tags(self.first) == ignored_tags(body))
    }

    fn ignores(&self, other: &Self) -> bool {
        other.first.tag.as_ref().is_some_and(|tag| ignored_tags(self.first).contains(tag))
    }
}

impl MovingIndex {
    /// `aloof` is the number of bodies that ignore their own tag.
    pub(super) fn build(
        &mut self,
        space: Space,
        sims: &[BodySim],
        boxes: &[Entry],
        aloof: usize,
        sorting: &mut Sorting,
    ) {
        self.numbers.clear();
        if aloof < LEAST_SWARM {
            let layer = &mut self.layers.resize(1)[0];
            (layer.meets, layer.is_built) = (1, true);
            return layer.strips.build(boxes, sorting);
        }
        self.numbers.resize(sims.len(), 0);
        let listed = || boxes.iter().filter(|entry| entry.id != NONE);
        let mut swarms = SmallVec::<[Swarm; MOST_LAYERS]>::new();
        for entry in listed().filter(|entry| sims[entry.id as usize].has(Traits::ALOOF)) {
            let body = space.body(entry.id);
            let index = swarms.iter().position(|swarm| swarm.admits(body)).unwrap_or(swarms.len());
            if index == swarms.len() && index + 1 < MOST_LAYERS {
                swarms.push(Swarm { first: body, count: 0 });
            }
            if let Some(swarm) = swarms.get_mut(index) {
                swarm.count += 1;
                self.numbers[entry.id as usize] = index as u8 + 1;
            }
        }
        let layers = self.layers.resize(swarms.len() + 1);
        layers.iter_mut().for_each(|layer| layer.boxes.clear());
        for entry in listed() {
            let number = &mut self.numbers[entry.id as usize];
            if *number > 0 && swarms[usize::from(*number) - 1].count < LEAST_SWARM {
                *number = 0;
            }
            layers[usize::from(*number)].boxes.push(*entry);
        }
        // A sleeper that is struck looks ahead as a body of layer 0.
        let is_used = |(number, layer): &(usize, &Layer)| {
            !layer.boxes.is_empty() || (*number == 0 && !space.still.free.is_empty())
        };
        let used: u16 = layers.iter().enumerate().filter(is_used).map(|(number, _)| 1 << number).sum();
        for (own, layer) in layers.iter_mut().enumerate() {
            let can_meet = |other: &usize| match (own.checked_sub(1), other.checked_sub(1)) {
                (Some(own), Some(other)) => {
                    !swarms[own].ignores(&swarms[other]) && !swarms[other].ignores(&swarms[own])
                }
                _ => true,
            };
            layer.meets = used & (0..=swarms.len()).filter(can_meet).map(|other| 1 << other).sum::<u16>();
            layer.is_built = layer.meets != 0 && used >> own & 1 != 0;
            if layer.is_built {
                layer.strips.build(&layer.boxes, sorting);
            }
        }
    }

    /// Appends the pairs that fall to one task of so many.
    pub(super) fn pairs(&self, [task, tasks]: [usize; 2], pairs: &mut Vec<(u32, u32)>, count: &PairCount) {
        if self.layers[0].is_built {
            self.layers[0].strips.pairs([task, tasks], pairs, count);
        }
        for (own, layer) in self.layers.iter().enumerate().filter(|(_, layer)| layer.is_built) {
            for other in (0..own).filter(|other| layer.meets >> other & 1 != 0).map(|other| &self.layers[other]) {
                let (few, many) = if layer.boxes.len() < other.boxes.len() { (layer, other) } else { (other, layer) };
                for entry in few.boxes.iter().skip(task).step_by(tasks) {
                    let start = pairs.len();
                    many.strips.visit(entry, |id| pairs.push((entry.id, id)));
                    if pairs.len() > start && !count.add(pairs.len() - start) {
                        return;
                    }
                }
            }
        }
    }

    #[inline]
    fn number_of(&self, slot: u32) -> usize {
        self.numbers.get(slot as usize).map_or(0, |number| usize::from(*number))
    }

    /// The numbers of the layers whose bodies the one in `slot` can meet.
    #[inline]
    fn layers_for(&self, slot: u32) -> impl Iterator<Item = usize> + use<> {
        let meets = self.layers[self.number_of(slot)].meets;
        (0..self.layers.len()).filter(move |number| meets >> number & 1 != 0)
    }

    /// Visits each body whose box overlaps that of `area`, unless its layer shows that it can't meet the body `area.id`.
    #[inline]
    pub fn visit(&self, area: &Entry, mut visit: impl FnMut(u32)) {
        self.layers_for(area.id).for_each(|number| self.layers[number].strips.visit(area, &mut visit));
    }
}

/// The index, and the boxes of the paths that have changed since it was built.
pub struct GrowingIndex<'a> {
    built: &'a MovingIndex,
    /// By layer, once it has any.
    late: List<'a, Option<LateInArena<'a>>>,
}

type LateInArena<'a> = LateBoxes<List<'a, u32>, List<'a, Link>>;

impl<'a> GrowingIndex<'a> {
    pub fn new(arena: &Arena<'a>, built: &'a MovingIndex) -> Self {
        Self { built, late: arena.collect(built.layers.iter().map(|_| None)) }
    }

    /// Its body's older boxes stay.
    #[inline]
    pub fn add(&mut self, arena: &Arena<'a>, entry: Entry) {
        let number = self.built.number_of(entry.id);
        let Layer { strips, is_built: true, .. } = &self.built.layers[number] else { return };
        let late =
            self.late[number].get_or_insert_with(|| LateBoxes::new(strips, |count, none| arena.filled(count, none)));
        arena.grow(&mut late.links, MOST_CELLS);
        late.add(entry);
    }

    /// As [`MovingIndex::visit`], but a body may come more than once.
    #[inline]
    pub fn visit(&self, area: &Entry, mut visit: impl FnMut(u32)) {
        for number in self.built.layers_for(area.id) {
            self.built.layers[number].strips.visit(area, &mut visit);
            if let Some(late) = &self.late[number] {
                late.visit(area, &mut visit);
            }
        }
    }
}
