//! What a save does besides the merge: notices, sounds, pictures and the files that are watched.

use super::*;

const BUILDER: &str = "local function build()\nBox { x = 1, fixed = true }\nend
    function update() if keys.pressed 'b' then build() end end function draw() print(world.tick, (world.bodies()[1] or {}).x) end";

#[test]
fn a_notice_stays_until_it_is_closed_and_its_keys_replay_or_restart() {
    for (keys, printed) in [(&["escape"][..], "11\t1\n"), (&["left_shift", "f5"], "11\t2\n"), (&["f5"], "1\tnil\n")] {
        let mut user = User::opens(BUILDER);
        user.presses("b").plays(5).saves(&BUILDER.replace("x = 1", "x = 2")).plays(5);
        assert!(user.session.hud.notices()[0].starts_with("the function 'build' at scene.lua:1 was edited"));
        keys.iter().for_each(|key| _ = user.holds(key, true));
        user.waits().take_said();
        assert_eq!((&*user.plays(1).take_said(), user.session.hud.notices().len()), (printed, 0));
    }
}

#[test]
fn with_reloading_off_a_save_is_passed_over_until_it_turns_reloading_on() {
    let mut user = User::opens("scene { reload = 'off' } function draw() print(1) end");
    user.saves("scene { reload = 'off' } function draw() print(2) end").saves("broken");
    assert!(user.plays(1).take_said() == "1\n" && user.state().refusal.is_none());
    assert_eq!(user.saves("function draw() print(3) end").plays(1).take_said(), "3\n");
}

#[test]
fn a_newer_save_takes_over_from_a_replay() {
    let mut user = User::opens_with("", &[], Some(ReloadMode::Replay));
    user.plays(100).writes("scene.lua", "function draw() print(1) end").advances(TICK).advances(TICK);
    assert!(user.state().mode.catch_up().is_some());
    assert_eq!(user.saves("function draw() print(2, world.tick) end").plays(1).take_said(), "2\t101\n");
}

#[test]
fn a_module_that_was_required_in_play_stays_among_the_files() {
    let script = "function update() if world.tick == 1 then require 'level' end end";
    let mut user = User::opens_with(script, &[("level.lua", b"return 0")], None);
    for version in 1..=3 {
        user.plays(2).writes("level.lua", &format!("return {version}")).waits();
        assert!(user.files().reads().iter().any(|(path, _)| path.ends_with("level.lua")));
    }
}

#[test]
fn a_repainted_picture_reaches_what_was_made_in_play() {
    let picture = |width: u32| {
        format!("<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='9'><rect width='5' height='5'/></svg>")
    };
    let script = "function update() state.land = state.land or Land { image = 'a.svg' } print(state.land.width) end";
    let mut user = User::opens_with(script, &[("a.svg", picture(10).as_bytes())], None);
    assert_eq!(user.plays(1).writes("a.svg", &picture(20)).plays(1).take_said(), "10\n20\n");
}

/// A quarter of a second of one level, as a WAV file.
fn hum(level: u8) -> Vec<u8> {
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x40\x1f\0\0\x40\x1f\0\0\x01\0\x08\0data\xd0\x07\0\0";
    [&b"RIFF\xf4\x07\0\0"[..], format, &[level; 2000]].concat()
}

#[test]
fn a_loop_stops_when_its_line_is_deleted_or_the_run_goes_back_to_before_it() {
    let music = "sound.play('a.wav', { loop = true, volume = 0.25 })";
    let engine =
        "function update()\nif world.tick == 5 then sound.play('b.wav', { loop = true, volume = 0.5 }) end\nend";
    let mut user = User::opens_with(&format!("{music}\n{engine}"), &[("a.wav", &hum(1)), ("b.wav", &hum(2))], None);
    // How many loops were stopped, and the volumes of those that play.
    let cues = |user: &mut User| {
        let cues: Vec<_> = user
            .effects
            .drain(..)
            .filter_map(|it| if let Effect::Sound(cue) = it { Some(cue) } else { None })
            .collect();
        let volumes: Vec<_> =
            cues.iter().filter_map(|it| if let Cue::Play { volume, .. } = it { Some(*volume) } else { None }).collect();
        (cues.len() - volumes.len(), volumes)
    };
    assert_eq!(cues(user.plays(10)), (0, vec![0.25]));
    assert_eq!(cues(user.goes_back_to(2)), (1, vec![0.25]));
    assert_eq!(cues(user.plays(10).saves(&engine.replace("== 5", "== 6"))), (1, vec![0.5]));
    assert_eq!(cues(user.plays(1).saves(music)), (1, vec![0.25]));
    assert_eq!(cues(user.saves(&format!("{engine} {music} error 'no'"))), (0, vec![]));
}
