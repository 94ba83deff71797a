//! Impacts keep what the textbook says that they keep.

use super::rig::{Rig, v};
use crate::geometry::{Generator, unit};
use crate::physics::Side;
use glam::DVec2;

#[test]
fn an_elastic_body_keeps_its_height() {
    for (floor, is_ball) in (0..6).map(|i| (i % 3, i < 3)) {
        let mut rig = Rig::new(0.4, 1.0, 0.0);
        let ground = match floor {
            0 => rig.wall(v(0, 302), &[v(0, 0), v(200, 0)], false, 4.0),
            1 => rig.land(200, 400, |at| at.y > 300.0),
            _ => rig.block(v(100, 350), v(200, 100)),
        };
        rig[ground].fixed = true;
        _ = if is_ball { rig.ball(v(100, 77), 10.0) } else { rig.block(v(100, 77), v(20, 20)) };
        let start = rig.energy(290.0);
        rig.run(1000);
        let kept = rig.energy(290.0) / start;
        assert!(rig.hits.len() > 12 && (kept - 1.0).abs() < 0.01, "floor {floor}, ball {is_ball}: {kept}");
    }
}

#[test]
fn two_bodies_keep_momentum_and_energy() {
    for number in 0..90 {
        let (mut rig, mut generator) = (Rig::new(0.0, 1.0, 0.0), Generator::new(number));
        let a = rig.any(v(0, generator.between(-8.0, 8.0)), generator.between(10.0, 25.0), number);
        let b = rig.any(v(100, 0), generator.between(10.0, 25.0), number / 3);
        (rig[a].vel.x, rig[b].angle) = (generator.between(1.0, 40.0), generator.between(0.0, 6.0));
        let momentum = |rig: &Rig| rig[a].vel * rig[a].mass + rig[b].vel * rig[b].mass;
        let before = (momentum(&rig), rig.energy(0.0));
        rig.run(120);
        assert!(rig[b].vel.x > 0.0 && momentum(&rig).distance(before.0) < 1e-4 * before.0.x, "pair {number}");
        assert!((rig.energy(0.0) / before.1 - 1.0).abs() < 0.005, "pair {number}: {}", rig.energy(0.0) / before.1);
    }
}

#[test]
fn a_blow_passes_down_a_row_of_balls() {
    for (gravity, wait) in [(0.0, 0), (0.4, 0), (0.4, 100)] {
        let mut rig = Rig::new(gravity, 1.0, 0.0);
        rig.wall(v(0, 12), &[v(-500, 0), v(900, 0)], false, 4.0);
        let row: Vec<_> = (0..5).map(|i| rig.ball(v(20 * i, 0), 10.0)).collect();
        rig.run(wait);
        let cue = rig.ball(v(-63, 0), 10.0);
        rig[cue].vel.x = 5.0;
        rig.run(30);
        let speeds: Vec<_> = rig.free().map(|slot| rig[slot].vel.x).collect();
        let is_right = |slot: u32| (rig[slot].vel.x - if slot == row[4] { 5.0 } else { 0.0 }).abs() < 0.05;
        assert!(rig.free().all(is_right), "gravity {gravity}, wait {wait}: {speeds:?}");
    }
}

#[test]
fn a_bumper_throws_back_faster_and_a_paddle_adds_its_speed() {
    for (bounce, paddle_speed, wanted) in [(1.5, 0.0, -6.0), (1.0, -2.0, -8.0), (0.0, -2.0, -2.0)] {
        for number in 0..2 {
            let mut rig = Rig::new(0.0, 0.3, 0.0);
            let (ball, bumper) = (rig.ball(v(0, 0), 8.0), rig.any(v(100, 0), 30.0, number));
            (rig[bumper].fixed, rig[bumper].bounce, rig[bumper].owns_bounce) = (true, bounce, true);
            (rig[ball].vel.x, rig[bumper].vel.x) = (4.0, paddle_speed);
            rig.run(30);
            assert!(rig[ball].vel.distance(v(wanted, 0)) < 0.01, "bounce {bounce}: {}", rig[ball].vel);
        }
    }
}

#[test]
fn a_gas_keeps_its_energy() {
    for step in [3, 1] {
        let (mut rig, mut generator) = (Rig::new(0.0, 1.0, 0.0), Generator::new(1));
        rig.walled_room(v(300, 300), 4.0);
        for i in 0..100 {
            let body = rig.any(v(24 + i % 10 * 28, 24 + i / 10 * 28), 8.0, step * i as u64);
            rig[body].vel = unit(generator.between(0.0, 7.0)) * 3.0;
        }
        let start = rig.energy(0.0);
        rig.run(600);
        assert!((rig.energy(0.0) / start - 1.0).abs() < 0.01, "shapes by {step}: {}", rig.energy(0.0) / start);
    }
}

#[test]
fn elastic_balls_under_gravity_keep_bouncing() {
    let (mut rig, mut generator) = (Rig::new(0.4, 1.0, 0.0), Generator::new(1));
    rig.walled_room(v(600, 600), 4.0);
    for i in 0..30 {
        let ball = rig.ball(v(50 + i % 10 * 50, 100 + i / 10 * 50), 12.0);
        rig[ball].vel.x = generator.between(-5.0, 5.0);
    }
    let start = rig.energy(586.0);
    rig.run(1200);
    assert!((0.95..1.01).contains(&(rig.energy(586.0) / start)), "{}", rig.energy(586.0) / start);
}

#[test]
fn a_centre_that_leaves_by_an_open_edge_enters_by_the_opposite_one() {
    let mut rig = Rig::new(0.0, 1.0, 0.0);
    rig.world.wrap = Some(DVec2::splat(100.0));
    rig.side(Side::Bottom, 100.0);
    let ball = rig.ball(v(95, 80), 5.0);
    rig[ball].vel = v(4, 5);
    rig.run(5);
    assert!(rig[ball].pos.x == 15.0 && rig[ball].vel == v(4, -5), "{} at {}", rig[ball].vel, rig[ball].pos);
}
