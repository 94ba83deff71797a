//! Classes and functions through a reload, and what is said of those that can't be carried.

use super::*;

const LIBRARIES: [(&str, &[u8]); 4] = [
    ("object.lua", include_bytes!("../../../tests/libraries/object.lua")),
    ("class.lua", include_bytes!("../../../tests/libraries/class.lua")),
    ("timer.lua", include_bytes!("../../../tests/libraries/timer.lua")),
    ("entities.lua", include_bytes!("../../../tests/libraries/entities.lua")),
];

/// A scene and its module `own`, in which each `$` is the number of the version.
struct Game(&'static str, &'static str);

impl Game {
    fn version(&self, number: u32) -> Arc<Files> {
        let [scene, own] = [self.0, self.1].map(|text| text.replace('$', &number.to_string()));
        files(&format!("{scene}{ORACLE}"), &[&LIBRARIES[..], &[("own.lua", own.as_bytes())]].concat())
    }

    /// Plays five ticks of version 1, and of each later one up to `last`.
    fn played(&self, last: u32) -> Bench {
        let mut bench = Bench::of(self.version(1), None);
        for number in 2..=last {
            bench.ticks(5).try_save(self.version(number)).unwrap();
        }
        bench
    }

    /// What the expressions are in version 3, of which nothing may have been lost.
    fn answers(&self, expressions: &str) -> String {
        let mut bench = self.played(3);
        assert_eq!(bench.take_said(), "");
        bench.ask(expressions)
    }

    fn notices(&self) -> Vec<String> {
        self.played(2).runner.take_notices()
    }
}

#[test]
fn an_instance_gets_its_new_class_wherever_that_is_kept() {
    const MODULE: &str = "local M = {} M.__index = M function M:n() return $ end return M";
    let homes = [
        "C = {} C.__index = C function C:n() return $ end function update() state.o = state.o or setmetatable({}, C) end",
        "kinds = { a = {} } kinds.a.__index = { n = function() return $ end }
            function update() state.o = state.o or setmetatable({}, kinds.a) end",
        "local C = { n = function() return $ end } function update() state.o = state.o or setmetatable({}, { __index = C }) end",
        "require 'own' function update() state.o = state.o or setmetatable({}, require 'own') end",
        "function update() state.o = state.o or setmetatable({}, require 'own') end",
        // No function of the later versions mentions it.
        "local C = {} C.__index = C function C:n() return $ end
            if $ == 1 then function update() state.o = setmetatable({}, C) end end",
        // It moves from a local to a module.
        "local C = { n = function() return 0 end } C.__index = C if $ > 1 then C = require 'own' end
            function update() state.o = state.o or setmetatable({}, C) end",
    ];
    for scene in homes {
        assert_eq!(Game(scene, MODULE).answers("state.o:n()"), "3", "{scene}");
    }
    let hidden = "local Hidden = {} Hidden.__index = Hidden function Hidden:n() return $ end
        return function() return setmetatable({}, Hidden) end";
    let scene = "local new = require 'own' ball = Ball {} function update() ball.data.o = ball.data.o or new() end";
    assert_eq!(Game(scene, hidden).answers("ball.data.o:n()"), "3");
}

#[test]
fn inheritance_holds_in_both_styles_of_class() {
    let simple = "Foe = require('object'):extend() Foe.speed = $ function Foe:init(hp) self.hp = hp end
        function Foe:__tostring() return 'foe$' end Boss = Foe:extend() function Boss:hit() self.hp = self.hp - $ end
        state.foes = { Foe(1) }
        function update() if world.tick == 1 then state.foes[2] = Boss(100) end state.foes[2]:hit() end";
    let asked = "state.foes[2].hp, state.foes[2].speed, state.foes[2], state.foes[2]:is(Foe), state.foes[1]:is(Boss)";
    assert_eq!(Game(simple, "").answers(asked), "82 3 foe3 true false");
    let copied =
        "local class = require 'class' Foe = class 'Foe' Boss = class('Boss', Foe) function Foe:roar() return $ end
        if $ > 1 then function Boss:flee() return 'away' end Imp = class('Imp', Foe) end state.foes = { Foe { hp = 1 } }
        function update() state.foes[2] = state.foes[2] or Boss { hp = 9 } end";
    let asked = "state.foes[2]:roar(), state.foes[2]:flee(), state.foes[2].class == Boss, Foe.children[Imp], Foe.children[Boss]";
    assert_eq!(Game(copied, "").answers(asked), "3 away true true true");
}

