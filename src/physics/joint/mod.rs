pub mod linkage;
pub mod rows;

use crate::geometry::Pose;
use crate::physics::World;
use crate::physics::body::sim::Flags;
use glam::DVec2;

#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub a: u32,
    /// `None` for a fixed point.
    pub b: Option<u32>,
    /// Relative to each body's `pos`, unturned. For a fixed point, the point.
    pub anchors: [DVec2; 2],
    pub link: Link,
    /// Those of the last substep, one for each row.
    pub impulses: [f64; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Link {
    /// Spins and angles are those of `a` less those of `b`.
    Pin {
        motor: Option<f64>,
        torque: f64,
        limits: Option<[f64; 2]>,
    },
    Rod {
        length: f64,
    },
    Rope {
        length: f64,
    },
    Spring {
        length: f64,
        stiffness: f64,
        damping: f64,
    },
}

impl Joint {
    pub fn new(a: u32, b: Option<u32>, anchors: [DVec2; 2], link: Link) -> Self {
        Self { a, b, anchors, link, impulses: [0.0; 4] }
    }

    pub fn members(&self) -> impl Iterator<Item = u32> + use<> {
        [Some(self.a), self.b].into_iter().flatten()
    }

    pub fn is_like(&self, other: &Joint) -> bool {
        (self.a, self.b, self.anchors, self.link) == (other.a, other.b, other.anchors, other.link)
    }
}

impl World {
    /// Where the joint's two anchors are now.
    pub fn joint_ends(&self, joint: &Joint) -> [DVec2; 2] {
        let place = |slot: u32, anchor| Pose::new(self.body(slot).pos, self.body(slot).angle).place(anchor);
        [place(joint.a, joint.anchors[0]), joint.b.map_or(joint.anchors[1], |slot| place(slot, joint.anchors[1]))]
    }

    /// Brings the bodies' flags and the list of linked pairs up to date with the joints.
    pub fn index_joints(&mut self) {
        if !std::mem::take(&mut self.joints_changed) {
            return;
        }
        // A body that lost a joint was woken by that.
        for &slot in &self.awake {
            self.sims[slot as usize].flags.remove(Flags::FROM_JOINTS);
        }
        self.linked.clear();
        self.ties.clear();
        for (&tie, joint) in &self.joints {
            self.ties.extend(joint.members().map(|slot| (slot, tie)));
            let flags = match (joint.link, joint.b) {
                (Link::Pin { .. }, None) => Flags::FROM_JOINTS,
                (Link::Pin { .. }, _) => Flags::JOINTED | Flags::PINNED,
                _ => Flags::JOINTED,
            };
            joint.members().for_each(|slot| self.sims[slot as usize].flags |= flags);
            self.linked.extend(joint.b.map(|b| (joint.a.min(b), joint.a.max(b))));
        }
        self.linked.sort_unstable();
        self.ties.sort_unstable();
    }
}
