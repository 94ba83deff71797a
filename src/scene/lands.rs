//! Lands: their size, their making, and the strokes that change them.

use super::access::whole_if_possible;
use super::object::Contents;
use super::sheets::scaled_size;
use super::{Field, Id, Kind, Object, Scene, Value};
use crate::land::{Brush, Change, Land, Recipe, Room, Stroke};
use crate::limits;
use crate::physics::Shape;
use crate::picture::{Color, Picture};
use glam::DVec2;
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// What makes two lands the same before any stroke. The weak pointers keep the pictures' addresses from being reused.
struct Made {
    pictures: [Option<Weak<Picture>>; 2],
    settings: (Option<Color>, f64, DVec2, bool),
    land: Weak<Land>,
}

/// The lands that something still uses, so that a reload need not make a large one again.
static MADE: Mutex<Vec<Made>> = Mutex::new(Vec::new());

/// A look and a mask, with every tile in use.
pub(super) fn bytes_for(size: DVec2) -> usize {
    (size.element_product() * 5.0) as usize
}

fn size_of(picture: &Picture) -> DVec2 {
    DVec2::new(picture.width as f64, picture.height as f64)
}

impl Scene {
    fn land_picture<'a>(&self, land: &'a Object) -> Option<&'a Arc<Picture>> {
        land.props.get(Field::Image).or(land.props.get(Field::Mask))?.picture()
    }

    fn land_size(&self, land: &Object) -> DVec2 {
        let natural = self.land_picture(land).map(|picture| size_of(picture));
        let [width, height] = [Field::Width, Field::Height].map(|field| land.props.number(field));
        match natural {
            Some(natural) if self.resolve(land, Field::Fit).is_true() => {
                natural * (self.size() / natural).min_element()
            }
            Some(natural) => scaled_size(natural, &land.props, DVec2::splat(self.number(land, Field::Scale))),
            None => DVec2::new(width.unwrap_or(self.size().x), height.unwrap_or(self.size().y)),
        }
    }

    /// A warning, if a key of its size is overruled by another.
    fn overruled_size(&self, land: &Object) -> Option<String> {
        let given =
            |fields: &[Field]| fields.iter().find(|field| land.props.get(**field).is_some()).map(|it| it.name());
        let (loser, winner) = match self.land_picture(land) {
            None => (given(&[Field::Scale])?, "no picture"),
            Some(_) if self.resolve(land, Field::Fit).is_true() => {
                (given(&[Field::Scale, Field::Width, Field::Height])?, "fit")
            }
            Some(_) => (given(&[Field::Scale])?, given(&[Field::Width, Field::Height])?),
        };
        Some(format!("{loser} has no effect on a land with {winner}"))
    }

    pub(super) fn land_shape(&mut self, slot: u32) -> Result<Shape, String> {
        self.warnings.extend(self.overruled_size(self.in_slot(slot)));
        let object = self.in_slot(slot);
        let pictures = [Field::Image, Field::Mask].map(|field| object.props.get(field).and_then(Value::picture));
        let settings = (
            object.props.get(Field::Sky).and_then(Value::color),
            self.number(object, Field::Threshold),
            self.land_size(object),
            self.is_pixelated(object.props.get(Field::Pixelated)),
        );
        let (sky, threshold, size, is_crisp) = settings;
        crate::picture::check_size(size.x.round(), size.y.round()).map_err(|why| format!("a land of {why}"))?;
        self.check_room(slot, bytes_for(size))?;

        let all_made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
        all_made().retain(|made| made.land.strong_count() > 0);
        let is_this = |made: &&Made| {
            made.settings == settings
                && (0..2).all(|i| made.pictures[i].as_ref().map(Weak::as_ptr) == pictures[i].map(Arc::as_ptr))
        };
        let known = all_made().iter().find(is_this).and_then(|made| made.land.upgrade());
        let base = match known {
            Some(base) => base,
            None => {
                let [picture, mask] = pictures.map(|picture| picture.map(|picture| &**picture));
                let base = Arc::new(
                    Land::new(&Recipe { picture, mask, sky, threshold, size, is_crisp })
                        .map_err(|why| format!("a land of {why}"))?,
                );
                all_made().push(Made {
                    pictures: pictures.map(|picture| picture.map(Arc::downgrade)),
                    settings,
                    land: Arc::downgrade(&base),
                });
                base
            }
        };
        if let Some((name, is_solid)) = object
            .props
            .get(Field::Mask)
            .or(object.props.get(Field::Image))
            .and_then(|name| Some((name, base.is_all_solid()?)))
        {
            let all = if is_solid { "solid" } else { "sky" };
            self.warnings.push(format!(
                "the land {name} is all {all}; name the colour that is empty with sky, or change threshold"
            ));
        }
        let ground = self.in_slot_mut(slot).contents.get_or_insert_default();
        let mut land = ground.base.insert(base).clone();
        // The pieces that came off are bodies already.
        let room = Room { bytes: limits::OBJECT_BYTES, ..Room::ENDLESS };
        ground.strokes.iter().try_for_each(|change| Arc::make_mut(&mut land).undergo(change, room).map(drop))?;
        Ok(Shape::Land(land))
    }

    /// About how much memory its lands keep alive that those of a `later` scene don't. What strokes have changed is left
    /// out, since the frames hold the same tiles.
    pub fn land_bytes_apart_from(&self, later: Option<&Scene>) -> usize {
        fn grounds(scene: &Scene) -> impl Iterator<Item = &Contents> {
            scene.land_slots.iter().filter_map(|slot| scene.in_slot(*slot).contents.as_deref())
        }
        let is_shared = |base: &Arc<Land>| {
            later.is_none_or(|later| {
                grounds(later).flat_map(|ground| &ground.base).any(|other| Arc::ptr_eq(base, other))
            })
        };
        // The land has a picture of about its own size behind it.
        let base = |ground: &Contents| {
            ground
                .base
                .iter()
                .filter(|base| !is_shared(base))
                .map(|base| 2 * bytes_for(base.bounds().size()))
                .sum::<usize>()
        };
        grounds(self).map(|ground| size_of_val(&ground.strokes[..]) + base(ground)).sum()
    }

    /// The colour of the paper that a land was drawn on. Without it, dark ink would be lost on the default background.
    pub(super) fn paper(&self) -> Option<Color> {
        let unnamed = self.land_slots.iter().filter(|slot| self.in_slot(**slot).props.get(Field::Sky).is_none());
        unnamed
            .filter_map(|slot| self.in_slot(*slot).contents.as_ref()?.base.as_ref()?.sky())
            .find(|sky| sky.is_pale_grey())
    }

    pub(super) fn land_field(&self, object: &Object, land: &Land, field: Field) -> Value {
        let (size, is_fitted) = (land.bounds().size(), self.resolve(object, Field::Fit).is_true());
        match (field, object.props.get(field)) {
            (Field::Sky, None) => land.sky().map_or(Value::Nil, Value::of_color),
            (_, Some(own)) if field == Field::Sky || !is_fitted => own.clone(),
            (Field::Scale, _) => {
                whole_if_possible(self.land_picture(object).map_or(1.0, |picture| size.x / picture.width as f64))
            }
            _ => whole_if_possible(size[usize::from(field == Field::Height)]),
        }
    }

    /// Fills a land or a cutout with a colour or, with `None`, carves it. The brush is in scene coordinates. Gives the pieces
    /// that come off.
    pub fn paint(&mut self, id: Id, brush: &Brush, paint: Option<Color>) -> Result<Vec<Id>, String> {
        let (object, body) = (self.in_slot(id.slot), self.physics.body(id.slot));
        if object.kind == Kind::Cutout {
            return self.paint_cutout(id, brush, paint);
        } else if !brush.bounds().overlaps(&body.placed().bounds()) {
            return Ok(Vec::new());
        }
        let stroke = Stroke { brush: brush.seen_from(body.pose()), paint };
        let crumbles = paint.is_none() && self.resolve(object, Field::Crumble).is_true();
        self.change_land(id, if crumbles { Change::Cut(stroke) } else { Change::Stroke(stroke) })
    }

    pub fn loosen(&mut self, id: Id) -> Result<Vec<Id>, String> {
        self.change_land(id, Change::Loosening)
    }

    /// After an error the land is as it was.
    fn change_land(&mut self, id: Id, change: Change) -> Result<Vec<Id>, String> {
        // A brush that is held still would otherwise harden its own edge, and grow the list for ever.
        if self.in_slot(id.slot).contents.as_ref().is_some_and(|it| it.strokes.last() == Some(&change)) {
            return Ok(Vec::new());
        }
        let before = (!matches!(change, Change::Stroke(_))).then(|| self.physics.body(id.slot).clone());
        let (land, room) = (Object::new(id, Kind::Land, self.in_slot(id.slot).props.clone()), self.room_for_cutouts());
        let pieces = self.physics.paint(id.slot, &change, room);
        let fragments = match &before {
            Some(body) => pieces
                .and_then(|pieces| self.add_fragments(&land, body, pieces))
                .inspect_err(|_| self.physics.place(id.slot).shape = body.shape.clone())?,
            None => Vec::new(),
        };
        self.in_slot_mut(id.slot).contents.get_or_insert_default().strokes.push(change);
        Ok(fragments)
    }
}
