//! The reload rule for objects and settings, case by case.

use super::*;
use crate::picture::{Picture, encode_png};
use glam::DVec2;

/// Bodies keep their velocity, so that positions are easy to foretell.
const SPACE: &str = "world { gravity = 0, air_friction = 1 }\n";

fn in_space(script: &str) -> String {
    format!("{SPACE}{script}")
}

#[test]
fn a_ball_flies_on_under_an_edited_colour_and_gravity() {
    let mut bench = Bench::new(&in_space("ball = Ball { x = 0, y = 0, vx = 2, color = 'red' }"));
    let said = bench
        .ticks(10)
        .save("world { gravity = 1, air_friction = 1 } ball = Ball { x = 0, y = 0, vx = 2, color = 'blue' }");
    assert_eq!(said, "world.gravity 0 -> 1, ball.color \"red\" -> \"blue\"");
    assert_eq!(bench.ask("ball.x, ball.y, ball.color, world.tick, #world.bodies()"), "22 1 blue 11 1");
}

#[test]
fn an_edited_x_moves_the_ball_and_leaves_its_y_and_velocity() {
    let mut bench = Bench::new(&in_space("ball = Ball { x = 0, y = 0, vx = 2, vy = 3 }"));
    bench.ticks(10).save(&in_space("ball = Ball { x = 100, y = 0, vx = 2, vy = 3 }"));
    assert_eq!(bench.ask("ball.pos, ball.vel"), "(102, 33) (2, 3)");
}

#[test]
fn values_changed_in_play_stay_until_their_own_key_is_edited() {
    let script = |bounce: &str| {
        in_space(&format!(
            "ball = Ball {{ radius = 5, {bounce} }} defaults('a', {{ radius = 3 }}) other = Ball {{ x = 0, tag = 'a' }}
            function update() if world.tick == 1 then
              ball.radius, ball.bounce, world.grip, camera.zoom = 9, 0.1, 0.5, 2 defaults('a', {{ radius = 4 }})
            end end"
        ))
    };
    let mut bench = Bench::new(&script("bounce = 0.5"));
    bench.ticks(2).save(&script("bounce = 0.5"));
    assert_eq!(bench.ask("ball.radius, ball.bounce, world.grip, camera.zoom, other.radius"), "9 0.1 0.5 2 4");
    bench.save(&script(""));
    assert_eq!(bench.ask("ball.radius, ball.bounce"), "9 0.9");
}

#[test]
fn an_edit_to_a_comment_leaves_the_physics_bit_for_bit() {
    let script = "walls { left = true, right = true, bottom = true } world { grip = 0.4 }
        local land = Land { width = 800, height = 600 } land:fill(400, 700, 200)
        local flipper = Wall { from = {100, 400}, to = {250, 400}, spin = 0.05 }
        for i = 1, 40 do (i % 3 == 0 and Asteroid or i % 3 == 1 and Ball or Box) { x = random(50, 750), y = random(-900, 300) } end
        Spring { a = Ball { x = 100, y = 50 }, b = {200, 50} } Pin { a = Box { x = 600, y = 300 }, motor = 0.1 }
        function update() if world.tick % 25 == 0 then Ball { x = random(800), y = 0, lifetime = 90 } land:carve(random(300, 500), 510, 12) end end";
    let (mut plain, mut edited) = (Bench::new(script), Bench::new(script));
    for round in 0..10 {
        assert_eq!(edited.ticks(37).save(&format!("-- {round}\n{script}")), "");
    }
    assert_eq!(edited.ticks(30).dump(), plain.ticks(400).dump());
}

#[test]
fn undeclared_objects_go_removed_ones_stay_removed_and_spawned_ones_stay() {
    let play = "function update() if world.tick == 1 then b:remove() Ball { name = 'spawned', x = 0 } end end";
    let mut bench =
        Bench::new(&in_space(&format!("a = Ball {{ name = 'a', x = 100 }} b = Ball {{ name = 'b', x = 200 }} {play}")));
    assert_eq!(
        bench.ticks(2).save(&in_space(&format!("b = Ball {{ name = 'b', x = 200, radius = 7 }} {play}"))),
        "1 removed"
    );
    assert_eq!(bench.ask("#world.bodies(), world.bodies()[1].name, b.alive, b.x"), "1 spawned false 200");
}

#[test]
fn an_object_that_took_a_name_in_play_stands_in_for_the_declared_one() {
    let script = |radius: u32| {
        in_space(&format!(
            "ship = Ball {{ name = 'ship', x = 10, radius = {radius}, data = {{ lives = 3 }} }}
            function update() if world.tick == 1 then ship:remove() ship = Ball {{ name = 'ship', x = 500, data = {{ lives = 2 }} }} end end"
        ))
    };
    let mut bench = Bench::new(&script(5));
    bench.ticks(2).save(&script(6));
    assert_eq!(bench.ask("#world.bodies(), ship.alive, ship.x, ship.radius, ship.data.lives"), "1 true 500 6 2");
}

#[test]
fn a_held_body_stays_held() {
    let mut bench = Bench::new("ball = Ball { x = 100, y = 100 }");
    bench.input([Event::Move(DVec2::new(100.0, 100.0)), Event::Press(Button::Left)]).ticks(3);
    bench.save("ball = Ball { x = 100, y = 100, color = 'red' }");
    assert_eq!(
        bench.input([Event::Move(DVec2::new(150.0, 90.0))]).ask("ball.held, ball.pos, mouse.down()"),
        "true (150, 90) true"
    );
}

