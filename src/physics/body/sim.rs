//! What a step knows about one body. The state is grouped by how long it lasts.

use super::{Body, ball_law, limited};
use crate::geometry::{Bounds, Pose};
use crate::physics::NONE;
use crate::physics::collide::Sweep;
use crate::physics::shape::Shape;
use crate::physics::tuning::TOP_SPEED;
use crate::simd::prefetch;
use glam::{DVec2, DVec3, Vec2, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BodyKind {
    #[default]
    Free,
    /// It moves only by its own velocity.
    Fixed,
    /// The pointer moves it, and nothing but a fixed thing can stop it.
    Held,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Activity {
    /// The slot is vacant, or its body is not active.
    #[default]
    Absent,
    Awake,
    /// A fixed thing that stands still is asleep too.
    Asleep,
}

/// The stage that has set a body's path.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Owner {
    /// It follows the ball's law, and its impacts are resolved in order of time.
    #[default]
    Flight,
    /// It has met something that a solver resolves in the next tick. Until then it is only kept from tunnelling.
    Guard,
    Direct,
    Iterative,
}

bitflags::bitflags! {
    /// These last until the body or its joints are edited.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Traits: u16 {
        /// Its shape is a circle.
        const ROUND = 1;
        const SIDE = 1 << 1;
        const SENSOR = 1 << 2;
        /// It has an `ignore`.
        const IGNORES = 1 << 3;
        /// It has a `max_speed`.
        const CAPPED = 1 << 4;
        const OWNS_BOUNCE = 1 << 5;
        const OWNS_GRIP = 1 << 6;
        const JOINTED = 1 << 7;
        const COMPOUND = 1 << 8;
        /// Its shape is a rectangle.
        const BOX = 1 << 9;
        /// It ignores its own tag.
        const ALOOF = 1 << 10;
        const EXACT = 1 << 11;
        const ONE_WAY = 1 << 12;
        const BELT = 1 << 13;
        /// It doesn't roll as a plain disc does: it has `rolling_grip`, or is a ball with an inertia of its own.
        const ODD_ROLLING = 1 << 14;
        /// A force or a field acts on it. This one lasts only until the next tick starts.
        const LOADED = 1 << 15;
    }

    /// What has been done to a body since the last step. These last until the end of the next.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Dirty: u8 {
        /// Its slot has a new body, or none, so the last tick's contacts are not its own.
        const FRESH = 1;
        const EDITED = 1 << 1;
        /// It was put where it is, so an overlap is no sign of force.
        const PLACED = 1 << 2;
        /// The land round it was painted, so an overlap with land is no sign of force.
        const PAINTED = 1 << 3;
    }

    /// How a body's path was predicted. These last until the next prediction.
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Flight: u8 {
        /// Water had a share in its load.
        const WET = 1;
        /// Its velocity has gained the whole of `pull` since the start of the tick, and not half.
        const WHOLE_PULL = 1 << 1;
        /// It was given a new box in the broad phase.
        const REFITTED = 1 << 2;
    }
}

/// What a body's contacts came to. One tick writes it and the next reads it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Support {
    /// The sum of the forces with which free bodies press on it, over its mass.
    pub load: f32,
    /// How many free bodies press on it.
    pub neighbours: u8,
    /// Whether something presses on it. If so, all its pairs are the solver's.
    pub is_resting: bool,
    pub is_touching: bool,
}

/// What forces and fields add to a body's flight in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// Whether water has a share in it. A floating body's weight is borne, so its `vel` is that of the end of the tick.
    pub is_wet: bool,
    /// The mean acceleration, and the angular one.
    pub pull: DVec2,
    pub twist: f64,
    /// How far the body ends from where that mean would take it.
    pub detour: DVec2,
}

