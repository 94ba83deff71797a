//! Lays contacts out in the lanes of batches, so that no two in a batch share a free body.

use crate::physics::body::sim::{self, BodySim, Flags};
use crate::physics::contact::{Contact, Marks};
use crate::physics::solver::contact_simd::{Batch, LANES, Levers};
use crate::physics::{NONE, make_room};
use glam::{Vec2, Vec4};

/// Contacts of one colour share no free body. A body with more contacts than this gets a batch for each of the rest.
const COLOURS: usize = 64;
/// The least grip between the bodies of a pile, which would otherwise slosh and shiver for ever.
const PILE_GRIP: f32 = 0.05;
/// The least for a polygon that slips by under `CREEP` pixels a tick, or rounding would tilt a stack until it slid
/// away. It holds on half a degree of slope.
const STICTION: f32 = 0.01;
const CREEP: f64 = 0.02;

/// Where a contact is: `batch * LANES + lane`.
#[derive(Clone, Copy)]
pub struct Place(u32);

/// The place of a contact between two free balls, with the two marks that it can have.
#[derive(Clone, Copy)]
pub struct MarkedPlace(u32);

impl MarkedPlace {
    const MARKS: Marks = Marks::TOUCHED.union(Marks::FAST);

    #[inline]
    pub fn new(place: Place, marks: Marks) -> Self {
        const { assert!(Self::MARKS.bits() == 3) };
        Self(place.0 << 2 | u32::from((marks & Self::MARKS).bits()))
    }

    #[inline]
    pub fn unpack(self) -> (Place, Marks) {
        (Place(self.0 >> 2), (Marks::from_bits_retain(self.0 as u16) & Self::MARKS) | Marks::BOTH_FREE)
    }
}

#[derive(Default)]
pub struct Batches {
    /// In the order in which they were begun, so that neighbours in space are solved one after the other.
    pub all: Vec<Batch>,
    /// For each batch, its index in `levers`, if it has any.
    pub lever_places: Vec<u32>,
    pub levers: Vec<Levers>,
    /// For each colour, its next place. At the start of a batch that means that it has none with room.
    cursors: Vec<u32>,
    /// For each state, the colours of its contacts.
    colours: Vec<u64>,
}

impl Batches {
    pub fn make_room(&mut self, states: usize, contacts: usize) {
        make_room(&mut self.all, contacts / LANES);
        make_room(&mut self.colours, states);
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.lever_places.clear();
        self.levers.clear();
        self.cursors.clear();
        self.cursors.resize(COLOURS + 1, 0);
        self.colours.clear();
        self.add_state();
    }

    pub fn add_state(&mut self) {
        self.colours.push(0);
    }

    pub fn state_count(&self) -> usize {
        self.colours.len()
    }

    #[inline]
    pub fn at(&self, place: Place) -> (&Batch, usize) {
        let place = place.0 as usize;
        (&self.all[place / LANES], place % LANES)
    }

    /// For each of the contact's bodies, the cross product of its arm with the normal.
    #[inline]
    pub fn levers_at(&self, place: Place) -> [f32; 2] {
        let place = place.0 as usize;
        let levers = self.levers.get(self.lever_places[place / LANES] as usize);
        levers.map_or([0.0; 2], |levers| [levers[0][place % LANES], levers[1][place % LANES]])
    }

    /// Gives its first place.
    #[inline(never)]
    fn begin_batch(&mut self) -> usize {
        self.all.push(Batch::default());
        self.lever_places.push(NONE);
        (self.all.len() - 1) * LANES
    }

    /// Finds room for a contact between two states. One that is not free may be in any number of lanes.
    #[inline(always)]
    fn find_room(&mut self, states: [u32; 2], are_free: [bool; 2]) -> (usize, usize) {
        let [a, b] = states.map(|state| state as usize);
        let taken = self.colours[a] | self.colours[b];
        let (colour, bit) = (taken.trailing_ones(), !taken & taken.wrapping_add(1));
        self.colours[a] |= if are_free[0] { bit } else { 0 };
        self.colours[b] |= if are_free[1] { bit } else { 0 };
        let mut place = self.cursors[colour as usize] as usize;
        if place.is_multiple_of(LANES) {
            place = self.begin_batch();
        }
        self.cursors[colour as usize] = if colour as usize == COLOURS { 0 } else { place as u32 + 1 };
        (place / LANES, place % LANES)
    }

