//! One tick, as a list of stages. Only this file sees the whole world; each stage gets what it reads and what it writes.

use super::finalize::{self, Edges};
use super::{Centre, World};
use super::{grab, predict, wrap};
use crate::crew::{self, Crew, Parts};
use crate::geometry::Bounds;
use crate::physics::body::{Activity, Dirty, Support, Traits};
use crate::physics::broad::{self, PairCount, Pairs, Sorting, Space, TooManyPairs};
use crate::physics::contact::{self, ContactCache, Contacts, Findings, Hit, Narrow, Notes, Report, Sorter, Tags};
use crate::physics::continuous::{Continuous, Course, Leads};
use crate::physics::island::{Islands, Jobs, sleep, wake};
use crate::physics::memory::{Arena, Reserve};
use crate::physics::solver::{Setting, Solvers};
use crate::physics::tuning::{DROPS_A_TASK, THREADED_WORLD};
use fearless_simd::Level;

#[derive(Default)]
pub(super) struct Workspace {
    reserve: Reserve,
    kept: Kept,
}

/// What the stages hand on to each other, and their buffers, apart from all that lies in the arena.
#[derive(Default)]
struct Kept {
    pairs: Pairs,
    /// Pairs of a sleeper and an awake body that can only sense each other.
    sensing: Vec<(u32, u32)>,
    sorter: Sorter,
    notes: Parts<Notes>,
    findings: Findings,
    islands: Islands,
    jobs: Jobs,
    solvers: Solvers,
    continuous: Continuous,
    struck: Vec<u32>,
}

impl World {
    /// Moves everything by one tick. The hits come in no order, and a pair may have several.
    pub fn step(&mut self) -> Result<Vec<Hit>, TooManyPairs> {
        let is_large = self.roster.awake.len() >= THREADED_WORLD || self.drop_count() >= 2 * DROPS_A_TASK;
        crew::work(is_large, |crew| self.step_with(crew, Level::new()))
    }

    /// The same, with chosen threads and a chosen instruction set.
    pub fn step_with(&mut self, crew: Crew, level: Level) -> Result<Vec<Hit>, TooManyPairs> {
        let (mut work, mut report) = (self.workspace.0.take().unwrap_or_default(), Report::default());
        if !(self.fluids.is_empty() && self.forces.of_water.is_empty()) {
            self.step_water(crew, level);
        }
        self.touch_index.take();
        self.take_edits();
        self.predict(crew);
        let Workspace { reserve, kept } = &mut *work;
        self.wake_ahead(&mut kept.sensing);
        kept.pairs.are_sorted &= !self.roster.sort(&self.bodies);
        // Fixed things don't meet each other, so without a free body there are no pairs to look for.
        if self.roster.awake.iter().any(|slot| !self.body(*slot).fixed) || !self.still.free.is_empty() {
            reserve.lend(self.sims.len(), |arena| self.collide((crew, arena), level, kept, &mut report))?;
        } else {
            self.contacts.clear();
        }
        kept.struck.drain(..).for_each(|slot| self.roster.rouse(&mut self.sims, slot));
        self.finalize(crew, reserve, &mut report);
        self.forces.spent = std::mem::take(&mut self.forces.applied);
        self.dropped += report.dropped;
        self.workspace.0 = Some(work);
        Ok(report.hits)
    }

    /// The stages from the predicted paths to the final ones.
    fn collide(
        &mut self,
        (crew, arena): (Crew, &mut Arena),
        level: Level,
        kept: &mut Kept,
        report: &mut Report,
    ) -> Result<(), TooManyPairs> {
        let mut cache = ContactCache::new(arena, &self.contacts, self.sims.len());
        arena.scoped(|arena| self.make_jobs((crew, arena), level, &mut cache, kept))?;
        let wants_hits = !self.is_mute;
        let cache = if wants_hits {
            Some(&cache)
        } else {
            cache.give_back(arena);
            None
        };

        let Kept { pairs, sensing, findings, jobs, solvers, continuous, struck, .. } = kept;
        let space = Space { bodies: &self.bodies, still: &self.still, joints: &self.joints };
        let (contacts, has_movers, heap_grip) =
            (&mut self.contacts, pairs.survey.has_movers, self.heap_damping.grip as f32);
        arena.scoped(|arena| {
            let (sims, moving) = (&self.sims, &pairs.index);
            let setting = Setting { space, sims, jobs, moving, has_movers, heap_grip, wants_hits, level };
            let paths = solvers.solve((crew, arena), setting, contacts);
            if jobs.len() > 0 || pairs.survey.has_unreleased {
                let (by_slot, rocking) = (self.roster.by_slot(), self.heap_damping.rocking);
                solvers.drive(crew, space, (jobs, &paths), by_slot, &mut self.sims, rocking);
            }
        });
        solvers.store(crew, contacts, &mut self.joints, report);

        let space = Space { bodies: &self.bodies, still: &self.still, joints: &self.joints };
        let solved = if jobs.len() == 0 { &[] } else { &self.roster.awake[..] };
        let (room, buried) = (space.room(), &findings.buried);
        let (sims, touches, hits) = (&mut self.sims, &mut contacts.touches, &mut report.hits);
        let course = &mut Course { space, room, cache, buried, sims, touches, struck, hits };
        continuous.run((crew, arena), course, Leads { swept: &findings.swept, sensing, solved }, &pairs.index);
        Ok(())
    }

