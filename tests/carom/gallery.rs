//! Plays each bundled scene from its input file in `tests/gallery`, and checks what a player would see happen.

use crate::support::{Folder, project};
use serde_json::Value as Json;

/// A scene with more Lua at its end, where its locals are in scope, beside its input with more lines.
fn stage(name: &str, more_lua: &str, more_input: &str) -> Folder {
    let read = |path: String| std::fs::read_to_string(project(&path)).unwrap();
    let folder = Folder::with_scene(read(format!("scripts/{name}.lua")) + more_lua);
    for module in std::fs::read_dir(project("scripts").join(name)).into_iter().flatten().flatten() {
        folder.write(&format!("{name}/{}", module.file_name().display()), std::fs::read(module.path()).unwrap());
    }
    folder.write("play.input", read(format!("tests/gallery/{name}.input")) + more_input);
    folder
}

/// Plays the scene and gives, for each `(tick, expressions)` in order of time, the numbers that they then have.
fn watch<const N: usize>(name: &str, looks: [(u32, &str); N]) -> [Vec<f64>; N] {
    let prints: String =
        looks.iter().map(|(tick, what)| format!("if world.tick == {tick} then print({what}) end\n")).collect();
    let lua = format!("local own = draw\nfunction draw()\nif own then own() end\n{prints}end");
    let out = stage(name, &lua, "").headless(&format!("--input play.input --ticks {}", looks[N - 1].0)).ok();
    let numbers = |line: &str| line.split('\t').map(|word| word.parse().expect(line)).collect();
    out.lines().map(numbers).collect::<Vec<_>>().try_into().unwrap()
}

fn bodies(name: &str, ticks: u32) -> Vec<Json> {
    let mut dump = stage(name, "", "").headless(&format!("--input play.input --ticks {ticks} --dump -")).dump();
    serde_json::from_value(dump["bodies"].take()).unwrap()
}

fn names() -> Vec<String> {
    let files = std::fs::read_dir(project("scripts")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.is_file()).map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect()
}

#[test]
fn every_scene_runs_from_any_folder_without_a_warning() {
    let list = Folder::new().carom("list").ok();
    for name in names() {
        assert!(
            list.lines().any(|line| line.trim_start().starts_with(&name) && line.ends_with('.')),
            "{name} in {list}"
        );
        let ran = Folder::new().carom(&format!("{name} --headless --ticks 30 --screenshot shot.png"));
        assert_eq!((ran.code, &*ran.err), (Some(0), ""), "{name}");
    }
}

#[test]
fn a_reload_in_mid_play_changes_nothing() {
    // Setting a param that the top level read reloads the scene.
    let lua = "print('loaded', param('reloads', 0))";
    for name in names() {
        let play = |input| stage(&name, lua, input).headless("--input play.input --ticks 160 --dump -").ok();
        let (plain, reloaded) = (play(""), play("8 set reloads 1\n35 set reloads 2\n135 set reloads 3\n"));
        assert!(reloaded.contains("loaded\t3"), "{name} did not reload");
        assert!(plain.split_once('{').unwrap().1 == reloaded.split_once('{').unwrap().1, "{name} went another way");
    }
}

#[test]
fn hoop_misses_until_it_is_aimed() {
    let scores = |aim: &str| {
        let lua = format!("{aim}\nlocal own = draw\nfunction draw() own() print(state.scored ~= nil) end");
        stage("hoop", &lua, "").headless("--ticks 200").ok().ends_with("true\n")
    };
    assert!(!scores("") && scores("ball.vel = { 2.5, -9 }"));
}

#[test]
fn throw_lets_the_ball_go_with_the_hand() {
    let ball = &bodies("throw", 10)[0];
    assert!(ball["vx"].as_f64().unwrap() > 6.0 && ball["y"].as_f64().unwrap() < 108.0, "{ball}");
}

#[test]
fn probe_feels_the_floor_and_the_roof_of_the_cave_and_digs() {
    let feel = "probe.segments, probe:sample().normal.y, land:contains { 615, 390 } and 1 or 0";
    let [floor, roof, dug, ball] =
        watch("probe", [(10, feel), (40, feel), (55, feel), (200, "#world.bodies(), world.bodies()[1].y")]);
    assert!(floor[0] == 32.0 && floor[1] < -0.9, "{floor:?}");
    assert!(roof[0] == 64.0 && roof[1] > 0.9, "{roof:?}");
    assert_eq!((roof[2], dug[2]), (1.0, 0.0));
    assert!(ball[0] == 1.0 && (500.0..545.0).contains(&ball[1]), "{ball:?}");
}

#[test]
fn asteroids_rebuilds_rocks_and_shatters_them_for_points() {
    let corners = "#world.bodies('rock')[1].points";
    let [before, after, fired] =
        watch("asteroids", [(4, corners), (6, corners), (300, "state.score, #world.bodies('polygon') - 1")]);
    assert_eq!((before[0], after[0]), (24.0, 6.0));
    assert!(fired[0] >= 100.0 && fired[1] >= 3.0, "{fired:?}");
}

