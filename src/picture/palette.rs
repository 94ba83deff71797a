//! Chooses the colours of a GIF's frames.

use quantette::color_map::{IndexedColorMap, NearestNeighborColorMap};
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use quantette::{PaletteBuf, PaletteSize};
use std::cmp::Reverse;
use std::collections::HashMap;

/// A frame's colours, less one for "unchanged".
const COLORS: usize = 255;
/// How many of the commonest colours are kept exact when there are too many to keep them all.
const EXACT: usize = 128;
/// A colour with this many pixels is an area, where a change of shade from frame to frame would show.
const AREA: usize = 48;
const MOST_REMEMBERED: usize = 1 << 18;

/// A colour as `0xRRGGBB`, and how many pixels have it.
pub type Run = (u32, usize);

#[derive(Default)]
pub struct Chooser {
    /// What each colour of an area was first shown as. Backdrop that something uncovers then matches what is round it.
    shown_as: HashMap<u32, u32>,
}

impl Chooser {
    /// A palette, and the index in it for each run.
    pub fn choose(&mut self, runs: &[Run]) -> (Vec<u32>, Vec<u8>) {
        if self.shown_as.len() > MOST_REMEMBERED {
            self.shown_as.clear();
        }
        let (given, given_places) = tally(runs.iter().copied());
        // However little of an area is uncovered, it counts as an area.
        let recalled = given
            .iter()
            .map(|&(color, count)| self.shown_as.get(&color).map_or((color, count), |&shown| (shown, count + AREA)));
        let (wanted, wanted_places) = tally(recalled);
        let palette = reduce(&wanted);
        let nearest = nearest_in(&palette, &wanted);
        let indices: Vec<u8> = wanted_places.iter().map(|&place| nearest[place]).collect();
        for (&(color, count), &index) in given.iter().zip(&indices) {
            let shown = palette[usize::from(index)];
            // A poor likeness is not worth keeping to.
            if count >= AREA && rgb(color).iter().zip(rgb(shown)).all(|(a, b)| a.abs_diff(b) <= 8) {
                self.shown_as.entry(color).or_insert(shown);
            }
        }
        (palette, given_places.iter().map(|&place| indices[place]).collect())
    }
}

pub fn rgb(color: u32) -> [u8; 3] {
    let [_, r, g, b] = color.to_be_bytes();
    [r, g, b]
}

/// The distinct colours with their totals, and where each run's colour is among them.
fn tally(runs: impl Iterator<Item = Run>) -> (Vec<Run>, Vec<usize>) {
    let (mut totals, mut known) = (Vec::new(), HashMap::new());
    let places = runs.map(|(color, count)| {
        let place = *known.entry(color).or_insert_with(|| {
            totals.push((color, 0));
            totals.len() - 1
        });
        totals[place].1 += count;
        place
    });
    let places = places.collect();
    (totals, places)
}

fn reduce(colors: &[Run]) -> Vec<u32> {
    let mut colors = colors.to_vec();
    colors.sort_unstable_by_key(|&(color, count)| (Reverse(count), color));
    let exact = match colors.len() {
        few @ ..=COLORS => few,
        _ => colors.iter().take(EXACT).take_while(|(_, count)| *count >= AREA).count(),
    };
    let mut palette: Vec<u32> = colors[..exact].iter().map(|(color, _)| *color).collect();
    // Weighing by the root of the count leaves some colours for small, bright things.
    let rest: Vec<_> = colors[exact..]
        .iter()
        .flat_map(|&(color, count)| std::iter::repeat_n(Srgb::<u8>::from(rgb(color)), count.isqrt()))
        .collect();
    if let Ok(clusters) = WuU8x3::run_slice(&rest, BinnerU8x3::<32, 32, 32>::new()) {
        let means = clusters.palette(PaletteSize::from_usize_clamped(COLORS - exact));
        palette.extend(means.iter().map(|mean| u32::from_be_bytes([0, mean.red, mean.green, mean.blue])));
    }
    palette
}

fn nearest_in(palette: &[u32], colors: &[Run]) -> Vec<u8> {
    let point = |color: u32| Srgb::<f32>::from(rgb(color).map(f32::from));
    let Ok(points) = PaletteBuf::new(palette.iter().copied().map(point).collect()) else { return Vec::new() };
    let map = NearestNeighborColorMap::new(points);
    colors.iter().map(|(color, _)| map.palette_index(&point(*color))).collect()
}
