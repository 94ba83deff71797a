//! What is jointed moves as one: a body that an edit adds to a group, or moves in it, is placed by where the group is now.

use super::declaration::Declaration;
use super::{Field, Id, Kind, Object, Scene, Value, kinds};
use crate::geometry::{Pose, angle_of, unit};
use glam::DVec2;
use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};

/// A body's position, angle, velocity and spin.
#[derive(Clone, Copy, Default)]
struct Motion {
    pos: DVec2,
    angle: f64,
    vel: DVec2,
    spin: f64,
}

/// A free body that the new script declares. A compound counts, and its parts don't.
struct Member {
    declared: Motion,
    /// How far the edit has moved and turned it, and how it was in play. `None` if it is new.
    edit: Option<(DVec2, f64, Motion)>,
}

struct Link {
    joint: Id,
    /// The slots of its members.
    ends: [u32; 2],
    /// From its second tied point to its first: as the new script declares it, and as it was in play.
    declared: DVec2,
    live: Option<DVec2>,
}

/// The jointed bodies of a merge, noted before their values change.
#[derive(Default)]
pub(super) struct Groups {
    /// By live slot.
    members: HashMap<u32, Member>,
    links: Vec<Link>,
}

impl Member {
    fn is_untouched(&self) -> bool {
        self.edit.is_some_and(|(shift, turn, _)| shift == DVec2::ZERO && turn == 0.0)
    }
}

impl Scene {
    fn motion(&self, slot: u32) -> Motion {
        let body = self.physics.body(slot);
        Motion { pos: body.pos, angle: body.angle, vel: body.vel, spin: body.spin }
    }

    /// The slots of the two free bodies that a joint holds.
    fn free_ends(&self, joint: &Object) -> Option<[u32; 2]> {
        let end = |field| Some(self.whole_of(self.object(joint.props.get(field)?.object()?)?.id.slot));
        Some([end(Field::A)?, end(Field::B)?])
            .filter(|[a, b]| a != b && [a, b].iter().all(|end| !self.physics.body(**end).fixed))
    }

    fn span_of(&self, joint: &Object) -> DVec2 {
        let [a, b] = self.tied_points(&joint.props);
        a - b
    }

    /// `declared` has each object of `fresh` by its slot there: its old declaration, and its new one with its live id.
    pub(super) fn note_groups(
        &self,
        fresh: &Scene,
        declared: &BTreeMap<u32, (Option<&Declaration>, &Declaration)>,
    ) -> Groups {
        let mut groups = Groups::default();
        for joint in fresh.objects().filter(|object| object.kind.is(kinds::JOINTS) && object.kind != Kind::Pulley) {
            let (Some(ends), (before, after)) = (fresh.free_ends(joint), declared[&joint.id.slot]) else { continue };
            let ids = ends.map(|end| declared[&end].1.id);
            let Some(live) = self.object(after.id).filter(|_| ids.iter().all(|id| self.object(*id).is_some())) else {
                continue;
            };
            for (end, id) in ends.into_iter().zip(ids) {
                let (before, after) = declared[&end];
                let edit = before.map(|before| {
                    let ((from, old_angle), (to, angle)) = (before.pose(), after.pose());
                    (to - from, angle - old_angle, self.motion(id.slot))
                });
                groups.members.insert(id.slot, Member { declared: fresh.motion(end), edit });
            }
            let ends = ids.map(|id| id.slot);
            let live = (before.is_some() && self.free_ends(live) == Some(ends)).then(|| self.span_of(live));
            groups.links.push(Link { joint: after.id, ends, declared: fresh.span_of(joint), live });
        }
        groups
    }

