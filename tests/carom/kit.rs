//! The game kit: what it draws, what it reads, and what it keeps.

use crate::support::{Folder, project, run};
use image::RgbaImage;

const RED: [u8; 4] = [255, 0, 0, 255];

/// Of a black scene of 64 by 64. `sheet.png` is 3 by 3 cells of 4 pixels: the middle one is red, and the others are green.
fn picture(script: &str, ticks: u32) -> RgbaImage {
    let folder = Folder::with_scene(format!("scene {{ width = 64, height = 64, background = 'black' }}\n{script}"));
    let sheet = RgbaImage::from_fn(12, 12, |x, y| if (x / 4, y / 4) == (1, 1) { RED } else { [0, 255, 0, 255] }.into());
    sheet.save(folder.path("sheet.png")).unwrap();
    folder.headless(&format!("--ticks {ticks} --screenshot a.png")).ok();
    image::open(folder.path("a.png")).unwrap().into_rgba8()
}

#[test]
fn a_frame_shows_nothing_of_its_neighbours() {
    for keys in ["scale = 7.3, angle = 0.4", "scale = 7.3, angle = 0.4, pixelated = true", "scale = 0.4, x = 20.3"] {
        let shot = picture(&format!("Sprite {{ image = 'sheet.png', cell = 4, frame = 5, {keys} }}"), 1);
        assert!(shot.pixels().all(|pixel| pixel[1] == 0) && shot.pixels().any(|pixel| pixel[0] > 50), "{keys}");
    }
}

#[test]
fn a_map_shows_no_seam_at_any_zoom_or_angle() {
    let map = "Tilemap { rows = (('#'):rep(200) .. '\\n'):rep(200), image = 'sheet.png', cell = 4, tiles = { ['#'] = { frame = 5 } } }";
    for (zoom, angle) in [(0.17, 0.0), (0.73, 0.0), (1.0, 0.0), (2.41, 0.0), (9.9, 0.0), (1.37, 0.6)] {
        for pixelated in [false, true] {
            let view = format!(
                "scene.pixelated = {pixelated} camera {{ x = 400.37, y = 399.2, zoom = {zoom}, angle = {angle} }}"
            );
            assert!(picture(&format!("{map} {view}"), 1).pixels().all(|pixel| pixel.0 == RED), "{view}");
        }
    }
}

#[test]
fn layers_tints_and_blends_mix_as_they_say() {
    let middle = |script: &str| {
        let prelude = "local function red(keys) keys.image, keys.cell, keys.frame, keys.scale = 'sheet.png', 4, keys.frame or 5, 4 Sprite(keys) end";
        picture(&format!("{prelude} {script}"), 1).get_pixel(32, 32).0
    };
    assert_eq!(middle("red { layer = 1 } red { frame = 1 }"), RED);
    assert_eq!(middle("red { frame = 1 } red { blend = 'add' }"), [255, 255, 0, 255]);
    assert_eq!(middle("scene.background = '#808080' red { blend = 'multiply' }"), [128, 0, 0, 255]);
    assert_eq!(middle("red { tint = '#40ffff' }"), [64, 0, 0, 255]);
    assert!(middle("red { alpha = 0.5 }")[0].abs_diff(128) <= 1);
    assert_eq!(middle("Particles { speed = 0, size = 9, color = 'red' }:burst(1)"), RED);
}

#[test]
fn a_canvas_keeps_what_is_drawn_until_it_fades() {
    let red_after = |fade: f64, ticks| {
        let draw =
            "function draw() if world.tick == 1 then gfx.rect(0, 0, 9, 9, { color = 'red', canvas = paper }) end end";
        picture(&format!("local paper = Canvas {{ fade = {fade} }} {draw}"), ticks).get_pixel(4, 4)[0]
    };
    assert_eq!((red_after(0.0, 50), red_after(0.02, 600)), (255, 0));
    assert!(red_after(0.5, 3).abs_diff(64) <= 2, "{}", red_after(0.5, 3));
}

#[test]
fn read_stays_in_the_scenes_folder() {
    let folder = Folder::new();
    folder.write("secret.txt", "no");
    folder.write("game/data/a.json", "\u{feff}{\"list\": [1, 2.5]}\r\n");
    let reads = |expression: &str| {
        folder.write("game/main.lua", format!("print({expression})"));
        folder.carom("game --headless --ticks 1")
    };
    assert_eq!(reads("table.unpack(scene.read('data/a.json', 'json').list)").ok(), "1\t2.5\n");
    let mut outside = vec!["../secret.txt".to_owned(), folder.path("secret.txt").display().to_string()];
    #[cfg(unix)]
    outside
        .extend(std::os::unix::fs::symlink("../secret.txt", folder.path("game/link.txt")).map(|()| "link.txt".into()));
    outside.iter().for_each(|path| reads(&format!("scene.read([[{path}]])")).fails(1, &["main.lua:1", "folder"]));
    reads("scene.read('main.lua', 'json')").fails(1, &["main.lua:1", "as JSON", "line 1"]);
}

const COUNTER: &str = "scene.saved.runs = (scene.saved.runs or 0) + 1 print(scene.saved.runs)";

#[test]
fn saved_data_outlives_a_run_only_if_it_has_a_file_and_a_recording_holds_its_start() {
    let folder = Folder::with_scene(COUNTER);
    let runs = ["", "", "--saved s.json", "--saved s.json --record a.input", "--saved s.json", "--input a.input"];
    assert_eq!(runs.map(|args| folder.headless(&format!("--ticks 1 {args}")).ok()).concat(), "1\n1\n1\n2\n3\n2\n");
    run("function update() scene.saved.hero = { Ball {} } end").fails(1, &["scene.saved.hero[1]"]);
}

