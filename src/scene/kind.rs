/// Everything that has fields: the objects, then the set-up calls, then tables of options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Ball,
    Asteroid,
    Box,
    Polygon,
    Wall,
    Land,
    Probe,
    Pin,
    Rod,
    Rope,
    Spring,
    Side,
    Scene,
    World,
    Camera,
    Walls,
    Defaults,
    Style,
    Sound,
    Tone,
}

/// A set of kinds, a bit each.
pub type Kinds = u32;

pub mod kinds {
    use super::{Kind, Kinds};

    pub const BALL: Kinds = Kind::Ball.bit();
    pub const ASTEROID: Kinds = Kind::Asteroid.bit();
    pub const BOX: Kinds = Kind::Box.bit();
    pub const POLYGON: Kinds = Kind::Polygon.bit();
    pub const WALL: Kinds = Kind::Wall.bit();
    pub const LAND: Kinds = Kind::Land.bit();
    pub const PROBE: Kinds = Kind::Probe.bit();
    pub const PIN: Kinds = Kind::Pin.bit();
    pub const SPRING: Kinds = Kind::Spring.bit();
    pub const SIDE: Kinds = Kind::Side.bit();
    pub const SCENE: Kinds = Kind::Scene.bit();
    pub const WORLD: Kinds = Kind::World.bit();
    pub const CAMERA: Kinds = Kind::Camera.bit();
    pub const WALLS: Kinds = Kind::Walls.bit();
    pub const DEFAULTS: Kinds = Kind::Defaults.bit();
    pub const STYLE: Kinds = Kind::Style.bit();
    pub const SOUND: Kinds = Kind::Sound.bit();
    pub const TONE: Kinds = Kind::Tone.bit();

    pub const OUTLINES: Kinds = ASTEROID | BOX | POLYGON;
    pub const BODIES: Kinds = BALL | OUTLINES;
    pub const SURFACES: Kinds = WALL | LAND;
    pub const LINKS: Kinds = Kind::Rod.bit() | Kind::Rope.bit() | SPRING;
    pub const JOINTS: Kinds = PIN | LINKS;
    pub const OBJECTS: Kinds = BODIES | SURFACES | PROBE | JOINTS | SIDE;
}

impl Kind {
    #[rustfmt::skip]
    pub const ALL: [Self; 20] = [
        Self::Ball, Self::Asteroid, Self::Box, Self::Polygon, Self::Wall, Self::Land, Self::Probe, Self::Pin, Self::Rod, Self::Rope,
        Self::Spring, Self::Side, Self::Scene, Self::World, Self::Camera, Self::Walls, Self::Defaults, Self::Style, Self::Sound, Self::Tone,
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
            "Ball", "Asteroid", "Box", "Polygon", "Wall", "Land", "Probe", "Pin", "Rod", "Rope",
            "Spring", "Side", "scene", "world", "camera", "walls", "defaults", "style", "sound.play", "sound.tone",
        ][self as usize]
    }

    /// What an object's `kind` field gives.
    pub fn name(self) -> &'static str {
        let objects =
            ["ball", "asteroid", "box", "polygon", "wall", "land", "probe", "pin", "rod", "rope", "spring", "side"];
        objects.get(self as usize).copied().unwrap_or(self.title())
    }
}
