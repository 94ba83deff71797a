//! The self-checking scenes in `tests/cases`. Each must end with a line that starts with "ok".

use crate::support::{Folder, Ran, project};

fn run_group(group: &str, seeds: &[u32]) {
    let scenes = std::fs::read_dir(project("tests/cases").join(group)).unwrap().map(|entry| entry.unwrap().path());
    let scenes: Vec<_> = scenes.filter(|path| path.extension().is_some_and(|ending| ending == "lua")).collect();
    assert!(!scenes.is_empty());
    for (scene, seed) in scenes.iter().flat_map(|scene| seeds.iter().map(move |seed| (scene, seed))) {
        let (folder, input) = (Folder::new(), scene.with_extension("input"));
        let mut command = folder.command(&format!("run --headless --ticks 20000 --timeout 30 --seed {seed}"));
        if input.exists() {
            command.arg("--input").arg(input);
        }
        let ran = Ran::from(command.arg(scene).output().unwrap());
        let is_ok = ran.code == Some(0) && ran.out.lines().last().is_some_and(|line| line.starts_with("ok"));
        assert!(is_ok, "{} with seed {seed}: {ran:#?}", scene.display());
    }
}

#[test]
fn the_three_cores() {
    run_group("core", &[1, 2, 3]);
}

#[test]
fn contacts() {
    run_group("contacts", &[1, 2]);
}

#[test]
fn the_solver() {
    run_group("solver", &[1]);
}

#[test]
fn the_solver_at_other_sizes_masses_and_shapes() {
    run_group("siblings", &[1]);
}

#[test]
fn mechanics() {
    run_group("mechanics", &[1]);
}

#[test]
fn the_game_kit() {
    run_group("kit", &[1]);
}

#[test]
fn water_and_cutouts() {
    run_group("water", &[1]);
}

#[test]
fn reloading() {
    run_group("reload", &[1]);
}

#[test]
fn steady_scenes() {
    run_group("steady", &[1]);
}

#[test]
fn the_lua_api() {
    run_group("api", &[1]);
}

#[test]
fn lua_itself() {
    run_group("lua", &[1]);
}
