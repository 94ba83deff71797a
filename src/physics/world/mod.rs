//! The bodies and joints, and the ways in which they are changed between steps.

pub mod bounds;
pub mod grab;
pub mod probe;
pub mod query;
pub mod step;

use crate::geometry::Bounds;
use crate::land::Stroke;
use crate::physics::body::sim::{BodySim, Flags};
use crate::physics::contact::{BallContact, Contact};
use crate::physics::island::sleep::Sleepers;
use crate::physics::shape::{Shape, Side};
use crate::physics::world::query::Finder;
use crate::physics::world::step::Workspace;
use crate::physics::{Body, Hold, Joint, SPECULATIVE_DISTANCE};
use glam::DVec2;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Bodies and joints live in slots that the caller chooses.
#[derive(Clone, Default)]
pub struct World {
    pub bodies: Vec<Body>,
    pub sims: Vec<BodySim>,
    /// The bodies that a step looks at: free ones that don't sleep, and fixed ones that move or were just changed.
    pub awake: Vec<u32>,
    pub sides: [Option<u32>; 4],
    pub joints: BTreeMap<u32, Joint>,
    pub joints_changed: bool,
    /// The pairs that a joint links, lower slot first, sorted.
    pub linked: Vec<(u32, u32)>,
    /// Each jointed body with each of its joints, sorted.
    pub ties: Vec<(u32, u32)>,
    /// Those of the last step, apart from the sleepers'.
    pub contacts: Vec<Contact>,
    /// Most of those between balls are here instead.
    pub bonds: Vec<BallContact>,
    pub sleepers: Sleepers,
    pub steps: u64,
    /// How many results were thrown away because they were not finite. It stays 0 unless the solver has a fault.
    pub dropped: u64,
    pub may_sleep: bool,
    /// The size of a scene whose edges join.
    pub wrap: Option<DVec2>,
    pub hold: Option<Hold>,
    /// Whether steps leave out their hits, of which a large pile has thousands.
    pub is_mute: bool,
    pub workspace: Scratch<Workspace>,
    pub finder: Scratch<Finder>,
}

/// Buffers that no result depends on, so a clone starts without them.
#[derive(Default)]
pub struct Scratch<T>(pub Option<Box<T>>);

impl<T> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl World {
    pub fn body(&self, slot: u32) -> &Body {
        &self.bodies[slot as usize]
    }

    pub fn insert(&mut self, slot: u32, body: Body) {
        if self.bodies.len() <= slot as usize {
            self.bodies.resize_with(slot as usize + 1, Body::default);
            self.sims.resize_with(slot as usize + 1, BodySim::default);
        }
        *self.place(slot) = body;
        self.sims[slot as usize].flags = Flags::AWAKE | Flags::FRESH | Flags::EDITED | Flags::PLACED;
    }

    pub fn side(&self, side: Side) -> Option<u32> {
        self.sides[side as usize]
    }

    /// Makes the body in `slot` a side that passes through `pos`.
    pub fn put_side(&mut self, slot: u32, side: Side, pos: DVec2) {
        if self.sides[side as usize].replace(slot) != Some(slot) || self.body(slot).pos != pos {
            let body = self.place(slot);
            (body.shape, body.pos) = (Shape::Side(side), pos);
        }
    }

    pub fn remove(&mut self, slot: u32) -> Body {
        self.sides = self.sides.map(|side| side.filter(|side| *side != slot));
        self.hold = self.hold.filter(|hold| hold.slot != slot);
        self.sims[slot as usize].flags |= Flags::FRESH;
        std::mem::take(self.place(slot))
    }

    /// For a change of velocity or material. It wakes the body.
    #[inline]
    pub fn edit(&mut self, slot: u32) -> &mut Body {
        self.rouse(slot);
        let mover = &mut self.sims[slot as usize];
        mover.flags |= Flags::EDITED;
        mover.idle = 0;
        &mut self.bodies[slot as usize]
    }

    /// For a change of position, angle or shape. What it then overlaps, it parts from without gaining speed.
    #[inline]
    pub fn place(&mut self, slot: u32) -> &mut Body {
        self.sims[slot as usize].flags |= Flags::PLACED;
        if let Some(finder) = &mut self.finder.0 {
            finder.note_move(slot);
        }
        self.edit(slot)
    }

    pub fn is_asleep(&self, slot: u32) -> bool {
        self.sims[slot as usize].is(Flags::ASLEEP) && !self.body(slot).fixed
    }

    pub fn allow_sleep(&mut self, allowed: bool) {
        if std::mem::replace(&mut self.may_sleep, allowed) && !allowed {
            self.wake_all();
        }
    }

    /// Carves or fills the land in `slot`, in its own coordinates, and wakes what lies there.
    pub fn paint(&mut self, slot: u32, stroke: &Stroke) {
        let body = &mut self.bodies[slot as usize];
        let Shape::Land(land) = &mut body.shape else { return };
        Arc::make_mut(land).apply(stroke);
        // Smoothing moves the edge a little for some way round a change.
        let area: Bounds = stroke.brush.bounds().moved(body.pos).grown(4.0);
        self.sleepers.disturbed.push(area);
    }

