//! The scene as plain data: the script edits it, physics steps it, the view reads it.

mod access;
mod actions;
mod canvases;
mod capsules;
mod compounds;
mod cutouts;
mod declaration;
mod directory;
mod dump;
pub mod field;
mod field_table;
mod force_fields;
mod free_body;
mod groups;
mod hand;
mod id_list;
mod joints;
mod kind;
mod lands;
mod matching;
mod merge;
mod object;
mod origin;
mod packed;
mod params;
mod particles;
pub mod plain;
mod props;
mod queries;
mod rebuild;
mod settings;
mod sheets;
mod tick;
mod tilemaps;
mod timers;
mod units;
mod value;
mod walls;
mod waters;

pub use access::{downward, whole_if_possible};
pub use canvases::PATCH;
pub use field::Field;
pub use free_body::Cause;
pub use kind::{Kind, Kinds, kinds};
pub use matching::Declared;
pub use merge::Merged;
pub use object::{Look, Object, Remains};
pub use origin::Sites;
pub use params::{Param, Params, Slider};
pub use particles::Batch;
pub use props::Props;
pub use settings::ReloadMode;
pub use sheets::Sheet;
pub use tick::{Happenings, Hit, Listening};
pub use tilemaps::is_listed;
pub use timers::Due;
pub use units::{Dimension, TICKS_A_SECOND, Units};
pub use value::{Id, Text, Value};

use crate::geometry::Generator;
use crate::limits;
use crate::physics::{Body, Material, Shape, World};
use crate::spelling::grouped;
use glam::DVec2;
use id_list::IdList;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

/// The run's two streams of random numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Generators {
    /// For the script.
    pub script: Generator,
    /// For asteroids' seeds and for shattering, so that neither changes what the script draws.
    pub shapes: Generator,
}

impl Generators {
    pub fn new(seed: u64) -> Self {
        Self { script: Generator::new(seed), shapes: Generator::new(!seed) }
    }
}

#[derive(Clone)]
pub struct Scene {
    pub physics: World,
    pub generators: Generators,
    pub tick: u64,
    /// Physics steps taken, by which lifetimes are counted.
    age: u64,
    objects: Vec<Option<Object>>,
    free_slots: Vec<u32>,
    /// In order of creation, with some that have been removed.
    order: IdList,
    serials: u64,
    kinds_present: Kinds,
    names: BTreeMap<Text, Id>,
    directory: directory::Directory,
    /// Those of `scene`, `world` and `camera`.
    settings: [Props; 3],
    defaults: BTreeMap<Text, Props>,
    /// Whether the world's constants have changed since the bodies last took them.
    is_world_stale: bool,
    /// The slots of the objects that have a lifetime.
    mortals: BTreeSet<u32>,
    /// Those of the walls, lands and sides.
    surface_slots: BTreeSet<u32>,
    land_slots: BTreeSet<u32>,
    /// Those of the fields, and of the joints that have a strength.
    field_slots: BTreeSet<u32>,
    breakables: BTreeSet<u32>,
    /// Those of the bodies that have a `show`, and the greatest lasting force on any of them so far.
    arrowed_slots: BTreeSet<u32>,
    greatest_force: f64,
    /// The timers, tweens, emitters and canvases, which every tick sees to.
    timed: BTreeSet<Id>,
    /// For the slot of each map's ledges, that of the map.
    ledges: BTreeMap<u32, u32>,
    /// Whether any object has had a layer.
    has_layers: bool,
    compounds: compounds::Compounds,
    /// The pairs that touched after the last step, sorted. They are kept only while a script listens for their leaving.
    touching: Vec<[Id; 2]>,
    units: Units,
    /// For each slot with a trail, its path, newest last.
    pub trails: BTreeMap<u32, VecDeque<DVec2>>,
    grab: Option<hand::Grab>,
    /// The materials and the outlines of boxes that were made last, for other bodies to share.
    materials: VecDeque<Arc<Material>>,
    boxes: VecDeque<Shape>,
    recent_cuts: VecDeque<Arc<cutouts::Cut>>,
    bytes: usize,
    /// What was removed since the script last took this.
    pub removed: Vec<Arc<Remains>>,
    pub warnings: Vec<String>,
}

