//! Bodies in the user's hand.

use super::rig::{Rig, v};
use crate::geometry::{Generator, unit};

#[test]
fn a_held_body_slides_along_what_blocks_it() {
    for (is_land, number) in (0..6).map(|i| (i < 3, i % 3)) {
        let mut rig = Rig::new(0.4, 0.9, 0.5);
        let floor = match is_land {
            true => rig.land(600, 200, |at| at.y == 100.5),
            false => rig.wall(v(0, 100.5), &[v(0, 0), v(250, 0), v(600, 0)], false, 1.0),
        };
        let body = rig.any(v(50, 50), 12.0, number);
        for step in 0..40 {
            rig.hold(body, v(50 + 10 * step, 400));
            rig.run(1);
            let (pos, depth) = (rig[body].pos, rig.depth(body, floor));
            let follows = (pos.x - f64::from(50 + 10 * step)).abs() < 0.1 && (85.0..100.0).contains(&pos.y);
            assert!(follows && depth < 0.2, "land {is_land}, body {number}, step {step}: at {pos}, {depth} deep");
        }
    }
}

#[test]
fn a_wild_hand_gets_nothing_out_of_a_closed_room() {
    for number in 0..9 {
        let (mut rig, mut generator) = (Rig::new(0.4, 0.5, 0.3), Generator::new(number));
        rig.walled_room(v(200, 200), 1.0);
        let held = rig.any(v(100, 40), 20.0, number);
        (0..16).for_each(|i| _ = rig.any(v(20 + i % 8 * 22, 160 + i / 8 * 22), 8.0, i as u64));
        for tick in 0..200 {
            if tick % 5 == 0 {
                rig.hold(held, v(100, 100) + unit(generator.between(0.0, 7.0)) * generator.between(0.0, 400.0));
            }
            rig.run(1);
            let out = rig.free().find(|slot| (rig[*slot].pos - 100.0).abs().max_element() > 100.0);
            assert_eq!(out, None, "hand {number}, tick {tick}");
        }
    }
}

#[test]
fn a_held_body_pushes_sleepers_aside() {
    for number in 0..2 {
        let mut rig = Rig::new(0.4, 0.2, 0.3);
        rig.sides(800.0, 600.0);
        let (held, pushed) = (rig.any(v(100, 580), 20.0, number), rig.block(v(200, 580), v(40, 40)));
        rig.run(200);
        assert!(rig.world.is_asleep(pushed));
        for step in 0..60 {
            rig.hold(held, v(100 + 5 * step, 580));
            rig.run(1);
            assert!(rig.depth(held, pushed) < 1.0, "step {step}");
        }
        assert!(rig[held].pos.x == 395.0 && rig[pushed].pos.x > 425.0);
    }
}
