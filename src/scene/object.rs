use super::canvases::Patches;
use super::cutouts::Cut;
use super::origin::Origin;
use super::particles::Emitter;
use super::waters::Filling;
use super::{Field, Id, Kind, Props, Value};
use crate::land::{Change, Land};
use crate::picture::Color;
use crate::tilemap::Map;
use std::sync::Arc;

/// Anything that a script makes. Its position, velocity and shape are in the physics world, in the same slot.
#[derive(Clone, Debug)]
pub struct Object {
    pub id: Id,
    pub kind: Kind,
    pub props: Props,
    pub look: Look,
    /// There is none for what the engine makes, such as a shard.
    pub origin: Option<Origin>,
    /// Which of the fields of motion were last written as whole numbers, a bit each, so that they read back as such.
    pub(super) whole: u8,
    /// The scene's `age` when its lifetime began.
    pub(super) born: u64,
    /// An asteroid's seed if it was given none.
    pub(super) default_seed: u32,
    /// Its share of `Scene::bytes`.
    pub(super) bytes: u32,
    pub(super) contents: Option<Box<Contents>>,
}

impl Object {
    pub(super) fn new(id: Id, kind: Kind, props: Props) -> Self {
        let (look, whole) = (Look::default(), u8::MAX);
        Self { id, kind, props, look, origin: None, whole, born: 0, default_seed: 0, bytes: 0, contents: None }
    }
}

/// How an object is drawn, with every inherited value filled in.
#[derive(Clone, Copy, Debug, Default)]
pub struct Look {
    pub fill: Color,
    pub stroke: Color,
    pub stroke_width: f32,
    pub is_shown: bool,
    pub has_image: bool,
    /// Whether it has an `alpha`, a `tint` or a `blend`.
    pub is_finished: bool,
    pub layer: f32,
}

/// What a land, a map, a canvas, an emitter, a cutout or a water holds besides its fields.
#[derive(Clone, Debug, Default)]
pub(super) struct Contents {
    /// The land before any stroke. Holding it lets a reload find it ready made.
    pub base: Option<Arc<Land>>,
    /// Those of the script's top level first, then those made in play.
    pub strokes: Vec<Change>,
    /// The values that a map was made from, and the map before any `set`.
    pub map: Option<Arc<(Props, Map)>>,
    pub canvas: Patches,
    pub emitter: Emitter,
    pub cut: Option<Arc<Cut>>,
    pub filling: Filling,
}

/// What is left of a removed object: the last value of each field.
#[derive(Clone, Debug)]
pub struct Remains {
    pub id: Id,
    pub kind: Kind,
    pub values: Props,
}

impl Remains {
    pub fn get(&self, field: Field) -> Value {
        self.values.get(field).cloned().unwrap_or_default()
    }
}
