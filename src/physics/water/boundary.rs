//! Where drops meet solids.
//!
//! A face crowds a drop as the row of drops in its mirror image would, and the drop's pressure pushes the two apart. Drops on
//! two sides of a thin wall are no neighbours. If a drop has crossed a face all the same, the guard puts it back.

use super::Grid;
use super::kernel::REACH;
use super::proxies::{Frame, Proxy};
use crate::geometry::{Bounds, BoxTree, Edge, Pose};
use crate::physics::body::Body;
use crate::physics::shape::{Placed, Shape};
use crate::physics::tuning::{LAND_SEAM, ONE_WAY_FACING};
use glam::{DVec2, Vec2};
use smallvec::SmallVec;

/// The gap at which a face starts to crowd a drop. The crowding is `SHELTER_CURVE` times the square of what is missing from that.
/// At 0.465, where a lattice has its first row, it then has the value and the slope that the mirrored row would give.
pub const SHELTER_GAP: f32 = 0.912;
const SHELTER_CURVE: f32 = 1.066;
/// A steeper slope would be too stiff for a substep.
const STEEPEST: f32 = 1.05;
/// No drop comes nearer to a face.
pub const LEAST_GAP: f32 = 0.1;
/// A gap between two solids that is narrower than this has room for two rows of drops at most, which jam and don't flow.
pub const PINCHING_GAP: f32 = 2.0;
/// How far a face that doesn't end in a sharp corner is taken to go on.
const OVERHANG: f32 = 2.0;
/// The cosine of the widest angle between two faces that count as one.
const SAME_WAY: f64 = 0.85;

/// A straight piece of a solid's surface, or a disc, in pixels.
#[derive(Clone, Copy)]
pub struct Face {
    edge: Edge,
    radius: f64,
    proxy: u32,
    /// Whether there is solid behind it, which there isn't behind a wall's line or a one-way face.
    is_backed: bool,
}

/// A drop against a face, as things stood at the start of the interval.
#[derive(Clone, Copy)]
pub struct Contact {
    /// Its index in the task.
    pub drop: u32,
    pub proxy: u32,
    /// The face runs from `foot` along `dir`, between the two `ends`.
    foot: Vec2,
    dir: Vec2,
    ends: [f32; 2],
    radius: f32,
    is_thin: bool,
    /// The share of its crowding that counts. Faces that push a drop one way together are no stiffer than one.
    share: f32,
    /// If the drop is in a narrow gap, the normal of the other side. Across the gap, the uplift then stands for its push, or a
    /// body would rest on it as on a ball bearing.
    pinch: Option<Vec2>,
    /// As of the last `measure`.
    pub normal: Vec2,
    pub gap: f32,
    pub slope: f32,
    /// What the drop has given the solid in this substep: along x and y, and about its centre.
    pub given: [f32; 3],
}

impl Contact {
    /// Gives the crowding.
    #[inline(always)]
    pub fn measure(&mut self, pos: Vec2, frame: &Frame) -> f32 {
        let offset = frame.taken_back(pos) - self.foot;
        let away = offset - self.dir * offset.dot(self.dir).max(self.ends[0]).min(self.ends[1]);
        let distance = away.length().max(1e-6);
        (self.normal, self.gap) = (frame.turn.rotate(away / distance), distance - self.radius);
        let depth = (SHELTER_GAP - self.gap).max(0.0);
        let curved = depth.min(STEEPEST / (2.0 * SHELTER_CURVE));
        self.slope = 2.0 * SHELTER_CURVE * curved * self.share;
        self.slope * (depth - curved / 2.0)
    }

    /// What the solid feels of `given`.
    #[inline]
    pub fn felt(&self) -> [f32; 3] {
        let along = |across: Vec2| Vec2::from_slice(&self.given).reject_from_normalized(across).extend(0.0).to_array();
        self.pinch.map_or(self.given, along)
    }

    /// Whether the face is between its own drop and another, which has these contacts. One that lies on a face that looks the
    /// same way is only a little further along a rough surface.
    #[inline]
    pub fn parts(&self, own: Vec2, other: Vec2, theirs: &[Contact]) -> bool {
        let [own, other] = [own, other].map(|pos| pos - self.foot);
        let [near, far] = [own, other].map(|offset| self.dir.perp_dot(offset));
        self.is_thin
            && near * far < 0.0
            && (self.ends[0]..=self.ends[1]).contains(&own.lerp(other, near / (near - far)).dot(self.dir))
            && theirs.iter().all(|contact| contact.normal.dot(self.normal) < 0.3)
    }
}

