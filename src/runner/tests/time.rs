//! Replaying, restarting, and what history keeps.

use super::*;
use glam::DVec2;

const SCENE: &str = include_str!("../../../tests/stored/scene.lua");

fn play(bench: &mut Bench, until: u64) {
    while bench.runner.clock < until {
        let clock = bench.runner.clock as f64;
        let key = crate::input::Key::named("space").unwrap();
        bench.input([
            Event::Move(DVec2::new(clock * 3.0, 100.0)),
            if clock % 20.0 < 5.0 { Event::KeyDown(key) } else { Event::KeyUp(key) },
        ]);
        bench.ticks(1);
    }
}

#[test]
fn replay_makes_the_present_what_it_would_have_been() {
    let edited = SCENE.replace("x = 400", "x = 300");
    let [mut replayed, mut plain] =
        [SCENE, &edited].map(|script| Bench::of(files(script, &[]), Some(ReloadMode::Replay)));
    for bench in [&mut replayed, &mut plain] {
        play(bench, 40);
        play(bench.set("gravity", "0.1"), 80);
        play(bench.set("wind", "0.05"), 120);
    }
    assert_ne!(replayed.dump(), plain.dump());
    replayed.try_save(files(&edited, &[])).unwrap();
    assert_eq!(replayed.ticks(10).dump(), plain.ticks(10).dump());
}

#[test]
fn a_replay_has_the_value_that_called_for_it() {
    let mut bench = Bench::new("scene { reload = 'replay' } size = param('size', 1)");
    assert_eq!(bench.ticks(5).set("size", "2").ask("size, world.tick"), "2 6");
}

#[test]
fn the_mode_restart_starts_from_tick_0() {
    let mut bench = Bench::new("state.n = 0 function update() state.n = state.n + 1 end");
    bench.ticks(9).save("scene { reload = 'restart' } state.n = 0 function update() state.n = state.n + 1 end");
    assert_eq!(bench.ask("world.tick, state.n"), "1 1");
}

#[test]
fn restart_keeps_params_and_lets_the_generator_go_on() {
    let mut bench = Bench::new(
        "first = random() size = param('size', 1) function update() if world.tick == 3 then restart() end end",
    );
    let first = bench.set("size", "2").ask("first");
    assert_eq!(bench.ticks(2).ask("world.tick, size"), "1 2");
    assert_ne!(bench.ask("first"), first);
    assert_eq!(bench.input([Event::Restart]).ask("first"), first);
}

#[test]
fn history_drops_its_oldest_moments_but_keeps_the_start_that_leads_to_the_rest() {
    let (mut bench, mut history) =
        (Bench::new("for i = 1, 5000 do Ball { x = 9 * i, radius = 4, fixed = true } end"), History::default());
    history.add_start(Start::first(&bench.run, bench.runner.files().clone()));
    for clock in 1..=1200 {
        history.add(Arc::new(bench.ticks(1).runner.moment(Vec::new())));
        if clock % 100 == 0 {
            history.add_start(bench.runner.next_start(bench.runner.files().clone(), ReloadMode::Keep).unwrap());
        }
    }
    let (first, last) = history.span().unwrap();
    assert!(first > 200 && last == 1200, "from {first} to {last}");
    assert_eq!(history.start_before(first).map(Start::clock), Some(first / 100 * 100));
    let before = crate::allocation::FREED_BYTES.get();
    drop(history);
    let held = crate::allocation::FREED_BYTES.get() - before;
    assert!((100 << 20..256 << 20).contains(&held), "it really held {held} bytes");
}
