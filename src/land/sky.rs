//! Finds the sky in a picture that has no transparency, and makes it transparent.

use crate::picture::{Color, Picture, channels, pack};
use glam::Vec3;
use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

/// How far a channel may be from the sky's and still be sky, out of 255: in flat art, and in a photo or a JPEG.
const CLEAN_TOLERANCE: f32 = 10.0;
const NOISY_TOLERANCE: f32 = 42.0;
/// The most that lighting changes the sky from one block to the next.
const LIGHTING_STEP: f32 = 14.0;
/// Blocks along the longer side, in which the lighting is judged.
const BLOCKS: usize = 64;

/// The picture with its sky transparent, and the colour that was taken for sky, if one was.
pub fn cut_out(picture: &Picture, named: Option<Color>) -> (Cow<'_, Picture>, Option<Color>) {
    if named.is_none() && picture.has_transparency() {
        return (Cow::Borrowed(picture), None);
    }
    let sky = named.unwrap_or_else(|| commonest_along_top(picture));
    let noisy = picture.lossy || is_noisy(picture, rgb(sky.0));
    let lighting = noisy.then(|| Lighting::new(picture, rgb(sky.0)));
    let sky_at = |x: usize, y: usize| lighting.as_ref().map_or(rgb(sky.0), |lighting| lighting.at(x, y));
    let (width, height) = (picture.width, picture.height);
    let places = || (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));

    // How much each pixel stands out from the sky; 0 is sky.
    let contrast: Vec<u8> = (places().zip(&picture.pixels))
        .map(|((x, y), &pixel)| {
            let sky = sky_at(x, y);
            // Ink in a shadow stands out less, in proportion to the light.
            let dimming = (sky.max_element() / 200.0).clamp(0.6, 1.0);
            let tolerance = if noisy { NOISY_TOLERANCE * dimming } else { CLEAN_TOLERANCE };
            let difference = difference(rgb(pixel), sky);
            if difference > tolerance && pixel >> 24 > 0 { difference as u8 } else { 0 }
        })
        .collect();

    let pixels = places().zip(&picture.pixels).zip(&contrast).map(|(((x, y), &pixel), &own)| {
        if own == 0 {
            return 0;
        }
        let rows = y.saturating_sub(1)..(y + 2).min(height);
        let around = rows.flat_map(|y| &contrast[y * width..][x.saturating_sub(1)..(x + 2).min(width)]);
        let (least, most) = around.fold((255, 0), |(least, most), &value| (value.min(least), value.max(most)));
        if least > 0 || pixel >> 24 < 255 {
            return pixel;
        }
        // A pixel at the edge is a blend of sky and land: its contrast over its strongest neighbour's is the land's share.
        let alpha = f32::from(own) / f32::from(most);
        let land = (rgb(pixel) - sky_at(x, y) * (1.0 - alpha)).clamp(Vec3::ZERO, Vec3::splat(alpha * 255.0));
        pack([alpha * 255.0, land.x, land.y, land.z].map(|channel| channel as u32))
    });
    (Cow::Owned(Picture::new(width, height, pixels.collect())), Some(sky))
}

fn rgb(pixel: u32) -> Vec3 {
    let [_, r, g, b] = channels(pixel).map(|channel| channel as f32);
    Vec3::new(r, g, b)
}

fn difference(a: Vec3, b: Vec3) -> f32 {
    (a - b).abs().max_element()
}

/// The commonest colour within the commonest family of like colours, since noise makes each exact one rare.
fn commonest_along_top(picture: &Picture) -> Color {
    let mut counts = BTreeMap::new();
    for &pixel in picture.pixels[..picture.width].iter().step_by(picture.width.div_ceil(2048)) {
        *counts.entry(pixel).or_insert(0) += 1;
    }
    let family = |pixel: u32| -> u32 {
        counts
            .iter()
            .filter(|(other, _)| difference(rgb(pixel), rgb(**other)) <= 2.0 * CLEAN_TOLERANCE)
            .map(|(_, count)| count)
            .sum()
    };
    Color(counts.iter().max_by_key(|&(&pixel, &count)| (family(pixel) + count, pixel)).map_or(0, |(pixel, _)| *pixel))
}

