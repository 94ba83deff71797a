//! Carom as a user has it: the release binary, with its default settings.

use crate::workload::TICKS;
use crate::{Outcome, Result};
use std::path::{Path, PathBuf};
use std::process::Command;

const BENCHES: &str = env!("CARGO_MANIFEST_DIR");

pub struct Carom(PathBuf);

impl Carom {
    /// Takes the binary that `CAROM` names, or else builds one.
    pub fn find() -> Result<Self> {
        if let Some(binary) = std::env::var_os("CAROM") {
            return Ok(Self(binary.into()));
        }
        // Built from the project's root, where the peers' compiler flags don't apply.
        let root = Path::new(BENCHES).join("..");
        let build = ["build", "--release", "--bin", "carom", "--target-dir", "target"];
        if !Command::new(env!("CARGO")).args(build).current_dir(&root).status()?.success() {
            return Err("carom did not build".into());
        }
        Ok(Self(root.join("target/release/carom").with_extension(std::env::consts::EXE_EXTENSION)))
    }

    pub fn simulate(&self, scene: &str, ticks: u32, options: &str) -> Result<Outcome> {
        let (stats, quality) = self.stats(scene, ticks, &format!("--headless {options}"))?;
        Ok(Outcome { milliseconds: stats.get("physics_ms"), quality })
    }

    /// Also gives the last frame, as RGBA.
    pub fn draw(&self, scene: &str, threads: usize) -> Result<(Outcome, Vec<u8>)> {
        let file = std::env::temp_dir().join(format!("carom-bench-{}.png", std::process::id()));
        let mut command = self.command(&scene_file(scene), &format!("--headless --threads {threads} --screenshot"));
        command.arg(&file);
        let (stats, quality) = Stats::of(command, TICKS)?;
        let outcome = Outcome { milliseconds: stats.get("render_ms"), quality };
        let frame = tiny_skia::Pixmap::load_png(&file)?.take();
        std::fs::remove_file(file)?;
        Ok((outcome, frame))
    }

    /// `options` are split at spaces.
    pub fn command(&self, scene: &Path, options: &str) -> Command {
        let mut command = Command::new(&self.0);
        command.arg("run").arg(scene).args(options.split_whitespace());
        command
    }

    /// Also gives what the scene printed.
    pub fn stats(&self, scene: &str, ticks: u32, options: &str) -> Result<(Stats, String)> {
        Stats::of(self.command(&scene_file(scene), options), ticks)
    }
}

pub fn scene_file(name: &str) -> PathBuf {
    Path::new(BENCHES).join(format!("scenes/{name}.lua"))
}

/// The last line of `--stats`.
pub struct Stats(serde_json::Value);

impl Stats {
    fn of(mut command: Command, ticks: u32) -> Result<(Self, String)> {
        let output = command.args(["--stats", "--ticks", &ticks.to_string()]).output();
        let output = output.map_err(|why| format!("{command:?}: {why}"))?;
        let errors = String::from_utf8_lossy(&output.stderr);
        let stats = errors.lines().last().and_then(|line| serde_json::from_str::<serde_json::Value>(line).ok());
        let stats = stats.filter(|stats| stats["ticks"] == ticks);
        let stats = stats.ok_or_else(|| format!("{command:?} did not run to its end:\n{errors}"))?;
        Ok((Self(stats), String::from_utf8_lossy(&output.stdout).trim().into()))
    }

    pub fn get(&self, figure: &str) -> f64 {
        self.0[figure].as_f64().unwrap_or(f64::NAN)
    }
}
