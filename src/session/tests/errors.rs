//! How a session stops, and goes on again.

use super::*;

const COUNTER: &str =
    "state.n = 0 function update() state.n = state.n + 1 end function draw() print(state.n, #world.bodies()) end";

#[test]
fn a_scene_that_is_broken_from_the_start_waits_for_a_save() {
    let mut user = User::opens("scene {");
    assert!(matches!(user.state().mode, Mode::Halted(_)) && user.state().status.is_none());
    assert_eq!(user.saves(COUNTER).plays(1).take_said(), "1\t0\n");
}

#[test]
fn a_broken_save_is_refused_and_the_scene_plays_on() {
    let mut user = User::opens(COUNTER);
    for broken in ["x = = 1", "error 'no'"] {
        user.saves(broken);
        assert!(matches!(user.state().mode, Mode::Ready) && user.state().refusal.is_some());
    }
    assert_eq!(user.plays(2).take_said(), "1\t0\n2\t0\n");
    assert!(user.saves(COUNTER).state().refusal.is_none());
}

#[test]
fn a_tick_that_fails_leaves_nothing_behind() {
    for callback in ["update", "draw", "on_hit"] {
        let mut user = User::opens(COUNTER);
        let failing = format!(
            "{COUNTER} Ball {{}} Ball {{}} function {callback}() state.n = -1 for _ = 1, 99 do Box {{}} end error 'no' end"
        );
        user.plays(20).saves(&failing);
        let before = user.dump();
        assert!(matches!(user.plays(5).state().mode, Mode::Halted(_)) && user.dump() == before, "{callback}");
        user.take_said();
        assert_eq!(user.saves(COUNTER).plays(1).take_said(), "21\t0\n", "{callback}");
    }
}

#[test]
fn a_halted_scene_can_be_rewound_and_goes_on_from_there() {
    let mut user = User::opens("function update() assert(not keys.down 'x') end");
    user.plays(20).holds("x", true).plays(5).holds("x", false);
    assert!(user.state().mode.halt().is_some());
    assert_eq!(user.goes_back_to(10).plays(30).clock(), 40);
}

#[test]
fn after_the_desk_is_lost_the_run_is_repeated_to_the_same_state() {
    let scene = include_str!("../../../tests/stored/scene.lua");
    let mut user = User::opens(scene);
    let mut versions = vec![(0, user.files())];
    for is_lost in [false, true] {
        user.plays(40).slices.sticks.set(is_lost);
        assert_eq!(user.plays(1).state().mode.halt().is_some(), is_lost);
        versions.push((user.saves(scene).clock(), user.files()));
    }
    assert!(user.plays(10).dump() == user.straight_dump(&versions));
    versions.splice(1.., [(20, user.files())]);
    assert!(user.goes_back_to(20).plays(10).dump() == user.straight_dump(&versions));
}
