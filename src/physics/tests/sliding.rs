//! Nothing snags on joins and staircases, and slopes give textbook speeds.

use super::rig::{Rig, v};
use crate::geometry::unit;
use std::f64::consts::PI;

#[test]
fn nothing_snags_where_walls_tiles_or_boxes_join() {
    for (floor, is_ball, speed) in (0..16).map(|i| (i % 4, i / 4 % 2 == 0, [2.0, 13.0][i / 8])) {
        let mut rig = Rig::new(0.4, 0.9, 0.0);
        let joins: Vec<_> = (0..41).map(|i| v(i * 20, 0)).collect();
        match floor {
            0 => _ = rig.wall(v(0, 102), &joins, false, 4.0),
            1 => joins.windows(2).for_each(|ends| _ = rig.wall(v(0, 102), ends, false, 4.0)),
            2 => _ = rig.land(800, 200, |at| at.y > 100.0),
            _ => joins.iter().for_each(|at| {
                let tile = rig.block(at + v(10, 110), v(20, 20));
                rig[tile].fixed = true;
            }),
        }
        let body = if is_ball { rig.ball(v(30, 90), 10.0) } else { rig.block(v(30, 90), v(30, 20)) };
        rig[body].vel.x = speed;
        for _ in 0..(700.0 / speed) as usize {
            rig.run(1);
            let (pos, vel) = (rig[body].pos, rig[body].vel);
            let is_smooth = (vel.x / speed - 1.0).abs() < 0.01 && (pos.y - 90.0).abs() < 0.2;
            assert!(is_smooth, "floor {floor}, ball {is_ball}, speed {speed}: {vel} at {pos}");
        }
    }
}

#[test]
fn a_pixel_staircase_is_a_smooth_slope() {
    for slope in [0.1, 0.2, 0.37, 0.6, 1.0] {
        for (is_ball, grip, share) in [(true, 0.0, 1.0), (true, 1.0, 2.0 / 3.0), (false, 0.0, 1.0)] {
            let (mut rig, along) = (Rig::new(0.4, 0.5, grip), unit(slope));
            rig.land(600, 600, |at| along.perp_dot(at - v(0, 40)) > 0.0);
            let start = v(0, 40) + along * 40.0 - along.perp() * 8.1;
            let body = if is_ball { rig.ball(start, 8.0) } else { rig.block(start, v(24, 16)) };
            rig[body].angle = slope;
            let ticks = (2.0 * 450.0 / (0.4 * share * along.y)).sqrt().floor();
            rig.run(ticks as usize);
            let ratio = rig[body].vel.dot(along) / (0.4 * share * along.y * ticks);
            assert!((0.93..1.03).contains(&ratio), "slope {slope}, ball {is_ball}, grip {grip}: {ratio} of the speed");
        }
    }
}

#[test]
fn a_ball_in_a_smooth_bowl_climbs_nearly_as_high_as_it_started() {
    for (is_land, bounce) in [(false, 0.0), (false, 0.9), (true, 0.0), (true, 0.9)] {
        let mut rig = Rig::new(0.4, bounce, 0.0);
        if is_land {
            let land = rig.land(500, 300, |at| at.y > 20.0);
            rig.carve(land, v(250, 20), 200.0);
        } else {
            let bowl: Vec<_> = (0..=64).map(|i| unit(f64::from(i) * PI / 64.0) * 202.0).collect();
            rig.wall(v(250, 20), &bowl, false, 4.0);
        }
        let ball = rig.ball(v(250, 20) + unit(0.3) * 189.8, 10.0);
        let start = rig.energy(210.0);
        rig.run(75);
        let kept = rig.energy(210.0) / start;
        assert!(rig[ball].pos.x < 150.0 && (0.88..1.01).contains(&kept), "land {is_land}, bounce {bounce}: {kept}");
    }
}

#[test]
fn a_lift_carries_its_load_up_and_along() {
    for number in 0..4 {
        let mut rig = Rig::new(0.4, 0.9, 0.8);
        let lift = if number < 2 {
            rig.wall(v(0, 0), &[v(-90, 0), v(90, 0)], false, 4.0)
        } else {
            rig.block(v(0, 0), v(180, 4))
        };
        rig[lift].fixed = true;
        let load: Vec<_> = (0..1 + number % 2 * 2).map(|i| rig.block(v(0, -12 - 20 * i), v(40, 20))).collect();
        rig.run(100);
        assert!(rig.all_sleep());
        for tick in 1..=200 {
            rig[lift].vel = v(1, -2) * (f64::from(tick) / 20.0).min(1.0);
            rig.run(1);
        }
        let offset = rig[load[0]].pos - rig[lift].pos;
        assert!(offset.distance(v(0, -12)) < 1.0, "lift {number}: its load is at {offset}");
    }
}
