//! One tick, as a list of stages. Only this file sees the whole world; each stage gets what it reads and what it writes.

use super::World;
use super::finalize::{self, Edges};
use super::{grab, wrap};
use crate::geometry::BoxTree;
use crate::physics::body::{Activity, Dirty, Support, Traits};
use crate::physics::broad::{self, Pairs, Space, TooManyPairs};
use crate::physics::contact::{self, ContactCache, Contacts, Hit, Narrow, Report, Sorter, Unresolved};
use crate::physics::continuous::{Continuous, Course};
use crate::physics::island::{Islands, sleep, wake};
use crate::physics::joint::Constraint;
use crate::physics::solver::{self, Outcome, Setting, Solvers};
use fearless_simd::Level;

/// What the stages hand on to each other, and their buffers.
#[derive(Default)]
pub(super) struct Workspace {
    pairs: Pairs,
    /// Pairs of a sleeper and an awake body that can only sense each other.
    sensing: Vec<(u32, u32)>,
    cache: ContactCache,
    sorter: Sorter,
    unresolved: Unresolved,
    islands: Islands,
    solvers: Solvers,
    constraints: Vec<(u32, Constraint)>,
    continuous: Continuous,
    struck: Vec<u32>,
}

impl World {
    /// Moves everything by one tick. The hits come in no order, and a pair may have several.
    pub fn step(&mut self) -> Result<Vec<Hit>, TooManyPairs> {
        self.step_with(Level::new())
    }

    /// The same, with a chosen instruction set.
    pub fn step_with(&mut self, level: Level) -> Result<Vec<Hit>, TooManyPairs> {
        let mut work = self.workspace.0.take().unwrap_or_default();
        let mut report = Report { wants_hits: !self.is_mute, ..Report::default() };
        self.take_edits();
        self.predict();
        self.wake_ahead(&mut work.sensing);
        // Fixed things don't meet each other, so without a free body there are no pairs to look for.
        if self.roster.awake.iter().any(|slot| !self.body(*slot).fixed) || !self.still.free.is_empty() {
            self.collide(&mut work, level, &mut report)?;
        } else {
            self.contacts.clear();
        }
        work.struck.drain(..).for_each(|slot| self.roster.rouse(&mut self.sims, slot));
        self.finalize(&mut report);
        self.dropped += report.dropped;
        self.workspace.0 = Some(work);
        Ok(report.hits)
    }

    /// The stages from the predicted paths to the final ones.
    fn collide(&mut self, work: &mut Workspace, level: Level, report: &mut Report) -> Result<(), TooManyPairs> {
        let Workspace { pairs, sensing, cache, sorter, unresolved, islands, solvers, constraints, continuous, struck } =
            work;
        let space = Space { bodies: &self.bodies, still: &self.still, joints: &self.joints };
        let (sims, awake, contacts) = (&mut self.sims[..], &self.roster.awake[..], &mut self.contacts);

        broad::find_pairs(space, sims, awake, pairs)?;

        cache.refill(contacts, sims.len());
        contact::find_contacts(Narrow { space, sims, cache }, awake, pairs, sorter, contacts, unresolved);
        unresolved.swept.append(sensing);

        islands.build(sims, awake, contacts, space.joints, unresolved);

        let (has_movers, heap_damping) = (pairs.has_movers, self.heap_damping);
        let setting = Setting { space, awake: &pairs.index, has_movers, swept: &unresolved.swept, heap_damping, level };
        solvers.solve(setting, islands, &mut Outcome { sims, contacts, constraints, report });

        let solved = if islands.is_empty() { &[] } else { &pairs.boxes[..] };
        let (index, touches) = (&mut pairs.index, &mut contacts.touches);
        continuous.run(&mut Course { space, cache, unresolved, solved, index, sims, touches, struck, report });

        solver::store_joints(&mut self.joints, constraints);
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
        self.roster.spread(&mut self.sims, &mut self.contacts);
    }

    /// Gives every awake body the path that it would take if it met nothing.
    fn predict(&mut self) {
        let (mut is_any_fresh, mut edited) = (false, Vec::new());
        self.roster.awake.retain(|&slot| {
            let (sim, body) = (&mut self.sims[slot as usize], &self.bodies[slot as usize]);
            if body.active {
                sim.predict(body);
                if body.fixed && sim.sweep.is_still() && !sim.has(Traits::SIDE) {
                    edited.push((body.placed().bounds(), slot));
                }
            } else {
                sim.activity = Activity::Absent;
                sim.dirty |= Dirty::FRESH;
                sim.support = Support::default();
                sim.traits &= Traits::JOINTED;
            }
            is_any_fresh |= sim.dirty.contains(Dirty::FRESH);
            body.active
        });
        self.still.edited = BoxTree::new(edited);
        if is_any_fresh {
            let is_fresh = |slot: u32| self.sims[slot as usize].dirty.contains(Dirty::FRESH);
            self.contacts.transfer(&mut Contacts::default(), |a, b| is_fresh(a) || is_fresh(b));
        }
        self.roster.reindex(&self.bodies, &self.sims, &mut self.still);
        if let Some(hold) = self.hold.filter(|hold| self.body(hold.slot).active) {
            let space = Space { bodies: &self.bodies, still: &self.still, joints: &self.joints };
            grab::steer(space, &mut self.sims, &self.roster.awake, hold);
        }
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
            self.roster.awake[start..]
                .iter()
                .for_each(|slot| self.sims[*slot as usize].predict(&self.bodies[*slot as usize]));
        }
        sensing.retain(|(a, b)| self.sims[*a as usize].is_asleep() || self.sims[*b as usize].is_asleep());
        self.roster.sort(&self.bodies);
    }

    /// Moves each body to the end of its path, and puts to sleep what has stood still.
    fn finalize(&mut self, report: &mut Report) {
        let edges = Edges { sides: self.space().side_lines(), room: self.space().room(), wrap: self.wrap };
        let has_idle_fixed =
            finalize::move_bodies(&mut self.bodies, &mut self.sims, &self.roster.awake, edges, self.hold, report);
        for (slot, shift) in wrap::jointed_shifts(self.space(), edges, self.hold) {
            self.place(slot).pos += shift;
        }
        self.steps += 1;
        let looks_for_islands = self.may_sleep && self.steps.is_multiple_of(sleep::CHECK_PERIOD);
        if looks_for_islands || has_idle_fixed {
            let World { roster, bodies, sims, contacts, joints, .. } = self;
            sleep::fall_asleep(roster, bodies, sims, contacts, joints, looks_for_islands);
        }
        self.finder.0.iter_mut().for_each(|finder| finder.forget());
    }
}
