//! Every field of everything, described once. Checks, hints, units, the dump, the editor's stubs and the reference all read this.

use super::field::{Access, FURTHEST, Field, FieldDef, Type, Unset};
use super::kinds::*;
use super::timers::EASES;
use super::{Dimension, Kinds};
use crate::limits;
use crate::physics::{HEAP_DAMPING, HEAP_GRIP, TOP_SPEED, TOP_SPIN};
use Type::*;

const ANY: Type = Number(-FURTHEST, FURTHEST);
const SHARE: Type = Number(0.0, 1.0);
const SIZE: Type = Number(0.01, 1e6);
const SPEED: Type = Number(-TOP_SPEED, TOP_SPEED);
const CAP: Type = NumberOrFalse(0.0, TOP_SPEED);
const BOUNCE: Type = Number(-100.0, 100.0);
const GRIP: Type = Number(0.0, 1000.0);
const STIFFNESS: Type = Number(0.0, 1e18);
const TICKS: Type = Number(0.0, FURTHEST);
const BLENDS: Type = Choice(&["normal", "add", "multiply"]);
/// What shows one frame of a picture, and what can be tinted.
const FRAMED: Kinds = BODIES | DEFAULTS | SPRITE | STYLE;
const TINTED: Kinds = BODIES | DEFAULTS | SURFACES | WATER | SPRITE | CANVAS;
const DAMPING: Type = Number(0.0, 1000.0);

macro_rules! table {
    ($($field:ident, $kinds:expr, $ty:expr, $unset:ident $(($value:expr))?, $access:ident, $dimension:ident, $help:literal;)*) => {
        &[$(FieldDef { field: Field::$field, kinds: $kinds, ty: $ty, unset: Unset::$unset $(($value))?, access: Access::$access, dimension: Dimension::$dimension, help: $help }),*]
    };
}

