use crate::frame::{Frame, Projection, Sketch};
use crate::picture::{Color, Picture};
use crate::raster::{Canvas, GoOn, Painter};
use glam::DVec2;
use std::sync::Arc;

pub const TOO_SLOW: &str = "drawing a frame ran past its time limit; if it is only slow, raise --timeout";

/// A frame with all that is laid over it.
#[derive(Clone)]
pub struct Show {
    pub frame: Arc<Frame>,
    /// In world coordinates.
    pub marks: Sketch,
    /// In the pixels of a window of `size`.
    pub overlay: Sketch,
    pub size: DVec2,
    /// Where the overlay has room for the sign that a GIF is being made.
    pub badge_corner: DVec2,
}

impl Show {
    pub fn plain(frame: Arc<Frame>) -> Self {
        Self {
            size: frame.size,
            frame,
            marks: Sketch::default(),
            overlay: Sketch::default(),
            badge_corner: DVec2::ZERO,
        }
    }

    pub fn blank_picture(&self) -> Picture {
        let (width, height) = (self.size.x as usize, self.size.y as usize);
        Picture::new(width, height, vec![0; width * height])
    }

    /// Fits it into the picture. Says whether it got through the scene; the overlay is drawn either way.
    pub fn paint(&self, painter: &mut Painter, picture: &mut Picture, go_on: GoOn) -> bool {
        let room = DVec2::new(picture.width as f64, picture.height as f64);
        let (fit, mut canvas) = (Projection::fitting(self.frame.size, room), Canvas::new(picture));
        if self.frame.size * fit.scale != room {
            canvas.clear(Color::BLACK);
        }
        let (mut part, screen) =
            (canvas.part(fit.offset, self.frame.size * fit.scale), Projection { offset: DVec2::ZERO, ..fit });
        let is_whole = painter.paint(&self.frame, fit.scale, &mut part, go_on)
            && painter.draw(&self.marks, self.frame.camera, screen, &mut part, go_on);
        painter.draw(&self.overlay, Projection::IDENTITY, Projection::fitting(self.size, room), &mut canvas, &|| true);
        is_whole
    }
}
