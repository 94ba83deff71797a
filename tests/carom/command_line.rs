//! Commands, options, outputs and exit statuses.

use crate::support::{Folder, Ran, project, run};
use serde_json::Value as Json;
use std::io::Read;
use std::process::{Command, Stdio};

#[test]
fn a_scene_is_found_by_any_kind_of_path_and_finds_its_pictures() {
    let folder = Folder::new();
    folder.write("mön jeu/main.lua", "print(scene.title, Ball { image = 'Art\\\\Dot.svg' }.radius) quit(7)");
    folder.write("assets/art/dot.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8'/>");
    #[cfg(unix)]
    std::os::unix::fs::symlink(folder.path("mön jeu"), folder.path("link")).unwrap();
    for path in ["mön jeu".into(), "./mön jeu/main.lua".into(), folder.path("mön jeu/main")]
        .into_iter()
        .chain(cfg!(unix).then(|| "link".into()))
    {
        let ran = Ran::from(folder.command("--headless").arg(path).output().unwrap());
        assert!(ran.code == Some(7) && ran.out.ends_with("\t4\n"), "{ran:?}");
    }
}

#[test]
fn wrong_usage_is_2_and_a_missing_file_is_1() {
    let folder = Folder::with_scene("print(param('size', 1))");
    for args in ["--ticks -1", "--seed x", "--set size", "--reload never", "--threads 0", "--timeout 0", "--nonsense"] {
        folder.headless(args).fails(2, &["error"]);
    }
    folder.headless("--ticks 0 --set sise=2").fails(2, &["did you mean 'size'?"]);
    folder.headless("--ticks 0 --set size=big").fails(2, &["takes a number"]);
    folder.carom("pinbal").fails(1, &["did you mean 'pinball'?"]);
    assert_eq!(folder.headless("--ticks 0 --set size=2.5").ok(), "2.5\n");
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_error_suggests_headless() {
    Folder::new().carom("throw").fails(1, &["--headless"]);
    Folder::new().carom("").fails(1, &["--headless"]);
}

#[test]
fn a_run_ends_at_ticks_else_at_the_inputs_end_else_at_quit() {
    let folder = Folder::with_scene("function draw() if world.tick == 30 then quit() end end");
    folder.write("a.input", "\u{feff}12\tKEYUP  Space\r\n\r\n# a comment\r\n3 keydown space\r\n");
    let ticks = ["--ticks 5 --input a.input", "--input a.input", ""]
        .map(|args| folder.headless(&format!("{args} --dump -")).dump()["tick"].clone());
    assert_eq!(ticks, [5, 12, 30]);
    folder.write("a.input", "");
    assert_eq!(folder.headless("--input a.input --dump -").dump()["tick"], 30);
    folder.write("scene.lua", "Ball {}");
    folder.headless("--input a.input").fails(1, &["a.input", "no events", "--ticks"]);
}

#[test]
fn a_bad_input_file_is_an_error_with_its_line() {
    let folder = Folder::with_scene("param('size', 1)");
    for (line, said) in [
        ("5 pres left", "did you mean 'press'?"),
        ("5 move 1", "missing"),
        ("x move 1 2", "whole number"),
        ("5 set size big", "takes a number"),
        ("carom-input 99", "format 99"),
        ("5 pad 1 down strat", "did you mean 'start'?"),
        ("saved {", "damaged"),
    ] {
        folder.write("a.input", format!("1 move 0 0\n{line}\n"));
        folder.headless("--input a.input").fails(1, &["a.input:2: ", said]);
    }
}

#[test]
fn the_seed_picks_the_run_and_a_recording_carries_it_and_the_params() {
    let folder = Folder::with_scene("print(random(), param('word', 'a'))");
    let [first, again, other] = ["", "--seed 1", "--seed 9 --set word=#b --record a.input"]
        .map(|args| folder.headless(&format!("--ticks 2 {args}")).ok());
    assert!(first == again && first != other && other.ends_with("#b\n"));
    assert_eq!(folder.headless("--input a.input").ok(), other);
}

#[test]
fn a_scripts_text_stays_text_in_json_and_csv() {
    let folder = Folder::with_scene(
        r#"Ball { name = 'a"b,\n\255' }
        function update() plot("=1+1", world.tick) if world.tick == 2 then plot('x,"y"', -0.5) end end"#,
    );
    assert_eq!(folder.headless("--ticks 3 --dump - --csv a.csv").dump()["bodies"][0]["name"], "a\"b,\nÿ");
    assert_eq!(folder.read("a.csv"), "tick,'=1+1,\"x,\"\"y\"\"\"\n1,1,\n2,2,-0.5\n3,3,\n");
}

#[test]
fn stats_end_with_a_line_of_json() {
    let ran = Folder::new().carom("pile --headless --ticks 5 --stats");
    let stats: Json = serde_json::from_str(ran.err.lines().last().unwrap()).unwrap();
    assert!(
        stats["ticks"] == 5
            && ["physics_ms", "script_ms", "render_ms"].iter().all(|key| stats[key].as_f64() > Some(0.0)),
        "{stats}"
    );
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_run() {
    let folder = Folder::with_scene("function update() print('ran') end require 'lib'");
    folder.write("lib.lua", "-- mine");
    folder.write("a.input", "1 wheel 0");
    for args in [
        "--dump nowhere/a.json",
        "--gif .",
        "--csv scene.lua",
        "--screenshot lib.lua",
        "--record a.input",
        "--csv a --dump ./a",
    ] {
        let ran = folder.headless(&format!("--input a.input {args}"));
        ran.fails(1, &["write"]);
        assert_eq!(ran.out, "");
    }
    assert_eq!((std::fs::read_dir(folder.path("")).unwrap().count(), folder.read("lib.lua")), (3, "-- mine".into()));
}

#[test]
fn after_a_script_error_the_recording_is_whole_and_an_old_dump_stays() {
    let folder = Folder::with_scene("function update() assert(world.tick < 5, 'late') end");
    folder.write("a.json", "old");
    folder.headless("--ticks 9 --dump a.json --record a.input").fails(1, &["late"]);
    assert_eq!(folder.read("a.json"), "old");
    folder.headless("--input a.input").fails(1, &["late"]);
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_an_error_that_leaves_the_old_file() {
    let folder = Folder::with_scene("for i = 1, 200 do Ball { x = 50 * i } end");
    folder.write("a.json", "old");
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "ulimit -f 4; exec \"$0\" scene.lua --headless --ticks 1 --dump a.json",
        crate::support::CAROM,
    ]);
    Ran::from(limited.current_dir(folder.path("")).output().unwrap()).fails(1, &["can't write a.json"]);
    assert_eq!((folder.read("a.json"), std::fs::read_dir(folder.path("")).unwrap().count()), ("old".into(), 2));
}

#[test]
fn a_closed_pipe_is_a_quiet_exit() {
    for script in ["function update() print('more') end", "while true do print('more') end"] {
        let folder = Folder::with_scene(script);
        let mut child =
            folder.command("scene.lua --headless").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 5]).unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap());
        assert_eq!((ran.code, &*ran.err), (Some(0), ""));
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_is_killed_in_the_background_still_writes_its_outputs() {
    // A shell starts what is in the background with Ctrl-C ignored.
    let folder = Folder::with_scene("function draw() if world.tick == 1 then print('on') end end");
    let script =
        "\"$0\" scene.lua --headless --dump a.json >log & until [ -s log ]; do sleep 0.02; done; kill $!; wait $!";
    let mut shell = std::process::Command::new("sh");
    let status = shell.args(["-c", script, crate::support::CAROM]).current_dir(folder.path("")).status().unwrap();
    assert!(status.code() == Some(130) && folder.read("a.json").ends_with("]}\n"));
}

