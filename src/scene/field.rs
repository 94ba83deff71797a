//! What a field is. `field_table` says which there are.

use super::field_table::FIELDS;
use super::{Dimension, Kind, Kinds, Value, kinds};
use crate::picture::Color;
use crate::spelling::suggestion;
use std::sync::LazyLock;

macro_rules! fields {
    ($($variant:ident $name:literal)*) => {
        /// In the order in which the keys of one table take effect. Those that start with a space are the engine's own.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Field { $($variant),* }

        impl Field {
            const TOTAL: usize = [$($name),*].len();

            pub fn name(self) -> &'static str {
                static NAMES: [&str; Field::TOTAL] = [$($name),*];
                NAMES[self as usize]
            }

            #[inline]
            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

fields! {
    Pos "pos" X "x" Y "y" Vel "vel" Vx "vx" Vy "vy" Angle "angle" Spin "spin"
    Name "name" Tag "tag" Data "data" Kind "kind" Alive "alive" Visible "visible" Active "active"
    Color "color" Stroke "stroke" StrokeWidth "stroke_width" Image "image" Lifetime "lifetime" Trail "trail" Show "show"
    Gravity "gravity" AirFriction "air_friction" Bounce "bounce" Grip "grip" MaxSpeed "max_speed" ThrowSpeed "throw_speed"
    Draggable "draggable" Mass "mass" Fixed "fixed" Sensor "sensor" Ignore "ignore" Upright "upright"
    Density "density" Inertia "inertia" SpinFriction "spin_friction" RollingGrip "rolling_grip" OneWay "one_way" Belt "belt"
    Held "held" Speed "speed" Asleep "asleep" Energy "energy" Ground "ground" Parts "parts"
    Width "width" Height "height" Radius "radius" Size "size" Splits "splits" Roughness "roughness" Seed "seed"
    Points "points" From "from" To "to" Closed "closed" Thickness "thickness"
    Scale "scale" Fit "fit" Threshold "threshold" Sky "sky" Mask "mask" Segments "segments"
    A "a" B "b" At "at" Motor "motor" Torque "torque" Limits "limits" Length "length" Stiffness "stiffness" Damping "damping"
    AtA "at_a" AtB "at_b" Axis "axis" Thrust "thrust" Over "over" Ratio "ratio" Force "force" Strength "strength" Collide "collide"
    Falloff "falloff" Direction "direction" On "on" Follow "follow"
    Title "title" Background "background" Reload "reload" Sleep "sleep" Wrap "wrap" Tick "tick" Zoom "zoom"
    HeapGrip "heap_grip" HeapDamping "heap_damping" Exact "exact" Paused "paused" Time "time" Metre "metre"
    Bottom "bottom" Right "right" Left "left" Top "top"
    Alpha "alpha" Align "align" Behind "behind" Screen "screen"
    Volume "volume" Pitch "pitch" Pan "pan" Loop "loop" Frequency "frequency" Slide "slide" Ticks "ticks" Wave "wave" Panel "panel"
    Pixelated "pixelated" Cell "cell" Frame "frame" Animation "animation" Flip "flip" Tint "tint" Blend "blend" Layer "layer"
    File "file" Rows "rows" Tiles "tiles" Solid "solid" Hidden "hidden" Objects "objects" Properties "properties"
    After "after" Every "every" Call "call" Target "target" Ease "ease" Elapsed "elapsed" Pausable "pausable"
    Rate "rate" Spread "spread" Variation "variation" Count "count" Fade "fade" Canvas "canvas" Font "font"
    Crumble "crumble" Viscosity "viscosity" Spacing "spacing"
    Fullscreen "fullscreen" Tools "tools" Saved "saved"
    AnimationStart " animation start" HasRung " has rung"
    SpinGiven " spin given" Pivot " pivot" AnchorA " anchor a" AnchorB " anchor b" RestAngle " rest angle" ImageArea " image area"
    AxisAngle " axis angle" Seat " seat" SeatAngle " seat angle"
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    /// From the first to the second, both included.
    Number(f64, f64),
    Whole(i64, i64),
    /// A number, or `false` for none.
    NumberOrFalse(f64, f64),
    Bool,
    Text,
    TextOrNumber,
    Choice(&'static [&'static str]),
    /// One of them, or a list of any.
    Choices(&'static [&'static str]),
    Vector,
    NumberOrVector,
    /// A vector that is not zero.
    Direction,
    DirectionOrBool,
    /// A coordinate, `true` for the scene's edge, or `false` for none.
    Edge,
    Color,
    ColorOrFalse,
    Points,
    Picture,
    Ignore,
    Body,
    /// Only read.
    Object,
    BodyOrPoint,
    Bodies,
    Range,
    /// These three stay in Lua.
    Table,
    Function,
    /// A table or an object.
    Target,
    /// A number, or a particle's at birth and at death.
    Span(f64, f64),
    ColorSpan,
    Flip,
    Animation,
    Map,
    Rows,
    Legend,
    /// A name, a list of them, or all or none.
    Names,
    Seed,
    Canvas,
}

