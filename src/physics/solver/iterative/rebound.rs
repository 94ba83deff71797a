//! The expansion phase of the impacts whose compression the substeps have done.

use super::Segment;
use super::states::State;
use crate::physics::body::BodySim;
use crate::physics::contact::material;
use crate::physics::shape::Surface;
use glam::{Vec2, Vec3};

/// Rebounds that share a body take this many turns.
const PASSES: usize = 6;

/// Where a point or a ball contact is in its segment.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Its index among the segment's points, or among its ball contacts.
    pub number: u32,
    pub batch: u32,
    pub lane: u8,
    /// Which it is of two on a face.
    pub point: Option<u8>,
}

pub(super) struct Rebound {
    pub place: Place,
    states: [u32; 2],
    rows: [Vec3; 2],
    /// The speed at which they are to part.
    speed: f32,
    /// The restitution, and after the substeps the largest impulse.
    most: f32,
    pub impulse: f32,
}

impl Rebound {
    /// `None` if they come in too slowly to bounce.
    pub fn of(
        place: Place,
        states: [u32; 2],
        [a, b]: [&BodySim; 2],
        normal: Vec2,
        levers: [f32; 2],
        surface: Surface,
    ) -> Option<Self> {
        let rows = [normal.extend(levers[0]), -normal.extend(levers[1])];
        let approach = -(a.start_motion().as_vec3().dot(rows[0]) + b.start_motion().as_vec3().dot(rows[1]));
        let Surface { restitution, .. } = surface;
        (approach > material::bounce_threshold(a, b, normal, false)).then_some(Self {
            place,
            states,
            rows,
            speed: restitution * approach,
            most: restitution,
            impulse: 0.0,
        })
    }

    fn solve(&mut self, states: &mut [State]) {
        let pair = self.states.map(|state| states[state as usize]);
        let effects = [0, 1]
            .map(|side| self.rows[side] * Vec3::new(pair[side].motion.w, pair[side].motion.w, pair[side].shift.w));
        let speed = self.rows[0].dot(pair[0].motion.truncate()) + self.rows[1].dot(pair[1].motion.truncate());
        let lacking = (self.speed - speed) / (self.rows[0].dot(effects[0]) + self.rows[1].dot(effects[1]));
        let impulse = (self.impulse + lacking).min(self.most).max(0.0);
        for (state, effect) in self.states.into_iter().zip(effects) {
            states[state as usize].motion += (effect * (impulse - self.impulse)).extend(0.0);
        }
        self.impulse = impulse;
    }
}

/// Each rebound gives back its share of the impulse that stopped the bodies, and no more than its share of the speed.
/// Says whether there was any.
pub(super) fn bounce(segments: &mut [Segment], states: &mut [State]) -> bool {
    for Segment { balls, corners, faces, notes, .. } in &mut *segments {
        for (list, rebounds) in notes.rebounds.iter_mut().enumerate() {
            rebounds.retain_mut(|rebound| {
                let (batch, lane) = (rebound.place.batch as usize, usize::from(rebound.place.lane));
                rebound.most *= match rebound.place.point {
                    Some(point) => faces.all[batch].total[usize::from(point)][lane],
                    None if list == 0 => corners.all[batch].total[0][lane],
                    None => balls.all[batch].total[0][lane],
                };
                rebound.most > 0.0
            });
        }
    }
    for _ in 0..PASSES {
        for list in 0..2 {
            segments
                .iter_mut()
                .flat_map(|segment| &mut segment.notes.rebounds[list])
                .for_each(|rebound| rebound.solve(states));
        }
    }
    segments.iter().flat_map(|segment| &segment.notes.rebounds).any(|rebounds| !rebounds.is_empty())
}
