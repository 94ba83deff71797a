//! Nothing passes through a surface, and no fast ball through a body.

use super::rig::{Rig, v};
use crate::geometry::{Generator, unit};
use crate::physics::Side;
use std::f64::consts::TAU;

fn stays_within(rig: &mut Rig, ticks: usize, radius: f64, context: &str) {
    for tick in 0..ticks {
        rig.run(1);
        let out = rig.free().find(|slot| rig[*slot].pos.distance(v(200, 200)) > radius);
        assert!(out.is_none(), "{context}, tick {tick}: {:?}", out.map(|slot| (slot, rig[slot].pos)));
    }
}

fn scatter(rig: &mut Rig, count: u64, top_speed: f64, seed: u64) {
    let mut generator = Generator::new(seed);
    for i in 0..count {
        let body = rig.any(v(130 + i as i32 % 7 * 22, 130 + i as i32 / 7 * 22), generator.between(2.0, 9.0), i);
        rig[body].vel = unit(generator.between(0.0, TAU)) * generator.between(0.0, top_speed);
    }
}

#[test]
fn nothing_leaves_a_ring_one_pixel_thick_at_300_pixels_a_tick() {
    for (seed, bounce) in [(1, 1.0), (2, 0.9), (3, 0.0)] {
        for is_land in [false, true] {
            let mut rig = Rig::new(0.4, bounce, 0.2 * (seed - 1) as f64);
            let ring: Vec<_> = (0..9).map(|i| unit(f64::from(i) * TAU / 9.0) * 150.0).collect();
            match is_land {
                true => rig.land(400, 400, |at| (at.distance(v(200, 200)) - 150.0).abs() < 0.5),
                false => rig.wall(v(200, 200), &ring, true, 1.0),
            };
            scatter(&mut rig, 21, 300.0, seed);
            stays_within(&mut rig, 100, 150.0, &format!("bounce {bounce}, land {is_land}"));
        }
    }
}

#[test]
fn nothing_leaves_a_spinning_drum() {
    for (spin, corners, bounce) in [(0.02, 4, 0.9), (0.1, 6, 0.3), (0.3, 4, 0.5), (0.05, 3, 0.0)] {
        let mut rig = Rig::new(0.4, bounce, 0.3);
        let radius = if corners == 3 { 240.0 } else { 170.0 };
        let ring: Vec<_> = (0..corners).map(|i| unit(f64::from(i) * TAU / f64::from(corners)) * radius).collect();
        let drum = rig.wall(v(200, 200), &ring, true, 1.0);
        rig[drum].spin = spin;
        scatter(&mut rig, 42, 3.0, 1);
        stays_within(&mut rig, 300, radius, &format!("spin {spin}"));
    }
}

#[test]
fn a_flipper_never_swings_through_what_lies_on_it() {
    for number in 0..30 {
        let (mut rig, mut generator) = (Rig::new(0.4, 0.3, 0.2), Generator::new(number));
        let flipper = rig.wall(v(0, 0), &[v(0, 0), v(150, 0)], false, 1.0);
        let body = rig.any(v(generator.between(30.0, 100.0), -8), 5.0, number);
        rig.run(80);
        rig[flipper].spin = -generator.between(0.1, 1.0);
        for _ in 0..2 {
            rig.run(1);
            let local = rig[flipper].pose().localize(rig[body].pos);
            assert!(local.y < 0.0 || local.x > 150.0, "body {number} is at {local}");
        }
    }
}

#[test]
fn a_fast_wall_sweeps_up_everything_in_its_way() {
    for speed in [3.0, 40.0, 300.0] {
        let mut rig = Rig::new(0.0, 0.2, 0.0);
        scatter(&mut rig, 35, 0.0, 1);
        let broom = rig.wall(v(100, 0), &[v(0, -1e4), v(0, 1e4)], false, 1.0);
        rig[broom].vel.x = speed;
        for tick in 0..80 {
            rig.run(1);
            assert!(rig.free().all(|slot| rig[slot].pos.x > rig[broom].pos.x), "speed {speed}, tick {tick}");
        }
    }
}

#[test]
fn a_fast_ball_does_not_pass_through_a_body() {
    for number in 0..60 {
        let mut generator = Generator::new(number);
        let mut rig = Rig::new(0.4, 0.5, 0.3);
        rig.side(Side::Bottom, 600.0);
        // Standing alone or under a load, and awake or asleep.
        let target = if number % 2 == 0 { rig.block(v(400, 570), v(8, 60)) } else { rig.ball(v(400, 570), 30.0) };
        if number % 4 < 2 {
            rig.block(v(400, 535), v(10, 10));
        }
        rig.run(if number % 8 < 4 { 10 } else { 60 });
        let shot = rig.ball(v(generator.between(-300.0, 300.0), 568), 1.5);
        (rig[shot].vel.x, rig[shot].gravity) = (generator.between(100.0, 500.0), v(0, 0));
        rig.hits.clear();
        rig.run(9);
        assert!(rig.hits.iter().any(|hit| (hit.a, hit.b) == (target, shot)), "shot {number} missed");
        assert!(rig[shot].pos.x < rig[target].pos.x, "shot {number} is at {}", rig[shot].pos);
    }
}

#[test]
fn a_heavy_body_cannot_force_a_light_one_through_a_thin_floor() {
    for number in 0..18 {
        let mut rig = Rig::new(0.4, 0.2, 0.3);
        if number % 2 == 0 {
            rig.wall(v(0, 300.5), &[v(-1e5, 0), v(1e5, 0)], false, 1.0);
        } else {
            rig.land(400, 400, |at| at.y == 300.5);
        }
        let (light, heavy) = (rig.any(v(200, 294), 4.0, number), rig.block(v(200, 100), v(150, 150)));
        rig[heavy].vel.y = 5.0 * number as f64;
        for tick in 0..100 {
            rig.run(1);
            let pos = rig[light].pos;
            // It may be squeezed out sideways, and off the end of the floor.
            if !(0.0..400.0).contains(&pos.x) {
                break;
            }
            assert!(pos.y < 300.5, "body {number}, tick {tick}: at {pos}");
        }
    }
}
