//! What the reader has chosen to see in the Flow view.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {}
