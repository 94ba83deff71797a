//! The parts of a substep, which the head of `mod.rs` lists.

use super::pairs::{LivePoint, Pair, relative_velocity};
use super::{Direct, Setting};
use crate::physics::body::{Traits, limited};
use crate::physics::solver::impact::{self, Bounce, friction_row, push_contact};
use crate::physics::solver::joint_rows::Kick;
use crate::physics::solver::system::{Friction, Masses, Row, speed_of, work};
use crate::physics::tuning::{
    CRUSHING, DIRECT_SUBSTEPS, GUARD_DEPTH, ISLAND_IMPACT_BUDGET, LEAST_SPIN, MARGIN, PARTING_SHARE, PARTING_SPEED,
    PRECISION, RIGID_GAIN, SLOP, STRIDE, SUBSTEP_ANGLE, SUBSTEP_BUDGET, TOP_SPEED, TOP_SPIN,
};
use glam::DVec3;
use smallvec::SmallVec;

/// The row that keeps a point from closing. Where a moving surface crushes a body against a still one, the still one wins.
fn normal_row(pair: &Pair, point: &LivePoint, masses: &Masses) -> Row {
    let gain = RIGID_GAIN * masses.total * if pair.driving_speed.is_some() { 0.01 } else { 1.0 };
    Row { bodies: pair.members, jacobian: point.normal, gain, bounds: [0.0, point.strength], ..Row::default() }
}

fn is_fast(pair: &Pair, point: &LivePoint, motions: &[DVec3]) -> bool {
    -speed_of(pair.members, &point.normal, motions) > point.threshold
}

impl Direct {
    /// Takes the island through the tick. Says whether it got to the end.
    pub(super) fn run(&mut self, setting: Setting) -> bool {
        self.impacts_left = (ISLAND_IMPACT_BUDGET / self.masses.free).max(4);
        // The second half of the last substep's kick is given together with the first half of the next.
        let (mut owed, mut step) = (0.0, 1.0);
        self.survey(setting, false);
        self.refresh_pairs(setting);
        for _ in 0..SUBSTEP_BUDGET {
            if self.has_impact() {
                self.kick(setting, Kick { span: std::mem::take(&mut owed), step }, true);
                self.resolve_impacts();
            }
            if self.time == 1.0 {
                break;
            }
            let (rate, left) = (self.substep_rate(setting), 1.0 - self.time);
            if rate > DIRECT_SUBSTEPS[1] {
                self.joints.forget_residuals();
            }
            step = left / (left * rate.min(DIRECT_SUBSTEPS[1]) - 1e-6).ceil().max(1.0);
            self.saved.clone_from(&self.motions);
            self.solve_kick(setting, Kick { span: owed + step / 2.0, step }, false);
            self.turn(setting, step);
            if self.survey(setting, true) {
                self.refresh_pairs(setting);
            }
            let mut until_impact = self.time_to_impact(setting, step);
            if until_impact < step {
                step = until_impact;
                self.motions[..self.saved.len()].copy_from_slice(&self.saved);
                self.solve_kick(setting, Kick { span: owed + step / 2.0, step }, false);
                self.turn(setting, step);
                self.survey(setting, true);
                until_impact = self.time_to_impact(setting, step);
            }
            self.note_pushes(owed + step / 2.0, step);
            self.move_members(setting, until_impact);
            self.joints.advance(&self.masses, until_impact);
            self.time = if self.time + until_impact > 1.0 - 1e-9 { 1.0 } else { self.time + until_impact };
            owed = (until_impact - step / 2.0).max(0.0);
            self.refresh(setting);
            self.project(setting, step);
            self.joints.note_residuals(&self.motions);
        }
        self.kick(setting, Kick { span: owed, step: step.max(1.0 / DIRECT_SUBSTEPS[1]) }, false);
        self.time == 1.0
    }

    fn refresh(&mut self, setting: Setting) {
        self.refresh_pairs(setting);
        self.joints.measure(&self.frames);
    }

