//! However an editor saves, there is exactly one reload, of the whole file.

use crate::desktop::Window;
use crate::support::Folder;
use std::fs;
use std::io::Write;
use std::time::Duration;

fn version(number: usize) -> String {
    format!("function draw() print({number}) end")
}

/// Waits for the version to run, and then long enough for the watcher to have looked again by itself.
fn expect(window: &Window, version: usize, reloads: usize) {
    window.until(&format!("version {version}"), |window| window.numbers() == [version as f64]);
    window.let_ticks_pass(20);
    assert!(
        window.err().lines().count() == reloads && window.err().lines().all(|line| line.starts_with("reloaded")),
        "{}",
        window.err()
    );
}

#[test]
fn each_way_of_saving_reloads_once() {
    let folder = Folder::new();
    folder.write("real/scene.lua", version(0));
    std::os::unix::fs::symlink(folder.path("real/scene.lua"), folder.path("link.lua")).unwrap();
    let Some(window) = Window::open(&folder, "link.lua") else { return };
    let (path, other) = (folder.path("real/scene.lua"), folder.path("real/scene.lua~"));
    let pause = || std::thread::sleep(Duration::from_millis(40));
    let ways: [&dyn Fn(String) -> std::io::Result<()>; 6] = [
        &|text| fs::write(&path, text),
        &|text| fs::write(&other, text).and_then(|()| fs::rename(&other, &path)),
        &|text| fs::remove_file(&path).map(|()| pause()).and_then(|()| fs::write(&path, text)),
        // As vim does.
        &|text| fs::rename(&path, &other).and_then(|()| fs::write(&path, text)).and_then(|()| fs::remove_file(&other)),
        &|text| {
            let mut file = fs::File::create(&path)?;
            text.as_bytes().chunks(9).try_for_each(|part| file.write_all(part).map(|()| pause()))
        },
        // As a switch of branch may.
        &|text| fs::remove_dir_all(folder.path("real")).map(|()| folder.write("real/scene.lua", text)),
    ];
    for (save, number) in ways.iter().zip(1..) {
        save(version(number)).unwrap();
        expect(&window, number, number);
    }
    fs::write(&path, fs::read(&path).unwrap()).unwrap();
    expect(&window, 6, 6);
}

#[test]
fn quick_saves_end_on_the_last_even_while_one_is_loading() {
    let folder = Folder::with_scene(version(0));
    let Some(window) = Window::open(&folder, "scene.lua --timeout 100") else { return };
    folder.write("scene.lua", "print('loading') while true do end");
    window.until_printed("loading");
    window.let_ticks_pass(3);
    (1..=20).for_each(|number| folder.write("scene.lua", version(number)));
    window.until("the last version", |window| window.numbers() == [20.0]);
}

#[test]
fn modules_and_pictures_are_watched_even_while_missing_or_broken() {
    let picture = |width: u32| {
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='9'><rect width='5' height='5'/></svg>")
    };
    let folder = Folder::with_scene(
        "local n, land = require 'lib.n', Land { image = 'a.svg' } function draw() print(n, land.width) end",
    );
    folder.write("a.svg", picture(10));
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    window.until_said("module 'lib.n' not found", 1);
    folder.write("lib/n.lua", "return 1");
    window.until_printed("1\t10");
    folder.write("lib/n.lua", "return return");
    window.until_said("lib/n.lua:1: ", 1);
    folder.write("lib/n.lua", "return 2");
    window.until_printed("2\t10");
    folder.write("a.svg", picture(20));
    window.until_printed("2\t20");
}

#[test]
fn with_reloading_off_only_f5_reads_a_save() {
    let folder = Folder::with_scene(version(0));
    let Some(window) = Window::open(&folder, "scene.lua --reload off") else { return };
    folder.write("scene.lua", version(1));
    window.let_ticks_pass(20);
    expect(&window, 0, 0);
    window.does("to 9 9 key F5");
    expect(&window, 1, 0);
}

#[test]
fn a_deleted_file_is_named_and_the_scene_plays_on() {
    let folder = Folder::with_scene("local n = require 'n' function draw() print(n) end");
    folder.write("n.lua", "return 1");
    let Some(window) = Window::open(&folder, "scene.lua") else { return };
    window.let_ticks_pass(1);
    for (name, back) in [("n.lua", "return 2".to_owned()), ("scene.lua", version(3))] {
        let before = window.numbers();
        fs::remove_file(folder.path(name)).unwrap();
        window.until_said(&format!("{name} has been deleted"), 1);
        window.let_ticks_pass(3);
        assert_eq!(window.numbers(), before);
        folder.write(name, back);
        window.until("the file's return", |window| window.numbers() != before);
    }
}
