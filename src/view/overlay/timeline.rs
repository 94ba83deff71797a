//! The strip that shows while a scene is paused, and can be dragged. It is thin, since things rest on a scene's floor.

use super::*;

const HEIGHT: f64 = 16.0;
/// What it takes of the window's height, with the line of text that a scene may have above it.
pub const ROOM: f64 = 40.0;
/// For the words to the left of the track.
const LABEL_WIDTH: f64 = 150.0;

pub struct Timeline {
    /// The first and last clock that can be shown.
    pub span: (u64, u64),
    pub cursor: u64,
    /// `world.tick` at the cursor.
    pub tick: u64,
    pub reloads: Vec<u64>,
}

pub fn area(window: DVec2) -> Bounds {
    Bounds { min: at(0.0, window.y - HEIGHT), max: window }
}

/// The ends of the track.
fn track(window: DVec2) -> (DVec2, DVec2) {
    let (left, middle) = (GAP + LABEL_WIDTH.min(window.x / 2.0), window.y - HEIGHT / 2.0);
    (at(left, middle), at((window.x - HEIGHT).max(left + 1.0), middle))
}

pub fn is_under(window: DVec2, pointer: DVec2) -> bool {
    area(window).distance_squared(pointer) == 0.0 && pointer.x >= track(window).0.x - GAP
}

pub fn clock_at(window: DVec2, (first, last): (u64, u64), pointer: DVec2) -> u64 {
    let (left, right) = track(window);
    first + (((pointer.x - left.x) / (right.x - left.x)).clamp(0.0, 1.0) * (last - first) as f64).round() as u64
}

pub fn draw(sketch: &mut Sketch, window: DVec2, timeline: &Timeline) {
    let (area, (left, right), (first, last)) = (area(window), track(window), timeline.span);
    let place =
        |clock: u64| left.lerp(right, if last > first { (clock - first) as f64 / (last - first) as f64 } else { 1.0 });
    let label = match last - timeline.cursor {
        0 => format!("Paused · tick {}", timeline.tick),
        ticks => format!("{:.2} s ago · tick {}", ticks as f64 / 60.0, timeline.tick),
    };
    sketch.rect(area.min, area.size(), Ink::fill(PANEL));
    let pen = Pen::new(11.0, BRIGHT);
    pen.write(sketch, pen.fit(&label, left.x), area.min + at(GAP / 2.0, 1.5));
    sketch.line(left, right, TRACK, 5.0);
    sketch.line(left, place(timeline.cursor), ACCENT, 5.0);
    for clock in timeline.reloads.iter().filter(|clock| (first..=last).contains(clock)) {
        sketch.line(place(*clock) - at(0.0, 6.0), place(*clock) + at(0.0, 6.0), YELLOW, 2.0);
    }
    sketch.disc(place(timeline.cursor), 6.0, Ink { fill: Color::WHITE, stroke: ACCENT, width: 2.0 });
}
