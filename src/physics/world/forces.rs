//! Fields, and the forces that a script applies. They become each body's `Load` for the tick.
//!
//! A field bends a path within the tick, so the path is followed in substeps. What is integrated is how far the body
//! strays from the parabola that it would have without the fields.

use crate::physics::body::{Body, Load, limited};
use crate::physics::tuning::{FIELD_ANGLE, FIELD_SUBSTEPS, TOP_SPEED, TOP_SPIN};
use glam::{DVec2, DVec3};
use smallvec::{SmallVec, smallvec};
use std::collections::BTreeMap;
use std::sync::Arc;

/// It accelerates by `strength / r ^ falloff`.
#[derive(Clone, Debug, PartialEq)]
pub struct ForceField {
    pub centre: Centre,
    pub strength: f64,
    pub falloff: f64,
    pub radius: f64,
    /// A unit vector. Without it, the field pulls toward its centre.
    pub direction: Option<DVec2>,
    /// The only tag that it acts on.
    pub on: Option<Arc<[u8]>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Centre {
    At(DVec2),
    /// The centre of mass of the body in this slot, which the field doesn't act on.
    Body(u32),
}

/// A point on its way through the tick, as a cubic in time.
#[derive(Clone, Copy, Default)]
struct Track([DVec2; 4]);

impl Track {
    fn at(&self, time: f64) -> DVec2 {
        self.0[0] + (self.0[1] + (self.0[2] + self.0[3] * time) * time) * time
    }

    /// The same, for a body that the fields have given this load.
    fn bent(self, Load { pull, detour, .. }: Load) -> Self {
        let [start, velocity, square, cube] = self.0;
        Self([start, velocity, square + pull / 2.0 + 3.0 * detour, cube - 2.0 * detour])
    }
}

/// A field in one tick.
#[derive(Clone)]
struct Source {
    field: usize,
    track: Track,
    /// The radius of the body that it follows, and that one's index among the carriers.
    core: f64,
    carrier: Option<usize>,
}

#[derive(Clone, Default)]
pub(super) struct Forces {
    pub fields: Vec<ForceField>,
    /// By slot, the force along x and y and the torque for the coming step.
    pub applied: BTreeMap<u32, DVec3>,
    /// The same for the last step.
    pub spent: BTreeMap<u32, DVec3>,
    /// The part of either that is the water's.
    pub of_water: BTreeMap<u32, DVec3>,
    sources: Vec<Source>,
    /// The bodies that fields follow, by rising slot, each with what the other fields do to it.
    carriers: Vec<(u32, Option<Load>)>,
}

impl ForceField {
    fn acts_on(&self, slot: u32, body: &Body) -> bool {
        !body.fixed
            && self.centre != Centre::Body(slot)
            && self.on.as_ref().is_none_or(|on| body.tag.as_ref() == Some(on))
    }

    #[inline]
    fn size_at(&self, distance: f64) -> f64 {
        let divisor = match self.falloff {
            0.0 => 1.0,
            2.0 => distance * distance,
            falloff => libm::pow(distance, falloff),
        };
        (self.strength / divisor.max(f64::MIN_POSITIVE)).clamp(-TOP_SPEED, TOP_SPEED)
    }

    /// For a body that has the centre at `offset` from it. Within `core` the pull fades to nothing, as it does inside a planet.
    #[inline]
    fn pull(&self, offset: DVec2, core: f64) -> DVec2 {
        let distance = offset.length();
        if distance > self.radius {
            return DVec2::ZERO;
        }
        self.direction.unwrap_or(offset / distance.max(core)) * self.size_at(distance.max(core))
    }

    /// For something of this radius at a point. There is none while the body that it follows is not active.
    fn pull_at(&self, point: DVec2, radius: f64, bodies: &[Body]) -> Option<DVec2> {
        let (centre, core) = match self.centre {
            Centre::At(centre) => (centre, 0.0),
            Centre::Body(slot) => {
                let carrier = Some(&bodies[slot as usize]).filter(|carrier| carrier.active)?;
                (carrier.pose().pos, carrier.shape.bounding_radius())
            }
        };
        Some(self.pull(centre - point, radius.max(core)))
    }

