//! Places in the source: lines, and the calls that lead to them.

use serde::{Deserialize, Serialize};

use crate::base::index::index;
use crate::files::SourceFile;

index!(FileId => SourceFile);
index!(FrameId => Frame);

/// A line of a source file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    pub file: FileId,
    /// The first line of a file is line 1.
    pub line: u32,
}

/// A frame of the call stack. The entry point's is the kernel's first frame.
///
/// Shaders cannot recurse, so all frames are known before the kernel runs. A function has a frame for each chain of
/// calls that reaches it, whether or not the compiler inlined those calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Frame {
    /// The name of the function.
    pub function: String,
    /// Where the function is called from. It is `None` for the entry point.
    pub caller: Option<CallSite>,
}

/// The place from which a function is called.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct CallSite {
    /// The caller's frame.
    pub frame: FrameId,
    pub at: Location,
}
