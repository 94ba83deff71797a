//! The first stage of a step: gives each awake body the path that it would take if it met nothing.

use super::forces::Forces;
use crate::crew::{Crew, spans, task_size};
use crate::physics::body::{Body, BodySim, Dirty, Load};
use crate::physics::broad::fit_box;
use crate::physics::tuning::BODIES_A_TASK;
use crate::simd::prefetch_ahead;
use std::sync::atomic::{AtomicU8, Ordering};

/// Ticks between those on which boxes that have little room left are renewed.
const REFIT_PERIOD: u64 = 8;

/// Whether any awake body is no longer active, is new in its slot, or is fixed and stands still.
pub(super) struct News {
    pub has_absent: bool,
    pub has_fresh: bool,
    pub has_still: bool,
}

#[inline(always)]
pub(super) fn predict_path(body: &Body, load: Option<Load>, sim: &mut BodySim, is_refit_due: bool) {
    sim.predict(body, load);
    fit_box(body, sim, is_refit_due);
}

pub(super) fn predict_paths(
    crew: Crew,
    bodies: &[Body],
    forces: &Forces,
    sims: &mut [BodySim],
    by_slot: &[u32],
    steps: u64,
) -> News {
    let (size, all_bits) = (task_size(by_slot.len(), 2 * BODIES_A_TASK), AtomicU8::new(0));
    crew.each(by_slot.chunks(size).zip(spans(sims, by_slot, size)), |(slots, mut sims)| {
        let (mut bits, has_forces) = (0, !forces.is_empty());
        for &slot in slots {
            let (sim, body) = (&mut sims[slot], &bodies[slot as usize]);
            prefetch_ahead(sim);
            prefetch_ahead(body);
            if body.active {
                let load = if has_forces { forces.load_on(slot, body) } else { None };
                predict_path(body, load, sim, steps.is_multiple_of(REFIT_PERIOD));
            }
            bits |= u8::from(!body.active)
                | u8::from(sim.dirty.contains(Dirty::FRESH)) << 1
                | u8::from(sim.stands_still()) << 2;
        }
        all_bits.fetch_or(bits, Ordering::Relaxed);
    });
    let [has_absent, has_fresh, has_still] = [1, 2, 4].map(|bit| all_bits.load(Ordering::Relaxed) & bit != 0);
    News { has_absent, has_fresh, has_still }
}
