//! Sorts the bodies, contacts and joints by the job that solves them, so that each job has a stretch of every list.

use super::{Effort, Islands, Run, keeper};
use crate::crew::{Crew, task_size};
use crate::physics::NONE;
use crate::physics::contact::{BallContact, Contacts, Found, Manifold, PairState, Point};
use crate::physics::memory::{HEAP_PAIRS, make_room};
use smallvec::SmallVec;
use std::ops::Range;

/// Small islands with one schedule share a job up to this many contacts, so that they fill the SIMD lanes and still fit
/// in the cache. No result depends on it.
const SHARED_JOB: u32 = 1500;

/// One piece of work for a solver: an island, or several that don't touch. No two jobs share a free body.
#[derive(Clone)]
pub struct Job<'a> {
    pub number: u32,
    pub effort: Effort,
    /// Slots, in order of creation.
    pub bodies: &'a [u32],
    /// The place of its first body among those of all jobs.
    pub first_place: u32,
    /// Its stretches of the lists of [`Contacts`]. Some of the manifolds may have no points.
    pub manifolds: Range<usize>,
    pub points: Range<usize>,
    pub balls: Range<usize>,
    /// Indices into the list of joints.
    pub joints: &'a [u32],
    /// For the direct solver, the other pairs within the island that may meet.
    pub swept: &'a [(u32, u32)],
}

impl Job<'_> {
    pub fn places(&self) -> Range<usize> {
        self.first_place as usize..self.first_place as usize + self.bodies.len()
    }

    /// A rough measure of its work.
    pub fn weight(&self) -> usize {
        let count = self.points.len() + self.balls.len() + self.joints.len();
        if self.effort == Effort::Direct { 4 * (count + self.bodies.len()) } else { count }
    }
}

/// Items sorted by job, and otherwise in the order in which they came.
#[derive(Default)]
struct ByJob<T> {
    items: Vec<T>,
    starts: Vec<u32>,
}

impl<T: Clone + Default> ByJob<T> {
    /// Takes each item with its job, which may be `NONE`.
    #[inline]
    fn fill(&mut self, jobs: usize, items: impl Iterator<Item = (T, u32)> + Clone) {
        let items = items.filter(|(_, job)| *job != NONE);
        self.starts.clear();
        self.starts.resize(jobs + 2, 0);
        items.clone().for_each(|(_, job)| self.starts[job as usize + 2] += 1);
        (2..jobs + 2).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.items.resize(self.starts[jobs + 1] as usize, T::default());
        items.for_each(|(item, job)| {
            let cursor = &mut self.starts[job as usize + 1];
            self.items[*cursor as usize] = item;
            *cursor += 1;
        });
    }

    fn of(&self, job: usize) -> &[T] {
        &self.items[self.starts[job] as usize..self.starts[job + 1] as usize]
    }
}

#[derive(Default)]
pub struct Jobs {
    efforts: Vec<Effort>,
    bodies: ByJob<u32>,
    joints: ByJob<u32>,
    swept: ByJob<(u32, u32)>,
    /// The part of each run, and its index there. Those that no job needs come last.
    runs: ByJob<[u32; 2]>,
    /// For each run, the first of its manifolds, points and ball contacts in the sorted lists; and then the ends of those.
    firsts: Vec<[u32; 3]>,
    old_points: Vec<Point>,
    /// By slot, the body's place among those of all jobs, or `NONE`.
    pub places: Vec<u32>,
}

impl Jobs {
    pub fn len(&self) -> usize {
        self.efforts.len()
    }

    pub fn body_count(&self) -> usize {
        self.bodies.items.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Job<'_>> {
        (0..self.len()).map(|job| self.get(job))
    }

