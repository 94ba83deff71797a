//! Editing by hand in a real window.

use crate::desktop::Window;
use crate::support::{Folder, project};

fn drag(window: &Window, [x, y]: [f64; 2], [to_x, to_y]: [f64; 2]) {
    window
        .does(&format!("to {x:.0} {y:.0} sleep 0.1 mousedown 1 sleep 0.1 to {to_x:.0} {to_y:.0} sleep 0.1 mouseup 1"));
}

#[test]
fn a_dragged_box_has_just_its_literals_rewritten_until_that_is_undone() {
    let script = "\u{feff}-- Étagère\r\nBox {\r\n  x = 400, -- x = 400\r\n  y=300, fixed = true }\r\nfunction draw() print(1) end";
    let folder = Folder::with_scene(script);
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    window.let_ticks_pass(2);
    window.does("key F6");
    window.settle();
    drag(&window, [405.0, 305.0], [465.0, 255.0]);
    window.until_said("box.x 400 -> 460, box.y 300 -> 250", 1);
    let moved = script.replace("x = 400,", "x = 460,").replace("y=300", "y=250");
    assert_eq!(folder.read("scene.lua"), moved);

    window.does("keydown ctrl sleep 0.05 key z sleep 0.05 keyup ctrl");
    window.until_said("box.x 460 -> 400", 1);
    assert_eq!(folder.read("scene.lua"), script);
    window.does("key ctrl+shift+z");
    window.until_said("box.x 400 -> 460", 2);
    assert_eq!(folder.read("scene.lua"), moved);
}

#[test]
fn a_shot_is_aimed_off_a_wall_into_a_basket() {
    let script = std::fs::read_to_string(project("tests/bank_shot.lua")).unwrap();
    let folder = Folder::with_scene(&script);
    assert!(!folder.headless("--ticks 180").ok().contains("basket"));
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    window.until_printed("tick 180");
    let out = window.out();
    let end: Vec<f64> =
        out.split("tick 180").nth(1).unwrap().split_whitespace().take(2).map(|it| it.parse().unwrap()).collect();
    // To the start of the timeline.
    window.does("key F6");
    window.settle();
    drag(&window, [200.0, 592.0], [0.0, 592.0]);
    window.does("key F9");
    window.until("an aim", |window| {
        drag(window, [end[0], end[1]], [620.0, 385.0]);
        std::thread::sleep(std::time::Duration::from_millis(500));
        window.err().contains("replayed")
    });
    let changed: Vec<_> =
        script.lines().zip(folder.read("scene.lua").lines()).filter(|(old, new)| old != new).map(|it| it.0).collect();
    assert!(matches!(changed[..], [line] if line.contains("vx = ")), "{changed:?}");
    assert!(folder.headless("--ticks 200").ok().contains("basket off the wall"), "{}", folder.read("scene.lua"));
}
