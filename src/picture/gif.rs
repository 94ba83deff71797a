//! Writes a looping GIF a frame at a time. Each frame holds only the pixels that changed.

use super::Picture;
use super::palette::{Chooser, Run, rgb};
use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};
use std::io::{self, Write};
use std::ops::Range;

/// In hundredths of a second. Viewers stretch any shorter delay to ten.
const LEAST_DELAY: u32 = 2;
/// Unlike every colour, so that all of the first picture counts as changed.
const UNSEEN: u32 = u32::MAX;
const RGB: u32 = 0xff_ffff;

pub struct GifWriter<W: Write> {
    encoder: Encoder<W>,
    width: usize,
    /// The colours of the last picture that was kept, and when it started.
    last: Vec<u32>,
    last_start: Option<f64>,
    /// The frame on show. It is written when it ends, since only then is its delay known.
    showing: Option<Frame<'static>>,
    /// The delays written so far. Each is measured from here, so that rounding never adds up.
    written: u32,
    chooser: Chooser,
}

impl<W: Write> GifWriter<W> {
    pub fn new(out: W, width: usize, height: usize) -> io::Result<Self> {
        let (Ok(columns @ 1..), Ok(rows @ 1..)) = (u16::try_from(width), u16::try_from(height)) else {
            return Err(invalid(format!("a GIF can't be {width}×{height} pixels")));
        };
        let mut encoder = Encoder::new(out, columns, rows, &[]).map_err(to_io)?;
        encoder.set_repeat(Repeat::Infinite).map_err(to_io)?;
        let last = vec![UNSEEN; width * height];
        Ok(Self { encoder, width, last, last_start: None, showing: None, written: 0, chooser: Chooser::default() })
    }

    /// Whether a frame that starts at this time would be kept. Of 60 a second, every other one is.
    pub fn wants(&self, seconds: f64) -> bool {
        self.last_start.is_none_or(|last| (seconds - last) * 100.0 > f64::from(LEAST_DELAY) - 1e-6)
    }

    /// Adds a picture that starts at this time, if it is wanted.
    pub fn push(&mut self, picture: &Picture, seconds: f64) -> io::Result<()> {
        if picture.width != self.width || picture.pixels.len() != self.last.len() {
            return Err(invalid("a GIF's frames must all have the same size".into()));
        }
        if self.wants(seconds) {
            self.last_start = Some(seconds);
            if let Some((columns, rows)) = self.changed_area(picture) {
                self.write_showing(seconds)?;
                self.showing = Some(self.take_changes(picture, columns, rows));
            }
        }
        Ok(())
    }

    /// Ends the last frame at this time, and the file.
    pub fn finish(mut self, seconds: f64) -> io::Result<W> {
        self.showing.get_or_insert_with(blank);
        self.write_showing(seconds)?;
        let mut out = self.encoder.into_inner().map_err(to_io)?;
        out.flush()?;
        Ok(out)
    }

    fn write_showing(&mut self, until: f64) -> io::Result<()> {
        let end = (until * 100.0).round() as u32;
        while let Some(mut frame) = self.showing.take() {
            frame.delay = end.saturating_sub(self.written).clamp(LEAST_DELAY, u16::MAX.into()) as u16;
            self.encoder.write_frame(&frame).map_err(to_io)?;
            self.written = self.written.saturating_add(frame.delay.into());
            // One delay holds only eleven minutes.
            self.showing = (end.saturating_sub(self.written) >= LEAST_DELAY).then(blank);
        }
        Ok(())
    }

    fn changed_area(&self, picture: &Picture) -> Option<(Range<usize>, Range<usize>)> {
        let differs = |(new, old): (&u32, &u32)| new & RGB != *old;
        let lines = picture.pixels.chunks(self.width).zip(self.last.chunks(self.width));
        let spans = lines.enumerate().filter_map(|(y, (new, old))| {
            let (first, last) = (new.iter().zip(old).position(differs)?, new.iter().zip(old).rposition(differs)?);
            Some((first..last + 1, y..y + 1))
        });
        spans.reduce(|(all, rows), (span, row)| (all.start.min(span.start)..all.end.max(span.end), rows.start..row.end))
    }

    fn take_changes(&mut self, picture: &Picture, columns: Range<usize>, rows: Range<usize>) -> Frame<'static> {
        let (mut runs, mut starts) = (Vec::<Run>::new(), Vec::new());
        let places = rows.clone().flat_map(|y| y * self.width + columns.start..y * self.width + columns.end);
        for (offset, place) in places.enumerate() {
            let color = picture.pixels[place] & RGB;
            if std::mem::replace(&mut self.last[place], color) == color {
                continue;
            }
            match runs.last_mut().zip(starts.last()) {
                Some((run, start)) if run.0 == color && start + run.1 == offset => run.1 += 1,
                _ => {
                    runs.push((color, 1));
                    starts.push(offset);
                }
            }
        }
        let (palette, indices) = self.chooser.choose(&runs);
        let unchanged = palette.len() as u8;
        let mut buffer = vec![unchanged; columns.len() * rows.len()];
        for ((start, (_, length)), index) in starts.into_iter().zip(runs).zip(indices) {
            buffer[start..][..length].fill(index);
        }
        Frame {
            left: columns.start as u16,
            top: rows.start as u16,
            width: columns.len() as u16,
            height: rows.len() as u16,
            palette: Some(palette.into_iter().chain([0]).flat_map(rgb).collect()),
            transparent: Some(unchanged),
            buffer: buffer.into(),
            ..blank()
        }
    }
}