/// Whether the sky's colour wavers from pixel to pixel, as in a photo, a scan or a gradient.
fn is_noisy(picture: &Picture, sky: Vec3) -> bool {
    let is_skyish = |pixel: u32| difference(rgb(pixel), sky) < NOISY_TOLERANCE;
    let diagonal = picture.pixels.iter().zip(picture.pixels.iter().skip(picture.width + 1)).step_by(7);
    let (mut pairs, mut unlike) = (0, 0);
    for (first, second) in diagonal.filter(|(first, second)| is_skyish(**first) && is_skyish(**second)) {
        pairs += 1;
        unlike += usize::from(first != second);
    }
    unlike * 25 > pairs
}

/// The sky's colour across a picture in uneven light.
struct Lighting {
    block: usize,
    columns: usize,
    rows: usize,
    colors: Vec<Vec3>,
}

impl Lighting {
    /// Spreads from the blocks that have the sky's colour. A block whose colour follows on from its neighbour's is sky
    /// in other light. Any other is land, and is given the colour that the sky had beside it, once no sky is left.
    fn new(picture: &Picture, sky: Vec3) -> Self {
        let block = picture.width.max(picture.height).div_ceil(BLOCKS).max(8);
        let (columns, rows) = (picture.width.div_ceil(block), picture.height.div_ceil(block));
        let typical: Vec<_> =
            (0..columns * rows).map(|i| median(picture, i % columns * block, i / columns * block, block)).collect();
        let is_seed = |i: &usize| difference(typical[*i], sky) <= LIGHTING_STEP;
        let mut queue: VecDeque<_> = (0..typical.len()).filter(is_seed).map(|i| (i, sky, false)).collect();
        let mut colors = vec![None; typical.len()];
        while let Some((i, beside, last_chance)) = queue.pop_front() {
            let is_sky = difference(typical[i], beside) <= LIGHTING_STEP;
            if colors[i].is_some() {
                continue;
            } else if !is_sky && !last_chance {
                queue.push_back((i, beside, true));
                continue;
            }
            let color = if is_sky { typical[i] } else { beside };
            colors[i] = Some(color);
            let (x, y) = (i % columns, i / columns);
            let around = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
            for (x, y) in around.into_iter().filter(|&(x, y)| x < columns && y < rows) {
                queue.push_front((y * columns + x, color, false));
            }
        }
        Self { block, columns, rows, colors: colors.into_iter().map(|color| color.unwrap_or(sky)).collect() }
    }

    fn at(&self, x: usize, y: usize) -> Vec3 {
        let between = |pixel: usize, count: usize| {
            let at = (pixel as f32 / self.block as f32 - 0.5).clamp(0.0, (count - 1) as f32);
            (at as usize, (at as usize + 1).min(count - 1), at - (at as usize) as f32)
        };
        let ((left, right, across), (top, bottom, down)) = (between(x, self.columns), between(y, self.rows));
        let row =
            |row: usize| self.colors[row * self.columns + left].lerp(self.colors[row * self.columns + right], across);
        row(top).lerp(row(bottom), down)
    }
}

/// The pixel of middle brightness in a block, which pen strokes don't shift.
fn median(picture: &Picture, left: usize, top: usize, block: usize) -> Vec3 {
    let step = block.div_ceil(12);
    let rows = (top..(top + block).min(picture.height)).step_by(step);
    let line =
        |y: usize| picture.pixels[y * picture.width..][left..(left + block).min(picture.width)].iter().step_by(step);
    let mut samples: Vec<u32> = rows.flat_map(line).copied().collect();
    samples.sort_by_key(|&pixel| channels(pixel).iter().sum::<u32>());
    rgb(samples[samples.len() / 2])
}
