//! Fills the batches from a job's contacts.

use super::batch::Batch;
use super::contact_colours::Colours;
use super::lanes::LANES;
use super::rebound::{Place, Rebound};
use super::states::{Numbering, State};
use super::surfaces::Surfaces;
use super::{Notes, Segment};
use crate::physics::body::{BodySim, Traits};
use crate::physics::collide::Face;
use crate::physics::contact::{BallContact, Manifold, PairState, Point, material};
use crate::physics::island::Schedule;
use crate::physics::memory::renew;
use crate::physics::shape::Surface;
use crate::physics::solver::Setting;
use crate::physics::solver::results::Share;
use crate::physics::tuning::{MOST_TILT, PUSH_OUT_SPEED, STILL_SPEED};
use glam::{Vec2, Vec4, Vec4Swizzles};

/// What a segment reads, both to fill its batches and to write them back.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub setting: Setting<'a>,
    pub schedule: Schedule,
    pub numbering: Numbering<'a>,
    pub colours: &'a Colours<'a>,
    /// Where the job's share starts.
    pub starts: [usize; 3],
    /// The length of a substep, in ticks.
    pub step: f32,
}

/// All that the filling reads.
pub(super) struct Filler<'a> {
    pub reader: Reader<'a>,
    pub states: &'a [State],
    pub surfaces: &'a Surfaces,
}

/// A ball's radius, which is the lever of friction on it. It is negated for one that is never set spinning, because it is
/// upright or its pair has no grip of its own.
#[inline(always)]
fn signed_radius(sim: &BodySim, surface: Surface) -> f32 {
    let spins = (surface.friction > 0.0) & ((sim.inv_inertia > 0.0) | !sim.is_free());
    if spins { sim.radius as f32 } else { -sim.radius as f32 }
}

#[inline(always)]
fn grip_of([a, b]: [&BodySim; 2], surface: Surface, heap_grip: f32) -> f32 {
    if (surface.friction < heap_grip) && material::is_within_heap(a, b) { heap_grip } else { surface.friction }
}

impl Segment<'_> {
    /// The bins must have been laid out for the piece's contacts.
    pub(super) fn fill(&mut self, filler: &Filler, piece: &Share) {
        let reader = &filler.reader;
        let (point_colours, ball_colours) = reader.colours_of(piece);
        let Self { balls, corners, faces, notes: Notes { rebounds: [rebounds, ball_rebounds], .. }, .. } = self;
        balls.begin();
        corners.begin();
        faces.begin();
        renew(rebounds);
        renew(ball_rebounds);
        for manifold in piece.manifolds.iter().filter(|manifold| !reader.schedule.skips(manifold)) {
            let range = piece.range_of(manifold);
            if let (true, Some(points)) = (manifold.is_flat, piece.points[range.clone()].as_array::<2>()) {
                let (batch, lane) = faces.next(point_colours[range.start]);
                let place = Place { number: range.start as u32, batch: batch as u32, lane: lane as u8, point: Some(0) };
                filler.fill_lane(&mut faces.all[batch], place, (manifold, 0), points, rebounds);
                continue;
            }
            for (offset, number) in range.enumerate() {
                let (batch, lane) = corners.next(point_colours[number]);
                let place = Place { number: number as u32, batch: batch as u32, lane: lane as u8, point: None };
                let points = std::array::from_ref(&piece.points[number]);
                filler.fill_lane(&mut corners.all[batch], place, (manifold, offset), points, rebounds);
            }
        }
        for (number, (ball, colour)) in piece.balls.iter().zip(ball_colours).enumerate() {
            if let Some(later) = piece.balls.get(number + 12) {
                reader.setting.sims[later.b as usize].prefetch_material();
            }
            let (batch, lane) = balls.next(*colour);
            let place = Place { number: number as u32, batch: batch as u32, lane: lane as u8, point: None };
            filler.fill_ball_lane(&mut balls.all[batch], place, ball, ball_rebounds);
        }
    }
}

