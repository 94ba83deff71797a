//! Bodies and how they move. There is no clock, file or callback here: a [`World`] steps and returns its hits.
//!
//! `world/step.rs` is the way in: it lists the stages of a tick. Each module uses only those above it in this table.
//!
//! | module | its job |
//! | --- | --- |
//! | `tuning` | every tolerance and budget |
//! | `memory` | where the lists of a step are kept |
//! | `shape` | circles, polygons, walls, land, sides and compounds |
//! | `collide` | pure geometry: manifolds, overlap, casts and time of impact |
//! | `body` | bodies, their materials and the ball's law |
//! | `joint` | the generic joint, its presets and the joint graph |
//! | `broad` | the broad phase, and which pairs may collide |
//! | `contact` | the narrow phase, the contact cache and the restitution rule |
//! | `island` | groups of bodies that are solved together, their effort, and sleep |
//! | `solver` | the direct and the iterative solver |
//! | `continuous` | impacts in order of time, and the guard against tunnelling |
//! | `water` | drops, and their forces on the bodies |
//! | `world` | the step, fields and forces, edits between steps, and queries |

mod body;
mod broad;
mod collide;
mod contact;
mod continuous;
mod island;
mod joint;
mod memory;
mod shape;
mod solver;
#[cfg(test)]
mod tests;
mod tuning;
mod water;
mod world;

pub use body::{Body, Ignore, Material};
pub use contact::Hit;
pub use joint::{Freedom, Joint, Preset};
pub use shape::{Compound, Contour, Part, Placed, Shape, Side, SurfacePoint};
pub use solver::HeapDamping;
pub use tuning::{HEAP_DAMPING, HEAP_GRIP, TOP_SPEED, TOP_SPIN};
pub use water::{Fluid, Liquid, Refusal};
pub use world::{Centre, ForceField, Hold, World, probe};

/// The index of nothing.
const NONE: u32 = u32::MAX;
