//! Chains keep their length, and pendulums their swing.

use super::rig::{HINGE, Rig, pin, v};
use crate::geometry::unit;
use crate::physics::Preset;
use glam::DVec2;
use std::f64::consts::TAU;

/// Hangs a new ball at `pos` from the centre of `from`, or from a point.
fn hang(rig: &mut Rig, pos: DVec2, radius: f64, from: Result<u32, DVec2>, link: fn(f64) -> Preset) -> u32 {
    let (ball, top) = (rig.ball(pos, radius), from.map_or_else(|point| point, |slot| rig[slot].pos));
    rig.join(ball, from.ok(), [pos, top], link(pos.distance(top)));
    ball
}

fn rod(length: f64) -> Preset {
    Preset::Rod { length }
}

fn rope(length: f64) -> Preset {
    Preset::Rope { length }
}

#[test]
fn a_double_pendulum_keeps_its_energy() {
    let mut rig = Rig::new(0.4, 0.9, 0.0);
    let upper = hang(&mut rig, v(100, 0), 10.0, Err(v(0, 0)), rod);
    let lower = hang(&mut rig, v(100, -100), 10.0, Ok(upper), rod);
    let start = rig.energy(200.0);
    for tick in 0..3000 {
        rig.run(1);
        let (kept, length) = (rig.energy(200.0) / start, rig[upper].pos.distance(rig[lower].pos));
        assert!((kept - 1.0).abs() < 0.04 && (length - 100.0).abs() < 0.05, "tick {tick}: {kept}, length {length}");
    }
}

#[test]
fn a_light_chain_carries_a_heavy_load() {
    for link in [rod, rope] {
        let mut rig = Rig::new(0.4, 0.9, 0.0);
        let mut last = Err(v(0, 0));
        for i in 1..=30 {
            last = Ok(hang(&mut rig, v(10 * i, 0), if i == 30 { 4.9 } else { 3.0 }, last, link));
        }
        let load = last.unwrap();
        rig[load].mass = 3000.0;
        let start = rig.energy(300.0);
        for tick in 0..600 {
            rig.run(1);
            let (reach, kept) = (rig[load].pos.length(), rig.energy(300.0) / start);
            assert!(reach < 302.0 && kept < 1.05, "{:?}, tick {tick}: {reach} long, energy {kept}", link(10.0));
        }
    }
}

#[test]
fn a_bridge_of_hinged_planks_holds_a_load() {
    let mut rig = Rig::new(0.4, 0.2, 0.5);
    rig.like.air_friction = 0.99;
    let (mut last, mut hinges) = (None, Vec::new());
    for i in 0..15 {
        let plank = rig.block(v(15 + 30 * i, 0), v(30, 8));
        hinges.push(rig.join(plank, last.replace(plank), [v(30 * i, 0); 2], HINGE));
    }
    hinges.push(rig.join(last.unwrap(), None, [v(450, 0); 2], HINGE));
    let load = rig.block(v(225, -100), v(50, 50));
    for tick in 0..600 {
        rig.run(1);
        let ends = hinges.iter().map(|hinge| rig.world.joint_ends(rig.world.joint(*hinge).unwrap()));
        let widest = ends.map(|[a, b]| a.distance(b)).fold(0.0, f64::max);
        assert!(widest < 1.5, "tick {tick}: a hinge is {widest} apart");
    }
    assert!(rig[load].pos.y < 0.0 && rig.top_speed() < 0.05, "{} at {}", rig.top_speed(), rig[load].pos);
}

