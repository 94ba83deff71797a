//! `scene`, `world`, `camera`, `walls` and `defaults`.

use super::field::Access;
use super::units::{EARTH_GRAVITY, TICKS_A_SECOND};
use super::{Dimension, Field, Kind, Props, Scene, Text, Value, kinds};
use crate::files::text::readable;
use crate::geometry::{Bounds, Pose};
use crate::limits;
use crate::physics::HeapDamping;
use crate::picture::Color;
use crate::spelling::grouped;
use glam::DVec2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReloadMode {
    Keep,
    Restart,
    Replay,
    Off,
}

impl ReloadMode {
    pub fn named(name: &[u8]) -> Option<Self> {
        let modes = [("keep", Self::Keep), ("restart", Self::Restart), ("replay", Self::Replay), ("off", Self::Off)];
        modes.into_iter().find(|(word, _)| word.as_bytes() == name).map(|(_, mode)| mode)
    }
}

/// The kinds whose values are in `Scene::settings`, in that order.
pub(super) const SETTINGS: [Kind; 3] = [Kind::Scene, Kind::World, Kind::Camera];

fn index(kind: Kind) -> usize {
    kind as usize - Kind::Scene as usize
}

impl Scene {
    #[inline]
    pub fn setting(&self, kind: Kind, field: Field) -> Value {
        let unset = || kind.field(field).map_or(Value::Nil, |def| def.unset.value());
        match (kind, field) {
            (Kind::Walls, _) => self.side(field).map_or(Value::Nil, Value::Object),
            (_, Field::Tick) => Value::Int(self.tick as i64),
            (_, Field::Time) => Value::Num(self.age as f64 / TICKS_A_SECOND),
            (_, Field::Pos) => Value::Vec(self.camera().0),
            _ => self.settings[index(kind)].get(field).cloned().unwrap_or_else(|| match field {
                Field::X | Field::Y => {
                    super::access::whole_if_possible(self.size()[usize::from(field == Field::Y)] / 2.0)
                }
                Field::Background => self.paper().map_or_else(unset, Value::of_color),
                Field::Exact => Value::Bool(self.units.metre.is_some()),
                Field::Gravity if self.units.metre.is_some() => {
                    self.units.inward(Dimension::Acceleration, Value::Num(EARTH_GRAVITY))
                }
                Field::AirFriction if self.is_exact() => Value::Int(1),
                Field::HeapGrip | Field::HeapDamping if self.is_exact() => Value::Int(0),
                Field::Sleep if self.is_exact() => Value::Bool(false),
                _ => unset(),
            }),
        }
    }

    #[inline]
    pub(super) fn is_exact(&self) -> bool {
        self.setting_props(Kind::World).get(Field::Exact).map_or(self.units.metre.is_some(), Value::is_true)
    }

    /// Whether the script has given some value that has a unit. After that, its units can't change.
    pub fn has_measures(&self) -> bool {
        let has_unit = |kind: Kind, props: &Props| {
            props.iter().any(|(field, _)| kind.field(*field).is_some_and(|def| def.dimension != Dimension::Plain))
        };
        self.serials > 0
            || SETTINGS.into_iter().zip(&self.settings).any(|(kind, props)| has_unit(kind, props))
            || self.defaults.values().any(|props| has_unit(Kind::Defaults, props))
    }

    pub fn set_setting(&mut self, kind: Kind, field: Field, value: Value) -> Result<(), String> {
        if kind == Kind::Walls {
            return self.set_side(field, value);
        }
        let props = &mut self.settings[index(kind)];
        if field == Field::Pos {
            props.set(Field::X, value.vector().map_or(Value::Nil, |pos| Value::Num(pos.x)));
            props.set(Field::Y, value.vector().map_or(Value::Nil, |pos| Value::Num(pos.y)));
        } else if props.set(field, value.clone()) != value {
            self.is_world_stale |= (kind == Kind::World && field != Field::Paused) || field == Field::Metre;
            if field == Field::Metre {
                self.units.metre = value.number();
            }
            if matches!(field, Field::Width | Field::Height) {
                return self.follow_size();
            } else if field == Field::Pixelated {
                return self.land_slots.clone().into_iter().try_for_each(|slot| self.rebuild(slot));
            }
        }
        Ok(())
    }

