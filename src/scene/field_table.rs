//! Every field of everything, described once. Checks, hints, the dump, the editor's stubs and the reference all read this.

use super::field::{Access, FURTHEST, Field, FieldDef, Type, Unset};
use super::kinds::*;
use crate::geometry::asteroid::MAX_SPLITS;
use crate::physics::{HEAP_DAMPING, HEAP_GRIP, TOP_SPEED, TOP_SPIN};
use Type::*;

const ANY: Type = Number(-FURTHEST, FURTHEST);
const SHARE: Type = Number(0.0, 1.0);
const SIZE: Type = Number(0.01, 1e6);
const SPEED: Type = Number(-TOP_SPEED, TOP_SPEED);
const CAP: Type = NumberOrFalse(0.0, TOP_SPEED);
const BOUNCE: Type = Number(-100.0, 100.0);
const GRIP: Type = Number(0.0, 1000.0);

macro_rules! table {
    ($($field:ident, $kinds:expr, $ty:expr, $unset:ident $(($value:expr))?, $access:ident, $help:literal;)*) => {
        &[$(FieldDef { field: Field::$field, kinds: $kinds, ty: $ty, unset: Unset::$unset $(($value))?, access: Access::$access, help: $help }),*]
    };
}

pub static FIELDS: &[FieldDef] = table! {
    // Every object
    Name, OBJECTS & !SIDE, Text, Nothing, Once, "Unique among the living. `world.find` and reloads go by it.";
    Name, SIDE, Text, Nothing, ReadOnly, "\"left\", \"right\", \"top\" or \"bottom\".";
    Tag, OBJECTS, Text, Nothing, Shape, "Any label, for `defaults`, `ignore`, `world.bodies` and `hit:match`.";
    Data, OBJECTS, Table, Worked("{}"), Look, "The script's own values. They live through reloads.";
    Kind, OBJECTS, Text, Nothing, ReadOnly, "The constructor's name in lower case.";
    Alive, OBJECTS, Bool, Nothing, ReadOnly, "False once it is removed.";
    Visible, OBJECTS | DEFAULTS, Bool, Bool(true), Look, "Whether it is drawn.";
    Active, OBJECTS, Bool, Bool(true), Material, "An inactive object doesn't move, collide or show.";
    Color, BODIES | DEFAULTS, ColorOrFalse, Worked("one of a palette"), Look,
        "The fill. With an `image` there is none unless it is given.";
    Color, WALL | SIDE, ColorOrFalse, Rgb(0x7d8ba1), Look, "The line's colour.";
    Color, LAND, ColorOrFalse, Nothing, Look, "Draws it all in this one colour.";
    Color, PROBE, ColorOrFalse, Rgb(0xffd166), Look, "Of the ring and the arrow.";
    Color, JOINTS, ColorOrFalse, Rgb(0xaab4c5), Look, "The line's colour.";

    // Motion
    X, BODIES | PROBE | CAMERA, ANY, Worked("the scene's centre"), Motion, "In pixels from the left.";
    Y, BODIES | PROBE | CAMERA, ANY, Worked("the scene's centre"), Motion, "In pixels from the top.";
    X, WALL, ANY, Worked("its first point"), Motion, "Of the pivot. Writing it moves the wall.";
    Y, WALL, ANY, Worked("its first point"), Motion, "Of the pivot. Writing it moves the wall.";
    X, LAND, ANY, Int(0), Motion, "Of its left edge.";
    Y, LAND, ANY, Int(0), Motion, "Of its top edge.";
    Pos, BODIES | SURFACES | PROBE | CAMERA, Vector, Nothing, Motion, "`x` and `y` as a vector.";
    Vx, BODIES | WALL, SPEED, Int(0), Motion, "In pixels a tick, to the right.";
    Vy, BODIES | WALL, SPEED, Int(0), Motion, "In pixels a tick, downward.";
    Vel, BODIES | WALL, Vector, Nothing, Motion, "`vx` and `vy` as a vector.";
    Angle, BODIES | WALL, ANY, Int(0), Motion, "In radians, clockwise. It never wraps.";
    Spin, BODIES | WALL, Number(-TOP_SPIN, TOP_SPIN), Int(0), Motion, "In radians a tick.";
    Speed, BODIES, ANY, Nothing, ReadOnly, "The length of `vel`.";
    Held, BODIES, Bool, Nothing, ReadOnly, "Whether the pointer holds it.";
    Asleep, BODIES, Bool, Nothing, ReadOnly, "Whether it has come to rest and costs no time.";

    // Material
    Gravity, WORLD, NumberOrVector, Num(0.4), Material, "Added to the velocity each tick. A number is downward.";
    AirFriction, WORLD, SHARE, Num(0.999), Material, "The share of speed kept each tick.";
    Bounce, WORLD, BOUNCE, Num(0.9), Material,
        "The share of speed kept in a bounce. Above 1 makes a bumper; the sign is ignored.";
    Grip, WORLD, GRIP, Int(0), Material, "Friction between surfaces.";
    MaxSpeed, WORLD, CAP, Bool(false), Material, "A cap on speed, in pixels a tick.";
    ThrowSpeed, WORLD, Number(0.0, 100.0), Num(0.9), Material, "The share of the hand's speed that a throw has.";
    Draggable, WORLD, Bool, Bool(true), Material, "Whether the pointer can hold bodies.";
    HeapGrip, WORLD, GRIP, Num(HEAP_GRIP), Material,
        "The least grip between the bodies inside a heap, so that it comes to rest. It may be 0.";
    HeapDamping, WORLD, Number(0.0, 1.0), Num(HEAP_DAMPING), Material,
        "The share of its spin that a slowly rocking polygon in a heap loses each tick. It may be 0.";
    Sleep, WORLD, Bool, Bool(true), Material, "Whether bodies at rest may sleep.";
    Wrap, WORLD, Bool, Bool(false), Material,
        "A centre that leaves by an edge with no side enters by the opposite one.";
    Tick, WORLD, Whole(0, i64::MAX), Nothing, ReadOnly, "0 while a script loads, and N during tick N.";
    Gravity, BODIES | DEFAULTS, NumberOrVector, Inherited, Material, "Its own gravity.";
    AirFriction, BODIES | DEFAULTS, SHARE, Inherited, Material, "Its own share of speed kept each tick.";
    Bounce, BODIES | DEFAULTS, BOUNCE, Inherited, Material,
        "Between free bodies the mean counts; a fixed body's own wins.";
    Grip, BODIES | DEFAULTS, GRIP, Inherited, Material, "Mixed as `bounce` is. A ball with grip really rolls.";
    MaxSpeed, BODIES | DEFAULTS, CAP, Inherited, Material, "Its own cap on speed.";
    ThrowSpeed, BODIES | DEFAULTS, Number(0.0, 100.0), Inherited, Look, "Its own share of the hand's speed.";
    Draggable, BODIES | DEFAULTS, Bool, Inherited, Look,
        "Fixed bodies and sensors aren't draggable unless they say so.";
    Bounce, SURFACES | SIDE, BOUNCE, Nothing, Material, "With none, that of what hits it counts.";
    Grip, SURFACES | SIDE, GRIP, Nothing, Material, "With none, that of what touches it counts.";
    Mass, BODIES | DEFAULTS, Number(1e-6, 1e15), Worked("its area"), Material, "Spread evenly over it.";
    Fixed, BODIES | DEFAULTS, Bool, Bool(false), Material,
        "Only its own `vel` and `spin` move it, and it meets only free bodies.";
    Upright, BODIES | DEFAULTS, Bool, Bool(false), Material,
        "Contacts and joints don't turn it, as suits a platformer's hero. Its own `spin` still does.";
    Sensor, BODIES | SURFACES | DEFAULTS, Bool, Bool(false), Material,
        "It reports hits, and passes through everything but the sides.";
    Ignore, BODIES | SURFACES | DEFAULTS, Ignore, Nothing, Material,
        "What it passes through. Either party's is enough.";

    // Look
    Stroke, BODIES | DEFAULTS, ColorOrFalse, Nothing, Look, "The edge's colour.";
    StrokeWidth, BODIES | DEFAULTS, Number(0.0, 1e6), Num(1.5), Look, "The edge's width.";
    StrokeWidth, JOINTS | PROBE, Number(0.0, 1e6), Int(2), Look, "The line's width.";
    Image, BODIES | DEFAULTS, Picture, Nothing, Shape, "A picture that is scaled to it and turns with it.";
    Lifetime, BODIES | DEFAULTS, NumberOrFalse(0.0, FURTHEST), Nothing, Look,
        "Ticks until it is removed. It counts down.";
    Trail, BODIES | DEFAULTS, NumberOrFalse(0.0, 10_000.0), Nothing, Look, "Ticks of path to draw behind it.";

    // Shapes
    Radius, BALL | DEFAULTS, SIZE, Int(20), Shape,
        "Without it, `(width + height) / 4`, of those keys or of the `image`.";
    Width, BALL, SIZE, Worked("twice the radius"), Shape, "Stands in for `radius`.";
    Height, BALL, SIZE, Worked("twice the radius"), Shape, "Stands in for `radius`.";
    Width, BOX | DEFAULTS, SIZE, Int(40), Shape, "In pixels.";
    Height, BOX | DEFAULTS, SIZE, Int(40), Shape, "In pixels.";
    Size, ASTEROID | DEFAULTS, SIZE, Int(40), Shape, "From the centre to the first three corners.";
    Splits, ASTEROID | DEFAULTS, Whole(0, MAX_SPLITS as i64), Int(2), Shape, "Each doubles the corners.";
    Roughness, ASTEROID | DEFAULTS, Number(0.0, 0.5), Num(0.2), Shape,
        "How far a new corner may move, as a share of its side.";
    Seed, ASTEROID, Whole(i64::MIN, i64::MAX), Worked("random"), Shape, "Picks the outline.";
    Points, ASTEROID | BOX, Points, Nothing, ReadOnly, "The corners, relative to `pos` and unturned.";
    Points, POLYGON, Points, Worked("required"), Shape,
        "The corners of a simple polygon, relative to `pos`. With no position given they are scene coordinates.";
    Points, WALL, Points, Worked("required"), Shape, "The corners, in scene coordinates.";
    From, WALL, Vector, Nothing, Shape, "The first point. With `to`, it stands in for `points`.";
    To, WALL, Vector, Nothing, Shape, "The last point.";
    Closed, WALL, Bool, Bool(false), Shape, "Whether the last point joins the first.";
    Thickness, WALL, Number(0.0, 1e6), Int(4), Shape, "In pixels. The ends are round.";
    Image, LAND, Picture, Nothing, Shape, "The picture. Without one the land starts empty.";
    Mask, LAND, Picture, Nothing, Shape, "A second picture that decides what is solid.";
    Sky, LAND, Color, Worked("the commonest colour along the top"), Shape,
        "The colour that is not solid. A picture with transparency needs none.";
    Threshold, LAND, Number(0.001, 1.0), Num(0.5), Shape, "The least alpha that is solid.";
    Scale, LAND, Number(1e-4, 1e4), Int(1), Shape, "World pixels for one of the picture's.";
    Fit, LAND, Bool, Bool(false), Shape, "Scales the picture to fit the scene.";
    Width, LAND, Number(1.0, 1e8), Worked("the picture's, or the scene's"), Shape,
        "In world pixels. A picture is stretched to it.";
    Height, LAND, Number(1.0, 1e8), Worked("the picture's, or the scene's"), Shape,
        "In world pixels. A picture is stretched to it.";
    Radius, PROBE, SIZE, Int(30), Look, "Of the rim.";
    Segments, PROBE, Whole(1, 100_000), Int(360), Look, "How many points of the rim are tested.";

    // Joints
    A, JOINTS, Body, Worked("required"), Shape, "The body.";
    B, LINKS, BodyOrPoint, Worked("required"), Shape, "Another body, or a fixed point.";
    B, PIN, BodyOrPoint, Worked("the point `at`"), Shape, "Another body, or a fixed point.";
    At, PIN, Vector, Worked("`b` if that is a point, else `a.pos`"), Shape, "Where the hinge is.";
    Motor, PIN, NumberOrFalse(-TOP_SPIN, TOP_SPIN), Nothing, Material, "A spin for `a` to hold, relative to `b`.";
    Torque, PIN, Number(0.0, 1e30), Worked("enough to lift both many times over"), Material,
        "The most that the motor gives.";
    Limits, PIN, Range, Nothing, Material, "How far `a` may turn from where it was pinned, relative to `b`.";
    Length, LINKS, Number(0.0, 1e9), Worked("the present distance"), Shape, "Between the two positions.";
    Stiffness, SPRING, Number(0.0, 1e18), Worked("a period of 30 ticks"), Material, "The force for a pixel of stretch.";
    Damping, SPRING, Number(0.0, 1000.0), Num(0.1), Material, "As a share of critical damping.";

    // Set-up
    Title, SCENE, Text, Worked("the file's name"), Look, "Of the window.";
    Width, SCENE, Whole(1, 8192), Int(800), Shape, "In pixels.";
    Height, SCENE, Whole(1, 8192), Int(600), Shape, "In pixels.";
    Background, SCENE, Color, Rgb(0x14181f), Look, "Behind everything. Unless it is given, a land that was drawn on paper brings the paper's colour.";
    Reload, SCENE, Choice(&["keep", "restart", "replay", "off"]), Word("keep"), Look,
        "What a save does. `--reload` wins over it.";
    Speed, SCENE, Number(0.0, 100.0), Int(1), Look, "How fast the window plays ticks.";
    Zoom, CAMERA, Number(1e-4, 1e4), Int(1), Look, "Scene pixels for one of the world's.";
    Left, WALLS, Edge, Nothing, Shape, "An endless side at this x.";
    Right, WALLS, Edge, Nothing, Shape, "An endless side at this x.";
    Top, WALLS, Edge, Nothing, Shape, "An endless side at this y.";
    Bottom, WALLS, Edge, Nothing, Shape, "An endless side at this y.";

    // Options
    Color, STYLE, ColorOrFalse, Worked("white, or black on a light background"), Look,
        "The fill, or a line's colour. With only a `stroke` there is no fill.";
    Stroke, STYLE, ColorOrFalse, Nothing, Look, "The edge's colour.";
    StrokeWidth, STYLE, Number(0.0, 1e9), Int(2), Look, "The width of an edge or a line.";
    Alpha, STYLE, ANY, Int(1), Look, "From 0, clear, to 1. Values beyond count as those.";
    Size, STYLE, Number(0.0, 1e5), Int(16), Look, "The height of text.";
    Align, STYLE, Choice(&["left", "center", "right"]), Worked("\"left\""), Look,
        "Which part of a text lies at `x`. A picture given \"center\" has its middle at `x, y`.";
    Angle, STYLE, ANY, Int(0), Look, "Turns a text about `x, y`, and anything else about its middle.";
    Scale, STYLE, NumberOrVector, Int(1), Look, "Scales it. For a picture, `{-1, 1}` mirrors.";
    Behind, STYLE, Bool, Bool(false), Look, "Draws it under the lands and bodies.";
    Screen, STYLE, Bool, Bool(false), Look, "Ignores the camera.";
    Volume, SOUND | TONE, ANY, Int(1), Look, "From 0, silent, to 1, as recorded. Up to 4 amplifies.";
    Pan, SOUND | TONE, ANY, Int(0), Look, "From -1, left, to 1, right. Values beyond count as those.";
    Pitch, SOUND, Number(0.01, 100.0), Int(1), Look, "How fast it plays: 2 is an octave up.";
    Loop, SOUND, Bool, Bool(false), Look, "Repeats it until `sound.stop`.";
    Frequency, TONE, Number(0.0, 1e6), Int(440), Look, "In hertz.";
    Slide, TONE, Number(0.0, 1e6), Nothing, Look, "The frequency that it glides to.";
    Ticks, TONE, Number(0.0, 36_000.0), Int(10), Look, "How long it lasts.";
    Wave, TONE, Choice(&["sine", "square", "triangle", "saw", "noise"]), Word("sine"), Look, "Its timbre.";
};
