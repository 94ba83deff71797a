//! `carom sweep`.

use crate::support::Folder;

const SCENE: &str = "local a, b = param('a', 0), param('-b', 0)
    print('not a row')
    plot('at first', a)
    function update()
      plot('sum', a + b + world.tick)
      if a == 0.3 then plot('luck, late', math.random(1000)) end
    end";

#[test]
fn every_combination_has_a_row_in_order_on_any_number_of_threads() {
    let folder = Folder::with_scene(SCENE);
    let command = "sweep scene.lua --vary a=0.1:0.3:3 --vary=-b=10:-10:2 --seeds 2 --ticks 5";
    let rows = folder.carom(&format!("{command} --threads 1")).ok();
    let luck = |seed: u64| {
        let rows = folder.headless(&format!("--ticks 5 --seed {seed} --set a=0.3 --csv -")).ok();
        rows.trim_end().rsplit(',').next().unwrap().to_owned()
    };
    let lines: Vec<_> = rows.lines().collect();
    assert_eq!(
        lines[..4],
        ["a,'-b,seed,at first,sum,\"luck, late\"", "0.1,10,1,0.1,15.1,", "0.1,10,2,0.1,15.1,", "0.1,-10,1,0.1,-4.9,"]
    );
    assert_eq!(lines[11..], [1, 2].map(|seed| format!("0.3,-10,{seed},0.3,{},{}", 0.3 - 10.0 + 5.0, luck(seed))));
    assert_eq!(folder.carom(&format!("{command} --threads 5 --csv out.csv")).ok(), "");
    assert_eq!(folder.read("out.csv"), rows);
}

#[test]
fn a_run_that_fails_is_reported_with_its_values_and_the_other_rows_are_kept() {
    let folder = Folder::with_scene(
        "local n = param('n', 0)\nfunction update()\n  plot('tick', world.tick)\n  assert(n ~= 2, 'two')
           while n == 3 do end\n  if n > 3 then quit(n - 4) end\nend",
    );
    let ran = folder.carom("sweep scene.lua --vary n=1:5:5 --ticks 9 --timeout 0.3");
    assert_eq!(ran.out, "n,seed,tick\n1,1,9\n4,1,1\n");
    ran.fails(
        1,
        &["n=2, seed 1 failed:\nscene.lua:4: two", "n=3, seed 1", "time limit", "quit with status 1", "2 of 5 runs"],
    );
}

#[test]
fn wrong_usage_is_refused_before_anything_is_written() {
    let folder = Folder::with_scene(SCENE);
    folder.write("out.csv", "earlier");
    for (args, said) in [
        ("--vary aa=0:1:2", "--vary: the scene has no param 'aa'"),
        ("--vary a=0:1", "NAME=FROM:TO:COUNT"),
        ("--vary a=0:1:0", "NAME=FROM:TO:COUNT"),
        ("--vary a=0:1:2 --set a=3", "given twice"),
        ("--vary a=0:1:100000 --seeds 1000", "limit of 10,000,000 runs"),
    ] {
        folder.carom(&format!("sweep scene.lua --ticks 1 --csv out.csv {args}")).fails(2, &[said]);
    }
    folder.carom("sweep scene.lua --ticks 1 --seeds 1 --csv scene.lua").fails(1, &["won't write"]);
    assert_eq!(folder.read("out.csv"), "earlier");
}

#[test]
fn a_scene_called_sweep_still_runs_by_its_name() {
    let folder = Folder::new();
    folder.write("sweep.lua", "print('brooms')");
    assert_eq!(folder.carom("sweep --headless --ticks 1").ok(), "brooms\n");
    assert_eq!(folder.carom("sweep sweep --seeds 2 --ticks 1").ok(), "seed\n1\n2\n");
}