    /// How many substeps would follow the turn of a path about it, or `None` if the path stays out of it.
    fn substeps(&self, source: &Track, own: &Track, core: f64) -> Option<f64> {
        let travel: f64 = (1..4).map(|power| source.0[power].distance(own.0[power])).sum();
        let nearest = source.0[0].distance(own.0[0]) - travel;
        if nearest > self.radius {
            return None;
        }
        // The pull itself brings the body nearer, where it is stronger.
        let drawn_from = |distance: f64| (nearest - self.size_at(distance).abs() / 2.0).max(core);
        let nearest = drawn_from(drawn_from(nearest.max(core)));
        let rate = (self.size_at(nearest).abs() / nearest).sqrt().max(travel / nearest);
        let is_even = self.direction.is_some() && self.falloff == 0.0;
        Some(if is_even { 1.0 } else { (rate / FIELD_ANGLE).ceil().clamp(1.0, FIELD_SUBSTEPS) })
    }
}

impl Forces {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.applied.is_empty()
    }

    /// Works out where each field goes in this tick. The bodies that carry fields pull each other, so they are followed together.
    pub fn prepare(&mut self, bodies: &[Body]) {
        self.sources.clear();
        self.carriers.clear();
        let carrier_of = |field: &ForceField| if let Centre::Body(slot) = field.centre { Some(slot) } else { None };
        self.carriers.extend(self.fields.iter().filter_map(carrier_of).map(|slot| (slot, None)));
        self.carriers.sort_unstable_by_key(|(slot, _)| *slot);
        self.carriers.dedup_by_key(|(slot, _)| *slot);
        for (index, field) in self.fields.iter().enumerate() {
            let still = Source { field: index, track: Track::default(), core: 0.0, carrier: None };
            self.sources.push(match field.centre {
                Centre::At(pos) => Source { track: Track([pos, DVec2::ZERO, DVec2::ZERO, DVec2::ZERO]), ..still },
                Centre::Body(slot) if !bodies[slot as usize].active => continue,
                Centre::Body(slot) => {
                    let (body, carrier) = (&bodies[slot as usize], self.carrier(slot));
                    Source { track: self.parabola(slot, body), core: body.shape.bounding_radius(), carrier, ..still }
                }
            });
        }
        let flights: Vec<_> =
            self.carriers.iter().map(|(slot, _)| self.flight(*slot, &bodies[*slot as usize])).collect();
        let substeps = flights.iter().filter_map(|flight| flight.substeps).fold(1.0, f64::max);
        let loads = integrate(flights.len(), substeps, |time, strays, index| {
            flights[index].pull(self, time, strays[index], |source| source.carrier.map_or(DVec2::ZERO, |it| strays[it]))
        });
        let are_pulled: Vec<_> = flights.iter().map(|flight| flight.substeps.is_some()).collect();
        for source in &mut self.sources {
            source.track = source.carrier.map_or(source.track, |carrier| source.track.bent(loads[carrier]));
        }
        for (((_, kept), load), is_pulled) in self.carriers.iter_mut().zip(loads).zip(are_pulled) {
            *kept = is_pulled.then_some(load);
        }
    }

    fn carrier(&self, slot: u32) -> Option<usize> {
        self.carriers.binary_search_by_key(&slot, |(slot, _)| *slot).ok()
    }

    /// What the script's force and torque do to a body.
    fn applied_load(&self, slot: u32, body: &Body) -> Option<Load> {
        let force = self.applied.get(&slot).filter(|_| !body.fixed)?;
        let twist = if body.upright { 0.0 } else { (force.z / body.moment()).clamp(-TOP_SPIN, TOP_SPIN) };
        Some(Load {
            pull: limited(force.truncate() / body.mass, TOP_SPEED),
            twist,
            detour: DVec2::ZERO,
            is_wet: self.of_water.contains_key(&slot),
        })
    }

    /// A body's track without the fields.
    fn parabola(&self, slot: u32, body: &Body) -> Track {
        let pull = if body.fixed {
            DVec2::ZERO
        } else {
            body.gravity + self.applied_load(slot, body).unwrap_or_default().pull
        };
        Track([body.pose().pos, body.vel, pull / 2.0, DVec2::ZERO])
    }

    fn flight(&self, slot: u32, body: &Body) -> Flight {
        let (track, core) = (self.parabola(slot, body), body.shape.bounding_radius());
        let mut flight = Flight { track, core, sources: SmallVec::new(), substeps: None };
        for (source, index) in self.sources.iter().zip(0..) {
            let field = Some(&self.fields[source.field]).filter(|field| body.active && field.acts_on(slot, body));
            if let Some(substeps) = field.and_then(|field| field.substeps(&source.track, &track, core.max(source.core)))
            {
                flight.sources.push(index);
                flight.substeps = Some(flight.substeps.map_or(substeps, |most| most.max(substeps)));
            }
        }
        flight
    }

