//! Fills the iterative solver's states and batches from a job.

use super::Iterative;
use super::kernel::{SUBSTEP, State};
use super::write_back::{Rebound, Tally};
use crate::physics::body::{BodySim, Traits};
use crate::physics::collide::Face;
use crate::physics::contact::{Contacts, Manifold, PairState, Point, material};
use crate::physics::island::Job;
use crate::physics::make_room;
use crate::physics::shape::Surface;
use crate::physics::solver::Setting;
use crate::physics::tuning::{MOST_TILT, PUSH_OUT_SPEED, STILL_SPEED};
use glam::{Vec2, Vec4, Vec4Swizzles};

/// One body's part in a contact, as the kernel's `Batch` and `Levers` have it.
#[derive(Clone, Copy, Default)]
struct Arm {
    lever: f32,
    rub: f32,
    depth: f32,
}

/// The lever of friction on a ball. One that is upright, or whose pair has no grip of its own, is never set spinning.
#[inline(always)]
fn ball_rub_arm(sim: &BodySim, surface: Surface) -> f32 {
    if (surface.friction > 0.0) & ((sim.inv_inertia > 0.0) | !sim.is_free()) { sim.radius as f32 } else { 0.0 }
}

#[inline(always)]
fn grip_of([a, b]: [&BodySim; 2], surface: Surface, heap_grip: f32) -> f32 {
    if (surface.friction < heap_grip) && material::is_within_heap(a, b) { heap_grip } else { surface.friction }
}

impl Iterative {
    #[inline(never)]
    pub(super) fn prepare(&mut self, setting: Setting, job: Job, sims: &[BodySim], contacts: &Contacts) {
        self.indices.resize(sims.len(), 0);
        self.movers.clear();
        self.rebounds.clear();
        self.batches.clear(job.bodies.len());
        fn restart<T: Default>(list: &mut Vec<T>, count: usize) {
            list.clear();
            make_room(list, count + 1);
            list.push(T::default());
        }
        restart(&mut self.states, job.bodies.len());
        restart(&mut self.pulls, job.bodies.len());
        restart(&mut self.unpushed, job.bodies.len());
        restart(&mut self.tallies, job.bodies.len());
        self.tallies[0] = Tally::of_ground();
        job.bodies.iter().for_each(|slot| self.add_state(*slot, &sims[*slot as usize]));

        let manifolds = || job.manifolds.iter().map(|index| &contacts.manifolds[*index as usize]);
        let balls = || job.balls.iter().map(|index| &contacts.balls[*index as usize]);
        for manifold in manifolds() {
            let states = [manifold.a, manifold.b].map(|slot| self.state_of(slot, sims));
            (0..manifold.count).for_each(|_| self.batches.colour(states, true));
        }
        balls().for_each(|ball| self.batches.colour([ball.a, ball.b].map(|slot| self.indices[slot as usize]), false));
        for index in job.joints {
            setting.space.joints.list[*index as usize].1.members().for_each(|slot| _ = self.state_of(slot, sims));
        }
        self.batches.lay_out();

        let (heap_grip, mut number) = (setting.heap_damping.grip as f32, 0);
        for manifold in manifolds() {
            let pair = [manifold.a, manifold.b].map(|slot| &sims[slot as usize]);
            let shapes = [manifold.a, manifold.b].map(|slot| &setting.space.body(slot).shape);
            let surface = material::surface(pair[0], pair[1]);
            let is_compound = (pair[0].traits | pair[1].traits).contains(Traits::COMPOUND);
            for point in &contacts.points[manifold.range()] {
                let surface = if is_compound { material::surface_at(pair, shapes, point.feature) } else { surface };
                self.add_point(number, manifold, point, pair, surface, heap_grip);
                number += 1;
            }
        }
        for (index, ball) in balls().enumerate() {
            if let Some(later) = job.balls.get(index + 12) {
                sims[contacts.balls[*later as usize].b as usize].prefetch_material();
            }
            let pair = [ball.a, ball.b].map(|slot| &sims[slot as usize]);
            let surface = material::surface(pair[0], pair[1]);
            let arms = [-ball_rub_arm(pair[0], surface), ball_rub_arm(pair[1], surface)]
                .map(|rub| Arm { rub, ..Arm::default() });
            let point =
                Point { normal: ball.normal, gap: ball.gap, push: ball.push, rub: ball.rub, ..Point::default() };
            self.fill_lane::<false>(number, [ball.a, ball.b], pair, &point, arms, grip_of(pair, surface, heap_grip));
            let [own, other] =
                [ball.a, ball.b].map(|slot| self.states[self.indices[slot as usize] as usize].motion.xy());
            if (ball.state != PairState::Resting)
                & ((other - own).dot(ball.normal) > STILL_SPEED as f32 * pair[0].size_with(pair[1]))
            {
                self.note_approach(number, pair, ball.normal, [0.0; 2], surface);
            }
            number += 1;
        }
        self.joints.gather(setting.space, sims, job, &self.indices);
    }

    #[inline(always)]
    fn add_state(&mut self, slot: u32, sim: &BodySim) {
        self.indices[slot as usize] = self.states.len() as u32;
        let motion = sim.start_motion().as_vec3().extend(sim.inv_mass);
        self.states.push(State { motion, shift: Vec4::new(0.0, 0.0, 0.0, sim.inv_inertia) });
        self.pulls.push(sim.pull * SUBSTEP);
        self.unpushed.push(motion);
        self.tallies.push(Tally::new(sim));
    }

