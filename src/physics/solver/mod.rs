//! Solves each island's contacts and joints for a tick, and gives the bodies that they pushed new paths.
//!
//! A job reads the bodies as they were predicted, and writes only its own contacts and results. So jobs can run in any
//! order or at once. The bodies take their results when all are done.

mod cholesky;
mod direct;
pub mod impact;
mod interior;
mod iterative;
mod joint_rows;
mod results;
pub mod system;

use super::body::{Body, BodySim};
use super::broad::{MovingIndex, Space};
use super::contact::{Contacts, Report};
use super::island::{Effort, Job, Jobs};
use super::joint::{Joint, Joints};
use super::memory::{Arena, List, Reserve};
use super::tuning::{BODIES_A_TASK, HEAP_DAMPING, HEAP_GRIP, THREADED_ISLAND};
use crate::crew::{Crew, Parts, Spares, spans, task_size};
use crate::simd::prefetch_ahead;
use fearless_simd::Level;
use iterative::Solved;
use results::{Followed, Results, Share};
use smallvec::SmallVec;

/// Threads wait less for each other if each has whole jobs. So they share only a job so large that the whole tick has room
/// for no more than this many like it.
const MOST_SHARED: usize = 4;

/// The only damping that the physics adds to what a scene asks for. `docs/physics.md` explains both.
#[derive(Clone, Copy, Debug)]
pub struct HeapDamping {
    pub grip: f64,
    pub rocking: f64,
}

impl Default for HeapDamping {
    fn default() -> Self {
        Self { grip: HEAP_GRIP, rocking: HEAP_DAMPING }
    }
}

/// What the solvers read.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub space: Space<'a>,
    pub sims: &'a [BodySim],
    pub jobs: &'a Jobs,
    /// The boxes of the awake bodies.
    pub moving: &'a MovingIndex,
    /// Whether any body is held, or is fixed and moves.
    pub has_movers: bool,
    pub heap_grip: f32,
    pub wants_hits: bool,
    pub level: Level,
}

impl<'a> Setting<'a> {
    /// A joint's two bodies. A fixed point has none.
    #[inline]
    fn ends_of(&self, joint: &Joint) -> [Option<(&'a Body, &'a BodySim)>; 2] {
        [Some(joint.a), joint.b].map(|slot| slot.map(|slot| (self.space.body(slot), &self.sims[slot as usize])))
    }
}

/// The buffers of both solvers, for one thread.
#[derive(Default)]
struct Buffers {
    direct: direct::Direct,
    iterative: iterative::Iterative,
    reserve: Reserve,
}

/// What the solvers made of the bodies.
pub struct Paths<'a> {
    /// The iterative solver's, by place.
    solved: List<'a, Solved>,
    /// The direct solver's, in a list for each task.
    followed: List<'a, List<'a, Followed>>,
}

#[derive(Default)]
pub struct Solvers {
    buffers: Spares<Buffers>,
    /// Those of the jobs that all threads work on together.
    shared: iterative::Iterative,
    /// One for the shared jobs, and then one for each task.
    results: Parts<Results>,
    /// The first job of each task, and then the end.
    cuts: Vec<usize>,
}

impl Solvers {
    pub fn solve<'a>(
        &mut self,
        (crew, arena): (Crew, &mut Arena<'a>),
        setting: Setting,
        contacts: &mut Contacts,
    ) -> Paths<'a> {
        let jobs = setting.jobs;
        let total: usize = jobs.iter().map(|job| job.weight()).sum();
        let is_shared =
            |job: &Job| job.effort != Effort::Direct && job.weight() >= THREADED_ISLAND.max(total / MOST_SHARED);
        self.cut_into_tasks(jobs, |job| if is_shared(job) { 0 } else { job.weight() });

