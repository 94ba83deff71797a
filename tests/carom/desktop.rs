//! A real X server, with Carom in a window on it and xdotool for hands.

use crate::support::{Folder, Ran};
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{JoinHandle, sleep};
use std::time::{Duration, Instant};

/// Long enough for any machine. Nothing is timed: this only ends a test that would wait for ever.
const PATIENCE: Duration = Duration::from_secs(60);

/// Killed when the test ends, however it ends.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

type Log = Arc<Mutex<String>>;

fn collect(stream: impl Read + Send + 'static) -> (Log, JoinHandle<()>) {
    let log = Log::default();
    let kept = log.clone();
    (
        log,
        std::thread::spawn(move || {
            BufReader::new(stream).lines().for_each(|line| *kept.lock().unwrap() += &(line.unwrap() + "\n"))
        }),
    )
}

pub struct Window {
    carom: Process,
    display: String,
    logs: [Log; 2],
    readers: [JoinHandle<()>; 2],
    server: Process,
}

impl Window {
    /// `None`, after saying so, on a machine with no X server to test on. In CI that is a failure.
    pub fn open(folder: &Folder, args: &str) -> Option<Self> {
        let server = Command::new("Xvfb")
            .args(["-displayfd", "1", "-screen", "0", "1280x900x24", "-noreset"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let (Ok(mut server), Ok(_)) = (server.map(Process), Command::new("xdotool").arg("version").output()) else {
            assert!(std::env::var_os("CI").is_none(), "the window tests need Xvfb and xdotool");
            // Straight to the terminal, since the harness hides what a passing test prints.
            _ = std::io::Write::write_all(
                &mut std::io::stderr(),
                b"skipped: this window test needs Xvfb and xdotool\n",
            );
            return None;
        };
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        let display = format!(":{number}");
        let mut carom = Process(
            folder
                .command(args)
                .env("DISPLAY", &display)
                .stdout(Stdio::piped())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let [(out, out_reader), (err, err_reader)] =
            [collect(carom.0.stdout.take().unwrap()), collect(carom.0.stderr.take().unwrap())];
        let window = Self { carom, display, logs: [out, err], readers: [out_reader, err_reader], server };
        window.until("a window", |window| !window.id().is_empty());
        Some(window)
    }

    fn xdotool(&self, args: &str) -> String {
        let output =
            Command::new("xdotool").args(args.split_whitespace()).env("DISPLAY", &self.display).output().unwrap();
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn id(&self) -> String {
        self.xdotool("search --onlyvisible --name .").lines().next().unwrap_or_default().to_owned()
    }

    /// Runs xdotool's commands, with WINDOW standing for the window, and `to X Y` for a move within it.
    pub fn does(&self, commands: &str) -> String {
        self.xdotool(&commands.replace("to ", "mousemove --window WINDOW ").replace("WINDOW", &self.id()))
    }

    pub fn out(&self) -> String {
        self.logs[0].lock().unwrap().clone()
    }

    pub fn err(&self) -> String {
        self.logs[1].lock().unwrap().clone()
    }

    /// The numbers on the last line printed.
    pub fn numbers(&self) -> Vec<f64> {
        self.out().lines().last().unwrap_or_default().split('\t').filter_map(|word| word.parse().ok()).collect()
    }

    #[track_caller]
    pub fn until(&self, what: &str, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(
                start.elapsed() < PATIENCE,
                "never saw {what}\nlast line: {:?}\n{}",
                self.out().lines().last(),
                self.err()
            );
            sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    pub fn until_printed(&self, text: &str) {
        self.until(text, |window| window.out().contains(text));
    }

    #[track_caller]
    pub fn until_said(&self, text: &str, times: usize) {
        self.until(text, |window| window.err().matches(text).count() >= times);
    }

    /// For a scene that prints on every tick.
    #[track_caller]
    pub fn let_ticks_pass(&self, count: usize) {
        let before = self.out().lines().count();
        self.until("more ticks", |window| window.out().lines().count() >= before + count);
    }

    /// Waits until the window has handled every key sent so far, by having it save a screenshot.
    pub fn settle(&self) {
        let before = self.err().matches("saved ").count();
        self.does("key F12");
        self.until_said("saved ", before + 1);
    }

    /// As Ctrl-C does.
    pub fn interrupt(self) -> Ran {
        assert!(
            Command::new("sh").arg("-c").arg(format!("kill -INT {}", self.carom.0.id())).status().unwrap().success()
        );
        self.end()
    }

    pub fn lose_display(mut self) -> Ran {
        self.server.0.kill().unwrap();
        self.end()
    }

    /// Waits for the program to end by itself.
    pub fn end(mut self) -> Ran {
        self.until("the end", |window| window.readers.iter().all(JoinHandle::is_finished));
        Ran { code: self.carom.0.wait().unwrap().code(), out: self.out(), err: self.err() }
    }
}