pub static FIELDS: &[FieldDef] = table! {
    // Every object
    Name, OBJECTS & !SIDE, Text, Nothing, Once, Plain, "Unique among the living. `world.find` and reloads go by it.";
    Name, SIDE, Text, Nothing, ReadOnly, Plain, "\"left\", \"right\", \"top\" or \"bottom\".";
    Tag, OBJECTS, Text, Nothing, Shape, Plain, "Any label, for `defaults`, `ignore`, `world.bodies` and `hit:match`.";
    Data, OBJECTS & !TIMED, Table, Worked("{}"), Look, Plain, "The script's own values. They live through reloads.";
    Kind, OBJECTS, Text, Nothing, ReadOnly, Plain, "The constructor's name in lower case.";
    Alive, OBJECTS, Bool, Nothing, ReadOnly, Plain, "False once it is removed.";
    Visible, (OBJECTS & !TIMED) | DEFAULTS, Bool, Bool(true), Look, Plain, "Whether it is drawn.";
    Active, OBJECTS, Bool, Bool(true), Material, Plain, "An inactive object doesn't move, collide, count ticks or show.";
    Color, (BODIES & !CUTOUT) | DEFAULTS, ColorOrFalse, Worked("one of a palette"), Look, Plain,
        "The fill. With an `image` there is none unless it is given.";
    Color, WALL | SIDE, ColorOrFalse, Rgb(0x7d8ba1), Look, Plain, "The line's colour.";
    Color, LAND | CUTOUT, ColorOrFalse, Nothing, Look, Plain, "Draws it all in this one colour.";
    Color, PROBE, ColorOrFalse, Rgb(0xffd166), Look, Plain, "Of the ring and the arrow.";
    Color, FIELD, ColorOrFalse, Rgb(0x8f7bd8), Look, Plain, "Of the faint ring at its `radius`.";
    Color, JOINTS, ColorOrFalse, Rgb(0xaab4c5), Look, Plain, "The line's colour.";

    // Motion
    X, BODIES | PROBE | FIELD | SPRITE | PARTICLES | CAMERA, ANY, Worked("the scene's centre"), Motion, Length, "In pixels from the left.";
    Y, BODIES | PROBE | FIELD | SPRITE | PARTICLES | CAMERA, ANY, Worked("the scene's centre"), Motion, Length, "In pixels from the top.";
    X, WATER, ANY, Worked("the scene's centre"), Motion, Length, "Of the middle of what it fills.";
    Y, WATER, ANY, Worked("the scene's centre"), Motion, Length, "Of the same.";
    X, WALL, ANY, Worked("its first point"), Motion, Length, "Of the pivot. Writing it moves the wall.";
    Y, WALL, ANY, Worked("its first point"), Motion, Length, "Of the pivot. Writing it moves the wall.";
    X, LAND | TILEMAP | CANVAS, ANY, Int(0), Motion, Length, "Of its left edge.";
    Y, LAND | TILEMAP | CANVAS, ANY, Int(0), Motion, Length, "Of its top edge.";
    Pos, BODIES | SURFACES | WATER | PROBE | SCENERY | CAMERA, Vector, Nothing, Motion, Length, "`x` and `y` as a vector.";
    Pos, FIELD, BodyOrPoint, Nothing, Motion, Length, "`x` and `y` as a vector. A body here is the same as `follow`.";
    Vx, BODIES | WALL, SPEED, Int(0), Motion, Velocity, "In pixels a tick, to the right.";
    Vy, BODIES | WALL, SPEED, Int(0), Motion, Velocity, "In pixels a tick, downward.";
    Vel, BODIES | WALL, Vector, Nothing, Motion, Velocity, "`vx` and `vy` as a vector.";
    Angle, BODIES | WALL | SPRITE, ANY, Int(0), Motion, Plain, "In radians, clockwise. It never wraps.";
    Spin, BODIES | WALL, Number(-TOP_SPIN, TOP_SPIN), Int(0), Motion, Rate, "In radians a tick.";
    Speed, BODIES, ANY, Nothing, ReadOnly, Velocity, "The length of `vel`.";
    Held, BODIES, Bool, Nothing, ReadOnly, Plain, "Whether the pointer holds it.";
    Asleep, BODIES, Bool, Nothing, ReadOnly, Plain, "Whether it has come to rest and costs no time.";
    Energy, BODIES, ANY, Nothing, ReadOnly, Energy, "Kinetic, spin included.";
    Ground, BODIES, Object, Nothing, ReadOnly, Plain,
        "The body, wall, land, map or side that it stood on in the last step, or nil. A slope of over 60° is no ground.";

    // Material
    Gravity, WORLD, NumberOrVector, Num(0.4), Material, Acceleration, "Added to the velocity each tick. A number is downward.";
    AirFriction, WORLD, SHARE, Num(0.999), Material, Plain, "The share of speed kept each tick.";
    Bounce, WORLD, BOUNCE, Num(0.9), Material, Plain,
        "The share of speed kept in a bounce. Above 1 makes a bumper; the sign is ignored.";
    Grip, WORLD, GRIP, Int(0), Material, Plain, "Friction between surfaces.";
    MaxSpeed, WORLD, CAP, Bool(false), Material, Velocity, "A cap on speed, in pixels a tick.";
    ThrowSpeed, WORLD, Number(0.0, 100.0), Num(0.9), Material, Plain, "The share of the hand's speed that a throw has.";
    Draggable, WORLD, Bool, Bool(true), Material, Plain, "Whether the pointer can hold bodies.";
    HeapGrip, WORLD, GRIP, Num(HEAP_GRIP), Material, Plain,
        "The least grip between the bodies inside a heap, so that it comes to rest. It may be 0.";
    HeapDamping, WORLD, Number(0.0, 1.0), Num(HEAP_DAMPING), Material, Plain,
        "The share of its spin that a slowly rocking polygon in a heap loses each tick. It may be 0.";
    SpinFriction, WORLD, SHARE, Int(1), Material, Plain, "The share of spin kept each tick.";
    RollingGrip, WORLD, GRIP, Int(0), Material, Plain,
        "Resistance to rolling: the most torque, over the load times the radius. It needs some `grip`.";
    Exact, WORLD, Bool, Bool(false), Material, Plain,
        "Textbook physics. It changes the defaults of `air_friction` to 1, `sleep` to false, and `heap_grip` and `heap_damping` to 0.";
    Paused, WORLD, Bool, Bool(false), Look, Plain, "Physics, lifetimes and `time` stand still, and callbacks go on.";
    Time, WORLD, ANY, Nothing, ReadOnly, Plain, "The seconds that physics has run for.";
    Sleep, WORLD, Bool, Bool(true), Material, Plain, "Whether bodies at rest may sleep.";
    Wrap, WORLD, Bool, Bool(false), Material, Plain,
        "A centre that leaves by an edge with no side enters by the opposite one.";
    Tick, WORLD, Whole(0, i64::MAX), Nothing, ReadOnly, Plain, "0 while a script loads, and N during tick N.";
    Gravity, BODIES | WATER | DEFAULTS, NumberOrVector, Inherited, Material, Acceleration, "Its own gravity.";
    AirFriction, WATER, SHARE, Inherited, Material, Plain, "The share of speed that a drop keeps each half tick. It stills the waves.";
    AirFriction, BODIES | DEFAULTS, SHARE, Inherited, Material, Plain, "Its own share of speed kept each tick.";
    Bounce, BODIES | DEFAULTS, BOUNCE, Inherited, Material, Plain,
        "Between free bodies the mean counts; a fixed body's own wins.";
    Grip, BODIES | DEFAULTS, GRIP, Inherited, Material, Plain, "Mixed as `bounce` is. A ball with grip really rolls.";
    SpinFriction, BODIES | DEFAULTS, SHARE, Inherited, Material, Plain, "Its own share of spin kept each tick.";
    RollingGrip, BODIES | DEFAULTS, GRIP, Inherited, Material, Plain, "Its own resistance to rolling. Of two bodies, the larger torque counts.";
    MaxSpeed, BODIES | DEFAULTS, CAP, Inherited, Material, Velocity, "Its own cap on speed.";
    ThrowSpeed, BODIES | DEFAULTS, Number(0.0, 100.0), Inherited, Look, Plain, "Its own share of the hand's speed.";
    Draggable, BODIES | DEFAULTS, Bool, Inherited, Look, Plain,
        "Fixed bodies and sensors aren't draggable unless they say so.";
    Bounce, SURFACES | SIDE, BOUNCE, Nothing, Material, Plain, "With none, that of what hits it counts.";
    Grip, SURFACES | SIDE, GRIP, Nothing, Material, Plain, "With none, that of what touches it counts.";
    Mass, BODIES | DEFAULTS, Number(1e-6, 1e15), Worked("its area times `density`"), Material, Mass, "Spread evenly over it.";
    Density, BODIES | DEFAULTS, Number(1e-9, 1e9), Int(1), Material, Plain,
        "Mass for a unit of area. Writing either this or `mass` replaces the other.";
    Inertia, BODIES | DEFAULTS, Number(1e-9, 1e27), Worked("that of its shape and mass"), Material, Inertia,
        "The moment of inertia about its centre of mass.";
    OneWay, BODIES | WALL | DEFAULTS, DirectionOrBool, Bool(false), Material, Plain,
        "On a wall or fixed body: solid only from above, or from the side that the vector points to.";
    Belt, BODIES | WALL | DEFAULTS, SPEED, Int(0), Material, Velocity,
        "On a wall or fixed body: the speed of its surface, clockwise, so that its top carries to the right. It acts by `grip`.";
    Fixed, BODIES | DEFAULTS, Bool, Bool(false), Material, Plain,
        "Only its own `vel` and `spin` move it, and it meets only free bodies.";
    Upright, BODIES | DEFAULTS, Bool, Bool(false), Material, Plain,
        "Contacts and joints don't turn it, as suits a platformer's hero. Its own `spin` still does.";
    Sensor, BODIES | SURFACES | DEFAULTS, Bool, Bool(false), Material, Plain,
        "It reports hits, and passes through everything but the sides.";
    Ignore, BODIES | SURFACES | WATER | DEFAULTS, Ignore, Nothing, Material, Plain,
        "What it passes through. Either party's is enough.";

    // Look
    Stroke, BODIES | DEFAULTS, ColorOrFalse, Nothing, Look, Plain, "The edge's colour.";
    StrokeWidth, BODIES | DEFAULTS, Number(0.0, 1e6), Num(1.5), Look, Plain, "The edge's width.";
    StrokeWidth, JOINTS | PROBE, Number(0.0, 1e6), Int(2), Look, Plain, "The line's width.";
    Image, (BODIES & !CUTOUT) | DEFAULTS, Picture, Nothing, Shape, Plain, "A picture that is scaled to it and turns with it.";
    Lifetime, BODIES | DEFAULTS, NumberOrFalse(0.0, FURTHEST), Nothing, Look, Plain,
        "Ticks until it is removed. It counts down.";
    Trail, BODIES | DEFAULTS, NumberOrFalse(0.0, 10_000.0), Nothing, Look, Plain, "Ticks of path to draw behind it.";
    Show, BODIES | DEFAULTS, Choices(&["velocity", "forces"]), Nothing, Look, Plain,
        "Labelled arrows to draw from it. All forces in the scene have one scale, and so have all velocities.";

    Pixelated, FRAMED | LAND | TILEMAP | PARTICLES | CANVAS, Bool, Worked("the scene's"), Shape, Plain,
        "Draws a picture's pixels as blocks. Such a land also collides as blocks.";
    Cell, FRAMED, NumberOrVector, Nothing, Shape, Plain, "Makes the picture a sheet of frames of this size, in its own pixels.";
    Frame, FRAMED, Whole(1, 1 << 30), Int(1), Shape, Plain,
        "The cell or Aseprite frame that shows, counted along the rows. Writing it ends an `animation`.";
    Animation, FRAMED & !CUTOUT, Animation, Nothing, Shape, Plain, "The frames to play, or an Aseprite tag. It starts when it is changed.";
    Flip, FRAMED & !CUTOUT, Flip, Bool(false), Look, Plain, "Mirrors the picture. `true` is `\"x\"`, which swaps left and right.";
    Alpha, TINTED, ANY, Int(1), Look, Plain, "From 0, clear, to 1. Values beyond count as those.";
    Tint, TINTED | STYLE, ColorOrFalse, Nothing, Look, Plain, "Multiplies its colours.";
    Blend, TINTED | PARTICLES | STYLE, BLENDS, Word("normal"), Look, Plain, "How it is laid on what is under it.";
    Layer, (OBJECTS & !TIMED) | DEFAULTS, ANY, Int(0), Look, Plain, "Higher layers are drawn later.";

    // Shapes
    Radius, BALL | DEFAULTS, SIZE, Int(20), Shape, Length,
        "Without it, `(width + height) / 4`, of those keys or of the `image`.";
    Width, BALL, SIZE, Worked("twice the radius"), Shape, Length, "Stands in for `radius`.";
    Height, BALL, SIZE, Worked("twice the radius"), Shape, Length, "Stands in for `radius`.";
    Width, BOX | DEFAULTS, SIZE, Int(40), Shape, Length, "In pixels.";
    Height, BOX | DEFAULTS, SIZE, Int(40), Shape, Length, "In pixels.";
    Size, ASTEROID | DEFAULTS, SIZE, Int(40), Shape, Length, "From the centre to the first three corners.";
    Splits, ASTEROID | DEFAULTS, Whole(0, limits::SPLITS as i64), Int(2), Shape, Plain, "Each doubles the corners.";
    Roughness, ASTEROID | DEFAULTS, Number(0.0, 0.5), Num(0.2), Shape, Plain,
        "How far a new corner may move, as a share of its side.";
    Seed, ASTEROID, Whole(i64::MIN, i64::MAX), Worked("random"), Shape, Plain, "Picks the outline.";
    Points, ASTEROID | BOX, Points, Nothing, ReadOnly, Length, "The corners, relative to `pos` and unturned.";
    Points, POLYGON, Points, Worked("required"), Shape, Length,
        "The corners of a simple polygon, relative to `pos`. With no position given they are scene coordinates.";
    Length, CAPSULE, Number(0.0, 1e6), Int(40), Shape, Length, "Between the centres of its ends, along `angle`.";
    Radius, CAPSULE, SIZE, Int(10), Shape, Length, "Of its ends.";
    From, CAPSULE, Vector, Nothing, Shape, Length, "The centre of one end. With `to`, it stands in for `pos`, `angle` and `length`.";
    To, CAPSULE, Vector, Nothing, Shape, Length, "The centre of the other end.";
    Parts, COMPOUND, Bodies, Worked("required"), Once, Plain,
        "The bodies that it fuses, where they stand. A compound among them gives up its own parts.";
    Points, WALL, Points, Worked("required"), Shape, Length, "The corners, in scene coordinates.";
    From, WALL, Vector, Nothing, Shape, Length, "The first point. With `to`, it stands in for `points`.";
    To, WALL, Vector, Nothing, Shape, Length, "The last point.";
    Closed, WALL, Bool, Bool(false), Shape, Plain, "Whether the last point joins the first.";
    Thickness, WALL, Number(0.0, 1e6), Int(4), Shape, Length, "In pixels. The ends are round.";
    Image, LAND, Picture, Nothing, Shape, Plain, "The picture. Without one the land starts empty.";
    Mask, LAND | CUTOUT, Picture, Nothing, Shape, Plain, "A second picture that decides what is solid.";
    Sky, LAND | CUTOUT, Color, Worked("the commonest colour along the top"), Shape, Plain,
        "The colour that is not solid. A picture with transparency needs none.";
    Threshold, LAND | CUTOUT, Number(0.001, 1.0), Num(0.5), Shape, Plain, "The least alpha that is solid.";
    Scale, LAND | CUTOUT, Number(1e-4, 1e4), Int(1), Shape, Plain, "World pixels for one of the picture's.";
    Fit, LAND, Bool, Bool(false), Shape, Plain, "Scales the picture to fit the scene.";
    Width, LAND, Number(1.0, 1e8), Worked("the picture's, or the scene's"), Shape, Length,
        "In world pixels. A picture is stretched to it.";
    Height, LAND, Number(1.0, 1e8), Worked("the picture's, or the scene's"), Shape, Length,
        "In world pixels. A picture is stretched to it.";
    Crumble, LAND, Bool, Bool(false), Look, Plain, "Whether what a carve parts from its border falls, as a `Cutout`.";
    Image, CUTOUT, Picture, Worked("required"), Shape, Plain, "The picture, with its middle at `pos`.";
    Width, CUTOUT, Number(1.0, 1e6), Worked("the picture's"), Shape, Length, "Of the whole picture, which is stretched to it.";
    Height, CUTOUT, Number(1.0, 1e6), Worked("the picture's"), Shape, Length, "Of the same.";
    Width, WATER, SIZE, Nothing, Shape, Length, "Of the rectangle that it fills.";
    Height, WATER, SIZE, Nothing, Shape, Length, "Of that rectangle.";
    Points, WATER, Points, Nothing, Given, Length, "In place of a rectangle: corners as for a `Polygon`. It is only a key.";
    Spacing, WATER, Number(0.1, 1e4), Int(5), Shape, Length, "A drop stands for a square with this side. Waters of one spacing meet.";
    Density, WATER, Number(1e-6, 1e9), Int(2), Shape, Plain, "Mass for a unit of area. A body of less floats.";
    Viscosity, WATER, Number(0.0, FURTHEST), Int(0), Shape, Plain, "From 0, water, to 1, honey. More counts as 1.";
    Color, WATER, ColorOrFalse, Worked("a clear blue"), Look, Plain, "What is in the water shows through, as far as this has alpha.";
    Count, WATER, Whole(0, i64::MAX), Nothing, ReadOnly, Plain, "How many drops it has.";
    Radius, PROBE, SIZE, Int(30), Look, Length, "Of the rim.";
    Segments, PROBE, Whole(1, limits::SEGMENTS), Int(360), Look, Plain, "How many points of the rim are tested.";

    // Maps
    File, TILEMAP, Map, Nothing, Shape, Plain, "An orthogonal map from Tiled, as XML or JSON.";
    Rows, TILEMAP, Rows, Nothing, Shape, Plain, "In place of a file: a character for each cell. One that `tiles` lacks is empty.";
    Tiles, TILEMAP, Legend, Nothing, Shape, Plain, "What each character of `rows` is.";
    Size, TILEMAP, NumberOrVector, Worked("`cell`, or else 32 px"), Shape, Length, "Of one cell. A map from a file has its own.";
    Image, TILEMAP, Picture, Nothing, Shape, Plain, "The sheet that a tile's `frame` is from.";
    Cell, TILEMAP, NumberOrVector, Worked("`size`"), Shape, Plain, "The size of a frame of that sheet.";
    Solid, TILEMAP, Names, Worked("every layer of tiles that has no parallax"), Shape, Plain, "The layers or groups that collide, or false.";
    Hidden, TILEMAP, Names, Nothing, Shape, Plain, "The layers or groups that are not drawn.";
    Width, TILEMAP, ANY, Nothing, ReadOnly, Length, "In pixels.";
    Height, TILEMAP, ANY, Nothing, ReadOnly, Length, "In pixels.";
    Objects, TILEMAP, Table, Nothing, ReadOnly, Plain, "The objects in its layers. The list is made anew once the map has moved.";
    Properties, TILEMAP, Table, Nothing, ReadOnly, Plain, "The map's own properties.";
    Background, TILEMAP, Color, Nothing, ReadOnly, Plain, "The colour that Tiled has behind it, or nil.";
    Color, TILE, ColorOrFalse, Rgb(0x7d8ba1), Look, Plain, "Fills the cell.";
    Frame, TILE, Whole(1, 1 << 30), Nothing, Look, Plain, "A frame of the map's `image`, in place of a colour.";
    Solid, TILE, Bool, Bool(true), Look, Plain, "Whether it collides.";
    OneWay, TILE, Bool, Bool(false), Look, Plain, "Solid only from above.";

    // Scenery
    Image, SPRITE, Picture, Worked("required"), Shape, Plain, "The picture, with its middle at `pos`.";
    Scale, SPRITE, NumberOrVector, Int(1), Look, Plain, "World pixels for one of the picture's.";
    Width, SPRITE, SIZE, Worked("by `scale`"), Look, Length, "In place of `scale`. Given alone, it keeps the picture's shape.";
    Height, SPRITE, SIZE, Worked("by `scale`"), Look, Length, "The same.";
    From, ANIMATION, Whole(1, 1 << 30), Int(1), Look, Plain, "The first frame.";
    To, ANIMATION, Whole(1, 1 << 30), Worked("the picture's last"), Look, Plain, "The last. One below `from` plays it backward.";
    Ticks, ANIMATION, Number(1e-3, FURTHEST), Int(6), Look, Plain, "How long each frame shows.";
    Loop, ANIMATION, Bool, Bool(true), Look, Plain, "Whether it starts again, or stays on the last frame.";
    Rate, PARTICLES, Number(0.0, 1e6), Int(0), Look, Plain, "How many are born in each tick. It may be a fraction.";
    Lifetime, PARTICLES, Number(0.0, 36_000.0), Int(60), Look, Plain, "The ticks that a particle lives, at most.";
    Speed, PARTICLES, Span(-TOP_SPEED, TOP_SPEED), Int(2), Look, Velocity, "In pixels a tick, at most.";
    Angle, PARTICLES, ANY, Int(0), Motion, Plain, "The way that they fly, in radians clockwise from the right.";
    Spread, PARTICLES, Number(0.0, 1000.0), Num(std::f64::consts::TAU), Look, Plain, "The width of their fan, in radians.";
    Variation, PARTICLES, SHARE, Num(0.5), Look, Plain, "The share by which a particle may be slower, or live less long.";
    Gravity, PARTICLES, NumberOrVector, Int(0), Look, Acceleration, "Their own. A number is downward.";
    Color, PARTICLES, ColorSpan, Rgb(0xffffff), Look, Plain, "With an `image`, it tints that.";
    Alpha, PARTICLES, Span(0.0, 1.0), Int(1), Look, Plain, "`{1, 0}` fades them out.";
    Size, PARTICLES, Span(0.0, 1e4), Int(4), Look, Length, "A particle's width.";
    Width, PARTICLES, Number(0.0, 1e9), Int(0), Look, Length, "Of the rectangle round `pos` in which they are born.";
    Height, PARTICLES, Number(0.0, 1e9), Int(0), Look, Length, "Of that rectangle.";
    Image, PARTICLES, Picture, Nothing, Shape, Plain, "In place of a disc.";
    Count, PARTICLES, Whole(0, i64::MAX), Nothing, ReadOnly, Plain, "How many were born in the last `lifetime` ticks.";
    Width, CANVAS, Number(1.0, limits::SIDE as f64), Worked("the scene's"), Shape, Length, "In pixels.";
    Height, CANVAS, Number(1.0, limits::SIDE as f64), Worked("the scene's"), Shape, Length, "In pixels.";
    Fade, CANVAS, SHARE, Int(0), Look, Plain, "The share of what is on it that goes in each tick.";

    // Timers
    After, TIMER, TICKS, Nothing, Look, Plain, "The ticks until it rings. With no `every` it is then removed.";
    Every, TIMER, Number(1.0, FURTHEST), Nothing, Look, Plain, "The ticks from one ring to the next.";
    Call, TIMER, Function, Nothing, Look, Plain, "What a ring calls, with the timer.";
    Target, TWEEN, Target, Worked("required"), Look, Plain, "What it changes: an object, a table, `camera` or a sound.";
    To, TWEEN, Table, Worked("required"), Look, Plain, "The number, vector or colour that each field goes to.";
    Ticks, TWEEN, TICKS, Int(30), Look, Plain, "How long it takes. It is then removed.";
    Ease, TWEEN, Choice(EASES), Word("linear"), Look, Plain, "Where it is slow, or how it arrives.";
    Call, TWEEN, Function, Nothing, Look, Plain, "What it calls at its end, with the tween.";
    Elapsed, TIMED, TICKS, Int(0), Look, Plain, "The ticks since it was made, or last rang.";
    Pausable, TIMED, Bool, Bool(true), Look, Plain, "Whether it stands still while `world.paused`.";

    // Fields
    Strength, FIELD, Number(-1e30, 1e30), Int(1000), Look, Acceleration,
        "The acceleration is `strength / r ^ falloff`. A negative one repels.";
    Falloff, FIELD, Number(-8.0, 8.0), Int(2), Look, Plain, "0 makes it the same everywhere.";
    Radius, FIELD, NumberOrFalse(0.0, FURTHEST), Bool(false), Look, Length, "It acts on a body whose centre is within this.";
    Direction, FIELD, Direction, Worked("toward `pos`"), Look, Plain, "The way in which it accelerates.";
    On, FIELD, Text, Nothing, Look, Plain, "The only tag that it acts on.";
    Follow, FIELD, Body, Nothing, Shape, Plain, "A body that carries it and doesn't feel it. The field is removed with that body.";

    // Joints
    A, JOINTS, Body, Worked("required"), Shape, Plain, "The body.";
    Force, JOINTS, Vector, Nothing, ReadOnly, Force, "What it put on `a` at the end of the last step.";
    Strength, JOINTS, NumberOrFalse(0.0, 1e30), Bool(false), Look, Force,
        "Above this force it breaks. A jerk counts as its impulse spread over one tick.";
    Collide, JOINTS, Bool, Bool(false), Material, Plain, "Whether its two bodies meet.";
    B, LINKS | PULLEY, BodyOrPoint, Worked("required"), Shape, Length, "Another body, or a fixed point.";
    B, PIN, BodyOrPoint, Worked("the point `at`"), Shape, Length, "Another body, or a fixed point.";
    B, WELD | RAILS, Body, Worked("the world"), Shape, Plain, "Another body.";
    B, GEAR, Body, Worked("required"), Shape, Plain, "Another body.";
    At, PIN, Vector, Worked("`b` if that is a point, else `a.pos`"), Shape, Length, "Where the hinge is.";
    AtA, LINKS | PULLEY, Vector, Worked("`a.pos`"), Shape, Length, "Where it is tied to `a`, in scene coordinates.";
    AtB, LINKS | PULLEY, Vector, Worked("`b.pos`"), Shape, Length, "Where it is tied to `b`, in scene coordinates.";
    Axis, SLIDER, Direction, Worked("`{1, 0}`"), Material, Plain, "The way of the rail when it is made. It turns with `b`.";
    Axis, WHEEL, Direction, Worked("`{0, 1}`"), Material, Plain, "The way of the spring when it is made. It turns with `b`.";
    Motor, PIN | WHEEL, NumberOrFalse(-TOP_SPIN, TOP_SPIN), Nothing, Material, Rate, "A spin for `a` to hold, relative to `b`.";
    Motor, SLIDER, NumberOrFalse(-TOP_SPEED, TOP_SPEED), Nothing, Material, Velocity, "A speed for `a` to hold, along the axis.";
    Torque, PIN | WHEEL, Number(0.0, 1e30), Worked("enough to lift both many times over"), Material, Energy,
        "The most that the motor gives.";
    Thrust, SLIDER, Number(0.0, 1e30), Worked("enough to lift both many times over"), Material, Force,
        "The most force that the motor gives.";
    Limits, PIN, Range, Nothing, Material, Plain, "How far `a` may turn from where it was pinned, relative to `b`.";
    Limits, RAILS, Range, Nothing, Material, Length, "How far `a` may go along the axis, from where it began.";
    Length, LINKS, Number(0.0, 1e9), Worked("the present distance"), Shape, Length, "Between its two ends.";
    Length, PULLEY, Number(0.0, 1e9), Worked("the present length"), Shape, Length,
        "The rope on the side of `a`, plus `ratio` times that on the side of `b`.";
    Over, PULLEY, Points, Worked("required"), Shape, Length, "The two fixed points that the rope runs over: that of `a`, then that of `b`.";
    Ratio, PULLEY, Number(1e-4, 1e4), Int(1), Shape, Plain, "`a` moves this many times as far as `b`, which feels this many times the force.";
    Ratio, GEAR, Number(-1e4, 1e4), Int(1), Shape, Plain, "`a.spin` is `-ratio * b.spin`. It can't be 0.";
    Stiffness, SPRING, STIFFNESS, Worked("a period of 30 ticks"), Material, Stiffness, "The force for a pixel of stretch.";
    Stiffness, WHEEL, STIFFNESS, Worked("a period of 30 ticks, on two wheels"), Material, Stiffness,
        "The force for a pixel of travel from where it was made.";
    Stiffness, PIN, Number(0.0, 1e30), Nothing, Material, Energy,
        "The torque for a radian, of a spring toward the angle at which it was pinned.";
    Damping, SPRING | PIN, DAMPING, Num(0.1), Material, Plain, "As a share of the spring's critical damping.";
    Damping, WHEEL, DAMPING, Num(0.7), Material, Plain, "As a share of the spring's critical damping.";

    // Set-up
    Title, SCENE, Text, Worked("the file's name"), Look, Plain, "Of the window.";
    Width, SCENE, Whole(1, limits::SIDE), Int(800), Shape, Plain, "In pixels.";
    Height, SCENE, Whole(1, limits::SIDE), Int(600), Shape, Plain, "In pixels.";
    Background, SCENE, Color, Rgb(0x14181f), Look, Plain, "Behind everything. Unless it is given, a land that was drawn on paper brings the paper's colour.";
    Reload, SCENE, Choice(&["keep", "restart", "replay", "off"]), Word("keep"), Look, Plain,
        "What a save does. `--reload` wins over it.";
    Speed, SCENE, Number(0.0, 100.0), Int(1), Look, Plain, "How fast the window plays ticks. At 0 no callback runs: to pause a game, set `world.paused`.";
    Metre, SCENE, Number(1e-6, 1e6), Nothing, Look, Plain,
        "This many pixels are a metre, and the script speaks in metres, seconds and kilograms. Gravity is then 9.81, and `exact` is on.";
    Pixelated, SCENE, Bool, Bool(false), Shape, Plain, "Draws the pixels of all pictures as blocks.";
    Fullscreen, SCENE, Bool, Bool(false), Look, Plain, "Fills the screen. A page does so at the next click or key.";
    Tools, SCENE, Bool, Bool(true), Look, Plain, "With false, the bar is hidden and the F keys go to the scene, until an error stops it.";
    Seed, SCENE, Seed, Int(1), Look, Plain, "The run's seed, unless `--seed` or an input file gives one. It reads as the one in use.";
    Saved, SCENE, Table, Worked("{}"), Look, Plain, "Plain data that outlives the run.";
    Angle, CAMERA, ANY, Int(0), Look, Plain, "In radians, clockwise, so that the world seems to turn the other way.";
    Zoom, CAMERA, Number(1e-4, 1e4), Int(1), Look, Plain, "Scene pixels for one of the world's.";
    Left, WALLS, Edge, Nothing, Shape, Length, "An endless side at this x.";
    Right, WALLS, Edge, Nothing, Shape, Length, "An endless side at this x.";
    Top, WALLS, Edge, Nothing, Shape, Length, "An endless side at this y.";
    Bottom, WALLS, Edge, Nothing, Shape, Length, "An endless side at this y.";

    // Options
    Color, STYLE, ColorOrFalse, Worked("white, or black on a light background"), Look, Plain,
        "The fill, or a line's colour. With only a `stroke` there is no fill.";
    Stroke, STYLE, ColorOrFalse, Nothing, Look, Plain, "The edge's colour.";
    StrokeWidth, STYLE, Number(0.0, 1e9), Int(2), Look, Plain, "The width of an edge or a line.";
    Alpha, STYLE, ANY, Int(1), Look, Plain, "From 0, clear, to 1. Values beyond count as those.";
    Size, STYLE, Number(0.0, 1e5), Int(16), Look, Plain, "The height of text.";
    Align, STYLE, Choice(&["left", "center", "right"]), Worked("\"left\""), Look, Plain,
        "Which part of a text lies at `x`. A picture given \"center\" has its middle at `x, y`.";
    Angle, STYLE, ANY, Int(0), Look, Plain, "Turns a text about `x, y`, and anything else about its middle.";
    Scale, STYLE, NumberOrVector, Int(1), Look, Plain, "Scales it. For a picture, `{-1, 1}` mirrors.";
    Behind, STYLE, Bool, Bool(false), Look, Plain, "Draws it under the lands and bodies.";
    Screen, STYLE, Bool, Bool(false), Look, Plain, "Ignores the camera.";
    Layer, STYLE, ANY, Worked("over everything"), Look, Plain, "Draws it over the objects of this layer, and under those of higher ones.";
    Canvas, STYLE, Canvas, Nothing, Look, Plain, "Draws it on that canvas, from the canvas's top left.";
    Font, STYLE, Text, Worked("DejaVu Sans"), Look, Plain, "The file name of a TTF or OTF font.";
    Wrap, STYLE, Number(0.0, FURTHEST), Nothing, Look, Plain, "The width at which text breaks into lines.";
    Volume, SOUND | TONE, ANY, Int(1), Look, Plain, "From 0, silent, to 1, as recorded. Up to 4 amplifies.";
    Pan, SOUND | TONE, ANY, Int(0), Look, Plain, "From -1, left, to 1, right. Values beyond count as those.";
    Pitch, SOUND, Number(0.01, 100.0), Int(1), Look, Plain, "How fast it plays: 2 is an octave up.";
    Loop, SOUND, Bool, Bool(false), Look, Plain, "Repeats it until `sound.stop`.";
    Frequency, TONE, Number(0.0, 1e6), Int(440), Look, Plain, "In hertz.";
    Slide, TONE, Number(0.0, 1e6), Nothing, Look, Plain, "The frequency that it glides to.";
    Ticks, TONE, Number(0.0, 36_000.0), Int(10), Look, Plain, "How long it lasts.";
    Wave, TONE, Choice(&["sine", "square", "triangle", "saw", "noise"]), Word("sine"), Look, Plain, "Its timbre.";
    X, PLOT, Number(f64::MIN, f64::MAX), Worked("the time"), Look, Plain, "What the value is plotted against.";
    Panel, PLOT, TextOrNumber, Nothing, Look, Plain,
        "Plots that name the same panel share a graph, with this as its title. Others share one if they are of like size.";
};