    /// The substeps a tick that would follow all that turns or swings.
    fn substep_rate(&self, setting: Setting) -> f64 {
        let mut rate = if self.joints.is_empty() {
            1.0
        } else {
            DIRECT_SUBSTEPS[0].max(self.joints.substep_rate(&self.masses, &self.motions))
        };
        for pair in self.pairs.iter().filter(|pair| pair.points.iter().any(LivePoint::is_held)) {
            for (member, slot) in pair.members.into_iter().zip(pair.slots) {
                if !setting.sims[slot as usize].has(Traits::ROUND) {
                    rate = rate.max(self.motions[member as usize].z.abs() / SUBSTEP_ANGLE);
                }
            }
            if pair.points.iter().any(|point| point.is_gliding) && setting.space.body(pair.slots[1]).shape.is_chain() {
                rate = rate.max(
                    (relative_velocity(pair, &self.motions).length() / (STRIDE * pair.size)).min(DIRECT_SUBSTEPS[0]),
                );
            }
        }
        rate
    }

    fn has_impact(&self) -> bool {
        let bounces = |pair: &Pair, point: &LivePoint| {
            point.surface.restitution > 0.0 && pair.is_closed(point) && is_fast(pair, point, &self.motions)
        };
        self.impacts_left > 0 && self.pairs.iter().any(|pair| pair.points.iter().any(|point| bounces(pair, point)))
    }

    /// Resolves the points that close fast, while the loaded ones and the joints hold, until none is left.
    fn resolve_impacts(&mut self) {
        while self.has_impact() {
            self.impacts_left -= 1;
            self.rows.clear();
            self.bounces.clear();
            self.joints.impact_rows(&self.masses, &mut self.rows);
            for pair in &mut self.pairs {
                for index in 0..pair.points.len() {
                    let point = pair.points[index];
                    let is_fast = is_fast(pair, &point, &self.motions);
                    pair.points[index].row = usize::MAX;
                    if pair.is_closed(&point) && (is_fast || point.push > pair.least_load) {
                        let normal = normal_row(pair, &point, &self.masses);
                        let row = push_contact(&mut self.rows, normal, pair.rub_of(&point, 0.0, 0.0));
                        let restitution = if is_fast { point.surface.restitution.into() } else { 0.0 };
                        pair.points[index].row = self.bounces.len();
                        self.bounces.push(Bounce { row, restitution, impulse: 0.0 });
                    }
                }
            }
            self.saved.clone_from(&self.motions);
            impact::resolve(&mut self.system, &self.masses, &mut self.rows, &mut self.bounces, &mut self.motions);
            self.joints.note_impact(&self.rows);
            for pair in &mut self.pairs {
                let mut has_struck = false;
                for index in 0..pair.points.len() {
                    let Some(bounce) = self.bounces.get(pair.points[index].row).filter(|bounce| bounce.impulse > 0.0)
                    else {
                        continue;
                    };
                    let speed = -speed_of(pair.members, &pair.points[index].normal, &self.saved);
                    pair.note_push(index, speed, bounce.impulse, self.time);
                    pair.has_bounced = bounce.restitution > 0.0;
                    has_struck |= pair.has_bounced;
                }
                pair.strikes += u32::from(has_struck);
                // A point that the impact has thrown off the surface bears nothing any more.
                for point in &mut pair.points {
                    if speed_of(pair.members, &point.normal, &self.motions) > point.threshold {
                        (point.push, point.rub, point.bend, point.is_gliding) = (0.0, 0.0, 0.0, false);
                    }
                }
            }
            self.limit_speeds();
        }
    }

    fn limit_speeds(&mut self) {
        for motion in &mut self.motions[..self.masses.free] {
            let spin = if motion.z.abs() < LEAST_SPIN { 0.0 } else { motion.z.clamp(-TOP_SPIN, TOP_SPIN) };
            *motion = limited(motion.truncate(), TOP_SPEED).extend(spin);
        }
    }

    /// A kick that is not followed by a drift.
    fn kick(&mut self, setting: Setting, kick: Kick, spares_impacts: bool) {
        self.joints.forget_residuals();
        if kick.span > 0.0 {
            self.solve_kick(setting, kick, spares_impacts);
            self.note_pushes(kick.span, 0.0);
        }
    }

