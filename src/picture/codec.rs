use super::{Color, Picture, aseprite, check_size, pack, svg};
use crate::limits;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageEncoder, ImageFormat, ImageReader};
use std::io::Cursor;

/// Whether a file that starts like this is a picture.
pub fn is_picture(start: &[u8]) -> bool {
    // Text may well start as a BMP does, with "BM", but it has no zeros.
    svg::is_svg(start)
        || aseprite::is_aseprite(start)
        || (start.contains(&0) && image::guess_format(start).is_ok_and(|format| format.reading_enabled()))
}

/// Reads a picture of any known format, told by its content, and turns it upright.
pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    if svg::is_svg(bytes) {
        return svg::decode(bytes);
    } else if aseprite::is_aseprite(bytes) {
        return aseprite::decode(bytes);
    }
    let format = image::guess_format(bytes).ok().filter(|format| format.reading_enabled());
    let format = format.ok_or("it is not a PNG, JPEG, GIF, BMP, WebP, SVG or Aseprite picture")?;
    let damaged = |error: image::ImageError| format!("it is damaged or truncated ({error})");
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    // Room for 16 bits a channel at the largest size that `check_size` lets through.
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(limits::PIXELS * 10);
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
    let exif = decoder.exif_metadata().ok().flatten();
    let exif = if format == ImageFormat::Png { png_chunk(bytes, b"eXIf") } else { exif.as_deref() };
    // Converters copy a JPEG's prefix along with the data.
    let orientation =
        exif.and_then(|exif| Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(exif)));
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation.unwrap_or(Orientation::NoTransforms));
    let image = image.into_rgba8();
    let pixels = image.pixels().map(|&image::Rgba([r, g, b, a])| Color(pack([a, r, g, b].map(u32::from))).pixel());
    let lossy = format == ImageFormat::Jpeg || (format == ImageFormat::WebP && !is_lossless_webp(bytes));
    Ok(Picture { lossy, ..Picture::new(image.width() as usize, image.height() as usize, pixels.collect()) })
}

/// The decoder knows only the chunks before the pixels, and ImageMagick writes EXIF after them.
fn png_chunk<'a>(file: &'a [u8], name: &[u8; 4]) -> Option<&'a [u8]> {
    let mut rest = file.get(8..)?;
    loop {
        let (length, after) = rest.split_first_chunk()?;
        let (own_name, after) = after.split_first_chunk()?;
        let (data, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
        if own_name == name {
            return Some(data);
        }
        // Past the checksum.
        rest = after.get(4..)?;
    }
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

#[cfg(test)]
mod tests {
    use super::*;

    /// 32×16, red on the left and blue on the right.
    fn flag() -> image::RgbImage {
        image::RgbImage::from_fn(32, 16, |x, _| image::Rgb(if x < 16 { [255, 0, 0] } else { [0, 0, 255] }))
    }

    fn file(format: ImageFormat) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        flag().write_to(&mut file, format).unwrap();
        file.into_inner()
    }

    fn is_red(pixel: u32) -> bool {
        pixel & 0xfff0_f0f0 == 0xfff0_0000
    }

    #[test]
    fn a_jpeg_whose_first_length_is_the_mark_of_aseprite_is_a_jpeg() {
        let jpeg = file(ImageFormat::Jpeg);
        let with_comment = [&jpeg[..2], b"\xff\xfe\xe0\xa5", &[b' '; 0xe0a5 - 2], &jpeg[2..]].concat();
        assert_eq!(decode(&with_comment).unwrap().width, 32);
    }

    #[test]
    fn every_format_is_told_by_content_and_none_loads_when_cut_short() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::Bmp, ImageFormat::WebP] {
            let file = file(format);
            let picture = decode(&file).unwrap();
            assert_eq!((picture.width, picture.height, picture.lossy), (32, 16, format == ImageFormat::Jpeg));
            assert!(is_red(picture.pixels[0]) && !is_red(picture.pixels[31]), "{format:?}");
            assert!((0..file.len() * 2 / 3).all(|length| decode(&file[..length]).is_err()), "{format:?}");
        }
        assert!(decode(b"<html>Not found</html>").unwrap_err().contains("not a PNG"));
    }

    #[test]
    fn a_photo_is_turned_upright() {
        let quarter_turn = b"\xff\xe1\0\x22Exif\0\0MM\0\x2a\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
        let (prefixed, exif) = (&quarter_turn[4..], &quarter_turn[10..]);
        let (jpeg, png) = (file(ImageFormat::Jpeg), file(ImageFormat::Png));
        let (named, mut checksum) = ([b"eXIf", exif].concat(), flate2::Crc::new());
        checksum.update(&named);
        let (pixels, end) = png.split_at(png.len() - 12);
        let png = [pixels, &(exif.len() as u32).to_be_bytes(), &named, &checksum.sum().to_be_bytes(), end].concat();
        let mut webp = Vec::new();
        let mut encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut webp);
        encoder.set_exif_metadata(prefixed.to_vec()).unwrap();
        encoder.write_image(&flag(), 32, 16, image::ExtendedColorType::Rgb8).unwrap();
        for file in [[&jpeg[..2], quarter_turn, &jpeg[2..]].concat(), png, webp] {
            let picture = decode(&file).unwrap();
            assert_eq!((picture.width, picture.height), (16, 32));
            assert!(is_red(picture.pixels[15]) && !is_red(picture.pixels[31 * 16]));
        }
    }

    #[test]
    fn a_huge_picture_is_refused_by_its_header() {
        let mut bmp = file(ImageFormat::Bmp);
        bmp[18..26].copy_from_slice(&[20_000u32.to_le_bytes(); 2].concat());
        assert!(decode(&bmp).unwrap_err().contains("100 megapixels"));
    }
}
