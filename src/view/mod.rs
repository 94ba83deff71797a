//! From a scene to a frame, and the overlays that the window adds.

mod arrows;
mod debug;
mod drawing;
mod joints;
mod objects;
pub mod overlay;
mod pictures;
mod show;

pub use debug::debug_sketch;
pub use drawing::{Depth, Drawing};
pub use objects::draw_object;
pub use pictures::{blend_of, flipped};
pub use show::{Show, TOO_SLOW};

use crate::frame::{Frame, Projection, Sketch};
use crate::geometry::Pose;
use crate::scene::{Kinds, Object, Scene, kinds};
use drawing::Stratum;

/// The joints and fields that are drawn under the bodies.
const UNDER: Kinds = kinds::FIELD | kinds::LINKS | kinds::SLIDER | kinds::PULLEY | kinds::GEAR;
/// The order within one layer. `None` stands for the trails.
const PASSES: [Option<Kinds>; 8] = [
    Some(kinds::LAND | kinds::TILEMAP | kinds::CANVAS),
    Some(kinds::WATER),
    Some(kinds::WALL | kinds::SIDE),
    None,
    Some(UNDER),
    Some(kinds::BODIES | kinds::SPRITE),
    Some((kinds::JOINTS & !UNDER) | kinds::PROBE),
    Some(kinds::PARTICLES),
];

enum Piece<'a> {
    Object(&'a Object),
    Trails,
    Drawn(&'a Stratum),
}

impl Piece<'_> {
    #[inline]
    fn draw(&self, scene: &Scene, sketch: &mut Sketch) {
        match self {
            Self::Object(object) => draw_object(scene, object, sketch),
            Self::Trails => objects::draw_trails(scene, sketch),
            Self::Drawn(stratum) => stratum.copy_to(sketch),
        }
    }
}

/// Visits what the scene shows, each with its layer, in the order that holds within a layer.
fn visit_pieces<'a>(scene: &'a Scene, mut visit: impl FnMut(f32, Piece<'a>)) {
    for pass in PASSES.into_iter().filter(|pass| pass.is_none_or(|of| scene.kinds_present() & of != 0)) {
        let Some(of) = pass else {
            visit(0.0, Piece::Trails);
            continue;
        };
        let shown = scene.objects().filter(|object| object.kind.is(of) && object.look.is_shown);
        // A compound draws its own parts.
        let shown = shown.filter(|object| scene.compound_of(object.id.slot).is_none());
        shown.for_each(|object| visit(object.look.layer, Piece::Object(object)));
    }
}

/// The scene as it stands, with what the top level and this tick have drawn.
pub fn frame(scene: &Scene, drawings: [&Drawing; 2]) -> Frame {
    let room = scene.count() + drawings.iter().map(|drawing| drawing.len()).sum::<usize>() + 4;
    let mut sketch = Sketch { commands: Vec::with_capacity(room) };
    drawings.iter().for_each(|drawing| drawing.behind.copy_to(&mut sketch));
    if scene.has_layers() || drawings.iter().any(|drawing| !drawing.layered.is_empty()) {
        let mut pieces = Vec::new();
        visit_pieces(scene, |layer, piece| pieces.push((layer, piece)));
        pieces
            .extend(drawings.iter().flat_map(|it| &it.layered).map(|(layer, stratum)| (*layer, Piece::Drawn(stratum))));
        pieces.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
        pieces.iter().for_each(|(_, piece)| piece.draw(scene, &mut sketch));
    } else {
        visit_pieces(scene, |_, piece| piece.draw(scene, &mut sketch));
    }
    arrows::draw_arrows(scene, &mut sketch);
    drawings.iter().for_each(|drawing| drawing.in_front.copy_to(&mut sketch));

    let ((centre, scale), rot) = (scene.camera(), Pose::new(glam::DVec2::ZERO, -scene.camera_angle()).rot);
    let camera = Projection { scale, rot, offset: scene.size() / 2.0 - rot.rotate(centre) * scale };
    Frame { size: scene.size(), background: scene.background(), camera, sketch }
}
