//! Things come to rest, sleep, and wake.

use super::rig::{Rig, v};
use crate::geometry::Generator;

/// The same floor, 500 from the top, as a side, a wall and land.
fn floors(grip: f64) -> [Rig; 3] {
    let mut rigs = [0; 3].map(|_| Rig::new(0.4, 0.9, grip));
    rigs.iter_mut().for_each(|rig| rig.like.air_friction = 0.999);
    rigs[0].sides(800.0, 500.0);
    rigs[1].wall(v(0, 502), &[v(0, 0), v(800, 0)], false, 4.0);
    rigs[2].land(800, 600, |at| at.y > 500.0);
    rigs
}

#[test]
fn a_stack_of_boxes_stands_and_sleeps() {
    for (grip, gap) in [(0.0, 0.0), (0.5, 0.0), (0.5, 1.0), (0.0, 2.0)] {
        for (floor, mut rig) in floors(grip).into_iter().enumerate() {
            let boxes: Vec<_> =
                (0..10).map(|i| rig.block(v(400, 480.0 - gap - (40.0 + gap) * f64::from(i)), v(40, 40))).collect();
            rig.run(400);
            let top = rig[boxes[9]].pos;
            assert!(top.distance(v(400, 120)) < 2.0, "grip {grip}, gap {gap}, floor {floor}: the top is at {top}");
            assert!(rig.all_sleep(), "grip {grip}, gap {gap}, floor {floor}: speed {}", rig.top_speed());
        }
    }
}

#[test]
fn a_pyramid_stands_and_sleeps() {
    let drift = |grip: f64, gap: f64| {
        let [mut rig, ..] = floors(grip);
        let mut top = 0;
        for (row, column) in
            (0..12).flat_map(|row| (0..12 - row).map(move |column| (f64::from(row), f64::from(column))))
        {
            top = rig.block(v(200.0 + (30.0 + gap) * (column + row / 2.0), 485.0 - (30.0 + gap) * row), v(30, 30));
        }
        let x = rig[top].pos.x;
        rig.run(400);
        assert!((rig[top].pos.y - 155.0).abs() < 1.0, "grip {grip}, gap {gap}: the top is at {}", rig[top].pos);
        assert!(rig.all_sleep(), "grip {grip}, gap {gap}: speed {}", rig.top_speed());
        rig[top].pos.distance(v(x, 155))
    };
    assert!(drift(0.0, 0.0) < 1.0 && drift(0.5, 0.0) < 1.0);
    // Boxes that are dropped on each other bounce, and where they end is chaotic.
    let mut dropped = [0.94, 0.97, 1.0, 1.03, 1.06].map(|gap| drift(0.5, gap));
    dropped.sort_by(f64::total_cmp);
    assert!(dropped[2] < 5.0 && dropped[4] < 15.0, "{dropped:?}");
}

#[test]
fn a_dropped_body_of_any_shape_comes_to_rest() {
    for number in 0..24 {
        for (floor, mut rig) in floors(if number < 12 { 0.4 } else { 0.0 }).into_iter().enumerate() {
            let body = rig.any(v(400, 400), 20.0, number);
            rig[body].angle = number as f64;
            rig.wall(v(0, 0), &[v(300, 500), v(300, 0), v(500, 0), v(500, 500)], false, 4.0);
            rig.run(1000);
            // With no grip nothing but the air stops it from gliding.
            let (vel, spin) = (rig[body].vel, rig[body].spin);
            let glides = number >= 12 && vel.y.abs().max(spin.abs()) < 1e-3;
            assert!(rig.all_sleep() || glides, "body {number}, floor {floor}: {vel} and {spin}");
        }
    }
}

#[test]
fn a_heap_comes_to_rest_at_the_usual_bounce() {
    // Balls, boxes, rocks, and all three.
    for (first, step) in [(0, 3), (1, 3), (2, 3), (0, 1)] {
        for grip in [0.0, 0.4] {
            let (mut rig, mut generator) = (Rig::new(0.4, 0.9, grip), Generator::new(first));
            rig.like.air_friction = 0.999;
            rig.sides(300.0, 600.0);
            for i in 0..80 {
                let pos = v(25 + i % 8 * 35, 550 - i / 8 * 36) + generator.between(-2.0, 2.0);
                rig.any(pos, generator.between(9.0, 14.0), first + step * i as u64);
            }
            rig.run(1500);
            let (speed, overlap) = (rig.top_speed(), rig.deepest_overlap());
            let context = format!("shapes {first} by {step}, grip {grip}: speed {speed}, overlap {overlap}");
            assert!(speed < 0.02 && overlap < 0.7, "{context}");
        }
    }
}

