//! The pairs of an island, whose contact points are found afresh as its bodies move.

use super::{Direct, Setting};
use crate::geometry::Bounds;
use crate::physics::body::{BodyKind, Traits, ball_law};
use crate::physics::broad::{Entry, ordered};
use crate::physics::collide::{ContactPoint, Query, manifold};
use crate::physics::contact::{Hit, PairState, Point, material};
use crate::physics::joint::Jacobian;
use crate::physics::shape::{Placed, Shape, Surface};
use crate::physics::solver::impact::{Hub, Rub, contact_jacobians};
use crate::physics::solver::joint_rows::Frame;
use crate::physics::solver::system::{Friction, speed_of};
use crate::physics::tuning::{CRUSHING, LOADED, MARGIN, PRECISION, SLOP, SMOOTH_BEND, STILL_SPEED};
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// The cosine of `SMOOTH_BEND`, by its series.
pub(super) const SMOOTH: f64 = 1.0 - SMOOTH_BEND * SMOOTH_BEND / 2.0;

/// Where a pair's contact is kept between ticks.
#[derive(Clone, Copy)]
pub(super) enum Source {
    /// With its index among all manifolds.
    Manifold(u32),
    /// With its index among the job's ball contacts.
    Ball(u32),
    New,
}

#[derive(Clone, Copy, Default)]
pub(super) struct LivePoint {
    pub contact: ContactPoint,
    pub normal: Jacobian,
    pub tangent: Jacobian,
    pub surface: Surface,
    /// The forces of the last kick, and that with which the last turn pushed.
    pub push: f64,
    pub rub: f64,
    pub bend: f64,
    /// The largest impulse that it can give.
    pub strength: f64,
    /// The speed at which it was closing before the last kick.
    pub approach: f64,
    /// The fastest approach that doesn't bounce.
    pub threshold: f64,
    /// Whether it is pressed on the surface and sliding along it too fast to be caught by a slight bend.
    pub is_gliding: bool,
    /// The index of its row in the last solve, or `usize::MAX`.
    pub row: usize,
}

impl LivePoint {
    /// Whether the last substep pressed it on the surface. Then what gap it has is an error of that substep.
    #[inline]
    pub fn is_held(&self) -> bool {
        self.push + self.bend > 0.0
    }
}

pub(super) struct Pair {
    pub members: [u32; 2],
    pub slots: [u32; 2],
    pub source: Source,
    /// That of the last tick.
    pub state: PairState,
    pub points: SmallVec<[LivePoint; 2]>,
    pub size: f64,
    /// The force above which a point is loaded.
    pub least_load: f64,
    pub is_lawful: bool,
    /// See `Space::belt` and `Space::rolling_lever`.
    pub belt: f64,
    pub rolling_lever: f64,
    /// The speed of whichever of the two is held, or is a fixed thing that moves.
    pub driving_speed: Option<f64>,
    /// Whether that one has the other caught against something, and goes on through it.
    pub is_crushing: bool,
    /// The least that the distance between the two can be.
    pub clearance: f64,
    /// The furthest that they can have moved against each other since the points were found.
    pub travel: f64,
    /// The first push of this tick, with the impulses of all.
    pub hit: Option<Hit>,
    /// How many impacts it has had in this tick.
    pub strikes: u32,
    /// Whether the last push was a bounce.
    pub has_bounced: bool,
}

impl Pair {
    /// Takes the forces of the last tick's points.
    pub fn recall(&mut self, points: &[Point]) {
        self.points.extend(points.iter().filter(|point| point.push > 0.0).map(|point| LivePoint {
            contact: ContactPoint {
                normal: point.normal.as_dvec2(),
                feature: point.feature,
                ..ContactPoint::default()
            },
            push: point.push.into(),
            rub: point.rub.into(),
            ..LivePoint::default()
        }));
    }

    /// The gap that a point may still close. The kick and the turn must agree on it, since the turn has no friction,
    /// and whatever speed it takes out again lets the island slip.
    #[inline]
    pub fn room(&self, point: &LivePoint) -> f64 {
        let is_seated = point.is_held() && point.contact.gap < PRECISION * self.size;
        if point.is_gliding || is_seated { 0.0 } else { point.contact.gap.max(0.0) }
    }

    #[inline]
    pub fn is_closed(&self, point: &LivePoint) -> bool {
        self.room(point) <= 2.0 * SLOP * self.size
    }

    /// Notes an impulse at a point that was closing at `speed`.
    pub fn note_push(&mut self, index: usize, speed: f64, impulse: f64, time: f64) {
        let first = Hit { speed: speed.max(0.0), ..Hit::at(self.slots, &self.points[index].contact, time) };
        self.hit.get_or_insert(first).impulse += impulse;
    }

    /// The friction of one of its points.
    #[inline]
    pub fn rub_of(&self, point: &LivePoint, extra: f64, guess: f64) -> Rub {
        let friction = Friction { grip: point.surface.friction.into(), extra };
        Rub { tangent: point.tangent, friction, belt: self.belt, guess }
    }
}

