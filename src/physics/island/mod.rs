//! Islands: the sets of bodies that contacts and joints connect. Each is solved on its own, with an effort that depends
//! on nothing outside it.

mod effort;
mod forest;
pub mod sleep;
pub mod wake;

pub use effort::{Effort, Schedule};

use super::body::BodySim;
use super::contact::{Contacts, PairState, Unresolved};
use super::joint::Joints;
use super::tuning::MEDIUM_ISLAND;
use super::{NONE, make_room};
use effort::Census;
use forest::Forest;

/// Small islands with one schedule share a job up to this many contacts, so that they fill the SIMD lanes and still fit
/// in the cache. No result depends on it.
const SHARED_JOB: u32 = 1500;

/// One piece of work for a solver: an island, or several that don't touch. No two jobs share a free body.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub number: u32,
    pub effort: Effort,
    /// Slots, in order of creation.
    pub bodies: &'a [u32],
    /// Indices into the lists of [`Contacts`], [`Joints`] and [`Unresolved::swept`].
    pub manifolds: &'a [u32],
    pub balls: &'a [u32],
    pub joints: &'a [u32],
    /// For the direct solver, the other pairs within the island that may meet.
    pub swept: &'a [u32],
}

/// Items sorted by job, and otherwise in the order in which they came.
#[derive(Default)]
struct ByJob {
    items: Vec<u32>,
    starts: Vec<u32>,
    unsorted: Vec<u32>,
    /// The job of each run, and where it starts in `unsorted`.
    runs: Vec<(u32, u32)>,
}

impl ByJob {
    /// Takes each item with its job, which may be `NONE`.
    #[inline]
    fn fill(&mut self, jobs: usize, items: impl Iterator<Item = (u32, u32)>) {
        // Items come in long runs of one job, so it is the runs that are sorted.
        self.unsorted.clear();
        self.runs.clear();
        let mut last = NONE;
        for (item, job) in items.filter(|(_, job)| *job != NONE) {
            if job != last {
                self.runs.push((job, self.unsorted.len() as u32));
                last = job;
            }
            self.unsorted.push(item);
        }
        self.runs.push((NONE, self.unsorted.len() as u32));
        self.starts.clear();
        self.starts.resize(jobs + 2, 0);
        self.runs.windows(2).for_each(|run| self.starts[run[0].0 as usize + 2] += run[1].1 - run[0].1);
        (2..jobs + 2).for_each(|index| self.starts[index] += self.starts[index - 1]);
        self.items.resize(self.unsorted.len(), 0);
        for run in self.runs.windows(2) {
            let (cursor, items) =
                (&mut self.starts[run[0].0 as usize + 1], &self.unsorted[run[0].1 as usize..run[1].1 as usize]);
            self.items[*cursor as usize..][..items.len()].copy_from_slice(items);
            *cursor += items.len() as u32;
        }
    }

    fn of(&self, job: usize) -> &[u32] {
        &self.items[self.starts[job] as usize..self.starts[job + 1] as usize]
    }
}

#[derive(Default)]
pub struct Islands {
    efforts: Vec<Effort>,
    bodies: ByJob,
    manifolds: ByJob,
    balls: ByJob,
    joints: ByJob,
    swept: ByJob,
    forest: Forest,
    /// By slot: the index of the body's island, and later that of its job.
    numbers: Vec<u32>,
    censuses: Vec<Census>,
}