#[test]
fn damaged_saved_data_is_set_aside_and_a_later_format_is_left_alone() {
    let folder = Folder::with_scene(COUNTER);
    for (text, aside) in
        [("{\"format\": 1, \"da", "s.json.damaged-1"), ("", "s.json.damaged-2"), ("{\"format\": 99}", "s.json")]
    {
        folder.write("s.json", text);
        let ran = folder.headless("--ticks 1 --saved s.json");
        assert!(ran.out == "1\n" && ran.err.contains("warning") && folder.read(aside) == text, "{ran:#?}");
    }
}

#[test]
fn a_file_with_another_use_is_never_set_aside_as_damaged_data() {
    let folder = Folder::with_scene("scene.read('waves.json')");
    folder.write("waves.json", "[1]");
    folder.write("a.input", "1 wheel 0");
    for args in ["--saved waves.json", "--saved a.input --input a.input"] {
        folder.headless(&format!("--ticks 1 {args}")).fails(2, &["a file of its own"]);
    }
    assert_eq!(folder.read("waves.json") + &folder.read("a.input"), "[1]1 wheel 0");
}

#[test]
fn each_kind_of_change_to_saved_data_is_stored() {
    let changes = ["t[1] = 1.0", "t[2] = 'b'", "t[3] = true", "t[4] = vec(0, 1)", "t[5], t[6] = nil, {}", "t[5].a = 0"];
    for change in changes {
        let folder = Folder::with_scene(format!(
            "local t = {{ 1, 'a', false, vec(0, 0), {{}} }} scene.saved.t = t
            function update() if world.tick == 3 then {change} end end"
        ));
        let [before, after] = [2, 3].map(|ticks| {
            folder.headless(&format!("--ticks {ticks} --saved {ticks}.json")).ok();
            folder.read(&format!("{ticks}.json"))
        });
        assert_ne!(before, after, "{change}");
    }
}

#[test]
fn a_maps_list_of_objects_is_one_table_until_the_map_changes() {
    let script = "local map = Tilemap { file = 'lantern/level-1.tmx' } local first = map.objects
        print(first == map.objects, first == Tilemap { file = 'lantern/level-1.tmx' }.objects)
        map.x = 7 print(map.objects[1].x - first[1].x)
        first, map.file = map.objects, 'lantern/level-2.tmx' print(first == map.objects)";
    assert_eq!(run(script).ok(), "true\tfalse\n7\nfalse\n");
}

#[test]
fn a_drawn_animation_stands_still_while_the_world_is_paused() {
    let script = "world.paused = true function draw() gfx.image('sheet.png', 32, 32,
        { cell = { 4, 4 }, scale = 4, animation = { from = 5, to = 6, ticks = 4 } }) end";
    assert_eq!(picture(script, 5).get_pixel(32, 32).0, RED);
}

#[test]
fn stored_data_of_format_1_reads_and_is_written_back_the_same() {
    let show =
        "local s = scene.saved print(s.best, s.far, s.home.y, s.name, s.ratio, s.seen[2], s.sparse[7]) s.best = 1";
    let (folder, stored) =
        (Folder::with_scene(show), std::fs::read_to_string(project("tests/stored/saved-1.json")).unwrap());
    folder.write("s.json", &stored);
    assert_eq!(folder.headless("--ticks 1 --saved s.json").ok(), "1234\tinf\t4.5\tZoë\t2.0\tfalse\tseven\n");
    assert_eq!(folder.read("s.json"), stored.replace("1234", "1"));
}

#[test]
fn a_stored_recording_of_format_2_plays_and_is_recorded_the_same() {
    let script = "local pad = Gamepad() function update()
        print(scene.saved.best, pad.connected, pad:pressed('a'), pad:released('a'), pad:axis('left_x'), keys.text) end";
    let (folder, stored) =
        (Folder::with_scene(script), std::fs::read_to_string(project("tests/stored/format-2.input")).unwrap());
    folder.write("a.input", &stored);
    let ticks = [
        "12 true false false 0.0 ",
        "12 true true false -0.5 ",
        "12 true false false -0.5 é#",
        "12 false false true 0.0 ",
    ];
    assert_eq!(folder.headless("--input a.input --record b.input").ok().replace('\t', " "), ticks.join("\n") + "\n");
    assert_eq!(folder.read("b.input"), stored);
}

#[test]
fn a_random_seed_differs_between_runs_and_is_recorded() {
    let folder = Folder::with_scene("scene { seed = 'random' } print(random())");
    let [first, second, again, given, given_again] =
        ["--record a.input", "", "--input a.input", "--seed 4", "--seed 4"]
            .map(|args| folder.headless(&format!("--ticks 1 {args}")).ok());
    assert!(first != second && first == again && given == given_again);
}

#[cfg(target_os = "linux")]
#[test]
fn a_window_takes_text_keeps_its_data_and_reloads_a_map() {
    let script = "scene { tools = false } local map = Tilemap { file = 'a.tmj' }
        function update()
          scene.saved.typed = (scene.saved.typed or '') .. keys.text .. (keys.pressed('f6') and '!' or '')
          print(scene.saved.typed .. ' ' .. map.width)
        end";
    let map = |width| {
        format!(r#"{{"orientation": "orthogonal", "width": {width}, "height": 1, "tilewidth": 8, "tileheight": 8}}"#)
    };
    let folder = Folder::with_scene(script);
    folder.write("a.tmj", map(2));
    let Some(window) = crate::desktop::Window::open(&folder, "scene.lua --saved s.json") else { return };
    window.until_printed(" 16");
    window.does("key H key i key F6");
    window.until_printed("Hi! 16");
    folder.write("a.tmj", map(3));
    window.until_printed("Hi! 24");
    window.interrupt();
    assert!(folder.read("s.json").contains("\"Hi!\""));
}
