//! Bodies that stand still cost nothing until something disturbs them.

use super::forest::Forest;
use super::wake::Roster;
use crate::physics::body::{Body, BodySim};
use crate::physics::contact::{Contacts, PairState};
use crate::physics::joint::Joints;
use crate::physics::memory::{Arena, List};
use crate::physics::tuning::{SLEEP_FALL_TICKS, SLEEP_SPEED, SLEEP_TICKS, STILL_SPEED};
use glam::{DVec2, Vec2};

/// Islands are looked at for sleep once in this many ticks.
pub const CHECK_PERIOD: u64 = 8;

/// Whether a body that has just been moved is slow enough to sleep.
#[inline]
pub fn is_idle(body: &Body, sim: &BodySim) -> bool {
    if sim.is_fixed() {
        return sim.sweep.is_still();
    }
    let speed_squared = body.vel.length_squared().max((body.spin * sim.radius).powi(2));
    let is_slow = match sim.pull == Vec2::ZERO {
        true => speed_squared < (STILL_SPEED * f64::from(sim.size)).min(SLEEP_SPEED).powi(2),
        false => {
            sim.support.is_touching && speed_squared < SLEEP_FALL_TICKS.powi(2) * f64::from(sim.pull.length_squared())
        }
    };
    is_slow && sim.shifted == Vec2::ZERO
}

/// Puts to sleep the fixed bodies that stand still and, if `looks_for_islands`, each island whose bodies have all been
/// idle for long enough. Their contacts are left where they are.
pub fn fall_asleep(
    roster: &mut Roster,
    bodies: &mut [Body],
    sims: &mut [BodySim],
    contacts: &Contacts,
    joints: &Joints,
    arena: &Arena,
    looks_for_islands: bool,
) {
    let is_drowsy = |slot: &u32| sims[*slot as usize].idle >= SLEEP_TICKS;
    let mut islands = (looks_for_islands && roster.awake.iter().any(is_drowsy))
        .then(|| find_groups(arena, &roster.awake, sims, contacts, joints));
    let (count, next_island, mut is_stale) = (roster.awake.len(), roster.next_island, roster.is_stale);
    roster.retain(|slot| {
        let (sim, body) = (&mut sims[slot as usize], &mut bodies[slot as usize]);
        let root = islands
            .as_mut()
            .and_then(|(forest, is_restless)| Some(forest.root(slot)).filter(|root| !is_restless[*root as usize]));
        let sleeps = if body.fixed { sim.idle > 0 } else { root.is_some() };
        if sleeps {
            (body.vel, body.spin) = (DVec2::ZERO, 0.0);
            sim.park(body);
            // Two islands that come to share a number only wake together.
            sim.island = next_island.wrapping_add(root.unwrap_or_default());
            is_stale[usize::from(body.fixed)] = true;
        }
        !sleeps
    });
    roster.is_stale = is_stale;
    if roster.awake.len() < count {
        roster.next_island = roster.next_island.wrapping_add(bodies.len() as u32);
    }
}

/// The sets of bodies that touch or are jointed, and by the slot of each root whether its set must stay awake.
fn find_groups<'a>(
    arena: &Arena<'a>,
    awake: &[u32],
    sims: &[BodySim],
    contacts: &Contacts,
    joints: &Joints,
) -> (Forest<'a>, List<'a, bool>) {
    let (mut forest, mut is_restless) = (Forest::new(arena, sims.len()), arena.filled(sims.len(), false));
    let touching = contacts.pairs().filter(|(.., state)| *state != PairState::Sensing).map(|(a, b, _)| (a, b));
    for (a, b) in touching.chain(joints.linked.iter().copied()) {
        match (sims[a as usize].is_fixed(), sims[b as usize].is_fixed()) {
            (false, false) => forest.join(a, b),
            (_, true) => is_restless[a as usize] |= sims[b as usize].is_awake(),
            (true, _) => is_restless[b as usize] |= sims[a as usize].is_awake(),
        }
    }
    let driven = joints.iter().filter(|joint| joint.runs_on()).flat_map(|joint| joint.members());
    driven.for_each(|slot| is_restless[slot as usize] = true);
    awake.iter().for_each(|slot| is_restless[*slot as usize] |= sims[*slot as usize].idle < SLEEP_TICKS);
    for slot in 0..sims.len() as u32 {
        if is_restless[slot as usize] {
            is_restless[forest.root(slot) as usize] = true;
        }
    }
    (forest, is_restless)
}
