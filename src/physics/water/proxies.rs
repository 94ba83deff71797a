//! Stand-ins for the rigid bodies, which move with the water through its substeps.
//!
//! Water is far stiffer than a tick is short, so a body that kept its speed for a whole tick would be thrown to and fro. A proxy
//! yields in each substep, as far as its body's contacts and joints of the last tick let it. The body then gets the impulse
//! that its proxy took, as a force through the rigid step. What little the two then differ by, the proxy makes up in later ticks.

use super::Grid;
use super::boundary::Contact;
use crate::geometry::{Bounds, Pose, angle_of, unit};
use crate::physics::body::Body;
use crate::physics::contact;
use crate::physics::joint::{Jacobian, Joint, Law};
use crate::physics::tuning::PROXY_CATCH_UP;
use glam::{DVec2, DVec3, Vec2};
use std::collections::BTreeMap;

/// A proxy has at least this share of the mass of the drops on it. Under a half, its answer to them would grow from step to step.
const CARRIED_SHARE: f64 = 0.7;
/// And at least the mass of this many drops, a drop and its neighbours. A face is as stiff as a row of drops however small it
/// is, and a lighter speck would rebound from one drop faster than it came.
const LEAST_CARRIED: f64 = 7.0;

/// What water needs to know of the rigid world.
pub trait Rigid: Sync {
    fn bodies(&self) -> &[Body];
    /// The acceleration and the angular acceleration of a free body, or `None` if the hand holds it or it sleeps.
    fn pull_on(&self, slot: u32) -> Option<DVec3>;
    /// That of a free body, at the start of the tick.
    fn velocity_of(&self, slot: u32) -> DVec2;
    /// What the fields do to a drop of the water in `slot`, if there are any.
    fn field_at(&self, slot: u32, point: DVec2, core: f64) -> Option<DVec2>;
    /// Each has that body first, and comes with its friction.
    fn contacts_on(&self, slot: u32) -> Vec<(contact::Contact, f64)>;
    fn joints_on(&self, slot: u32) -> Vec<&Joint>;
}

/// In pixels. A motion has x, y and the angle.
pub struct Proxy {
    pub slot: u32,
    pub is_solid: bool,
    pub pose: Pose,
    /// That at the start of the interval.
    pub first_pose: Pose,
    vel: DVec3,
    /// The speed at which it catches up with its body. It carries no momentum.
    drift: DVec3,
    radius: f64,
    /// There are none if nothing moves it.
    masses: Option<DVec3>,
    weight: DVec3,
    /// The masses in this interval, which are no less than those of the drops that it touches, and their inverses.
    carried: DVec3,
    inverse: DVec3,
    /// What its body is to get.
    impulse: DVec3,
    /// Whether a drop was near it in this tick, and whether it has been given the force of a contact.
    is_wet: bool,
    is_borne: bool,
}

/// A proxy in one substep, in the fluid's own coordinates.
#[derive(Clone, Copy)]
pub struct Frame {
    pub centre: Vec2,
    first_centre: Vec2,
    /// The unit vector of its turn since the start of the interval.
    pub turn: Vec2,
    pub vel: Vec2,
    pub spin: f32,
    pub is_free: bool,
    has_moved: bool,
}

impl Frame {
    /// Where a point that moves with it was at the start of the interval.
    #[inline(always)]
    pub fn taken_back(&self, pos: Vec2) -> Vec2 {
        if self.has_moved {
            self.first_centre + (self.turn * Vec2::new(1.0, -1.0)).rotate(pos - self.centre)
        } else {
            pos
        }
    }
}

impl Proxy {
    pub fn new(slot: u32, body: &Body) -> Self {
        let (pose, zero) = (Pose { rot: unit(body.angle), ..body.pose() }, DVec3::ZERO);
        Self {
            slot,
            is_solid: !body.sensor,
            pose,
            first_pose: pose,
            vel: body.vel.extend(body.spin),
            drift: zero,
            radius: body.shape.bounding_radius(),
            masses: None,
            weight: zero,
            carried: zero,
            inverse: zero,
            impulse: zero,
            is_wet: false,
            is_borne: false,
        }
    }

    pub fn velocity_at(&self, point: DVec2) -> DVec2 {
        let motion = self.vel + self.drift;
        motion.truncate() + (point - self.pose.pos).perp() * motion.z
    }

    /// The furthest that any of it goes in this many ticks.
    pub fn travel(&self, span: f64) -> f64 {
        let motion = self.vel + self.drift;
        (motion.truncate().length() + motion.z.abs() * self.radius) * span
    }

    /// The furthest that any of it has gone in this interval.
    pub fn travelled(&self) -> f64 {
        self.pose.pos.distance(self.first_pose.pos) + self.pose.rot.distance(self.first_pose.rot) * self.radius
    }

