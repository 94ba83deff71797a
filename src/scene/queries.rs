//! The physics' questions about where things are, in terms of objects. A compound answers for its parts.

use super::{Field, Id, Kind, Object, Props, Scene, Value, kinds};
use crate::geometry::Bounds;
use crate::physics::SurfacePoint;
use glam::DVec2;

/// With no word, all are wanted.
fn is_wanted(objects: &[Option<Object>], slot: u32, word: Option<&[u8]>) -> bool {
    word.is_none_or(|word| objects[slot as usize].as_ref().is_some_and(|it| Scene::is_called(it.kind, &it.props, word)))
}

impl Scene {
    /// Whether the word is the object's tag, name or kind.
    pub fn is_called(kind: Kind, props: &Props, word: &[u8]) -> bool {
        let has = |field| props.get(field).and_then(Value::as_text).is_some_and(|text| **text == *word);
        has(Field::Tag) || has(Field::Name) || (kind.is(kinds::OBJECTS) && kind.name().as_bytes() == word)
    }

    /// In order of creation, and each once.
    fn wholes(&self, slots: Vec<u32>) -> Vec<Id> {
        let mut ids: Vec<_> = slots.into_iter().map(|slot| self.in_slot(self.whole_of(slot)).id).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    pub fn near(&mut self, point: DVec2, radius: f64) -> Vec<Id> {
        let slots = self.physics.near(point, radius);
        self.wholes(slots)
    }

    pub fn within(&mut self, area: &Bounds) -> Vec<Id> {
        let slots = self.physics.within(area);
        self.wholes(slots)
    }

    pub fn touching(&mut self, id: Id) -> Vec<Id> {
        let slots = self.physics.touching(id.slot, self.whole_of(id.slot));
        self.wholes(slots)
    }

    pub fn ray(&mut self, from: DVec2, to: DVec2, word: Option<&[u8]>) -> Option<(Id, SurfacePoint)> {
        let (slot, hit) = self.physics.ray(from, to, |slot| is_wanted(&self.objects, slot, word))?;
        Some((self.in_slot(self.whole_of(slot)).id, hit))
    }

    pub fn cast(&mut self, body: Id, offset: DVec2, word: Option<&[u8]>) -> Option<(Id, SurfacePoint)> {
        let slots = [body.slot, self.whole_of(body.slot)];
        let (slot, hit) = self.physics.cast(slots, offset, |slot| is_wanted(&self.objects, slot, word))?;
        Some((self.in_slot(self.whole_of(slot)).id, hit))
    }

    /// The object, the point, the normal and the force of each contact on a body. A part has those that are on itself.
    pub fn contacts(&self, id: Id) -> Vec<(Id, [DVec2; 3])> {
        let whole = self.whole_of(id.slot);
        let is_own = |point: DVec2| {
            whole == id.slot || self.part_at(whole, self.physics.body(whole).placed().collider_at(point)) == id
        };
        let contacts = self.physics.contacts_of(whole).into_iter().filter(|contact| is_own(contact.point));
        contacts.map(|it| (self.in_slot(self.whole_of(it.pair[1])).id, [it.point, it.normal, it.force])).collect()
    }
}
