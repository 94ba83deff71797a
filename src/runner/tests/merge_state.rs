//! The reload rule for `state` and `data`, case by case.

use super::*;

/// Declares, plays one tick, and reloads with another declaration.
fn edited(old: &str, play: &str, new: &str) -> Bench {
    let mut bench = Bench::new(&format!("{old}\nfunction update() {play} end"));
    bench.ticks(1).save(new);
    bench
}

#[test]
fn a_score_is_kept_until_its_declaration_is_edited() {
    assert_eq!(edited("state.score = 0", "state.score = 7", "state.score = 0").ask("state.score"), "7");
    assert_eq!(edited("state.score = 0", "state.score = 7", "state.score = 100").ask("state.score"), "100");
    assert_eq!(edited("state.score = 0", "state.score = 7", "").ask("state.score"), "nil");
    assert_eq!(
        edited("state = { a = 1 }", "state.a, state.b = nil, 2", "state = { a = 1, c = 3 }")
            .ask("state.a, state.b, state.c"),
        "nil 2 3"
    );
}

#[test]
fn nested_tables_merge_by_key_and_lists_and_vectors_whole() {
    let declare = |n: u32| {
        format!(
            "state.t = {{ a = 1, b = {n} }} state.list = {{ 1, {n} }} state.same = {{ 1, 2 }} state.v = vec(1, {n})"
        )
    };
    let play = "state.t.a = 5 state.list[1], state.list[3] = 5, 5 table.remove(state.same, 1) state.v = vec(5, 5)";
    let asked = "state.t.a, state.t.b, table.concat(state.list), table.concat(state.same), state.v";
    assert_eq!(edited(&declare(2), play, &declare(3)).ask(asked), "5 3 13 2 (1, 3)");
}

#[test]
fn a_local_that_names_a_table_in_state_sees_the_live_values() {
    let script = "local list = {} state.list = list function count() return #list end";
    assert_eq!(edited(script, "table.insert(state.list, 'x')", script).ask("count()"), "1");
}

#[test]
fn cycles_sharing_and_deep_nesting_survive() {
    let play = "local t = { n = 1 } t.self, state.a, state.b, state[t] = t, t, t, 'key'
        for _ = 1, 50000 do state.deep = { state.deep } end";
    let depth = "(function() local n, t = 0, state.deep while t do n, t = n + 1, t[1] end return n end)()";
    let asked = format!("state.a == state.b, state.a.self == state.a, state[state.a], {depth}");
    assert_eq!(edited("", play, "").ask(&asked), "true true key 50000");
}

#[test]
fn objects_in_state_are_the_same_values_as_the_new_scripts_own() {
    let script = "ball = Ball { data = { hits = 0, size = 1 } }";
    let play = "state.ball, state[ball], ball.data.hits = ball, 'key', 4
        state.shot, state.gone = Ball { x = 0, data = { owner = ball } }, Ball { x = 77, data = { n = 1 } } state.gone:remove()";
    let mut bench = edited(script, play, &script.replace("size = 1", "size = 2"));
    assert_eq!(
        bench.ask("state.ball == ball, state[ball], state.shot.data.owner == ball, ball.data.hits, ball.data.size"),
        "true key true 4 2"
    );
    assert_eq!(bench.ask("state.gone.alive, state.gone.x, state.gone.data.n"), "false 77 1");
}

#[test]
fn declared_code_is_replaced_by_the_new_scripts() {
    let script = |n: u32| {
        format!("state.f = function() return {n} end state.o = setmetatable({{}}, {{ __index = {{ n = {n} }} }})")
    };
    let play = "state.o.own, state.co, state.late = true, coroutine.create(print), setmetatable({ n = 9 }, {})";
    let mut bench = edited(&script(1), play, &script(2));
    assert!(bench.take_said().starts_with("scene.lua: warning: the coroutine at state.co was dropped"));
    assert_eq!(bench.ask("state.f(), state.o.n, state.o.own, state.co, state.late.n"), "2 2 true nil 9");
}

#[test]
fn a_declared_table_that_moved_in_play_keeps_its_own_metatable() {
    let script = "local function of(kind) return setmetatable({}, { __index = { kind = kind } }) end state.queue = { of 'a', of 'b' }";
    assert_eq!(edited(script, "table.remove(state.queue, 1)", script).ask("#state.queue, state.queue[1].kind"), "1 b");
}

#[test]
fn locals_and_other_globals_start_afresh() {
    assert_eq!(edited("count = 0", "count, extra = 5, 1", "count = 0").ask("count, extra"), "0 nil");
}

#[test]
fn not_a_number_in_state_is_no_edit() {
    assert_eq!(edited("state.x = 0/0", "state.x = 1", "state.x = 0/0").ask("state.x"), "1");
}