#[test]
fn asteroids_ends_after_three_crashes() {
    let ram = "local play = update
        function update()
          play()
          if state.lives == 0 then print(ship.active) quit() end
          if world.tick % 200 == 0 then ship.pos = world.bodies('rock')[1].pos end
        end";
    assert_eq!(stage("asteroids", ram, "").headless("--ticks 2000").ok(), "false\n");
}

#[test]
fn pinball_launches_flips_scores_and_serves_the_next_ball() {
    let ball = "world.bodies('marble')[1].x, world.bodies('marble')[1].y";
    let looks = [
        (39, ball),
        (80, ball),
        (119, "left.angle"),
        (135, "left.angle"),
        (4000, "state.score, state.balls"),
        (4000, ball),
    ];
    let [waiting, launched, down, up, end, served] = watch("pinball", looks);
    assert!(waiting[1] > 545.0 && launched[1] < 200.0, "{waiting:?} {launched:?}");
    assert!(down[0] > 0.49 && up[0] < -0.49, "{down:?} {up:?}");
    assert!(end[0] > 0.0 && end[1] == 2.0, "{end:?}");
    assert!(served[0] > 400.0 && served[1] > 545.0, "{served:?}");
}

#[test]
fn slopes_jumps_and_walks_round_the_overhang() {
    let pose = "feet.x, feet.y, state.up.y, state.stars";
    let [stood, jumped, under, top] = watch("slopes", [(39, pose), (55, pose), (375, pose), (480, pose)]);
    assert!(stood[2] < -0.9 && jumped[1] < stood[1] - 60.0, "{stood:?} {jumped:?}");
    assert!(under[0] > 650.0 && under[2] > 0.3, "{under:?}");
    assert!(top[0] > 740.0 && top[1] < 280.0 && top[2] < -0.9 && top[3] >= 3.0, "{top:?}");
}

#[test]
fn pile_falls_up_and_loses_no_ball() {
    let mean_height = |ticks| {
        let heights: Vec<_> = bodies("pile", ticks).iter().map(|body| body["y"].as_f64().unwrap()).collect();
        assert!(heights.len() == 3001 && heights.iter().all(|y| (0.0..564.0).contains(y)));
        heights.iter().sum::<f64>() / 3001.0
    };
    let (heaped, blasted, tilted) = (mean_height(119), mean_height(140), mean_height(260));
    assert!(heaped > 440.0 && blasted < heaped - 5.0 && tilted < 160.0, "{heaped} {blasted} {tilted}");
}

#[test]
fn pendulums_keep_their_energy_and_the_cradle_passes_its_blow_on() {
    let csv = stage("pendulums", "", "").headless("--ticks 1000 --csv -").ok();
    let totals: Vec<f64> = csv.lines().skip(1).map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect();
    assert!(totals.len() == 1000 && totals.iter().all(|total| (total / totals[0] - 1.0).abs() < 0.02));

    let swings = "world.find('steel 1').x - 132, world.find('steel 3').x - 220, world.find('steel 5').x - 308";
    let [cradle, shortened] = watch("pendulums", [(82, swings), (605, "simple.pos:distance(PIVOT)")]);
    assert!(cradle[0].abs() < 5.0 && cradle[1].abs() < 5.0 && cradle[2] > 90.0, "{cradle:?}");
    assert!((shortened[0] - 100.0).abs() < 1.0, "{shortened:?}");
}

#[test]
fn galton_spreads_its_balls_as_coins_would() {
    let moments = "state.count, state.sum / state.count, state.squares / state.count, state.bins[6] / state.count";
    let [found] = watch("galton", [(520, moments)]);
    let spread = (found[2] - found[1] * found[1]).sqrt();
    assert!(found[0] > 1000.0 && (found[1] - 6.0).abs() < 0.25, "{found:?}");
    assert!((1.45..2.05).contains(&spread) && (0.17..0.31).contains(&found[3]), "{spread} {found:?}");
}

#[test]
fn artillery_follows_the_shell_digs_and_takes_turns() {
    let game = "state.turn, tanks[1].data.health, tanks[2].data.health";
    let crater = "state.impact.x, land:contains(state.impact + vec(0, 40)) and 1 or 0, camera.x";
    let [hole, first, second] = watch("artillery", [(160, crater), (399, game), (460, game)]);
    assert!((800.0..1150.0).contains(&hole[0]) && hole[1] == 0.0 && hole[2] > 850.0, "{hole:?}");
    assert_eq!(first, [2.0, 100.0, 100.0]);
    assert!(second[..2] == [1.0, 100.0] && second[2] < 80.0, "{second:?}");
}

#[test]
fn slingshot_stands_until_it_is_hit() {
    let game = "#world.bodies('grump'), state.shots, world.bodies('crate')[1].y";
    let [built, stood, hit] =
        watch("slingshot", [(1, game), (139, game), (500, "#world.bodies('grump'), state.shots")]);
    assert!(stood[..2] == [6.0, 0.0] && (stood[2] - built[2]).abs() < 2.0, "{built:?} {stood:?}");
    assert!(hit[0] < 5.0 && hit[1] == 2.0, "{hit:?}");
}