#[test]
fn a_gif_plays_at_the_true_speed() {
    let folder = Folder::with_scene(
        "scene { width = 64, height = 48, speed = 0.5 } walls { bottom = true } Ball { y = 0, radius = 9 }",
    );
    folder.headless("--ticks 90 --gif a.gif").ok();
    let mut decoder = gif::DecodeOptions::new().read_info(std::fs::File::open(folder.path("a.gif")).unwrap()).unwrap();
    let delays: Vec<_> = std::iter::from_fn(|| decoder.read_next_frame().unwrap().map(|frame| frame.delay)).collect();
    assert!(
        delays.iter().sum::<u16>() == 300 && delays.len() > 30 && delays.iter().all(|delay| *delay >= 2),
        "{delays:?}"
    );
}

#[test]
fn a_picture_opens_as_land_on_which_a_click_drops_a_ball() {
    let folder = Folder::new();
    folder.write(
        "my \"hill\".dat",
        "<svg xmlns='http://www.w3.org/2000/svg' width='110' height='76'><rect y='50' width='110' height='26'/></svg>",
    );
    folder.write("a.input", "1 move 500 100\n2 press\n3 release\n300 wheel 0");
    let dump =
        Ran::from(folder.command("--headless --input a.input --dump -").arg("my \"hill\".dat").output().unwrap())
            .dump();
    let ball = &dump["bodies"][0];
    assert!((ball["y"].as_f64().unwrap() + ball["radius"].as_f64().unwrap() - 500.0).abs() < 1.5, "{dump}");
}

