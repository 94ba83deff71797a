//! Hundreds of bodies come to rest together, and the short cuts that make that quick don't show.

use super::huge::pyramid;
use super::rig::{HINGE, Rig, v};
use crate::geometry::{Generator, unit};
use crate::physics::HeapDamping;
use crate::physics::tuning::LEEWAY;
use std::f64::consts::PI;

fn stars(seed: u64) -> Rig {
    let (mut rig, mut generator) = (Rig::new(0.4, 0.2, 0.3), Generator::new(seed));
    rig.sides(1000.0, 720.0);
    for i in 0..400 {
        let corner =
            |k: i32| unit(f64::from(k) * PI / 6.0) * [13.0, 8.0][k as usize % 2] * generator.between(0.85, 1.15);
        let corners: Vec<_> = (0..12).map(corner).collect();
        let star = rig.polygon(v(25 + i % 20 * 50, 40 + i / 20 * 32), &corners);
        rig[star].vel.x = generator.between(-1.0, 1.0);
    }
    rig
}

/// Runs until all sleep, or for `most` ticks.
fn ticks_to_sleep(rig: &mut Rig, most: usize) -> usize {
    let mut ticks = 0;
    while ticks < most && !rig.all_sleep() {
        rig.run(8);
        ticks += 8;
    }
    ticks
}

#[test]
fn a_heap_of_stars_does_not_simmer() {
    let mut times = [1, 2, 3, 4, 5].map(|seed| ticks_to_sleep(&mut stars(seed), 400));
    times.sort_unstable();
    assert!(times[2] <= 260 && times[3] < 400, "{times:?}");
}

#[test]
fn a_pyramid_of_thirty_rows_stands_and_sleeps() {
    let mut rig = Rig::new(0.4, 0.9, 0.5);
    rig.sides(1000.0, 1000.0);
    let boxes = pyramid(&mut rig, v(50, 1000), 30);
    assert!(ticks_to_sleep(&mut rig, 300) < 300, "speed {}", rig.top_speed());
    assert!(boxes.iter().all(|(slot, place)| rig[*slot].pos.distance(*place) < 1.5));
}

#[test]
fn a_pinched_box_does_not_rattle_its_way_out() {
    for tilt in [0.05, 0.2] {
        // A heavy wedge slides down a shaft, and its point pinches a small box against the point of a fixed one.
        let mut rig = Rig::new(0.4, 0.0, 0.1);
        rig.sides(200.0, 1000.0);
        let small = rig.block(v(102, 500), v(14, 8));
        (rig[small].angle, rig[small].spin) = (tilt, 0.4);
        let [lower, upper] = [1.0, -1.0].map(|down| {
            let corners =
                [v(0, 0), v(100, 100.0 * down), v(100, 300.0 * down), v(-100, 300.0 * down), v(-100, 100.0 * down)];
            rig.polygon(v(100, 500.0 + 4.1 * down), &corners)
        });
        (rig[lower].fixed, rig[upper].upright) = (true, true);
        rig.run(300);
        let spins = (0..20).map(|_| {
            rig.run(1);
            rig[small].spin.abs()
        });
        let spin = spins.fold(0.0, f64::max);
        assert!(
            spin < 0.002 && rig[small].pos.distance(v(100, 500)) < 7.0,
            "tilt {tilt}: spin {spin} at {}",
            rig[small].pos
        );
    }
}

#[test]
fn a_heap_that_keeps_its_contacts_goes_on_as_one_that_finds_them_afresh() {
    let mut kept = stars(1);
    kept.world.allow_sleep(false);
    kept.run(300);
    let manifolds = &kept.world.contacts.manifolds;
    let fresh_leeway =
        |slots: [u32; 2]| LEEWAY * kept.world.sims[slots[0] as usize].size_with(&kept.world.sims[slots[1] as usize]);
    let recycled = manifolds.iter().filter(|it| it.leeway < fresh_leeway([it.a, it.b])).count();
    assert!(recycled > manifolds.len() * 9 / 10, "{recycled} of {}", manifolds.len());
    let mut fresh = kept.clone();
    for tick in 0..130 {
        if tick == 124 {
            // These lie at the bottom.
            for rig in [&mut kept, &mut fresh] {
                (383..397).for_each(|slot| _ = rig.world.remove(slot));
            }
        }
        fresh.world.sims.iter_mut().for_each(|sim| sim.travel = f32::INFINITY);
        kept.run(1);
        fresh.run(1);
        let apart = kept.free().map(|slot| kept[slot].pos.distance(fresh[slot].pos)).fold(0.0, f64::max);
        assert!(apart < if tick < 124 { 0.03 } else { 1.0 }, "tick {tick}: {apart}");
    }
    assert!(kept.top_speed() > 0.5, "nothing fell into the gap");
}

