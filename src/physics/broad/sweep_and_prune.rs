//! Finds overlapping boxes among many that move.
//!
//! The plane is cut into level strips about two boxes high. A box is listed in each strip that it crosses, and each
//! strip is sorted along x, so a box is compared only with those beside it. A boulder among sand just takes more strips.

use super::PairCount;
use crate::geometry::Bounds;
use crate::physics::NONE;
use crate::physics::memory::{Arena, List, make_room};
use glam::{DVec2, Vec2, Vec4};
use smallvec::SmallVec;

/// A box that crosses more strips than this is kept apart, and compared with everything near it.
const MOST_STRIPS: i64 = 255;
/// Strips this many apart share a list, so the world needs no edge. It is over twice `MOST_STRIPS`.
const LISTS: usize = 2048;
/// A search finds its start to within this many entries, from an index that is small enough to stay in the cache.
const STRIDE: usize = 8;
/// Marks the entry of a box in its topmost strip.
const TOPMOST: u32 = 1 << 31;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Entry {
    left: f32,
    right: f32,
    top: f32,
    bottom: f32,
    pub id: u32,
}

impl Entry {
    #[inline]
    pub fn new(bounds: &Bounds, id: u32) -> Self {
        // Rounding to f32 keeps order, so boxes that overlap still do.
        Self::of_corners([bounds.min.as_vec2(), bounds.max.as_vec2()], id)
    }

    #[inline]
    pub fn of_corners([min, max]: [Vec2; 2], id: u32) -> Self {
        Self { left: min.x, right: max.x, top: min.y, bottom: max.y, id }
    }

    /// A box such that `area` encloses the `bounds` of any that this encloses.
    pub(super) fn well_inside(area: &Bounds) -> Self {
        let error = |corner: DVec2| corner.abs().min(DVec2::MAX) * f64::from(4.0 * f32::EPSILON);
        Self::new(&Bounds { min: area.min + error(area.min), max: area.max - error(area.max) }, NONE)
    }

    /// It is grown by as much as rounding to f32 can have taken.
    #[inline]
    pub fn bounds(&self) -> Bounds {
        let (min, max) = (Vec2::new(self.left, self.top).as_dvec2(), Vec2::new(self.right, self.bottom).as_dvec2());
        let error = |corner: DVec2| corner.abs() * f64::from(f32::EPSILON);
        Bounds { min: min - error(min), max: max + error(max) }
    }

    /// Left, right, top and bottom.
    #[inline]
    pub(super) fn edges(&self) -> [f32; 4] {
        [self.left, self.right, self.top, self.bottom]
    }

    #[inline]
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let (own, other) = (
            Vec4::new(self.left, self.right, self.top, self.bottom),
            Vec4::new(other.right, other.left, other.bottom, other.top),
        );
        let signs = Vec4::new(1.0, -1.0, 1.0, -1.0);
        (own * signs).cmple(other * signs).all()
    }

    #[inline]
    pub fn encloses(&self, other: &Self) -> bool {
        let signs = Vec4::new(1.0, -1.0, 1.0, -1.0);
        (Vec4::from(self.edges()) * signs).cmple(Vec4::from(other.edges()) * signs).all()
    }
}

/// Two lists of a box's key and index, for a build to sort in.
pub struct Sorting<'a>([List<'a, (u32, u32)>; 2]);

impl<'a> Sorting<'a> {
    pub fn new(arena: &Arena<'a>, boxes: usize) -> Self {
        Self([arena.list(boxes), arena.list(boxes)])
    }
}

#[derive(Default)]
pub struct SweepAndPrune {
    per_pixel: f32,
    /// Where each list starts in `entries`.
    starts: Vec<u32>,
    entries: Vec<Entry>,
    /// For every `STRIDE`th entry, the furthest right that it or any before it in its list reaches.
    furthest: Vec<f32>,
    tall: Vec<Entry>,
}

/// A whole number that grows in step with `value`, up to four million either way. Adding 1.5 × 2²³ leaves no bits for
/// a fraction, which is far quicker than a cast.
#[inline]
pub(super) fn whole(value: f32) -> i64 {
    (value.clamp(-4e6, 4e6) + 12_582_912.0).to_bits().into()
}