    /// Changes the given values for a tag. `Nil` takes one away.
    pub fn set_defaults(
        &mut self,
        tag: &Text,
        changes: impl IntoIterator<Item = (Field, Value)>,
    ) -> Result<(), String> {
        if self.defaults.len() > limits::TAGS {
            return Err(format!("defaults is at its limit of {} tags", grouped(limits::TAGS)));
        }
        let props = self.defaults.entry(tag.clone()).or_default();
        let changed: Vec<_> = changes
            .into_iter()
            .filter(|(field, value)| props.set(*field, value.clone()) != *value)
            .map(|(field, _)| field)
            .collect();
        if changed.is_empty() {
            return Ok(());
        }
        let reshapes =
            changed.iter().any(|field| Kind::Defaults.field(*field).is_some_and(|def| def.access == Access::Shape));
        let tagged = self.tagged(tag).filter(|object| object.kind.is(kinds::BODIES | kinds::WALL));
        for slot in tagged.map(|object| object.id.slot).collect::<Vec<_>>() {
            if reshapes {
                self.rebuild(slot)?;
            }
            self.refresh_material(slot);
            self.refresh_look(slot);
        }
        Ok(())
    }

    /// Hands the world's constants to the bodies, once however many of them a script has changed.
    pub(super) fn spread_world(&mut self) {
        if std::mem::take(&mut self.is_world_stale) {
            let slots: Vec<_> = self
                .objects()
                .filter(|object| object.kind.is(kinds::BODIES | kinds::WATER))
                .map(|object| object.id.slot)
                .collect();
            slots.into_iter().for_each(|slot| self.apply_material(slot));
            self.physics.allow_sleep(self.setting(Kind::World, Field::Sleep).is_true());
            let number = |field| self.setting(Kind::World, field).number().unwrap_or_default();
            self.physics.heap_damping =
                HeapDamping { grip: number(Field::HeapGrip), rocking: number(Field::HeapDamping) };
        }
        self.physics.wrap = self.setting(Kind::World, Field::Wrap).is_true().then(|| self.size());
    }

    pub fn size(&self) -> DVec2 {
        DVec2::from_array(
            [Field::Width, Field::Height].map(|field| self.setting(Kind::Scene, field).number().unwrap_or_default()),
        )
    }

    pub fn background(&self) -> Color {
        self.setting(Kind::Scene, Field::Background).color().unwrap_or_default()
    }

    pub fn title(&self) -> String {
        self.setting(Kind::Scene, Field::Title).as_text().map(|title| readable(title).into_owned()).unwrap_or_default()
    }

    /// How fast the window plays ticks.
    pub fn speed(&self) -> f64 {
        self.setting(Kind::Scene, Field::Speed).number().unwrap_or(1.0)
    }

    pub fn reload_mode(&self) -> ReloadMode {
        self.setting(Kind::Scene, Field::Reload)
            .as_text()
            .and_then(|name| ReloadMode::named(name))
            .unwrap_or(ReloadMode::Keep)
    }

    /// The world point at the middle of the view, and the zoom.
    pub fn camera(&self) -> (DVec2, f64) {
        let [x, y, zoom] = [Field::X, Field::Y, Field::Zoom]
            .map(|field| self.setting(Kind::Camera, field).number().unwrap_or_default());
        (DVec2::new(x, y), zoom)
    }

    pub fn camera_angle(&self) -> f64 {
        self.setting(Kind::Camera, Field::Angle).number().unwrap_or_default()
    }

    /// The bounds of the part of the world that shows.
    pub fn in_view(&self) -> Bounds {
        Bounds::around(Bounds { min: DVec2::ZERO, max: self.size() }.corners().map(|corner| self.under(corner)))
    }

    /// The world point under a point given in scene pixels.
    pub fn under(&self, pointer: DVec2) -> DVec2 {
        match self.camera() {
            // With the camera at rest the answer is exact.
            (centre, 1.0) if self.camera_angle() == 0.0 => pointer + (centre - self.size() / 2.0),
            (centre, zoom) => Pose::new(centre, self.camera_angle()).place((pointer - self.size() / 2.0) / zoom),
        }
    }

    pub fn setting_props(&self, kind: Kind) -> &Props {
        &self.settings[index(kind)]
    }
}
