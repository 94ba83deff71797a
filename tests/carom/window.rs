//! The window: the pointer and the keys, errors, and time.

use crate::desktop::Window;
use crate::support::{Folder, project};

#[test]
fn a_thrown_ball_flies_on_under_a_saved_constant() {
    let script = "world { gravity = 0, air_friction = 1, max_speed = 1 }
        local ball = Ball { x = 100, y = 300, radius = 40 }
        local function held() return ball.held and 1 or 0 end
        function draw() print(#world.bodies(), held(), ball.x, ball.vx, ball.vy, world.gravity) end";
    let folder = Folder::with_scene(script);
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    // A busy machine may leave the hand at rest before the release, which rightly drops the ball.
    window.until("a throw", |window| {
        window.let_ticks_pass(2);
        let x = window.numbers()[2].round();
        window.does(&format!("to {x} 300 sleep 0.05 mousedown 1"));
        window.until("the grab", |window| window.numbers()[1] == 1.0);
        window.does(&format!("to {} 300 sleep 0.02 to {} 300 sleep 0.01 mouseup 1", x + 10.0, x + 20.0));
        window.until("the release", |window| window.numbers()[1] == 0.0);
        window.numbers()[3] > 0.0
    });
    folder.write("scene.lua", script.replace("gravity = 0,", "gravity = 0.001,"));
    window.until("the new gravity", |window| window.numbers()[5] > 0.0);
    let ran = window.interrupt();
    let rows: Vec<Vec<f64>> =
        ran.out.lines().map(|line| line.split('\t').map(|word| word.parse().unwrap()).collect()).collect();
    let first = rows.iter().position(|row| row[5] > 0.0).unwrap();
    let (before, after) = (&rows[first - 1], &rows[first]);
    assert!(
        after[0] == 1.0 && (after[2] - before[2] - before[3]).abs() < 1e-3 && before[4] == 0.0 && after[4] > 0.0,
        "{before:?} {after:?}"
    );
    ran.fails(130, &["reloaded scene.lua: world.gravity 0 -> 0.001"]);
}

#[test]
fn the_pointer_is_mapped_after_a_resize_and_a_release_outside_is_seen() {
    let folder = Folder::with_scene(
        "world.gravity = 0 local ball = Ball { x = 700, y = 100, radius = 8 } local turned = 0
        function draw() turned = turned + mouse.wheel print(ball.held and 1 or 0, turned, keys.down('a') and 1 or 0) end",
    );
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    window.does("windowsize --sync WINDOW 400 501 windowmove --sync WINDOW 50 50");
    window.let_ticks_pass(5);
    window.does("to 350 150 sleep 0.1 click 4 mousedown 1 keydown a");
    window.until("the grab", |window| window.numbers() == [1.0, 1.0, 1.0]);
    window.does("keyup a to 900 150 sleep 0.05 mouseup 1");
    window.until("the release", |window| window.numbers() == [0.0, 1.0, 0.0]);
}

#[test]
fn clicks_that_take_no_time_count() {
    let folder = Folder::with_scene("function update() if mouse.pressed() then print(mouse.x, mouse.y) end end");
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    for x in 1..=10 {
        window.does(&format!("to {x} 50 click 1"));
        window.until("the click", |window| window.numbers() == [x.into(), 50.0]);
    }
}

#[test]
fn the_window_follows_the_title_and_size_and_a_broken_start_waits() {
    let folder = Folder::with_scene("scene {");
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    window.until_said("scene.lua:1: ", 1);
    folder.write("scene.lua", "scene { title = 'New\\0\\nname', width = 321, height = 123 }");
    window.until("the new window", |window| window.does("getwindowgeometry WINDOW").contains("321x123"));
    window.until("the new title", |window| window.does("getwindowname WINDOW") == "New  name");
}

#[test]
fn the_next_save_recovers_from_every_kind_of_failure() {
    let script = |body: &str| {
        format!("state.n = 0 function update()\n{body}\nstate.n = state.n + 1 print(state.n, world.tick) end")
    };
    let folder = Folder::with_scene(script(""));
    let Some(window) = Window::open(&folder, "scene.lua --timeout 0.5") else { return };
    window.let_ticks_pass(3);
    folder.write("scene.lua", script("x = = 1"));
    window.until_said("scene.lua:2: unexpected symbol", 1);
    window.let_ticks_pass(3);
    let stuck = "local _ = ('a'):rep(4e6):find(('a'):rep(2e6) .. 'b', 1, true)";
    for (body, said) in [
        ("error('oops')", "scene.lua:2: oops"),
        ("while true do end", "scene.lua:2: a callback ran past"),
        (stuck, "built-in function"),
    ] {
        folder.write("scene.lua", script(body));
        window.until_said(said, 1);
        folder.write("scene.lua", script(""));
        window.let_ticks_pass(3);
    }
    let ran = window.interrupt();
    assert!(
        ran.out.lines().zip(1..).all(|(line, tick)| line == format!("{tick}\t{tick}")),
        "a tick was lost or doubled: {ran:#?}"
    );
}

/// It prints each tick.
fn stored_scene() -> String {
    std::fs::read_to_string(project("tests/stored/scene.lua")).unwrap() + "function draw() print(world.tick) end"
}

#[test]
fn resuming_from_the_past_equals_a_plain_run() {
    let folder = Folder::with_scene(stored_scene());
    let Some(window) = Window::open(&folder, "scene.lua --ticks 240 --dump a.json --csv a.csv") else { return };
    window.let_ticks_pass(40);
    window.does("to 300 300 key F6 F9 F7 F7 F8");
    window.settle();
    let paused_at = window.numbers()[0];
    // The timeline runs along the bottom of the window.
    window.does("to 500 592 sleep 0.1 mousedown 1 sleep 0.1 to 380 592 sleep 0.1 mouseup 1 sleep 0.1 key F6");
    let ran = window.end();
    assert!(ran.out.lines().count() as f64 > 240.0 + 0.5 * paused_at, "it did not go back: {ran:#?}");
    assert_eq!(folder.headless("--ticks 240 --dump b.json --csv b.csv").code, Some(0));
    assert_eq!((folder.read("a.json"), folder.read("a.csv")), (folder.read("b.json"), folder.read("b.csv")));
}

#[test]
fn replay_on_save_equals_a_plain_run_of_the_new_script() {
    let folder = Folder::with_scene(stored_scene());
    let Some(window) = Window::open(&folder, "scene.lua --reload replay --record a.input --dump a.json") else {
        return;
    };
    window.does("to 300 300 keydown space sleep 0.2 keyup space");
    window.let_ticks_pass(20);
    folder.write("scene.lua", stored_scene().replace("random(50, 750)", "random(300, 500)"));
    window.until_said("replayed", 1);
    window.let_ticks_pass(20);
    let ran = window.interrupt();
    assert!(ran.out.lines().zip(1..).all(|(line, tick)| line == tick.to_string()), "catching up must be silent");
    folder.headless("--input a.input --dump b.json").ok();
    assert!(folder.read("a.input").contains("keydown space") && folder.read("a.json") == folder.read("b.json"));
}

#[test]
fn a_recording_with_a_slider_and_a_restart_plays_the_same_without_a_window() {
    let folder = Folder::with_scene(stored_scene());
    let Some(window) = Window::open(&folder, "scene.lua --seed 5 --record a.input --dump a.json --gif a.gif") else {
        return;
    };
    window.let_ticks_pass(10);
    window.does("to 300 300 key F10 F5");
    window.until("the restart", |window| window.out().lines().filter(|line| *line == "1").count() == 2);
    // The first slider is at the top right.
    window.does("to 685 39 sleep 0.1 mousedown 1 sleep 0.1 to 609 39 sleep 0.1 mouseup 1");
    window.until_said("param gravity = 0.1", 1);
    window.does("to 400 570 sleep 0.1 mousedown 1 sleep 0.1 to 450 400 keydown space sleep 0.1 key F10");
    window.until_said("saved scene-1.gif", 1);
    window.interrupt().fails(130, &[]);
    folder.headless("--input a.input --dump b.json").ok();
    assert_eq!(folder.read("a.json"), folder.read("b.json"));
    for name in ["a.gif", "scene-1.gif"] {
        let decoder = gif::DecodeOptions::new().read_info(std::fs::File::open(folder.path(name)).unwrap()).unwrap();
        assert!(decoder.into_iter().map(Result::unwrap).count() > 3);
    }
}

#[test]
fn f8_steps_one_tick_and_f12_saves_the_frame() {
    let folder = Folder::with_scene(
        "scene { width = 300, height = 200, background = '#123456' } function draw() print(world.tick) end",
    );
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    window.let_ticks_pass(2);
    window.does("to 9 9 key F6");
    window.settle();
    let paused_at = window.numbers()[0];
    window.does("key F8");
    window.settle();
    assert_eq!(window.numbers(), [paused_at + 1.0]);
    let picture = image::open(folder.path("scene-2.png")).unwrap().into_rgb8();
    assert_eq!((picture.dimensions(), picture.get_pixel(9, 9).0), ((300, 200), [0x12, 0x34, 0x56]));
}

#[test]
fn the_menu_opens_a_scene_and_f4_comes_back() {
    let Some(window) = Window::open(&Folder::new(), "") else { return };
    window.does("to 300 150 sleep 0.1 mousedown 1 sleep 0.1 mouseup 1");
    window.until("the second scene", |window| window.does("getwindowname WINDOW") == "Asteroids");
    window.until("the menu", |window| {
        window.does("to 9 9 key F4 sleep 0.3").is_empty() && window.does("getwindowname WINDOW") == "Carom"
    });
}

#[test]
fn a_recording_is_whole_when_the_display_is_lost() {
    let folder = Folder::with_scene("Ball {} function update() print(world.tick) end");
    let Some(window) = Window::open(&folder, "scene.lua --record a.input --dump a.json") else { return };
    window.let_ticks_pass(5);
    window.lose_display().fails(1, &["the display was lost"]);
    folder.headless("--input a.input --dump b.json").ok();
    assert_eq!(folder.read("a.json"), folder.read("b.json"));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 4, "a draft was left");
}
