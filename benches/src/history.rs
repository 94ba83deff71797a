//! Going back in time and saving, in a real window worked by xdotool: how long they take, and how much memory.

use crate::Result;
use crate::carom::{Carom, scene_file};
use std::io::{BufRead, BufReader, Read};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread::sleep;
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(120);

pub fn report(carom: &Carom) -> Result<()> {
    println!("| what | figure |\n| --- | --- |");
    for (scene, options, ticks) in [("crowd", "", 10_800), ("heap", "--set count=10000", 1800)] {
        let script = std::fs::read_to_string(scene_file(scene))? + "\nfunction draw() print(world.tick) end";
        let window = Window::open(carom, &script, options)?;
        window.until_tick(10)?;
        let at_first = window.mebibytes("VmRSS")?;
        window.until_tick(ticks)?;
        let growth = window.mebibytes("VmHWM")? - at_first;
        let worst = (0..8).map(|_| window.go_back()).try_fold(0.0, |worst, time| time.map(|time| time.max(worst)))?;
        println!("| `{scene}` after {ticks} ticks | goes on in {worst:.0} ms at worst; has grown by {growth:.0} MiB |");
    }
    let land = "local land = Land { width = 800, height = 600 } land:fill(vec(400, 400 + $ % 50), 200)
        function update() if world.tick % 10 == 0 then land:carve(vec(random(800), 300), 9) end end";
    let rows = "local _ = $ function update() if not state.rows then state.rows = {}
        for i = 1, 1e5 do state.rows[i] = { id = i, name = 'row ' .. i } end end end";
    for (what, script, count) in [("that repaint a land", land, 1200), ("with 100,000 rows in `state`", rows, 40)] {
        let window = Window::open(carom, &script.replace('$', "0"), "")?;
        sleep(Duration::from_secs(1));
        let mut quarters = Vec::new();
        for quarter in 0..4 {
            let numbers = (1..=count / 4).map(|number| quarter * count / 4 + number);
            let time: Result<f64> = numbers.map(|number| window.save(&script.replace('$', &number.to_string()))).sum();
            quarters.push(format!("{:.0} ms, {:.0} MiB", 4.0 * time? / f64::from(count), window.mebibytes("VmRSS")?));
        }
        println!("| {count} saves {what}, by quarters | {} |", quarters.join("; "));
    }
    Ok(())
}

struct Window {
    child: Child,
    file: PathBuf,
    printed: Receiver<String>,
    said: Receiver<String>,
}

fn lines(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (post, inbox) = channel();
    std::thread::spawn(move || BufReader::new(stream).lines().map_while(|line| post.send(line.ok()?).ok()).count());
    inbox
}

fn xdotool(commands: &str) -> Result<()> {
    let status = Command::new("xdotool").args(commands.split_whitespace()).status()?;
    status.success().then_some(()).ok_or("xdotool failed".into())
}

impl Window {
    fn open(carom: &Carom, script: &str, options: &str) -> Result<Self> {
        let file = std::env::temp_dir().join(format!("carom-bench-{}.lua", std::process::id()));
        std::fs::write(&file, script)?;
        let mut child = carom.command(&file, options).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (out, err) = child.stdout.take().zip(child.stderr.take()).ok_or("no output")?;
        Ok(Self { child, file, printed: lines(out), said: lines(err) })
    }

    fn until_tick(&self, tick: u32) -> Result<()> {
        while self.printed.recv_timeout(PATIENCE)?.parse::<u32>()? < tick {}
        Ok(())
    }

    fn mebibytes(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let kibibytes = status.lines().find(|line| line.starts_with(field)).and_then(|it| it.split_whitespace().nth(1));
        Ok(kibibytes.ok_or("no such figure")?.parse::<f64>()? / 1024.0)
    }

    /// Clicks the timeline. Gives the milliseconds from F6 to the end of the next tick, with xdotool's own start.
    fn go_back(&self) -> Result<f64> {
        let point = |place: &str| xdotool(&format!("search --onlyvisible --name . mousemove --window %1 {place}"));
        let running_at = self.printed.recv_timeout(PATIENCE)?;
        point("9 9").and_then(|()| xdotool("key F6 sleep 0.3"))?;
        point("900 679").and_then(|()| xdotool("sleep 0.1 click 1 sleep 0.3"))?;
        let paused_at = self.printed.try_iter().last().unwrap_or(running_at).parse::<u32>()?;
        let start = Instant::now();
        xdotool("key --delay 0 F6")?;
        let (next, time) = (self.printed.recv_timeout(PATIENCE)?.parse::<u32>()?, start.elapsed());
        sleep(Duration::from_millis(300));
        (next < paused_at).then_some(time.as_secs_f64() * 1000.0).ok_or("it did not go back".into())
    }

    /// Gives the milliseconds until the new script has taken over.
    fn save(&self, script: &str) -> Result<f64> {
        let start = Instant::now();
        std::fs::write(&self.file, script)?;
        match self.said.recv_timeout(PATIENCE)? {
            line if line.starts_with("reloaded") => Ok(start.elapsed().as_secs_f64() * 1000.0),
            line => Err(line.into()),
        }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
        _ = std::fs::remove_file(&self.file);
    }
}
