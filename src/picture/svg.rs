//! Draws an SVG at its own size. It can't read other files, and its text is in the embedded fonts on every machine.

use super::{Picture, check_size};
use crate::limits;
use crate::spelling::in_units;
use flate2::read::GzDecoder;
use image::ImageFormat;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, Font, FontData, FontFamily, FontKey, Group, ImageHrefResolver, ImageKind, Node, Paint};
use std::io::{Cursor, Read};

/// Elements within elements. The parser and the renderer both recurse.
const MOST_DEPTH: u32 = 256;
const STACK_BYTES: usize = 64 << 20;
/// What the renderer's layers and tiles may hold at one time.
const MOST_WORKING_PIXELS: f64 = 2.5 * limits::PIXELS as f64;

/// A compressed SVG is told by this much of its start.
const TELLING_BYTES: usize = 1 << 16;
/// Parts of the names of common fonts whose letters are all as wide.
const MONOSPACED: [&str; 6] = ["mono", "courier", "consol", "menlo", "monaco", " code"];

/// The first `most` bytes in a `.svgz` file, or as many as can be read.
fn unpacked(bytes: &[u8], most: usize) -> Option<Vec<u8>> {
    bytes.starts_with(b"\x1f\x8b").then(|| {
        let mut text = Vec::new();
        // The parser says so if it stops short.
        _ = GzDecoder::new(bytes).take(most as u64).read_to_end(&mut text);
        text
    })
}

pub fn is_svg(bytes: &[u8]) -> bool {
    let start = unpacked(bytes, TELLING_BYTES);
    let bytes = start.as_deref().unwrap_or(bytes);
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start();
    text.starts_with(b"<") && text.windows(4).any(|word| word == b"<svg" || word == b":svg")
}

pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let failure = || Err("its SVG can't be drawn".into());
    if cfg!(in_page) {
        return std::panic::catch_unwind(|| draw(bytes)).unwrap_or_else(|_| failure());
    }
    // A thread of its own has a stack of known size, and turns a panic in the renderer into an error.
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || draw(bytes));
        thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(failure)
    })
}

fn draw(bytes: &[u8]) -> Result<Picture, String> {
    let options = usvg::Options { max_depth: MOST_DEPTH, ..usvg::Options::default() };
    let usual = ImageHrefResolver::default_data_resolver();
    let image_href = ImageHrefResolver {
        resolve_string: Box::new(|_, _, _| None),
        resolve_data: Box::new(move |mime, data, options, resolvers| {
            bmp_as_png(&data).or_else(|| usual(mime, data, options, resolvers))
        }),
    };
    let unpacked = unpacked(bytes, limits::UNPACKED_SVG_BYTES + 1);
    if unpacked.as_ref().is_some_and(|text| text.len() > limits::UNPACKED_SVG_BYTES) {
        return Err(format!("unpacked, it is past the limit of {}", in_units(limits::UNPACKED_SVG_BYTES)));
    }
    let text = String::from_utf8_lossy(unpacked.as_deref().unwrap_or(bytes));
    let text = text.trim_start_matches('\u{feff}').trim_start();
    let tree = usvg::Tree::from_str(text, &options, &usvg::Resolvers { image_href, font: &DejaVu })
        .map_err(|error| format!("it is a damaged SVG ({error})"))?;
    let [width, height] = [tree.size().width(), tree.size().height()].map(|side| side.round().max(1.0));
    check_size(width.into(), height.into())?;
    let fit = Transform::from_scale(width / tree.size().width(), height / tree.size().height());
    if working_pixels(tree.root(), fit, f64::from(width * height)) > MOST_WORKING_PIXELS {
        let limit = MOST_WORKING_PIXELS / 1e6;
        return Err(format!("its layers, patterns and embedded pictures are past the limit of {limit} megapixels"));
    }
    let mut pixmap = Pixmap::new(width as u32, height as u32).ok_or("it is too wide to draw")?;
    resvg::render(&tree, fit, &mut pixmap.as_mut());
    let pixels = pixmap.pixels().iter().map(|p| u32::from_be_bytes([p.alpha(), p.red(), p.green(), p.blue()]));
    Ok(Picture::new(width as usize, height as usize, pixels.collect()))
}

/// resvg has no decoder for BMP.
fn bmp_as_png(data: &[u8]) -> Option<ImageKind> {
    let mut png = Cursor::new(Vec::new());
    image::load_from_memory_with_format(data, ImageFormat::Bmp).ok()?.write_to(&mut png, ImageFormat::Png).ok()?;
    Some(ImageKind::PNG(png.into_inner().into()))
}

/// About the most pixels that drawing the group holds at once, on a canvas of `canvas` pixels.
fn working_pixels(group: &Group, outer: Transform, canvas: f64) -> f64 {
    let transform = outer.pre_concat(group.transform());
    let area = |width: f32, height: f32, transform: Transform| {
        let (across, down) = transform.get_scale();
        f64::from(width * across).max(1.0) * f64::from(height * down).max(1.0)
    };
    let layer = group.layer_bounding_box().map_or(0.0, |bounds| area(bounds.width(), bounds.height(), transform));
    let own = match (group.should_isolate(), group.filters().is_empty()) {
        (false, _) => 0.0,
        (true, true) => layer.min(canvas),
        // A filter's layer may reach two canvases beyond each edge, and the filter works on a copy.
        (true, false) => 2.0 * layer.min(25.0 * canvas),
    };
    let of_paint = |paint: &Paint| {
        let Paint::Pattern(pattern) = paint else { return 0.0 };
        let transform = transform.pre_concat(pattern.transform());
        let tile = area(pattern.rect().width(), pattern.rect().height(), transform);
        tile + working_pixels(pattern.root(), transform, tile)
    };
    let children = group.children().iter().map(|node| match node {
        Node::Group(group) => working_pixels(group, transform, canvas),
        Node::Text(text) => working_pixels(text.flattened(), transform, canvas),
        Node::Path(path) => {
            path.fill().map_or(0.0, |fill| of_paint(fill.paint()))
                + path.stroke().map_or(0.0, |stroke| of_paint(stroke.paint()))
        }
        Node::Image(image) => match image.kind() {
            ImageKind::SVG(tree) => canvas + working_pixels(tree.root(), transform, canvas),
            _ => 2.0 * area(image.size().width(), image.size().height(), Transform::identity()),
        },
    });
    let masks = std::iter::successors(group.mask(), |mask| mask.mask());
    own + children.chain(masks.map(|mask| own + working_pixels(mask.root(), transform, canvas))).fold(0.0, f64::max)
}

