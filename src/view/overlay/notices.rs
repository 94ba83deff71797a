//! Panels of text: errors, help, progress and passing notes.

use super::*;
use crate::view::debug;

pub const DEBUG_WIDTH: f64 = 230.0;
/// What a passing note takes of the window's height.
pub const TOAST_ROOM: f64 = 34.0;
pub const BADGE: DVec2 = DVec2::new(140.0, 26.0);

pub struct Banner<'a> {
    /// What has become of the scene, and what to do about it.
    pub status: &'a str,
    pub place: String,
    pub message: &'a str,
    /// The line's number and text.
    pub source: Option<(usize, &'a str)>,
    pub hint: Option<&'a str>,
    pub callers: &'a [String],
}

fn lines(sketch: &mut Sketch, rows: &[(Pen, String)], mut top: DVec2) {
    for (pen, text) in rows {
        pen.write(sketch, text, top);
        top.y += row_height(pen);
    }
}

fn row_height(pen: &Pen) -> f64 {
    (pen.size * 1.45).round()
}

/// It gives its height, as `notice` does.
pub fn banner(sketch: &mut Sketch, window: DVec2, banner: &Banner) -> f64 {
    let (room, mut rows) = ((window.x - 4.0 * GAP).max(40.0), Vec::new());
    let mut add = |pen: Pen, text: &str, most: usize| {
        rows.extend(pen.wrap(text, room).into_iter().take(most).map(|line| (pen, line)))
    };
    add(Pen::new(15.0, Color::rgb(0xffb3ab)), &banner.place, 2);
    add(Pen::new(16.0, Color::WHITE), banner.message, 8);
    if let Some((line, source)) = banner.source {
        add(Pen::new(14.0, BRIGHT).mono(), &format!("{line:>4} │ {source}"), 3);
    }
    banner.hint.iter().for_each(|hint| add(Pen::new(14.0, YELLOW), &format!("Hint: {hint}"), 3));
    banner.callers.iter().take(3).for_each(|caller| add(Pen::new(13.0, DIM), &format!("called from {caller}"), 1));
    add(Pen::new(13.0, Color::rgb(0xd9b8b5)), banner.status, 2);
    strip(sketch, window, &rows, [Color(0xf040_1217), RED])
}

/// Something that the user should know of, though the scene runs on. `offer` says what can be done.
pub fn notice(sketch: &mut Sketch, window: DVec2, notices: &[String], offer: &str) -> f64 {
    const MOST: usize = 4;
    let (room, pen) = ((window.x - 4.0 * GAP).max(40.0), Pen::new(14.0, Color::WHITE));
    let mut texts: Vec<_> = notices.iter().take(MOST).map(|text| (pen, text.clone())).collect();
    texts.extend((notices.len() > MOST).then(|| (pen, format!("and {} more, in the terminal", notices.len() - MOST))));
    texts.push((Pen::new(13.0, YELLOW), offer.to_owned()));
    let wrapped = |(pen, text): &(Pen, String)| {
        pen.wrap(text, room).into_iter().take(2).map(|line| (*pen, line)).collect::<Vec<_>>()
    };
    strip(sketch, window, &texts.iter().flat_map(wrapped).collect::<Vec<_>>(), [Color(0xf03a_2e10), YELLOW])
}

/// Rows of text across the top of the window.
fn strip(sketch: &mut Sketch, window: DVec2, rows: &[(Pen, String)], [fill, edge]: [Color; 2]) -> f64 {
    let height = rows.iter().map(|(pen, _)| row_height(pen)).sum::<f64>() + 2.0 * GAP;
    sketch.rect(DVec2::ZERO, at(window.x, height), Ink::fill(fill));
    sketch.rect(at(0.0, height), at(window.x, 2.0), Ink::fill(edge));
    lines(sketch, rows, at(2.0 * GAP, GAP));
    height + 2.0
}

const KEYS: [(&str, &str); 12] = [
    ("F1", "this help"),
    ("F2", "shapes, contacts and timings"),
    ("F3", "sliders and plots"),
    ("F4", "the menu of bundled scenes"),
    ("F5", "restart; with Shift, replay your input from the start"),
    ("F6", "pause and resume; while paused, click and drag to edit"),
    ("F7  F8", "a tick back or forward; hold to scrub"),
    ("F9", "paths: the past and, while paused, the future"),
    ("F10", "start and stop a GIF"),
    ("F12", "screenshot"),
    ("Ctrl+Z", "while paused, undo an edit; with Shift, redo"),
    ("Buttons", "for all of these, point at the top left"),
];

