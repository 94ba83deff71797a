//! What a step knows about one body: its path through the tick, and its standing among the others.

use crate::geometry::{Bounds, Pose};
use crate::physics::shape::{Placed, Shape};
use crate::physics::{Body, NONE, TOP_SPEED};
use glam::{DVec2, DVec3, Vec2};

/// Approaches slower than this many ticks of gravity don't bounce, so that things come to rest.
pub const CALM_TICKS: f32 = 2.5;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Flags: u32 {
        /// It is in the list of awake bodies.
        const AWAKE = 1;
        const ASLEEP = 1 << 1;
        /// Its slot has a new body, or none, so the contacts of the last tick are not its own.
        const FRESH = 1 << 2;
        /// The script changed it since the last step.
        const EDITED = 1 << 3;
        /// It was put where it is, so any overlap is no sign of force.
        const PLACED = 1 << 4;
        /// It bore on another free body at the end of the last tick.
        const PILED = 1 << 5;
        const JOINTED = 1 << 6;
        const PINNED = 1 << 7;
        /// It is pinned to a point.
        const ANCHORED = 1 << 8;
        /// The land round it was painted, so any overlap with land is no sign of force.
        const PAINTED = 1 << 9;
        /// It flew freely through the last tick.
        const FLEW = 1 << 10;
        /// It has hardly moved since its contacts were worked out.
        const SETTLED = 1 << 11;
        /// Its spin has lately changed direction.
        const SWAYING = 1 << 12;

        // The rest hold for one step, unless they are `MATERIAL`.
        const FIXED = 1 << 13;
        /// A moving surface has it caught against something, and goes on through it.
        const CRUSHED = 1 << 14;
        /// The pointer moves it, and nothing but a surface can stop it.
        const HELD = 1 << 15;
        const CIRCLE = 1 << 16;
        const SENSOR = 1 << 17;
        const IGNORES = 1 << 18;
        /// Against the sides it follows step 6 of the ball's law.
        const LAWFUL = 1 << 19;
        const OWNS_BOUNCE = 1 << 20;
        const OWNS_GRIP = 1 << 21;
        /// Its path comes from the solver.
        const DRIVEN = 1 << 22;
        /// An impact has changed its path.
        const DEFLECTED = 1 << 23;
        /// It will count as piled on the next tick.
        const LOADED = 1 << 24;
        /// It was moved out of an overlap.
        const PARTED = 1 << 25;
        /// It lies deep in something that it is being lifted out of.
        const BURIED = 1 << 26;
        /// It touches something or hangs from a joint.
        const SUPPORTED = 1 << 27;
        const SIDE = 1 << 28;
        /// It has a `max_speed`.
        const CAPPED = 1 << 29;
        /// The pointer has overridden its weight.
        const STEERED = 1 << 30;
        /// A contact did more than guide it along a still surface.
        const ROUGHED = 1 << 31;

        const FROM_JOINTS = Self::JOINTED.bits() | Self::PINNED.bits() | Self::ANCHORED.bits();
        /// These follow from the body, and change only with it.
        const MATERIAL = Self::FIXED.bits() | Self::CIRCLE.bits() | Self::SIDE.bits() | Self::SENSOR.bits()
            | Self::IGNORES.bits() | Self::CAPPED.bits() | Self::OWNS_BOUNCE.bits() | Self::OWNS_GRIP.bits();
        const LASTING = (1 << 13) - 1;
    }
}

/// A straight, evenly turning motion. Times run from 0 to 1 through the tick.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Sweep {
    /// Where it would have been at time 0, had it always had this path.
    pub centre: DVec2,
    pub path: DVec2,
    pub angle: f64,
    pub turn: f64,
    /// The unit vector of `angle`. For a circle it stays as it was.
    pub rot: DVec2,
}

impl Sweep {
    #[inline]
    pub fn centre_at(&self, time: f64) -> DVec2 {
        self.centre + self.path * time
    }