impl SweepAndPrune {
    /// It leaves out the boxes whose id is `NONE`.
    pub fn build(&mut self, boxes: &[Entry], Sorting([sorted, order]): &mut Sorting) {
        make_room(&mut self.entries, 2 * boxes.len());
        self.per_pixel = 1.0 / strip_height(boxes);
        self.tall.clear();
        self.starts.clear();
        self.starts.resize(LISTS + 2, 0);
        order.clear();
        for (entry, index) in boxes.iter().zip(0..).filter(|(entry, _)| entry.id != NONE) {
            let (first, last) = self.span(entry);
            if last - first > MOST_STRIPS {
                self.tall.push(*entry);
                continue;
            }
            // Most boxes cross one strip or two, and a branch on which could not be predicted.
            self.starts[first as usize % LISTS + 2] += 1;
            self.starts[(first + 1) as usize % LISTS + 2] += u32::from(last > first);
            (first + 2..last + 1).for_each(|strip| self.starts[strip as usize % LISTS + 2] += 1);
            let bits = entry.left.to_bits();
            order.push((if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }, index));
        }
        radix_sort(order, sorted);
        for list in 2..LISTS + 2 {
            self.starts[list] += self.starts[list - 1];
        }
        let spare = self.starts[LISTS + 1];
        self.entries.resize(spare as usize + 1, Entry::default());
        for &(_, index) in sorted.iter() {
            let entry = boxes[index as usize];
            let (first, last) = self.span(&entry);
            let mut list = |strip: i64, entry: Entry| {
                let cursor = &mut self.starts[strip as usize % LISTS + 1];
                self.entries[std::hint::select_unpredictable(strip <= last, *cursor, spare) as usize] = entry;
                *cursor += u32::from(strip <= last);
            };
            list(first, Entry { id: entry.id | TOPMOST, ..entry });
            list(first + 1, entry);
            (first + 2..last + 1).for_each(|strip| list(strip, entry));
        }
        self.furthest.clear();
        for ends in self.starts[..=LISTS].windows(2).filter(|ends| ends[0] < ends[1]) {
            let mut furthest = f32::NEG_INFINITY;
            for index in ends[0] as usize..ends[1] as usize {
                furthest = if self.entries[index].right > furthest { self.entries[index].right } else { furthest };
                if index.is_multiple_of(STRIDE) {
                    self.furthest.push(furthest);
                }
            }
        }
    }

    /// How many entries it has. A box has one for each strip that it crosses.
    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The height of a strip.
    pub fn spacing(&self) -> f64 {
        1.0 / f64::from(self.per_pixel)
    }

    #[inline]
    fn span(&self, entry: &Entry) -> (i64, i64) {
        (whole(entry.top * self.per_pixel), whole(entry.bottom * self.per_pixel))
    }

    /// Appends the overlapping pairs of the built boxes that fall to one task of so many. Each falls to just one.
    pub fn pairs(&self, [task, tasks]: [usize; 2], pairs: &mut Vec<(u32, u32)>, total: &PairCount) {
        let [first, end] = [task, task + 1].map(|bound| bound * self.starts[LISTS] as usize / tasks);
        let (mut count, mut counted) = (pairs.len(), pairs.len());
        let first_list = self.starts[1..=LISTS].partition_point(|end| *end as usize <= first);
        for ends in self.starts[first_list..=LISTS].windows(2).take_while(|ends| (ends[0] as usize) < end) {
            let start = first.max(ends[0] as usize);
            let list = &self.entries[start..ends[1] as usize];
            for (index, a) in list.iter().enumerate().take(end - start) {
                for b in list[index + 1..].iter().take_while(|b| b.left <= a.right) {
                    if count == pairs.len() {
                        if !total.add(count - std::mem::replace(&mut counted, count)) {
                            return;
                        }
                        pairs.resize(count + 256, (0, 0));
                    }
                    // Written whether or not it counts, because the branch could not be predicted.
                    pairs[count] = (a.id & !TOPMOST, b.id & !TOPMOST);
                    // Two boxes share many strips, but only in the first of those is either at its top.
                    count += usize::from((a.top <= b.bottom) & (b.top <= a.bottom) & ((a.id | b.id) & TOPMOST != 0));
                }
            }
        }
        pairs.truncate(count);
        for (index, a) in self.tall.iter().enumerate().skip(task).step_by(tasks) {
            self.visit_listed(a, |id| pairs.push((a.id, id)));
            pairs.extend(self.tall[..index].iter().filter(|b| a.overlaps(b)).map(|b| (a.id, b.id)));
            if !total.add(pairs.len() - std::mem::replace(&mut counted, pairs.len())) {
                return;
            }
        }
        total.add(pairs.len() - counted);
    }

    /// Visits the id of each box that overlaps `area`.
    #[inline]
    pub fn visit(&self, area: &Entry, mut visit: impl FnMut(u32)) {
        self.visit_listed(area, &mut visit);
        self.tall.iter().filter(|entry| entry.overlaps(area)).for_each(|entry| visit(entry.id));
    }

    #[inline]
    fn visit_listed(&self, area: &Entry, mut visit: impl FnMut(u32)) {
        let (first, last) = self.span(area);
        for strip in first..(last + 1).min(first + LISTS as i64) {
            let list = self.starts[strip as usize % LISTS] as usize..self.starts[strip as usize % LISTS + 1] as usize;
            let marks = list.start.div_ceil(STRIDE)..list.end.div_ceil(STRIDE);
            let start = match self.furthest[marks.clone()].partition_point(|right| *right < area.left) {
                0 => list.start,
                passed => (marks.start + passed - 1) * STRIDE + 1,
            };
            // Most searches end a little past one stride. That is tested without a branch, since none could be predicted.
            for entries in self.entries[start..list.end].chunks(STRIDE + 2) {
                let mut overlapping = 0u32;
                for (index, entry) in entries.iter().enumerate() {
                    overlapping |= u32::from(entry.overlaps(area)) << index;
                }
                while overlapping != 0 {
                    let entry = &entries[overlapping.trailing_zeros() as usize];
                    if (entry.id & TOPMOST != 0) | ((strip == first) & (self.span(entry).0 < first)) {
                        visit(entry.id & !TOPMOST);
                    }
                    overlapping &= overlapping - 1;
                }
                if entries[entries.len() - 1].left > area.right {
                    break;
                }
            }
        }
    }
}