#[test]
fn a_class_keeps_what_play_has_counted_in_it() {
    let scene = "C = { count = 0, size = $ } C.__index = C
        function update() C.count, state.o = C.count + 1, setmetatable({}, C) end";
    assert_eq!(Game(scene, "").answers("C.count, C.size"), "11 3");
}

#[test]
fn a_class_with_no_heir_is_carried_as_it_is() {
    let scene = "if $ == 1 then local Old = { legs = 4 } Old.__index = Old function Old:n() return self.legs + $ end
        function update() state.o = setmetatable({}, Old) end end";
    assert_eq!(Game(scene, "").answers("state.o:n()"), "5");
}

#[test]
fn a_function_made_in_play_keeps_its_text_and_its_variables_and_sees_the_new_top_level() {
    let scene = "local top = $ global = 10 * $ local function helper() return 100 * $ end
        function update()
          if state.get then return state.add() end
          local own = 0
          state.add = function() own, top = own + 1, top + 0.5 end
          state.get = function() return own, top, global, helper(), $ end
        end
        function peek() return top end";
    assert_eq!(Game(scene, "").answers("peek(), state.get()"), "3.5 10 3.5 30 300 1");
    let uncaptured = "local top = $ if $ == 1 then function update() state.get = function() return top end end end";
    assert_eq!(Game(uncaptured, "").played(2).ask("state.get()"), "2");
}

#[test]
fn a_declared_function_gives_way_to_its_new_version_wherever_play_has_put_it() {
    let scene = "local function menu() return 'menu$' end local function game() return 'game$' end state.mode = menu
        function update() if world.tick == 1 then state.mode, state.keep = game, { menu, math.floor, [game] = Ball {}.remove } end end";
    let asked = "state.mode(), state.keep[1](), state.keep[2] == math.floor, state.keep[state.mode] == Ball {}.remove";
    assert_eq!(Game(scene, "").answers(asked), "game3 menu3 true true");
    let switched = "menu, game = { enter = print }, { enter = print } state.mode = $ == 1 and menu or game";
    assert_eq!(Game(switched, "").answers("state.mode == game, menu ~= game"), "true true");
}

#[test]
fn timers_and_tweens_go_on() {
    let scene = "state.timer, state.beats, ball = require('timer').new(), '', Ball { x = 0, fixed = true }
        state.timer:every(4, function() state.beats = state.beats .. $ end)
        function update()
          if world.tick == 1 then state.timer:tween(20, ball, 'x', 100) state.timer:after(11, function() state.late = $ end) end
          state.timer:update()
        end";
    assert_eq!(Game(scene, "").answers("state.beats, ball.x, state.late"), "12 55.0 1");
}

#[test]
fn entities_and_systems_keep_their_cycles() {
    let scene = "local ecs = require 'entities' walking = { filter = ecs.having 'x' } function walking:process(it) it.x = it.x + $ end
        state.world = ecs.world(walking)
        function update() if world.tick == 1 then state.hero = state.world:add { x = 0 } end state.world:update() end";
    let asked = "state.hero.x, state.world:near(0)[1] == state.hero, state.hero.world == walking.world";
    assert_eq!(Game(scene, "").answers(asked), "18 true true");
}

#[test]
fn the_globals_start_afresh_even_if_state_reaches_them() {
    let scene =
        "count = 0 function update() count, state.env = count + 1, setmetatable({ all = _G }, { __index = _G }) end";
    assert_eq!(Game(scene, "").answers("count, state.env.all == _G"), "1 true");
}

#[test]
fn a_carried_table_gets_no_finalizer() {
    let scene = "local C = { __gc = function() print 'finalized' end }
        function update() state.o = $ == 1 and setmetatable({}, C) collectgarbage() end";
    assert_eq!(Game(scene, "").answers("state.o"), "false");
}

#[test]
fn an_error_in_a_carried_function_shows_the_line_as_it_was() {
    let old = "function update()\nstate.f = state.f or function() error('old') end\nend";
    let mut bench = Bench::of(files(old, &[]), None);
    for new in ["\n\n\nfunction update() end", "function update() state.f() end"] {
        bench.ticks(1).try_save(files(new, &[])).unwrap();
    }
    let fault = bench.runner.tick(&mut |_| {}).err().unwrap();
    assert_eq!((&*fault.place(), &*fault.message), ("scene.lua (before a save):2", "old"));
    assert_eq!(fault.source.as_deref(), old.lines().nth(1));
}