#[test]
fn a_boulder_does_not_crush_sand() {
    let (mut rig, mut generator) = (Rig::new(0.4, 0.2, 0.4), Generator::new(1));
    rig.sides(200.0, 600.0);
    for i in 0..800 {
        rig.ball(v(5 + i % 32 * 6, 596 - i / 32 * 6) + generator.between(-0.4, 0.4), 2.5);
    }
    let boulder = rig.ball(v(100, 200), 60.0);
    rig.run(600);
    let (speed, overlap) = (rig.top_speed(), rig.deepest_overlap());
    assert!(speed < 0.05 && overlap < 1.0 && rig[boulder].pos.y < 510.0, "{speed}, {overlap}, {}", rig[boulder].pos);
}

#[test]
fn a_heavy_box_rests_on_a_light_one() {
    for mut rig in floors(0.5) {
        let (light, heavy) = (rig.block(v(400, 490), v(20, 20)), rig.block(v(400, 380), v(200, 200)));
        rig.run(400);
        assert!(rig[light].pos.distance(v(400, 490)) < 1.0, "the light box is at {}", rig[light].pos);
        assert!(rig[heavy].pos.distance(v(400, 380)) < 1.5 && rig.all_sleep(), "the heavy one at {}", rig[heavy].pos);
    }
}

#[test]
fn a_box_holds_on_a_slope_only_if_its_grip_is_enough() {
    // The slope's tangent is 0.4.
    for (grip, holds) in [(0.45, true), (0.35, false)] {
        let mut rig = Rig::new(0.4, 0.9, grip);
        let along = v(1, 0.4).normalize();
        rig.wall(v(0, 0), &[along * -100.0, along * 2000.0], false, 4.0);
        let block = rig.block(along.perp() * -12.0, v(40, 20));
        rig[block].angle = libm::atan(0.4);
        rig.run(200);
        let slid = rig[block].pos.dot(along);
        let textbook = if holds { 0.0 } else { 0.4 * (along.y - grip * along.x) * 200.0 * 200.0 / 2.0 };
        assert!((slid - textbook).abs() < 0.3 + 0.02 * textbook, "grip {grip}: it slid {slid}, not {textbook}");
    }
}

#[test]
fn sleepers_fall_when_what_they_lie_on_goes() {
    for number in 0..3 {
        let [_, _, mut rig] = floors(0.5);
        let land = 0;
        let (lower, upper) = (rig.block(v(400, 490), v(60, 20)), rig.any(v(400, 465), 12.0, number));
        let shelf = rig.wall(v(100, 300), &[v(-50, 0), v(50, 0)], false, 4.0);
        let shelved = rig.block(v(100, 288), v(20, 20));
        rig.run(600);
        assert!(rig.all_sleep(), "body {number}");
        rig.carve(land, v(400, 500), 60.0);
        rig.run(20);
        assert!(rig[lower].pos.y > 505.0 && rig[upper].pos.y > 480.0 && rig.world.is_asleep(shelved));
        rig.world.remove(shelf);
        rig.run(20);
        assert!(rig[shelved].pos.y > 350.0);
    }
}

#[test]
fn what_is_painted_over_rises_without_a_launch() {
    for number in 0..6 {
        let [_, _, mut rig] = floors(0.5);
        let body = rig.any(v(400, 486), 10.0, number);
        rig.run(300);
        rig.fill(0, v(0, 450), v(800, 510));
        for _ in 0..200 {
            rig.run(1);
            assert!(rig[body].pos.y > 432.0, "body {number} flew to {}", rig[body].pos);
        }
        assert!(rig[body].pos.y < 450.0 && rig.depth(body, 0) < 0.5, "body {number} lies at {}", rig[body].pos);
    }
}

#[test]
fn a_buried_ball_does_not_stay_in_a_crack() {
    for y in [497.0, 501.0, 504.0, 520.0] {
        let mut rig = Rig::new(0.4, 0.2, 0.4);
        rig.land(800, 600, |at| at.y > 450.0 && !((500.0..502.0).contains(&at.y) && (300.0..500.0).contains(&at.x)));
        let ball = rig.ball(v(400, y), 8.0);
        // It is as if the land had just been painted round it.
        rig.fill(0, v(380, 480), v(420, 490));
        rig.run(300);
        assert!(rig[ball].pos.y < 443.0 && rig.all_sleep(), "it lies at {}", rig[ball].pos);
    }
}

#[test]
fn bodies_on_one_spot_part_without_gaining_speed() {
    for (first, step, count) in [(0, 3, 30), (1, 3, 2), (2, 3, 2), (0, 1, 9), (1, 3, 8)] {
        let mut rig = Rig::new(0.0, 0.9, 0.0);
        (0..count).for_each(|i| _ = rig.any(v(0, 0), 20.0, first + step * i));
        rig.run(300);
        let (speed, overlap) = (rig.top_speed(), rig.deepest_overlap());
        assert!(speed < 0.2 && overlap < 0.5, "{count} of {first} by {step}: speed {speed}, overlap {overlap}");
    }
}