#[test]
fn a_land_that_is_all_sky_is_a_warning() {
    let folder = Folder::with_scene("Land { image = 'a.svg' }");
    folder.write("a.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='8' height='8'/>");
    folder.headless("--ticks 1").fails(0, &["scene.lua:1: warning:", "sky", "threshold"]);
}

#[test]
fn paper_is_the_default_background_but_a_key_colour_is_not() {
    for (sky, wanted) in [("#d9d0be", "#d9d0be"), ("#ff00ff", "#14181f")] {
        let folder = Folder::with_scene(
            "local land = Land { image = 'a.svg' } print(scene.background) land:remove() print(scene.background)",
        );
        let shapes = format!("<rect width='99' height='99' fill='{sky}'/><rect y='50' width='99' height='4'/>");
        folder.write("a.svg", format!("<svg xmlns='http://www.w3.org/2000/svg' width='99' height='99'>{shapes}</svg>"));
        assert_eq!(folder.headless("--ticks 1").ok(), format!("{wanted}\n#14181f\n"));
    }
}

#[test]
fn huge_shapes_and_bytes_that_are_no_text_are_drawn() {
    let script = "function draw() gfx.line(0, 0, 0, 1e10) gfx.circle(0, 0, 1e9) gfx.text('\\255\\0', 1e300, 5) gfx.text('\\200', 5, 5) end";
    Folder::with_scene(script).headless("--ticks 2 --stats --screenshot a.png").ok();
    assert_eq!(run("quit(3) function update() print('too late') end").out, "");
}

#[test]
fn new_writes_a_working_scene_and_never_overwrites() {
    let folder = Folder::new();
    folder.write("game/.luarc.json", "mine");
    folder.carom("new game").ok();
    assert_eq!(folder.carom("check game").err, "");
    assert_eq!(
        (folder.read("game/.luarc.json"), folder.read("game/.carom/carom.lua")),
        ("mine".into(), folder.carom("stubs").ok())
    );
    folder.carom("new game --from throw").fails(1, &["never overwrites"]);
    folder.carom("new other --from slops").fails(2, &["did you mean 'slopes'?"]);
    folder.carom("new other --from slopes").ok();
    assert_eq!(folder.read("other/main.lua"), std::fs::read_to_string(project("scripts/slopes.lua")).unwrap());
    assert!(
        folder.path("other/assets").read_dir().unwrap().count() > 0
            && serde_json::from_str::<Json>(&folder.read("other/.luarc.json")).is_ok()
    );
}

