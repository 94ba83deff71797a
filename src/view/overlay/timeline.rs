//! The bar that shows while a scene is paused, and can be dragged.

use super::*;

pub const HEIGHT: f64 = 62.0;

/// Clearer than other panels, since whatever lies on a scene's floor is behind it.
const GLASS: Color = Color(0xa010_141b);

pub struct Timeline {
    /// The first and last clock that can be shown.
    pub span: (u64, u64),
    pub cursor: u64,
    /// `world.tick` at the cursor.
    pub tick: u64,
    pub reloads: Vec<u64>,
    pub shows_paths: bool,
}

pub fn area(window: DVec2) -> Bounds {
    Bounds { min: at(GAP, window.y - GAP - HEIGHT), max: window - GAP }
}

/// The ends of the track.
fn track(window: DVec2) -> (DVec2, DVec2) {
    let area = area(window);
    (area.min + at(16.0, 31.0), at((area.max.x - 16.0).max(area.min.x + 17.0), area.min.y + 31.0))
}

/// Only near the track, so that what lies on a scene's floor can be clicked through the rest.
pub fn is_under(window: DVec2, pointer: DVec2) -> bool {
    area(window).distance_squared(pointer) == 0.0 && (pointer.y - track(window).0.y).abs() <= 13.0
}

pub fn clock_at(window: DVec2, (first, last): (u64, u64), pointer: DVec2) -> u64 {
    let (left, right) = track(window);
    first + (((pointer.x - left.x) / (right.x - left.x)).clamp(0.0, 1.0) * (last - first) as f64).round() as u64
}

pub fn draw(sketch: &mut Sketch, window: DVec2, timeline: &Timeline) {
    let (area, (left, right), (first, last)) = (area(window), track(window), timeline.span);
    let place =
        |clock: u64| left.lerp(right, if last > first { (clock - first) as f64 / (last - first) as f64 } else { 1.0 });
    let ago = match last - timeline.cursor {
        0 => String::new(),
        ticks => format!(" · {:.2} s ago", ticks as f64 / 60.0),
    };
    pane(sketch, area.min, area.size(), GLASS);
    Pen::new(13.0, BRIGHT).write(sketch, format!("Paused · tick {}{ago}", timeline.tick), area.min + at(12.0, 6.0));
    sketch.line(left, right, TRACK, 5.0);
    sketch.line(left, place(timeline.cursor), ACCENT, 5.0);
    let reloads: Vec<_> = timeline.reloads.iter().filter(|clock| (first..=last).contains(clock)).collect();
    for clock in &reloads {
        sketch.line(place(**clock) - at(0.0, 6.0), place(**clock) + at(0.0, 6.0), YELLOW, 2.0);
    }
    sketch.disc(place(timeline.cursor), 6.5, Ink { fill: Color::WHITE, stroke: ACCENT, width: 2.0 });

    let small = Pen::new(12.0, BRIGHT);
    let paths = if timeline.shows_paths { "dots show the next 3 s" } else { "F9 shows the future" };
    let advice = format!("Click anything to edit it · drag this bar to move in time · F6 goes on from here · {paths}");
    small.write(sketch, small.fit(&advice, area.size().x - 12.0), area.min + at(12.0, 41.0));
    if !reloads.is_empty() && area.size().x > 360.0 {
        Pen { color: YELLOW, ..small }.aligned(1.0).write(
            sketch,
            "| a reload",
            at(area.max.x - 12.0, area.min.y + 7.0),
        );
    }
}
