//! From an object's values to what physics and the view use: its shape, its material and its look.

use super::access::downward;
use super::{Field, Id, Kind, Look, Object, Props, Scene, Value, kinds};
use crate::geometry::{Bounds, asteroid, polygon};
use crate::limits;
use crate::physics::{Body, Compound, Contour, Ignore, Material, Shape, TOP_SPEED};
use crate::picture::Color;
use glam::DVec2;
use std::sync::Arc;

const PALETTE: [u32; 7] = [0xff6b5b, 0xffc15e, 0x5fd3a6, 0x4db5ff, 0xb18cff, 0xff8fc0, 0x59d7e0];
const ROCKS: [u32; 4] = [0x6b7280, 0x78716c, 0x64748b, 0x73707e];
const WATER: Color = Color(0xb82f_8fe0);
const ROCK_EDGE: Color = Color(0x90ff_ffff);
/// What one corner takes, as a point, an edge and its share of the index.
const BYTES_A_CORNER: usize = 160;
/// How many materials, or outlines of boxes, a new body looks through for its own.
const MOST_RECENT: usize = 16;

/// Checks a new polygon's corners. With no position given they are scene coordinates, and the body goes to their centre.
pub(super) fn centre_polygon(props: &mut Props, body: &mut Body, has_position: bool) -> Result<(), String> {
    let points = polygon_points(props)?;
    if !has_position {
        body.pos = polygon::centre_of_mass(&polygon::without_repeats(&points, true));
        props.set(Field::Points, Value::Points(points.iter().map(|point| point - body.pos).collect()));
    }
    Ok(())
}

fn polygon_points(props: &Props) -> Result<Arc<[DVec2]>, String> {
    let points = props
        .get(Field::Points)
        .and_then(Value::points)
        .ok_or("Polygon needs points, such as { {0, 0}, {40, 0}, {0, 30} }")?;
    polygon::check_simple(points).map_err(|why| format!("points {why}"))?;
    match Bounds::around(points.iter().copied()).size().max_element() {
        ..=2e6 => Ok(points.clone()),
        _ => Err("points takes corners no more than 2000000 pixels apart".into()),
    }
}

impl Scene {
    /// Builds the shape, and then all that depends on it.
    pub(super) fn rebuild(&mut self, slot: u32) -> Result<(), String> {
        let (object, mut held_bytes) = (self.in_slot(slot), 0);
        if object.kind != Kind::Tilemap && self.shown_frame(object)?.is_none() && object.kind == Kind::Sprite {
            return Err("Sprite needs an image".into());
        }
        let contour = |points: Arc<[DVec2]>, centred| Some(Shape::Polygon(Arc::new(Contour::polygon(points, centred))));
        let shape = match object.kind {
            Kind::Ball => Some(Shape::Circle(self.ball_radius(object).number().unwrap_or_default())),
            Kind::Box => {
                let half = DVec2::new(self.number(object, Field::Width), self.number(object, Field::Height)) / 2.0;
                Some(self.share_box(half))
            }
            Kind::Asteroid => {
                let [size, splits, roughness] =
                    [Field::Size, Field::Splits, Field::Roughness].map(|field| self.number(object, field));
                contour(asteroid::build(size, splits as u32, roughness, self.asteroid_seed(object) as u64).into(), true)
            }
            Kind::Polygon => contour(polygon_points(&object.props)?, false),
            Kind::Capsule => {
                let [length, radius] = [Field::Length, Field::Radius].map(|field| self.number(object, field));
                Some(Shape::Compound(Arc::new(Compound::capsule(length, radius))))
            }
            Kind::Compound => Some(self.compound_shape(slot)?),
            Kind::Field => {
                self.refresh_field(slot);
                None
            }
            Kind::Wall => Some(self.wall_shape(object)?),
            Kind::Land => Some(self.land_shape(slot)?),
            Kind::Cutout => Some(self.cutout_shape(slot)?),
            Kind::Water => {
                held_bytes = self.rebuild_water(slot)?;
                None
            }
            Kind::Side => {
                self.place_side(slot);
                None
            }
            Kind::Tilemap => {
                held_bytes = self.rebuild_map(slot)?;
                None
            }
            Kind::Canvas => {
                held_bytes = 4 * self.canvas_size(object).element_product() as usize;
                None
            }
            Kind::Timer => super::timers::check_timer(&object.props).map(|()| None)?,
            Kind::Probe | Kind::Sprite | Kind::Particles | Kind::Tween => None,
            _ => self.check_joint(object).map(|()| None)?,
        };
        let shape_bytes = match &shape {
            Some(Shape::Polygon(contour) | Shape::Wall(contour)) => contour.outline.edges().len() * BYTES_A_CORNER,
            Some(Shape::Compound(compound)) => compound.colliders.len() * 4 * BYTES_A_CORNER,
            Some(Shape::Land(land)) => super::lands::bytes_for(land.bounds().size()),
            _ => held_bytes,
        };
        // Cutouts that are as their picture made them share their paint.
        let paint = self
            .cut_of(self.in_slot(slot))
            .filter(|cut| Arc::strong_count(cut) <= 2)
            .map_or(0, |cut| cut.piece.bytes());
        let bytes =
            shape_bytes + paint + self.in_slot(slot).props.iter().map(|(_, value)| value.bytes()).sum::<usize>();
        self.check_room(slot, bytes)?;
        self.bytes = self.bytes + bytes - std::mem::replace(&mut self.in_slot_mut(slot).bytes, bytes as u32) as usize;
        if let Some(shape) = shape.filter(|shape| !is_same(shape, &self.physics.body(slot).shape)) {
            self.physics.place(slot).shape = shape;
        }
        self.refresh_material(slot);
        self.refresh_look(slot);
        Ok(())
    }