/// The solids that are near the water, where their proxies are.
pub struct Solids<'a> {
    pub bodies: &'a [Body],
    pub proxies: &'a [Proxy],
    pub grid: Grid,
    tree: BoxTree,
    sides: SmallVec<[u32; 4]>,
}

/// What is near some drops.
#[derive(Default)]
pub struct Surroundings {
    proxies: Vec<u32>,
    pub faces: Vec<Face>,
    /// For each face that is near one drop, its index, its nearest point and the gap.
    near: Vec<(usize, DVec2, f64)>,
}

impl<'a> Solids<'a> {
    /// A box has room for its proxy's way in the next `span` ticks, and in the last.
    pub fn new(bodies: &'a [Body], proxies: &'a [Proxy], grid: Grid, span: f64) -> Self {
        let placed = |proxy: &Proxy| Placed { shape: &bodies[proxy.slot as usize].shape, pose: proxy.pose };
        let solid = || proxies.iter().zip(0..).filter(|(proxy, _)| proxy.is_solid);
        let is_side = |proxy: &Proxy| matches!(placed(proxy).shape, Shape::Side(_));
        let boxes = solid().filter(|(proxy, _)| !is_side(proxy));
        let tree = BoxTree::new(boxes.map(|(proxy, index)| (placed(proxy).bounds().grown(proxy.travel(span)), index)));
        let sides = solid().filter(|(proxy, _)| is_side(proxy)).map(|(_, index)| index).collect();
        Self { bodies, proxies, grid, tree, sides }
    }

    fn body(&self, proxy: u32) -> &Body {
        &self.bodies[self.proxies[proxy as usize].slot as usize]
    }

