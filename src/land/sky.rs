//! Finds the sky in a picture that has no transparency, and makes it transparent.

use crate::picture::{Color, Picture, channels, pack};
use glam::Vec3;
use std::borrow::Cow;
use std::collections::{BTreeMap, VecDeque};

/// How far a channel may be from the sky's and still be sky, out of 255: in flat art, and in a photo or a JPEG.
const CLEAN_TOLERANCE: f32 = 10.0;
const NOISY_TOLERANCE: f32 = 42.0;
/// The most that the sky changes from one block to the next: in any channel, or as a share of its light.
const SHADE: f32 = 14.0;
const SHADOW: f32 = 0.8;
/// Along a smoothed edge about half of the pixels are mostly sky. With less than this share of those, the edge is hard,
/// and what stands out less than its neighbour is only land of another colour.
const LEAST_FAINT: f32 = 0.05;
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
    let (width, height) = (picture.width, picture.height);
    let sky_along = |y: usize| lighting.as_ref().map_or_else(|| vec![rgb(sky.0); width], |light| light.along(y, width));

    // How much each pixel stands out from the sky; 0 is sky.
    let mut contrast = Vec::with_capacity(picture.pixels.len());
    for (y, row) in picture.pixels.chunks(width).enumerate() {
        contrast.extend(row.iter().zip(sky_along(y)).map(|(&pixel, sky)| {
            let tolerance = if noisy { tolerance_in_noise(sky) } else { CLEAN_TOLERANCE };
            let difference = difference(rgb(pixel), sky);
            if difference > tolerance && pixel >> 24 > 0 { difference as u8 } else { 0 }
        }));
    }

    // A lens or a JPEG smears an edge over more than one pixel.
    let edge = if noisy { 2 } else { 1 };
    let near = |at: usize, count: usize| at.saturating_sub(edge)..(at + edge + 1).min(count);
    let (mut pixels, mut rim, mut faint) = (picture.pixels.clone(), Vec::new(), 0);
    for (y, row) in pixels.chunks_mut(width).enumerate() {
        let rows = &contrast[near(y, height).start * width..near(y, height).end * width];
        let mut least = vec![u8::MAX; width];
        for line in rows.chunks(width) {
            least.iter_mut().zip(line).for_each(|(least, value)| *least = *value.min(least));
        }
        for (x, ((pixel, &own), sky)) in row.iter_mut().zip(&contrast[y * width..]).zip(sky_along(y)).enumerate() {
            if own == 0 {
                *pixel = 0;
            } else if *pixel >> 24 == 255 && least[near(x, width)].contains(&0) {
                let around = rows.chunks(width).flat_map(|line| &line[near(x, width)]).filter(|value| **value > 0);
                // Grain and a JPEG's ringing leave faint specks, which have less company than the thinnest line.
                let is_speck = noisy && f32::from(own) < 2.0 * NOISY_TOLERANCE && around.clone().count() < 5;
                // A pixel's contrast over its strongest neighbour's is the land's share of it.
                let share = f32::from(own) / f32::from(*around.max().unwrap_or(&own));
                rim.push((y * width + x, if is_speck { 0 } else { without_sky(*pixel, sky, share) }));
                faint += usize::from(share <= 0.5);
            }
        }
    }
    if noisy || faint as f32 > LEAST_FAINT * rim.len() as f32 {
        rim.into_iter().for_each(|(index, land)| pixels[index] = land);
    }
    (Cow::Owned(Picture::new(width, height, pixels)), Some(sky))
}

/// The land alone, out of a pixel that is a blend of land and sky.
fn without_sky(pixel: u32, sky: Vec3, share: f32) -> u32 {
    let land = (rgb(pixel) - sky * (1.0 - share)).clamp(Vec3::ZERO, Vec3::splat(share * 255.0));
    pack([share * 255.0, land.x, land.y, land.z].map(|channel| channel as u32))
}