    /// The index of a body's state. A fixed thing that moves gets one when it is first asked for.
    #[inline(always)]
    fn state_of(&mut self, slot: u32, sims: &[BodySim]) -> u32 {
        if self.indices[slot as usize] == 0 && !sims[slot as usize].sweep.is_still() {
            self.add_state(slot, &sims[slot as usize]);
            self.batches.add_state();
            self.movers.push(slot);
        }
        self.indices[slot as usize]
    }

    #[inline(always)]
    fn add_point(
        &mut self,
        number: usize,
        manifold: &Manifold,
        point: &Point,
        mut pair: [&BodySim; 2],
        surface: Surface,
        heap_grip: f32,
    ) {
        let grip = grip_of(pair, surface, heap_grip);
        let (mut slots, mut point) = ([manifold.a, manifold.b], *point);
        let mut arms = [point.arm, point.arm + (pair[0].sweep.centre - pair[1].sweep.centre).as_vec2()];
        // In a lane the corner or the ball comes first, and the face second.
        if point.face == Face::OnA || (pair[1].has(Traits::ROUND) && !pair[0].has(Traits::ROUND)) {
            slots.reverse();
            pair.reverse();
            arms.reverse();
            point.normal = -point.normal;
        }
        let normal = point.normal;
        let are_round = pair.map(|sim| sim.has(Traits::ROUND));
        let flat = |arm: Vec2| Arm { lever: arm.perp_dot(normal), rub: arm.dot(normal), depth: arm.dot(normal) };
        let round = |sim: &BodySim, sign: f32| Arm { rub: sign * ball_rub_arm(sim, surface), ..Arm::default() };
        let mut arms = [
            if are_round[0] { round(pair[0], -1.0) } else { flat(arms[0]) },
            if are_round[1] { round(pair[1], 1.0) } else { flat(arms[1]) },
        ];
        if are_round[0] && !are_round[1] {
            // A ball's corner is its centre.
            arms[1].depth += pair[0].radius as f32;
        }
        if manifold.is_buried {
            arms = [Arm::default(); 2];
        }
        let (index, lane) = self.fill_lane::<true>(number, slots, pair, &point, arms, grip);
        let levers = &mut self.batches.levers[self.batches.lever_places[index] as usize];
        for (side, arm) in arms.iter().enumerate() {
            levers.first_lever[side][lane] = arm.lever;
            levers.lever[side][lane] = arm.lever;
            levers.inv_inertia[side][lane] = pair[side].inv_inertia;
            levers.depth[side][lane] = arm.depth;
        }
        levers.tilt[lane] = 0.0;
        levers.gap[lane] = point.gap;
        levers.most_tilt[lane] = if point.face == Face::Neither { 0.0 } else { MOST_TILT };
        if manifold.state != PairState::Resting && !manifold.is_buried {
            self.note_approach(number, pair, normal, arms.map(|arm| arm.lever), surface);
        }
    }

    /// Also takes from `unpushed` what the point's old forces do, as if a substep before this tick had given them.
    #[inline(always)]
    fn fill_lane<const HAS_LEVERS: bool>(
        &mut self,
        number: usize,
        slots: [u32; 2],
        pair: [&BodySim; 2],
        point: &Point,
        arms: [Arm; 2],
        grip: f32,
    ) -> (usize, usize) {
        let (index, lane) = self.batches.locate(number);
        let (batch, states) = (&mut self.batches.all[index], slots.map(|slot| self.indices[slot as usize]));
        let (push, rub) = (point.push * SUBSTEP, point.rub * SUBSTEP);
        batch.join(lane, states);
        (batch.normal[0][lane], batch.normal[1][lane]) = (point.normal.x, point.normal.y);
        (batch.rub_arm[0][lane], batch.rub_arm[1][lane]) = (arms[0].rub, arms[1].rub);
        (batch.push[lane], batch.rub[lane]) = (push, rub);
        batch.gap[lane] = point.gap;
        batch.total[lane] = 0.0;
        batch.grip[lane] = grip;
        batch.push_out[lane] = PUSH_OUT_SPEED * pair[0].size_with(pair[1]);

        let Vec2 { x, y } = point.normal * push + point.normal.perp() * rub;
        let effect = |side: usize| {
            let (sim, arm) = (pair[side], arms[side]);
            let turning = if HAS_LEVERS { arm.lever * push + arm.rub * rub } else { arm.rub * rub };
            Vec4::new(x, y, turning, 0.0) * Vec4::new(sim.inv_mass, sim.inv_mass, sim.inv_inertia, 0.0)
        };
        self.unpushed[states[0] as usize] -= effect(0);
        self.unpushed[states[1] as usize] += effect(1);
        (index, lane)
    }

    /// Notes a contact that will bounce if it pushes. Between two bodies that a heap holds, the substeps have spread the
    /// blow through the heap, and there is no impulse of their own to give back.
    #[inline(always)]
    fn note_approach(
        &mut self,
        contact: usize,
        [a, b]: [&BodySim; 2],
        normal: Vec2,
        levers: [f32; 2],
        surface: Surface,
    ) {
        if surface.restitution > 0.0 && !(a.is_in_heap() && b.is_in_heap()) {
            let [own, other] = [a, b].map(|sim| sim.start_motion().as_vec3());
            let approach = other.dot(normal.extend(levers[1])) - own.dot(normal.extend(levers[0]));
            if approach > material::bounce_threshold(a, b, normal, false) {
                self.rebounds.push(Rebound {
                    contact,
                    levers,
                    approach,
                    restitution: surface.restitution,
                    impulse: 0.0,
                });
            }
        }
    }
}
