//! The contacts of one task's drops: finding them, pushing on them, and guarding them.

use super::Drop;
use super::boundary::{Contact, LEAST_GAP, SHELTER_GAP, Solids, Surroundings};
use super::kernel::Block;
use super::neighbours::{RANGE, ROW};
use super::proxies::{Blow, Frame};
use crate::geometry::Bounds;
use crate::physics::body::Body;
use crate::physics::tuning::FASTEST_DROP;
use crate::simd::LANES;
use glam::Vec2;
use std::ops::Range;

/// Drops in one row look for faces together: up to this many, over this many steps of a key.
const GROUP: (usize, u32) = (16, 16);

/// Where the drops of one task meet solids.
#[derive(Default)]
pub struct Shore {
    pub contacts: Vec<Contact>,
    /// For each drop: its contacts, whether something thin is near, and how far it can go before it might cross one.
    pub berths: Vec<(Range<u32>, bool, f32)>,
    found: Surroundings,
    pub blows: Vec<Blow>,
}

/// A liquid in the fluid's units.
#[derive(Clone, Copy)]
pub struct Stuff<'a> {
    pub slot: u32,
    pub body: &'a Body,
    pub mass: f32,
    pub viscosity: f32,
}

/// The share of its speed along a face that a drop loses in a substep: the shear over the gap, taken implicitly.
pub fn grip(viscosity: f32, span: f32) -> f32 {
    1.0 - 1.0 / (1.0 + viscosity * span / 0.465)
}

/// What a face does to the velocity of a drop in one substep. `pressure` is over the drop's mass.
#[inline(always)]
pub fn response(contact: &Contact, relative: Vec2, pressure: f32, viscosity: f32, span: f32) -> Vec2 {
    let nearness = ((SHELTER_GAP + 0.2 - contact.gap) * 2.5).clamp(0.0, 1.0);
    let change = contact.normal * (pressure * contact.slope * span) - relative * (grip(viscosity, span) * nearness);
    // A drop that is too near already isn't thrown out: its pressure sees to that.
    let slowest = ((LEAST_GAP - contact.gap) / span).min(0.0);
    change + contact.normal * (slowest - (relative + change).dot(contact.normal)).max(0.0)
}

impl Shore {
    /// Also digs out the drops that are in a solid.
    pub fn find(&mut self, solids: &Solids, stuffs: &[Stuff], span: f32, mut drops: &mut [Drop], mut keys: &[u32]) {
        let Self { contacts, berths, found, .. } = self;
        let (grid, span) = (solids.grid, f64::from(span));
        contacts.clear();
        berths.clear();
        while let Some(first) = keys.first() {
            let count = keys
                .iter()
                .take(GROUP.0)
                .take_while(|key| *key - first <= GROUP.1 && *key / ROW == first / ROW)
                .count();
            let group = drops.split_off_mut(..count).unwrap_or_default();
            keys = &keys[count..];
            let bounds = |drop: &Drop| {
                Bounds::of_circle(grid.to_world(drop.pos), 0.0).swept(drop.vel.as_dvec2() * grid.spacing * span)
            };
            let margin = f64::from(RANGE) * grid.spacing;
            solids.survey(
                &group.iter().fold(Bounds::EMPTY, |all, drop| all.union(&bounds(drop))).grown(margin),
                span,
                found,
            );
            // With no face near, they are all in a solid or all out of it.
            let water = stuffs[group[0].liquid as usize].body;
            if found.faces.is_empty() && solids.burying(grid.to_world(group[0].pos), water, found).is_none() {
                berths.extend(group.iter().map(|_| (0..0, false, RANGE)));
                continue;
            }
            let has_thin_face = solids.has_thin_face(found);
            for drop in group {
                let (point, water) = (grid.to_world(drop.pos), stuffs[drop.liquid as usize].body);
                let clearance = solids.near_faces(point, drop.vel.as_dvec2() * grid.spacing, span, water, found);
                let burier =
                    clearance.is_none_or(f64::is_infinite).then(|| solids.burying(point, water, found)).flatten();
                let start = contacts.len() as u32;
                match burier.and_then(|proxy| Some((solids.way_out(point, proxy, water)?, proxy))) {
                    Some((exit, proxy)) => {
                        (drop.pos, drop.vel) =
                            (grid.to_own(exit), grid.shrunk(solids.proxies[proxy as usize].velocity_at(exit)));
                    }
                    None => solids.add_contacts(berths.len() as u32, point, found, contacts),
                }
                let clearance =
                    clearance.filter(|_| burier.is_none()).map_or(0.0, |pixels| (pixels / grid.spacing) as f32);
                berths.push((
                    start..contacts.len() as u32,
                    has_thin_face && clearance < RANGE + 0.5,
                    clearance.min(RANGE),
                ));
            }
        }
    }

    /// Measures each contact, and adds up how much they crowd each drop.
    pub fn shelter(&mut self, blocks: &mut [Block], pos: &[Vec2], frames: &[Frame]) {
        let place = |contact: &Contact| (contact.drop as usize / LANES, contact.drop as usize % LANES);
        self.contacts.iter().map(place).for_each(|(block, lane)| blocks[block].shelter[lane] = 0.0);
        for contact in &mut self.contacts {
            let (block, lane) = place(contact);
            blocks[block].shelter[lane] += contact.measure(pos[contact.drop as usize], &frames[contact.proxy as usize]);
        }
    }

    /// Puts back a drop that has come through a face on its way `from` somewhere, and takes its speed into that face.
    pub fn guard(&mut self, solids: &Solids, stuff: &Stuff, span: f32, index: usize, from: Vec2, drop: &mut Drop) {
        let ((contacts, _, clearance), grid) = (&self.berths[index], solids.grid);
        let proxies = self.contacts[contacts.start as usize..contacts.end as usize]
            .iter()
            .map(|it| &solids.proxies[it.proxy as usize]);
        let approach = proxies.map(|proxy| proxy.travelled()).fold(0.0, f64::max) / grid.spacing;
        if from.distance(drop.pos) + (approach as f32) < 0.95 * clearance {
            return;
        }
        let way = [from, drop.pos].map(|pos| grid.to_world(pos));
        let Some((point, index, normal)) = solids.guard(way, span.into(), stuff.body, &mut self.found) else { return };
        let (speed, mass) =
            (drop.vel.as_dvec2().dot(normal) * grid.spacing, f64::from(stuff.mass) * grid.spacing * grid.spacing);
        self.blows.push(Blow { proxy: index, point, normal, speed, mass });
        let (proxy, normal) = (&solids.proxies[index as usize], normal.as_vec2());
        let change = normal * (grid.shrunk(proxy.velocity_at(point)) - drop.vel).dot(normal).max(0.0);
        drop.pos = if point == way[0] { from } else { grid.to_own(point) };
        drop.vel = (drop.vel + change).clamp_length_max(FASTEST_DROP);
    }
}