impl Scene {
    pub fn new(generators: Generators, title: &str) -> Self {
        Self {
            physics: World::default(),
            generators,
            tick: 0,
            age: 0,
            objects: Vec::new(),
            free_slots: Vec::new(),
            order: IdList::default(),
            serials: 0,
            kinds_present: 0,
            names: BTreeMap::new(),
            directory: Default::default(),
            settings: [[(Field::Title, Value::text(title))].into_iter().collect(), Props::default(), Props::default()],
            defaults: BTreeMap::new(),
            is_world_stale: true,
            mortals: BTreeSet::new(),
            surface_slots: BTreeSet::new(),
            land_slots: BTreeSet::new(),
            field_slots: BTreeSet::new(),
            breakables: BTreeSet::new(),
            arrowed_slots: BTreeSet::new(),
            greatest_force: 0.0,
            timed: BTreeSet::new(),
            ledges: BTreeMap::new(),
            has_layers: false,
            compounds: Default::default(),
            touching: Vec::new(),
            units: Units::default(),
            trails: BTreeMap::new(),
            grab: None,
            materials: VecDeque::new(),
            boxes: VecDeque::new(),
            recent_cuts: VecDeque::new(),
            bytes: 0,
            removed: Vec::new(),
            warnings: Vec::new(),
        }
    }

    #[inline]
    pub fn object(&self, id: Id) -> Option<&Object> {
        self.objects.get(id.slot as usize)?.as_ref().filter(|object| object.id == id)
    }

    /// The object in a slot that is known to have one.
    #[inline]
    pub fn in_slot(&self, slot: u32) -> &Object {
        self.objects[slot as usize].as_ref().expect("the slot has an object")
    }

    #[inline]
    fn in_slot_mut(&mut self, slot: u32) -> &mut Object {
        self.objects[slot as usize].as_mut().expect("the slot has an object")
    }

