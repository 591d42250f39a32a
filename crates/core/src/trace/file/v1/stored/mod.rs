//! The JSON of a `.lanes` file of version 1, as structs.
//!
//! Every field and variant in this folder is spelled as it is in saved files, so none may be renamed or removed. A
//! field may be added if it has `#[serde(default)]`. Nothing here may use a type from the rest of the program.
//!
//! An index is a plain number, and a lane mask is a `u128` whose lowest bit is lane 0.

mod dataflow;
mod explanation;
mod findings;
mod kernel;
mod operations;
mod policy;
mod scenario;
mod types;

use serde::{Deserialize, Serialize};

pub use self::dataflow::*;
pub use self::explanation::*;
pub use self::findings::*;
pub use self::kernel::*;
pub use self::operations::*;
pub use self::policy::*;
pub use self::scenario::*;
pub use self::types::*;

/// The first section of the file, which describes the run.
#[derive(Serialize, Deserialize)]
pub struct Trace {
    pub about: About,
    pub machine: Machine,
    pub kernels: Vec<Outline>,
    pub buffers: Vec<Buffer>,
    pub passes: Vec<Pass>,
    pub verdict: Verdict,
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<Finding>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<SourceFile>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    pub cut: Option<String>,
    /// This is missing from traces that were saved before captures ran the user's own module.
    #[serde(default)]
    pub stand_in_reasons: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub struct Machine {
    pub engine: EngineKind,
    pub device: String,
    pub wave_size: u32,
    pub live_lanes: Option<u32>,
    pub lane_order: Option<String>,
    pub schedule: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EngineKind {
    Gpu,
    Sim,
}

/// The second section of the file is a list of these.
#[derive(Serialize, Deserialize)]
pub struct Wave {
    pub pass: u32,
    pub workgroup: u32,
    pub number: u32,
    pub lanes: u128,
    pub threads: Vec<u16>,
}
