//! From a file to a trace, on whichever engine suits it. The window and the commands both come through here.

mod capture;
pub mod choices;
mod cost;
mod runner;
#[cfg(test)]
mod tests;
mod wave_sizes;

pub use self::cost::simulate_costs;
pub use self::runner::{Runner, read_trace};