    pub fn placed(&self, proxy: u32) -> Placed<'_> {
        Placed { shape: &self.body(proxy).shape, pose: self.proxies[proxy as usize].pose }
    }

    /// Finds what is in an area, or may come into it within `span` ticks.
    pub fn survey(&self, area: &Bounds, span: f64, found: &mut Surroundings) {
        found.proxies.clear();
        found.faces.clear();
        self.tree.visit(area, |proxy| found.proxies.push(proxy));
        found.proxies.extend(&self.sides);
        for &proxy in &found.proxies {
            let (area, one_way) = (area.grown(self.proxies[proxy as usize].travel(span)), self.body(proxy).one_way);
            visit_faces(self.placed(proxy), &area, &mut |edge, radius, is_backed| {
                if one_way.is_none_or(|way| edge.length == 0.0 || edge.normal().dot(way) > ONE_WAY_FACING) {
                    found.faces.push(Face { edge, radius, proxy, is_backed: is_backed && one_way.is_none() });
                }
            });
        }
    }

    /// Lists the solids that may be in an area, apart from one, without their faces. Says whether there are any.
    pub fn find_others(&self, own: u32, area: &Bounds, found: &mut Surroundings) -> bool {
        found.proxies.clear();
        self.tree.visit(area, |proxy| found.proxies.extend((proxy != own).then_some(proxy)));
        let is_near = |side: &&u32| area.corners().iter().any(|corner| self.placed(**side).contains(*corner));
        found.proxies.extend(self.sides.iter().filter(is_near));
        !found.proxies.is_empty()
    }

    fn meets(&self, proxy: u32, water: &Body) -> bool {
        !(self.body(proxy).ignores(water) || water.ignores(self.body(proxy)))
    }

    /// Whether drops on two sides of it could be neighbours.
    fn may_be_thin(&self, proxy: u32) -> bool {
        match &self.body(proxy).shape {
            Shape::Circle(_) | Shape::Side(_) => false,
            // A convex polygon is no thinner than its size.
            Shape::Polygon(contour) => !contour.is_convex || contour.size < f64::from(REACH) * self.grid.spacing,
            Shape::Wall(_) | Shape::Land(_) | Shape::Compound(_) => true,
        }
    }

    pub fn has_thin_face(&self, found: &Surroundings) -> bool {
        found.faces.chunk_by(|a, b| a.proxy == b.proxy).any(|faces| self.may_be_thin(faces[0].proxy))
    }

    /// The solid that a point is in.
    pub fn burying(&self, point: DVec2, water: &Body, found: &Surroundings) -> Option<u32> {
        let is_solid = |proxy: u32| self.body(proxy).one_way.is_none() && self.meets(proxy, water);
        found.proxies.iter().copied().find(|proxy| is_solid(*proxy) && self.placed(*proxy).contains(point))
    }

    /// Where a buried point comes out, unless something that stays still is in the way.
    pub fn way_out(&self, point: DVec2, proxy: u32, water: &Body) -> Option<DVec2> {
        let surface = self.placed(proxy).nearest(point, 0.0)?;
        let (exit, mut found) = (surface.point + surface.normal * 0.3 * self.grid.spacing, Surroundings::default());
        self.survey(&Bounds::around([point, exit]), 0.0, &mut found);
        let is_free =
            found.faces.iter().all(|face| !self.meets(face.proxy, water) || face.crossing(point, exit).is_none());
        (is_free && self.burying(exit, water, &found).is_none()).then_some(exit)
    }

    /// Lists the faces that a drop may touch within `span` ticks. Gives its distance from the nearest line of any face, or
    /// `None` if it seems to be behind that face.
    pub fn near_faces(
        &self,
        point: DVec2,
        vel: DVec2,
        span: f64,
        water: &Body,
        found: &mut Surroundings,
    ) -> Option<f64> {
        let (reach, mut nearest) = (f64::from(SHELTER_GAP + 0.3) * self.grid.spacing, (f64::INFINITY, false));
        let (mut last_proxy, mut range) = (u32::MAX, 0.0);
        found.near.clear();
        for (index, face) in found.faces.iter().enumerate() {
            if std::mem::replace(&mut last_proxy, face.proxy) != face.proxy {
                let closing = (vel - self.proxies[face.proxy as usize].velocity_at(point)).length() * span;
                range = if self.meets(face.proxy, water) { reach + closing } else { f64::NAN };
            }
            let closest = face.edge.closest(point);
            let square = closest.distance_squared(point);
            let is_behind = if face.edge.length == 0.0 {
                square < face.radius * face.radius
            } else {
                (point - face.edge.from).dot(face.edge.normal()) < 0.0
            };
            let off_line = if face.edge.length == 0.0 { (square.sqrt() - face.radius).powi(2) } else { square };
            if off_line < nearest.0 && !range.is_nan() {
                nearest = (off_line, is_behind && face.is_backed);
            }
            if !is_behind && square < (range + face.radius) * (range + face.radius) {
                found.near.push((index, closest, square.sqrt() - face.radius));
            }
        }
        (!nearest.1).then(|| nearest.0.sqrt())
    }

    /// After `near_faces`: adds up to three of them, nearest first. A face hides those behind it and those that look its way.
    pub fn add_contacts(&self, drop: u32, point: DVec2, found: &mut Surroundings, out: &mut Vec<Contact>) {
        let first = out.len();
        for _ in 0..3 {
            let Some(&(index, closest, gap)) = found.near.iter().min_by(|a, b| a.2.total_cmp(&b.2)) else { break };
            let Face { edge, radius, proxy, .. } = found.faces[index];
            let normal = (point - closest).normalize_or(edge.normal());
            let is_gentle =
                |first: DVec2, second: DVec2| first.dot(second) > SAME_WAY || first.perp_dot(second) < -1e-9;
            let (along, own) = ((closest - edge.from).dot(edge.dir), |pixels: f64| (pixels / self.grid.spacing) as f32);
            let beyond = [is_gentle(edge.before, edge.dir), is_gentle(edge.dir, edge.after)];
            let beyond = beyond.map(|goes_on| if goes_on && edge.length > 0.0 { OVERHANG } else { 0.0 });
            out.push(Contact {
                drop,
                proxy,
                foot: self.grid.to_own(closest),
                dir: edge.dir.as_vec2(),
                ends: [-own(along) - beyond[0], own(edge.length - along) + beyond[1]],
                radius: own(radius),
                share: 1.0,
                pinch: None,
                is_thin: self.may_be_thin(proxy),
                normal: normal.as_vec2(),
                gap: own(gap),
                slope: 0.0,
                given: [0.0; 3],
            });
            found.near.retain(|(_, other, other_gap)| {
                let way = (point - other).normalize_or(normal);
                let is_in_front = (way * other_gap).dot(normal) < gap - f64::from(LEAST_GAP) * self.grid.spacing;
                is_in_front && way.dot(normal) < SAME_WAY
            });
        }
        let slope =
            |it: &Contact| it.normal * (2.0 * SHELTER_CURVE * (SHELTER_GAP + 0.2 - it.gap) / STEEPEST).clamp(0.0, 1.0);
        let share = 1.0 / out[first..].iter().map(slope).sum::<Vec2>().length().max(1.0);
        for index in first..out.len() {
            let own = out[index];
            let pinches = |other: &Contact| {
                other.proxy != own.proxy && other.normal.dot(own.normal) < -0.5 && other.gap + own.gap < PINCHING_GAP
            };
            (out[index].share, out[index].pinch) =
                (share, out[first..].iter().find(|it| pinches(it)).map(|it| it.normal));
        }
    }

    /// If a drop has gone through a face on its way: where it belongs, that face's proxy, and its normal. The solids are where
    /// the interval of `span` ticks has left them.
    pub fn guard(
        &self,
        [from, to]: [DVec2; 2],
        span: f64,
        water: &Body,
        found: &mut Surroundings,
    ) -> Option<(DVec2, u32, DVec2)> {
        self.survey(&Bounds::around([from, to]).grown(self.grid.spacing), span, found);
        let (mut end, mut last) = (to, None);
        // A moving solid carries the drop along. What stands still has the last word, so that no body pushes a drop through it.
        for stands_still in [false, true] {
            let crossed = |face: &Face| {
                let proxy = Some(&self.proxies[face.proxy as usize]).filter(|it| it.stands_still() == stands_still)?;
                let start = if stands_still { from } else { proxy.pose.place(proxy.first_pose.localize(from)) };
                let (share, normal) = face.crossing(start, end).filter(|_| self.meets(face.proxy, water))?;
                Some((share, (start, face.proxy, normal)))
            };
            if let Some((_, first)) = found.faces.iter().filter_map(crossed).min_by(|a, b| a.0.total_cmp(&b.0)) {
                // A drop's place has fewer digits, and rounding it may be what takes it through a floor.
                (end, last) = (self.grid.to_world(self.grid.to_own(first.0)), Some(first));
            }
        }
        last
    }

    /// Whether a point is in no solid, and this many spacings from any.
    pub fn has_room(&self, point: DVec2, gap: f64, water: &Body, found: &mut Surroundings) -> bool {
        let gap = gap * self.grid.spacing;
        self.survey(&Bounds::of_circle(point, gap), 0.0, found);
        let is_near =
            |face: &Face| self.meets(face.proxy, water) && face.edge.closest(point).distance(point) < gap + face.radius;
        !found.faces.iter().any(is_near) && self.burying(point, water, found).is_none()
    }

    /// Whether a face is on the way between two points.
    pub fn is_between(&self, [from, to]: [DVec2; 2], water: &Body, found: &Surroundings) -> bool {
        found.faces.iter().any(|face| self.meets(face.proxy, water) && face.crossing(from, to).is_some())
    }
}

