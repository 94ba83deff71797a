//! The program: the command line, threads, clocks, the window, and files that are written.

mod check;
mod cli;
#[allow(unsafe_code)]
mod console;
mod csv;
mod frame_writer;
mod headless;
mod locate;
mod new;
mod output;
mod pack;
mod plan;
mod recorder;
mod rewrite;
mod store;
mod sweep;
mod window;
mod worker;

use crate::crew;
use crate::files::bundled;
use crate::runner::stopwatch;
use crate::script::Fault;
use cli::Command;
use plan::Plan;
use std::process::ExitCode;

/// Why the program ends badly.
#[derive(Debug)]
pub struct Failure {
    code: u8,
    /// Empty if it has been said already.
    message: String,
}

impl Failure {
    fn usage(message: impl std::fmt::Display) -> Self {
        Self { code: 2, message: format!("carom: {message}") }
    }

    /// Says what is wrong, and gives the exit status.
    fn report(self) -> u8 {
        if !self.message.is_empty() {
            console::say(&self.message);
        }
        self.code
    }
}

/// A fault of a file.
impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { code: 1, message: format!("carom: {message}") }
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { code: if fault.is_usage { 2 } else { 1 }, message: fault.to_string() }
    }
}

/// Does what this process's arguments ask, as the `carom` program does. Call it once, on the main thread.
pub fn run_command_line() -> ExitCode {
    console::catch_interrupts();
    ExitCode::from(dispatch().and_then(console::verdict).unwrap_or_else(Failure::report))
}

fn dispatch() -> Result<u8, Failure> {
    if let Some(source) = pack::own_scene()? {
        return run(Plan::new(source, cli::parse_packed())?);
    }
    let command = cli::parse();
    if !matches!(command, Some(Command::Run { .. } | Command::Sweep(_))) {
        crew::set_threads(cores());
    }
    match command {
        None => return window::open(None),
        Some(Command::Run { scene, options }) => return run(Plan::new(locate::scene(&scene)?, *options)?),
        Some(Command::Check { scenes, ticks }) => return Ok(check::check(&scenes, ticks)),
        Some(Command::Sweep(options)) => return sweep::sweep(*options),
        Some(Command::New { dir, from }) => new::create(&dir, from.as_deref())?,
        Some(Command::Pack(options)) => pack::pack(&options)?,
        Some(Command::List) => {
            bundled::scenes()
                .iter()
                .for_each(|scene| console::print(format!("{:<11}{}\n", scene.name, scene.about()).as_bytes()));
        }
        Some(Command::Stubs) => console::print(crate::script::api::reference::stubs().as_bytes()),
        Some(Command::Completions { shell }) => console::print(&cli::completions(shell)),
    }
    Ok(0)
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

fn run(plan: Plan) -> Result<u8, Failure> {
    crew::set_threads(plan.threads());
    if plan.options.headless { headless::run(plan) } else { window::open(Some(plan)) }
}
