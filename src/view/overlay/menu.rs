//! The menu of bundled scenes: a grid of cards, drawn as a frame of its own.

use super::*;
use crate::frame::{Frame, Image, Projection};
use crate::picture::Picture;
use std::sync::Arc;

pub const SIZE: DVec2 = DVec2::new(1192.0, 598.0);
/// How long a scene runs before its thumbnail is drawn.
pub const THUMBNAIL_TICKS: u64 = 90;
pub const THUMBNAIL: DVec2 = DVec2::new(152.0, 114.0);
pub const COLUMNS: usize = 7;
const PITCH: DVec2 = DVec2::new(164.0, 156.0);
const ABOUT_TOP: f64 = 560.0;

pub struct Card {
    pub name: &'static str,
    pub about: &'static str,
    /// `None` until it is drawn.
    pub thumbnail: Option<Arc<Picture>>,
}

fn area(index: usize) -> Bounds {
    let min = at(28.0, 84.0) + at((index % COLUMNS) as f64, (index / COLUMNS) as f64) * PITCH;
    Bounds { min, max: min + THUMBNAIL + at(0.0, 26.0) }
}

pub fn card_at(count: usize, point: DVec2) -> Option<usize> {
    (0..count).find(|index| area(*index).distance_squared(point) == 0.0)
}

pub fn frame(cards: &[Card], chosen: usize) -> Frame {
    let mut sketch = Sketch::default();
    Pen::new(34.0, Color::WHITE).write(&mut sketch, "Carom", at(28.0, 22.0));
    let advice = "Click a scene to play it. There, F1 shows the keys and F4 comes back here.";
    Pen::new(14.0, DIM).aligned(1.0).write(&mut sketch, advice, at(SIZE.x - 28.0, 26.0));
    for (index, card) in cards.iter().enumerate() {
        let (area, is_chosen) = (area(index), index == chosen);
        let edge = if is_chosen { ACCENT } else { PANEL_EDGE };
        rounded(&mut sketch, area.grown(2.0), 5.0, Ink { fill: Color::rgb(0x1b212b), stroke: edge, width: 2.0 });
        if let Some(picture) = card.thumbnail.clone() {
            let (pose, area) = (Pose::new(area.min, 0.0), Bounds { min: DVec2::ZERO, max: THUMBNAIL });
            sketch.image(Image::new(picture, pose, area));
        }
        let pen = Pen::new(14.0, if is_chosen { Color::WHITE } else { DIM });
        pen.write(&mut sketch, card.name, area.min + at(8.0, THUMBNAIL.y + 5.0));
    }
    let own = "To make your own:  carom new game  ·  carom game  ·  carom drawing.jpg";
    Pen::new(14.0, YELLOW).aligned(1.0).write(&mut sketch, own, at(SIZE.x - 28.0, 48.0));
    let about = Pen::new(15.0, BRIGHT).aligned(0.5);
    about.write(
        &mut sketch,
        cards.get(chosen).map_or(String::new(), |card| about.fit(card.about, SIZE.x)),
        at(SIZE.x / 2.0, ABOUT_TOP),
    );
    Frame { size: SIZE, background: Color::rgb(0x10141b), camera: Projection::IDENTITY, sketch }
}

#[test]
fn every_bundled_scene_has_room() {
    assert!(area(crate::files::bundled::scenes().len() - 1).max.y < ABOUT_TOP && area(COLUMNS - 1).max.x < SIZE.x);
}
