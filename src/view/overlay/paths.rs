//! Where each body has been, and where it will go. In world coordinates.

use super::*;
use crate::frame::Frame;
use glam::Vec2;
use std::collections::BTreeMap;

/// The most points that are drawn for all bodies together.
const MOST_POINTS: usize = 20_000;
/// The future has a dot for every so many ticks, so that their spacing shows the speed.
const TICKS_A_DOT: usize = 3;
/// In pixels. Water that goes less far is only rocking.
const SHORTEST_STREAK: f64 = 30.0;
/// Set in the serial number of a drop that stands for the water round it.
pub const TRACER: u32 = 1 << 31;

#[derive(Clone, Copy, PartialEq)]
pub enum Tense {
    Past,
    Future,
}

/// Each tick has the serial number and the place of each body and tracer. The present comes first.
type Ticks<'a> = &'a [&'a [(u32, Vec2)]];

fn tracks(ticks: Ticks, of_tracers: bool) -> BTreeMap<u32, Vec<DVec2>> {
    let stride = ticks.iter().map(|places| places.len()).sum::<usize>() / MOST_POINTS + 1;
    let mut tracks: BTreeMap<u32, Vec<DVec2>> = BTreeMap::new();
    let places = ticks.iter().step_by(stride).copied().flatten();
    for (serial, place) in places.filter(|(serial, _)| (serial & TRACER != 0) == of_tracers) {
        tracks.entry(*serial).or_default().push(place.as_dvec2());
    }
    tracks
}

/// Where water will flow: faint lines, so that the bodies' paths stand out.
pub fn streaks(sketch: &mut Sketch, ticks: Ticks, frame: &Frame) {
    let thin = 1.0 / frame.camera.scale;
    let color = Color::rgb(if frame.background.is_light() { 0x0b4f8a } else { 0xcfeaff }).faded(0.4);
    let flows = |track: &&Vec<DVec2>| track.iter().any(|place| place.distance(track[0]) > SHORTEST_STREAK * thin);
    tracks(ticks, true).values().filter(flows).for_each(|track| sketch.path(&track[..], color, thin));
}

pub fn paths(sketch: &mut Sketch, ticks: Ticks, tense: Tense, wrap: Option<DVec2>, frame: &Frame) {
    let tracks = tracks(ticks, false);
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