#[test]
fn newtons_cradle_passes_the_swing_to_and_fro() {
    for gap in [0.0, 0.1] {
        let mut rig = Rig::new(0.4, 1.0, 0.0);
        let balls = [0, 1, 2, 3, 4].map(|i| {
            let top = v((40.0 + gap) * f64::from(i), 0);
            hang(&mut rig, top + unit(TAU / 4.0 + if i == 0 { 0.6 } else { 0.0 }) * 200.0, 20.0, Err(top), rod)
        });
        let (start, mut swings) = (rig.energy(200.0), [0.0f64; 5]);
        rig.run(600);
        for _ in 0..150 {
            rig.run(1);
            (0..5).for_each(|i| swings[i] = swings[i].max((rig[balls[i]].pos.x - (40.0 + gap) * i as f64).abs()));
        }
        let kept = rig.energy(200.0) / start;
        assert!(swings[0].min(swings[4]) > 100.0 && swings[2] < 5.0 && kept < 1.05, "gap {gap}: {swings:?}, {kept}");
    }
}

#[test]
fn a_rope_is_slack_until_it_is_taut() {
    let mut rig = Rig::new(0.4, 0.9, 0.0);
    let ball = rig.ball(v(0, 10), 5.0);
    rig.join(ball, None, [v(0, 10), v(0, 0)], rope(100.0));
    rig.run(15);
    assert!((rig[ball].vel.y - 6.0).abs() < 1e-4);
    rig.run(200);
    assert!(rig[ball].pos.distance(v(0, 100)) < 0.05 && rig.all_sleep(), "{}", rig[ball].pos);
}

#[test]
fn a_spring_has_its_period_and_its_sag() {
    for damping in [0.0, 1.0] {
        let mut rig = Rig::new(0.4, 0.9, 0.0);
        let (ball, squared_rate) = (rig.ball(v(0, 100), 10.0), (TAU / 30.0).powi(2));
        let stiffness = squared_rate * rig[ball].mass;
        rig.join(ball, None, [v(0, 100), v(0, 0)], Preset::Spring { length: 100.0, stiffness, damping });
        rig.run(315);
        let wanted = 100.0 + (2.0 - damping) * 0.4 / squared_rate;
        assert!((rig[ball].pos.y - wanted).abs() < 0.05, "damping {damping}: {}, not {wanted}", rig[ball].pos.y);
    }
}

#[test]
fn a_motor_holds_its_spin_up_to_its_limit() {
    for (limits, motor, angle) in
        [(None, Some(0.05), 5.0), (Some([-0.5, 1.0]), Some(-0.2), -0.5), (Some([-0.5, 0.3]), None, 0.3)]
    {
        let mut rig = Rig::new(0.4, 0.9, 0.0);
        let arm = rig.block(v(50, 0), v(100, 10));
        rig.join(arm, None, [v(0, 0); 2], pin(motor, 1e6, limits));
        rig.run(100);
        let is_there = (rig[arm].angle - angle).abs() < 0.01 && rig[arm].pos.distance(unit(angle) * 50.0) < 0.5;
        assert!(is_there, "{motor:?} within {limits:?}: angle {} at {}", rig[arm].angle, rig[arm].pos);
    }
}

#[test]
fn a_car_drives_at_the_speed_of_its_wheels() {
    let mut rig = Rig::new(0.4, 0.9, 1.0);
    rig.land(1200, 200, |at| at.y > 100.0);
    let car = rig.block(v(100, 60), v(100, 20));
    for x in [60, 140] {
        let wheel = rig.ball(v(x, 70), 15.0);
        rig.join(wheel, Some(car), [v(x, 70); 2], pin(Some(0.2), 2e4, None));
    }
    rig.run(300);
    assert!(rig[car].vel.distance(v(3, 0)) < 0.03 && rig[car].angle.abs() < 0.01, "{}", rig[car].vel);
}

#[test]
fn a_dragged_chain_does_not_come_apart() {
    let mut rig = Rig::new(0.4, 0.9, 0.0);
    let first = hang(&mut rig, v(0, 20), 6.0, Err(v(0, 0)), rod);
    let last = (2..=10).fold(first, |last, i| hang(&mut rig, v(0, 20 * i), 6.0, Ok(last), rod));
    for tick in 0..300 {
        rig.hold(last, unit(f64::from(tick / 30)) * 600.0);
        rig.run(1);
        assert!(rig[last].pos.length() < 203.0, "tick {tick}: {}", rig[last].pos);
    }
    assert!(rig[last].pos.distance(unit(9.0) * 200.0) < 15.0, "{}", rig[last].pos);
}