#[test]
fn a_line_inserted_above_disturbs_no_other_and_an_asteroid_keeps_its_outline() {
    let rest = "ball = Ball { x = 0, y = 0, vx = 1 } rock = Asteroid { x = 0, y = 200, vx = 2 }";
    let mut bench = Bench::new(&in_space(rest));
    let outline = bench.ticks(9).ask("rock.points[2], rock.seed");
    assert_eq!(
        bench.save(&in_space(&format!("new = Ball {{ x = 500 }} other = Asteroid {{ y = 500 }} {rest}"))),
        "2 added"
    );
    assert_eq!(bench.ask("ball.x, rock.x, new.x, other.seed ~= rock.seed"), "11 22 500 true");
    assert_eq!(bench.ask("rock.points[2], rock.seed"), outline);
}

#[test]
fn named_objects_are_matched_whatever_their_order() {
    let [a, b] =
        ["a = Ball { name = 'a', x = 0, y = 0, vx = 1 }\n", "b = Ball { name = 'b', x = 0, y = 99, vx = 2 }\n"];
    let mut bench = Bench::new(&in_space(&format!("{a}{b}")));
    bench.ticks(9).save(&in_space(&format!("{b}{a}").replace("vx", "radius = 3, vx")));
    assert_eq!(bench.ask("a.x, b.x, a.radius"), "10 20 3");
}

#[test]
fn edited_defaults_reach_bodies_made_in_play() {
    let script = |radius: u32| {
        in_space(&format!(
            "defaults('shot', {{ radius = {radius} }}) function update() Ball {{ tag = 'shot', x = 50 * world.tick }} end"
        ))
    };
    let mut bench = Bench::new(&script(2));
    bench.ticks(3).save(&script(4));
    assert_eq!(bench.ask("world.bodies()[1].radius, #world.bodies()"), "4 4");
}

#[test]
fn craters_made_in_play_are_applied_to_a_changed_land() {
    let script = |top: u32| {
        format!(
            "land = Land {{ width = 200, height = 200 }} land:fill {{ {{0, {top}}}, {{200, {top}}}, {{200, 200}}, {{0, 200}} }}
            function update() if world.tick == 1 then land:carve(50, 150, 20) end end"
        )
    };
    let mut bench = Bench::new(&script(100));
    bench.ticks(2).save(&script(50));
    assert_eq!(bench.ask("land:contains(150, 75), land:contains(50, 150), land:contains(150, 150)"), "true false true");
}

#[test]
fn a_repainted_picture_changes_the_land_and_an_edited_module_takes_effect() {
    let version = |ground: usize, module: &str| {
        let pixels = (0..400).map(|index| if index / 20 < ground { 0xffff_ffff } else { 0xff00_0000 });
        let picture = encode_png(&Picture::new(20, 20, pixels.collect()));
        files(
            &format!("land = Land {{ image = 'a.png' }} world.gravity = require 'g' {ORACLE}"),
            &[("a.png", &picture), ("g.lua", module.as_bytes())],
        )
    };
    let mut bench = Bench::of(version(15, "return 1"), None);
    assert_eq!(bench.ask("land:contains(10, 10)"), "false");
    assert_eq!(bench.try_save(version(5, "return 2")).unwrap(), "world.gravity 1 -> 2, a.png repainted");
    assert_eq!(bench.ask("land:contains(10, 10)"), "true");
}

#[test]
fn the_generator_goes_on_and_a_random_declaration_is_no_edit() {
    let script = "ball = Ball { x = random(800), vx = 1 } function update() last = random() end";
    let (mut plain, mut edited) = (Bench::new(script), Bench::new(script));
    assert_eq!(edited.ticks(5).save(script), "");
    assert_eq!(edited.ask("last, ball.x"), plain.ticks(5).ask("last, ball.x"));
}

#[test]
fn a_script_that_fails_changes_nothing() {
    let mut bench = Bench::new("ball = Ball {}");
    let before = bench.ticks(5).dump();
    let fault = bench.try_save(files("Ball { x = 1 }\nworld.gravity = 9\nerror('no')", &[])).unwrap_err();
    assert_eq!((fault.place(), &*fault.message, bench.dump()), ("scene.lua:3".into(), "no", before));
}

#[test]
fn a_param_lasts_until_its_default_is_edited() {
    let script = |default: u32| in_space(&format!("ball = Ball {{ x = 0, vx = 1, radius = param('r', {default}) }}"));
    let mut bench = Bench::new(&script(5));
    assert_eq!(bench.ticks(4).set("r", "8").ask("ball.radius, ball.x"), "8 5");
    bench.save(&script(5));
    assert_eq!(bench.ask("ball.radius"), "8");
    bench.save(&script(6));
    assert_eq!(bench.ask("ball.radius"), "6");
}

#[test]
fn a_thousand_saves_leave_one_ball_and_one_update_a_tick() {
    let script = |round: u32| {
        format!(
            "Ball {{ radius = {} }} state.updates = 0 function update() state.updates = state.updates + 1 end",
            1 + round
        )
    };
    let mut bench = Bench::new(&script(0));
    let bytes = bench.ticks(1).runner.scene().bytes();
    (1..=1000).for_each(|round| _ = bench.ticks(1).save(&script(round)));
    assert_eq!(bench.runner.scene().bytes(), bytes);
    assert_eq!(bench.ask("#world.bodies(), state.updates"), "1 1002");
}
