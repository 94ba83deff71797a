//! Islands: the sets of bodies that contacts and joints connect. Each is solved on its own, with an effort that depends
//! on nothing outside it.

mod effort;
mod forest;
mod jobs;
pub mod sleep;
pub mod wake;

pub use effort::{Effort, Schedule};
pub use jobs::{Job, Jobs};

use super::NONE;
use super::body::BodySim;
use super::contact::{Found, Manifold, Movable};
use super::joint::{Joints, Summary};
use super::memory::{Arena, List, renew};
use super::tuning::{BODIES_A_TASK, MEDIUM_ISLAND};
use crate::crew::{Crew, Parts, task_size};
use crate::simd::prefetch_ahead;
use effort::{BodyCensus, Census};
use forest::Forest;
use std::ops::Range;

/// Contacts that lie side by side in one part of the narrow phase's output, and belong to one island.
#[derive(Default)]
struct Run {
    /// `NONE` for manifolds that no solver needs.
    island: u32,
    /// One of the two is empty.
    manifolds: Range<u32>,
    balls: Range<u32>,
    /// How many points the manifolds have.
    points: u32,
    /// The least and the most at which those would have to start, for some recycled manifold's to stay where they are.
    old_starts: Option<[i32; 2]>,
    /// How many of the contacts are between two free bodies.
    links: u32,
    has_buried: bool,
    has_odd: bool,
}

#[derive(Default)]
pub struct Islands {
    censuses: Vec<Census>,
    /// Each joint that acts in this tick: its index, and its free bodies, of which one may stand twice.
    live_joints: Vec<(u32, [u32; 2])>,
    runs: Parts<Vec<Run>>,
    /// For each stretch of the awake list that is of one island, that island and what those bodies add to it.
    counted: Parts<Vec<(u32, BodyCensus)>>,
}

impl Islands {
    /// Finds the islands, and chooses the effort of each. Gives by slot the index of the body's island, or `NONE`.
    pub fn find<'a>(
        &mut self,
        (crew, arena): (Crew, &Arena<'a>),
        sims: &[BodySim],
        awake: &[u32],
        contacts: &[Found],
        near: &[(u32, u32)],
        joints: &Joints,
    ) -> List<'a, u32> {
        let (mut forest, mut numbers) = (Forest::new(arena, sims.len()), arena.filled(sims.len(), NONE));
        self.find_live_joints(sims, joints);
        self.connect(&mut forest, contacts);
        self.number(&mut forest, &mut numbers, awake);
        self.take_census(crew, sims, awake, &numbers, contacts);
        self.join_neighbours(&mut forest, &mut numbers, sims, awake, near);
        numbers
    }

    fn find_live_joints(&mut self, sims: &[BodySim], joints: &Joints) {
        self.live_joints.clear();
        self.live_joints.extend(joints.summaries.iter().zip(0..).filter_map(
            |(&Summary { members: [a, b], .. }, index)| {
                let (first, second) = (&sims[a as usize], &sims[b as usize]);
                let is_there = |sim: &BodySim| sim.is_awake() || (sim.is_asleep() && sim.is_fixed());
                let is_live = is_there(first) && is_there(second) && (first.is_free() || second.is_free());
                is_live.then(|| (index, Movable::of(first, second).free_of(a, b)))
            },
        ));
    }

    /// A fixed or held body connects nothing, and a ball that has only its law's sides is in no island.
    fn connect(&self, forest: &mut Forest, contacts: &[Found]) {
        for contacts in contacts {
            contacts.balls.iter().for_each(|ball| forest.join(ball.a, ball.b));
            for manifold in contacts.manifolds.iter().filter(|manifold| manifold.count > 0 && !manifold.is_lawful) {
                let [a, b] = manifold.movable.free_of(manifold.a, manifold.b);
                forest.join(a, b);
            }
        }
        self.live_joints.iter().for_each(|(_, [a, b])| forest.join(*a, *b));
    }

    fn number(&mut self, forest: &mut Forest, numbers: &mut [u32], awake: &[u32]) {
        self.censuses.clear();
        for &slot in awake {
            if forest.contains(slot) {
                let root = forest.root(slot) as usize;
                if numbers[root] == NONE {
                    numbers[root] = self.censuses.len() as u32;
                    self.censuses.push(Census::default());
                }
                numbers[slot as usize] = numbers[root];
            }
        }
    }

    fn take_census(&mut self, crew: Crew, sims: &[BodySim], awake: &[u32], numbers: &[u32], contacts: &[Found]) {
        let awake = if self.censuses.is_empty() { &[] } else { awake };
        let chunks = awake.chunks(task_size(awake.len(), 4 * BODIES_A_TASK));
        crew.each(self.counted.resize(chunks.len()).iter_mut().zip(chunks), |(counted, slots)| {
            renew(counted);
            for slots in slots.chunk_by(|a, b| numbers[*a as usize] == numbers[*b as usize]) {
                let (island, mut census) = (numbers[slots[0] as usize], BodyCensus::NOBODY);
                if island != NONE {
                    for sim in slots.iter().map(|slot| &sims[*slot as usize]) {
                        prefetch_ahead(sim);
                        census.add(&BodyCensus::of(sim));
                    }
                    counted.push((island, census));
                }
            }
        });
        // The two parts of one chunk go to one task, which has them in its cache.
        let (with_still, with_moving) = self.runs.resize(contacts.len()).split_at_mut(contacts.len() / 2);
        crew.each(with_still.iter_mut().zip(with_moving).enumerate(), |(chunk, (with_still, with_moving))| {
            find_runs(numbers, &contacts[chunk], with_still);
            find_runs(numbers, &contacts[chunk + contacts.len() / 2], with_moving);
        });
        self.counted.iter().flatten().for_each(|(island, part)| self.censuses[*island as usize].bodies.add(part));
        for run in self.runs.iter().flatten().filter(|run| run.island != NONE) {
            self.censuses[run.island as usize].add_contacts(run);
        }
        for &(_, [a, b]) in &self.live_joints {
            self.censuses[numbers[a as usize] as usize].add_joint(a != b);
        }
        self.censuses.iter_mut().for_each(Census::choose_effort);
    }

    /// The direct solver follows bodies through impacts, so it takes in the neighbours that they may then meet.
    fn join_neighbours(
        &mut self,
        forest: &mut Forest,
        numbers: &mut [u32],
        sims: &[BodySim],
        awake: &[u32],
        near: &[(u32, u32)],
    ) {
        let mut has_joined = false;
        for &(a, b) in near {
            let mut census_of = |slot: u32| {
                let root = forest.contains(slot).then(|| forest.root(slot));
                root.map(|root| numbers[root as usize] as usize)
            };
            let islands = [census_of(a), census_of(b)];
            let is_direct =
                |island: &Option<usize>| island.is_none_or(|island| self.censuses[island].effort == Effort::Direct);
            let bodies: u32 =
                islands.iter().map(|island| island.map_or(1, |island| self.censuses[island].bodies.count)).sum();
            let may_move = |slot: u32| sims[slot as usize].lookout > 0.0 || !sims[slot as usize].support.is_resting;
            if islands[0] != islands[1]
                && islands.iter().all(is_direct)
                && bodies <= MEDIUM_ISLAND
                && (may_move(a) || may_move(b))
            {
                let island = islands[0].or(islands[1]).unwrap_or_default();
                self.censuses[island].bodies.count = bodies;
                forest.join(a, b);
                let root = forest.root(a);
                numbers[root as usize] = island as u32;
                has_joined = true;
            }
        }
        for &slot in if has_joined { awake } else { &[] } {
            if forest.contains(slot) {
                numbers[slot as usize] = numbers[forest.root(slot) as usize];
            }
        }
    }
}