        let (shared_results, results) = self.results.resize(self.cuts.len()).split_at_mut(1);
        // The shared jobs go first, so that the list of results can have the memory of their batches.
        let (mut rest, mut outcomes) = (Share::whole(contacts), SmallVec::<[_; MOST_SHARED]>::new());
        for job in jobs.iter() {
            if let (share, true, Effort::Iterative(schedule)) = (rest.split_off(&job), is_shared(&job), job.effort) {
                let outcome = self.shared.solve((crew, arena), setting, &job, schedule, share, &mut shared_results[0]);
                outcomes.push((job.places(), outcome));
            }
        }
        let mut solved = arena.filled(jobs.body_count(), Solved::default());
        for (places, outcome) in outcomes {
            shared_results[0].report.dropped += outcome.write(crew, &mut solved[places]);
        }

        // The size of each thread's arena goes by the world, so that it is not made afresh for each larger job.
        let most_own_bodies = setting.sims.len() / MOST_SHARED.max(crew.hands());
        let mut followed = arena.collect(self.cuts.windows(2).map(|cut| {
            let direct = (cut[0]..cut[1]).map(|number| jobs.get(number)).filter(|job| job.effort == Effort::Direct);
            arena.list(direct.map(|job| job.bodies.len()).sum())
        }));
        let (mut rest, mut unsolved) = (Share::whole(contacts), &mut solved[..]);
        let tasks = self.cuts.windows(2).map(|cut| {
            let (first, last) = (jobs.get(cut[0]), jobs.get(cut[1] - 1));
            let solved = unsolved.split_off_mut(..last.places().end - first.places().start).unwrap_or_default();
            (cut[0]..cut[1], rest.split_off(&last), solved)
        });
        crew.each(
            tasks.zip(followed.iter_mut()).zip(results),
            |(((numbers, mut rest, mut unsolved), followed), results)| {
                self.buffers.lend(|Buffers { direct, iterative, reserve }| {
                    for job in numbers.map(|number| jobs.get(number)) {
                        let (share, solved) = (rest.split_off(&job), unsolved.split_off_mut(..job.bodies.len()));
                        match job.effort {
                            Effort::Direct => direct.solve(setting, &job, share, followed, results),
                            Effort::Iterative(_) if is_shared(&job) => {}
                            Effort::Iterative(schedule) => reserve.lend(most_own_bodies, |arena| {
                                let outcome =
                                    iterative.solve((Crew::ALONE, arena), setting, &job, schedule, share, results);
                                results.report.dropped += outcome.write(Crew::ALONE, solved.unwrap_or_default());
                            }),
                        }
                    }
                });
            },
        );
        Paths { solved, followed }
    }

    fn cut_into_tasks(&mut self, jobs: &Jobs, own_weight: impl Fn(&Job) -> usize) {
        let size = task_size(jobs.iter().map(|job| own_weight(&job)).sum(), BODIES_A_TASK);
        let mut weight = size;
        self.cuts.clear();
        for job in jobs.iter() {
            if weight >= size {
                self.cuts.push(job.number as usize);
                weight = 0;
            }
            weight += own_weight(&job);
        }
        self.cuts.push(jobs.len());
    }

    /// Gives every awake body its result. They must be listed `by_slot`.
    pub fn drive(
        &mut self,
        crew: Crew,
        space: Space,
        (jobs, paths): (&Jobs, &Paths),
        by_slot: &[u32],
        sims: &mut [BodySim],
        rocking: f64,
    ) {
        let size = task_size(by_slot.len(), 2 * BODIES_A_TASK);
        crew.each(by_slot.chunks(size).zip(spans(sims, by_slot, size)), |(slots, mut sims)| {
            for &slot in slots {
                let sim = &mut sims[slot];
                prefetch_ahead(sim);
                sim.release();
                if let Some(solved) = paths.solved.get(jobs.places[slot as usize] as usize) {
                    solved.drive(space.body(slot), sim, rocking);
                }
            }
        });
        paths.followed.iter().flatten().for_each(|body| body.drive(&mut sims[body.slot as usize]));
        self.results.iter_mut().for_each(|results| results.shift(sims));
    }

    /// Hands over the rest of the results.
    pub fn store(&mut self, crew: Crew, contacts: &mut Contacts, joints: &mut Joints, report: &mut Report) {
        self.results.iter_mut().for_each(|results| results.store(crew, contacts, joints, report));
    }
}