    pub fn stands_still(&self) -> bool {
        self.pose == self.first_pose
    }

    /// How much of the mass that it carries is its body's, along the freedom where that is least.
    fn own_share(&self) -> f64 {
        self.masses.map_or(1.0, |own| (own / self.carried).min_element())
    }

    fn take(&mut self, impulse: DVec3) {
        let change = impulse * self.inverse;
        self.vel += change;
        // The body has no share in the mass that the proxy only carries.
        self.impulse -= self.masses.map_or(DVec3::ZERO, |own| change * (self.carried - own));
    }
}

/// A drop against a proxy, in pixels. `speed` is the drop's along the normal, which points out of the proxy.
pub struct Blow {
    pub proxy: u32,
    pub point: DVec2,
    pub normal: DVec2,
    pub speed: f64,
    pub mass: f64,
}

/// One constraint on the speeds of two proxies.
struct Row {
    ends: [usize; 2],
    jacobian: Jacobian,
    rule: Rule,
    /// The force in the last substep, from which the next starts.
    force: f64,
    is_contact: bool,
}

enum Rule {
    /// A speed to keep, and the bounds of the force.
    Speed(f64, [f64; 2]),
    /// The friction of the row before.
    Friction(f64),
    Spring {
        stretch: f64,
        stiffness: f64,
        damping: f64,
    },
}

#[derive(Default)]
pub struct Proxies {
    /// The first stands for the ground.
    pub list: Vec<Proxy>,
    pub frames: Vec<Frame>,
    indices: BTreeMap<u32, usize>,
    rows: Vec<Row>,
}

impl Proxies {
    /// Makes one for each body that may come into the area in this tick, and for all that bear on the `wet` ones.
    pub fn gather(&mut self, rigid: &impl Rigid, area: &Bounds, wet: &BTreeMap<u32, (u64, Pose)>, spacing: f64) {
        let bodies = rigid.bodies();
        self.list.clear();
        self.indices.clear();
        self.rows.clear();
        self.list.push(Proxy { is_solid: false, ..Proxy::new(0, &Body::default()) });
        for (body, slot) in bodies.iter().zip(0..).filter(|(body, _)| body.active && !body.sensor) {
            let travel = body.vel.length() + body.spin.abs() * body.shape.bounding_radius();
            if body.placed().bounds().grown(travel).overlaps(area) {
                self.index_of(rigid, slot);
            }
        }
        let mut open = Vec::new();
        for (slot, (_, last)) in wet.iter().filter(|(slot, (serial, _))| bodies[**slot as usize].serial == *serial) {
            let Some(proxy) = self.indices.get(slot).map(|index| &mut self.list[*index]) else { continue };
            let behind = (proxy.pose.pos - last.pos).extend(angle_of(last.unturn(proxy.pose.rot)));
            // A body that is further ahead has been put there.
            if behind.truncate().length() + behind.z.abs() * proxy.radius < 6.0 * spacing + 2.0 * proxy.travel(1.0) {
                (proxy.pose, proxy.drift) = (*last, behind * if proxy.masses.is_some() { PROXY_CATCH_UP } else { 1.0 });
            }
            open.extend(proxy.masses.map(|_| *slot));
        }
        let mut done = std::collections::BTreeSet::new();
        while let Some(slot) = open.pop() {
            if done.contains(&slot) {
                continue;
            }
            let first_row = self.rows.len();
            self.add_rows(rigid, slot, |other| done.contains(&other));
            done.insert(slot);
            let linked = self.rows[first_row..].iter().flat_map(|row| row.ends).map(|index| &self.list[index]);
            open.extend(linked.filter(|proxy| proxy.masses.is_some()).map(|proxy| proxy.slot));
        }
    }

    fn index_of(&mut self, rigid: &impl Rigid, slot: u32) -> usize {
        *self.indices.entry(slot).or_insert_with(|| {
            let (body, mut proxy) = (&rigid.bodies()[slot as usize], Proxy::new(slot, &rigid.bodies()[slot as usize]));
            if let Some(pull) = rigid.pull_on(slot).filter(|_| !body.fixed) {
                let masses = DVec3::new(body.mass, body.mass, body.moment());
                (proxy.masses, proxy.weight) = (Some(masses), pull * masses);
                proxy.vel = rigid.velocity_of(slot).extend(body.spin);
            }
            self.list.push(proxy);
            self.list.len() - 1
        })
    }

