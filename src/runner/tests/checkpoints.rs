//! A restored checkpoint is the run as it was. `.ci/run` runs these under valgrind too.

use super::random_scripts::{Dice, cases, script};
use super::*;
use crate::geometry::Generator;

/// Uses all that ties Lua's heap to Rust: errors, graves, hits, bindings that the script drops, and calls with so many
/// arguments that mlua's stack of references grows. All of it feeds `sum`, which moves a body.
const TANGLE: &str = "
    local sum, kept, meter, words = 0, {}, Ball { sensor = true, fixed = true }, string.rep('ab cde ', 99):gmatch('%a+')
    local worker = coroutine.wrap(function()
      for turn = 1, math.huge do
        sum = sum + #select(2, coroutine.resume(coroutine.create(function() Ball { radius = 'wide' } end)))
        pcall(function()
          local _ <close> = setmetatable({}, { __close = function(_, fault) kept.fault = fault end })
          if turn % 3 == 0 then coroutine.yield() end
          vec(1, 2):rotated('far')
        end)
        coroutine.yield()
      end
    end)
    walls { bottom = 100 }
    local usual_update, usual_hit = update, on_hit
    function update()
      if usual_update then usual_update() end
      worker()
      local many = {}
      for i = 1, world.tick * 7 % 300 do many[i] = { i } end
      pcall(gfx.text, table.unpack(many))
      local ball = Ball { x = 900 + world.tick, y = 95, radius = 5, vy = 3, lifetime = 3, data = { born = world.tick } }
      kept[world.tick % 7 + 1], kept.text, plot = ball, string.rep('x', world.tick % 5 * 90000), world.tick < 9 and plot or nil
      for _, old in ipairs(kept) do sum = sum + old.x + old.data.born end
      sum = sum + #(words() or '') + #kept.text + (kept.hit and kept.hit.speed or 0) + #tostring(kept.fault)
      if world.tick % 4 == 0 then collectgarbage() end
      meter.x = sum % 1000
    end
    function on_hit(a, b, hit) kept.hit = hit if usual_hit then usual_hit(a, b) end end";

#[test]
fn a_run_goes_on_alike_from_each_checkpoint_in_any_order() {
    let mut bench = Bench::new(TANGLE);
    let (mut checkpoints, mut dumps) = (Vec::<Checkpoint>::new(), Vec::new());
    for _ in 0..40 {
        checkpoints.push(Checkpoint::of(&bench.runner, checkpoints.last()));
        dumps.push(bench.ticks(1).dump());
    }
    for clock in [39, 0, 25, 3, 30, 12, 11, 38, 1] {
        bench.runner = checkpoints[clock].restore().unwrap();
        dumps[clock..].iter().take(12).for_each(|dump| assert_eq!(bench.ticks(1).dump(), *dump, "from {clock}"));
    }
}

#[test]
fn random_scripts_with_reloads_between_go_on_as_a_straight_run_does() {
    for seed in cases(12) {
        let mut dice = Dice(Generator::new(seed));
        let (mut top, update): (Vec<_>, Vec<_>) = (0..40).map(|_| (dice.statement(), dice.statement())).unzip();
        let mut versions = Vec::new();
        for _ in 0..4 {
            let text = script(&top, &update).main().unwrap();
            versions.push(files(&format!("{}\n{TANGLE}", String::from_utf8_lossy(&text)), &[]));
            top[dice.0.up_to(39) as usize] = dice.statement();
        }
        // A save comes before every tenth tick. One that is refused leaves the scene as it was.
        let step = |bench: &mut Bench| {
            let clock = bench.runner.clock as usize;
            if clock.is_multiple_of(10) && clock > 0 {
                _ = bench.try_save(versions[clock / 10].clone());
            }
            bench.ticks(1).dump()
        };
        let [mut straight, mut restored] = [0; 2].map(|_| Bench::of(versions[0].clone(), None));
        let dumps: Vec<_> = (0..40).map(|_| step(&mut straight)).collect();
        let mut checkpoints = vec![Checkpoint::of(&restored.runner, None)];
        for _ in 0..12 {
            restored.runner = checkpoints[dice.0.up_to(checkpoints.len() as u64 - 1) as usize].restore().unwrap();
            for dump in dumps.iter().skip(restored.runner.clock as usize).take(dice.0.up_to(20) as usize) {
                assert!(step(&mut restored) == *dump, "seed {seed}, tick {}", restored.runner.clock);
                if dice.0.fraction() < 0.3 {
                    checkpoints.push(Checkpoint::of(&restored.runner, checkpoints.last()));
                }
            }
        }
    }
}

#[test]
fn restoring_gives_back_the_memory_of_what_came_after() {
    let mut bench = Bench::new("function update() big = string.rep('x', 1e7) end");
    let checkpoint = Checkpoint::of(&bench.runner, None);
    assert!(bench.ticks(1).runner.lua_bytes() > 10_000_000);
    assert!(checkpoint.restore().unwrap().lua_bytes() < 1_000_000);
}