/// It takes three cache lines: what a contact needs, the sweep, and the rest.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(64))]
pub struct BodySim {
    pub traits: Traits,
    pub kind: BodyKind,
    pub dirty: Dirty,
    pub activity: Activity,
    /// That of the last tick, until it is released.
    pub owner: Owner,
    /// Whether `velocity` is still changing by `pull`.
    pub is_falling: bool,
    /// How often the guard has stopped it in this tick.
    pub stops: u8,
    pub support: Support,
    pub inv_mass: f32,
    pub inv_inertia: f32,
    pub bounce: f32,
    pub grip: f32,
    /// The length that tolerances go by.
    pub size: f32,
    /// The acceleration that the script has just given it, up to that of its gravity.
    pub thrust: f32,
    /// The acceleration of its gravity and its load.
    pub pull: Vec2,
    /// How far the last tick moved it out of overlaps.
    pub shifted: Vec2,
    /// The bounding radius. It is 0 for a land or a side.
    pub radius: f64,
    pub sweep: Sweep,
    /// The velocity at the middle of the tick. At time t it is `velocity + (t - ½) pull` if the body is falling, and
    /// `velocity` if not. This differs from the sweep's path where the body was turned or stopped on the way.
    pub velocity: DVec2,
    pub spin: f64,
    /// The angular acceleration of its load.
    pub twist: f32,
    /// How far beyond its path it looks for neighbours, since its island may send it there.
    pub lookout: f32,
    /// The furthest that the iterative solver moved any point of it in the last tick. It is infinite if anything else did.
    pub travel: f32,
    /// Its box in the broad phase, as the least and the greatest corner.
    pub fat_box: [Vec2; 2],
    /// Its number in order of creation. Work goes in this order, which no other body has a say in.
    pub serial: u32,
    /// Bodies that the direct solver had together, or that fell asleep together, have the same number.
    pub island: u32,
    /// How often its path has been bent in this tick. A foreseen impact is void once this has changed.
    pub bends: u16,
    /// For how many ticks it has been slow enough to sleep.
    pub idle: u8,
    pub flight: Flight,
}

const _: () = assert!(size_of::<BodySim>() == 3 * 64);

impl BodySim {
    #[inline]
    pub fn has(&self, any_of: Traits) -> bool {
        self.traits.intersects(any_of)
    }

    #[inline]
    pub fn is_free(&self) -> bool {
        self.kind == BodyKind::Free
    }

    #[inline]
    pub fn is_fixed(&self) -> bool {
        self.kind == BodyKind::Fixed
    }

    #[inline]
    pub fn is_awake(&self) -> bool {
        self.activity == Activity::Awake
    }

    #[inline]
    pub fn is_asleep(&self) -> bool {
        self.activity == Activity::Asleep
    }

    /// Whether it is fixed and has no motion in this tick.
    #[inline]
    pub fn stands_still(&self) -> bool {
        self.is_fixed() && self.sweep.is_still()
    }

    /// Whether nothing presses on it, it doesn't move, and it hardly moved in the last tick.
    #[inline]
    pub fn hangs_still(&self) -> bool {
        self.sweep.is_still() && self.idle > 0 && self.dirty.is_empty() && self.is_free() && !self.is_constrained()
    }

    /// Whether it is a ball to which the whole of the ball's law applies.
    #[inline]
    pub fn is_lawful(&self) -> bool {
        self.has(Traits::ROUND) & !self.has(Traits::JOINTED | Traits::EXACT) & (self.grip == 0.0) & self.is_free()
    }

    /// Whether all its pairs are the solver's, however fast they close.
    #[inline]
    pub fn is_constrained(&self) -> bool {
        (self.support.is_resting | self.has(Traits::JOINTED)) & self.is_free()
    }

    #[inline]
    pub fn is_in_heap(&self) -> bool {
        self.support.is_resting & (self.owner == Owner::Iterative)
    }

    /// The tolerances of a pair go by this length.
    #[inline]
    pub fn size_with(&self, other: &Self) -> f32 {
        if self.size < other.size { self.size } else { other.size }
    }

    /// The most speed that turning gives to its outline.
    #[inline]
    pub fn rim_speed(&self) -> f64 {
        if self.has(Traits::ROUND) { 0.0 } else { self.sweep.turn.abs() * self.radius }
    }

    /// The predicted vx, vy and spin at the start of the tick.
    #[inline]
    pub fn start_motion(&self) -> DVec3 {
        let lead = if self.flight.contains(Flight::WHOLE_PULL) { 1.0 } else { 0.5 };
        self.velocity.extend(self.spin) - (self.acceleration() * lead).as_dvec3()
    }

    /// Along x and y, and the angular one.
    #[inline]
    pub fn acceleration(&self) -> Vec3 {
        self.pull.extend(self.twist)
    }

    /// By how much its velocity at `time` exceeds `velocity`.
    #[inline]
    pub fn gain_at(&self, time: f64) -> DVec2 {
        if self.is_falling { self.pull.as_dvec2() * (time - 0.5) } else { DVec2::ZERO }
    }

