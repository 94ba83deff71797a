//! A body with several colliders moves as one, and each collider has its own surface.

use super::rig::{Rig, v};
use crate::geometry::{Bounds, Pose};
use crate::physics::shape::{Collider, Compound, Contour, Shape, Surface};
use glam::DVec2;
use std::sync::Arc;

fn slab(centre: DVec2, size: DVec2, surface: Option<Surface>) -> Collider {
    let contour = Contour::polygon(Bounds { min: -size / 2.0, max: size / 2.0 }.corners().into(), true);
    Collider { shape: Shape::Polygon(Arc::new(contour)), offset: Pose::new(centre, 0.0), surface }
}

fn compound(rig: &mut Rig, pos: DVec2, colliders: impl Into<Box<[Collider]>>) -> u32 {
    rig.add(pos, Shape::Compound(Arc::new(Compound::new(colliders.into()))))
}

#[test]
fn a_dumbbell_lands_on_its_two_weights_and_sleeps() {
    let mut rig = Rig::new(0.4, 0.3, 0.5);
    rig.sides(800.0, 500.0);
    let weight =
        |x: f64, radius: f64| Collider { shape: Shape::Circle(radius), offset: Pose::new(v(x, 0), 0.0), surface: None };
    let dumbbell =
        compound(&mut rig, v(400, 300), [weight(-40.0, 20.0), slab(v(0, 0), v(80, 6), None), weight(40.0, 10.0)]);
    rig[dumbbell].angle = -0.5;
    rig.run(500);
    let (pos, angle) = (rig[dumbbell].pos, rig[dumbbell].angle);
    assert!(
        (pos.y - 485.0).abs() < 0.1 && (libm::sin(angle) - 0.125).abs() < 0.002 && rig.all_sleep(),
        "{angle} at {pos}"
    );
}

#[test]
fn a_box_slides_over_the_seam_of_two_colliders_and_is_stopped_by_the_rough_one() {
    let mut rig = Rig::new(0.4, 0.0, 0.0);
    let rough = Some(Surface { restitution: 0.0, friction: 0.5 });
    let parts =
        [slab(v(50, 0), v(100, 20), None), slab(v(150, 0), v(100, 20), None), slab(v(300, 0), v(200, 20), rough)];
    let floor = compound(&mut rig, v(0, 110), parts);
    rig[floor].fixed = true;
    let block = rig.block(v(30, 95), v(20, 10));
    rig[block].vel.x = 4.0;
    rig.run(38);
    assert!(rig[block].vel.distance(v(4, 0)) < 0.01, "{} at {}", rig[block].vel, rig[block].pos);
    rig.run(100);
    // On the rough collider it stops in v² / 2μg = 40 px.
    assert!((rig[block].pos.x - 240.0).abs() < 5.0 && rig.all_sleep(), "{}", rig[block].pos);
}
