//! What is under the pointer. `pixel` is the size of a window's pixel in the world.

use crate::geometry::Pose;
use crate::scene::{Field, Id, Kind, Object, Scene, Value, kinds};
use crate::session::future::Places;
use glam::DVec2;

/// How near the pointer must be, in the window's pixels: to an edge, and to a point or a line.
const EDGE_REACH: f64 = 3.0;
pub const REACH: f64 = 8.0;

/// From `point` to the nearest point of a segment.
pub fn offset_to_segment(point: DVec2, [from, to]: [DVec2; 2]) -> DVec2 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    from.lerp(to, share.clamp(0.0, 1.0)) - point
}

/// The points that a joint's line runs through.
pub fn joint_line(scene: &Scene, joint: &Object) -> Vec<DVec2> {
    let [a, b] = scene.tied_points(&joint.props);
    let over = joint.props.get(Field::Over).and_then(Value::points).into_iter().flat_map(|over| over.iter().copied());
    [a].into_iter().chain(over).chain([b]).collect()
}

/// Small things come before large ones, what shows before what doesn't, and the newest before the rest.
pub fn object_at(scene: &Scene, point: DVec2, pixel: f64) -> Option<Id> {
    let is_near = |other: DVec2| other.distance(point) <= REACH * pixel;
    let rank = |object: &Object| {
        let body = scene.body(object);
        let touches =
            |reach: f64| body.placed().contains(point) || body.placed().nearest(point, reach * pixel).is_some();
        let is_on_line =
            |line: &[DVec2]| line.windows(2).any(|it| is_near(point + offset_to_segment(point, [it[0], it[1]])));
        match object.kind {
            Kind::Pin | Kind::Weld | Kind::Wheel if is_near(joint_line(scene, object)[0]) => Some(0),
            Kind::Field | Kind::Probe if is_near(body.pos) => Some(2),
            Kind::Field | Kind::Probe => (body.pos.distance(point) <= scene.number(object, Field::Radius)).then_some(5),
            Kind::Wall => touches(REACH - 2.0).then_some(2),
            Kind::Particles => is_near(body.pos).then_some(2),
            Kind::Sprite => {
                let local = Pose::new(body.pos, body.angle).localize(point);
                local.abs().cmple(scene.sprite_size(object).abs() / 2.0).all().then_some(3)
            }
            Kind::Water => scene.drops_of(object).is_some_and(|(fluid, slot)| fluid.contains(slot, point)).then_some(4),
            Kind::Land | Kind::Tilemap => touches(EDGE_REACH).then_some(4),
            kind if kind.is(kinds::JOINTS) => is_on_line(&joint_line(scene, object)).then_some(2),
            kind if kind.is(kinds::BODIES) => touches(EDGE_REACH).then_some(if body.sensor { 3 } else { 1 }),
            _ => None,
        }
    };
    let wholes = scene.objects().filter(|object| scene.compound_of(object.id.slot).is_none());
    let ranked = wholes.filter_map(|it| Some(((!it.look.is_shown && it.kind != Kind::Field, rank(it)?), it.id)));
    ranked.min_by_key(|(rank, id)| (*rank, std::cmp::Reverse(*id))).map(|(_, id)| id)
}

/// One body's way through `places`, for as long as it is there.
pub fn track(places: &Places, serial: u32) -> Vec<DVec2> {
    let place =
        |tick: &Vec<(u32, glam::Vec2)>| tick.iter().find(|(own, _)| *own == serial).map(|(_, it)| it.as_dvec2());
    places.iter().map_while(place).collect()
}

/// The body whose future passes under the pointer, and in how many ticks. A path's end comes before the rest of it.
pub fn path_at(places: &Places, point: DVec2, pixel: f64) -> Option<(u32, usize)> {
    let mut last = std::collections::HashMap::new();
    let mut nearest = (REACH * pixel, None);
    for (tick, (serial, place)) in
        places.iter().enumerate().flat_map(|(tick, all)| all.iter().map(move |it| (tick, it)))
    {
        let place = place.as_dvec2();
        if let Some((before, _)) = last.insert(*serial, (place, tick)).filter(|(before, _)| *before != place) {
            let distance = offset_to_segment(point, [before, place]).length();
            nearest = if distance < nearest.0 { (distance, Some((*serial, tick))) } else { nearest };
        }
    }
    let (serial, tick) = nearest.1?;
    let (end, last_tick) = last[&serial];
    Some((serial, if end.distance(point) <= REACH * pixel { last_tick } else { tick }))
}
