//! Commands that are tinted or blended as one.
//!
//! What lies under them is set aside, they are drawn on nothing, and the two are then put together. So every shape can be
//! tinted and blended, though none knows of that.

use super::{Canvas, Pen};
use crate::frame::{Group, Projection};
use crate::picture::{Color, multiplied};
use fearless_simd::Level;

impl Pen {
    pub(super) fn draw_group(&mut self, level: Level, canvas: &mut Canvas, group: &Group, view: &Projection) {
        let areas =
            group.commands.iter().map(|command| command.bounds().map_or(canvas.bounds(), |it| view.around(&it)));
        let Some(area) = areas.reduce(|all, one| all.union(&one)) else { return };
        let (columns, rows) = canvas.cover(&area.grown(2.0));
        let rows = canvas.in_band(&rows);
        if columns.is_empty() || rows.is_empty() {
            return;
        }
        let mut below = std::mem::take(&mut self.set_aside);
        below.clear();
        for y in rows.clone() {
            below.extend(&canvas.row(y)[columns.clone()]);
            canvas.row(y)[columns.clone()].fill(0);
        }
        self.draw_all(level, &group.commands, &mut view.clone(), &[*view; 2], canvas);
        let tint = (group.tint != Color::WHITE).then(|| group.tint.pixel());
        for (y, below) in rows.zip(below.chunks(columns.len())) {
            for (pixel, below) in canvas.row(y)[columns.clone()].iter_mut().zip(below) {
                *pixel = if *pixel == 0 {
                    *below
                } else {
                    group.blend.lay(tint.map_or(*pixel, |tint| multiplied(*pixel, tint)), *below)
                };
            }
        }
        self.set_aside = below;
    }
}