    /// The broad phase, the narrow phase and the islands. It leaves the new contacts in order of job.
    fn make_jobs(
        &mut self,
        (crew, arena): (Crew, &mut Arena),
        level: Level,
        cache: &mut ContactCache,
        kept: &mut Kept,
    ) -> Result<(), TooManyPairs> {
        let Kept { pairs, sorter, notes, findings, islands, jobs, .. } = kept;
        let space = Space { bodies: &self.bodies, still: &self.still, joints: &self.joints };
        let (sims, awake, contacts) = (&self.sims[..], &self.roster.awake[..], &mut self.contacts);

        let (count, tags) = (PairCount::default(), Tags::new(arena, sims.len()));
        arena.scoped(|arena| {
            let boxes = pairs
                .find_still((crew, arena), space, sims, awake, &count, |slot, rank, sim| tags.set(slot, rank, sim));
            let mut sorting = Sorting::new(arena, boxes.len());
            crew.both(|| pairs.build_index(space, sims, &boxes, &mut sorting), || cache.fill(contacts));
        });
        arena.scoped(|arena| sorter.take((crew, arena), (sims, &tags), pairs, &count, &mut findings.swept))?;

        let narrow = Narrow { space, sims, old: contacts, cache, tags: &tags, level };
        let found = contact::find_contacts((crew, arena), narrow, awake, (pairs, sorter), notes, findings);

        let mut numbers = islands.find((crew, arena), sims, awake, &found, &findings.near, space.joints);
        jobs.build(crew, (islands, &mut numbers), awake, &found, &findings.swept, contacts);
        Ok(())
    }

    /// Takes in the changes since the last step, and wakes what they disturb.
    fn take_edits(&mut self) {
        if let Some(hold) = self.hold {
            self.edit(hold.slot);
        }
        self.joints.set_tow(self.hold.and_then(|hold| grab::tow(self.space(), hold)));
        self.joints.reindex(&mut self.sims, &self.roster.awake, &self.bodies);
        if !self.painted.is_empty() {
            self.roster.reindex(&self.bodies, &self.sims, &mut self.still);
            let painted = std::mem::take(&mut self.painted);
            for slot in wake::bodies_within(self.space(), &self.roster.awake, &painted) {
                self.roster.rouse(&mut self.sims, slot);
                let sim = &mut self.sims[slot as usize];
                sim.dirty |= Dirty::PAINTED;
                (sim.idle, sim.travel) = (0, f32::INFINITY);
            }
        }
        for slot in wake::sleepers_in_tow(self.space(), &self.sims) {
            self.roster.rouse(&mut self.sims, slot);
        }
        if self.still.sides.iter().flatten().any(|side| self.sims[*side as usize].dirty.contains(Dirty::EDITED)) {
            self.roster.rouse_all(&mut self.sims);
        }
        self.wake_in_moving_fields();
        self.roster.spread(&mut self.sims, &mut self.contacts);
    }

    /// A field that follows an awake body keeps awake all that it reaches.
    fn wake_in_moving_fields(&mut self) {
        for field in &self.forces.fields {
            if let Centre::Body(slot) = field.centre
                && self.sims[slot as usize].is_awake()
            {
                let area = Bounds::of_circle(self.bodies[slot as usize].pose().pos, field.radius);
                self.still.free.visit(&area, |sleeper| self.roster.rouse(&mut self.sims, sleeper));
            }
        }
    }

