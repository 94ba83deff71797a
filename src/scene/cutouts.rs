//! Bodies that are cut out of a picture or a land, and the pieces that they break into.

use super::sheets::scaled_size;
use super::{Field, Id, Kind, Object, Props, Scene, Value, kinds};
use crate::geometry::Pose;
use crate::land::{Brush, Land, Piece, Recipe, Room, Stroke};
use crate::limits;
use crate::physics::{Body, Contour, Shape, TOP_SPEED};
use crate::picture::Color;
use glam::DVec2;
use std::sync::Arc;

/// The fields that a cutout is made from.
const RECIPE: [Field; 10] = [
    Field::Image,
    Field::Mask,
    Field::Sky,
    Field::Threshold,
    Field::Scale,
    Field::Width,
    Field::Height,
    Field::Cell,
    Field::Frame,
    Field::Pixelated,
];
/// How many that were made from pictures a new one looks through for its own.
const MOST_RECENT: usize = 8;

/// A cutout's paint and shape, relative to its `pos`.
#[derive(Debug)]
pub struct Cut {
    /// What it was made from. A fragment has none, and keeps the paint that it was given.
    recipe: Option<Props>,
    pub piece: Piece,
    contour: Arc<Contour>,
}

impl Cut {
    /// `None` if nothing of the piece is solid.
    fn new(recipe: Option<Props>, piece: Piece) -> Option<Self> {
        Some(Self { recipe, contour: Arc::new(Contour::of_rings(piece.rings())?), piece })
    }

    /// A fragment about its own centre of mass, and where that was.
    fn centred(piece: Piece) -> Option<(Self, DVec2)> {
        let mut rings = piece.rings();
        let centre = Contour::of_rings(rings.clone())?.centre;
        rings.iter_mut().flatten().for_each(|corner| *corner -= centre);
        Some((Self { recipe: None, contour: Arc::new(Contour::of_rings(rings)?), piece: piece.moved(-centre) }, centre))
    }
}

