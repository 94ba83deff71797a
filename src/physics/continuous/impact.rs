//! What an impact does to bodies in flight.
//!
//! A bounce acts on the velocities that the bodies have at that moment, not on those of the middle of the tick. Only
//! that keeps their energy under gravity.

use super::Course;
use super::guard::hand_to_solver;
use crate::physics::body::{BodySim, Traits, ball_law, limited};
use crate::physics::collide::{ContactPoint, Query, manifold};
use crate::physics::contact::{Hit, PairState, material};
use crate::physics::shape::{Shape, Surface};
use crate::physics::solver::impact::{self, Bounce, Hub, Rub, contact_jacobians, push_contact};
use crate::physics::solver::system::{Friction, Masses, PUSHING, Row, System};
use crate::physics::tuning::{RIGID_GAIN, SLOP, TOP_SPEED, TOP_SPIN};
use glam::{DVec2, DVec3};

/// The buffers for an impact that has a polygon in it.
#[derive(Default)]
pub struct Impacts {
    /// The first body, the second, and any other fixed things that the first meets at the same moment.
    slots: Vec<u32>,
    motions: Vec<DVec3>,
    masses: Masses,
    /// Each point, with the index of the body that the first meets there.
    points: Vec<(u32, ContactPoint)>,
    found: Vec<ContactPoint>,
    rows: Vec<Row>,
    bounces: Vec<Bounce>,
    system: System,
}

/// Step 6 of the ball's law.
pub fn bounce_by_law(course: &mut Course, mut hit: Hit) {
    let (ball, wall) = (course.space.body(hit.a), course.space.body(hit.b));
    let Shape::Side(side) = wall.shape else { return };
    let sim = &mut course.sims[hit.a as usize];
    let [approach, rebound] = ball_law::bounce_off_side(ball, sim, side, wall);
    sim.bends = sim.bends.wrapping_add(1);
    sim.support.is_touching |= rebound == 0.0;
    (hit.speed, hit.impulse) = (approach, (approach + rebound) * ball.mass);
    course.record(hit, if rebound > 0.0 { PairState::Apart } else { PairState::Touching });
}

/// Gives a free body a change of vx, vy and spin at `time`.
#[inline(always)]
fn kick(sim: &mut BodySim, change: DVec3, time: f64) {
    let velocity = limited(sim.velocity + change.truncate(), TOP_SPEED);
    let spin = (sim.spin + change.z).clamp(-TOP_SPIN, TOP_SPIN);
    sim.bend(time, sim.sweep.path + (velocity - sim.velocity), sim.sweep.turn + (spin - sim.spin));
    (sim.velocity, sim.spin) = (velocity, spin);
}

/// Marks two bodies as lying against each other.
fn land(course: &mut Course, hit: &Hit) {
    for slot in [hit.a, hit.b] {
        let sim = &mut course.sims[slot as usize];
        sim.support.is_touching = true;
        hand_to_solver(sim);
    }
}

/// Moves a pair's paths apart if they still close, as they can after a slow bounce against gravity.
#[inline(always)]
fn part_paths(sims: &mut [BodySim], hit: &Hit) {
    let Ok([a, b]) = sims.get_disjoint_mut([hit.a as usize, hit.b as usize]) else { return };
    let approach =
        (b.sweep.velocity_at(hit.point, hit.time) - a.sweep.velocity_at(hit.point, hit.time)).dot(hit.normal);
    if approach > 0.0 {
        let change = hit.normal * (approach / f64::from(a.inv_mass + b.inv_mass));
        for (sim, sign) in [(a, 1.0), (b, -1.0)].into_iter().filter(|(sim, _)| sim.is_free()) {
            sim.bend(hit.time, sim.sweep.path + change * (sign * f64::from(sim.inv_mass)), sim.sweep.turn);
        }
    }
}

