//! One tick of physics, from start to end.

use crate::geometry::Bounds;
use crate::physics::body::limited;
use crate::physics::body::sim::Flags;
use crate::physics::broad::sweep_and_prune::{Entry, SweepAndPrune};
use crate::physics::contact::Sorting;
use crate::physics::contact::balls::HANDFUL;
use crate::physics::continuous::queue::{Impacts, Stage};
use crate::physics::island::sleep::SLEEP_SPEED;
use crate::physics::solver::Solver;
use crate::physics::world::bounds::{keep_within, wrapped};
use crate::physics::{MAX_PAIRS, SPECULATIVE_DISTANCE, TOP_SPEED, TOP_SPIN, TooManyPairs, World, make_room};
use fearless_simd::Level;
use glam::{DVec2, Vec2};

/// A little more than a pile of balls has.
const CONTACTS_A_BODY: usize = 4;

/// Two things that began to touch.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub a: u32,
    pub b: u32,
    pub point: DVec2,
    /// Points toward `a`.
    pub normal: DVec2,
    /// Of approach.
    pub speed: f64,
    pub impulse: f64,
    /// From 0 to 1 through the tick.
    pub time: f64,
}

#[derive(Default)]
pub struct Workspace {
    boxes: Vec<Entry>,
    strips: SweepAndPrune,
    pairs: Vec<(u32, u32)>,
    /// Those with something that sleeps.
    still_pairs: Vec<(u32, u32)>,
    /// These are sorted last, when it is known which balls touch nothing else.
    side_pairs: Vec<(u32, u32)>,
    sorting: Sorting,
    solver: Solver,
    impacts: Impacts,
}

impl Workspace {
    /// Asks at once for what a pile of that many bodies needs. Room costs nothing until it is written to, but a list
    /// that grows bit by bit leaves its old places behind.
    fn make_room(&mut self, bodies: usize) {
        let contacts = CONTACTS_A_BODY * bodies;
        make_room(&mut self.boxes, bodies);
        make_room(&mut self.pairs, contacts);
        make_room(&mut self.sorting.swept, contacts);
        self.strips.make_room(bodies);
        self.solver.make_room(bodies, contacts);
        self.sorting.history.make_room(contacts);
    }
}

impl World {
    /// Moves everything by one tick. The hits come in no order, and a pair may have several.
    pub fn step(&mut self) -> Result<Vec<Hit>, TooManyPairs> {
        self.step_with(Level::new())
    }

    /// The same, with a chosen instruction set.
    pub fn step_with(&mut self, level: Level) -> Result<Vec<Hit>, TooManyPairs> {
        let mut work = self.workspace.0.take().unwrap_or_default();
        let mut hits = Vec::new();
        self.launch();
        if self.awake.iter().any(|slot| !self.body(*slot).fixed) || !self.sleepers.free.is_empty() {
            work.make_room(self.awake.len());
            make_room(&mut self.bonds, CONTACTS_A_BODY * self.awake.len());
            self.find_pairs(&mut work)?;
            work.sorting.history.take_from(self);
            work.sorting.buried.clear();
            work.solver.begin(self);
            // These go all at once, because one ball's contacts with several still things are weighed against each other.
            work.still_pairs.iter().for_each(|&(a, b)| self.sort_pair(a, b, &mut work.sorting));
            work.solver.admit(self);
            // Few at a time, so that the solver finds their bodies still in the cache.
            for start in (0..work.pairs.len()).step_by(HANDFUL) {
                self.sort_handful(&work.pairs[start..], &mut work.sorting, &mut work.solver);
                work.solver.admit(self);
            }
            work.side_pairs.iter().for_each(|&(a, b)| self.sort_pair(a, b, &mut work.sorting));
            work.solver.admit(self);
            work.sorting.history.give_room_to(self);
            work.solver.run(self, level, &mut hits);
            if work.sorting.history.any_slack {
                self.part_overlaps();
            }
            work.sorting.buried.sort_unstable();
            let mut stage = Stage {
                strips: &mut work.strips,
                boxes: &work.boxes,
                sorting: &work.sorting,
                room: self.room().grown(-SPECULATIVE_DISTANCE),
                is_solved: work.solver.has_work(),
                hits: &mut hits,
            };
            work.impacts.run(self, &mut stage);
        } else {
            self.contacts.clear();
            self.bonds.clear();
        }
        self.land();
        self.workspace.0 = Some(work);
        Ok(hits)
    }

