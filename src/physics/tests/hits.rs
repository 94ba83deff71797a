//! A touch is reported once, when it begins.

use super::rig::{Rig, v};

#[test]
fn what_lands_and_then_lies_or_slides_is_reported_once() {
    for (floor, number, speed) in (0..18).map(|i| (i % 3, i / 3 % 2, [0.0, 0.5, 3.0][i as usize / 6])) {
        let mut rig = Rig::new(0.4, 0.0, 0.0);
        match floor {
            0 => rig.sides(1000.0, 100.0),
            1 => _ = rig.wall(v(0, 102), &[v(0, 0), v(200, 0), v(1000, 0)], false, 4.0),
            _ => _ = rig.land(1000, 200, |at| at.y > 100.0),
        }
        let body = rig.any(v(50, 20), 10.0, number);
        rig[body].vel.x = speed;
        let mut ticks = Vec::new();
        for tick in 0..300 {
            rig.run(1);
            ticks.extend(rig.hits.drain(..).next().map(|_| tick));
            if tick == 200 {
                // Waking is no new touch either.
                rig[body].vel.x = speed;
            }
        }
        assert_eq!(ticks.len(), 1, "floor {floor}, body {number}, speed {speed}: on ticks {ticks:?}");
    }
}

#[test]
fn a_hit_says_where_how_fast_and_how_hard() {
    let mut rig = Rig::new(0.0, 0.5, 0.0);
    let (wall, ball) = (rig.wall(v(102, 0), &[v(0, -50), v(0, 50)], false, 4.0), rig.ball(v(0, 7), 10.0));
    rig[ball].vel.x = 8.0;
    rig.run(20);
    let [hit] = rig.hits[..] else { panic!("{:?}", rig.hits) };
    assert_eq!((hit.a, hit.b, hit.normal), (ball, wall, v(-1, 0)));
    assert!(hit.point.distance(v(100, 7)) < 1e-6 && (hit.speed - 8.0).abs() < 1e-6, "{hit:?}");
    assert!((hit.impulse / (12.0 * rig[ball].mass) - 1.0).abs() < 1e-6, "{hit:?}");
}

#[test]
fn a_sensor_reports_once_and_stops_nothing() {
    for (sensor, number, speed) in (0..24).map(|i| (i % 4, i / 4 % 3, [1.0, 170.0][i as usize / 12])) {
        let mut rig = Rig::new(0.0, 0.9, 0.0);
        let gate = match sensor {
            0 => rig.wall(v(100, 50), &[v(0, -50), v(0, 50)], false, 1.0),
            1 => rig.land(200, 100, |at| (80.0..130.0).contains(&at.x)),
            _ => rig.any(v(100, 50), 25.0, sensor),
        };
        rig[gate].sensor = true;
        let body = rig.any(v(0, 50), 6.0, number);
        rig[body].vel.x = speed;
        let ticks = (0..200).filter(|_| !rig.world.step().unwrap().is_empty()).count();
        assert_eq!((ticks, rig[body].vel), (1, v(speed, 0)), "sensor {sensor}, body {number}");
    }
}

#[test]
fn a_body_that_sleeps_in_a_sensor_is_not_reported_again() {
    let mut rig = Rig::usual();
    let (zone, ball) = (rig.block(v(400, 570), v(100, 100)), rig.ball(v(400, 590), 10.0));
    (rig[zone].sensor, rig[zone].fixed) = (true, true);
    rig.run(100);
    assert!(rig.all_sleep());
    assert!(rig.hits.drain(..).any(|hit| hit.b == zone));
    rig[ball].vel.x = 0.1;
    rig.run(100);
    assert!(rig.hits.is_empty(), "{:?}", rig.hits);
}
