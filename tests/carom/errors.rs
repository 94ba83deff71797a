//! Mistakes, and what Carom says about them.

use crate::support::{Folder, run};

/// Each script is put on line 2, where its error must be.
fn assert_each_says(cases: &[(&str, &str)]) {
    for (line, said) in cases {
        run(format!("local ball = Ball {{}}\n{line}\n")).fails(1, &["scene.lua:2: ", said, line.trim()]);
    }
}

#[test]
fn a_misspelt_name_gets_the_right_one() {
    assert_each_says(&[
        ("Ball { raduis = 5 }", "did you mean 'radius'?"),
        ("ball.colour = 'red'", "did you mean 'color'?"),
        ("world { maxSpeed = 3 }", "did you mean 'max_speed'?"),
        ("Ball { restitution = 1 }", "did you mean 'bounce'?"),
        ("Ball { friction = 1 }", "air_friction"),
        ("ball.remove()", "ball:remove()"),
        ("ball:remvoe()", "did you mean 'remove'?"),
        ("Bal {}", "did you mean 'Ball'?"),
        ("ball.pos.x = 5", "ball.x = 5"),
        ("ball.health = 5", "ball.data.health"),
        ("gfx.circel(1, 2, 3)", "did you mean 'circle'?"),
        ("gfx.circle(1, 2, 3, 'tomatoe')", "did you mean \"tomato\"?"),
        ("keys.down('spcae')", "did you mean 'space'?"),
        ("keys:down('a')", "with a dot"),
        ("print(math.Floor(1))", "did you mean 'math.floor'?"),
        ("print(sin(1))", "did you mean 'math.sin'?"),
        ("function love.update(dt) end", "not LÖVE"),
        ("Ball(100, 200)", "one table of keys"),
        ("ball:destroy()", "did you mean 'remove'?"),
        ("Box { fixed_rotation = true }", "did you mean 'upright'?"),
        ("print(world.width)", "scene.width"),
        ("box.x = 1 local box = Box {}", "only below the line"),
        ("Ball.new()", "Ball { x = 400 }"),
    ]);
}

#[test]
fn a_misspelt_callback_is_a_warning() {
    run("\nfunction Update() end").fails(0, &["scene.lua:2: warning:", "did you mean 'update'?"]);
    run("\nlocal function draw() end").fails(0, &["scene.lua:2: warning:", "local 'draw'"]);
    assert_eq!(run("local function draw() end function update() draw() end").err, "");
    assert_eq!(run("function updates_left() end function drag() end function draw() end").err, "");
}

#[test]
fn a_key_or_an_argument_with_no_effect_is_a_warning() {
    for (line, said) in [
        (
            "gfx.image('star.svg', 1, 2, { color = 'red' })",
            "color has no effect on gfx.image; to colour a picture, give tint",
        ),
        ("gfx.circle(1, 2, 3, { size = 9 })", "size has no effect on gfx.circle"),
        ("gfx.text('a', 1, 2, { flip = true })", "flip has no effect on gfx.text"),
        ("Land { image = 'hills.svg', fit = true, scale = 2 }", "scale has no effect on a land with fit"),
        ("Land { image = 'hills.svg', width = 90, scale = 2 }", "scale has no effect on a land with width"),
        ("world.ray({ 0, 0 }, { 9, 9 }, Ball {})", "tag takes a string, so the ball has no effect"),
        ("Ball {}:remove(3)", "remove is given more arguments than it takes"),
        ("Ball({}, {})", "Ball is given more arguments than it takes"),
    ] {
        run(format!("\n{line}")).fails(0, &["scene.lua:2: warning:", said]);
    }
    assert_eq!(run("local ball = Ball {} ball:remove(nil) plot('a', 1, 2, 3) world.ray(0, 0, 9, 9, 'a')").err, "");
}

#[test]
fn a_number_past_the_worlds_reach_is_told_the_range() {
    assert_each_says(&[
        ("ball.angle = 7e13", "a number from -1e12 to 1e12"),
        ("ball.pos = { 7e13, 0 }", "with numbers from -1e12 to 1e12"),
        ("ball.angle = 'a'", "takes a number, not"),
    ]);
}

#[test]
fn another_languages_spelling_gets_luas() {
    assert_each_says(&[
        ("if ball.x != 1 then end", "~="),
        ("ball.x += 1", "x = x + 1"),
        ("if ball and ball.x && 1 then end", "as and"),
        ("if ball.x = 1 then end", "write =="),
        ("// a comment", "starts with --"),
        ("Ball { x: 1 }", "with ="),
        ("Ball { x = 1 y = 2 }", "comma"),
        ("Ball { color = “red” }", "curly quote"),
        ("local\u{a0}x = 1", "no-break space"),
        ("local x = −1", "U+2212"),
        ("print('score: ' + ball.x)", "with .."),
    ]);
}