    /// Takes in the changes since the last step, and starts every awake body in free flight.
    fn launch(&mut self) {
        if let Some(hold) = self.hold {
            self.edit(hold.slot);
        }
        self.index_joints();
        self.wake_disturbed();
        self.spread_waking();
        let mut is_any_fresh = false;
        self.awake.retain(|&slot| {
            let (mover, body) = (&mut self.sims[slot as usize], &self.bodies[slot as usize]);
            is_any_fresh |= mover.is(Flags::FRESH) || !body.active;
            if body.active {
                mover.launch(body);
                // Until it sleeps, this tells apart balls that lie on one spot.
                mover.island = slot;
            } else {
                mover.flags = (mover.flags & Flags::FROM_JOINTS) | Flags::FRESH;
            }
            body.active
        });
        if is_any_fresh {
            let is_fresh = |slot: u32| self.sims[slot as usize].is(Flags::FRESH);
            self.contacts.retain(|contact| !is_fresh(contact.a) && !is_fresh(contact.b));
            self.bonds.retain(|bond| !is_fresh(bond.a) && !is_fresh(bond.b));
        }
        self.index_sleepers();
        self.drag();
    }

    fn find_pairs(&mut self, work: &mut Workspace) -> Result<(), TooManyPairs> {
        work.boxes.clear();
        work.still_pairs.clear();
        work.side_pairs.clear();
        let room = self.room().grown(-SPECULATIVE_DISTANCE);
        let mut has_sleepers = !self.sleepers.free.is_empty();
        while work.boxes.len() < self.awake.len() {
            let count = self.awake.len();
            for index in work.boxes.len()..count {
                let slot = self.awake[index];
                let mover = &self.sims[slot as usize];
                if mover.is(Flags::SIDE) {
                    // It is found by `visit_sides`. This box, far from everything, only keeps its place in the list.
                    work.boxes.push(Entry::new(&Bounds::of_circle(DVec2::splat(f32::MAX.into()), 0.0), slot));
                    continue;
                }
                let bounds = self.swept_bounds(slot, [0.0, 1.0]).grown(SPECULATIVE_DISTANCE / 2.0);
                work.boxes.push(Entry::new(&bounds, slot));
                if !mover.is(Flags::FIXED) {
                    self.visit_fixed(&bounds, |other| work.still_pairs.push((slot, other)));
                    if !room.encloses(&bounds) {
                        self.visit_sides(&bounds.grown(SPECULATIVE_DISTANCE / 2.0), |side| {
                            work.side_pairs.push((slot, side))
                        });
                    }
                }
                if has_sleepers {
                    self.wake_ahead_of(slot, &bounds, &mut work.still_pairs);
                }
                if work.still_pairs.len() > MAX_PAIRS {
                    return Err(TooManyPairs);
                }
            }
            if self.awake.len() > count {
                self.spread_waking();
                self.index_sleepers();
                has_sleepers = !self.sleepers.free.is_empty();
                for &slot in &self.awake[count..] {
                    self.sims[slot as usize].launch(&self.bodies[slot as usize]);
                }
            }
        }
        work.strips.build(&work.boxes, [&mut work.pairs, &mut work.sorting.swept]);
        work.strips.pairs(&mut work.pairs)?;
        if work.pairs.len() + work.still_pairs.len() > MAX_PAIRS { Err(TooManyPairs) } else { Ok(()) }
    }

