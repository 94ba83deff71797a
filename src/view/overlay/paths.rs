//! Where each body has been, and where it will go. In world coordinates.

use super::*;
use glam::Vec2;
use std::collections::BTreeMap;

/// The most points that are drawn for all bodies together.
const MOST_POINTS: usize = 20_000;
/// The future has a dot for every so many ticks, so that their spacing shows the speed.
const TICKS_A_DOT: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Tense {
    Past,
    Future,
}

/// `ticks` has each body's serial number and place, a tick at a time, starting with the present.
pub fn paths(
    sketch: &mut Sketch,
    ticks: &[&[(u32, Vec2)]],
    tense: Tense,
    wrap: Option<DVec2>,
    frame: &crate::frame::Frame,
) {
    let stride = ticks.iter().map(|places| places.len()).sum::<usize>() / MOST_POINTS + 1;
    let mut tracks: BTreeMap<u32, Vec<DVec2>> = BTreeMap::new();
    for (serial, place) in ticks.iter().step_by(stride).copied().flatten() {
        tracks.entry(*serial).or_default().push(place.as_dvec2());
    }
    let (thin, is_light) = (1.0 / frame.camera.scale, frame.background.is_light());
    let color = match tense {
        Tense::Past => if is_light { Color::BLACK } else { Color::WHITE }.faded(0.45),
        Tense::Future => Color::rgb(if is_light { 0xd9480f } else { 0xffd166 }),
    };
    let is_step = |from: &DVec2, to: &DVec2| wrap.is_none_or(|size| (from - to).abs().cmplt(size / 2.0).all());
    for track in tracks.values().filter(|track| track.iter().any(|place| place.distance(track[0]) > thin)) {
        for stretch in track.chunk_by(is_step).filter(|stretch| stretch.len() > 1) {
            sketch.path(stretch, if tense == Tense::Past { color } else { color.faded(0.35) }, 1.3 * thin);
        }
        if tense == Tense::Future {
            track
                .iter()
                .step_by(TICKS_A_DOT)
                .skip(1)
                .for_each(|place| sketch.disc(*place, 2.0 * thin, Ink::fill(color)));
        }
    }
}
