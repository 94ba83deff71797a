//! The table of experiments, metres, and the merge of compounds and gears.

use crate::support::{Folder, project};

fn staged(scene: &str) -> Folder {
    Folder::with_scene(std::fs::read(project(scene)).unwrap())
}

#[test]
fn the_teachers_table_is_what_the_experiments_give() {
    let (folder, path) = (staged("tests/experiments.lua"), project("docs/teaching.md"));
    let row = |number: u32| folder.headless(&format!("--ticks 5000 --set number={number}")).ok();
    let rows: Vec<_> = (1..).map(row).take_while(|row| !row.is_empty()).collect();
    for row in &rows {
        let percent: f64 = row.trim_end_matches(['%', ' ', '|', '\n']).rsplit(' ').next().unwrap().parse().unwrap();
        // The page says why water, and a force that changes, are less exact.
        let bounds = [("a jet", 10.0), ("water: ", 4.0), ("round a sphere", 2.0), ("", 0.1)];
        assert!(bounds.iter().find(|(words, _)| row.contains(words)).is_some_and(|(_, most)| percent < *most), "{row}");
    }
    let page = std::fs::read_to_string(&path).unwrap();
    let (before, rest) = page.split_once("| ---: | ---: | ---: |\n").unwrap();
    let wanted = format!("{before}| ---: | ---: | ---: |\n{}\n{}", rows.concat(), rest.split_once("\n\n").unwrap().1);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &wanted).unwrap();
    }
    assert!(rows.len() > 20 && std::fs::read_to_string(path).unwrap() == wanted, "run BLESS=1 cargo test");
}

#[test]
fn a_scene_in_metres_is_the_scene_in_pixels() {
    let folder = staged("tests/units.lua");
    folder.write("a.input", "1 move 100 50");
    let run = |metre: u32| {
        let args =
            format!("--input a.input --ticks 40 --set metre={metre} --screenshot {metre}.png --dump {metre}.json");
        let out = folder.headless(&args).ok();
        let dump: serde_json::Value =
            serde_json::from_slice(&std::fs::read(folder.path(&format!("{metre}.json"))).unwrap()).unwrap();
        (out, image::open(folder.path(&format!("{metre}.png"))).unwrap().into_rgb8(), dump)
    };
    let ((pixels, picture, dump), (metres, other_picture, other_dump)) = (run(0), run(64));
    assert!(
        pixels.lines().count() > 250
            && pixels.lines().count() == metres.lines().count()
            && pixels.contains("hit.speed")
    );
    let is_alike = |a: f64, b: f64| (a - b).abs() <= 1e-5 * (1.0 + a.abs());
    for (first, second) in pixels.lines().zip(metres.lines()) {
        let [a, b] = [first, second].map(|line| line.rsplit('\t').next().unwrap().parse::<f64>().unwrap());
        assert!(is_alike(a, b), "{first} in pixels, and {second} in metres");
    }
    assert!(picture.iter().zip(other_picture.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));
    assert!(dump["metre"].is_null() && other_dump["metre"] == 64.0);
    for (key, unit) in [("x", 64.0), ("vx", 64.0 / 60.0), ("mass", 4096.0), ("width", 64.0)] {
        let [a, b] = [&dump, &other_dump].map(|dump| dump["bodies"][0][key].as_f64().unwrap());
        assert!(is_alike(a, b * unit), "{key}: {a} and {b}");
    }
}

/// Gives what the scene prints on tick 21. Its param `edited` turns true just before tick 20.
fn after_edit(scene: &str, printed: &str) -> Vec<f64> {
    let head = "local edited = param('edited', false) world { gravity = 0, air_friction = 1 }";
    let folder = Folder::with_scene(format!(
        "{head}\n{scene}\nfunction draw() if world.tick == 21 then print({printed}) end end"
    ));
    folder.write("a.input", "20 set edited true");
    let out = folder.headless("--input a.input --ticks 21").ok();
    out.split_whitespace().map(|word| word.parse().unwrap()).collect()
}

#[test]
fn a_save_changes_a_compound_in_flight() {
    let parts = "local a, b = Box { name = 'a', x = 0, y = 0, vx = 1 }, Box { name = 'b', x = edited and 80 or 40, y = 0, vx = 1 }";
    let edits = [
        ("local c = Compound { parts = { a, b } }", [21.0, 101.0, 1.0]),
        (
            "local c = Compound { parts = { a, b, edited and Ball { x = 0, y = 99, vx = 1 } or nil } }",
            [21.0, 101.0, 1.0],
        ),
        ("local c = Compound { parts = { a, not edited and b or nil } }", [21.0, 82.0, 2.0]),
        ("if not edited then Compound { parts = { a, b } } end", [21.0, 82.0, 2.0]),
        ("if edited then Compound { parts = { a, b } } end", [2.0, 82.0, 1.0]),
    ];
    for (edit, wanted) in edits {
        let got = after_edit(&format!("{parts}\n{edit}"), "a.x, b.x, #world.bodies()");
        assert!(got.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 1e-6), "{edit}: {got:?}");
    }
}

#[test]
fn a_save_changes_a_gear_ratio_without_a_jolt() {
    let scene = "local a, b = Ball { x = 0 }, Ball { x = 99 } Pin { a = a, motor = 0.25 } Pin { a = b }
        Gear { a = a, b = b, ratio = edited and 4 or 1 }";
    let spins = after_edit(scene, "a.spin, b.spin");
    assert!((spins[0] - 0.25).abs() < 1e-3 && (spins[1] + 0.0625).abs() < 1e-3, "{spins:?}");
}
