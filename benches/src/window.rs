//! What needs a real window: the largest pile at 60 frames a second, and how soon a save takes effect.

use crate::Result;
use crate::carom::{Carom, scene_file};
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

const TICKS: u32 = 900;

pub fn report(carom: &Carom) -> Result<()> {
    println!("| what | figure |\n| --- | --- |");
    for count in [1, 10_000] {
        let times = saves(carom, count)?;
        let (median, worst) = (times[times.len() / 2], times[times.len() - 1]);
        println!("| from a save to its reload, with {count} balls | median {median:.0} ms, worst {worst:.0} ms |");
    }
    for count in (10_000..).step_by(2500) {
        let stats = carom.stats("heap", TICKS, &format!("--set count={count}"))?.0;
        let rate = stats.get("frames") * 1000.0 / stats.get("wall_ms");
        let (physics, drawing) = (stats.get("physics_ms"), stats.get("render_ms"));
        println!("| a pile of {count} | {rate:.1} frames a second; physics {physics:.1} ms, drawing {drawing:.1} ms |");
        if rate < 59.0 {
            break;
        }
    }
    Ok(())
}

/// Milliseconds from each of 20 saves to the line that says that the new script has taken over, least first.
fn saves(carom: &Carom, count: u32) -> Result<Vec<f64>> {
    let script = std::fs::read_to_string(scene_file("heap"))?;
    let file = std::env::temp_dir().join(format!("carom-bench-{}.lua", std::process::id()));
    std::fs::write(&file, &script)?;
    let mut child = carom.command(&file, &format!("--set count={count}")).stderr(Stdio::piped()).spawn()?;
    let mut said = BufReader::new(child.stderr.take().ok_or("no output")?).lines();
    let save = |number: u32| -> Result<f64> {
        std::thread::sleep(Duration::from_millis(if number == 1 { 2000 } else { 410 }));
        let start = Instant::now();
        std::fs::write(&file, format!("{script}\nworld.gravity = 0.4 + {number} / 1000"))?;
        match said.next().transpose()?.unwrap_or_default() {
            line if line.starts_with("reloaded") => Ok(start.elapsed().as_secs_f64() * 1000.0),
            line => Err(line.into()),
        }
    };
    let times: Result<Vec<_>> = (1..=20).map(save).collect();
    child.kill().and_then(|()| child.wait())?;
    std::fs::remove_file(&file)?;
    let mut times = times?;
    times.sort_by(f64::total_cmp);
    Ok(times)
}