/// A frame that changes nothing.
fn blank() -> Frame<'static> {
    let frame = Frame::from_palette_pixels(1, 1, [0], [0; 3], Some(0));
    Frame { dispose: DisposalMethod::Keep, ..frame }
}

fn invalid(why: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, why)
}

/// Keeps the kind of a failed write, so that a full disk or a closed pipe can be told.
fn to_io(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use image::AnimationDecoder;

    const SIDE: usize = 128;

    fn picture(color: impl Fn(u32, u32) -> u32) -> Picture {
        let side = SIDE as u32;
        Picture::new(SIDE, SIDE, (0..side * side).map(|i| 0xff00_0000 | color(i % side, i / side)).collect())
    }

    fn record(ticks: u32, at: impl Fn(u32) -> Picture) -> Vec<u8> {
        let mut writer = GifWriter::new(Vec::new(), SIDE, SIDE).unwrap();
        (0..ticks).for_each(|tick| writer.push(&at(tick), f64::from(tick) / 60.0).unwrap());
        writer.finish(f64::from(ticks) / 60.0).unwrap()
    }

    /// What a viewer shows, and for how many milliseconds.
    fn watch(file: &[u8]) -> Vec<(Vec<u32>, u32)> {
        let frames = image::codecs::gif::GifDecoder::new(io::Cursor::new(file)).unwrap().into_frames();
        let pixels = |frame: &image::Frame| {
            frame.buffer().pixels().map(|pixel| u32::from_be_bytes(pixel.0).rotate_right(8)).collect()
        };
        frames.map(Result::unwrap).map(|frame| (pixels(&frame), frame.delay().numer_denom_ms().0)).collect()
    }

    #[test]
    fn flat_colours_are_exact_and_time_does_not_drift() {
        let at = |tick| picture(|x, y| if x == tick % 128 && y < 9 { 0xff6347 } else { 0x14181f + y / 16 });
        let file = record(600, at);
        let frames = watch(&file);
        assert_eq!(frames.len(), 300);
        let mut clock = 0;
        for ((pixels, delay), tick) in frames.into_iter().zip((0..).step_by(2)) {
            assert!(pixels == at(tick).pixels && delay >= 20);
            assert!((f64::from(clock) - f64::from(tick) / 0.06).abs() <= 5.0);
            clock += delay;
        }
        assert_eq!(clock, 10_000);
        assert!(file.len() < 300 * 100, "{} bytes", file.len());
        assert_eq!(gif::DecodeOptions::new().read_info(&file[..]).unwrap().repeat(), Repeat::Infinite);
    }

    #[test]
    fn something_that_crosses_a_rich_backdrop_leaves_no_trace() {
        let backdrop = |x: u32, y: u32| ((y * 2) << 16) | ((x / 64 * 90) << 8) | (y * 2 + x / 64);
        let at = |tick: u32| {
            picture(|x, y| match (x + 24).checked_sub(tick * 2) {
                Some(across @ ..24) if (40..90).contains(&y) => (across * 10) << 8 | y << 16 | 0xc0,
                _ => backdrop(x, y),
            })
        };
        let frames = watch(&record(80, at));
        assert!(frames[0].0 == frames[frames.len() - 1].0);
        for (shown, given) in frames[20].0.iter().zip(at(40).pixels) {
            assert!(rgb(*shown).iter().zip(rgb(given)).all(|(a, b)| a.abs_diff(b) <= 12));
        }
    }

    #[test]
    fn a_still_picture_is_one_frame_however_long() {
        assert_eq!(watch(&record(120, |_| picture(|x, _| x))).iter().map(|frame| frame.1).collect::<Vec<_>>(), [2000]);
        let mut writer = GifWriter::new(Vec::new(), SIDE, SIDE).unwrap();
        writer.push(&picture(|x, _| x), 0.0).unwrap();
        let frames = watch(&writer.finish(3600.0).unwrap());
        assert_eq!(frames.iter().map(|frame| frame.1).sum::<u32>(), 3_600_000);
        assert!(frames.iter().all(|frame| frame.0 == frames[0].0));
    }

    #[test]
    fn no_frames_make_a_whole_file_and_mistakes_are_errors() {
        assert_eq!(watch(&record(0, |_| unreachable!())).len(), 1);
        assert!(GifWriter::new(Vec::new(), 0, 5).is_err() && GifWriter::new(Vec::new(), 70_000, 5).is_err());
        assert!(GifWriter::new(Vec::new(), 5, 5).unwrap().push(&picture(|_, _| 0), 0.0).is_err());
        let mut full_disk = [0; 60];
        let mut writer = GifWriter::new(&mut full_disk[..], SIDE, SIDE).unwrap();
        writer.push(&picture(|x, _| x), 0.0).unwrap();
        assert_eq!(writer.finish(1.0).unwrap_err().kind(), io::ErrorKind::WriteZero);
    }
}
