//! From a scenario to a trace: one run on any engine, or simulated runs at every wave size.

mod check;
mod device;
mod execute;
mod load;
mod options;

pub use self::check::{Checked, CheckedRun, check, output_difference};
pub use self::device::{DeviceChoice, GpuPath};
pub use self::execute::{execute, simulate};
pub use self::load::{load, saved_trace};
pub use self::options::{EngineChoice, Options, Recorded};