    /// Gives every awake body the path that it would take if it met nothing.
    fn predict(&mut self, crew: Crew) {
        self.forces.prepare(&self.bodies);
        let news =
            predict::predict_paths(crew, &self.bodies, &self.forces, &mut self.sims, self.roster.by_slot(), self.steps);
        if news.has_absent {
            self.roster.retain(|slot| {
                let (sim, is_active) = (&mut self.sims[slot as usize], self.bodies[slot as usize].active);
                if !is_active {
                    sim.activity = Activity::Absent;
                    sim.dirty |= Dirty::FRESH;
                    sim.support = Support::default();
                    sim.traits &= Traits::JOINTED;
                }
                is_active
            });
        }
        if news.has_absent || news.has_fresh {
            let is_fresh = |slot: u32| self.sims[slot as usize].dirty.contains(Dirty::FRESH);
            self.contacts.transfer(&mut Contacts::default(), |a, b| is_fresh(a) || is_fresh(b));
        }
        self.roster.reindex(&self.bodies, &self.sims, &mut self.still);
        self.index_edited(news.has_still);
        if let Some(hold) = self.hold.filter(|hold| self.body(hold.slot).active) {
            let space = Space { bodies: &self.bodies, still: &self.still, joints: &self.joints };
            grab::steer(space, &mut self.sims, &self.roster.awake, hold);
            broad::fit_box(&self.bodies[hold.slot as usize], &mut self.sims[hold.slot as usize], false);
            if self.body(hold.slot).fixed {
                self.index_edited(true);
            }
        }
    }

    /// Indexes the fixed things that are awake and yet stand still, if there `may_be_any`.
    fn index_edited(&mut self, may_be_any: bool) {
        let awake = if may_be_any { &self.roster.awake[..] } else { &[] };
        let is_listed =
            |slot: &u32| self.sims[*slot as usize].stands_still() && !self.sims[*slot as usize].has(Traits::SIDE);
        self.still.edited = broad::tree_of_fixed(&self.bodies, awake.iter().copied().filter(is_listed));
    }

    /// Wakes the sleepers that awake bodies are about to touch, and then those that these are.
    fn wake_ahead(&mut self, sensing: &mut Vec<(u32, u32)>) {
        sensing.clear();
        let mut start = 0;
        while start < self.roster.awake.len() && !self.still.free.is_empty() {
            let ahead = wake::sleepers_ahead(self.space(), &self.sims, &self.roster.awake[start..], sensing);
            start = self.roster.awake.len();
            ahead.into_iter().for_each(|slot| self.roster.rouse(&mut self.sims, slot));
            self.roster.spread(&mut self.sims, &mut self.contacts);
            self.roster.reindex(&self.bodies, &self.sims, &mut self.still);
            for &slot in &self.roster.awake[start..] {
                let body = &self.bodies[slot as usize];
                predict::predict_path(body, self.forces.load_on(slot, body), &mut self.sims[slot as usize], false);
            }
        }
        sensing.retain(|(a, b)| self.sims[*a as usize].is_asleep() || self.sims[*b as usize].is_asleep());
    }

    /// Moves each body to the end of its path, and puts to sleep what has stood still.
    fn finalize(&mut self, crew: Crew, reserve: &mut Reserve, report: &mut Report) {
        let edges = Edges { sides: self.space().side_lines(), room: self.space().room(), wrap: self.wrap };
        let has_idle_fixed = finalize::move_bodies(
            crew,
            &mut self.bodies,
            &mut self.sims,
            self.roster.by_slot(),
            edges,
            self.hold,
            report,
        );
        for (slot, shift) in wrap::jointed_shifts(self.space(), edges, self.hold) {
            self.place(slot).pos += shift;
        }
        self.steps += 1;
        let looks_for_islands = self.may_sleep && self.steps.is_multiple_of(sleep::CHECK_PERIOD);
        if looks_for_islands || has_idle_fixed {
            let World { roster, bodies, sims, contacts, joints, .. } = self;
            let count = roster.awake.len();
            reserve.lend(sims.len(), |arena| {
                sleep::fall_asleep(roster, bodies, sims, contacts, joints, arena, looks_for_islands)
            });
            // A heap that falls asleep gives back the memory of its steps, before its contacts need a second list.
            if count >= THREADED_WORLD && roster.awake.len() < count / 4 {
                *reserve = Reserve::default();
            }
            if roster.awake.len() < count {
                contacts
                    .transfer(&mut roster.dormant, |a, b| sims[a as usize].is_asleep() && sims[b as usize].is_asleep());
            }
        }
        self.finder.0.iter_mut().for_each(|finder| finder.forget());
    }
}