    /// Whether the object in `slot` may take `bytes` in place of what it takes now.
    pub(super) fn check_room(&self, slot: u32, bytes: usize) -> Result<(), String> {
        match self.bytes - self.in_slot(slot).bytes as usize + bytes {
            ..=limits::OBJECT_BYTES => Ok(()),
            _ => Err(limits::past_scene_bytes()),
        }
    }

    /// Also brings up to date a part's compound, and a compound's parts.
    pub(super) fn refresh_material(&mut self, slot: u32) {
        self.apply_material(slot);
        self.match_ledges(slot);
        match self.compound_of(slot) {
            // It fails only past the limit of memory, and then keeps the shape that it has.
            Some(whole) => _ = self.rebuild(whole),
            None if self.fusion(slot).is_some() => self.settle_parts(slot),
            None => {}
        }
    }

    pub(super) fn apply_material(&mut self, slot: u32) {
        let object = self.in_slot(slot);
        if object.kind.is(kinds::JOINTS) {
            return self.refresh_joint(slot);
        }
        let (old, value) = (self.body(object), |field| self.resolve(object, field));
        let with_ledges = |id: Id| {
            self.ledges_of(id.slot)
                .filter(|_| self.object(id).is_some())
                .map(|it| self.in_slot(it).id)
                .into_iter()
                .chain([id])
        };
        let ignore = self.given(object, Field::Ignore).map(|list| {
            Box::new(Ignore {
                tags: list.items().iter().filter_map(Value::as_text).cloned().collect(),
                serials: list
                    .items()
                    .iter()
                    .filter_map(Value::object)
                    .flat_map(with_ledges)
                    .map(|id| id.serial)
                    .collect(),
            })
        });
        let (fusion, is_body) = (self.fusion(slot), object.kind.is(kinds::BODIES));
        let mass = match self.weight(object).and_then(|(field, value)| Some((field, value.number()?))) {
            Some((Field::Mass, mass)) => mass,
            Some((_, density)) => (density * old.shape.area()).clamp(1e-6, 1e15),
            None => fusion.map_or(old.shape.area().max(1e-6), |fusion| fusion.mass),
        };
        let fixed =
            !is_body || self.given(object, Field::Fixed).map_or(fusion.is_some_and(|it| it.has_fixed), Value::is_true);
        let one_way = |side: &Value| side.vector().map(DVec2::normalize).or(side.is_true().then_some(DVec2::NEG_Y));
        let new = Material {
            gravity: downward(&value(Field::Gravity)).clamp_length_max(TOP_SPEED),
            air_friction: value(Field::AirFriction).number().unwrap_or(1.0),
            max_speed: value(Field::MaxSpeed).number().unwrap_or(TOP_SPEED),
            bounce: self.number(object, Field::Bounce).abs(),
            grip: self.number(object, Field::Grip),
            owns_bounce: self.given(object, Field::Bounce).is_some(),
            owns_grip: self.given(object, Field::Grip).is_some(),
            spin_friction: if fixed { 1.0 } else { self.number(object, Field::SpinFriction) },
            rolling_grip: self.number(object, Field::RollingGrip),
            inertia: self.given(object, Field::Inertia).and_then(Value::number),
            one_way: self.given(object, Field::OneWay).filter(|_| fixed).and_then(one_way),
            belt: self.given(object, Field::Belt).and_then(Value::number).unwrap_or_default(),
            exact: is_body && self.is_exact(),
            fixed,
            sensor: value(Field::Sensor).is_true() || fusion.is_some_and(|fusion| !fusion.has_solid),
            upright: value(Field::Upright).is_true(),
            active: !object.kind.is(kinds::WATER | kinds::PROBE | kinds::FIELD | kinds::SCENERY | kinds::TIMED)
                && value(Field::Active).is_true()
                && fusion.is_none_or(|it| it.has_active),
            has_spin: object.props.get(Field::SpinGiven).is_some(),
            tag: object.props.get(Field::Tag).and_then(Value::as_text).cloned(),
            ignore,
        };
        let new = match self.compound_of(slot) {
            Some(whole) => self.part_material(whole, new),
            None => new,
        };
        if mass == old.mass && new == *old.material {
            return;
        }
        // What starts to collide with its surroundings may already overlap them.
        let is_placed = (new.active, new.sensor, new.fixed, &new.tag, &new.ignore)
            != (old.active, old.sensor, old.fixed, &old.tag, &old.ignore);
        let joints = if mass != old.mass { self.joints_of(slot) } else { Vec::new() };
        let material = self.share(new);
        let body = if is_placed { self.physics.place(slot) } else { self.physics.edit(slot) };
        (body.mass, body.material) = (mass, material);
        joints.into_iter().for_each(|joint| self.refresh_joint(joint.slot));
    }

