//! One impact at any number of points, by Poisson's law.
//!
//! Compression finds the impulses that stop every point from closing. Expansion then gives each point its restitution
//! times that impulse again. Scaling impulses, not speeds, can't add energy however the points and joints are coupled.
//! Friction at several points can, so expansion also stops once it has returned its share of what compression took.

use super::system::{Friction, Masses, Row, System, UNBOUNDED, work};
use crate::physics::collide::ContactPoint;
use crate::physics::joint::Jacobian;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// What a contact's levers need of a body.
#[derive(Clone, Copy)]
pub struct Hub {
    pub centre: DVec2,
    /// That of a ball, whose contacts all lie on a line through its centre.
    pub radius: Option<f64>,
}

/// The Jacobians of the speed at which a point parts, and of that at which it slips.
#[inline]
pub fn contact_jacobians(contact: &ContactPoint, hubs: [Hub; 2]) -> [Jacobian; 2] {
    let (normal, tangent) = (contact.normal, contact.normal.perp());
    let levers = |hub: Hub, sign: f64| match hub.radius {
        Some(radius) => (0.0, sign * radius),
        None => ((contact.point - hub.centre).perp_dot(normal), (contact.point - hub.centre).perp_dot(tangent)),
    };
    let (a, b) = (levers(hubs[0], -1.0), levers(hubs[1], 1.0));
    [[normal.extend(a.0), -normal.extend(b.0)], [tangent.extend(a.1), -tangent.extend(b.1)]]
}

/// The friction of a contact point.
pub struct Rub {
    pub tangent: Jacobian,
    pub friction: Friction,
    /// The speed of slip at which it sticks.
    pub belt: f64,
    /// Of the impulse.
    pub guess: f64,
}

/// Adds the row of a contact's normal, and if it has grip that of its friction. Gives the index of the first.
#[inline]
pub fn push_contact(rows: &mut Vec<Row>, normal: Row, Rub { tangent, friction, belt, guess }: Rub) -> usize {
    let index = rows.len();
    rows.push(normal);
    if friction.grip > 0.0 {
        rows.push(Row { target: belt, impulse: guess, ..friction_row(&normal, tangent, friction) });
    }
    index
}

/// A row whose bounds follow the impulse of `normal`.
#[inline]
pub fn friction_row(normal: &Row, jacobian: Jacobian, friction: Friction) -> Row {
    let Row { bodies, gain, .. } = *normal;
    Row { bodies, jacobian, gain, bounds: UNBOUNDED, friction: Some(friction), ..Row::default() }
}

/// A row that bounces.
#[derive(Clone, Copy)]
pub struct Bounce {
    pub row: usize,
    pub restitution: f64,
    /// The impulse of both phases, once it is resolved.
    pub impulse: f64,
}

/// Afterward each row has the impulse of both phases.
pub fn resolve(system: &mut System, masses: &Masses, rows: &mut [Row], bounces: &mut [Bounce], motions: &mut [DVec3]) {
    let before = SmallVec::<[DVec3; 8]>::from_slice(motions);
    system.solve(masses, rows, motions);
    let taken = -work(masses, rows, &before, motions).iter().sum::<f64>();
    let first_impulses: SmallVec<[f64; 16]> = rows.iter().map(|row| row.impulse).collect();
    let mut restitution = 0.0f64;
    for bounce in bounces.iter_mut() {
        let row = &mut rows[bounce.row];
        bounce.impulse = row.impulse;
        row.bounds[0] = (bounce.restitution * row.impulse).min(row.bounds[1]);
        row.impulse = row.bounds[0];
        restitution = restitution.max(if row.impulse > 0.0 { bounce.restitution } else { 0.0 });
    }
    if restitution == 0.0 {
        return rows.iter_mut().zip(first_impulses).for_each(|(row, first)| row.impulse = first);
    }
    let compressed = SmallVec::<[DVec3; 8]>::from_slice(motions);
    system.solve(masses, rows, motions);
    // A share s of the expansion does the work s · linear + s² · square.
    let [linear, square] = work(masses, rows, &compressed, motions);
    let allowed = restitution * restitution * taken.max(0.0);
    let mut share = 1.0;
    if linear + square > allowed && square > 0.0 {
        share = (((linear * linear + 4.0 * square * allowed).sqrt() - linear) / (2.0 * square)).min(1.0);
        motions.iter_mut().zip(compressed).for_each(|(motion, start)| *motion = start.lerp(*motion, share));
    }
    rows.iter_mut().zip(first_impulses).for_each(|(row, first)| row.impulse = first + share * row.impulse);
    bounces.iter_mut().for_each(|bounce| bounce.impulse = rows[bounce.row].impulse);
}
