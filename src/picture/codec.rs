use super::{Color, Picture, check_size, pack};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};
use std::io::Cursor;

/// Reads a picture of any known format, told by its content, and turns it upright.
pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    let format = format.ok_or("it is not a PNG, JPEG, GIF, BMP or WebP picture")?;
    let damaged = |error: image::ImageError| format!("it is damaged or truncated ({error})");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // Room for 16 bits a channel at the largest size that `check_size` lets through.
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(super::MAX_PIXELS * 10);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;
    if width == 0 || height == 0 {
        return Err("it has no pixels".into());
    }
    if format == ImageFormat::Jpeg && !jpeg_is_whole(bytes) {
        return Err("it is truncated: the JPEG data stops before its end".into());
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    let image = image.into_rgba8();
    let pixels = image.pixels().map(|&image::Rgba([r, g, b, a])| Color(pack([a, r, g, b].map(u32::from))).pixel());
    let lossy = format == ImageFormat::Jpeg || (format == ImageFormat::WebP && !is_lossless_webp(bytes));
    Ok(Picture { lossy, ..Picture::new(image.width() as usize, image.height() as usize, pixels.collect()) })
}

fn is_lossless_webp(bytes: &[u8]) -> bool {
    bytes.windows(4).take(64).any(|chunk| chunk == b"VP8L")
}

/// Walks the segments to the end marker. The decoder would fill a missing end with grey and say nothing.
fn jpeg_is_whole(bytes: &[u8]) -> bool {
    let mut at = 2;
    while let Some(&[first, marker]) = bytes.get(at..at + 2) {
        at += match (first, marker) {
            (0xff, 0xd9) => return true,
            // Skipping whole segments also skips the end marker of an embedded thumbnail.
            (0xff, 0xc0..=0xcf | 0xda..=0xfe) => match bytes.get(at + 2..at + 4) {
                Some(&[high, low]) => 2 + usize::from(u16::from_be_bytes([high, low])),
                _ => return false,
            },
            _ => 1,
        };
    }
    false
}

/// Writes the picture as an opaque PNG.
pub fn encode_png(picture: &Picture) -> Vec<u8> {
    let rgb: Vec<u8> =
        picture.pixels.iter().flat_map(|pixel| [(pixel >> 16) as u8, (pixel >> 8) as u8, *pixel as u8]).collect();
    let mut file = Vec::new();
    image::codecs::png::PngEncoder::new(&mut file)
        .write_image(&rgb, picture.width as u32, picture.height as u32, image::ExtendedColorType::Rgb8)
        .expect("a picture with pixels can be encoded into memory");
    file
}
