//! Bodies that stand still cost nothing until something disturbs them.

use crate::geometry::{Bounds, BoxTree};
use crate::physics::body::sim::Flags;
use crate::physics::collide::overlap::overlap;
use crate::physics::collide::time_of_impact::time_of_impact;
use crate::physics::contact::{Contact, Marks};
use crate::physics::shape::Shape;
use crate::physics::{Link, SPECULATIVE_DISTANCE, World};
use glam::DVec2;

/// No point of a body that may sleep moves faster, in pixels a tick.
pub const SLEEP_SPEED: f64 = 0.005;
/// For how many ticks it must have been that slow.
const SLEEP_TICKS: u8 = 30;
/// Islands are looked for this often, in ticks.
const CHECK_PERIOD: u64 = 8;

/// Everything that is not awake. Still walls, lands and fixed bodies count as asleep too.
#[derive(Clone, Default)]
pub struct Sleepers {
    pub free: BoxTree,
    pub fixed: BoxTree,
    /// The touching contacts of which neither body is awake.
    pub contacts: Vec<Contact>,
    /// Where land has changed since the last step.
    pub disturbed: Vec<Bounds>,
    /// Sleepers that an impact has given a velocity in this step.
    pub struck: Vec<u32>,
    /// Whether each tree is out of date.
    stale: [bool; 2],
    /// Whether a sleeper has been roused since its contacts were last looked at.
    stirred: bool,
    waking_islands: Vec<u32>,
    islands_made: u32,
}

impl World {
    /// Puts one body on the awake list. Its island and what lies on it follow before the next step.
    #[inline]
    pub fn rouse(&mut self, slot: u32) {
        let mover = &mut self.sims[slot as usize];
        if mover.is(Flags::AWAKE) {
            return;
        }
        if mover.is(Flags::ASLEEP) {
            self.sleepers.stale[usize::from(mover.is(Flags::FIXED))] = true;
            self.sleepers.stirred = true;
            self.sleepers.waking_islands.extend((!mover.is(Flags::FIXED)).then_some(mover.island));
        }
        mover.flags = (mover.flags - Flags::ASLEEP) | Flags::AWAKE;
        self.awake.push(slot);
    }

    fn sleeps_freely(&self, slot: u32) -> bool {
        let mover = &self.sims[slot as usize];
        mover.is(Flags::ASLEEP) && !mover.is(Flags::FIXED)
    }

    pub fn wake_all(&mut self) {
        for slot in 0..self.bodies.len() as u32 {
            if self.sleeps_freely(slot) {
                self.rouse(slot);
            }
        }
    }

    /// Wakes the islands of the roused, and hands back every contact that has an awake body again.
    pub fn spread_waking(&mut self) {
        while std::mem::take(&mut self.sleepers.stirred) {
            let mut islands = std::mem::take(&mut self.sleepers.waking_islands);
            islands.sort_unstable();
            islands.dedup();
            for slot in (0..self.bodies.len() as u32).take(if islands.is_empty() { 0 } else { usize::MAX }) {
                if self.sleeps_freely(slot) && islands.binary_search(&self.sims[slot as usize].island).is_ok() {
                    self.rouse(slot);
                }
            }
            self.sleepers.waking_islands.clear();
            let has_awake = |contact: &mut Contact| {
                [contact.a, contact.b].iter().any(|slot| self.sims[*slot as usize].is(Flags::AWAKE))
            };
            let start = self.contacts.len();
            self.contacts.extend(self.sleepers.contacts.extract_if(.., has_awake));
            for index in start..self.contacts.len() {
                let contact = self.contacts[index];
                for slot in [contact.a, contact.b] {
                    if self.sleeps_freely(slot) && !contact.marks.contains(Marks::SENSED) {
                        self.rouse(slot);
                    }
                }
            }
        }
    }

    /// Brings the trees up to date.
    pub fn index_sleepers(&mut self) {
        for is_fixed in [false, true] {
            if std::mem::take(&mut self.sleepers.stale[usize::from(is_fixed)]) {
                let sleepers = (self.sims.iter().zip(&self.bodies).zip(0..)).filter(|((mover, body), _)| {
                    mover.is(Flags::ASLEEP) && body.fixed == is_fixed && !matches!(body.shape, Shape::Side(_))
                });
                let tree = BoxTree::new(
                    sleepers.map(|((_, body), slot)| (body.placed().bounds().grown(SPECULATIVE_DISTANCE / 2.0), slot)),
                );
                *if is_fixed { &mut self.sleepers.fixed } else { &mut self.sleepers.free } = tree;
            }
        }
    }

    /// Wakes what lies where land has changed, and what hangs from something awake.
    pub fn wake_disturbed(&mut self) {
        let mut woken = Vec::new();
        let disturbed = std::mem::take(&mut self.sleepers.disturbed);
        if !disturbed.is_empty() {
            self.index_sleepers();
            let areas = BoxTree::new(disturbed.iter().copied().zip(0..));
            disturbed.iter().for_each(|area| self.sleepers.free.visit(area, |slot| woken.push(slot)));
            for &slot in self.awake.iter().filter(|slot| !self.bodies[**slot as usize].fixed) {
                areas.visit(&self.body(slot).placed().bounds(), |_| woken.push(slot));
            }
        }
        for slot in woken.drain(..) {
            self.edit(slot);
            self.sims[slot as usize].flags |= Flags::PAINTED;
        }
        for joint in
            self.joints.values().filter(|joint| joint.members().any(|slot| self.sims[slot as usize].is(Flags::AWAKE)))
        {
            woken.extend(joint.members().filter(|slot| self.sleeps_freely(*slot)));
        }
        woken.into_iter().for_each(|slot| self.rouse(slot));
        if self.sides.iter().flatten().any(|side| self.sims[*side as usize].is(Flags::EDITED)) {
            self.wake_all();
        }
    }

