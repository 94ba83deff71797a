use crate::files::{Files, Source};
use crate::frame::Command;
use crate::runner::{Run, Runner, Start};
use std::sync::Arc;

/// The label and the length of each arrow, in the order in which they are drawn.
fn arrows(script: &str, ticks: u64) -> Vec<(String, f64)> {
    let memory = [("main.lua".into(), format!("scene {{ metre = 100 }} {script}").as_bytes().into())].into();
    let run = Run { seed: 1, reload: None, tape: Arc::default(), sink: None };
    let start = Start::first(&run, Files::new(Arc::new(Source::in_memory("main.lua", memory))));
    let (mut runner, _) = Runner::start(&run, &start, None).unwrap();
    runner.catch_up(ticks).unwrap();
    let arrow = |commands: &[Command]| match commands {
        [Command::Path(arrow), _, Command::Text(label)] => {
            let tail = arrow.points[0].midpoint(arrow.points[6]);
            Some((label.text.clone(), tail.distance(arrow.points[3]).round()))
        }
        _ => None,
    };
    runner.frame().sketch.commands.windows(3).filter_map(arrow).collect()
}

fn assert_arrows(script: &str, ticks: u64, expected: &[(&str, f64)]) {
    let arrows = arrows(script, ticks);
    assert_eq!(arrows.iter().map(|(label, length)| (label.as_str(), *length)).collect::<Vec<_>>(), expected);
}

#[test]
fn a_block_on_a_slope_has_the_textbooks_forces_to_one_scale() {
    let script = "world { grip = 0.25, bounce = 0 } local along = vec.polar(math.rad(30), 1)
        Wall { from = {0, 1}, to = vec(0, 1) + along * 9, thickness = 0 }
        Box { pos = vec(0, 1) + along + along:rotated(-math.pi / 2) * 0.2, angle = math.rad(30), mass = 2, show = { 'velocity', 'forces' } }";
    let expected =
        [("weight 19.6 N", 70.0), ("normal 17 N", 61.0), ("friction 4.25 N", 15.0), ("velocity 2.78 m/s", 56.0)];
    assert_arrows(script, 60, &expected);
}

#[test]
fn both_ends_of_a_pulley_feel_its_tension() {
    let script = "defaults('mass', { show = 'forces' })
        local a, b = Box { x = 3, y = 3, mass = 3, tag = 'mass' }, Box { x = 5, y = 5, mass = 1, tag = 'mass' }
        Pulley { a = a, b = b, over = { {3, 1}, {5, 1} } }";
    let expected =
        [("weight 29.4 N", 70.0), ("tension 14.7 N", 35.0), ("weight 9.81 N", 23.0), ("tension 14.7 N", 35.0)];
    assert_arrows(script, 10, &expected);
}

#[test]
fn with_no_gravity_the_greatest_force_so_far_sets_the_scale() {
    let script = "world.gravity = 0 Field { strength = 1, falloff = 0, direction = {0, 1} }
        local ball = Ball { mass = 2, show = { 'forces' } }
        function update() ball:force(world.tick < 5 and 8 or 4, 0) end";
    assert_arrows(script, 10, &[("applied 4 N", 35.0), ("field 2 N", 18.0)]);
}
