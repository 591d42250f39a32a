//! From a scenario to a trace: one run on any engine, or simulated runs at every wave size.

mod cases;
mod check;
mod device;
mod execute;
mod explain;
mod fit;
mod load;
mod options;
mod proof;
mod recorded;
mod reference;
mod second_opinion;
mod simulate;

pub use self::cases::check_cases;
pub use self::check::{
    CheckPlan, CheckResults, CheckedCase, CheckedRun, Coverage, OutputDifference, check_scenario, output_difference,
};
pub use self::device::{DeviceChoice, GpuPath};
pub use self::execute::execute;
pub use self::explain::{explain_check, explain_outputs, explanation_of, find_unwritten_outputs, needs_explanation};
pub use self::load::{load, load_leniently, saved_trace};
pub use self::options::{EngineChoice, Options};
pub use self::recorded::Recorded;
pub use self::simulate::{simulate, simulate_once, watch};