#[test]
fn paint_holds_the_rain_until_it_is_erased() {
    let cup = "#world.near({ 190, 380 }, 45), #world.near({ 190, 500 }, 80), land:contains { 400, 520 } and 1 or 0";
    let [full, leaking] = watch("paint", [(299, cup), (340, cup)]);
    assert!(full[0] > 30.0 && full[1..] == [0.0, 0.0], "{full:?}");
    assert!(leaking[1] > 3.0, "{leaking:?}");
}

#[test]
fn car_drives_over_the_hills_to_the_flag() {
    let [parked, finished] = watch("car", [(29, "car.x"), (1200, "state.time")]);
    assert!((parked[0] - 200.0).abs() < 5.0 && finished[0] < 20.0, "{parked:?} {finished:?}");
}

#[test]
fn bridge_breaks_under_the_truck_unless_it_is_stronger() {
    let looks = "state.broken or 0, truck.x, truck.y";
    let [whole, fallen] = watch("bridge", [(100, looks), (500, looks)]);
    assert!(whole[0] == 0.0 && fallen[0] > 0.0 && fallen[2] > 400.0, "{whole:?} {fallen:?}");
    let lua = "function draw() if world.tick == 520 then print(state.broken, truck.x > 620 and truck.y < 300) end end";
    assert_eq!(stage("bridge", lua, "").headless("--ticks 520 --set strength=5000").ok(), "nil\ttrue\n");
}

#[test]
fn solar_keeps_its_moon_and_its_planets() {
    let [late] = watch(
        "solar",
        [(6000, "world.find('moon').pos:distance(giant.pos), giant.pos:distance(sun.pos), #world.bodies()")],
    );
    assert!(late[0] < 25.0 && (late[1] - 265.0).abs() < 10.0 && late[2] == 6.0, "{late:?}");
}

#[test]
fn clockwork_keeps_its_ratios_and_lifts_its_weight() {
    let [running] = watch("clockwork", [(80, "driver.angle, crank.angle, dial.angle, weight.y")]);
    assert!(running[0] > 6.0 && running[3] < 260.0, "{running:?}");
    assert!(
        (running[1] + running[0] / 2.0).abs() < 0.01 && (running[2] + running[0] / 6.0).abs() < 0.01,
        "{running:?}"
    );
}

#[test]
fn lab_measures_what_theory_says() {
    let csv = stage("lab", "", "").headless("--input play.input --ticks 400 --csv -").ok();
    let rows: Vec<Vec<f64>> =
        csv.lines().skip(1).map(|row| row.split(',').map(|cell| cell.parse().unwrap()).collect()).collect();
    assert!(rows.len() == 400 && rows.iter().any(|row| row[1] > 2.0));
    assert!(rows.iter().all(|row| (row[1] - row[2]).abs() < 1e-3 && (row[3] - row[4]).abs() < 1e-3));
}

#[test]
fn lantern_is_played_to_its_end_and_keeps_the_best_time() {
    let lua = "local own = draw function draw() own() print(state.level.number, state.menu and state.menu.heading) end";
    let folder = stage("lantern", lua, "");
    let out = folder.headless("--input play.input --saved best.json").ok();
    let mut screens: Vec<_> = out.lines().collect();
    screens.dedup();
    assert_eq!(screens[..6], ["1\tLantern", "1\tnil", "1\tPaused", "1\tnil", "2\tnil", "3\tnil"]);
    assert!(screens[6].starts_with("3\tHome in") && folder.read("best.json").contains("\"best\":"), "{screens:?}");
}

#[test]
fn lanterns_gate_is_shut_until_the_lift_is_loaded() {
    let lua = "local own = update function update()
          own()
          if world.tick == 1 then go_to(2) end
          if world.tick == 200 then Box { pos = state.level.lift.pos - vec(0, 12), width = 16, height = 16, density = 0.6 } end
          if world.tick % 199 == 0 then print(world.at { 731, 200 } ~= nil) end
        end";
    assert_eq!(stage("lantern", lua, "").headless("--ticks 400").ok(), "true\nfalse\n");
}

#[test]
fn castle_loses_its_dam_and_its_tower_and_is_flooded() {
    let look = "#world.bodies('rubble'), world.find('lake'):level(100), world.find('lake'):level(520) or 600";
    let [whole, fallen] = watch("castle", [(19, look), (400, look)]);
    assert!(whole[0] == 0.0 && (whole[1] - 187.0).abs() < 4.0 && whole[2] == 600.0, "{whole:?}");
    assert!(fallen[0] >= 2.0 && fallen[1] > 280.0 && fallen[2] < 420.0, "{fallen:?}");
}

#[test]
fn harbour_turns_its_wheel_and_floats_its_boats() {
    let [early] = watch("harbour", [(199, "wheel.angle, world.find('tug').y, world.find('barge').y")]);
    assert!(early[0] > 0.5 && early[1] < 425.0 && early[2] < 465.0, "{early:?}");
}