    /// Also takes from `unpushed` what the contact's old impulses do, as if a substep before this tick had given them.
    #[inline(always)]
    pub fn add<const ARE_BALLS: bool>(
        &mut self,
        contact: &Contact,
        [first, second]: [&BodySim; 2],
        states: [u32; 2],
        unpushed: &mut [Vec4],
    ) -> Place {
        let (normal, tangent, grip) = (contact.normal, contact.normal.perp(), sim::grip(first, second));
        // For the push and for the rub. A ball without grip, or an upright one, is never set spinning.
        let levers = |mover: &BodySim, sign: f32| match () {
            _ if ARE_BALLS || mover.is(Flags::CIRCLE) => (
                0.0,
                if grip > 0.0 && (mover.inv_inertia > 0.0 || !mover.is_free()) {
                    sign * mover.reach as f32
                } else {
                    0.0
                },
            ),
            _ if contact.marks.contains(Marks::DEEP) => (0.0, 0.0),
            _ => {
                let arm = contact.arm + (first.sweep.centre - mover.sweep.centre).as_vec2();
                (arm.perp_dot(normal), arm.perp_dot(tangent))
            }
        };
        let ((a_push, a_rub), (b_push, b_rub)) = (levers(first, -1.0), levers(second, 1.0));
        let (index, lane) = self.find_room(states, [first.is_free(), second.is_free()]);
        if !ARE_BALLS {
            let place = &mut self.lever_places[index];
            if *place == NONE {
                *place = self.levers.len() as u32;
                self.levers.push(Levers::default());
            }
            let levers = &mut self.levers[*place as usize];
            (levers[0][lane], levers[1][lane]) = (a_push, b_push);
        }
        let batch = &mut self.all[index];
        batch.join(lane, states);
        (batch.normal[0][lane], batch.normal[1][lane]) = (normal.x, normal.y);
        (batch.rub_arm[0][lane], batch.rub_arm[1][lane]) = (a_rub, b_rub);
        (batch.gap[lane], batch.push[lane], batch.rub[lane]) = (contact.gap, contact.push, contact.rub);
        batch.grip[lane] = if grip < PILE_GRIP { grip.max(least_grip(contact, first, second)) } else { grip };

        let Vec2 { x, y } = normal * contact.push + tangent * contact.rub;
        let effect = |mover: &BodySim, push_arm: f32, rub_arm: f32| {
            let turning = if ARE_BALLS { 0.0 } else { push_arm * contact.push } + rub_arm * contact.rub;
            let inv_inertia = if ARE_BALLS { mover.inv_inertia } else { mover.stiffened(mover.inv_inertia) };
            Vec4::new(x, y, turning, 0.0) * Vec4::new(mover.inv_mass, mover.inv_mass, inv_inertia, 0.0)
        };
        unpushed[states[0] as usize] -= effect(first, a_push, a_rub);
        unpushed[states[1] as usize] += effect(second, b_push, b_rub);
        Place((index * LANES + lane) as u32)
    }
}

#[inline(always)]
fn least_grip(contact: &Contact, first: &BodySim, second: &BodySim) -> f32 {
    let either = first.flags | second.flags;
    if either.contains(Flags::PILED) && contact.marks.contains(Marks::BOTH_FREE) {
        return PILE_GRIP;
    }
    if either.contains(Flags::CIRCLE) {
        return 0.0;
    }
    let point = first.sweep.centre + contact.arm.as_dvec2();
    let velocity = |mover: &BodySim| mover.sweep.velocity_at(point, 0.0) - mover.pull.as_dvec2();
    if contact.normal.as_dvec2().perp_dot(velocity(first) - velocity(second)).abs() < CREEP { STICTION } else { 0.0 }
}
