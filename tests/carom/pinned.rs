//! What must not change unnoticed: pictures, the bits of a run, and files that users have stored.
//! After a change that is meant, `BLESS=1 cargo test` rewrites the pictures and the hash. The stored files stay for good.

use crate::support::{Folder, Ran, project};
use serde_json::Value as Json;
use std::path::Path;

fn is_blessed() -> bool {
    std::env::var_os("BLESS").is_some()
}

#[test]
fn scenes_look_as_their_golden_pictures_do() {
    for name in ["bodies", "gfx", "surfaces"] {
        let golden = project("tests/golden").join(name).with_extension("png");
        let actual = if is_blessed() {
            golden.clone()
        } else {
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("png")
        };
        Ran::from(
            Folder::new()
                .command("--headless --ticks 1 --screenshot")
                .arg(&actual)
                .arg(golden.with_extension("lua"))
                .output()
                .unwrap(),
        )
        .ok();
        let [wanted, got] = [&golden, &actual].map(|path| image::open(path).unwrap().into_rgb8());
        let is_alike =
            wanted.dimensions() == got.dimensions() && wanted.iter().zip(got.iter()).all(|(a, b)| a.abs_diff(*b) <= 2);
        assert!(is_alike, "{} differs from {}", actual.display(), golden.display());
    }
}

fn play_stored(args: &str) -> String {
    let folder = Folder::new();
    let mut command = folder.command(&format!("--headless --dump - {args}"));
    Ran::from(
        command
            .arg(project("tests/stored/scene.lua"))
            .arg("--input")
            .arg(project("tests/stored/format-1.input"))
            .output()
            .unwrap(),
    )
    .ok()
}

#[test]
fn a_whole_run_has_its_pinned_hash_on_any_number_of_threads() {
    let fnv = |text: &str| {
        text.bytes().fold(0xcbf2_9ce4_8422_2325u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
    };
    let path = project("tests/golden/run.hash");
    for threads in [1, 2] {
        let args = format!("--ticks 600 --stats --threads {threads}");
        let busy = Folder::with_scene(std::fs::read(project("tests/golden/busy.lua")).unwrap());
        let hash = format!("{:016x}\n", fnv(&(play_stored(&args) + &busy.headless(&format!("{args} --dump -")).ok())));
        if is_blessed() && threads == 1 {
            std::fs::write(&path, &hash).unwrap();
        }
        assert_eq!(hash, std::fs::read_to_string(&path).unwrap());
    }
}

#[test]
fn a_format_1_recording_plays_and_a_dump_keeps_every_key_of_format_1() {
    let stored: Json =
        serde_json::from_str(&std::fs::read_to_string(project("tests/stored/format-1.json")).unwrap()).unwrap();
    let now: Json = serde_json::from_str(&play_stored("")).unwrap();
    let bodies = |dump: &Json| dump["bodies"].as_array().unwrap().clone();
    assert_eq!(
        (&now["format"], &now["tick"], bodies(&now).len()),
        (&stored["format"], &stored["tick"], bodies(&stored).len())
    );
    assert!(
        bodies(&now)[0]["y"].as_f64().is_some_and(|y| (y - 555.0).abs() < 0.1),
        "the held ball follows the pointer"
    );
    for (old, new) in bodies(&stored).iter().zip(bodies(&now)) {
        // Paths may change with a better solver, but nothing else.
        for (key, value) in old.as_object().unwrap() {
            let is_motion = ["x", "y", "vx", "vy", "angle", "spin", "asleep"].contains(&key.as_str());
            assert!(if is_motion { !new[key].is_null() } else { new[key] == *value }, "{key} of {old} and {new}");
        }
    }
}
