/// Everything that has fields: the objects, then the set-up calls, then tables of options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Ball,
    Asteroid,
    Box,
    Polygon,
    Capsule,
    Compound,
    Cutout,
    Wall,
    Land,
    Tilemap,
    Water,
    Probe,
    Field,
    Sprite,
    Particles,
    Canvas,
    Timer,
    Tween,
    Pin,
    Rod,
    Rope,
    Spring,
    Weld,
    Slider,
    Wheel,
    Pulley,
    Gear,
    Side,
    Scene,
    World,
    Camera,
    Walls,
    Defaults,
    Style,
    Sound,
    Tone,
    Plot,
    Animation,
    Tile,
}

/// A set of kinds, a bit each.
pub type Kinds = u64;

pub mod kinds {
    use super::{Kind, Kinds};

    pub const BALL: Kinds = Kind::Ball.bit();
    pub const ASTEROID: Kinds = Kind::Asteroid.bit();
    pub const BOX: Kinds = Kind::Box.bit();
    pub const POLYGON: Kinds = Kind::Polygon.bit();
    pub const CAPSULE: Kinds = Kind::Capsule.bit();
    pub const COMPOUND: Kinds = Kind::Compound.bit();
    pub const CUTOUT: Kinds = Kind::Cutout.bit();
    pub const WATER: Kinds = Kind::Water.bit();
    pub const WALL: Kinds = Kind::Wall.bit();
    pub const LAND: Kinds = Kind::Land.bit();
    pub const TILEMAP: Kinds = Kind::Tilemap.bit();
    pub const SPRITE: Kinds = Kind::Sprite.bit();
    pub const PARTICLES: Kinds = Kind::Particles.bit();
    pub const CANVAS: Kinds = Kind::Canvas.bit();
    pub const TIMER: Kinds = Kind::Timer.bit();
    pub const TWEEN: Kinds = Kind::Tween.bit();
    pub const ANIMATION: Kinds = Kind::Animation.bit();
    pub const TILE: Kinds = Kind::Tile.bit();
    pub const PROBE: Kinds = Kind::Probe.bit();
    pub const FIELD: Kinds = Kind::Field.bit();
    pub const PIN: Kinds = Kind::Pin.bit();
    pub const SPRING: Kinds = Kind::Spring.bit();
    pub const WELD: Kinds = Kind::Weld.bit();
    pub const SLIDER: Kinds = Kind::Slider.bit();
    pub const WHEEL: Kinds = Kind::Wheel.bit();
    pub const PULLEY: Kinds = Kind::Pulley.bit();
    pub const GEAR: Kinds = Kind::Gear.bit();
    pub const SIDE: Kinds = Kind::Side.bit();
    pub const SCENE: Kinds = Kind::Scene.bit();
    pub const WORLD: Kinds = Kind::World.bit();
    pub const CAMERA: Kinds = Kind::Camera.bit();
    pub const WALLS: Kinds = Kind::Walls.bit();
    pub const DEFAULTS: Kinds = Kind::Defaults.bit();
    pub const STYLE: Kinds = Kind::Style.bit();
    pub const SOUND: Kinds = Kind::Sound.bit();
    pub const TONE: Kinds = Kind::Tone.bit();
    pub const PLOT: Kinds = Kind::Plot.bit();

    pub const OUTLINES: Kinds = ASTEROID | BOX | POLYGON;
    pub const BODIES: Kinds = BALL | OUTLINES | CAPSULE | COMPOUND | CUTOUT;
    pub const SURFACES: Kinds = WALL | LAND | TILEMAP;
    pub const TIMED: Kinds = TIMER | TWEEN;
    /// They are only for show.
    pub const SCENERY: Kinds = SPRITE | PARTICLES | CANVAS;
    pub const LINKS: Kinds = Kind::Rod.bit() | Kind::Rope.bit() | SPRING;
    pub const RAILS: Kinds = SLIDER | WHEEL;
    pub const JOINTS: Kinds = PIN | LINKS | WELD | RAILS | PULLEY | GEAR;
    pub const OBJECTS: Kinds = BODIES | SURFACES | WATER | PROBE | FIELD | SCENERY | TIMED | JOINTS | SIDE;
}

impl Kind {
    #[rustfmt::skip]
    pub const ALL: [Self; 39] = [
        Self::Ball, Self::Asteroid, Self::Box, Self::Polygon, Self::Capsule, Self::Compound, Self::Cutout,
        Self::Wall, Self::Land, Self::Tilemap, Self::Water,
        Self::Probe, Self::Field, Self::Sprite, Self::Particles, Self::Canvas, Self::Timer, Self::Tween,
        Self::Pin, Self::Rod, Self::Rope, Self::Spring, Self::Weld, Self::Slider, Self::Wheel, Self::Pulley, Self::Gear,
        Self::Side, Self::Scene, Self::World, Self::Camera, Self::Walls, Self::Defaults, Self::Style, Self::Sound, Self::Tone,
        Self::Plot, Self::Animation, Self::Tile,
    ];

    pub const fn bit(self) -> Kinds {
        1 << self as u32
    }

    #[inline]
    pub fn is(self, any_of: Kinds) -> bool {
        self.bit() & any_of != 0
    }

    /// What a script calls it.
    #[rustfmt::skip]
    pub fn title(self) -> &'static str {
        [
            "Ball", "Asteroid", "Box", "Polygon", "Capsule", "Compound", "Cutout", "Wall", "Land", "Tilemap", "Water",
            "Probe", "Field", "Sprite", "Particles", "Canvas", "Timer", "Tween",
            "Pin", "Rod", "Rope", "Spring", "Weld", "Slider", "Wheel", "Pulley", "Gear",
            "Side", "scene", "world", "camera", "walls", "defaults", "style", "sound.play", "sound.tone", "plot",
            "animation", "a tile",
        ][self as usize]
    }

    /// What an object's `kind` field gives.
    #[rustfmt::skip]
    pub fn name(self) -> &'static str {
        let objects = [
            "ball", "asteroid", "box", "polygon", "capsule", "compound", "cutout", "wall", "land", "tilemap", "water",
            "probe", "field", "sprite", "particles", "canvas", "timer", "tween",
            "pin", "rod", "rope", "spring", "weld", "slider", "wheel", "pulley", "gear", "side",
        ];
        objects.get(self as usize).copied().unwrap_or(self.title())
    }
}