impl Scene {
    pub fn cut_of<'a>(&self, object: &'a Object) -> Option<&'a Arc<Cut>> {
        object.contents.as_ref()?.cut.as_ref()
    }

    /// Cuts it out afresh if what it is made from has changed.
    pub(super) fn cutout_shape(&mut self, slot: u32) -> Result<Shape, String> {
        let object = self.in_slot(slot);
        let value = |field| {
            if field == Field::Pixelated {
                self.get(object, field)
            } else {
                self.given(object, field).cloned().unwrap_or_default()
            }
        };
        let recipe: Props =
            RECIPE.into_iter().map(|field| (field, value(field))).filter(|(_, it)| *it != Value::Nil).collect();
        let is_fragment = self.cut_of(object).is_some_and(|cut| cut.recipe.is_none());
        let idle = RECIPE.into_iter().find(|field| is_fragment && object.props.get(*field).is_some());
        let own = self.cut_of(object).filter(|cut| cut.recipe.as_ref().is_none_or(|own| *own == recipe));
        let cut = match own.or(self.recent_cuts.iter().find(|cut| cut.recipe.as_ref() == Some(&recipe))) {
            Some(cut) => cut.clone(),
            None => {
                let cut = Arc::new(self.cut_out(object, recipe)?);
                self.recent_cuts.truncate(MOST_RECENT - 1);
                self.recent_cuts.push_front(cut.clone());
                cut
            }
        };
        self.warnings.extend(idle.map(|field| format!("{} has no effect on a piece that has come off", field.name())));
        let shape = Shape::Polygon(cut.contour.clone());
        self.in_slot_mut(slot).contents.get_or_insert_default().cut = Some(cut);
        Ok(shape)
    }

    fn cut_out(&self, object: &Object, recipe: Props) -> Result<Cut, String> {
        let name = recipe.get(Field::Mask).or(recipe.get(Field::Image)).ok_or("Cutout needs an image")?.clone();
        let (picture, mask) = (self.picture_of(object), recipe.get(Field::Mask).and_then(Value::picture));
        let own = picture.as_ref().or(mask).map_or(DVec2::ONE, |it| DVec2::new(it.width as f64, it.height as f64));
        let size = scaled_size(own, &recipe, DVec2::splat(self.number(object, Field::Scale)));
        let land = Land::new(&Recipe {
            picture: picture.as_deref(),
            mask: mask.map(|mask| &**mask),
            sky: recipe.get(Field::Sky).and_then(Value::color),
            threshold: self.number(object, Field::Threshold),
            size,
            is_crisp: recipe.get(Field::Pixelated).is_some_and(Value::is_true),
        });
        let land = land.map_err(|why| format!("a cutout of {why}"))?;
        Cut::new(Some(recipe), land.to_piece().moved(-land.bounds().centre()))
            .ok_or(format!("nothing of {name} is solid; name the colour that is empty with sky, or change threshold"))
    }

    /// Fills with a colour or, with `None`, carves. The brush is in scene coordinates. Gives the pieces that come off.
    pub(super) fn paint_cutout(&mut self, id: Id, brush: &Brush, paint: Option<Color>) -> Result<Vec<Id>, String> {
        let (object, body) = (self.in_slot(id.slot).clone(), self.physics.body(id.slot).clone());
        let Some(cut) = self.cut_of(&object) else { return Ok(Vec::new()) };
        let (brush, mut piece) = (brush.seen_from(Pose::new(body.pos, body.angle)), cut.piece.clone());
        if paint.is_none() && !brush.bounds().overlaps(&piece.bounds()) {
            return Ok(Vec::new());
        }
        let parted = piece.cut(&Stroke { brush, paint }, self.room_for_cutouts())?;
        if piece.looks_like(&cut.piece) {
            return Ok(Vec::new());
        }
        let rest = (!piece.is_speck()).then(|| Cut::new(cut.recipe.clone(), piece)).flatten();
        let fragments = self.add_fragments(&object, &body, parted)?;
        self.hand_over_joints(id, rest.as_ref(), &fragments)?;
        let Some(rest) = rest else {
            self.remove(id);
            return Ok(fragments);
        };
        // It goes on turning as it did, about another centre.
        let (shift, area) =
            (Pose::new(body.pos, body.angle).turn(rest.contour.centre - body.shape.centre()), rest.contour.area);
        let contents = self.in_slot_mut(id.slot).contents.get_or_insert_default();
        let old = contents.cut.replace(Arc::new(rest));
        if let Err(why) = self.rebuild(id.slot) {
            self.in_slot_mut(id.slot).contents.get_or_insert_default().cut = old;
            return Err(why);
        }
        self.write(id.slot, [(Field::Mass, self.share_of_mass(&object, &body, area)), (Field::Inertia, Value::Nil)])?;
        if self.compound_of(id.slot).is_none() {
            self.physics.edit(id.slot).push(shift.perp() * body.spin, None);
        }
        Ok(fragments)
    }

    pub(super) fn shatter_cutout(&mut self, id: Id, count: usize) -> Result<Vec<Id>, String> {
        let (object, body) = (self.in_slot(id.slot).clone(), self.physics.body(id.slot).clone());
        let Some(cut) = self.cut_of(&object) else { return Ok(Vec::new()) };
        self.room_for_cutouts().check_count(count)?;
        let pieces = cut
            .piece
            .shatter(count, &mut self.generators.shapes)
            .ok_or(format!("it is too small to break into {count} pieces"))?;
        let fragments = self.add_fragments(&object, &body, pieces)?;
        self.hand_over_joints(id, None, &fragments)?;
        self.remove(id);
        Ok(fragments)
    }

    pub(super) fn room_for_cutouts(&self) -> Room {
        let pieces = limits::CUTOUTS.saturating_sub(self.count_of(Kind::Cutout));
        Room { pieces, bytes: limits::OBJECT_BYTES.saturating_sub(self.bytes) }
    }

    /// The `mass` of a part with this area, or nil if the whole goes by its density.
    fn share_of_mass(&self, whole: &Object, body: &Body, area: f64) -> Value {
        let has_mass = self.weight(whole).is_some_and(|(field, _)| field == Field::Mass);
        if has_mass { Value::Num((body.mass * area / body.shape.area()).clamp(1e-6, 1e15)) } else { Value::Nil }
    }

    /// Makes bodies of pieces of a land or a cutout. They start where they were, and move as they did. After an error
    /// there are none.
    pub(super) fn add_fragments(&mut self, whole: &Object, body: &Body, pieces: Vec<Piece>) -> Result<Vec<Id>, String> {
        let is_own = |field: Field| matches!(field, Field::Name | Field::Inertia) || RECIPE.contains(&field);
        let carried = whole.props.iter().filter(|(field, _)| !is_own(*field) && Kind::Cutout.field(*field).is_some());
        let (mut props, pose): (Props, _) = (carried.cloned().collect(), Pose::new(body.pos, body.angle));
        if whole.kind == Kind::Cutout {
            props.set(Field::Lifetime, self.get(whole, Field::Lifetime));
        }
        let mut ids = Vec::new();
        for (cut, centre) in pieces.into_iter().filter_map(Cut::centred) {
            props.set(Field::Mass, self.share_of_mass(whole, body, cut.contour.area));
            let vel =
                (body.vel + pose.turn(centre - body.shape.centre()).perp() * body.spin).clamp_length_max(TOP_SPEED);
            let mut fragment = Object::new(Id::NOBODY, Kind::Cutout, props.clone());
            fragment.contents.get_or_insert_default().cut = Some(Arc::new(cut));
            let motion = Body { pos: pose.place(centre), vel, angle: body.angle, spin: body.spin, ..Body::default() };
            let id = self.admit(fragment, motion).inspect_err(|_| ids.drain(..).for_each(|id| self.remove(id)))?;
            ids.push(id);
        }
        Ok(ids)
    }

    /// Ties each joint on a cutout to the fragment that is nearest to its anchor, unless what is left of the cutout is.
    fn hand_over_joints(&mut self, id: Id, rest: Option<&Cut>, fragments: &[Id]) -> Result<(), String> {
        let own = Pose::new(self.physics.body(id.slot).pos, self.physics.body(id.slot).angle);
        let rest =
            rest.map(|cut| Body { shape: Shape::Polygon(cut.contour.clone()), ..self.physics.body(id.slot).clone() });
        for joint in self.joints_of(id.slot).into_iter().filter(|_| !fragments.is_empty()) {
            let Some(props) = self.object(joint).filter(|it| it.kind.is(kinds::JOINTS)).map(|it| &it.props) else {
                continue;
            };
            let is_first = props.get(Field::A).and_then(Value::object) == Some(id);
            let (end, anchor) = if is_first { (Field::A, Field::AnchorA) } else { (Field::B, Field::AnchorB) };
            let point = own.place(props.get(anchor).and_then(Value::vector).unwrap_or_default());
            let distance =
                |body: &Body| body.placed().nearest(point, f64::INFINITY).map_or(f64::INFINITY, |it| it.distance);
            let heirs =
                rest.iter().map(|body| (id, body)).chain(fragments.iter().map(|id| (*id, self.physics.body(id.slot))));
            if let Some((heir, body)) =
                heirs.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1))).filter(|(heir, _)| *heir != id)
            {
                let place = Value::Vec(Pose::new(body.pos, body.angle).localize(point));
                self.write(joint.slot, [(end, Value::Object(heir)), (anchor, place)])?;
            }
        }
        Ok(())
    }

    /// After a save: a cutout whose top level has made it otherwise gets its new paint.
    pub(super) fn merge_cutout(&mut self, slot: u32, [old, new]: [&Arc<Cut>; 2]) -> Result<(), String> {
        if Arc::ptr_eq(old, new) || old.piece.looks_like(&new.piece) {
            return Ok(());
        }
        self.in_slot_mut(slot).contents.get_or_insert_default().cut = Some(new.clone());
        self.rebuild(slot)
    }
}
