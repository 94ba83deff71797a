//! What is jointed moves as one through a reload.

use super::*;

/// Plays `$` as 0 for a second, saves it as 1, and gives the numbers that `asked` prints after a tick, then two seconds on.
fn after_edit(scene: &str, asked: &str) -> [Vec<f64>; 2] {
    let version = |number: &str| format!("world {{ gravity = 0, air_friction = 1 }} {}", scene.replace('$', number));
    let mut bench = Bench::new(&version("0"));
    bench.ticks(60).save(&version("1"));
    [0, 120].map(|ticks| bench.ticks(ticks).ask(asked).split(' ').map(|word| word.parse().unwrap()).collect())
}

fn assert_near(got: &[f64], wanted: &[f64], within: f64) {
    let is_near =
        got.len() == wanted.len() && got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < within);
    assert!(is_near, "{got:?}, not {wanted:?}");
}

/// Where `part` is on `car`, and how far the car has come.
const ON_CAR: &str =
    "(part.pos - car.pos):rotated(-car.angle).x, (part.pos - car.pos):rotated(-car.angle).y, car.x // 500";
const CAR: &str = "car = Box { x = 0, y = 0, width = 100, height = 20, vx = 10, spin = 0.02, density = 1000 }";

#[test]
fn a_part_that_is_moved_or_added_is_placed_on_the_car_as_that_now_lies() {
    for joint in ["Pin", "Weld", "Wheel"] {
        let moved = format!(
            "{CAR} part = Ball {{ x = 40 + 5 * $, y = 30, radius = 9, vx = 10 }} {joint} {{ a = part, b = car }}"
        );
        let added = format!(
            "{CAR} if $ == 1 then part = Ball {{ x = 45, y = 30, radius = 9, vx = 10 }} {joint} {{ a = part, b = car }} end"
        );
        for scene in [moved, added] {
            let [soon, later] = after_edit(&scene, ON_CAR);
            assert_near(&soon, &[45.0, 30.0, 1.0], 0.7);
            assert_near(&later[..2], &[45.0, 30.0], 0.7);
        }
    }
}

#[test]
fn parts_that_are_added_in_a_row_follow_each_other_at_the_speed_of_the_car() {
    let scene = "car = Box { x = 0, y = 0, width = 100, height = 20 } function update() car.vx, car.angle = 10, 1 end
        if $ == 1 then
          local bar = Box { x = -80, y = 0, width = 40, height = 4 } Pin { a = bar, b = car, at = { -55, 0 } }
          part = Compound { parts = { Ball { x = -120, y = 0, radius = 5 }, Ball { x = -140, y = 0, radius = 5 } } }
          Pin { a = part, b = bar, at = { -105, 0 } }
        end";
    let [soon, _] = after_edit(scene, &format!("{ON_CAR}, part.vx, part.vy"));
    assert_near(&soon, &[-130.0, 0.0, 1.0, 10.0, 0.0], 0.1);
}

#[test]
fn a_limb_that_has_swung_is_lengthened_along_itself() {
    let scene = "car = Box { x = 0, y = 0, width = 20, height = 20, vx = 10, density = 1e6 }
        part = Box { x = 40 + 10 * $, y = 0, width = 40 + 20 * $, height = 4, vx = 10 }
        Pin { a = part, b = car, at = { 20, 0 }, motor = 0.1, limits = { 0, math.pi / 2 } }";
    after_edit(scene, ON_CAR).iter().for_each(|got| assert_near(&got[..2], &[20.0, 30.0], 0.1));
}

#[test]
fn a_rod_that_has_swung_is_lengthened_along_itself() {
    let scene = "car = Ball { x = 0, y = 0, radius = 5, vx = 10, mass = 1e9 }
        part = Ball { x = 50 + 50 * $, y = 0, radius = 5, vx = 10, vy = 50 * math.pi / 120 } Rod { a = part, b = car }";
    let [soon, _] = after_edit(scene, "part.x - car.x, part.y - car.y");
    assert_near(&soon, &[-1.3, 100.0], 0.1);
}

#[test]
fn a_group_whose_every_part_is_edited_moves_whole() {
    let scene =
        "car = Box { x = 300 * $, y = 0, width = 100, height = 20, vx = 10, vy = 1, spin = 0.02, density = 1000 }
        part = Ball { x = 300 * $ + 45, y = 30, radius = 9, vx = 10 } Weld { a = part, b = car }";
    let [soon, _] = after_edit(scene, &format!("{ON_CAR}, car.x, car.y"));
    assert_near(&soon, &[45.0, 30.0, 0.0, 310.0, 61.0], 0.2);
}
