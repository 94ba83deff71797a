//! Water, alone and with bodies.

use super::rig::{HINGE, Rig, v};
use crate::crew::{Crew, Pool};
use crate::geometry::{Bounds, Generator};
use crate::physics::{Liquid, Preset, Shape};
use fearless_simd::Level;
use glam::DVec2;
use std::cell::RefCell;

const GRAVITY: f64 = 0.4;

impl Rig {
    /// Of density 2 and spacing 5.
    fn water(&mut self, min: DVec2, max: DVec2, viscosity: f64) -> u32 {
        let slot = self.add(DVec2::ZERO, Shape::Circle(1.0));
        self[slot].active = false;
        self.world.set_liquid(Liquid { slot, density: 2.0, viscosity }, 5.0);
        let corners = Bounds { min, max }.corners();
        self.world.change_fluid(slot, |fluid, bodies, room| fluid.fill(slot, &corners, bodies, room).unwrap());
        slot
    }

    fn drops(&self, water: u32) -> Vec<[DVec2; 2]> {
        self.world.fluid(water).unwrap().motions(water).collect()
    }

    fn level(&self, water: u32, xs: impl IntoIterator<Item = i32>) -> f64 {
        let levels: Vec<_> =
            xs.into_iter().map(|x| self.world.fluid(water).unwrap().level(water, x.into()).unwrap()).collect();
        levels.iter().sum::<f64>() / levels.len() as f64
    }

    /// The root of the mean square.
    fn unrest(&self, water: u32) -> f64 {
        let drops = self.drops(water);
        (drops.iter().map(|[_, vel]| vel.length_squared()).sum::<f64>() / drops.len() as f64).sqrt()
    }

    fn with_density(&mut self, slot: u32, density: f64) -> u32 {
        self[slot].mass *= density;
        slot
    }
}

/// Its floor is at y = 600.
fn tank(width: f64) -> Rig {
    let mut rig = Rig::new(GRAVITY, 0.0, 0.3);
    rig.sides(width, 600.0);
    rig
}

#[track_caller]
fn near(what: &str, got: f64, wanted: f64, tolerance: f64) {
    assert!((got - wanted).abs() <= tolerance, "{what} is {got}, not {wanted}");
}

#[test]
fn deep_water_keeps_its_volume_and_comes_to_rest() {
    for depth in [40.0, 200.0, 560.0] {
        let mut rig = tank(100.0);
        let water = rig.water(v(0, 600.0 - depth), v(100, 600), 0.0);
        rig.run(400);
        near("the depth", 600.0 - rig.level(water, [20, 40, 60, 80]), depth, 1.0 + 0.012 * depth);
        near("the speed", rig.unrest(water), 0.0, 0.1);
        let pressures =
            [30, 40, 50, 60, 70].map(|x| rig.world.fluid(water).unwrap().pressure(water, v(x, 600.0 - depth / 2.0)));
        near("the pressure's share", pressures.iter().sum::<f64>() / 5.0 / (GRAVITY * depth), 1.0, 0.1);
    }
}

#[test]
fn a_breaking_dam_gains_no_energy_and_leaks_nothing() {
    for is_land in [false, true] {
        let mut rig = Rig::new(GRAVITY, 0.0, 0.0);
        // A bowl of one thin stroke.
        let height = |x: f64| 560.0 - 0.0016 * (x - 250.0).powi(2);
        if is_land {
            let is_rim = |at: DVec2| (at.x - 250.0).abs() > 239.0 && (at.x - 250.0).abs() < 240.5 && at.y < 470.0;
            rig.land(500, 600, |at| is_rim(at) || (at.y - height(at.x)).abs() < 1.0 || (at.y > 1.0 && at.y < 3.0));
        } else {
            let floor = (0..=12).map(|step| 10.0 + 40.0 * f64::from(step)).map(|x| v(x, height(x)));
            rig.wall(DVec2::ZERO, &floor.chain([v(490, 2), v(10, 2)]).collect::<Vec<_>>(), true, 1.0);
        }
        let water = rig.water(v(12, 60), v(130, 400), 0.0);
        let energy = |rig: &Rig| {
            rig.drops(water)
                .iter()
                .map(|[pos, vel]| vel.length_squared() / 2.0 + GRAVITY * (600.0 - pos.y))
                .sum::<f64>()
        };
        let first = energy(&rig);
        for _ in 0..60 {
            rig.run(20);
            assert!(energy(&rig) < 1.001 * first);
            let is_in = |[pos, _]: &[DVec2; 2]| (10.0..490.0).contains(&pos.x) && (2.0..height(pos.x)).contains(&pos.y);
            assert_eq!(rig.drops(water).iter().find(|drop| !is_in(drop)), None);
        }
        near("the speed", rig.unrest(water), 0.0, 1.5);
    }
}

