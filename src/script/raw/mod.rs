//! All use of Lua's C interface, and all that knows how values lie in its heap.
//!
//! The safe functions here read the header before a value's block, which only a state from `Heap::new` has. So Clippy
//! forbids every other way to make a `Lua`.

mod arena;
pub mod builtins;
pub mod export;
pub mod fingerprint;
pub mod handle;
pub mod heap;
pub mod hits;
pub mod image;
mod mirror;
pub mod order;
pub mod reflection;
pub mod shortcuts;
pub mod tombstones;
pub mod vectors;
pub mod watchdog;

// SAFETY: each `Rc` in it, mlua's included, is shared only with its own state, so all their owners move together. Neither
// Lua nor mlua keeps anything for a state in a thread's locals.
unsafe impl Send for super::Script {}