/// `about` is what the scene says of itself, and `editing` how to change it.
pub fn help(sketch: &mut Sketch, window: DVec2, title: &str, about: &str, editing: &str, has_menu: bool) {
    let keys: Vec<_> = KEYS.into_iter().filter(|(key, _)| has_menu || *key != "F4").collect();
    let width = (window.x - 2.0 * GAP).clamp(60.0, 560.0);
    let size = (window / at(38.0, 34.0)).min_element().clamp(9.0, 14.0).floor();
    let (body, heading, room) = (Pen::new(size, BRIGHT), Pen::new(size + 5.0, Color::WHITE), width - 4.0 * GAP);
    let mut above = vec![(heading, heading.fit(title, room))];
    above.extend(body.wrap(about, room).into_iter().take(10).map(|line| (body, line)));
    let below: Vec<_> =
        body.wrap(editing, room).into_iter().take(4).map(|line| (Pen { color: YELLOW, ..body }, line)).collect();
    let height_of = |rows: &[(Pen, String)]| rows.iter().map(|(pen, _)| row_height(pen)).sum::<f64>() + GAP;
    let height = height_of(&above) + height_of(&below) + keys.len() as f64 * row_height(&body) + 3.5 * GAP;
    let corner = ((window - at(width, height)) / 2.0).max(DVec2::ZERO).round();
    sketch.rect(DVec2::ZERO, window, Ink::fill(Color(0x7000_0000)));
    panel(sketch, corner, at(width, height));
    let mut top = corner + at(2.0 * GAP, 1.5 * GAP);
    lines(sketch, &above, top);
    top.y += height_of(&above);
    for (key, meaning) in keys {
        Pen { color: ACCENT, ..body }.write(sketch, key, top);
        Pen { color: DIM, ..body }.write(sketch, body.fit(meaning, room - 3.0 * size), top + at(5.0 * size, 0.0));
        top.y += row_height(&body);
    }
    lines(sketch, &below, top + at(0.0, GAP));
}

/// A passing note at the bottom of the window, or above the timeline if that `is_there`.
pub fn toast(sketch: &mut Sketch, window: DVec2, text: &str, is_there: bool) {
    let pen = Pen::new(13.0, BRIGHT).aligned(0.5);
    let text = pen.fit(text, window.x - 4.0 * GAP);
    let (width, top) = (pen.width(&text) + 2.0 * GAP, window.y - 30.0 - if is_there { timeline::ROOM } else { 0.0 });
    panel(sketch, at((window.x - width) / 2.0, top), at(width, 26.0));
    pen.write(sketch, text, at(window.x / 2.0, top + 5.0));
}

pub fn progress(sketch: &mut Sketch, window: DVec2, text: &str, share: Option<f64>) {
    let pen = Pen::new(14.0, BRIGHT).aligned(0.5);
    let size = at(pen.width(text) + 4.0 * GAP, if share.is_some() { 56.0 } else { 40.0 });
    let corner = (window - size) / 2.0;
    panel(sketch, corner, size);
    pen.write(sketch, text, at(window.x / 2.0, corner.y + 11.0));
    if let Some(share) = share {
        let (left, right) = (corner + at(2.0 * GAP, 41.0), corner + at(size.x - 2.0 * GAP, 41.0));
        sketch.line(left, right, TRACK, 5.0);
        sketch.line(left, left.lerp(right, share.clamp(0.0, 1.0)), ACCENT, 5.0);
    }
}

pub fn recording_badge(sketch: &mut Sketch, corner: DVec2) {
    panel(sketch, corner, BADGE);
    sketch.disc(corner + at(15.0, 13.0), 5.0, Ink::fill(RED));
    Pen::new(13.0, BRIGHT).write(sketch, "GIF · F10 stops", corner + at(28.0, 5.0));
}

/// The figures, and what the debug view's colours mean.
pub fn debug_panel(sketch: &mut Sketch, corner: DVec2, figures: &[String]) {
    let pen = Pen::new(12.0, BRIGHT).mono();
    let colors = [debug::AWAKE, debug::ASLEEP, debug::FIXED, debug::SENSOR, debug::CONTACT, debug::VELOCITY];
    let legend = colors.into_iter().zip(["awake", "asleep", "fixed", "sensor", "contact and normal", "velocity"]);
    let legend = legend.map(|(color, meaning)| (Pen { color, ..pen }, format!("■ {meaning}")));
    let rows: Vec<_> = figures.iter().map(|figure| (pen, figure.clone())).chain(legend).collect();
    panel(sketch, corner, at(DEBUG_WIDTH, rows.len() as f64 * row_height(&pen) + 2.0 * GAP));
    lines(sketch, &rows, corner + GAP);
}
