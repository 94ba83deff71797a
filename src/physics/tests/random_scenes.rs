//! What must hold in every scene.

use super::rig::{Rig, pin, v};
use crate::crew::Crew;
use crate::geometry::{Generator, unit};
use crate::physics::Preset;
use fearless_simd::Level;

const SIZE: f64 = 400.0;

/// A closed room of thin walls with pegs, ledges, a hill and up to 49 bodies, none of which overlap.
fn random_room(seed: u64) -> Rig {
    let mut generator = Generator::new(seed);
    let mut pick = |choices: &[f64]| choices[generator.up_to(choices.len() as u64 - 1) as usize];
    let mut rig = Rig::new(pick(&[0.0, 0.4, 0.4, 1.5]), pick(&[0.0, 0.5, 0.9, 1.0]), pick(&[0.0, 0.3, 1.0]));
    let (top_speed, fullness) = (pick(&[1.0, 10.0, 100.0]), pick(&[0.2, 0.6, 1.0]));
    rig.walled_room(v(SIZE, SIZE), 1.0);
    let land = rig.land(400, 400, |at| at.y > 385.0 + 12.0 * libm::sin(at.x / 23.0));
    rig.carve(land, v(generator.between(0.0, SIZE), 380), 15.0);
    for cell in 0..49 {
        let (pos, size) = (v(50 + cell % 7 * 50, 40 + cell / 7 * 50), generator.between(2.0, 18.0));
        let way = unit(generator.between(0.0, 7.0));
        match generator.fraction() / fullness {
            ..0.1 => _ = rig.wall(pos, &[way * 20.0, way * -20.0], false, 1.0),
            choice @ ..1.0 => {
                let body = rig.any(pos, size, generator.bits());
                (rig[body].angle, rig[body].fixed) = (generator.between(0.0, 7.0), choice < 0.15);
                if !rig[body].fixed {
                    rig[body].vel = way * generator.between(0.0, top_speed);
                    rig[body].spin = generator.between(-0.2, 0.2);
                }
            }
            _ => {}
        }
    }
    rig
}

#[test]
fn nothing_leaves_a_closed_room_and_no_energy_appears() {
    for seed in 0..60 {
        let mut rig = random_room(seed);
        let start = rig.energy(SIZE);
        let mut least = start;
        for tick in 0..300 {
            rig.run(1);
            let out = rig.free().find(|slot| !rig[*slot].pos.abs_diff_eq(v(SIZE, SIZE) / 2.0, SIZE / 2.0));
            assert_eq!(out, None, "seed {seed}, tick {tick}");
            let energy = rig.energy(SIZE);
            assert!(energy <= least + 0.01 * start, "seed {seed}, tick {tick}: from {least} to {energy}");
            least = least.min(energy);
        }
    }
}

/// Adds what breaks solvers: extreme masses and sizes, bumpers, overlaps and joints that contradict each other.
fn abuse(rig: &mut Rig, seed: u64) {
    let mut generator = Generator::new(seed);
    for _ in 0..6 {
        let pos = v(generator.between(0.0, SIZE), generator.between(0.0, SIZE));
        let body = rig.any(pos, libm::pow(10.0, generator.between(-2.0, 2.3)), generator.bits());
        rig[body].mass = libm::pow(10.0, generator.between(-6.0, 12.0));
        rig[body].bounce = generator.between(0.0, 4.0);
    }
    let free: Vec<_> = rig.free().collect();
    for _ in 0..6 {
        let [a, b] = [0; 2].map(|_| free[generator.up_to(free.len() as u64 - 1) as usize]);
        let length = generator.between(0.0, 300.0);
        let link = [
            Preset::Rod { length },
            Preset::Rope { length },
            Preset::Spring { length, stiffness: libm::pow(10.0, generator.between(-3.0, 12.0)), damping: 0.1 },
            pin(Some(length / 300.0), 1e9, Some([-1.0, 1.0])),
        ][generator.up_to(3) as usize];
        rig.join(a, (a != b).then_some(b), [rig[a].pos, rig[b].pos], link);
    }
}

fn bits(rig: &Rig) -> Vec<[u64; 6]> {
    let bodies = rig.free().map(|slot| &rig[slot]);
    bodies
        .map(|body| [body.pos.x, body.pos.y, body.vel.x, body.vel.y, body.angle, body.spin].map(f64::to_bits))
        .collect()
}

#[test]
fn everything_stays_finite_under_abuse() {
    for seed in 0..10 {
        let mut rig = random_room(seed);
        abuse(&mut rig, seed);
        rig.run(40);
        assert!(bits(&rig).as_flattened().iter().all(|bits| f64::from_bits(*bits).is_finite()), "seed {seed}");
    }
}

#[test]
fn a_run_repeats_bit_for_bit_from_a_clone_and_on_every_instruction_set() {
    for seed in 0..12 {
        let mut rig = random_room(seed);
        let (mut again, ball) = (random_room(seed), rig.free().next().unwrap());
        for rig in [&mut rig, &mut again] {
            rig.join(ball, None, [rig[ball].pos, v(200, 0)], Preset::Rope { length: 300.0 });
        }
        for _ in 0..200 {
            rig.run(1);
            again = again.clone();
            again.world.step_with(Crew::ALONE, Level::baseline()).unwrap();
        }
        assert_eq!(bits(&rig), bits(&again), "seed {seed}");
    }
}

#[test]
fn releasing_a_body_that_counts_as_released_changes_nothing() {
    let mut counts = [0; 2];
    for seed in 0..12 {
        let mut rig = random_room(seed);
        abuse(&mut rig, seed);
        for _ in 0..30 {
            rig.run(1);
            for sim in rig.world.sims.iter().inspect(|sim| counts[usize::from(sim.is_released())] += 1) {
                let mut released = *sim;
                released.release();
                assert!(!sim.is_released() || format!("{sim:?}") == format!("{released:?}"), "seed {seed}: {sim:?}");
            }
        }
    }
    assert!(counts.iter().all(|count| *count > 500), "{counts:?}");
}
