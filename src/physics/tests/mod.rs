//! Whole worlds, stepped and judged by what a user would see.

mod bouncing;
mod colliders;
mod heaps;
mod hits;
mod holding;
mod huge;
mod joints;
mod limits;
mod mechanics;
mod memory;
mod principles;
mod queries;
mod random_scenes;
mod resting;
mod rig;
mod sliding;
mod structure;
mod threads;
mod tunnelling;
mod water;
