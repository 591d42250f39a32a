//! What the reader has chosen to see in the Radix view.

use super::sort::RoundId;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The digit whose keys are picked out.
    pub bucket: Option<u32>,
    /// The key that stays the current one throughout its round.
    pub key: Option<Pick>,
}

/// A key that the reader points at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub(super) round: RoundId,
    pub(super) side: Side,
    /// The index in the round's input or output.
    pub(super) index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Input,
    Output,
}