#[test]
fn joined_vessels_find_one_level() {
    let mut rig = tank(300.0);
    rig.wall(DVec2::ZERO, &[v(100, 0), v(100, 560)], false, 1.0);
    let water = rig.water(v(0, 300), v(100, 600), 0.0);
    rig.run(1200);
    near("the left level", rig.level(water, [25, 50, 75]), 500.0, 2.5);
    near("the right level", rig.level(water, [150, 200, 250]), 500.0, 2.5);
}

#[test]
fn a_body_floats_by_its_density() {
    for (size, share) in [(v(120, 40), 0.5), (v(160, 40), 0.75), (v(120, 30), 0.05), (v(100, 8), 0.4)] {
        let mut rig = tank(260.0);
        let water = rig.water(v(0, 480), v(260, 600), 0.0);
        let raft = rig.block(v(130, 480.0 + (share - 0.5) * size.y - 4.0), size);
        rig.with_density(raft, 2.0 * share);
        rig.run(900);
        let sides = [20, 240].into_iter().filter(|x| (f64::from(*x) - rig[raft].pos.x).abs() > size.x / 2.0 + 10.0);
        near("the draught", rig[raft].pos.y + size.y / 2.0 - rig.level(water, sides), share * size.y, 3.0);
        near("the speed", rig[raft].vel.length(), 0.0, 0.05);
    }
}

#[test]
fn small_and_light_bodies_rise_from_the_deep_and_heavy_ones_sink() {
    let mut rig = tank(300.0);
    let densities = [0.002, 0.2, 1.0, 1.5, 3.0, 2000.0];
    let bodies: Vec<_> = (0..12)
        .map(|index| {
            let body = rig.any(
                v(25 + 50 * (index / 2), 480 + 50 * (index % 2)),
                [14.0, 7.0][index as usize % 2],
                index as u64 / 2,
            );
            rig.with_density(body, densities[index as usize / 2])
        })
        .collect();
    rig.water(v(0, 400), v(300, 600), 0.0);
    rig.run(900);
    // The drops' lattice holds one that is both small and nearly as dense as the water, as the manual says.
    for (index, body) in bodies.into_iter().enumerate().filter(|(index, _)| *index != 7) {
        near("the height", rig[body].pos.y, if densities[index / 2] < 2.0 { 400.0 } else { 590.0 }, 35.0);
        near("the speed", rig[body].vel.length(), 0.0, 0.5);
    }
}

#[test]
fn what_lies_flat_on_the_floor_rises_if_it_is_light_and_stays_if_it_is_not() {
    let mut rig = tank(400.0);
    let bodies = [(50, 1.0), (150, 3.0)].map(|(x, density)| {
        let (block, ball) = (rig.block(v(x, 580), v(60, 40)), rig.ball(v(x + 190, 575), 25.0));
        [block, ball].map(|body| rig.with_density(body, density))
    });
    rig.run(60);
    rig.water(v(0, 400), v(400, 600), 0.0);
    rig.run(500);
    bodies[0].iter().for_each(|light| near("a light body's height", rig[*light].pos.y, 405.0, 15.0));
    near("the heavy block's height", rig[bodies[1][0]].pos.y, 580.0, 0.2);
    let load: f64 = rig.world.contacts_of(bodies[1][0]).iter().map(|contact| -contact.force.y).sum();
    near("the share of its weight that the floor bears", load / (3.0 * GRAVITY * 2400.0), 1.0 / 3.0, 0.15);
}

#[test]
fn a_sunken_ball_comes_to_rest() {
    let mut rig = Rig::new(GRAVITY, 0.0, 0.0);
    rig.sides(200.0, 600.0);
    let ball = rig.ball(v(100, 500), 20.0);
    rig.with_density(ball, 5.0);
    let water = rig.water(v(0, 300), v(200, 600), 0.0);
    rig.run(900);
    near("the ball's height", rig[ball].pos.y, 580.0, 0.5);
    near("the water's speed", rig.unrest(water), 0.0, 0.05);
}

