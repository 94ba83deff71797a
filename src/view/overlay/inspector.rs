//! The panel that describes a selected object. Each function is given the `room` that it may take.

use super::*;
use crate::scene::Field;

pub const WIDTH: f64 = 270.0;
const HEAD: f64 = 50.0;
const ROW: f64 = 17.0;
const SMALL: Pen = Pen::new(12.0, DIM);
/// From the panel's left edge.
const VALUE_COLUMN: f64 = 92.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Control {
    None,
    Heading,
    /// It can be dragged.
    Number(Field),
    /// It can't, because the script works it out.
    Computed(Field),
    Tick(bool),
}

#[derive(Debug)]
pub struct Row {
    pub label: String,
    pub value: String,
    /// A unit, or where the value comes from.
    pub aside: String,
    pub control: Control,
}

#[derive(Debug, Default)]
pub struct Card {
    pub title: String,
    /// The file and line that made the object.
    pub place: String,
    pub rows: Vec<Row>,
    /// How many rows it is scrolled by.
    pub scroll: usize,
    pub footnote: String,
    pub is_warning: bool,
}

impl Card {
    fn footnote_lines(&self, room: Bounds) -> Vec<String> {
        SMALL.wrap(&self.footnote, room.size().x - 2.0 * GAP).into_iter().take(5).collect()
    }

    /// Its height without any row.
    fn frame_height(&self, room: Bounds) -> f64 {
        HEAD + self.footnote_lines(room).len() as f64 * ROW + 1.5 * GAP
    }

    pub fn hidden_rows(&self, room: Bounds) -> usize {
        let fitting = ((room.size().y - self.frame_height(room)) / ROW) as usize;
        // One row says that there are more.
        if fitting < self.rows.len() { self.rows.len() - fitting.saturating_sub(1) } else { 0 }
    }

    pub fn shown_rows(&self, room: Bounds) -> impl Iterator<Item = (&Row, Bounds)> {
        let hidden = self.hidden_rows(room);
        let rows = self.rows.iter().skip(self.scroll.min(hidden)).take(self.rows.len() - hidden);
        rows.zip(0..).map(move |(row, index)| {
            let min = room.min + at(0.0, HEAD + f64::from(index) * ROW);
            (row, Bounds { min, max: at(room.max.x, min.y + ROW) })
        })
    }

    pub fn area(&self, room: Bounds) -> Bounds {
        let rows = self.shown_rows(room).count() + usize::from(self.hidden_rows(room) > 0);
        Bounds { min: room.min, max: at(room.max.x, room.min.y + self.frame_height(room) + rows as f64 * ROW) }
    }

    pub fn row_at(&self, room: Bounds, pointer: DVec2) -> Option<&Row> {
        self.shown_rows(room).find(|(_, area)| area.distance_squared(pointer) == 0.0).map(|(row, _)| row)
    }

    pub fn draw(&self, sketch: &mut Sketch, room: Bounds) {
        let (area, inner, title) = (self.area(room), room.size().x - 2.0 * GAP, Pen::new(15.0, Color::WHITE));
        panel(sketch, area.min, area.size());
        title.write(sketch, title.fit(&self.title, inner), area.min + at(GAP, 8.0));
        let place = if self.place.is_empty() {
            String::new()
        } else {
            format!("made at {}", SMALL.fit_end(&self.place, inner - 56.0))
        };
        SMALL.write(sketch, place, area.min + at(GAP, 28.0));
        self.shown_rows(room).for_each(|(row, area)| draw_row(sketch, row, area));

        let lines = self.footnote_lines(room);
        let top = area.max.y - lines.len() as f64 * ROW - 0.5 * GAP;
        if let hidden @ 1.. = self.hidden_rows(room) {
            SMALL.write(sketch, format!("{hidden} more: turn the wheel"), at(area.min.x + GAP, top - GAP - ROW + 1.0));
        }
        sketch.line(at(area.min.x + GAP, top - 4.5), at(area.max.x - GAP, top - 4.5), TRACK, 1.0);
        let pen = Pen { color: if self.is_warning { YELLOW } else { DIM }, ..SMALL };
        for (line, index) in lines.into_iter().zip(0..) {
            pen.write(sketch, line, at(area.min.x + GAP, top + f64::from(index) * ROW));
        }
    }
}

fn draw_row(sketch: &mut Sketch, row: &Row, area: Bounds) {
    let (mut left, right) = (area.min + at(GAP, 1.0), area.max.x - GAP);
    match row.control {
        Control::Heading => {
            let pen = Pen::new(11.0, Color::WHITE);
            return pen.write(sketch, pen.fit(&row.label, right - left.x), left + at(0.0, 2.0));
        }
        Control::Tick(is_ticked) => {
            let square = Bounds { min: left + at(0.5, 1.5), max: left + at(11.5, 12.5) };
            rounded(
                sketch,
                square,
                2.0,
                Ink { fill: if is_ticked { ACCENT } else { Color::NONE }, stroke: ACCENT, width: 1.0 },
            );
            left.x += 17.0;
        }
        _ => {}
    }
    let column = area.min.x + VALUE_COLUMN;
    SMALL.write(sketch, SMALL.fit(&row.label, column - left.x + 8.0), left);
    let pen = Pen::new(12.0, if matches!(row.control, Control::Number(_)) { ACCENT } else { BRIGHT });
    let value = pen.fit(&row.value, right - column);
    let after = column + pen.width(&value) + 6.0;
    pen.write(sketch, value, at(column, left.y));
    if right - after > 24.0 {
        let pen = Pen::new(11.0, if matches!(row.control, Control::Computed(_)) { YELLOW } else { DIM });
        pen.write(sketch, pen.fit(&row.aside, right - after + 10.0), at(after, left.y + 1.0));
    }
}
