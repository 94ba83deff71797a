//! What the direct solver's substeps came to: the bodies' new paths, the contacts for the next tick, and the hits.

use super::Direct;
use super::pairs::{Pair, Source};
use crate::physics::NONE;
use crate::physics::body::{Owner, Support, Traits, limited};
use crate::physics::contact::{BallContact, Hit, Manifold, Movable, PairState, Point};
use crate::physics::island::Job;
use crate::physics::memory::List;
use crate::physics::solver::Setting;
use crate::physics::solver::results::{Followed, Results, Share};
use crate::physics::tuning::{MARGIN, SLOP};
use glam::{DVec2, DVec3};

impl Direct {
    /// An island that is not `is_finished` ran out of substeps, and is left to the guard for the rest of the tick.
    pub(super) fn write_back(
        &mut self,
        setting: Setting,
        job: &Job,
        is_finished: bool,
        share: Share,
        followed: &mut List<Followed>,
        results: &mut Results,
    ) {
        let free = self.masses.free;
        self.joints.store(&mut results.constraints);
        for pair in self.pairs.iter().filter(|pair| !pair.is_lawful) {
            let overlaps = pair.points.iter().any(|point| point.contact.gap < -SLOP * pair.size);
            pair.members
                .iter()
                .for_each(|member| self.members[*member as usize].is_driven |= pair.hit.is_some() || overlaps);
        }
        let first = followed.len();
        followed.extend(self.members[..free].iter().map(|member| Followed {
            slot: member.slot,
            island: job.number,
            support: Support {
                is_touching: setting.sims[member.slot as usize].has(Traits::JOINTED),
                ..Support::default()
            },
            shifted: member.shifted.as_vec2(),
            owner: Owner::Flight,
            lookout: 0.0,
            path: DVec3::ZERO,
            motion: DVec3::ZERO,
        }));
        for pair in &self.pairs {
            // The sides of a ball that nothing else has pushed are left to its law.
            let is_void = pair.is_lawful && !self.members[pair.members[0] as usize].is_driven;
            let state = if is_void { PairState::Apart } else { end_state(pair) };
            if pair.state == PairState::Apart && !is_void && setting.wants_hits {
                // Two bodies that were found overlapping have a hit with no push.
                let unpushed =
                    || (state != PairState::Apart).then(|| Hit::at(pair.slots, &pair.points[0].contact, 0.0));
                let hit = pair.hit.or_else(unpushed);
                results.report.hits.extend(hit.map(|hit| Hit { count: pair.strikes.max(1), ..hit }));
            }
            let force: f64 = pair.points.iter().map(|point| point.push).sum();
            let are_free = (pair.members[0].max(pair.members[1]) as usize) < free;
            for member in pair.members {
                if let Some(Followed { slot, support, .. }) = followed.get_mut(first + member as usize) {
                    support.is_touching |= state != PairState::Apart;
                    support.is_resting |= state == PairState::Resting;
                    if are_free && force > pair.least_load {
                        support.load += force as f32 * setting.sims[*slot as usize].inv_mass;
                        support.neighbours = support.neighbours.saturating_add(1);
                    }
                }
            }
            let movable = Movable::of(&setting.sims[pair.slots[0] as usize], &setting.sims[pair.slots[1] as usize]);
            let (index, old) = match pair.source {
                Source::Ball(index) => {
                    let ball = &mut share.balls[index as usize];
                    let Point { normal, gap, push, rub, .. } = kept_points(pair, DVec2::ZERO)
                        .next()
                        .unwrap_or(Point { normal: ball.normal, ..Point::default() });
                    *ball = BallContact { normal, gap, push, rub, state, ..*ball };
                    continue;
                }
                Source::Manifold(index) => (index, share.manifolds[index as usize - job.manifolds.start]),
                Source::New if state == PairState::Apart => continue,
                Source::New => {
                    let [a, b] = pair.slots;
                    (NONE, Manifold { a, b, movable, is_lawful: pair.is_lawful, ..Manifold::default() })
                }
            };
            let (first, count) = (results.points.len() as u32, pair.points.len() as u16);
            results
                .manifolds
                .push((index, Manifold { first, count, state, is_flat: false, is_open: false, leeway: 0.0, ..old }));
            results.points.extend(kept_points(pair, self.frames[pair.members[0] as usize].centre));
        }

        let speed = |index: usize| self.motions[index].truncate().length() as f32;
        let top_speed = (0..free).map(speed).fold(0.0, f32::max);
        for (index, body) in followed[first..].iter_mut().enumerate() {
            let (sim, frame, motion) = (&setting.sims[body.slot as usize], &self.frames[index], self.motions[index]);
            if !(frame.centre.is_finite() && frame.angle.is_finite() && motion.is_finite()) {
                results.report.dropped += 1;
            } else if self.members[index].is_driven {
                body.owner = if is_finished { Owner::Direct } else { Owner::Guard };
                body.path = (frame.centre - sim.sweep.centre).extend(frame.angle - sim.sweep.angle);
                body.motion = motion;
                if sim.has(Traits::CAPPED) {
                    body.motion = limited(motion.truncate(), setting.space.body(body.slot).max_speed).extend(motion.z);
                }
                // A blow may give it the speed of the fastest in its island, or turn its own round.
                let lookout = top_speed.min(speed(index).max(4.0 * sim.radius as f32));
                body.lookout = if f64::from(lookout) > MARGIN * f64::from(sim.size) { lookout } else { 0.0 };
            }
        }
    }
}

fn end_state(pair: &Pair) -> PairState {
    if pair.has_bounced {
        return PairState::Apart;
    }
    let overlaps = pair.points.iter().any(|point| point.contact.gap < -2.0 * SLOP * pair.size);
    let is_near = !pair.points.is_empty();
    let state = if pair.hit.is_some() { PairState::Touching } else { pair.state };
    state.after(pair.hit.is_some() && is_near, overlaps, is_near)
}

/// A pair's points, as they are at the end of the tick. Its first body is then at `centre`.
fn kept_points(pair: &Pair, centre: DVec2) -> impl Iterator<Item = Point> {
    pair.points.iter().map(move |point| Point {
        normal: point.contact.normal.as_vec2(),
        arm: (point.contact.point - centre).as_vec2(),
        gap: point.contact.gap.max(0.0) as f32,
        slack: (-point.contact.gap).max(0.0) as f32,
        push: (point.push + point.bend).max(0.0) as f32,
        rub: point.rub as f32,
        feature: point.contact.feature,
        face: point.contact.face,
    })
}