    /// A box round all that it covers between two times. A ball's shape is not read, which spares a cache miss.
    #[inline(always)]
    pub fn swept_bounds(&self, shape: &Shape, [start, end]: [f64; 2]) -> Bounds {
        match self.has(Traits::ROUND) {
            true => Bounds::of_circle(self.sweep.centre_at(start), self.radius).swept(self.sweep.path * (end - start)),
            false => self.sweep.bounds(shape, [start, end]),
        }
    }

    /// Starts fetching it into the cache. Pairs don't come in order of slot, so the processor can't guess.
    #[inline(always)]
    pub fn prefetch(&self) {
        self.prefetch_material();
        prefetch(&raw const self.sweep);
    }

    /// The same, without the sweep.
    #[inline(always)]
    pub fn prefetch_material(&self) {
        prefetch(&raw const self.traits);
    }

    /// Starts a tick with the path that the body would take if it met nothing.
    #[inline(always)]
    pub fn predict(&mut self, body: &Body, load: Option<Load>) {
        let is_edited = self.dirty.contains(Dirty::EDITED);
        self.thrust = 0.0;
        if is_edited {
            self.take_material(body);
            if !self.dirty.contains(Dirty::FRESH) {
                self.thrust = (body.vel.distance(self.velocity) as f32).min(self.pull.length());
            }
        }
        if self.has(Traits::LOADED) | load.is_some() {
            self.restart_load(body, load.is_some());
        }
        let was_wet = self.flight.contains(Flight::WET);
        self.flight = if load.is_some_and(|load| load.is_wet) { Flight::WET } else { Flight::empty() };
        if self.has(Traits::EXACT) {
            // Half of the pull and of the air's share come before the move, and `end_flight` gives the rest.
            self.velocity = limited(body.vel * body.air_friction.sqrt() + self.pull.as_dvec2() / 2.0, body.max_speed);
        } else {
            self.velocity = if body.fixed { body.vel } else { ball_law::flight_velocity(body) };
            // The law adds a whole tick's pull, which takes a falling body from one mid-tick velocity to the next. A body
            // that a solver has held up starts falling only now, and has half of that by the middle of the tick.
            let starts_falling =
                !self.is_falling && ((self.owner != Owner::Flight && !is_edited) || load.is_some() || was_wet);
            if starts_falling {
                self.velocity -= self.pull.as_dvec2() / 2.0;
            }
            self.flight.set(Flight::WHOLE_PULL, !(self.is_falling || starts_falling));
        }
        self.is_falling = !body.fixed;
        self.spin = body.spin * body.spin_friction;
        let mut path = self.velocity;
        if let Some(load) = load {
            (self.pull, self.twist) = (self.pull + load.pull.as_vec2(), load.twist as f32);
            self.velocity = limited(self.velocity + load.pull / 2.0, body.max_speed);
            self.spin += load.twist / 2.0;
            path = self.velocity + load.detour;
        }
        let Pose { pos: centre, rot } = if is_edited { body.pose() } else { self.pose_of(body) };
        self.sweep = Sweep { centre, path, angle: body.angle, turn: self.spin, rot };
        (self.bends, self.stops) = (0, 0);
    }

    /// The same as `body.pose()`, for one that has not been edited since its last prediction.
    #[inline(always)]
    pub fn pose_of(&mut self, body: &Body) -> Pose {
        body.pose_by(|angle| self.sweep.turn_to(angle))
    }

    /// Takes the last tick's load off it.
    #[cold]
    fn restart_load(&mut self, body: &Body, is_loaded: bool) {
        if self.has(Traits::LOADED) != is_loaded {
            // Whether the ball's law governs it may change, so its contacts must be made afresh.
            self.travel = f32::INFINITY;
        }
        self.traits.set(Traits::LOADED, is_loaded);
        (self.pull, self.twist) = (gravity_of(body), 0.0);
    }

    /// Takes a body that is exact or loaded from the middle of the tick to its end. Under the ball's law, gravity's part
    /// stays that of the middle.
    #[inline]
    pub fn end_flight(&mut self, body: &Body) {
        let (is_exact, is_wet) = (self.has(Traits::EXACT), self.flight.contains(Flight::WET));
        if self.is_falling {
            let pull = if is_exact || is_wet { self.pull } else { self.pull - gravity_of(body) };
            self.velocity += pull.as_dvec2() / 2.0;
            self.spin += f64::from(self.twist) / 2.0;
            self.is_falling = is_exact || !is_wet;
        }
        self.velocity = limited(self.velocity * if is_exact { body.air_friction.sqrt() } else { 1.0 }, body.max_speed);
    }

