//! What `pack` makes for each name, and whether the built player is of these sources. `web/test` plays the pages.

use crate::support::{Folder, Ran, project};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::io::Read;

/// `web/build` has the same list.
const SOURCES: &str = "Cargo.toml Cargo.lock build.rs assets scripts src web/build web/bundle.js web/package-lock.json web/page.html web/src";

fn add_digests(path: &str, lines: &mut BTreeSet<String>) {
    let name = path.rsplit('/').next().unwrap();
    if path == "src/app" || ["tests", "tests.rs"].contains(&name) || name.starts_with('.') {
        return;
    }
    if let Ok(entries) = project(path).read_dir() {
        entries.for_each(|entry| add_digests(&format!("{path}/{}", entry.unwrap().file_name().display()), lines));
    } else {
        lines.insert(format!("{:x}  {path}", Sha256::digest(std::fs::read(project(path)).unwrap())));
    }
}

#[test]
fn the_built_player_is_of_these_sources() {
    let mut now = BTreeSet::new();
    SOURCES.split(' ').for_each(|path| add_digests(path, &mut now));
    let built =
        std::fs::read_to_string(project("web/dist/sources.sha256")).unwrap().lines().map(String::from).collect();
    let changed: BTreeSet<_> = now.symmetric_difference(&built).map(|line| &line[66..]).collect();
    assert!(
        changed.is_empty(),
        "the player is stale. Run web/build, and commit web/dist. These have changed: {changed:?}"
    );
}

#[test]
fn a_page_is_one_small_file_and_a_zip_holds_the_same() {
    let folder = Folder::with_scene("scene { title = '</title><script>@@engine@@' } Ball {} -- </script>");
    for args in ["-o game.html", "-o game.zip", "--editor -o lesson.HTM"] {
        folder.carom(&format!("pack scene.lua {args}")).ok();
    }
    let (page, mut unzipped) = (folder.read("game.html"), String::new());
    let mut zip = zip::ZipArchive::new(std::fs::File::open(folder.path("game.zip")).unwrap()).unwrap();
    zip.by_name("index.html").unwrap().read_to_string(&mut unzipped).unwrap();
    assert!(page == unzipped && zip.len() == 1);
    for page in [page, folder.read("lesson.HTM")] {
        assert!(page.len() < 5_000_000, "{} bytes", page.len());
        assert!(page.contains("<title>&lt;/title>&lt;script>@@engine@@</title>"));
        assert_eq!(page.matches("</script>").count(), 5);
    }
}

#[test]
fn no_name_gets_the_wrong_kind_of_file() {
    let folder = Folder::with_scene("Ball {}");
    folder.write("other.exe", "MZ and no more");
    folder.carom("pack scene.lua -o game.apk").fails(1, &["won't write game.apk", ".html"]);
    folder.carom("pack scene.lua --editor -o game").fails(2, &["--editor", ".html"]);
    folder.carom("pack -o game.html").fails(2, &["SCENE"]);
    folder.carom("pack scene.lua -o game.exe --player scene.lua").fails(1, &["not a Windows program"]);
    folder.carom("pack scene.lua -o game.exe --player other.exe").fails(1, &["not carom.exe"]);
    folder.carom("pack scene.lua -o game --player other.exe").fails(2, &[".exe"]);
    if !cfg!(windows) {
        folder.carom("pack scene.lua -o game.exe").fails(1, &["--player carom.exe"]);
    }
    assert_eq!(folder.path("").read_dir().unwrap().count(), 2);
}

#[test]
#[cfg(not(target_os = "macos"))]
fn a_program_plays_with_a_signature_after_its_scene() {
    let (folder, name) =
        (Folder::with_scene("print('packed') quit()"), format!("game{}", std::env::consts::EXE_SUFFIX));
    folder.carom("pack scene.lua -o game").ok();
    // Another process appends, since a test that forks meanwhile would keep this one's file open, and so busy.
    folder.write("signature", [7; 9000]);
    let (shell, flag, show) = if cfg!(windows) { ("cmd", "/c", "type") } else { ("sh", "-c", "cat") };
    let append = format!("{show} signature >> {name}");
    assert!(
        std::process::Command::new(shell)
            .args([flag, &append])
            .current_dir(folder.path(""))
            .status()
            .unwrap()
            .success()
    );
    let played = std::process::Command::new(folder.path(&name)).arg("--headless").output().unwrap();
    assert_eq!(Ran::from(played).ok(), "packed\n");
}
