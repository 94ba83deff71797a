//! Colours a job's contacts.

use super::Segment;
use super::colouring::Palette;
use super::states::Numbering;
use crate::physics::island::Schedule;
use crate::physics::memory::{Arena, List};
use crate::physics::solver::results::Share;

/// The colour of each point, and of each ball contact. Two points on one face have that of the first.
pub(super) struct Colours<'a> {
    pub points: List<'a, u8>,
    pub balls: List<'a, u8>,
}

impl<'a> Colours<'a> {
    pub fn new(arena: &Arena<'a>, share: &Share) -> Self {
        Self { points: arena.filled(share.points.len(), 0), balls: arena.filled(share.balls.len(), 0) }
    }

    /// Also counts each segment's contacts into its bins.
    pub fn find(
        &mut self,
        palette: &mut Palette,
        numbering: Numbering,
        schedule: Schedule,
        share: &mut Share,
        segments: &mut [Segment],
    ) {
        let (points, balls, starts) = (&mut self.points[..], &mut self.balls[..], share.starts);
        for (piece, Segment { corners, faces, .. }) in share.pieces(segments.len()).zip(&mut *segments) {
            for manifold in piece.manifolds.iter().filter(|manifold| !schedule.skips(manifold)) {
                let states = [numbering.free_of(manifold.a), numbering.free_of(manifold.b)];
                let first = manifold.first as usize - starts[1];
                if manifold.is_flat {
                    points[first] = palette.colour(states, 2);
                    faces.count(points[first]);
                } else {
                    for colour in &mut points[first..][..manifold.count.into()] {
                        *colour = palette.colour(states, 1);
                        corners.count(*colour);
                    }
                }
            }
        }
        for (piece, segment) in share.pieces(segments.len()).zip(segments) {
            for (ball, colour) in piece.balls.iter().zip(&mut balls[piece.starts[2] - starts[2]..]) {
                *colour = palette.colour([numbering.free_of(ball.a), numbering.free_of(ball.b)], 0);
                segment.balls.count(*colour);
            }
        }
    }
}