    #[inline]
    pub fn get(&self, job: usize) -> Job<'_> {
        let [first, end] = [job, job + 1].map(|job| self.firsts[self.runs.starts[job] as usize]);
        let [manifolds, points, balls] = [0, 1, 2].map(|list| first[list] as usize..end[list] as usize);
        Job {
            number: job as u32,
            effort: self.efforts[job],
            bodies: self.bodies.of(job),
            first_place: self.bodies.starts[job],
            manifolds,
            points,
            balls,
            joints: self.joints.of(job),
            swept: self.swept.of(job),
        }
    }

    /// Makes the jobs, and replaces the last tick's contacts with the new ones in order of job.
    pub fn build(
        &mut self,
        crew: Crew,
        (islands, numbers): (&mut Islands, &mut [u32]),
        awake: &[u32],
        found: &[Found],
        swept: &[Vec<(u32, u32)>],
        contacts: &mut Contacts,
    ) {
        self.assign(islands, numbers, awake);
        let jobs = self.efforts.len();
        let job_of = |slot: u32| numbers[slot as usize];
        let awake = if jobs == 0 { &[] } else { awake };
        make_room(&mut self.bodies.items, awake.len());
        self.bodies.fill(jobs, awake.iter().map(|slot| (*slot, job_of(*slot))));
        self.places.clear();
        self.places.resize(numbers.len(), NONE);
        self.bodies.items.iter().zip(0..).for_each(|(slot, place)| self.places[*slot as usize] = place);
        self.joints.fill(jobs, islands.live_joints.iter().map(|(index, [a, _])| (*index, job_of(*a))));
        let is_direct = |job: u32| self.efforts.get(job as usize) == Some(&Effort::Direct);
        let swept = if self.efforts.contains(&Effort::Direct) { swept } else { &[] };
        let swept = swept.iter().flatten().filter(|(a, b)| is_direct(job_of(*a)) && job_of(*a) == job_of(*b));
        self.swept.fill(jobs, swept.map(|pair| (*pair, job_of(pair.0))));
        let job_of_run = |run: &Run, part: &Found| {
            let slot = match run.balls.is_empty() {
                true => keeper(&part.manifolds[run.manifolds.start as usize]),
                false => part.balls[run.balls.start as usize].a,
            };
            job_of(slot).min(jobs as u32)
        };
        let runs = islands.runs.iter().zip(found).zip(0..).flat_map(|((runs, found), part)| {
            runs.iter().zip(0..).map(move |(run, index)| ([part, index], job_of_run(run, found)))
        });
        self.runs.fill(jobs + 1, runs);
        self.gather(crew, &islands.runs, found, contacts);
    }

    /// Gives each island a job, and turns the numbers of the bodies' islands into those of their jobs.
    fn assign(&mut self, islands: &mut Islands, numbers: &mut [u32], awake: &[u32]) {
        self.efforts.clear();
        // For each schedule, the job that is being filled and its contacts so far.
        let mut open = SmallVec::<[(Effort, u32, u32); 16]>::new();
        for &slot in awake {
            let Some(census) = islands.censuses.get_mut(numbers[slot as usize] as usize) else { continue };
            if census.job == NONE {
                let may_share = census.effort != Effort::Direct && census.joints == 0 && census.points < SHARED_JOB;
                match open.iter_mut().find(|(effort, ..)| may_share && *effort == census.effort) {
                    Some((_, job, points)) => {
                        census.job = *job;
                        *points += census.points;
                        open.retain(|(.., points)| *points < SHARED_JOB);
                    }
                    None => {
                        census.job = self.efforts.len() as u32;
                        self.efforts.push(census.effort);
                        open.extend(may_share.then_some((census.effort, census.job, census.points)));
                    }
                }
            }
            numbers[slot as usize] = census.job;
        }
    }

    fn gather(&mut self, crew: Crew, runs: &[Vec<Run>], parts: &[Found], contacts: &mut Contacts) {
        let run_at = |[part, index]: &[u32; 2]| &runs[*part as usize][*index as usize];
        self.firsts.clear();
        let mut end = [0; 3];
        for run in self.runs.items.iter().map(run_at) {
            self.firsts.push(end);
            end = [end[0] + run.manifolds.len() as u32, end[1] + run.points, end[2] + run.balls.len() as u32];
        }
        self.firsts.push(end);
        contacts.touches.clear();
        // In a steady heap each recycled point is already where it belongs.
        let stays =
            |(run, first): (&Run, &[u32; 3])| run.old_starts.is_none_or(|starts| starts == [first[1].cast_signed(); 2]);
        let do_recycled_stay = self.runs.items.iter().map(run_at).zip(&self.firsts).all(stays);
        if !do_recycled_stay {
            std::mem::swap(&mut contacts.points, &mut self.old_points);
        }
        make_room(&mut contacts.balls, if end[2] == 0 { 0 } else { HEAP_PAIRS * self.places.len() });
        contacts.manifolds.resize(end[0] as usize, Manifold::default());
        contacts.points.resize(end[1] as usize, Point::default());
        contacts.balls.resize(end[2] as usize, BallContact::default());

        // A task takes the runs that start within its share of all the contacts.
        let weight = |first: &[u32; 3]| (first[1] + first[2]) as usize;
        let (size, mut start) = (task_size(weight(&end), 1024), 0);
        let (mut manifolds, mut points, mut balls) =
            (&mut contacts.manifolds[..], &mut contacts.points[..], &mut contacts.balls[..]);
        let firsts = &self.firsts[..self.runs.items.len()];
        let tasks = firsts.chunk_by(|x, y| weight(x) / size == weight(y) / size).map(|firsts| {
            let (runs, end) = (&self.runs.items[start..][..firsts.len()], self.firsts[start + firsts.len()]);
            let lengths = [0, 1, 2].map(|list| ..(end[list] - firsts[0][list]) as usize);
            start += firsts.len();
            let lists = (
                manifolds.split_off_mut(lengths[0]),
                points.split_off_mut(lengths[1]),
                balls.split_off_mut(lengths[2]),
            );
            (runs, firsts, lists)
        });
        crew.each(tasks, |(runs, firsts, lists)| {
            let (Some(manifolds), Some(points), Some(balls)) = lists else { return };
            for (address, first) in runs.iter().zip(firsts) {
                let (run, part) = (run_at(address), &parts[address[0] as usize]);
                let at = [0, 1, 2].map(|list| (first[list] - firsts[0][list]) as usize);
                let stretch = |range: &Range<u32>| range.start as usize..range.end as usize;
                let mut place = at[1];
                for (new, old) in manifolds[at[0]..].iter_mut().zip(&part.manifolds[stretch(&run.manifolds)]) {
                    *new = Manifold { first: firsts[0][1] + place as u32, ..*old };
                    if !(old.is_recycled & do_recycled_stay) & (old.count > 0) {
                        let source = if old.is_recycled { &self.old_points } else { part.points };
                        match (&mut points[place..][..old.count.into()], &source[old.range()]) {
                            // A copy of a known length is not a call.
                            ([new], [old]) => *new = *old,
                            ([first, second], [one, other]) => (*first, *second) = (*one, *other),
                            (new, old) => new.copy_from_slice(old),
                        }
                    }
                    place += usize::from(old.count);
                }
                balls[at[2]..][..run.balls.len()].copy_from_slice(&part.balls[stretch(&run.balls)]);
            }
        });
        // The sides of a ball that is in no job are left to its law.
        let unneeded = self.firsts[self.runs.starts[self.efforts.len()] as usize][0] as usize;
        contacts.manifolds[unneeded..].iter_mut().for_each(|manifold| manifold.state = PairState::Apart);
    }
}
