//! Live graphs, under the sliders. Plots that name no panel share one if they are of like size, so that they can be compared.

use super::*;
use crate::scene::Text;

/// How far back a graph reaches: ten seconds.
pub const PLOT_TICKS: usize = 600;
const COLORS: [u32; 6] = [0x4db5ff, 0xffc15e, 0x5fd3a6, 0xff8fc0, 0xb18cff, 0xff6b5b];
/// Plots share a graph if their largest values are within this factor.
const LIKE: f64 = 12.0;
/// The heights of a graph against time, of one against another value, and the least that either is squeezed to.
const HEIGHTS: [f64; 2] = [78.0, 130.0];
const LEAST_HEIGHT: f64 = 36.0;
const ROW: f64 = 16.0;
const LABEL_ROOM: f64 = 44.0;

pub struct Series {
    pub name: String,
    pub panel: Option<Text>,
    /// Whether x is the script's. Otherwise it counts ticks, with 0 for now.
    pub has_x: bool,
    /// Newest first.
    pub points: Vec<DVec2>,
}

impl Series {
    fn peak(&self) -> DVec2 {
        self.points.iter().fold(DVec2::ZERO, |peak, point| point.abs().max(peak))
    }

    fn goes_with(&self, other: &Self) -> bool {
        let is_like = (self.peak().min(other.peak()) * LIKE).cmpge(self.peak().max(other.peak()));
        (&self.panel, self.has_x) == (&other.panel, other.has_x)
            && (self.panel.is_some() || (is_like.y && (is_like.x || !self.has_x)))
    }
}

type Graph<'a> = Vec<(&'a Series, Color)>;

fn title(graph: &Graph) -> Option<String> {
    graph[0].0.panel.as_ref().map(|panel| crate::files::text::readable(panel).into_owned())
}

/// A panel's height without its graph.
fn trim_height(graph: &Graph) -> f64 {
    ROW * (graph.len() + usize::from(title(graph).is_some())) as f64 + 40.0
}

/// From the top right of `room`. Graphs are squeezed to fit, and those that still don't are left out.
pub fn plots(sketch: &mut Sketch, room: Bounds, all: &[Series]) {
    let mut graphs: Vec<Graph> = Vec::new();
    for (series, color) in all.iter().zip(COLORS.into_iter().cycle().map(Color::rgb)) {
        match graphs.iter_mut().find(|graph| graph.len() < COLORS.len() && series.goes_with(graph[0].0)) {
            Some(graph) => graph.push((series, color)),
            None => graphs.push(vec![(series, color)]),
        }
    }
    let full_height = |graph: &Graph| HEIGHTS[usize::from(graph[0].0.has_x)];
    let spare = room.size().y - graphs.iter().map(|graph| trim_height(graph) + GAP).sum::<f64>();
    let squeeze = (spare / graphs.iter().map(full_height).sum::<f64>()).min(1.0);
    let mut top = room.min.y + GAP;
    for graph in graphs {
        let size = at(sliders::WIDTH, trim_height(&graph) + (full_height(&graph) * squeeze).floor().max(LEAST_HEIGHT));
        if top + size.y > room.max.y {
            break;
        }
        draw_graph(sketch, at(room.max.x - size.x - GAP, top), size, &graph);
        top += size.y + GAP;
    }
}

/// Round numbers that enclose the values.
fn scale(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let (low, high) = (low.clamp(-1e300, 1e300), high.clamp(-1e300, 1e300));
    // A value that hardly changes should look flat.
    let span = (high - low).max(0.02 * high.abs().max(low.abs()));
    let step = if span > 1e-300 { libm::exp10(libm::log10(span).floor()) / 5.0 } else { 1.0 };
    // A value a hair past a round number is not worth a whole step.
    let bottom = (low / step + 0.05).floor() * step;
    (bottom, ((high / step).ceil() * step).max(bottom + (span / step).ceil().max(1.0) * step))
}

fn draw_graph(sketch: &mut Sketch, corner: DVec2, size: DVec2, graph: &Graph) {
    panel(sketch, corner, size);
    let (mut row, has_x) = (corner + at(GAP, 7.0), graph[0].0.has_x);
    if let Some(title) = title(graph) {
        let pen = Pen::new(12.0, Color::WHITE);
        pen.write(sketch, pen.fit(&title, size.x - GAP), row);
        row.y += ROW;
    }
    for (series, color) in graph {
        let pen = Pen::new(12.0, *color);
        pen.write(sketch, pen.fit(&series.name, size.x - 70.0), row);
        pen.aligned(1.0).write(sketch, short_number(series.points[0].y), row + at(size.x - 2.0 * GAP, 0.0));
        row.y += ROW;
    }
    let area = Bounds { min: at(corner.x + LABEL_ROOM + 6.0, row.y + 9.5), max: corner + size - at(GAP, 23.5) };
    let points = || graph.iter().flat_map(|(series, _)| &series.points);
    let (left, right) = if has_x { scale(points().map(|point| point.x)) } else { (-(PLOT_TICKS as f64), 0.0) };
    let ((bottom, top), label) = (scale(points().map(|point| point.y)), Pen::new(10.0, DIM));
    let (low, high) = (at(left, bottom), at(right, top));
    let place = |share: DVec2| at(area.min.x, area.max.y) + share * area.size() * at(1.0, -1.0);
    for share in [0.0, 0.5, 1.0] {
        let (spot, value) = (place(DVec2::splat(share)), low.lerp(high, share));
        sketch.line(at(area.min.x, spot.y), at(area.max.x, spot.y), TRACK, 1.0);
        label.aligned(1.0).write(sketch, short_number(value.y), at(area.min.x - 4.0, spot.y - 6.0));
        let across = match (has_x, value.x) {
            (true, x) => {
                sketch.line(at(spot.x, area.min.y), at(spot.x, area.max.y), TRACK, 1.0);
                short_number(x)
            }
            (false, 0.0) => "now".into(),
            (false, ticks) => format!("−{} s", -ticks / 60.0),
        };
        label.aligned(share).write(sketch, across, at(spot.x, area.max.y + 4.0));
    }
    for (series, color) in graph {
        let spot = |point: &DVec2| place(((point - low) / (high - low)).clamp(DVec2::ZERO, DVec2::ONE));
        sketch.path(series.points.iter().map(spot).collect::<Vec<_>>(), *color, 1.3);
        has_x.then(|| sketch.disc(spot(&series.points[0]), 2.5, Ink::fill(*color)));
    }
}