/// Twice the median height, raised where many boxes are far taller, so that the lists stay short in sum.
fn strip_height(boxes: &[Entry]) -> f32 {
    let sample = boxes.chunks(boxes.len() / 128 + 1).filter_map(|some| some.iter().find(|entry| entry.id != NONE));
    let mut heights: SmallVec<[_; 128]> = sample.map(|entry| entry.bottom - entry.top).collect();
    heights.sort_unstable_by(f32::total_cmp);
    let median = heights.get(heights.len() / 2).map_or(1.0, |median| median.clamp(1e-6, 1e9));
    let mean = heights.iter().map(|height| height.min(256.0 * median)).sum::<f32>() / heights.len().max(1) as f32;
    (2.0 * median).max(mean / 2.0)
}

/// Fills `sorted` with the `items`, in order of key and otherwise as they were. It leaves those in no order.
fn radix_sort(items: &mut [(u32, u32)], sorted: &mut List<(u32, u32)>) {
    sorted.clear();
    sorted.extend_from_slice_copy(items);
    if items.len() < 400 {
        sorted.sort_unstable();
    } else {
        let (mut from, mut to) = (&mut items[..], &mut sorted[..]);
        let (digit, mut counts) = (|key: u32, place: usize| (key >> (11 * place)) as usize % 2048, [[0u32; 2048]; 3]);
        from.iter().for_each(|item| (0..3).for_each(|place| counts[place][digit(item.0, place)] += 1));
        for (place, starts) in counts.iter_mut().enumerate() {
            starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            for item in from.iter() {
                let cursor = &mut starts[digit(item.0, place)];
                to[*cursor as usize] = *item;
                *cursor += 1;
            }
            (from, to) = (to, from);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Generator;
    use crate::physics::broad::LateBoxes;
    use crate::physics::memory::Reserve;

    #[test]
    fn it_finds_what_comparing_every_pair_finds() {
        let mut generator = Generator::new(3);
        let mut random_box = |id: u32| {
            let size =
                [2.0, 2.0, 2.0, 3.0, 9.0, 60.0][id as usize % 6] * if id.is_multiple_of(97) { 400.0 } else { 1.0 };
            let far = if id.is_multiple_of(5) { 30_000.0 } else { 200.0 };
            let centre = DVec2::new(generator.between(-200.0, 200.0), generator.between(-far, far));
            Entry::new(&Bounds::of_circle(centre, size * generator.fraction()), id)
        };
        let mut boxes: Vec<_> = (0..1500).map(&mut random_box).collect();
        let (mut strips, mut found) = (SweepAndPrune::default(), Vec::new());
        Reserve::default().lend(0, |arena| strips.build(&boxes, &mut Sorting::new(arena, boxes.len())));
        (0..7).for_each(|task| strips.pairs([task, 7], &mut found, &PairCount::default()));
        let mut found: Vec<_> = found.into_iter().map(|(a, b)| (a.min(b), a.max(b))).collect();
        found.sort_unstable();
        let every =
            boxes.iter().flat_map(|a| boxes.iter().filter(|b| a.id < b.id && a.overlaps(b)).map(|b| (a.id, b.id)));
        assert_eq!(found, every.collect::<Vec<_>>());

        let mut late = LateBoxes::<_, Vec<_>>::new(&strips, |count, none| vec![none; count]);
        boxes.extend((1500..1800).map(&mut random_box).inspect(|entry| late.add(*entry)));
        for area in (0..300).map(random_box) {
            let mut found = std::collections::BTreeSet::new();
            strips.visit(&area, |id| _ = found.insert(id));
            late.visit(&area, |id| _ = found.insert(id));
            assert!(found.into_iter().eq(boxes.iter().filter(|entry| entry.overlaps(&area)).map(|entry| entry.id)));
        }
    }
}
