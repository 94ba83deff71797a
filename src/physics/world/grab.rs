//! A body in the user's hand.

use crate::physics::World;
use crate::physics::body::sim::{Flags, Sweep};
use crate::physics::collide::outline::touches;
use crate::physics::collide::time_of_impact::{SweptShape, time_of_impact};
use crate::physics::shape::ContactPoint;
use glam::{DVec2, Vec2};

/// How many surfaces a held body may slide along in one tick.
const SLIDES: usize = 24;
/// The fastest that the hand tows a jointed body, in pixels a tick.
const TOW_SPEED: f64 = 30.0;

#[derive(Clone, Copy, Debug)]
pub struct Hold {
    pub slot: u32,
    /// Where the hand wants the body's `pos`.
    pub target: DVec2,
    /// The share of its last movement that the body has as its velocity.
    pub throw_speed: f64,
}

impl World {
    /// Sets the held body's path. Every awake body must have been launched.
    pub fn drag(&mut self) {
        let Some(hold) = self.hold.filter(|hold| self.body(hold.slot).active) else { return };
        let (wanted, is_fixed) = (hold.target - self.body(hold.slot).pos, self.body(hold.slot).fixed);
        // Joints must keep their say, so a jointed body stays free and is only towed.
        let is_towed = self.sims[hold.slot as usize].is(Flags::JOINTED) && !is_fixed;
        let path = if is_towed { wanted.clamp_length_max(TOW_SPEED) } else { self.slide(hold.slot, wanted) };
        let mover = &mut self.sims[hold.slot as usize];
        (mover.sweep.path, mover.vel, mover.pull) = (path, path, Vec2::ZERO);
        mover.flags |= Flags::STEERED;
        if !is_towed {
            mover.flags = (mover.flags - Flags::PILED) | Flags::HELD;
            (mover.inv_mass, mover.inv_inertia, mover.spin, mover.sweep.turn) = (0.0, 0.0, 0.0, 0.0);
        }
    }

    /// How much of `wanted` the body can move, sliding along what is fixed.
    fn slide(&self, slot: u32, wanted: DVec2) -> DVec2 {
        let (body, start) = (self.body(slot), self.sims[slot as usize].sweep);
        let range = body.placed().bounds().grown(wanted.length() + 1.0);
        let mut obstacles: Vec<_> =
            self.awake.iter().copied().filter(|other| self.body(*other).fixed && *other != slot).collect();
        self.sleepers.fixed.visit(&range, |other| obstacles.push(other));
        self.visit_sides(&range, |other| obstacles.push(other));
        obstacles.retain(|&other| {
            let obstacle = self.body(other);
            !(self.only_senses(slot, other)
                || body.ignores(obstacle)
                || obstacle.ignores(body)
                || (body.fixed && obstacle.is_solid_body()))
        });
        let standing: Vec<_> = obstacles
            .iter()
            .map(|other| Sweep { path: DVec2::ZERO, turn: 0.0, ..self.sims[*other as usize].sweep })
            .collect();
        let obstacles = || {
            obstacles.iter().zip(&standing).map(|(other, sweep)| SweptShape { shape: &self.body(*other).shape, sweep })
        };

        let mut sweep = Sweep { path: DVec2::ZERO, turn: 0.0, ..start };
        let (mut scratch, mut last_normal) = (Vec::new(), None::<DVec2>);
        let goal = start.centre + wanted;
        sweep.path = wanted;
        for _ in 0..SLIDES {
            let flight = SweptShape { shape: &body.shape, sweep: &sweep };
            let strikes =
                obstacles().filter_map(|obstacle| time_of_impact(flight, obstacle, [0.0, 1.0], 0.0, &mut scratch));
            let Some((time, ContactPoint { normal, .. })) = strikes.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                sweep.centre += sweep.path;
                break;
            };
            sweep.centre += sweep.path * time;
            let left = goal - sweep.centre;
            sweep.path = left - normal * left.dot(normal).min(0.0);
            let is_wedged = time < 1e-9 && last_normal.is_some_and(|last| sweep.path.dot(last) < -1e-9);
            if is_wedged || sweep.path.length_squared() < 1e-12 {
                break;
            }
            last_normal = Some(normal);
        }
        // Polygons stop a hair too deep, which must not add up from tick to tick.
        for obstacle in obstacles() {
            scratch.clear();
            touches(sweep.at(&body.shape, 0.0), obstacle.at(0.0), 0.0, DVec2::ZERO, &mut scratch);
            if let Some(deepest) =
                scratch.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)).filter(|touch| touch.gap < -1e-6)
            {
                sweep.centre += deepest.normal * (-deepest.gap).min(body.shape.skin());
            }
        }
        if sweep.centre == goal { wanted } else { sweep.centre - start.centre }
    }
}
