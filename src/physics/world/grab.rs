//! A body in the user's hand.

use crate::physics::body::{BodyKind, BodySim, Support, Traits};
use crate::physics::broad::Space;
use crate::physics::collide::{ContactPoint, Query, Sweep, SweptShape, manifold, time_of_impact};
use crate::physics::joint::Joint;
use crate::physics::tuning::{STRIDE, TOW_REACH};
use glam::{DVec2, Vec2};

/// How many surfaces a held body may slide along in one tick.
const SLIDES: usize = 24;

#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub slot: u32,
    /// Where the hand wants the body's `pos`.
    pub target: DVec2,
    /// The share of its last movement that the body has as its velocity.
    pub throw_speed: f64,
}

/// Joints must keep their say, so a jointed body stays free, and the hand tows it by one more joint.
pub(super) fn tow(space: Space, hold: Hold) -> Option<Joint> {
    let body = space.body(hold.slot);
    let reach = (hold.target - body.pos).clamp_length_max(TOW_REACH * body.shape.bounding_radius());
    (!body.fixed && space.joints.holds(hold.slot)).then(|| Joint::tow(hold.slot, body.pos + reach, body.mass))
}

/// Sets the path of a held body that is not towed. Every awake body must have its predicted one.
pub(super) fn steer(space: Space, sims: &mut [BodySim], awake: &[u32], hold: Hold) {
    let sim = &sims[hold.slot as usize];
    if sim.has(Traits::JOINTED) && sim.is_free() {
        return;
    }
    let path = slide(space, sims, awake, hold.slot, hold.target - space.body(hold.slot).pos);
    let sim = &mut sims[hold.slot as usize];
    sim.kind = if sim.is_fixed() { BodyKind::Fixed } else { BodyKind::Held };
    sim.support = Support::default();
    (sim.pull, sim.twist) = (Vec2::ZERO, 0.0);
    (sim.inv_mass, sim.inv_inertia) = (0.0, 0.0);
    (sim.sweep.path, sim.velocity) = (path, path);
    (sim.sweep.turn, sim.spin) = (0.0, 0.0);
}

/// How much of `wanted` the body can move, sliding along what is fixed.
fn slide(space: Space, sims: &[BodySim], awake: &[u32], slot: u32, wanted: DVec2) -> DVec2 {
    let (body, start) = (space.body(slot), sims[slot as usize].sweep);
    let size = body.shape.size();
    let range = body.placed().bounds().grown(wanted.length() + STRIDE * size);
    let mut obstacles: Vec<_> =
        awake.iter().copied().filter(|other| space.body(*other).fixed && *other != slot).collect();
    space.still.fixed.visit(&range, |other| obstacles.push(other));
    space.visit_sides(&range, |other| obstacles.push(other));
    obstacles.retain(|&other| {
        let obstacle = space.body(other);
        !(space.only_senses(sims, slot, other)
            || body.ignores(obstacle)
            || obstacle.ignores(body)
            || (body.fixed && obstacle.is_solid_body()))
    });
    let standing: Vec<_> =
        obstacles.iter().map(|other| Sweep { path: DVec2::ZERO, turn: 0.0, ..sims[*other as usize].sweep }).collect();
    let obstacles = || {
        obstacles
            .iter()
            .zip(&standing)
            .map(|(other, sweep)| (*other, SweptShape { shape: &space.body(*other).shape, sweep }))
    };

    let mut sweep = Sweep { path: wanted, turn: 0.0, ..start };
    let (mut found, mut last_normal) = (Vec::new(), None::<DVec2>);
    let goal = start.centre + wanted;
    for _ in 0..SLIDES {
        let own = SweptShape { shape: &body.shape, sweep: &sweep };
        let impacts = obstacles().filter_map(|(other, obstacle)| {
            space.with_cover(sims, slot, other, |cover| {
                time_of_impact(own, obstacle, [0.0, 1.0], 0.0, cover, &mut found)
            })
        });
        let Some((time, ContactPoint { normal, .. })) = impacts.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            sweep.centre += sweep.path;
            break;
        };
        sweep.centre += sweep.path * time;
        let left = goal - sweep.centre;
        sweep.path = left - normal * left.dot(normal).min(0.0);
        let is_wedged = time < 1e-9 && last_normal.is_some_and(|last| sweep.path.dot(last) < -1e-9 * size);
        if is_wedged || sweep.path.length() < 1e-7 * size {
            break;
        }
        last_normal = Some(normal);
    }
    // Polygons stop a hair too deep, which must not add up from tick to tick.
    for (other, obstacle) in obstacles() {
        found.clear();
        space.with_cover(sims, slot, other, |cover| {
            manifold(sweep.at(&body.shape, 0.0), obstacle.at(0.0), Query { cover, ..Query::within(0.0) }, &mut found);
        });
        if let Some(deepest) =
            found.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)).filter(|point| point.gap < -1e-7 * size)
        {
            sweep.centre += deepest.normal * (-deepest.gap).min(STRIDE * size);
        }
    }
    if sweep.centre == goal { wanted } else { sweep.centre - start.centre }
}
