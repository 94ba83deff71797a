//! Fonts, in units of the text's size, with y pointing down from the baseline. harfrust lays the text out.

use glam::DVec2;
use harfrust::{Buffer, Direction, ShapeOptions, ShapePlan, ShapePlanKey, ShaperFont};
use kurbo::{BezPath, PathEl};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// Text is laid out a word at a time, so that most of it is found ready. A longer word is cut at this many bytes.
const LONGEST_WORD: usize = 256;
/// How many words, or outlines, a thread keeps.
const MOST_KEPT: usize = 20_000;
/// How far a flattened curve may be from the true one, in pixels.
const FLATNESS: f64 = 0.05;

type FontBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The embedded fonts.
#[derive(Clone, Copy)]
pub enum Face {
    Sans,
    Mono,
}

#[derive(Clone)]
pub struct Font(Arc<Loaded>);

struct Loaded {
    /// Names it in the threads' caches.
    number: u64,
    bytes: FontBytes,
    shaping: harfrust::Font,
    units: f64,
    ascent: f64,
    line_height: f64,
}

/// A word's glyphs, each with its place from the word's start.
#[derive(Default)]
pub struct Word {
    pub glyphs: Vec<(GlyphId, DVec2)>,
    pub width: f64,
}

type Contours = Rc<[Vec<DVec2>]>;

#[derive(Default)]
struct Cache {
    /// By the font's number, and whether they run from the right.
    words: HashMap<(u64, bool), HashMap<String, Rc<Word>>>,
    word_count: usize,
    plans: HashMap<u64, Vec<ShapePlan>>,
    outlines: HashMap<(u64, GlyphId, u32), Contours>,
}

thread_local! {
    static CACHE: RefCell<Cache> = RefCell::default();
}

impl Face {
    pub fn font(self) -> &'static Font {
        static FONTS: LazyLock<[Font; 2]> = LazyLock::new(|| {
            let load =
                |bytes: &'static [u8]| Font::load(Arc::new(bytes), Some([0.93, 1.25])).expect("it is a whole font");
            [dejavu::sans::regular(), dejavu::sans_mono::regular()].map(load)
        });
        &FONTS[self as usize]
    }
}

impl Font {
    /// From a TTF or OTF file.
    pub fn new(bytes: Arc<[u8]>) -> Result<Self, String> {
        Self::load(Arc::new(bytes), None)
    }