    pub fn joint(&self, slot: u32) -> Option<&Joint> {
        self.joints.get(&slot)
    }

    /// Adds, replaces or, with `None`, removes the joint in `slot`.
    pub fn set_joint(&mut self, slot: u32, joint: Option<Joint>) {
        let old = self.joints.remove(&slot);
        self.joints_changed = true;
        for member in old.iter().chain(&joint).flat_map(Joint::members) {
            self.edit(member);
        }
        if let Some(mut joint) = joint {
            if let Some(old) = old.filter(|old| (old.a, old.b) == (joint.a, joint.b)) {
                joint.impulses = old.impulses;
            }
            self.joints.insert(slot, joint);
        }
    }

    /// The point and normal of each contact that touches, for the debug view.
    pub fn contact_points(&self) -> impl Iterator<Item = (DVec2, DVec2)> {
        let touching = self.contacts.iter().chain(&self.sleepers.contacts).copied().filter(Contact::is_touching);
        touching.chain(self.bonds.iter().map(|bond| bond.among(&self.bodies))).map(|contact| {
            let (owner, normal) = (self.body(contact.a), contact.normal.as_dvec2());
            let arm = if let Shape::Circle(radius) = owner.shape { normal * -radius } else { contact.arm.as_dvec2() };
            (owner.pose().pos + arm, normal)
        })
    }

    pub fn bytes(&self) -> usize {
        self.bodies.len() * (size_of::<Body>() + size_of::<BodySim>())
            + (self.contacts.len() + self.sleepers.contacts.len()) * size_of::<Contact>()
            + size_of_val(&self.bonds[..])
    }

    /// The pair with the body that owns its contacts first: the free one, or else the smaller.
    #[inline]
    pub fn ordered(&self, a: u32, b: u32) -> (u32, u32) {
        let (first, second) = (&self.sims[a as usize], &self.sims[b as usize]);
        let is_in_order = match (first.is(Flags::FIXED), second.is(Flags::FIXED)) {
            (is_fixed, other) if is_fixed != other => other,
            _ => (first.reach < second.reach) | ((first.reach == second.reach) & (a < b)),
        };
        std::hint::select_unpredictable(is_in_order, (a, b), (b, a))
    }

    /// Starts fetching the bodies of a pair that comes soon after `pairs[index]`.
    #[inline(always)]
    pub fn prefetch(&self, pairs: &[(u32, u32)], index: usize) {
        if let Some(&(a, b)) = pairs.get(index + 8) {
            self.sims[a as usize].prefetch();
            self.sims[b as usize].prefetch();
        }
    }

    /// Whether the two can neither hit nor sense each other.
    #[inline]
    pub fn pass_through(&self, a: u32, b: u32) -> bool {
        let (first, second) = (self.sims[a as usize].flags, self.sims[b as usize].flags);
        let both = first & second;
        both.contains(Flags::FIXED)
            || ((first | second).contains(Flags::IGNORES)
                && (self.body(a).ignores(self.body(b)) || self.body(b).ignores(self.body(a))))
            || (both.contains(Flags::JOINTED) && self.linked.binary_search(&(a.min(b), a.max(b))).is_ok())
    }

    /// Whether the ordered pair only reports that it touches.
    #[inline]
    pub fn only_senses(&self, a: u32, b: u32) -> bool {
        (self.sims[a as usize].flags | self.sims[b as usize].flags).contains(Flags::SENSOR)
            && !self.sims[b as usize].is(Flags::SIDE)
    }

    /// The coordinate of each side that exists.
    pub fn side_lines(&self) -> [Option<f64>; 4] {
        let line =
            |side: Side| Some(self.body(self.side(side)?)).filter(|body| body.active).map(|body| body.pos[side.axis()]);
        Side::ALL.map(line)
    }

    /// The space between the sides.
    pub fn room(&self) -> Bounds {
        let ([bottom, right, left, top], far) = (self.side_lines(), f64::INFINITY);
        let min = DVec2::new(left.unwrap_or(-far), top.unwrap_or(-far));
        Bounds { min, max: DVec2::new(right.unwrap_or(far), bottom.unwrap_or(far)) }
    }

    /// The still walls, lands and fixed bodies that may reach into `area`.
    #[inline]
    pub fn visit_fixed(&self, area: &Bounds, mut visit: impl FnMut(u32)) {
        self.sleepers.fixed.visit(area, |slot| match self.body(slot) {
            Body { shape: Shape::Land(land), pos, .. }
                if land.is_clear(&area.moved(-pos).grown(SPECULATIVE_DISTANCE / 2.0)) => {}
            _ => visit(slot),
        });
    }

    /// The sides that reach into `area`.
    #[inline]
    pub fn visit_sides(&self, area: &Bounds, mut visit: impl FnMut(u32)) {
        let reached = [area.max.y, area.max.x, -area.min.x, -area.min.y];
        for (index, slot) in self.sides.iter().enumerate() {
            let Some(side) = slot.map(|slot| self.body(slot)) else { continue };
            let line = [side.pos.y, side.pos.x, -side.pos.x, -side.pos.y][index];
            if reached[index] >= line && side.active {
                visit(slot.unwrap_or_default());
            }
        }
    }
}