/// Ink in a shadow stands out less, in proportion to the light.
fn tolerance_in_noise(sky: Vec3) -> f32 {
    NOISY_TOLERANCE * (sky.max_element() / 200.0).clamp(0.6, 1.0)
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

/// The sky's colour across a picture in uneven light, block by block.
struct Lighting {
    block: usize,
    columns: usize,
    rows: usize,
    colors: Vec<Vec3>,
}

impl Lighting {
    fn new(picture: &Picture, sky: Vec3) -> Self {
        let block = picture.width.max(picture.height).div_ceil(BLOCKS).max(12);
        let (columns, rows) = (picture.width.div_ceil(block), picture.height.div_ceil(block));
        let samples: Vec<_> =
            (0..columns * rows).map(|i| sample(picture, i % columns * block, i / columns * block, block)).collect();
        // Strokes pull one end of a block's range away from its middle: the dark end on paper, the light on a blackboard.
        let skew = |all: &Vec<Vec3>| (all[0] + all[all.len() - 1] - 2.0 * all[all.len() / 2]).element_sum();
        let thirds = if samples.iter().map(skew).sum::<f32>() < 0.0 { 2 } else { 1 };
        let colors = samples.iter().map(|all| all[all.len() * thirds / 3]);
        let lighting = Self { block, columns, rows, colors: colors.collect() };
        let mut is_sky = vec![false; columns * rows];

        let mut guesses = vec![sky; is_sky.len()];
        // Sky spreads from the top row. A second round takes in what land cuts off: a cave, or the inside of a ring.
        for (blocks, tolerance) in [(columns, SHADE), (columns * rows, tolerance_in_noise(sky))] {
            let found = (0..blocks).filter(|&i| difference(lighting.colors[i], guesses[i]) <= tolerance);
            lighting.spread(found.collect(), &mut is_sky);
            lighting.guess_behind_land(&is_sky, &mut guesses);
        }
        Self { colors: guesses, ..lighting }
    }

    fn around(&self, block: usize) -> impl Iterator<Item = usize> {
        let (x, y) = (block % self.columns, block / self.columns);
        let around = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        around.into_iter().filter(|&(x, y)| x < self.columns && y < self.rows).map(|(x, y)| y * self.columns + x)
    }

    /// Marks the blocks as sky, and all those whose colours follow on from theirs.
    fn spread(&self, mut found: Vec<usize>, is_sky: &mut [bool]) {
        while let Some(block) = found.pop() {
            if !std::mem::replace(&mut is_sky[block], true) {
                found.extend(self.around(block).filter(|&i| is_in_other_light(self.colors[i], self.colors[block])));
            }
        }
    }

    /// Gives each block of sky its own colour, and each other block the mean of its neighbours nearer to the sky.
    fn guess_behind_land(&self, is_sky: &[bool], guesses: &mut [Vec3]) {
        let mut steps: Vec<_> = is_sky.iter().map(|&is_sky| if is_sky { 0 } else { usize::MAX }).collect();
        let mut queue: VecDeque<_> = (0..is_sky.len()).filter(|&block| is_sky[block]).collect();
        while let Some(block) = queue.pop_front() {
            let nearer = || self.around(block).filter(|&other| steps[other] < steps[block]);
            guesses[block] = match nearer().count() {
                0 => self.colors[block],
                count => nearer().map(|other| guesses[other]).sum::<Vec3>() / count as f32,
            };
            for other in self.around(block) {
                if steps[other] == usize::MAX {
                    steps[other] = steps[block] + 1;
                    queue.push_back(other);
                }
            }
        }
    }

    /// The sky's colour at each pixel of a row, blended between the middles of the blocks.
    fn along(&self, y: usize, width: usize) -> Vec<Vec3> {
        let place = (y as f32 / self.block as f32 - 0.5).clamp(0.0, (self.rows - 1) as f32);
        let (top, bottom) = (place as usize, (place as usize + 1).min(self.rows - 1));
        let at = |column: usize| {
            self.colors[top * self.columns + column].lerp(self.colors[bottom * self.columns + column], place.fract())
        };
        let mut row = vec![at(0); self.block / 2];
        for column in 0..self.columns {
            let (from, to) = (at(column), at((column + 1).min(self.columns - 1)));
            let step = (to - from) / self.block as f32;
            row.extend((0..self.block).map(|x| from + step * x as f32));
        }
        row.truncate(width);
        row
    }
}

/// Whether a colour could be the sky's beside it: much the same, or the same hue at the edge of a shadow.
fn is_in_other_light(color: Vec3, sky: Vec3) -> bool {
    let light = (color.element_sum() / sky.element_sum().max(1.0)).clamp(SHADOW, 1.0 / SHADOW);
    difference(color, sky) <= SHADE || difference(color, sky * light) <= SHADE / 2.0
}

/// Colours from all over a block, darkest first.
fn sample(picture: &Picture, left: usize, top: usize, block: usize) -> Vec<Vec3> {
    let step = block.div_ceil(12);
    let rows = (top..(top + block).min(picture.height)).step_by(step);
    let line =
        |y: usize| picture.pixels[y * picture.width..][left..(left + block).min(picture.width)].iter().step_by(step);
    let mut samples: Vec<Vec3> = rows.flat_map(line).map(|&pixel| rgb(pixel)).collect();
    samples.sort_by_key(|color| color.element_sum() as i32);
    samples
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::picture::decode;

    const WIDTH: usize = 480;
    const HEIGHT: usize = 360;

    fn places() -> impl Iterator<Item = (f32, f32)> {
        (0..WIDTH * HEIGHT).map(|i| ((i % WIDTH) as f32, (i / WIDTH) as f32))
    }

    fn paint(color: impl Fn(f32, f32) -> Vec3) -> Picture {
        let pixel = |color: Vec3| pack([255.0, color.x, color.y, color.z].map(|part| part.clamp(0.0, 255.0) as u32));
        Picture::new(WIDTH, HEIGHT, places().map(|(x, y)| pixel(color(x, y))).collect())
    }

    /// The picture with grain, saved as a JPEG.
    fn photograph(picture: &Picture) -> Picture {
        let mut grain = 1u32;
        let bytes = picture.pixels.iter().flat_map(|&pixel| {
            grain = grain.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            (rgb(pixel) + (grain >> 28) as f32 - 8.0).to_array().map(|part| part as u8)
        });
        let mut file = Vec::new();
        image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, 75)
            .encode(&bytes.collect::<Vec<_>>(), WIDTH as u32, HEIGHT as u32, image::ExtendedColorType::Rgb8)
            .unwrap();
        decode(&file).unwrap()
    }

    /// Checks every pixel away from the edges. A speck would stop a ball; a few pinholes would not.
    #[track_caller]
    fn assert_solid(picture: &Picture, named: Option<Color>, is_land: impl Fn(f32, f32) -> bool) {
        let (cut, _) = cut_out(picture, named);
        let wrong = |is_solid: bool, margin: i8| {
            let near = || (-margin..=margin).map(f32::from);
            let is_wrong = |&((x, y), pixel): &((f32, f32), &u32)| {
                (pixel >> 24 >= 128) == is_solid && near().all(|i| near().all(|j| is_land(x + i, y + j) != is_solid))
            };
            places().zip(&cut.pixels).filter(is_wrong).map(|(place, _)| place).collect::<Vec<_>>()
        };
        let (specks, pinholes) = (wrong(true, 4), wrong(false, 1));
        assert!(specks.is_empty() && pinholes.len() < 20, "solid at {specks:?}, sky at {pinholes:?}");
    }

    /// Ground, a cliff up the left border to the top, and a closed cave.
    fn is_hill(x: f32, y: f32) -> bool {
        (y > 200.0 + 30.0 * libm::sinf(x / 40.0) || x < 90.0) && libm::hypotf(x - 300.0, y - 300.0) > 30.0
    }

    /// Wavy lines, a closed ring, and a blot that is coloured in.
    fn is_ink(x: f32, y: f32) -> bool {
        ((y + 12.0 * libm::sinf(x / 30.0)) % 110.0 - 50.0).abs() < 2.0
            || (libm::hypotf(x - 380.0, y - 280.0) - 50.0).abs() < 2.0
            || libm::hypotf(x - 120.0, y - 200.0) < 45.0
    }

    #[test]
    fn a_plain_background_is_sky_even_where_land_touches_the_borders() {
        for sky in [0xff00ff, 0xffffff, 0x000000, 0x87ceeb] {
            let picture = paint(|x, y| rgb(if is_hill(x, y) { 0x6b4a2b } else { sky }));
            assert_eq!(cut_out(&picture, None).1, Some(Color::rgb(sky)));
            assert_solid(&picture, None, is_hill);
            assert_solid(&photograph(&picture), None, is_hill);
        }
    }

    #[test]
    fn a_named_sky_wins_and_transparency_needs_none() {
        let mut picture = paint(|x, y| rgb(if is_hill(x, y) { 0x6b4a2b } else { 0xffffff }));
        assert_solid(&picture, Some(Color::rgb(0x6b4a2b)), |x, y| !is_hill(x, y));
        picture.pixels[5000] = 0;
        assert!(matches!(cut_out(&picture, None), (Cow::Borrowed(_), None)));
    }

    #[test]
    fn a_sky_that_fades_toward_the_horizon_is_sky() {
        let sky = |y: f32| rgb(0x3070d0).lerp(rgb(0xd0e8ff), y / HEIGHT as f32);
        assert_solid(&paint(|x, y| if is_hill(x, y) { rgb(0x3a7d32) } else { sky(y) }), None, is_hill);
    }

    #[test]
    fn ink_is_solid_and_paper_is_not_in_any_light() {
        let lights: [fn(f32, f32) -> f32; 4] = [
            |x, _| 1.0 - 0.6 * x / WIDTH as f32,
            |_, y| 0.35 + 0.65 * y / HEIGHT as f32,
            |x, y| 1.0 - (libm::hypotf(x - 200.0, y - 150.0) / 440.0).powi(2),
            // The soft shadow of the phone itself.
            |x, y| 0.55 + 0.45 * ((libm::hypotf(x - 400.0, y - 360.0) - 150.0) / 30.0).clamp(0.0, 1.0),
        ];
        // Blue ballpoint, pencil and a red felt tip.
        for (light, ink) in lights.into_iter().flat_map(|light| [0x202a70, 0x808080, 0xd83030].map(|ink| (light, ink)))
        {
            let sheet = paint(|x, y| rgb(if is_ink(x, y) { ink } else { 0xece6d4 }) * light(x, y));
            assert_solid(&photograph(&sheet), None, is_ink);
        }
    }

    #[test]
    fn chalk_on_a_blackboard_is_solid() {
        let board = paint(|x, y| rgb(if is_ink(x, y) { 0xf0f0e8 } else { 0x28403a }) * (1.0 - x / 900.0));
        assert_solid(&photograph(&board), None, is_ink);
    }

    #[test]
    fn a_smoothed_edge_loses_the_colour_of_the_sky() {
        let picture = paint(|_, y| rgb(0xff00ff).lerp(rgb(0x008000), (y - 99.75).clamp(0.0, 1.0)));
        let [alpha, red, green, _] = channels(cut_out(&picture, None).0.pixels[100 * WIDTH + 9]);
        assert!(alpha.abs_diff(64) <= 1 && red <= 1 && green.abs_diff(32) <= 1, "{alpha} {red} {green}");
    }

    #[test]
    fn a_hard_edge_keeps_its_colours() {
        let land = |x: f32, y: f32| [0x747474, 0x323232, 0x32aa32][(x + y) as usize % 3];
        let picture = paint(|x, y| rgb(if is_hill(x, y) { land(x, y) } else { 0xff00ff }));
        let cut = cut_out(&picture, None).0;
        assert!(
            cut.pixels.iter().zip(&picture.pixels).all(|(cut, own)| *cut == if *own == 0xffff00ff { 0 } else { *own })
        );
    }

    #[test]
    fn a_single_pixel_is_all_sky() {
        for lossy in [false, true] {
            let mut picture = Picture::new(1, 1, vec![0xff123456]);
            picture.lossy = lossy;
            assert_eq!(cut_out(&picture, None).0.pixels, [0]);
        }
    }
}
