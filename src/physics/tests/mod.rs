//! Whole worlds, stepped and judged by what a user would see.

mod bouncing;
mod colliders;
mod heaps;
mod hits;
mod holding;
mod joints;
mod limits;
mod principles;
mod random_scenes;
mod resting;
mod rig;
mod sliding;
mod structure;
mod tunnelling;
