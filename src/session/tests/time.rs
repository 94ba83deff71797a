//! Keeping time, rewinding, and the future.

use super::*;
use crate::geometry::Generator;
use future::TICKS_AHEAD;

const SCENE: &str = include_str!("../../../tests/stored/scene.lua");
const JUMPER: &str =
    "world { gravity = param('gravity', 0.4, 0, 1), air_friction = 1, bounce = 0 } walls { bottom = 500 }
    local ball = Ball { x = 0, y = 490, radius = 10, vx = 1 }
    function update() if keys.pressed('space') then ball.vy = -8 end end";

#[test]
fn ticks_come_sixty_a_second_at_the_scenes_speed_and_a_long_delay_is_let_go() {
    for (speed, ticks) in [(1.0, 60), (0.5, 30), (4.0, 240)] {
        let mut user = User::opens(&format!("scene {{ speed = {speed} }}"));
        (0..1000).for_each(|_| _ = user.advances(Duration::from_millis(1)));
        assert!(user.clock().abs_diff(ticks) <= 1, "{}", user.clock());
    }
    let mut user = User::opens("");
    user.advances(Duration::from_secs(10));
    (0..100).for_each(|_| _ = user.advances(Duration::ZERO));
    assert!((6..=8).contains(&user.clock()), "{}", user.clock());
}

#[test]
fn the_keys_move_the_playhead() {
    let mut user = User::opens("");
    user.plays(10);
    let steps = [
        ("f6", Playhead::Paused, 10),
        ("f8", Playhead::Paused, 11),
        ("f7", Playhead::Rewound(10), 11),
        ("f7", Playhead::Rewound(9), 11),
        ("f8", Playhead::Rewound(10), 11),
        ("f6", Playhead::Playing, 10),
        ("f7", Playhead::Rewound(9), 10),
        ("f5", Playhead::Playing, 10),
    ];
    for (key, playhead, clock) in steps {
        user.presses(key).waits();
        assert_eq!((user.state().playhead, user.clock()), (playhead, clock), "{key}");
    }
    assert_eq!(user.state().history.newest().unwrap().tick, 0);
}

#[test]
fn going_on_takes_only_the_ticks_since_a_checkpoint_and_is_silent() {
    let mut user = User::opens("function draw() print(world.tick) end");
    user.plays(2000).saves("function draw() print(-world.tick) end").plays(50).take_said();
    for clock in [2040, 1999, 700] {
        let before = user.slices.count.get();
        user.goes_back_to(clock);
        assert!(user.slices.count.get() - before < 20, "{} slices", user.slices.count.get() - before);
        assert_eq!(user.plays(1).take_said(), format!("-{}\n", clock + 1));
    }
}

#[test]
fn whatever_the_user_does_the_present_is_that_of_a_straight_run() {
    for seed in 0..20 {
        let (mut user, generator) = (User::opens(SCENE), &mut Generator::new(seed));
        let mut versions = vec![(0, user.files())];
        for _ in 0..25 {
            let past = generator.up_to(user.clock());
            match generator.up_to(7) {
                0 => {
                    user.saves(&SCENE.replace("0.001", &format!("0.00{}", 1 + generator.up_to(8))));
                    versions.push((user.clock(), user.files()));
                }
                1 | 2 if past < user.clock() => {
                    user.goes_back_to(past);
                    versions.retain(|(clock, _)| *clock <= past);
                    versions.extend(
                        (!Arc::ptr_eq(&versions[versions.len() - 1].1, &user.files())).then(|| (past, user.files())),
                    );
                }
                3 => {
                    // A look at the future, which may be cut short, and back to the present.
                    user.obeys(Command::Seek(past)).presses("f9");
                    (0..generator.up_to(250)).for_each(|_| _ = user.advances(Duration::ZERO));
                    user.presses("f9").obeys(Command::Seek(u64::MAX)).presses("f6");
                }
                4 => _ = user.obeys(Command::SetParam("gravity".into(), format!("0.{}", generator.up_to(9)))),
                _ => _ = user.holds("space", generator.fraction() < 0.5),
            }
            user.plays(1 + generator.up_to(20));
        }
        assert!(user.dump() == user.straight_dump(&versions), "seed {seed}");
    }
}

/// The x at which the future's one body comes down again, and its height at the top.
fn landing(user: &mut User) -> (f32, f32) {
    let path: Vec<_> = user.waits().state().future.places.iter().map(|places| places[0].1).collect();
    assert_eq!(path.len() as u64, TICKS_AHEAD + 1);
    (path.iter().rfind(|at| at.y < 489.0).unwrap().x, path.iter().map(|at| 490.0 - at.y).fold(0.0, f32::max))
}

#[test]
fn the_future_follows_the_recorded_jump_under_a_new_slider_or_script() {
    let mut user = User::opens(JUMPER);
    user.plays(30).presses("space").plays(100);
    let present = user.dump();
    user.obeys(Command::Seek(20)).presses("f9");
    let is_near = |(x, height): (f32, f32), gravity: f32| {
        (x - 30.0 - 16.0 / gravity).abs() < 3.0 && (height - 32.0 / gravity).abs() < 5.0
    };
    assert!(is_near(landing(&mut user), 0.4));
    assert!(is_near(landing(user.obeys(Command::SetParam("gravity".into(), "0.2".into()))), 0.2));
    assert!(user.dump() == present);
    let (_, height) = landing(user.saves(&JUMPER.replace("-8", "-4")));
    assert!((height - 40.0).abs() < 3.0, "{height}");
}

#[test]
fn the_future_from_the_newest_tick_is_what_then_happens() {
    let mut user = User::opens(SCENE);
    user.holds("space", true)
        .plays(30)
        .presses("f6")
        .presses("f9")
        .obeys(Command::SetParam("gravity".into(), "0.1".into()));
    let foreseen = user.waits().state().future.places.last().cloned().unwrap();
    user.presses("f6").plays(TICKS_AHEAD);
    assert_eq!(user.state().history.newest().unwrap().places, foreseen);
}

#[test]
fn a_slider_that_replays_can_be_cancelled() {
    let script = "scene { reload = 'replay' } local size = param('size', 1, 0, 9) function draw() print(size) end";
    let mut user = User::opens(script);
    user.plays(100).obeys(Command::SetParam("size".into(), "2".into())).advances(TICK).advances(TICK).advances(TICK);
    assert_eq!(user.state().mode.catch_up().map(|it| it.purpose), Some(Purpose::Slider));
    user.presses("escape").take_said();
    assert_eq!((user.plays(1).take_said(), user.clock()), ("1\n".into(), 101));
    user.obeys(Command::SetParam("size".into(), "3".into()));
    assert_eq!((user.plays(1).take_said(), user.clock()), ("3\n".into(), 102));
    assert_eq!(user.goes_back_to(50).plays(1).take_said(), "3\n");
}

#[test]
fn only_ticks_that_are_played_store_data() {
    let mut user = User::opens("Ball {} function update() scene.saved.tick = world.tick end");
    let stored = |user: &mut User| {
        let json = |effect| if let Effect::Store(saved) = effect { saved.json().map(str::to_owned) } else { None };
        user.effects.drain(..).filter_map(json).collect::<Vec<_>>()
    };
    assert_eq!(stored(user.plays(40)).len(), 40);
    user.presses("f9").obeys(Command::Seek(12)).waits();
    (0..50).for_each(|_| _ = user.advances(TICK));
    assert!(stored(user.goes_back_to(12)).is_empty());
    assert_eq!(stored(user.plays(1)), ["{\"tick\":13}"]);
}
