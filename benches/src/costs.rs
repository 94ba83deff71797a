//! How Carom's costs grow, with no window. A time is the best of three unless it says otherwise.

use crate::Result;
use crate::carom::{Carom, scene_file};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Instant;

/// The cases of `growth.lua`, each with its usual size.
const GROWTH_CASES: [(&str, u32); 8] = [
    ("remove", 500),
    ("next", 1000),
    ("tag", 300),
    ("ray", 300),
    ("hub", 200),
    ("sparks", 300),
    ("sensors", 200),
    ("diagonal", 200),
];

fn best(mut measure: impl FnMut() -> Result<f64>) -> Result<f64> {
    (0..3).try_fold(f64::INFINITY, |best, _| Ok(best.min(measure()?)))
}

pub fn report(carom: &Carom) -> Result<()> {
    let mean = |scene, ticks, options: &str, figure| {
        best(|| Ok(carom.stats(scene, ticks, &format!("--headless --threads 1 {options}"))?.0.get(figure)))
    };
    println!("| what | figure |\n| --- | --- |");

    // A short run's best would be luckier than a long one's, so each size gets the same time, by turns.
    let mean_of = |runs: u32, count: u32| -> Result<f64> {
        let options = format!("--headless --threads 1 --set count={count}");
        (0..runs).map(|_| Ok(carom.stats("mixed", 300, &options)?.0.get("physics_ms") / f64::from(runs))).sum()
    };
    let (mut few, mut many) = (0.0, 0.0);
    for _ in 0..3 {
        few += mean_of(5, 3000)? / 6.0;
        many += mean_of(1, 30_000)? / 3.0;
        few += mean_of(5, 3000)? / 6.0;
    }
    println!("| 30,000 bodies of mixed sizes against 3,000 | {many:.2} and {few:.2} ms a tick: {:.1}× |", many / few);

    for (case, size) in GROWTH_CASES {
        let time = |size: u32| {
            let options = format!("--headless --threads 1 --set case={case} --set n={size}");
            best(|| carom.stats("growth", 30, &options).map(|(it, _)| it.get("physics_ms") + it.get("script_ms")))
        };
        let (few, many) = (time(size)?, time(10 * size)?);
        println!("| `{case}`, ten times the size | {many:.2} and {few:.3} ms a tick: {:.1}× |", many / few);
    }

    if cfg!(target_os = "linux") {
        for (tick, when) in [(3, "in flight"), (300, "once it has fallen into a pile")] {
            let bytes = (peak_bytes(carom, 60_000, tick)? - peak_bytes(carom, 10_000, tick)?) / 50_000.0;
            println!("| peak memory for each ball beyond 10,000, {when} | {bytes:.0} bytes |");
        }
    }

    // The last 600 ticks of 1,800, by when the pile is at rest.
    let resting = |options| -> Result<f64> {
        Ok(3.0 * mean("heap", 1800, options, "physics_ms")? - 2.0 * mean("heap", 1200, options, "physics_ms")?)
    };
    let (asleep, awake) = (resting("--set sleep=true")?.max(0.0), resting("")?);
    println!("| a pile of 10,000 at rest, asleep and awake | {asleep:.2} and {awake:.2} ms a tick |");

    for field in ["vx", "vel", "color", "bounce"] {
        let touched = mean("heap", 100, &format!("--set touch={field}"), "script_ms")?;
        println!("| a script that reads and writes `{field}` of 10,000 bodies | {touched:.2} ms a tick |");
    }

    // By turns, and the median counts, because the machine's speed drifts by more than the guard may cost.
    let turn = |_| Ok((carom.stats("plain", 100, "--headless --threads 1")?.0.get("script_ms"), bare_lua()?));
    let mut turns = (0..15).map(turn).collect::<Result<Vec<_>>>()?;
    turns.sort_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1)));
    let (guarded, bare) = turns[turns.len() / 2];
    println!("| plain Lua in Carom and in bare mlua | {guarded:.2} and {bare:.2} ms: {:.2}× |", guarded / bare);
    Ok(())
}

fn bare_lua() -> Result<f64> {
    let lua = mlua::Lua::new();
    lua.load(std::fs::read(scene_file("plain"))?).exec()?;
    let (update, start): (mlua::Function, _) = (lua.globals().get("update")?, Instant::now());
    (0..100).try_for_each(|_| update.call::<()>(()))?;
    Ok(start.elapsed().as_secs_f64() * 1000.0 / 100.0)
}

/// The most that was resident up to that tick, on which the scene prints.
fn peak_bytes(carom: &Carom, count: u32, tick: u32) -> Result<f64> {
    let options = format!("--headless --set count={count} --set report={tick}");
    let mut child = carom.command(&scene_file("heap"), &options).stdout(Stdio::piped()).spawn()?;
    BufReader::new(child.stdout.as_mut().ok_or("no output")?).read_line(&mut String::new())?;
    let status = std::fs::read_to_string(format!("/proc/{}/status", child.id()));
    child.kill().and_then(|()| child.wait())?;
    let status = status?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    Ok(peak.ok_or("the scene ended early")?.parse::<f64>()? * 1024.0)
}
