//! Tests that use Carom as a user does: through its command line, and in a real window.

mod cases;
mod support;
