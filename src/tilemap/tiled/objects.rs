//! The objects of a map, and their templates.

use super::node::{Node, beside};
use super::{Reader, document};
use crate::geometry::{Bounds, Pose, polygon, unit};
use crate::limits;
use crate::spelling::grouped;
use crate::tilemap::{FLIPS, LayerStyle, MapObject, Stamp};
use glam::DVec2;
use serde_json::{Map, Value as Json, json};
use std::f64::consts::TAU;
use std::rc::Rc;

/// A round shape is solid as a polygon of this many corners.
const ROUND_CORNERS: u32 = 16;

/// An object's shape, by Tiled's name for it, and its points from its origin.
pub struct Outline(&'static str, Option<Vec<DVec2>>);

impl Outline {
    pub fn of(object: Node) -> Result<Self, String> {
        let is_given = |name: &&str| object.get(name).is_some_and(|value| *value.0 != false);
        let name = ["polygon", "polyline", "ellipse", "capsule", "point", "text"]
            .into_iter()
            .find(is_given)
            .unwrap_or("rectangle");
        let points = name.starts_with("poly").then(|| object.list(name).map(|it| it.vector(["x", "y"], 0.0)).collect());
        Ok(Self(name, points.transpose()?))
    }

    /// As collision shapes. A point is only a mark, and a line is one pixel thick.
    pub fn solids(self, size: DVec2) -> Vec<Vec<DVec2>> {
        let ways = (0..ROUND_CORNERS).map(|index| unit(TAU * (f64::from(index) + 0.5) / f64::from(ROUND_CORNERS)));
        let (half, radius) = (size / 2.0, size.min_element() / 2.0);
        let strip = |&[from, to]: &[DVec2; 2]| {
            let across = (to - from).normalize_or_zero().perp();
            let down = across * across.y.signum();
            vec![from, to, to + down, from + down]
        };
        let mut shapes = match (self.0, self.1) {
            (name, Some(points)) if name == "polyline" || points.len() == 2 => {
                // A line that ends where it began encloses a solid.
                let is_closed = points.len() > 3 && points.first() == points.last();
                let strips = points.windows(2).filter_map(<[DVec2]>::as_array).map(strip);
                if is_closed { vec![polygon::without_repeats(&points, true)] } else { strips.collect() }
            }
            (_, Some(points)) => vec![polygon::without_repeats(&points, true)],
            ("ellipse", _) => vec![ways.map(|way| half + way * half).collect()],
            ("capsule", _) => vec![ways.map(|way| half + way.signum() * (half - radius) + way * radius).collect()],
            _ => vec![Bounds { min: DVec2::ZERO, max: size }.corners().to_vec()],
        };
        shapes.retain(|corners| corners.len() > 2 && polygon::signed_area(corners).abs() > 1e-6);
        shapes
    }
}

impl Reader<'_> {
    pub(super) fn add_objects(&mut self, layer: Node, style: &mut LayerStyle) -> Result<(), String> {
        if self.objects.len() + layer.list("objects").count() > limits::OBJECTS {
            return Err(format!("the map is past the limit of {} objects", grouped(limits::OBJECTS)));
        }
        for object in layer.list("objects") {
            let id = object.count_or("id", 0)?;
            self.add_object(object, style).map_err(|why| format!("in object {id}, {why}"))?;
        }
        if layer.text("draworder") != Some("index") {
            style.stamps.sort_by(|a, b| a.origin.y.total_cmp(&b.origin.y));
        }
        Ok(())
    }

    fn add_object(&mut self, own: Node, style: &mut LayerStyle) -> Result<(), String> {
        let (merged, mut properties) = self.with_template(own)?;
        let object = Node(&merged);
        let (origin, angle) = (object.vector(["x", "y"], 0.0)?, object.number("rotation", 0.0)?.to_radians());
        let (mut size, mut corner, mut of_tile) = (object.vector(["width", "height"], 0.0)?, DVec2::ZERO, &Json::Null);
        let (number, is_visible) =
            (object.get("gid").map(Node::as_tile).transpose()?, object.flag("visible")? != Some(false));
        if let Some(number) = number {
            let tile = self
                .tiles
                .get(&(number & !FLIPS))
                .ok_or_else(|| format!("tile {} is in no tileset", number & !FLIPS))?;
            size = if size == DVec2::ZERO { tile.size } else { size };
            let anchor = self.anchors.range(..=number & !FLIPS).next_back().map_or(DVec2::Y, |(_, anchor)| *anchor);
            (corner, of_tile) = (tile.offset * size / tile.size - anchor * size, &tile.about);
            let area = Bounds { min: corner, max: corner + size };
            style.stamps.extend(is_visible.then_some(Stamp { tile: number, area, origin, angle }));
        }
        for (name, value) in of_tile["properties"].as_object().into_iter().flatten() {
            properties.entry(name).or_insert(value.clone());
        }
        let (Outline(shape, points), pose) = (Outline::of(object)?, Pose::new(origin + style.offset, angle));
        let about = json!({
            "id": object.count_or("id", 0)?,
            "name": object.text("name").unwrap_or_default(),
            "class": object.class().or(of_tile["class"].as_str()).unwrap_or_default(),
            "layer": style.name,
            "shape": if number.is_some() { "tile" } else { shape },
            "visible": is_visible,
            "tile": number.map(|number| number & !FLIPS),
            "image": of_tile["image"],
            "text": merged["text"]["text"],
            "properties": properties,
        });
        let points = points.map(|points| points.into_iter().map(|point| pose.place(point)).collect());
        self.objects.push(MapObject { about, corner: pose.place(corner), size, angle, points });
        Ok(())
    }

    /// The object's fields over its template's, and the same for its properties.
    fn with_template(&mut self, own: Node) -> Result<(Json, Map<String, Json>), String> {
        let properties = own.properties(self.name)?;
        let Some(name) = own.text("template").map(|name| beside(self.name, name)) else {
            return Ok((own.0.clone(), properties));
        };
        let template = match self.templates.get(&name) {
            Some(template) => template.clone(),
            None => {
                let template = Rc::new(self.read_template(&name)?);
                self.templates.entry(name.clone()).or_insert(template).clone()
            }
        };
        let mut all = Node(&template).properties(&name)?;
        all.extend(properties);
        let fields = [&*template, own.0].into_iter().filter_map(Json::as_object).flat_map(Map::clone);
        Ok((Json::Object(fields.collect()), all))
    }

    /// Its object, with its tile numbered as the map has it.
    fn read_template(&mut self, name: &str) -> Result<Json, String> {
        let template = document(self.library, name, "template")?;
        let template = Node(&template);
        let mut object =
            template.get("object").filter(|it| it.0.is_object()).ok_or(format!("'{name}' has no object"))?.0.clone();
        if let Some((number, tileset)) = Node(&object).get("gid").zip(template.get("tileset")) {
            let first = match tileset.text("source").and_then(|source| self.firsts.get(&beside(name, source))) {
                Some(first) => *first,
                None => {
                    let last = self.tiles.keys().rfind(|number| !self.backdrops.contains(number));
                    let first = last.map_or(1, |last| last + 1);
                    self.add_tileset(tileset, name, first).map(|()| first)?
                }
            };
            let own_first = tileset.count_or("firstgid", 1)? as u32;
            object["gid"] = number.as_tile()?.wrapping_sub(own_first).wrapping_add(first).into();
        }
        Ok(object)
    }
}