    /// Moves each body to the end of its path.
    fn land(&mut self) {
        let (sides, room) = (self.side_lines(), self.room());
        let mut is_any_fixed_awake = false;
        for &slot in &self.awake {
            let (mover, body) = (&mut self.sims[slot as usize], &mut self.bodies[slot as usize]);
            let (sweep, start) = (mover.sweep, body.pos);
            let hold = self.hold.filter(|hold| hold.slot == slot);
            let only_looks_rolling = mover.is(Flags::LAWFUL)
                && !body.fixed
                && hold.is_none()
                && !body.has_spin
                && !body.upright
                && mover.spin == 0.0;
            let roll = if only_looks_rolling { body.vel.x / mover.reach } else { 0.0 };
            let is_still = sweep.path == DVec2::ZERO && sweep.turn == 0.0 && mover.impacts == 0;
            let is_finite = (sweep.centre + sweep.path + mover.vel).is_finite()
                && (sweep.angle + sweep.turn + mover.spin).is_finite();
            self.dropped += u64::from(!is_finite);
            if (!is_still || roll != 0.0)
                && (sweep.centre + sweep.path).is_finite()
                && (sweep.angle + sweep.turn).is_finite()
            {
                body.move_centre(sweep.centre + sweep.path, sweep.angle + sweep.turn + roll);
            }
            if mover.vel.is_finite() && mover.spin.is_finite() {
                (body.vel, body.spin) = (limited(mover.vel, TOP_SPEED), mover.spin.clamp(-TOP_SPIN, TOP_SPIN));
            }
            let outmost = mover.reach + body.shape.centre().abs().element_sum();
            if !body.fixed && !room.encloses(&Bounds::of_circle(body.pos, outmost)) {
                keep_within(&sides, body, mover);
            }
            let mut was_placed = false;
            if let Some(hold) = hold {
                body.vel = limited((body.pos - start) * hold.throw_speed, TOP_SPEED);
            } else if let Some(size) = self.wrap.filter(|_| body.is_solid_body() && !mover.is(Flags::JOINTED)) {
                let pos = wrapped(&sides, size, body.pos);
                was_placed = std::mem::replace(&mut body.pos, pos) != pos;
            }

            let is_idle = match body.fixed {
                true => is_still,
                false => {
                    let is_slow =
                        body.vel.length_squared().max((body.spin * mover.reach).powi(2)) < SLEEP_SPEED * SLEEP_SPEED;
                    is_slow && !mover.is(Flags::PARTED) && (mover.is(Flags::SUPPORTED) || body.gravity == DVec2::ZERO)
                }
            };
            mover.idle = if is_idle && !mover.is(Flags::EDITED) { mover.idle.saturating_add(1) } else { 0 };
            is_any_fixed_awake |= body.fixed && mover.idle > 0;
            mover.flags.remove(Flags::FRESH | Flags::EDITED | Flags::PAINTED);
            if !mover.is(Flags::PARTED) {
                mover.parted = Vec2::ZERO;
            }
            mover.flags.set(Flags::PLACED, was_placed || mover.is(Flags::CRUSHED));
            mover.flags.set(Flags::FLEW, !mover.is(Flags::DRIVEN | Flags::SUPPORTED | Flags::HELD));
            mover.flags.set(Flags::PILED, mover.is(Flags::LOADED));
            mover.settle();
            if !mover.is(Flags::PILED) {
                mover.shed_ballast();
            }
        }
        for slot in std::mem::take(&mut self.sleepers.struck) {
            let mover = self.sims[slot as usize];
            let body = self.edit(slot);
            (body.vel, body.spin) = (limited(mover.vel, TOP_SPEED), mover.spin.clamp(-TOP_SPIN, TOP_SPIN));
        }
        if let Some(size) = self.wrap {
            self.wrap_jointed(size);
        }
        self.steps += 1;
        self.fall_asleep(is_any_fixed_awake);
        self.finder.0.iter_mut().for_each(|finder| finder.forget());
    }
}
