//! Takes the forces back from the batches, and notes each pair's state and hit.

use super::batch::Batch;
use super::gauges::Gauges;
use super::prepare::Reader;
use super::rebound::Rebound;
use super::tally::{Effect, Lawful, Verdict};
use super::{Notes, Segment};
use crate::physics::body::BodySim;
use crate::physics::collide::ContactPoint;
use crate::physics::contact::{Hit, PairState, Point};
use crate::physics::solver::Setting;
use crate::physics::solver::results::Share;
use std::hint::select_unpredictable;

impl Segment<'_> {
    pub(super) fn write_back(&mut self, reader: &Reader, gauges: &Gauges, mut piece: Share) {
        self.write_manifolds(reader, gauges, &mut piece);
        self.write_balls(reader, gauges, &mut piece);
    }

    fn write_manifolds(&mut self, reader: &Reader, gauges: &Gauges, piece: &mut Share) {
        let Self { corners, faces, notes: Notes { rebounds: [rebounds, _], effects, lawful, slack, report }, .. } =
            self;
        let ((colours, _), Setting { sims, wants_hits, .. }) = (reader.colours_of(piece), reader.setting);
        let (rate, [first_index, first_point, ..], mut pending) = (1.0 / reader.step, piece.starts, &rebounds[..]);
        corners.rewind();
        faces.rewind();
        effects.clear();
        slack.clear();
        for (manifold, index) in piece.manifolds.iter_mut().zip(first_index..) {
            let slots = [manifold.a, manifold.b];
            if reader.schedule.skips(manifold) {
                if manifold.is_open {
                    manifold.leeway -= gauges.travel([reader.numbering.of(slots[0]), reader.numbering.of(slots[1])]);
                }
                continue;
            }
            let first = manifold.first as usize - first_point;
            let points = &mut piece.points[first..][..manifold.count.into()];
            let may_hit = wants_hits & (manifold.state == PairState::Apart);
            let (mut reading, mut states, mut struck) = (Reading::NOTHING, [0; 2], None);
            if let (true, Some(points)) = (manifold.is_flat, points.as_mut_array::<2>()) {
                let (batch, lane) = faces.next(colours[first]);
                let batch = &faces.all[batch];
                if may_hit {
                    struck = first_struck(batch, lane, points);
                }
                (reading, states) = (Reading::of_lane(batch, lane, points, rate), batch.ends.states(lane));
            } else {
                for (point, colour) in points.iter_mut().zip(&colours[first..]) {
                    let (batch, lane) = corners.next(*colour);
                    let (batch, points) = (&corners.all[batch], std::array::from_mut(point));
                    if may_hit && struck.is_none() {
                        struck = first_struck(batch, lane, points);
                    }
                    (reading, states) =
                        (reading.and(Reading::of_lane(batch, lane, points, rate)), batch.ends.states(lane));
                }
            }
            if pending.first().is_some_and(|rebound| (rebound.place.number as usize) < first + points.len()) {
                reading = reading.after_rebounds(points, first, &mut pending);
            }
            if manifold.is_flat {
                let travel = gauges.travel(states);
                // The gap must outlast two more ticks like this one.
                manifold.is_open = (reading.impulse == 0.0) & !reading.overlaps & (reading.gap > 2.0 * travel);
                let (leeway, room) = (manifold.leeway - travel, reading.gap - travel);
                manifold.leeway = select_unpredictable(manifold.is_open & (room < leeway), room, leeway);
            }
            let verdict = reading.judge(reader, gauges, states, manifold.state);
            manifold.state = verdict.state;
            if reading.overlaps {
                slack.push(index);
            }
            let effect = Effect::new(states, verdict, reading.force, reading.overlaps);
            let hit = || struck.map(|point| hit_of(sims, slots, &point, reading.impulse));
            if manifold.is_lawful {
                lawful.push(Lawful { manifold: index, effect, hit: hit() });
            } else {
                effects.push(effect);
                if may_hit {
                    report.hits.extend(hit());
                }
            }
        }
    }

    fn write_balls(&mut self, reader: &Reader, gauges: &Gauges, piece: &mut Share) {
        let Self { balls, notes: Notes { rebounds: [_, rebounds], report, .. }, .. } = self;
        let ((_, colours), Setting { sims, wants_hits, .. }) = (reader.colours_of(piece), reader.setting);
        let (rate, mut pending) = (1.0 / reader.step, &rebounds[..]);
        balls.rewind();
        for (number, (ball, colour)) in piece.balls.iter_mut().zip(colours).enumerate() {
            let (batch, lane) = balls.next(*colour);
            let (batch, rebound) = (&balls.all[batch], rebound_of(&mut pending, number));
            let (impulse, has_bounced) = (batch.total[0][lane] + rebound, rebound > 0.0);
            let rate = if has_bounced { 0.0 } else { rate };
            (ball.push, ball.rub) = (batch.push[0][lane] * rate, batch.rub[lane] * rate);
            if wants_hits && ball.state == PairState::Apart && impulse > 0.0 {
                let point = ball.to_point(sims[ball.a as usize].radius as f32);
                report.hits.push(hit_of(sims, [ball.a, ball.b], &point, impulse));
            }
            let reading = Reading { force: ball.push, impulse, gap: ball.gap, has_bounced, overlaps: false };
            Verdict { state: ball.state, was_pushed: ball.was_pushed, is_load: ball.is_load } =
                reading.judge(reader, gauges, batch.ends.states(lane), ball.state);
        }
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

/// The first of a lane's points that pushed or overlaps, as it was at the start of the tick.
#[inline(never)]
fn first_struck<const POINTS: usize>(batch: &Batch<POINTS, 1>, lane: usize, points: &[Point; POINTS]) -> Option<Point> {
    points
        .iter()
        .zip(&batch.total)
        .find(|(point, total)| total[lane] > 0.0 || point.slack > 0.0)
        .map(|(point, _)| *point)
}

/// The sums over a pair's points.
#[derive(Clone, Copy)]
struct Reading {
    force: f32,
    impulse: f32,
    /// The least.
    gap: f32,
    has_bounced: bool,
    overlaps: bool,
}

impl Reading {
    const NOTHING: Self = Self { force: 0.0, impulse: 0.0, gap: f32::INFINITY, has_bounced: false, overlaps: false };

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self {
            force: self.force + other.force,
            impulse: self.impulse + other.impulse,
            gap: if other.gap < self.gap { other.gap } else { self.gap },
            has_bounced: self.has_bounced | other.has_bounced,
            overlaps: self.overlaps | other.overlaps,
        }
    }

    /// Also gives the points the gaps and the forces that the next tick starts with.
    #[inline(always)]
    fn of_lane<const POINTS: usize>(
        batch: &Batch<POINTS, 1>,
        lane: usize,
        points: &mut [Point; POINTS],
        rate: f32,
    ) -> Self {
        let all_push: f32 = batch.push.iter().map(|push| push[lane]).sum();
        let rub_share = batch.rub[lane] / select_unpredictable(all_push > 0.0, all_push, f32::INFINITY);
        let mut sum = Self::NOTHING;
        for (index, point) in points.iter_mut().enumerate() {
            point.gap = batch.levers[0].gap[index][lane];
            point.push = batch.push[index][lane] * rate;
            point.rub = point.push * rub_share;
            let (impulse, overlaps) = (batch.total[index][lane], point.slack > 0.0);
            let own = Self { force: point.push, impulse, gap: point.gap, has_bounced: false, overlaps };
            sum = if index == 0 { own } else { sum.and(own) };
        }
        sum
    }

    /// Takes the pair's rebounds from those that are `pending`. A point that has bounced bears no force.
    #[inline(never)]
    fn after_rebounds(mut self, points: &mut [Point], first_number: usize, pending: &mut &[Rebound]) -> Self {
        for (point, number) in points.iter_mut().zip(first_number..) {
            let rebound = rebound_of(pending, number);
            if rebound > 0.0 {
                (point.push, point.rub) = (0.0, 0.0);
                (self.impulse, self.has_bounced) = (self.impulse + rebound, true);
            }
        }
        Self { force: points.iter().map(|point| point.push).sum(), ..self }
    }

    #[inline(always)]
    fn judge(&self, reader: &Reader, gauges: &Gauges, states: [u32; 2], old: PairState) -> Verdict {
        let (a, b) = (&gauges.thresholds[states[0] as usize], &gauges.thresholds[states[1] as usize]);
        let are_free = reader.numbering.is_free(states[0]) & reader.numbering.is_free(states[1]);
        let is_load = are_free & ((self.force > a.least_load) | (self.force > b.least_load));
        let (was_pushed, is_near) = (self.impulse > 0.0, (self.gap < a.margin) & (self.gap < b.margin));
        let state =
            select_unpredictable(self.has_bounced, PairState::Apart, old.after(was_pushed, self.overlaps, is_near));
        Verdict { state, was_pushed, is_load }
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