impl Setting<'_> {
    /// Finds the points of a pair whose members have these frames.
    pub(super) fn find_points(&self, pair: &Pair, frames: &[Frame], found: &mut Vec<ContactPoint>) -> [Hub; 2] {
        let (space, [a, b]) = (self.space, pair.slots);
        let frames = pair.members.map(|member| &frames[member as usize]);
        let placed =
            [0, 1].map(|side| Placed { shape: &space.body(pair.slots[side]).shape, pose: frames[side].pose() });
        found.clear();
        space.with_cover(self.sims, a, b, |cover| {
            manifold(placed[0], placed[1], Query { cover, ..Query::within(MARGIN * pair.size) }, found);
        });
        [0, 1].map(|side| {
            let sim = &self.sims[pair.slots[side] as usize];
            Hub { centre: frames[side].centre, radius: sim.has(Traits::ROUND).then_some(sim.radius) }
        })
    }

    /// An upper bound on the speed at which a pair's outlines move past each other.
    pub(super) fn relative_speed(&self, pair: &Pair, frames: &[Frame], motions: &[DVec3], span: f64) -> f64 {
        let [a, b] = pair.members.map(|member| motions[member as usize]);
        let [first, second] = pair.slots.map(|slot| &self.sims[slot as usize]);
        let speed = (a - b).truncate().length();
        let own_rim = if first.has(Traits::ROUND) { 0.0 } else { a.z.abs() * first.radius };
        if b.z == 0.0 || second.has(Traits::ROUND) {
            return speed + own_rim;
        }
        // Only the part of a long turning wall that the body can get to matters.
        let distance = frames[pair.members[0] as usize].centre.distance(frames[pair.members[1] as usize].centre);
        speed + own_rim + b.z.abs() * second.radius.min(distance + first.radius + speed * span)
    }
}

impl Direct {
    pub(super) fn add_pair(&mut self, setting: Setting, a: u32, b: u32, source: Source, state: PairState) -> &mut Pair {
        let members = [a, b].map(|slot| self.member_of(setting, slot));
        let (first, second) = (&setting.sims[a as usize], &setting.sims[b as usize]);
        let size = f64::from(first.size_with(second));
        let gravity = f64::from(first.pull.length().max(second.pull.length()));
        self.pairs.push(Pair {
            members,
            slots: [a, b],
            source,
            state,
            points: SmallVec::new(),
            size,
            least_load: (LOADED * gravity).max(STILL_SPEED * size) / f64::from(first.inv_mass.max(second.inv_mass)),
            is_lawful: ball_law::governs(first, second),
            driving_speed: [first, second]
                .into_iter()
                .find(|sim| sim.kind == BodyKind::Held || (sim.is_fixed() && !sim.sweep.is_still()))
                .map(|sim| sim.sweep.path.length() + sim.rim_speed()),
            is_crushing: false,
            clearance: 0.0,
            travel: f64::INFINITY,
            belt: setting.space.belt(setting.sims, b),
            rolling_lever: setting.space.rolling_lever(setting.sims, a, b),
            hit: None,
            strikes: 0,
            has_bounced: false,
        });
        let last = self.pairs.len() - 1;
        &mut self.pairs[last]
    }

    /// Makes a pair with each fixed or held thing that a body may reach in the rest of the tick, at these motions.
    /// Says whether there were new ones.
    pub(super) fn survey(&mut self, setting: Setting, uses_drift: bool) -> bool {
        let (space, count) = (setting.space, self.pairs.len());
        for index in 0..self.masses.free {
            let slot = self.members[index].slot;
            let sim = &setting.sims[slot as usize];
            let path = if uses_drift { self.drift[index] } else { self.motions[index] }.truncate() * (1.0 - self.time);
            let margin = MARGIN * f64::from(sim.size);
            let area = Bounds::of_circle(self.frames[index].centre, sim.radius + margin).swept(path);
            if self.members[index].surveyed.encloses(&area) {
                continue;
            }
            let area = area.grown(margin + f64::from(sim.pull.length()) + path.length() / 4.0);
            self.members[index].surveyed = area;
            let mut nearby = std::mem::take(&mut self.nearby);
            nearby.clear();
            space.visit_fixed(&area, |other| nearby.push(other));
            space.visit_sides(&area, |other| nearby.push(other));
            if setting.has_movers {
                setting.moving.visit(&Entry::new(&area, slot), |other| {
                    nearby.extend((!setting.sims[other as usize].is_free()).then_some(other))
                });
            }
            nearby.sort_unstable_by_key(|other| setting.sims[*other as usize].serial);
            for &other in &nearby {
                let (a, b) = ordered(setting.sims, slot, other);
                let is_known = self.find_fixed(other).is_ok() && self.pairs.iter().any(|pair| pair.slots == [a, b]);
                if !is_known && space.collide(setting.sims, a, b) {
                    self.add_pair(setting, a, b, Source::New, PairState::Apart);
                }
            }
            self.nearby = nearby;
        }
        self.pairs.len() > count
    }

