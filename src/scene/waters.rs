//! Waters as objects. Their drops are in the physics world's fluids.

use super::{Field, Id, Object, Props, Scene, Value};
use crate::geometry::{Bounds, polygon};
use crate::limits;
use crate::physics::{Fluid, Liquid, Refusal};
use crate::spelling::grouped;
use glam::DVec2;
use std::sync::Arc;

/// The viscosity of honey, in square pixels a tick. The field's cube is the share of it, so that its middle is a syrup.
const HONEY: f64 = 1200.0;
/// With the position, the fields that a water is filled from.
const RECIPE: [Field; 4] = [Field::Width, Field::Height, Field::Points, Field::Spacing];

#[derive(Clone, Debug, Default)]
pub(super) struct Filling {
    /// What it was last filled from.
    recipe: Option<(Props, DVec2)>,
    /// While it is not active: a fluid that has its drops, and their slot there.
    inactive: Option<Arc<(Fluid, u32)>>,
}

fn explain(refusal: Refusal) -> String {
    match refusal {
        Refusal::TooMany => {
            format!(
                "that would take the scene past its limit of {} drops; drain some, or raise spacing",
                grouped(limits::DROPS)
            )
        }
        Refusal::TooFar(range) => {
            format!("that is past the limit of {range} pixels from the first water of that spacing")
        }
    }
}

impl Scene {
    /// The fluid that has a water's drops, and the slot by which it knows them.
    pub fn drops_of<'a>(&'a self, water: &'a Object) -> Option<(&'a Fluid, u32)> {
        let inactive =
            water.contents.as_ref().and_then(|it| it.filling.inactive.as_deref()).map(|(fluid, slot)| (fluid, *slot));
        inactive.or_else(|| Some((self.physics.fluid(water.id.slot)?, water.id.slot)))
    }

    /// The corners of what it fills, if anything.
    fn vessel(&self, water: &Object) -> Result<Option<Vec<DVec2>>, String> {
        let (props, pos) = (&water.props, self.body(water).pos);
        match (
            props.get(Field::Points).and_then(Value::points),
            props.number(Field::Width),
            props.number(Field::Height),
        ) {
            (Some(points), None, None) => {
                polygon::check_simple(points).map_err(|why| format!("points {why}"))?;
                Ok(Some(polygon::without_repeats(points, true).into_iter().map(|point| pos + point).collect()))
            }
            (None, Some(width), Some(height)) => {
                let half = DVec2::new(width, height) / 2.0;
                Ok(Some(Bounds { min: pos - half, max: pos + half }.corners().into()))
            }
            (None, None, None) => Ok(None),
            _ => Err("Water takes both width and height, or points, or none of them".into()),
        }
    }

    /// Fills it afresh if its shape, its place or its spacing has changed. Gives the memory that it holds outside the world.
    pub(super) fn rebuild_water(&mut self, slot: u32) -> Result<usize, String> {
        let water = self.in_slot(slot);
        let recipe = Some((
            water.props.iter().filter(|(field, _)| RECIPE.contains(field)).cloned().collect(),
            self.body(water).pos,
        ));
        let (vessel, spacing) = (self.vessel(water)?, self.number(water, Field::Spacing));
        let (density, thickness) = (self.number(water, Field::Density), self.number(water, Field::Viscosity).min(1.0));
        let (is_active, before) = (self.resolve(water, Field::Active).is_true(), self.physics.fluids());
        let old = water.contents.as_ref().map(|it| it.filling.clone()).unwrap_or_default();

        // The fill goes by the water's gravity, and by what it ignores.
        self.apply_material(slot);
        if old.recipe != recipe {
            self.physics.remove_liquid(slot);
        }
        self.physics
            .set_liquid(Liquid { slot, density, viscosity: HONEY * thickness * thickness * thickness }, spacing);
        let filled = self.physics.change_fluid(slot, |fluid, bodies, room| match (&vessel, &old.inactive) {
            (Some(corners), _) if old.recipe != recipe => fluid.fill(slot, corners, bodies, room),
            (_, Some(inactive)) if old.recipe == recipe => fluid.copy_drops(slot, &inactive.0, inactive.1, room),
            _ => Ok(()),
        });
        if let Some(Err(refusal)) = filled {
            self.physics.restore_fluids(before);
            return Err(explain(refusal));
        }
        let inactive = self.physics.fluid(slot).filter(|_| !is_active).map(|fluid| Arc::new((fluid.only(slot), slot)));
        let bytes = inactive.as_ref().map_or(0, |inactive| inactive.0.bytes());
        if let Err(why) = self.check_room(slot, bytes) {
            self.physics.restore_fluids(before);
            return Err(why);
        } else if !is_active {
            self.physics.remove_liquid(slot);
        }
        self.in_slot_mut(slot).contents.get_or_insert_default().filling = Filling { recipe, inactive };
        Ok(bytes)
    }

    /// Readies a copy of another scene's water to bring its drops along.
    pub(super) fn pack_drops(&self, copy: &mut Object) {
        let inactive =
            self.drops_of(self.in_slot(copy.id.slot)).map(|(fluid, slot)| Arc::new((fluid.only(slot), slot)));
        copy.contents.get_or_insert_default().filling.inactive = inactive;
    }

    fn warn_if_inactive(&mut self, id: Id, method: &str) {
        if self.physics.fluid(id.slot).is_none() {
            self.warnings.push(format!("{method} has no effect on a water that is not active"));
        }
    }

    pub fn pour(&mut self, id: Id, point: DVec2, vel: DVec2, count: usize) -> Result<(), String> {
        self.warn_if_inactive(id, "pour");
        let poured = self
            .physics
            .change_fluid(id.slot, |fluid, bodies, room| fluid.pour(id.slot, [point, vel], count, bodies, room));
        poured.unwrap_or(Ok(())).map_err(explain)
    }

    /// Gives how many drops it took.
    pub fn drain(&mut self, id: Id, point: DVec2, radius: f64) -> usize {
        self.warn_if_inactive(id, "drain");
        self.physics.change_fluid(id.slot, |fluid, _, _| fluid.drain(id.slot, point, radius)).unwrap_or(0)
    }
}
