//! Rewinding, replaying, restarting and the future.

use super::*;
use glam::DVec2;

const SCENE: &str = include_str!("../../../tests/stored/scene.lua");

fn play(session: &mut Session, until: u64) {
    while session.runner.clock < until {
        let clock = session.runner.clock as f64;
        let key = crate::input::Key::named("space").unwrap();
        session.input([
            Event::Move(DVec2::new(clock * 3.0, 100.0)),
            if clock % 20.0 < 5.0 { Event::KeyDown(key) } else { Event::KeyUp(key) },
        ]);
        session.ticks(1);
    }
}

#[test]
fn going_back_across_a_reload_and_on_again_repeats_the_run_in_silence() {
    let (mut session, edited) =
        (Session::of(files(SCENE, &[]), None), files(&SCENE.replace("gravity\", 0.4", "gravity\", 0.2"), &[]));
    play(&mut session, 50);
    let (next, start, _) = session.runner.reloaded(edited.clone()).unwrap();
    session.runner = next;
    play(&mut session, 200);
    session.take_said();
    let (mut runner, takeover) = revisit(&session.run, &start, 120, &edited, &|_| {}).unwrap();
    assert!(takeover.is_none() && session.take_said().is_empty());
    runner.catch_up(200, &mut |_, _| {}).unwrap();
    assert_eq!(runner.scene().dump(), session.dump());
}

#[test]
fn replay_makes_the_present_what_it_would_have_been() {
    let edited = SCENE.replace("x = 400", "x = 300");
    let [mut replayed, mut plain] =
        [SCENE, &edited].map(|script| Session::of(files(script, &[]), Some(ReloadMode::Replay)));
    for session in [&mut replayed, &mut plain] {
        play(session, 40);
        play(session.set("gravity", "0.1"), 80);
        play(session.set("wind", "0.05"), 120);
    }
    assert_ne!(replayed.dump(), plain.dump());
    replayed.try_save(files(&edited, &[])).unwrap();
    assert_eq!(replayed.ticks(10).dump(), plain.ticks(10).dump());
}

#[test]
fn a_replay_has_the_value_that_called_for_it() {
    let mut session = Session::new("scene { reload = 'replay' } size = param('size', 1)");
    assert_eq!(session.ticks(5).set("size", "2").ask("size, world.tick"), "2 6");
}

#[test]
fn the_mode_restart_starts_from_tick_0() {
    let mut session = Session::new("state.n = 0 function update() state.n = state.n + 1 end");
    session.ticks(9).save("scene { reload = 'restart' } state.n = 0 function update() state.n = state.n + 1 end");
    assert_eq!(session.ask("world.tick, state.n"), "1 1");
}

#[test]
fn restart_keeps_params_and_lets_the_generator_go_on() {
    let mut session = Session::new(
        "first = random() size = param('size', 1) function update() if world.tick == 3 then restart() end end",
    );
    let first = session.set("size", "2").ask("first");
    assert_eq!(session.ticks(2).ask("world.tick, size"), "1 2");
    assert_ne!(session.ask("first"), first);
    assert_eq!(session.input([Event::Restart]).ask("first"), first);
}

#[test]
fn the_future_is_what_then_happens_and_leaves_the_present_alone() {
    let mut session = Session::of(files(SCENE, &[]), None);
    let start = Start::first(&session.run, session.runner.files().clone());
    play(&mut session, 30);
    let (before, next) = (
        (session.dump(), session.run.tape.recording(1, 99)),
        vec![Event::Set(Box::new(("wind".into(), "0.1".into())))],
    );
    let future = foresee(&session.run, &start, (30, next.clone()), start.files(), &|_| {}).unwrap();
    assert_eq!((session.dump(), session.run.tape.recording(1, 99)), before);
    assert_eq!(future.len() as u64, TICKS_AHEAD + 1);
    assert_eq!(session.input(next).ticks(TICKS_AHEAD).runner.places(), future[future.len() - 1]);
}

#[test]
fn history_drops_its_oldest_moments_but_keeps_the_start_that_leads_to_the_rest() {
    let (mut session, mut history) =
        (Session::new("for i = 1, 5000 do Ball { x = 9 * i, radius = 4, fixed = true } end"), History::default());
    history.add_start(Start::first(&session.run, session.runner.files().clone()));
    for clock in 1..=1200 {
        history.add(Arc::new(session.ticks(1).runner.moment(Vec::new())));
        if clock % 100 == 0 {
            history.add_start(session.runner.next_start(session.runner.files().clone(), ReloadMode::Keep).unwrap());
        }
    }
    let (first, last) = history.span().unwrap();
    assert!(history.bytes() < 256 << 20 && first > 200 && last == 1200, "{} bytes from {first}", history.bytes());
    assert_eq!(history.start_before(first).map(Start::clock), Some(first / 100 * 100));
}
