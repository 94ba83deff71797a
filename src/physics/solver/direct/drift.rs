//! Looks ahead along a substep: where its contacts will be, and how far the bodies can go.

use super::pairs::{LivePoint, SMOOTH};
use super::{Direct, Setting};
use crate::physics::collide::{ContactPoint, Sweep, SweptShape, time_of_impact};
use crate::physics::joint::Jacobian;
use crate::physics::solver::impact::contact_jacobians;
use crate::physics::solver::joint_rows::Frame;
use crate::physics::solver::system::speed_of;
use crate::physics::tuning::{GUARD_DEPTH, SLOP};
use glam::DVec3;
use smallvec::SmallVec;

fn sweep_of(frame: &Frame, motion: DVec3) -> Sweep {
    Sweep { centre: frame.centre, path: motion.truncate(), angle: frame.angle, turn: motion.z, rot: frame.rot }
}

impl Direct {
    /// Gives each held point of a pair the mean of its Jacobian now and at the end of the step. A reflection in that
    /// takes a velocity along the surface here to one along the surface there. Says whether any differs.
    pub(super) fn middle_jacobians(
        &mut self,
        setting: Setting,
        index: usize,
        step: f64,
        out: &mut SmallVec<[Jacobian; 4]>,
    ) -> bool {
        let pair = &self.pairs[index];
        out.clear();
        out.extend(pair.points.iter().map(|point| point.normal));
        let is_pressed = |point: &LivePoint| point.is_held() || point.is_gliding;
        if !pair.points.iter().any(is_pressed)
            || setting.relative_speed(pair, &self.frames, &self.motions, step) * step < SLOP * pair.size
        {
            return false;
        }
        for member in pair.members.map(|member| member as usize) {
            self.ahead[member] = self.frames[member].moved(self.motions[member] * step, self.has_lever[member]);
        }
        let hubs = setting.find_points(pair, &self.ahead, &mut self.found);
        let mut differs = false;
        for (point, jacobian) in pair.points.iter().zip(out).filter(|(point, _)| is_pressed(point)) {
            let is_same_curve = |end: &&ContactPoint| {
                end.feature.has_vertex_of(&point.contact.feature) && end.normal.dot(point.contact.normal) > SMOOTH
            };
            if let Some(end) = self.found.iter().filter(is_same_curve).min_by(|a, b| a.gap.total_cmp(&b.gap)) {
                let [end, _] = contact_jacobians(end, hubs);
                *jacobian = [0, 1].map(|side| (jacobian[side] + end[side]) / 2.0);
                let scales = pair.members.map(|member| self.masses.scales[member as usize]);
                differs |= (0..2).any(|side| {
                    ((end[side] - point.normal[side]) * scales[side]).length_squared() > 1e-20 * scales[side].x.powi(2)
                });
            }
        }
        differs
    }

    /// The time for which the bodies can drift, up to `step`, before a pair goes into each other.
    pub(super) fn time_to_impact(&mut self, setting: Setting, mut step: f64) -> f64 {
        let space = setting.space;
        for pair in self.pairs.iter().filter(|pair| !pair.is_crushing) {
            // A pair that glides round a bend is off the surface between the ends of a step.
            let allowed =
                pair.size * if pair.points.iter().any(|point| point.is_gliding) { GUARD_DEPTH / 2.0 } else { SLOP };
            if setting.relative_speed(pair, &self.frames, &self.drift, step) * step < pair.clearance.max(0.0) + allowed
            {
                continue;
            }
            let sweeps =
                pair.members.map(|member| sweep_of(&self.frames[member as usize], self.drift[member as usize]));
            let [a, b] =
                [0, 1].map(|side| SweptShape { shape: &space.body(pair.slots[side]).shape, sweep: &sweeps[side] });
            let depth = allowed + pair.points.iter().map(|point| -point.contact.gap).fold(0.0, f64::max);
            let impact = space.with_cover(setting.sims, pair.slots[0], pair.slots[1], |cover| {
                time_of_impact(a, b, [0.0, step], depth, cover, &mut self.found)
            });
            // No pair can get that deep sooner, so a step always makes headway.
            let soonest = || allowed / setting.relative_speed(pair, &self.frames, &self.drift, step);
            step = impact.map_or(step, |(time, _)| time.max(soonest()).min(step));
        }
        step
    }

    /// Moves every member by its motion times `time`.
    pub(super) fn move_members(&mut self, setting: Setting, time: f64) {
        for pair in &mut self.pairs {
            let travel = setting.relative_speed(pair, &self.frames, &self.drift, time) * time;
            pair.clearance -= travel;
            pair.travel += travel;
            for point in &mut pair.points {
                point.contact.gap += speed_of(pair.members, &point.normal, &self.drift) * time;
            }
        }
        for ((frame, motion), has_lever) in self.frames.iter_mut().zip(&self.drift).zip(&self.has_lever) {
            if *motion != DVec3::ZERO {
                *frame = frame.moved(motion * time, *has_lever);
            }
        }
    }
}
