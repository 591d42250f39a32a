//! A conflict between the window's text of a file and the file on disk.

use std::fmt;

use lanescope_core::files::FilePath;

/// A file on disk that is not as the window took it to be.
#[derive(Clone, Debug, PartialEq)]
pub struct Conflict {
    pub file: FilePath,
    pub kind: ConflictKind,
    /// The text that a save would replace. A second change on disk is thus another conflict, and is asked about again.
    pub(super) on_disk: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConflictKind {
    /// The file changed after its edit began.
    Changed,
    /// Its edit comes from an old draft, which does not say what text it was made from.
    MaybeChanged,
    Gone,
}

impl fmt::Display for Conflict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what_happened = match self.kind {
            ConflictKind::Changed => "changed on disk",
            ConflictKind::MaybeChanged => "may have changed on disk",
            ConflictKind::Gone => "was deleted or moved",
        };
        write!(f, "{} {what_happened}", self.file.short_name())
    }
}