#[test]
fn a_net_hangs_still_without_stretching() {
    let mut rig = Rig::new(0.4, 0.0, 0.0);
    rig.like.air_friction = 0.98;
    let mut knots: Vec<u32> = Vec::new();
    for (x, y) in (1..=16).flat_map(|y| (0..20).map(move |x| (x, y))) {
        let above = if y == 1 { Err(v(12 * x, 0)) } else { Ok(knots[knots.len() - 20]) };
        let knot = hang(&mut rig, v(12 * x + 6 * y, 10 * y), 2.0, above, rod);
        if let Some(&left) = knots.last().filter(|_| x > 0) {
            rig.join(knot, Some(left), [rig[knot].pos, rig[left].pos], rod(12.0));
        }
        knots.push(knot);
    }
    rig.run(500);
    let hem = rig[knots[310]].pos;
    assert!(
        hem.distance(v(120, 16.0 * v(6, 10).length())) < 3.0 && rig.top_speed() < 0.1,
        "{hem}, {}",
        rig.top_speed()
    );
}

#[test]
fn a_joint_that_is_put_out_of_place_pulls_its_body_along() {
    let mut rig = Rig::new(0.0, 0.0, 0.0);
    let ball = rig.ball(v(0, 50), 10.0);
    let joint = rig.join(ball, None, [v(0, 50), v(0, 0)], rod(50.0));
    rig.run(5);
    let mut moved = rig.world.joint(joint).unwrap().clone();
    moved.anchors[1] = v(0, -200);
    rig.world.set_joint(joint, Some(moved));
    for tick in 0..60 {
        let before = rig[ball].pos;
        rig.run(1);
        let step = rig[ball].pos - before;
        assert!(step.length() < 25.0 && (tick > 3 || step.distance(rig[ball].vel) < 0.01), "tick {tick}: {step}");
    }
    assert!(
        rig[ball].pos.distance(v(0, -150)) < 0.1 && rig.top_speed() < 0.01,
        "{} at {}",
        rig[ball].vel,
        rig[ball].pos
    );
}

#[test]
fn a_spring_of_any_stiffness_holds_its_load_where_hookes_law_says() {
    for stiffness in [1e-1, 1e1, 1e3, 1e9] {
        let mut rig = Rig::new(0.4, 0.0, 0.0);
        let ball = rig.ball(v(0, 130), 5.0);
        rig[ball].mass = 1.0;
        rig.join(ball, None, [v(0, 130), v(0, 0)], Preset::Spring { length: 100.0, stiffness, damping: 0.7 });
        rig.run(200);
        assert!((rig[ball].pos.y - 100.0 - 0.4 / stiffness).abs() < 0.01, "stiffness {stiffness}: {}", rig[ball].pos);
    }
}

#[test]
fn a_chain_that_lies_in_a_heap_holds_together() {
    let mut rig = Rig::new(0.4, 0.2, 0.4);
    rig.sides(200.0, 600.0);
    (0..300).for_each(|i| _ = rig.ball(v(6 + i % 20 * 10 - i / 20 % 2, 595 - i / 20 * 10), 4.0));
    let (mut last, mut hinges) = (None, Vec::new());
    for i in 0..8 {
        let link = rig.block(v(30 + 20 * i, 300), v(20, 6));
        hinges.extend(last.replace(link).map(|last| rig.join(link, Some(last), [v(20 + 20 * i, 300); 2], HINGE)));
    }
    for tick in 0..500 {
        rig.run(1);
        let ends = hinges.iter().map(|hinge| rig.world.joint_ends(rig.world.joint(*hinge).unwrap()));
        let widest = ends.map(|[a, b]| a.distance(b)).fold(0.0, f64::max);
        assert!(widest < 1.0, "tick {tick}: a hinge is {widest} apart");
    }
    assert!(rig.top_speed() < 0.05, "{}", rig.top_speed());
}