    fn solve_kick(&mut self, setting: Setting, kick: Kick, spares_impacts: bool) {
        let Kick { span, step } = kick;
        self.rows.clear();
        self.joints.kick_rows(&self.masses, kick, 0.0, &mut self.rows);
        for pair in &mut self.pairs {
            for index in 0..pair.points.len() {
                let point = pair.points[index];
                // A point that is still open and closes fast will end a step at its impact.
                let (is_fast, is_closed) = (is_fast(pair, &point, &self.motions), pair.is_closed(&point));
                let is_left_out = is_fast && (spares_impacts || (!is_closed && self.impacts_left > 0));
                pair.points[index].approach = -speed_of(pair.members, &point.normal, &self.motions);
                pair.points[index].row = if is_left_out {
                    usize::MAX
                } else {
                    let (impulse, target) =
                        (point.push * span, if is_fast && is_closed { 0.0 } else { -pair.room(&point) / step });
                    let row = Row { target, impulse, ..normal_row(pair, &point, &self.masses) };
                    let rub = pair.rub_of(&point, point.bend * span, point.rub * span);
                    let (friction, number) = (rub.friction, push_contact(&mut self.rows, row, rub));
                    if pair.rolling_lever > 0.0 && friction.grip > 0.0 {
                        // The turn is measured at the pair's size, so that the row is a speed like the others.
                        let friction = Friction { grip: pair.rolling_lever / pair.size, ..friction };
                        self.rows.push(friction_row(&row, [DVec3::Z, DVec3::NEG_Z].map(|z| z * pair.size), friction));
                    }
                    number
                };
            }
        }
        for (motion, member) in self.motions.iter_mut().zip(&self.members[..self.masses.free]) {
            *motion += setting.sims[member.slot as usize].acceleration().as_dvec3() * span;
        }
        self.system.solve(&self.masses, &mut self.rows, &mut self.motions);
        self.limit_speeds();
        self.joints.read_kick(&self.rows, span);
        let force = |index: usize| self.rows.get(index).map_or(0.0, |row| row.impulse / span);
        for pair in &mut self.pairs {
            for point in &mut pair.points {
                point.push = force(point.row);
                point.rub = if point.push > 0.0 && point.surface.friction > 0.0 { force(point.row + 1) } else { 0.0 };
                pair.is_crushing |= point.push * span > 0.999 * point.strength;
            }
        }
    }

    /// Notes the pushes of a kick that lasted for `span`, and of the turn for a `step`.
    fn note_pushes(&mut self, span: f64, step: f64) {
        self.joints.note_impulses(span, step);
        for pair in &mut self.pairs {
            for index in 0..pair.points.len() {
                let point = &pair.points[index];
                let impulse = point.push * span + point.bend.max(0.0) * step;
                if impulse > 0.0 {
                    pair.note_push(index, point.approach, impulse, self.time);
                    pair.has_bounced = false;
                }
            }
        }
    }

    /// Finds the drift that follows every constraint through the step, and reflects the motions in it.
    ///
    /// The drift `u` is the projection of the motion `v` onto the constraints at the middle of the step. The new motion
    /// is `2u - v`, which has the energy of `v` and lies along the constraints at the end of the step.
    fn turn(&mut self, setting: Setting, step: f64) {
        self.drift.clone_from(&self.motions);
        self.rows.clear();
        self.ahead.clone_from(&self.frames);
        let mut is_curved = !self.joints.is_empty();
        if is_curved {
            for ((frame, motion), has_lever) in self.ahead.iter_mut().zip(&self.motions).zip(&self.has_lever) {
                *frame = frame.moved(motion * (step / 2.0), *has_lever);
            }
            self.joints.turn_rows(&self.masses, &self.ahead, &self.motions, step, &mut self.rows);
            self.joints.stiff_spring_rows(&self.masses, &self.ahead, &self.motions, step, &mut self.rows);
        }
        let (start, mut jacobians) = (self.rows.len(), SmallVec::new());
        for index in 0..self.pairs.len() {
            if self.pairs[index].points.is_empty() {
                continue;
            }
            is_curved |= self.middle_jacobians(setting, index, step, &mut jacobians);
            let pair = &self.pairs[index];
            for (point, jacobian) in pair.points.iter().zip(&jacobians).filter(|(point, _)| point.row != usize::MAX) {
                // A contact may give back as much as it bore in the kick, which keeps a body on a hill.
                let is_still =
                    speed_of(pair.members, &point.normal, &self.motions).abs() * step < PRECISION * pair.size;
                let held = if pair.is_closed(point) && is_still { point.push * step / 2.0 } else { 0.0 };
                let target = if held > 0.0 { 0.0 } else { -pair.room(point) / step };
                let row = Row { jacobian: *jacobian, target, ..normal_row(pair, point, &self.masses) };
                self.rows
                    .push(Row { bounds: if pair.is_crushing { [0.0; 2] } else { [-held, point.strength] }, ..row });
            }
        }
        if is_curved {
            self.system.solve(&self.masses, &mut self.rows, &mut self.drift);
            self.joints.read_turn(&self.rows, step);
            // Where a row's speed is not quite 0 its impulse does work, and the reflection is cut short by that much.
            let [linear, square] = work(&self.masses, &self.rows, &self.motions, &self.drift);
            let share = if linear + 2.0 * square > 0.0 && square > 0.0 { (-linear / square).max(0.0) } else { 2.0 };
            self.motions.iter_mut().zip(&self.drift).for_each(|(motion, drift)| *motion += share * (drift - *motion));
        }
        let points = self.pairs.iter_mut().flat_map(|pair| &mut pair.points).filter(|point| point.row != usize::MAX);
        points.zip(&self.rows[start..]).for_each(|(point, row)| point.bend = 2.0 * row.impulse / step);
    }

