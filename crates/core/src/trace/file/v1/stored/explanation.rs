//! How version 1 stores the explanation of a wrong output.

use serde::{Deserialize, Serialize};

use super::{Machine, Witness};

#[derive(Serialize, Deserialize)]
pub struct Explanation {
    pub mismatch: usize,
    pub simulated: bool,
    pub writer: Option<Witness>,
    pub right_run: Option<Machine>,
    pub parting: Option<Parting>,
    pub notes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Parting {
    pub summary: String,
    pub wrong: Option<Witness>,
    pub right: Option<Witness>,
}