    /// Goes out along the joints from the bodies that the edit left alone. Where it left none, the oldest leads.
    pub(super) fn regroup(&mut self, groups: &Groups) -> Result<(), String> {
        let mut links: BTreeMap<u32, Vec<&Link>> = BTreeMap::new();
        let is_whole =
            |link: &&Link| self.object(link.joint).and_then(|joint| self.free_ends(joint)) == Some(link.ends);
        for link in groups.links.iter().filter(is_whole) {
            link.ends.into_iter().for_each(|end| links.entry(end).or_default().push(link));
        }
        let mut leaders: Vec<_> = links.keys().copied().filter(|slot| groups.members[slot].edit.is_some()).collect();
        leaders.sort_by_key(|slot| self.in_slot(*slot).id.serial);
        let mut pending: VecDeque<_> =
            leaders.iter().copied().filter(|slot| groups.members[slot].is_untouched()).collect();
        let (mut settled, mut leaders) = (BTreeSet::from_iter(pending.iter().copied()), leaders.into_iter());
        while let Some(base) = pending.pop_front().or_else(|| leaders.find(|slot| settled.insert(*slot))) {
            for link in &links[&base] {
                let slot = link.ends[usize::from(link.ends[0] == base)];
                if !settled.contains(&slot) {
                    let others = links[&base].iter().flat_map(|link| link.ends);
                    let beyond = others.filter(|other| *other != base).find(|other| settled.contains(other));
                    self.follow(groups, link, [slot, base], beyond)?;
                    settled.insert(slot);
                    pending.push_back(slot);
                }
            }
        }
        Ok(())
    }

    /// Places the body in `slot` by the `base` that `link` ties it to. `beyond` is another settled neighbour of that one.
    fn follow(
        &mut self,
        groups: &Groups,
        link: &Link,
        [slot, base]: [u32; 2],
        beyond: Option<u32>,
    ) -> Result<(), String> {
        let (member, leader, frame) = (&groups.members[&slot], &groups.members[&base], self.motion(base));
        let has_length = self.in_slot(link.joint.slot).kind.field(Field::Length).is_some();
        // The side of the joint that the body is on.
        let sign = if link.ends[0] == slot { 1.0 } else { -1.0 };
        let span = match (member.edit, leader.edit, link.live) {
            (Some((shift, turn, was)), Some((base_shift, base_turn, base_was)), Some(span)) => {
                // How far the base has turned beyond what was written for it, as the oldest does when its angle is edited.
                let carried = frame.angle - base_was.angle - base_turn;
                self.set_motion(slot, Field::Angle, &Value::Num(was.angle + turn + carried))?;
                let before = link.declared - sign * (shift - base_shift);
                match has_length {
                    true => unit(carried + angle_of(span) - angle_of(before)).rotate(link.declared),
                    false => unit(carried).rotate(span),
                }
            }
            _ => {
                // A rod or a rope doesn't turn with its body, so the line to the next body says how the group lies.
                let (turn, spin) = match beyond.filter(|_| has_length) {
                    Some(beyond) => {
                        let declared = groups.members[&beyond].declared.pos - leader.declared.pos;
                        (angle_of(self.motion(beyond).pos - frame.pos) - angle_of(declared), 0.0)
                    }
                    None if has_length && self.in_slot(base).kind == Kind::Ball => (0.0, 0.0),
                    None => (frame.angle - leader.declared.angle, frame.spin - leader.declared.spin),
                };
                let (pose, own) = (Pose::new(DVec2::ZERO, turn), member.declared);
                self.set_motion(slot, Field::Angle, &Value::Num(own.angle + turn))?;
                if member.edit.is_none() {
                    let arm = pose.turn(own.pos - leader.declared.pos);
                    let vel = frame.vel + arm.perp() * spin + pose.turn(own.vel - leader.declared.vel);
                    self.set_motion(slot, Field::Vel, &Value::Vec(vel))?;
                    self.set_motion(slot, Field::Spin, &Value::Num(own.spin + spin))?;
                }
                pose.turn(link.declared)
            }
        };
        let shift = sign * (span - self.span_of(self.in_slot(link.joint.slot)));
        self.set_motion(slot, Field::Pos, &Value::Vec(self.motion(slot).pos + shift))
    }
}
