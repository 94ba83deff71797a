//! The manual: its Lua examples run, and its links lead somewhere.

use crate::support::{Folder, project};
use std::path::PathBuf;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir(project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|ending| ending == "md")).chain([project("README.md")]);
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"))).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split("```").next().unwrap()).collect()
}

/// Works the pointer and some keys, so that the branches for them run too.
const INPUT: &str = "5 move 600 150\n20 press\n22 release\n30 press right\n32 release right\n40 keydown space";

#[test]
fn every_lua_example_runs_without_a_warning() {
    let mut count = 0;
    for (path, page) in pages() {
        let blocks = blocks(&page, "lua");
        for index in 0..blocks.len() {
            // The tutorial adds each block to those before it.
            let script = blocks[if path.ends_with("tutorial.md") { 0 } else { index }..=index].concat();
            let folder = Folder::with_scene(&script);
            folder.write("a.input", INPUT);
            let ran = folder.headless("--input a.input --ticks 240 --screenshot a.png");
            assert!(ran.code == Some(0) && ran.err.is_empty(), "{}:\n{script}\n{ran:#?}", path.display());
            count += 1;
        }
    }
    assert!(count > 10, "only {count} examples were found");
}

#[test]
fn the_tutorials_game_can_be_won() {
    let script = blocks(&std::fs::read_to_string(project("docs/tutorial.md")).unwrap(), "lua").concat();
    let folder = Folder::with_scene(script + "function draw() print(state.stars, state.shots) end");
    folder.write("a.input", "1 move 600 0\n2 press\n3 release");
    let printed = folder.headless("--input a.input --ticks 60 --set gravity=0.3").ok();
    assert_eq!(printed.lines().last(), Some("1\t1"));
}

#[test]
fn the_sample_input_file_plays() {
    let page = std::fs::read_to_string(project("docs/command-line.md")).unwrap();
    let folder = Folder::with_scene("world.gravity = param('gravity', 0.4) function update() print(world.gravity) end");
    folder.write("a.input", blocks(&page, "text")[0]);
    let printed = folder.headless("--input a.input").ok();
    assert_eq!((printed.lines().count(), printed.lines().last()), (50, Some("0.2")));
}

#[test]
fn every_link_leads_to_a_file_and_its_heading() {
    for (path, page) in pages() {
        let links = page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("http")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            assert!(target.exists(), "{}: no {link}", path.display());
            let text = std::fs::read(&target).unwrap_or_default();
            let is_it = |line: &str| {
                line.trim_start_matches('#').trim().to_lowercase().replace(',', "").replace(' ', "-") == heading
            };
            let has_heading = String::from_utf8_lossy(&text).lines().any(|line| line.starts_with('#') && is_it(line));
            assert!(heading.is_empty() || has_heading, "{}: no heading for {link}", path.display());
        }
    }
}
