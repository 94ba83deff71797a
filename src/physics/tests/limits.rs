//! Scenes at the ends of the ranges of size and number.

use super::rig::{Rig, v};

#[test]
fn too_many_pairs_are_refused() {
    let mut rig = Rig::new(0.0, 0.0, 0.0);
    (0..3200).for_each(|_| _ = rig.ball(v(0, 0), 5.0));
    assert!(rig.world.step().is_err());
}

#[test]
fn fixed_bodies_alone_make_no_pairs() {
    let mut rig = Rig::new(0.0, 0.0, 0.0);
    for _ in 0..3200 {
        let peg = rig.ball(v(0, 0), 5.0);
        rig[peg].fixed = true;
    }
    assert!(rig.world.step().is_ok());
}

#[test]
fn touching_goes_by_the_size_of_a_tiny_body() {
    for (radius, gap, touches) in [(10.0, 0.4, true), (10.0, 0.6, false), (0.1, 0.02, true), (0.1, 0.4, false)] {
        let mut rig = Rig::new(0.0, 0.0, 0.0);
        let (a, b) = (rig.ball(v(0, 0), radius), rig.ball(v(2.0 * radius + gap, 0), radius));
        assert_eq!(rig.world.touching(a, a).contains(&b), touches, "radius {radius}, gap {gap}");
    }
}

#[test]
fn a_large_weightless_body_drifts_on() {
    let mut rig = Rig::new(0.0, 0.0, 0.0);
    let moon = rig.ball(v(0, 0), 400.0);
    rig[moon].vel.x = 0.01;
    rig.run(200);
    assert!((rig[moon].pos.x - 2.0).abs() < 1e-9, "{}", rig[moon].pos);
}
