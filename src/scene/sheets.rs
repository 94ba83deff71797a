//! Which frame of a picture shows: its `cell`, `frame` and `animation`.

use super::units::TICKS_A_SECOND;
use super::{Field, Kind, Object, Props, Scene, Value};
use crate::picture::Picture;
use crate::spelling::suggestion;
use glam::DVec2;
use std::sync::Arc;

/// A picture, and how it is to be cut.
pub struct Sheet<'a> {
    /// The picture's file name, for messages.
    name: &'a Value,
    picture: &'a Arc<Picture>,
    cell: Option<[usize; 2]>,
}

impl<'a> Sheet<'a> {
    /// `None` if `image` is no picture.
    pub fn new(image: &'a Value, cell: Option<&Value>) -> Result<Option<Self>, String> {
        let Some(picture) = image.picture() else { return Ok(None) };
        let whole = DVec2::new(picture.width as f64, picture.height as f64);
        match cell.and_then(Value::pair) {
            Some(size) if size != size.round() || size.min_element() < 1.0 || size.cmpgt(whole).any() => {
                Err(format!("cell takes whole numbers of pixels that fit {image}, which is {} by {}", whole.x, whole.y))
            }
            size => Ok(Some(Self { name: image, picture, cell: size.map(|size| [size.x as usize, size.y as usize]) })),
        }
    }

    /// From a frame's number, which counts from 1, to its index.
    fn index(&self, what: &str, number: f64) -> Result<usize, String> {
        let count = self.picture.frame_count(self.cell);
        let advice = if count == 1 && self.cell.is_none() { "; give cell, the size of one frame" } else { "" };
        let frames = if count == 1 { "1 frame".into() } else { format!("{count} frames") };
        let is_there = (1.0..=count as f64).contains(&number);
        is_there
            .then(|| number as usize - 1)
            .ok_or_else(|| format!("{what} is {number}, and {} has {frames}{advice}", self.name))
    }

    /// The index of the frame that shows when the animation has run for this many ticks.
    pub fn shown(&self, frame: Option<&Value>, animation: Option<&Value>, ticks: u64) -> Result<usize, String> {
        match animation {
            Some(Value::Text(name)) => self.of_tag(&crate::files::text::readable(name), ticks),
            Some(keys @ Value::Table(_)) => {
                let number = |field| keys.entry(field).or(Kind::Animation.unset(field)).and_then(|it| it.number());
                let from = self.index("the animation's from", number(Field::From).unwrap_or(1.0))?;
                let to = number(Field::To)
                    .map_or(Ok(self.picture.frame_count(self.cell) - 1), |to| self.index("the animation's to", to))?;
                let (step, length) =
                    ((ticks as f64 / number(Field::Ticks).unwrap_or(1.0)) as usize, from.abs_diff(to) + 1);
                let step = if keys.entry(Field::Loop) == Some(Value::Bool(false)) {
                    step.min(length - 1)
                } else {
                    step % length
                };
                Ok(if from <= to { from + step } else { from - step })
            }
            _ => self.index("frame", frame.and_then(Value::number).unwrap_or(1.0)),
        }
    }

    fn of_tag(&self, name: &str, ticks: u64) -> Result<usize, String> {
        let Some(reel) = self.picture.reel.as_ref().filter(|_| self.cell.is_none()) else {
            return Err(
                "an animation by name needs an Aseprite file and no cell; for a sheet, write { from = 1, to = 4 }"
                    .into(),
            );
        };
        let unknown =
            || format!("{} has no tag '{name}'{}", self.name, suggestion(name, reel.tags.iter().map(|tag| &*tag.name)));
        let tag = reel.tags.iter().find(|tag| tag.name == name).ok_or_else(unknown)?;
        Ok(reel.frame_at(tag, ticks as f64 * 1000.0 / TICKS_A_SECOND))
    }

    pub fn frame(&self, index: usize) -> Arc<Picture> {
        self.picture.frame(self.cell, index)
    }

    pub fn numbered(&self, frame: &Value) -> Result<Arc<Picture>, String> {
        self.shown(Some(frame), None, 0).map(|index| self.frame(index))
    }
}

/// The size of a picture by `width` and `height`, or else by `scale`. With only one of the two it keeps its proportions.
pub(super) fn scaled_size(natural: DVec2, props: &Props, scale: DVec2) -> DVec2 {
    match [Field::Width, Field::Height].map(|field| props.number(field)) {
        [None, None] => natural * scale,
        [Some(width), None] => natural * width / natural.x,
        [None, Some(height)] => natural * height / natural.y,
        [Some(width), Some(height)] => DVec2::new(width, height),
    }
}

impl Scene {
    /// The index of the frame that the object shows now, and that frame. It has none without an `image`.
    pub fn shown_frame(&self, object: &Object) -> Result<Option<(usize, Arc<Picture>)>, String> {
        let given = |field| self.given(object, field);
        let Some(sheet) = given(Field::Image).map_or(Ok(None), |image| Sheet::new(image, given(Field::Cell)))? else {
            return Ok(None);
        };
        let start = object.props.number(Field::AnimationStart).map_or(object.born, |start| start as u64);
        // An object's own frame comes before its tag's animation.
        let animation = object
            .props
            .get(Field::Animation)
            .or(given(Field::Animation).filter(|_| object.props.get(Field::Frame).is_none()));
        let index = sheet.shown(given(Field::Frame), animation, self.age.saturating_sub(start))?;
        Ok(Some((index, sheet.frame(index))))
    }

    pub fn picture_of(&self, object: &Object) -> Option<Arc<Picture>> {
        self.shown_frame(object).ok().flatten().map(|(_, picture)| picture)
    }

    /// As it is drawn.
    pub fn sprite_size(&self, sprite: &Object) -> DVec2 {
        let own = self.picture_of(sprite).map_or(DVec2::ONE, |it| DVec2::new(it.width as f64, it.height as f64));
        scaled_size(own, &sprite.props, self.resolve(sprite, Field::Scale).pair().unwrap_or(DVec2::ONE))
    }

    pub fn is_pixelated(&self, own: Option<&Value>) -> bool {
        own.or(self.setting_props(Kind::Scene).get(Field::Pixelated)).is_some_and(Value::is_true)
    }

    /// The physics steps so far, by which animations run.
    pub fn age(&self) -> u64 {
        self.age
    }
}
