//! Colours a job's contacts.

use super::Segment;
use super::colouring::Colouring;
use super::states::Numbering;
use crate::physics::contact::Movable;
use crate::physics::island::{Job, Schedule};
use crate::physics::solver::Setting;
use crate::physics::solver::results::Share;
use crate::physics::{HEAP_PAIRS, make_room};

/// What the colouring of a job's contacts comes to, besides the counts in the segments' bins.
#[derive(Default)]
pub(super) struct Colours {
    pub colouring: Colouring,
    /// The colour of each point, and of each ball contact. Two points on one face have that of the first.
    pub points: Vec<u8>,
    pub balls: Vec<u8>,
    /// The slots of the fixed things that move, and that the job's contacts and joints act on. They are sorted.
    pub movers: Vec<u32>,
    /// The indices among the job's manifolds of those that are odd.
    pub odd: Vec<usize>,
}

impl Colours {
    pub fn find(
        &mut self,
        setting: Setting,
        job: &Job,
        schedule: Schedule,
        share: &mut Share,
        segments: &mut [Segment],
    ) {
        let Self { colouring, points, balls, movers, odd } = self;
        let (numbering, starts) = (Numbering::new(setting, job, &[]), share.starts);
        let is_mover = |slot: &u32| numbering.of(*slot) == 0 && !setting.sims[*slot as usize].sweep.is_still();
        colouring.clear(job.bodies.len());
        movers.clear();
        odd.clear();
        points.resize(share.points.len(), 0);
        for (piece, Segment { corners, faces, .. }) in share.pieces(segments.len()).zip(&mut *segments) {
            corners.clear();
            faces.clear();
            let manifolds = piece.manifolds.iter().zip(piece.starts[0] - starts[0]..);
            for (manifold, index) in manifolds.filter(|(manifold, _)| !schedule.skips(manifold)) {
                let (states, first) = (
                    [numbering.free_of(manifold.a), numbering.free_of(manifold.b)],
                    manifold.first as usize - starts[1],
                );
                if manifold.is_flat {
                    points[first] = faces.count(colouring.colour(states, 2));
                } else {
                    for colour in &mut points[first..][..manifold.count.into()] {
                        *colour = corners.count(colouring.colour(states, 1));
                    }
                }
                if manifold.is_odd {
                    odd.push(index);
                }
                if manifold.movable != Movable::Both {
                    movers.extend([manifold.a, manifold.b].into_iter().filter(is_mover));
                }
            }
        }
        make_room(balls, HEAP_PAIRS * job.bodies.len());
        balls.resize(share.balls.len(), 0);
        for (piece, segment) in share.pieces(segments.len()).zip(&mut *segments) {
            segment.balls.clear();
            for (ball, colour) in piece.balls.iter().zip(&mut balls[piece.starts[2] - starts[2]..]) {
                *colour =
                    segment.balls.count(colouring.colour([numbering.free_of(ball.a), numbering.free_of(ball.b)], 0));
            }
        }
        colouring.finish(segments.iter().flat_map(|it| [it.balls.counts(), it.corners.counts(), it.faces.counts()]));
        if setting.has_movers {
            let joints = job.joints.iter().map(|index| &setting.space.joints.summaries[*index as usize]);
            movers.extend(joints.flat_map(|joint| joint.members).filter(is_mover));
        }
        movers.sort_unstable();
        movers.dedup();
    }
}
