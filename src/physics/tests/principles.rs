//! Seeded property tests of the principles: no energy from nowhere, momentum kept, locality and scale.
//!
//! `CAROM_SEEDS=5000` runs each on that many scenes, and `CAROM_SEEDS=17..18` on one.

use super::rig::{Rig, pin, v};
use crate::geometry::{Bounds, Generator, Pose, unit};
use crate::physics::{Contour, Freedom, Preset, Shape};
use glam::DVec2;
use std::sync::Arc;

const ROOM: f64 = 500.0;
const TICKS: usize = 180;

/// Runs `check` on each seed, and reports all that fail.
fn for_seeds(usual: u64, check: impl Fn(u64) -> Result<(), String>) {
    let wanted = std::env::var("CAROM_SEEDS").unwrap_or(usual.to_string());
    let (first, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    let seeds = first.parse().unwrap()..end.parse().unwrap();
    let failures: Vec<_> = seeds.filter_map(|seed| Some(format!("seed {seed}: {}", check(seed).err()?))).collect();
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures.join("\n"));
}

struct Scene {
    rig: Rig,
    springs: Vec<Spring>,
}

struct Spring {
    slot: u32,
    length: f64,
    stiffness: f64,
}

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    /// Gravity, walls, and joints to fixed points.
    Room,
    /// Nothing fixed, and no gravity.
    Space,
}

/// Whether a seed's scene also has capsules, compounds and the guided joints. Half of those scenes are exact.
fn has_everything(seed: u64) -> bool {
    seed % 4 < 2
}

fn pick(generator: &mut Generator, choices: &[f64]) -> f64 {
    choices[generator.up_to(choices.len() as u64 - 1) as usize]
}

/// Up to 25 bodies of mixed shapes and masses, many of them jointed, that nothing drives. Lengths are times `scale`.
fn random_scene(seed: u64, setting: Setting, scale: f64) -> Scene {
    let generator = &mut Generator::new(seed);
    let gravity = if setting == Setting::Room { pick(generator, &[0.0, 0.4, 0.4, 1.0]) } else { 0.0 };
    let bounce = pick(generator, &[0.0, 0.3, 0.9, 1.0]);
    let mut rig = Rig::new(gravity * scale, bounce, pick(generator, &[0.0, 0.3, 1.0]));
    if setting == Setting::Room {
        rig.walled_room(DVec2::splat(ROOM * scale), pick(generator, &[1.0, 4.0]) * scale);
    }
    rig.like.exact = has_everything(seed) && seed % 8 < 4;
    let top_speed = pick(generator, &[2.0, 8.0, 25.0]);
    let density_decades = pick(generator, &[0.0, 1.0, 3.0]);
    let fullness = pick(generator, &[0.2, 0.5, 1.0]);
    let mut bodies = Vec::new();
    for cell in 0..25 {
        if cell > 1 && generator.fraction() > fullness {
            continue;
        }
        let pos = v(110 + cell % 5 * 70, 60 + cell / 5 * 70) * scale;
        let size = generator.between(4.0, 24.0) * scale;
        let body = match generator.up_to(if has_everything(seed) { 6 } else { 3 }) {
            0 => rig.block(pos, v(2.4, 0.4) * size),
            4 => rig.capsule(pos, 1.2 * size, 0.5 * size),
            5 => {
                let handle = Contour::polygon(
                    Bounds { min: v(-0.8, -0.2) * size, max: v(0.8, 0.2) * size }.corners().into(),
                    true,
                );
                let head = (Shape::Circle(0.4 * size), Pose::new(pos + v(0.6, 0.2) * size, 0.0), [None; 2]);
                rig.compound(&[(Shape::Polygon(Arc::new(handle)), Pose::new(pos, 0.0), [None; 2]), head])
            }
            6 => {
                rig.like.rolling_grip = 0.05;
                let hoop = rig.ball(pos, size);
                (rig.like.rolling_grip, rig[hoop].inertia) = (0.0, Some(rig[hoop].mass * size * size));
                hoop
            }
            _ => rig.any(pos, size, generator.bits()),
        };
        rig[body].mass *= libm::pow(10.0, generator.between(0.0, density_decades));
        rig[body].vel = unit(generator.between(0.0, 7.0)) * generator.between(0.2, 1.0) * top_speed * scale;
        rig[body].spin = generator.between(-0.2, 0.2);
        bodies.push(body);
    }
    let mut scene = Scene { rig, springs: Vec::new() };
    for (index, &body) in bodies.iter().enumerate() {
        // A second joint on a body makes a loop, or doubles the first.
        for _ in 0..pick(generator, &[0.0, 1.0, 1.0, 1.0, 2.0]) as usize {
            let other = index.checked_sub(pick(generator, &[1.0, 1.0, 1.0, 2.0, 99.0]) as usize);
            if other.is_some() || setting == Setting::Room {
                let other = other.map(|other| bodies[other]);
                if has_everything(seed) && generator.fraction() < 0.6 {
                    scene.guide_at_random(body, other, (setting, scale), generator);
                } else {
                    scene.join_at_random(body, other, scale, generator);
                }
            }
        }
    }
    scene
}