    /// Brings the points of every pair up to date with the frames.
    pub(super) fn refresh_pairs(&mut self, setting: Setting) {
        let space = setting.space;
        for pair in &mut self.pairs {
            let margin = MARGIN * pair.size;
            if pair.clearance > margin || pair.travel < 0.01 * PRECISION * pair.size {
                continue;
            }
            pair.travel = 0.0;
            let sims = pair.slots.map(|slot| &setting.sims[slot as usize]);
            let shapes = pair.slots.map(|slot| &space.body(slot).shape);
            if pair.points.is_empty() {
                let [own, other] = pair.members.map(|member| &self.frames[member as usize]);
                pair.clearance = own.centre.distance(other.centre) - sims[0].radius - sims[1].radius;
                if shapes[1].is_surface() {
                    let range = 2.0
                        * (margin + setting.relative_speed(pair, &self.frames, &self.motions, 1.0) * (1.0 - self.time));
                    let nearest =
                        Placed { shape: shapes[1], pose: other.pose() }.nearest(own.centre, sims[0].radius + range);
                    pair.clearance = nearest.map_or(range, |nearest| nearest.distance - sims[0].radius);
                }
                if pair.clearance > margin {
                    continue;
                }
            }
            let hubs = setting.find_points(pair, &self.frames, &mut self.found);
            let is_solid_chain = shapes[1].is_chain() && !sims[1].has(Traits::ONE_WAY);
            if is_solid_chain && !sims[0].has(Traits::ROUND) && shapes[0].core_radius() > 0.0 {
                // A crushed polygon's corners may lose track of which side they came from, but its core can't.
                let core = Shape::Circle(shapes[0].core_radius());
                let [core, other] = [(&core, 0), (shapes[1], 1)]
                    .map(|(shape, side)| Placed { shape, pose: self.frames[pair.members[side] as usize].pose() });
                manifold(core, other, Query::within(margin), &mut self.found);
            }
            let mut olds = std::mem::take(&mut pair.points);
            self.found.sort_by(|a, b| a.gap.total_cmp(&b.gap));
            for contact in &self.found {
                let is_same_curve = |other: &LivePoint| {
                    other.contact.feature.has_vertex_of(&contact.feature)
                        && other.contact.normal.dot(contact.normal) > SMOOTH
                };
                if pair.points.iter().any(|other| other.is_gliding && is_same_curve(other)) {
                    continue;
                }
                let [normal, tangent] = contact_jacobians(contact, hubs);
                let surface = material::surface_at(sims, shapes, contact.feature);
                let mut point =
                    LivePoint { contact: *contact, normal, tangent, surface, row: usize::MAX, ..LivePoint::default() };
                point.strength = pair.driving_speed.map_or(f64::INFINITY, |speed| {
                    let gravity = f64::from(sims[0].pull.length().max(sims[1].pull.length()));
                    let approach = speed_of(pair.members, &normal, &self.motions).abs();
                    // Joints can give a push any leverage, and springs and motors any force.
                    CRUSHING
                        * self.masses.total
                        * (speed + approach + gravity)
                        * if self.joints.is_empty() { 1.0 } else { 100.0 }
                });
                let likeness = |old: &LivePoint| {
                    old.contact.normal.dot(contact.normal) + f64::from(u8::from(old.contact.feature == contact.feature))
                };
                let matches = olds.iter().enumerate().filter(|(_, old)| is_same_curve(old));
                if let Some((index, _)) = matches.max_by(|a, b| likeness(a.1).total_cmp(&likeness(b.1))) {
                    let old = olds.swap_remove(index);
                    (point.push, point.rub, point.bend) = (old.push, old.rub, old.bend);
                }
                let is_loaded = point.push > pair.least_load
                    || olds.iter().chain(&pair.points).any(|other| other.push > pair.least_load);
                point.threshold =
                    material::bounce_threshold(sims[0], sims[1], contact.normal.as_vec2(), is_loaded).into();
                // A ball's spin doesn't move it along the surface.
                let sliding = [0, 1]
                    .map(|side| if hubs[side].radius.is_some() { tangent[side].with_z(0.0) } else { tangent[side] });
                let slide = speed_of(pair.members, &sliding, &self.motions).abs();
                if point.is_held()
                    && slide > point.threshold
                    && -speed_of(pair.members, &normal, &self.motions) > -point.threshold
                {
                    point.is_gliding = true;
                    point.threshold += SMOOTH_BEND * slide;
                }
                pair.points.push(point);
            }
        }
    }
}

/// The velocity of the first member's centre against the second's.
pub(super) fn relative_velocity(pair: &Pair, motions: &[DVec3]) -> DVec2 {
    (motions[pair.members[0] as usize] - motions[pair.members[1] as usize]).truncate()
}
