//! How a pair bounces and grips. Every stage that resolves a contact asks here.

use crate::physics::body::{BodySim, Traits};
use crate::physics::collide::Feature;
use crate::physics::shape::{OwnSurface, Shape, Surface};
use crate::physics::tuning::{BOUNCE_TICKS, EXACT_BOUNCE, LEVEL_NORMAL, STILL_SPEED};
use glam::Vec2;

#[inline]
fn own_surface(sim: &BodySim) -> Surface {
    Surface { restitution: sim.bounce, friction: sim.grip }
}

/// A fixed thing's own value wins, and with none it takes the other's. Between other bodies the mean counts.
#[inline]
fn mix(b: &BodySim, [first, second]: [Surface; 2], b_owns: [bool; 2]) -> Surface {
    let mix = |first: f32, second: f32, b_owns: bool| match b.is_fixed() {
        true => {
            if b_owns {
                second
            } else {
                first
            }
        }
        false => (first + second) / 2.0,
    };
    Surface {
        restitution: mix(first.restitution, second.restitution, b_owns[0]),
        friction: mix(first.friction, second.friction, b_owns[1]),
    }
}

/// The surface between an ordered pair of bodies.
#[inline]
pub fn surface(a: &BodySim, b: &BodySim) -> Surface {
    mix(b, [own_surface(a), own_surface(b)], [b.has(Traits::OWNS_BOUNCE), b.has(Traits::OWNS_GRIP)])
}

/// The same at one point, where a collider with a surface of its own counts in place of its body.
#[inline]
pub fn surface_at([a, b]: [&BodySim; 2], shapes: [&Shape; 2], feature: Feature) -> Surface {
    let [first, second] = [0, 1].map(|side| shapes[side].surface_of(feature.colliders[side]));
    let of = |sim: &BodySim, [restitution, friction]: OwnSurface| Surface {
        restitution: restitution.unwrap_or(sim.bounce),
        friction: friction.unwrap_or(sim.grip),
    };
    let b_owns = [b.has(Traits::OWNS_BOUNCE) || second[0].is_some(), b.has(Traits::OWNS_GRIP) || second[1].is_some()];
    mix(b, [of(a, first), of(b, second)], b_owns)
}

/// Whether `world.heap_grip` applies to a pair. In a stack or a row no body bears on more than two others.
#[inline]
pub fn is_within_heap(a: &BodySim, b: &BodySim) -> bool {
    a.is_free() & b.is_free() & (a.support.neighbours.max(b.support.neighbours) >= 3)
}

/// The restitution rule: the fastest approach along `normal` that doesn't bounce.
///
/// It goes by the acceleration that presses the pair together. That is gravity, which fades out as the normal nears
/// level unless the pair `is_loaded` at another point; the script's push; or the load that both bear in a heap.
#[inline]
pub fn bounce_threshold(a: &BodySim, b: &BodySim, normal: Vec2, is_loaded: bool) -> f32 {
    let larger = |x: f32, y: f32| if x > y { x } else { y };
    let pressing = |sim: &BodySim| {
        let (whole, along) = (sim.pull.length(), sim.pull.dot(normal).abs() / LEVEL_NORMAL);
        larger(if is_loaded || whole < along { whole } else { along }, sim.thrust)
    };
    let load = |sim: &BodySim| if sim.is_free() { sim.support.load } else { f32::INFINITY };
    let shared_load = if load(a) < load(b) { load(a) } else { load(b) };
    let is_exact = (a.traits | b.traits).contains(Traits::EXACT);
    let [ticks, still] = if is_exact { EXACT_BOUNCE } else { [BOUNCE_TICKS, STILL_SPEED as f32] };
    larger(ticks * larger(larger(pressing(a), pressing(b)), shared_load), still * a.size_with(b))
}