/// The furthest from the origin that anything may be put, in pixels.
pub const FURTHEST: f64 = 1e12;

impl Type {
    pub fn stays_in_lua(self) -> bool {
        matches!(self, Self::Table | Self::Function | Self::Target)
    }

    /// Of a span.
    pub fn of_one_end(self) -> Self {
        if let Self::Span(low, high) = self { Self::Number(low, high) } else { Self::Color }
    }

    /// What it takes, as the end of a sentence.
    pub fn describe(self) -> String {
        let span = |low: f64, high: f64| match (low, high) {
            _ if low <= -FURTHEST => String::new(),
            _ => format!(" from {} to {}", Value::Num(low), Value::Num(high)),
        };
        match self {
            Self::Number(low, high) => format!("a number{}", span(low, high)),
            Self::Whole(low, high) => format!("a whole number{}", span(low as f64, high as f64)),
            Self::NumberOrFalse(low, high) => format!("a number{}, or false", span(low, high)),
            Self::Bool => "true or false".into(),
            Self::Text => "a string".into(),
            Self::Choice(choices) => format!("one of \"{}\"", choices.join("\", \"")),
            Self::Choices(choices) => format!("a list of any of \"{}\"", choices.join("\", \"")),
            Self::TextOrNumber => "a string or a number".into(),
            Self::Vector => "a vector, such as vec(3, 4) or {3, 4}".into(),
            Self::NumberOrVector => "a number or a vector".into(),
            Self::Direction => "a vector that is not zero, such as {0, 1}".into(),
            Self::DirectionOrBool => "true, false, or a vector that is not zero".into(),
            Self::Edge => "a coordinate, true for the scene's edge, or false".into(),
            Self::Color => "a CSS colour, or {r, g, b, a} from 0 to 1".into(),
            Self::ColorOrFalse => "a CSS colour, {r, g, b, a} from 0 to 1, or false".into(),
            Self::Points => "a list of points, such as { {0, 0}, {40, 0}, {0, 30} }".into(),
            Self::Picture => "a picture's file name".into(),
            Self::Ignore => "a tag, an object, or a list of them".into(),
            Self::Object => "an object".into(),
            Self::Body => "a body".into(),
            Self::BodyOrPoint => "a body or a point".into(),
            Self::Bodies => "a list of bodies".into(),
            Self::Range => "{low, high}, with low no more than high".into(),
            Self::Table => "a table".into(),
            Self::Function => "a function".into(),
            Self::Target => "an object or a table".into(),
            Self::Span(..) | Self::ColorSpan => {
                format!("{}, or two as {{at birth, at death}}", self.of_one_end().describe())
            }
            Self::Flip => "true, false, \"x\", \"y\" or \"xy\"".into(),
            Self::Animation => "a table such as { from = 1, to = 4, ticks = 6 }, or a tag of an Aseprite file".into(),
            Self::Map => "the file name of a Tiled map".into(),
            Self::Rows => "a text with a line for each row, or a list of lines".into(),
            Self::Legend => "a table such as { [\"#\"] = { color = \"peru\" } }".into(),
            Self::Names => "a list of layers' names".into(),
            Self::Seed => "a whole number from 0 up, or \"random\"".into(),
            Self::Canvas => "a Canvas".into(),
        }
    }
}

