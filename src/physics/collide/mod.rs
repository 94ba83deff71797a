//! Pure geometry of two shapes: where they touch, whether they overlap, and when they first meet.

mod cast;
mod compound;
mod convex;
mod depenetrate;
mod manifold;
mod one_way;
mod outline;
mod overlap;
mod seams;
mod sweep;
mod time_of_impact;

pub use cast::Cast;
pub use depenetrate::{way_out_for_ball, way_out_for_polygon};
pub use manifold::{ContactPoint, Face, Feature, Query, manifold, offset_ahead};
pub use overlap::overlap;
pub use seams::{Cover, Hidden};
pub use sweep::{Sweep, SweptShape};
pub use time_of_impact::{ball_impact, buried_impact, time_of_impact};
