//! The direct solver, for lone bodies, stacks, machines and unlike masses. It follows an island through the tick in
//! substeps that end at each impact, and solves all the rows of each exactly.
//!
//! A substep is a leapfrog step that can't add energy:
//!
//! 1. *Impacts* are resolved one after another, so that a blow travels along a row.
//! 2. The *kick* applies gravity, springs and motors, and the contacts, friction and joints that hold against them.
//! 3. The *turn* bends the velocities to follow joints and curved surfaces. It is a reflection, which keeps their energy.
//! 4. The *drift* moves the bodies, as far as the next impact.
//! 5. The *projection* moves them back onto their constraints, and stops a linkage that is at the end of its reach.

mod drift;
mod pairs;
mod substep;
mod write_back;

use super::Setting;
use super::impact::Bounce;
use super::joint_rows::{Frame, JointRows};
use super::results::{Followed, Results, Share};
use super::system::{Masses, Row, System};
use crate::geometry::{Bounds, Pose};
use crate::physics::NONE;
use crate::physics::body::{BodySim, Traits};
use crate::physics::collide::ContactPoint;
use crate::physics::island::Job;
use crate::physics::memory::List;
use glam::{DVec2, DVec3};
use pairs::{Pair, Source};

/// A body of the island, or a fixed thing that it meets.
#[derive(Clone, Copy)]
struct Member {
    /// `NONE` for the ground that fixed points belong to.
    slot: u32,
    /// All the fixed things that reach into this area have a pair with it.
    surveyed: Bounds,
    /// Whether anything but its law's sides has acted on it.
    is_driven: bool,
    /// How far the projection has moved it out of overlaps that it was placed in.
    shifted: DVec2,
}

#[derive(Default)]
pub struct Direct {
    // These have an entry for each member.
    members: Vec<Member>,
    frames: Vec<Frame>,
    motions: Vec<DVec3>,
    masses: Masses,
    /// Whether its angle matters to any row.
    has_lever: Vec<bool>,

    pairs: Vec<Pair>,
    joints: JointRows,
    /// How much of the tick has passed.
    time: f64,
    /// How many more impacts may bounce in this tick.
    impacts_left: usize,

    system: System,
    rows: Vec<Row>,
    bounces: Vec<Bounce>,
    /// The motions before the kick, and those with which the bodies drift.
    saved: Vec<DVec3>,
    drift: Vec<DVec3>,
    ahead: Vec<Frame>,
    found: Vec<ContactPoint>,
    nearby: Vec<u32>,
    /// That of the job.
    first_place: u32,
    /// The slot and the index of each member that is not free, sorted.
    fixed_members: Vec<(u32, u32)>,
}

impl Direct {
    pub(super) fn solve(
        &mut self,
        setting: Setting,
        job: &Job,
        share: Share,
        followed: &mut List<Followed>,
        results: &mut Results,
    ) {
        self.gather(setting, job, &share);
        let is_finished = self.run(setting);
        self.write_back(setting, job, is_finished, share, followed, results);
    }

    fn gather(&mut self, setting: Setting, job: &Job, share: &Share) {
        let space = setting.space;
        self.first_place = job.first_place;
        self.fixed_members.clear();
        self.members.clear();
        self.frames.clear();
        self.motions.clear();
        self.drift.clear();
        self.masses.clear();
        self.has_lever.clear();
        self.pairs.clear();
        self.joints.clear();
        self.time = 0.0;
        for &slot in job.bodies {
            self.add_body(setting, slot);
        }

        let mut ground = None;
        for &index in job.joints {
            let joint = &space.joints.list[index as usize].1;
            let a = self.member_of(setting, joint.a);
            let b = match joint.b {
                Some(slot) => self.member_of(setting, slot),
                None => *ground.get_or_insert_with(|| self.add_member(NONE, Frame::GROUND, DVec3::ZERO, None)),
            };
            for member in [a, b].map(|member| member as usize) {
                self.members[member].is_driven = true;
                self.frames[member].rot = Pose::new(DVec2::ZERO, self.frames[member].angle).rot;
            }
            self.joints.add(index, joint, [a, b], setting.ends_of(joint));
        }
        if !self.joints.is_empty() {
            self.joints.finish(&mut self.has_lever);
        }

        for (manifold, index) in
            share.manifolds.iter().zip(job.manifolds.start as u32..).filter(|(manifold, _)| manifold.count > 0)
        {
            self.add_pair(setting, manifold.a, manifold.b, Source::Manifold(index), manifold.state)
                .recall(&share.points[share.range_of(manifold)]);
        }
        for (ball, index) in share.balls.iter().zip(0..) {
            self.add_pair(setting, ball.a, ball.b, Source::Ball(index), ball.state).recall(&[ball.to_point(0.0)]);
        }
        for &(a, b) in job.swept {
            if space.collide(setting.sims, a, b) {
                self.add_pair(setting, a, b, Source::New, Default::default());
            }
        }
        // The sort is stable, so of two pairs with the same bodies the one with a contact is kept.
        self.pairs.sort_by_key(|pair| pair.members);
        self.pairs.dedup_by_key(|pair| pair.members);
    }

    /// The index of a body's member, which is made if it has none. The job's own bodies are the first members.
    fn member_of(&mut self, setting: Setting, slot: u32) -> u32 {
        if setting.sims[slot as usize].is_free() {
            return setting.jobs.places[slot as usize] - self.first_place;
        }
        let place = self.find_fixed(slot).unwrap_or_else(|place| {
            let member = self.add_body(setting, slot);
            self.fixed_members.insert(place, (slot, member));
            place
        });
        self.fixed_members[place].1
    }

    fn find_fixed(&self, slot: u32) -> Result<usize, usize> {
        self.fixed_members.binary_search_by_key(&slot, |(slot, _)| *slot)
    }

    fn add_body(&mut self, setting: Setting, slot: u32) -> u32 {
        let sim = &setting.sims[slot as usize];
        let frame = Frame { centre: sim.sweep.centre, angle: sim.sweep.angle, rot: sim.sweep.rot };
        let motion = sim.start_motion();
        self.add_member(slot, frame.moved(motion * self.time, !sim.has(Traits::ROUND)), motion, Some(sim))
    }

    fn add_member(&mut self, slot: u32, frame: Frame, motion: DVec3, sim: Option<&BodySim>) -> u32 {
        let index = match sim {
            Some(sim) => self.masses.add(sim),
            None => self.masses.add_fixed(),
        };
        self.members.push(Member { slot, surveyed: Bounds::EMPTY, is_driven: false, shifted: DVec2::ZERO });
        self.frames.push(frame);
        self.motions.push(motion);
        self.drift.push(motion);
        self.has_lever.push(sim.is_some_and(|sim| !sim.has(Traits::ROUND)));
        index
    }
}