/// What a field reads as when nothing was written to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unset {
    Nothing,
    Int(i64),
    Num(f64),
    Bool(bool),
    Word(&'static str),
    Rgb(u32),
    /// The world's.
    Inherited,
    /// Worked out by the engine, as described.
    Worked(&'static str),
}

impl Unset {
    pub fn value(self) -> Value {
        match self {
            Self::Int(number) => Value::Int(number),
            Self::Num(number) => Value::Num(number),
            Self::Bool(flag) => Value::Bool(flag),
            Self::Word(word) => Value::text(word),
            Self::Rgb(rgb) => Value::of_color(Color::rgb(rgb)),
            Self::Nothing | Self::Inherited | Self::Worked(_) => Value::Nil,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Writing it changes how the object looks, or nothing but itself.
    Look,
    /// It is position or velocity, which physics keeps.
    Motion,
    Material,
    /// Writing it rebuilds the shape.
    Shape,
    /// A key of the constructor that can't be changed.
    Once,
    /// The same, and it can't be read either, since a method has its name.
    Given,
    ReadOnly,
}

#[derive(Debug)]
pub struct FieldDef {
    pub field: Field,
    pub kinds: Kinds,
    pub ty: Type,
    pub unset: Unset,
    pub access: Access,
    pub dimension: Dimension,
    pub help: &'static str,
}

static BY_KIND: LazyLock<Vec<[Option<&'static FieldDef>; Field::TOTAL]>> = LazyLock::new(|| {
    let of_kind = |kind: Kind| std::array::from_fn(|index| kind.fields().find(|def| def.field as usize == index));
    Kind::ALL.map(of_kind).to_vec()
});

impl Kind {
    pub fn fields(self) -> impl Iterator<Item = &'static FieldDef> {
        FIELDS.iter().filter(move |def| self.is(def.kinds))
    }

    #[inline]
    pub fn field(self, field: Field) -> Option<&'static FieldDef> {
        BY_KIND[self as usize][field as usize]
    }

    /// What a field reads as when nothing was written to it.
    pub fn unset(self, field: Field) -> Option<Value> {
        self.field(field).map(|def| def.unset.value())
    }

    #[inline]
    pub fn field_named(self, name: &str) -> Option<&'static FieldDef> {
        self.field(Field::named(name)?)
    }

    /// The error for a name that this kind lacks. `what` is "key" or "field", and `others` are its methods.
    pub fn unknown<'a>(self, what: &str, name: &str, others: impl Iterator<Item = &'a str>) -> String {
        let has = |field: &&str| field.split(['.', ':']).next().is_some_and(|field| self.field_named(field).is_some());
        let plain = name.replace('_', "").to_lowercase();
        let known_as =
            ELSEWHERE.iter().filter(|(_, theirs)| theirs.contains(&plain.as_str())).map(|(ours, _)| *ours).find(has);
        let names =
            self.fields().filter(|def| what != "key" || def.access != Access::ReadOnly).map(|def| def.field.name());
        let other_way =
            OTHER_WAYS.iter().find(|(kinds, theirs, _)| self.is(*kinds) && theirs.contains(&plain.as_str()));
        let advice = match (known_as, other_way) {
            _ if plain == "friction" && self.field(Field::Grip).is_some() => {
                ": write air_friction for the share of speed kept each tick (0.999), or grip for friction between surfaces (0.5)".into()
            }
            (Some(ours), _) => format!("; did you mean '{ours}'?"),
            (None, Some((.., advice))) => format!("; {advice}"),
            (None, None) => suggestion(name, names.map(|name| name as &'a str).chain(others)),
        };
        format!("{} has no {what} '{}'{advice}", self.title(), crate::spelling::shortened(name, 40))
    }
}

/// Our names, and what other engines call the same, in lower case and without underscores.
const ELSEWHERE: &[(&str, &[&str])] = &[
    ("bounce", &["restitution", "elasticity", "bounciness", "bouncy"]),
    ("pos", &["position", "center", "centre", "location", "getposition", "setposition"]),
    ("vel", &["velocity", "linearvelocity", "getlinearvelocity", "setlinearvelocity", "setvelocity"]),
    ("vx", &["dx", "velx", "xvel", "velocityx", "speedx"]),
    ("vy", &["dy", "vely", "yvel", "velocityy", "speedy"]),
    ("x", &["getx", "setx"]),
    ("y", &["gety", "sety"]),
    ("angle", &["rotation", "rot", "getangle", "setangle"]),
    ("spin", &["angularvelocity", "omega", "setangularvelocity"]),
    ("radius", &["r", "size", "diameter"]),
    ("width", &["w", "size"]),
    ("height", &["h"]),
    ("size", &["radius", "fontsize"]),
    ("fixed", &["static", "isstatic", "kinematic", "immovable", "type"]),
    ("sensor", &["issensor", "trigger", "istrigger"]),
    ("upright", &["fixedrotation", "setfixedrotation", "lockrotation", "freezerotation"]),
    ("mass", &["weight"]),
    ("spin_friction", &["angulardamping", "angulardrag"]),
    ("rolling_grip", &["rollingresistance", "rollingfriction"]),
    ("belt", &["tangentspeed", "conveyor"]),
    ("ground", &["onground", "grounded", "isgrounded", "isonfloor"]),
    ("collide", &["collideconnected"]),
    ("strength", &["breakforce", "maxforce"]),
    ("metre", &["meter", "pixelspermeter"]),
    ("air_friction", &["drag", "damping", "lineardamping", "frictionair"]),
    ("gravity", &["gravityscale", "g"]),
    ("image", &["sprite", "texture", "picture", "path", "file"]),
    ("color", &["fill", "fillcolor"]),
    ("background", &["color", "bg", "backgroundcolor"]),
    ("stroke", &["outline", "border"]),
    ("stroke_width", &["linewidth", "thickness", "width"]),
    ("thickness", &["width", "strokewidth"]),
    ("points", &["vertices", "corners", "verts"]),
    ("data", &["userdata"]),
    ("alpha", &["opacity"]),
    ("bottom", &["floor", "ground", "down"]),
    ("top", &["ceiling", "up"]),
];

/// What beginners look for as a field, and what they want.
const OTHER_WAYS: &[(Kinds, &[&str], &str)] = &[
    (kinds::OBJECTS, &["destroy", "delete", "kill", "despawn", "queuefree"], "did you mean 'remove'?"),
    (kinds::OBJECTS, &["match"], "that belongs to the third argument of on_hit(a, b, hit)"),
    (kinds::BODIES, &["applyimpulse", "applylinearimpulse"], "did you mean 'push'?"),
    (kinds::BODIES, &["applyforce", "addforce"], "did you mean 'force'?"),
    (kinds::BODIES, &["applytorque", "addtorque"], "did you mean 'torque'?"),
    (kinds::WATER, &["radius", "size"], "its shape is given by width and height, or by points"),
    (kinds::WORLD, &["width", "height"], "the size is scene.width by scene.height"),
    (kinds::CAMERA, &["follow", "target"], "to follow a body, write camera.pos = body.pos in draw()"),
];