    /// In order of creation.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.order.iter().filter_map(|id| self.object(id))
    }

    /// In order of creation. A compound counts, and its parts don't.
    pub fn bodies(&self) -> impl Iterator<Item = &Object> {
        self.objects().filter(|object| object.kind.is(kinds::BODIES) && self.compound_of(object.id.slot).is_none())
    }

    #[inline]
    pub fn units(&self) -> Units {
        self.units
    }

    pub fn count(&self) -> usize {
        self.objects.len() - self.free_slots.len()
    }

    /// It rises with each object that is made.
    pub fn objects_made(&self) -> u64 {
        self.serials
    }

    /// How many bodies there are, how many of them sleep, and how many contacts touch.
    pub fn census(&self) -> (usize, usize, usize) {
        let asleep = self.bodies().filter(|body| self.physics.is_asleep(body.id.slot));
        (self.bodies().count(), asleep.count(), self.physics.contact_points().count())
    }

    /// The kinds that it has, or has had.
    pub fn kinds_present(&self) -> Kinds {
        self.kinds_present
    }

    pub fn has_layers(&self) -> bool {
        self.has_layers
    }

    pub fn body(&self, object: &Object) -> &Body {
        self.physics.body(object.id.slot)
    }

    /// A side is found only if no other object has its name.
    pub fn find(&self, name: &[u8]) -> Option<Id> {
        self.names.get(name).copied().or_else(|| self.side(Field::named(str::from_utf8(name).ok()?)?))
    }

    /// About how much memory a clone takes or keeps alive, apart from its lands.
    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.physics.bytes()
            + size_of_val(&self.touching[..])
            + self.objects.len() * (size_of::<Object>() + 128)
    }

    /// Makes an object from the keys given to its constructor.
    pub fn create(&mut self, kind: Kind, keys: Props) -> Result<Id, String> {
        let [mut motion, mut props]: [Props; 2] = [true, false]
            .map(|is_motion| keys.iter().filter(|(field, _)| (*field <= Field::Spin) == is_motion).cloned().collect());
        if motion.get(Field::Spin).is_some() {
            props.set(Field::SpinGiven, Value::Bool(true));
        }
        let has_position = [Field::Pos, Field::X, Field::Y].iter().any(|field| motion.get(*field).is_some());
        let mut body = Body {
            pos: if kind.is(kinds::LAND | kinds::TILEMAP | kinds::CANVAS) { DVec2::ZERO } else { self.size() / 2.0 },
            ..Body::default()
        };
        match kind {
            Kind::Polygon => rebuild::centre_polygon(&mut props, &mut body, has_position)?,
            Kind::Water if props.get(Field::Points).is_some() => {
                rebuild::centre_polygon(&mut props, &mut body, has_position)?
            }
            Kind::Cutout => self.room_for_cutouts().check_count(1)?,
            Kind::Wall => body.pos = walls::gather_points(&mut props)?,
            Kind::Capsule => capsules::gather_ends(&mut props, &mut body)?,
            Kind::Compound => body = self.gather_parts(&mut props)?,
            Kind::Field if motion.get(Field::Pos).is_some_and(|pos| pos.object().is_some()) => {
                props.set(Field::Follow, motion.take(Field::Pos));
            }
            _ if kind.is(kinds::JOINTS) => self.complete_joint(kind, &mut props)?,
            _ => {}
        }
        let mut whole = u8::MAX;
        for (field, value) in motion.iter() {
            access::write_motion(&mut body, &mut whole, *field, value)?;
        }
        if kind == Kind::Wall {
            props.set(Field::Pivot, Value::Vec(body.pos));
        }
        self.order.last().and_then(|last| self.object(last)).inspect(|last| props.share_with(&last.props));
        let default_seed = if kind == Kind::Asteroid { self.draw_seed() } else { 0 };
        self.admit(Object { whole, default_seed, ..Object::new(Id::NOBODY, kind, props) }, body)
    }

    /// Gives an object a slot and builds it. If that fails, the scene is as it was.
    fn admit(&mut self, mut object: Object, body: Body) -> Result<Id, String> {
        if self.count() >= limits::OBJECTS {
            return Err(format!(
                "the scene is at its limit of {} objects; remove some, or give them a lifetime",
                grouped(limits::OBJECTS)
            ));
        }
        let name =
            object.props.get(Field::Name).and_then(Value::as_text).filter(|_| object.kind != Kind::Side).cloned();
        if let Some(name) = name.as_ref().filter(|name| self.names.contains_key(*name)) {
            return Err(format!(
                "the name {} is taken; names are unique, but many objects may share a tag",
                Value::Text(name.clone())
            ));
        }
        let slot = self.free_slot();
        let id = Id { serial: self.next_serial(), slot };
        (object.id, object.born, object.bytes) = (id, self.age, 0);
        self.surface_slots.extend(object.kind.is(kinds::SURFACES | kinds::SIDE).then_some(slot));
        self.land_slots.extend((object.kind == Kind::Land).then_some(slot));
        self.field_slots.extend((object.kind == Kind::Field).then_some(slot));
        self.timed.extend(object.kind.is(kinds::TIMED | kinds::PARTICLES | kinds::CANVAS).then_some(id));
        self.kinds_present |= object.kind.bit();
        self.directory.add(&object);
        self.objects[slot as usize] = Some(object);
        self.physics.insert(slot, Body { serial: id.serial, ..body });
        if let Err(why) = self.rebuild(slot) {
            self.free_parts(slot);
            self.vacate(slot);
            return Err(why);
        }
        self.names.extend(name.map(|name| (name, id)));
        self.order.push(id);
        Ok(id)
    }

    fn free_slot(&mut self) -> u32 {
        self.free_slots.pop().unwrap_or_else(|| {
            self.objects.push(None);
            self.objects.len() as u32 - 1
        })
    }

    fn next_serial(&mut self) -> u64 {
        self.serials += 1;
        self.serials
    }

    /// Removes the object with its joints, fields and parts, and adds what is left of them to `removed`.
    pub fn remove(&mut self, id: Id) {
        if self.object(id).is_none() {
            return;
        }
        for joint in self.joints_of(id.slot) {
            self.remove(joint);
        }
        self.removed.push(Arc::new(self.remains(self.in_slot(id.slot))));
        for part in self.release_parts(id.slot) {
            self.remove(part);
        }
        let object = self.vacate(id.slot);
        if let Some(name) = object.props.get(Field::Name).and_then(Value::as_text).filter(|_| object.kind != Kind::Side)
        {
            self.names.remove(name);
        }
        if self.order.len() > 2 * self.count() + 16 {
            self.order = self.objects().map(|object| object.id).collect();
        }
        self.drop_part(id.slot);
    }

    fn remains(&self, object: &Object) -> Remains {
        let last = |field: Field| match field {
            Field::Alive | Field::Held => Value::Bool(false),
            Field::Ground => Value::Nil,
            _ => self.get(object, field),
        };
        Remains {
            id: object.id,
            kind: object.kind,
            values: object.kind.fields().map(|def| (def.field, last(def.field))).collect(),
        }
    }

    fn vacate(&mut self, slot: u32) -> Object {
        self.drop_ledges(slot);
        let object = self.objects[slot as usize].take().expect("the slot has an object");
        self.timed.remove(&object.id);
        if object.kind.is(kinds::JOINTS) {
            self.physics.set_joint(slot, None);
        }
        if object.kind == Kind::Water {
            self.physics.remove_liquid(slot);
        }
        self.physics.remove(slot);
        self.free_slots.push(slot);
        for slots in [
            &mut self.mortals,
            &mut self.surface_slots,
            &mut self.land_slots,
            &mut self.field_slots,
            &mut self.breakables,
            &mut self.arrowed_slots,
        ] {
            slots.remove(&slot);
        }
        let is_alive = |id: &Id| self.objects[id.slot as usize].as_ref().is_some_and(|other| other.id == *id);
        self.directory.remove(&object, is_alive);
        self.trails.remove(&slot);
        self.bytes -= object.bytes as usize;
        object
    }
}
