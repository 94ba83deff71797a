//! How a body that joints hold answers a blow. Taken as free, it would bounce into its joints and lose the energy there.
//!
//! With each motion scaled by the root of its mass, kinetic energy is a squared length, and what the joints forbid is a
//! subspace. The answer to an impulse is the free answer with its part in that subspace taken out.

use crate::geometry::Pose;
use crate::physics::body::sim::Flags;
use crate::physics::{Joint, Link, World};
use glam::{DMat3, DVec2, DVec3};

/// Bodies further along than this many joints are taken as not there, which can only lose energy.
const MOST_JOINTS: usize = 12;
/// How near, in pixels or radians, a rope is to taut or a hinge to its limit when it counts as there.
const TAUT: f64 = 0.02;

/// For the struck body and then each that follows it, the change in vx, vy and spin for an impulse on the first.
pub struct Linkage(pub Vec<(u32, DMat3)>);

/// A speed that a joint forbids, as weights on the motions of its bodies.
struct Rule {
    weights: [DVec3; 2],
    /// Whether it only forbids that speed to be positive.
    is_one_way: bool,
}

fn dot(a: &[DVec3], b: &[DVec3]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

/// Takes out its part along each of `forbidden`, which are at right angles and of length 1.
fn allow(motion: &mut [DVec3], forbidden: &[Vec<DVec3>]) {
    for way in forbidden {
        let part = dot(motion, way);
        motion.iter_mut().zip(way).for_each(|(motion, way)| *motion -= way * part);
    }
}

impl World {
    /// The bodies that joints tie to `slot`, itself first, and up to `most` of those joints, nearest first.
    pub fn tied_to(&self, slot: u32, most: usize) -> (Vec<u32>, Vec<&Joint>) {
        let (mut members, mut joints, mut next) = (vec![slot], Vec::new(), 0);
        let mut seen = std::collections::BTreeSet::from([slot]);
        while let Some(&member) = members.get(next) {
            let own = &self.ties[self.ties.partition_point(|(body, _)| *body < member)..];
            for (_, tie) in own.iter().take_while(|(body, _)| *body == member) {
                let joint = &self.joints[tie];
                if joints.len() < most && seen.insert(*tie) {
                    joints.push(joint);
                    members.extend(joint.members().filter(|other| seen.insert(*other)));
                }
            }
            next += 1;
        }
        (members, joints)
    }

    /// `blow` is about the impulse to come, as x, y and torque. It decides which ropes, limits and motors hold.
    /// `None` if the body is not held by joints, or if they tie it to `other` too.
    pub fn linkage(&self, slot: u32, other: u32, time: f64, blow: DVec3) -> Option<Linkage> {
        let gives = |slot: u32| self.sims[slot as usize].is_free() && self.sims[slot as usize].is(Flags::AWAKE);
        if !self.sims[slot as usize].is(Flags::JOINTED) || !gives(slot) {
            return None;
        }
        let (mut members, joints) = self.tied_to(slot, MOST_JOINTS);
        members.retain(|member| gives(*member) && self.body(*member).active);
        if members.contains(&other) {
            return None;
        }
        let root = |member: &u32| {
            let mover = &self.sims[*member as usize];
            DVec3::from_array(
                [mover.inv_mass, mover.inv_mass, mover.inv_inertia].map(|inverse| f64::from(inverse).sqrt()),
            )
        };
        let roots: Vec<_> = members.iter().map(root).collect();
        let answer = |impulse: DVec3, forbidden: &[Vec<DVec3>]| {
            let mut motion = vec![DVec3::ZERO; members.len()];
            motion[0] = impulse * roots[0];
            allow(&mut motion, forbidden);
            motion
        };

        let strength = blow.truncate().length() * self.sims[slot as usize].reach;
        let active = joints.into_iter().filter(|joint| joint.members().all(|member| self.body(member).active));
        let mut rules: Vec<_> = active
            .flat_map(|joint| self.rules(joint, time, strength).into_iter().map(move |rule| (joint, rule)))
            .collect();
        rules.sort_by_key(|(_, rule)| rule.is_one_way);
        let mut forbidden = Vec::new();
        for (joint, rule) in rules {
            let mut way = vec![DVec3::ZERO; members.len()];
            for (member, weights) in joint.members().zip(rule.weights) {
                members.iter().position(|own| *own == member).inspect(|index| way[*index] = weights * roots[*index]);
            }
            if rule.is_one_way && dot(&way, &answer(blow, &forbidden)) <= 0.0 {
                continue;
            }
            let whole = dot(&way, &way);
            allow(&mut way, &forbidden);
            let rest = dot(&way, &way);
            if rest > 1e-9 * whole {
                forbidden.push(way.iter().map(|part| part / rest.sqrt()).collect());
            }
        }
        let [x, y, turn] = DVec3::AXES.map(|axis| answer(axis, &forbidden));
        let effect =
            |index: usize| DMat3::from_diagonal(roots[index]) * DMat3::from_cols(x[index], y[index], turn[index]);
        (!forbidden.is_empty())
            .then(|| Linkage(members.iter().enumerate().map(|(index, member)| (*member, effect(index))).collect()))
    }

    /// A motor holds if its torque, over a tick, is more than `strength`.
    fn rules(&self, joint: &Joint, time: f64, strength: f64) -> Vec<Rule> {
        let [(a, a_arm, a_angle), (b, b_arm, b_angle)] = [(Some(joint.a), 0), (joint.b, 1)].map(|(member, end)| {
            let Some(member) = member else { return (joint.anchors[end], DVec2::ZERO, 0.0) };
            let sweep = &self.sims[member as usize].sweep;
            let pose = Pose::new(sweep.centre_at(time), sweep.angle + sweep.turn * time);
            let arm = pose.turn(joint.anchors[end] - self.body(member).shape.centre());
            (pose.pos + arm, arm, sweep.angle + sweep.turn * time)
        });
        let along = |way: DVec2, is_one_way| Rule {
            weights: [way.extend(a_arm.perp_dot(way)), -way.extend(b_arm.perp_dot(way))],
            is_one_way,
        };
        let turning = |sign: f64, is_one_way| Rule { weights: [DVec3::Z * sign, DVec3::NEG_Z * sign], is_one_way };
        match joint.link {
            Link::Pin { motor, torque, limits } => {
                let [low, high] = limits.unwrap_or([f64::NEG_INFINITY, f64::INFINITY]);
                let (is_low, is_high) = (a_angle - b_angle < low + TAUT, a_angle - b_angle > high - TAUT);
                let is_locked = (is_low && is_high) || (motor.is_some() && torque > strength);
                let stop =
                    (is_locked || is_low || is_high).then(|| turning(if is_low { -1.0 } else { 1.0 }, !is_locked));
                [along(DVec2::X, false), along(DVec2::Y, false)].into_iter().chain(stop).collect()
            }
            Link::Rod { .. } => vec![along((a - b).normalize_or_zero(), false)],
            Link::Rope { length } if a.distance(b) > (1.0 - 1e-3) * length - TAUT => {
                vec![along((a - b).normalize_or_zero(), true)]
            }
            Link::Rope { .. } | Link::Spring { .. } => Vec::new(),
        }
    }
}
