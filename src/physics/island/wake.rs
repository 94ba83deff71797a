//! The list of awake bodies, and what puts a sleeper back on it.

use crate::geometry::{Bounds, BoxTree};
use crate::physics::body::{Activity, Body, BodySim, Traits};
use crate::physics::broad::{Space, StillIndex, ordered, reach_of, tree_of_fixed};
use crate::physics::collide::{overlap, time_of_impact};
use crate::physics::contact::{Contacts, PairState};
use crate::physics::tuning::MARGIN;

/// Who is awake, and what is kept of the sleepers. Still walls, lands and fixed bodies count as asleep too.
#[derive(Clone, Default)]
pub struct Roster {
    /// The bodies that a step looks at: free ones that don't sleep, and fixed ones that move or were just changed.
    /// During a step they are in order of creation.
    pub awake: Vec<u32>,
    /// The contacts of which neither body is awake.
    pub dormant: Contacts,
    /// Whether the tree of free sleepers, and that of fixed ones, is out of date.
    pub(super) is_stale: [bool; 2],
    /// The number for the next island that falls asleep.
    pub(super) next_island: u32,
    /// Whether a sleeper has been roused since the dormant contacts were last looked at.
    is_stirred: bool,
    waking_islands: Vec<u32>,
    is_unsorted: bool,
    /// The awake list in order of slot, or empty if that is out of date or is its own order.
    by_slot: Vec<u32>,
}

fn sleeps_freely(sim: &BodySim) -> bool {
    sim.is_asleep() && !sim.is_fixed()
}

impl Roster {
    /// Puts one body on the awake list. Its island and what lies on it follow with `spread`.
    #[inline]
    pub fn rouse(&mut self, sims: &mut [BodySim], slot: u32) {
        let sim = &mut sims[slot as usize];
        match sim.activity {
            Activity::Awake => return,
            Activity::Absent => {}
            Activity::Asleep => {
                self.is_stale[usize::from(sim.is_fixed())] = true;
                self.is_stirred = true;
                self.waking_islands.extend((!sim.is_fixed()).then_some(sim.island));
            }
        }
        sim.activity = Activity::Awake;
        self.awake.push(slot);
        self.is_unsorted = true;
        self.by_slot.clear();
    }

    /// Keeps on the awake list only the bodies that `stay`.
    pub fn retain(&mut self, mut stay: impl FnMut(u32) -> bool) {
        let count = self.awake.len();
        self.awake.retain(|slot| stay(*slot));
        if self.awake.len() < count {
            self.by_slot.clear();
        }
    }

    /// The awake bodies in order of slot, which is how tasks can share them out for writing.
    pub fn by_slot(&mut self) -> &[u32] {
        if self.by_slot.is_empty() {
            if self.awake.is_sorted() {
                return &self.awake;
            }
            self.by_slot.extend_from_slice(&self.awake);
            self.by_slot.sort_unstable();
        }
        &self.by_slot
    }

    pub fn rouse_all(&mut self, sims: &mut [BodySim]) {
        for slot in 0..sims.len() as u32 {
            if sleeps_freely(&sims[slot as usize]) {
                self.rouse(sims, slot);
            }
        }
    }

    /// A slot that is awake has been given another body.
    pub fn note_new_body(&mut self) {
        self.is_unsorted = true;
    }

    /// Says whether any body has joined the awake list since the last call.
    pub fn sort(&mut self, bodies: &[Body]) -> bool {
        if self.is_unsorted {
            self.awake.sort_by_key(|slot| bodies[*slot as usize].serial);
        }
        std::mem::take(&mut self.is_unsorted)
    }

