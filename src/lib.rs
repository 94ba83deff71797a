//! Carom is a live-coded 2D physics engine. Scenes are written in Lua; see the README for how.
//!
//! The library's whole public surface is the command line, so that a Rust program can be a `carom` of its own:
//!
//! ```no_run
//! fn main() -> std::process::ExitCode {
//!     carom::run_command_line()
//! }
//! ```

// The modules that need `unsafe` say so where they are declared.
#![deny(unsafe_code)]
#![cfg_attr(in_page, allow(dead_code, unused_imports))]

#[cfg(test)]
#[allow(unsafe_code)]
mod allocation;
#[cfg(not(in_page))]
mod app;
#[allow(unsafe_code)]
mod crew;
mod files;
mod frame;
mod geometry;
mod input;
mod land;
mod limits;
#[cfg(any(in_page, test))]
mod page;
mod physics;
mod picture;
mod raster;
mod runner;
mod scene;
mod script;
mod session;
#[allow(unsafe_code)]
mod simd;
mod sound;
mod spelling;
mod syntax;
mod tilemap;
mod view;

#[cfg(not(in_page))]
pub use app::run_command_line;

/// A web page has no command line. It calls the functions of `page::exports`.
#[cfg(in_page)]
pub fn run_command_line() -> std::process::ExitCode {
    std::process::ExitCode::SUCCESS
}
