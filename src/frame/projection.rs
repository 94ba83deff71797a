use crate::geometry::{Bounds, Pose};
use glam::DVec2;

/// It turns a point, scales it, and then adds `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The unit vector of the angle.
    pub rot: DVec2,
    pub scale: f64,
    pub offset: DVec2,
}

impl Projection {
    pub const IDENTITY: Self = Self::upright(1.0, DVec2::ZERO);

    pub const fn upright(scale: f64, offset: DVec2) -> Self {
        Self { rot: DVec2::X, scale, offset }
    }

    /// Makes something of `size` as large as fits in `room`, and centres it.
    pub fn fitting(size: DVec2, room: DVec2) -> Self {
        let scale = (room / size).min_element();
        Self::upright(scale, ((room - size * scale) / 2.0).floor())
    }

    pub fn is_turned(&self) -> bool {
        self.rot != DVec2::X
    }

    #[inline]
    pub fn apply(&self, point: DVec2) -> DVec2 {
        self.rot.rotate(point) * self.scale + self.offset
    }

    #[inline]
    pub fn undo(&self, point: DVec2) -> DVec2 {
        DVec2::new(self.rot.x, -self.rot.y).rotate((point - self.offset) / self.scale)
    }

    pub fn inverse(&self) -> Self {
        Self { rot: DVec2::new(self.rot.x, -self.rot.y), scale: 1.0 / self.scale, offset: self.undo(DVec2::ZERO) }
    }

    pub fn then(&self, outer: &Self) -> Self {
        Self { rot: outer.rot.rotate(self.rot), scale: self.scale * outer.scale, offset: outer.apply(self.offset) }
    }

    /// The bounds of an area, once it is projected.
    pub fn around(&self, area: &Bounds) -> Bounds {
        Bounds::around(area.corners().map(|corner| self.apply(corner)))
    }

    /// The same, as a pose that takes the turn and a projection that has none.
    #[inline]
    pub fn split(&self, pose: Pose) -> (Pose, Self) {
        (
            Pose { pos: self.rot.rotate(pose.pos), rot: self.rot.rotate(pose.rot) },
            Self::upright(self.scale, self.offset),
        )
    }
}