impl Islands {
    pub fn jobs(&self) -> impl Iterator<Item = Job<'_>> {
        self.efforts.iter().enumerate().map(|(job, effort)| Job {
            number: job as u32,
            effort: *effort,
            bodies: self.bodies.of(job),
            manifolds: self.manifolds.of(job),
            balls: self.balls.of(job),
            joints: self.joints.of(job),
            swept: self.swept.of(job),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.efforts.is_empty()
    }

    /// Makes the jobs, and releases each awake body that is in none.
    pub fn build(
        &mut self,
        sims: &mut [BodySim],
        awake: &[u32],
        contacts: &mut Contacts,
        joints: &Joints,
        unresolved: &Unresolved,
    ) {
        self.forest.reset(sims.len());
        self.numbers.resize(sims.len(), NONE);
        self.connect(sims, contacts, joints);
        self.take_census(sims, awake, contacts, joints);
        self.join_neighbours(sims, awake, &unresolved.near);
        self.assign_jobs(sims, awake);

        let (forest, numbers, jobs) = (&self.forest, &self.numbers, self.efforts.len());
        let job_of = |slot: u32| if forest.contains(slot) { numbers[slot as usize] } else { NONE };
        // `NONE` is the largest number, so the least is the job of whichever body has one.
        let job_of_pair = |a: u32, b: u32| job_of(a).min(job_of(b));
        self.bodies.fill(jobs, awake.iter().map(|slot| (*slot, job_of(*slot))));
        let manifolds = contacts.manifolds.iter().zip(0..).filter(|(manifold, _)| manifold.count > 0);
        self.manifolds.fill(jobs, manifolds.map(|(manifold, index)| (index, job_of_pair(manifold.a, manifold.b))));
        make_room(&mut self.balls.items, contacts.balls.capacity());
        self.balls.fill(jobs, contacts.balls.iter().zip(0..).map(|(ball, index)| (index, numbers[ball.a as usize])));
        let live = live_joints(sims, joints).map(|(index, a, b)| (index, job_of_pair(a, b)));
        self.joints.fill(jobs, live);
        let is_direct = |job: u32| self.efforts.get(job as usize) == Some(&Effort::Direct);
        let swept = if self.efforts.contains(&Effort::Direct) { &unresolved.swept[..] } else { &[] };
        let swept = swept.iter().zip(0..).filter(|((a, b), _)| is_direct(job_of(*a)) && job_of(*a) == job_of(*b));
        self.swept.fill(jobs, swept.map(|((a, _), index)| (index, job_of(*a))));
        for manifold in
            contacts.manifolds.iter_mut().filter(|manifold| manifold.is_lawful && job_of(manifold.a) == NONE)
        {
            manifold.state = PairState::Apart;
        }
    }

    /// A fixed or held body connects nothing, and a ball that has only its law's sides is in no island.
    fn connect(&mut self, sims: &[BodySim], contacts: &Contacts, joints: &Joints) {
        contacts.balls.iter().for_each(|ball| self.forest.join(ball.a, ball.b));
        let manifolds = contacts.manifolds.iter().filter(|manifold| manifold.count > 0 && !manifold.is_lawful);
        let pairs = manifolds.map(|manifold| (manifold.a, manifold.b));
        for (a, b) in pairs.chain(live_joints(sims, joints).map(|(_, a, b)| (a, b))) {
            let free = |slot: u32, other: u32| if sims[slot as usize].is_free() { slot } else { other };
            self.forest.join(free(a, b), free(b, a));
        }
    }

    fn take_census(&mut self, sims: &[BodySim], awake: &[u32], contacts: &Contacts, joints: &Joints) {
        self.censuses.clear();
        awake.iter().for_each(|slot| self.numbers[*slot as usize] = NONE);
        for &slot in awake {
            if self.forest.contains(slot) {
                let root = self.forest.root(slot) as usize;
                if self.numbers[root] == NONE {
                    self.numbers[root] = self.censuses.len() as u32;
                    self.censuses.push(Census::default());
                }
                self.numbers[slot as usize] = self.numbers[root];
                self.censuses[self.numbers[root] as usize].add_body(&sims[slot as usize]);
            }
        }
        for run in contacts.balls.chunk_by(|x, y| self.numbers[x.a as usize] == self.numbers[y.a as usize]) {
            self.censuses[self.numbers[run[0].a as usize] as usize].add_ball_contacts(run.len() as u32);
        }
        let island_of = |slot: u32| if self.forest.contains(slot) { self.numbers[slot as usize] } else { NONE };
        for manifold in contacts.manifolds.iter().filter(|manifold| manifold.count > 0) {
            let [a, b] = [manifold.a, manifold.b].map(island_of);
            if let Some(census) = self.censuses.get_mut(a.min(b) as usize) {
                census.add_manifold(manifold, a == b);
            }
        }
        for (_, a, b) in live_joints(sims, joints) {
            let is_link = a != b && island_of(a) == island_of(b);
            self.censuses[island_of(a).min(island_of(b)) as usize].add_joint(is_link);
        }
        self.censuses.iter_mut().for_each(Census::choose_effort);
    }

    /// The direct solver follows bodies through impacts, so it takes in the neighbours that they may then meet.
    fn join_neighbours(&mut self, sims: &[BodySim], awake: &[u32], near: &[(u32, u32)]) {
        for &(a, b) in near {
            let mut census_of = |slot: u32| {
                let root = self.forest.contains(slot).then(|| self.forest.root(slot));
                root.map(|root| self.numbers[root as usize] as usize)
            };
            let islands = [census_of(a), census_of(b)];
            let is_direct =
                |island: &Option<usize>| island.is_none_or(|island| self.censuses[island].effort == Effort::Direct);
            let bodies: u32 =
                islands.iter().map(|island| island.map_or(1, |island| self.censuses[island].bodies)).sum();
            let may_move = |slot: u32| sims[slot as usize].lookout > 0.0 || !sims[slot as usize].support.is_resting;
            if islands[0] != islands[1]
                && islands.iter().all(is_direct)
                && bodies <= MEDIUM_ISLAND
                && (may_move(a) || may_move(b))
            {
                let island = islands[0].or(islands[1]).unwrap_or_default();
                self.censuses[island].bodies = bodies;
                self.forest.join(a, b);
                let root = self.forest.root(a);
                self.numbers[root as usize] = island as u32;
            }
        }
        for &slot in if near.is_empty() { &[] } else { awake } {
            if self.forest.contains(slot) {
                self.numbers[slot as usize] = self.numbers[self.forest.root(slot) as usize];
            }
        }
    }

    fn assign_jobs(&mut self, sims: &mut [BodySim], awake: &[u32]) {
        self.efforts.clear();
        // For each schedule, the job that is being filled and its contacts so far.
        let mut open: Vec<(Effort, u32, u32)> = Vec::new();
        for &slot in awake {
            if !self.forest.contains(slot) {
                sims[slot as usize].release(NONE);
                continue;
            }
            let census = &mut self.censuses[self.numbers[slot as usize] as usize];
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
            self.numbers[slot as usize] = census.job;
        }
    }
}

/// The index and the bodies of each joint that acts in this tick. One with a fixed point has its body twice.
fn live_joints<'a>(sims: &'a [BodySim], joints: &'a Joints) -> impl Iterator<Item = (u32, u32, u32)> + 'a {
    joints.order.iter().filter_map(|&index| {
        let joint = &joints.list[index as usize].1;
        let ends = [joint.a, joint.b.unwrap_or(joint.a)];
        let [a, b] = ends.map(|slot| &sims[slot as usize]);
        let is_there = |sim: &BodySim| sim.is_awake() || (sim.is_asleep() && sim.is_fixed());
        (is_there(a) && is_there(b) && (a.is_free() || b.is_free())).then_some((index, ends[0], ends[1]))
    })
}