    /// Rouses the sleepers that the awake body is about to touch. Those that it can only sense go into `pairs`.
    pub fn wake_ahead_of(&mut self, slot: u32, bounds: &Bounds, pairs: &mut Vec<(u32, u32)>) {
        let (mut nearby, mut scratch) = (Vec::new(), Vec::new());
        self.sleepers.free.visit(bounds, |other| nearby.push(other));
        for other in nearby {
            if !self.sleeps_freely(other) || self.pass_through(slot, other) {
                continue;
            }
            let (a, b) = self.ordered(slot, other);
            let (first, second) = (self.flight(a), self.flight(b));
            if self.only_senses(a, b) {
                pairs.push((a, b));
            } else if overlap(first.at(0.0), second.at(0.0), SPECULATIVE_DISTANCE)
                || time_of_impact(first, second, [0.0, 1.0], 0.0, &mut scratch).is_some()
            {
                self.rouse(other);
            }
        }
    }

    /// Puts to sleep the fixed bodies that stand still, and each island whose bodies have all been slow for long enough.
    pub fn fall_asleep(&mut self, is_any_fixed_awake: bool) {
        let is_drowsy = |slot: &u32| self.sims[*slot as usize].idle >= SLEEP_TICKS;
        let looks_for_islands =
            self.may_sleep && self.steps.is_multiple_of(CHECK_PERIOD) && self.awake.iter().any(is_drowsy);
        if !looks_for_islands && !is_any_fixed_awake {
            return;
        }
        let mut islands = looks_for_islands.then(|| self.find_islands());
        let (count, first_island) = (self.awake.len(), self.sleepers.islands_made);
        self.awake.retain(|&slot| {
            let (mover, body) = (&mut self.sims[slot as usize], &mut self.bodies[slot as usize]);
            let island = islands.as_mut().and_then(|islands| islands.drowsy_root(slot));
            let sleeps = if body.fixed { mover.idle > 0 } else { island.is_some() };
            if sleeps {
                (body.vel, body.spin) = (DVec2::ZERO, 0.0);
                mover.park(body);
                mover.flags = (mover.flags - Flags::AWAKE) | Flags::ASLEEP;
                // Two islands that come to share a number only wake together.
                mover.island = first_island.wrapping_add(island.unwrap_or_default());
                self.sleepers.stale[usize::from(body.fixed)] = true;
            }
            !sleeps
        });
        if self.awake.len() < count {
            self.sleepers.islands_made = first_island.wrapping_add(self.bodies.len() as u32);
            let is_dormant = |contact: &mut Contact| {
                [contact.a, contact.b].iter().all(|slot| self.sims[*slot as usize].is(Flags::ASLEEP))
            };
            self.sleepers.contacts.extend(self.contacts.extract_if(.., is_dormant).filter(Contact::is_touching));
            // Balls that touch fall asleep together.
            let dormant = self.bonds.extract_if(.., |bond| self.sims[bond.a as usize].is(Flags::ASLEEP));
            self.sleepers.contacts.extend(dormant.map(|bond| bond.among(&self.bodies)));
        }
    }

    fn find_islands(&self) -> Islands {
        let mut islands =
            Islands { parents: (0..self.bodies.len() as u32).collect(), restless: vec![false; self.bodies.len()] };
        let touching =
            self.contacts.iter().filter(|contact| contact.is_touching() && !contact.marks.contains(Marks::SENSED));
        let bonded = self.bonds.iter().map(|bond| (bond.a, bond.b));
        let links = touching.map(|contact| (contact.a, contact.b)).chain(bonded).chain(self.linked.iter().copied());
        let mut restless: Vec<_> =
            self.awake.iter().copied().filter(|slot| self.sims[*slot as usize].idle < SLEEP_TICKS).collect();
        for (a, b) in links {
            match (self.body(a).fixed, self.body(b).fixed) {
                (false, false) => islands.join(a, b),
                (_, true) => restless.extend(self.sims[b as usize].is(Flags::AWAKE).then_some(a)),
                (true, _) => restless.extend(self.sims[a as usize].is(Flags::AWAKE).then_some(b)),
            }
        }
        let is_running =
            |link: &Link| matches!(link, Link::Pin { motor: Some(spin), limits: None, .. } if *spin != 0.0);
        restless.extend(self.joints.values().filter(|joint| is_running(&joint.link)).flat_map(|joint| joint.members()));
        for slot in restless {
            let root = islands.root(slot);
            islands.restless[root as usize] = true;
        }
        islands
    }
}

struct Islands {
    parents: Vec<u32>,
    /// By root.
    restless: Vec<bool>,
}

impl Islands {
    fn root(&mut self, mut slot: u32) -> u32 {
        while self.parents[slot as usize] != slot {
            self.parents[slot as usize] = self.parents[self.parents[slot as usize] as usize];
            slot = self.parents[slot as usize];
        }
        slot
    }

    fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b) as usize] = a.min(b);
    }

    fn drowsy_root(&mut self, slot: u32) -> Option<u32> {
        let root = self.root(slot);
        (!self.restless[root as usize]).then_some(root)
    }
}
