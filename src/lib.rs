//! Carom is a live-coded 2D physics engine. Scenes are written in Lua; see the README for how.
//!
//! The library's whole public surface is the command line, so that a Rust program can be a `carom` of its own:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     carom::run_command_line()
//! }
//! ```

mod app;
mod crew;
mod files;
mod frame;
mod geometry;
mod input;
mod land;
mod physics;
mod picture;
mod raster;
mod runner;
mod scene;
mod script;
mod session;
mod simd;
mod sound;
mod spelling;
mod view;

pub use app::run_command_line;
