//! Takes slack away by moving bodies apart. Only paths change, so nothing gains speed.

use crate::physics::body::BodySim;
use crate::physics::contact::Contacts;
use crate::physics::island::Job;
use crate::physics::tuning::{PARTING_SHARE, PARTING_SPEED};

const PASSES: usize = 6;

pub(super) fn part_overlaps(job: Job, sims: &mut [BodySim], contacts: &Contacts) {
    let manifolds = || job.manifolds.iter().map(|index| &contacts.manifolds[*index as usize]);
    let points = || {
        manifolds().flat_map(|manifold| {
            contacts.points[manifold.range()].iter().map(|point| ([manifold.a, manifold.b], point))
        })
    };
    let mut parting: Vec<_> = points().filter(|(_, point)| point.slack > 0.0).flat_map(|(slots, _)| slots).collect();
    if parting.is_empty() {
        return;
    }
    parting.sort_unstable();
    parting.dedup();
    parting.retain(|slot| sims[*slot as usize].is_free());
    // A free neighbour that this crowds gives way on the next tick, but a fixed thing must not be entered at all.
    let is_in_the_way = |[a, b]: [u32; 2]| !sims[b as usize].is_free() && parting.binary_search(&a).is_ok();
    let mut rows: Vec<_> =
        points().filter(|(slots, point)| point.slack > 0.0 || is_in_the_way(*slots)).map(|row| (row, 0.0)).collect();
    for _ in 0..PASSES {
        for ((slots, point), given) in &mut rows {
            let Ok([a, b]) = sims.get_disjoint_mut(slots.map(|slot| slot as usize)) else { continue };
            let speed = (PARTING_SPEED as f32 * a.size_with(b)).max(PARTING_SHARE as f32 * point.slack);
            let lacking = point.slack.min(speed) - point.gap.max(0.0) - (a.shifted - b.shifted).dot(point.normal);
            let change = (lacking / (a.inv_mass + b.inv_mass)).max(-*given);
            *given += change;
            a.shifted += point.normal * (change * a.inv_mass);
            b.shifted -= point.normal * (change * b.inv_mass);
        }
    }
    for slot in parting {
        let sim = &mut sims[slot as usize];
        sim.sweep.path += sim.shifted.as_dvec2();
        // Its points must be found afresh, or their slack would never be measured again.
        sim.travel = f32::INFINITY;
    }
}