#[test]
fn a_heap_elsewhere_does_not_brake_a_plank_on_rollers() {
    let mut rig = Rig::new(0.4, 0.0, 0.5);
    rig.world.allow_sleep(false);
    rig.sides(1300.0, 500.0);
    rig.wall(v(994, 0), &[v(0, 0), v(0, 500)], false, 4.0);
    (0..1600).for_each(|i| _ = rig.ball(v(1000 + i % 50 * 6, 497 - i / 50 * 6), 3.0));
    for x in [400, 500] {
        let roller = rig.ball(v(x, 480), 20.0);
        (rig[roller].vel.x, rig[roller].spin) = (0.1, 0.005);
    }
    let plank = rig.block(v(450, 455), v(300, 10));
    rig[plank].vel.x = 0.2;
    rig.run(200);
    assert!((rig[plank].vel.x - 0.2).abs() < 0.005, "{}", rig[plank].vel);
}

#[test]
fn a_box_that_was_pinched_turns_freely_again() {
    let mut rig = Rig::new(0.4, 0.0, 0.5);
    rig.sides(800.0, 500.0);
    rig.world.allow_sleep(false);
    let (small, heavy) = (rig.block(v(400, 490), v(20, 20)), rig.block(v(400, 380), v(200, 200)));
    rig.run(100);
    rig.world.remove(heavy);
    rig.world.place(small).pos = v(400, 100);
    rig.join(small, None, [v(400, 100); 2], HINGE);
    rig[small].spin = 0.1;
    rig.run(10);
    assert!((rig[small].spin - 0.1).abs() < 1e-4, "{}", rig[small].spin);
}

#[test]
fn a_copy_of_a_large_heap_goes_on_exactly_as_the_heap_does() {
    let mut rig = stars(2);
    rig.world.allow_sleep(false);
    (0..900).for_each(|i| _ = rig.ball(v(8 + i % 100 * 10, -10 - i / 100 * 10), 4.0));
    for ticks in [70, 60, 100] {
        rig.run(ticks);
        let mut copy = rig.clone();
        rig.run(10);
        copy.run(10);
        let state =
            |rig: &Rig| rig.free().map(|slot| (rig[slot].pos, rig[slot].vel, rig[slot].spin)).collect::<Vec<_>>();
        assert!(state(&rig) == state(&copy) && !rig.world.contacts.balls.is_empty(), "after {ticks} more ticks");
    }
    // The debug view finds the point of a ball contact from the balls alone.
    let is_on_a_surface =
        |point| rig.free().any(|slot| rig[slot].placed().nearest(point, 0.6).is_some_and(|at| at.distance > -0.6));
    let points: Vec<_> = rig.world.contact_points().collect();
    assert!(points.len() > rig.world.contacts.balls.len());
    assert!(points.iter().rev().step_by(10).take(100).all(|(point, _)| is_on_a_surface(*point)));
}

#[test]
fn heap_damping_acts_only_on_a_slow_polygon_in_a_heap() {
    let ends = |build: &dyn Fn() -> Rig, ticks: usize| {
        [HeapDamping::default(), HeapDamping { grip: 0.0, rocking: 0.0 }].map(|damping| {
            let mut rig = build();
            rig.world.heap_damping = damping;
            rig.run(ticks);
            rig.free().map(|slot| (rig[slot].pos, rig[slot].angle)).collect::<Vec<_>>()
        })
    };
    let rocking_stack = || {
        let mut rig = Rig::new(0.4, 0.0, 0.0);
        rig.sides(800.0, 500.0);
        let boxes = [480, 440, 400].map(|y| rig.block(v(400, y), v(40, 40)));
        rig[boxes[1]].spin = 0.02;
        rig
    };
    let [damped, undamped] = ends(&rocking_stack, 100);
    assert_eq!(damped, undamped);
    let [damped, undamped] = ends(&|| stars(1), 80);
    assert_ne!(damped, undamped);
}

#[test]
fn without_heap_grip_frictionless_balls_find_their_level() {
    let slope = |grip: f64| {
        let mut rig = Rig::new(0.4, 0.0, 0.0);
        rig.world.heap_damping.grip = grip;
        rig.sides(300.0, 500.0);
        (0..300)
            .for_each(|i| _ = rig.ball(v(5 + i % 10 * 9 + i / 10 % 2, 495 - i / 10 * 9), 3.5 + f64::from(i % 7) / 7.0));
        rig.run(900);
        let left = rig.free().filter(|slot| rig[*slot].pos.x < 150.0).count();
        left as f64 / 300.0
    };
    let (level, banked) = (slope(0.0), slope(1.0));
    assert!((level - 0.5).abs() < 0.07 && banked > 0.6, "{level} and {banked} of them lie in the left half");
}
