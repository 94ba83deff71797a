use super::Runner;
use crate::frame::Frame;
use crate::script::Plot;
use crate::view::overlay::TRACER;
use glam::{DVec2, Vec2};
use std::sync::Arc;

/// The most bodies whose paths are shown, and about how many drops of a fluid.
const MOST_TRACKED: usize = 1000;
const TRACERS: usize = 64;

/// What is kept of a tick, to show it again.
pub struct Moment {
    pub clock: u64,
    /// `world.tick`.
    pub tick: u64,
    pub frame: Arc<Frame>,
    pub plots: Vec<Plot>,
    /// The serial number and position of the oldest bodies.
    pub places: Vec<(u32, Vec2)>,
    /// The size of a scene whose edges join.
    pub wrap: Option<DVec2>,
}

impl Runner {
    pub fn moment(&self, plots: Vec<Plot>) -> Moment {
        let (scene, mut frame) = (self.scene(), self.frame());
        frame.sketch.commands.shrink_to_fit();
        Moment {
            clock: self.clock,
            tick: scene.tick,
            frame: Arc::new(frame),
            plots,
            places: self.places(),
            wrap: scene.physics.wrap,
        }
    }

    pub fn places(&self) -> Vec<(u32, Vec2)> {
        let scene = self.scene();
        let bodies = scene.bodies().map(|object| scene.body(object));
        let moving = bodies.filter(|body| body.active && !(body.fixed && body.vel == DVec2::ZERO));
        let mut places: Vec<_> =
            moving.take(MOST_TRACKED).map(|body| (body.serial as u32, body.pos.as_vec2())).collect();
        // Three bits keep the fluids apart.
        for (fluid, index) in scene.physics.fluids().iter().zip(0..8) {
            places.extend(
                fluid
                    .tracers(TRACERS)
                    .map(|(number, pos)| (TRACER | index << 28 | number & 0x0fff_ffff, pos.as_vec2())),
            );
        }
        places.shrink_to_fit();
        places
    }
}