    /// How each field accelerates a body where it is now.
    pub fn pulls_on(&self, slot: u32, bodies: &[Body]) -> impl Iterator<Item = DVec2> {
        let body = &bodies[slot as usize];
        let fields = self.fields.iter().filter(move |field| field.acts_on(slot, body));
        fields.filter_map(|field| field.pull_at(body.pose().pos, body.shape.bounding_radius(), bodies))
    }

    /// The sum of the same for a drop of the water in `slot`.
    pub fn pull_on_drop(&self, slot: u32, point: DVec2, core: f64, bodies: &[Body]) -> DVec2 {
        let fields = self.fields.iter().filter(|field| field.on.is_none() || field.on == bodies[slot as usize].tag);
        fields.filter_map(|field| field.pull_at(point, core, bodies)).sum()
    }

    /// After `prepare`. It is `None` if nothing acts on the body.
    pub fn load_on(&self, slot: u32, body: &Body) -> Option<Load> {
        let of_fields = match self.carrier(slot) {
            Some(carrier) => self.carriers[carrier].1,
            None => {
                let flight = self.flight(slot, body);
                let pull = |time, strays: &[DVec2], _| flight.pull(self, time, strays[0], |_| DVec2::ZERO);
                flight.substeps.map(|substeps| integrate(1, substeps, pull)[0])
            }
        };
        match (of_fields, self.applied_load(slot, body)) {
            (Some(fields), Some(applied)) => {
                Some(Load { pull: fields.pull + applied.pull, detour: fields.detour, ..applied })
            }
            (fields, applied) => fields.or(applied),
        }
    }
}

/// One body among the fields.
struct Flight {
    track: Track,
    core: f64,
    /// The indices of the sources that it may feel.
    sources: SmallVec<[u32; 16]>,
    /// `None` if there are none.
    substeps: Option<f64>,
}

impl Flight {
    /// The acceleration where it has strayed this far from its track, and each source as far as `stray_of` says.
    #[inline]
    fn pull(&self, forces: &Forces, time: f64, stray: DVec2, stray_of: impl Fn(&Source) -> DVec2) -> DVec2 {
        let pos = self.track.at(time) + stray;
        let pull_of = |source: &Source| {
            forces.fields[source.field].pull(source.track.at(time) + stray_of(source) - pos, self.core.max(source.core))
        };
        self.sources.iter().map(|index| pull_of(&forces.sources[*index as usize])).sum()
    }
}

/// Follows `count` bodies through a tick by the Runge-Kutta-Nyström method of fourth order. `pull` is given the time, how far
/// each has strayed, and the index of one.
fn integrate(count: usize, substeps: f64, pull: impl Fn(f64, &[DVec2], usize) -> DVec2) -> SmallVec<[Load; 1]> {
    type List = SmallVec<[DVec2; 1]>;
    let (mut strays, mut speeds): (List, List) = (smallvec![DVec2::ZERO; count], smallvec![DVec2::ZERO; count]);
    let step = 1.0 / substeps;
    for start in (0..substeps as u32).map(|index| f64::from(index) * step) {
        let pulls_at =
            |time: f64, strays: &[DVec2]| (0..count).map(|index| pull(time, strays, index)).collect::<List>();
        let after = |span: f64, pulls: &List| {
            let stray = |index: usize| strays[index] + (speeds[index] + pulls[index] * (span / 2.0)) * span;
            pulls_at(start + span, &(0..count).map(stray).collect::<List>())
        };
        let first = pulls_at(start, &strays);
        let middle = after(step / 2.0, &first);
        let last = after(step, &middle);
        for index in 0..count {
            strays[index] += (speeds[index] + (first[index] + 2.0 * middle[index]) * (step / 6.0)) * step;
            speeds[index] += (first[index] + 4.0 * middle[index] + last[index]) * (step / 6.0);
        }
    }
    strays
        .into_iter()
        .zip(speeds)
        .map(|(stray, pull)| Load { pull, detour: stray - pull / 2.0, ..Load::default() })
        .collect()
}
