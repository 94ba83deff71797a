//! Live graphs, under the sliders. Plots of like size share one, so that they can be compared.

use super::*;

/// How far back a graph reaches: ten seconds.
pub const PLOT_TICKS: usize = 600;
const COLORS: [u32; 6] = [0x4db5ff, 0xffc15e, 0x5fd3a6, 0xff8fc0, 0xb18cff, 0xff6b5b];
/// Plots share a graph if their largest values are within this factor.
const LIKE: f64 = 12.0;
const HEIGHT: f64 = 78.0;
const LABEL_ROOM: f64 = 44.0;

pub struct Series {
    pub name: String,
    /// How many ticks ago, and the value, newest first.
    pub points: Vec<(usize, f64)>,
}

impl Series {
    fn peak(&self) -> f64 {
        self.points.iter().fold(0.0, |peak, (_, value)| value.abs().max(peak))
    }
}

pub fn plots(sketch: &mut Sketch, window: DVec2, mut top: f64, all: &[Series]) {
    let mut graphs: Vec<Vec<(&Series, Color)>> = Vec::new();
    for (series, color) in all.iter().zip(COLORS.into_iter().cycle().map(Color::rgb)) {
        let is_like = |other: &Series| series.peak().min(other.peak()) * LIKE >= series.peak().max(other.peak());
        match graphs.iter_mut().find(|graph| graph.len() < COLORS.len() && is_like(graph[0].0)) {
            Some(graph) => graph.push((series, color)),
            None => graphs.push(vec![(series, color)]),
        }
    }
    for graph in graphs {
        let size = at(sliders::WIDTH, 16.0 * graph.len() as f64 + HEIGHT + 40.0);
        if top > 0.0 && top + size.y > window.y {
            break;
        }
        draw_graph(sketch, at(window.x - size.x - GAP, top + GAP), size, &graph);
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

fn draw_graph(sketch: &mut Sketch, corner: DVec2, size: DVec2, graph: &[(&Series, Color)]) {
    panel(sketch, corner, size);
    let mut row = corner + at(GAP, 7.0);
    for (series, color) in graph {
        let pen = Pen::new(12.0, *color);
        pen.write(sketch, pen.fit(&series.name, size.x - 80.0), row);
        pen.aligned(1.0).write(sketch, short_number(series.points[0].1), row + at(size.x - 2.0 * GAP, 0.0));
        row.y += 16.0;
    }
    let area = Bounds {
        min: at(corner.x + LABEL_ROOM + 6.0, row.y + 9.5),
        max: at(corner.x + size.x - GAP, row.y + 9.5 + HEIGHT),
    };
    let (low, high) = scale(graph.iter().flat_map(|(series, _)| &series.points).map(|(_, value)| *value));
    let label = Pen::new(10.0, DIM);
    for share in [0.0, 0.5, 1.0] {
        let y = area.max.y - share * HEIGHT;
        sketch.line(at(area.min.x, y), at(area.max.x, y), TRACK, 1.0);
        label.aligned(1.0).write(sketch, short_number(low + (high - low) * share), at(area.min.x - 4.0, y - 6.0));
        let seconds = (1.0 - share) * PLOT_TICKS as f64 / 60.0;
        let time = if seconds == 0.0 { "now".into() } else { format!("−{seconds} s") };
        label.aligned(share).write(sketch, time, at(area.min.x + share * area.size().x, area.max.y + 4.0));
    }
    for (series, color) in graph {
        let share = |(ago, value): &(usize, f64)| {
            at(*ago as f64 / PLOT_TICKS as f64, ((value - low) / (high - low)).clamp(0.0, 1.0))
        };
        sketch.path(
            series.points.iter().map(|point| area.max - share(point) * area.size()).collect::<Vec<_>>(),
            *color,
            1.3,
        );
    }
}
