//! Particles: discs, squares if they are crisp, or copies of a picture.

use super::{Canvas, Pen, disc};
use crate::frame::{Image, Ink, Particle, Projection, Sketch, Spray};
use crate::geometry::{Bounds, Pose};
use crate::picture::{Blend, scaled};
use fearless_simd::{Level, dispatch};
use glam::DVec2;

impl Pen {
    pub(super) fn draw_spray(&mut self, level: Level, canvas: &mut Canvas, spray: &Spray, view: &Projection) {
        let band = canvas.band_bounds();
        let is_seen = |it: &Particle| {
            it.color.is_visible() && band.overlaps(&Bounds::of_circle(view.apply(it.pos), it.size * view.scale + 1.0))
        };
        let particles = spray.particles().filter(is_seen);
        if let Some(picture) = &spray.picture {
            let (mut sketch, shape) =
                (Sketch::default(), DVec2::new(1.0, picture.height as f64 / picture.width as f64));
            for Particle { pos, size, color } in particles {
                let area = Bounds { min: -shape * size / 2.0, max: shape * size / 2.0 };
                let image =
                    Image { is_crisp: spray.is_crisp, ..Image::new(picture.clone(), Pose::new(pos, 0.0), area) };
                sketch.commands.clear();
                sketch.grouped(color, spray.blend, |sketch| sketch.image(image));
                self.draw_all(level, &sketch.commands, &mut view.clone(), &[*view; 2], canvas);
            }
        } else if spray.blend == Blend::Normal && !spray.is_crisp {
            dispatch!(level, simd => for it in particles {
                let (centre, radius) = (view.apply(it.pos), it.size * view.scale / 2.0);
                disc::draw(simd, canvas, &mut self.depths, centre, radius, Ink::fill(it.color));
            });
        } else {
            particles.for_each(|it| {
                splat(canvas, Particle { pos: view.apply(it.pos), size: it.size * view.scale, ..it }, spray)
            });
        }
    }
}

/// The particle is in canvas pixels.
fn splat(canvas: &mut Canvas, Particle { pos, size, color }: Particle, spray: &Spray) {
    let (radius, pixel) = (size / 2.0, color.pixel());
    let side = size.round().max(1.0);
    let corner = (pos - side / 2.0).round();
    let area =
        if spray.is_crisp { Bounds { min: corner, max: corner + side - 1.0 } } else { Bounds::of_circle(pos, radius) };
    // As for any disc, one that is smaller than a pixel covers no more than its area.
    let ((columns, rows), most) = (canvas.cover(&area), (3.0 * radius * radius).min(1.0) as f32);
    for y in canvas.in_band(&rows) {
        let down = (y as f64 + 0.5 - pos.y) as f32;
        for (below, x) in canvas.row(y)[columns.clone()].iter_mut().zip(columns.clone()) {
            let across = (x as f64 + 0.5 - pos.x) as f32;
            let cover = if spray.is_crisp {
                1.0
            } else {
                (radius as f32 + 0.5 - (across * across + down * down).sqrt()).min(most)
            };
            if cover > 0.0 {
                *below = spray.blend.lay(scaled(pixel, (cover * 255.0) as u32), *below);
            }
        }
    }
}