#[test]
fn a_splash_throws_no_speck_faster_than_itself() {
    let (mut rig, mut generator) = (tank(300.0), Generator::new(5));
    for index in 0..60 {
        let (pos, size) = (v(140 + 15 * (index % 10), 590 - 15 * (index / 10)), generator.between(0.5, 6.0));
        let speck = if index % 4 == 0 { rig.block(pos, v(2.0 * size, 0.5)) } else { rig.any(pos, size, index as u64) };
        rig.with_density(speck, [0.01, 1.0, 3.0][index as usize / 4 % 3]);
    }
    rig.water(v(0, 250), v(120, 600), 0.0);
    for _ in 0..400 {
        rig.run(1);
        near("the top speed", rig.top_speed(), 0.0, 60.0);
    }
}

#[test]
fn a_steel_boat_floats_and_stays_dry() {
    let mut rig = tank(300.0);
    let water = rig.water(v(0, 450), v(300, 600), 0.0);
    let hull = [(-90, 0), (-88, 0), (-88, 68), (88, 68), (88, 0), (90, 0), (90, 70), (-90, 70)].map(|(x, y)| v(x, y));
    let boat = rig.polygon(v(150, 380), &hull);
    rig.with_density(boat, 15.7);
    rig.run(900);
    let sides = [15, 285].into_iter().filter(|x| (f64::from(*x) - rig[boat].pos.x).abs() > 100.0);
    near("the draught", rig[boat].pos.y + 70.0 - rig.level(water, sides), rig[boat].mass / 2.0 / 180.0, 2.0);
    let hold = Bounds { min: v(-88, 20), max: v(88, 68) }.moved(rig[boat].pos);
    assert!(rig.drops(water).iter().all(|[pos, _]| hold.distance_squared(*pos) > 0.0));
}

/// The water on it weighs hundreds of times what it does.
#[test]
fn a_light_gate_holds_deep_water_with_the_force_of_the_textbook() {
    let mut rig = tank(400.0);
    let gate = rig.block(v(102, 449.5), v(4, 300));
    let hinge = rig.join(gate, None, [v(102, 599); 2], HINGE);
    let stay = rig.join(gate, None, [v(102, 300), v(202, 300)], Preset::Rod { length: 100.0 });
    let water = rig.water(v(0, 350), v(100, 600), 0.0);
    rig.run(400);
    let (depth, force) =
        (600.0 - rig.level(water, [30, 50, 70]), rig.world.joint_force(hinge) + rig.world.joint_force(stay));
    near("the force's share", -force.x / (GRAVITY * depth * depth), 1.0, 0.05);
    near("the speed", rig.unrest(water), 0.0, 0.05);
    assert!(rig.drops(water).iter().all(|[pos, _]| pos.x < 100.5));
}

#[test]
fn a_jet_has_torricellis_speed() {
    let mut rig = Rig::new(GRAVITY, 0.0, 0.0);
    rig.wall(DVec2::ZERO, &[v(0, 0), v(0, 300), v(400, 300), v(400, 270)], false, 1.0);
    rig.wall(DVec2::ZERO, &[v(400, 240), v(400, 0)], false, 1.0);
    let water = rig.water(v(0, 50), v(400, 300), 0.0);
    rig.run(60);
    let jet: Vec<_> = rig.drops(water).into_iter().filter(|[pos, _]| (430.0..480.0).contains(&pos.x)).collect();
    let head = 255.0 - rig.level(water, [100, 200, 300]);
    near(
        "the speed's share",
        jet.iter().map(|[_, vel]| vel.x).sum::<f64>() / jet.len() as f64 / (2.0 * GRAVITY * head).sqrt(),
        1.0,
        0.1,
    );
}