#[test]
fn a_pack_runs_where_its_sources_are_gone() {
    let (folder, elsewhere) = (Folder::new(), Folder::new());
    let square = |side: u32| format!("<svg xmlns='http://www.w3.org/2000/svg' width='{side}' height='{side}'/>");
    folder.write(
        "game/main.lua",
        "function update() if world.tick == 500 then
          print(scene.title, require('levels.' .. param('level', 1)), Ball { image = 'a' .. '.svg' }.radius, Ball { image = '../far/b.svg' }.radius)
        end end",
    );
    folder.write("game/levels/2.lua", "return 'two'");
    folder.write("game/notes.txt", "a private note");
    folder.write("assets/a.svg", square(8));
    folder.write("far/b.svg", square(12));
    for own in ["game/main.lua", "game/levels/2.lua", "assets/a.svg"] {
        folder.carom(&format!("pack game -o {own}")).fails(1, &["won't write"]);
    }
    Ran::from(
        folder
            .command("pack game -o")
            .arg(elsewhere.path(&format!("play{}", std::env::consts::EXE_SUFFIX)))
            .output()
            .unwrap(),
    )
    .ok();
    drop(folder);
    let played = Command::new(elsewhere.path(&format!("play{}", std::env::consts::EXE_SUFFIX)))
        .args(["--headless", "--ticks", "500", "--set", "level=2"])
        .output()
        .unwrap();
    assert_eq!(Ran::from(played).ok(), "game\ttwo\t4\t6\n");
    let packed = std::fs::read(elsewhere.path(&format!("play{}", std::env::consts::EXE_SUFFIX))).unwrap();
    assert!(!String::from_utf8_lossy(&packed[packed.len() - 4000..]).contains("private note"));
}

#[cfg(unix)]
#[test]
fn a_pack_takes_from_outside_its_folder_only_assets_and_names_them() {
    let folder = Folder::new();
    let map = r#"{"orientation": "orthogonal", "tilewidth": 8, "tileheight": 8, "width": 1, "height": 1}"#;
    folder.write(
        "game/main.lua",
        "pcall(gfx.image, '../notes.txt', 0, 0) pcall(gfx.image, '.token', 0, 0) gfx.image('../far.svg', 0, 0)
        local later = '../other.lua', Tilemap",
    );
    folder.write("far.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='4' height='4'/>");
    folder.write("game/level.json", map);
    ["notes.txt", "other.lua", "game/.token", "game/keys.json"].iter().for_each(|name| folder.write(name, "[0]"));
    for link in ["game/linked.lua", "game/linked.png"] {
        std::os::unix::fs::symlink("../notes.txt", folder.path(link)).unwrap();
    }
    let said = ["Packed 3 files", "Also packing ../far.svg", "linked.lua: warning", "linked.png: warning"];
    folder.carom("pack game -o a.html").fails(0, &said);
}

#[test]
fn an_output_that_the_scene_reads_in_play_is_refused_alone() {
    let folder = Folder::with_scene("function update() scene.read('late.txt') end");
    folder.write("late.txt", "mine");
    folder.headless("--ticks 2 --csv late.txt --record a.input").fails(1, &["won't write late.txt"]);
    assert!(folder.read("late.txt") == "mine" && folder.read("a.input").starts_with("carom-input"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_behind_standard_error_is_added_to() {
    let folder = Folder::with_scene("");
    folder.write("log", "earlier\n");
    let log = std::fs::OpenOptions::new().append(true).open(folder.path("log")).unwrap();
    folder.command("scene.lua --headless --ticks 1 --dump /dev/stderr").stderr(log).status().unwrap();
    assert!(folder.read("log").starts_with("earlier\n{\"format\""));
}

#[test]
fn new_makes_a_scene_of_a_picture_and_says_nothing_of_its_own_files() {
    let folder = Folder::new();
    folder.write("my hills.svg", std::fs::read(project("assets/hills.svg")).unwrap());
    Ran::from(folder.command("new mine --from").arg("my hills.svg").output().unwrap()).ok();
    std::fs::remove_file(folder.path("my hills.svg")).unwrap();
    assert_eq!(folder.carom("check mine").err, "");
    assert!(folder.carom("new game --from lantern").err.starts_with("Wrote"));
}

#[test]
fn list_help_and_completions_name_what_there_is() {
    let folder = Folder::new();
    let scenes = project("scripts").read_dir().unwrap().flatten().filter(|entry| entry.path().is_file());
    assert_eq!(folder.carom("list").ok().lines().count(), scenes.count());
    assert!(
        folder.carom("--help").ok().contains("Examples:")
            && folder.carom("completions bash").ok().contains("--headless")
    );
}
