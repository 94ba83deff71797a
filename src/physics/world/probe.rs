//! The probe: a circle that feels a surface by testing points on its rim.

use crate::geometry::unit;
use crate::physics::shape::{Placed, SurfacePoint};
use glam::DVec2;
use std::cell::RefCell;
use std::f64::consts::TAU;

/// A mean nearer to the centre than this share of the radius gives no direction.
const BALANCED: f64 = 0.001;

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// The mean of the rim points in solid.
    pub point: DVec2,
    pub normal: DVec2,
    /// How far along the normal the probe must move to be clear.
    pub depth: f64,
    pub hits: usize,
    pub buried: bool,
}

thread_local! {
    /// The rim last used, since scenes ask with the same number of segments again and again.
    static RIM: RefCell<Vec<DVec2>> = const { RefCell::new(Vec::new()) };
}

pub fn sample(centre: DVec2, radius: f64, segments: usize, targets: &[Placed]) -> Option<Sample> {
    RIM.with_borrow_mut(|rim| {
        if rim.len() != segments {
            // Turned back a quarter, so that the first is exactly straight up.
            *rim = (0..segments).map(|i| -unit(TAU * i as f64 / segments as f64).perp()).collect();
        }
        Probe { radius, rim, targets }.sample(centre)
    })
}

struct Probe<'a> {
    radius: f64,
    rim: &'a [DVec2],
    targets: &'a [Placed<'a>],
}

impl Probe<'_> {
    fn is_solid(&self, point: DVec2) -> bool {
        self.targets.iter().any(|target| target.contains(point))
    }

    fn hits(&self, centre: DVec2) -> impl Iterator<Item = DVec2> {
        self.rim.iter().map(|way| way * self.radius).filter(move |offset| self.is_solid(centre + offset))
    }

    /// The surface that is nearest or, from inside, the one that it is deepest in.
    fn nearest(&self, point: DVec2) -> Option<SurfacePoint> {
        self.targets
            .iter()
            .filter_map(|target| target.nearest(point, self.radius + 1.0))
            .min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn sample(&self, centre: DVec2) -> Option<Sample> {
        let (hits, sum) = self.hits(centre).fold((0, DVec2::ZERO), |(hits, sum), offset| (hits + 1, sum + offset));
        if hits == 0 {
            return None;
        }
        let (mean, buried) = (sum / hits as f64, hits == self.rim.len());
        let normal = match mean.length() > BALANCED * self.radius {
            true => -mean.normalize(),
            false => self.nearest(centre).map_or(DVec2::NEG_Y, |nearest| nearest.normal),
        };
        Some(Sample { point: centre + mean, normal, depth: self.depth(centre, normal), hits, buried })
    }

    /// Moves along the normal by the overlap that is left, which can never overshoot, until there is none.
    fn depth(&self, centre: DVec2, normal: DVec2) -> f64 {
        let overlap =
            |depth: f64| self.nearest(centre + normal * depth).map_or(0.0, |nearest| self.radius - nearest.distance);
        let mut depth = 0.0;
        for _ in 0..200 {
            let left = overlap(depth);
            if left < 0.005 {
                // A hard edge's steps stand up to half a pixel proud of the smoothed edge.
                let tries = (0..12).map(|step| depth + left.max(0.0) + 0.06 * f64::from(step) + 1e-6);
                return tries
                    .into_iter()
                    .find(|depth| self.hits(centre + normal * depth).next().is_none())
                    .unwrap_or(depth);
            } else if depth > 1e7 {
                break;
            }
            depth += left;
        }
        // Between two endless sides no distance will do, so it is the overlap with the nearer.
        overlap(0.0)
    }
}