impl Reader<'_> {
    /// The colours of a piece's points, and of its ball contacts.
    pub fn colours_of(&self, piece: &Share) -> (&[u8], &[u8]) {
        let [points, balls] = [1, 2].map(|list| piece.starts[list] - self.starts[list]);
        (&self.colours.points[points..][..piece.points.len()], &self.colours.balls[balls..][..piece.balls.len()])
    }
}

impl Filler<'_> {
    #[inline(always)]
    fn fill_ball_lane(&self, batch: &mut Batch<1, 0>, place: Place, ball: &BallContact, rebounds: &mut Vec<Rebound>) {
        let (lane, sims) = (usize::from(place.lane) % LANES, self.reader.setting.sims);
        let pair = [&sims[ball.a as usize], &sims[ball.b as usize]];
        let states = [self.reader.numbering.free_of(ball.a), self.reader.numbering.free_of(ball.b)];
        let (surface, size) = (material::surface(pair[0], pair[1]), pair[0].size_with(pair[1]));
        batch.ends.join(lane, states);
        (batch.normal[0][lane], batch.normal[1][lane]) = (ball.normal.x, ball.normal.y);
        batch.rub_arm[0][lane] = signed_radius(pair[0], surface);
        batch.rub_arm[1][lane] = signed_radius(pair[1], surface);
        batch.grip[lane] = grip_of(pair, surface, self.reader.setting.heap_grip);
        (batch.push[0][lane], batch.rub[lane]) = (ball.push * self.reader.step, ball.rub * self.reader.step);
        batch.gap[0][lane] = ball.gap;
        if may_rebound(pair, surface) && ball.state != PairState::Resting {
            let [own, other] = states.map(|state| self.states[state as usize].motion.xy());
            if (other - own).dot(ball.normal) > STILL_SPEED as f32 * size {
                rebounds.extend(Rebound::of(place, states, pair, ball.normal, [0.0; 2], surface));
            }
        }
    }

    /// In a lane the corner or the ball comes first, and the face second. A manifold's arms are from its own first body.
    #[inline(always)]
    fn fill_lane<const POINTS: usize>(
        &self,
        batch: &mut Batch<POINTS, 1>,
        place: Place,
        (manifold, first_point): (&Manifold, usize),
        points: &[Point; POINTS],
        rebounds: &mut Vec<Rebound>,
    ) {
        let (lane, first, last) = (usize::from(place.lane) % LANES, &points[0], &points[POINTS - 1]);
        let (a, b) = (&self.reader.setting.sims[manifold.a as usize], &self.reader.setting.sims[manifold.b as usize]);
        let mut states = [self.reader.numbering.of(manifold.a), self.reader.numbering.of(manifold.b)];
        let is_plain = !((a.traits | b.traits).intersects(Traits::ROUND | Traits::COMPOUND)
            | manifold.is_odd
            | manifold.is_buried);
        let (mut surface, mut is_reversed) = (material::surface(a, b), first.face == Face::OnA);
        if !is_plain {
            if (a.traits | b.traits).contains(Traits::COMPOUND) {
                surface = self.surface_of_compound(manifold, first);
            }
            if manifold.is_odd {
                states[1] = self.surfaces.belt_at(manifold.first as usize + first_point).unwrap_or(states[1]);
            }
            is_reversed |= b.has(Traits::ROUND) & !a.has(Traits::ROUND);
        }
        let own = usize::from(is_reversed);
        let states = [states[own], states[1 - own]];
        batch.ends.join(lane, states);
        batch.grip[lane] = grip_of([a, b], surface, self.reader.setting.heap_grip);
        batch.levers[0].push_out[lane] = PUSH_OUT_SPEED * a.size_with(b);
        batch.rub[lane] = (first.rub + if POINTS > 1 { last.rub } else { 0.0 }) * self.reader.step;
        for (index, point) in points.iter().enumerate() {
            (batch.push[index][lane], batch.gap[index][lane]) = (point.push * self.reader.step, point.gap);
        }

        // The arms of both sides to the first point, and then to the last.
        let (normal, offset) = (first.normal * [1.0, -1.0][own], (a.sweep.centre - b.sweep.centre).as_vec2());
        let is_of_b = [Vec4::new(0.0, 1.0, 0.0, 1.0), Vec4::new(1.0, 0.0, 1.0, 0.0)][own];
        let arms = Vec4::from((first.arm, last.arm));
        let (x, y) = (arms.xxzz() + is_of_b * offset.x, arms.yyww() + is_of_b * offset.y);
        let (crosses, dots) = (x * normal.y - y * normal.x, x * normal.x + y * normal.y);
        let depths = Vec4::select(Vec4::splat(last.gap).cmplt(Vec4::splat(first.gap)), dots.zwzw(), dots);
        let [levers] = &mut batch.levers;
        for side in 0..2 {
            batch.normal[side][lane] = normal[side];
            levers.inv_inertia[side][lane] = self.states[states[side] as usize].shift.w;
            (levers.depth[side][lane], batch.rub_arm[side][lane]) = (depths[side], depths[side]);
            levers
                .first
                .iter_mut()
                .enumerate()
                .for_each(|(point, first)| first[side][lane] = crosses[2 * point + side]);
        }
        levers.most_tilt[lane] = if first.face == Face::Neither { 0.0 } else { MOST_TILT };

        if !is_plain {
            batch.remove_levers(lane, if is_reversed { [b, a] } else { [a, b] }, surface, manifold.is_buried);
        }
        if may_rebound([a, b], surface) && manifold.state != PairState::Resting && !manifold.is_buried {
            batch.foresee_rebounds(place, if is_reversed { [b, a] } else { [a, b] }, surface, rebounds);
        }
    }

    #[inline(never)]
    fn surface_of_compound(&self, manifold: &Manifold, point: &Point) -> Surface {
        let slots = [manifold.a, manifold.b];
        let shapes = slots.map(|slot| &self.reader.setting.space.body(slot).shape);
        material::surface_at(slots.map(|slot| &self.reader.setting.sims[slot as usize]), shapes, point.feature)
    }
}