#[test]
fn a_file_with_all_the_locals_that_lua_allows_still_loads() {
    let locals: String = (0..200).map(|index| format!("local v{index} = {index} ")).collect();
    assert_eq!(Bench::of(files(&format!("{locals} print(v199)"), &[]), None).take_said(), "199\n");
}

#[test]
fn a_coroutine_that_is_lost_is_named() {
    let scene = "local function wait() while true do coroutine.yield() end end state.own = coroutine.wrap(wait)
        function update()
          state.own()
          if world.tick > 1 then return end
          state.tasks, state.done = { coroutine.create(wait) }, coroutine.create(print)
          coroutine.close(state.done)
        end";
    let mut bench = Game(scene, "").played(2);
    let notices = bench.runner.take_notices();
    assert!(notices.len() == 2 && notices[0].contains("state.own starts again"), "{notices:?}");
    assert!(
        notices[1].contains("state.tasks[1] was dropped") && bench.take_said().contains(&notices[1]),
        "{notices:?}"
    );
    assert_eq!(bench.ask("coroutine.status(state.done)"), "dead");
}

#[test]
fn what_play_has_put_outside_state_is_named_unless_it_is_plain_data() {
    let scene = "local Timer, foes, cache = require 'timer', {}, {} local Foe = require('object'):extend()
        function update() foes[1], cache[1] = Foe(), {} Timer.after(99, function() end) end";
    let notices = Game(scene, "").notices();
    assert!(
        notices.len() == 1 && notices[0].contains("in foes in scene.lua, shared in timer.lua is gone"),
        "{notices:?}"
    );
}

#[test]
fn an_edit_to_code_that_has_done_its_work_is_named_once() {
    let builds = [
        "local function build()\nfor i = 1, $ do Box {} end\nend\nfunction update() if world.tick == 1 then build() end end",
        "local PLAN = { $ }\nlocal function build() Box { x = PLAN[1] } end\nfunction update() if world.tick == 1 then build() end end",
        "function update()\nif world.tick == 1 then Box { x = $ } end\nend",
    ];
    for (scene, name) in
        builds.into_iter().zip(["'build' at scene.lua:1", "'build' at scene.lua:2", "'update' at scene.lua:1"])
    {
        let notices = Game(scene, "").notices();
        assert!(
            notices.len() == 1 && notices[0].starts_with(&format!("the function {name} was edited")),
            "{notices:?}"
        );
        assert!(Game(scene, "").played(3).runner.take_notices().is_empty());
    }
    assert!(Game("Timer { after = 1, every = 9$, call = function()\nBox {}\nend } -- $", "").notices().is_empty());
    let later = "function build()\nBox { x = $ // 3 }\nend\nfunction update() if world.tick == 1 then build() end end";
    let mut bench = Bench::of(Game(later, "").version(1), None);
    bench.ticks(5).try_save(files(&format!("\n{}", later.replace('$', "1")), &[])).unwrap();
    assert!(bench.runner.take_notices().is_empty());
    bench.ticks(5).try_save(Game(later, "").version(3)).unwrap();
    assert_eq!(bench.runner.take_notices().len(), 1);
    let level = Game("function update() if world.tick == 1 then require 'own' end end", "Box { x = $ }");
    assert!(
        level.notices()[0].starts_with("the module 'own' was edited") && level.played(3).ask("#world.bodies()") == "1"
    );
}

#[test]
fn an_edit_to_code_that_still_runs_or_whose_work_is_gone_is_not_named() {
    let quiet = [
        "function rain() Ball { x = $ } end\nfunction update() rain() end",
        "function spark() Ball { x = $, lifetime = 1 } end\nfunction update() if world.tick == 1 then spark() end end",
        "function update()\nif world.tick == 1 then Box {} end\nspeed = $\nend",
        "function build()\n-- Version $.\nBox {}\nend\nfunction update() if world.tick == 1 then build() end end",
    ];
    for scene in quiet {
        assert_eq!(Game(scene, "").notices(), [""; 0], "{scene}");
    }
}