    fn share(&mut self, material: Material) -> Arc<Material> {
        if let Some(known) = self.materials.iter().find(|known| ***known == material) {
            return known.clone();
        }
        self.materials.truncate(MOST_RECENT - 1);
        self.materials.push_front(Arc::new(material));
        self.materials[0].clone()
    }

    /// Boxes of one size have one outline, which then stays in the cache.
    fn share_box(&mut self, half: DVec2) -> Shape {
        if let Some(known) = self.boxes.iter().find(|known| known.half_box() == Some(half)) {
            return known.clone();
        }
        let corners = Bounds { min: -half, max: half }.corners();
        self.boxes.truncate(MOST_RECENT - 1);
        self.boxes.push_front(Shape::Polygon(Arc::new(Contour::polygon(corners.into(), true))));
        self.boxes[0].clone()
    }

    pub(super) fn refresh_look(&mut self, slot: u32) {
        let object = self.in_slot(slot);
        let has_image = object.kind.is(kinds::BODIES & !kinds::CUTOUT) && self.given(object, Field::Image).is_some();
        let color = |field| self.given(object, field).and_then(Value::color);
        let (fill, stroke) = if has_image { (Color::NONE, Color::NONE) } else { self.default_colors(object) };
        let look = Look {
            fill: color(Field::Color).unwrap_or(fill),
            stroke: color(Field::Stroke).unwrap_or(stroke),
            stroke_width: self.number(object, Field::StrokeWidth) as f32,
            is_shown: [Field::Visible, Field::Active].iter().all(|it| self.resolve(object, *it).is_true()),
            has_image,
            // An emitter finishes each particle by itself.
            is_finished: object.kind != Kind::Particles
                && [Field::Alpha, Field::Tint, Field::Blend].iter().any(|it| self.given(object, *it).is_some()),
            layer: self.given(object, Field::Layer).and_then(Value::number).unwrap_or_default() as f32,
        };
        let [is_mortal, has_trail] =
            [Field::Lifetime, Field::Trail].map(|field| self.given(object, field).and_then(Value::number).is_some());
        let is_mortal = is_mortal && object.kind != Kind::Particles;
        let can_break = object.kind.is(kinds::JOINTS) && object.props.number(Field::Strength).is_some();
        let has_arrows = self.given(object, Field::Show).is_some();
        self.in_slot_mut(slot).look = look;
        self.has_layers |= look.layer != 0.0;
        _ = if has_arrows { self.arrowed_slots.insert(slot) } else { self.arrowed_slots.remove(&slot) };
        _ = if can_break { self.breakables.insert(slot) } else { self.breakables.remove(&slot) };
        _ = if is_mortal { self.mortals.insert(slot) } else { self.mortals.remove(&slot) };
        if has_trail {
            self.trails.entry(slot).or_default();
        } else {
            self.trails.remove(&slot);
        }
    }

    fn default_colors(&self, object: &Object) -> (Color, Color) {
        let pick = |colors: &[u32]| Color::rgb(colors[object.id.serial as usize % colors.len()]);
        match object.kind {
            Kind::Asteroid => (pick(&ROCKS), ROCK_EDGE),
            // One's parts have their own, and the other has its paint.
            Kind::Compound | Kind::Cutout => (Color::NONE, Color::NONE),
            Kind::Water => (WATER, Color::NONE),
            kind if kind.is(kinds::BODIES) => (pick(&PALETTE), Color::NONE),
            kind => {
                (kind.field(Field::Color).and_then(|def| def.unset.value().color()).unwrap_or_default(), Color::NONE)
            }
        }
    }
}

fn is_same(a: &Shape, b: &Shape) -> bool {
    match (a, b) {
        (Shape::Circle(a), Shape::Circle(b)) => a == b,
        (Shape::Polygon(a), Shape::Polygon(b)) | (Shape::Wall(a), Shape::Wall(b)) => {
            (&a.points, a.padding, a.closed) == (&b.points, b.padding, b.closed)
        }
        _ => false,
    }
}
