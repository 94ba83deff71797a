//! Runs the real program in a folder of its own.

use serde_json::Value as Json;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub const CAROM: &str = env!("CARGO_BIN_EXE_carom");

/// A path within the project.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// What a finished run left.
#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    /// The standard output of a run that must have gone well.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.out
    }

    /// The dump of a run with `--dump -`, after anything that it printed.
    #[track_caller]
    pub fn dump(self) -> Json {
        let out = self.ok();
        serde_json::from_str(&out[out.find("{\"format\"").expect("a dump")..]).unwrap()
    }

    /// It must have ended with that status, and said each of `parts`.
    #[track_caller]
    pub fn fails(&self, code: i32, parts: &[&str]) {
        assert!(
            self.code == Some(code) && parts.iter().all(|part| self.err.contains(part)),
            "wanted {parts:?} in {self:#?}"
        );
    }
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// One that has the script as `scene.lua`.
    pub fn with_scene(script: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write("scene.lua", script);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The program, to be run here with no display. `args` are split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(CAROM);
        command.args(args.split_whitespace()).current_dir(self.0.path()).env_remove("DISPLAY");
        command
    }

    pub fn carom(&self, args: &str) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Runs `scene.lua` with no window.
    pub fn headless(&self, args: &str) -> Ran {
        self.carom(&format!("scene.lua --headless {args}"))
    }
}

/// Runs a script for a few ticks with no window.
pub fn run(script: impl AsRef<[u8]>) -> Ran {
    Folder::with_scene(script).headless("--ticks 3")
}