/// The body by which a manifold goes to an island.
#[inline]
fn keeper(manifold: &Manifold) -> u32 {
    manifold.movable.free_of(manifold.a, manifold.b)[0]
}

fn find_runs(numbers: &[u32], contacts: &Found, runs: &mut Vec<Run>) {
    renew(runs);
    let mut end = 0;
    for balls in contacts.balls.chunk_by(|x, y| numbers[x.a as usize] == numbers[y.a as usize]) {
        let (island, links) = (numbers[balls[0].a as usize], balls.len() as u32);
        runs.push(Run { island, balls: end..end + links, links, ..Run::default() });
        end += links;
    }
    end = 0;
    // Bodies that are in no island may yet join one, so each has runs of its own.
    let are_together = |x: &Manifold, y: &Manifold| {
        let (x, y) = (keeper(x) as usize, keeper(y) as usize);
        numbers[x] == numbers[y] && (numbers[x] != NONE || x == y)
    };
    for manifolds in contacts.manifolds.chunk_by(are_together) {
        let (island, count) = (numbers[keeper(&manifolds[0]) as usize], manifolds.len() as u32);
        let (mut run, mut starts) =
            (Run { island, manifolds: end..end + count, ..Run::default() }, [i32::MAX, i32::MIN]);
        for manifold in manifolds {
            if manifold.is_recycled & (manifold.count > 0) {
                let start = manifold.first.wrapping_sub(run.points).cast_signed();
                starts = [starts[0].min(start), starts[1].max(start)];
            }
            run.points += u32::from(manifold.count);
            run.links += u32::from((manifold.count > 0) & (manifold.movable == Movable::Both));
            run.has_buried |= manifold.is_buried;
            run.has_odd |= manifold.is_odd;
        }
        runs.push(Run { old_starts: (starts[0] <= starts[1]).then_some(starts), ..run });
        end += count;
    }
}
