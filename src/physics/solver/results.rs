//! Where a job writes.

use crate::crew::{Crew, MOST_TASKS, Parts, pieces};
use crate::physics::body::{BodySim, Owner, Support};
use crate::physics::contact::{BallContact, Contacts, Manifold, Point, Report};
use crate::physics::island::Job;
use crate::physics::joint::{Joints, Strain};
use glam::{DVec3, Vec2};

/// A stretch of each list that is sorted by job.
pub(super) struct Share<'a> {
    pub manifolds: &'a mut [Manifold],
    pub points: &'a mut [Point],
    pub balls: &'a mut [BallContact],
    /// Where those three start in the whole lists.
    pub starts: [usize; 3],
}

impl<'a> Share<'a> {
    pub fn whole(contacts: &'a mut Contacts) -> Self {
        let Contacts { manifolds, points, balls, .. } = contacts;
        Self { manifolds, points, balls, starts: [0; 3] }
    }

    /// Takes all up to the end of a job.
    pub fn split_off(&mut self, job: &Job) -> Self {
        self.split_at([job.manifolds.end, job.points.end, job.balls.end])
    }

    fn split_at(&mut self, ends: [usize; 3]) -> Self {
        let starts = std::mem::replace(&mut self.starts, ends);
        Self {
            manifolds: self.manifolds.split_off_mut(..ends[0] - starts[0]).unwrap_or_default(),
            points: self.points.split_off_mut(..ends[1] - starts[1]).unwrap_or_default(),
            balls: self.balls.split_off_mut(..ends[2] - starts[2]).unwrap_or_default(),
            starts,
        }
    }

    /// Cuts the contacts into `count` pieces of about one size.
    pub fn pieces(&mut self, count: usize) -> impl Iterator<Item = Share<'_>> {
        let (starts, lengths) = (self.starts, [self.manifolds.len(), self.points.len(), self.balls.len()]);
        let mut rest = Share { manifolds: self.manifolds, points: self.points, balls: self.balls, starts };
        (1..=count).map(move |piece| {
            let [manifolds, balls] = [0, 2].map(|list| starts[list] + piece * lengths[list] / count);
            let next = rest.manifolds.get(manifolds - rest.starts[0]);
            rest.split_at([manifolds, next.map_or(starts[1] + lengths[1], |next| next.first as usize), balls])
        })
    }

    /// Where a manifold's points are in `points`.
    #[inline]
    pub fn range_of(&self, manifold: &Manifold) -> std::ops::Range<usize> {
        manifold.first as usize - self.starts[1]..manifold.range().end - self.starts[1]
    }
}

/// The new state of one constraint.
pub(super) struct Strained {
    /// The index of its joint, and its own among that joint's constraints.
    pub joint: u32,
    pub number: u32,
    pub strain: Strain,
}

/// What the direct solver made of one body.
pub(super) struct Followed {
    pub slot: u32,
    /// The number of its job.
    pub island: u32,
    pub support: Support,
    pub shifted: Vec2,
    /// With `Flight` it keeps the path that it had, and the rest doesn't count.
    pub owner: Owner,
    pub lookout: f32,
    /// Its change of place and of angle in the tick, and its velocity and spin at the end.
    pub path: DVec3,
    pub motion: DVec3,
}

impl Followed {
    /// The sim must have been released.
    pub fn drive(&self, sim: &mut BodySim) {
        (sim.island, sim.support, sim.shifted) = (self.island, self.support, self.shifted);
        if self.owner != Owner::Flight {
            (sim.owner, sim.lookout, sim.is_falling) = (self.owner, self.lookout, false);
            (sim.sweep.path, sim.sweep.turn) = (self.path.truncate(), self.path.z);
            (sim.velocity, sim.spin) = (self.motion.truncate(), self.motion.z);
        }
    }
}

/// What the jobs of one task came to, apart from what they wrote into their shares.
#[derive(Default)]
pub(super) struct Results {
    /// The direct solver's manifolds, each with the index of the one that it replaces or `NONE`, and their points.
    pub manifolds: Vec<(u32, Manifold)>,
    pub points: Vec<Point>,
    /// How far the iterative solver moves bodies out of overlaps.
    pub shifts: Vec<(u32, Vec2)>,
    pub constraints: Vec<Strained>,
    /// Those of meshes, which are many, in lists that each go by the index of the joint.
    pub mesh_constraints: Parts<Vec<Strained>>,
    pub report: Report,
}

impl Results {
    /// Moves bodies out of overlaps, once they have their paths.
    pub fn shift(&mut self, sims: &mut [BodySim]) {
        for (slot, shift) in self.shifts.drain(..) {
            let sim = &mut sims[slot as usize];
            sim.shifted = shift;
            sim.sweep.path += shift.as_dvec2();
            // Its points must be found afresh, or their slack would never be measured again.
            sim.travel = f32::INFINITY;
        }
    }

    pub fn store(&mut self, crew: Crew, contacts: &mut Contacts, joints: &mut Joints, report: &mut Report) {
        for (index, manifold) in self.manifolds.drain(..) {
            let manifold = Manifold { first: manifold.first + contacts.points.len() as u32, ..manifold };
            match contacts.manifolds.get_mut(index as usize) {
                Some(old) => *old = manifold,
                None => contacts.manifolds.push(manifold),
            }
        }
        contacts.points.append(&mut self.points);
        for Strained { joint, number, strain } in self.constraints.drain(..) {
            joints.list[joint as usize].1.constraints[number as usize].strain = strain;
        }
        if !self.mesh_constraints.is_empty() {
            crew.each(pieces(&mut joints.list, self.mesh_constraints.len().min(MOST_TASKS)), |(start, joints)| {
                for list in self.mesh_constraints.iter() {
                    for Strained { joint, number, strain } in
                        &list[list.partition_point(|it| (it.joint as usize) < start)..]
                    {
                        let Some((_, joint)) = joints.get_mut(*joint as usize - start) else { break };
                        joint.constraints[*number as usize].strain = *strain;
                    }
                }
            });
            self.mesh_constraints.resize(0);
        }
        report.take_from(&mut self.report);
    }
}
