//! What is known about a wrong output that no error explains.

use super::finding::Witness;
use super::machine::Machine;

/// Where one wrong value came from.
#[derive(Clone, Debug, Default)]
pub struct Explanation {
    /// The value, as an index into the mismatches of the verdict. It is the first one that a kernel wrote, if any did.
    pub mismatch: usize,
    /// The trace is a GPU capture, and the witnesses are steps of a simulation that has the same wrong value.
    pub simulated: bool,
    /// The last store or atomic on the value.
    pub writer: Option<Witness>,
    /// Settings of the simulator with which the whole output is as expected.
    pub right_run: Option<Machine>,
    pub parting: Option<Parting>,
    /// Sentences that say what else was tried, or why something is not known.
    pub notes: Vec<String>,
}

/// The step at which the history of a wrong value parts from that of the right one. It has at least one witness.
#[derive(Clone, Debug)]
pub struct Parting {
    /// What differs there, such as "the branch goes the other way".
    pub summary: String,
    /// The step of the run with the wrong value.
    pub wrong: Option<Witness>,
    /// The step of the run with the right value. Its moment is one of that run.
    pub right: Option<Witness>,
}

impl Explanation {
    /// Whether it has nothing to say. The value is then unwritten in every run, which is a finding.
    pub fn is_empty(&self) -> bool {
        self.writer.is_none() && self.right_run.is_none() && self.notes.is_empty()
    }

    /// The writer, and then the two sides of the parting.
    pub fn witnesses(&self) -> impl Iterator<Item = &Witness> {
        self.writer.iter().chain(self.parting.iter().flat_map(|parting| parting.wrong.iter().chain(&parting.right)))
    }
}

impl Parting {
    /// The witness whose line is the one to look at. If the two differ, it is the step that the wrong run misses.
    pub fn main_witness(&self) -> Option<&Witness> {
        self.right.as_ref().or(self.wrong.as_ref())
    }
}