impl Scene {
    fn join_at_random(&mut self, a: u32, b: Option<u32>, scale: f64, generator: &mut Generator) {
        let rig = &mut self.rig;
        let point = rig[a].pos + unit(generator.between(0.0, 7.0)) * 45.0 * scale;
        let ends = [rig[a].pos, b.map_or(point, |b| rig[b].pos)];
        let length = ends[0].distance(ends[1]);
        let hinge = [ends[0].lerp(ends[1], generator.fraction()); 2];
        let limits = [-generator.between(0.0, 1.5), generator.between(0.0, 1.5)];
        let pin = |limits| pin(None, 0.0, limits);
        match generator.up_to(7) {
            0 => _ = rig.join(a, b, hinge, pin(None)),
            1..=3 => _ = rig.join(a, b, hinge, pin(Some(limits))),
            4 => _ = rig.join(a, b, hinge, pin(Some([0.0; 2]))),
            5 => _ = rig.join(a, b, ends, Preset::Rod { length }),
            6 => _ = rig.join(a, b, ends, Preset::Rope { length: length * pick(generator, &[1.0, 1.5]) }),
            _ => {
                let stiffness = rig[a].mass * libm::pow(10.0, generator.between(-3.0, 2.0));
                let damping = pick(generator, &[0.0, 0.1, 1.0]);
                let slot = rig.join(a, b, ends, Preset::Spring { length, stiffness, damping });
                self.springs.push(Spring { slot, length, stiffness });
            }
        }
    }

    fn guide_at_random(&mut self, a: u32, b: Option<u32>, (setting, scale): (Setting, f64), generator: &mut Generator) {
        let rig = &mut self.rig;
        let (here, axis) = (rig[a].pos, unit(generator.between(0.0, 7.0)));
        let there = b.map_or(here + axis * 45.0 * scale, |b| rig[b].pos);
        let limits = Some([-generator.between(0.0, 40.0) * scale, generator.between(0.0, 40.0) * scale]);
        let (softness, damping) = (libm::pow(10.0, generator.between(-3.0, 0.0)), pick(generator, &[0.0, 0.1, 1.0]));
        let sprung = |stiffness: f64| Freedom { spring: Some([0.0, stiffness, damping]), ..Freedom::FREE };
        let (ratio, tied) = (pick(generator, &[0.5, 1.0, 2.0]), here + axis * rig[a].shape.bounding_radius() / 2.0);
        let (ends, preset) = match generator.up_to(6) {
            0 => ([here; 2], Preset::Weld { angle: 0.0 }),
            1 => ([here; 2], Preset::Slider { axis, angle: 0.0, slide: Freedom { limits, ..Freedom::FREE } }),
            2 => (
                [here; 2],
                Preset::Wheel {
                    axis,
                    slide: Freedom { limits, ..sprung(rig[a].mass * softness) },
                    turn: Freedom::FREE,
                },
            ),
            3 => ([tied; 2], Preset::Pin { turn: sprung(rig[a].moment() * softness) }),
            4 if b.is_some() => ([here, there], Preset::Gear { ratio }),
            5 if setting == Setting::Room => {
                // The pulleys are above the room, where no body can reach them.
                let over = [here, there].map(|end| end.with_y(-50.0 * scale));
                let length = tied.distance(over[0]) + ratio * there.distance(over[1]);
                ([tied, there], Preset::Pulley { over, ratio, length })
            }
            _ => ([tied, there], Preset::Rod { length: tied.distance(there) }),
        };
        let slot = rig.join(a, b, ends, preset);
        if let Preset::Pin { turn: Freedom { spring: Some([_, stiffness, _]), .. } }
        | Preset::Wheel { slide: Freedom { spring: Some([_, stiffness, _]), .. }, .. } = preset
        {
            self.springs.push(Spring { slot, length: 0.0, stiffness });
        }
    }

    fn energy(&self) -> f64 {
        let stored = |spring: &Spring| {
            let joint = self.rig.world.joint(spring.slot).unwrap();
            let [a, b] = self.rig.world.joint_ends(joint);
            let value = match *joint.preset {
                Preset::Pin { .. } => self.rig[joint.a].angle - joint.b.map_or(0.0, |b| self.rig[b].angle),
                _ => a.distance(b),
            };
            spring.stiffness * (value - spring.length).powi(2) / 2.0
        };
        self.rig.energy(ROOM) + self.springs.iter().map(stored).sum::<f64>()
    }

    fn positions(&self) -> Vec<DVec2> {
        self.rig.free().map(|slot| self.rig[slot].pos).collect()
    }
}

fn furthest_apart(a: &[DVec2], b: impl IntoIterator<Item = DVec2>) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance(b)).fold(0.0, f64::max)
}

