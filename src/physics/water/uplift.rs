//! Water in the gaps that are too narrow for drops to flow in, such as that under a crate on the floor.
//!
//! Real water seeps in there, and its pressure goes evenly from that at one end of the gap to that at the other. Without it,
//! the water above would hold down anything that lay flat.

use super::Grid;
use super::boundary::{PINCHING_GAP, Solids, Surroundings};
use crate::geometry::{Pose, unit};
use crate::physics::body::Body;
use crate::physics::shape::{Placed, Shape};
use glam::{DVec2, DVec3};
use std::f64::consts::TAU;

/// A little under the pinching gap, so that the ends of a gap lie where the drops bear the water's pressure.
const NARROW: f64 = 0.85 * PINCHING_GAP as f64;
/// The pressure at a gap's end is read along this many stretches of the open face beside it. A heavy body lies on the floor by a
/// small share of its uplift, and one drop's pressure is too rough for that.
const SAMPLES: usize = 20;
/// The first of those are left out, since a body squeezes the drops in the mouth of a gap.
const MOUTH: usize = 4;
/// An edge is cut into no more stretches than this.
const MOST_STRETCHES: f64 = 500.0;

/// A stretch of an outline, in pixels.
struct Stretch {
    middle: DVec2,
    normal: DVec2,
    length: f64,
    /// The proxy whose solid is just outside it.
    facing: Option<u32>,
}

/// The force and the torque on a proxy. `pressure` gives that at a point, as the drops near some other points tell it.
pub fn on(
    solids: &Solids,
    proxy: u32,
    water: &Body,
    pressure: impl Fn(DVec2, &[DVec2]) -> f64,
    found: &mut Surroundings,
) -> DVec3 {
    let (placed, Grid { spacing, .. }) = (solids.placed(proxy), solids.grid);
    if !solids.find_others(proxy, &placed.bounds().grown(NARROW * spacing), found) {
        return DVec3::ZERO;
    }
    let mut sum = DVec3::ZERO;
    visit_rings(placed, spacing, &mut |mut ring| {
        let outside = |stretch: &Stretch| stretch.middle + stretch.normal * NARROW * spacing;
        for stretch in &mut ring {
            // A face that another part of its own body covers feels nothing.
            let is_covered =
                matches!(placed.shape, Shape::Compound(_)) && placed.contains(stretch.middle + stretch.normal * 0.01);
            stretch.facing = if is_covered { Some(proxy) } else { solids.burying(outside(stretch), water, found) };
        }
        let Some(first_open) = ring.iter().position(|stretch| stretch.facing.is_none()) else { return };
        ring.rotate_left(first_open);
        let open: Vec<_> = (0..ring.len()).filter(|index| ring[*index].facing.is_none()).chain([ring.len()]).collect();
        for (gap, ends) in
            open.windows(2).map(|ends| (&ring[ends[0] + 1..ends[1]], ends)).filter(|(gap, _)| !gap.is_empty())
        {
            let [from, to] = [(ends[0], ring.len() - 1), (ends[1], 1)].map(|(end, step)| {
                let beside = (0..ring.len()).map(|count| &ring[(end + count * step) % ring.len()]);
                let open = beside.take_while(|stretch| stretch.facing.is_none()).take(2 * SAMPLES);
                let points: Vec<_> = open.map(|stretch| stretch.middle).collect();
                // The far half belongs to the other end, where the water may stand at another level.
                let count = points.len().div_ceil(2);
                pressure(points[0], &points[MOUTH.min(count / 2)..count])
            });
            let (length, mut along) = (gap.iter().map(|stretch| stretch.length).sum::<f64>(), 0.0);
            for stretch in gap {
                let share = (along + stretch.length / 2.0) / length;
                let force = stretch.normal * -(from + (to - from) * share) * stretch.length;
                // Along the gap the drops push for themselves.
                let other = stretch.facing.filter(|other| *other != proxy);
                if let Some(across) = other.and_then(|it| solids.placed(it).nearest(stretch.middle, NARROW * spacing)) {
                    let turn = (stretch.middle - placed.pose.pos).perp_dot(force);
                    sum += force.project_onto_normalized(across.normal).extend(turn);
                }
                along += stretch.length;
            }
        }
    });
    sum
}

/// Each stretch is about half a spacing long.
fn visit_rings(Placed { shape, pose }: Placed, spacing: f64, visit: &mut dyn FnMut(Vec<Stretch>)) {
    let count = |length: f64| (2.0 * length / spacing).ceil().clamp(1.0, MOST_STRETCHES);
    let shares = |count: f64| (0..count as u32).map(move |index| (f64::from(index) + 0.5) / count);
    let stretch = |pose: Pose, middle, normal, length| Stretch {
        middle: pose.place(middle),
        normal: pose.turn(normal),
        length,
        facing: None,
    };
    match shape {
        Shape::Circle(radius) => {
            let count = count(TAU * radius).max(8.0);
            let ways = shares(count).map(|share| unit(TAU * share));
            visit(ways.map(|way| stretch(Pose::new(pose.pos, 0.0), way * radius, way, TAU * radius / count)).collect());
        }
        Shape::Polygon(contour) => contour.outline.rings().for_each(|edges| {
            let stretches = edges.iter().flat_map(|edge| {
                let count = count(edge.length);
                shares(count).map(move |share| {
                    stretch(pose, edge.from + edge.dir * edge.length * share, edge.normal(), edge.length / count)
                })
            });
            visit(stretches.collect());
        }),
        Shape::Compound(compound) => compound.placed(pose).for_each(|collider| visit_rings(collider, spacing, visit)),
        Shape::Wall(_) | Shape::Land(_) | Shape::Side(_) => {}
    }
}
