//! No result depends on the threads, on the order of their tasks, or on the instruction set.

use super::huge::{any_link, net, pyramid, tag};
use super::rig::{Rig, v};
use crate::crew::{Crew, Pool};
use crate::geometry::{Generator, unit};
use crate::physics::Preset;
use fearless_simd::Level;
use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};

/// One island that threads solve together, with every kind of batch in it, and a chain that lies on it.
fn mixed_heap() -> Rig {
    let (mut rig, mut generator) = (Rig::new(0.4, 0.3, 0.3), Generator::new(1));
    rig.sides(1000.0, 400.0);
    let paddle = rig.wall(v(500, 330), &[v(-40, 0), v(40, 0)], false, 4.0);
    rig[paddle].spin = 0.02;
    for i in 0..3600u32 {
        let pos = v(f64::from(i % 120) * 8.2 + 8.0 + generator.fraction(), 396.0 - f64::from(i / 120) * 7.6);
        let body = if i % 2 == 0 { rig.any(pos, 4.2, i.into()) } else { rig.ball(pos, 4.0) };
        rig[body].vel.y = f64::from(i / 120) / 10.0;
    }
    let mut last = None;
    for i in 0..12 {
        let link = rig.block(v(100 + 20 * i, 160), v(20, 6));
        rig.join(link, last.replace(link), [v(90 + 20 * i, 160); 2], any_link(0));
    }
    rig
}

/// A huge pyramid that is shot at, and many small islands.
fn stacks() -> Rig {
    let mut rig = Rig::new(0.1, 0.0, 0.6);
    rig.sides(9000.0, 0.0);
    pyramid(&mut rig, v(200, 0), 52);
    (0..30).for_each(|i| _ = pyramid(&mut rig, v(2000 + 230 * i, 0), 1 + i % 7));
    let shot = rig.ball(v(100, -400), 40.0);
    rig[shot].vel.x = 40.0;
    rig
}

/// A mesh that things fall into.
fn cloth() -> Rig {
    let mut rig = Rig::new(0.2, 0.2, 0.3);
    net(&mut rig, v(0, 0), 45, any_link);
    for i in 0..20 {
        let stone = rig.any(v(-40, 100 + 60 * i), 16.0, i as u64);
        rig[stone].vel.x = 8.0;
        rig.join(stone, None, [rig[stone].pos, v(0, 0)], Preset::Rope { length: 2000.0 });
    }
    rig
}

/// Bodies in flight, sensors and a swarm, over land.
fn gas() -> Rig {
    let (mut rig, mut generator) = (Rig::new(0.05, 1.0, 0.0), Generator::new(2));
    rig.land(600, 500, |at| at.y > 420.0 + 30.0 * libm::sin(at.x / 40.0));
    for i in 0..2000 {
        if i == 1800 {
            tag(&mut rig, "spark", &["spark"]);
        }
        let body = rig.any(v(5 + i % 50 * 12, -100 + i / 50 * 12), 3.0, if i % 10 == 0 { i as u64 } else { 0 });
        rig[body].vel = unit(generator.between(0.0, 7.0)) * 4.0;
        rig[body].sensor = i % 50 == 7;
    }
    rig
}

fn hash_of_run(rig: &Rig, crew: Crew, level: Level) -> u64 {
    let (mut rig, mut hasher) = (rig.clone(), DefaultHasher::new());
    for _ in 0..25 {
        let hits = rig.world.step_with(crew, level).unwrap();
        let mut hits: Vec<_> =
            hits.iter().map(|hit| (hit.a, hit.b, [hit.time, hit.impulse].map(f64::to_bits))).collect();
        hits.sort_unstable();
        hits.hash(&mut hasher);
    }
    for body in rig.free().map(|slot| &rig[slot]) {
        [body.pos.x, body.pos.y, body.vel.x, body.vel.y, body.angle, body.spin].map(f64::to_bits).hash(&mut hasher);
    }
    hasher.finish()
}

#[test]
fn a_run_is_the_same_on_any_number_of_threads() {
    for (name, rig) in [("heap", mixed_heap()), ("stacks", stacks()), ("cloth", cloth()), ("gas", gas())] {
        let wanted = hash_of_run(&rig, Crew::ALONE, Level::new());
        for threads in [2, 3, 8, 17] {
            let hash = Pool::new(threads).work(|crew| hash_of_run(&rig, crew, Level::new()));
            assert_eq!(hash, wanted, "{name} on {threads} threads");
        }
        for (seed, level) in (0..).zip(crate::simd::levels()) {
            let generator = RefCell::new(Generator::new(seed));
            assert_eq!(
                hash_of_run(&rig, Crew::shuffled(&generator), level),
                wanted,
                "{name}, shuffled, with {level:?}"
            );
            assert!(generator.into_inner() != Generator::new(seed));
        }
    }
}