    /// `spacing` is the ascent and the line height, in place of the font's own.
    fn load(bytes: FontBytes, spacing: Option<[f64; 2]>) -> Result<Self, String> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let file = (*bytes).as_ref();
        if file.starts_with(b"wOF") {
            return Err("it is a WOFF font, and Carom reads TTF and OTF".into());
        }
        let font = FontRef::from_index(file, 0).map_err(|_| "it is not a TTF or OTF font")?;
        let metrics = font.metrics(Size::unscaled(), LocationRef::default());
        let is_whole = font
            .table_directory
            .table_records()
            .iter()
            .all(|table| table.length() == 0 || font.table_data(table.tag()).is_some());
        let shaping = harfrust::Font::new(bytes.clone(), 0).filter(|_| is_whole && metrics.units_per_em > 0);
        let shaping = shaping.ok_or("it is a damaged or truncated font")?;
        if font.outline_glyphs().format().is_none() || !font.charmap().has_map() {
            return Err("it has no outlines for its letters, and Carom draws no bitmap fonts".into());
        }
        let units = f64::from(metrics.units_per_em);
        let own = [metrics.ascent, metrics.ascent - metrics.descent + metrics.leading].map(|it| f64::from(it) / units);
        let [ascent, line_height] = spacing.unwrap_or(own);
        Ok(Self(Arc::new(Loaded { number: COUNT.fetch_add(1, Relaxed), bytes, shaping, units, ascent, line_height })))
    }

    /// From the top of a line to its baseline.
    pub fn ascent(&self) -> f64 {
        self.0.ascent
    }

    pub fn line_height(&self) -> f64 {
        self.0.line_height
    }

    /// Those of one line, from left to right.
    pub fn words<'a>(&'a self, line: &'a str) -> impl Iterator<Item = Rc<Word>> {
        let bidi =
            (!line.is_ascii()).then(|| unicode_bidi::ParagraphBidiInfo::new(line, None)).filter(|it| it.has_rtl());
        let runs = bidi.map_or(vec![(0..line.len(), false)], |bidi| {
            let (levels, runs) = bidi.visual_runs(0..line.len());
            runs.into_iter().map(|run| (run.clone(), levels[run.start].is_rtl())).collect()
        });
        runs.into_iter().flat_map(move |(run, is_from_right)| {
            let mut words: Vec<_> = line[run].split_inclusive(' ').flat_map(short_pieces).collect();
            is_from_right.then(|| words.reverse());
            words.into_iter().map(move |word| self.word(word, is_from_right))
        })
    }

    fn word(&self, text: &str, is_from_right: bool) -> Rc<Word> {
        CACHE.with_borrow_mut(|cache| {
            if let Some(word) = cache.words.get(&(self.0.number, is_from_right)).and_then(|words| words.get(text)) {
                return word.clone();
            } else if cache.word_count >= MOST_KEPT {
                *cache = Cache::default();
            }
            let word = Rc::new(self.shape(text, is_from_right, cache.plans.entry(self.0.number).or_default()));
            cache.words.entry((self.0.number, is_from_right)).or_default().insert(text.to_owned(), word.clone());
            cache.word_count += 1;
            word
        })
    }

    fn shape(&self, text: &str, is_from_right: bool, plans: &mut Vec<ShapePlan>) -> Word {
        let (font, mut buffer, mut word) = (&self.0.shaping, Buffer::new(), Word::default());
        let direction = if is_from_right { Direction::RightToLeft } else { Direction::LeftToRight };
        buffer.push_str(&text.replace('\t', "    ").replace(char::is_control, " "));
        buffer.set_direction(direction);
        buffer.guess_segment_properties();
        let key = ShapePlanKey::new(font, buffer.script(), direction);
        if !plans.iter().any(|plan| key.matches(plan)) {
            plans.push(ShapePlan::new(font, direction, buffer.script(), None, &[]));
        }
        let options = ShapeOptions::new().plan(plans.iter().find(|plan| key.matches(plan)));
        if harfrust::shape(&ShaperFont::new(font), &mut buffer, options).is_ok() {
            for (glyph, place) in buffer.glyph_infos().iter().zip(buffer.glyph_positions()) {
                let offset = DVec2::new(place.x_offset.into(), -f64::from(place.y_offset)) / self.0.units;
                word.glyphs.push((GlyphId::new(glyph.glyph_id), offset + DVec2::X * word.width));
                word.width += f64::from(place.x_advance) / self.0.units;
            }
        }
        word
    }

    /// Of one line.
    pub fn width(&self, line: &str) -> f64 {
        self.words(line).map(|word| word.width).sum()
    }

    /// The width of the widest line, and the height of all.
    pub fn measure(&self, text: &str) -> DVec2 {
        let width = text.lines().map(|line| self.width(line)).fold(0.0, f64::max);
        DVec2::new(width, text.lines().count().max(1) as f64 * self.line_height())
    }

    /// Breaks text into lines no wider than `room`: between words, or else within one that is wider by itself.
    pub fn wrap<'a>(&self, text: &'a str, room: f64) -> Vec<&'a str> {
        let mut lines = Vec::new();
        for line in text.lines() {
            let (mut start, mut end, mut width) = (0, 0, 0.0);
            for word in line.split_inclusive(' ') {
                let is_too_wide = self.width(word.trim_end()) > room;
                for piece in word.split_inclusive(|_| is_too_wide) {
                    if end > start && piece != " " && width + self.width(piece.trim_end()) > room + 1e-9 {
                        lines.push(line[start..end].trim_end());
                        (start, width) = (end, 0.0);
                    }
                    (end, width) = (end + piece.len(), width + self.width(piece));
                }
            }
            lines.push(&line[start..]);
        }
        lines
    }

    /// The rings of a glyph, with curves that look smooth at `size` pixels.
    pub fn outline(&self, glyph: GlyphId, size: f64) -> Rc<[Vec<DVec2>]> {
        let fineness = (size.clamp(16.0, 1024.0) as u32).next_power_of_two();
        CACHE.with_borrow_mut(|cache| {
            if cache.outlines.len() >= MOST_KEPT {
                cache.outlines.clear();
            }
            let trace = || self.trace(glyph, FLATNESS / f64::from(fineness)).into();
            cache.outlines.entry((self.0.number, glyph, fineness)).or_insert_with(trace).clone()
        })
    }

    fn trace(&self, glyph: GlyphId, tolerance: f64) -> Vec<Vec<DVec2>> {
        let (mut pen, mut rings) = (Pen(BezPath::new()), Vec::<Vec<DVec2>>::new());
        let outline =
            FontRef::from_index((*self.0.bytes).as_ref(), 0).ok().and_then(|font| font.outline_glyphs().get(glyph));
        if outline.is_some_and(|outline| outline.draw(Size::unscaled(), &mut pen).is_ok()) {
            let place = |point: kurbo::Point| DVec2::new(point.x, -point.y) / self.0.units;
            kurbo::flatten(&pen.0, tolerance * self.0.units, |piece| match piece {
                PathEl::MoveTo(point) => rings.push(vec![place(point)]),
                PathEl::LineTo(point) => rings.last_mut().into_iter().for_each(|ring| ring.push(place(point))),
                _ => {}
            });
        }
        rings
    }
}

impl std::fmt::Debug for Font {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Font({})", self.0.number)
    }
}

fn short_pieces(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, word) = word.split_at(word.floor_char_boundary(LONGEST_WORD));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}

struct Pen(BezPath);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quad_to((cx, cy), (x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.curve_to((cx0, cy0), (cx1, cy1), (x, y));
    }

    fn close(&mut self) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pairs_are_kerned_and_text_from_the_right_is_turned_round() {
        let font = Face::Sans.font();
        assert!(font.width("AV") < font.width("A") + font.width("V") - 0.03);
        let glyphs =
            |text| font.words(text).flat_map(|word| word.glyphs.clone()).map(|(glyph, _)| glyph).collect::<Vec<_>>();
        assert_eq!(glyphs("a אב ג"), ["a", " ", "ג", " ", "ב", "א"].map(glyphs).concat());
    }

    #[test]
    fn text_wraps_between_words_or_within_one_that_is_too_wide() {
        let font = Face::Mono.font();
        let lines = font.wrap("one two three\n\nabcdefghij k", font.width("1234567"));
        assert_eq!(lines, ["one two", "three", "", "abcdefg", "hij k"]);
    }

    #[test]
    fn a_file_that_is_no_whole_font_is_refused() {
        let file = dejavu::serif::regular();
        let refusal = |bytes: &[u8]| Font::new(bytes.into()).unwrap_err();
        assert!(Font::new(file.into()).unwrap().width("m") > 0.9);
        assert!(refusal(&file[..file.len() / 2]).contains("truncated") && refusal(b"wOF2....").contains("WOFF"));
        assert!(refusal(b"<html>").contains("not a TTF"));
    }
}