#[test]
fn a_bad_value_gets_what_the_key_takes() {
    let radius = "radius takes a number from 0.01 to 1000000";
    assert_each_says(&[
        ("Ball { radius = 0 }", radius),
        ("Ball { radius = 0/0 }", radius),
        ("ball.radius = '12'", radius),
        ("ball.vx = 1/0", "not infinity"),
        ("Asteroid { splits = 40 }", "splits takes a whole number from 0 to 12"),
        ("Polygon { points = { {0, 0}, {1, 1} } }", "at least 3"),
        ("Polygon { points = { {0, 0}, {1, 1}, {2, 2} } }", "no area"),
        ("Polygon { points = { {0, 0}, {9, 9}, {9, 0}, {0, 9} } }", "cross"),
        ("Ball { color = { 255, 0, 0 } }", "from 0 to 1"),
        ("Ball { name = 'a' } Ball { name = 'a' }", "is taken"),
        ("Rod { a = ball }", "needs b"),
        ("scene { width = 9000 }", "8192"),
        ("Probe { segments = 1e6 }", "100000"),
        ("Land { width = 20000, height = 20000 }", "100 megapixels"),
        ("Land { image = 'absent.png' }", "looked for"),
        ("Land { image = 'scene.lua' }", "is not a PNG"),
        ("sound.play('scene.lua')", "can't load 'scene.lua'"),
    ]);
}

#[test]
fn an_error_in_a_module_shows_the_users_own_frames_only() {
    let folder = Folder::with_scene("local lib = require 'lib.util'\nfunction update()\n  lib.sort()\nend");
    folder.write("lib/util.lua", "return { sort = function()\n  table.sort({ 1, {} })\nend }");
    let ran = folder.headless("--ticks 1");
    ran.fails(1, &["lib/util.lua:2: attempt to compare", "called from scene.lua:3"]);
    assert!(!ran.err.contains("[carom]") && !ran.err.contains("[C]"), "{}", ran.err);
    folder.write("lib/util.lua", "\n\nreturn {");
    folder.headless("--ticks 1").fails(1, &["lib/util.lua:3: "]);
}

#[test]
fn any_editors_file_runs_alike_with_its_line_numbers() {
    let script = "-- café\nprint('é', Ball {}.x)\nerror('here')\n";
    let utf16 =
        |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{script}").encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let latin = [b"-- caf\xe9", &script.as_bytes()[8..]].concat();
    let texts = [
        format!("\u{feff}{script}"),
        script.replace('\n', "\r\n"),
        script.replace('\n', "\r"),
        script.replace("-- café", "#!/usr/bin/env carom"),
    ];
    for bytes in
        texts.map(String::into_bytes).into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), latin])
    {
        let ran = run(bytes);
        ran.fails(1, &["scene.lua:3: here"]);
        assert_eq!(ran.out, "é\t400\n");
    }
}

#[test]
fn check_reports_every_scene_and_prints_nothing_of_theirs() {
    let folder = Folder::with_scene("print('noise') function update() if world.tick == 50 then Bal {} end end");
    folder.write("good.lua", "print('noise')");
    folder.write("broken.lua", "\nx = = 1");
    let ran = folder.carom("check scene.lua good.lua broken.lua");
    ran.fails(1, &["scene.lua:1: ", "\nbroken.lua:2: "]);
    assert_eq!(ran.out + &folder.carom("check good.lua").ok(), "");
}

#[test]
fn slips_that_would_do_nothing_get_a_warning_with_their_line() {
    for (script, warning) in [
        ("\nwalls = { bottom = true }", "scene.lua:2: warning: this replaces 'walls'"),
        ("world = {\ngravity = 0 }", "scene.lua:1: warning: this replaces 'world'"),
        ("function setup() Ball {} end", "scene.lua:1: warning: Carom never calls 'setup'"),
        ("Water { active = false }:pour({ 0, 0 }, { 0, 0 }, 1)", "pour has no effect"),
        ("Cutout { image = 'tug.svg' }:shatter(2)[1].scale = 2", "scale has no effect"),
    ] {
        run(script).fails(0, &[warning]);
    }
    let meant =
        "walls = { Wall { from = { 0, 0 }, to = { 9, 9 } } } world = { level = 1 } function setup() end setup()";
    assert_eq!(run(meant).err, "");
}
