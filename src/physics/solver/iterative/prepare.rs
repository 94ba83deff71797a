//! Colours a job's contacts, and fills the batches from them.

use super::Segment;
use super::batch::Batch;
use super::colouring::Colouring;
use super::lanes::LANES;
use super::rebound::{Place, Rebound};
use super::states::{Bodies, Numbering};
use super::surfaces::Surfaces;
use crate::physics::body::{BodySim, Traits};
use crate::physics::collide::Face;
use crate::physics::contact::{BallContact, Manifold, Movable, PairState, Point, material};
use crate::physics::island::{Job, Schedule};
use crate::physics::shape::Surface;
use crate::physics::solver::Setting;
use crate::physics::solver::results::Share;
use crate::physics::tuning::{MOST_TILT, PUSH_OUT_SPEED, STILL_SPEED};
use glam::{Vec2, Vec4Swizzles};
use std::hint::select_unpredictable;

/// What a segment reads.
pub(super) struct Reader<'a> {
    pub setting: Setting<'a>,
    pub schedule: Schedule,
    pub numbering: Numbering<'a>,
    pub bodies: &'a Bodies,
    pub surfaces: &'a Surfaces,
    pub colours: &'a [Vec<u8>; 2],
    /// Where the job's share starts.
    pub starts: [usize; 4],
    /// The length of a substep, in ticks.
    pub step: f32,
}

