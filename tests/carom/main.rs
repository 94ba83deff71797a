//! Tests that use Carom as a user does: through its command line, and in a real window.

mod cases;
mod command_line;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod editing;
mod errors;
mod gallery;
mod kit;
mod manual;
mod mechanics;
mod page;
mod pinned;
mod sandbox;
#[cfg(target_os = "linux")]
mod saving;
mod support;
mod sweep;
#[cfg(target_os = "linux")]
mod window;
