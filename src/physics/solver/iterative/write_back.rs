//! Takes the forces back from the batches, and notes each pair's state and hit.

use super::Segment;
use super::batch::Batch;
use super::prepare::Reader;
use super::rebound::Rebound;
use super::tally::{Effect, Lawful, Marks};
use crate::physics::body::BodySim;
use crate::physics::collide::ContactPoint;
use crate::physics::contact::{Hit, PairState, Point};
use crate::physics::solver::results::Share;
use std::hint::select_unpredictable;

impl Segment {
    pub(super) fn write_back(&mut self, reader: &Reader, piece: Share) {
        let Self { balls, corners, faces, rebounds, effects, lawful, slack, report, .. } = self;
        let ((point_colours, ball_colours), setting) = (reader.colours_of(&piece), reader.setting);
        let rate = 1.0 / reader.step;
        balls.rewind();
        corners.rewind();
        faces.rewind();
        effects.iter_mut().for_each(Vec::clear);
        slack.clear();

        let mut pending = &rebounds[0][..];
        for index in 0..piece.manifolds.len() {
            let range = piece.range_of(&piece.manifolds[index]);
            let (manifold, points) = (&mut piece.manifolds[index], &mut piece.points[range.clone()]);
            let mut reading = Reading::default();
            let mut states = [0; 2];
            if reader.schedule.skips(manifold) {
                if manifold.is_open {
                    manifold.leeway -=
                        reader.bodies.travel([manifold.a, manifold.b].map(|slot| reader.numbering.of(slot)));
                }
                continue;
            } else if manifold.is_flat {
                let (batch, lane) = faces.next(point_colours[range.start]);
                states = faces.all[batch].ends.states(lane);
                reading.add_lane(&faces.all[batch], lane, points, range.start, &mut pending, rate);
                let travel = reader.bodies.travel(states);
                // The gap must outlast two more ticks like this one.
                manifold.is_open = (reading.impulse == 0.0) & !reading.overlaps & (reading.gap > 2.0 * travel);
                let room = select_unpredictable(manifold.is_open, reading.gap - travel, f32::INFINITY);
                manifold.leeway = (manifold.leeway - travel).min(room);
            } else {
                for (point, number) in points.chunks_mut(1).zip(range.clone()) {
                    let (batch, lane) = corners.next(point_colours[number]);
                    states = corners.all[batch].ends.states(lane);
                    reading.add_lane(&corners.all[batch], lane, point, number, &mut pending, rate);
                }
            }
            let slots = [manifold.a, manifold.b];
            let first_push = reading.first_push.filter(|_| manifold.state == PairState::Apart && setting.wants_hits);
            let hit = first_push.map(|(number, gap)| {
                hit_of(setting.sims, slots, &Point { gap, ..points[number - range.start] }, reading.impulse)
            });
            let (state, effect) = reading.judge(reader, states, manifold.state);
            manifold.state = state;
            slack.extend(reading.overlaps.then_some(piece.starts[0] + index));
            if manifold.is_lawful {
                lawful.push(Lawful { manifold: piece.starts[0] + index, effect, hit });
            } else {
                effects[0].push(effect);
                report.hits.extend(hit);
            }
        }

        let mut pending = &rebounds[1][..];
        effects[1].extend(piece.balls.iter_mut().zip(ball_colours).enumerate().map(|(number, (ball, colour))| {
            let (batch, lane) = balls.next(*colour);
            let (batch, rebound) = (&balls.all[batch], rebound_of(&mut pending, number));
            let (impulse, has_bounced) = (batch.total[0][lane] + rebound, rebound > 0.0);
            let rate = if has_bounced { 0.0 } else { rate };
            (ball.push, ball.rub) = (batch.push[0][lane] * rate, batch.rub[lane] * rate);
            if setting.wants_hits && ball.state == PairState::Apart && impulse > 0.0 {
                let point = ball.to_point(setting.sims[ball.a as usize].radius as f32);
                report.hits.push(hit_of(setting.sims, [ball.a, ball.b], &point, impulse));
            }
            let reading = Reading { force: ball.push, impulse, gap: ball.gap, has_bounced, ..Reading::default() };
            let (state, effect) = reading.judge(reader, batch.ends.states(lane), ball.state);
            ball.state = state;
            effect
        }));
    }
}

