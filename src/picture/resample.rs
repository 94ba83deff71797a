use super::Picture;
use glam::Vec4;

/// The picture at another size: averaged where it shrinks, interpolated between pixel centres where it grows.
pub fn resample(picture: &Picture, width: usize, height: usize) -> Picture {
    let columns: Vec<_> = (0..width).map(|x| weights(x, picture.width, width)).collect();
    let mut pixels = Vec::with_capacity(width * height);
    let mut line = vec![Vec4::ZERO; picture.width];
    for y in 0..height {
        line.fill(Vec4::ZERO);
        for (row, weight) in weights(y, picture.height, height) {
            for (sum, pixel) in line.iter_mut().zip(&picture.pixels[row * picture.width..]) {
                *sum += Vec4::from_array(pixel.to_le_bytes().map(f32::from)) * weight;
            }
        }
        pixels.extend(columns.iter().map(|taps| {
            let sum: Vec4 = taps.iter().map(|&(column, weight)| line[column] * weight).sum();
            u32::from_le_bytes((sum + 0.5).to_array().map(|channel| channel as u8))
        }));
    }
    Picture::new(width, height, pixels)
}

/// The picture at a larger size, with each of its pixels a block of one colour.
pub fn enlarged(picture: &Picture, width: usize, height: usize) -> Picture {
    let source = |index: usize, from: usize, to: usize| ((index as f64 + 0.5) * from as f64 / to as f64) as usize;
    let columns: Vec<_> = (0..width).map(|x| source(x, picture.width, width)).collect();
    let rows = (0..height).map(|y| &picture.pixels[source(y, picture.height, height) * picture.width..]);
    Picture::new(width, height, rows.flat_map(|row| columns.iter().map(|x| row[*x])).collect())
}

/// The source cells that make up cell `index` of the result, and the share of each.
fn weights(index: usize, from: usize, to: usize) -> Vec<(usize, f32)> {
    let step = from as f64 / to as f64;
    // A box one source cell wide, slid over the cells, is linear interpolation.
    let (centre, half) = ((index as f64 + 0.5) * step, step.max(1.0) / 2.0);
    let (start, end) = ((centre - half).max(0.0), (centre + half).min(from as f64));
    let share = |cell: usize| (end.min(cell as f64 + 1.0) - start.max(cell as f64)) / (end - start);
    (start as usize..(end.ceil() as usize).min(from)).map(|cell| (cell, share(cell) as f32)).collect()
}
