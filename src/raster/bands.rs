//! Chooses where to cut a canvas into bands, so that each thread has about as many shapes to draw.

use crate::crew::MOST_TASKS;
use crate::frame::{Command, Projection};
use smallvec::{SmallVec, smallvec};

/// The cuts go by about this many of the commands.
const SAMPLES: usize = 256;
/// The fewest rows that a band has on average. A shape that crosses a cut is worked out on both sides.
const LEAST_ROWS: usize = 16;

/// The row at which each of at most `count` bands ends.
pub fn ends(
    commands: &[Command],
    views: &[Projection; 2],
    height: usize,
    count: usize,
) -> SmallVec<[usize; MOST_TASKS]> {
    let count = count.min(MOST_TASKS).min(height / LEAST_ROWS);
    if count < 2 {
        return smallvec![height];
    }
    let (mut rows, mut view) = (SmallVec::<[usize; SAMPLES]>::new(), views[0]);
    for commands in commands.chunks(commands.len() / SAMPLES + 1) {
        let place = match &commands[0] {
            Command::Disc { centre, .. } => Some(*centre),
            Command::Line { ends, .. } => Some(ends[0].midpoint(ends[1])),
            Command::Path(path) => path.points.first().map(|point| path.pose.place(*point)),
            Command::Image(image) => Some(image.pose.place(image.area.centre())),
            Command::Text(text) => Some(text.pose.pos),
            _ => None,
        };
        rows.extend(
            place.map(|place| view.apply(place).y).filter(|y| (0.0..height as f64).contains(y)).map(|y| y as usize),
        );
        for command in commands {
            if let Command::OnScreen(on_screen) = command {
                view = views[usize::from(*on_screen)];
            }
        }
    }
    // One command that fills the canvas outweighs the few that were sampled beside it.
    if commands.len() < super::THREADED_COMMANDS {
        rows.clear();
    }
    rows.sort_unstable();
    let cut = |band: usize| rows.get(band * rows.len() / count).copied().unwrap_or(band * height / count);
    (1..count).map(cut).chain([height]).collect()
}