/// The impulse of the first of the `pending` rebounds, if that has this number.
#[inline(always)]
fn rebound_of(pending: &mut &[Rebound], number: usize) -> f32 {
    match pending.split_first() {
        Some((first, rest)) if first.place.number as usize == number => {
            *pending = rest;
            first.impulse
        }
        _ => 0.0,
    }
}

/// The sums over a pair's points.
struct Reading {
    force: f32,
    impulse: f32,
    /// The least.
    gap: f32,
    has_bounced: bool,
    overlaps: bool,
    /// The number of the first point that pushed, and its gap at the start of the tick.
    first_push: Option<(usize, f32)>,
}

impl Default for Reading {
    fn default() -> Self {
        Self { force: 0.0, impulse: 0.0, gap: f32::INFINITY, has_bounced: false, overlaps: false, first_push: None }
    }
}

impl Reading {
    /// Adds the points of a lane, and gives them the gaps and the forces that the next tick starts with.
    #[inline(always)]
    fn add_lane<const POINTS: usize>(
        &mut self,
        batch: &Batch<POINTS, 1>,
        lane: usize,
        points: &mut [Point],
        first_number: usize,
        pending: &mut &[Rebound],
        rate: f32,
    ) {
        let all_push: f32 = batch.push.iter().map(|push| push[lane]).sum();
        let rub_share = if all_push > 0.0 { batch.rub[lane] / all_push } else { 0.0 };
        for (index, point) in points[..POINTS].iter_mut().enumerate() {
            let (total, rebound) = (batch.total[index][lane], rebound_of(pending, first_number + index));
            if self.first_push.is_none() & ((total > 0.0) | (point.slack > 0.0)) {
                self.first_push = Some((first_number + index, point.gap));
            }
            point.gap = batch.levers[0].gap[index][lane];
            point.push = if rebound > 0.0 { 0.0 } else { batch.push[index][lane] * rate };
            point.rub = point.push * rub_share;
            self.force += point.push;
            self.impulse += total + rebound;
            self.gap = if point.gap < self.gap { point.gap } else { self.gap };
            self.has_bounced |= rebound > 0.0;
            self.overlaps |= point.slack > 0.0;
        }
    }

    /// The pair's new state, and what it does to its bodies.
    #[inline(always)]
    fn judge(&self, reader: &Reader, states: [u32; 2], old: PairState) -> (PairState, Effect) {
        let [a, b] = states.map(|state| reader.bodies.thresholds[state as usize]);
        let are_free = reader.numbering.is_free(states[0]) & reader.numbering.is_free(states[1]);
        let is_load = are_free & ((self.force > a.least_load) | (self.force > b.least_load));
        let (was_pushed, is_near) = (self.impulse > 0.0, (self.gap < a.margin) & (self.gap < b.margin));
        let state =
            select_unpredictable(self.has_bounced, PairState::Apart, old.after(was_pushed, self.overlaps, is_near));
        let marks = select_unpredictable(was_pushed, Marks::PUSHED | Marks::DRIVEN, Marks::empty())
            | select_unpredictable(self.overlaps, Marks::DRIVEN, Marks::empty())
            | select_unpredictable(state != PairState::Apart, Marks::TOUCHING, Marks::empty());
        let load = f32::from_bits(self.force.to_bits() * u32::from(is_load));
        (state, Effect { states, load, neighbours: is_load.into(), marks })
    }
}

/// The hit of a point as it was at the start of the tick.
fn hit_of(sims: &[BodySim], [a, b]: [u32; 2], point: &Point, impulse: f32) -> Hit {
    let (first, second) = (&sims[a as usize].sweep, &sims[b as usize].sweep);
    let (normal, place) = (point.normal.as_dvec2(), first.centre + point.arm.as_dvec2());
    let speed = (second.velocity_at(place, 0.0) - first.velocity_at(place, 0.0)).dot(normal).max(0.0);
    let time = if speed > 0.0 { (f64::from(point.gap) / speed).clamp(0.0, 1.0) } else { 0.0 };
    let contact =
        ContactPoint { feature: point.feature, ..ContactPoint::plain(place + first.path * time, normal, 0.0) };
    Hit { speed, impulse: impulse.into(), ..Hit::at([a, b], &contact, time) }
}