impl<const POINTS: usize> Batch<POINTS, 1> {
    /// A push doesn't turn a ball, and nor does a way out turn a body. But a wall that turns still carries what is buried in it.
    #[inline(never)]
    fn remove_levers(&mut self, lane: usize, pair: [&BodySim; 2], surface: Surface, is_buried: bool) {
        let [levers] = &mut self.levers;
        for (side, sim) in pair.into_iter().enumerate() {
            let is_buried = is_buried && sim.is_free();
            if is_buried || sim.has(Traits::ROUND) {
                levers.depth[side][lane] = 0.0;
                levers.first.iter_mut().for_each(|first| first[side][lane] = 0.0);
                self.rub_arm[side][lane] =
                    if is_buried { 0.0 } else { [-1.0, 1.0][side] * signed_radius(sim, surface).max(0.0) };
            } else if side == 1 && pair[0].has(Traits::ROUND) {
                // A ball's corner is its centre.
                levers.depth[side][lane] += pair[0].radius as f32;
            }
        }
    }

    #[inline(never)]
    fn foresee_rebounds(&self, place: Place, pair: [&BodySim; 2], surface: Surface, rebounds: &mut Vec<Rebound>) {
        let lane = usize::from(place.lane);
        let (states, normal) = (self.ends.states(lane), Vec2::new(self.normal[0][lane], self.normal[1][lane]));
        for (index, [first, second]) in self.levers[0].first.iter().enumerate() {
            let place = Place { number: place.number + index as u32, point: place.point.map(|_| index as u8), ..place };
            rebounds.extend(Rebound::of(place, states, pair, normal, [first[lane], second[lane]], surface));
        }
    }
}

/// Between two bodies that a heap holds, the substeps have spread a blow through the heap, and there is no impulse of
/// their own to give back.
#[inline(always)]
fn may_rebound([a, b]: [&BodySim; 2], surface: Surface) -> bool {
    (surface.restitution > 0.0) & !(a.is_in_heap() & b.is_in_heap())
}
