//! No script can hang the program, fill its memory, or reach outside.

use crate::support::{Folder, run};

#[test]
fn an_endless_loop_in_any_disguise_is_stopped_with_its_line() {
    let loops = [
        "while true do end",
        "function update() ::again:: goto again end",
        "function draw() while true do pcall(function() while true do end end) end end",
        "while true do xpcall(function() while true do end end, function() while true do end end) end",
        "local f = coroutine.wrap(function() while true do pcall(error) end end) function update() while true do pcall(f) end end",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "local _ <close> = setmetatable({}, { __close = function() while true do end end }) while true do end",
        "error(setmetatable({}, { __tostring = function() while true do end end }))",
        "table.sort({ 1, 2 }, function() while true do end end)",
        "local function f() return f() end f()",
        "print(('a'):rep(300):find(('a*'):rep(20) .. 'b'))",
        "for _ in ('a'):rep(1e6):gmatch('(.-)b') do end",
    ];
    for script in loops {
        Folder::with_scene(format!("\n{script}"))
            .headless("--ticks 3 --timeout 0.05")
            .fails(1, &["scene.lua:2: ", "time limit"]);
    }
}

#[test]
fn a_stuck_built_in_function_is_abandoned() {
    let script = "function update() local text = ('a'):rep(2e7) text:find(('a'):rep(1e7) .. 'b', 1, true) end";
    Folder::with_scene(script).headless("--ticks 1 --timeout 1").fails(1, &["scene.lua", "time limit"]);
}

#[test]
fn a_flood_ends_in_an_error_that_names_the_limit() {
    let floods = [
        ("local function f() return 1 + f() end f()", "stack overflow"),
        ("local t = {} while true do t[#t + 1] = ('x'):rep(1e6) .. #t end", "1 GiB"),
        ("local text = ('x'):rep(1e12)", "1 GiB"),
        ("table.move({}, 1, 1e15, 2)", "limit"),
        ("table.insert(setmetatable({}, { __len = function() return 1 << 50 end }), 1, 1)", "limit"),
        ("while true do Probe {} end", "500,000 objects"),
        ("while true do gfx.circle(1, 1, 1) end", "2,000,000 drawing commands"),
        ("while true do Land { width = 9000, height = 9000 } end", "memory limit"),
    ];
    for (script, limit) in floods {
        Folder::with_scene(format!("\n{script}"))
            .headless("--ticks 1 --timeout 60")
            .fails(1, &["scene.lua:2: ", limit]);
    }
    Folder::with_scene("for _ = 1, 4000 do Ball {} end")
        .headless("--ticks 1 --timeout 60")
        .fails(1, &["5,000,000 touching pairs"]);
    run(vec![b' '; 17 << 20]).fails(1, &["16 MiB"]);
}

#[test]
fn the_outside_is_out_of_reach() {
    let attempts = [
        "io.open('x', 'w')",
        "os.execute('true')",
        "os.remove('x')",
        "dofile('x')",
        "require '../x'",
        "load('\\27Lua')",
        "debug.getregistry()",
        "package.loadlib('x', 'y')",
    ];
    for script in attempts {
        run(script).fails(1, &["scene.lua:1: ", "sandboxed"]);
    }
    run("\x1bLuaT").fails(1, &["sandboxed"]);
    assert_eq!(
        run("local parts = { '\\27Lua' } print(load(function() return table.remove(parts) end) == nil)").ok(),
        "true\n"
    );
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_require_out_of_the_scenes_folder() {
    let folder = Folder::new();
    folder.write("outside.lua", "return 1");
    folder.write("game/main.lua", "require 'inside'");
    std::os::unix::fs::symlink(folder.path("outside.lua"), folder.path("game/inside.lua")).unwrap();
    folder.carom("game --headless --ticks 1").fails(1, &["sandboxed"]);
}

#[test]
fn modules_load_once_from_folders_and_package_path() {
    let folder = Folder::with_scene(
        "package.path = 'vendor/?.lua;' .. package.path print(require 'a.b' == require 'a.b', require 'pkg', (require 'json'))",
    );
    folder.write("a/b.lua", "print(...) return {}");
    folder.write("pkg/init.lua", "return 'init'");
    folder.write("vendor/json.lua", "return 'json'");
    assert_eq!(folder.headless("--ticks 0").ok(), "a.b\ta/b.lua\ntrue\tinit\tjson\n");
}