    #[inline]
    pub fn at<'a>(&self, shape: &'a Shape, time: f64) -> Placed<'a> {
        let pos = self.centre_at(time);
        let pose = match self.turn * time == 0.0 || matches!(shape, Shape::Circle(_)) {
            true => Pose { pos, rot: self.rot },
            false => Pose::new(pos, self.angle + self.turn * time),
        };
        Placed { shape, pose }
    }

    pub fn velocity_at(&self, point: DVec2, time: f64) -> DVec2 {
        self.path + (point - self.centre_at(time)).perp() * self.turn
    }

    /// How fast turning moves the shape's surface, at most.
    #[inline]
    pub fn swing(&self, shape: &Shape) -> f64 {
        if matches!(shape, Shape::Circle(_)) { 0.0 } else { self.turn.abs() * shape.reach() }
    }

    /// Everything that the shape covers between two times.
    #[inline]
    pub fn bounds(&self, shape: &Shape, [time, end]: [f64; 2]) -> Bounds {
        let (left, swing) = (end - time, self.swing(shape));
        let now = match swing * left > 0.4 * shape.reach() {
            true => Bounds::of_circle(self.centre_at(time), shape.reach()),
            false => self.at(shape, time).bounds().grown(swing * left),
        };
        now.swept(self.path * left)
    }
}

/// What a pair of balls needs comes first and together, so that it takes few cache lines.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct BodySim {
    pub flags: Flags,
    /// Its index in the solver.
    pub state: u32,
    pub inv_mass: f32,
    pub inv_inertia: f32,
    pub bounce: f32,
    pub grip: f32,
    /// The fastest approach that doesn't bounce.
    pub calm: f32,
    /// Impacts that changed its path in this tick. It also dates the impacts that were foreseen for it.
    pub impacts: u16,
    /// Those of them that were with free bodies and lost energy.
    pub jostles: u8,
    /// Ticks for which it has been slow enough to sleep.
    pub idle: u8,
    /// The part of its path that this tick's gravity gave.
    pub pull: Vec2,
    /// How far `parting` moved it in the last tick.
    pub parted: Vec2,
    pub reach: f64,
    pub sweep: Sweep,
    /// What it leaves the tick with. This differs from the path where it was stopped on the way.
    pub vel: DVec2,
    pub spin: f64,
    /// The normal of what stands still behind it, if it has struck such a thing in this tick.
    pub backing: Vec2,
    /// Sleepers wake together with all that have the same number.
    pub island: u32,
    /// How many balls it was found deep in.
    pub clashes: u8,
    /// Inertia that it has on loan while it is pinched; see `steadying`.
    pub ballast: u8,
    /// How far it has moved since its contacts were last worked out afresh; see `settling`.
    pub crept: u16,
}

impl BodySim {
    #[inline]
    pub fn is(&self, any_of: Flags) -> bool {
        self.flags.intersects(any_of)
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        !self.is(Flags::FIXED | Flags::HELD)
    }

    /// Whether it is a land or a side, which no circle goes round.
    #[inline]
    pub fn is_unbounded(&self) -> bool {
        self.reach == 0.0
    }

    /// Starts fetching it into the cache. Pairs come in order of place, not of slot, so the processor can't guess.
    #[inline(always)]
    pub fn prefetch(&self) {
        #[cfg(target_arch = "x86_64")]
        for part in
            [&raw const self.flags as *const i8, (&raw const self.reach).cast(), (&raw const self.sweep.rot).cast()]
        {
            // SAFETY: every x86-64 processor has the instruction, and it neither reads nor faults.
            unsafe { std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(part) };
        }
    }

    /// Whether others hold it in place, so that an impact can't simply send it on its way.
    #[inline]
    pub fn is_hemmed_in(&self) -> bool {
        self.is(Flags::PILED | Flags::PINNED | Flags::LOADED | Flags::ASLEEP) && !self.is(Flags::FIXED)
    }

    /// Starts a tick in free flight.
    #[inline(always)]
    pub fn launch(&mut self, body: &Body) {
        if self.is(Flags::EDITED | Flags::STEERED) {
            self.take_material(body);
        }
        self.flags &= Flags::LASTING | Flags::MATERIAL;
        self.flags.set(Flags::LAWFUL, self.is(Flags::CIRCLE) & (body.grip == 0.0) & !self.is(Flags::JOINTED));
        (self.vel, self.spin) = (if body.fixed { body.vel } else { body.flight_velocity() }, body.spin);
        let Pose { pos: centre, rot } = body.pose();
        self.sweep = Sweep { centre, path: self.vel, angle: body.angle, turn: body.spin, rot };
        (self.state, self.impacts, self.clashes, self.jostles, self.backing) = (NONE, 0, 0, 0, Vec2::ZERO);
    }