    /// Those of a body's contacts and joints, apart from the ones whose other body `has_rows` already.
    fn add_rows(&mut self, rigid: &impl Rigid, slot: u32, has_rows: impl Fn(u32) -> bool) {
        let bodies = rigid.bodies();
        for (contact, friction) in rigid.contacts_on(slot).into_iter().filter(|(it, _)| !has_rows(it.pair[1])) {
            let ends = contact.pair.map(|slot| self.index_of(rigid, slot));
            let arms = contact.pair.map(|slot| contact.point - bodies[slot as usize].pose().pos);
            let rules = [
                (contact.normal, Rule::Speed(0.0, [0.0, f64::INFINITY])),
                (contact.normal.perp(), Rule::Friction(friction)),
            ];
            self.rows.extend(rules.map(|(way, rule)| {
                let jacobian = [way.extend(arms[0].perp_dot(way)), -way.extend(arms[1].perp_dot(way))];
                Row { ends, jacobian, rule, force: contact.force.dot(way), is_contact: true }
            }));
        }
        let is_new = |joint: &&Joint| joint.members().all(|it| bodies[it as usize].active && !has_rows(it));
        for joint in rigid.joints_on(slot).into_iter().filter(is_new) {
            let ends = [Some(joint.a), joint.b].map(|slot| slot.map_or(0, |slot| self.index_of(rigid, slot)));
            let (anchors, guide) = (joint.ends(bodies), joint.guide.as_deref().copied().unwrap_or_default());
            for constraint in &joint.constraints {
                let (value, jacobian) = constraint.coordinate.measure(&anchors, &guide);
                let rule = match constraint.law {
                    Law::Lock(_) => Rule::Speed(0.0, [f64::NEG_INFINITY, f64::INFINITY]),
                    Law::AtLeast(goal) => Rule::Speed((goal - value).min(0.0), [0.0, f64::INFINITY]),
                    Law::AtMost(goal) => Rule::Speed((goal - value).max(0.0), [f64::NEG_INFINITY, 0.0]),
                    Law::Motor { speed, strength } => Rule::Speed(speed, [-strength, strength]),
                    Law::Spring { rest, stiffness, damping } => {
                        Rule::Spring { stretch: value - rest, stiffness, damping }
                    }
                };
                let force = constraint.strain.force + constraint.strain.turning_force;
                self.rows.push(Row { ends, jacobian, rule, force, is_contact: false });
            }
        }
    }

    /// Each contact comes with its drop's place and mass, and the share of a sliding speed that a substep takes.
    ///
    /// A drop can just keep up with the spring of its own pressure, so a proxy lighter than the drops on it could not.
    pub fn start_interval<'a>(
        &mut self,
        bodies: &[Body],
        grid: Grid,
        least_density: f32,
        contacts: impl Iterator<Item = (&'a Contact, Vec2, f32, f32)>,
    ) {
        self.list.iter_mut().for_each(|proxy| (proxy.first_pose, proxy.carried) = (proxy.pose, DVec3::ZERO));
        for (contact, pos, mass, grip) in contacts {
            let proxy = &mut self.list[contact.proxy as usize];
            proxy.is_wet = true;
            if proxy.masses.is_some() {
                let (arm, normal) = (grid.to_world(pos) - proxy.pose.pos, contact.normal.as_dvec2());
                // Gershgorin's bound on how a push along one freedom comes back through all three.
                let lever = DVec3::new(1.0, 1.0, proxy.radius + grid.spacing);
                let load = |way: DVec2| {
                    let shares = (way.extend(arm.perp_dot(way)) / lever).abs();
                    shares * shares.element_sum() * lever * lever
                };
                let loads = load(normal) + load(normal.perp()) * f64::from(grip);
                proxy.carried += loads * (CARRIED_SHARE * f64::from(mass) * grid.spacing * grid.spacing);
            }
        }
        let area = grid.spacing * grid.spacing;
        let one_drop = DVec3::new(1.0, 1.0, area / 4.0) * f64::from(least_density) * area * LEAST_CARRIED;
        for proxy in &mut self.list {
            proxy.carried = proxy.carried.max(proxy.masses.map_or(DVec3::ZERO, |own| own.max(one_drop)));
            let turns = f64::from(proxy.masses.is_some() && !bodies[proxy.slot as usize].upright);
            proxy.inverse = proxy.masses.map_or(DVec3::ZERO, |_| DVec3::new(1.0, 1.0, turns) / proxy.carried);
        }
        self.publish(grid);
    }

    /// An impulse of the water's, in the fluid's units.
    #[inline]
    pub fn take_from_water(&mut self, proxy: u32, [x, y, turn]: [f32; 3], spacing: f64) {
        let proxy = &mut self.list[proxy as usize];
        let impulse = DVec3::new(x.into(), y.into(), f64::from(turn) * spacing) * (spacing * spacing * spacing);
        proxy.impulse += impulse;
        proxy.take(impulse);
    }