    /// Moves the bodies back onto their joints and out of their overlaps.
    fn project(&mut self, setting: Setting, step: f64) {
        self.rows.clear();
        let mut is_off = self.joints.position_rows(&self.masses, &mut self.rows);
        let (joint_rows, mut is_parting) = (self.rows.len(), false);
        for pair in self.pairs.iter().filter(|pair| !pair.is_crushing) {
            for point in &pair.points {
                let (gap, mut row) = (point.contact.gap, normal_row(pair, point, &self.masses));
                let tolerance = pair.size * if point.is_held() { 0.1 * PRECISION } else { 2.0 * SLOP };
                is_off |= gap < -tolerance || (point.is_gliding && gap > SLOP * pair.size);
                row.target = if gap < 0.0 && !point.is_held() { (-gap - SLOP * pair.size).max(0.0) } else { -gap };
                if -gap > GUARD_DEPTH * pair.size {
                    is_parting = true;
                    row.target = row.target.min((PARTING_SPEED * pair.size).max(-gap * PARTING_SHARE) * step);
                }
                // An overlap never grows, but it is taken away only as far as joints and other contacts allow.
                if row.target > 0.0 || pair.driving_speed.is_some() {
                    self.rows.extend(pair.driving_speed.is_none().then_some(Row { target: 0.0, ..row }));
                    row.bounds[1] = CRUSHING * self.masses.total * row.target.max(SLOP * pair.size);
                }
                if point.is_gliding {
                    // It is pulled back onto the surface, by no more than would move it alone that far.
                    row.bounds[0] = -gap.max(0.0) / self.masses.response(pair.members, &point.normal);
                }
                self.rows.push(row);
            }
        }
        if !is_off {
            return;
        }
        self.drift.clear();
        self.drift.resize(self.members.len(), DVec3::ZERO);
        self.system.solve(&self.masses, &mut self.rows, &mut self.drift);
        // The rows are linear, and know only the contacts that are near. That holds for a short way.
        let (mut share, mut is_far) = (1.0f64, false);
        for (member, shift) in self.members.iter().zip(&self.drift).take(self.masses.free) {
            let (size, distance) = (f64::from(setting.sims[member.slot as usize].size), shift.truncate().length());
            share = share.min(STRIDE * size / distance).min(SUBSTEP_ANGLE / shift.z.abs());
            is_far |= distance > MARGIN * size;
        }
        // An ordinary shift is a few slops, and the next turn takes back the speed that is left against it.
        if is_far {
            self.stop_at_dead_centre(joint_rows);
        }
        for (member, shift) in self.members.iter_mut().zip(&self.drift).filter(|(_, shift)| **shift != DVec3::ZERO) {
            if is_parting {
                member.is_driven = true;
                member.shifted += shift.truncate() * share;
            }
        }
        self.move_members(setting, share);
        self.refresh(setting);
    }

    /// Takes away the motion that runs against the shift of the projection, whose first `joint_rows` are the joints'.
    ///
    /// At the end of a linkage's reach its rows are nearly dependent, and let a motion pass that the geometry forbids. The
    /// projection would undo that motion in every substep while forces kept adding to it. Motion into a contact is left for
    /// its impact.
    fn stop_at_dead_centre(&mut self, joint_rows: usize) {
        let of_joints = self.rows[..joint_rows].iter().map(|row| row.impulse * row.speed(&self.motions)).sum::<f64>();
        // To take more than the bodies have along the shift could add energy.
        let along = of_joints.max(self.masses.dot(&self.motions, &self.drift));
        if along < 0.0 {
            let share = along / self.masses.dot(&self.drift, &self.drift).max(f64::MIN_POSITIVE);
            self.motions.iter_mut().zip(&self.drift).for_each(|(motion, shift)| *motion -= share * shift);
        }
    }
}