#[test]
fn falling_water_turns_a_wheel() {
    let mut rig = Rig::new(GRAVITY, 0.0, 0.0);
    let arms = [(-80, -3), (-3, -3)].map(|(x, y)| v(x, y));
    let quarter = [v(-80, 3), arms[0], arms[1]];
    let cross: Vec<_> =
        [v(1, 0), v(0, 1), v(-1, 0), v(0, -1)].iter().flat_map(|turn| quarter.map(|it| turn.rotate(it))).collect();
    let wheel = rig.polygon(v(200, 200), &cross);
    rig.join(wheel, None, [v(200, 200); 2], HINGE);
    let water = rig.water(v(240, 20), v(260, 40), 0.0);
    for _ in 0..300 {
        rig.world.change_fluid(water, |fluid, bodies, room| {
            fluid.pour(water, [v(250, 40), v(0, 3)], 2, bodies, room).unwrap()
        });
        rig.run(1);
    }
    // The stream meets it at about 12 px a tick, 50 px out, so 0.24 is the most that it could reach.
    near("the spin", rig[wheel].spin, 0.14, 0.1);
}

#[test]
fn honey_creeps_where_water_runs() {
    let fronts = [0.0, 30.0, 1000.0].map(|viscosity| {
        let mut rig = tank(2000.0);
        let water = rig.water(v(0, 500), v(100, 600), viscosity);
        rig.run(60);
        rig.drops(water).iter().map(|[pos, _]| pos.x - 100.0).fold(0.0, f64::max)
    });
    near("water's front", fronts[0], 450.0, 150.0);
    near("syrup's front", fronts[1], 180.0, 80.0);
    near("honey's front", fronts[2], 70.0, 40.0);
}

#[test]
fn a_thick_liquid_gains_no_energy_from_a_blow() {
    for viscosity in [150.0, 400.0, 1200.0] {
        let mut rig = tank(400.0);
        let water = rig.water(v(0, 500), v(400, 600), viscosity);
        rig.world.blast_water(v(200, 540), 80.0, 12.0);
        let energy = |rig: &Rig| -> f64 {
            rig.drops(water).iter().map(|[pos, vel]| vel.length_squared() / 2.0 + GRAVITY * (600.0 - pos.y)).sum()
        };
        let at_first = energy(&rig);
        for _ in 0..30 {
            rig.run(10);
            assert!(energy(&rig) <= at_first, "{} from {at_first}, at {viscosity}", energy(&rig));
        }
        near("the speed", rig.unrest(water), 0.0, 0.2);
    }
}

#[test]
fn drops_that_are_poured_on_one_spot_spread_gently() {
    let mut rig = Rig::new(0.0, 0.0, 0.0);
    let water = rig.water(v(-30, -30), v(30, 30), 0.0);
    for _ in 0..300 {
        rig.world
            .change_fluid(water, |fluid, bodies, room| fluid.pour(water, [DVec2::ZERO; 2], 1, bodies, room).unwrap());
    }
    rig.run(100);
    near("the speed", rig.unrest(water), 0.8, 0.8);
    let at = |drop: &[DVec2; 2]| (drop[0] / 2.0).floor().as_ivec2();
    assert!(rig.drops(water).iter().map(at).collect::<std::collections::HashSet<_>>().len() > 430);
}

fn harbour(width: u32, depth: u32, bodies: u32) -> (Rig, u32) {
    let mut rig = tank(width.into());
    let water = rig.water(v(0, 600 - depth), v(width * 3 / 4, 600), 0.0);
    let columns = width / 45;
    (0..bodies).for_each(|i| {
        _ = rig.any(v(25 + 45 * (i % columns), 570.0 - f64::from(depth + 40 * (i / columns))), 14.0, i.into())
    });
    (rig, water)
}

#[test]
fn water_has_the_same_bits_on_any_threads() {
    let end = |step: &dyn Fn(&mut Rig)| {
        let (mut rig, water) = harbour(400, 200, 12);
        (0..60).for_each(|_| step(&mut rig));
        (rig.drops(water), rig.free().map(|slot| rig[slot].pos).collect::<Vec<_>>())
    };
    let (alone, generator) = (end(&|rig| rig.run(1)), RefCell::new(Generator::new(1)));
    for level in crate::simd::levels() {
        assert!(alone == end(&|rig| _ = rig.world.step_with(Crew::shuffled(&generator), level)));
    }
    let pool = Pool::new(3);
    assert!(alone == end(&|rig| _ = pool.work(|crew| rig.world.step_with(crew, Level::new()))));
    // A clone has none of the buffers.
    assert!(alone == end(&|rig| (*rig = rig.clone(), rig.run(1)).1));
}
