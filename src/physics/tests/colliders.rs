//! A body with several colliders moves as one, and each collider has its own surface.

use super::rig::{Rig, v};
use crate::geometry::{Bounds, Pose};
use crate::physics::shape::{Contour, OwnSurface, Shape};
use glam::DVec2;
use std::sync::Arc;

fn slab(centre: DVec2, size: DVec2, surface: OwnSurface) -> (Shape, Pose, OwnSurface) {
    let contour = Contour::polygon(Bounds { min: -size / 2.0, max: size / 2.0 }.corners().into(), true);
    (Shape::Polygon(Arc::new(contour)), Pose::new(centre, 0.0), surface)
}

const PLAIN: OwnSurface = [None; 2];

#[test]
fn a_dumbbell_lands_on_its_two_weights_and_sleeps() {
    let mut rig = Rig::new(0.4, 0.3, 0.5);
    rig.sides(800.0, 500.0);
    let weight = |x: f64, radius: f64| (Shape::Circle(radius), Pose::new(v(x, 300), 0.0), PLAIN);
    let dumbbell = rig.compound(&[weight(360.0, 20.0), slab(v(400, 300), v(80, 6), PLAIN), weight(440.0, 10.0)]);
    let middle = v(400, 300) - rig[dumbbell].pos;
    rig[dumbbell].angle = -0.5;
    rig.run(500);
    let (pos, angle) = (rig[dumbbell].pose().place(middle), rig[dumbbell].angle);
    assert!(
        (pos.y - 485.0).abs() < 0.1 && (libm::sin(angle) - 0.125).abs() < 0.002 && rig.all_sleep(),
        "{angle} at {pos}"
    );
}

#[test]
fn a_box_slides_over_the_seam_of_two_colliders_and_is_stopped_by_the_rough_one() {
    let mut rig = Rig::new(0.4, 0.0, 0.0);
    let rough = slab(v(300, 110), v(200, 20), [None, Some(0.5)]);
    let floor = rig.compound(&[slab(v(50, 110), v(100, 20), PLAIN), slab(v(150, 110), v(100, 20), PLAIN), rough]);
    rig[floor].fixed = true;
    let block = rig.block(v(30, 95), v(20, 10));
    rig[block].vel.x = 4.0;
    rig.run(38);
    assert!(rig[block].vel.distance(v(4, 0)) < 0.01, "{} at {}", rig[block].vel, rig[block].pos);
    rig.run(100);
    // On the rough collider it stops in v² / 2μg = 40 px.
    assert!((rig[block].pos.x - 240.0).abs() < 5.0 && rig.all_sleep(), "{}", rig[block].pos);
}

#[test]
fn a_box_slides_over_the_seams_of_a_free_compound_whichever_is_older() {
    for is_older in [true, false] {
        let mut rig = Rig::new(0.4, 0.0, 0.0);
        rig.side(crate::physics::Side::Bottom, 120.0);
        let early = (!is_older).then(|| rig.block(v(30, 95), v(20, 10)));
        rig.compound(&[50, 150, 250].map(|x| slab(v(x, 110), v(100, 20), PLAIN)));
        let block = early.unwrap_or_else(|| rig.block(v(30, 95), v(20, 10)));
        rig[block].vel.x = 4.0;
        rig.run(60);
        assert!(rig[block].vel.distance(v(4, 0)) < 0.01, "{} at {}", rig[block].vel, rig[block].pos);
    }
}