    /// Works out what stays the same until the body is edited.
    fn take_material(&mut self, body: &Body) {
        self.kind = if body.fixed { BodyKind::Fixed } else { BodyKind::Free };
        self.traits.set(Traits::ROUND, matches!(body.shape, Shape::Circle(_)));
        self.traits.set(Traits::SIDE, matches!(body.shape, Shape::Side(_)));
        self.traits.set(Traits::COMPOUND, matches!(body.shape, Shape::Compound(_)));
        self.traits.set(Traits::BOX, body.shape.half_box().is_some());
        let is_aloof =
            body.ignore.as_ref().zip(body.tag.as_ref()).is_some_and(|(ignore, tag)| ignore.tags.contains(tag));
        self.traits.set(Traits::ALOOF, is_aloof);
        self.traits.set(Traits::SENSOR, body.sensor);
        self.traits.set(Traits::IGNORES, body.ignore.is_some());
        self.traits.set(Traits::CAPPED, body.max_speed < TOP_SPEED);
        self.traits.set(Traits::OWNS_BOUNCE, body.owns_bounce);
        self.traits.set(Traits::OWNS_GRIP, body.owns_grip);
        self.traits.set(Traits::EXACT, body.exact && !body.fixed);
        self.traits.set(Traits::ONE_WAY, body.one_way.is_some() && body.fixed);
        self.traits.set(Traits::BELT, body.belt != 0.0 && body.fixed);
        let is_odd_ball = self.has(Traits::ROUND) && body.inertia.is_some();
        self.traits.set(Traits::ODD_ROLLING, is_odd_ball || body.rolling_lever() > 0.0);
        self.serial = body.serial as u32;
        self.radius = body.shape.bounding_radius();
        self.size = body.shape.size() as f32;
        self.bounce = body.bounce as f32;
        self.grip = body.grip as f32;
        self.travel = f32::INFINITY;
        self.pull = gravity_of(body);
        self.inv_mass = if body.fixed { 0.0 } else { (1.0 / body.mass) as f32 };
        self.inv_inertia = if body.fixed || body.upright { 0.0 } else { (1.0 / body.moment()) as f32 };
    }

    /// Forgets what the last tick's solver did, now that the stages that read it are over. It is in flight unless a solver
    /// of this tick says otherwise.
    #[inline]
    pub fn release(&mut self) {
        self.owner = Owner::Flight;
        self.support = Support::default();
        self.shifted = Vec2::ZERO;
        self.lookout = 0.0;
        self.travel = f32::INFINITY;
        self.island = NONE;
    }

    /// Whether `release` would change nothing. What this doesn't look at is set only along with what it does.
    #[inline]
    pub fn is_released(&self) -> bool {
        (self.owner == Owner::Flight)
            & !(self.support.is_resting | self.support.is_touching)
            & (self.shifted == Vec2::ZERO)
            & (self.travel == f32::INFINITY)
            & (self.island == NONE)
    }

    /// Gives it a new path and turn from `time` on.
    #[inline]
    pub fn bend(&mut self, time: f64, path: DVec2, turn: f64) {
        let is_turned = turn != self.sweep.turn && !self.has(Traits::ROUND);
        let sweep = &mut self.sweep;
        sweep.centre -= (path - sweep.path) * time;
        sweep.angle -= (turn - sweep.turn) * time;
        (sweep.path, sweep.turn) = (path, turn);
        if is_turned {
            sweep.rot = Pose::new(sweep.centre, sweep.angle).rot;
        }
        self.bends = self.bends.wrapping_add(1);
    }

    /// Puts it to sleep where the body is.
    pub fn park(&mut self, body: &Body) {
        // What a field pulls against a planet has that as its ground, asleep too.
        let pull = self.pull;
        self.take_material(body);
        (self.pull, self.twist) = (pull, 0.0);
        let Pose { pos: centre, rot } = body.pose();
        self.sweep = Sweep { centre, angle: body.angle, rot, ..Sweep::default() };
        (self.velocity, self.spin) = (DVec2::ZERO, 0.0);
        (self.bends, self.stops) = (0, 0);
        self.activity = Activity::Asleep;
        self.is_falling = false;
        self.thrust = 0.0;
        self.lookout = 0.0;
        self.travel = if body.fixed { 0.0 } else { f32::INFINITY };
    }
}

#[inline]
fn gravity_of(body: &Body) -> Vec2 {
    match (body.fixed, body.exact) {
        (true, _) => Vec2::ZERO,
        (_, true) => body.gravity.as_vec2(),
        _ => (body.gravity * body.air_friction).as_vec2(),
    }
}
