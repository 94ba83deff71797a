//! Where each of Carom's panels goes in the window, so that none covers another.
//!
//! An error or a notice takes the top, and the timeline and passing notes the bottom. Between them, sliders and plots have
//! the right. The bar heads what is left, over the debug panel and the inspector.

use crate::geometry::Bounds;
use crate::view::overlay::bar::{Bar, Tool};
use crate::view::overlay::{BADGE, DEBUG_WIDTH, GAP, TOAST_ROOM, inspector, sliders, timeline};
use glam::DVec2;

/// The inspector is no narrower, even if it must then cover something.
const NARROWEST_CARD: f64 = 180.0;

/// What the window has in it.
pub struct Contents {
    /// The height of an error or a notice.
    pub trouble: f64,
    pub has_timeline: bool,
    pub has_gauges: bool,
    pub has_debug: bool,
    pub tools: Vec<Tool>,
}

pub struct Layout {
    pub window: DVec2,
    /// For sliders and plots, which keep to its right.
    pub gauges: Bounds,
    pub bar: Bar,
    pub debug_corner: DVec2,
    /// What is left.
    free: Bounds,
}

impl Layout {
    pub fn new(window: DVec2, contents: Contents) -> Self {
        let room = |is_there: bool, size: f64| if is_there { size + GAP } else { 0.0 };
        let bottom = window.y - TOAST_ROOM - room(contents.has_timeline, timeline::ROOM - GAP);
        let right = window.x - GAP - room(contents.has_gauges, sliders::WIDTH);
        let bar = Bar::new(contents.tools.into_iter(), DVec2::Y * contents.trouble, right);
        let debug_corner = DVec2::new(GAP, bar.area.max.y + GAP);
        let free = Bounds {
            min: debug_corner + DVec2::X * room(contents.has_debug, DEBUG_WIDTH),
            max: DVec2::new(right, bottom),
        };
        let gauges = Bounds { min: DVec2::Y * contents.trouble, max: DVec2::new(window.x, bottom) };
        Self { window, gauges, bar, debug_corner, free }
    }

    fn card_width(&self) -> f64 {
        self.free.size().x.clamp(NARROWEST_CARD, inspector::WIDTH)
    }

    pub fn left_card(&self) -> Bounds {
        Bounds { min: self.free.min, max: DVec2::new(self.free.min.x + self.card_width(), self.free.max.y) }
    }

    pub fn right_card(&self) -> Bounds {
        self.left_card().moved(DVec2::X * (self.free.size().x - self.card_width()).max(0.0))
    }

    /// For the sign that a GIF is being made: the top corner that the inspector leaves free.
    pub fn badge_corner(&self, card: Option<Bounds>) -> DVec2 {
        let is_right_taken = card.is_some_and(|card| card.min.x > self.free.min.x);
        if is_right_taken { self.free.min } else { DVec2::new(self.free.max.x - BADGE.x, self.free.min.y) }
    }
}