#[test]
fn energy_never_rises_and_nothing_leaves_the_room() {
    for_seeds(40, check_energy);
}

/// In this scene a pin and a rod hold one body, and a heavy lever stretches both as far as they go.
#[test]
fn joints_that_are_stretched_to_the_end_add_no_energy() {
    assert_eq!(check_energy(4735), Ok(()));
}

/// In this scene a rod and a rail that cross at right angles hold one body, and a spring drives it to the end of their reach.
#[test]
fn a_linkage_at_dead_centre_adds_no_energy() {
    assert_eq!(check_energy(1725), Ok(()));
}

fn check_energy(seed: u64) -> Result<(), String> {
    let mut scene = random_scene(seed, Setting::Room, 1.0);
    // The first tick settles what the given velocities mean, and makes them agree with the joints.
    scene.rig.run(1);
    let start = scene.energy();
    let mut least = start;
    for tick in 0..TICKS {
        scene.rig.run(1);
        let is_out = |pos: &&DVec2| !pos.abs_diff_eq(DVec2::splat(ROOM / 2.0), ROOM / 2.0);
        if let Some(pos) = scene.positions().iter().find(is_out) {
            return Err(format!("tick {tick}: a body is out, at {pos}"));
        }
        let energy = scene.energy();
        least = least.min(energy);
        let rise = (energy - least) / start;
        if rise > 0.01 {
            return Err(format!("tick {tick}: energy rose by {rise:.3} of what it began as"));
        }
    }
    Ok(())
}

#[test]
fn momentum_is_kept_where_nothing_is_fixed() {
    for_seeds(40, |seed| {
        let mut rig = random_scene(seed, Setting::Space, 1.0).rig;
        let momentum = |rig: &Rig| rig.free().map(|slot| rig[slot].vel * rig[slot].mass).sum::<DVec2>();
        let (start, sum) =
            (momentum(&rig), rig.free().map(|slot| rig[slot].vel.length() * rig[slot].mass).sum::<f64>());
        rig.run(TICKS / 3);
        let change = momentum(&rig).distance(start) / sum;
        if change < 1e-4 { Ok(()) } else { Err(format!("it changed by {change:.5} of the bodies' sum")) }
    });
}

#[test]
fn a_heap_far_away_changes_no_path() {
    for_seeds(12, |seed| {
        let [mut alone, mut beside] = [0; 2].map(|_| random_scene(seed, Setting::Room, 1.0));
        let corner = v(3000, 0);
        beside.rig.wall(corner, &[v(0, 0), v(0, 300), v(130, 300), v(130, 0)], false, 4.0);
        beside.rig.like.gravity = v(0, 0.4);
        for i in 0..120 {
            let number = if i % 8 == 0 { seed + i as u64 } else { 0 };
            beside.rig.any(corner + v(8 + i % 16 * 7 + i / 16 % 2 * 3, 294 - i / 16 * 7), 3.0, number);
        }
        alone.rig.run(TICKS / 4);
        beside.rig.run(TICKS / 4);
        let apart = furthest_apart(&alone.positions(), beside.positions());
        if apart == 0.0 { Ok(()) } else { Err(format!("a body ended {apart} px from where it does alone")) }
    });
}

#[test]
fn a_scene_at_another_size_behaves_alike() {
    for_seeds(20, check_scale);
}

/// In these scenes a joint keeps a body from turning.
#[test]
fn a_locked_body_moves_alike_at_another_size() {
    assert_eq!([2229, 2501, 3273, 4389].map(check_scale), [const { Ok(()) }; 4]);
}

/// A factor that is a power of two rounds alike, and must give the same run to its end. Any other rounds differently, and
/// these scenes are chaotic, so it is held to what a change of size by a few parts in a million does.
fn check_scale(seed: u64) -> Result<(), String> {
    let run = |scale: f64, ticks: usize| {
        let mut scene = random_scene(seed, Setting::Room, scale);
        // Without weight, the speed at which a large body may sleep is capped in pixels.
        scene.rig.world.allow_sleep(scene.rig.like.gravity != DVec2::ZERO);
        scene.rig.run(ticks);
        scene.positions().iter().map(|pos| pos / scale).collect::<Vec<_>>()
    };
    let apart = |scale: f64, ticks: usize| furthest_apart(&run(1.0, ticks), run(scale, ticks));
    let larger = |factor: f64| if seed.is_multiple_of(2) { factor } else { 1.0 / factor };
    let by_rounding = || (1..=16).map(|parts| apart(1.0 + 1e-6 * f64::from(parts), 4)).fold(0.0, f64::max);
    match (apart(larger(10.0), 4), apart(larger(16.0), TICKS / 4)) {
        (off, _) if off > 0.5 && off > 4.0 * by_rounding() => Err(format!("a factor of 10 moves a body {off} px")),
        (_, off) if off > 0.5 => Err(format!("a factor of 16 moves a body {off} px")),
        _ => Ok(()),
    }
}
