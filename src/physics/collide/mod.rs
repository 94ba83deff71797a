pub mod outline;
pub mod overlap;
pub mod time_of_impact;
