pub mod impulse;
pub mod queue;
pub mod response;