/// The impact of a ball with another or with something that doesn't give way. Its normal and its friction are not
/// coupled, so Poisson's law has a closed form.
#[inline(always)]
pub fn bounce_balls(course: &mut Course, mut hit: Hit) {
    let belt = course.space.belt(course.sims, hit.b);
    let Ok([a, b]) = course.sims.get_disjoint_mut([hit.a as usize, hit.b as usize]) else { return };
    let (normal, tangent, time) = (hit.normal, hit.normal.perp(), hit.time);
    let Surface { restitution, friction } = material::surface(a, b);
    let velocity = |sim: &BodySim| {
        if sim.is_free() {
            sim.velocity + (hit.point - sim.sweep.centre_at(time)).perp() * sim.spin
        } else {
            sim.sweep.velocity_at(hit.point, time)
        }
    };
    let mut relative = velocity(a) - velocity(b);
    let gain = a.gain_at(time) - b.gain_at(time);
    hit.speed = (-(relative + gain).dot(normal)).max(0.0);
    let bounces = restitution > 0.0 && hit.speed > f64::from(material::bounce_threshold(a, b, normal.as_vec2(), false));
    if bounces {
        relative += gain;
    }
    let inv_masses = [a.inv_mass, b.inv_mass].map(f64::from);
    let factor = if bounces { 1.0 + f64::from(restitution) } else { 1.0 };
    hit.impulse = factor * (-relative.dot(normal)).max(0.0) / (inv_masses[0] + inv_masses[1]);
    let twists = [&*a, &*b].map(|sim| f64::from(sim.inv_inertia) * sim.radius);
    let mut rub = 0.0;
    if friction > 0.0 {
        let response = inv_masses[0] + inv_masses[1] + twists[0] * a.radius + twists[1] * b.radius;
        let limit = f64::from(friction) * hit.impulse;
        rub = ((belt - relative.dot(tangent)) / response).max(-limit).min(limit);
    }
    let impulse = normal * hit.impulse + tangent * rub;
    for (side, sim) in [a, b].into_iter().enumerate().filter(|(_, sim)| sim.is_free()) {
        kick(sim, (impulse * inv_masses[side] * [1.0, -1.0][side]).extend(-twists[side] * rub), time);
    }
    if gain != DVec2::ZERO || !bounces {
        part_paths(course.sims, &hit);
    }
    if !bounces {
        land(course, &hit);
    }
    course.record(hit, if bounces { PairState::Apart } else { PairState::Resting });
}

