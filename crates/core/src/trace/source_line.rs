//! A place in the source that keeps its meaning from one run to the next.

use super::step::Step;
use crate::kernel::{DebugInfo, Site};

/// A line of a source file. The file is given by name, since each kernel numbers its files differently.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceLine {
    pub file: String,
    /// Lines are counted from 1.
    pub line: u32,
}

impl SourceLine {
    /// The line that a step ran.
    pub fn of(step: &Step) -> Self {
        Self { file: step.file().name.clone(), line: step.site.at.line }
    }

    /// Whether a site of the kernel that `debug_info` describes is on this line.
    pub(crate) fn has_site(&self, debug_info: &DebugInfo, site: &Site) -> bool {
        site.at.line == self.line && debug_info.files[site.at.file].name == self.file
    }

    pub(crate) fn has_step(&self, step: &Step) -> bool {
        self.has_site(step.debug_info, step.site)
    }
}