/// Also lists the fixed things that move and that the job's contacts and joints act on, and the manifolds that are odd.
pub(super) fn colour(
    setting: Setting,
    job: &Job,
    schedule: Schedule,
    share: &Share,
    colouring: &mut Colouring,
    [points, balls]: &mut [Vec<u8>; 2],
    (movers, odd): (&mut Vec<u32>, &mut Vec<usize>),
) {
    let numbering = Numbering::new(setting, job, &[]);
    let is_mover = |slot: &u32| numbering.of(*slot) == 0 && !setting.sims[*slot as usize].sweep.is_still();
    colouring.clear(job.bodies.len());
    movers.clear();
    odd.clear();
    points.resize(share.points.len(), 0);
    for (index, manifold) in share.manifolds.iter().enumerate().filter(|(_, manifold)| !schedule.skips(manifold)) {
        if manifold.is_odd {
            odd.push(index);
        }
        let (slots, colours) = ([manifold.a, manifold.b], &mut points[share.range_of(manifold)]);
        let states = slots.map(|slot| numbering.of(slot));
        if manifold.is_flat {
            colours[0] = colouring.colour(states, 2);
        } else {
            colours.fill_with(|| colouring.colour(states, 1));
        }
        if manifold.movable != Movable::Both {
            movers.extend(slots.into_iter().filter(is_mover));
        }
    }
    balls.clear();
    balls.extend(share.balls.iter().map(|ball| colouring.colour([ball.a, ball.b].map(|slot| numbering.of(slot)), 0)));
    colouring.finish();
    if setting.has_movers {
        let joints = job.joints.iter().map(|index| &setting.space.joints.summaries[*index as usize]);
        movers.extend(joints.flat_map(|joint| joint.members).filter(is_mover));
    }
    movers.sort_unstable();
    movers.dedup();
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

impl Segment {
    pub(super) fn fill(&mut self, reader: &Reader, piece: &Share) {
        let (point_colours, ball_colours) = reader.colours_of(piece);
        self.balls.clear();
        self.corners.clear();
        self.faces.clear();
        for manifold in piece.manifolds.iter().filter(|manifold| !reader.schedule.skips(manifold)) {
            let colours = &point_colours[piece.range_of(manifold)];
            match manifold.is_flat {
                true => self.faces.count(colours[0]),
                false => colours.iter().for_each(|colour| self.corners.count(*colour)),
            }
        }
        ball_colours.iter().for_each(|colour| self.balls.count(*colour));
        self.balls.lay_out();
        self.corners.lay_out();
        self.faces.lay_out();

        let [rebounds, ball_rebounds] = &mut self.rebounds;
        rebounds.clear();
        ball_rebounds.clear();
        for manifold in piece.manifolds.iter().filter(|manifold| !reader.schedule.skips(manifold)) {
            let range = piece.range_of(manifold);
            if let (true, Some(points)) = (manifold.is_flat, piece.points[range.clone()].as_array::<2>()) {
                let (batch, lane) = self.faces.next(point_colours[range.start]);
                let place = Place { number: range.start as u32, batch: batch as u32, lane: lane as u8, point: Some(0) };
                reader.fill_lane(&mut self.faces.all[batch], place, (manifold, 0), points, rebounds);
                continue;
            }
            for (offset, number) in range.enumerate() {
                let (batch, lane) = self.corners.next(point_colours[number]);
                let place = Place { number: number as u32, batch: batch as u32, lane: lane as u8, point: None };
                reader.fill_lane(
                    &mut self.corners.all[batch],
                    place,
                    (manifold, offset),
                    std::array::from_ref(&piece.points[number]),
                    rebounds,
                );
            }
        }
        for (number, (ball, colour)) in piece.balls.iter().zip(ball_colours).enumerate() {
            if let Some(later) = piece.balls.get(number + 12) {
                reader.setting.sims[later.b as usize].prefetch_material();
            }
            let (batch, lane) = self.balls.next(*colour);
            let place = Place { number: number as u32, batch: batch as u32, lane: lane as u8, point: None };
            reader.fill_ball_lane(&mut self.balls.all[batch], place, ball, ball_rebounds);
        }
    }
}

impl Reader<'_> {
    /// The colours of a piece's points, and of its ball contacts.
    pub fn colours_of(&self, piece: &Share) -> (&[u8], &[u8]) {
        let [points, balls] = [1, 2].map(|list| piece.starts[list] - self.starts[list]);
        (&self.colours[0][points..][..piece.points.len()], &self.colours[1][balls..][..piece.balls.len()])
    }

    #[inline(always)]
    fn fill_ball_lane(&self, batch: &mut Batch<1, 0>, place: Place, ball: &BallContact, rebounds: &mut Vec<Rebound>) {
        let (lane, slots) = (usize::from(place.lane) % LANES, [ball.a, ball.b]);
        let (pair, states) =
            (slots.map(|slot| &self.setting.sims[slot as usize]), slots.map(|slot| self.numbering.of(slot)));
        let (surface, size) = (material::surface(pair[0], pair[1]), pair[0].size_with(pair[1]));
        batch.ends.join(lane, states);
        (batch.normal[0][lane], batch.normal[1][lane]) = (ball.normal.x, ball.normal.y);
        batch.rub_arm[0][lane] = -ball_rub_arm(pair[0], surface);
        batch.rub_arm[1][lane] = ball_rub_arm(pair[1], surface);
        batch.grip[lane] = grip_of(pair, surface, self.setting.heap_grip);
        batch.push_out[lane] = PUSH_OUT_SPEED * size;
        (batch.push[0][lane], batch.rub[lane]) = (ball.push * self.step, ball.rub * self.step);
        batch.gap[0][lane] = ball.gap;
        if may_rebound(pair, surface) && ball.state != PairState::Resting {
            let [own, other] = states.map(|state| self.bodies.states[state as usize].motion.xy());
            if (other - own).dot(ball.normal) > STILL_SPEED as f32 * size {
                rebounds.extend(Rebound::of(place, states, pair, ball.normal, [0.0; 2], surface));
            }
        }
    }

    #[inline(always)]
    fn fill_lane<const POINTS: usize>(
        &self,
        batch: &mut Batch<POINTS, 1>,
        place: Place,
        (manifold, first_point): (&Manifold, usize),
        points: &[Point; POINTS],
        rebounds: &mut Vec<Rebound>,
    ) {
        let (lane, first) = (usize::from(place.lane) % LANES, &points[0]);
        let pair = [&self.setting.sims[manifold.a as usize], &self.setting.sims[manifold.b as usize]];
        let surface = match (pair[0].traits | pair[1].traits).contains(Traits::COMPOUND) {
            true => {
                let shapes = [manifold.a, manifold.b].map(|slot| &self.setting.space.body(slot).shape);
                material::surface_at(pair, shapes, first.feature)
            }
            false => material::surface(pair[0], pair[1]),
        };
        batch.grip[lane] = grip_of(pair, surface, self.setting.heap_grip);
        batch.push_out[lane] = PUSH_OUT_SPEED * pair[0].size_with(pair[1]);

        // In a lane the corner or the ball comes first, and the face second. Arms are from the manifold's first body.
        let is_reversed = (first.face == Face::OnA) | (pair[1].has(Traits::ROUND) & !pair[0].has(Traits::ROUND));
        let own = usize::from(is_reversed);
        let normal = first.normal * [1.0, -1.0][own];
        let mut states = [self.numbering.of(manifold.a), self.numbering.of(manifold.b)];
        if manifold.is_odd {
            states[1] = self.surfaces.belt_at(manifold.first as usize + first_point).unwrap_or(states[1]);
        }
        let sided = [
            select_unpredictable(is_reversed, states[1], states[0]),
            select_unpredictable(is_reversed, states[0], states[1]),
        ];
        batch.ends.join(lane, sided);
        (batch.normal[0][lane], batch.normal[1][lane]) = (normal.x, normal.y);
        batch.rub[lane] = (first.rub + if POINTS > 1 { points[POINTS - 1].rub } else { 0.0 }) * self.step;

        let [levers] = &mut batch.levers;
        let deepest = points[usize::from(points[POINTS - 1].gap < first.gap) % POINTS].arm;
        let offset = (pair[0].sweep.centre - pair[1].sweep.centre).as_vec2();
        for (body, offset) in [Vec2::ZERO, offset].into_iter().enumerate() {
            let (sim, other, side) = (pair[body], pair[1 - body], body ^ own);
            let mut depth = (deepest + offset).dot(normal);
            let mut rub_arm = depth;
            // A way out doesn't turn a body, but a wall that turns still carries what is buried in it.
            let is_buried = manifold.is_buried && sim.is_free();
            let has_levers = !is_buried && !sim.has(Traits::ROUND);
            if !has_levers {
                depth = 0.0;
                rub_arm = if is_buried { 0.0 } else { [-1.0, 1.0][side] * ball_rub_arm(sim, surface) };
            } else if other.has(Traits::ROUND) && side == 1 {
                // A ball's corner is its centre.
                depth += other.radius as f32;
            }
            for (first, point) in levers.first.iter_mut().zip(points) {
                first[side][lane] = if has_levers { (point.arm + offset).perp_dot(normal) } else { 0.0 };
            }
            (levers.depth[side][lane], batch.rub_arm[side][lane]) = (depth, rub_arm);
            levers.inv_inertia[side][lane] = self.bodies.states[states[body] as usize].shift.w;
        }
        levers.most_tilt[lane] = if first.face == Face::Neither { 0.0 } else { MOST_TILT };
        for (index, point) in points.iter().enumerate() {
            (batch.push[index][lane], batch.gap[index][lane]) = (point.push * self.step, point.gap);
        }
        if may_rebound(pair, surface) && manifold.state != PairState::Resting && !manifold.is_buried {
            for (index, first) in levers.first.iter().enumerate() {
                let place =
                    Place { number: place.number + index as u32, point: place.point.map(|_| index as u8), ..place };
                let (pair, levers) = ([pair[own], pair[1 - own]], [first[0][lane], first[1][lane]]);
                rebounds.extend(Rebound::of(place, sided, pair, normal, levers, surface));
            }
        }
    }
}

/// Between two bodies that a heap holds, the substeps have spread a blow through the heap, and there is no impulse of
/// their own to give back.
#[inline(always)]
fn may_rebound([a, b]: [&BodySim; 2], surface: Surface) -> bool {
    (surface.restitution > 0.0) & !(a.is_in_heap() & b.is_in_heap())
}
