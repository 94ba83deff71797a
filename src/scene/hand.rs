//! Grabbing and throwing.

use super::{Field, Id, Kind, Object, Scene, Value};
use crate::physics::Hold;
use glam::DVec2;

/// For this many ticks after the pointer stops, a release still throws, because hands and trackpads stutter.
const STUTTER_TICKS: u32 = 2;

#[derive(Clone, Copy, Debug)]
pub(super) struct Grab {
    id: Id,
    /// From the pointer to the body's position.
    offset: DVec2,
    /// Where the pointer was on the last held tick.
    pointer: Option<DVec2>,
    still_ticks: u32,
    /// The body's velocity on the last tick on which the pointer moved.
    throw: DVec2,
}

impl Scene {
    pub fn held(&self) -> Option<Id> {
        self.grab.map(|grab| grab.id)
    }

    pub(super) fn is_draggable(&self, object: &Object) -> bool {
        let body = self.physics.body(self.whole_of(object.id.slot));
        let by_default = || !body.fixed && !body.sensor && self.setting(Kind::World, Field::Draggable).is_true();
        self.given(object, Field::Draggable).map_or_else(by_default, Value::is_true)
    }

    /// Holds the topmost draggable body under the pointer, which is in scene pixels.
    pub fn grab(&mut self, pointer: DVec2) {
        let point = self.under(pointer);
        let under = self.near(point, 0.0);
        let Some(object) =
            under.into_iter().rev().map(|id| self.in_slot(id.slot)).find(|object| self.is_draggable(object))
        else {
            return;
        };
        let (id, offset) = (object.id, self.body(object).pos - point);
        self.grab = Some(Grab { id, offset, pointer: None, still_ticks: 0, throw: DVec2::ZERO });
        self.physics.edit(id.slot).vel = DVec2::ZERO;
    }

    pub fn release(&mut self) {
        self.physics.hold = None;
        let Some(grab) = self.grab.take().filter(|grab| self.object(grab.id).is_some()) else { return };
        let body = self.physics.edit(grab.id.slot);
        if body.fixed {
            // Nothing would ever stop it.
            body.vel = DVec2::ZERO;
        } else if (1..=STUTTER_TICKS).contains(&grab.still_ticks) {
            body.vel = grab.throw;
        }
    }

    /// Tells physics where the hand is, before a step.
    pub(super) fn reach(&mut self, pointer: DVec2) {
        let Some(grab) = self.grab else { return };
        match self
            .object(grab.id)
            .filter(|it| self.body(it).active && self.compound_of(it.id.slot).is_none() && self.is_draggable(it))
        {
            Some(object) => {
                let target =
                    if grab.pointer.is_some() { self.under(pointer) + grab.offset } else { self.body(object).pos };
                self.physics.hold =
                    Some(Hold { slot: grab.id.slot, target, throw_speed: self.number(object, Field::ThrowSpeed) });
            }
            None => self.release(),
        }
    }

    /// Notes how the held body moved, after a step.
    pub(super) fn feel(&mut self, pointer: DVec2) {
        let Some(grab) = &mut self.grab else { return };
        if grab.pointer.replace(pointer) == Some(pointer) {
            grab.still_ticks = grab.still_ticks.saturating_add(1);
        } else {
            (grab.still_ticks, grab.throw) = (0, self.physics.body(grab.id.slot).vel);
        }
    }
}