    /// The blow of a drop that the guard has stopped. The two then part at no speed, so a light body is not thrown back.
    pub fn take_blow(&mut self, Blow { proxy, point, normal, speed, mass }: Blow) {
        let proxy = &mut self.list[proxy as usize];
        let way = normal.extend((point - proxy.pose.pos).perp_dot(normal));
        let impulse = way * (speed - proxy.vel.dot(way)).min(0.0) / (1.0 / mass + way.dot(way * proxy.inverse));
        proxy.impulse += impulse;
        proxy.take(impulse);
    }

    /// A force and a torque of the water's that last through the tick.
    pub fn take_steady(&mut self, proxy: u32, force: DVec3) {
        let proxy = &mut self.list[proxy as usize];
        (proxy.weight, proxy.impulse) = (proxy.weight + force, proxy.impulse + force);
    }

    /// The indices of those whose bodies are free and were wet in the last tick.
    pub fn afloat(&self, wet: &BTreeMap<u32, (u64, Pose)>) -> Vec<u32> {
        let indices = wet.keys().filter_map(|slot| self.indices.get(slot));
        indices.filter(|index| self.list[**index].masses.is_some()).map(|index| *index as u32).collect()
    }

    /// One substep, with one sweep of Gauss-Seidel over the rows.
    pub fn advance(&mut self, grid: Grid, span: f64) {
        self.list.iter_mut().for_each(|proxy| proxy.take(proxy.weight * span));
        let give = |list: &mut [Proxy], row: &Row, force: f64| {
            (0..2).for_each(|end| list[row.ends[end]].take(row.jacobian[end] * (force * span)));
        };
        self.rows.iter().for_each(|row| give(&mut self.list, row, row.force));
        let mut last_force = 0.0;
        for row in &mut self.rows {
            let sum = |of: fn(&Proxy, DVec3) -> DVec3| {
                (0..2).map(|end| row.jacobian[end].dot(of(&self.list[row.ends[end]], row.jacobian[end]))).sum::<f64>()
            };
            let (speed, mobility) = (sum(|proxy, _| proxy.vel), sum(|proxy, way| proxy.inverse * way).max(1e-30));
            let to_keep = |goal: f64| row.force + (goal - speed) / (mobility * span);
            let force = match &mut row.rule {
                Rule::Speed(goal, [low, high]) => to_keep(*goal).clamp(*low, *high),
                Rule::Friction(friction) => to_keep(0.0).max(-*friction * last_force).min(*friction * last_force),
                Rule::Spring { stretch, stiffness, damping } => {
                    let resistance = 2.0 * *damping * (*stiffness / mobility).sqrt() + *stiffness * span;
                    let free_speed = speed - row.force * mobility * span;
                    let force =
                        -(*stiffness * *stretch + resistance * free_speed) / (1.0 + resistance * mobility * span);
                    *stretch += (free_speed + force * mobility * span) * span;
                    force
                }
            };
            give(&mut self.list, row, force - row.force);
            (row.force, last_force) = (force, force);
        }
        // The rigid step is left only as much of a contact's force as suits the bodies' own masses, and they are given the rest.
        // Otherwise a speck that slipped from its contact would fly off with the momentum of all the drops on it.
        for row in self.rows.iter().filter(|row| row.is_contact) {
            let given = 1.0 - self.list[row.ends[0]].own_share().min(self.list[row.ends[1]].own_share());
            for (end, way) in row.ends.into_iter().zip(row.jacobian).filter(|_| given > 0.0) {
                self.list[end].impulse += way * (row.force * span * given);
                self.list[end].is_borne = true;
            }
        }
        for proxy in &mut self.list {
            let step = (proxy.vel + proxy.drift) * span;
            proxy.pose.pos += step.truncate();
            proxy.pose.rot = if step.z == 0.0 { proxy.pose.rot } else { proxy.pose.turn(unit(step.z)) };
        }
        self.publish(grid);
    }

    fn publish(&mut self, grid: Grid) {
        self.frames.clear();
        self.frames.extend(self.list.iter().map(|proxy| Frame {
            centre: grid.to_own(proxy.pose.pos),
            first_centre: grid.to_own(proxy.first_pose.pos),
            turn: if proxy.stands_still() { Vec2::X } else { proxy.first_pose.unturn(proxy.pose.rot).as_vec2() },
            vel: grid.shrunk((proxy.vel + proxy.drift).truncate()),
            spin: (proxy.vel.z + proxy.drift.z) as f32,
            is_free: proxy.masses.is_some(),
            has_moved: !proxy.stands_still(),
        }));
    }

    pub fn wet(&self) -> impl Iterator<Item = &Proxy> {
        self.list.iter().filter(|proxy| proxy.is_wet)
    }

    /// The slots of the bodies that the water has borne on in this tick, each with the impulse that it is to get.
    pub fn impulses(&self) -> impl Iterator<Item = (u32, DVec3)> {
        self.list.iter().filter(|proxy| proxy.is_wet || proxy.is_borne).map(|proxy| (proxy.slot, proxy.impulse))
    }
}
