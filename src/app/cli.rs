//! The command line's grammar.

use super::sweep::Range;
use crate::runner::options::{Seed, assignment, seconds, seed};
use crate::scene::ReloadMode;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

const EXAMPLES: &str = "Examples:
  carom                        a menu of the bundled scenes
  carom pinball                play a bundled scene
  carom new game               start a scene of your own, in game/main.lua
  carom game                   run it, and see each save take effect
  carom drawing.jpg            make any picture solid, and drop balls on it
  carom pack game -o game.html one web page that plays it
  carom game --record a.input  record what you do, then play it with no window:
  carom game --headless --input a.input --gif a.gif --dump -

`carom SCENE` is short for `carom run SCENE`, and `carom run --help` lists the options. In the window, F1 shows the keys.";

/// A live-coded 2D physics engine: write a scene in Lua, and see each save take effect in flight.
#[derive(Parser)]
#[command(name = "carom", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a scene
    #[command(after_help = EXAMPLES)]
    Run {
        /// A Lua file, a folder with main.lua, a picture, or a bundled scene's name
        scene: PathBuf,
        #[command(flatten)]
        options: Box<Options>,
    },
    /// Load scenes and run them briefly without a window; report errors as file:line: message
    Check {
        #[arg(required = true, value_name = "SCENE")]
        scenes: Vec<PathBuf>,
        /// How long to run each
        #[arg(long, value_name = "N", default_value_t = 120)]
        ticks: u64,
    },
    /// Run a scene for every combination of some params, on all cores, and write a CSV row for each run
    Sweep(Box<SweepOptions>),
    /// Write a starter scene, with editor completion set up
    New {
        dir: PathBuf,
        /// Start from a copy of this bundled scene, or from a picture
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
    },
    /// List the bundled scenes
    List,
    /// Make one file that plays a scene: a web page, a zip for itch.io, or a program
    Pack(PackOptions),
    /// Print the API's stubs for the Lua language server
    Stubs,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
pub struct SweepOptions {
    pub scene: PathBuf,
    /// A param, and COUNT even steps for it with both ends included. The first one changes slowest
    #[arg(long, value_name = "NAME=FROM:TO:COUNT", value_parser = Range::parse, required_unless_present = "seeds")]
    pub vary: Vec<Range>,
    /// Run each combination with the seeds from 1 to N
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    pub seeds: u64,
    /// How long each run lasts, unless it calls quit()
    #[arg(long, value_name = "N")]
    pub ticks: u64,
    /// Where the rows go: the varied values, the seed, and the last value of each plot [default: standard output]
    #[arg(long, value_name = "FILE.csv")]
    pub csv: Option<PathBuf>,
    /// Override another param, in every run
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Play an input file in every run
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// How many runs go on at once; the rows are the same with any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub threads: Option<u32>,
    /// How long one callback or step may run [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

#[derive(Args)]
pub struct PackOptions {
    #[arg(required_unless_present = "editor")]
    pub scene: Option<PathBuf>,
    /// game.html, game.zip, game.exe, or with no ending a program for this system
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Make a playground: the script in an editor beside the running scene. With no scene it offers the gallery
    #[arg(long)]
    pub editor: bool,
    /// The Windows carom that is to play a game.exe, when packing on another system
    #[arg(long, value_name = "carom.exe")]
    pub player: Option<PathBuf>,
}

#[derive(Args, Clone, Default)]
pub struct Options {
    /// No window and no watching, as fast as it can: until --ticks, else the input's last tick, else quit()
    #[arg(long)]
    pub headless: bool,
    /// Stop after N ticks
    #[arg(long, value_name = "N")]
    pub ticks: Option<u64>,
    /// A number, or "random" [default: the input file's, else 1]
    #[arg(long, value_name = "N", value_parser = seed, allow_negative_numbers = true)]
    pub seed: Option<Seed>,
    /// Override a param
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
    /// Play an input file
    #[arg(long, value_name = "FILE")]
    pub input: Option<PathBuf>,
    /// Write an input file
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    /// Save the last frame, at the scene's size
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,
    /// Save the whole run, at its true speed
    #[arg(long, value_name = "FILE.gif")]
    pub gif: Option<PathBuf>,
    /// Save the last state; - is standard output
    #[arg(long, value_name = "FILE.json")]
    pub dump: Option<PathBuf>,
    /// Save a row of plot values for each tick; - is standard output
    #[arg(long, value_name = "FILE.csv")]
    pub csv: Option<PathBuf>,
    /// Keep scene.saved in this file [default: in your data folder, but nowhere with --headless or --input]
    #[arg(long, value_name = "FILE.json")]
    pub saved: Option<PathBuf>,
    /// What a save does [default: the scene's own, else keep]
    #[arg(long, value_name = "MODE", value_parser = reload_mode())]
    pub reload: Option<ReloadMode>,
    /// How many threads work on physics and drawing; the result is the same with any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub threads: Option<u32>,
    /// Print timings at the end, and draw every frame even without a window
    #[arg(long)]
    pub stats: bool,
    /// How long one callback or step may run; loading gets five times as long [default: 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

fn reload_mode() -> impl TypedValueParser<Value = ReloadMode> {
    PossibleValuesParser::new(["keep", "restart", "replay", "off"])
        .try_map(|name| ReloadMode::named(name.as_bytes()).ok_or("no such mode"))
}

/// On wrong usage, or for `--help`, this prints and exits.
pub fn parse() -> Option<Command> {
    let mut args: Vec<OsString> = std::env::args_os().collect();
    let is_own = |word: &OsString| {
        ["help", "-h", "--help", "-V", "--version"].iter().any(|own| word == own)
            || Cli::command().find_subcommand(word).is_some()
    };
    // `carom sweep` with nothing to vary runs a scene of that name, if there is one.
    let varies =
        args.iter().any(|word| ["--vary", "--seeds"].iter().any(|own| word.to_string_lossy().starts_with(own)));
    let is_scene = |word: &OsString| word == "sweep" && !varies && super::locate::scene(word.as_ref()).is_ok();
    if args.get(1).is_some_and(|first| !is_own(first) || is_scene(first)) {
        args.insert(1, "run".into());
    }
    Cli::parse_from(args).command
}

/// A scene made with Carom. In its window, F1 shows the keys.
#[derive(Parser)]
struct Packed {
    #[command(flatten)]
    options: Options,
}

pub fn parse_packed() -> Options {
    Packed::parse().options
}

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "carom", &mut script);
    script
}
