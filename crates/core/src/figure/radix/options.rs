//! What the reader has chosen to see in the Radix view.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The digit whose keys are picked out.
    pub bucket: Option<u32>,
}