impl Impacts {
    /// The impact of any two bodies, at every point where they then touch. A box that lands flat strikes with both corners.
    pub fn bounce(&mut self, course: &mut Course, hit: Hit, contact: ContactPoint) {
        self.gather(course, hit, contact);
        let (sims, time) = (&*course.sims, hit.time);
        let sim_of = |index: u32| &sims[self.slots[index as usize] as usize];
        let hub = |sim: &BodySim| Hub {
            centre: sim.sweep.centre_at(time),
            radius: sim.has(Traits::ROUND).then_some(sim.radius),
        };
        let motion = |sim: &BodySim| {
            if sim.is_free() { sim.velocity.extend(sim.spin) } else { sim.sweep.path.extend(sim.sweep.turn) }
        };
        self.motions.clear();
        self.motions.extend(
            self.slots.iter().map(|slot| &sims[*slot as usize]).map(|sim| motion(sim) + sim.gain_at(time).extend(0.0)),
        );
        self.rows.clear();
        self.bounces.clear();
        let mut speeds = smallvec::SmallVec::<[f64; 4]>::new();
        for (other, point) in &self.points {
            let pair = [sim_of(0), sim_of(*other)];
            let shapes = [0, *other as usize].map(|index| &course.space.body(self.slots[index]).shape);
            let surface = material::surface_at(pair, shapes, point.feature);
            let [normal, tangent] = contact_jacobians(point, pair.map(hub));
            let row = Row {
                bodies: [0, *other],
                jacobian: normal,
                gain: RIGID_GAIN * self.masses.total,
                bounds: PUSHING,
                ..Row::default()
            };
            speeds.push(-row.speed(&self.motions));
            let is_fast = speeds[speeds.len() - 1]
                > f64::from(material::bounce_threshold(pair[0], pair[1], point.normal.as_vec2(), false));
            let friction = Friction { grip: surface.friction.into(), extra: 0.0 };
            let belt = course.space.belt(sims, self.slots[*other as usize]);
            let row = push_contact(&mut self.rows, row, Rub { tangent, friction, belt, guess: 0.0 });
            self.bounces.push(Bounce {
                row,
                restitution: if is_fast { surface.restitution.into() } else { 0.0 },
                impulse: 0.0,
            });
        }
        let bounces = self.bounces.iter().any(|bounce| bounce.restitution > 0.0);
        if !bounces {
            self.motions.iter_mut().zip(&self.slots).for_each(|(own, slot)| *own = motion(&sims[*slot as usize]));
        }
        let before = [self.motions[0], self.motions[1]];
        impact::resolve(&mut self.system, &self.masses, &mut self.rows, &mut self.bounces, &mut self.motions);
        for ((slot, after), before) in self.slots.iter().zip(&self.motions).zip(before).take(self.masses.free) {
            kick(&mut course.sims[*slot as usize], after - before, time);
        }
        for (((other, point), bounce), speed) in self.points.iter().zip(&self.bounces).zip(speeds) {
            let pair = [self.slots[0], self.slots[*other as usize]];
            let own = Hit { speed: speed.max(0.0), impulse: bounce.impulse, ..Hit::at(pair, point, time) };
            let own = if own.a == hit.a { own } else { own.flipped() };
            part_paths(course.sims, &own);
            if !bounces {
                land(course, &own);
            }
            if bounce.impulse > 0.0 || !bounces {
                course.record(own, if bounces { PairState::Apart } else { PairState::Resting });
            }
        }
    }

    /// Finds the bodies and the points of an impact. The first body is a free one.
    fn gather(&mut self, course: &Course, hit: Hit, contact: ContactPoint) {
        let (space, sims) = (course.space, &*course.sims);
        let (slots, contact) = if sims[hit.a as usize].is_free() {
            ([hit.a, hit.b], contact)
        } else {
            ([hit.b, hit.a], contact.flipped())
        };
        let [first, second] = slots.map(|slot| &sims[slot as usize]);
        let own = space.swept(sims, slots[0]).at(hit.time);
        self.slots.clear();
        self.slots.extend(slots);
        if second.is_fixed() {
            let area = own.bounds().grown(SLOP * f64::from(first.size));
            let mut add = |other: u32| {
                self.slots.extend((other != slots[1] && space.collide(sims, slots[0], other)).then_some(other))
            };
            space.visit_fixed(&area, &mut add);
            space.visit_sides(&area, &mut add);
            self.slots[2..].sort_unstable_by_key(|slot| sims[*slot as usize].serial);
        }
        self.masses.clear();
        self.points.clear();
        for (&slot, index) in self.slots.iter().zip(0..) {
            let sim = &sims[slot as usize];
            self.masses.add(sim);
            if index > 0 {
                self.found.clear();
                let margin = 2.0 * SLOP * f64::from(first.size_with(sim));
                space.with_cover(sims, slots[0], slot, |cover| {
                    manifold(
                        own,
                        space.swept(sims, slot).at(hit.time),
                        Query { cover, ..Query::within(margin) },
                        &mut self.found,
                    );
                });
                self.points.extend(self.found.iter().map(|point| (index, *point)));
            }
        }
        // The search may have found a point that the manifold has not, such as that of a polygon's core.
        let size = f64::from(first.size_with(second));
        let is_found = |(other, point): &(u32, ContactPoint)| {
            *other == 1 && point.normal.dot(contact.normal) > 0.999 && point.point.distance(contact.point) < size / 10.0
        };
        if !self.points.iter().any(is_found) {
            self.points.push((1, contact));
        }
    }
}