    /// Works out what stays the same until the body is edited.
    fn take_material(&mut self, body: &Body) {
        let is_circle = matches!(body.shape, Shape::Circle(_));
        self.flags.set(Flags::FIXED, body.fixed);
        self.flags.set(Flags::CIRCLE, is_circle);
        self.flags.set(Flags::SIDE, matches!(body.shape, Shape::Side(_)));
        self.flags.set(Flags::SENSOR, body.sensor);
        self.flags.set(Flags::IGNORES, body.ignore.is_some());
        self.flags.set(Flags::CAPPED, body.max_speed < TOP_SPEED);
        self.flags.set(Flags::OWNS_BOUNCE, body.owns_bounce);
        self.flags.set(Flags::OWNS_GRIP, body.owns_grip);
        self.flags.remove(Flags::SWAYING);
        (self.reach, self.ballast) = (body.shape.reach(), 0);
        (self.bounce, self.grip) = (body.bounce as f32, body.grip as f32);
        self.pull = if body.fixed { Vec2::ZERO } else { (body.gravity * body.air_friction).as_vec2() };
        (self.inv_mass, self.inv_inertia, self.calm) = match body.fixed {
            true => (0.0, 0.0, 0.0),
            false => {
                let mass = body.mass as f32;
                (
                    1.0 / mass,
                    if body.upright { 0.0 } else { 1.0 / (mass * body.shape.inertia() as f32) },
                    CALM_TICKS * body.gravity.as_vec2().length(),
                )
            }
        };
    }

    /// Its true vx, vy and spin at `time`, less those that it leaves the tick with. Bouncing the true ones keeps energy.
    #[inline]
    pub fn lag(&self, time: f64) -> DVec3 {
        let pull = self.pull.as_dvec2();
        if !self.is_free() || self.is(Flags::ASLEEP) {
            DVec3::ZERO
        } else if self.is(Flags::DRIVEN) {
            // The solver's velocity is that of the end of the tick, and its path that of the middle. A difference of
            // more than gravity could make comes from a blow, and is no even acceleration.
            let (gain, spin) = ((self.vel - self.sweep.path) * 2.0, (self.spin - self.sweep.turn) * 2.0);
            let is_even = gain.length().max(spin.abs() * self.reach / 2.0) < pull.length();
            if is_even { gain.extend(spin) * (time - 1.0) } else { DVec3::ZERO }
        } else {
            // The law's positions lie on a parabola, and its velocity is that of the middle of the tick.
            (pull * (time - 0.5)).extend(0.0)
        }
    }

    /// Gives it a new path and turn from `time` on.
    #[inline]
    pub fn bend(&mut self, time: f64, path: DVec2, turn: f64) {
        let sweep = &mut self.sweep;
        (sweep.centre, sweep.path) = (sweep.centre - (path - sweep.path) * time, path);
        (sweep.angle, sweep.turn) = (sweep.angle - (turn - sweep.turn) * time, turn);
        if !self.flags.contains(Flags::CIRCLE) {
            sweep.rot = Pose::new(sweep.centre, sweep.angle).rot;
        }
    }

    /// Stays where the body is, as a sleeper does.
    pub fn park(&mut self, body: &Body) {
        self.take_material(body);
        self.launch(body);
        self.flags.remove(Flags::SETTLED);
        (self.vel, self.spin, self.sweep.path, self.sweep.turn) = (DVec2::ZERO, 0.0, DVec2::ZERO, 0.0);
    }
}

/// A fixed thing's own value wins, and with none it takes the other's. Between free bodies the mean counts.
#[inline]
fn mix(a: &BodySim, b: &BodySim, owns: Flags, value: impl Fn(&BodySim) -> f32) -> f32 {
    match b.is(Flags::FIXED) {
        true => value(if b.is(owns) { b } else { a }),
        false => (value(a) + value(b)) / 2.0,
    }
}

/// Of a pair in the order that `World::ordered` gives.
#[inline]
pub fn bounce(a: &BodySim, b: &BodySim) -> f32 {
    mix(a, b, Flags::OWNS_BOUNCE, |mover| mover.bounce)
}

#[inline]
pub fn grip(a: &BodySim, b: &BodySim) -> f32 {
    mix(a, b, Flags::OWNS_GRIP, |mover| mover.grip)
}

/// The fastest approach of a pair that is left to the solver. With no bounce to get right, that can be more.
#[inline]
pub fn calm(a: &BodySim, b: &BodySim) -> f64 {
    f64::from(a.calm.max(b.calm).max(if bounce(a, b) == 0.0 { 1.0 } else { 0.0 }))
}
