//! Bodies and how they move. No clock, files or callbacks: a [`World`] steps and returns its hits.
//!
//! Walls, lands and sides are fixed bodies. One step gives each awake body a straight path for the tick:
//!
//! 1. `mover`: the ball's law gives the path of free flight.
//! 2. `contacts`: nearby pairs are sorted into those that press on each other and those that may strike.
//!    `history` hands on the last tick's impulses, and `settling` its contacts where nothing has moved.
//! 3. `solver`: pressing contacts and joints are solved in substeps. In `outcome` only a body that was really pushed
//!    takes its path from there, so a lone body keeps the law exactly.
//! 4. `impacts`: strikes are found along the paths and bounced in order of time, which keeps their energy. The same
//!    sweep stops whatever the solver would have let through a surface.

mod body;
mod broad;
mod collide;
mod contact;
mod continuous;
mod island;
mod joint;
mod shape;
mod solver;
#[cfg(test)]
mod tests;
mod world;

pub use body::{Body, Ignore, Material};
pub use joint::{Joint, Link};
pub use shape::{Hull, Shape, Side};
pub use world::World;
pub use world::grab::Hold;
pub use world::probe;
pub use world::step::Hit;

/// No body goes faster, in pixels a tick, so that a run of bumpers can't reach infinity.
pub const TOP_SPEED: f64 = 1e6;
/// In radians a tick.
pub const TOP_SPIN: f64 = 1e3;
pub const MAX_PAIRS: usize = 5_000_000;

/// Things nearer than this, in pixels, count as touching and get a contact ahead of time.
const SPECULATIVE_DISTANCE: f64 = 0.5;
/// The index of nothing.
const NONE: u32 = u32::MAX;

/// A step found more than [`MAX_PAIRS`] pairs, and moved nothing.
#[derive(Debug)]
pub struct TooManyPairs;

fn make_room<T>(list: &mut Vec<T>, count: usize) {
    list.reserve(count.saturating_sub(list.len()));
}