struct DejaVu;

const REGULAR: FontKey = FontKey(0);
const BOLD: FontKey = FontKey(1);
const MONO: FontKey = FontKey(2);

impl usvg::FontResolver for DejaVu {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let is_monospaced = |family: &FontFamily| match family {
            FontFamily::Named(name) => MONOSPACED.iter().any(|part| name.to_lowercase().contains(part)),
            generic => *generic == FontFamily::Monospace,
        };
        Some(match font.weight() {
            _ if font.families().iter().any(is_monospaced) => MONO,
            600.. => BOLD,
            _ => REGULAR,
        })
    }

    fn select_fallback(&self, _: char, _: &Font, used: &[FontKey]) -> Option<FontKey> {
        (!used.contains(&REGULAR)).then_some(REGULAR)
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let file = match key {
            BOLD => dejavu::sans::bold(),
            MONO => dejavu::sans_mono::regular(),
            _ => dejavu::sans::regular(),
        };
        Some(FontData::new(file, 0))
    }
}

#[cfg(test)]
mod tests {
    use crate::picture::{Picture, decode, encode_png};

    fn svg(size: &str, content: &str) -> Result<Picture, String> {
        decode(
            format!("\u{feff}\n<?xml version='1.0'?><svg xmlns='http://www.w3.org/2000/svg' {size}>{content}</svg>")
                .as_bytes(),
        )
    }

    fn inked(content: &str) -> usize {
        svg("viewBox='0 0 60 30'", content).unwrap().pixels.iter().filter(|pixel| **pixel != 0).count()
    }

    #[test]
    fn it_is_drawn_at_its_own_size_with_alpha() {
        let picture =
            svg("width='4' height='2' viewBox='0 0 2 1'", "<rect width='1' height='1' fill='#f80'/>").unwrap();
        assert_eq!(picture.pixels, [0xffff8800, 0xffff8800, 0, 0].repeat(2));
    }

    #[test]
    fn text_is_drawn_whatever_font_it_names() {
        let text = |style| inked(&format!("<text y='22' font-size='20' {style}>Añ</text>"));
        assert!(text("font-family='No Such Font'") > 80);
        assert!(text("font-weight='bold'") > text(""));
        assert!(
            text("font-family='Courier New'") == text("font-family='monospace'")
                && text("font-family='Menlo'") != text("")
        );
    }

    #[test]
    fn a_compressed_one_is_read_up_to_a_limit() {
        let packed = |padding: usize| {
            let text =
                format!("<svg xmlns='http://www.w3.org/2000/svg' width='3' height='2'>{}</svg>", " ".repeat(padding));
            let mut file = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
            std::io::Write::write_all(&mut file, text.as_bytes()).unwrap();
            file.finish().unwrap()
        };
        assert!(crate::picture::is_picture(&packed(0)) && decode(&packed(0)).unwrap().width == 3);
        assert!(decode(&packed(crate::limits::UNPACKED_SVG_BYTES)).unwrap_err().contains("limit of 64 MiB"));
    }

    #[test]
    fn other_files_are_not_read_but_embedded_ones_are() {
        let png = encode_png(&Picture::new(1, 1, vec![0xffff0000]));
        let file = tempfile::Builder::new().suffix(".png").tempfile().unwrap();
        std::fs::write(&file, &png).unwrap();
        let image = |href: &str| inked(&format!("<image width='9' height='9' href='{href}'/>"));
        assert_eq!(image(file.path().to_str().unwrap()), 0);
        let mut bmp = std::io::Cursor::new(Vec::new());
        image::RgbImage::new(1, 1).write_to(&mut bmp, image::ImageFormat::Bmp).unwrap();
        for (format, file) in [("png", png), ("bmp", bmp.into_inner())] {
            let escaped: String = file.iter().map(|byte| format!("%{byte:02x}")).collect();
            assert_eq!(image(&format!("data:image/{format},{escaped}")), 81);
        }
    }

    #[test]
    fn what_would_take_too_much_memory_is_refused() {
        assert!(svg("width='1e6' height='1e6'", "").unwrap_err().contains("100 megapixels"));
        let pattern = "<pattern id='p' width='1e5' height='1e5' patternUnits='userSpaceOnUse'><circle r='1'/></pattern>\
                       <circle r='5' fill='url(#p)'/>";
        assert!(svg("width='9' height='9'", pattern).unwrap_err().contains("limit"));
    }

    #[test]
    fn broken_and_endlessly_nested_files_are_errors() {
        assert!(svg("", "<g>").unwrap_err().contains("damaged"));
        assert!(svg("", &("<g>".repeat(1_000_000) + &"</g>".repeat(1_000_000))).is_err());
    }
}