    /// Wakes the islands of the roused, and hands back every contact that has an awake body again.
    pub fn spread(&mut self, sims: &mut [BodySim], contacts: &mut Contacts) {
        while std::mem::take(&mut self.is_stirred) {
            let mut islands = std::mem::take(&mut self.waking_islands);
            islands.sort_unstable();
            islands.dedup();
            for slot in 0..if islands.is_empty() { 0 } else { sims.len() as u32 } {
                let sim = &sims[slot as usize];
                if sleeps_freely(sim) && islands.binary_search(&sim.island).is_ok() {
                    self.rouse(sims, slot);
                }
            }
            self.waking_islands.clear();
            let mut woken = Contacts::default();
            self.dormant.transfer(&mut woken, |a, b| sims[a as usize].is_awake() || sims[b as usize].is_awake());
            self.dormant.compact();
            for (a, b, state) in woken.pairs() {
                for slot in [a, b] {
                    if sleeps_freely(&sims[slot as usize]) && state != PairState::Sensing {
                        self.rouse(sims, slot);
                    }
                }
            }
            woken.transfer(contacts, |_, _| true);
        }
    }

    /// Brings the trees of sleepers up to date.
    pub fn reindex(&mut self, bodies: &[Body], sims: &[BodySim], still: &mut StillIndex) {
        for is_fixed in [false, true] {
            if std::mem::take(&mut self.is_stale[usize::from(is_fixed)]) {
                let is_listed = |sim: &BodySim| sim.is_asleep() && sim.is_fixed() == is_fixed && !sim.has(Traits::SIDE);
                let sleepers = (0..sims.len() as u32).filter(|slot| is_listed(&sims[*slot as usize]));
                if is_fixed {
                    still.fixed = tree_of_fixed(bodies, sleepers);
                } else {
                    still.free = BoxTree::new(sleepers.map(|slot| (bodies[slot as usize].placed().bounds(), slot)));
                }
            }
        }
    }
}

/// The free bodies that lie in any of the areas, awake or not.
pub fn bodies_within(space: Space, awake: &[u32], areas: &[Bounds]) -> Vec<u32> {
    let mut found = Vec::new();
    areas.iter().for_each(|area| space.still.free.visit(area, |slot| found.push(slot)));
    let areas = BoxTree::new(areas.iter().copied().zip(0..));
    for &slot in awake.iter().filter(|slot| !space.body(**slot).fixed) {
        areas.visit(&space.body(slot).placed().bounds(), |_| found.push(slot));
    }
    found
}

/// The sleepers that are jointed to something awake.
pub fn sleepers_in_tow(space: Space, sims: &[BodySim]) -> Vec<u32> {
    let stirred = space.joints.linked.iter().map(|(a, b)| [*a, *b]);
    let stirred = stirred.filter(|ends| ends.iter().any(|slot| sims[*slot as usize].is_awake()));
    stirred.flatten().filter(|slot| sleeps_freely(&sims[*slot as usize])).collect()
}

/// The sleepers that these bodies are about to touch. Pairs that can only sense each other are added to `sensing`.
pub fn sleepers_ahead(space: Space, sims: &[BodySim], movers: &[u32], sensing: &mut Vec<(u32, u32)>) -> Vec<u32> {
    let (mut found, mut scratch) = (Vec::new(), Vec::new());
    for &slot in movers.iter().filter(|slot| !sims[**slot as usize].has(Traits::SIDE)) {
        let sim = &sims[slot as usize];
        space.still.free.visit(&reach_of(space.body(slot), sim), |other| {
            if space.pass_through(sims, slot, other) {
                return;
            }
            let (a, b) = ordered(sims, slot, other);
            let (first, second) = (space.swept(sims, a), space.swept(sims, b));
            let margin = MARGIN * f64::from(sim.size_with(&sims[other as usize]));
            if space.only_senses(sims, a, b) {
                sensing.push((a, b));
            } else if overlap(first.at(0.0), second.at(0.0), margin)
                || time_of_impact(first, second, [0.0, 1.0], 0.0, None, &mut scratch).is_some()
            {
                found.push(other);
            }
        });
    }
    found
}
