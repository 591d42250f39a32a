//! What came of a recording.

use std::path::PathBuf;

use lanescope_layer::journal::Heading;

#[derive(Debug, Default)]
pub struct Summary {
    /// The first is `scenario.json`. There are none if no dispatch was written.
    pub scenarios: Vec<PathBuf>,
    /// The dispatches that the program submitted.
    pub seen: u64,
    /// Those that are in the scenarios.
    pub written: usize,
    /// The chosen dispatches, if they were only to be listed.
    pub dispatches: Vec<ListedDispatch>,
    /// What was left out and why, and whatever else the user should know.
    pub remarks: Vec<String>,
    /// A command that the user may want next. It tells of nothing that is wrong.
    pub tip: Option<String>,
}

#[derive(Clone, Debug)]
pub struct ListedDispatch {
    pub number: u64,
    /// The best of the kernel's names.
    pub kernel: String,
    /// The id of its module, which is the same in every run.
    pub module: String,
    /// The debug labels that are open around it, outermost first.
    pub labels: Vec<String>,
    /// An indirect dispatch has none.
    pub workgroups: Option<[u32; 3]>,
}

impl From<&Heading> for ListedDispatch {
    fn from(heading: &Heading) -> Self {
        Self {
            number: heading.number,
            kernel: heading.kernel_names.first().cloned().unwrap_or_default(),
            module: heading.kernel_names.last().cloned().unwrap_or_default(),
            labels: heading.labels.clone(),
            workgroups: heading.workgroups,
        }
    }
}