impl Face {
    /// If a path enters it from the front: at what share of the way, and the normal there.
    fn crossing(&self, from: DVec2, to: DVec2) -> Option<(f64, DVec2)> {
        let (edge, path) = (&self.edge, to - from);
        if edge.length == 0.0 {
            let share = ((edge.from - from).dot(path) / path.length_squared().max(1e-18)).clamp(0.0, 1.0);
            let is_inside = |point: DVec2| point.distance_squared(edge.from) < self.radius * self.radius;
            return (!is_inside(from) && is_inside(from + path * share))
                .then(|| (share, (from - edge.from).normalize()));
        }
        let [start, end] = [from, to].map(|point| (point - edge.from).dot(edge.normal()));
        let share = Some(start / (start - end)).filter(|_| start > 0.0 && end <= 0.0)?;
        let along = (from + path * share - edge.from).dot(edge.dir);
        (-LAND_SEAM..=edge.length + LAND_SEAM).contains(&along).then(|| (share, edge.normal()))
    }
}

/// Each comes in the world's coordinates, with its radius and whether it is backed. A disc is an edge of no length.
fn visit_faces(placed: Placed, area: &Bounds, visit: &mut dyn FnMut(Edge, f64, bool)) {
    let Placed { shape, pose } = placed;
    match shape {
        Shape::Circle(radius) => visit(Edge::between([pose.pos; 4]), *radius, true),
        Shape::Side(side) => {
            let (normal, range) = (side.normal(), area.size().length());
            let height = (area.centre() - pose.pos).dot(normal);
            if height.abs() <= area.size()[side.axis()] / 2.0 {
                let at = |share: f64| area.centre() - normal * height + normal.perp() * range * share;
                visit(Edge::between([-2.0, -1.0, 1.0, 2.0].map(at)), 0.0, true);
            }
        }
        Shape::Compound(compound) => {
            compound.visit_near(pose, area.centre(), area.size().length() / 2.0, |collider, _| {
                visit_faces(collider, area, visit)
            })
        }
        Shape::Polygon(_) | Shape::Wall(_) | Shape::Land(_) => {
            let local = Bounds::around(area.corners().map(|corner| pose.localize(corner))).grown(shape.padding());
            shape.visit_edges(&local, |edge| {
                visit(placed_edge(edge, &pose), shape.padding(), !matches!(shape, Shape::Wall(_)))
            });
        }
    }
}

fn placed_edge(edge: &Edge, pose: &Pose) -> Edge {
    let [dir, before, after] = [edge.dir, edge.before, edge.after].map(|way| pose.turn(way));
    Edge { from: pose.place(edge.from), dir, before, after, ..*edge }
}
