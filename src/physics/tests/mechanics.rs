//! Exact worlds, fields, one-way surfaces, belts and rolling.

use super::rig::{Rig, v};
use crate::physics::{Centre, ForceField, Side};

fn exact(gravity: f64, bounce: f64) -> Rig {
    let mut rig = Rig::new(gravity, bounce, 0.0);
    rig.like.exact = true;
    rig.world.allow_sleep(false);
    rig
}

fn well(centre: Centre, strength: f64, falloff: f64) -> ForceField {
    ForceField { centre, strength, falloff, radius: f64::INFINITY, direction: None, on: None }
}

#[test]
fn an_exact_ball_keeps_the_smallest_bounces() {
    for height in [2.0, 5.0, 300.0] {
        let mut rig = exact(0.4, 1.0);
        rig.side(Side::Bottom, 0.0);
        let ball = rig.ball(v(0, -20.0 - height), 20.0);
        rig.run(2000);
        let kept = rig.energy(-20.0) / (rig[ball].mass * 0.4 * height);
        assert!((kept - 1.0).abs() < 1e-3, "from {height} px it keeps {kept}");
    }
}

#[test]
fn galperins_blocks_count_out_pi() {
    for (ratio, digits, are_boxes) in [(1e2, 31, true), (1e4, 314, true), (1e6, 3141, false)] {
        let mut rig = exact(0.0, 1.0);
        rig.side(Side::Left, 0.0);
        let [small, large] =
            [100, 200].map(|x| if are_boxes { rig.block(v(x, 0), v(40, 40)) } else { rig.ball(v(x, 0), 20.0) });
        (rig[small].mass, rig[large].mass, rig[large].vel.x) = (1.0, ratio, -1.0);
        let mut strikes = 0;
        for _ in 0..3000 {
            rig.run(1);
            rig.hits.dedup_by_key(|hit| (hit.a, hit.b, hit.time));
            strikes += rig.hits.drain(..).map(|hit| hit.count).sum::<u32>();
        }
        assert_eq!(strikes, digits);
    }
}

#[test]
fn a_narrow_orbit_keeps_its_energy() {
    let mut rig = exact(0.0, 1.0);
    rig.world.set_fields(vec![well(Centre::At(v(0, 0)), 2000.0, 2.0)]);
    let comet = rig.ball(v(390, 0), 1.0);
    rig[comet].vel.y = (2000.0f64 * 0.05 / 390.0).sqrt();
    for _ in 0..4000 {
        rig.run(1);
        let energy = rig[comet].vel.length_squared() / 2.0 - 2000.0 / rig[comet].pos.length();
        assert!((energy / -5.0 - 1.0).abs() < 1e-3, "{energy}");
    }
}

#[test]
fn nothing_is_lost_at_the_centre_of_a_field() {
    for (strength, falloff) in [(2000.0, 2.0), (1.0, 0.0), (-1e30, 8.0), (1e30, -8.0), (1e30, 2.0)] {
        let mut rig = exact(0.0, 1.0);
        let [still, falling] = [0, 50].map(|x| rig.ball(v(x, 0), 1.0));
        rig[still].sensor = true;
        rig.world
            .set_fields(vec![well(Centre::At(v(0, 0)), strength, falloff), well(Centre::Body(still), 0.0, falloff)]);
        for _ in 0..200 {
            rig.run(1);
            // The pull has a corner at the ball's radius, where each of eleven falls errs by up to 0.1% of the well's
            // depth. From 50 px to 200 is 1% of it.
            assert!(strength.abs() > 1e4 || rig[falling].pos.length() < 200.0, "{}", rig[falling].pos);
        }
        assert_eq!(rig[still].pos, v(0, 0));
    }
}

#[test]
fn a_one_way_ledge_holds_only_what_comes_from_its_solid_side() {
    for (shape, ledge) in (0..4).flat_map(|shape| (0..3).map(move |ledge| (shape, ledge))) {
        for (rise, lands) in [(100.0f64, true), (4000.0, true), (66.0, false), (50.0, false)] {
            let mut rig = Rig::new(0.4, 0.0, 0.5);
            rig.side(Side::Bottom, 80.0);
            rig.like.upright = true;
            let ledge = match ledge {
                0 => rig.block(v(0, 8), v(400, 16)),
                1 => rig.wall(v(0, 0), &[v(-200, 0), v(200, 0)], false, 0.0),
                _ => rig.capsule(v(0, 4), 400.0, 4.0),
            };
            (rig[ledge].fixed, rig[ledge].one_way) = (true, Some(v(0, -1)));
            let hero = if shape < 3 { rig.any(v(0, 60), 12.0, shape) } else { rig.capsule(v(0, 60), 20.0, 12.0) };
            rig.run(20);
            rig[hero].vel.y = -(0.8 * rise).sqrt();
            rig.run(400);
            assert_eq!(rig.world.ground(hero) == Some(ledge), lands, "shape {shape}, ledge {ledge}, rise {rise}");
            assert_eq!(rig[hero].pos.y < 0.0, lands);
        }
    }
}

#[test]
fn ground_is_what_a_body_stands_on() {
    for (slope, is_ground) in [(0.0, true), (1.0, true), (1.1, false)] {
        let mut rig = Rig::new(0.4, 0.0, 9.0);
        let along = crate::geometry::unit(slope);
        let wall = rig.wall(v(0, 0), &[along * -100.0, along * 900.0], false, 0.0);
        let ball = rig.ball(-along.perp() * 10.0, 10.0);
        rig.run(10);
        assert_eq!((rig.world.contacts_of(ball).len(), rig.world.ground(ball)), (1, is_ground.then_some(wall)));
    }
}

#[test]
fn a_belt_carries_a_heap() {
    let mut rig = Rig::new(0.4, 0.0, 0.6);
    let belt = rig.wall(v(0, 0), &[v(-100, 0), v(2000, 0)], false, 0.0);
    rig[belt].belt = 1.5;
    let places = (0..9).flat_map(|row| (0..16 - row).map(move |place| v(20 * place + 10 * row, -5 - 10 * row)));
    let bricks: Vec<_> = places.map(|pos| rig.block(pos, v(20, 10))).collect();
    rig.run(150);
    bricks.into_iter().for_each(|brick| assert!(rig[brick].vel.distance(v(1.5, 0)) < 0.01, "{}", rig[brick].vel));
}

#[test]
fn rolling_grip_holds_a_ball_on_a_slope_and_steepens_a_heap() {
    for (rolling_grip, holds) in [(0.11, true), (0.09, false)] {
        let mut rig = Rig::new(0.4, 0.0, 1.0);
        rig.like.rolling_grip = rolling_grip;
        rig.wall(v(0, 0), &[v(-100, -10), v(1000, 100)], false, 0.0);
        let ball = rig.ball(v(1, -10), 10.0);
        rig.run(200);
        assert_eq!(rig[ball].pos.x < 2.0, holds, "{}", rig[ball].pos);
    }
    let height = |rolling_grip: f64| {
        let mut rig = Rig::new(0.4, 0.0, 1.0);
        rig.like.rolling_grip = rolling_grip;
        rig.side(Side::Bottom, 0.0);
        let places = (0..12)
            .flat_map(|row| (0..12 - row).map(move |place| v(10 * place + 5 * row, -5.0 - 8.67 * f64::from(row))));
        let top = places.map(|pos| rig.ball(pos, 5.0)).last().unwrap();
        rig.run(200);
        -rig[top].pos.y
    };
    assert!(height(0.5) > 95.0 && height(0.0) < 50.0, "{} and {}", height(0.5), height(0.0));
}
